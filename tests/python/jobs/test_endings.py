"""A job ends, with the right status, whatever one rank does."""

import os
import signal
import subprocess
import textwrap

import pytest
from running import command, has_mpi4py, launch, succeed

needs_mpi4py = pytest.mark.skipif(not has_mpi4py(), reason="mpi4py needs the build on Open MPI")
FIRST = "from mpi4py import MPI"


def script(lines):
    return "-c", textwrap.dedent(lines)


@pytest.mark.parametrize(
    ("before", "failure", "others", "status", "report"),
    [
        ("", "1 / 0", "ga.sync()", 1, "ZeroDivisionError"),
        ("", "raise SystemExit(4)", "while a[0] == 0: pass", 4, ""),
        ("", "sys.exit(0)", "a.sum()", 1, "rank 1 ended its program"),
        ("from sys import exit", "exit(7)", "ga.sync()", 7, ""),
        ("", "ga.abort(5)", "while a[0] == 0: pass", 5, ""),
        ("import garray; garray.remote(abs)", "exit(5)", "a[0] = 1", 1, "a.onesided"),
        pytest.param(FIRST, "1 / 0", "MPI.COMM_WORLD.Barrier()", 1, "line 7", marks=needs_mpi4py),
        pytest.param(FIRST, "ga.abort(3)", "MPI.COMM_WORLD.Barrier()", 3, "", marks=needs_mpi4py),
        pytest.param(
            FIRST, "sys.exit(3)", "a.sum()", 1, "rank 1 ended its program", marks=needs_mpi4py
        ),
    ],
)
def test_one_rank_ends_the_job(before, failure, others, status, report):
    done = launch(2, *script(f"""
        import sys
        {before}
        import garray as ga
        a = ga.zeros(4)
        if ga.rank() == 1:
            {failure}
        {others}
    """))  # fmt: skip
    assert (done.returncode, report in done.stderr) == (status, True), done.stderr


def test_python_is_left_as_it_is():
    succeed(2, *script("""
        import builtins, sys
        before = sys.exit, builtins.exit, vars(SystemExit)["code"]
        import garray
        assert before == (sys.exit, builtins.exit, vars(SystemExit)["code"])
    """))  # fmt: skip


@pytest.mark.parametrize("before", ["", pytest.param(FIRST, marks=needs_mpi4py)])
def test_a_rank_that_has_ended_serves_its_data_but_not_its_lock(before):
    output = succeed("2-apart", *script(f"""
        import sys, time
        {before}
        import garray as ga
        a, lock = ga.arange(4), ga.Lock()
        if ga.rank() == 1:
            lock.acquire()
            a.onesided[0] = 9
            sys.exit()
        while a[0] != 9:
            pass
        time.sleep(0.2)
        try:
            lock.acquire()
        except RuntimeError as error:
            print(a[3], error)
    """))  # fmt: skip
    assert "3 rank 1 ended its program while it held the lock" in output


@pytest.mark.slow
def test_an_assignment_that_waits_says_so_once(tmp_path):
    (tmp_path / "old.py").write_text(textwrap.dedent("""
        import time
        import garray as ga
        a = ga.zeros(4)
        time.sleep(32 * ga.rank())
        a[1:] += 1
    """))  # fmt: skip
    done = launch(2, tmp_path / "old.py")
    assert (done.returncode, done.stderr.count("a.onesided")) == (0, 1)
    assert "line 6: a[1:] += 1" in done.stderr


@pytest.mark.parametrize("chosen", ["", "2"])
def test_ranks_share_the_cores_among_their_blas(chosen):
    output = succeed(2, *script(f"""
        import os, numpy, threadpoolctl
        for name in [name for name in os.environ if name.endswith("_NUM_THREADS")]:
            del os.environ[name]
        os.environ["OMP_NUM_THREADS"] = "{chosen}"
        threadpoolctl.threadpool_limits(64)
        before = threadpoolctl.threadpool_info()[0]["num_threads"]
        import garray as ga
        cores = ga.world._team.gather(os.sched_getaffinity(0))
        share = max(1, len(cores[ga.rank()]) // (2 if cores[0] & cores[1] else 1))
        now = [library["num_threads"] for library in threadpoolctl.threadpool_info()]
        print("shared" if max(now) <= share else "kept" if before in now else now)
    """))  # fmt: skip
    assert output.count("kept" if chosen else "shared") == 2


