"""Has h5py write files and read ours. Arguments: the command that starts test-io."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

random = np.random.default_rng(1)
folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)
expected = []  # for each file, an array or a part of a message


def add(outcome, fill=None, file_options=None, **options):
    path = Path(f"{len(expected)}.h5")
    expected.append(outcome)
    with h5py.File(path, "w", **(file_options or {})) as file:
        fill(file) if fill else file.create_dataset("x", **options)
    return path


def sample(kind, shape):
    real, imaginary = random.uniform(0, 100, (2, *shape))
    return np.array({"b": real > 50, "c": real + 1j * imaginary}.get(kind[0], real)).astype(kind)


KINDS = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
for number, kind in enumerate(KINDS):
    values = sample(kind, [(37,), (5, 9), (3, 4, 7)][number % 3])
    add(values, data=values)
    chunks = tuple(random.integers(1, np.add(values.shape, 1)))
    swapped = values.astype(values.dtype.newbyteorder())
    add(values, data=swapped, chunks=chunks, compression="gzip", shuffle=True)

large, small = sample("f4", (700, 1101)), sample("f8", (6, 5))
for chunks in (64, 100), (700, 1), (600, 1000):
    add(large, data=large, chunks=chunks)
add(small, data=small, chunks=(100, 4), maxshape=(None, 5))
add(small, data=small.astype(">f8"))
add(small, data=small, file_options={"userblock_size": 512})
add(small, data=small, external="outside.raw")
add(np.array([2.5]), data=2.5)
add(np.zeros((3, 0)), shape=(3, 0), dtype=float)
add(np.full((4, 3), 7.0), shape=(4, 3), dtype=float, fillvalue=7)
add(np.arange(3, dtype="i2"), data=range(3), dtype=h5py.enum_dtype({"a": 0, "b": 1, "c": 2}, "i2"))
add(np.array([1 + 2j]), data=np.array([(1, 2)], [("real", float), ("imag", float)]))
with h5py.File("other.hdf", "w") as other:
    other["y"] = large[:50]
add(large[:50], lambda file: file.update(pad=-large, x=h5py.ExternalLink("other.hdf", "y")))

add("no such dataset", lambda file: file.create_group("x"))
add("neither booleans nor numbers", data=["text"])
add("neither booleans nor numbers", data=np.zeros(3, [("x", float), ("y", float)]))
add("8 axes", data=np.zeros((1,) * 8))
add("no shape", data=h5py.Empty("f"))
add("needs a filter", data=np.zeros(999), compression="lzf")
os.truncate(add("truncated", data=large), large.nbytes // 2)
with add("damaged", data=large, chunks=(64, 100), fletcher32=True).open("r+b") as damaged:
    damaged.seek(large.nbytes * 9 // 10)
    damaged.write(b"damage")

environment = dict(os.environ, GA_TEST_FOLDER=folder.name)
subprocess.run([*sys.argv[1:], "copy_numbered_hdf5_files"], env=environment, check=True)
if not Path("0.out").exists():
    sys.exit(77)

for number, outcome in enumerate(expected):
    out = Path(f"{number}.out")
    message = "" if h5py.is_hdf5(out) else out.read_text()
    if isinstance(outcome, str):
        assert outcome in message, (number, message)
        assert f"{number}.h5" in message
        continue
    assert not message, message
    inner = np.zeros_like(outcome)
    part = tuple(slice(n > 1, None) for n in outcome.shape)
    inner[part] = outcome[part]
    with h5py.File(out) as file:
        np.testing.assert_array_equal(file["whole"][...], outcome, str(number), strict=True)
        np.testing.assert_array_equal(file["inner"][...], inner, str(number), strict=True)
