"""What other thresholds would have given."""

from collections.abc import Iterator

from releaserecord.record.figures import EvaluationFigures, Plotted
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.report import digits
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.blocks import Block, Column, Figure, Heading, Paragraph, Row, Table, row
from releaserecord.report.charts.risk_coverage import risk_coverage
from releaserecord.report.evaluation import areas_text
from releaserecord.report.pieces import MOST_ROWS, figure_text, rate_text, whole
from releaserecord.report.prose import cut, joined, line, small

_EVENLY_SPACED = 7


def curve(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The chart of risk against coverage, and a table of a few of its points."""
    if not assessed.figures.curve:
        return
    yield whole(Heading(3, "Risk and coverage"), Figure(risk_coverage(assessed), _caption(assessed.figures)))
    costs = assessed.evaluation.costs
    columns = [
        Column("Threshold", names_row=True),
        Column(COVERAGE.title),
        Column(RISK.title),
        Column(f"Cost per request, {cut(costs.unit, 30)}" if costs else ""),
    ]
    yield Table(columns, [_row(assessed, plotted) for plotted in _listed(assessed)], "dense", "scroll whole")
    warning = "This table describes the held-out set. A threshold picked from it would need a fresh test."
    yield Paragraph(f"{warning} {areas_text(assessed)}", "quiet")


def _caption(figures: EvaluationFigures) -> str:
    thin = ", the thin one as right" if figures.counts.unlabelled else ""
    caption = (
        "A looser threshold answers more, and makes more mistakes. "
        f"The heavy line counts every unlabelled answer as wrong{thin}; the band is the 95% interval."
    )
    if figures.baseline is None:
        return caption
    if figures.baseline.curve:
        return f"{caption} The dotted line and open circle are the baseline."
    return f"{caption} The open circle is the baseline."


def _is_operating(assessed: AssessedEvaluation, plotted: Plotted) -> bool:
    return assessed.evaluation.risk_coverage[plotted.point].answered == assessed.figures.counts.answered


def _listed(assessed: AssessedEvaluation) -> list[Plotted]:
    """A few evenly spaced points, and the named ones. The operating point is never left out."""
    points = assessed.figures.curve
    step = max(1, round(len(points) / _EVENLY_SPACED))
    spaced = {plotted.point for plotted in points[::-step]}
    listed: list[Plotted] = []
    for plotted in points:
        wanted = plotted.point in spaced or assessed.evaluation.risk_coverage[plotted.point].name
        if _is_operating(assessed, plotted) or (wanted and len(listed) < MOST_ROWS):
            listed.append(plotted)
    return listed


def _row(assessed: AssessedEvaluation, plotted: Plotted) -> Row:
    point, operating = assessed.evaluation.risk_coverage[plotted.point], _is_operating(assessed, plotted)
    costs = assessed.figures.cost.curve if assessed.figures.cost else []
    threshold = "none" if point.threshold is None else f"{point.threshold:g}"
    names = joined(", ", [point.name, "this release" if operating else None])
    return row(
        line(f"{threshold} ", small(names)),
        figure_text(digits.fraction(point.answered, assessed.figures.counts.eligible)),
        rate_text(plotted.risk, RISK),
        digits.amounts(costs[plotted.point]) if costs else "",
        style="chosen" if operating else None,
    )
