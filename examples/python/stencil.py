"""Grows a Gray-Scott pattern on a torus, and saves it as a picture.

mpiexec -n 2 python stencil.py [--size N] [--steps N] [PICTURE.png]
"""

import argparse
import struct
import zlib
from pathlib import Path
from typing import Any

import garray as ga
import numpy as np
from numpy.typing import NDArray

Field = NDArray[Any]
FEED, KILL, U_SPREAD, V_SPREAD = 0.037, 0.06, 0.2, 0.1


def seeds(i: Field, j: Field) -> Field:
    return np.where((np.sin(i / 9) * np.sin(j / 7 + i / 40)) > 0.85, 0.5, 0.0)


def laplacian(x: Field) -> Any:
    return x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]


def advance(u: Field, v: Field) -> None:
    """One step, in place, on blocks that have a rim of ghost cells."""
    inner = np.s_[1:-1, 1:-1]
    reaction = u[inner] * v[inner] ** 2
    u[inner] += U_SPREAD * laplacian(u) - reaction + FEED * (1 - u[inner])
    v[inner] += V_SPREAD * laplacian(v) + reaction - (FEED + KILL) * v[inner]


def write_png(path: Path, grey: Field) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", grey.shape[1], grey.shape[0], 8, 0, 0, 0, 0)
    rows = zlib.compress(np.pad(grey, ((0, 0), (1, 0))).tobytes())
    chunks = map(chunk, [b"IHDR" + header, b"IDAT" + rows, b"IEND"])
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, nargs="?", default=Path("stencil.png"))
    parser.add_argument("--size", type=int, default=192)
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()

    v = ga.fromfunction(seeds, (args.size, args.size), ghosts=1)
    u = 1 - v  # has v's layout and ghost widths
    for _ in range(args.steps):
        u.update_ghosts()
        v.update_ghosts()
        advance(u.local_with_ghosts, v.local_with_ghosts)
    grey = (255 * v / max(v.max(), 1e-9)).astype(np.uint8)

    if ga.rank() == 0:
        write_png(args.picture, grey[...])
        serial_v = np.fromfunction(seeds, v.shape)
        serial_u = 1 - serial_v
        for _ in range(args.steps):
            padded = np.pad(serial_u, 1, "wrap"), np.pad(serial_v, 1, "wrap")
            advance(*padded)
            serial_u, serial_v = (field[1:-1, 1:-1] for field in padded)
        np.testing.assert_allclose(v[...], serial_v, atol=1e-9)
        print(f"verified against one process; wrote {args.picture}")


if __name__ == "__main__":
    main()
