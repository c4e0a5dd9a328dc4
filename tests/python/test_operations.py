"""Whole-array operations give NumPy's values, types and errors."""

import operator

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import (
    assert_like_numpy,
    assert_same,
    broadcastable,
    examples,
    layouts,
    local,
    pair,
    random_values,
    shapes,
)

UFUNCS = sorted(
    {f for f in vars(np).values() if isinstance(f, np.ufunc) and not f.signature} - {np.isnat},
    key=repr,
)
OPERATORS = "add sub mul truediv floordiv mod lshift rshift and_ or_ xor lt le eq ne gt ge"
REDUCTIONS = "sum min max mean argmin argmax prod any all var std"
IN_PLACE = "iadd isub imul itruediv ifloordiv imod ipow ilshift irshift iand ior ixor"


def operand(draw, shape):
    """A distributed array, a NumPy one or a number, that broadcasts to the shape."""
    kind, part = draw(st.sampled_from("ddln")), draw(broadcastable(shape))
    if kind == "d" and part:
        return pair(draw, part)
    value = draw(st.sampled_from([2, -1, 0.5, 1j, True, 300])) if kind == "n" else local(draw, part)
    return value, value


def check(function, pairs, **options):
    theirs, ours = zip(*pairs, strict=True)
    assert_like_numpy(function, ours, theirs, distributed=True, **options)


@examples(40)
def test_ufuncs(draw):
    ufunc, first = draw(st.sampled_from(UFUNCS)), pair(draw)
    pairs = [first, *(operand(draw, first[0].shape) for _ in range(ufunc.nin - 1))]
    check(ufunc, draw(st.permutations(pairs)), tolerance=8)


@examples(30)
def test_operators(draw):
    pairs = [first := pair(draw), operand(draw, first[0].shape)]
    check(getattr(operator, draw(st.sampled_from(OPERATORS.split()))), pairs[:: draw(signs)])
    check(draw(st.sampled_from([operator.neg, operator.pos, abs, operator.invert])), [first])
    check(getattr(operator, draw(st.sampled_from(IN_PLACE.split()))), pairs, tolerance=8)


signs = st.sampled_from([1, -1])


@examples(10)
def test_outputs_and_masks_in_other_layouts(draw):
    shape = draw(shapes())
    pairs = [pair(draw, shape, dtype) for dtype in "dddd?"]
    check(lambda a, b, q, r, mask: np.divmod(a, b, out=(q, r), where=mask), pairs)
    check(lambda a, b, q, r, mask: np.add(a, b, out=b, dtype=np.float32), pairs)
    check(lambda a, b, q, r, mask: (np.copyto(q, a, where=mask), q)[1], pairs)


def test_a_masked_copy_leaves_the_rest_exact():
    a = ga.full(6, 2**62 + 1)
    np.copyto(a, np.arange(6.0), "unsafe", where=ga.arange(6) < 2)
    assert list(a) == [0, 1] + [2**62 + 1] * 4


def test_a_product_of_numpy_arrays_lies_on_the_world():
    model = random_values((3, 3), float)
    assert_same(ga.linalg.matmul(model, model), model @ model, distributed=True)


def test_operands_that_stretch_each_other():
    column, row = random_values((6, 1), int), random_values((2, 1, 5), float)
    assert_same(ga.asarray(column) * ga.asarray(row), column * row, distributed=True)


@examples(50)
def test_reductions(draw):
    model, a = pair(draw)
    name = draw(st.sampled_from(REDUCTIONS.split()))
    axis = st.none() | st.integers(-a.ndim, a.ndim - 1)
    if not name.startswith("arg"):
        axis |= st.lists(st.integers(0, a.ndim), max_size=a.ndim).map(tuple)
    options = {"axis": draw(axis), "keepdims": draw(st.booleans())}
    if name == "prod":  # keeps products in range
        model, a = model != 0, a != 0
    if name in ("var", "std") and model.dtype == np.float16:
        return
    function = draw(st.sampled_from([getattr(np, name), lambda x, **kw: getattr(x, name)(**kw)]))
    check(lambda x: function(x, **options), [(model, a)], tolerance=64)


