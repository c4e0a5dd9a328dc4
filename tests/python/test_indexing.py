"""Indexing gives what NumPy's gives, by one rank alone or by all."""

import gc
import threading

import garray as ga
import numpy as np
import pytest
from hypothesis import strategies as st
from support import (
    LAST,
    assert_like_numpy,
    assert_same,
    basic_indices,
    broadcastable,
    dtypes,
    examples,
    local,
    outcome,
    pair,
    random_index,
    random_values,
    shapes,
)


def maybe_turned(draw, *arrays):
    view = draw(st.sampled_from([lambda x: x, lambda x: x.T[::-1], lambda x: x.real[..., 1:]]))
    return [view(x) for x in arrays]


def indices(shape):
    return basic_indices(shape) | st.integers(0, 1 << 30).map(lambda n: random_index(shape, n))


@examples(30)
def test_reading(draw):
    model, a = maybe_turned(draw, *pair(draw))
    for index in [draw(indices(a.shape)), *(random_index(a.shape, draw(seeds)) for _ in range(5))]:
        for read in (a.onesided.__getitem__, lambda at: a.nbget(at).wait()):
            assert_like_numpy(lambda f, at: f(at), [read, index], [model.__getitem__, index])
        if not isinstance(expected := outcome(model.__getitem__, index), type):
            assert type(a.onesided[index]) is type(expected)
            room = np.zeros((*expected.shape, 2), model.dtype)[..., 1]
            assert a.get(index, out=room) is room
            assert_same(room, expected)


seeds = st.integers(0, 1 << 30)


@examples(40)
def test_writing(draw):
    model, a = maybe_turned(draw, *pair(draw))
    for _ in range(3):
        index = draw(indices(a.shape))
        selected = outcome(model.__getitem__, index)
        shape = () if isinstance(selected, type) else draw(broadcastable(selected.shape))
        value = local(draw, shape, draw(st.just(model.dtype) | dtypes))
        value = value if model.dtype.kind == "c" else abs(value.real if shape else value[()].real)
        value = value.tolist() if draw(st.booleans()) and value.size else value
        write = draw(st.sampled_from([a.onesided.__setitem__, lambda *both: a.nbput(*both).wait()]))
        expected = outcome(model.__setitem__, index, value)
        if ga.rank() == LAST:
            assert outcome(write, index, value) is expected
        ga.sync()
        assert_same(a, model)
        ga.sync()


@examples(30)
def test_accumulating(draw):
    model, a = pair(draw, dtype=draw(st.sampled_from("dlfDbhiBHILgFG")))
    index = draw(indices(a.shape))
    if isinstance(selected := outcome(model.__getitem__, index), type):
        return
    value = local(draw, draw(broadcastable(selected.shape)), model.dtype)
    a.acc(index, value)
    a.nbacc(index, value, alpha=2).wait()
    ga.sync()
    places = np.arange(model.size).reshape(model.shape)[index]
    for _ in range(3 * ga.size()):
        np.add.at(model.reshape(-1), places.ravel(), np.broadcast_to(value, places.shape).ravel())
    assert_same(a, model)


@pytest.mark.parametrize(
    "index",
    [4, -5, (0, 3), (0, 0, 0), (..., ...), 1.0, "x", slice(0, 1, 0), slice(0.5), 10**30, [4],
     [0.0], [True], ([0, 1], [0, 1, 2]), np.ones((4, 2), bool), np.array(1), np.uint8(2), (),
     slice(-(10**30), 10**30, 10**30), range(2), [[0], [0, 1]], {0: 1}, (np.array(1), 2)],
    ids=repr,
)  # fmt: skip
def test_odd_indices(index):
    model = random_values((4, 3), float)
    assert_like_numpy(lambda x: x[index], [ga.asarray(model)], [model], distributed=True)
    assert_like_numpy(lambda x: x[index], [ga.asarray(model).onesided], [model])


@pytest.mark.parametrize(
    ("index", "value"),
    [(0, [1, 2]), ((0, 0), [1, 2]), (0, 300), (0, "x"), (0, 1j), (0, np.nan), ((0, 0), None),
     ([0, 1], np.ones((3, 3))), (0, np.ones((1, 1, 3))), (0, "7"), ((1, 1), 2.9)],
    ids=repr,
)  # fmt: skip
def test_odd_values(index, value):
    def assigned(x):
        x[index] = value
        return x[...]

    for access in (lambda a: a), (lambda a: a.onesided):
        a = ga.zeros((4, 3), np.int8)
        assert_like_numpy(assigned, [access(a)], [np.zeros((4, 3), np.int8)])


