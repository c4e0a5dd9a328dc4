"""Starting the library, and ending the whole job when one rank fails."""

import atexit
import builtins
import ctypes
import faulthandler
import gc
import importlib.util
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType, TracebackType
from typing import Any, NoReturn

from . import _core

MPI4PY = "mpi4py.MPI"
_RANK_PROCESS = os.getpid()


def start() -> None:
    if MPI4PY in sys.modules:
        _check_same_mpi(sys.modules[MPI4PY].__file__)
    else:
        sys.meta_path.insert(0, _Mpi4pyWatch())
    if not _core.start():
        atexit.register(_core.leave)  # before whoever started MPI ends it
    if _core.inquire_group(_core.WORLD)[1] > 1 and not sys.flags.inspect:
        _end_job_with_rank()


# ---- one MPI ----


class _SymbolInfo(ctypes.Structure):
    _fields_ = (("file", ctypes.c_char_p), ("unused", ctypes.c_void_p * 3))


def _mpi_behind(extension: str) -> str:
    """Give the file of the MPI library that a compiled module loads."""
    info = _SymbolInfo()
    ctypes.CDLL(None).dladdr(ctypes.CDLL(extension).MPI_Comm_dup, ctypes.byref(info))
    return str(info.file.decode())


def _check_same_mpi(extension: str | None) -> None:
    try:
        ours, theirs = _mpi_behind(_core.__file__), _mpi_behind(extension or "")
    except (OSError, AttributeError):  # importing it will say what is wrong
        return
    if ours != theirs:
        raise ImportError(
            f"garray was built on the MPI library {ours}, and mpi4py on {theirs}; a process can "
            "use only one. Rebuild mpi4py with the mpicc that built garray: "
            "MPICC=... pip install --force-reinstall --no-cache-dir --no-binary mpi4py mpi4py"
        )


class _Mpi4pyWatch:
    """Sees mpi4py being imported, before it can start a second MPI."""

    _searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        if name != MPI4PY or self._searching:
            return
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec:
            _check_same_mpi(spec.origin)


# ---- failures ----


def abort(status: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    _core.abort(status % 256 or 1)


def _report(text: str) -> None:
    if os.getpid() != _RANK_PROCESS:  # a forked child ends alone
        return
    sys.stderr.write(f"garray: rank {_core.inquire_group(_core.WORLD)[0]} ends the job: {text}")


def arrive(before: int, step: str) -> None:
    """Precede a blocking call on a group other than the world, in which `before` precedes us."""
    if not _core.arrive(before):
        _report(f"rank {before} has ended its program, but is needed in {step}\n")
        traceback.print_stack()
        abort(1)


def _watch_exits() -> None:
    """No hook tells of a SystemExit, and the exit functions that follow it wait for all ranks. But
    only when nothing has caught it is its `code` read with no caller above."""
    member = vars(SystemExit)["code"]

    def code(leaving: SystemExit) -> Any:
        value = member.__get__(leaving)
        if sys._getframe().f_back is None and value not in (None, 0):
            with suppress(Exception):
                _report(f"SystemExit({value!r}) was not caught\n")
                stack = vars(leaving).get("_stack") or traceback.extract_tb(leaving.__traceback__)
                if stack:
                    sys.stderr.writelines(["Traceback (most recent call last):\n", *stack.format()])
            abort(value if isinstance(value, int) else 1)
        return value

    # A built-in class takes no assignment, so this goes to the dictionary behind its proxy.
    (attributes,) = gc.get_referents(vars(SystemExit))
    attributes["code"] = property(code, member.__set__, member.__delete__, member.__doc__)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(SystemExit))


def _end_job_with_rank() -> None:
    show, plain_exit = sys.excepthook, sys.exit

    def excepthook(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        try:
            with suppress(RuntimeError):  # MPI has ended
                _report(f"{kind.__name__} was not caught\n")
            show(kind, error, trace)
        finally:
            abort(1)

    def exit_job(code: str | int | None = None) -> NoReturn:
        """Before 3.12, Python's own may make no exception object, and keeps no traceback."""
        leaving = SystemExit() if code is None else SystemExit(code)
        vars(leaving)["_stack"] = traceback.extract_stack(sys._getframe(1))
        raise leaving

    sys.excepthook = excepthook
    _watch_exits()
    for module in list(sys.modules.values()):  # sys, and those with `from sys import exit`
        if type(module) is ModuleType and vars(module).get("exit") is plain_exit:
            vars(module)["exit"] = exit_job
    for name in vars(builtins).keys() & {"exit", "quit"}:
        setattr(builtins, name, exit_job)

    # A rank that waits in C for the others would never see a KeyboardInterrupt.
    in_main = threading.current_thread() is threading.main_thread()
    if in_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        faulthandler.register(signal.SIGINT, file=2, all_threads=False, chain=True)
