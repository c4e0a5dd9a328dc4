"""Block-sparse arrays against NumPy, and tiles that migrate."""

import operator
import time

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import examples, local, shapes


def sparse_pair(draw, shape, dtype=float, tiles=None):
    """A NumPy array that is zero in the absent tiles, the same distributed, and its mask."""
    rng = np.random.default_rng(draw(st.integers(0, 1 << 20)))
    if tiles is None:
        tiles = [np.diff([0, *sorted(rng.integers(0, n + 1, rng.integers(4))), n]) for n in shape]
    mask = present = rng.random([len(extents) for extents in tiles]) < 0.6
    for axis, extents in enumerate(tiles):
        mask = np.repeat(mask, extents, axis)
    model = local(draw, shape, dtype) * mask
    a = ga.asarray(model, tiles=tiles, present=present, ghosts=int(rng.integers(2)))
    return model, a, mask


def extents_of(a):
    return [np.diff([*starts, n]) for starts, n in zip(a.cuts, a.shape, strict=True)]


def same(a, model):
    np.testing.assert_allclose(np.asarray(a), model, atol=1e-12)
    ga.sync()


READS = [
    lambda a: a + 1,
    lambda a: np.cos(a) * a.T.T,
    lambda a: -a[::-1] + a,
    lambda a: a.T.copy() * 2 - a.T,
    lambda a: a.reshape(-1).cumsum(),
    lambda a: a.sum(0),
    lambda a: a.max(-1),
    lambda a: a.argmin(),
    lambda a: a.var(),
    lambda a: np.all(a != 7),
    lambda a: a[a >= 0],
    lambda a: a[[0, -1]],
    lambda a: np.sort(a, axis=0),
    lambda a: np.concatenate([a, a]),
    lambda a: np.full_like(a, 3),
    lambda a: np.where(a > 0, 1, a),
    lambda a: np.cov(a.reshape(1, -1), ddof=0),
]


@examples(60)
def test_absent_tiles_read_as_zeros(draw):
    model, a, _ = sparse_pair(draw, draw(shapes(1)))
    read = draw(st.sampled_from(READS))
    same(read(a), read(model))


def assign(a, b):
    a[...] = b


def assign_slice(a, b):
    a[::2] = b[::2]


def assign_by_mask(a, b):
    a[b > 0] = b[b > 0]


def fill_by_mask(a, b):
    a[b > 0] = 5


WRITES = [
    assign,
    assign_slice,
    assign_by_mask,
    fill_by_mask,
    operator.iadd,
    operator.imul,
    lambda a, b: operator.imul(a, -2),
    lambda a, b: operator.iadd(a, 1),
    lambda a, b: operator.itruediv(a, abs(b) + 1),
    lambda a, b: a.fill(0),
    lambda a, b: a.fill(1),
    lambda a, b: np.cumsum(b, 0, out=a),
]


@examples(80)
def test_a_write_fits_or_changes_nothing(draw):
    model, a, mask = sparse_pair(draw, draw(shapes(1)))
    other, b, _ = sparse_pair(draw, a.shape)
    if draw(st.booleans()):
        b.set_present(other := other * mask)
    write, result = draw(st.sampled_from(WRITES)), model.copy()
    write(result, other)
    if result[~mask].any():
        with pytest.raises(IndexError, match="is absent"):
            write(a, b)
        same(a, model)
    else:
        write(a, b)
        same(a, result)


@examples(15)
def test_results_keep_a_pattern_that_holds_them(draw):
    model, a, _ = sparse_pair(draw, draw(shapes(1)))
    other, b, _ = sparse_pair(draw, a.shape, tiles=extents_of(a))
    if a.present.all() or b.present.all() or min(map(min, extents_of(a))) == 0:
        return
    for kept in (
        a.copy(),
        a.astype(int),
        np.zeros_like(a),
        2 * a,
        np.sin(a) * a,
        a.T.copy().T.copy(),
    ):
        assert np.array_equal(kept.present, a.present)
    assert np.array_equal((a - b).present, a.present | b.present)
    same(a - b, model - other)
    with np.errstate(all="ignore"):
        same(a / a, model / model)


