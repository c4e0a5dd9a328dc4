"""Garray's cases, and the baselines that need two ranks."""

import ctypes
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import garray as ga
import numpy as np
from cases import OPERATIONS, N, first, is_right, measure, report, second, wanted
from mpi4py import MPI

LARGE = 1024


def compare(case: str, statements: dict[str, str], calls: int, names: dict[str, Any]) -> None:
    """Rank 0 times the statements in turn. Each leaves in `x` what `expected` holds."""
    if not wanted(case) or ga.rank() > 0:
        return
    timers = {label: timeit.Timer(text, globals=names) for label, text in statements.items()}
    times = np.median([[timer.timeit(calls) for timer in timers.values()] for _ in range(9)], 0)
    for (label, text), seconds in zip(statements.items(), times, strict=True):
        names["into"][...] = 0
        left = dict(names)
        exec(text, left)
        report(case + label, seconds / calls, bool((left["x"] == names["expected"]).all()))


def small_reads() -> None:
    n = 512
    a, local = ga.fromfunction(first, (2 * n, n), split=0), np.fromfunction(first, (2 * n, n))
    window = MPI.Win.Allocate(a.local.nbytes, 8, comm=MPI.COMM_WORLD)
    np.asarray(window.tomemory()).view(float)[:] = a.local.ravel()
    window.Lock_all()
    ga.sync()
    names: dict[str, Any] = {"a": a, "local": local, "get": window.Get, "flush": window.Flush}
    at = (600 - n) * n + 40
    for case, index, copy, target in (
        ("element", "600, 40", "", (at, 1, MPI.DOUBLE)),
        ("patch.16", "600:616, 40:56", ".copy()", (at, 1, MPI.DOUBLE.Create_vector(16, 16, n))),
    ):
        target[2].Commit()
        expected = eval(f"local[{index}]")
        into = np.empty(expected.shape)
        names.update(expected=expected, into=into, buffer=[into, MPI.DOUBLE], target=target)
        statements = {
            "": f"x = a.onesided[{index}]",
            "@NumPy": f"x = local[{index}]{copy}",
            "@mpi4py": "get(buffer, 1, target); flush(1); x = into",
        }
        compare(case, statements, 20_000, names)
    ga.sync()
    window.Unlock_all()
    window.Free()


def large_patches() -> None:
    a = ga.fromfunction(first, (2 * LARGE, 2 * LARGE), split=0)
    library = ctypes.CDLL(ga._core.__file__)
    lo, hi, ld = (np.array(x, np.intc) for x in ([LARGE, 0], [2 * LARGE - 1, LARGE - 1], [LARGE]))
    expected = a.onesided[LARGE:, :LARGE]
    names = {"a": a, "c": library, "expected": expected, "into": np.empty_like(expected)}
    for case, buffer, ours, call in (
        ("get", "into", "x = a.get(patch, out=into)", "NGA_Get"),
        ("put", "expected", "x = a.onesided[patch] = expected", "NGA_Put"),
    ):
        pointers = [ctypes.c_void_p(x.ctypes.data) for x in (lo, hi, names[buffer], ld)]
        names.update(patch=np.s_[LARGE:, :LARGE], arguments=(a.handle, *pointers))
        compare(
            f"{case}.{LARGE}", {"": ours, "@C": f"c.{call}(*arguments); x = {buffer}"}, 10, names
        )
    ga.sync()


def on_both(loop: Callable[[], Any]) -> None:
    loop()
    ga.sync()


def whole_arrays() -> None:
    chosen = [case for case in OPERATIONS if wanted(case)]
    if not chosen:
        return
    a, b = ga.fromfunction(first, (N, N)), ga.fromfunction(second, (N, N))
    x, y, z = a.local.copy(), b.local.copy(), a.local.copy()
    at_the_limit: dict[str, Callable[[], Any]] = {"add": partial(np.add, x, y, z), "sum": x.sum}
    for case in chosen:
        works: dict[str, Callable[[], Any]] = {"": partial(OPERATIONS[case], a, b)}
        if loop := at_the_limit.get(case.partition(".")[0]):
            works["@memory"] = partial(on_both, loop)
        for label, (seconds, result) in measure(case, works).items():
            if ga.rank() == 0:
                report(case + label, seconds, bool(label) or is_right(case, result))


def overhead() -> None:
    if wanted("add.16"):
        a = ga.ones((16, 16))
        seconds = min(timeit.repeat(lambda: a + a, number=200)) / 200
        ok = bool((a + a == 2).all())
        if ga.rank() == 0:
            report("add.16", seconds, ok)


small_reads()
large_patches()
whole_arrays()
overhead()
