"""Joining, splitting, rearranging, and grids."""

import garray as ga
import numpy as np
from garray import _joining
from like_numpy import TINY_BOUNDS, like_numpy

test_joining = like_numpy(
    """
    np.concatenate([a, b_, c_], choose(axis, None))
    np.concatenate((a, a[:1], choose(a, a, m_)), choose(0, axis))
    np.concatenate([a, b], axis, dtype=choose("f", "l"), casting=choose("unsafe", "same_kind"))
    np.concatenate(a)
    o = new(np.zeros(2 * v.size)); np.concatenate([v, v], out=o); o
    np.stack([a, b_], choose(axis, -1))
    np.vstack([a_, b]), np.hstack([a, b_]), np.dstack([a, b]), np.column_stack([a, b])
    np.hstack([1, v, [2, 3]])
    np.block([[m, m[:, :1]], [m[:1, :1], m[:1]]])
    np.block([a, b_]), np.block([[[v]], [[v]]])
    np.append(a, choose(b_, 1, [[2.5]]), choose(axis, None))
    np.delete(a, choose(k, slice(k, None, choose(1, -1, 2)), picks_, [], line_ > 1), axis)
    np.delete(a, picks_)
    np.insert(a, choose(k, [k], slice(1, 5, 2), picks_), choose(7, [7]), axis)
    np.insert(a, k, [1, 0])
    np.insert(f, k, g_.max(axis), axis)
    np.insert(line, picks_, 2 * picks_)
    np.split(a, choose(1, 2, [1, 3]), axis) + np.array_split(a, 3, axis)
    np.hsplit(a, [2]) + np.vsplit(m, [1, 9]) + np.dsplit(m[None], 1)
    np.atleast_1d(a), np.atleast_2d(a), *np.atleast_3d(a, v)
    """,
    tiny=TINY_BOUNDS | {(_joining, "FEW_PARTS"): 3},
    distributed=True,
)

test_rearranging = like_numpy(
    """
    np.flip(a, axes), np.flipud(a), np.rollaxis(a, axis)
    np.fliplr(a), np.rot90(a, k)
    np.roll(a, choose(k, 11, (k, 2)), axes)
    np.tile(a, choose(k if a.size else 0, 3, (2, 1), (1, 2, 1, 3)))
    np.resize(a, choose(5, 100, (3, 7)))
    np.repeat(a, choose(k if n else 0, 2, 13, [2], line_), axis)
    np.repeat(a, choose(3, small_.ravel()))
    np.pad(a, choose(k, (1, 2), ((0, 3),)), constant_values=choose(1, (2, 3)))
    np.pad(a, choose(2, (11, 1), (0, 12)), choose("edge", "wrap", "reflect", "symmetric"))
    np.pad(small, choose(2, (11, 1), (3, 12)), choose("reflect", "symmetric"), reflect_type="odd")
    np.pad(small, (1, 2), choose("maximum", "minimum"), stat_length=choose(None, 2, (1, 3)))
    np.pad(small, (3, 2), "linear_ramp", end_values=(9, k))
    np.pad(small, (1, 2), lambda t, ends, d, _: t[: ends[0]].fill(t.sum() + d))
    np.packbits(choose(mask, small), choose(axis, None), bitorder=choose("big", "little"))
    np.unpackbits(new(np.uint8([[3, 77, 200], [9, 0, 255]])), k % 2, choose(None, 9 * k))
    np.trim_zeros(new(np.pad([1, 0, 2][:k], (2, 3))), choose("f", "b", "fb"))
    """,
    distributed=True,
)

test_grids = like_numpy(
    """
    xp.linspace(k, choose(2.5, k, 1j), 3 * n, flag, dtype=choose(None, None, "F"))
    xp.linspace(-5, 9, n, dtype=int), xp.linspace(0, 1, n, retstep=True)[0]
    np.linspace(f, choose(g_, 3), choose(0, 1, 5), flag, axis=axis)
    np.meshgrid(v, w_, picks, indexing=choose("xy", "ij"), sparse=flag, copy=k > 0)
    np.vander(line, choose(None, 3), flag)
    np.diag(a, k), np.diagflat(m, k)
    np.tril(a, k), np.triu(a, k), np.tril(m), np.triu(m, 2 * k)
    np.fill_diagonal(m, choose(1, [1, 0, 3], line_), flag); m
    np.fill_diagonal(a, 2); a
    *xp.tril_indices(n, k), *xp.triu_indices(n, k, 4), *xp.diag_indices(n)
    *np.tril_indices_from(m, k), *np.triu_indices_from(m, k)
    """,
    distributed=True,
)


def test_parts_and_mirrors_are_views():
    a = ga.zeros((4, 6))
    np.split(a, 2, 1)[1][...] = 1
    np.flip(a)[0, 0] = 2
    np.atleast_3d(a)[0, 0, 0] = 3
    assert (a.sum(), a[3, 5], a[0, 0]) == (16, 2, 3)
