"""What both programs of the suite share: the whole-array cases, and the timing."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

N = 4096
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    f"add.{N}": lambda a, b: a + b,
    f"sin.{N}": lambda a, b: np.sin(a),
    f"sum.{N}": lambda a, b: a.sum(),
    f"matmul.{N}": lambda a, b: a @ b,
}


def first(i: Any, j: Any) -> Any:
    return (3 * i + j) % 17 / 4


def second(i: Any, j: Any) -> Any:
    return (i + 5 * j) % 13 / 4


def is_right(case: str, result: Any) -> bool:
    """Checks a sum, or one element in the last rank's block."""
    every, i, j = np.arange(N), N - 3, N - 7
    if case.startswith("sum"):
        return bool(np.isclose(result, sum(first(row, every).sum() for row in range(N))))
    expected = {
        "add": first(i, j) + second(i, j),
        "sin": np.sin(first(i, j)),
        "matmul": first(i, every) @ second(every, j),
    }
    return bool(np.isclose(result[i, j], expected[case.partition(".")[0]]))


def wanted(case: str) -> bool:
    return case.startswith(tuple(sys.argv[1:]) or "")


def measure(case: str, works: dict[str, Callable[[], Any]]) -> dict[str, tuple[float, Any]]:
    """Takes the works in turn, and gives the median time and the last result of each."""
    times: dict[str, list[float]] = {label: [] for label in works}
    results: dict[str, Any] = {}
    for _ in range(1 if case.startswith("matmul") else 15):
        for label, work in works.items():
            results[label] = None
            start = time.perf_counter()
            results[label] = work()
            times[label].append(time.perf_counter() - start)
    return {label: (statistics.median(times[label]), results[label]) for label in works}


def report(row: str, seconds: float, ok: bool) -> None:
    print(f"{row}\t{seconds * 1e6:.4f}\t{'ok' if ok else 'WRONG'}", flush=True)
