"""Views share their base's memory, work as any operand, and no write to one vanishes."""

import operator

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import (
    LAST,
    assert_like_numpy,
    assert_same,
    broadcastable,
    examples,
    layouts,
    outcome,
    random_index,
    random_values,
)

LINES = """
a[1:-1] += 1
a[3, 4] += 1
a[1:-1, 1:-1] = (a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]) / 4
a[1:] = a[:-1]
a[:, [0, 1]] = a[:, [1, 0]]
a[a > 1] -= 3
a[a[:, 0] > 1] = a[0].copy()
a[a[:, 0] > 1, 2:] *= 2
a[0][1] = 1
a[:, 0].fill(1)
np.add(a[1:], 1, out=a[1:])
for row in a[:3]: row += 1
a.T[0] = 1
a.reshape(-1)[::5] = 1
a.T.reshape(-1)[::5] = 1
a[::2].ravel()[:] = 1
np.copyto(a[:2], 1.0)
b = xp.asarray(a[2:]); b += 1
b = xp.array(a); b += 1
b = a.astype(float, copy=False); b += 1
b = a.conj(); b += 1
z = a + 1j; z.real[:] = 1; z.imag *= a; a[...] = z.real + z.imag
z = a + 1j; np.add.at(z.imag, ([0, 0], 1), 2); z.real[z.imag > 1] = 7; a[...] = z.real
np.add.at(a, (xp.arange(len(a) * 3) % 7, 2), 1.0)
np.negative.at(a, [1, 1, 2])
a[xp.arange(len(a)) % 5] = a[::-1].copy()
a[1:].sum(0, out=a[0])
a.cumsum(0, out=a)
np.cumsum(a[:-1], 1, out=a[1:])
np.cumsum(a.T, out=a.reshape(-1))
np.cumsum(a > 0, 0, out=a[::-1])
q = a[:, [0, 3]]; q.T.ravel()[0] = 9; a[:, :2] = q
a[0] = np.lcm.reduce(a[1:2].astype(int))
np.matmul(a[:9].T, a[1:10], out=a[:9])
a[:9] = np.linalg.solve(a[:9].T + 50 * xp.eye(9), a[9:18]).astype("f")
""".strip().splitlines()


@pytest.mark.parametrize("line", LINES)
def test_lines_of_numpy(line):
    for rows, layout in (20, {"block": (3, 2)}), (20, {"split": 1}), (30_001, {}):
        model = random_values((rows, 9), float)
        a = ga.asarray(model, **layout)
        exec(line, {"a": model, "np": np, "xp": np})
        exec(line, {"a": a, "np": np, "xp": ga})
        assert_same(a, model, tolerance=1e9 if "solve" in line else 0)


def test_one_rank_alone_makes_and_reads_views():
    model = random_values((6, 4, 5), complex)
    a = ga.asarray(model)
    for view in (
        lambda x: x[1:, ::-2].T.imag,
        lambda x: np.broadcast_to(x[2].diagonal(1), (3, 4)),
        lambda x: np.moveaxis(x.reshape(3, 8, 5), 0, -1)[None].squeeze(),
    ):
        if ga.rank() == LAST:
            assert view(a).base is a
            assert_same(view(a), view(model), distributed=True)
            assert repr(view(a)).endswith(np.array2string(view(model), separator=", "))
            assert view(a)._repr_html_()


def test_a_view_keeps_its_base_alive():
    view = (ga.arange(1000) + 1)[::2]
    for _ in range(3):
        ga.zeros(1000, int) + 1
    ga.sync()
    assert_same(view, np.arange(1, 1001, 2))
    view.base.redistribute(block=7)
    assert_same(view + 0, np.arange(1, 1001, 2))
    view.base.close()
    with pytest.raises(ValueError, match="closed"):
        view[0]


