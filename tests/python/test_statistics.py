"""The functions that skip NaN, quantiles, histograms, covariances and fits."""

import garray as ga
import numpy as np
import pytest
from garray import _histograms, _quantiles
from like_numpy import TINY_BOUNDS, like_numpy

METHODS = [*_quantiles.PLOTTING_POSITIONS, *_quantiles.ROUNDINGS, "linear", "midpoint"]
METHODS += ["inverted_cdf", "averaged_inverted_cdf", "closest_observation"]
RULES = ["auto", "fd", "doane", "scott", "rice", "sturges", "sqrt"]

test_skipping_nan = like_numpy(
    """
    np.nansum(choose(a, x), axes, keepdims=flag), np.nansum(x, where=mask_, initial=2)
    np.nanprod(x / 50, axes, keepdims=flag), np.nancumprod(np.sign(x), axis), np.nancumsum(x)
    np.nanmin(a, axes, keepdims=flag), np.nanmax(x, axes)
    np.nanargmin(choose(a, x), choose(axis, None), keepdims=flag), np.nanargmax(a)
    np.nanmean(choose(a, x), axes, keepdims=flag), np.nanmean(x, axis, where=mask)
    np.nanvar(choose(a, x), axes, ddof=k % 2, keepdims=flag), np.nanstd(x, axes, where=mask_)
    o = new(np.zeros(x.shape[1:])); np.nanstd(x.astype(float), 0, float, o); o[None]
    np.std(f, axis, mean=f.max(axis, keepdims=True), correction=1)
    """,
    dtypes="dlfD?B",
    distributed=True,
    tolerance=300,
)

test_quantiles = like_numpy(
    f"""
    np.median(a, axes, keepdims=flag), np.nanmedian(x, axes, keepdims=flag), np.median(v)
    np.quantile(f, choose(0.3, 1, [0, 0.5, 0.25, 1]), axes, method=choose(*{METHODS}))
    np.quantile(np.resize(f, 8 * n), np.arange(17) / 16, method=choose(*{METHODS}))
    np.percentile(a.real, choose(50, 101, [[10], [99.5]]), axes, keepdims=flag)
    np.nanpercentile(x.astype(float), choose(25, [0, 75]), axes)
    np.nanquantile(x, 0.4, axes, method=choose("nearest", "linear"))
    np.quantile(f, [0, 0.4, 1], axis, method="inverted_cdf", weights=choose(small_, line_) + 1)
    np.nanquantile(x, 0.3, method="inverted_cdf", weights=small_ + (k > 0))
    """,
    5,
    dtypes="dlfDh",
    tolerance=100,
)

test_histograms = like_numpy(
    f"""
    np.histogram(a, choose(4, 0, [-3, 0, 0.5, 9]), choose(None, (-2, 3)), flag, choose(None, f_))
    np.histogram(choose(f, small), choose(*{RULES}), choose(None, (0, 2)))
    np.histogram_bin_edges(f, choose(5, 5, 5, np.sort(line)))
    np.bincount(choose(line, line, picks, v), minlength=k + 2), np.bincount(line_, line / 2)
    np.histogram2d(a.ravel(), f_.ravel(), choose(3, (2, 4), [-1, 0, 1, 2]), density=flag)
    h, e = np.histogramdd(m[:, :3], 2, weights=choose(None, m[:, :1].sum(1))); h, *e
    np.histogramdd([line, line_ / 2], [2, [0, 1, 4]], [(0, 2), None])[0]
    """,
    tiny=TINY_BOUNDS | {(_histograms, "LARGEST_TABLE"): 3},
    dtypes="dlfB",
    tolerance=100,
)

test_moments = like_numpy(
    """
    np.ptp(a, axes, keepdims=flag), np.apply_over_axes(np.sum, small, [0, axis])
    choose(np.add, np.maximum).reduceat(a, choose(line_, np.sort(picks_ % 2), [0], []), axis)
    np.average(np.resize(a, (3, 4)), choose(0, None), returned=flag, keepdims=k > 0)
    np.average(a[None], choose(0, 1), a[None] * 0 + 2, flag), np.average(f, axis, np.arange(n) + 1)
    np.cov(choose(m, v), rowvar=flag, ddof=choose(None, 0, 2))
    np.cov(line, line_ * 1j, bias=flag, fweights=np.arange(n) + 1, aweights=choose(None, line + 1))
    np.corrcoef(np.resize(f + 1, (3, 5)) + np.eye(3, 5), rowvar=flag), np.corrcoef(xp.arange(5))
    t = xp.arange(n + 5) / 4; np.polyfit(t, np.sin(t), k % 3, full=flag, w=choose(None, t + 1))
    t = xp.arange(n + 5.0); np.polyfit(t, np.sin(t[:, None] + [1, 2]), 2, cov=choose(1, "unscaled"))
    """,
    dtypes="dlfD?",
    tolerance=10_000,
)


def test_stones_rule():
    values = np.random.default_rng(2).standard_normal(50)
    edges = np.histogram_bin_edges(ga.asarray(values), "stone")
    np.testing.assert_array_equal(edges, np.histogram_bin_edges(values, "stone"))


@pytest.mark.parametrize("function", [np.nanmedian, np.nanmean, np.nanmax, np.nanstd])
def test_every_rank_is_warned_of_a_slice_without_values(function):
    a = ga.ones((9, 4))
    a[-1] = np.nan
    with pytest.warns(RuntimeWarning, match="slice") as caught:
        function(a, axis=1)
    assert caught[0].filename == __file__
