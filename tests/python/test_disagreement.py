"""What one rank does differently, or alone, is an error that shows the line."""

import io
from fractions import Fraction  # noqa: F401 - for the lines
from functools import partial

import garray as ga
import numpy as np
import pytest
from support import LAST, assert_same, import_mpi4py
from tqdm import tqdm

several = pytest.mark.skipif(ga.size() == 1, reason="needs several ranks")


def odd_one(size, dtype=float):
    """An array that differs on the last rank, in one element that a sample would miss."""
    values = np.zeros(size, dtype)
    values[size // 2 + 1] = ga.rank() == LAST
    return values


@several
@pytest.mark.parametrize(
    "line",
    [
        "a[odd] = 1",
        "a[0] = odd",
        "a[0] = Fraction(1, 2 + odd)",
        "a[:2] = np.array([1, odd], object)",
        "ga.random.default_rng(1).uniform(0, 1 + odd, 9)",
        "ga.random.default_rng(1).normal(odd, 1, 9)",
        "ga.random.default_rng(1).integers(5 + odd, size=9)",
        "a[0] = -1 - odd",
        "a[odd : odd + 5] += 1",
        "a[odd : odd + 5].sum()",
        "a[[0, odd]]",
        "a[1000000 * odd] = 1",
        "a * (odd + 0.5)",
        "a * (np.float32(2) if odd else 2.0)",
        "a + np.full(n, odd)",
        "a[:1000] + odd_one(1000)",
        "a[:] = odd_one(n)",
        "a[odd_one(n, int)]",
        "a[odd_one(n, bool)] = 2",
        "np.add(a, 1, out=a, where=odd_one(n, bool))",
        "np.add(1, 1, out=a[odd : odd + 5])",
        "np.add.at(a, [1], odd)",
        "np.copyto(a, odd_one(n))",
        "ga.asarray(odd_one(n))",
        "ga.full(3, odd + 1)",
        "ga.apply(np.add, a, odd)",
        "ga.apply(lambda x: x.astype('f' if odd else 'd'), a)",
        "a[:3] @ np.full(3, odd)",
        "a.sum(initial=odd)",
        "a.__setitem__(0, 1) if odd else ga.sync()",
    ],
)
def test_all_ranks_raise_and_nothing_is_written(line):
    n = 300_000
    a = ga.ones(n)
    names = {**globals(), "a": a, "n": n, "odd": int(ga.rank() == LAST)}
    a + a  # leaves a spare array
    with pytest.raises(RuntimeError, match=r"(?s)disagree.*line 1.*a\.onesided"):
        exec(line, names)
    assert_same(a + a, np.full(n, 2.0))


@several
def test_the_error_shows_the_line():
    a = ga.zeros(9)
    with pytest.raises(RuntimeError, match=r"test_disagreement.py, line \d+: a\[ga.rank\(\)\] = 1"):
        a[ga.rank()] = 1


@several
def test_the_error_names_the_call_and_what_to_do_about_values():
    a = ga.zeros(9)
    with pytest.raises(RuntimeError, match=r"(?s)rank 0 is in where \(where, .*seed.*a\.local"):
        np.where(a > 0, a, ga.rank())


def test_equal_values_agree_however_they_lie_in_memory():
    for dtype in float, np.longdouble:
        values = np.arange(200_000, dtype=dtype).reshape(400, 500)
        a = ga.zeros(values.shape, dtype)
        a[...] = mine = np.asfortranarray(values) if ga.rank() == LAST else values
        assert_same(a + mine, 2 * values)


def assert_refused(a, where):
    for collective in a.sum, ga.sync, lambda: a.__setitem__(0, 1):
        with pytest.raises(RuntimeError, match=rf"{where}.*a\.onesided"):
            collective()


@several
def test_a_rank_that_acts_alone_cannot_make_a_collective_call():
    a, lock = ga.zeros(4), ga.Lock()
    with ga.Group([ga.rank()]) as alone:
        own = ga.zeros(3, group=alone)
        with lock:
            assert_refused(a, "lock")
            for collective in lambda: ga.Group(range(ga.size())), lambda: ga.finish(60):
                with pytest.raises(RuntimeError, match="inside a lock"):
                    collective()
            own[1:] += 1
        for _ in ga.tasks(3):
            assert_refused(a, "tasks")
            own[1:] += 1
        for _ in ga.tasks(2, alone):
            a += 1
    kept = ga.tasks(100)
    for _ in kept:
        break
    assert a.sum() == 8


@several
def test_nor_can_it_make_a_group_of_a_communicator():
    mpi = import_mpi4py()
    with ga.Lock():
        ga.Group.from_comm(mpi.COMM_SELF).close()
        with pytest.raises(RuntimeError, match="inside a lock"):
            ga.Group.from_comm(mpi.COMM_WORLD)


def test_nor_can_a_handler_or_a_function_on_pieces():
    a = ga.zeros(4)
    refuse = ga.remote(lambda: assert_refused(a, "handler"))
    refuse.on(LAST).submit().result(60)
    ga.finish()
    with pytest.raises(RuntimeError, match=r"pieces.*a\.onesided"):
        ga.fromfunction(lambda i: a[i], 4, dtype=int)
    assert_same(ga.fromfunction(lambda i: a.onesided[i], 4, dtype=int), np.zeros(4))


@several
def test_a_call_on_a_group_that_some_members_skip_is_an_error_on_all_ranks():
    with ga.Group(range(ga.size())) as group:
        a = ga.zeros(9, group=group)
        for skipping in range(ga.size()):
            with pytest.raises(RuntimeError, match=r"(?s)disagree.*a\.onesided"):
                a.fill(1) if ga.rank() != skipping else ga.sync()
            assert a.sum() == 0


SCALE = 1.0


def scaled(x):
    return SCALE * x


class Model:
    def __init__(self, rate):
        self.rate = rate

    def __call__(self, x):
        return self.rate * x

    def twice(self, x):
        return self(x) + self.rate


@several
def test_the_values_that_a_function_uses_are_compared(monkeypatch):
    a, odd = ga.ones(9), float(ga.rank() == LAST)
    table, listed, named, model = odd_one(999), [1, odd], {"rate": odd}, Model(odd)
    monkeypatch.setitem(globals(), "SCALE", odd)

    def clipped(x):
        y = x * table[:1]
        y += 1
        y[y > 1] = 1
        return y

    for function in (
        *(lambda x: x * odd, lambda x, y=odd: x * y, lambda x, *, y=odd: x * y, scaled),
        *(lambda x: x * table.sum(), lambda x: x * listed[1], lambda x: x * named["rate"]),
        *(lambda x: sum(scaled(y) for y in [x]), lambda x: x * model.rate, model, model.twice),
        *(partial(np.add, odd), lambda x: model(x), clipped),
    ):
        with pytest.raises(RuntimeError, match=r"(?s)disagree.*apply"):
            ga.apply(function, a)
    with pytest.raises(RuntimeError, match=r"(?s)disagree.*odd"):
        ga.fromfunction(lambda i: i + odd, 9)


def test_what_a_function_changes_is_its_ranks_own():
    a, sizes, count = ga.ones(9), [ga.rank()], ga.rank()
    work, totals, model = np.full(9, ga.rank() + 0.5), {0: ga.rank()}, Model(ga.rank())

    def counting(x):
        nonlocal count
        count += len(sizes)
        sizes.append(x.size)
        totals[0] += x.size
        model.rate += 1
        np.add(x, 1, out=work[: x.size])
        return work[: x.size]

    for _ in range(2):
        assert ga.apply(counting, a).sum() == 18


def test_so_are_its_work_space_and_the_objects_of_libraries():
    a, work, sizes = ga.ones(9), np.full((2, 9), ga.rank() + 0.5), [ga.rank()]
    bar = tqdm(disable=ga.rank() > 0, file=io.StringIO())

    def by_another_name(x):
        row = work[0]
        part = row[: x.size]
        np.add(x, 1, out=part)
        return part

    def in_place(x):
        first, _ = work[:, : x.size]
        first *= 0
        first += x + 1
        return first

    def on_several_lines(x):
        return np.add(
            x,
            1,
            out=work[0, : x.size],
        )

    def note(x):
        sizes.append(x.size)

    def reporting(x):
        note(x)
        bar.update(len(sizes))
        return x + 1

    with bar:
        for function in by_another_name, in_place, on_several_lines, reporting:
            assert ga.apply(function, a).sum() == 18
