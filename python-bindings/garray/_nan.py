"""Reductions that skip NaN. It is replaced a piece at a time, so the array isn't copied."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _reductions, _statistics
from ._array import Array
from ._elementwise import apply_as, deliver, prepared
from ._functions import distributed, numpy_function, sample, spread, warn
from ._layout import checked_axes
from ._types import Local, Shape


def _replaced(values: Local, by: Any) -> Any:
    return np.where(values == values, values, by)


def _kept(values: Local, where: Any) -> Any:
    return values == values if where is True else (values == values) & where


def count(a: Array, axes: Shape, keepdims: bool, where: Any = True) -> Any:
    """How many elements aren't NaN."""
    others = prepared([where], a.group)
    return _reductions.folded(np.add, _kept, a, others, axes, np.dtype(np.intp), keepdims)


def _may_hold_nan(a: Array) -> bool:
    return a.dtype.kind in "fc" and a.size > 0


def _fold(
    ufunc: np.ufunc,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    a = distributed(a)
    if not _may_hold_nan(a):
        return _reductions.reduce(ufunc, a, axis, dtype, out, keepdims, initial, where)
    wanted = np.dtype(_reductions.type_with_output(a, dtype, out) or a.dtype)
    working = np.promote_types(wanted, np.float64) if wanted.kind in "fc" else wanted

    def terms(values: Local, keep: Any) -> Any:
        return np.where(_kept(values, keep), values, ufunc.identity)

    others, axes = prepared([where], a.group), checked_axes(axis, a.ndim)
    result = _reductions.folded(ufunc, terms, a, others, axes, working, keepdims)
    result = result if initial is None else ufunc(result, initial)
    return deliver(result.astype(wanted, copy=False), out)


@numpy_function
def nansum(a: Any, *args: Any, **options: Any) -> Any:
    return _fold(np.add, a, *args, **options)


@numpy_function
def nanprod(a: Any, *args: Any, **options: Any) -> Any:
    return _fold(np.multiply, a, *args, **options)


def _extreme(ufunc: np.ufunc, a: Any, axis: Any = None, *args: Any, **options: Any) -> Any:
    result = _reductions.reduce(ufunc, distributed(a), axis, None, *args, **options)
    if np.isnan(result).any():
        warn("All-NaN slice encountered")
    return result


@numpy_function
def nanmin(a: Any, *args: Any, **options: Any) -> Any:
    return _extreme(np.fmin if _may_hold_nan(a) else np.minimum, a, *args, **options)


@numpy_function
def nanmax(a: Any, *args: Any, **options: Any) -> Any:
    return _extreme(np.fmax if _may_hold_nan(a) else np.maximum, a, *args, **options)


def _without_nan(a: Any, by: float) -> Any:
    a = distributed(a)
    return distributed(apply_as("nan", _replaced, a, by), a.group) if _may_hold_nan(a) else a


def _locate(
    find: Callable[..., Any], a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    filled = _without_nan(a, np.inf if find is np.argmin else -np.inf)
    if _may_hold_nan(filled) and np.isnan(a).all(axis).any():
        raise ValueError("All-NaN slice encountered")
    return _reductions.locate(find, filled, axis, out, keepdims=keepdims)


@numpy_function
def nanargmin(a: Any, *args: Any, **options: Any) -> Any:
    return _locate(np.argmin, a, *args, **options)


@numpy_function
def nanargmax(a: Any, *args: Any, **options: Any) -> Any:
    return _locate(np.argmax, a, *args, **options)


@numpy_function
def nancumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
    return _without_nan(a, 0).cumsum(axis, dtype, out)


@numpy_function
def nancumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
    return _without_nan(a, 1).cumprod(axis, dtype, out)


def _quotient(total: Any, number: Any, complaint: str) -> Any:
    """NaN where the number isn't positive, with NumPy's warning."""
    if np.any(number <= 0):
        warn(complaint)
    with np.errstate(invalid="ignore"):
        return total / np.where(number > 0, number, np.nan)


@numpy_function
def nanmean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    a = distributed(a)
    if not _may_hold_nan(a):
        return a.mean(axis, dtype, out, keepdims, where=where)
    wanted = np.nanmean(sample(a), dtype=dtype).dtype  # and NumPy's checks
    total = _fold(np.add, a, axis, np.promote_types(wanted, float), None, keepdims, None, where)
    number = count(a, checked_axes(axis, a.ndim), keepdims, where)
    return deliver(_quotient(total, number, "Mean of empty slice").astype(wanted, copy=False), out)


@numpy_function
def nanvar(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: Any = None,
) -> Any:
    a, ddof = distributed(a), _statistics.degrees_lost(ddof, correction)
    if not _may_hold_nan(a):
        return a.var(axis, dtype, out, ddof, keepdims, where=where, mean=mean)
    wanted, axes = np.nanvar(sample(a), dtype=dtype).dtype, checked_axes(axis, a.ndim)
    precise, number = np.promote_types(a.dtype, float), count(a, axes, True, where)
    if mean is None:
        mean = _fold(np.add, a, axes, precise, None, True, None, where) / np.maximum(number, 1)

    def terms(values: Local, middle: Local, keep: Any) -> Any:
        return np.where(_kept(values, keep), _statistics.squared_size(values - middle), 0)

    others, real = prepared([mean, where], a.group), np.finfo(precise).dtype
    total = _reductions.folded(np.add, terms, a, others, axes, real, True)
    result = _quotient(total, number - ddof, "Degrees of freedom <= 0 for slice.")
    result = spread(result, a.group).astype(wanted, copy=False)
    return deliver(result if keepdims else result.squeeze(axes)[()], out)


@numpy_function
def nanstd(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, *args: Any, **options: Any
) -> Any:
    return deliver(np.sqrt(nanvar(a, axis, dtype, None, *args, **options)), out)
