"""NumPy's .npz archives. A member is one stream with a checksum, so the first rank moves it all."""

from __future__ import annotations

import math
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from . import _boxes
from ._allocation import allocate
from ._array import Array
from ._datasets import check_type, explained, putter, tracked
from ._layout import Layout, group_in
from ._types import Box, Shape

PIECE_BYTES = 1 << 20
DAMAGED = "it is damaged, or isn't an .npz archive"


def missing(path: str, name: str, names: list[str]) -> KeyError:
    return KeyError(f"{path} has no dataset {name!r}; it has {listing(names)}")


def listing(names: list[str]) -> str:
    return (", ".join(map(repr, names[:20])) or "none") + (", and more" if names[20:] else "")


def _in_order(a: Array, title: str) -> Iterator[Box]:
    pieces = _boxes.pieces(_boxes.whole(a.shape), PIECE_BYTES // a.itemsize) if a.size else ()
    return tracked(a, list(pieces), title)


def write(draft: str, label: str, arrays: Mapping[str, Array], compress: bool) -> None:
    """One-sided."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with explained(label, "can't write it"), zipfile.ZipFile(draft, "w", method) as archive:
        for name, a in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": a.dtype.str, "fortran_order": False, "shape": a.shape}
                npy.write_array_header_1_0(member, header)
                for piece in _in_order(a, f"saving {label}"):
                    member.write(np.asarray(a.get(piece)).reshape(-1).view(np.uint8).data)


def _header(member: IO[bytes]) -> tuple[Shape, bool, np.dtype[Any]]:
    is_short = npy.read_magic(member) == (1, 0)
    return (npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(member)


class Archive(Mapping[str, Array]):
    """What `load` gives for an .npz file and no name. Its brackets are collective loads."""

    def __init__(
        self, path: str, layout: Layout, choose_type: Callable[[np.dtype[Any], str], Any]
    ) -> None:
        self._path, self._layout, self._choose_type = path, layout, choose_type
        self._group, self._members = group_in(layout), {}
        if self._group.rank == 0:
            with explained(path, DAMAGED):
                self._zip = zipfile.ZipFile(path)
            self._members = {name.removesuffix(".npy"): name for name in self._zip.namelist()}
        self.files: list[str] = self._group._team.broadcast(list(self._members), 0)

    def __getitem__(self, name: str) -> Array:
        label, header = f"{self._path}:{name}", None
        with self._group._team.call("load", name) as team, ExitStack() as stack:
            if name not in self.files:
                raise missing(self._path, name, self.files)
            if team.rank == 0:
                with explained(label, DAMAGED):
                    member = stack.enter_context(self._zip.open(self._members[name]))
                    header = _header(member)
            shape, is_fortran, stored = team.broadcast(header, 0)  # type: ignore[misc]
            dtype = self._choose_type(check_type(stored, label), label)
            result = allocate(self._group, shape, dtype, self._layout)
            if team.rank == 0:
                _read(member, stored, result, is_fortran, label)
            return result

    def __repr__(self) -> str:
        return f"<{self._path}, which has {listing(self.files)}>"

    def __contains__(self, name: object) -> bool:
        return name in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self) -> None:
        """Close the file. Local."""
        if self._group.rank == 0:
            self._zip.close()

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _read(member: IO[bytes], stored: np.dtype[Any], a: Array, transposed: bool, label: str) -> None:
    put = putter(a, transposed)
    for piece in _in_order(a.T if transposed else a, f"loading {label}"):
        shape = _boxes.extents(piece)
        wanted = math.prod(shape) * stored.itemsize
        with explained(label, DAMAGED):
            if len(data := member.read(wanted)) < wanted:
                raise ValueError(f"it is truncated, by {wanted - len(data)} bytes at least")
        put(piece, np.frombuffer(data, stored).reshape(shape))
    with explained(label, DAMAGED):
        while member.read(PIECE_BYTES):  # the checksum is compared at the end
            pass
