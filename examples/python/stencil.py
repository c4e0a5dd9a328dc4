"""Grows a Gray-Scott pattern, and saves it as a .npy file.

    mpiexec -n 2 python stencil.py [--size N] [--steps N] [PATTERN.npy]

With `import numpy as np` it runs on one process, and saves the same values.
"""

import argparse
from typing import Any

import garray as np

FEED, KILL, U_SPREAD, V_SPREAD = 0.037, 0.06, 0.2, 0.1


def seeds(i: Any, j: Any) -> Any:
    return np.where(np.sin(i / 9) * np.sin(j / 7 + i / 40) > 0.85, 0.5, 0.0)


def laplacian(x: Any) -> Any:
    return x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]


def advance(u: Any, v: Any) -> None:
    inner = np.s_[1:-1, 1:-1]
    reaction = u[inner] * v[inner] ** 2
    u[inner] += U_SPREAD * laplacian(u) - reaction + FEED * (1 - u[inner])
    v[inner] += V_SPREAD * laplacian(v) + reaction - (FEED + KILL) * v[inner]
    for field in u, v:  # the outer rows and columns repeat the far side, as on a torus
        field[0], field[-1] = field[-2], field[1]
        field[:, 0], field[:, -1] = field[:, -2], field[:, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="pattern.npy")
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()

    v = np.fromfunction(seeds, (args.size, args.size))
    u = 1 - v
    for _ in range(args.steps):
        advance(u, v)
    np.save(args.pattern, v)


if __name__ == "__main__":
    main()
