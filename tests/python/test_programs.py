"""Random programs of views, assignments, ufuncs and reductions give NumPy's answers.

Each step runs on a NumPy model and on the distributed array. One rank dawdles at random, so that a
read which isn't ordered with a write shows.
"""

import functools
import random
import time

import garray as ga
import hypothesis
import numpy as np
import pytest
from hypothesis import stateful
from hypothesis import strategies as st
from support import (
    SEED,
    Failed,
    assert_same,
    basic_indices,
    broadcastable,
    local,
    outcome,
    pair,
    random_index,
    settings,
    shapes,
)

TYPES = st.sampled_from("dlDh")  # in which the sums of these programs are exact
UFUNCS = st.sampled_from([np.add, np.subtract, np.maximum, np.minimum])
seeds = st.integers(0, 1 << 30)


def step(method):
    """A rule that gets a `draw`, and that fails as a test of `examples` does."""

    @functools.wraps(method, assigned=["__name__"])
    def run(self, data):
        def draw(strategy):
            drawn = data.draw(strategy)
            self.history.append(getattr(drawn, "__code__", drawn))
            return drawn

        self.history.append(method.__name__)
        try:
            method(self, draw)
            self.dawdle()
            for model, a in self.arrays:
                assert_same(a, model)
            self.dawdle()
        except (Exception, pytest.fail.Exception) as error:
            raise Failed(f"with {self.history}") from error

    del run.__wrapped__
    return run


def rule(method):
    return stateful.rule(data=st.data())(step(method))


