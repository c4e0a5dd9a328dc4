"""NumPy's functions that work element by element, but aren't ufuncs. All are collective."""

from typing import Any

import numpy as np

from ._array import Array
from ._elementwise import apply_as
from ._functions import collective, distributed, fetched, group_in
from ._layout import integers
from ._registry import implements


def _of_one_array(name: str) -> None:
    """For a function whose other arguments are scalars."""

    def function(x: Array, *args: Any, **options: Any) -> Any:
        return apply_as(name, lambda values: getattr(np, name)(values, *args, **options), x)

    function.__name__ = name
    implements(name)(collective(function))


def _with_output(name: str) -> None:
    implements(name)(lambda x, out=None: apply_as(name, getattr(np, name), x, out=out))


def _of_coefficients(name: str) -> None:
    """A polynomial is small, so each rank works on all of it."""
    implements(name)(lambda *args, **options: getattr(np, name)(*fetched(args), **options))


for _name in "i0", "iscomplex", "isreal", "sinc":
    _of_one_array(_name)
for _name in "fix", "isneginf", "isposinf":
    _with_output(_name)
for _name in "polyadd", "polyder", "polydiv", "polyint", "polymul", "polysub", "roots":
    _of_coefficients(_name)


@implements("nan_to_num")
@collective
def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    def replaced(values: Any, *others: Any) -> Any:
        return np.nan_to_num(values, True, *others)

    a = distributed(x, group_in(x, nan, posinf, neginf))
    return apply_as("nan_to_num", replaced, a, nan, posinf, neginf, out=None if copy else a)


@implements("real_if_close")
@collective
def real_if_close(a: Array, tol: float = 100) -> Array:
    if a.dtype.kind != "c":
        return a
    return a.real if (abs(a.imag) < (np.finfo(a.dtype).eps * tol if tol > 1 else tol)).all() else a


@implements("polyval")
@collective
def polyval(p: Any, x: Any) -> Any:
    coefficients = fetched(p)
    if not isinstance(x, Array):
        return np.polyval(coefficients, x)
    return apply_as("polyval", lambda values: np.polyval(coefficients, values), x)


@implements("select")
@collective
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if len(condlist) != len(choicelist):
        raise ValueError("list of cases must be same length as list of conditions")
    most = 7  # cases in one pass, which takes up to 16 arrays
    if len(condlist) > most:
        default = select(condlist[most:], choicelist[most:], default)
    count, group = min(len(condlist), most), group_in(condlist, choicelist, default)

    def chosen(*values: Any) -> Any:
        return np.select(values[:count], values[count:-1], values[-1])

    first = distributed(condlist[0], group)
    return apply_as("select", chosen, first, *condlist[1:count], *choicelist[:count], default)


@implements("array_equiv")
@collective
def array_equiv(a1: Any, a2: Any) -> bool:
    try:
        np.broadcast_shapes(np.shape(a1), np.shape(a2))
    except ValueError:
        return False
    return bool(np.all(np.equal(a1, a2)))


@implements("unravel_index")
@collective
def unravel_index(indices: Array, shape: Any, order: Any = "C") -> Any:
    extents = integers(shape)

    def unravelled(values: Any) -> Any:
        return np.unravel_index(np.ascontiguousarray(values).reshape(values.shape), extents, order)

    return apply_as("unravel_index", unravelled, indices)


@implements("ravel_multi_index")
@collective
def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: Any = "C") -> Any:
    extents, group = integers(dims), group_in(multi_index, dims)
    first, *rest = multi_index

    def ravelled(*values: Any) -> Any:
        return np.ravel_multi_index(values, extents, mode, order)

    if not any(isinstance(x, Array) for x in (first, *rest)):
        return ravelled(first, *rest)
    return apply_as("ravel_multi_index", ravelled, distributed(first, group), *rest)
