"""Ufuncs run their own loops in place, also on small cyclic blocks and past the caches."""

import warnings

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import DTYPES, assert_like_numpy, assert_same, examples, random_values

UFUNCS = {u for u in vars(np).values() if isinstance(u, np.ufunc) and u.signature is None}


def warned(function, *args):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn"):
        warnings.simplefilter("always")
        function(*args)
    return {str(warning.message) for warning in caught}


@examples(150)
def test_any_ufunc_gives_the_values_and_warnings_of_numpy(draw):
    ufunc = draw(st.sampled_from(sorted(UFUNCS, key=str)))
    dtype = draw(st.sampled_from(DTYPES))
    models = [random_values((5, 9), dtype, seed) for seed in range(ufunc.nin)]
    ours = [ga.asarray(model) for model in models]
    scalars = [0, 2, -1, 300, 2**70, 0.5, 1e300, 1j, True, np.float32(2), np.array(3, "b")]
    if ufunc.nin == 2 and (k := draw(st.integers(0, 2))) < 2:
        ours[k] = models[k] = draw(st.sampled_from(scalars))
    if any(x is scalars[4] for x in models) and np.__version__ < "2":
        return  # it gives objects
    try:
        expected = warned(ufunc, *models)
    except (TypeError, ValueError, OverflowError):
        return
    assert_like_numpy(ufunc, ours, models, tolerance=8)
    assert warned(ufunc, *ours) == expected


@examples(25)
def test_small_cyclic_blocks(draw):
    shape = draw(st.sampled_from([(997,), (70_001,), (96, 120), (131, 301), (33, 40, 51)]))
    rng = np.random.default_rng(draw(st.integers(0, 1 << 20)))

    def layout():
        block = rng.choice([1, 2, 3, 8], len(shape)).tolist()
        grid = rng.permutation([ga.size()] + [1] * (len(shape) - 1)).tolist()
        return [{"block": block}, {"block": block, "grid": grid}, {}][rng.integers(3)]

    models = [rng.integers(-999, 999, shape) for _ in range(3)]
    first = layout()
    arrays = [ga.asarray(x, **(first if rng.random() < 0.6 else layout())) for x in models]
    step, axis = rng.choice([1, 1, -1, 2, -3]), rng.integers(len(shape))
    low, high = ((slice(None),) * axis + (part,) for part in (slice(None, -1), slice(1, None)))
    row = np.arange(shape[-1])

    def run(a, b, c):
        np.subtract(a[high][::step], b[low][::step], out=c[low][::step])
        b += row
        views = a, c.T, a[high][::step]
        folds = [(x.sum(axis), x.argmax(), x.argmin(axis), x.max(-1)) for x in views]
        return a + b, a[high] * a[low], -b.T, c, *folds

    assert_same(run(*arrays), run(*models))


@pytest.mark.parametrize("dtype", ["b", "D"])
def test_a_result_that_outgrows_the_caches(dtype):
    row = np.arange(4099).astype(dtype)
    column = np.arange(ga.size() * 2100 // row.itemsize).astype(dtype)[:, None]
    result = ga.empty((len(column), len(row) + 2), dtype, split=0)[:, 1:-1]
    np.add(ga.asarray(column), row, out=result)
    assert_same(result.local, column[result.local_slices[0]] + row)
