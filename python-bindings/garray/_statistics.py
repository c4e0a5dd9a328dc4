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

    def terms(values: Local, keep: Any) -> Local:
        return np.broadcast_to(keep, values.shape)

    return _reductions.folded(np.add, terms, a, [mask], axes, dtype, keepdims)


def _divided(total: Any, count: Any, dtype: np.dtype[Any]) -> Any:
    def divide(values: Any, by: Any, out: Any = None) -> Any:
        return np.true_divide(values, by, out=out, casting="unsafe")

    if not isinstance(count, Array):
        count = np.float64(count)
    if not isinstance(total, Array):
        return divide(total, count).astype(dtype)
    return divide(total, count, total).astype(dtype, copy=False)


def _wide_enough(a: Array, dtype: DTypeLike | None, out: Any) -> DTypeLike | None:
    """Floats gain the precision of a wider `out`. Integers are summed as doubles in any case."""
    return _reductions.type_with_output(a, dtype, out) if a.dtype.kind == "f" else dtype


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
        dtype = _wide_enough(a, dtype, out)
        result_type = np.dtype(dtype or (float if a.dtype.kind in "biu" else a.dtype))
        working = np.float32 if a.dtype == result_type == np.float16 else result_type
        total = a.sum(axes, working, keepdims=keepdims, where=where)
        count = _count(a, axes, keepdims, where)
        return _elementwise.deliver(_divided(total, count, result_type), out)


def degrees_lost(ddof: float, correction: Any) -> Any:
    """`correction` is the array API's name for `ddof`."""
    if ddof and correction is not None:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    return ddof if correction is None else correction


_mean = mean  # `var` has a keyword of that name


def var(
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: Any = None,
) -> Any:
    with a._team.call(
        "var", a, axis, dtype, ddof, bool(keepdims), where, correction, operands=[mean]
    ):
        ddof = degrees_lost(ddof, correction)
        axes = checked_axes(axis, a.ndim)
        result_type = np.ones(1, a.dtype).var(dtype=_wide_enough(a, dtype, out)).dtype
        precise = np.promote_types(a.dtype, np.float64)
        real = np.finfo(precise).dtype
        if where is True and mean is None and a.dtype != np.float16:
            center = _mean(a, axes, precise, keepdims=keepdims)
            center = center if isinstance(center, Array) else np.asarray(center)
            total = _reductions.in_c("sum_squares", a, axes, real, keepdims, center)
        else:

            def terms(values: Local, middle: Local, keep: Any) -> Any:
                return np.where(keep, squared_size(values - middle), 0)

            others = [
                _mean(a, axes, precise, keepdims=True, where=where) if mean is None else mean,
                where,
            ]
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
    **options: Any,
) -> Any:
    with a._call("std"):
        variance = var(a, axis, _wide_enough(a, dtype, out), None, ddof, keepdims, **options)
        return _elementwise.deliver(np.sqrt(variance), out)
