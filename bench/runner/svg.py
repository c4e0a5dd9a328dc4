"""A page of SVG that grows downwards, and axes to place things on it."""

import math
from dataclasses import dataclass, field
from html import escape

WIDTH = 820
INK, GRID = "#222222", "#dddddd"


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float
    end: float
    ticks: list[float]
    logarithmic: bool

    def __call__(self, value: float) -> float:
        scale = math.log if self.logarithmic else float
        share = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return self.start + share * (self.end - self.start)


def log_axis(values: list[float], start: float, end: float) -> Axis:
    """Runs from the round number at or below the values to the one above them."""
    least, most = min(values), max(values)
    steps = (1, 2, 5) if most / least < 1000 else (1,)
    powers = range(math.floor(math.log10(least)) - 1, math.ceil(math.log10(most)) + 2)
    rounds = [step * 10.0**power for power in powers for step in steps]
    low, high = max(r for r in rounds if r <= least), min(r for r in rounds if r > most)
    return Axis(low, high, start, end, [r for r in rounds if low <= r <= high], True)


def linear_axis(values: list[float], start: float, end: float) -> Axis:
    """Runs from zero, in at most eight round steps."""
    most = max(*values, 1e-9)
    power = 10.0 ** math.floor(math.log10(most / 7))
    step = next(s * power for s in (1, 2, 5, 10) if 7 * s * power >= most * 0.999)
    ticks = [i * step for i in range(math.floor(most / step) + 2)]
    return Axis(0, ticks[-1], start, end, ticks, False)


@dataclass
class Page:
    bottom: float = 0
    shapes: list[str] = field(default_factory=list)

    def text(self, x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> None:
        """`y` is the middle of the line."""
        self.shapes.append(
            f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" text-anchor="{anchor}" '
            f'font-size="{size}">{escape(words)}</text>'
        )

    def line(
        self, points: list[tuple[float, float]], colour: str, width: float = 1, dashes: str = ""
    ) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        pattern = f' stroke-dasharray="{dashes}"' if dashes else ""
        self.shapes.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" '
            f'stroke-width="{width}"{pattern}/>'
        )

    def box(self, x1: float, x2: float, y: float, height: float, colour: str) -> None:
        self.shapes.append(
            f'<rect x="{min(x1, x2):.1f}" y="{y - height / 2:.1f}" width="{abs(x2 - x1):.1f}" '
            f'height="{height}" fill="{colour}"/>'
        )

    def document(self) -> str:
        size = f'width="{WIDTH}" height="{self.bottom:.0f}"'
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
            f'viewBox="0 0 {WIDTH} {self.bottom:.0f}" font-family="sans-serif" fill="{INK}">'
        )
        return "\n".join([head, f'<rect {size} fill="white"/>', *self.shapes, "</svg>\n"])
