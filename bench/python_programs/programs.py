"""Whole programs in plain NumPy, for any module `np` that stands in for it.

Each has a function that makes its arrays from NumPy's, and one that is timed and gives a checksum.
`keep` is where a lazy library must compute an array, or Heat must copy a small one to all ranks.
"""

from collections.abc import Callable
from typing import Any

import numpy

Keep = Callable[[Any], Any]
INNER = numpy.s_[1:-1, 1:-1, 1:-1]


def inputs(program: str) -> list[Any]:
    rng = numpy.random.default_rng(1)
    if program == "stencil":
        return [rng.random((200, 200, 200))]
    if program == "options":
        return [rng.uniform(low, high, 8_000_000) for low, high in ((5, 30), (1, 100), (0.25, 10))]
    if program == "median":
        return [rng.standard_normal(1_000_000)]
    if program == "kmeans":
        return [rng.standard_normal((500_000, 8)) + rng.integers(0, 3, (500_000, 1))]
    return [numpy.add.outer(1j * numpy.linspace(-1.2, 1.2, 1500), numpy.linspace(-2, 0.6, 1500))]


def neighbours(u: Any) -> list[Any]:
    low, mid, high = slice(None, -2), slice(1, -1), slice(2, None)
    places = [(low, mid, mid), (high, mid, mid), (mid, low, mid), (mid, high, mid)]
    return [u[at] for at in (*places, (mid, mid, low), (mid, mid, high))]


def heat_step(centre: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    return centre + 0.1 * (a + b + c + d + e + f - 6 * centre)


def stencil(np: Any, keep: Keep, start: Any) -> float:
    u = start + 0
    for _ in range(4):
        u[INNER] = heat_step(u[INNER], *neighbours(u))
        u = keep(u)
    return float(u.sum())


def normal_share(np: Any, d: Any) -> Any:
    k = 1 / (1 + 0.2316419 * np.abs(d))
    series = k * (
        0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429)))
    )
    tail = 0.3989422804014327 * np.exp(-0.5 * d * d) * series
    return np.where(d > 0, 1 - tail, tail)


def call_price(np: Any, price: Any, strike: Any, years: Any) -> Any:
    """Black and Scholes, at a rate of 2% and a volatility of 30%."""
    spread = 0.3 * np.sqrt(years)
    d = (np.log(price / strike) + 0.065 * years) / spread
    discounted = strike * np.exp(-0.02 * years)
    return price * normal_share(np, d) - discounted * normal_share(np, d - spread)


def options(np: Any, keep: Keep, price: Any, strike: Any, years: Any) -> float:
    return float(keep(call_price(np, price, strike, years)).sum())


def kmeans(np: Any, keep: Keep, points: Any) -> float:
    centres = keep(points[:6] + 0)
    for _ in range(3):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
        labels = keep(distances.argmin(axis=1))
        for k in range(len(centres)):
            centres[k] = points[labels == k].mean(axis=0)
        centres = keep(centres)
    return float(centres.sum())


def mandelbrot(np: Any, keep: Keep, c: Any) -> float:
    z, steps = np.zeros_like(c), np.zeros_like(c.real, dtype=np.int64)
    for _ in range(10):
        inside = keep(np.abs(z) <= 2)
        z[inside] = z[inside] ** 2 + c[inside]
        steps[inside] += 1
    return float(steps.sum())


def mandelbrot_by_where(np: Any, keep: Keep, c: Any) -> float:
    """For a library that can't assign an array through a mask."""
    z, steps = np.zeros_like(c), np.zeros_like(c.real, dtype=np.int64)
    for _ in range(10):
        inside = np.abs(z) <= 2
        z, steps = keep(np.where(inside, z**2 + c, z)), keep(steps + inside)
    return float(steps.sum())


def median(np: Any, keep: Keep, values: Any) -> float:
    return float(np.median(values))


PROGRAMS: dict[str, Callable[..., float]] = {
    "stencil": stencil,
    "options": options,
    "kmeans": kmeans,
    "mandelbrot": mandelbrot,
}
