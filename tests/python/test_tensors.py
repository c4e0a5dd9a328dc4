"""einsum and the other products, against NumPy. Elements are small integers, so all are exact."""

import math

import garray as ga
import numpy as np
import opt_einsum
import pytest
from hypothesis import strategies as st
from support import dtypes, examples, random_layout, shapes

seeds = st.integers(0, 2**31)


def numbers(shape, dtype, seed):
    random = np.random.default_rng(seed)
    values = random.integers(-1 if np.dtype(dtype).kind in "ifc" else 0, 3, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * random.integers(-1, 2, shape)
    if np.dtype(dtype).kind in "iu":  # so that narrow ones wrap around
        values = values * 37
    return np.asarray(values).astype(dtype)


def spread(values, seed, may_stay=True):
    """As an array of any layout, as a view, or left to NumPy."""
    kind = seed % 5
    if kind == 0 and may_stay:
        return values
    if kind == 1 and values.ndim:
        return ga.array(values[::-1].T.copy()).T[::-1]
    return ga.array(values, **(random_layout(values.shape, seed) if values.ndim else {}))


def operands_of(draw, all_shapes):
    dtype = draw(dtypes)
    types = [
        draw(st.sampled_from([dtype, dtype, np.dtype("?"), np.dtype("f")])) for _ in all_shapes
    ]
    values = [
        numbers(shape, kind, draw(seeds)) for shape, kind in zip(all_shapes, types, strict=True)
    ]
    distributed = draw(st.integers(0, len(values) - 1))
    return values, [spread(x, draw(seeds), at != distributed) for at, x in enumerate(values)]


def check(ours, theirs):
    assert isinstance(ours, ga.Array) == (np.ndim(theirs) > 0)
    np.testing.assert_array_equal(np.asarray(ours), theirs, strict=True)


@examples(80)
def test_einsum_of_random_formulas(draw):
    extents = {letter: draw(st.sampled_from([2, 3, 4, 1, 5, 2, 3, 0])) for letter in "abZde"}
    stack = draw(st.sampled_from([(), (), (2,), (3, 2)]))
    terms, all_shapes = [], []
    for _ in range(draw(st.sampled_from([2, 1, 3, 2, 4]))):
        term = "".join(draw(st.lists(st.sampled_from(list(extents)), max_size=4)))
        repeated = draw(st.sampled_from("-----abd"))
        shape = [1 if letter == repeated else extents[letter] for letter in term]
        if stack:
            at = draw(st.integers(0, len(term)))
            shape[at:at] = draw(st.sampled_from([stack, stack[1:], (1, *stack[1:])]))
            term = f"{term[:at]}...{term[at:]}"
        terms.append(term)
        all_shapes.append(tuple(shape))
    formula = ",".join(terms)
    if draw(st.booleans()):
        letters = draw(st.permutations([*sorted(set(formula) & set(extents))]))
        formula += " -> " + "".join(letters[: draw(st.integers(0, 4))]) + "..." * bool(stack)
    values, operands = operands_of(draw, all_shapes)
    expected = np.einsum(formula, *values)
    if expected.dtype != np.float16 or np.abs(expected).max(initial=0) < 500:
        check(np.einsum(formula, *operands, optimize=draw(st.booleans())), expected)


@examples(40)
def test_the_other_products(draw):
    name = draw(st.sampled_from(["dot", "inner", "outer", "vdot", "kron", "tensordot", "matmul"]))
    a, b, options = draw(shapes()), list(draw(shapes())), {}
    if name in ("dot", "matmul", "inner"):
        b[-1 if name == "inner" or len(b) == 1 else -2] = a[-1]
        if name == "matmul" and len(a) == len(b) == 3:
            b[0] = draw(st.sampled_from([1, a[0]]))
    elif name == "vdot":
        b = draw(st.sampled_from([a, a[::-1], (math.prod(a),)]))
    elif name == "tensordot":
        count = draw(st.integers(0, min(len(a), len(b))))
        axes = [draw(st.permutations(range(len(x))))[:count] for x in (a, b)]
        for i, j in zip(*axes, strict=True):
            b[j] = a[i]
        options = {"axes": axes}
    values, operands = operands_of(draw, [a, tuple(b)])
    function = getattr(draw(st.sampled_from([np, ga])), name)
    check(function(*operands, **options), getattr(np, name)(*values, **options))


@examples(10)
def test_trace(draw):
    (values,), (a,) = operands_of(draw, [(*draw(shapes(max_dims=2)), 4)])
    arguments = draw(st.integers(-2, 2)), *draw(st.permutations(range(values.ndim)))[:2]
    check(ga.trace(a, *arguments), np.trace(values, *arguments))


def test_a_kronecker_product_of_many_axes():
    a, b = numbers((2, 3, 2, 2), "d", 1), numbers((3, 2, 2, 3), "d", 2)
    check(np.kron(ga.array(a), ga.array(b)), np.kron(a, b))


def test_einsum_of_one_operand_is_a_view():
    a = ga.zeros((4, 4, 3))
    np.einsum("iij->ji", a)[...] = 1
    check(a, np.eye(4)[..., None] * np.ones(3))


def test_outputs_types_and_lists_of_subscripts():
    x, y = numbers((5, 6, 5), "d", 1), numbers((5, 5), "d", 2)
    a, b = ga.array(x), ga.array(y)
    expected = np.einsum("ijk,lk->lji", x, y)
    for out in (ga.empty((5, 6, 5)), np.empty((5, 6, 5)), ga.empty((5, 6, 5), "D").T):
        assert ga.einsum("ijk,lk->lji", a, b, out=out) is out
        np.testing.assert_array_equal(np.asarray(out), expected)
    check(ga.einsum(a, [0, ..., 27], b, [3, 27], [3, ..., 0]), expected)
    check(ga.einsum("ijk,lk->lji", a, b, dtype="f", casting="same_kind"), expected.astype("f"))
    check(ga.einsum(",ij", 2, b), 2 * y)
    check(ga.einsum("ijk,lk->lji", a, b, out=a), expected)
    b @= b
    check(b, y @ y)


def test_orders_of_several_operands():
    values = [numbers((3, 4, 5, 6), "d", 0), *(numbers((n, n + 1), "d", n) for n in (3, 4, 5, 6))]
    formula, operands = "pqrs,pi,qj,rk,sl->ijkl", [ga.array(x) for x in values]
    expected = np.einsum(formula, *values, optimize=True)
    path = np.einsum_path(formula, *operands, optimize="optimal")[0]
    for optimize in (path, ["einsum_path", (0, 1, 2, 3, 4)], "optimal"):
        check(ga.einsum(formula, *operands, optimize=optimize), expected)
    check(opt_einsum.contract(formula, *operands), expected)
    check(
        opt_einsum.contract("pqrs,pi,pj->", *operands[:2], values[1]),
        np.einsum("pqrs,pi,pj->", *values[:2], values[1]),
    )


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda a: ga.einsum("ij,jk", a, a),
            ValueError,
            "'j' has the extent 4 on axis 1 of operand 0",
        ),
        (lambda a: ga.einsum("ii", a), ValueError, "'i' has the extent 3 on axis 0"),
        (lambda a: ga.einsum("ij->k", a), ValueError, "'k'"),
        (lambda a: ga.einsum("i2", a), ValueError, "'2'"),
        (lambda a: ga.einsum("ij->i", a, out=ga.zeros(4)), ValueError, "shape"),
        (lambda a: ga.einsum("ij->i", a, out=ga.zeros(3, int)), TypeError, "cast"),
        (lambda a: ga.tensordot(a, a, 1), ValueError, "not aligned"),
        (lambda a: ga.vdot(a, a[1:]), ValueError, "12 and 8"),
    ],
)
def test_wrong_calls_name_their_cause(call, error, words):
    with pytest.raises(error, match=words):
        call(ga.ones((3, 4)))


