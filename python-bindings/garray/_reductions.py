"""Reductions. Each rank condenses its own blocks, and the owners of the result combine those.

What is known of a part of the array is a state: a tuple of arrays with the reduced axes kept at
one. Its last member is the answer.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import DTypeLike

from . import _boxes, _elementwise
from ._array import Array, allocate
from ._layout import checked_axes
from ._types import Box, Local, Shape

State = tuple[Local, ...]

ASSOCIATIVE = {
    *(np.add, np.multiply, np.minimum, np.maximum, np.fmin, np.fmax, np.gcd, np.lcm, np.hypot),
    *(np.logical_and, np.logical_or, np.logical_xor, np.logaddexp, np.logaddexp2),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor),
}


class _Rule(Protocol):
    piece: ClassVar[int]  # the most elements for one `start`

    @property
    def dtypes(self) -> tuple[np.dtype[Any], ...]: ...

    def start(self, values: Local, box: Box, axes: Shape) -> State: ...

    def fold(self, state: State, axes: Shape) -> State: ...

    def merge(self, into: State, more: State) -> None: ...


@dataclass
class _Totals:
    ufunc: np.ufunc
    dtypes: tuple[np.dtype[Any]]
    piece: ClassVar[int] = sys.maxsize

    def start(self, values: Local, box: Box, axes: Shape) -> State:
        return self.fold((values,), axes)

    def fold(self, state: State, axes: Shape) -> State:
        return (self.ufunc.reduce(state[0], axes, self.dtypes[0], keepdims=True),)

    def merge(self, into: State, more: State) -> None:
        self.ufunc(into[0], more[0], out=into[0])


@dataclass
class _Places:
    """The best value, and the lowest index that has it. NaN beats all, as in NumPy."""

    best: np.ufunc
    dtypes: tuple[np.dtype[Any], np.dtype[Any]]
    shape: Shape
    piece: ClassVar[int] = 8 * _boxes.PIECE  # NumPy copies what isn't contiguous

    def start(self, values: Local, box: Box, axes: Shape) -> State:
        find = values.argmin if self.best is np.minimum else values.argmax
        if len(axes) == 1:
            at = find(axes[0], keepdims=True)
            return np.take_along_axis(values, at, axes[0]), at + box[axes[0]].start
        local = np.unravel_index(find(), values.shape)
        index = [at + side.start for at, side in zip(local, box, strict=True)]
        ones = (1,) * values.ndim
        return np.full(ones, values[local]), np.full(ones, np.ravel_multi_index(index, self.shape))

    def fold(self, state: State, axes: Shape) -> State:
        values, indices = state
        with np.errstate(invalid="ignore"):
            best = self.best.reduce(values, axes, keepdims=True)
            ties = (values == best) | (values != values)
        return best, indices.min(axes, keepdims=True, where=ties, initial=np.iinfo(np.intp).max)

    def merge(self, into: State, more: State) -> None:
        both = tuple(np.stack(pair) for pair in zip(into, more, strict=True))
        for target, values in zip(into, self.fold(both, (0,)), strict=True):
            target[...] = values[0]


def _flattened(box: Box, axes: Shape, at: Callable[[int], int] = lambda axis: 0) -> Box:
    return tuple(slice(at(d), at(d) + 1) if d in axes else side for d, side in enumerate(box))


def _condense(
    rule: _Rule, read: Callable[[Box], State], box: Box, axes: Shape, limit: int
) -> State:
    """The state of a box, from those of its pieces."""
    if math.prod(_boxes.extents(box)) <= limit:
        return read(box)
    kept = _flattened(box, axes)
    state = tuple(np.empty(_boxes.extents(kept), dtype) for dtype in rule.dtypes)
    for piece in _boxes.pieces(box, limit):
        into = tuple(part[_boxes.within(_flattened(piece, axes), kept)] for part in state)
        if any(piece[axis].start > box[axis].start for axis in axes):
            rule.merge(into, read(piece))
        else:
            for target, values in zip(into, read(piece), strict=True):
                target[...] = values
    return state


def _condense_own(rule: _Rule, block: tuple[Box, Local], part: Box, axes: Shape) -> State:
    def read(piece: Box) -> State:
        return rule.start(block[1][_boxes.within(piece, block[0])], piece, axes)

    return _condense(rule, read, part, axes, rule.piece)


def _over_all(rule: _Rule, a: Array) -> Any:
    """Every rank combines the same states in the same order, and so gets the same bits."""
    axes = tuple(range(a.ndim))
    states = [_condense_own(rule, block, block[0], axes) for block in a._blocks()]
    for state in states[1:]:
        rule.merge(states[0], state)
    fields = [(str(number), dtype) for number, dtype in enumerate(rule.dtypes)]
    mine = np.zeros(1, np.dtype([("any", bool), *fields], align=True))
    if states:
        mine[0] = (True, *(part.flat[0] for part in states[0]))
    team = a.group._team
    everybody = np.frombuffer(team.together(team.gather_bytes, mine.tobytes()), mine.dtype)
    present = everybody["any"]
    return rule.fold(tuple(everybody[name][present] for name, _ in fields), (0,))[-1][0]


def _layers(rule: _Rule, a: Array, axes: Shape) -> list[Array]:
    """The states of all blocks, as arrays with a layer for each block along the reduced axes."""
    starts = {axis: np.unique(a._starts(axis)) for axis in axes}
    shape = [int((starts[d] < n).sum()) if d in axes else n for d, n in enumerate(a.shape)]
    layers = [allocate(a.group, shape, dtype) for dtype in rule.dtypes]
    for block in a._blocks():
        box = block[0]
        numbers = {axis: int(starts[axis].searchsorted(box[axis].start)) for axis in axes}
        for kept in _boxes.pieces(_flattened(box, axes, numbers.__getitem__)):
            part = tuple(box[d] if d in axes else side for d, side in enumerate(kept))
            for layer, values in zip(layers, _condense_own(rule, block, part, axes), strict=True):
                layer[kept] = values
    a.group.sync()
    return layers


def _along(rule: _Rule, a: Array, axes: Shape, keepdims: bool) -> Array:
    layers = _layers(rule, a, axes)
    staying = [d for d in range(a.ndim) if keepdims or d not in axes]
    result = allocate(a.group, [1 if d in axes else a.shape[d] for d in staying], rule.dtypes[-1])

    def read(piece: Box) -> State:
        return rule.fold(tuple(layer[piece] for layer in layers), axes)

    for box, values in result._blocks():
        for piece in _boxes.pieces(box):
            sides = {d: side for d, side in zip(staying, piece, strict=True) if d not in axes}
            part = tuple(sides.get(d, slice(0, n)) for d, n in enumerate(layers[0].shape))
            answers = _condense(rule, read, part, axes, _boxes.PIECE)[-1]
            values[_boxes.within(piece, box)] = answers.reshape(_boxes.extents(piece))
    return result


def _reduced(rule: _Rule, a: Array, axes: Shape, keepdims: bool) -> Any:
    if len(axes) < a.ndim:
        return _along(rule, a, axes, keepdims)
    answer = _over_all(rule, a)
    return _spread(a, np.reshape(answer, (1,) * a.ndim)) if keepdims else answer


def _spread(a: Array, values: Any) -> Any:
    """Distribute what every rank has worked out, unless it is a scalar."""
    if not np.ndim(values):
        return values
    result = allocate(a.group, values.shape, values.dtype)
    _elementwise.assign(result, values)
    return result


def reduce(
    ufunc: np.ufunc,
    a: Array,
    axis: Any = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    with a._call(f"{ufunc.__name__}.reduce") as team:
        if ufunc not in ASSOCIATIVE:
            raise TypeError(f"{ufunc.__name__}.reduce depends on the order, and isn't supported")
        axes = checked_axes(axis, a.ndim)
        team.agree(f"a reduction along {sorted(axes)}, keepdims={bool(keepdims)}")
        if dtype is None and isinstance(out, Array) and ufunc in (np.add, np.multiply):
            dtype = out.dtype
        options: dict[str, Any] = {} if initial is None else {"initial": initial}
        if not a.size:
            empty = np.empty(a.shape, a.dtype)
            values = ufunc.reduce(empty, axes, dtype, keepdims=keepdims, **options)
            return _elementwise.deliver(_spread(a, values), out)

        dtype = ufunc.reduce(np.ones(1, a.dtype), 0, dtype).dtype
        if where is not True:
            a = _masked(ufunc, a, where, dtype, options if ufunc.identity is None else {})
        # NumPy too adds half floats in single precision.
        working = np.dtype(np.float32 if dtype == np.float16 else dtype)
        result = _reduced(_Totals(ufunc, (working,)), a, axes, keepdims)
        if options:
            result = ufunc(result, ufunc.reduce(np.empty(0, dtype), 0, dtype, **options))
        return _elementwise.deliver(result.astype(dtype) if working != dtype else result, out)


def _masked(ufunc: np.ufunc, a: Array, where: Any, dtype: Any, options: dict[str, Any]) -> Array:
    """Put a value without effect in place of those that are left out."""
    neutral = ufunc.reduce(np.ones(1, dtype), 0, dtype, where=np.array([False]), **options)
    masked = _elementwise.apply(lambda x, keep: np.where(keep, x.astype(dtype), neutral), a, where)
    return _elementwise.check_output(masked, a.shape)


def locate(
    best: np.ufunc, a: Array, axis: Any = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    find = np.argmin if best is np.minimum else np.argmax
    with a._call(find.__name__) as team:
        sample = find(
            np.zeros([min(n, 1) if a.size else n for n in a.shape], a.dtype),
            axis,
            keepdims=keepdims,
        )
        axes = checked_axes(axis, a.ndim)
        team.agree(f"a search along {axes}, keepdims={bool(keepdims)}")
        rule = _Places(best, (a.dtype, np.dtype(np.intp)), a.shape)
        result = _reduced(rule, a, axes, keepdims) if a.size else _spread(a, sample)
        return _elementwise.deliver(result, out)
