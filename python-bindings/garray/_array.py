"""The class Array. Its one-sided calls are compiled, and each whole-array one has a module."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _layout
from ._atomics import Atomics
from ._futures import Future
from ._groups import Closable, Group
from ._layout import Layout
from ._notifications import Notification, address_of
from ._operators import Operators, operate
from ._team import Call
from ._types import Box, Local, Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack

MIRROR_GROUP = 0


class Array(_core.Handle, Closable, Operators):
    """An array whose blocks lie with the ranks of a group. `garray.zeros` and its kin make one.

    Indexing is one-sided, and gives NumPy arrays. Operators, ufuncs and methods on the whole array
    are collective, and give distributed ones. Nothing but `local` and its kin gives a view.
    """

    __slots__ = ("__weakref__", "_group")
    _group: Group

    def __init__(self, handle: int, *, own: bool = False) -> None:
        """Wrap an array that C or Fortran made. Local, but all its ranks give the same `own`.

        With `own`, it is destroyed like any other Array. Without, it stays theirs to destroy.
        """
        if self._handle:
            raise ValueError("the array is initialized already")
        group = self._attach(handle)
        if group == MIRROR_GROUP:
            raise ValueError("a mirrored array can't be used from Python")
        self._group = Group.from_handle(group)
        if own:
            self._group._team.own(self, handle, _core.destroy)

    def _call(self, name: str, *facts: object) -> Call:
        return self._group._team.call(name, self._handle, *facts)

    def close(self) -> None:
        """Free the array now. Its views stay valid, as plain memory. Collective."""
        self._group._team.close(self)

    def detach(self) -> int:
        """Return the handle, which is then C's to destroy. Local, but all its ranks must call."""
        handle = self.handle
        if self._owned:
            self._group._team.disown(self)
        self._hold(0, None)
        return handle

    # ---- futures and atomics ----

    def get_async(self, index: Any = ...) -> Future[Any]:
        """Start to fetch a patch: integers, and slices with a step of 1. One-sided."""
        pending, data = _core.start_patch(self, _core.GET, index, None, None, 0, 0)
        return Future(pending, lambda: data[()])

    def put_async(
        self, index: Any, value: Any, *, notify: Notification | None = None
    ) -> Future[None]:
        """Start to write a copy of `value` to a patch. One-sided.

        The future is done when the owners have it. Each of them gets `notify` once, after its part.
        """
        return Future(
            _core.start_patch(self, _core.PUT, index, value, None, *address_of(notify))[0]
        )

    def acc_async(
        self, index: Any, value: Any, alpha: Any = None, *, notify: Notification | None = None
    ) -> Future[None]:
        """The same for an `acc`. One-sided."""
        return Future(
            _core.start_patch(self, _core.ACC, index, value, alpha, *address_of(notify))[0]
        )

    @property
    def atomic(self) -> Atomics:
        """Atomic updates of elements, as in `a.atomic[i, j].add(1)`. One-sided."""
        return Atomics(self)

    # ---- facts ----

    @property
    def size(self) -> int:
        """The number of elements. Local."""
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        """The bytes in an element. Local."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes in all elements. Local."""
        return self.size * self.itemsize

    @property
    def group(self) -> Group:
        """The ranks that take part in collective calls on the array. Local."""
        return self._group

    @property
    def name(self) -> str:
        """The name in messages and profiles. Local."""
        return self._inquire()[0]

    @property
    def ghosts(self) -> Shape:
        """The widths of the ghost cells. Local."""
        return self._inquire()[1]

    @property
    def cuts(self) -> tuple[Shape, ...]:
        """For each axis, the indices at which blocks start. Local."""
        return tuple(tuple(self._starts(axis).tolist()) for axis in range(self.ndim))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return _display.text(self)

    def _repr_html_(self) -> str:
        return _display.picture(self)

    # ---- this rank's part ----

    def _only_block(self, with_ghosts: bool = False) -> tuple[Box, Local]:
        _, _, counts, dealt = self._inquire()
        if dealt:
            raise ValueError("blocks are dealt in turn, so a rank has several: use local_blocks()")
        for block in self._blocks(with_ghosts):
            return block
        # The other axes keep their extents, so that code for whole rows works on every rank.
        cut = counts.index(max(counts))
        box = tuple(slice(0, 0 if axis == cut else n) for axis, n in enumerate(self.shape))
        rims = self.ghosts if with_ghosts else (0,) * self.ndim
        shape = [side.stop + 2 * rim for side, rim in zip(box, rims, strict=True)]
        return box, np.zeros([0 if axis == cut else n for axis, n in enumerate(shape)], self.dtype)

    @property
    def local(self) -> Local:
        """This rank's block, with no copy; empty if it has none. Local."""
        return self._only_block()[1]

    @local.setter
    def local(self, value: Any) -> None:
        self.local[...] = value

    @property
    def local_slices(self) -> Box:
        """Where `local` lies in the array. Local."""
        return self._only_block()[0]

    @property
    def local_with_ghosts(self) -> Local:
        """This rank's block and the ghost cells around it, with no copy. Local."""
        return self._only_block(with_ghosts=True)[1]

    def local_blocks(self) -> list[tuple[Box, Local]]:
        """Return the slices and a view of each block of this rank, in any layout. Local."""
        return self._blocks()

    def update_ghosts(self) -> None:
        """Refresh the ghost cells, which wrap around the array. Collective."""
        self._group._team.agree(f"update_ghosts({self._handle})")
        _core.update_ghosts(self.handle)

    def redistribute(self, **layout: Unpack[Layout]) -> None:
        """Move the array to the layout that the keywords of creation give. Collective.

        Ghost widths stay unless they are given. Earlier views keep the old values.
        """
        _balance.redistribute(self, layout)

    # ---- one-sided ----

    def _move_advanced(self, verb: int, index: Any, value: Any, alpha: Any) -> Any:
        return _indexing.move(self, verb, index, value, alpha)

    def _put_array(self, verb: int, index: Any, value: Array, alpha: Any) -> None:
        _indexing.put_array(self, verb, index, value, alpha)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Local:
        if copy is False:
            raise ValueError("a distributed array can't become a NumPy array without a copy")
        return np.asarray(self[...], dtype)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return _indexing.contains(self, value)

    def item(self) -> Any:
        """Return the only element as a Python number. One-sided."""
        if self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return self[...].item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"The truth value of an array with {self.size} elements is ambiguous. "
                "Use a.any() or a.all()"
            )
        return bool(self.item())

    # ---- collective ----

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _dispatch.ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> Any:
        return _dispatch.function(function, types, args, kwargs)

    # With a scalar these operators of NumPy aren't their ufuncs: `** 2` squares, `** 0.5` takes the
    # root, and text is unequal to numbers. The details vary with its version, so it does the work.

    def _operate(self, function: Callable[[Any, Any], Any], ufunc: np.ufunc, other: Any) -> Array:
        if _is_scalar(other):
            return _elementwise.apply(function, self, other)
        return cast(Array, operate(ufunc, self, other))

    def __pow__(self, other: Any) -> Array:
        return self._operate(operator.pow, np.power, other)

    def __ipow__(self, other: Any) -> Array:
        if _is_scalar(other):
            _elementwise.update(operator.ipow, self, other)
            return self
        return cast(Array, np.power(self, other, out=cast(Any, (self,))))

    def __eq__(self, other: object) -> Array:  # type: ignore[override]
        return self._operate(operator.eq, np.equal, other)

    def __ne__(self, other: object) -> Array:  # type: ignore[override]
        return self._operate(operator.ne, np.not_equal, other)

    def fill(self, value: Any) -> None:
        """Set every element. Collective."""
        _elementwise.assign(self, value)

    def copy(self, **layout: Unpack[Layout]) -> Array:
        """Return a copy, in the same layout unless keywords choose another. Collective."""
        return self.astype(self.dtype, **layout)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def astype(
        self,
        dtype: DTypeLike,
        *,
        casting: Any = "unsafe",
        copy: bool = True,
        **layout: Unpack[Layout],
    ) -> Array:
        """Return the array with another element type. Collective."""
        with self._call("astype"):
            np.empty(0, self.dtype).astype(dtype, casting=casting)
            if not copy and not layout and self.dtype == np.dtype(dtype):
                return self
            result = _creation.empty_like(self, dtype, **layout)
            _elementwise.assign(result, self)
            return result

    def reshape(self, *shape: Any, order: str = "C", **layout: Unpack[Layout]) -> Array:
        """Return a copy with another shape. Collective."""
        return _shapes.reshape(self, shape[0] if len(shape) == 1 else shape, order, **layout)

    def ravel(self, order: str = "C") -> Array:
        """Return a copy with one axis. Collective."""
        return self.reshape(-1, order="C" if order in ("K", "k") else order)

    flatten = ravel

    def transpose(self, *axes: Any, **layout: Unpack[Layout]) -> Array:
        """Return a copy with its axes reversed, or in the given order. Collective."""
        return _shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None, **layout)

    @property
    def T(self) -> Array:
        """A copy with its axes reversed. Collective."""
        return self.transpose()

    @property
    def real(self) -> Array:
        """A copy of the real parts. Collective."""
        return _elementwise.apply(np.real, self)

    @property
    def imag(self) -> Array:
        """A copy of the imaginary parts. Collective."""
        return _elementwise.apply(np.imag, self)

    def conj(self) -> Array:
        """Return the complex conjugate. Collective."""
        return _elementwise.apply(np.ndarray.conj, self)

    def dot(self, other: Any) -> Any:
        """Return the product of vectors or matrices. Collective."""
        return _products.dot(self, other)

    def sum(self, *args: Any, **options: Any) -> Any:
        """Return the sum, with `axis`, `keepdims` and NumPy's other options. Collective."""
        return _reductions.reduce(np.add, self, *args, **options)

    def prod(self, *args: Any, **options: Any) -> Any:
        """Return the product, with NumPy's options. Collective."""
        return _reductions.reduce(np.multiply, self, *args, **options)

    def min(self, axis: Any = None, *args: Any, **options: Any) -> Any:
        """Return the minimum, with NumPy's options. Collective."""
        return _reductions.reduce(np.minimum, self, axis, None, *args, **options)

    def max(self, axis: Any = None, *args: Any, **options: Any) -> Any:
        """Return the maximum, with NumPy's options. Collective."""
        return _reductions.reduce(np.maximum, self, axis, None, *args, **options)

    def any(self, axis: Any = None, *args: Any, **options: Any) -> Any:
        """Tell whether an element is true, with NumPy's options. Collective."""
        return _reductions.reduce(np.logical_or, self, axis, bool, *args, **options)

    def all(self, axis: Any = None, *args: Any, **options: Any) -> Any:
        """Tell whether every element is true, with NumPy's options. Collective."""
        return _reductions.reduce(np.logical_and, self, axis, bool, *args, **options)

    def argmin(self, *args: Any, **options: Any) -> Any:
        """Return the index of the first minimum, with NumPy's options. Collective."""
        return _reductions.locate(np.minimum, self, *args, **options)

    def argmax(self, *args: Any, **options: Any) -> Any:
        """Return the index of the first maximum, with NumPy's options. Collective."""
        return _reductions.locate(np.maximum, self, *args, **options)

    def mean(self, *args: Any, **options: Any) -> Any:
        """Return the mean, with NumPy's options but `where`. Collective."""
        return _statistics.mean(self, *args, **options)

    def var(self, *args: Any, **options: Any) -> Any:
        """Return the variance, with NumPy's options but `where` and `mean`. Collective."""
        return _statistics.var(self, *args, **options)

    def std(self, *args: Any, **options: Any) -> Any:
        """Return the standard deviation, with the options of `var`. Collective."""
        return _statistics.std(self, *args, **options)


def _is_scalar(value: Any) -> bool:
    if type(value) is np.ndarray:
        return not value.ndim
    plain = isinstance(value, int | float | str | bytes | np.generic)
    return plain and not _dispatch.any_overrides_ufuncs(value)


def allocate(
    group: Group,
    shape: int | Sequence[int],
    dtype: DTypeLike | None,
    layout: Layout | None = None,
    *,
    like: Array | None = None,
    zeros: bool = False,
) -> Array:
    """Make an array within a collective call, with the layout of `like` if that fits."""
    model = 0
    if like is not None and like.group is group and like.shape == _layout.integers(shape):
        model = like.handle
    description = _layout.describe(
        group, shape, dtype, layout or {}, like=model, unfilled=not zeros
    )
    return Array(group._team.together(description.create), own=True)


# These modules import Array.
from . import (  # noqa: E402
    _balance,
    _creation,
    _dispatch,
    _display,
    _elementwise,
    _indexing,
    _products,
    _reductions,
    _shapes,
    _statistics,
)
