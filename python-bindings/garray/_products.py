"""NumPy's products, each a contraction with its own labels. An operand may be a NumPy array that
every rank has. All are collective."""

from collections.abc import Iterable
from operator import index
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _elementwise
from ._allocation import allocate
from ._array import Array
from ._contraction import CONJUGATE_FIRST, DType, Term, as_arrays, contract, finish
from ._groups import Group
from ._registry import implements
from ._types import Local, Shape


def _check_matmul(a: Shape, b: Shape) -> None:
    if not a or not b:
        raise ValueError("matmul: an operand does not have enough dimensions")
    if a[-1] != b[-2:][0]:
        raise ValueError(f"matmul: the shapes {a} and {b} have a mismatch in their core dimension")
    if len(a) > 2 and len(b) > 2:
        np.broadcast_shapes(a[:-2], b[:-2])


def matmul(a: Any, b: Any, out: Any = None, dtype: DTypeLike | None = None) -> Any:
    """Return `a @ b`. An operand may be a NumPy array that every rank has. Collective."""
    group = _elementwise.group_of([a, b, out])
    with group._team.call("matmul", dtype, operands=(a, b), assigns=out is not None):
        a, b = as_arrays([a, b], group)
        _check_matmul(a.shape, b.shape)
        product = np.matmul(np.empty((0, 0), a.dtype), np.empty((0, 0), b.dtype), dtype=dtype)
        if out is not None:
            np.copyto(np.empty((0, 0), out.dtype), product)
        if a.ndim == b.ndim == 1 and (isinstance(a, Array) or isinstance(b, Array)):
            return _elementwise.deliver(_of_vectors(a, b, product.dtype), out)
        rows, columns = ("i",)[: a.ndim - 1], ("j",)[: b.ndim - 1]
        left, right = (*range(2 - a.ndim, 0), *rows, "k"), (*range(2 - b.ndim, 0), "k", *columns)
        output = (*range(2 - max(a.ndim, b.ndim), 0), *rows, *columns)
        terms = [Term(a, left), Term(b, right)]
        return finish(contract(terms, output, product.dtype, group, out), out)


def _of_vectors(a: Any, b: Any, dtype: DType) -> Any:
    """A reduction gives every rank the number, and needs no array for it."""
    working = np.dtype(np.float32) if dtype == np.float16 else dtype

    def fold(x: Local, y: Local, out: tuple[Local]) -> None:
        out[0][:1] += np.matmul(x, y, dtype=working)

    inputs = [a, b] if isinstance(a, Array) else [b, a]
    total, zero = np.empty((), working), np.zeros((), working)
    _core.reduce_with(inputs[0]._team, fold, np.add, zero, total, inputs, a.shape, (0,))
    return total.astype(dtype)[()]


def _axes_of(x: Any, axes: Any) -> list[int]:
    listed = [index(axis) for axis in (axes if isinstance(axes, Iterable) else [axes])]
    for axis in listed:
        if not -x.ndim <= axis < x.ndim:
            raise np.exceptions.AxisError(axis, x.ndim)
    if len({axis % x.ndim for axis in listed}) < len(listed):
        raise ValueError(f"duplicate axes are not allowed: {listed}")
    return [axis % x.ndim for axis in listed]


def _over_axes(name: str, a: Any, b: Any, axes: Any, group: Group, out: Any = None) -> Any:
    """Sums over pairs of axes. The result has the other axes of `a`, then those of `b`."""
    a_axes, b_axes = (_axes_of(x, own) for x, own in zip((a, b), axes, strict=True))
    if len(a_axes) != len(b_axes):
        raise ValueError(f"{name}: shape-mismatch for sum, over the axes {a_axes} and {b_axes}")
    left, right = tuple(range(a.ndim)), list(range(a.ndim, a.ndim + b.ndim))
    for i, j in zip(a_axes, b_axes, strict=True):
        if a.shape[i] != b.shape[j]:
            raise ValueError(
                f"{name}: shape-mismatch for sum: shapes {a.shape} and {b.shape} not aligned: "
                f"{a.shape[i]} (dim {i}) != {b.shape[j]} (dim {j})"
            )
        right[j] = i
    output = tuple(label for label in (*left, *right) if label not in a_axes)
    terms = [Term(a, left), Term(b, tuple(right))]
    return finish(contract(terms, output, np.result_type(a.dtype, b.dtype), group, out), out)


@implements("tensordot")
def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    group = _elementwise.group_of([a, b])
    with group._team.call("tensordot", repr(axes), operands=(a, b)):
        a, b = as_arrays([a, b], group)
        if not isinstance(axes, Iterable):
            axes = range(-axes, 0), range(axes)
        result = _over_axes("tensordot", a, b, axes, group)
        return result if isinstance(result, Array) else np.asarray(result)


