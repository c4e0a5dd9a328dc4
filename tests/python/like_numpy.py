"""Holds lines of NumPy to NumPy's values, types and errors, on operands that Hypothesis draws.

A line is an expression, or statements that end in one. It runs once on NumPy's arrays and once on
distributed ones, in random layouts and views. It finds its operands by name: see `Operands`.
"""

import contextlib
import functools

import garray as ga
import numpy as np
from garray import _functions, _lines
from hypothesis import strategies as st
from support import DTYPES, assert_same, examples, outcome, random_layout

# With these, a few dozen elements take the paths of millions.
TINY_BOUNDS = {(_functions, "SMALL"): 0, (_lines, "PIECE"): 6}


class Operands(dict):
    """The names in a line. An array whose name ends in `_` is at times left as NumPy's.

    a, b, c: arrays of one shape. x, y: the same, of floats with NaN. f, g: of finite doubles.
    mask, small: the same, of booleans, and of numbers from 0 to 3. v, w: vectors. m: a matrix.
    axis: one of a, or rarely a wrong one. n: its length. axes: that, a tuple of axes, or None.
    line: n numbers from 0 to 3. picks: indices below n. k: a small integer. flag: a boolean.
    xp: the module. `choose(...)` gives one of its arguments, and `new(values)` an operand.
    """

    def __init__(self, seed, distributed, dtypes):
        self.rng, self.distributed = np.random.default_rng(seed), distributed
        self.dtypes = dtypes
        self.shape = tuple(self.extent() for _ in range(self.choose(1, 1, 2, 2, 3)))
        ndim = len(self.shape)
        axis = int(self.rng.integers(-ndim, ndim))
        self.length = self.shape[axis]
        self.update(np=np, xp=ga if distributed else np, choose=self.choose, new=self.new)
        self.update(axis=axis if self.rng.random() < 0.97 else ndim, flag=self.choose(True, False))
        self.update(
            axes=self.choose(None, axis, (axis,), tuple({0, ndim - 1}) if all(self.shape) else 0)
        )
        self.update(k=int(self.rng.integers(-3, 4)), n=self.length)

    def choose(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def extent(self):
        return self.choose(*[2, 3, 4, 5, 7, 9] * 3, 1, 1, 0, 23)

    def values(self, shape, dtype=None, nan=None):
        """Whole numbers, of which many are equal or hardly any."""
        dtype = np.dtype(dtype or self.choose(*self.dtypes))
        most = self.choose(1, 3, 3, 50, 50)
        parts = self.rng.integers(0 if dtype.kind in "ub" else -most, most + 1, (2, *shape))
        values = np.array(parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)
        if dtype.kind in "fc":
            share = self.choose(0, 0, 0.2) if nan is None else nan
            values[self.rng.random(shape) < share] = np.nan
        return values

    def new(self, values, may_stay=False):
        values, seed = np.array(values), self.rng.integers(1 << 20)
        form = self.choose(*["whole"] * 3, "turned", "strided", *["stays"] * 3 * may_stay)
        if not self.distributed or form == "stays":
            return values
        if form == "turned":
            return ga.asarray(values.T, **random_layout(values.T.shape, seed)).T
        if form == "strided" and values.ndim:
            wide = np.repeat(values[..., ::-1], 2, -1)
            return ga.asarray(wide, **random_layout(wide.shape, seed))[..., ::-2]
        return ga.asarray(values, **random_layout(values.shape, seed))

    def __missing__(self, name):
        rng, shape = self.rng, self.shape
        makers = {
            "a b c": lambda: self.values(shape),
            "x y": lambda: self.values(shape, self.choose("d", "f"), self.choose(0.1, 0.6)),
            "f g": lambda: rng.standard_normal(shape),
            "v w": lambda: self.values((self.extent() * 3,)),
            "m": lambda: self.values((self.extent(), self.extent())),
            "mask": lambda: rng.random(shape) < 0.4,
            "small": lambda: rng.integers(4, size=shape),
            "line": lambda: rng.integers(4, size=self.length),
            "picks": lambda: rng.integers(-self.length, max(self.length, 1), self.extent()),
        }
        for names, make in makers.items():
            if name.removesuffix("_") in names.split():
                self[name] = self.new(make(), name.endswith("_"))
                return self[name]
        raise KeyError(name)


@contextlib.contextmanager
def bounds(values):
    before = {place: getattr(*place) for place in values}
    try:
        for place, value in values.items():
            setattr(*place, value)
        yield
    finally:
        for place, value in before.items():
            setattr(*place, value)


@functools.cache
def compiled(line):
    statements, _, result = line.rpartition("; ")
    return compile(f"{statements}\nresult = {result}", line, "exec")


def run(line, operands):
    exec(compiled(line), {"np": np}, operands)
    result = operands["result"]
    return tuple(result) if isinstance(result, list) else result


def check(line, seed, dtypes=DTYPES, **options):
    expected = outcome(run, line, Operands(seed, False, dtypes))
    actual = outcome(run, line, Operands(seed, True, dtypes))
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected, f"{actual!r} in place of {expected!r}"
    else:
        assert_same(actual, expected, **options)


def like_numpy(lines, count=3, *, tiny=TINY_BOUNDS, **options):
    """Make a test of a text of lines. The options are `dtypes` and those of `assert_same`."""

    def test(draw):
        seed, failures = draw(st.integers(0, 1 << 30)), []
        for number, line in enumerate(filter(None, map(str.strip, lines.splitlines()))):
            case = seed + 1000 * ga.size() + number
            try:
                with bounds(tiny if case % 4 else {}):
                    check(line, case, **options)
            except AssertionError as error:  # which all ranks meet alike
                failures.append(f"check({line!r}, {case}): {error}")
        assert not failures, "\n".join(failures)

    return examples(count)(test)
