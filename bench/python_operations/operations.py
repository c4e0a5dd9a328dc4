"""Lines of NumPy, on distributed arrays and on NumPy's own. Arguments are prefixes of cases.

The modules `functions_*.py` have more cases, which run at two sizes, as in `1e7.sort`.
"""

import functools
import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import garray as ga
import numpy as np

N = 1 << 22
SIZES = {"1e3": 1000, "1e7": 10_000_000}
ROUNDS = 5
SHORT = 0.5e-3  # seconds; for less, a function is not worth distributing
LAYOUTS: dict[str, ga.Layout] = {"cyclic": {"block": 8}, "dealt": {"block": 1}}

# A line leaves its result in r. One that writes does so to w, which is a copy of a.
CASES = {
    # element by element
    "add": "r = a + b",
    "scale": "r = 2.5 * a",
    "formula": "r = (a - b) * (a + b) / 3 + 1",
    "in_place": "w += b; r = w",
    "out": "r = np.multiply(a, b, out=w)",
    "exp": "r = np.exp(a)",
    "sqrt_abs": "r = np.sqrt(abs(a))",
    "square": "r = a ** 2",
    "power": "r = abs(a) ** 1.5",
    "compare": "r = a > b",
    "where": "r = np.where(a > 0, a, b)",
    "clip": "r = np.clip(a, -1, 1)",
    "round": "r = np.round(a, 2)",
    "isclose": "r = np.isclose(a, b)",
    "astype": "r = a.astype(np.float32)",
    "copy": "r = a.copy()",
    "float32": "r = single * single + 1",
    "int32": "r = (whole >> 2) & whole",
    "int32.modulo": "r = whole % 7",
    "uint8": "r = octets + octets",
    "complex": "r = z * z.conj()",
    "complex.abs": "r = abs(z)",
    "complex.parts": "r = z.real * z.imag",
    "broadcast.row": "r = a - a[0]",
    "broadcast.column": "r = a * a[:, :1]",
    "broadcast.outer": "r = v[:, None] * v",
    "broadcast.numpy": "r = a + local_row",
    "broadcast.tall": "r = tall - tall[0]",
    "broadcast.4d": "r = block * block[:, :1, :, :1]",
    "mixed_types": "r = whole * 0.5 + single",
    "logical": "r = (octets > 9) & (octets < 99)",
    "broadcast.points": "r = points * [1, 2, 3]",
    "broadcast.flat": "r = flat / flat.sum(0)",
    "maximum": "r = np.maximum(a, 0)",
    "divmod": "r = np.divmod(whole, 10)[1]",
    # views
    "difference.rows": "r = a[1:] - a[:-1]",
    "difference.columns": "r = a[:, 1:] - a[:, :-1]",
    "difference.vector": "r = line[1:] - line[:-1]",
    "difference.4d": "r = block[:, :, 2:] - block[:, :, :-2]",
    "stencil": "w[1:-1, 1:-1] = a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]; r = w",
    "strided": "r = a[::2, ::2] + b[1::2, 1::2]",
    "reversed": "r = line[::-1] + line",
    "half": "r = a[: len(a) // 2] * 2",
    "columns.tall": "r = tall[:, 0] * tall[:, 1]",
    "rows.flat": "r = flat[0] * flat[1] + flat[2]",
    "transposed.add": "r = a.T + b",
    "transposed.scale": "r = a.T * 2",
    "transposed.copy": "r = a.T.copy()",
    "transposed.tall": "r = tall.T.copy()",
    "transposed.4d": "r = block.transpose(2, 0, 3, 1).copy()",
    "reshaped": "r = a.reshape(-1) + line",
    "reshaped.flat": "r = flat.reshape(a.shape) + a",
    # assignment
    "fill": "w[...] = 1.5; r = w",
    "fill.slice": "w[:, 100:] = 0; r = w",
    "assign": "w[...] = b; r = w",
    "assign.shift": "w[1:] = w[:-1]; r = w",
    "assign.numpy": "w[...] = local_row; r = w",
    "assign.mask": "w[mask] = 0; r = w",
    "assign.mask.values": "w[mask] = b[mask]; r = w",
    "assign.rows": "w[order] = b; r = w",
    "add_at": "r = xp.zeros(1000); np.add.at(r, bins, line)",
    "assign.column": "w.reshape(-1, 4)[:, 1] = flat[0]; r = w",
    "assign.transposed": "w[...] = w.T; r = w",
    "assign.cast": "w[...] = whole[::2]; r = w",
    "assign.columns": "w[:, local_order[:1000]] = 0; r = w",
    "assign.ix": "w[np.ix_(local_order[:1000], local_order[:1000])] = 1; r = w",
    "assign.scattered": "w.reshape(-1)[places] = line; r = w",
    "assign.mask.rows": "w[v > 0] = 0; r = w",
    "assign.whole_numpy": "w[...] = local_square; r = w",
    "update.slice": "w[1:-1] += 1; r = w",
    "update.mask": "w[mask] *= 2; r = w",
    "copyto.where": "np.copyto(w, b, where=mask); r = w",
    # selection
    "mask.numpy": "r = a[local_mask]",
    "mask.columns": "r = a[:, v > 0]",
    "mask.4d": "r = block[block > 1]",
    "mask.uint8": "r = octets[octets > 200]",
    "nonzero.2d": "r = np.nonzero(mask)[1]",
    "take.pairs": "r = a[bins, bins[::-1]]",
    "take.tall": "r = tall[places[:500_000] // 8]",
    "take.tall.columns": "r = tall[:, [0, 3, 5]]",
    "take.4d": "r = block[:, local_order[:40] % 64]",
    "mask": "r = a[mask]",
    "mask.rows": "r = tall[tall[:, 0] > 0]",
    "nonzero": "r = np.flatnonzero(mask)",
    "take": "r = line[places]",
    "take.table": "r = v[bins]",
    "take.rows": "r = a[order]",
    "take.columns": "r = a[:, order]",
    "take.ix": "r = a[np.ix_(local_order[:1000], local_order[:1000])]",
    # reductions
    "sum": "r = a.sum()",
    "sum.0": "r = a.sum(0)",
    "sum.1": "r = a.sum(1)",
    "sum.tall.0": "r = tall.sum(0)",
    "sum.tall.1": "r = tall.sum(1)",
    "sum.flat.0": "r = flat.sum(0)",
    "sum.4d": "r = block.sum((1, 3))",
    "sum.view": "r = a[1:, 1:].sum()",
    "sum.float32": "r = single.sum()",
    "sum.int32": "r = whole.sum()",
    "sum.where": "r = a.sum(where=mask)",
    "mean.flat.1": "r = flat.mean(1)",
    "max": "r = a.max()",
    "max.0": "r = a.max(0)",
    "min.tall.1": "r = tall.min(1)",
    "max.uint8": "r = octets.max()",
    "argmax": "r = a.argmax()",
    "argmax.0": "r = a.argmax(0)",
    "argmin.tall.1": "r = tall.argmin(1)",
    "std": "r = a.std()",
    "std.0": "r = a.std(0)",
    "var.tall.0": "r = tall.var(0)",
    "any": "r = (a > 99).any()",
    "count_nonzero": "r = np.count_nonzero(a)",
    "allclose": "r = np.allclose(a, b)",
    "norm": "r = np.linalg.norm(a)",
    "norm.tall.1": "r = np.linalg.norm(tall, axis=1)",
    "prod": "r = np.prod(a, axis=1)",
    "mean.points": "r = points.mean(0)",
    "mean.4d": "r = block.mean(axis=2)",
    "sum.complex": "r = z.sum(0)",
    "sum.bool": "r = mask.sum(1)",
    "sum.transposed": "r = a.T.sum(0)",
    "max.4d": "r = block.max(-1)",
    "max.flat.0": "r = flat.max(0)",
    "max.float32": "r = single.max(1)",
    "std.flat.0": "r = flat.std(0)",
    "all.0": "r = octets.all(0)",
    "norm.1": "r = np.linalg.norm(a, 1)",
    "norm.inf": "r = np.linalg.norm(line, np.inf)",
    "array_equal": "r = np.array_equal(a, b)",
    "cumsum.1": "r = a.cumsum(1)",
    "cumsum": "r = np.cumsum(line)",
    "cumsum.0": "r = a.cumsum(0)",
    # products
    "dot": "r = line @ line",
    "matvec": "r = a @ v",
    "matvec.transposed": "r = a.T @ v",
    "gram.tall": "r = tall.T @ tall",
    "project.tall": "r = tall @ local_basis",
    "vecmat": "r = v @ a",
    "matvec.tall": "r = tall @ local_row[:8]",
    "matvec.flat": "r = flat @ line[: N // 4]",
    "gram.flat": "r = flat @ flat.T",
    "matmul.stack": "r = block @ block.swapaxes(2, 3)",
    "matmul.view": "r = a[:500] @ b[:, :500]",
    # creation
    "full": "r = xp.full(tall.shape, 7, np.int64)",
    "zeros.used": "r = xp.zeros(a.shape); r += 1",
    "ones": "r = xp.ones(a.shape)",
    "arange": "r = xp.arange(N)",
    "arange.real": "r = xp.arange(0, N / 4, 0.25)",
    "fromfunction": "r = xp.fromfunction(lambda i, j: i - j, a.shape)",
    # small blocks that are dealt in turn
    "cyclic.add": "r = cyclic + cyclic",
    "cyclic.exp": "r = np.exp(dealt)",
    "cyclic.max": "r = dealt.max()",
    "cyclic.argmax": "r = dealt.argmax()",
    "cyclic.mask": "r = dealt[dealt > 0]",
    "cyclic.dot": "r = dealt @ dealt",
    "cyclic.copy": "r = cyclic.copy()",
    "cyclic.shift": "r = dealt[1:] + dealt[:-1]",
    "cyclic.broadcast": "r = cyclic * local_row",
    "cyclic.sum": "r = cyclic.sum()",
    "cyclic.sum.0": "r = cyclic.sum(0)",
    "cyclic.mixed": "r = cyclic + a",
    "cyclic.difference": "r = cyclic[1:] - cyclic[:-1]",
}


