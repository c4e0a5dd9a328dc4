"""HDF5, NetCDF, Zarr, .npz and memory maps, against what each format's own package sees."""

import os
import sys
import warnings
from importlib.util import find_spec

import garray as ga
import h5py
import numpy as np
import pytest
import zarr
from support import DTYPES, LAST, assert_same, random_layout, random_values

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about the NumPy that it was built with
    import netCDF4

FIRST = ga.rank() == 0
SUFFIXES = [".h5", ".nc", ".zarr", ".npz"]
SHAPES = [(7, 5), (23,), (3, 4, 5), (), (4, 0), (1, 9)]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(ga._datasets, "PIECE_BYTES", 200)
    monkeypatch.setattr(ga._npz, "PIECE_BYTES", 200)


def write_theirs(path, values, chunks=None):
    if FIRST and path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file.create_dataset("g/x", data=values, chunks=chunks, compression=chunks and "gzip")
    elif FIRST and path.suffix == ".nc":
        with netCDF4.Dataset(path, "w") as file:
            axes = [file.createDimension(f"d{d}", n) for d, n in enumerate(values.shape)]
            native = values.dtype.newbyteorder("=")
            file.createVariable("g/x", native, axes, zlib=True, chunksizes=chunks)[...] = values
    elif FIRST and path.suffix == ".zarr":
        zarr.create_array(path, name="g/x", data=values, chunks=chunks or "auto", overwrite=True)
    elif FIRST:
        np.savez_compressed(path, **{"g/x": values})
    ga.sync()


def read_theirs(path, name):
    if path.suffix == ".zarr":
        return zarr.open_array(path, path=name, mode="r")[...]
    opener = {".h5": h5py.File, ".npz": np.load}.get(path.suffix)
    with opener(path) if opener else netCDF4.Dataset(path, auto_complex=True) as file:
        return file[name][...]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_their_files_load_into_any_layout(folder, suffix):
    rng, path = np.random.default_rng(ga.size()), folder / f"a{suffix}"
    for seed, shape in enumerate(SHAPES):
        model = random_values(shape, ["<f8", ">i2", "f4"][seed % 3], seed)
        chunks = tuple(int(rng.integers(1, n + 1)) for n in shape) if model.size > 1 else None
        write_theirs(path, model.T.copy().T, chunks)
        expected = model.astype(model.dtype.newbyteorder("="))
        assert_same(ga.load(path, "g/x"), expected)
        layout = random_layout(shape, int(rng.integers(1000)))
        assert_same(ga.load(path, "g/x", complex, **layout), model.astype(complex))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_files_are_theirs(folder, suffix):
    path, compress = folder / f"a{suffix}", bool(ga.size() % 2)
    kinds = [t for t in DTYPES if t.char not in "gG" or suffix in (".h5", ".npz")]
    models = {
        f"run/{seed}": random_values(SHAPES[(seed + ga.size()) % 6], dtype, seed)
        for seed, dtype in enumerate(kinds)
    }
    arrays = {
        name: ga.asarray(x.T, **random_layout(x.shape[::-1], seed)).T
        for seed, (name, x) in enumerate(models.items())
    }
    ga.save(path, ga.ones(3), "old")
    ga.save(path, arrays, compress=compress, **{"chunks": 3} if suffix != ".npz" else {})
    for name, model in models.items():
        if ga.rank() == LAST:
            np.testing.assert_array_equal(read_theirs(path, name), model)
        widened = suffix == ".nc" and model.dtype == np.float16
        assert_same(ga.load(path, name), model.astype("f4") if widened else model)
    with pytest.raises(KeyError, match="no dataset 'old'; it has 'run/0'"):
        ga.load(path, "old")
    assert os.listdir(folder) == [path.name]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_absent_tiles_take_a_files_zeros_alone(folder, suffix):
    path, model = folder / f"a{suffix}", np.asfortranarray(np.arange(35.0).reshape(7, 5))
    layout = {"tiles": [4, 2], "present": [[1, 0, 1], [1, 1, 1]]}
    model[:4, 2:4] = 0
    write_theirs(path, model, (3, 3))
    a = ga.load(path, "g/x", **layout)
    assert_same((a, a.present), (model, np.array(layout["present"], bool)))
    model[3, 3] = 1
    write_theirs(path, model, (3, 3))
    with pytest.raises(IndexError, match="absent"):
        ga.load(path, "g/x", **layout)


