"""Solve a Matrix Market system with several methods, and plot how each converges.

    mpirun -n 2 python sparse_solve.py [MATRIX.mtx [RIGHT_SIDE.mtx]] [--plot convergence.png]

Without a file it writes one first, of heat that a flow carries across a square. Without a right
side, the solution is all ones.
"""

import argparse
import sys
import time

import garray as ga
import numpy as np
from garray import sparse
from garray.sparse import linalg


def write_example(path: str, side: int = 60, flow: float = 0.4) -> None:
    """Each rank lists the entries of some of the grid's points."""
    points = np.arange(ga.rank(), side * side, ga.size())
    x, y = points % side, points // side
    parts = [(np.full(len(points), 4 + 2 * flow), points, points)]
    for inside, step, weight in (
        (x > 0, -1, 1 + flow),
        (x < side - 1, 1, 1),
        (y > 0, -side, 1 + flow),
        (y < side - 1, side, 1),
    ):
        parts.append((np.full(inside.sum(), -weight), points[inside], points[inside] + step))
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    sparse.mmwrite(path, sparse.assemble(values, (rows, columns)))


def plot(histories: dict[str, list[float]], title: str, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, residuals in histories.items():
        axes.semilogy(np.divide(residuals, residuals[0] or 1), label=name)
    axes.set(title=title, xlabel="iteration", ylabel="|b - A x| / |b|")
    axes.legend()
    figure.savefig(path)


def say(text: str) -> None:
    if ga.rank() == 0:
        print(text, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("matrix", nargs="?")
    parser.add_argument("right_side", nargs="?")
    parser.add_argument("--plot", default="convergence.png")
    parser.add_argument("--rtol", type=float, default=1e-8)
    parser.add_argument("--iterations", type=int, default=3000, help="the most for each method")
    arguments = parser.parse_args()
    path = arguments.matrix or "flow.mtx"
    if not arguments.matrix:
        write_example(path)

    a = sparse.csr_array(sparse.mmread(path)).balanced()
    if arguments.right_side:
        b = sparse.csr_array(sparse.mmread(arguments.right_side)).toarray()[:, 0]
    else:
        b = a @ ga.ones(a.shape[1])
    say(f"{path}: {a.shape[0]} x {a.shape[1]}, {a.nnz} entries")

    hermitian = a.shape[0] == a.shape[1] and abs(a - a.conj().T).sum() == 0
    histories: dict[str, list[float]] = {}
    solved = False
    for solve in ([linalg.cg] if hermitian else []) + [linalg.bicgstab, linalg.gmres]:
        for preconditioner in "jacobi", "ilu":
            name = f"{solve.__name__} with {preconditioner}"
            history = histories[name] = []

            def monitor(iteration: int, residual: float, history: list[float] = history) -> bool:
                history.append(residual)
                return bool(iteration >= arguments.iterations)

            start = time.perf_counter()
            x, info = solve(a, b, rtol=arguments.rtol, M=preconditioner, monitor=monitor)
            seconds = time.perf_counter() - start
            say(f"{name:22}{info.reason:>12} after {info.iterations:5} iterations, {seconds:.3f} s")
            solved |= bool(np.linalg.norm(b - a @ x) <= 2 * arguments.rtol * np.linalg.norm(b))

    if ga.rank() == 0:
        plot(histories, path, arguments.plot)
    say(f"{'verified the residual' if solved else 'no method converged'}; see {arguments.plot}")
    return 0 if solved else 1


if __name__ == "__main__":
    sys.exit(main())
