"""The namespace that `a.__array_namespace__()` gives to other libraries.

It is garray, but for one thing. Where garray gives every rank a NumPy scalar or a small NumPy
array, this gives a distributed one, since libraries refuse to mix the arrays of two namespaces.
"""

import functools
from types import ModuleType
from typing import Any

import numpy as np

from . import _creation
from ._array import Array
from ._functions import group_in
from ._groups import Group
from ._registry import Function


class NoAxes(Array):
    """An array of no axes whose arithmetic gives another, where NumPy's gives a scalar."""

    __slots__ = ()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        result = super().__array_ufunc__(ufunc, method, *inputs, **options)
        return result if "out" in options else _distributed(result, self.group)

    def _operate(self, function: Function, ufunc: np.ufunc, other: Any) -> Any:
        return _distributed(super()._operate(function, ufunc, other), self.group)


def _distributed(result: Any, group: Group) -> Any:
    if isinstance(result, np.ndarray | np.generic) and result.dtype.kind in "biufc":
        result = _creation.asarray(result, group=group)
    if type(result) is Array and not result.ndim:
        result = result[...]
        result.__class__ = NoAxes
    if isinstance(result, tuple):
        parts = [_distributed(x, group) for x in result]
        return type(result)(*parts) if hasattr(result, "_fields") else tuple(parts)
    return result


def _with_distributed_results(function: Function) -> Function:
    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        result, out = function(*args, **options), options.get("out")
        return result if out is not None else _distributed(result, group_in(*args))

    return call


class Namespace(ModuleType):
    def __init__(self, name: str, source: ModuleType) -> None:
        super().__init__(name, __doc__)
        self._source = source

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._source, name)
        if name in ("linalg", "fft") and isinstance(value, ModuleType):
            value = Namespace(f"{self.__name__}.{name}", value)
        elif callable(value) and not isinstance(value, type) and not name.startswith("_"):
            value = _with_distributed_results(value)
        setattr(self, name, value)
        return value

    def __dir__(self) -> list[str]:
        return dir(self._source)
