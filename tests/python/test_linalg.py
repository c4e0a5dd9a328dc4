"""garray.linalg keeps NumPy's conventions."""

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import assert_like_numpy, assert_same, examples, layouts, random_values

ROUNDING = 5000  # in units of the type's epsilon


def matrix(draw, rows, columns=None):
    dtype = draw(st.sampled_from("dDfFl"))
    columns = columns or rows
    model = random_values((rows, columns), dtype, draw(st.integers(0, 99)))
    model += 25 * np.eye(rows, columns, dtype=dtype)
    return model, ga.asarray(model, **draw(layouts(model.shape)))


def close(actual, expected):
    assert_same(actual, expected.astype(actual.dtype), tolerance=ROUNDING)


@examples(6)
def test_square_matrices(draw):
    model, a = matrix(draw, n := draw(st.integers(1, 8)))
    b = random_values(draw(st.sampled_from([(n,), (n, 3)])), np.float32)
    uplo = draw(st.sampled_from("LU"))
    for function in (
        lambda x: (np.linalg.solve(x, b), np.linalg.inv(x), np.linalg.cholesky(x)),
        lambda x: (np.linalg.det(x), *np.linalg.slogdet(x)),
    ):
        assert_like_numpy(function, [a], [model], distributed=True, tolerance=ROUNDING)
    values, vectors = ga.linalg.eigh(a, uplo)
    assert_same(values, np.linalg.eigvalsh(model, uplo), tolerance=ROUNDING)
    close(ga.linalg.eigvalsh(a, uplo, count=1), values[:1])
    rebuilt = np.asarray((vectors * values) @ vectors.conj().T)
    triangle = (lambda x: np.tril(x, -1)) if uplo == "L" else (lambda x: np.triu(x, 1))
    close(triangle(rebuilt), triangle(model))


@examples(6)
def test_rectangular_matrices(draw):
    model, a = matrix(draw, draw(st.integers(1, 8)), draw(st.integers(1, 8)))
    b = random_values((len(model), *draw(st.sampled_from([(), (2,)]))), model.dtype)
    for mode in "reduced", "complete":
        q, r = ga.linalg.qr(a, mode)
        assert (q.shape, r.shape) == tuple(x.shape for x in np.linalg.qr(model, mode))
        close(q @ r, model)
    full = draw(st.booleans())
    u, s, vh = ga.linalg.svd(a, full)
    assert (u.shape, s.shape, vh.shape) == tuple(x.shape for x in np.linalg.svd(model, full))
    close((u[:, : len(s)] * s) @ vh[: len(s)], model)
    ours, theirs = np.linalg.lstsq(a, b, rcond=None), np.linalg.lstsq(model, b, rcond=None)
    assert ours[2] == theirs[2] == np.linalg.matrix_rank(a)
    for at in 0, 1, 3:
        assert_same(ours[at], theirs[at], tolerance=ROUNDING)
    assert_same(np.linalg.pinv(a), np.linalg.pinv(model), tolerance=ROUNDING)


@examples(20)
def test_norms(draw):
    model, a = matrix(draw, 4, 6)
    order = draw(st.sampled_from([None, 1, 2, np.inf, -np.inf, -1, -2, 0, 3, "fro", "nuc"]))
    options = order, draw(st.sampled_from([None, 0, -1, (1, 0)])), draw(st.booleans())
    assert_like_numpy(lambda x: np.linalg.norm(x, *options), [a], [model], tolerance=100)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0)])
def test_every_norm_of_nothing_is_zero(shape):
    a = ga.zeros(shape, np.complex64)
    for order in [None, 1, 2, np.inf, -np.inf, -1, -2, "fro", "nuc"]:
        assert_same(np.linalg.norm(a, order), np.float32(0))
    for order in [None, 0, 1, 3, np.inf, -np.inf, -1]:
        assert_same(np.linalg.norm(a, order, axis=0), np.zeros(shape[1], np.float32))


def test_every_norm_keeps_a_nan():
    for at in (0, 7, 14):
        model = np.where(np.arange(15) == at, np.nan, 1.0)
        for order in [None, 1, 3, np.inf, -np.inf, -1]:
            assert np.isnan(np.linalg.norm(ga.asarray(model), order))
        for order in ["fro", 1, -1, np.inf, -np.inf]:
            assert np.isnan(np.linalg.norm(ga.asarray(model.reshape(3, 5)), order))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_rank_at_both_ends_of_the_range(dtype):
    for scale in (np.finfo(dtype).max / 2, np.finfo(dtype).smallest_normal):
        assert np.linalg.matrix_rank(ga.asarray(np.diag(np.array([scale, 0, scale], dtype)))) == 2


