"""Strategies that draw the same examples on every rank, and comparisons with NumPy."""

import math
import os
import warnings
import zlib

import garray as ga
import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

DTYPES = [np.dtype(letter) for letter in "dlfD?bhiBHILegFG"]
LAST = ga.size() - 1
SEED = os.environ.get("GA_TEST_SEED") or zlib.crc32(
    f"{ga.size()}{os.environ.get('GA_ROUTE')}".encode()
)


def import_mpi4py():
    """Its wheel can't load every MPI that the tests run on."""
    return pytest.importorskip("mpi4py.MPI", exc_type=ImportError)


def settings(count, **more):
    """Shrinking would part the ranks, so a failure is shown as it was drawn."""
    return hypothesis.settings(
        max_examples=math.ceil(count * float(os.environ.get("GA_TEST_EFFORT", "1"))),
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        **more,
    )


def examples(count):
    def decorate(test):
        @hypothesis.seed(SEED)
        @settings(count)
        @hypothesis.given(st.data())
        def run(data):
            drawn = []

            def draw(strategy):
                drawn.append(data.draw(strategy))
                return drawn[-1]

            try:
                test(draw)
            except (Exception, pytest.fail.Exception) as error:
                # Hypothesis would run the example again, on this rank alone.
                raise Failed(f"with {drawn}") from error

        run.__name__ = test.__name__
        return run

    return decorate


class Failed(BaseException):
    pass


dtypes = st.sampled_from(DTYPES)


def shapes(min_side=0, max_dims=3):
    sides = st.sampled_from([n for n in (5, 3, 7, 2, 4, 6, 1, 9, 0) if n >= min_side])
    return st.lists(sides, min_size=1, max_size=max_dims).map(tuple)


def random_layout(shape, seed):
    rng, ranks = np.random.default_rng(seed), ga.size()
    if not shape:
        return {}
    axis = int(rng.integers(len(shape)))
    block = rng.integers(1, 4, len(shape)).tolist()
    starts = [0, *sorted(rng.integers(0, shape[axis] + 1, ranks - 1).tolist())]
    return [
        {},
        {"split": axis},
        {"ghosts": block},
        {"block": block},
        {"block": block, "grid": [ranks if d == axis else 1 for d in range(len(shape))]},
        {"cuts": [starts if d == axis else [0] for d in range(len(shape))]},
        {"ranks": rng.permutation(ranks)[: max(1, ranks - 1)].tolist()},
        {"tiles": block, "ghosts": int(rng.integers(2))},
    ][rng.integers(8)]


def layouts(shape):
    return st.integers(0, 1 << 20).map(lambda seed: random_layout(shape, seed))


def random_values(shape, dtype, seed=0):
    """Small whole numbers, whose sums are exact in every type."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    real, imaginary = rng.integers(0 if dtype.kind in "ub" else -3, 4, (2, *shape))
    return np.array(real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def local(draw, shape, dtype=None):
    return random_values(shape, draw(dtypes) if dtype is None else dtype, draw(st.integers(0, 999)))


def pair(draw, shape=None, dtype=None):
    """A NumPy array, and the same distributed."""
    model = local(draw, draw(shapes()) if shape is None else shape, dtype)
    return model, ga.asarray(model, **draw(layouts(model.shape)))


def broadcastable(shape):
    """Shapes that broadcast to `shape`."""
    masks = st.lists(st.sampled_from([True, True, False]), min_size=len(shape), max_size=len(shape))
    return st.tuples(masks, st.sampled_from([0, 0, *range(len(shape) + 1)])).map(
        lambda drawn: tuple(n if keep else 1 for n, keep in zip(shape, drawn[0], strict=True))[
            drawn[1] :
        ]
    )


def basic_indices(shape):
    return hnp.basic_indices(shape, allow_newaxis=True)


def random_index(shape, seed):
    """Lists, masks, slices and the rest in any mixture; now and then a wrong one."""
    rng = np.random.default_rng(seed)
    list_shape = [(3,), (2, 2), (1,), (0,), (4,)][rng.integers(5)]
    items, axis = [], 0
    while axis < len(shape) and rng.random() < 0.9:
        n, kind = shape[axis], rng.integers(10)
        numbers = rng.integers(-n, max(n, 1) + (rng.random() < 0.03), list_shape)
        width = {5: int(rng.integers(1, len(shape) - axis + 1)), 6: 0, 7: 0, 8: 0}.get(kind, 1)
        items.append(
            [
                numbers,
                numbers.tolist(),
                numbers[:1].astype(np.int8),
                slice(None, None, [None, -1, 2, -3][rng.integers(4)]),
                int(rng.integers(-n, max(n, 1))),
                rng.random(shape[axis : axis + width]) < 0.4,
                None,
                ...,
                bool(rng.random() < 0.8),
                slice(int(rng.integers(n + 1)), None),
            ][kind]
        )
        axis += width
    return tuple(items) if len(items) != 1 else items[0]


def assert_same(actual, expected, *, distributed=None, tolerance=0):
    """The same values, shape and type. An array result is distributed if that is asked for."""
    if isinstance(expected, tuple):
        assert len(actual) == len(expected)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, theirs, distributed=distributed, tolerance=tolerance)
        return
    if distributed is not None and isinstance(expected, np.ndarray):
        assert isinstance(actual, ga.Array) == distributed
    elif distributed is not None:
        assert np.isscalar(actual)
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if tolerance and expected.dtype.kind in "fc":
        slack = float(tolerance * max(np.finfo(expected.dtype).eps, 1e-16))
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(actual, expected, rtol=slack, atol=slack)
    else:
        np.testing.assert_array_equal(actual, expected)


def outcome(function, *args):
    """The result, or the built-in class of the exception."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*args)
        except (TypeError, ValueError, IndexError, ArithmeticError) as error:
            return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def assert_like_numpy(function, ours, theirs, **options):
    """`function` gives the same on both lists of arguments, or fails in the same way."""
    expected = outcome(function, *theirs)
    if isinstance(expected, type):
        assert outcome(function, *ours) is expected
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert_same(function(*ours), expected, **options)
