"""The chart of a quality's mean against coverage."""

import math
from collections.abc import Sequence

from releaserecord.record.figures.evaluation import Plotted
from releaserecord.record.figures.interval import Interval
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.drawing import BAND, INK, LEFT, MAIN, MUTED, WHITE, XY, Chart, Panel, round_top
from releaserecord.report.charts.risk_coverage import draw_coverage_axis, draw_limits, name_dot
from releaserecord.report.words.prose import cut

_STEPS = 4


def quality_coverage(assessed: AssessedEvaluation) -> Chart:
    """The evaluation's curve with its limits, the baseline's curve, and the interval at the point in use."""
    figures, lead, name = assessed.figures, assessed.lead, str(assessed.evaluation.quality)
    now, earlier = _line(figures.curve), _line(figures.baseline.curve if figures.baseline else [])
    in_use, coverage = figures.measures[name], figures.counts.answered / figures.counts.eligible
    limits = [gate.limit for gate in assessed.gates if lead.is_limited_by(gate) and not gate.where]
    limit = (max if lead.better == "higher" else min)(limits, default=None)

    # The mean of the first few answers swings widely, which would flatten the part of the curve that matters.
    heights = [point.y for point in now + earlier if point.x >= 0.1 * figures.curve[-1].coverage]
    axis = _axis([*heights, *limits, *(in_use.interval or ())], lead.possible)
    panel = Panel(Chart("Quality against coverage", 280), top=26, bottom=216, most=XY(1, axis.high), floor=axis.low)
    scale, sign = (100, "%") if lead.unit.is_share else (1, "")
    panel.grid(cut(", ".join(filter(None, [lead.title, lead.unit.name])), 80), _STEPS, scale, sign)
    draw_coverage_axis(panel)
    if in_use.interval:
        panel.path([XY(coverage, end) for end in in_use.interval], BAND, width=9)
    rule = "at least" if lead.better == "higher" else "at most"
    draw_limits(panel, limit, f"{rule} {cut(lead.unit.after(lead.unit.exact(limit or 0)), 24)}", assessed)
    panel.path(earlier, MUTED, dash="2 3")
    panel.path(now, MAIN, width=2)
    if (before := figures.baseline) and (mean := before.measures[name].mean) is not None:
        panel.dot(XY(before.counts.answered / before.counts.eligible, mean), 4, WHITE, MUTED)
        name_dot(panel.chart, LEFT + 110, "baseline", WHITE, MUTED)
    if in_use.mean is not None:
        panel.dot(XY(coverage, in_use.mean), 5.5, INK)
        name_dot(panel.chart, LEFT, "this release", INK, INK)
    return panel.chart


def _line(curve: Sequence[Plotted]) -> list[XY]:
    return [XY(point.coverage, point.quality) for point in curve if point.quality is not None]


def _axis(heights: list[float], possible: Interval) -> Interval:
    """Round steps that hold these heights, inside what is possible."""
    low, high = min(heights, default=possible.low), max(heights, default=possible.high)
    step = round_top(high - low, _STEPS - 1) / (_STEPS - 1)
    if low == high or _STEPS * step >= possible.high - possible.low:
        return possible
    start = max(possible.low, min(math.floor(low / step) * step, possible.high - _STEPS * step))
    return Interval(start, start + _STEPS * step)
