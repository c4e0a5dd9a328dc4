"""Making arrays. Every call is collective over its group, and takes the keywords of Layout."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _boxes, _elementwise
from ._array import Array, allocate
from ._layout import Layout, checked_shape, group_in
from ._types import Box

if TYPE_CHECKING:
    from typing_extensions import Unpack

Extents = int | Sequence[int]
Type = DTypeLike | None


def _new(shape: Extents, dtype: Type, layout: Layout, like: Array | None, value: Any) -> Array:
    """A value of None leaves the elements unset."""
    group = group_in(layout) if like is None or layout.get("group") else like.group
    with group._team.call("a creation"):
        zero = type(value) is int and value == 0
        result = allocate(group, shape, dtype, layout, like=like, zeros=zero)
        if value is not None and not zero:
            _elementwise.assign(result, value)
        return result


def _like(model: Any, dtype: Type, shape: Extents | None, layout: Layout, value: Any) -> Array:
    like = model if isinstance(model, Array) else None
    model = np.asarray(model) if like is None else like
    shape = model.shape if shape is None else shape
    return _new(shape, model.dtype if dtype is None else dtype, layout, like, value)


def _given(value: Any) -> Any:
    return np.asarray(value) if value is None else value


def empty(shape: Extents, dtype: Type = float, **layout: Unpack[Layout]) -> Array:
    """Return an array whose elements may hold anything. Collective."""
    return _new(shape, dtype, layout, None, None)


def zeros(shape: Extents, dtype: Type = float, **layout: Unpack[Layout]) -> Array:
    """Return an array of zeros. Collective."""
    return _new(shape, dtype, layout, None, 0)


def ones(shape: Extents, dtype: Type = float, **layout: Unpack[Layout]) -> Array:
    """Return an array of ones. Collective."""
    return _new(shape, dtype, layout, None, 1)


def full(shape: Extents, fill_value: Any, dtype: Type = None, **layout: Unpack[Layout]) -> Array:
    """Return an array that is filled with a value. Collective."""
    if dtype is None:
        dtype = (fill_value if isinstance(fill_value, Array) else np.asarray(fill_value)).dtype
    return _new(shape, dtype, layout, None, _given(fill_value))


def empty_like(
    a: ArrayLike, dtype: Type = None, *, shape: Extents | None = None, **layout: Unpack[Layout]
) -> Array:
    """Return `empty` with the shape, type, group and layout of `a`, unless given. Collective."""
    return _like(a, dtype, shape, layout, None)


def zeros_like(
    a: ArrayLike, dtype: Type = None, *, shape: Extents | None = None, **layout: Unpack[Layout]
) -> Array:
    """Return `zeros` with the shape, type, group and layout of `a`, unless given. Collective."""
    return _like(a, dtype, shape, layout, 0)


def ones_like(
    a: ArrayLike, dtype: Type = None, *, shape: Extents | None = None, **layout: Unpack[Layout]
) -> Array:
    """Return `ones` with the shape, type, group and layout of `a`, unless given. Collective."""
    return _like(a, dtype, shape, layout, 1)


def full_like(
    a: ArrayLike,
    fill_value: Any,
    dtype: Type = None,
    *,
    shape: Extents | None = None,
    **layout: Unpack[Layout],
) -> Array:
    """Return `full` with the shape, type, group and layout of `a`, unless given. Collective."""
    return _like(a, dtype, shape, layout, _given(fill_value))


def asarray(
    a: ArrayLike | None, dtype: Type = None, *, root: int | None = None, **layout: Unpack[Layout]
) -> Array:
    """Distribute values that every rank has, or that rank `root` alone has. Collective.

    A distributed array is returned as it is, unless the arguments ask for a change.
    """
    if isinstance(a, Array) and root is None:
        if layout.get("group") in (None, a.group):
            layout.pop("group", None)
        return a.astype(a.dtype if dtype is None else dtype, copy=False, **layout)
    group = group_in(layout)
    with group._team.call("asarray", root) as team:
        _elementwise.refuse_nested(a)
        if root is None:
            values = np.asarray(_elementwise.prepared([a], group)[0] if dtype is None else a, dtype)
            return _new(values.shape, values.dtype, layout, None, values)
        if not 0 <= operator.index(root) < team.size:
            raise ValueError(f"the root is {root}; allowed: 0 to {team.size - 1}")
        values = np.asarray(a, dtype) if team.rank == root else np.empty(0)
        result = allocate(group, *team.broadcast((values.shape, values.dtype), root), layout)
        if team.rank == root:
            result[...] = values
        return result


def _filled(shape: Extents, values_in: Callable[[Box], Any], layout: Layout) -> Array:
    """Within a collective call. The first element tells the type."""
    shape = checked_shape(shape)
    first = values_in(_boxes.whole(tuple(min(extent, 1) for extent in shape)))
    result = allocate(group_in(layout), shape, np.asarray(first).dtype, layout)
    for box, block in result._blocks():
        for piece in _boxes.pieces(box):
            np.copyto(block[_boxes.within(piece, box)], values_in(piece))
    return result


def fromfunction(
    function: Callable[..., Any], shape: Extents, *, dtype: Type = float, **layout: Unpack[Layout]
) -> Array:
    """Return an array of `function(i, j, ...)`, where `dtype` is the indices' type. Collective.

    The function gets grids of indices for a piece of the array at a time.
    """

    def values_in(box: Box) -> Any:
        sides = [np.arange(side.start, side.stop).astype(np.dtype(dtype)) for side in box]
        return function(*np.meshgrid(*sides, indexing="ij"))

    with group_in(layout)._team.call("fromfunction"):
        return _filled(shape, values_in, layout)


def _steps(start: Any, stop: Any, step: Any) -> int:
    """The length of a range, as NumPy rounds it."""
    start, stop, step = (
        x if isinstance(x, np.floating) else np.asarray(x).item() for x in (start, stop, step)
    )
    steps = (stop - start) / step
    if steps == 0 and stop != start:  # too small for a float
        return int(math.copysign(1, steps) > 0)
    if math.isnan(steps):
        raise ValueError("arange: cannot compute length")
    if abs(steps) >= 2.0**63:
        raise ValueError("Maximum allowed size exceeded")
    return max(0, math.ceil(float(steps)))


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: Type = None,
    **layout: Unpack[Layout],
) -> Array:
    """Return evenly spaced real numbers, from `start` up to but without `stop`. Collective."""
    with group_in(layout)._team.call("arange"):
        if stop is None:
            start, stop = None, start
        if stop is None:
            raise TypeError("arange() requires stop to be specified.")
        given = [x for x in (start, stop, step) if x is not None]
        if dtype is None:
            dtype = np.result_type(np.intp, *(np.asarray(x).dtype for x in given))
        start, step = 0 if start is None else start, 1 if step is None else step
        count = _steps(start, stop, step)
        # As in NumPy, the first two elements decide the rest.
        pair = np.array([start, start + step] if count > 1 else [start][:count], dtype)
        if pair.dtype == bool and count > 2:
            raise TypeError("arange() is only supported for booleans with a length of at most 2")
        exact = pair.astype(np.float32) if pair.dtype == np.float16 else pair

        def values_in(box: Box) -> Any:
            if count <= 2:
                return pair[box]
            steps = np.arange(box[0].start, box[0].stop).astype(exact.dtype)
            values = (exact[:1] + steps * (exact[1:] - exact[:1])).astype(pair.dtype)
            values[: len(pair[box])] = pair[box]
            return values

        return _filled(count, values_in, layout)


def eye(
    N: int, M: int | None = None, k: int = 0, dtype: Type = float, **layout: Unpack[Layout]
) -> Array:
    """Return a matrix with ones on diagonal `k`, and zeros elsewhere. Collective."""
    with group_in(layout)._team.call("eye"):
        result = zeros((N, N if M is None else M), dtype, **layout)
        for (rows, columns), block in result._blocks():
            shift = operator.index(k) + rows.start - columns.start
            np.fill_diagonal(block[max(0, -shift) :, max(0, shift) :], 1)
        return result
