"""The values that a function reads from outside, so that the ranks can compare them.

They are found by the names in its code. What the function itself changes, such as a count of its
calls or room for its work, is each rank's own, and is left out.
"""

import dis
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from inspect import getattr_static
from itertools import groupby
from types import CodeType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, NamedTuple

import numpy as np

DEEPEST = 4  # containers within containers
NUMBERS = (int, float, complex, np.number, np.bool_)
CONTAINERS = (list, dict, np.ndarray)
MUTATORS = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"),
    *("update", "setdefault", "popitem", "fill", "put", "at", "copyto", "putmask"),
}
READS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_NAME", "LOAD_FAST")
ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_MISSING = object()


class Uses(NamedTuple):
    paths: tuple[tuple[str, ...], ...]  # each a name, and the attributes that follow it
    changed: frozenset[tuple[str, ...]]  # those in a line that may change a container
    assigned: frozenset[str]  # names and attributes


def _paths_in(line: list[dis.Instruction]) -> list[tuple[str, ...]]:
    paths: list[tuple[str, ...]] = []
    following = False
    for step in line:
        if step.opname.startswith(READS):  # one instruction may load two locals
            names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            paths += [(name,) for name in names]
        elif following and step.opname in ATTRIBUTES:
            paths[-1] += (step.argval,)
        elif step.opname != "EXTENDED_ARG":
            following = False
        following |= step.opname.startswith(READS)
    return paths


def _changes_a_container(line: list[dis.Instruction], code: CodeType) -> bool:
    for step in line:
        if step.opname in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"):
            return True
        if step.opname in ATTRIBUTES and step.argval in MUTATORS:
            return True
        if step.opname in ("KW_NAMES", "LOAD_CONST"):
            keywords = code.co_consts[step.arg or 0]
            if isinstance(keywords, tuple) and "out" in keywords:
                return True
    return False


@lru_cache(maxsize=256)
def _uses(code: CodeType) -> Uses:
    paths: list[tuple[str, ...]] = []
    changed: set[tuple[str, ...]] = set()
    assigned: set[str] = set()
    numbers = {at: n for start, end, n in code.co_lines() for at in range(start, end, 2)}
    for _, steps in groupby(dis.get_instructions(code), lambda step: numbers.get(step.offset)):
        line = list(steps)
        found = _paths_in(line)
        paths += found
        if _changes_a_container(line, code):
            changed.update(found)
            changed.update(path[:-1] for path in found)
        stores = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
        assigned.update(step.argval for step in line if step.opname in stores)
    own = {*code.co_varnames, *code.co_cellvars} - {*code.co_varnames[: _arguments(code)]}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            uses = _uses(inner)
            paths += [path for path in uses.paths if path[0] not in inner.co_varnames]
            changed.update(uses.changed)
            assigned.update(uses.assigned)
    outside = dict.fromkeys(path for path in paths if path[0] not in own)
    return Uses(tuple(outside), frozenset(changed), frozenset(assigned))


def _arguments(code: CodeType) -> int:
    return code.co_argcount + code.co_kwonlyargcount


def _known_names(function: FunctionType, bound: tuple[Any, ...]) -> dict[str, Any]:
    """Its closure, and the arguments that have a value before it is called."""
    code = function.__code__
    names = dict.fromkeys(code.co_varnames[: _arguments(code)], _MISSING)
    positional = code.co_varnames[: code.co_argcount]
    names.update(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    names.update(function.__kwdefaults__ or {})
    names.update(zip(positional, bound, strict=False))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            names[name] = cell.cell_contents
    return names


def _plain(value: Any, depth: int = 0) -> Any:
    """The numbers in a value. Text and other objects may well differ, as a file's name does."""
    if isinstance(value, NUMBERS) or type(value) is np.ndarray:
        return value
    if isinstance(value, list | tuple) and depth < DEEPEST:
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < DEEPEST:
        keys = [key for key in value if isinstance(key, str | int)]
        return {repr(key): _plain(value[key], depth + 1) for key in keys}
    return None


class _Search:
    def __init__(self) -> None:
        self.values: list[tuple[str, Any]] = []
        self.assigned: set[str] = set()
        self._seen: set[tuple[int, ...]] = set()
        self._module: dict[str, Any] | None = None  # the globals of the first function

    def add(self, name: str, value: Any) -> None:
        if isinstance(value, partial):
            self.values.append((name, _plain([value.args, value.keywords])))
            self.add(name, value.func)
        elif isinstance(value, MethodType):
            self._add_function(value.__func__, (value.__self__,))
        elif isinstance(value, FunctionType):
            self._add_function(value, ())
        elif callable(value):
            self._add_function(type(value).__call__, (value,))
        elif (numbers := _plain(value)) is not None:
            self.values.append((name, numbers))

    def _add_function(self, function: Any, bound: tuple[Any, ...]) -> None:
        key = id(function), *map(id, bound)
        if not isinstance(function, FunctionType) or key in self._seen:
            return
        self._seen.add(key)
        # The globals of a library hold its caches, and those of this package the rank.
        package = function.__globals__.get("__package__")
        if package in (__package__, "numpy") or str(package).startswith("numpy."):
            return
        self._module = self._module or function.__globals__
        scope = function.__globals__ if not package or function.__globals__ is self._module else {}
        uses, names = _uses(function.__code__), _known_names(function, bound)
        self.assigned |= uses.assigned
        for path in uses.paths:
            value = names.get(path[0], scope.get(path[0], _MISSING))
            if value is not _MISSING and uses.assigned.isdisjoint(path):
                value = _followed(value, path[1:])
                if not (isinstance(value, CONTAINERS) and _is_changed(path, uses)):
                    self.add(".".join(path), value)


def _is_changed(path: tuple[str, ...], uses: Uses) -> bool:
    return any(path[:length] in uses.changed for length in range(1, len(path) + 1))


def _followed(value: Any, attributes: tuple[str, ...]) -> Any:
    """Looks attributes up without running the program's code, as a property would."""
    for attribute in attributes:
        if isinstance(value, (*NUMBERS, *CONTAINERS, tuple)):
            break
        own = getattr(value, "__dict__", {})
        found = own[attribute] if attribute in own else getattr_static(value, attribute, None)
        if attribute not in own and isinstance(found, FunctionType):
            found = MethodType(found, value)
        elif isinstance(found, MemberDescriptorType):  # a slot
            found = getattr(value, attribute, None)
        value = found
    return value


def values_used_by(function: Callable[..., Any]) -> list[tuple[str, Any]]:
    """The numbers and arrays that it and the functions that it calls read, with their names."""
    search = _Search()
    search.add("arguments", function)
    return [pair for pair in search.values if search.assigned.isdisjoint(pair[0].split("."))]