def _by_number(a: Any, b: Any, out: Any = None) -> Any:
    types = (x.dtype if isinstance(x, Array) else np.asarray(x).dtype for x in (a, b))
    return np.multiply(a, b, out=out, dtype=np.result_type(*types))


@implements("dot")
def dot(a: Any, b: Any, out: Any = None) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        return _by_number(a, b, out)
    if np.ndim(b) <= 2:
        return matmul(a, b, out)
    group = _elementwise.group_of([a, b, out])
    with group._team.call("dot", operands=(a, b), assigns=out is not None):
        a, b = as_arrays([a, b], group)
        if out is not None:
            np.copyto(np.empty(0, out.dtype), np.empty(0, np.result_type(a.dtype, b.dtype)))
        return _over_axes("dot", a, b, (-1, -2), group, out)


@implements("inner")
def inner(a: Any, b: Any, /) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        return _by_number(a, b)
    group = _elementwise.group_of([a, b])
    with group._team.call("inner", operands=(a, b)):
        a, b = as_arrays([a, b], group)
        return _over_axes("inner", a, b, (-1, -1), group)


@implements("outer")
def outer(a: Any, b: Any, out: Any = None) -> Any:
    group = _elementwise.group_of([a, b, out])
    with group._team.call("outer", operands=(a, b), assigns=out is not None):
        a, b = (x if x.ndim == 1 else x.ravel() for x in as_arrays([a, b], group))
        if out is not None:
            np.copyto(np.empty(0, out.dtype), np.empty(0, np.result_type(a.dtype, b.dtype)))
        return _over_axes("outer", a, b, ((), ()), group, out)


@implements("vdot")
def vdot(a: Any, b: Any, /) -> Any:
    group = _elementwise.group_of([a, b])
    with group._team.call("vdot", operands=(a, b)):
        a, b = as_arrays([a, b], group)
        if a.size != b.size:
            raise ValueError(f"vdot: the operands have {a.size} and {b.size} elements")
        if a.shape != b.shape:
            b = b.reshape(a.shape)
        terms = [Term(x, tuple(range(a.ndim))) for x in (a, b)]
        dtype = np.result_type(a.dtype, b.dtype)
        return finish(contract(terms, (), dtype, group, conjugate=CONJUGATE_FIRST), None)


def _write_kron(a: Any, b: Any, result: Array) -> None:
    """Views each axis of the result as one of `a` and one of `b`, without those of extent 1."""
    shape, strides, output = [], [], []
    for axis, stride in enumerate(result._strides):
        for number, (x, step) in enumerate([(a, stride * b.shape[axis]), (b, stride)]):
            if x.shape[axis] > 1:
                shape.append(x.shape[axis])
                strides.append(step)
                output.append((number, axis))
    if len(shape) > _core.MAX_AXES:
        axis = min((extent, d) for d, extent in enumerate(a.shape) if extent > 1)[1]
        before, step = (slice(None),) * axis, b.shape[axis]
        for i in range(a.shape[axis]):
            part = result[(*before, slice(i * step, (i + 1) * step))]
            _write_kron(a[(*before, slice(i, i + 1))], b, part)
        return
    view = result._restrided(tuple(shape), tuple(strides))
    terms = [Term(x, tuple((k, axis) for axis in range(x.ndim))) for k, x in enumerate((a, b))]
    product = contract(terms, tuple(output), result.dtype, result.group, view)
    if product is not view:
        view[...] = product


@implements("kron")
def kron(a: Any, b: Any) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        return _by_number(a, b)
    group = _elementwise.group_of([a, b])
    with group._team.call("kron", operands=(a, b)):
        a, b = as_arrays([a, b], group)
        a, b = (x[(None,) * (max(a.ndim, b.ndim) - x.ndim)] for x in (a, b))
        shape = tuple(m * n for m, n in zip(a.shape, b.shape, strict=True))
        result = allocate(group, shape, np.result_type(a.dtype, b.dtype))
        if result.size:
            _write_kron(a, b, result)
        return result


@implements("trace")
def trace(
    a: Any,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    group = _elementwise.group_of([a, out])
    facts = offset, axis1, axis2, dtype
    with group._team.call("trace", *facts, operands=(a,), assigns=out is not None):
        diagonal = np.diagonal(as_arrays([a], group)[0], offset, axis1, axis2)
        if dtype is None and out is not None:
            dtype = np.result_type(out.dtype, diagonal.dtype)
        kind = np.empty(0, diagonal.dtype).sum(dtype=dtype).dtype
        labels = tuple(range(diagonal.ndim))
        return finish(contract([Term(diagonal, labels)], labels[:-1], kind, group, out), out)
