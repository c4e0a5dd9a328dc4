"""Sorting, searching, sets, and picking by index."""

import garray as ga
import numpy as np
import pytest
from garray import _order, _picking, _sample_sort
from like_numpy import TINY_BOUNDS, like_numpy

TINY = TINY_BOUNDS | {(_order, "TABLE"): 4, (_picking, "MOST_OPERANDS"): 3}
SORTS = """
    np.sort(a, choose(axis, None), choose(None, "stable", "heapsort"))
    np.argsort(a, choose(axis, None), kind="stable")
    np.take_along_axis(a, np.argsort(a, axis), axis)
    p = np.partition(v, (k, 2)); p[[k, 2]], np.sort(p[:k]), np.sort(p[k:])
    np.sort(np.take(np.partition(a, 1, axis), [0, 1], axis), axis)
    p = np.argpartition(v, k); np.sort(v[p[:k]]), v[p[[k]]], np.sort(p)
"""

test_sorting = like_numpy(SORTS, 6, tiny=TINY, distributed=True)
test_sorting_with_many_buckets = like_numpy(
    SORTS, tiny=TINY | {(_sample_sort, "FEW_EDGES"): 0, (_sample_sort, "FEW_PLACES"): 1}
)

test_searching = like_numpy(
    """
    np.lexsort((a, small_, mask), axis), np.sort_complex(line)
    np.lexsort(m)
    np.searchsorted(np.sort(v), choose(a_, 1, [2.5, np.nan]), choose("left", "right"))
    np.searchsorted(v_, a, sorter=np.argsort(v_))
    np.digitize(x, np.sort(line_)[:: choose(1, -1)], flag)
    np.digitize(f, line_[:3])
    np.unique(a, equal_nan=flag), np.unique(v, return_counts=True)[1]
    np.unique(choose(x, small, mask, a.real), flag, True, True)
    np.unique(small // 2, True, True, True, axis)
    np.isin(a, choose(w_, 1, [], b), invert=flag)
    np.isin(choose(small, 9 - picks), small + k, invert=flag)
    np.union1d(a.real, w_.real), np.setdiff1d(a.real, w_.real), np.setxor1d(x_, line)
    np.intersect1d(a, w_, return_indices=flag)
    """,
    tiny=TINY,
    distributed=True,
)

test_picking = like_numpy(
    """
    np.take(a, choose(picks_, k, [[0], [k]]), choose(axis, None))
    np.take(a, choose(picks_, k, [[0], [k]]), choose(axis, None), mode="wrap" if n else "clip")
    np.take(new(np.ones(choose((0, 0), (2, 0, 0), (0, 2), (2, 0)))), choose([], [0], [2]), k % 2)
    np.take(a, 3 * picks_, axis, mode="clip")
    np.take_along_axis(a, choose(small_, small[:1]), axis)
    np.put_along_axis(f, np.argmax(g_, axis, keepdims=True), k, axis); f
    np.put(a, picks_, choose(1, [1, 0, 2]), choose("raise", "wrap", "clip")); a
    np.putmask(f, mask_, choose(1, g_, line_)); f
    np.place(f, mask_, choose(1, g_, line_)); f
    np.compress(line_, a, choose(axis, None)), np.extract(small_, a), np.extract(line, a)
    np.argwhere(a), *np.nonzero(a), *np.where(mask), np.flatnonzero(a)
    np.choose(small, choose([a_, b, 1, c], [f, 2.5]), mode=choose("raise", "clip", "wrap"))
    np.piecewise(f, [f < 0, f > 1], [np.negative, 5, lambda t: t * t][: choose(2, 3)])
    """,
    tiny=TINY,
    distributed=True,
)

KEYS = {
    "distinct": lambda rng, n: rng.standard_normal(n),
    "two values": lambda rng, n: rng.integers(2, size=n, dtype=np.int8),
    "mostly NaN": lambda rng, n: np.where(rng.random(n) < 0.7, np.nan, rng.random(n)).astype("f"),
    "falling": lambda rng, n: np.arange(n)[::-1] // 1000,
}


@pytest.mark.parametrize("keys", KEYS)
def test_a_long_vector_is_sorted_stably_into_even_blocks(keys):
    values = KEYS[keys](np.random.default_rng(1), 70_001)
    a, order = ga.asarray(values), np.argsort(values, kind="stable")
    result = np.sort(a)
    assert result.cuts == ga.empty(len(a)).cuts
    np.testing.assert_array_equal(result, values[order])
    np.testing.assert_array_equal(np.argsort(a, kind="stable"), order)
    np.testing.assert_array_equal(np.partition(a, 1234)[1234], values[order[1234]])
    assert np.nanmedian(a) == np.nanmedian(values)
