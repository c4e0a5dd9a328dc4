"""Creation, layouts, local views and ghost cells."""

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import (
    LAST,
    assert_like_numpy,
    assert_same,
    dtypes,
    examples,
    layouts,
    pair,
    random_values,
    shapes,
)


@examples(15)
def test_filled_arrays(draw):
    shape, dtype = draw(shapes()), draw(dtypes)
    layout = draw(layouts(shape))
    a = ga.full(shape, 3, dtype, **layout)
    assert_same(a, np.full(shape, 3, dtype))
    assert_same(ga.zeros(shape, dtype, **layout), np.zeros(shape, dtype))
    assert_same(ga.ones(shape, dtype, **layout), np.ones(shape, dtype))
    assert_same(ga.full_like(a, 2.5, float), np.full(shape, 2.5))
    for like in np.zeros_like(a), ga.ones_like(a), ga.empty_like(a), a.copy():
        assert (like.dtype, like.cuts, like.ghosts) == (dtype, a.cuts, a.ghosts)


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_an_array_like_another_keeps_its_order_in_memory(axes):
    def program(a):
        turned = a.transpose(axes)
        made = np.zeros_like(turned), np.full_like(turned, np.arange(turned.shape[-1]), int)
        for like in made:
            like.transpose(np.argsort(axes)).reshape(-1)[::7] = 9
        return made

    assert_like_numpy(program, [ga.ones((3, 4, 5))], [np.ones((3, 4, 5))], distributed=True)


@examples(25)
def test_arange(draw):
    numbers = st.integers(-9, 40) | st.floats(-9, 40).map(lambda x: round(x, 2))
    bounds = draw(st.lists(numbers, min_size=1, max_size=2))
    bounds += draw(st.lists(st.sampled_from([1, 3, -2, 0.1, -0.7]), max_size=len(bounds) - 1))
    dtype = draw(st.sampled_from([None, None, "f", "l", "e", "D"]))
    assert_like_numpy(lambda module: module.arange(*bounds, dtype=dtype), [ga], [np], tolerance=2)


@examples(10)
def test_eye_and_fromfunction(draw):
    rows, columns, k = draw(st.integers(0, 9)), draw(st.integers(0, 9)), draw(st.integers(-9, 9))
    layout = draw(layouts((rows, columns)))
    assert_same(ga.eye(rows, columns, k, int, **layout), np.eye(rows, columns, k, int))
    for function in (lambda i, j: 10 * i + j), np.greater:
        expected = np.fromfunction(function, (rows, columns))
        assert_same(ga.fromfunction(function, (rows, columns), **layout), expected)


def test_asarray():
    model = random_values((5, 4), ">i4")
    a = ga.asarray(model if ga.rank() == LAST else None, root=LAST, split=1)
    assert_same(a, model.astype("i4"))
    assert ga.asarray(a) is a
    assert_same(ga.asarray([[1, 2], [3, 4]], "f"), np.array([[1, 2], [3, 4]], "f"))


def test_random_arrays_depend_on_the_seed_alone():
    shape = (300, 450)
    with ga.Group([ga.rank()]) as alone:
        rng = ga.random.default_rng(7)
        expected = [np.asarray(rng.standard_normal(shape, group=alone)) for _ in range(2)]
    rng = ga.random.default_rng(7)
    assert_same(rng.standard_normal(shape, split=1), expected[0])
    assert_same(rng.normal(size=shape, block=100), expected[1])
    assert len(np.unique(expected)) == 2 * 300 * 450
    assert abs(np.std(expected) - 1) < 0.01

    dice, unit = rng.integers(1, 7, 600, np.uint8), ga.random.default_rng().uniform(2, 3, 99)
    assert (dice.min(), dice.max(), dice.dtype) == (1, 6, np.uint8)
    assert 2 <= unit.min() < unit.max() < 3


@examples(15)
def test_blocks_cover_the_array(draw):
    model, a = pair(draw, dtype=int)
    for box, block in a.local_blocks():
        assert_same(block, model[box])
        assert a.owner(tuple(side.start for side in box)) == ga.rank()
        block += 1
    ga.sync()
    assert_same(a, model + 1)


@examples(8)
def test_ghost_cells_wrap_around(draw):
    model, a = pair(draw, draw(shapes(min_side=1)))
    widths = [draw(st.integers(0, 2)) for _ in a.shape]
    a.redistribute(ghosts=widths)
    a.local = a.local * (model.dtype != bool)
    a.update_ghosts()
    padded = np.pad(model * (model.dtype != bool), [(w, w) for w in widths], "wrap")
    if a.local.size:
        box = [slice(s.start, s.stop + 2 * w) for s, w in zip(a.local_slices, widths, strict=True)]
        assert_same(a.local_with_ghosts, padded[tuple(box)])


