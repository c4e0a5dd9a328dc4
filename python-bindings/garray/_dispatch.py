"""Which of NumPy's functions work on distributed arrays. The others raise, and never gather."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from . import _creation, _elementwise, _files, _products, _reductions, _shapes, linalg
from ._array import Array
from ._elementwise import apply, deliver

Function = Callable[..., Any]

_MADE_OF_UFUNCS = (np.clip, np.isclose, np.allclose)


def _unsupported(name: str) -> TypeError:
    return TypeError(
        f"{name} isn't supported on distributed arrays. Use it on a.local, or on np.asarray(a), "
        "which fetches the whole array"
    )


def _overrides(kind: type, protocol: str) -> bool:
    """Whether a type has rules of its own, such as units, which its bare values would lose."""
    default = getattr(np.ndarray, protocol)
    return not issubclass(kind, Array) and getattr(kind, protocol, default) is not default


def any_overrides_ufuncs(*operands: Any) -> bool:
    return any(_overrides(type(operand), "__array_ufunc__") for operand in operands)


def ufunc(ufunc: np.ufunc, method: str, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    if any_overrides_ufuncs(*inputs, *options.get("out", ()), options.get("where")):
        return NotImplemented
    if method == "__call__" and ufunc.signature is None:
        return _elementwise.call(ufunc, inputs, options)
    (out,) = options.pop("out", None) or (None,)
    if method == "__call__" and ufunc is np.matmul:
        return _products.matmul(inputs[0], inputs[1], out, **options)
    if method == "reduce" and isinstance(inputs[0], Array):
        return _reductions.reduce(ufunc, inputs[0], options.pop("axis", 0), out=out, **options)
    raise _unsupported(f"np.{ufunc.__name__}.{method}".removesuffix(".__call__"))


def function(function: Function, types: Collection[type], args: Any, kwargs: Any) -> Any:
    if any(_overrides(kind, "__array_function__") for kind in types):
        return NotImplemented
    if function in _MADE_OF_UFUNCS and any_overrides_ufuncs(*args, *kwargs.values()):
        return NotImplemented
    if function not in _functions():
        raise _unsupported(f"{function.__module__}.{function.__name__}")
    return _functions()[function](*args, **kwargs)


def _method(name: str) -> Function:
    def call(a: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(a, Array):
            raise _unsupported(f"np.{name} of a NumPy array")
        member = getattr(a, name)
        return member(*args, **kwargs) if callable(member) else member

    return call


def _where(condition: Any, *choices: Any) -> Array:
    if not choices:
        raise _unsupported("np.where with one argument")
    return apply(np.where, condition, *choices)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, **bounds: Any) -> Any:
    low, high = bounds.pop("min", a_min), bounds.pop("max", a_max)
    return deliver(apply(partial(np.clip, **bounds), a, low, high), out)


def _round(a: Array, decimals: int = 0, out: Any = None) -> Any:
    return deliver(apply(partial(np.round, decimals=decimals), a), out)


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Array:
    return apply(partial(np.isclose, equal_nan=equal_nan), a, b, rtol, atol)


def _array_equal(a: Any, b: Any, equal_nan: bool = False) -> bool:
    if np.shape(a) != np.shape(b):
        return False
    return bool(apply(lambda x, y: (x == y) | (equal_nan & (x != x) & (y != y)), a, b).all())


def _of_stand_ins(function: Function) -> Function:
    """For a function that looks at shapes and types alone."""

    def hollow(x: Any) -> Any:
        return np.broadcast_to(np.zeros((), x.dtype), x.shape) if isinstance(x, Array) else x

    return lambda *args, **kwargs: function(
        *map(hollow, args), **{key: hollow(value) for key, value in kwargs.items()}
    )


@cache
def _functions() -> dict[Function, Function]:
    methods = "sum prod min max any all argmin argmax mean var std ravel real imag copy astype"
    table: dict[str, Function] = {name: _method(name) for name in methods.split()}
    for name in ("empty_like", "zeros_like", "ones_like", "full_like"):
        table[name] = getattr(_creation, name)
    for name in ("swapaxes", "moveaxis", "squeeze", "expand_dims"):
        table[name] = partial(_shapes.as_numpy_would, getattr(np, name))
    for name in ("shape", "ndim", "size", "result_type", "can_cast", "iscomplexobj", "isrealobj"):
        table[name] = _of_stand_ins(getattr(np, name))
    table.update(
        amin=table["min"],
        amax=table["max"],
        reshape=_shapes.reshape,
        transpose=_shapes.transpose,
        dot=_products.dot,
        where=_where,
        clip=_clip,
        round=_round,
        around=_round,
        isclose=_isclose,
        allclose=lambda *args, **kwargs: bool(_isclose(*args, **kwargs).all()),
        array_equal=_array_equal,
        count_nonzero=lambda a, axis=None, **kwargs: (a != 0).sum(axis, **kwargs),
        copyto=_elementwise.copyto,
        save=lambda file, arr, allow_pickle=True: _files.save(file, arr),
    )
    return {
        getattr(module, name): ours
        for module, functions in (
            (np, table),
            (np.linalg, {name: getattr(linalg, name) for name in linalg.__all__}),
        )
        for name, ours in functions.items()
        if hasattr(module, name)
    }
