"""Files of text or of bare bytes. The first rank writes them, a bounded piece at a time."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import IO, Any

import numpy as np

from . import _boxes
from ._array import Array
from ._registry import implements
from ._storage import draft_of

COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma"}  # as in np.loadtxt


def _write(a: Array, name: str, file: Any, write: Callable[[IO[bytes]], None]) -> None:
    """The file at a path appears whole or not at all."""
    path = None if hasattr(file, "write") else os.fsdecode(file)
    with a._call(name, path) as team:
        if path is None:
            if team.rank == 0:
                write(file)
            return
        module = COMPRESSORS.get(os.path.splitext(path)[1]) if name == "savetxt" else None
        opener: Any = import_module(module).open if module else open
        with draft_of(team, path, False) as draft:
            if team.rank == 0:
                with opener(draft, "wb") as stream:
                    write(stream)


def tofile(a: Array, file: Any) -> None:
    def write(stream: IO[bytes]) -> None:
        for piece in _boxes.pieces(_boxes.whole(a.shape)):
            stream.write(a.get(piece).tobytes())

    _write(a, "tofile", file, write)


@implements("savetxt")
def savetxt(
    fname: Any,
    X: Array,
    fmt: Any = "%.18e",
    delimiter: str = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
) -> None:
    def write(stream: IO[bytes]) -> None:
        if X.ndim not in (1, 2):
            raise ValueError(f"Expected 1D or 2D array, got {X.ndim}D array instead")
        rows = max(1, _boxes.PIECE * len(X) // max(X.size, 1))
        for start in range(0, max(len(X), 1), rows):
            ends = "" if start else header, footer if start + rows >= len(X) else ""
            values = X.get(slice(start, start + rows))
            np.savetxt(stream, values, fmt, delimiter, newline, *ends, comments, encoding)

    _write(X, "savetxt", fname, write)
