"""An output that overlaps its inputs gets NumPy's answer, mostly without a copy of an input."""

import math

import garray as ga
import numpy as np
from hypothesis import strategies as st
from support import assert_same, examples, random_layout

# The larger ones pass through the buffers in many steps, and some have rows that don't fit one.
SHAPES = [(9,), (7, 7), (5, 6, 5), (400_003,), (601, 601), (5, 70_001), (50_000, 7), (67, 67, 67)]


def numbered(draw, shape):
    model = np.arange(math.prod(shape), dtype=float).reshape(shape)
    layout = random_layout(shape, draw(st.integers(0, 1 << 20)))
    if "block" in layout and model.size > 1000:
        layout["block"] = [max(1, n // 9) for n in shape]
    return model, ga.asarray(model, **layout)


def window(rng, shape, lengths, reversing):
    box = ()
    for n, m in zip(shape, lengths, strict=True):
        start = rng.choice([0, n - m, rng.integers(n - m + 1)])
        box += (slice(start, start + m),)
    steps = tuple(slice(None, None, -1 if rng.random() < reversing else 1) for _ in shape)
    return lambda x: x[box][steps]


@examples(30)
def test_shifts(draw):
    shape = draw(st.sampled_from(SHAPES))
    rng = np.random.default_rng(draw(st.integers(0, 1 << 20)))
    lengths = [n - rng.choice([0, 1, 2, rng.integers(n // 2)]) for n in shape]
    out, first, second = (window(rng, shape, lengths, 0) for _ in range(3))
    turn = window(rng, lengths, lengths, 0.2)
    model, a = numbered(draw, shape)
    for x in a, model:
        to, y, z = (turn(view(x)).T for view in (out, first, second))
        to[...] = y
        to += z
        np.subtract(y, z, out=to, where=np.arange(lengths[0]) % 3 > 0)
        np.divmod(y.T, 7, out=(to.T, np.empty_like(to.T)))
    assert_same(a, model)


@examples(30)
def test_reversals_and_transposes(draw):
    shape = draw(st.sampled_from(SHAPES))
    rng = np.random.default_rng(draw(st.integers(0, 1 << 20)))
    axes = rng.permutation(len(shape)) if max(shape) < 2 * min(shape) else range(len(shape))
    cut = rng.choice([0, 0, 1, 2], len(shape))
    lengths = [min(shape[d], shape[list(axes).index(d)]) - cut[d] for d in range(len(shape))]
    out = window(rng, shape, [lengths[d] for d in axes], 0.3)
    source = window(rng, shape, lengths, 0.5)
    model, a = numbered(draw, shape)
    for x in a, model:
        to, y = out(x), source(x).transpose(axes)
        to[...] = y.copy() if x is model else y
        to += y
        np.negative(y, out=to, where=to > 9)
    assert_same(a, model)
