"""Means, variances and norms, from sums. All are collective."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _elementwise
from ._array import Array
from ._layout import checked_axes
from ._types import Local


def _count(a: Array, axis: Any) -> int:
    return math.prod(a.shape[d] for d in checked_axes(axis, a.ndim))


def _divided(total: Any, count: float, dtype: np.dtype[Any]) -> Any:
    def divide(values: Any) -> Any:
        return np.true_divide(values, np.float64(count)).astype(dtype)

    return _elementwise.apply(divide, total) if isinstance(total, Array) else divide(total)


def squared_size(values: Local) -> Any:
    return values.real**2 + values.imag**2 if values.dtype.kind == "c" else np.square(values)


def mean(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    with a._call("mean"):
        count = _count(a, axis)
        result_type = np.ones(1, a.dtype).mean(dtype=dtype).dtype
        working = np.float32 if dtype is None and a.dtype == np.float16 else result_type
        total = a.sum(axis, working, keepdims=keepdims)
        return _elementwise.deliver(_divided(total, count, result_type), out)


def var(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Any:
    with a._call("var"):
        result_type = np.ones(1, a.dtype).var(dtype=dtype).dtype
        centre = mean(a, axis, dtype, keepdims=True)
        squares = _elementwise.apply(lambda x, mid: squared_size(x - mid), a, centre)
        total = squares.sum(axis, np.promote_types(result_type, np.float32), keepdims=keepdims)
        freedom = max(_count(a, axis) - ddof, 0)
        return _elementwise.deliver(_divided(total, freedom, result_type), out)


def std(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Any:
    with a._call("std"):
        return _elementwise.deliver(np.sqrt(var(a, axis, dtype, None, ddof, keepdims)), out)
