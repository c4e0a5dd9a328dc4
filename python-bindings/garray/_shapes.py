"""Copies with another shape, or another order of axes. All are collective."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._array import Array, allocate
from ._indexing import stand_in
from ._layout import Layout, checked_axes
from ._types import Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _copy(a: Array, axes: Shape, shape: Shape, layout: Layout) -> Array:
    if (layout.get("group") or a.group) is not a.group:
        raise ValueError("the result lies on the array's own group")
    team = a.group._team
    team.agree(f"a copy with the axes {axes}")
    result = allocate(a.group, shape, a.dtype, layout)
    team.together(_core.copy, a.handle, np.array(axes, np.intc), result.handle)
    return result


def reshape(a: Array, shape: Any, order: str = "C", **layout: Unpack[Layout]) -> Array:
    with a._call("reshape", order):
        shape = stand_in(a.shape).reshape(shape, order=order).shape  # type: ignore[call-overload]
        axes = tuple(range(a.ndim))
        if order not in ("F", "f", b"F", b"f"):
            return _copy(a, axes, shape, layout)
        return transpose(_copy(a, axes[::-1], shape[::-1], {}), **layout)


def transpose(a: Array, axes: Any = None, **layout: Unpack[Layout]) -> Array:
    with a._call("transpose"):
        shape = stand_in(a.shape).transpose(axes).shape
        order = checked_axes(axes, a.ndim)
        return _copy(a, order[::-1] if axes is None else order, shape, layout)


def as_numpy_would(function: Any, a: Array, *args: Any, **kwargs: Any) -> Array:
    """Do a function of NumPy that only reorders axes, or only adds and drops axes of one."""
    with a._call(function.__name__):
        if function in (np.squeeze, np.expand_dims):
            return reshape(a, function(stand_in(a.shape), *args, **kwargs).shape)
        return transpose(a, function(stand_in(tuple(range(a.ndim))), *args, **kwargs).shape)
