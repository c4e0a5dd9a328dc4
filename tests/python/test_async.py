"""Futures, notifications, atomics and remote calls."""

import gc
import sys

import garray as ga
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ME, RANKS = ga.rank(), ga.size()
NEXT, PREVIOUS, LAST = (ME + 1) % RANKS, (ME - 1) % RANKS, RANKS - 1
LONG = 30


def rows_by_rank(width, dtype=float):
    return ga.zeros((RANKS, width), dtype, cuts=(tuple(range(RANKS)), (0,)))


def test_notified_writes_need_no_sync():
    a = rows_by_rank(5000)
    with ga.Notifications(3) as arrived:
        values = np.arange(5000.0) + ME
        a.put_async(NEXT, values, notify=arrived[1])
        values[:] = -1
        gc.collect()
        arrived.wait(1, timeout=LONG)
        assert_array_equal(a.local[0], np.arange(5000.0) + PREVIOUS)
        ga.sync()
        a.acc_async((slice(None), 0), 1, alpha=2, notify=arrived[2]).result(LONG)
        arrived.wait(2, RANKS, timeout=LONG)
        assert a.local[0, 0] == PREVIOUS + 2 * RANKS
        arrived.notify(NEXT, 2, amount=5)
        assert arrived.wait_any(range(1, 3), timeout=LONG) == (2, 5)
        with pytest.raises(TimeoutError, match="a notification"):
            arrived.wait_any(timeout=0.001)
    with pytest.raises(ValueError, match="closed"):
        arrived.wait()


def test_futures_combine_and_chain():
    model = np.arange(60).reshape(6, 10)
    a = ga.asarray(model)
    parts = [a.get_async(np.s_[row, 2:7]) for row in range(6)]
    assert_array_equal(ga.when_all(parts).result(LONG), model[:, 2:7])
    assert all(part.done() for part in parts)
    assert a.get_async(np.s_[3:3]).result().shape == (0, 10)

    def chase(value):
        return int(value) if value == 59 else a.get_async(divmod(value + 1, 10)).then(chase)

    assert a.get_async((0, 0)).then(chase).result(LONG) == 59
    with pytest.raises(ZeroDivisionError):
        parts[0].then(lambda _: 1 // 0).then(pytest.fail).result(LONG)
    assert ga.when_all([]).result() == []
    ga.sync()


@pytest.mark.skipif(RANKS < 2, reason="needs two ranks")
def test_a_future_outlasts_a_time_out():
    a = ga.zeros(4)
    if ME == 0:
        met = ga.barrier_async()
        assert not met.done()
        with pytest.raises(TimeoutError):
            met.result(0.001)
        assert ga.when_any([met, a.get_async(0)]).result(LONG) == 1
    ga.sync()
    assert (met if ME == 0 else ga.barrier_async()).result(LONG) is None


UFUNCS = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and_": np.bitwise_and,
    "or_": np.bitwise_or,
    "xor": np.bitwise_xor,
    "swap": lambda _, value: value,
}


@pytest.mark.parametrize("dtype", ["int32", "uint64", "float32", "float64"])
def test_atomics_match_numpy(dtype):
    rng = np.random.default_rng(5)
    model = rng.integers(0, 99, (5, 7)).astype(dtype)
    a = ga.asarray(model)
    for name, ufunc in UFUNCS.items():
        if model.dtype.kind == "f" and name in ("and_", "or_", "xor"):
            continue
        rows, columns = rng.integers(-5, 5, (3, 1)), rng.integers(-7, 7, 9)
        values = rng.integers(0, 99, (3, 9)).astype(dtype)
        due = np.empty_like(values)
        for i, j in np.ndindex(3, 9):
            due[i, j] = model[rows[i, 0], columns[j]]
            model[rows[i, 0], columns[j]] = ufunc(due[i, j], values[i, j])
        if ME == LAST:
            assert_array_equal(getattr(a.atomic[rows, columns], name)(values), due, strict=True)
    if ME == LAST:
        element = a.atomic[4, -1]
        element.store(3)
        assert (element.compare_swap(4, 8), element.compare_swap(3, 9)) == (3, 3)
        assert element.add(1, fetch=False) is None
        assert element.load() == 10
    model[4, -1] = 10
    ga.sync()
    assert_array_equal(a[...], model)
    ga.sync()


