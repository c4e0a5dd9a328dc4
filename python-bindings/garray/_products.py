"""Matrix products. C does vectors and matrices of its types, and NumPy's loops do the rest."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _boxes, _core, _creation, _elementwise
from ._array import Array, allocate
from ._groups import Group
from ._types import Shape

IN_C = {np.dtype(letters) for letters in ("i4", "i8", "f4", "f8", "c8", "c16")}
PANEL = 512  # rows, columns and depth of the parts that NumPy multiplies


def _result_shape(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise ValueError("matmul: an operand does not have enough dimensions")
    if a[-1] != b[-2:][0]:
        raise ValueError(f"matmul: the shapes {a} and {b} have a mismatch in their core dimension")
    return (*np.broadcast_shapes(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:])


def matmul(a: Any, b: Any, out: Any = None, dtype: DTypeLike | None = None) -> Any:
    """Return `a @ b`. An operand may be a NumPy array that every rank has. Collective."""
    group = _elementwise.group_of([a, b, out])
    with group._team.call("matmul", *(x._handle for x in (a, b) if isinstance(x, Array))):
        a, b = _elementwise.prepared([a, b], group)
        shape = _result_shape(np.shape(a), np.shape(b))
        sample = None if out is None else np.empty((0, 0), out.dtype)
        product = np.matmul(np.empty((0, 0), a.dtype), np.empty((0, 0), b.dtype), dtype=dtype)
        if sample is not None:
            np.copyto(sample, product)
        result = allocate(group, shape or 1, product.dtype)
        if product.dtype in IN_C and max(a.ndim, b.ndim) <= 2:
            a, b = (_creation.asarray(x, product.dtype, group=group) for x in (a, b))
            group._team.together(_core.matmul, a.handle, b.handle, result.handle)
        else:
            _by_panels(a, b, result, group)
        return _elementwise.deliver(result if shape else result[0], out)


def _by_panels(a: Any, b: Any, result: Array, group: Group) -> None:
    """Each rank computes its own blocks. A vector lacks the rows, or the columns."""
    working = np.float32 if result.dtype == np.float16 else result.dtype
    stacked = max(a.ndim, b.ndim, 2) - 2
    depth = a.shape[-1]
    for box, values in result._blocks():
        values[...] = 0
        for piece in _panels(box, stacked, depth):
            rows = piece[stacked : stacked + 1] if a.ndim > 1 else ()
            columns = piece[-1:] if b.ndim > 1 else ()
            of_a, of_b = (_boxes.broadcast_source(piece[:stacked], x.shape[:-2]) for x in (a, b))
            total = np.zeros(_boxes.extents(piece), working)
            for start in range(0, depth, PANEL):
                inner = slice(start, start + PANEL)
                left, right = a[(*of_a, *rows, inner)], b[(*of_b, inner, *columns)]
                total += np.matmul(left, right, dtype=working)
            values[_boxes.within(piece, box)] = total
    group.sync()


def _panels(box: tuple[slice, ...], stacked: int, depth: int) -> list[tuple[slice, ...]]:
    """Pieces of a result whose operands' panels are bounded too."""
    longest = min(PANEL, max(1, depth, *_boxes.extents(box[stacked:])))
    panels = list(_boxes.pieces(box[:stacked], (PANEL // longest) ** 2))
    for side in box[stacked:]:
        panels = [outer + inner for outer in panels for inner in _boxes.pieces((side,), PANEL)]
    return panels


def dot(a: Any, b: Any, out: Any = None) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        # Unlike a ufunc, np.dot gives Python's numbers their full types.
        types = (x.dtype if isinstance(x, Array) else np.asarray(x).dtype for x in (a, b))
        return np.multiply(a, b, out=out, dtype=np.result_type(*types))
    if np.ndim(b) > 2 and np.ndim(a) > 1:
        raise TypeError("np.dot with a stack of matrices on the right isn't supported; see @")
    return matmul(a, b, out)
