"""Element-wise operations. Each rank runs NumPy's own loops on its blocks of the result.

An operand with the result's layout is read in place. Any other is fetched, a piece at a time.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _boxes, _core
from ._array import Array, allocate
from ._groups import Group, world
from ._types import Box, Local, Shape

Kernel = Callable[[list[Any], tuple[Local, ...]], object]  # of inputs and outputs


def group_of(operands: Sequence[Any]) -> Group:
    return next((operand.group for operand in operands if isinstance(operand, Array)), world)


def refuse_nested(values: Any) -> None:
    """NumPy would fetch the whole of each distributed array that it finds in a list."""
    if not isinstance(values, list | tuple):
        return
    kinds = set(map(type, values))
    if any(issubclass(kind, Array) for kind in kinds):
        raise TypeError(
            "a list of distributed arrays isn't supported; assign each to its part of a new array"
        )
    if any(issubclass(kind, list | tuple) for kind in kinds):
        for item in values:
            refuse_nested(item)


def prepared(operands: Sequence[Any], group: Group) -> list[Any]:
    """Python's numbers stay as they are, since NumPy promotes them differently."""
    for operand in operands:
        if isinstance(operand, Array) and operand.group is not group:
            raise ValueError("the operands lie on different groups; copy one by indexing")
        if isinstance(operand, np.ndarray) and hasattr(operand, "mask"):
            raise TypeError("a distributed array has no mask; fill the masked operand first")
        refuse_nested(operand)
    kept = Array | int | float | complex | None
    return [operand if isinstance(operand, kept) else np.asarray(operand) for operand in operands]


def _shape(operand: Any) -> Shape:
    return getattr(operand, "shape", ())


def _emptied(operand: Any) -> Any:
    """On these NumPy finds the types of results, and objects to wrong ones."""
    return np.empty(0, operand.dtype) if _shape(operand) else operand


def _model(operands: Sequence[Any], shape: Shape) -> Array | None:
    return next((x for x in operands if isinstance(x, Array) and x.shape == shape), None)


class _Operand:
    """Gives an operand's values for the pieces of the lead's blocks."""

    def __init__(self, source: Any, lead: Array) -> None:
        self.source = source
        distributed = isinstance(source, Array)
        aligned = source is lead or (distributed and source._same_layout(lead))
        self.blocks = source._blocks() if aligned else None
        self.fetches = distributed and not aligned
        self._region: Box | None = None
        self._values = source

    def read(self, number: int, piece: Box | None, box: Box) -> Any:
        """A piece of None is all of the box."""
        if self.blocks is not None:
            values = self.blocks[number][1]
            return values[_boxes.within(piece, box)] if piece else values
        if _shape(self.source):
            region = _boxes.broadcast_source(piece or box, self.source.shape)
            if region != self._region:
                self._region, self._values = region, self.source[region]
        return self._values


def run(kernel: Kernel, inputs: list[Any], outputs: Sequence[Array], *, bounded: bool) -> None:
    """Within a collective call. `bounded` is for a kernel that makes temporaries."""
    writers = [_Operand(output, outputs[0]) for output in outputs]
    written = [values for output in writers for _, values in output.blocks or ()]
    readers = [_Operand(_apart(source, written), outputs[0]) for source in inputs]
    bounded = bounded or any(operand.fetches for operand in readers + writers)
    for number, (box, _) in enumerate(writers[0].blocks or ()):
        for piece in _boxes.pieces(box) if bounded else (None,):
            results = tuple([output.read(number, piece, box) for output in writers])
            kernel([operand.read(number, piece, box) for operand in readers], results)
            for output, values in zip(writers, results, strict=True):
                if output.fetches:
                    output.source[piece] = values


def _apart(source: Any, written: list[Local]) -> Any:
    is_view = isinstance(source, np.ndarray) and source.base is not None
    if is_view and any(np.may_share_memory(source, block) for block in written):
        return source.copy()
    return source


