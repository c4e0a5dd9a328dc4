"""Means, variances and norms, from sums. All are collective."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _elementwise, _reductions
from ._array import Array
from ._layout import checked_axes
from ._types import Local, Shape


def _count(a: Array, axes: Shape, keepdims: bool, where: Any) -> Any:
    if where is True:
        return math.prod(a.shape[d] for d in axes)
    (mask,) = _elementwise.prepared([where], a.group)
    dtype = np.dtype(np.intp)
    return _reductions.folded(np.add, lambda _, keep: keep, a, [mask], axes, dtype, keepdims)


def _divided(total: Any, count: Any, dtype: np.dtype[Any]) -> Any:
    def divide(values: Any, by: Any, out: Any = None) -> Any:
        return np.true_divide(values, by, out=out, casting="unsafe")

    if not isinstance(count, Array):
        count = np.float64(count)
    if not isinstance(total, Array):
        return divide(total, count).astype(dtype)
    return divide(total, count, total).astype(dtype, copy=False)


def squared_size(values: Local) -> Any:
    return values.real**2 + values.imag**2 if values.dtype.kind == "c" else np.square(values)


def mean(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    with a._call("mean", axis, dtype, bool(keepdims), where):
        axes = checked_axes(axis, a.ndim)
        result_type = np.dtype(dtype or (float if a.dtype.kind in "biu" else a.dtype))
        working = np.float32 if dtype is None and a.dtype == np.float16 else result_type
        total = a.sum(axes, working, keepdims=keepdims, where=where)
        count = _count(a, axes, keepdims, where)
        return _elementwise.deliver(_divided(total, count, result_type), out)


def var(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    with a._call("var", axis, dtype, ddof, bool(keepdims), where):
        axes = checked_axes(axis, a.ndim)
        result_type = np.ones(1, a.dtype).var(dtype=dtype).dtype
        precise = np.promote_types(a.dtype, np.float64)
        real = np.finfo(precise).dtype
        if where is True and a.dtype != np.float16:
            center = mean(a, axes, precise, keepdims=keepdims)
            center = center if isinstance(center, Array) else np.asarray(center)
            total = _reductions.in_c("sum_squares", a, axes, real, keepdims, center)
        else:

            def terms(values: Local, middle: Local, keep: Any) -> Any:
                return np.where(keep, squared_size(values - middle), 0)

            others = [mean(a, axes, precise, keepdims=True, where=where), where]
            others = _elementwise.prepared(others, a.group)
            total = _reductions.folded(np.add, terms, a, others, axes, real, keepdims)
        freedom = np.maximum(_count(a, axes, keepdims, where) - ddof, 0)
        return _elementwise.deliver(_divided(total, freedom, result_type), out)


def std(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    with a._call("std"):
        variance = var(a, axis, dtype, None, ddof, keepdims, where=where)
        return _elementwise.deliver(np.sqrt(variance), out)
