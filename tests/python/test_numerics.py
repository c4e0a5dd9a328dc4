"""Differences, integrals, convolution and interpolation, against NumPy's."""

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import assert_like_numpy, assert_same, examples, local, pair, random_values, shapes

axes = st.sampled_from([-1, 0, 1, -2, 0, -1, 3])


def either(draw, shape, dtype=None):
    """A model, and the same as a NumPy array or a distributed one."""
    model, a = pair(draw, shape, dtype)
    return model, a if draw(st.booleans()) else model


def check(function, *pairs, tolerance=0):
    theirs, ours = zip(*pairs, strict=True)
    assert_like_numpy(function, ours, theirs, tolerance=tolerance, distributed=True)


@examples(40)
def test_differences(draw):
    a, axis, n = pair(draw), draw(axes), draw(st.integers(-1, 4))
    check(lambda x: np.diff(x, n, axis), a)
    end = either(draw, draw(st.sampled_from([(), a[0].shape])))
    check(lambda x, y: np.diff(x, n, axis, prepend=y, append=1), a, end)
    check(np.ediff1d, a)
    check(lambda x, y: np.ediff1d(x, y, [1]), a, end)


@examples(40)
def test_gradients(draw):
    a, order = pair(draw, draw(shapes(min_side=1))), draw(st.sampled_from([1, 2, 1, 2, 3]))
    axis = draw(st.sampled_from([None, 0, -1, (0, -1)]))
    check(lambda x: np.gradient(x, axis=axis, edge_order=order), a)
    check(lambda x: np.gradient(x, *[0.5, 2, 4][: x.ndim], edge_order=order), a)
    a = pair(draw, draw(shapes(min_side=2)))
    places = np.cumsum(abs(local(draw, a[0].shape[:1], int)) + 1)
    places = places, draw(st.sampled_from([np, ga])).asarray(places)
    check(lambda x, at: np.gradient(x * 1, at, axis=0, edge_order=order), a, places, tolerance=99)


@examples(40)
def test_integrals(draw):
    a, axis = pair(draw), draw(st.sampled_from([0, -1]))
    check(lambda y: np.trapezoid(y, dx=0.5, axis=axis), a)
    x = either(draw, draw(st.sampled_from([a[0].shape, (a[0].shape[axis],)])))
    check(lambda y, x: np.trapezoid(y, x, axis=axis), a, x, tolerance=99)


@examples(30)
def test_angles(draw):
    a, axis = pair(draw), draw(axes)
    period, discont = (
        draw(st.sampled_from([2 * np.pi, 4, 3, 2.0])),
        draw(st.sampled_from([None, 3])),
    )
    check(lambda z: np.angle(z, deg=axis == 0), a)
    check(lambda p: np.unwrap(p, discont, axis, period=period), a, tolerance=99)


@examples(30)
def test_cross_products(draw):
    stack = draw(shapes(max_dims=2))[: draw(st.integers(0, 2))]
    a = pair(draw, (*stack, draw(st.sampled_from([3, 3, 3, 2, 4]))))
    b = either(draw, (*stack[draw(st.integers(0, 2)) :], 3))
    check(np.cross, a, b)
    check(lambda x, y: np.cross(y, np.moveaxis(x, -1, 0), axisb=0, axisc=0), a, b)


@examples(30)
def test_functions_of_lines(draw):
    a, axis = pair(draw), draw(axes)
    function = draw(st.sampled_from([np.sum, np.sort, np.diag, lambda x: x[::2] * 0.5, np.argmax]))
    check(lambda x: np.apply_along_axis(function, axis, x), a)


@pytest.mark.skipif(ga.size() == 1, reason="needs ranks that could part")
def test_a_function_of_lines_makes_no_collective_call():
    with pytest.raises(RuntimeError, match="can't be called in the function of apply_along_axis"):
        np.apply_along_axis(lambda x: ga.array([x.min(), x.max()]), 0, ga.ones((3, 4)))


@examples(60)
def test_convolutions(draw):
    a, v = pair(draw, draw(shapes(max_dims=1))), either(draw, draw(shapes(max_dims=1)))
    mode = draw(st.sampled_from(["full", "same", "valid", "same", "wrong"]))
    for function in np.convolve, np.correlate:
        check(lambda x, y, f=function: f(x, y, mode), a, v)
        check(lambda x, y, f=function: f(y, x, mode), a, v)


@examples(40)
def test_interpolation(draw):
    x, count = pair(draw), draw(st.sampled_from([5, 2, 1, 8, 0]))
    knots = np.cumsum(abs(local(draw, (count,), float)) + 1) / 4 - 2
    knots = knots, draw(st.sampled_from([np, ga])).asarray(knots)
    options = draw(st.sampled_from([{}, {"left": -9, "right": 9}, {"period": -9.3}, {"period": 0}]))
    check(lambda *given: np.interp(*given, **options), x, knots, either(draw, (count,)))


@pytest.mark.parametrize("layout", [{}, {"block": 3}])
def test_many_pieces_and_large_tables(monkeypatch, layout):
    monkeypatch.setattr(ga._calculus, "PIECE", 9)
    monkeypatch.setattr(ga._signals, "PIECE", 16)
    monkeypatch.setattr(ga._signals, "SMALL_TABLE", 16)
    rng = np.random.default_rng(2)

    def both(model):
        return model, ga.asarray(model, **layout)

    check(lambda f: np.gradient(f, edge_order=2), both(random_values((41, 3, 37), float)))
    signal, taps = random_values((150,), float), random_values((61,), float, 1)
    for mode in "full", "same", "valid":
        check(lambda x, y, m=mode: np.correlate(x, y, m), both(signal), both(taps))
    taps[7], signal[100] = np.inf, np.nan
    check(np.convolve, both(signal), both(taps))
    check(np.unwrap, both(signal * 2), tolerance=999)

    knots, values = both(np.sort(rng.integers(900, size=513)) / 4), both(rng.random(513))
    scattered = np.r_[rng.uniform(-9, 240, 99), knots[0][::4], np.nan, np.inf]
    for x in scattered, np.linspace(-1, 9, 50), np.linspace(220, 230, 50), np.full(9, np.nan):
        check(lambda *given: np.interp(*given, left=-1), both(x), knots, values)
    assert_same(np.interp(7.3, knots[1], values[1]), np.interp(7.3, knots[0], values[0]))
    check(lambda *x: np.interp(*x, period=0.7), both(scattered), both(rng.random(513)), values)


@examples(20)
def test_running_sums_take_numpys_keywords(draw):
    a, axis = pair(draw), draw(st.none() | axes)
    dtype = draw(st.sampled_from([None, float, np.int8, complex, np.float32]))
    for function in np.cumsum, np.cumprod:
        check(lambda x, f=function: f(a=x[:2], axis=axis, dtype=dtype, out=None), a, tolerance=99)