def check_output(out: Any, shape: Shape) -> Array:
    if not isinstance(out, Array):
        raise TypeError(
            "the output of an operation on distributed arrays must be one too; "
            "np.asarray(a) fetches a whole array"
        )
    if out.shape != shape:
        raise ValueError(f"the output has the shape {out.shape}, but the result has {shape}")
    return out


def call(ufunc: np.ufunc, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    outputs = list(options.pop("out", None) or [None] * ufunc.nout)
    given = [output for output in outputs if output is not None]
    operands = [*inputs, options.pop("where", True)]
    group = group_of(operands + given)
    handles = [operand._handle for operand in operands + given if isinstance(operand, Array)]

    def kernel(values: list[Any], results: tuple[Local | None, ...]) -> Any:
        return ufunc(*values[:-1], out=results, where=values[-1], **options)

    with group._team.call(ufunc.__name__, *handles):
        operands = prepared(operands, group)
        shapes = {_shape(operand) for operand in operands + prepared(given, group)} - {()}
        shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        emptied = [None if out is None else _emptied(check_output(out, shape)) for out in outputs]
        samples = kernel([_emptied(operand) for operand in operands], tuple(emptied))
        for at, sample in enumerate(samples if ufunc.nout > 1 else [samples]):
            if outputs[at] is None:
                model = _model(given + operands, shape)
                outputs[at] = allocate(group, shape, sample.dtype, like=model)
        run(kernel, operands, outputs, bounded=False)
        return tuple(outputs) if ufunc.nout > 1 else outputs[0]


def apply(function: Callable[..., Any], *inputs: Any) -> Array:
    """Return `function(*inputs)`, for a function that works element by element. Collective.

    It is called on NumPy arrays that hold pieces of the inputs, which are broadcast together, and
    once on empty ones, to learn the type of the result. One input at least is distributed.
    """
    if not any(isinstance(operand, Array) for operand in inputs):
        raise TypeError("one input at least must be a distributed array")
    group = group_of(inputs)
    with group._team.call("apply", *(x._handle for x in inputs if isinstance(x, Array))):
        operands = prepared(inputs, group)
        shape = np.broadcast_shapes(*map(_shape, operands))
        dtype = np.asarray(function(*map(_emptied, operands))).dtype
        result = allocate(group, shape, dtype, like=_model(operands, shape))
        run(lambda x, out: np.copyto(out[0], function(*x)), operands, [result], bounded=True)
        return result


def update(function: Callable[[Local, Any], object], target: Array, scalar: Any) -> None:
    """Have `function(values, scalar)` change each block in place. Collective."""
    with target._call(function.__name__):
        function(_emptied(target), scalar)
        for _, values in target._blocks():
            function(values, scalar)


def _check_fit(value: Any, target: Array) -> None:
    if np.broadcast_shapes(_shape(value), target.shape) != target.shape:
        raise ValueError(
            f"could not broadcast input array from shape {_shape(value)} into shape {target.shape}"
        )


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    def kernel(values: list[Any], results: tuple[Local, ...]) -> None:
        np.copyto(results[0], values[0], casting, values[1])

    target = check_output(dst, np.shape(dst))
    with target._call("copyto"):
        operands = prepared([src, where], target.group)
        for operand in operands:
            _check_fit(operand, target)
        kernel([_emptied(operand) for operand in operands], (_emptied(target),))
        run(kernel, operands, [target], bounded=False)


def assign(target: Array, value: Any) -> None:
    """Do `target[...] = value`, each rank for its own blocks. Collective."""

    def kernel(values: list[Any], results: tuple[Local, ...]) -> None:
        results[0][...] = values[0]

    with target._call("assign"):
        (value,) = prepared([value], target.group)
        _check_fit(value, target)
        if not _shape(value):
            value = target._convert(value, _core.PUT)
        run(kernel, [value], [target], bounded=False)


def deliver(result: Any, out: Any) -> Any:
    """Honour the `out` of an operation that has made its result elsewhere."""
    if out is None:
        return result
    assign(check_output(out, _shape(result)), result)
    return out
