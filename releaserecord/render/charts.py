"""The geometry of the charts. One template draws any `Chart` as inline SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from releaserecord.assess.results import EvaluationResult, GateResult, Hour, Plotted
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.scalars import DAYS
from releaserecord.render import digits

WIDTH, LEFT, RIGHT = 640, 46, 630
INK, MUTED, GRID, MAIN, BAND, ALERT = "#1c2430", "#5b6675", "#e1e5ea", "#1f4e79", "#d3e0ee", "#a8261c"
XY = tuple[float, float]


@dataclass
class Chart:
    title: str
    height: int
    paths: list[dict[str, object]] = field(default_factory=list)
    dots: list[dict[str, object]] = field(default_factory=list)
    texts: list[tuple[float, float, str, str, str]] = field(default_factory=list)
    width: int = WIDTH


@dataclass
class _Panel:
    """Axes from 0 to `x_most` and `y_most`, between two heights of a chart."""

    chart: Chart
    top: float
    bottom: float
    x_most: float
    y_most: float

    def at(self, x: float, y: float) -> XY:
        height = min(1.0, y / self.y_most) * (self.bottom - self.top)
        return round(LEFT + x / self.x_most * (RIGHT - LEFT), 1), round(self.bottom - height, 1)

    def path(
        self, points: Iterable[XY], stroke: str = "none", fill: str = "none", width: float = 1.6, dash: str = ""
    ) -> None:
        if steps := " L".join("{:g} {:g}".format(*self.at(*point)) for point in points):
            style = {"stroke": stroke, "fill": fill, "stroke-width": width, "stroke-dasharray": dash or None}
            self.chart.paths.append({"d": f"M{steps}", **style})

    def text(self, point: XY, words: str, shift: XY = (0, 0), anchor: str = "start", colour: str = MUTED) -> None:
        x, y = self.at(*point)
        self.chart.texts.append((round(x + shift[0], 1), round(y + shift[1], 1), words, anchor, colour))

    def dot(self, point: XY, radius: float, fill: str, stroke: str = "#fff") -> None:
        x, y = self.at(*point)
        self.chart.dots.append({"cx": x, "cy": y, "r": radius, "fill": fill, "stroke": stroke, "stroke-width": 1.2})

    def rule(self, title: str, steps: int, scale: float = 1, unit: str = "") -> None:
        self.text((0, self.y_most), title, (-LEFT + 2, -12), colour=INK)
        for y in (self.y_most * step / steps for step in range(steps + 1)):
            self.path([(0, y), (self.x_most, y)], GRID if y else MUTED, width=0.7)
            self.text((0, y), f"{y * scale:,.6g}{unit}", (-6, 3.5), "end")


def _round_top(value: float, steps: int) -> float:
    step = (value or 1) / steps
    power = 10.0 ** math.floor(math.log10(step))
    return steps * power * next(size for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if size * power >= step * 0.9999)


def _risk(curve: Sequence[Plotted], end: int, interval: bool = False) -> list[XY]:
    pairs = ((point.coverage, point.risk.interval if interval else point.risk.range) for point in curve)
    return [(coverage, pair[end]) for coverage, pair in pairs if pair]


def risk_coverage(name: str, evaluation: Evaluation, result: EvaluationResult, gates: list[GateResult]) -> Chart:
    overall = [gate for gate in gates if gate.evaluation == name and not gate.where and gate.rule != "worsens_at_most"]
    ceilings = [
        gate.limit if gate.rule == "at_most" else 1 - gate.limit
        for gate in overall
        if gate.metric in ("selective_risk", "accuracy")
    ]
    floors = [gate.limit for gate in overall if gate.metric == "coverage"]
    curve, earlier = result.curve, result.baseline.curve if result.baseline else []
    # The first few answers have wide bands, which would flatten the part of the curve that matters.
    heights = [y for x, y in _risk(curve, 1, True) + _risk(earlier, 1) if x >= 0.25 * curve[-1].coverage]
    top = min(1.0, _round_top(1.08 * max([*heights, *ceilings]), 4))
    panel = _Panel(Chart("Risk against coverage", 256), 26, 216, 1, top)
    banded = [point for point in curve if point.coverage >= 0.02 * curve[-1].coverage]
    panel.path(_risk(banded, 1, True) + _risk(banded, 0, True)[::-1], fill=BAND)
    panel.rule("Risk: the share of answers that are wrong", 4, 100, "%")
    for step in range(6):
        panel.text((step / 5, 0), f"{step * 20}%", (0, 15), "end" if step == 5 else "middle")
    panel.text((0.5, 0), "Coverage: the share of requests answered", (0, 34), "middle", INK)
    for ceiling in sorted(ceilings)[:1]:
        panel.path([(0, ceiling), (1, ceiling)], ALERT, width=1, dash="5 3")
        panel.text((0, ceiling), f"risk limit {digits.share(round(ceiling, 12))}", (6, -5), colour=ALERT)
    for floor in sorted(floors)[-1:]:
        panel.path([(floor, 0), (floor, top)], ALERT, width=1, dash="5 3")
        side = -1 if floor > 0.5 else 1
        panel.text(
            (floor, top), f"coverage floor {digits.share(floor)}", (5 * side, 12), "end" if side < 0 else "start", ALERT
        )
    panel.path(_risk(earlier, 1), MUTED, dash="2 3")
    if _risk(curve, 0) != _risk(curve, 1):
        panel.path(_risk(curve, 0), MAIN, width=0.7)
    panel.path(_risk(curve, 1), MAIN, width=2)
    for point, plotted in zip(_risk(curve, 1), curve, strict=True):
        if evaluation.risk_coverage[plotted.point].name:
            panel.dot(point, 3.5, MAIN)
    if result.baseline and (risk := result.baseline.metrics["selective_risk"].range):
        panel.dot((result.baseline.metrics["coverage"].value or 0, risk[1]), 4, "#fff", MUTED)
    if risk := result.rate("selective_risk").range:
        operating = result.rate("coverage").value or 0, risk[1]
        panel.dot(operating, 5.5, INK)
        # The curve rises to the right, so the label is clear of it above and to the left.
        side = -1 if operating[0] > 0.15 else 1
        panel.text(operating, "this release", (7 * side, -9), "end" if side < 0 else "start", INK)
    return panel.chart


def week(hours: list[Hour], handling: float, target: float) -> Chart:
    def steps(values: Iterable[float]) -> list[XY]:
        return [(hour + edge, value) for hour, value in enumerate(values) for edge in (0, 1)]

    def filled(values: Iterable[float]) -> list[XY]:
        return [(0, 0), *steps(values), (168, 0)]

    chart, settles = Chart("Arrivals, staff and waiting over the week", 0), any(hour.wait is not None for hour in hours)
    arrivals, staff = [hour.arrivals for hour in hours], [hour.reviewers for hour in hours]
    work = [rate * handling / 3600 for rate in arrivals]
    panels = [
        _Panel(chart, 26, 76, 168, _round_top(max(arrivals), 2)),
        _Panel(chart, 114, 174, 168, _round_top(1.1 * max(staff + work), 2)),
    ]
    panels[0].path(filled(arrivals), fill=BAND)
    panels[0].rule("Escalations arriving per hour", 2)
    panels[0].path(steps(arrivals), MAIN, width=0.8)
    panels[1].path(filled(work), fill=BAND)
    panels[1].rule("Reviewers at work (line), and those that the work needs (shaded)", 2)
    panels[1].path(steps(staff), INK, width=1.3)
    if settles:
        waits = [hour.wait or 0.0 for hour in hours]
        size, unit = (3600, "hours") if max(*waits, target) > 3 * 3600 else (60, "minutes")
        panels.append(panel := _Panel(chart, 212, 272, 168, _round_top(1.05 * max(*waits, target) / size, 2)))
        panel.rule(f"Mean wait in {unit}, by hour of arrival (dashed: the target)", 2)
        panel.path(filled(wait / size for wait in waits), fill=MAIN)
        panel.path([(0, target / size), (168, target / size)], ALERT, width=1, dash="5 3")
    for index, day in enumerate(DAYS):
        panels[-1].text((24 * index + 12, 0), day[:3].title(), (0, 15), "middle")
        panels[-1].path([(24 * index + 24, 0), (24 * index + 24, -0.08 * panels[-1].y_most)], MUTED, width=0.7)
    chart.height = int(panels[-1].bottom) + 22
    return chart


def hour_name(hour: int) -> str:
    return f"{DAYS[hour // 24].title()} {hour % 24:02}:00"
