"""Shapes, and axes to draw them on."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

WIDTH, LEFT, RIGHT = 640, 46, 630
INK, MUTED, GRID, MAIN, BAND, ALERT, WHITE = "#1c2430", "#5b6675", "#e1e5ea", "#1f4e79", "#d3e0ee", "#a8261c", "#fff"


class XY(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Rectangle:
    x: float
    y: float
    width: float
    height: float
    fill: str


@dataclass(frozen=True)
class Path:
    steps: str
    stroke: str
    fill: str
    width: float
    dash: str | None


@dataclass(frozen=True)
class Dot:
    at: XY
    radius: float
    fill: str
    stroke: str


@dataclass(frozen=True)
class Label:
    at: XY
    text: str
    anchor: str
    colour: str


@dataclass
class Chart:
    title: str
    height: int
    width: int = WIDTH
    paths: list[Path] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


@dataclass
class Panel:
    """Axes from 0 to `most`, between two heights of a chart. Its methods take points on those axes."""

    chart: Chart
    top: float
    bottom: float
    most: XY
    floor: float = 0.0
    """Where the upright axis starts."""

    def path(
        self,
        points: Iterable[XY],
        stroke: str = "none",
        fill: str = "none",
        width: float = 1.6,
        dash: str | None = None,
    ) -> None:
        steps = [f"{x:g} {y:g}" for x, y in map(self._place, points)]
        if steps:
            self.chart.paths.append(Path("M" + " L".join(steps), stroke, fill, width, dash))

    def limit(self, start: XY, end: XY) -> None:
        """A dashed red line."""
        self.path([start, end], ALERT, width=1, dash="5 3")

    def label(self, point: XY, text: str, shift: XY, anchor: str = "start", colour: str = MUTED) -> None:
        """`shift` moves it right and down, in the chart's own units."""
        x, y = self._place(point)
        self.chart.labels.append(Label(XY(round(x + shift.x, 1), round(y + shift.y, 1)), text, anchor, colour))

    def dot(self, point: XY, radius: float, fill: str, stroke: str = WHITE) -> None:
        self.chart.dots.append(Dot(self._place(point), radius, fill, stroke))

    def grid(self, title: str, steps: int, scale: float = 1, unit: str = "") -> None:
        """The title, and a labelled line across at each step."""
        self.label(XY(0, self.most.y), title, XY(2 - LEFT, -12), colour=INK)
        for step in range(steps + 1):
            y = round(self.floor + (self.most.y - self.floor) * step / steps, 12)
            self.path([XY(0, y), XY(self.most.x, y)], GRID if step else MUTED, width=0.7)
            self.label(XY(0, y), f"{y * scale:,.6g}{unit}", XY(-6, 3.5), "end")

    def _place(self, point: XY) -> XY:
        height = min(1.0, max(0.0, (point.y - self.floor) / (self.most.y - self.floor))) * (self.bottom - self.top)
        return XY(round(LEFT + point.x / self.most.x * (RIGHT - LEFT), 1), round(self.bottom - height, 1))


def round_top(value: float, steps: int) -> float:
    """The top of an axis that holds `value` in so many round steps."""
    step = (value or 1) / steps
    power = 10.0 ** math.floor(math.log10(step))
    return steps * power * next(size for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if size * power >= step * 0.9999)