@pytest.mark.parametrize(("shape", "gone"), [(2, [1]), (5, [0, 3]), ("2x2-agent", [2])])
def test_the_members_of_a_group_raise_if_one_has_ended(shape, gone):
    output = succeed(shape, *script(f"""
        import time
        import garray as ga
        everybody = range(ga.size())[::-1]
        a = ga.zeros(9, group=ga.Group(everybody))
        staying = [rank for rank in everybody if rank not in {gone}]
        time.sleep(0.1 * (ga.rank() == ga.size() - 1))
        if ga.rank() in staying:
            for call in a.sum, a.group.sync, lambda: ga.Group(everybody), ga.sync, a.sum, a.close:
                try:
                    call()
                except RuntimeError as error:
                    assert "ended its program" in str(error), error
                else:
                    raise AssertionError(call)
                assert ga.ones(7, group=ga.Group(staying)).sum() == 7
            assert not a.get().any()
            print("went on")
    """))  # fmt: skip
    assert output.count("went on") == {2: 1, 5: 3}.get(shape, 3)


def test_they_raise_if_it_ends_within_the_call():
    output = succeed(2, *script("""
        import sys
        import garray as ga
        a = ga.arange(8, group=ga.Group([0, 1]))
        for _ in range(2):
            try:
                ga.apply(lambda x: sys.exit() if 7 in x else x, a)
            except RuntimeError as error:
                print(error)
    """))  # fmt: skip
    assert output.count("rank 1 ended its program") == 2


def test_a_finish_does_not_wait_for_a_rank_that_has_ended():
    done = launch(2, *script("""
        import garray as ga
        ga.remote(abs)
        if ga.rank() == 0:
            ga.finish()
    """))  # fmt: skip
    assert (done.returncode, "ended its program" in done.stderr) == (1, True), done.stderr


def test_a_job_ends_after_a_finish_that_ran_out_of_time_on_one_rank():
    succeed(2, *script("""
        import contextlib, time
        import garray as ga
        ga.remote(abs)
        time.sleep(0.3 * (ga.rank() == 0))
        with contextlib.suppress(TimeoutError, RuntimeError):
            ga.finish(0.1)
    """))  # fmt: skip


@pytest.mark.parametrize("wait", ["ga.Notifications().wait()", "ga.Notifications().wait_any()"])
def test_a_signal_handler_interrupts_a_wait(wait):
    output = succeed(0, *script(f"""
        import signal
        import garray as ga
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            {wait}
        except KeyboardInterrupt:
            print("interrupted")
    """))  # fmt: skip
    assert "interrupted" in output


def test_an_interrupt_ends_ranks_that_wait():
    waiting = script("""
        import os
        import garray as ga
        lock = ga.Lock()
        held = ga.Notifications()
        if ga.rank() == 0:
            lock.acquire()
            held.notify(1)
        held.wait()
        print(os.getpid(), flush=True)
        lock.acquire()
    """)
    limited = ["timeout", "60", *command(2, *waiting)]
    with subprocess.Popen(limited, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        os.kill(int(job.stdout.readline()), signal.SIGINT)
        assert job.wait() not in (0, 124)


@needs_mpi4py
def test_a_caught_exit_and_an_early_finalize_do_no_harm():
    output = succeed(2, *script(f"""
        import sys
        {FIRST}
        import garray as ga
        try:
            sys.exit(2)
        except SystemExit as leaving:
            assert leaving.code == 2
        a = ga.ones(100_000)
        view = a.local
        MPI.Finalize()
        for call in lambda: a[0], ga.sync, a.sum:
            try:
                call()
            except RuntimeError:
                print(view.sum())
    """))  # fmt: skip
    assert output.count("50000.0") == 6


@pytest.mark.parametrize("modules", ["garray, mpi4py.MPI", "mpi4py.MPI, garray"])
def test_two_mpi_libraries_are_refused(modules, tmp_path):
    """The stand-in for mpi4py is an empty module that brings an MPI function of its own."""
    (tmp_path / "mpi4py").mkdir()
    (tmp_path / "mpi4py/__init__.py").touch()
    source = """
        void *PyModule_Create2(void *, int);
        int MPI_Comm_dup(void) { return 0; }
        static struct { long references; void *head[4]; const char *name; void *rest[7]; } module =
            {1, {0}, "MPI", {0}};
        void *PyInit_MPI(void) { return PyModule_Create2(&module, 1013); }
    """
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "mpi4py/MPI.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    done = launch(0, "-c", f"import {modules}", cwd=tmp_path)
    assert done.returncode == 1
    assert "ImportError: garray was built on the MPI library" in done.stderr


@pytest.mark.parametrize(("divisor", "status"), [(1, 0), (0, 1)])
def test_remote_calls_run_before_the_interpreter_ends(divisor, status):
    done = launch(2, *script(f"""
        import garray as ga
        show = ga.remote(lambda divisor: print("quotient", 42 // divisor, flush=True))
        if ga.rank() == 0:
            show.on(1).send({divisor})
    """))  # fmt: skip
    assert done.returncode == status, done.stderr
    assert "ZeroDivisionError" in done.stderr if status else "quotient 42" in done.stdout
