"""Times a real 3-D FFT on the library that the argument names: garray or mpi4py-fft."""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

SHAPE = (256, 256, 256)
ROUNDS = 7


def report(case: str, work: Callable[[], object], prints: bool, ok: bool = True) -> None:
    times = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    if prints:
        print(f"{case}\t{statistics.median(times[1:]) * 1e6:.1f}\t{'ok' if ok else 'WRONG'}")


def with_garray(values: np.ndarray) -> None:
    import garray as ga

    a, first = ga.asarray(values), ga.rank() == 0
    ok = np.allclose(ga.fft.rfftn(a), np.fft.rfftn(values))
    report("rfftn", lambda: ga.fft.rfftn(a), first, ok)
    if first:
        report("rfftn@NumPy", lambda: np.fft.rfftn(values), True)
    ga.sync()


def with_mpi4py_fft(values: np.ndarray) -> None:
    from mpi4py import MPI
    from mpi4py_fft import PFFT

    plan = PFFT(MPI.COMM_WORLD, SHAPE, dtype=float, grid=(-1,), collapse=True)
    plan.forward.input_array[...] = values[plan.local_slice(False)]

    def work() -> None:
        plan.forward(normalize=False)
        MPI.COMM_WORLD.Barrier()

    report("rfftn@mpi4py-fft", work, MPI.COMM_WORLD.rank == 0)


run = with_garray if sys.argv[1] == "garray" else with_mpi4py_fft
run(np.random.default_rng(1).standard_normal(SHAPE))