def test_wrong_outputs_and_accumulates_change_nothing():
    a = ga.zeros((4, 3), int)
    for error, call in [
        (TypeError, lambda: a.get(0, out=np.empty(3))),
        (TypeError, lambda: a.get([0], out=[0, 0, 0])),
        (ValueError, lambda: a.get(0, out=np.empty(4, int))),
        (ValueError, lambda: a.get(0, out=np.broadcast_to(0, 3))),
        (TypeError, lambda: a.acc(0, 1.5)),
        (TypeError, lambda: a.acc([0], 1, alpha=0.5)),
        (TypeError, lambda: a.acc(0, 1, alpha=[1, 2])),
        (TypeError, lambda: ga.zeros(3, bool).acc(0, True)),
        (TypeError, lambda: ga.zeros(3).read_inc(0)),
        (IndexError, lambda: a.read_inc(0)),
        (IndexError, lambda: a.put(([0, 4], 0), 1)),
    ]:
        with pytest.raises(error):
            call()
    assert not a.any()


@examples(5)
def test_a_distributed_mask_or_value(draw):
    model, a = pair(draw, draw(shapes(min_side=1)), float)
    assert_same(a.onesided[a > 0], model[model > 0])
    mask, doubled = a < 0, 2 * a
    if ga.rank() == 0:
        a.onesided[...] = doubled
        a.onesided[mask] = 9
    ga.sync()
    assert_same(a, np.where(model < 0, 9, 2 * model))


def test_a_large_distributed_value_moves_in_pieces():
    values = random_values((300, 500), np.int16)
    model, a, value = np.zeros((2, 601, 500), int), ga.zeros((2, 601, 500), int), ga.asarray(values)
    for index in np.s_[1, 599::-2], np.s_[..., None, 1::2, ::-1]:
        model[index] = values
        if ga.rank() == LAST:
            a.onesided[index] = value
    ga.sync()
    assert_same(a, model)


def test_a_buffer_may_be_a_view_of_the_array():
    a, model = ga.arange(9000.0, ranks=[0]), np.arange(9000.0)
    model[1:] = model[:-1]
    model[::-1] = model
    model[::2] = model[:4500].copy()
    if ga.rank() == 0:
        a.onesided[1:] = a.local[:-1]
        a.onesided[::-1] = a.local
        a.get(np.s_[:4500], out=a.local[::2])
    ga.sync()
    assert_same(a, model)


def test_requests_keep_their_buffers():
    a = ga.zeros((ga.size(), 50_000), split=0)
    target = (ga.rank() + 1) % ga.size()
    request = a.nbput(target, np.full(50_000, target + 1.0))
    a.nbget(target)  # dropped at once
    gc.collect(0)
    np.full(50_000, -1.0)
    while not request.test():
        pass
    ga.sync()
    assert (a.local == ga.rank() + 1).all()


def test_read_inc_gives_each_number_once():
    counter, seen = ga.zeros((2, 3), np.uint32), ga.zeros(20 * ga.size(), int)
    counter.fill(2**31)
    for _ in range(20):
        seen.acc(counter.read_inc((-1, 2)) - 2**31, 1)
    assert (seen == 1).all()


@pytest.mark.skipif(ga.size() == 1, reason="needs a rank to wait for")
def test_other_threads_run_during_a_wait(folder):
    """The others join the sync only once a thread of rank 0 has got past it."""
    signal, waiting = folder / "signal", threading.Event()
    if ga.rank() == 0:
        thread = threading.Thread(
            target=lambda: (waiting.wait(), threading.Event().wait(0.02), signal.touch())
        )
        thread.start()
        waiting.set()
    while ga.rank() > 0 and not signal.exists():
        threading.Event().wait(0.005)
    ga.sync()
    assert signal.exists()


def test_one_rank_alone_asks_what_an_array_contains():
    model = np.arange(150_000).reshape(-1, 3)
    a = ga.asarray(model)
    for value in (149_999, 0.5, [9, 9, 9], [1, 0, 0], None) if ga.rank() == LAST else ():
        assert (value in a) == (value in model)


def test_conversions():
    model = random_values((3, 2), np.float32)
    a = ga.asarray(model)
    assert_same(np.array(list(a)), model)
    assert_same(np.asarray(a, complex), model.astype(complex))
    assert (len(a), a.size, a.nbytes, a.ndim) == (3, 6, 24, 2)
    assert ga.ones((1, 1)).item() == 1
    with pytest.raises(ValueError, match="ambiguous"):
        bool(a)