def test_block_sparse_operands():
    random = np.random.default_rng(5)
    patterns = random.random((2, 3, 3, 3)) < 0.3
    masks = [np.kron(x, np.ones((2, 3, 2), int)) for x in patterns]
    values = [numbers(mask.shape, "d", 1) * mask for mask in masks]
    a, b = (ga.array(x, tiles=(2, 3, 2), present=p) for x, p in zip(values, patterns, strict=True))
    formula = "ikp,jkp->pji"
    check(ga.einsum(formula, a, b), np.einsum(formula, *values))
    out = ga.zeros_for_einsum(formula, a, b)
    np.testing.assert_array_equal(out.owners >= 0, np.einsum(formula, *patterns))
    check(ga.einsum(formula, a, b, out=out), np.einsum(formula, *values))
    with pytest.raises(IndexError, match="absent"):
        ga.einsum(formula, ga.ones(a.shape), ga.ones(b.shape), out=out)
    check(out, np.einsum(formula, *values))


def test_zeros_for_operands_of_any_kind():
    x, y = np.kron(np.eye(2, dtype="f"), np.ones((2, 3), "f")), numbers((6, 5), "D", 1)
    a = ga.array(x, tiles=(2, 3), present=[[1, 0], [0, 1]])[::-1]
    for b in (y, ga.array(y)):
        check(ga.einsum("ij,jk", a, b, out=ga.zeros_for_einsum("ij,jk", a, b)), x[::-1] @ y)


def test_an_empty_sum_is_zero_whatever_its_factor():
    check(ga.einsum("i,j->i", ga.full(2, np.inf), ga.ones(0)), np.zeros(2))


@examples(25)
def test_views_of_block_sparse_operands(draw):
    random = np.random.default_rng(draw(seeds))

    def operand():
        present = random.random((3, 2, 2)) < 0.5
        x = numbers((6, 6, 6), "d", draw(seeds)) * np.kron(present, np.ones((2, 3, 3)))
        order, step = random.permutation(3), draw(st.sampled_from([1, -1]))
        pair = x, ga.array(x, tiles=(2, 3, 3), present=present)
        return [y.transpose(order)[::step, 1:, :5][:5] for y in pair]

    (x, a), (y, b) = operand(), operand()
    formula = draw(st.sampled_from(["ikl,lkj", "iik,jkl->lij", "ijk,kji->j", "ijk,ijk"]))
    check(ga.einsum(formula, a, b), np.einsum(formula, x, y))
