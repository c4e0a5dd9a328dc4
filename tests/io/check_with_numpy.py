"""Has NumPy write files and read ours. Arguments: the command that starts test-io."""

import ast
import io
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest

CODES = {
    "b1": 900, "i1": 901, "i2": 902, "u1": 903, "u2": 904, "u4": 905, "u8": 906, "f2": 907,
    "i4": 1001, "i8": 1002, "f4": 1003, "f8": 1004, "c8": 1006, "c16": 1007,
}  # fmt: skip
WIDENED = {"b1": "i4", "i1": "i4", "i2": "i4", "u1": "i4", "u2": "i4", "u4": "i8", "f2": "f4"}
CLASSIC, EXACT, LONG_DOUBLE = 0, 1, 1005
random = np.random.default_rng(1)


def sample(kind, shape):
    """Random bit patterns, which include extremes, subnormals and NaNs."""
    count = int(np.prod(shape))
    if kind == "b1":
        return random.integers(2, size=shape).astype(bool)
    return np.frombuffer(random.bytes(count * np.dtype(kind).itemsize), kind).reshape(shape)


def saved(values, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(values), version=version)
    return file.getvalue()


def good_files():
    """Yields a file's bytes, the type to ask for, and the array that should result."""
    shapes = [(37,), (5, 9), (3, 4, 7), (0,), (3, 0, 2), (), (2, 1, 3, 1, 2, 2, 3), (1, 6)]
    number = 0
    for kind in CODES:
        for order in "CF":
            for endian in "<>":
                number += 1
                values = sample(kind, shapes[number % 8] if number % 3 else (4, 3, 5))
                stored = values.astype(endian + kind, order=order)
                exact = number % 5 < 2
                expected = values.astype(kind if exact else WIDENED.get(kind, kind))
                yield saved(stored, (number % 3 + 1, 0)), int(exact), np.atleast_1d(expected)
    large = sample("i2", (700, 1101))
    yield saved(large.astype(">i2", order="F")), CLASSIC, large.astype("i4")
    halves = np.arange(1 << 16, dtype="u2").view("f2")
    yield saved(halves), CLASSIC, halves.astype("f4")
    thirds = np.arange(5, dtype=np.longdouble) / 3
    yield saved(thirds.astype(thirds.dtype.newbyteorder())), CLASSIC, thirds
    yield saved(thirds * (1 + 2j)), EXACT, thirds * (1 + 2j)
    yield saved(large), LONG_DOUBLE, large.astype(np.longdouble)
    yield saved(halves[:3]) + saved(large), EXACT, halves[:3]


def conversions():
    """Every pair of types: those that NumPy calls safe, but for rounding 64-bit integers."""
    for source in CODES:
        values = sample(source, (3, 400))
        for target, code in CODES.items():
            rounds = source in ("i8", "u8") and target[0] in "fc"
            if np.can_cast(source, target) and not rounds:
                yield saved(values), code, values.astype(target)
            else:
                yield saved(values), code, "can't hold every such value"


def spellings():
    """Every way to write a number type that this NumPy reads, and some that older ones did."""
    names = [*np.sctypeDict, *np.typecodes["All"], *CODES, "f08", "f+4", "i 2", "()f4", "()>i2"]
    descriptions = [repr(order + name) for name in names for order in ("", "<", ">", "=", "|")]
    descriptions += ["('>f4', ())", "('uint8', (), )"]
    older = {"'float_'": "f8", "'bool8'": "?", "'int0'": "p", "'longcomplex'": "G"}
    for description in [*descriptions, *older]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                dtype = np.dtype(older.get(description) or ast.literal_eval(description))
        except (TypeError, ValueError):
            continue
        if dtype.kind not in "biufc" or (description[1] in "<=|" and dtype.kind != "f"):
            continue
        values = np.arange(3).astype(dtype)
        text = f"{{'descr': {description}, 'fortran_order': False, 'shape': (3,)}}\n".encode()
        data = b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text + values.tobytes()
        yield data, EXACT, values.astype(dtype.newbyteorder("="))


def bad_files():
    archive = io.BytesIO()
    np.savez(archive, a=np.ones(3))
    whole = saved(np.ones((4, 5)))
    for data, cause in [
        (archive.getvalue(), "such as an .npz"),
        (pickle.dumps(np.ones(3)), "pickle"),
        (saved(np.array([{}, 1], dtype=object)), "pickled Python objects"),
        (saved(np.zeros(2, dtype=[("x", "f8"), ("y", "i4")])), "structured type"),
        (saved(np.zeros(2, dtype=[("温", "f8")]), (3, 0)), "structured type"),
        (saved(np.array(["text"])), "strings"),
        (saved(np.array(["2020-01-01"], dtype="M8[D]")), "dates"),
        (b"1,2,3\n", "not a .npy file"),
        (b"", "empty"),
        *((whole[:length], "truncated") for length in (3, 7, 9, 60, 128, len(whole) - 1)),
    ]:
        yield data, CLASSIC, cause


def check(folder, number, expected):
    result = folder / f"{number}.out"
    if isinstance(expected, str):
        message = result.read_text(encoding="utf-8")
        assert expected in message and f'"{number}.npy"' in message, (number, expected, message)
        return
    assert result.read_bytes()[:1] == b"\x93", (number, result.read_text(encoding="utf-8"))
    for mode in (None, "r") if expected.size else (None,):
        found = np.load(result, mmap_mode=mode)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape), number
        for part in (np.real, np.imag):
            np.testing.assert_array_equal(part(found), part(expected), err_msg=str(number))


def main():
    with np.errstate(invalid="ignore"), tempfile.TemporaryDirectory(dir=".") as name:
        cases = [*good_files(), *conversions(), *spellings(), *bad_files()]
        folder = Path(name).resolve()
        for number, (data, _, _) in enumerate(cases):
            (folder / f"{number}.npy").write_bytes(data)
        lines = (f"{number}.npy {case[1]}\n" for number, case in enumerate(cases))
        (folder / "list").write_text("".join(lines), encoding="utf-8")
        environment = {**os.environ, "GA_TEST_FOLDER": str(folder)}
        subprocess.run([*sys.argv[1:], "convert_listed_files"], env=environment, check=True)
        for number, (_, _, expected) in enumerate(cases):
            check(folder, number, expected)
    disk_array = np.load(Path(__file__).parent / "stored" / "disk-array-1.npy", mmap_mode="r")
    assert disk_array.tolist() == [[1, 2, 3], [4, 5, 6]]
    for part in (Path(__file__).parent / "stored").glob("disk-array-2*"):
        with pytest.raises(ValueError, match="pickle"):
            np.load(part)
    print(f"{len(cases)} files")


if __name__ == "__main__":
    main()
