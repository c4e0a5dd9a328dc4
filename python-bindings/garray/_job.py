"""Starting the library, and ending the whole job when one rank fails."""

import atexit
import ctypes
import faulthandler
import importlib.util
import operator
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType, TracebackType
from typing import NoReturn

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


def abort(status: int = 1) -> NoReturn:
    """End the whole job at once, with an exit status that is not 0. Local."""
    status = operator.index(status) % 256 or 1
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    _core.abort(status)
    os._exit(status)  # MPI has ended, or this process is a fork


def _report(text: str) -> None:
    if os.getpid() != _RANK_PROCESS:  # a forked child ends alone
        return
    sys.stderr.write(f"garray: rank {_core.inquire_group(_core.WORLD)[0]} ends the job: {text}")


def _end_job_with_rank() -> None:
    show = sys.excepthook

    def excepthook(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        try:
            with suppress(RuntimeError):  # MPI has ended
                _report(f"{kind.__name__} was not caught\n")
            show(kind, error, trace)
        finally:
            abort(1)

    sys.excepthook = excepthook

    # A rank that waits in C for the others would never see a KeyboardInterrupt.
    in_main = threading.current_thread() is threading.main_thread()
    if in_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        faulthandler.register(signal.SIGINT, file=2, all_threads=False, chain=True)
