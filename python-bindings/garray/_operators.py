"""Those of Python's operators that are just NumPy's ufuncs. All are collective."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ._core import compute, operator_for

A = TypeVar("A")

# Types that have no rules of their own for ufuncs, so NumPy's search for those can be skipped.
PLAIN: set[type] = {bool, int, float, complex, np.ndarray, *np.sctypeDict.values()}


def _unary(ufunc: np.ufunc) -> Callable[[A], A]:
    return lambda self: ufunc(self)


def operate(ufunc: np.ufunc, a: Any, other: Any) -> Any:
    declines = getattr(other, "__array_ufunc__", ufunc) is None
    return NotImplemented if declines else ufunc(a, other)


def _is_elementwise(ufunc: np.ufunc) -> bool:
    return ufunc.signature is None and ufunc.nout == 1


def _binary(
    ufunc: np.ufunc, reflected: bool, otherwise: Callable[[A, Any], A]
) -> Callable[[A, Any], A]:
    return operator_for(ufunc, reflected, PLAIN, otherwise) if _is_elementwise(ufunc) else otherwise


def _forward(ufunc: np.ufunc) -> Callable[[A, Any], A]:
    def method(self: Any, other: Any) -> Any:
        return operate(ufunc, self, other)

    return _binary(ufunc, False, method)


def _reflected(ufunc: np.ufunc) -> Callable[[A, Any], A]:
    def method(self: Any, other: Any) -> Any:
        return ufunc(other, self)

    return _binary(ufunc, True, method)


def _in_place(ufunc: np.ufunc) -> Callable[[A, Any], A]:
    name, direct = ufunc.__name__, _is_elementwise(ufunc)

    def method(self: Any, other: Any) -> Any:
        if direct and type(self) in PLAIN and type(other) in PLAIN:
            return compute(name, ufunc, (self, other), (self,))
        return ufunc(self, other, out=(self,))

    return method


def _all_three(
    ufunc: np.ufunc,
) -> tuple[Callable[[A, Any], A], Callable[[A, Any], A], Callable[[A, Any], A]]:
    return _forward(ufunc), _reflected(ufunc), _in_place(ufunc)


class Operators:
    __slots__ = ()

    __neg__ = _unary(np.negative)
    __pos__ = _unary(np.positive)
    __abs__ = _unary(np.absolute)
    __invert__ = _unary(np.invert)

    __lt__ = _forward(np.less)
    __le__ = _forward(np.less_equal)
    __gt__ = _forward(np.greater)
    __ge__ = _forward(np.greater_equal)

    __add__, __radd__, __iadd__ = _all_three(np.add)
    __sub__, __rsub__, __isub__ = _all_three(np.subtract)
    __mul__, __rmul__, __imul__ = _all_three(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _all_three(np.true_divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _all_three(np.floor_divide)
    __mod__, __rmod__, __imod__ = _all_three(np.remainder)
    __rpow__ = _reflected(np.power)
    __lshift__, __rlshift__, __ilshift__ = _all_three(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _all_three(np.right_shift)
    __and__, __rand__, __iand__ = _all_three(np.bitwise_and)
    __or__, __ror__, __ior__ = _all_three(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _all_three(np.bitwise_xor)

    # These give a scalar, or a pair.
    __matmul__: Callable[[Any, Any], Any] = _forward(np.matmul)
    __rmatmul__: Callable[[Any, Any], Any] = _reflected(np.matmul)
    __imatmul__: Callable[[Any, Any], Any] = _in_place(np.matmul)
    __divmod__: Callable[[Any, Any], Any] = _forward(np.divmod)
    __rdivmod__: Callable[[Any, Any], Any] = _reflected(np.divmod)
