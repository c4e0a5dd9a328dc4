"""`ufunc.reduceat`. Each rank reads the segments of its own results, a bounded part at a time."""

import math
from typing import Any

import numpy as np

from . import _lines, _reductions
from ._elementwise import deliver
from ._functions import checked_axis, collective, distributed, group_in, operand, resized, sample


@collective
def reduceat(
    ufunc: np.ufunc, array: Any, indices: Any, axis: int = 0, dtype: Any = None, out: Any = None
) -> Any:
    if ufunc not in _reductions.ASSOCIATIVE:
        raise TypeError(f"{ufunc.__name__}.reduceat depends on the order, and isn't supported")
    a = distributed(array, group_in(array, indices, out))
    starts = operand(indices, a.group)
    dtype = ufunc.reduceat(
        sample(a), np.zeros([0] * starts.ndim, starts.dtype if starts.size else int), axis, dtype
    ).dtype
    axis = checked_axis(axis, a.ndim)
    length = a.shape[axis]
    for index in (starts.min(), starts.max()) if starts.size else ():
        if not 0 <= index < length:
            raise IndexError(f"index {index} out-of-bounds in reduceat [0, {length})")
    result = a._team.allocate(resized(a.shape, axis, len(starts)), dtype, None, 0)
    read, read_starts = _lines.reader(a), _lines.reader(starts)
    for box, piece in _lines.own_pieces(result, a.ndim, _lines.PIECE // 4):
        low, high = box[axis].start, box[axis].stop
        edges = np.append(
            read_starts((slice(low, min(high + 1, len(starts))),)).astype(np.intp), length
        )
        firsts = edges[: high - low]
        ends = np.maximum(edges[1 : high - low + 1], firsts + 1)
        target, last = np.moveaxis(piece, axis, 0), int(ends.max())
        adjacent = (ends[:-1] == firsts[1:]).all()
        step = max(1, 4 * _lines.PIECE // math.prod(target.shape[1:]))
        for at in range(int(firsts.min()), last, step):
            stop = min(at + step, last)
            met = ((firsts < stop) & (ends > at)).nonzero()[0]
            part = np.moveaxis(read((*box[:axis], slice(at, stop), *box[axis + 1 :])), axis, 0)
            if adjacent:
                values = ufunc.reduceat(part, np.maximum(firsts[met] - at, 0), 0, dtype)
            else:  # with one more entry, since an end too must be a valid index
                bounds = np.stack([firsts[met], ends[met]], 1).clip(at, stop).ravel() - at
                values = ufunc.reduceat(np.concatenate([part, part[:1]]), bounds, 0, dtype)[::2]
            begun = firsts[met] < at
            values[begun] = ufunc(target[met[begun]], values[begun])
            target[met] = values
    a._team.agree("reduceat")
    return deliver(result, out)