def test_creation():
    present = np.array([[1, 0], [0, 1]], bool)
    keywords = {"tiles": [[1, 2], 2], "present": present}
    mask = np.repeat(np.repeat(present, [1, 2], 0), 2, 1)
    same(ga.full((3, 4), 2.0, **keywords), 2 * mask)
    same(ga.fromfunction(np.add, (3, 4), **keywords), np.fromfunction(np.add, (3, 4)) * mask)
    same(ga.asarray(mask if ga.rank() == 0 else None, root=0, **keywords), mask)
    assert np.array_equal(ga.random.default_rng(1).random((3, 4), **keywords).get() > 0, mask)
    with pytest.raises(IndexError, match=r"its element \[., .\] would not be zero"):
        ga.asarray(np.ones((3, 4)), **keywords)
    a = ga.asarray(mask)
    a.redistribute(**keywords)
    assert (
        "4 tiles in a grid of (2, 2), 2 absent" in repr(a) and a._repr_html_().count("<rect") == 2
    )
    with pytest.raises(IndexError, match="is absent"):
        a.put((0, 3), 0)
    with pytest.raises(IndexError, match="is absent"):
        a.tile((0, 1))
    a.redistribute(owners=np.zeros((2, 2), int))
    assert a.present.all()
    same(a, mask)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"present": [1, 0]}, "need the keyword tiles"),
        ({"tiles": 2, "present": [1]}, r"the tiles' grid has \(2,\)"),
        ({"tiles": [[1, 2]]}, "don't add up to 4"),
        ({"tiles": 0}, "at least 1"),
        ({"tiles": 2, "owners": [0, 1 << 32]}, "entry 1 of the owners"),
        ({"tiles": 2, "owners": [0.5, 0]}, "can't hold float64"),
        ({"tiles": 2, "costs": [1, -1]}, "0 or more"),
    ],
)
def test_bad_tiles(keywords, message):
    with pytest.raises((ValueError, TypeError, IndexError), match=message):
        ga.zeros(4, **keywords)


def test_a_join_that_fails_changes_nothing():
    out = ga.zeros(10_000, tiles=5000, present=[1, 0])
    with pytest.raises(IndexError, match="is absent"):
        np.concatenate([ga.ones(5000)] * 2, out=out)
    assert not out.any()


def test_a_huge_array_costs_what_is_present(folder):
    a = ga.ones((10**6, 10**6), tiles=10**4 // 4, present=np.zeros((400, 400), bool))
    a.redistribute(tiles=[[5, 10**6 - 5]] * 2, present=[[1, 0], [0, 0]])
    a.set_present(np.float32(2))
    a *= 2
    b = -a + 3 * a.T
    assert b.sum() == 200
    ga.checkpoint(folder, {"b": b})
    restored = ga.restore(folder).arrays["b"]
    assert np.array_equal(restored.present, a.present) and restored[4, 4] == 8


def test_tiles_migrate_with_their_ghosts():
    model = np.arange(12.0 * 10).reshape(12, 10)
    a = ga.asarray(model, tiles=(2, 5), owners=np.zeros((6, 2), int), ghosts=1)
    b = ga.zeros_like(a)
    moved, before, after = ga.migrate([a, b], np.ones((6, 2)))
    assert (moved, before, after) == pytest.approx((12 - 12 // ga.size(), ga.size(), 1))
    assert np.array_equal(a.owners, b.owners)
    for tile in a.tiles():
        assert a.owners[tile.index] == ga.rank()
        assert np.array_equal(tile.local, model[tile.slices])
        b.tile(tile.index).local[...] = tile.local_with_ghosts[2:, 1:-1]
    ga.sync()
    same(b, np.roll(model, -1, 0))


def test_the_loop_is_timed():
    a = ga.zeros(4, tiles=1, owners=[0] * 4)
    for _ in a.tiles():
        time.sleep(0.002)
    assert ga.migrate(a).before == pytest.approx(ga.size())
    with pytest.raises(ValueError, match="keyword tiles"):
        ga.migrate(ga.zeros(4))
