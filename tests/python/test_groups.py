"""Groups, locks and counters, also beside mpi4py."""

import garray as ga
import numpy as np
import pytest
from support import assert_same, import_mpi4py


def test_groups_work_apart():
    colour = ga.rank() % 2
    with ga.world.split(colour) as group:
        assert group.ranks == tuple(range(colour, ga.size(), 2))
        a = ga.ones((3, 4 + colour), group=group)
        for _ in range(1 + colour):
            a = a + a.max(0)
        assert (a.group, (a @ a.T).sum()) == (group, [144, 720][colour])
        with pytest.raises(ValueError, match="different groups"):
            a + ga.ones(1, group=ga.Group([ga.rank()]))


def test_a_group_is_numbered_as_listed():
    with ga.Group(reversed(range(ga.size()))) as group:
        assert group.rank == ga.size() - 1 - ga.rank()
        assert ga.arange(ga.size(), group=group).local[0] == group.rank


def test_wrong_groups():
    for error, call in [
        (ValueError, lambda: ga.Group([])),
        (ValueError, lambda: ga.Group([ga.rank()] * 2)),
        (IndexError, lambda: ga.Group([ga.rank(), 99])),
        (ValueError, lambda: ga.world.split(-ga.rank() - 1)),
        (ValueError, ga.world.close),
        (ValueError, lambda: ga.Group.from_handle(999)),
    ]:
        with pytest.raises(error):
            call()


def test_a_lock_excludes():
    lock, other, total = ga.Lock(), ga.Lock(), ga.zeros(1, int)
    for _ in range(10):
        with lock, other:
            total.onesided[0] += 1
    ga.sync()
    assert total[0] == 10 * ga.size()
    with lock, pytest.raises(RuntimeError, match="already holds"):
        lock.acquire()
    lock.close()
    with pytest.raises(ValueError, match="closed"):
        lock.acquire()


def test_each_task_is_done_once():
    done = ga.zeros(30, int)
    for task in ga.tasks(30):
        done.acc(task, 1)
    for task in ga.tasks([*range(10, 30)]):
        done.acc(task, 1)
    with ga.Counter(10) as counter:
        next(counter)
        counter.reset()
        for task in counter:
            done.acc(task, 1)
    assert_same(done, np.full(30, 2))


def test_with_mpi4py():
    mpi = import_mpi4py()
    half = mpi.COMM_WORLD.Split(ga.rank() % 2, -ga.rank())
    with ga.Group.from_comm(half) as group:
        assert (group.rank, group.size) == (half.rank, half.size)
        assert group.comm.Compare(half) == mpi.CONGRUENT
        a = ga.arange(20, group=group)
        assert group.comm.allreduce(a.local.sum()) == a.sum() == 190
    half.Free()

    a = ga.zeros(ga.size())
    a.onesided[ga.rank() - 1] = 1
    ga.fence()
    ga.world.comm.Barrier()
    assert a.onesided[:].all()
    with pytest.raises(ValueError, match="MPI_COMM_NULL"):
        ga.Group.from_comm(mpi.COMM_NULL)
