"""Random arrays whose values depend on the seed alone, and not on the ranks or the layout."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _boxes
from ._allocation import allocate
from ._array import Array
from ._layout import Layout, group_in
from ._types import Local, Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Generator", "default_rng"]

_STREAM = 1 << 16  # elements from one stream; changing it would change every array

Size = int | Sequence[int]
Function = Callable[[np.random.Generator, Shape], Local]


class Generator:
    """Makes random arrays. Each piece of each array has its own stream of NumPy's generator."""

    def __init__(self, seed: int | Sequence[int] | None = None) -> None:
        """All ranks give the same seed. Without one, each array gets a fresh one. Local."""
        self._seed = None if seed is None else np.random.SeedSequence(seed).entropy
        self._arrays = 0

    def draw(self, function: Function, size: Size, **layout: Unpack[Layout]) -> Array:
        """Return an array whose pieces are `function(numpy_generator, shape)`. Collective."""
        return self._draw(function, size, layout)

    def _draw(self, function: Function, size: Size, layout: Layout, *parameters: object) -> Array:
        """The `parameters` describe the distribution, on which the ranks must agree."""
        group = group_in(layout)
        with group._team.call("random", self._seed, self._arrays, *parameters) as team:
            seed = self._seed
            if seed is None:
                seed = team.broadcast(np.random.SeedSequence().entropy, 0)
            sample = function(np.random.default_rng(0), (1,))
            result = allocate(group, size, sample.dtype, layout)
            pieces = _boxes.pieces(_boxes.whole(result.shape), _STREAM, team.rank, team.size)
            for number, piece in zip(count(team.rank, team.size), pieces):
                stream = np.random.SeedSequence(seed, spawn_key=(self._arrays, number))
                result.put(piece, function(np.random.default_rng(stream), _boxes.extents(piece)))
        self._arrays += 1
        return result

    def random(self, size: Size, dtype: Any = float, **layout: Unpack[Layout]) -> Array:
        """Return floats that are uniform in [0, 1). Collective."""
        return self._draw(lambda rng, n: rng.random(n, dtype), size, layout, "random")

    def standard_normal(self, size: Size, dtype: Any = float, **layout: Unpack[Layout]) -> Array:
        """Return normal floats with mean 0 and deviation 1. Collective."""
        return self._draw(lambda rng, n: rng.standard_normal(n, dtype), size, layout, "normal")

    def uniform(
        self, low: float = 0.0, high: float = 1.0, size: Size = (), **layout: Unpack[Layout]
    ) -> Array:
        """Return floats that are uniform in [low, high). Collective."""
        bounds = float(low), float(high)
        return self._draw(lambda rng, n: rng.uniform(*bounds, n), size, layout, "uniform", bounds)

    def normal(
        self, loc: float = 0.0, scale: float = 1.0, size: Size = (), **layout: Unpack[Layout]
    ) -> Array:
        """Return normal floats with mean `loc` and deviation `scale`. Collective."""
        moments = float(loc), float(scale)
        return self._draw(lambda rng, n: rng.normal(*moments, n), size, layout, "normal", moments)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = (),
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
        **layout: Unpack[Layout],
    ) -> Array:
        """Return integers that are uniform in [low, high), or in [0, low). Collective."""

        def piece(rng: Any, shape: Shape) -> Any:
            return rng.integers(
                int(low), high if high is None else int(high), shape, dtype, endpoint
            )

        return self._draw(piece, size, layout, "integers", low, high, endpoint)


def default_rng(seed: int | Sequence[int] | None = None) -> Generator:
    """Return a Generator. All ranks give the same seed, or none. Local."""
    return Generator(seed)