@examples(10)
def test_the_first_nan_is_the_extreme(draw):
    model = local(draw, draw(shapes(min_side=2)), draw(st.sampled_from("dfD")))
    model[local(draw, model.shape, int) == 3] = np.nan
    both = [(model, ga.asarray(model, **draw(layouts(model.shape))))]
    for axis in None, 0, -1:
        check(lambda x: (x.argmin(axis), x.argmax(axis), x.real.max(axis)), both)  # noqa: B023


@pytest.mark.parametrize(
    "expression",
    [
        "a.sum(0, np.int8), a.sum(initial=5), a.max(1, initial=2), a.var(1, ddof=1)",
        "a.sum(where=a > 0), a.min(0, where=a > 0, initial=9), np.count_nonzero(a, axis=0)",
        "a.sum(0, out=np.zeros_like(a, shape=5)), np.add.reduce(a), np.hypot.reduce(a, 1)",
        "(a / 2).sum(0, out=a[0].astype(int)), (a / 2).cumsum(1, out=a.astype(int))",
        "(a + 1e9 * (-1) ** np.arange(5))[:, :4].sum(1, out=a[:, 0].astype('f'))",
        "a.astype('f')[:3].mean(0, out=a[0] * 0)",
        "a.clip(-1, 2), a.T.clip(max=0), (a / 7).round(2), a.round(out=a * 0), a + a.tolist()",
        "a.reshape(2, 2, 5).T.sum(1).ravel('K'), a.reshape(2, 2, 5).T.var(1).ravel('K')",
        "a.mean(where=np.True_), a.var(0, where=np.True_)",
        "np.where(a > 0, a, -1), np.clip(a, -1, 2), np.clip(a, None, 0), np.round(a / 7, 2)",
        "np.isclose(a, 1), np.allclose(a, a + 1e-12), np.array_equal(a, a + 1), a ** 2, 2 ** a",
        "np.swapaxes(a, 0, 1), np.moveaxis(np.expand_dims(a, 0), 0, 2), np.ravel(a)",
        "np.squeeze(a.reshape(1, -1)), (a * 1j).imag, (a + 1j).conj(), np.real(a), np.copy(a)",
        "np.dot(a, a.T), np.dot(a, 2), a.T.dot(a[:, 0]), divmod(a, 2)[1]",
        "a.ravel('f'), a.reshape(2, 10, order='f'), a.ravel('K'), np.size(a=a)",
        "np.dot(a.astype(np.int8), 100), np.dot(0.1, a.astype(np.float32))",
        "np.copyto(a, np.ones((2, 4, 5)))",
        "np.copyto(a, 1j)",
        "np.cumsum(a), a.cumprod(0), (a > 0).cumsum(1), np.minimum.accumulate(a.T), np.where(a)",
        "np.logical_or.accumulate(a > 1, 1), a.astype('e').cumsum(1), np.flatnonzero(a.T)",
        "a.mean(where=a > 0), a.std(1, where=a != 3), a.mean(0, where=[True] * 5), a.T.var(0)",
        "np.fmax.reduce(a), np.bitwise_and.reduce(a > -3, 1), np.gcd.reduce(a.astype(int), None)",
        "a[np.ix_(a[:, 0] > -9, [4, 0])], a[a.argmin(0), [0, 1, 2, 3, 4]], a[:, a[0] > 0]",
        "a[1, 2, ...] + 1, a[1, 2, ...].sum(), a[1, 2, ...].copy(), float(a[1, 2, ...])",
        "a[:2] @ a[1:].T, a.T[::2] @ a[:, ::-1], a[:, 1] @ a, a[0] @ a[1], a[:, None] @ a[0]",
        "a.reshape(2, 1, 1, 1, 1, 2, 5) @ a.T, a.T.copy('F').ravel('K'), a.T.flatten('A')",
        "a.min(where=a > 0)",
        "a.sum(2)",
        "a.argmax((0, 1))",
        "a.astype(np.int8, casting='safe')",
        "a + np.ones(4)",
        "a @ a",
        "a @ 2",
        "a.reshape(3, 3)",
        "a.transpose(0, 0)",
    ],
)
def test_expressions(expression):
    model = random_values((4, 5), float)
    check(lambda a: eval(expression), [(model, ga.asarray(model))], tolerance=8)