def test_names_may_be_left_out(folder):
    a = ga.arange(6.0)
    for name, format in ("a.H5", None), ("a.nc", None), ("a.zarr/", None), ("a.dat", "hdf5"):
        ga.save(f"{folder}/{name}", a, format=format)
        assert_same(ga.load(f"{folder}/{name}", format=format), np.arange(6.0))
    np.savez(folder / "b", a, small=np.eye(2))
    with ga.load(folder / "b.npz") as archive:
        assert sorted(archive) == ["arr_0", "small"]
        assert_same((archive["arr_0"], archive["small"]), (np.arange(6.0), np.eye(2)))
    np.save(folder / "c.h5", a.astype("f4"))
    assert_same(ga.load(folder / "c.h5.npy", "float64"), np.arange(6.0))


def test_numpys_habits(folder):
    ga.save(folder / "a", ga.arange(3.0), allow_pickle=False)
    a = ga.load(folder / "a.npy", allow_pickle=True)
    for name, module in ("a.gz", "zlib"), ("a.bz2", "_bz2"), ("a.xz", "_lzma"):
        if find_spec(module):  # which a build of Python may lack
            np.savetxt(folder / name, a)
            assert_same(np.loadtxt(folder / name), np.arange(3.0))


class Counted:
    """Counts how often each element is read."""

    def __init__(self, values, chunks):
        self.values, self.shape, self.dtype = values, values.shape, values.dtype
        self.chunks, self.reads = chunks, np.zeros(values.shape, int)

    def __getitem__(self, box):
        assert all(side.start % n == 0 for side, n in zip(box, self.chunks, strict=True))
        self.reads[box] += 1
        return self.values[box]


@pytest.mark.parametrize("layout", [{}, {"split": 1}, {"block": 1}, {"ghosts": 1}])
def test_each_chunk_is_read_once_and_ranks_share_them(layout):
    dataset = Counted(random_values((120, 11), float), (5, 4))
    a = ga.asarray(dataset, **layout)
    assert_same(a, dataset.values)
    assert (sum(ga.world._team.gather(dataset.reads)) == 1).all()
    assert dataset.reads.sum() <= 1.2 * a.size / ga.size()
    assert layout or dataset.reads[a.local_slices].sum() == dataset.reads.sum()


def test_opened_datasets(folder):
    model = random_values((12, 7), np.float32)
    write_theirs(folder / "a.h5", model, (5, 2))
    with h5py.File(folder / "a.h5") as file:
        assert_same(ga.asarray(file["g/x"], int), model.astype(int))
        assert_same(ga.asarray(file["g/x"] if ga.rank() == LAST else None, root=LAST), model)
    for order in "CF":
        if FIRST:
            np.save(folder / order, np.array(model, order=order))
        ga.sync()
        mapped = np.load(folder / f"{order}.npy", "r+")
        a = ga.array(mapped)
        assert_same((a, ga.asarray(mapped[::-2, 1:])), (model, model[::-2, 1:]))
        ga.store(a + 1, mapped)
        assert_same(np.load(folder / f"{order}.npy"), model + 1)


