"""Matrix products. C's product takes matrices of its types; the rest is a reduction over pieces."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _creation, _elementwise
from ._allocation import allocate
from ._array import Array
from ._groups import Group
from ._types import Local, Shape

IN_C = {np.dtype(letters) for letters in ("i4", "i8", "f4", "f8", "c8", "c16")}


def _result_shape(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise ValueError("matmul: an operand does not have enough dimensions")
    if a[-1] != b[-2:][0]:
        raise ValueError(f"matmul: the shapes {a} and {b} have a mismatch in their core dimension")
    return (*np.broadcast_shapes(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:])


def matmul(a: Any, b: Any, out: Any = None, dtype: DTypeLike | None = None) -> Any:
    """Return `a @ b`. An operand may be a NumPy array that every rank has. Collective."""
    group = _elementwise.group_of([a, b, out])
    with group._team.call("matmul", dtype, operands=(a, b)):
        a, b = _elementwise.prepared([a, b], group)
        shape = _result_shape(_elementwise.shape_of(a), _elementwise.shape_of(b))
        product = np.matmul(np.empty((0, 0), a.dtype), np.empty((0, 0), b.dtype), dtype=dtype)
        if out is not None:
            np.copyto(np.empty((0, 0), out.dtype), product)
        if product.dtype in IN_C and a.ndim == b.ndim == 2:
            result = _of_matrices(a, b, shape, product.dtype, group)
        else:
            result = _by_pieces(a, b, shape, product.dtype, group)
        return _elementwise.deliver(result, out)


def _of_matrices(a: Any, b: Any, shape: Shape, dtype: np.dtype[Any], group: Group) -> Array:
    def stored(x: Any) -> tuple[Array, bool]:
        """A whole array, and whether `x` is its transpose."""
        x = _creation.asarray(x, dtype, group=group)
        turned = x._whole() is None and x._storage_order() is not None
        return _creation.whole(x.T if turned else x), turned

    (left, left_turned), (right, right_turned) = stored(a), stored(b)
    result = allocate(group, shape, dtype)
    arguments = left._live, left_turned, right._live, right_turned, result._live
    group._team.together(_core.matmul, *arguments)
    return result


def _of_vectors(a: Array, b: Any, dtype: np.dtype[Any]) -> Local:
    def fold(x: Local, y: Local, out: tuple[Local]) -> None:
        out[0][:1] += np.matmul(x, y, dtype=dtype)

    total = np.empty((), dtype)
    _core.reduce_with(a._team, fold, np.add, np.zeros((), dtype), total, [a, b], a.shape, (0,))
    return total


def _by_pieces(a: Any, b: Any, shape: Shape, dtype: np.dtype[Any], group: Group) -> Any:
    """Sums `a[..., i, k, None] * b[..., None, k, j]` over k, with NumPy's product on each piece."""
    working = np.dtype(np.float32) if dtype == np.float16 else dtype
    if not isinstance(b, Array):
        a = _creation.asarray(a, group=group)
    if a.ndim == b.ndim == 1:
        distributed, other = (a, b) if isinstance(a, Array) else (b, a)
        return _of_vectors(distributed, other, working).astype(dtype)[()]
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    stack = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    result = allocate(group, shape, working)
    if len(stack) + 3 > _core.MAX_AXES:  # no room for the summed axis
        left, right = (np.broadcast_to(x, stack + x.shape[-2:]) for x in (left, right))
        for at in range(stack[0]):
            part = matmul(left[at], right[at], dtype=working)
            result[at] = part.reshape(shape[1:])
        return result.astype(dtype, copy=False)
    extents = (*stack, *left.shape[-2:], right.shape[-1])
    inputs = [left[..., None], right[..., None, :, :]]
    # The first operand's owners do the work, so that the larger one stays where it is.
    swapped = not isinstance(a, Array) or (isinstance(b, Array) and b.size > a.size)

    def fold(*pieces: Local, out: tuple[Local], start: Shape) -> None:
        x, y = pieces[::-1] if swapped else pieces
        out[0][..., 0, :] += np.matmul(x[..., 0], y[..., 0, :, :], dtype=working)

    sums = result.reshape(*extents[:-2], extents[-1])
    zero, summed = np.zeros((), working), (len(extents) - 2,)
    inputs = inputs[::-1] if swapped else inputs
    _core.reduce_with(
        group._team, fold, np.add, zero, sums, inputs, extents, summed, _core.POSITIONS
    )
    return result.astype(dtype, copy=False)


def dot(a: Any, b: Any, out: Any = None) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        # Unlike a ufunc, np.dot gives Python's numbers their full types.
        types = (x.dtype if isinstance(x, Array) else np.asarray(x).dtype for x in (a, b))
        return np.multiply(a, b, out=out, dtype=np.result_type(*types))
    if np.ndim(b) > 2 and np.ndim(a) > 1:
        raise TypeError("np.dot with a stack of matrices on the right isn't supported; see @")
    return matmul(a, b, out)