def test_a_generalized_problem():
    values, vectors = ga.linalg.eigh(np.diag([4.0, 2.0]), b=2 * ga.eye(2))
    close(values, np.array([1, 2]))
    close(vectors.T @ vectors, np.eye(2) / 2)


def test_unfit_matrices():
    for call in (
        lambda: ga.linalg.inv(ga.zeros((3, 3))),
        lambda: ga.linalg.cholesky(-ga.eye(3)),
        lambda: ga.linalg.solve(ga.ones((3, 2)), ga.ones(3)),
        lambda: ga.linalg.eigh(ga.ones(3)),
    ):
        with pytest.raises(np.linalg.LinAlgError):
            call()
    with pytest.raises(TypeError, match="unsupported"):
        ga.linalg.det(ga.eye(2, dtype=np.float16))


OF_STACKS = [
    np.linalg.inv,
    np.linalg.det,
    np.linalg.slogdet,
    np.linalg.cholesky,
    np.linalg.eigvalsh,
    lambda x: np.linalg.svdvals(x),
    np.linalg.pinv,
    np.linalg.cond,
    np.linalg.matrix_rank,
    lambda x: np.linalg.trace(x),
    lambda x: np.linalg.diagonal(x),
    lambda x: np.linalg.matrix_transpose(x),
    lambda x: abs(np.linalg.eigh(x, "U").eigenvalues),
    lambda x: np.matmul(*np.linalg.qr(x)),
    lambda x: np.linalg.svd(x, full_matrices=False).S,
    lambda x: np.linalg.solve(x, np.arange(x.shape[-1])),
    lambda x: np.linalg.solve(x, np.ones((2, *(1,) * (x.ndim - 2), x.shape[-1], 3))),
    lambda x: np.linalg.matrix_power(x, 3) / 25**3,
    lambda x: np.linalg.matrix_power(x, -2),
    lambda x: np.linalg.matrix_power(x, 0),
    lambda x: np.linalg.matrix_rank(x, rtol=np.full(x.shape[:-2], 0.93)),
    lambda x: np.linalg.cond(x, 1),
    lambda x: np.linalg.matrix_norm(x, ord="nuc", keepdims=True),
    lambda x: np.linalg.norm(x, -2, (0, -1)),
    lambda x: np.linalg.vector_norm(x, axis=(0, -1), ord=3, keepdims=True),
]


@pytest.mark.skipif(np.__version__ < "2", reason="compares with NumPy 2's functions")
@examples(60)
def test_stacks_of_matrices(draw):
    stack, n = draw(st.sampled_from([(), (1,), (5,), (2, 3), (1, 9)])), draw(st.integers(1, 4))
    model = random_values((*stack, n, n), draw(st.sampled_from("dDfl")), draw(st.integers(0, 99)))
    model += 25 * np.eye(n, dtype=model.dtype)
    a, function = ga.asarray(model, **draw(layouts(model.shape))), draw(st.sampled_from(OF_STACKS))
    with pytest.MonkeyPatch.context() as patch:  # short stacks then take the way of large ones
        patch.setattr(ga._matrix_stacks, "LARGE", draw(st.sampled_from([0, 99])))
        assert_like_numpy(
            function, [a], [model], distributed=bool(stack) or None, tolerance=ROUNDING
        )


def test_one_singular_matrix_in_a_stack_fails_on_all_ranks():
    a = ga.zeros((9, 2, 2)) + np.eye(2)
    a[-1] = 0
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        np.linalg.inv(a)
    assert np.linalg.inv(a[:0]).shape == (0, 2, 2)


@examples(10)
def test_eigenvalues_of_any_matrix(draw):
    shape = draw(st.sampled_from([(4, 4), (1, 1), (5, 2, 2), (0, 3, 3), (2, 3), (3,)]))
    model = random_values(shape, draw(st.sampled_from("dDfl")), draw(st.integers(0, 99)))
    model = np.triu(model) if len(shape) > 1 and draw(st.booleans()) else model
    a = ga.asarray(model, **draw(layouts(shape)))
    for function in np.linalg.eig, np.linalg.eigvals:
        assert_like_numpy(function, [a], [model], tolerance=ROUNDING)


def test_eig_states_its_limit():
    with pytest.raises(ValueError, match="up to order 4096"):
        np.linalg.eig(np.broadcast_to(ga.ones(1), (4097, 4097)))


def test_chains_and_tensors():
    model = random_values((6, 6), float) + 25 * np.eye(6)
    for function in (
        lambda x: np.linalg.multi_dot([x[0], x, x[:, :2], x[:2]]),
        lambda x: np.linalg.tensorsolve(x.reshape(6, 2, 3), x[0]),
        lambda x: np.linalg.tensorinv(x.reshape(2, 3, 6)),
    ):
        assert_like_numpy(function, [ga.asarray(model)], [model], tolerance=ROUNDING)
