"""What keeps the ranks of a group in step during collective calls.

Every sync that the package makes is an agreement with one and the same record. So a rank that
fails can go straight to the agreement that ends its call: that meets whichever one the others reach
next, and tells them. The record also shows whether all ranks are in the same call, whether one has
a warning, and which resources have died.
"""

import pickle
import sys
import warnings
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from types import FrameType, TracebackType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core, _job

P = ParamSpec("P")
T = TypeVar("T")

FAILED, WARNED = 2, 1
DIGEST_MASK = (1 << 61) - 1


class Team:
    """The package's state for one group. Collective calls come from one thread at a time."""

    def __init__(self, handle: int) -> None:
        self._handle: int | None = handle
        self.rank, self.size, _ = _core.inquire_group(handle)
        self.ranks = _core.world_ranks(handle)
        self._owned: dict[int, Callable[[int], None]] = {}  # oldest first, on every rank
        self._dead: list[int] = []  # the garbage collector appends to it
        self._compared: list[int] = []  # the dead that outlived the last comparison
        self.depth = 0
        self.shared: BaseException | None = None  # which all ranks are raising already
        self.warnings: dict[str, None] = {}

    @property
    def handle(self) -> int:
        if self._handle is None:
            raise ValueError("the group is closed")
        return self._handle

    # ---- calls ----

    def call(self, name: str, *facts: object) -> "Call":
        """Bracket a collective call. All ranks must give the same name and facts."""
        return Call(self, f"{name}{facts!r}" if facts else name)

    def together(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Within a call, run a collective function of C, once no rank can fail to reach it."""
        self.agree(function.__name__)
        return function(*args, **kwargs)

    def gather(self, value: T) -> list[T]:
        """Give each rank's value. The ranks have just agreed."""
        data = pickle.dumps(value)
        width = int(np.frombuffer(self.gather_bytes(np.int64(len(data)).tobytes()), np.int64).max())
        everybody = self.gather_bytes(data.ljust(width))
        return [pickle.loads(everybody[at : at + width]) for at in range(0, len(everybody), width)]

    def gather_bytes(self, data: bytes) -> bytes:
        return _core.gather_all(self.handle, data)

    def broadcast(self, value: T, root: int) -> T:
        data = self.together(_core.broadcast, self.handle, pickle.dumps(value), root)
        received: T = pickle.loads(data)
        return received

    # ---- agreements ----

    def agree(
        self,
        step: str,
        error: Exception | None = None,
        *,
        reaps: bool = False,
        closing: bool = False,
    ) -> bool:
        """Sync, and raise on all ranks if one has an error. Tell whether one has warnings.

        No remote call runs while a call is `closing`: it would find the result not yet assigned.
        """
        digest = zlib.crc32(step.encode())
        dead = sorted(self._dead) if reaps else []
        dead_digest = hash(tuple(dead)) & DIGEST_MASK | 1 if dead else 0
        trouble = FAILED if error is not None else WARNED if self.warnings else 0
        news = reaps and dead != self._compared
        mine = (trouble, digest, -digest, dead_digest, -dead_digest, news)
        handle = self.handle
        if handle != _core.WORLD:
            _job.arrive(self.ranks[self.rank - 1], step)
        largest = _core.agree(handle, mine, closing)
        if largest is None:
            raise self._share(
                RuntimeError(f"a rank ended its program while rank {self.rank} was in {step}")
            )
        if largest[0] == FAILED:
            raise self._share(self._first_error(error))
        if largest[1] != -largest[2]:
            raise self._share(self._disagreement(step))
        if largest[4]:  # every rank has some
            self._reap(dead, alike=largest[3] == -largest[4], news=bool(largest[5]))
        return largest[0] == WARNED

    def _share(self, error: Exception) -> Exception:
        self.shared = error if self.depth else None
        return error

    def _first_error(self, mine: Exception | None) -> Exception:
        failed = self.gather_bytes(bytes([mine is not None])).index(1)
        data = _portable(mine) if mine is not None and failed == self.rank else b""
        first: Exception = pickle.loads(_core.broadcast(self.handle, data, failed))
        if mine is not None and (failed == self.rank or type(mine) is type(first)):
            return mine
        if sys.version_info >= (3, 11):
            first.add_note(f"This was raised on rank {failed}, in a collective call.")
        return first

    def _disagreement(self, step: str) -> Exception:
        steps = self.gather(step)
        other = next(rank for rank in range(self.size) if steps[rank] != steps[0])
        return RuntimeError(
            "all ranks must make the same collective calls, with the same arguments, but "
            f"rank 0 is in {steps[0]} and rank {other} in {steps[other]}"
        )

    # ---- resources ----

    def own(self, resource: _core.Resource, handle: int, free: Callable[[int], None]) -> None:
        """Have a handle freed once its resource has died on every rank. All ranks call this."""
        if handle in self._owned:
            raise ValueError(f"the handle {handle} has an owner already")
        self._owned[handle] = free
        resource._hold(handle, self._dead)

    def disown(self, resource: _core.Resource) -> Callable[[int], None]:
        handle = resource._handle
        resource._hold(0, None)
        return self._owned.pop(handle)

    def close(self, resource: _core.Resource) -> None:
        """Free a resource now. Collective, unless it is closed already, or borrowed."""
        handle = resource._handle
        if not resource._owned or handle not in self._owned:
            resource._hold(0, None)
            return
        self.agree(f"close({handle})", reaps=not self.depth)
        self.disown(resource)(handle)

    def _reap(self, dead: list[int], *, alike: bool, news: bool) -> None:
        if alike:
            everywhere = set(dead)
        else:
            everywhere = set(dead).intersection(*self.gather(dead)) if news else set()
        self._compared = [handle for handle in dead if handle not in everywhere]
        self._dead[: len(dead)] = self._compared  # those that died meanwhile lie behind
        for handle in sorted(everywhere):
            self._free(handle)

    def disband(self) -> int:
        """Free all resources, and return the group's handle. The ranks have just agreed."""
        handle, self._handle = self.handle, None
        for resource in list(self._owned):
            self._free(resource)
        return handle

    def _free(self, handle: int) -> None:
        with suppress(ValueError):  # a kernel may have destroyed it
            self._owned.pop(handle)(handle)


class Call:
    """A sync on entry and on return, which makes errors and warnings those of all ranks."""

    def __init__(self, team: Team, step: str) -> None:
        self._team = team
        self._step = step
        self._errstate: AbstractContextManager[object] = nullcontext()

    def __enter__(self) -> Team:
        team = self._team
        team.agree(self._step, reaps=not team.depth)
        if not team.depth:
            modes: dict[str, Any] = {**np.geterr()}
            if {"call", "log"}.isdisjoint(modes.values()):  # which would need the user's handler
                modes.update({kind: "log" for kind, mode in modes.items() if mode == "warn"})
                self._errstate = np.errstate(call=_Log(team.warnings), **modes)
        self._errstate.__enter__()
        team.depth += 1
        return team

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        team = self._team
        team.depth -= 1
        self._errstate.__exit__(None, None, None)
        try:
            if error is None:
                if team.agree("the end of " + self._step, closing=True) and not team.depth:
                    _warn(team.gather(team.warnings))
            elif isinstance(error, Exception) and error is not team.shared:
                team.agree(self._step, error)
        except Exception as raised:
            if raised is not error:
                raise
            raised.__traceback__ = traceback  # without its detour through the agreement
        finally:
            if not team.depth:
                team.shared = None
                team.warnings.clear()


class _Log:
    """Takes NumPy's floating-point warnings, which arise only on the ranks with the bad values."""

    def __init__(self, messages: dict[str, None]) -> None:
        self._messages = messages

    def write(self, line: str) -> None:
        self._messages[line.removeprefix("Warning: ").strip()] = None


def _warn(by_rank: list[dict[str, None]]) -> None:
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in {message: None for messages in by_rank for message in messages}:
        warnings.warn(message, RuntimeWarning, stacklevel=level)


def _portable(error: Exception) -> bytes:
    """Pickle an error, or else its text in the nearest built-in class."""
    for kind in (None, *(base for base in type(error).__mro__ if base.__module__ == "builtins")):
        try:
            data = pickle.dumps(kind(f"{type(error).__name__}: {error}") if kind else error)
            pickle.loads(data)
        except Exception:
            continue
        return data
    return pickle.dumps(RuntimeError(type(error).__name__))
