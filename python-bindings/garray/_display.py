"""An array as text, and its layout as a picture. One-sided, so that one rank can print alone."""

import html
from itertools import pairwise, product
from typing import Any

import numpy as np

from . import _core
from ._array import Array
from ._registry import implements

SIDE, THINNEST = 320, 40  # of the picture, in pixels
MOST_DRAWN = 24  # blocks along an axis


def _facts(a: Array) -> str:
    name, ghosts, blocks, dealt = a._inquire()
    tiles, absent = _core.count_tiles(a._live)
    blocks_text = f"blocks={blocks}{' dealt in turn' if dealt else ''}"
    facts = [
        *([f"name={name!r}"] if name else []),
        f"shape={a.shape}, dtype={a.dtype}",
        *([] if a.base is None else [f"a view of shape={a.base.shape}"]),
        f"{tiles} tiles in a grid of {blocks}" if tiles else blocks_text,
        *([f"{absent} absent"] if absent else []),
        *([f"ghosts={ghosts}"] if any(ghosts) else []),
        f"ranks={a.group.size}",
    ]
    return ", ".join(facts)


@implements("array2string")
def _values(a: Array, *args: Any, **options: Any) -> str:
    """As NumPy prints them. Of a large array, only the edges that are shown are fetched."""
    chosen: dict[str, Any] = {**np.get_printoptions()}
    chosen |= {key: x for key, x in options.items() if x is not None}
    if a.size <= chosen["threshold"]:
        return np.array2string(a.get(), *args, **options)
    edge = chosen["edgeitems"]
    # An element in the middle stands for those that are left out.
    shown = [np.r_[: edge + 1, n - edge : n] if n > 2 * edge else np.arange(n) for n in a.shape]
    options["threshold"] = 0
    return np.array2string(a.get(np.ix_(*shown)), *args, **options)


implements("array_str")(_values)


def text(a: Array) -> str:
    try:
        return f"garray.Array({_facts(a)})\n{_values(a, separator=', ')}"
    except (ValueError, RuntimeError):
        return f"garray.Array(closed, shape={a.shape}, dtype={a.dtype})"


def plain_text(a: Array) -> str:
    """What `str` gives for NumPy's array."""
    try:
        return _values(a) if a.ndim else str(a.get(()))
    except (ValueError, RuntimeError):
        return text(a)


def _bands(a: Array, axis: int) -> list[tuple[int, int]]:
    """The first blocks along an axis. A vector is drawn as one row."""
    if axis < 0:
        return [(0, 1)]
    bounds = [*a._starts(axis)[: MOST_DRAWN + 1].tolist(), a.shape[axis]]
    return [(lo, hi) for lo, hi in pairwise(bounds[: MOST_DRAWN + 1]) if lo < hi]


def picture(a: Array) -> str:
    """The blocks of the last two axes, each in its owner's colour."""
    title, _, values = map(html.escape, text(a).partition("\n"))
    if not values or not a.size:
        return f"<pre>{title}</pre>"
    if a._whole() is None:
        return f"<pre>{title}\n{values}</pre>"
    rows, columns = _bands(a, a.ndim - 2), _bands(a, a.ndim - 1)
    extents = rows[-1][1], columns[-1][1]
    height, width = (max(THINNEST, SIDE * extent / max(extents)) for extent in extents)
    down, across = height / extents[0], width / extents[1]
    shapes = []
    for (top, bottom), (left, right) in product(rows, columns):
        rank = a.owner(((0,) * a.ndim + (top, left))[-a.ndim :])
        if rank < 0:  # an absent tile
            continue
        x, y, w, h = left * across, top * down, (right - left) * across, (bottom - top) * down
        shapes.append(
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{w:.1f}" height="{h:.1f}" stroke="white" '
            f'fill="hsl({(210 + 137 * rank) % 360},55%,75%)"><title>rank {rank}</title></rect>'
        )
        if min(w, h) >= 13:
            shapes.append(f'<text x="{x + w / 2:.1f}" y="{y + h / 2 + 4:.1f}">{rank}</text>')
    corner = ["0"] * (a.ndim - 2) + [f":{extent}" for extent in extents[-a.ndim :]]
    return (
        f'<pre>{title}</pre><svg width="{width:.0f}" height="{height:.0f}" font-size="11" '
        f'text-anchor="middle" role="img">{"".join(shapes)}</svg>'
        f"<pre>The ranks that own [{', '.join(corner)}].\n{values}</pre>"
    )
