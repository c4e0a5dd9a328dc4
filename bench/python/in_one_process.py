"""The baselines of the whole-array cases: NumPy on one core, and Dask on two."""

from functools import partial
from typing import Any

import dask.array
import numpy as np
from cases import OPERATIONS, N, first, is_right, measure, report, second, wanted


def on_dask(case: str, *operands: Any) -> Any:
    """The result stays in chunks, as ours stays in blocks."""
    return OPERATIONS[case](*operands).persist(scheduler="threads", num_workers=2)


def main() -> None:
    chosen = [case for case in OPERATIONS if wanted(case)]
    if not chosen:
        return
    a, b = np.fromfunction(first, (N, N)), np.fromfunction(second, (N, N))
    from_array: Any = dask.array.from_array
    for case in chosen:
        # Dask's best cuts: two blocks, which for a product need no sum.
        chunks = (N // 2, N), (N, N) if case.startswith("matmul") else (N // 2, N)
        chunked = [
            from_array(x, c, name=False).persist() for x, c in zip((a, b), chunks, strict=True)
        ]
        works: dict[str, Any] = {
            "NumPy": partial(OPERATIONS[case], a, b),
            "Dask": partial(on_dask, case, *chunked),
        }
        for label, (seconds, result) in measure(case, works).items():
            report(f"{case}@{label}", seconds, is_right(case, np.asarray(result)))


main()
