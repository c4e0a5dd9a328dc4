"""Ranks stay in step through errors, warnings and the deaths of arrays."""

import functools
import gc
import operator
import pickle
import sys
import types
import warnings
from pathlib import Path

import garray as ga
import numpy as np
import pytest
from support import LAST, assert_same

several = pytest.mark.skipif(ga.size() == 1, reason="needs several ranks")


def exists(handle):
    try:
        ga.Array(handle)
    except ValueError:
        return False
    return True


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def test_a_loop_runs_in_flat_memory():
    a, rounds = ga.zeros(4096 * ga.size()), 10_000 if ga.size() == 1 else 300
    before = resident_bytes()
    for _ in range(rounds):
        b = a + 1
        view = b.local  # lags one behind, so each array's memory lingers for a while
    assert resident_bytes() - before < 4 << 20
    assert (view == 1).all()


def test_a_chain_of_operators_reuses_its_temporaries():
    a, handles = ga.ones((40, 30)), set()
    for _ in range(20):
        result = (a[1:] + a[:-1]) * 2 - 1
        handles.add(result._handle)
        assert (result == 3).all()
    assert len(handles) <= 3
    del result
    assert not ga.zeros((39, 30)).any()
    ga.sync()
    assert not any(map(exists, handles))


def test_memory_that_one_rank_still_sees_is_not_reused():
    a, kept = ga.ones(1000), []
    view = (a + 1).onesided
    if ga.rank() != LAST:
        view = None
    ga.apply(lambda x: kept.append(x) or x, a + 2)
    others = [a + 9 for _ in range(4)]
    assert ga.rank() != LAST or (view[...] == 2).all()
    assert all((piece == 3).all() for piece in kept)
    assert all((other == 10).all() for other in others)


def test_an_array_lives_while_any_rank_has_it():
    gc.collect()
    arrays = [ga.full(9, n) for n in range(3)]
    handles = [a.handle for a in arrays]
    kept = arrays[1] if ga.rank() == LAST else None
    del arrays
    assert all(map(exists, handles))  # nothing happens in the collector
    for _ in range(2):
        ga.sync()
        assert [exists(handle) for handle in handles] == [False, True, False]
    assert kept is None or (kept.onesided[:] == 1).all()
    del kept
    ga.sync()
    assert not exists(handles[1])


def test_with_frees_at_once_unless_it_fails():
    with ga.zeros(4) as a:
        handle = a.handle
    assert not exists(handle)
    a.close()
    for use in (lambda: a[0], lambda: a[[0]], lambda: a + 1, lambda: a.local, a.sum):
        with pytest.raises(ValueError, match="closed"):
            use()

    with pytest.raises(KeyError), ga.zeros(4) as a:
        handle = a.handle
        raise KeyError
    assert exists(handle)
    ga.sync()
    assert not exists(handle)


@pytest.mark.parametrize("end", [ga.Array.close, lambda a: a.redistribute(block=7), lambda a: 0])
def test_a_view_never_dangles(end):
    a = ga.full(30_000, 5)
    view = a.local[1:] if ga.rank() == LAST else np.full(1, 5)
    end(a)
    del a
    others = [ga.full(30_000, 6) for _ in range(3)]
    assert (view == 5).all()
    view[...] = 7
    assert all((other == 6).all() for other in others)


def test_a_view_outlives_its_group():
    with ga.world.split(0) as group:
        a = ga.ones(1000, group=group)
        view = a.local
    assert (view == 1).all()
    with pytest.raises(ValueError, match="closed"):
        ga.zeros(3, group=group)
    with pytest.raises(ValueError):
        a[0]


def test_an_error_on_one_rank_is_raised_on_all():
    exponents = ga.ones(12, int)
    exponents[-1] = -1
    with pytest.raises(ValueError, match="negative integer powers"):
        2**exponents
    with pytest.raises(ValueError, match="inhomogeneous"):
        exponents + ([1, [2]] if ga.rank() == LAST else 1)
    with pytest.raises(FloatingPointError), np.errstate(all="raise"):
        np.sqrt(exponents)

    class UnpicklableError(KeyError):
        pass

    def fails_at_the_end(i):
        if (i == 11).any():
            raise UnpicklableError("eleven")
        return i

    with pytest.raises(KeyError, match="eleven"):
        ga.fromfunction(fails_at_the_end, 12)
    assert exponents.sum() == 10


