"""The table of NumPy's functions that work on distributed arrays. Each is also `garray.NAME`."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import numpy as np

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

FUNCTIONS: dict[Function, Function] = {}  # ours, by NumPy's


def implements(*names: str) -> Callable[[F], F]:
    """Have NumPy's functions, such as "sort" or "linalg.inv", call this on distributed arrays.

    Names that the installed NumPy lacks are skipped.
    """

    def register(ours: F) -> F:
        for name in names:
            *modules, last = name.split(".")
            if theirs := vars(reduce(getattr, modules, np)).get(last):
                FUNCTIONS[theirs] = ours
        return ours

    return register
