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
        (FileNotFoundError, lambda: ga.restore(folder / "missing", into={"a": ga.ones(3)})),
        (IsADirectoryError, lambda: ga.load(folder)),
        (NotADirectoryError, lambda: ga.save(folder / "text.npy" / "a.npy", ga.ones(3))),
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


def test_a_lost_file_stops_only_its_own_array(folder):
    place = folder / "partly"
    ga.checkpoint(place, {"a": ga.ones(9), "b": ga.ones(9)}, 5)
    if ga.rank() == 0:
        next(place.glob("*/b.npy")).unlink()
    assert ga.has_checkpoint(place)
    arrays, state = ga.restore(place, into={"a": ga.zeros(9)})
    assert (arrays["a"].sum(), state) == (9, 5)
    with pytest.raises(FileNotFoundError, match=r"b\.npy"):
        ga.restore(place)


@pytest.mark.parametrize("newer", [{"a": 3}, {"a": 4}, {"b": 3}, {"a": 3, "b": 2}])
def test_restore_of_a_checkpoint_that_has_just_been_replaced(folder, monkeypatch, newer):
    place, restore_new = folder / "replaced", ga._files._restore_new
    ga.checkpoint(place, {"a": ga.zeros(3)}, "older")

    def replace_first(*arguments):
        monkeypatch.undo()
        ga.checkpoint(place, {name: ga.ones(size) for name, size in newer.items()}, "newer")
        return restore_new(*arguments)

    monkeypatch.setattr(ga._files, "_restore_new", replace_first)
    arrays, state = ga.restore(place)
    assert ({name: a.sum() for name, a in arrays.items()}, state) == (newer, "newer")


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


def test_an_archive_shows_its_names(folder):
    ga.savez(folder / "a.npz", x=ga.ones(3), step=2)
    with ga.load(folder / "a.npz") as archive:
        assert repr(archive).endswith("a.npz, which has 'x', 'step'>")
