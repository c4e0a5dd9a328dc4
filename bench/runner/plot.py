"""Results as a picture: lines for the sweeps, and bars for the other cases."""

from dataclasses import dataclass
from itertools import cycle

from .results import OURS, Results
from .suite import Sweep
from .svg import GRID, INK, WIDTH, Axis, Page, linear_axis, log_axis
from .table import number

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666")
DASHES = ("", "7 4", "2 3", "9 3 2 3", "14 4")
MARGIN, BAR_PITCH, SWEEP_HEIGHT, LEGEND_WIDTH = 20, 17, 250, 220
MOST_BARS = 100


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    mark: float | None


def tick_label(value: float) -> str:
    """Powers of two get binary prefixes, as sizes in bytes do."""
    for prefix, size in (("Gi", 2**30), ("Mi", 2**20), ("Ki", 2**10)):
        if value >= 4096 and value >= size and int(value).bit_count() == 1:
            return f"{value / size:g} {prefix}"
    return f"{value:,.0f}" if value >= 1000 else f"{value:g}"


def start_panel(page: Page, title: str) -> float:
    page.text(MARGIN, page.bottom + 20, title, size=14)
    return page.bottom + 42


def draw_x_axis(page: Page, axis: Axis, top: float, bottom: float) -> None:
    for tick in axis.ticks:
        page.line([(axis(tick), top), (axis(tick), bottom)], GRID)
        page.text(axis(tick), bottom + 12, tick_label(tick), "middle")
    page.bottom = bottom + 30


def draw_bars(page: Page, title: str, bars: list[Bar], ratios: bool) -> None:
    """Ratios grow from 1 on a logarithmic axis, and other values from 0."""
    top, origin = start_panel(page, title), float(ratios)
    bottom, left = top + BAR_PITCH * len(bars), MARGIN + 8 * max(len(b.name) for b in bars)
    values = [origin, *(b.value for b in bars), *(b.mark for b in bars if b.mark)]
    axis = (log_axis if ratios else linear_axis)(values, left + 10, WIDTH - 80)
    draw_x_axis(page, axis, top, bottom)
    page.line([(axis(origin), top), (axis(origin), bottom)], INK)
    for index, bar in enumerate(bars):
        y = top + BAR_PITCH * (index + 0.5)
        page.text(left, y, bar.name, "end")
        colour = COLOURS[bar.value < origin]
        page.box(axis(origin), axis(max(bar.value, 0)), y, BAR_PITCH - 6, colour)
        page.text(WIDTH - MARGIN, y, number(bar.value), "end")
        if bar.mark:
            page.box(axis(bar.mark) - 1, axis(bar.mark) + 1, y, BAR_PITCH - 2, INK)


def sweep_lines(results: Results, sweep: Sweep) -> dict[tuple[str, str], dict[int, float]]:
    """The points of each line, by the cases' common name and the baseline's label."""
    lines: dict[tuple[str, str], dict[int, float]] = {}
    for label in [OURS, *results.baselines]:
        for case, figure in results.best[label].items():
            if (point := sweep.point(case)) and figure > 0:
                name, x = point
                rate = sweep.rate
                y = rate.factor * x**rate.power / figure if rate else figure
                lines.setdefault((name, label), {})[x] = y
    return lines


def draw_sweep(page: Page, results: Results, sweep: Sweep) -> None:
    if not (lines := sweep_lines(results, sweep)):
        return
    units = (results.unit(case) for case in results.ours if sweep.point(case))
    unit = sweep.rate.unit if sweep.rate else next(units, None) or "µs"
    top = start_panel(page, f"{sweep.title}, {unit}")
    bottom, left, right = top + SWEEP_HEIGHT, 80, WIDTH - LEGEND_WIDTH
    xs = sorted({float(x) for points in lines.values() for x in points})
    ys = [y for points in lines.values() for y in points.values()]
    across = Axis(xs[0] / 1.2, xs[-1] * 1.2, left, right, xs[:: 1 + len(xs) // 11], True)
    up = (linear_axis if max(ys) < 10 * min(ys) else log_axis)(ys, bottom, top)
    draw_x_axis(page, across, top, bottom)
    page.text((left + right) / 2, page.bottom, sweep.x, "middle")
    for tick in up.ticks:
        page.line([(left, up(tick)), (right, up(tick))], GRID)
        page.text(left - 6, up(tick), tick_label(tick), "end")

    colours = dict(zip(dict.fromkeys(name for name, _ in lines), cycle(COLOURS), strict=False))
    dashes = dict(zip(dict.fromkeys(label for _, label in lines), cycle(DASHES), strict=False))
    for index, ((name, label), points) in enumerate(lines.items()):
        style = (colours[name], 2.5 if label == OURS else 1.5, dashes[label])
        path = [(across(x), up(y)) for x, y in sorted(points.items())]
        page.line(path, *style)
        for x, y in path:
            page.box(x - 2, x + 2, y, 4, colours[name])
        y = top + 8 + BAR_PITCH * index
        page.line([(right + 14, y), (right + 44, y)], *style)
        page.text(right + 50, y, f"{name}, {label}")
    page.bottom = max(page.bottom, top + BAR_PITCH * len(lines)) + 14


def plot(results: Results) -> str:
    page = Page(bottom=30)
    page.text(MARGIN, 20, f"{results.suite.title}: {results.setting}", size=17)
    for sweep in results.suite.sweep:
        draw_sweep(page, results, sweep)
    rest = [case for case in results.ours if not any(s.point(case) for s in results.suite.sweep)]
    for baseline in results.baselines:
        compared = results.comparisons(baseline).items()
        if bars := [Bar(case, c.speedup, c.target) for case, c in compared if case in rest]:
            marks = "; a mark is the target" if any(bar.mark for bar in bars) else ""
            title = f"Speed-up over {baseline}"
            if len(bars) > MOST_BARS:
                title += f": the lowest {MOST_BARS} of {len(bars)}"
                bars = sorted(bars, key=lambda bar: bar.value)[:MOST_BARS]
            draw_bars(page, f"{title}{marks}", bars, ratios=True)
    alone = [c for c in rest if not any(results.compare(c, b) for b in results.baselines)]
    for unit in dict.fromkeys(map(results.unit, alone)):
        bars = [Bar(c, results.ours[c], results.limit(c)) for c in alone if results.unit(c) == unit]
        marks = "; a mark is the limit" if any(bar.mark for bar in bars) else ""
        if unit or not results.baselines:
            draw_bars(page, f"{unit or 'µs'}{marks}", bars, ratios=False)
    return page.document()