@examples(25)
def test_shapes_and_types(draw):
    model, a = pair(draw, draw(shapes(max_dims=4)))
    axes = draw(st.permutations(range(a.ndim)))
    shape = draw(st.permutations([*a.shape, 1]))[draw(st.integers(0, a.ndim)) :]
    shape = (-1, *shape[1:]) if model.size else (0, 3)
    order, dtype = draw(st.sampled_from("CF")), draw(st.sampled_from("?dlFe"))
    check(lambda x: (x.T, x.transpose(axes), x.copy(), x.astype(dtype)), [(model, a)])
    check(lambda x: x.reshape(shape, order=order), [(model, a)])


@examples(25)
def test_products(draw):
    rows, depth, columns = (draw(st.sampled_from([4, 7, 1, 3, 0])) for _ in range(3))
    left = draw(st.sampled_from([(rows, depth), (depth,), (2, rows, depth), (3, 1, rows, depth)]))
    right = draw(st.sampled_from([(depth, columns), (depth,), (2, depth, columns)]))
    pairs = [
        first := pair(draw, left),
        pair(draw, right, draw(st.sampled_from([first[0].dtype, None]))),
    ]
    if side := draw(st.integers(0, 2)):
        pairs[side - 1] = (pairs[side - 1][0],) * 2
    check(operator.matmul, pairs)


def test_arrays_of_many_pieces():
    model = random_values((1500, 1500 if ga.size() < 3 else 200), np.int8)
    a, b = ga.asarray(model, split=0), ga.asarray(model, split=1, ghosts=1)
    assert_same(a - b * ga.asarray(model[0]), model - model * model[0])
    for axis in None, 0, 1:
        assert_same((a.sum(axis), b.argmax(axis)), (model.sum(axis), model.argmax(axis)))
    assert_same(a.T @ a[:, :2], model.T @ model[:, :2])


def test_an_operand_may_be_a_view_of_the_output():
    a = ga.asarray(model := random_values((6, 4), float), ranks=[0])
    a += a.local[0] if ga.rank() == 0 else model[0]
    a[1:] = a.local[:-1] if ga.rank() == 0 else (model + model[0])[:-1]
    assert_same(a, (model + model[0])[[0, 0, 1, 2, 3, 4]])


@pytest.mark.parametrize(
    "expression",
    ["np.is_busday(a)", "np.subtract.reduce(a)",
     "np.subtract.accumulate(a)",
     "np.sum(np.ones((2, 3)), 0, out=a)", "a + np.ma.ones(3)", "a + np.ones(3, object)",
     "a + [a, a]"],
)  # fmt: skip
def test_what_is_unsupported_raises(expression):
    with pytest.raises(TypeError):
        eval(expression, {"np": np, "ga": ga, "a": ga.ones(3)})


@pytest.mark.parametrize("dtype", [bool, np.int8, np.float32, complex])
@pytest.mark.parametrize("operate", [operator.pow, operator.ipow, operator.eq, operator.ne])
def test_operators_that_treat_scalars_in_their_own_way(dtype, operate):
    for scalar in (2, 0.5, -1, "text"):
        model = np.arange(1, 8).astype(dtype)
        assert_like_numpy(operate, [ga.asarray(model), scalar], [model, scalar])


class OwnUfuncs:
    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return "deferred"


class Metres(OwnUfuncs, np.ndarray):
    pass


class Seconds(OwnUfuncs, float):
    pass


@pytest.mark.parametrize("other", [OwnUfuncs(), np.ones(3).view(Metres), Seconds(2)])
def test_an_operand_with_ufuncs_of_its_own_decides(other):
    a = ga.ones(3)
    for name in ["add", "mul", "truediv", "pow", "eq", "ne", "lt", "matmul", "iadd", "ipow"]:
        assert getattr(operator, name)(a, other) == "deferred"
    assert np.hypot(a, other) == np.add(a, 1, out=(other,)) == "deferred"
    for function in (np.isclose, np.allclose, lambda x, y: np.clip(x, 0, y)):
        with pytest.raises(TypeError, match="no implementation found"):
            function(a, other)
    assert np.asarray(a).tolist() == [1, 1, 1]


def test_a_subclass_is_deferred_to_only_where_it_overrides():
    class OwnFunctions(np.ndarray):
        def __array_function__(self, function, types, args, kwargs):
            return "deferred"

    a, other = ga.ones(3), np.ones(3).view(OwnFunctions)
    assert np.dot(a, other) == np.where(a > 0, a, other) == "deferred"
    assert np.asarray(a + other).tolist() == [2, 2, 2]