def test_no_write_vanishes():
    a = ga.ones((4, 4), int)
    for frozen in (
        np.asarray(a),
        np.asarray(a, float),
        a.diagonal(),
        a.imag,
        np.broadcast_to(a, (4, 4)),
    ):
        with pytest.raises(ValueError, match="read-only"):
            frozen[0] = 2
        with pytest.raises(ValueError, match="read-only"):
            frozen += 1
    for write in (
        lambda x: x.put(0, 2),
        lambda x: x.read_inc(0),
        lambda x: x.atomic[0].add(1),
        lambda x: np.add.at(x, [0], 1),
    ):
        with pytest.raises(ValueError, match="read-only"):
            write(a.diagonal())
    np.array(a)[0] = 2
    with pytest.raises(ValueError):
        np.array(a, copy=False) if np.__version__ >= "2" else a.__array__(copy=False)
    with pytest.raises(ValueError, match="avoid"):
        a.T.reshape(-1, copy=False)
    assert a.sum() == 16


def test_a_numpy_output_gets_the_whole_result():
    model = random_values((7, 3), float)

    def run(a):
        total, low, kept, bins = np.ones((7, 3)), np.zeros(3, "f"), np.ones((7, 3)), np.zeros(4)
        before = total
        total += a
        a.min(0, out=low)
        np.negative(a, out=kept, where=a > 0)
        np.add.at(bins, abs(a).astype(int), a)
        assert total is before
        product = np.matmul(a.T, a, out=np.empty((3, 3)))
        np.copyto(product[0], a[0])
        return total, low, kept, bins, product

    assert_like_numpy(run, [ga.asarray(model)], [model], distributed=False)


def test_elements_of_a_view_are_those_of_its_base():
    a = ga.zeros((4, 6), int)
    view = a.T[::-2]
    view.read_inc((0, 1), 5)
    view.atomic[[1, 1], 3].add(1)
    view.acc(np.s_[2, [0, 0]], 3)
    ga.sync()
    assert [a[1, 5], a[3, 3], a[0, 1], a.sum()] == [n * ga.size() for n in (5, 2, 6, 13)]
    assert view.owner((0, 3)) == a.owner((3, 5))


def test_the_local_part_of_a_view():
    a = ga.zeros((9, 4), split=0)
    for view in a[1:], a.T, a.reshape(-1), a[8:], a[:, 1]:
        view.local += 1
        assert view.local.shape == view.onesided[view.local_slices].shape
    ga.sync()
    assert_same(a, np.add.outer([2, 3, 3, 3, 3, 3, 3, 3, 4], [0.0, 1, 0, 0]))


def test_what_needs_a_whole_array_says_so():
    a = ga.zeros((4, 4), ghosts=1)
    assert a[...].handle == a.handle
    for name in "handle", "cuts", "local_with_ghosts", "boundary":
        with pytest.raises(ValueError, match="whole array"):
            getattr(a[1:], name)
    for name in "update_ghosts", "redistribute", "get_async":
        with pytest.raises(ValueError, match="whole array"):
            operator.methodcaller(name)(a.T)


def test_views_in_files(folder):
    model = random_values((6, 5), complex)
    a, b = ga.asarray(model), ga.zeros((6, 6))
    ga.save(folder / "a.npy", a.T[1:].real)
    assert_same(np.load(folder / "a.npy"), model.T[1:].real)
    ga.checkpoint(folder / "run", {"part": a.imag.T})
    ga.restore(folder / "run", into={"part": b[1:]})
    assert_same(b[1:], model.imag.T)


@examples(10)
def test_apply(draw):
    model = random_values((draw(st.sampled_from([5, 9000])), 7), float)
    a = ga.asarray(model, **draw(layouts(model.shape) if len(model) == 5 else st.just({})))
    sizes = []

    def formula(x, y, scale):
        sizes.append(x.size)
        return y, scale * x - y

    swapped, result = ga.apply(formula, a[1:], a[:-1], 2)
    expected = model[:-1].copy(), 2 * model[1:] - model[:-1]
    assert_same((swapped, result), expected, distributed=True)
    ga.apply(formula, result, swapped, 2, out=(result, swapped))
    assert_same((result, swapped), formula(expected[1], expected[0], 2))
    assert max(sizes[:-1]) <= 1 << 14
    assert ga.apply(np.subtract, a[:-1], model[0], out=a[1:]).base is a
    assert_same(a[1:], model[:-1] - model[0])


def test_garray_stands_in_for_numpy():
    def script(np):
        x = np.arange(12, dtype=np.float32)[:, np.newaxis] * np.pi
        return np.where(x > 3, np.floor(x), np.inf).min(axis=1), np.sum(np.array([1, 2]))

    assert_like_numpy(script, [ga], [np], distributed=True)
    assert ga.set_printoptions is np.set_printoptions
    assert not hasattr(ga, "nonsense")


