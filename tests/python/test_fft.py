"""garray.fft gives NumPy's values, types and errors."""

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import assert_like_numpy, assert_same, examples, layouts, pair, random_values, shapes

ROUNDING = 2000  # in units of the type's epsilon
norms = st.sampled_from([None, "ortho", "forward", "backward"])
lengths = st.sampled_from([None, None, None, 4, 7, 1, 12, 0, -1])
types = st.sampled_from("dDfFlb?gG")


def check(function, a, model):
    assert_like_numpy(function, [a], [model], distributed=True, tolerance=ROUNDING)
    assert_same(a, model)


@examples(40)
def test_along_one_axis(draw):
    model, a = pair(draw, draw(shapes(min_side=1)), draw(types))
    name = draw(st.sampled_from(["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]))
    options = draw(lengths), draw(st.integers(-model.ndim, model.ndim - 1)), draw(norms)
    check(lambda x: getattr(np.fft, name)(x, *options), a, model)


@examples(40)
def test_along_several_axes(draw):
    model, a = pair(draw, draw(shapes(min_side=1, max_dims=4)), draw(types))
    name = draw(st.sampled_from(["fft", "ifft", "rfft", "irfft"])) + draw(st.sampled_from("nn2"))
    axes = draw(st.permutations(range(model.ndim)))[: draw(st.integers(1, 4))]
    s = [draw(lengths) or 3 for _ in axes]
    options = draw(st.sampled_from([{}, {"axes": axes}, {"axes": axes, "s": s}]))
    norm = draw(norms)
    check(lambda x: getattr(np.fft, name)(x.T if s[0] == 4 else x, norm=norm, **options), a, model)


@examples(40)
def test_lines_that_ranks_share(draw):
    """With a low limit, small lengths take the paths of long ones: even, odd and prime."""
    n = draw(st.sampled_from([64, 60, 63, 45, 49, 70, 53, 106, 9, 81, 100]))
    shape = draw(st.sampled_from([(n,), (n,), (2, n), (n + 5,), (n // 3,)]))
    model, a = pair(draw, shape, draw(types))
    name, norm = draw(st.sampled_from(["fft", "ifft", "rfft", "irfft"])), draw(norms)
    step = draw(st.sampled_from([1, 1, -1]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ga._long_fft, "LONG", 16)
        check(lambda x: getattr(np.fft, name)(x[..., ::step], n, norm=norm), a, model)


@pytest.mark.parametrize("shape", [(70_000,), (65_537,), (300, 260), (20, 70, 50), (0, 5)])
def test_arrays_of_several_pieces(shape):
    model = random_values(shape, float)
    axes = range(len(shape)) if model.size else [1]
    spectrum = ga.fft.rfftn(ga.asarray(model), axes=axes)
    np.testing.assert_allclose(spectrum, np.fft.rfftn(model, axes=axes), atol=1e-9)
    back = ga.fft.irfftn(spectrum, shape[-len(axes) :], axes)
    np.testing.assert_allclose(back, model, atol=1e-12)


@examples(8)
def test_frequencies_and_shifts(draw):
    n = draw(st.integers(1, 20))
    assert_same(ga.fft.fftfreq(n, 0.3, **draw(layouts((n,)))), np.fft.fftfreq(n, 0.3))
    assert_same(ga.fft.rfftfreq(n, 0.3), np.fft.rfftfreq(n, 0.3))
    model, a = pair(draw)
    axes = draw(st.sampled_from([None, 0, (-1,)]))
    check(lambda x: (np.fft.fftshift(x, axes), np.fft.ifftshift(x, axes)), a, model)


def test_wrong_options():
    for transform in ga.fft.fft, ga.fft.hfft, ga.fft.irfftn:
        with pytest.raises(ValueError, match="norm"):
            transform(ga.ones(4), norm="wrong")
        with pytest.raises(IndexError):
            transform(ga.ones(4), None, 1 if transform is not ga.fft.irfftn else [1])