def operands() -> dict[str, Any]:
    rng = np.random.default_rng(1)
    side = 1 << 11
    shapes = {"a": (side, side), "b": (side, side), "tall": (N // 8, 8), "flat": (4, N // 4)}
    shapes |= {"line": (N,), "block": (32, 64, 32, 64), "v": (side,)}  # type: ignore[dict-item]
    values: dict[str, Any] = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
    return values | {
        "w": values["a"].copy(),
        "cyclic": values["b"],
        "dealt": values["line"],
        "points": rng.random((N // 3, 3)),
        "local_square": values["b"],
        "local_mask": values["a"] > 0.5,
        "mask": values["a"] > 0.5,
        "single": rng.random((2 * side, side), np.float32),
        "whole": rng.integers(1 << 20, size=(2 * side, side), dtype=np.int32),
        "octets": rng.integers(256, size=(8 * side, side), dtype=np.uint8),
        "z": rng.standard_normal((side, side)).view(complex),
        "order": rng.permutation(side),
        "places": rng.integers(N, size=N),
        "bins": rng.integers(1000, size=N),
        "local_row": rng.random(side),
        "local_order": rng.permutation(side),
        "local_basis": rng.random((8, 3)),
    }


def operands_of_functions(size: int) -> dict[str, Callable[[np.random.Generator], Any]]:
    side = math.isqrt(size)
    square = side, side
    return {
        "line": lambda rng: rng.standard_normal(size),
        "other": lambda rng: rng.standard_normal(size),
        "rising": lambda rng: np.sort(rng.standard_normal(size)),
        "single": lambda rng: rng.random(size, np.float32),
        "a": lambda rng: rng.standard_normal(square),
        "b": lambda rng: rng.standard_normal(square),
        "w": lambda rng: rng.standard_normal(square),
        "gaps": lambda rng: np.where(rng.random(square) < 0.05, np.nan, rng.random(square)),
        "tall": lambda rng: rng.standard_normal((size // 8, 8)),
        "v": lambda rng: rng.standard_normal(side),
        "mask": lambda rng: rng.random(square) < 0.3,
        "order": lambda rng: rng.permutation(side),
        "columns": lambda rng: rng.integers(side, size=square),
        "places": lambda rng: rng.integers(size, size=size),
        "bins": lambda rng: rng.integers(1000, size=size),
        "few": lambda rng: rng.integers(3, size=size),
    }


class Names(dict[str, Any]):
    """What a line sees. An operand is made when a line first needs it."""

    def __init__(self, module: ModuleType, size: int, make: Callable[[str], Any]) -> None:
        super().__init__(np=np, xp=module, N=size)
        self.make = make

    def __missing__(self, name: str) -> Any:
        values = self.make(name)
        spread = self["xp"] is ga and not name.startswith("local")
        self[name] = ga.asarray(values, **LAYOUTS.get(name, {})) if spread else values
        return self[name]


def timed(code: CodeType, names: Names, rounds: int) -> float:
    if "w" in code.co_names:
        names["w"][...] = names["a"]
    times = []
    for _ in range(rounds + 1):
        names["r"] = None
        start = time.perf_counter()
        exec(code, {"np": np}, names)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def close(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, tuple | list):
        return all(close(x, y) for x, y in zip(ours, theirs, strict=True))
    result = np.asarray(ours)
    return result.shape == np.shape(theirs) and np.allclose(result, theirs, equal_nan=True)


def run(cases: dict[str, str], size: int, make: Callable[[str], Any], functions: bool) -> None:
    make = functools.cache(make)
    ours, theirs = Names(ga, size, make), Names(np, size, make)
    for case, line in cases.items():
        if not case.startswith(tuple(sys.argv[1:]) or ""):
            continue
        code = compile(line, case, "exec")
        rounds = ROUNDS if size <= N else 2
        seconds = timed(code, ours, rounds)
        if ga.rank() == 0:
            baseline = timed(code, theirs, rounds)
            label = "NumPy" if not functions else "short" if baseline < SHORT else "function"
            print(
                f"{case}\t{seconds * 1e6:.1f}\t{'ok' if close(ours['r'], theirs['r']) else 'WRONG'}"
            )
            print(f"{case}@{label}\t{baseline * 1e6:.1f}\tok", flush=True)
        ga.sync()


def run_functions(name: str, size: int) -> None:
    """A module may have operands of its own, from a function `operands(size)`."""
    for file in sorted(Path(__file__).parent.glob("functions_*.py")):
        module = importlib.import_module(file.stem)
        makers = operands_of_functions(size) | getattr(module, "operands", lambda _: {})(size)

        def make(operand: str, makers: Any = makers) -> Any:
            return makers[operand](np.random.default_rng(list(operand.encode())))

        run({f"{name}.{case}": line for case, line in module.CASES.items()}, size, make, True)


def main() -> None:
    values = functools.cache(operands)
    run(CASES, N, lambda name: values()[name], False)
    values.cache_clear()
    for name, size in SIZES.items():
        run_functions(name, size)
    large = 50_000_000
    run(
        {"5e7.sort": "r = np.sort(line)"},
        large,
        lambda _: np.random.default_rng(1).random(large),
        True,
    )


main()
