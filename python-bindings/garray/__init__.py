"""Distributed arrays that feel like NumPy's. Every rank runs the same script.

Brackets, operators and NumPy's functions are NumPy: every rank runs them, and they give NumPy's
answer on any number of ranks. What one rank does alone is spelled out, as in `a.onesided[index]`.

Each call is one of three kinds, and its docstring says which:

- local: it involves no other rank;
- one-sided: it may reach other ranks' data, but they take no part;
- collective: all ranks of the group make it, in the same order. It is a sync on entry and return.

Importing the package is collective: it starts the library, and MPI if need be.
"""

from typing import Any

# isort: off
from ._array import Array  # first, since it imports the modules that need it


# These register NumPy's functions.
from . import (  # noqa: F401
    _histograms,
    _joining,
    _moments,
    _nan,
    _order,
    _quantiles,
    _picking,
    _rearranging,
    _sets,
)

# isort: on
from . import _blas, _dispatch, fft, linalg, random
from ._balance import rebalance
from ._coordination import Counter, Lock, tasks
from ._core import VERSION as __version__
from ._core import Request
from ._creation import (
    arange,
    array,
    asarray,
    empty,
    empty_like,
    eye,
    fromfunction,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from ._elementwise import apply
from ._files import Checkpoint, PendingCheckpoint, checkpoint, has_checkpoint, restore
from ._futures import Future, barrier_async, progress, when_all, when_any
from ._grids import diag_indices, linspace, tril_indices, triu_indices
from ._groups import Group, fence, rank, size, sync, world
from ._job import abort
from ._kernels import compile_flags, link_flags
from ._layout import Layout
from ._notifications import Notifications
from ._remote import Remote, finish, remote
from ._storage import load, save, savez, savez_compressed, store

__all__ = [
    "Array",
    "Checkpoint",
    "Counter",
    "Future",
    "Group",
    "Layout",
    "Lock",
    "Notifications",
    "PendingCheckpoint",
    "Remote",
    "Request",
    "__version__",
    "abort",
    "apply",
    "arange",
    "array",
    "asarray",
    "barrier_async",
    "checkpoint",
    "compile_flags",
    "diag_indices",
    "empty",
    "empty_like",
    "eye",
    "fence",
    "fft",
    "finish",
    "fromfunction",
    "full",
    "full_like",
    "has_checkpoint",
    "linalg",
    "link_flags",
    "linspace",
    "load",
    "ones",
    "ones_like",
    "progress",
    "random",
    "rank",
    "rebalance",
    "remote",
    "restore",
    "save",
    "savez",
    "savez_compressed",
    "size",
    "store",
    "sync",
    "tasks",
    "tril_indices",
    "triu_indices",
    "when_all",
    "when_any",
    "world",
    "zeros",
    "zeros_like",
]

newaxis = None


def __getattr__(name: str) -> Any:
    """NumPy's ufuncs, types, constants and supported functions, for `import garray as np`."""
    value = _dispatch.from_numpy(name)
    if value is None:
        raise AttributeError(f"module 'garray' has no attribute {name!r}")
    globals()[name] = value
    return value


_blas.share_cores()
