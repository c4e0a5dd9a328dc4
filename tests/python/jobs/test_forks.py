"""A forked child reads its node's memory. What would need MPI raises, and the job goes on."""

import pytest
from running import succeed

SCRIPT = """
import multiprocessing
import garray as ga

a, lock = ga.arange(1000.0), ga.Lock()
group, notifications, call = ga.Group([1, 0]), ga.Notifications(), ga.remote(abs)
other = 999 if ga.rank() == 0 else 0
pending = a.nbget(other)

def hold():
    with lock:
        pass

ATTEMPTS = {
    "get": lambda: a.get(other),
    "gather": lambda: a.get([other, 5]),
    "acc": lambda: a.acc(other, 0),
    "future": lambda: a.get_async(other).result(5),
    "sum": a.sum,
    "create": lambda: ga.zeros(3),
    "sync": ga.sync,
    "lock": hold,
    "finish": ga.finish,
    "subgroup": group.sync,
    "group": lambda: ga.Group([0, 1]),
    "barrier": ga.barrier_async,
    "progress": ga.progress,
    "register": lambda: ga.remote(abs),
    "call": lambda: call.on(0).send(1),
    "notify": lambda: notifications.notify(1),
    "wait": notifications.wait,
    "wait_any": notifications.wait_any,
}

def is_refused(name):
    try:
        ATTEMPTS[name]()
    except RuntimeError as error:
        assert "fork" in str(error), error
        return True
    return False

with multiprocessing.get_context("fork").Pool(1) as pool:
    refused = pool.map_async(is_refused, ATTEMPTS).get(30)
assert pending.wait() == other and a.sum() == 499500
if ga.rank() == 0:
    print(*(name for name, no in zip(ATTEMPTS, refused) if no))
"""
COLLECTIVE = (
    "sum create sync lock finish subgroup group barrier progress register call notify wait wait_any"
)


@pytest.mark.parametrize(
    ("shape", "refused"), [(2, COLLECTIVE), ("2-apart", f"get gather acc future {COLLECTIVE}")]
)
def test_a_worker_raises_where_it_would_need_mpi(shape, refused):
    assert succeed(shape, "-c", SCRIPT).strip() == refused
