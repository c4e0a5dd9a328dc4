"""rivals.py cases.txt [CASE...]: times NumPy and pytblis, each on two threads."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np


def cases(path: str, wanted: list[str]) -> Iterator[tuple[str, str, dict[str, int]]]:
    for line in Path(path).read_text().splitlines():
        if not line or line.startswith(("#", "sparse.", "permute.")):
            continue
        name, formula, *sizes = line.split()
        pairs = (size.split("=") for size in sizes)
        if not wanted or name.startswith(tuple(wanted)):
            yield name, formula, {letter: int(n) for letters, n in pairs for letter in letters}


def microseconds(function: Callable[[], object]) -> float:
    def once() -> float:
        start = perf_counter()
        function()
        return 1e6 * (perf_counter() - start)

    once()
    return median(once() for _ in range(3))


def time_library(library: str, path: str, wanted: list[str]) -> None:
    einsum: Any = import_module(library).einsum
    if library == "pytblis":
        import_module(library).set_num_threads(2)
    for name, formula, extents in cases(path, wanted):
        inputs, output = formula.split("->")
        operands = [np.full([extents[x] for x in term], 0.5) for term in inputs.split(",")]
        out = np.zeros([extents[x] for x in output])
        options = {"optimize": True} if library == "numpy" else {}
        print(name, microseconds(partial(einsum, formula, *operands, out=out, **options)))


def main(path: str, *wanted: str) -> None:
    """Each library has a process of its own, so that the other's idle threads don't spin."""
    best: dict[str, float] = {}
    for library, label in (("numpy", "NumPy"), ("pytblis", "pytblis")):
        if not find_spec(library):
            continue
        threads = {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
        command = [sys.executable, __file__, "--time", library, path, *wanted]
        rows = subprocess.check_output(command, text=True, env=os.environ | threads)
        for name, time in map(str.split, rows.splitlines()):
            print(f"{name}@{label}\t{time}\tok")
            best[name] = min(best.get(name, np.inf), float(time))
    for name, least in best.items():
        print(f"{name}@better\t{least}\tok")


if __name__ == "__main__":
    if sys.argv[1] == "--time":
        time_library(sys.argv[2], sys.argv[3], sys.argv[4:])
    else:
        main(*sys.argv[1:])