@examples(10)
def test_boundaries(draw):
    model = random_values(draw(shapes(min_side=3)), float)
    kinds = st.sampled_from(["wrap", "reflect", "symmetric", "edge", 0, -2.5])
    boundary = tuple((draw(kinds), draw(kinds)) for _ in model.shape)
    a = ga.asarray(model, ghosts=2, boundary=boundary)
    a.set_boundary(boundary[0][0], axis=0, side="low")
    ga.zeros_like(a, boundary="edge")  # dies, and must not be taken for a result
    a = a + 0
    assert (a.boundary, ga.empty(a.shape).boundary[0]) == (boundary, ("wrap", "wrap"))
    a.update_ghosts()
    for axis, sides in enumerate(boundary):
        widths = [(2, 2) if d == axis else (0, 0) for d in range(a.ndim)]
        low, high = (
            np.pad(model, widths, side)
            if isinstance(side, str)
            else np.pad(model, widths, constant_values=side)
            for side in sides
        )
        model = np.concatenate([low.take([0, 1], axis), model, high.take([-2, -1], axis)], axis)
    if a.local.size:
        box = tuple(slice(s.start, s.stop + 4) for s in a.local_slices)
        assert_same(a.local_with_ghosts, model[box])


@pytest.mark.parametrize(
    ("error", "shape", "options"),
    [
        (ValueError, -1, {}),
        (ValueError, 3, {"boundary": "open"}),
        (ValueError, 3, {"boundary": ["edge", "edge"]}),
        (TypeError, 3, {"boundary": [[None, 1]]}),
        (ValueError, (1,) * 8, {}),
        (ValueError, 10**30, {}),
        (TypeError, 2.5, {}),
        (MemoryError, (10**7, 10**7), {}),
        (TypeError, 3, {"dtype": object}),
        (TypeError, 3, {"dtype": "U4"}),
        (TypeError, 3, {"ghost": 1}),
        (TypeError, 3, {"group": 0}),
        (TypeError, 3, {"cuts": [0]}),
        (ValueError, 3, {"cuts": [[1]]}),
        (ValueError, 3, {"split": 0, "block": 2}),
        (ValueError, 3, {"grid": [1]}),
        (ValueError, 3, {"block": 0}),
        (ValueError, 3, {"ghosts": (1, 1)}),
        (ValueError, 3, {"name": "a\0b"}),
        (ValueError, 3, {"ranks": []}),
        (IndexError, 3, {"ranks": [99]}),
        (np.exceptions.AxisError, 3, {"split": 1}),
    ],
)
def test_wrong_descriptions(error, shape, options):
    with pytest.raises(error):
        ga.zeros(shape, **options)


def test_display_is_one_sided():
    model = np.arange(6000).reshape(2, 100, 30)
    a, dealt = ga.asarray(model, name="<b>", split=1), ga.arange(10**4, block=3)
    if ga.rank() == LAST:
        title, values = repr(a).split("\n", 1)
        assert "name='<b>', shape=(2, 100, 30), dtype=int64" in title
        assert values == np.array2string(model, separator=", ")
        picture = a._repr_html_()
        assert (picture.count("<rect"), "<b>" in picture) == (ga.size(), False)
        assert dealt._repr_html_().count("<rect") == 24
    a.close()
    assert "closed" in repr(a)
    assert "closed" in a._repr_html_()


def test_every_docstring_says_who_takes_part():
    def members(owner, names):
        for name in names:
            member = getattr(owner, name)
            error = isinstance(member, type) and issubclass(member, Exception)
            if not name.startswith("_") and not error and member is not ga.world:
                yield name, member

    public = [item for m in (ga, ga.linalg, ga.random) for item in members(m, m.__all__)]
    for _, kind in [*public]:
        if isinstance(kind, type) and not issubclass(kind, tuple | dict):
            public += members(kind, dir(kind))
    for name, member in public:
        if not isinstance(member, type | type(ga)):
            assert any(
                word in member.__doc__
                for word in ("Collective", "collective", "One-sided", "Local", "local")
            ), name


def test_a_rank_without_a_block_has_no_rows():
    a = ga.ones((1, 5), split=0, ghosts=1)
    a.local *= np.arange(5)
    assert (
        a.local.shape == a.onesided[a.local_slices].shape == a.local_with_ghosts[1:-1, 1:-1].shape
    )
    assert a.sum() == 10


@pytest.mark.parametrize(
    "bounds",
    [
        {"stop": 4},
        {"stop": 4, "step": 3},
        {"start": 1, "stop": 2, "step": np.inf},
        {"stop": np.nan},
    ],
)
def test_arange_at_its_edges(bounds):
    assert_like_numpy(lambda module: module.arange(**bounds), [ga], [np])


def test_an_array_may_have_no_name():
    """xarray would adopt an empty one, and then refuse to write it to a file."""
    assert ga.ones(3).name is None
    assert ga.ones(3, name="heat").name == "heat"


def test_dates_stay_in_numpy():
    with pytest.raises(TypeError, match="booleans or numbers, not datetime64"):
        ga.arange("2020-01", "2020-03", dtype="datetime64[D]")
    days = np.arange("2020-01", "2020-03", dtype="datetime64[D]")
    assert (days[ga.arange(3)] == days[:3]).all()


def test_setflags():
    a = ga.zeros(3)
    a.setflags(write=False)
    with pytest.raises(ValueError, match="read-only"):
        a[0] = 1
    a.setflags(write=True)
    a[0] = 1
    assert a.sum() == 1
