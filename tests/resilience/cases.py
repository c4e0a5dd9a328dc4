"""cases.py NAME FOLDER: the package after a failure. Survivors print "passed on N ranks"."""

import os
import signal
import sys

import garray as ga
import numpy as np
import pytest

VALUES = np.arange(35.0).reshape(5, 7)
FOLDER = sys.argv[2]


def until_a_rank_fails(victims, work=ga.sync):
    """The victims die once all ranks are in here, since an earlier call must not fail."""
    with pytest.raises(ga.RankFailedError, match=r"ha(s|ve) failed"):
        ga.sync()
        if ga.rank() in victims:
            os.kill(os.getpid(), signal.SIGKILL)
        while True:
            work()
    while ga.dead_ranks() != victims:
        os.sched_yield()


def what_comes_back():
    ga.survive()
    kept, other = ga.asarray(VALUES), ga.ones(9)
    row, local = kept[1], kept.local
    ga.snapshot({"kept": kept, "dropped": kept + 1, "view": kept.T}, {"step": 3})
    lock, half = ga.Lock(), ga.world.split(ga.rank() % 2)
    in_half = ga.ones(50, group=half)
    echo = ga.remote(lambda x: x)
    kept *= 2
    until_a_rank_fails([2], lambda: (in_half + 1).sum())

    found = ga.recover()
    assert (found.state, found.lost, found.from_disk, ga.size()) == ({"step": 3}, 1, False, 3)
    assert found.arrays["kept"] is kept
    for array, expected in [
        (kept, VALUES),
        (row, VALUES[1]),
        (found.arrays["dropped"], VALUES + 1),
        (found.arrays["view"], VALUES.T),
    ]:
        np.testing.assert_array_equal(np.asarray(array + 0), expected)
    local.sum()  # plain memory by now, but still there
    assert ga.remote(lambda x: -x).on(0).submit(4).result() == -4
    for stale in (lambda: other + 1, lambda: other[0], half.sync, lambda: echo.on(0).submit(1)):
        with pytest.raises(ValueError, match="stale"):
            stale()
    with pytest.raises(ValueError, match="mutex"):
        lock.acquire()
    other = in_half = lock = found = None  # their ends must free nothing of the new library
    assert (kept * 2).sum() == 2 * VALUES.sum()


def inside_a_lock():
    ga.survive()
    counts, lock = ga.zeros(1, int), ga.Lock()
    ga.snapshot({"counts": counts})

    def count():
        with lock:
            counts.onesided[0] += 1
            if ga.rank() == 1:
                os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(ga.RankFailedError, match="rank 1"):
        ga.sync()
        while True:
            count()
    ga.recover()
    assert counts.sum() == 0


def with_a_spare():
    try:
        ga.survive(spares=2)
    except ga.RankFailedError:
        rank = 1
    else:
        rank = ga.rank()
        ga.snapshot({"a": ga.asarray(VALUES)}, b"raw")
        until_a_rank_fails([1])
    found = ga.recover()
    assert (found.state, ga.rank(), ga.size()) == (b"raw", rank, 3)
    assert found.arrays["a"].sum() == VALUES.sum()


def from_disk_or_not_at_all():
    ga.survive()
    a = ga.asarray(VALUES)
    ga.checkpoint(FOLDER, {"a": a}, 1)
    a += 1
    ga.snapshot({"a": a}, 2)
    until_a_rank_fails([0, 1])
    with pytest.raises(ga.DataLostError, match="both copies"):
        ga.recover()
    with pytest.raises(ga.RankFailedError):  # for the rank that the other's recovery overtakes
        ga.sync()
        raise ga.RankFailedError
    found = ga.recover(FOLDER)
    assert (found.state, found.from_disk, a.sum()) == (1, True, VALUES.sum())


def without_ulfm():
    with pytest.raises(RuntimeError, match="--with-ft ulfm"):
        ga.survive()
    a = ga.asarray(VALUES)
    with pytest.raises(RuntimeError, match="survive"):
        ga.snapshot({"a": a})
    with pytest.raises(RuntimeError, match="before making"):
        ga.survive()
    assert a.sum() == VALUES.sum() and ga.dead_ranks() == []


globals()[sys.argv[1]]()
ga.stop()
os.write(1, f"passed on {ga.size()} ranks\n".encode())