def test_fill_values_and_scale_factors(folder):
    path, gaps = folder / "packed.nc", np.arange(20) % 7 == 6
    if FIRST:
        with netCDF4.Dataset(path, "w") as file:
            file.createDimension("n", 20)
            packed = file.createVariable("packed", "i2", "n", fill_value=-1)
            packed.setncatts({"scale_factor": np.float32(0.5), "add_offset": np.float32(100)})
            packed[:] = np.ma.array(100 + np.arange(20) / 2, mask=gaps)
            file.createVariable("counts", "i4", "n")[:19] = range(19)
            file.createVariable("whole", "i4", "n", fill_value=-9)[:] = range(20)
            file.createVariable("huge", "i8", "n")[:19] = 2**60 + 1
            file.createVariable("unwritten", "f4", ())
            file.createVariable("limited", "f8", "n")[:] = range(20)
            file["limited"].setncatts({"valid_max": 15.0, "missing_value": 3.0})
            file.createVariable("unsigned", "i1", "n")[:] = -2
            file["unsigned"].setncattr("_Unsigned", "true")
    ga.sync()
    with netCDF4.Dataset(path) as file:
        for name in "packed", "whole", "limited", "unsigned":
            theirs = file[name][:]
            expected = theirs.filled(np.nan if theirs.dtype.kind == "f" else 0)
            assert_same((ga.asarray(file[name]), ga.load(path, name)), (expected, expected))
            assert_same(ga.load(path, name, format="hdf5"), expected)
        file.set_auto_maskandscale(False)
        assert_same(ga.asarray(file["packed"]), file["packed"][:])
        for format in "netcdf", "hdf5":
            assert_same(ga.load(path, "packed", format=format, unpack=False), file["packed"][:])
    assert np.isnan(float(ga.load(path, "unwritten")))
    assert_same(ga.load(path, "counts"), np.r_[0:19, np.nan])
    assert_same(ga.load(path, "counts", fill_value=-5), np.r_[0:19, -5].astype("i4"))
    for fill_value in -999.9, np.nan, 2**40:
        expected = np.r_[0:19, float(fill_value)]
        assert_same(ga.load(path, "counts", fill_value=fill_value), expected)
    for arguments in ("counts", "i8"), ("huge",):
        with pytest.raises(ValueError, match="elements are missing"):
            ga.load(path, *arguments)


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_as_xarray_packs_it(folder, version):
    values = np.array([1.5, np.nan, 0, -4])
    if FIRST:
        import xarray

        packed = {"dtype": "i2", "scale_factor": 0.5, "add_offset": 7, "_FillValue": -99}
        encoding = {"packed": packed, "marked": {"_FillValue": 1e20}, "plain": {}}
        fields = dict.fromkeys(encoding, ("n", values)) | {"whole": ("n", np.arange(4))}
        options = {"encoding": encoding, "zarr_format": version, "consolidated": False}
        xarray.Dataset(fields).to_zarr(folder / "a.zarr", **options)
    for name in "packed", "marked", "plain":
        assert_same(ga.load(folder / "a.zarr", name), values)
    assert_same(ga.load(folder / "a.zarr/whole"), np.arange(4))


def test_netcdf_keeps_values_that_look_like_fill_values(folder, monkeypatch):
    monkeypatch.undo()
    models = {k: np.array([netCDF4.default_fillvals[k], 1], k) for k in ("u1", "i2", "u4", "f8")}
    ga.save(folder / "a.nc", {**models, "all": ga.arange(1 << 16, dtype="u2")})
    for name, model in models.items():
        assert_same(ga.load(folder / "a.nc", name), model)
    assert_same(ga.load(folder / "a.nc", "all"), np.arange(1 << 16, dtype="u4"))


