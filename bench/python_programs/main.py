"""main.py LIBRARY [CASE...]: times the programs on one library, and checks them against NumPy."""

import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import programs
from programs import INNER, PROGRAMS

Work = Callable[[], float]
CHUNKS = 2  # of each Dask array; 8 and 32 are slower


def same(x: Any) -> Any:
    return x


def whole_program(library: str, name: str) -> Work:
    inputs, program = programs.inputs(name), getattr(programs, name)
    if name == "mandelbrot" and library in ("Dask", "Heat"):
        program = programs.mandelbrot_by_where
    if library == "Dask":
        dask, np = importlib.import_module("dask"), importlib.import_module("dask.array")
        dask.config.set(scheduler="threads", num_workers=2)
        chunked = [np.from_array(x, (len(x) // CHUNKS, *x.shape[1:]), name=False) for x in inputs]
        return partial(program, np, lambda x: x.persist(), *(x.persist() for x in chunked))
    np = importlib.import_module(library.lower())
    if library == "Heat":
        return partial(program, np, replicated_if_small, *(np.array(x, split=0) for x in inputs))
    return partial(program, np, same, *map(np.array, inputs))


def replicated_if_small(x: Any) -> Any:
    """Heat can't assign a row of an array that leaves a rank empty."""
    return x.resplit(None) if x.size < 1000 else x


def formula(library: str, name: str) -> Work:
    """The formula of a program, in one pass over its arrays."""
    if library == "NumPy":
        return whole_program(library, name)
    np = importlib.import_module("garray" if library == "Garray" else "numpy")
    inputs = [np.array(x) for x in programs.inputs(name)]
    apply = np.apply if library == "Garray" else by_numexpr
    first, second = inputs[0].copy(), inputs[0].copy()

    def stencil() -> float:
        u, v = first, second
        u[...] = inputs[0]
        for _ in range(4):
            apply(programs.heat_step, u[INNER], *programs.neighbours(u), out=v[INNER])
            u, v = v, u
        return float(u.sum())

    def options() -> float:
        return float(apply(partial(programs.call_price, numpy), *inputs, out=first).sum())

    return stencil if name == "stencil" else options


def by_numexpr(function: Any, *inputs: Any, out: Any) -> Any:
    numexpr = importlib.import_module("numexpr")
    numexpr.set_num_threads(2)
    if function is programs.heat_step:
        names = dict(zip("uabcdef", inputs, strict=True))
        return numexpr.evaluate("u + 0.1 * (a + b + c + d + e + f - 6 * u)", names, out=out)
    # numexpr has no variables, so values that are used twice are stored.
    names = dict(zip(("price", "strike", "years"), inputs, strict=True))
    series = "k*(0.31938153+k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))"
    for share, d in (
        ("first", "(log(price / strike) + 0.065 * years) / (0.3 * sqrt(years))"),
        ("second", "d - 0.3 * sqrt(years)"),
    ):
        names["d"] = numexpr.evaluate(d, names, out=names.get("d"))
        names["k"] = numexpr.evaluate("1 / (1 + 0.2316419 * abs(d))", names, out=names.get("k"))
        tail = f"0.3989422804014327 * exp(-0.5 * d * d) * {series}"
        names[share] = numexpr.evaluate(f"where(d > 0, 1, 0) + where(d > 0, -1, 1) * {tail}", names)
    return numexpr.evaluate("price * first - strike * exp(-0.02 * years) * second", names, out=out)


def main() -> None:
    library, prefixes = sys.argv[1], tuple(sys.argv[2:]) or ""
    cases = {} if library == "numexpr" else dict.fromkeys(PROGRAMS, whole_program)
    if library in ("Garray", "NumPy", "numexpr"):
        cases |= {"apply.stencil": formula, "apply.options": formula}
    if library in ("Garray", "Heat"):  # python_operations compares it with NumPy
        cases["median"] = whole_program
    for case, prepare in cases.items():
        if not case.startswith(prefixes):
            continue
        name = case.removeprefix("apply.")
        work, times = prepare(library, name), []
        for _ in range(4):
            start = time.perf_counter()
            checksum = work()
            times.append(time.perf_counter() - start)
        del work
        if rank(library) == 0:
            ok = math.isclose(checksum, whole_program("NumPy", name)(), rel_tol=1e-6)
            label = "unfused" if library == "NumPy" and name != case else library
            row = case if library == "Garray" else f"{case}@{label}"
            seconds = statistics.median(times[1:])
            print(f"{row}\t{seconds * 1e6:.0f}\t{'ok' if ok else 'WRONG'}", flush=True)


def rank(library: str) -> int:
    if library == "Garray":
        return int(sys.modules["garray"].rank())
    return int(sys.modules["heat"].MPI_WORLD.rank) if library == "Heat" else 0


main()