def test_a_warning_on_one_rank_is_given_on_all():
    a = ga.arange(12.0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        np.log(a)
        with np.errstate(divide="ignore"):
            1 / a
    assert [(str(w.message), w.filename) for w in caught] == [
        ("divide by zero encountered in log", __file__)
    ]
    with pytest.raises(RuntimeWarning):  # the tests' filter makes it an error
        1 / a
    seen = []
    with np.errstate(divide="call", call=lambda *error: seen.append(error)):
        1 / a
    assert (seen, a.sum()) == ([("divide by zero", 1)], 66)


@several
def test_ranks_that_disagree_all_raise():
    a, b = ga.ones((4, 4)), ga.ones((4, 4))
    first = ga.rank() == 0
    for call in (
        a.sum if first else ga.sync,
        (a if first else b).max,
        lambda: a.sum(axis=int(first)),
        lambda: a.transpose((0, 1) if first else (1, 0)).copy(),
        lambda: ga.random.default_rng(ga.rank()).random(3),
        lambda: ga.tasks(5 + first),
    ):
        with pytest.raises(RuntimeError, match="same collective calls"):
            call()
    with pytest.raises(ValueError, match="disagree"):
        ga.zeros(3 + first)
    assert_same(a + b, np.full((4, 4), 2.0))


def test_arrays_refuse_to_be_pickled():
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(ga.zeros(3))


def test_a_handle_has_one_owner():
    a = ga.ones(5)
    with pytest.raises(ValueError, match="owner already"):
        ga.Array(a.handle, own=True)
    with ga.Array(a.handle) as borrowed:
        assert borrowed.sum() == 5
    handle = a.detach()
    ga.sync()
    with ga.Array(handle, own=True) as adopted:
        assert adopted.sum() == 5
    assert not exists(handle)


def test_a_result_takes_the_memory_only_of_what_no_rank_can_see_again():
    a = ga.ones(140_000 * ga.size())
    made = []

    def twice():
        result = a + a
        made.append(result._live)
        return result

    results = [twice() + 1, 5 - twice(), a + twice(), twice() * 1j, twice() > 1]
    taken = [result._live == handle for result, handle in zip(results, made, strict=True)]
    assert taken == [sys.version_info < (3, 14)] * 3 + [False] * 2
    assert [result[-1] for result in results] == [3, 3, 3, 2j, True]

    def kept_by_one_rank():
        result = twice()
        seen.extend([result] * (ga.rank() == ga.size() - 1))
        return result

    def with_view(view):
        result = twice()
        seen.append(view(result))
        return result

    seen, objects, pair, named = [], np.empty(1, object), (twice(), 1), twice()
    objects[0] = twice()
    results = [kept_by_one_rank() + 1, with_view(lambda x: x[1:]) + 1, (objects + 1)[0]]
    results += [with_view(lambda x: x.local) + 1, operator.add(*pair), named + 1]
    for values in *seen, objects[0], pair[0], named:
        assert (np.asarray(values) == 2).all()
    assert [result[0] for result in results] == [3] * 6


def test_an_operator_spares_an_array_that_only_compiled_code_holds():
    def new():
        return ga.zeros(140_000 * ga.size(), int) + 2

    class Forwarding:
        __add__ = new().__add__
        __sub__ = staticmethod(functools.partial(operator.sub, new()))

    proxy, listed, method = types.MappingProxyType(new()), [new(), 1], new().__add__
    for _ in range(2):
        results = [Forwarding() + 1, Forwarding() - -1, method(1), sum(listed)]
        results += [functools.reduce(operator.add, listed), proxy | 1]
        assert [result[-1] for result in results] == [3] * 6
    assert proxy[-1] == 2