def test_atomics_from_all_ranks_notify():
    a, arrived = rows_by_rank(2, np.int64), ga.Notifications()
    a.atomic[LAST, [0, 1, 1]].add(ME + 1, notify=arrived[0])
    if ME == LAST:
        arrived.wait(amount=RANKS, timeout=LONG)
        assert a.local.tolist() == [[RANKS * (RANKS + 1) // 2, RANKS * (RANKS + 1)]]
    ga.sync()


def test_remote_calls_return_and_raise():
    @ga.remote
    def divide(x, by=1):
        return ga.rank(), x // by

    a = rows_by_rank(1)
    futures = [divide.on(a, (row, 0)).submit(np.arange(3) * 6, by=2) for row in range(RANKS)]
    for row, (rank, result) in enumerate(ga.when_all(futures).result(LONG)):
        assert (rank, result.tolist()) == (row, [0, 3, 6])
    with pytest.raises(ZeroDivisionError):
        divide.on(NEXT).submit(1, by=0).result(LONG)
    for _ in range(300):  # more than there is credit for, and all dropped
        divide.on(NEXT).submit(1)
    assert divide(4, 2) == (ME, 2)
    ga.sync()


def test_finish_waits_for_the_calls_of_calls():
    visits = []

    @ga.remote
    def visit(depth):
        visits.append(depth)
        for step in (1, 2) if depth else ():
            visit.on((ME + step) % RANKS).send(depth - 1)

    visit.on(NEXT).send(6)
    ga.finish(LONG)
    assert sorted(visits) == [depth for depth in range(7) for _ in range(2 ** (6 - depth))]


def test_finish_raises_what_had_no_reply():
    run = ga.remote(lambda key: {}[key])
    if ME == 0:
        run.on(LAST).send("lost")
    with pytest.raises(KeyError, match="lost"):
        ga.finish()
    ga.finish()


def test_bad_input():
    a, arrived = ga.zeros((4, 4)), ga.Notifications(2)
    run = ga.remote(lambda what: {"sync": ga.sync, "wait": arrived.wait, "long": large}[what]())
    large = lambda: bytes(40000)  # noqa: E731
    ga.sync()
    for error, text, call in [
        (IndexError, "must be in 0..1", lambda: arrived[2]),
        (IndexError, "must be in 0..1", lambda: arrived.notify(0, 2)),
        (ValueError, "timeout is -1", lambda: arrived.wait(timeout=-1)),
        (TypeError, "one counter", lambda: a.put_async(0, 1, notify=arrived)),
        (IndexError, "step of 1", lambda: a.get_async(np.s_[::2])),
        (IndexError, "step of 1", lambda: a.put_async(np.s_[::-1], 1)),
        (IndexError, "out of bounds", lambda: a.atomic[[0, -5], 0]),
        (IndexError, "2 integers", lambda: a.atomic[0.5, 0]),
        (TypeError, "for integers", lambda: a.atomic[0, 0].xor(1)),
        (ValueError, "empty", lambda: ga.when_any([])),
        (IndexError, "the rank is", lambda: run.on(RANKS).send("")),
        (ValueError, "the arguments of", lambda: run.on(0).send(large())),
        (ValueError, "the result of", lambda: run.on(NEXT).submit("long").result(LONG)),
        (RuntimeError, "must not block", lambda: run.on(NEXT).submit("sync").result(LONG)),
        (RuntimeError, "must not block", lambda: run.on(NEXT).submit("wait").result(LONG)),
        (ValueError, "the count is 0", lambda: ga.Notifications(ME)),
    ]:
        with pytest.raises(error, match=text):
            call()


def test_a_dropped_exception_warns():
    def drop():
        future = ga.when_all([]).then(lambda _: 1 // 0)
        while not future.done():
            ga.progress()

    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        drop()
        gc.collect()


def test_atomics_refuse_integers_that_would_wrap():
    a = ga.zeros(3, np.int32)
    for value in (2**31, [-(2**31) - 1], np.uint64(2**63), 2**70):
        with pytest.raises(OverflowError, match="out of bounds for int32"):
            a.atomic[[0]].max(value)
    assert a.sum() == 0


def test_a_remote_exception_tells_where_it_arose():
    @ga.remote
    def fail():
        raise KeyError("lost")

    with pytest.raises(KeyError, match="lost") as caught:
        fail.on(NEXT).submit().result(LONG)
    if sys.version_info >= (3, 11):
        (note,) = caught.value.__notes__
        assert f"rank {NEXT}" in note
    with pytest.raises(TypeError, match="an index goes with an array"):
        fail.on(NEXT, 3)
    ga.finish()