def test_store(folder):
    model = random_values((9, 6), float) / 2
    model[2, 3] = np.nan
    a, hdf5, netcdf = ga.asarray(model, block=2), None, None
    if FIRST:
        files = h5py.File(folder / "a.h5", "w"), netCDF4.Dataset(folder / "a.nc", "w")
        hdf5 = files[0].create_dataset("x", (9, 6), "f4", chunks=(4, 4))
        axes = [files[1].createDimension(*axis) for axis in (("t", None), ("y", 9), ("x", 6))]
        netcdf = files[1].createVariable("x", "i2", axes, fill_value=-99)
        netcdf.scale_factor = 0.5
        zarr.create_array(
            folder / "a.zarr", shape=(12, 6), dtype=float, chunks=(1, 3), shards=(4, 3)
        )
    ga.store(a, hdf5)
    for step in range(2):
        ga.store(a + step, netcdf, start=(step, 0, 0))
    sharded = zarr.open_array(folder / "a.zarr", mode="r+")
    ga.store(a, sharded, start=(2, 0))
    for dataset, start in (hdf5, (1, 0)), (sharded, None), (netcdf, (0, -1, 0)):
        with pytest.raises(ValueError, match="don't fit"):
            ga.store(a, dataset, start=start)
    with pytest.raises(TypeError, match="complex"):
        ga.store(a * 1j, hdf5)
    if ga.size() > 1:
        with pytest.raises(ValueError, match="one writer"):
            ga.store(a, zarr.zeros((9, 6)))
    for file in files if FIRST else ():
        file.close()
    ga.sync()
    assert_same(read_theirs(folder / "a.h5", "x"), model.astype("f4"))
    assert_same(read_theirs(folder / "a.nc", "x").filled(np.nan), np.stack([model, model + 1]))
    assert_same(sharded[...], np.pad(model, ((2, 1), (0, 0))))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_save_leaves_the_old_file(folder, monkeypatch, suffix):
    path, tracked = folder / f"a{suffix}", ga._datasets.tracked
    ga.save(path, ga.ones(99), "x")

    def failing(*arguments):
        for piece in tracked(*arguments):
            yield piece
            raise OSError(28, "No space left on device")

    for rank in {0, LAST if suffix == ".zarr" else 0}:
        with monkeypatch.context() as patch:
            for module in (ga._datasets, ga._npz) if ga.rank() == rank else ():
                patch.setattr(module, "tracked", failing)
            with pytest.raises(OSError, match="No space"):
                ga.save(path, ga.zeros(99), "x", **{"chunks": 9} if suffix != ".npz" else {})
        assert ga.load(path, "x").sum() == 99
        assert os.listdir(folder) == [path.name]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_bad_files_give_one_error_on_all_ranks(folder, monkeypatch, suffix):
    monkeypatch.undo()
    path = folder / f"a{suffix}"
    with pytest.raises(FileNotFoundError, match=path.name):
        ga.load(path, "x")
    write_theirs(path, np.array([b"a", b"b"], "S1") if suffix != ".zarr" else np.ones(2, "m8[s]"))
    with pytest.raises(TypeError, match="booleans or numbers"):
        ga.load(path, "g/x")
    write_theirs(path, np.random.default_rng(0).random((400, 50)), (50, 50))
    with pytest.raises(TypeError, match="can't hold"):
        ga.load(path, "g/x", np.float32)
    with pytest.raises(KeyError, match="it has 'g/x'"):
        ga.load(path, "g")
    victim = path / "g/x/c/7/0" if suffix == ".zarr" else path
    if FIRST:
        with victim.open("r+b") as file:
            file.seek(0 if suffix == ".zarr" else victim.stat().st_size * 3 // 4)
            file.write(bytes(99))
    for _ in range(2):
        with pytest.raises(ValueError, match=f"{path.name}.*damaged"):
            ga.load(path, "g/x")
        if FIRST:
            os.truncate(victim, 999)


def test_bad_arguments(folder, monkeypatch):
    a = ga.ones((3, 3))
    ga.save(folder / "two.h5", {"a": a, "b": a})
    if FIRST:
        (folder / "mine.zarr/work").mkdir(parents=True)
    for error, text, call in [
        (ValueError, "name of one; it has 'a', 'b'", lambda: ga.load(folder / "two.h5")),
        (ValueError, "format=", lambda: ga.load(folder / "two.dat", "energy")),
        (ValueError, "format=", lambda: ga.save(folder / "a.dat", a, "x")),
        (ValueError, "dimension", lambda: ga.save(folder / "a.nc", a[1:], dimensions=["x", "x"])),
        (TypeError, "no type", lambda: ga.save(folder / "a.nc", a.astype("g"))),
        (FileExistsError, "isn't a Zarr store", lambda: ga.save(folder / "mine.zarr", a)),
        (FileNotFoundError, "folder", lambda: ga.save(folder / "no/a.zarr", a)),
        (TypeError, "expected a dataset", lambda: ga.store(a, None)),
    ]:
        with pytest.raises(error, match=text):
            call()
    if ga.rank() == LAST:
        monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match=r"garray\[hdf5\]"):
        ga.load(folder / "two.h5", "a")
    assert sorted(os.listdir(folder)) == ["mine.zarr", "two.h5"]


def test_c_has_its_hdf5_beside_h5pys(folder):
    import ctypes

    library = ctypes.CDLL(ga._core.__file__)
    if not library.GAX_Has_hdf5():
        pytest.skip("needs a build with HDF5")
    model, a = random_values((9, 4), complex), ga.zeros((9, 4), complex)
    write_theirs(folder / "a.h5", model, (2, 3))
    with h5py.File(folder / "a.h5"):
        assert library.GAX_Load_hdf5_into(bytes(folder / "a.h5"), b"g/x", a.handle) == 0
    assert library.GAX_Save_hdf5(a.handle, bytes(folder / "b.h5"), b"y") == 0
    assert_same(read_theirs(folder / "b.h5", "y"), model)
