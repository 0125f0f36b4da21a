"""The chart of risk against coverage, and the parts that it shares with that of quality."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from releaserecord.record.counted.gate_sorts import RateLimit
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Plotted, Rate
from releaserecord.record.metrics import Guard, RateMetric
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.drawing import (
    ALERT,
    BAND,
    INK,
    LEFT,
    MAIN,
    MUTED,
    RIGHT,
    WHITE,
    XY,
    Chart,
    Dot,
    Label,
    Panel,
    round_top,
)
from releaserecord.report.words import digits

_MOST_DRAWN = 100
_LEGEND = 272
"""The height of the legend. Every name is there, under the axes, where no line can cross it."""


@dataclass(frozen=True)
class _Edges:
    """A curve's risk as lines: its range, and its interval around that."""

    least: list[XY]
    most: list[XY]
    band_low: list[XY]
    band_high: list[XY]


def risk_coverage(assessed: AssessedEvaluation) -> Chart:
    """The evaluation's curve with its limits, and the baseline's curve. The evaluation must have one."""
    figures = assessed.figures
    edges = _edges(figures.curve)
    earlier = _edges(figures.baseline.curve if figures.baseline else [])
    ceilings, widest = _risk_limits(_overall_limits(assessed)), figures.curve[-1].coverage

    # The first few answers have wide bands, which would flatten the part of the curve that matters.
    heights = [point.y for point in _beyond(edges.band_high + earlier.most, 0.25 * widest)]
    top = min(1.0, round_top(1.08 * max(heights + ceilings), 4))
    panel = Panel(Chart("Wrong answers against coverage", 280), top=26, bottom=216, most=XY(1, top))

    panel.path(_beyond(edges.band_high + edges.band_low[::-1], 0.02 * widest), fill=BAND)
    panel.grid("The share of answers that are wrong", 4, 100, "%")
    draw_coverage_axis(panel)
    ceiling = min(ceilings, default=None)
    draw_limits(panel, ceiling, f"at most {digits.share(round(ceiling or 0, 12))} wrong", assessed)
    panel.path(earlier.most, MUTED, dash="2 3")
    if edges.least != edges.most:
        panel.path(edges.least, MAIN, width=0.7)
    panel.path(edges.most, MAIN, width=2)
    _draw_points(panel, assessed)
    return panel.chart


def _edges(curve: Sequence[Plotted]) -> _Edges:
    step = max(1, math.ceil(len(curve) / _MOST_DRAWN))
    edges = _Edges([], [], [], [])
    for point in reversed(curve[::-step]):  # counted from the end, so that the widest coverage is drawn
        if point.risk and point.risk.range and point.risk.interval:
            edges.least.append(XY(point.coverage, point.risk.range.low))
            edges.most.append(XY(point.coverage, point.risk.range.high))
            edges.band_low.append(XY(point.coverage, point.risk.interval.low))
            edges.band_high.append(XY(point.coverage, point.risk.interval.high))
    return edges


def _beyond(points: list[XY], coverage: float) -> list[XY]:
    return [point for point in points if point.x >= coverage]


def _overall_limits(assessed: AssessedEvaluation) -> list[GateResult]:
    return [gate for gate in assessed.gates if not gate.where and isinstance(gate.sort, RateLimit)]


def _risk_limits(gates: list[GateResult]) -> list[float]:
    """A floor under the share of right answers is a ceiling over the wrong ones."""
    limits = []
    for gate in gates:
        if isinstance(gate.definition, RateMetric) and gate.definition.is_over_answers:
            limits.append(gate.limit if gate.rule == "at_most" else 1 - gate.limit)
    return limits


def draw_coverage_axis(panel: Panel) -> None:
    for percent in range(0, 101, 20):
        panel.label(XY(percent / 100, panel.floor), f"{percent}%", XY(0, 15), "end" if percent == 100 else "middle")
    panel.label(XY(0.5, panel.floor), "Coverage: the share of requests answered", XY(0, 34), "middle", INK)


def draw_limits(panel: Panel, limit: float | None, name: str, assessed: AssessedEvaluation) -> None:
    """The limit on the upright axis, with its name, and that on coverage."""
    names = []
    if limit is not None:
        panel.limit(XY(0, limit), XY(1, limit))
        names.append(name)
    gates = _overall_limits(assessed)
    if floors := [gate.limit for gate in gates if gate.definition.guards is Guard.SILENCE]:
        floor = max(floors)
        panel.limit(XY(floor, panel.floor), XY(floor, panel.most.y))
        names.append(f"at least {digits.share(floor)} answered")
    if names:
        panel.chart.labels.append(Label(XY(RIGHT, _LEGEND), f"dashed: {', '.join(names)}", "end", ALERT))


def name_dot(chart: Chart, x: float, name: str, fill: str, stroke: str) -> None:
    chart.dots.append(Dot(XY(x, _LEGEND - 4), 4, fill, stroke))
    chart.labels.append(Label(XY(x + 9, _LEGEND), name, "start", INK))


def _draw_points(panel: Panel, assessed: AssessedEvaluation) -> None:
    """The named thresholds, the baseline, and this release."""
    figures = assessed.figures
    for plotted in figures.curve:
        if assessed.evaluation.risk_coverage[plotted.point].name and plotted.risk and plotted.risk.range:
            panel.dot(XY(plotted.coverage, plotted.risk.range.high), 3.5, MAIN)
    if figures.baseline and (before := _operating(figures.baseline.rate(COVERAGE), figures.baseline.rate(RISK))):
        panel.dot(before, 4, WHITE, MUTED)
        name_dot(panel.chart, LEFT + 110, "baseline", WHITE, MUTED)
    if now := _operating(figures.rate(COVERAGE), figures.rate(RISK)):
        panel.dot(now, 5.5, INK)
        name_dot(panel.chart, LEFT, "this release", INK, INK)


def _operating(coverage: Rate, risk: Rate) -> XY | None:
    if risk.range is None:
        return None
    return XY(coverage.value or 0, risk.range.high)
