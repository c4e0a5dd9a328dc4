"""Loads of compressed datasets, against their own packages. Arguments are prefixes of cases."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import garray as ga
import h5py
import netCDF4
import numpy as np
import zarr

MIB = int(os.environ.get("BENCH_MIB", "1024"))
SHAPE, CHUNKS, ROUNDS = (32 * MIB, 4096), (256, 512), 2


def read_hdf5(path: str) -> Any:
    with h5py.File(path) as file:
        return file["x"][...]


def read_netcdf(path: str) -> Any:
    with netCDF4.Dataset(path) as file:
        return file["x"][...]


def read_zarr(path: str) -> Any:
    return zarr.open_array(path, path="x", mode="r")[...]


CASES = {"hdf5": (".h5", read_hdf5), "netcdf": (".nc", read_netcdf), "zarr": (".zarr", read_zarr)}


def timed(load: Callable[[], Any]) -> tuple[float, float]:
    """The least time, and the sum of what was loaded. No load finds the memory of the last."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        values = load()
        times.append(time.perf_counter() - start)
        total = float(values.sum())
        if isinstance(values, ga.Array):
            values.close()
        del values
    return min(times), total


@contextmanager
def on_cores(cores: set[int]) -> Iterator[None]:
    """Zarr decodes on threads, which get as many cores as the process has."""

    def move(to: set[int]) -> None:
        for thread in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(thread), to)

    before = os.sched_getaffinity(0)
    move(cores)
    yield
    move(before)


def main() -> None:
    folder = os.path.join(tempfile.gettempdir(), f"garray-bench-{ga.random.randint(1 << 60)}")
    # A smooth field with noise in its last digits, as instruments record it.
    field = ga.fromfunction(lambda i, j: np.sin(i / 300) * np.cos(j / 200), SHAPE)
    field = np.round(field * 512 + ga.random.default_rng(1).standard_normal(SHAPE)) / 512
    done = ga.zeros(1, int)
    if ga.rank() == 0:
        os.mkdir(folder)
    for case, (suffix, read) in CASES.items():
        if not case.startswith(tuple(sys.argv[1:]) or ""):
            continue
        path = f"{folder}/field{suffix}"
        ga.save(path, field, "x", chunks=CHUNKS, compress=True)
        seconds, total = timed(partial(ga.load, path, "x"))
        done.fill(0)
        if ga.rank() == 0:
            with on_cores({min(os.sched_getaffinity(0))}):
                baseline, expected = timed(partial(read, path))
            print(
                f"{case}\t{seconds * 1e6:.1f}\t{'ok' if np.isclose(total, expected) else 'WRONG'}"
            )
            print(f"{case}@package\t{baseline * 1e6:.1f}\tok", flush=True)
            if case == "zarr":
                with on_cores(os.sched_getaffinity(os.getppid())):
                    print(
                        f"{case}@threads\t{timed(partial(read, path))[0] * 1e6:.1f}\tok", flush=True
                    )
            done.put(0, 1)
        while not done[0]:  # a sync would spin on the core that Zarr's threads need
            time.sleep(0.05)
    if ga.rank() == 0:
        shutil.rmtree(folder)


main()
