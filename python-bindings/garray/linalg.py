"""Linear algebra with NumPy's names and conventions, on LAPACK and ScaLAPACK.

Every call is collective. Matrices come back distributed; scalars, eigenvalues and singular values
come back on every rank. An operand may be a NumPy array that every rank has. A matrix that holds
NaN or infinity raises LinAlgError, and stacks of matrices aren't supported.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from . import _core, _creation, _elementwise, _reductions, _statistics
from ._allocation import allocate
from ._array import Array
from ._layout import checked_axes
from ._products import matmul
from ._team import Team
from ._types import Local

__all__ = [
    "LinAlgError",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_rank",
    "norm",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]


class EighResult(NamedTuple):
    eigenvalues: Local
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SVDResult(NamedTuple):
    U: Array
    S: Local
    Vh: Array


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


@contextmanager
def _matrices(
    name: str, *operands: Any, square: bool = True, options: object = ()
) -> Iterator[tuple[Team, list[Array]]]:
    """A collective call, with its operands distributed and of one type. The first is a matrix."""
    group = _elementwise.group_of(operands)
    with group._team.call(name, options, operands=operands) as team:
        given = _elementwise.prepared(operands, group)
        shape = np.shape(given[0])
        if len(shape) != 2:
            raise LinAlgError(
                f"{len(shape)}-dimensional array given. Array must be two-dimensional"
            )
        if square and shape[0] != shape[1]:
            raise LinAlgError("Last 2 dimensions of the array must be square")
        types = [np.result_type(x) for x in given]
        for dtype in types:
            if dtype.char not in "fdFD" and dtype.kind not in "biu":
                raise TypeError(f"array type {dtype} is unsupported in linalg")
        common = np.result_type(*(float if dtype.kind in "biu" else dtype for dtype in types))
        yield team, [_creation.whole(_creation.asarray(x, common, group=group)) for x in given]


def _new(model: Array, *shape: int) -> Array:
    return allocate(model.group, shape, model.dtype, like=model)


def _reals(model: Array, count: int) -> Local:
    return np.empty(count, np.finfo(model.dtype).dtype)


def _check_right_side(a: Array, b: Array, error: type[Exception]) -> None:
    if b.ndim not in (1, 2) or len(b) != len(a):
        raise error(f"Incompatible dimensions: the matrix is {a.shape}, the right side {b.shape}")


def solve(a: ArrayLike, b: ArrayLike) -> Array:
    """Return the x with `a @ x == b`, for a vector or a matrix b. Collective."""
    with _matrices("solve", a, b) as (team, (matrix, right)):
        _check_right_side(matrix, right, ValueError)
        x = _new(right, *right.shape)
        team.together(_core.solve, matrix._live, right._live, x._live)
        return x


def inv(a: ArrayLike) -> Array:
    """Return the inverse. Collective."""
    with _matrices("inv", a) as (team, (matrix,)):
        inverse = _new(matrix, *matrix.shape)
        team.together(_core.inverse, matrix._live, inverse._live)
        return inverse


def cholesky(a: ArrayLike, *, upper: bool = False) -> Array:
    """Return the lower or the upper Cholesky factor, from that triangle of `a`. Collective."""
    with _matrices("cholesky", a, options=bool(upper)) as (team, (matrix,)):
        factor = _new(matrix, *matrix.shape)
        team.together(_core.cholesky, bool(upper), matrix._live, factor._live)
        return factor


def det(a: ArrayLike) -> Any:
    """Return the determinant. Collective."""
    with _matrices("det", a) as (team, (matrix,)):
        result = np.empty(1, matrix.dtype)
        team.together(_core.determinant, matrix._live, result)
        return result[0]


def slogdet(a: ArrayLike) -> SlogdetResult:
    """Return the sign of the determinant, and the logarithm of its modulus. Collective."""
    with _matrices("slogdet", a) as (team, (matrix,)):
        sign, logarithm = np.empty(1, matrix.dtype), _reals(matrix, 1)
        logarithm[0] = team.together(_core.log_determinant, matrix._live, sign)
        return SlogdetResult(sign[0], logarithm[0])


def _eigen(a: Any, b: Any, triangle: str, count: int | None, with_vectors: bool) -> Any:
    operands, options = ([a] if b is None else [a, b]), (triangle, count, with_vectors)
    with _matrices("eigh", *operands, options=options) as (team, (matrix, *metric)):
        if triangle.upper() not in ("L", "U"):
            raise ValueError("UPLO argument must be 'L' or 'U'")
        values = _reals(matrix, len(matrix) if count is None else count)
        vectors = _new(matrix, len(matrix), len(values)) if with_vectors else None
        g_b, g_vectors = metric[0]._live if metric else 0, 0 if vectors is None else vectors._live
        team.together(_core.eigh, triangle in "Uu", matrix._live, g_b, values, g_vectors)
        return values if vectors is None else EighResult(values, vectors)


def eigh(
    a: ArrayLike, UPLO: str = "L", *, b: ArrayLike | None = None, count: int | None = None
) -> EighResult:
    """Return the rising eigenvalues of a Hermitian matrix, and its eigenvectors. Collective.

    A positive definite `b` makes the problem `a v = w b v`. `count` asks for the lowest few.
    """
    result: EighResult = _eigen(a, b, UPLO, count, with_vectors=True)
    return result


def eigvalsh(
    a: ArrayLike, UPLO: str = "L", *, b: ArrayLike | None = None, count: int | None = None
) -> Local:
    """Return the eigenvalues of `eigh` alone. Collective."""
    values: Local = _eigen(a, b, UPLO, count, with_vectors=False)
    return values


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    """Return the factors Q and R, "reduced" or "complete"; or for "r", R alone. Collective."""
    with _matrices("qr", a, square=False, options=mode) as (team, (matrix,)):
        if mode not in ("reduced", "complete", "r"):
            raise ValueError(f"the mode is {mode!r}; allowed: 'reduced', 'complete' and 'r'")
        rows, columns = matrix.shape
        inner = rows if mode == "complete" else min(rows, columns)
        q, r = None if mode == "r" else _new(matrix, rows, inner), _new(matrix, inner, columns)
        team.together(_core.qr, matrix._live, 0 if q is None else q._live, r._live)
        return r if q is None else QRResult(q, r)


def svdvals(a: ArrayLike) -> Local:
    """Return the singular values, in descending order. Collective."""
    with _matrices("svdvals", a, square=False) as (team, (matrix,)):
        values = _reals(matrix, min(matrix.shape))
        team.together(_core.svd, matrix._live, 0, values, 0)
        return values


def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    """Return U, S and Vh with `a == U @ diag(S) @ Vh`, or S alone. Collective."""
    if not compute_uv:
        return svdvals(a)
    with _matrices("svd", a, square=False) as (team, (matrix,)):
        rows, columns = matrix.shape
        values = _reals(matrix, min(rows, columns))
        u = _new(matrix, rows, rows if full_matrices else len(values))
        vh = _new(matrix, columns if full_matrices else len(values), columns)
        team.together(_core.svd, matrix._live, u._live, values, vh._live)
        return SVDResult(u, values, vh)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[Array, Local, int, Local]:
    """Return the least-squares solution, residuals, rank and singular values. Collective."""
    with _matrices("lstsq", a, b, square=False, options=rcond) as (team, (matrix, right)):
        _check_right_side(matrix, right, LinAlgError)
        rows, columns = matrix.shape
        x = _new(right, columns, *right.shape[1:])
        eps = float(np.finfo(matrix.dtype).eps)
        cutoff = eps * max(rows, columns) if rcond is None else eps if rcond < 0 else float(rcond)
        rank = team.together(_core.least_squares, matrix._live, right._live, x._live, cutoff)
        residuals = _reals(matrix, 0)
        if rank == columns < rows:
            squares = _elementwise.apply(_statistics.squared_size, matrix @ x - right)
            residuals = np.asarray(squares.sum(0, keepdims=True)).ravel()
        return x, residuals, rank, svdvals(matrix)


def matrix_rank(a: ArrayLike, tol: float | None = None) -> int:
    """Return the number of singular values above `tol`, or above rounding errors. Collective."""
    values = svdvals(a)
    if tol is None:
        tol = values.max(initial=0) * (max(np.shape(a)) * np.finfo(values.dtype).eps)
    return int((values > tol).sum())


def pinv(a: ArrayLike, rcond: float = 1e-15) -> Array:
    """Return the Moore-Penrose inverse. Collective."""
    u, values, vh = svd(a, full_matrices=False)
    large = values > rcond * values.max(initial=0)
    inverses = np.divide(1, values, out=np.zeros_like(values), where=large)
    result: Array = vh.conj().T @ (u * inverses).conj().T
    return result


def norm(x: ArrayLike, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    """Return a norm of vectors or matrices. 2, -2 and "nuc" need a single matrix. Collective."""
    a = _creation.asarray(x)
    with a._call("norm", ord, axis, bool(keepdims)):
        np.linalg.norm(np.ones((1,) * a.ndim), ord, axis)
        axes = checked_axes(axis, a.ndim)
        inexact: np.dtype[Any] = a.dtype if a.dtype.kind in "fc" else np.dtype(float)

        real = np.finfo(inexact).dtype
        working = np.promote_types(real, np.float32)

        def magnitudes(values: Local) -> Any:
            return np.abs(values.astype(inexact, copy=False))

        def total(function: Any, along: Any, keep: bool = keepdims, by: np.ufunc = np.add) -> Any:
            sums = _reductions.folded(by, function, a, [], along, working, keep)
            return sums.astype(real, copy=False)

        if not a.size:  # every norm of nothing is 0
            return total(magnitudes, axes)
        if ord in (None, "fro", "f") or (ord == 2 and len(axes) == 1):
            numbers = _reductions.without_halves(a)
            squares = _reductions.in_c("sum_squares", numbers, axes, working, keepdims)
            return np.sqrt(squares).astype(real, copy=False)
        if len(axes) == 1 and ord == 1:
            return total(magnitudes, axes)
        if len(axes) == 1 and abs(ord) != np.inf:
            if ord == 0:
                return total(lambda v: v != 0, axes)
            power = real.type(ord)
            return total(lambda v: magnitudes(v) ** power, axes) ** np.reciprocal(power)
        if len(axes) == 1:
            return total(magnitudes, axes, by=np.maximum if ord > 0 else np.minimum)
        if ord in (2, -2, "nuc"):
            values = svdvals(a)
            result = values.sum() if ord == "nuc" else values[0 if ord > 0 else -1]
            return _creation.full((1, 1), result, group=a.group) if keepdims else result
        # The sums down the columns for 1, and along the rows for infinity.
        sums = total(magnitudes, (axes[abs(ord) != 1],), keep=True)
        return (sums.max if ord > 0 else sums.min)(axes, keepdims=keepdims)
