"""Files, checkpoints and rebalancing."""

import garray as ga
import numpy as np
import pytest
from support import DTYPES, assert_same, random_layout, random_values


def test_files_are_numpys(folder):
    for seed, dtype in enumerate(DTYPES[ga.size() % 2 :: 2]):
        model = random_values((5, 3), dtype, seed)
        np.save(folder / "ours", ga.asarray(model), allow_pickle=False)
        assert_same(np.load(folder / "ours.npy"), model)
        if ga.rank() == 0:
            np.save(folder / "theirs", np.asfortranarray(model.astype(dtype.newbyteorder())))
        assert_same(ga.load(folder / "theirs.npy", **random_layout(model.shape, seed)), model)


def test_bad_files(folder):
    if ga.rank() == 0:
        (folder / "text.npy").write_text("1, 2, 3\n" * 20)
        np.save(folder / "doubles.npy", np.ones(3))
    for error, call in [
        (FileNotFoundError, lambda: ga.load(folder / "missing.npy")),
        (FileNotFoundError, lambda: ga.save(folder / "missing" / "a.npy", ga.ones(3))),
        (FileNotFoundError, lambda: ga.restore(folder / "missing")),
        (ValueError, lambda: ga.load(folder / "text.npy")),
        (ValueError, lambda: ga.load("a\0b")),
        (TypeError, lambda: ga.load(folder / "doubles.npy", np.int8)),
        (TypeError, lambda: ga.checkpoint(folder, {"a": ga.ones(3)}, state=object())),
        (TypeError, lambda: ga.checkpoint(folder, {"a": np.ones(3)})),
    ]:
        with pytest.raises(error):
            call()


def test_checkpoints(folder):
    model, place = random_values((6, 5), float), folder / "run"
    u, flags = ga.asarray(model), ga.arange(7) > 2
    assert not ga.has_checkpoint(place)
    ga.checkpoint(place, {"u": u, "größe": flags}, {"step": np.int64(3), "dt": 0.1})
    arrays, state = ga.restore(place)
    assert state == {"step": 3, "dt": 0.1}
    assert_same((arrays["u"], arrays["größe"]), (model, np.arange(7) > 2))

    pending = ga.checkpoint(place, {"u": u}, b"json:raw", wait=False)
    u.fill(0)
    pending.test()
    pending.wait()
    assert ga.restore(place, into={"u": u}).state == b"json:raw"
    assert_same(u, model)


def test_rebalancing_keeps_the_values():
    model = random_values((60, 4), float)
    a, b = ga.asarray(model, split=0), ga.asarray(model > 0, split=0)
    costs = np.where(np.arange(60) < 12, 1.0, 0.0)
    ga.rebalance([a, b], costs, axis=0)
    assert a.cuts == b.cuts
    assert costs[a.local_slices[0]].sum() == 12 / ga.size()
    ga.rebalance(a, 1.0 + ga.rank())
    ga.rebalance(b, np.ones((6, 2)), tile=(10, 2))
    assert_same((a, b), (model, model > 0))
    with pytest.raises(ValueError, match="shape"):
        ga.rebalance(a, costs[1:], axis=0)