def axes_in_memory(x):
    strides = x._strides if isinstance(x, ga.Array) else x.strides
    moving = [axis for axis, n in enumerate(x.shape) if n > 1 and x.size]
    return sorted(moving, key=lambda axis: -strides[axis])


@examples(150)
def test_results_lie_in_memory_as_those_of_numpy(draw):
    """That decides whether a write through their `ravel` or `reshape` reaches them."""
    shape = tuple(draw(st.lists(st.integers(1, 4), min_size=2, max_size=4)))

    def scrambled():
        order, small = draw(st.permutations(range(len(shape)))), draw(broadcastable(shape))
        small = (1,) * (len(shape) - len(small)) + small
        steps = tuple(slice(None, None, draw(st.sampled_from([1, 1, -1]))) for _ in shape)
        stored = random_values([small[axis] for axis in order], int, 1)
        return [
            np.broadcast_to(x.transpose(np.argsort(order))[steps], shape)
            for x in (ga.asarray(stored), stored)
        ]

    (a, a_model), (b, b_model) = scrambled(), scrambled()
    index, order = random_index(shape, draw(st.integers(0, 1 << 20))), draw(st.sampled_from("CFK"))
    items = index if isinstance(index, tuple) else (index,)
    if len(shape) + sum(x is None or isinstance(x, bool | np.bool_) for x in items) > 7:
        index = [0]  # the limit on axes counts each None, True and False
    for make in (
        lambda xp, x, y: x[index] if x is a_model or a._view(index) is None else None,
        lambda xp, x, y: x[:, np.argsort(np.zeros((2, 3))).T % shape[1]],
        lambda xp, x, y: x[:, np.arange(shape[1]) != 1],
        lambda xp, x, y: x + y,
        lambda xp, x, y: x * b_model,
        lambda xp, x, y: -x,
        lambda xp, x, y: x.copy(order),
        lambda xp, x, y: x.astype(float),
        lambda xp, x, y: x.ravel("K"),
        lambda xp, x, y: np.full_like(x, 2, order=order),
        lambda xp, x, y: np.zeros_like(x, shape=shape[::-1]),
        lambda xp, x, y: xp.ones(shape, int, order.replace("K", "F")),
        lambda xp, x, y: xp.full(shape, np.arange(shape[-1]), order="F"),
    ):
        expected = outcome(make, np, a_model, b_model)
        possible = isinstance(expected, np.ndarray) and expected.ndim <= 7
        if possible and (result := make(ga, a, b)) is not None:
            assert_same(result, expected)
            assert axes_in_memory(result) == axes_in_memory(expected), make


@examples(100)
def test_an_axis_of_one_keeps_its_place_in_memory_when_it_grows(draw):
    shape = tuple(draw(st.lists(st.integers(1, 3), min_size=2, max_size=4)))
    axes, order = draw(st.permutations(range(len(shape)))), draw(st.sampled_from("KKA"))
    slices = [np.s_[:], np.s_[:1], np.s_[::2], np.s_[::-1], np.s_[:1:3]]
    index = tuple(draw(st.sampled_from(slices)) for _ in shape)
    grown = (2,) * (len(shape) + draw(st.sampled_from([0, 0, 1])))
    result, expected = (
        np.zeros_like(xp.ones(shape)[index].transpose(axes), order=order, shape=grown)
        for xp in (ga, np)
    )
    assert axes_in_memory(result) == axes_in_memory(expected)


def test_the_order_of_a_numpy_operand_may_differ_between_ranks():
    values = np.arange(12).reshape(3, 4)
    result = ga.arange(4) + (np.asfortranarray(values) if ga.rank() == LAST else values)
    assert_same(result + 0, values + np.arange(4))


def test_text_is_that_of_numpy():
    for model in (
        np.arange(5.0),
        random_values((40, 3, 50), complex),
        np.array(1.5),
        np.ones((0, 2)),
    ):
        assert (str(ga.asarray(model)), f"{ga.asarray(model).T}") == (str(model), f"{model.T}")