def random_view(draw, shape):
    """A function that makes a view of an array of the shape, as far as NumPy can."""
    axes, index = draw(st.permutations(range(len(shape)))), draw(basic_indices(shape))
    index = index if isinstance(index, tuple) else (index,)
    size, k = int(np.prod(shape)), draw(st.integers(-2, 2))
    rows = draw(st.sampled_from([n for n in range(1, size + 2) if size % n == 0]))
    return draw(
        st.sampled_from(
            [
                lambda x: x[index if ... in index else (*index, ...)],
                lambda x: x[(slice(None, None, -1),) * x.ndim + (...,)],
                lambda x: x[k:] if x.ndim else x,
                lambda x: x.T,
                lambda x: x.transpose(axes),
                lambda x: x.reshape(rows, size // rows),
                lambda x: x.reshape(size // rows, 1, rows, order="F"),
                lambda x: x.ravel(),
                lambda x: x.real,
                lambda x: x.imag if x.dtype.kind == "c" else x,
                lambda x: x.squeeze(),
                lambda x: x.diagonal(k) if x.ndim > 1 else x,
                lambda x: np.broadcast_to(x, (2, *x.shape)),
            ]
        )
    )


class Program(stateful.RuleBasedStateMachine):
    first_shapes, most_elements = shapes(min_side=2), 2000

    def __init__(self):
        super().__init__()
        self.arrays, self.history = [], []

    def dawdle(self):
        if ga.rank() == self.slow_rank and random.SystemRandom().random() < 0.2:
            time.sleep(0.002)

    def any(self, draw):
        return self.arrays[draw(st.integers(0, len(self.arrays) - 1))]

    def keep(self, model, a):
        """Whether a reshape is a view depends on the order in memory, so a result's is copied."""
        if not isinstance(model, np.ndarray) or model.ndim > 4 or model.size > self.most_elements:
            return
        if not any(np.may_share_memory(model, other) for other, _ in self.arrays):
            order = a._storage_order() or list(range(a.ndim))
            model = model.transpose(order).copy().transpose(np.argsort(order).tolist())
            model.flags.writeable = not a._read_only
        self.arrays = [*self.arrays[-5:], (model, a)]

    def operand(self, draw, shape, dtype):
        """Mostly a view that overlaps the other operands."""
        kind = draw(st.sampled_from("vvvdln"))
        for model, a in self.arrays[:: draw(st.sampled_from([1, -1]))] if kind == "v" else ():
            size = int(np.prod(shape))
            if model.dtype == dtype and model.size >= size:
                start = draw(st.integers(0, model.size - size))
                way = draw(st.sampled_from([1, -1]))
                return [
                    x.reshape(-1)[start : start + size][::way].reshape(shape) for x in (model, a)
                ]
        part = draw(broadcastable(shape))
        if kind in "vd":
            return pair(draw, part, dtype)
        value = local(draw, part, dtype) if kind == "l" else draw(st.integers(-3, 3))
        return value, value

    def index(self, draw, shape):
        """The same for NumPy and for us, whose arrays may be distributed."""
        index = draw(basic_indices(shape) | seeds.map(lambda seed: random_index(shape, seed)))
        items = index if isinstance(index, tuple) else (index,)
        distributed = draw(st.booleans())
        ours = [ga.asarray(x) if distributed and isinstance(x, np.ndarray) else x for x in items]
        return items, tuple(ours)

    def run(self, function, *pairs, keeps=False):
        theirs, ours = zip(*pairs, strict=True)
        expected = outcome(function, *theirs)
        self.dawdle()
        if isinstance(expected, type):
            assert isinstance(outcome(function, *ours), type)
            return
        actual = function(*ours)
        if expected is not None:
            assert_same(actual, expected, distributed=True)
        if keeps:
            self.keep(expected, actual)

    @stateful.initialize(data=st.data())
    @step
    def start(self, draw):
        self.slow_rank = draw(st.integers(0, 11)) % ga.size()
        self.arrays.append(pair(draw, draw(self.first_shapes), draw(TYPES)))

    @rule
    def create(self, draw):
        self.keep(*pair(draw, dtype=draw(TYPES)))

    @rule
    def view(self, draw):
        for _ in range(2):
            both = self.any(draw)
            self.run(random_view(draw, both[0].shape), both, keeps=True)

    @rule
    def select(self, draw):
        both = self.any(draw)
        index = self.index(draw, both[0].shape)
        if np.ndim(outcome(both[0].__getitem__, index[0])) <= 4:
            self.run(lambda x, at: x[at], both, index, keeps=True)

    @rule
    def assign(self, draw):
        model, a = both = self.any(draw)
        index = self.index(draw, model.shape)
        shape = getattr(outcome(model.__getitem__, index[0]), "shape", ())
        if not isinstance(shape, tuple) or len(shape) > 4 or len(index[0]) > 5:
            return
        value, ours = self.operand(draw, shape, model.dtype)
        value = value.copy() if isinstance(value, np.ndarray) else value
        ufunc = draw(UFUNCS)

        def update(x, at, value):
            x[at] += value

        def update_at(x, at, value):
            if isinstance(x, np.ndarray) and not x.flags.writeable:  # NumPy doesn't look
                raise ValueError
            ufunc.at(x, at, value)

        forms = [lambda x, at, value: x.__setitem__(at, value), update, update_at]
        self.run(draw(st.sampled_from(forms[: 3 if a.ndim else 2])), both, index, (value, ours))

    @rule
    def mask(self, draw):
        both = self.any(draw)
        limit, axes = draw(st.integers(-2, 2)), draw(st.integers(0, 1))

        def masked(x):
            mask = (x.real.max(-1, initial=-9) if axes and x.ndim > 1 else x.real) > limit
            before = x[mask]
            x[mask] = before[::-1]
            x[~mask] = limit
            return before

        self.run(masked, both, keeps=True)

    @rule
    def compute(self, draw):
        model, _ = both = self.any(draw)
        ufunc, other = draw(UFUNCS), self.operand(draw, model.shape, model.dtype)
        self.run(ufunc, *[both, other][:: draw(st.sampled_from([1, -1]))], keeps=True)

    @rule
    def compute_in_place(self, draw):
        model, _ = out = self.any(draw)
        ufunc = draw(UFUNCS)
        x, y = (self.operand(draw, model.shape, model.dtype) for _ in range(2))
        mask = pair(draw, draw(broadcastable(model.shape)), bool)

        def applied(out, x, y, mask):
            if isinstance(out, np.ndarray):
                return ufunc(x, y, out=out)
            return ga.apply(ufunc, x, y, out=out)

        def masked(out, x, y, mask):  # NumPy's copy of an overlapped output forgets the mask
            x, y = (np.copy(z) if isinstance(out, np.ndarray) else z for z in (x, y))
            return ufunc(x, y, out=out, where=mask, casting="unsafe")

        forms = [
            lambda out, x, y, mask: ufunc(out, x, out=out),
            lambda out, x, y, mask: ufunc(x, y, out=out),
            masked,
            applied,
        ]
        self.run(draw(st.sampled_from(forms)), out, x, y, mask)

    @rule
    def reduce(self, draw):
        model, _ = both = self.any(draw)
        name = draw(st.sampled_from(["sum", "max", "argmin", "any", "count_nonzero", "cumsum"]))
        axis = draw(st.sampled_from([None, *range(model.ndim)]))

        def reduced(x):
            result = getattr(np, name)(x, axis)
            return np.intp(result) if type(result) is int else result

        self.run(reduced, both, keeps=name == "max")

    @rule
    def write_alone(self, draw):
        model, a = self.any(draw)
        index, writer = draw(basic_indices(model.shape)), draw(st.integers(0, 11)) % ga.size()
        if model.flags.writeable:
            model[index] = value = draw(st.integers(-3, 3))
            ga.sync()
            if ga.rank() == writer:
                a.onesided[index] = value
            ga.sync()

    @rule
    def write_locally(self, draw):
        model, a = self.any(draw)
        if model.flags.writeable:
            ga.sync()
            for box, block in a.local_blocks():
                assert (block == model[box]).all()
                block += 1
            model += 1
            ga.sync()


class LargeProgram(Program):
    """Arrays that fill several of the driver's buffers."""

    first_shapes = st.sampled_from([(331, 260), (70_001,), (41, 30, 66), (20_000, 5), (3, 30_000)])
    most_elements = 200_000


@pytest.mark.parametrize(("program", "count"), [(Program, 40), (LargeProgram, 6)])
def test_random_programs(program, count):
    stateful.run_state_machine_as_test(
        hypothesis.seed(SEED)(program), settings=settings(count, stateful_step_count=20)
    )
