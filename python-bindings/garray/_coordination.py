"""Locks, and counters that hand out work."""

import operator
from collections.abc import Iterator, Sequence, Sized
from typing import Any, TypeVar, overload

import numpy as np

from . import _core, _creation
from ._groups import Closable, Group, given

T = TypeVar("T")


class Lock(_core.Resource):
    """A mutex among the ranks of a group and their threads, first come, first served.

    Making one is collective. `with lock:` is one-sided, and its end is a fence.
    """

    def __init__(self, group: Group | None = None) -> None:
        self._team = given(group)._team
        with self._team.call("Lock") as team:
            team.own(self, team.together(_core.mutex_create, team.handle), _core.mutex_destroy)

    def _mutex(self) -> int:
        if not self._handle:
            raise ValueError("the lock is closed")
        return self._handle

    def acquire(self) -> None:
        """Wait for the lock, and take it. One-sided."""
        _core.mutex_lock(self._mutex())

    def release(self) -> None:
        """Make this rank's writes visible, and give the lock up. One-sided."""
        _core.mutex_unlock(self._mutex())

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *failure: object) -> None:
        self.release()

    def close(self) -> None:
        """Free the lock now. Collective."""
        self._team.close(self)


class Counter(Closable):
    """Hands out 0, 1, 2 and so on, up to `stop`, each to the one rank that asks first.

    Making one is collective. `next(counter)` and `for number in counter` are one-sided.
    """

    def __init__(self, stop: int | None = None, group: Group | None = None) -> None:
        self._stop = stop if stop is None else operator.index(stop)
        with given(group)._team.call("Counter", self._stop):  # or numbers would get lost
            self._next = _creation.zeros(1, np.int64, group=group, name="counter")

    def __iter__(self) -> "Counter":
        return self

    def __next__(self) -> int:
        number = self._next.read_inc(0)
        if self._stop is not None and number >= self._stop:
            raise StopIteration
        return number

    def reset(self) -> None:
        """Start again from 0. Collective."""
        self._next.fill(0)

    def close(self) -> None:
        """Free the counter now. Collective."""
        self._next.close()

    def _drop(self) -> None:
        self._next._drop()


@overload
def tasks(work: int, group: Group | None = None) -> Iterator[int]: ...
@overload
def tasks(work: Sequence[T], group: Group | None = None) -> Iterator[T]: ...
def tasks(work: int | Sequence[T], group: Group | None = None) -> Iterator[int | T]:
    """Deal out `range(work)`, or the items of a sequence, each to the rank that asks first.

    The call is collective. The loop over its result is one-sided, and ends without a sync.
    """
    items: Any = work if isinstance(work, Sized) else range(work)
    return (items[number] for number in Counter(len(items), group))
