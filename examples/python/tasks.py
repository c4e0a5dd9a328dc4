"""The Mandelbrot set, in bands of very unequal cost that ranks draw from a shared counter.

    mpiexec -n 2 python tasks.py

Garray holds the results, and mpi4py collects the statistics.
"""

from typing import Any

import garray as ga
import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

SIZE, BAND, MOST_STEPS = 400, 10, 200


def escape_times(rows: slice) -> NDArray[Any]:
    c = np.linspace(-2, 0.6, SIZE) + 1j * np.linspace(-1.3, 1.3, SIZE)[rows, None]
    z, times = np.zeros_like(c), np.zeros(c.shape, np.int32)
    for _ in range(MOST_STEPS):
        inside = abs(z) <= 2
        if not inside.any():
            break
        z[inside] = z[inside] ** 2 + c[inside]
        times += inside
    return times


def main() -> None:
    times, histogram = ga.zeros((SIZE, SIZE), np.int32), ga.zeros(MOST_STEPS + 1, int)
    start, done = MPI.Wtime(), 0
    for band in ga.tasks([slice(row, row + BAND) for row in range(0, SIZE, BAND)]):
        times.onesided[band] = found = escape_times(band)
        histogram.acc(..., np.bincount(found.ravel(), minlength=len(histogram)))
        done += 1
    reports = ga.world.comm.gather((done, MPI.Wtime() - start))
    inside = (times == MOST_STEPS).sum()  # collective, and so a sync too

    if reports:
        for rank, (bands, seconds) in enumerate(reports):
            print(f"rank {rank}: {bands} bands in {seconds:.2f} s")
        np.testing.assert_array_equal(np.asarray(times), escape_times(slice(None)))
        np.testing.assert_equal(histogram[-1], inside)
        print(f"verified: the set's area is about {inside * (2.6 / SIZE) ** 2:.2f}")


if __name__ == "__main__":
    main()
