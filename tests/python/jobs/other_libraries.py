"""Libraries that take distributed arrays. Each gives its usual results, and gathers nothing."""

import os
import tracemalloc
import warnings

os.environ["SCIPY_ARRAY_API"] = "1"  # before SciPy is imported

import garray as ga
import numpy as np
import sklearn
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(0)
# StandardScaler divides 0 by 0, and silences that only for NumPy's own arrays.
warnings.filterwarnings("ignore", "invalid value encountered in divide", module="sklearn")


def compare(work, *models):
    """tracemalloc sees NumPy's memory, and so every fetched copy, but no distributed array."""
    expected, arrays = work(*models), [ga.asarray(model) for model in models]
    tracemalloc.start()
    results = work(*arrays)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < models[0].nbytes / 4, (work.__name__, peak)
    for number, (ours, theirs) in enumerate(zip(results, expected, strict=True)):
        assert isinstance(ours, ga.Array) or np.size(theirs) == 1, (work.__name__, number)
        np.testing.assert_allclose(ours, theirs, atol=1e-8, err_msg=f"{work.__name__} {number}")


def learning(x, y):
    with sklearn.config_context(array_api_dispatch=isinstance(x, ga.Array)):
        scaler = StandardScaler().fit(x)
        scaled = scaler.transform(x)
        results = [scaler.mean_, scaler.scale_, scaler.inverse_transform(scaled)]
        for pca in PCA(3), PCA(0.9, svd_solver="full", whiten=True):
            results += [pca.fit_transform(x), pca.components_, pca.explained_variance_ratio_]
            results += [pca.inverse_transform(pca.transform(x))]
        ridge = Ridge(2.0, solver="svd").fit(x, y, sample_weight=abs(y))
        results += [ridge.coef_, ridge.intercept_, ridge.predict(x), ridge.score(x, y)]
        chain = make_pipeline(StandardScaler(), PCA(4), Ridge(solver="svd"))
        return [*results, chain.fit(x, y).predict(x)]


def labelled(values):
    axes = {"time": np.arange(100), "y": np.arange(80) / 2, "x": np.arange(150) * 10}
    field = xr.DataArray(values, axes, tuple(axes))
    masked = field.where(field > 0)
    results = [
        (field - field.mean("time")) / field.std("time") + np.cos(field.y),
        np.exp(field).transpose("x", ...),
        field.mean(),
        masked,
        masked.mean(["y", "x"]),
        masked.fillna(-1).max("x"),
        field.where(field.x < 700, 0),
        xr.where(field > 1, field, -field),
        field.sel(time=7, x=slice(100, 900)),
        field.sel(y=[1.5, 30], x=33, method="nearest"),
        field.sel(time=3, y=2, x=10),
    ]
    return [result.data for result in results]


def drawn(a):
    figure = Figure((2, 2))
    image, curve = figure.subplots(2)
    image.imshow(a[::8, ::8].T)
    curve.plot(a[0], a[1])
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return bytes(canvas.buffer_rgba())


samples = rng.standard_normal((100_000, 12)) * np.arange(1, 13) + 5
compare(learning, samples, samples @ rng.random(12) + rng.random(len(samples)))
compare(labelled, rng.standard_normal((100, 80, 150)))
picture = rng.random((160, 240))
spread = ga.asarray(picture)
if ga.rank() == ga.size() - 1:  # the others have gone on to the end
    assert drawn(spread) == drawn(picture)
