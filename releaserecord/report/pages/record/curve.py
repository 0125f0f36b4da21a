"""What other thresholds would have given."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.record.figures.evaluation import EvaluationFigures, Plotted
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.quality_coverage import quality_coverage
from releaserecord.report.charts.risk_coverage import risk_coverage
from releaserecord.report.layout.blocks import Block, Column, Figure, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, figure_text, rate_text, whole
from releaserecord.report.words import digits
from releaserecord.report.words.evaluation import areas_text
from releaserecord.report.words.grades import amount_text, is_graded_by_a_sample
from releaserecord.report.words.prose import Text, cut, joined, line, sentences, small

_EVENLY_SPACED = 7


def curve(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The chart of risk or quality against coverage, and a table of a few of its points."""
    if not assessed.figures.curve:
        return
    has_quality = assessed.kind.has_quality
    if has_quality:
        chart = Figure(quality_coverage(assessed), _caption_of_quality(assessed))
    else:
        chart = Figure(risk_coverage(assessed), _caption(assessed.figures))
    yield whole(Heading(3, "Other thresholds"), chart)
    columns = [Column("Threshold", names_row=True), Column(COVERAGE.title), Column(assessed.lead.title)]
    if costs := assessed.evaluation.costs:
        columns.append(Column(f"Cost per request, {cut(costs.unit, 30)}"))
    rows = [_row(assessed, plotted) for plotted in _listed(assessed)]
    rows = [replace(each, cells=each.cells[: len(columns)]) for each in rows]
    warning = "This table describes the held-out set. A threshold picked from it would need a fresh test."
    areas = None if has_quality or assessed.figures.areas.aurc is None else areas_text(assessed)
    note = Paragraph(sentences(warning, areas), "quiet")
    yield whole(Heading(4, "Some points on the curve"), Table(columns, rows, "dense stacked"), note)


def _caption(figures: EvaluationFigures) -> str:
    caption = "A looser threshold answers more, and makes more mistakes. The band is the 95% interval."
    if figures.counts.unlabelled:
        caption += " The heavy line counts every unlabelled answer as wrong, and the thin one as right."
    if figures.baseline and figures.baseline.curve:
        caption += " The dotted line is the baseline."
    return caption


def _caption_of_quality(assessed: AssessedEvaluation) -> str:
    caption = "A looser threshold answers more. The bar is the 95% interval at the threshold in use."
    if assessed.figures.judged:
        caption += " The line and the table are the judge's word."
    elif any(point.unlabelled for point in assessed.evaluation.risk_coverage):
        caption += " The line and the table leave out the answers with no score."
    if is_graded_by_a_sample(assessed):
        caption += " The dot and the bar are from the sample that people scored."
    if assessed.figures.baseline and assessed.figures.baseline.curve:
        caption += " The dotted line is the baseline."
    return caption


def _result(assessed: AssessedEvaluation, plotted: Plotted) -> Text:
    if plotted.risk:
        return rate_text(plotted.risk, RISK)
    if plotted.quality is None:
        return figure_text(digits.Shown("undefined", "no values"))
    values = digits.plural(assessed.evaluation.risk_coverage[plotted.point].labelled, "value")
    return figure_text(digits.Shown(amount_text(assessed, plotted.quality), values))


def _is_operating(assessed: AssessedEvaluation, plotted: Plotted) -> bool:
    return assessed.evaluation.risk_coverage[plotted.point].answered == assessed.figures.counts.answered


def _listed(assessed: AssessedEvaluation) -> list[Plotted]:
    """A few evenly spaced points, the named ones and the operating point. Points that answer as many are one."""
    points, declared = assessed.figures.curve, assessed.evaluation.risk_coverage
    step = max(1, round(len(points) / _EVENLY_SPACED))
    spaced = {plotted.point for plotted in points[::-step]}
    by_answered: dict[int, Plotted] = {}
    for plotted in points:
        point = declared[plotted.point]
        if point.answered in by_answered and not point.name:
            continue
        wanted = plotted.point in spaced or point.name
        if _is_operating(assessed, plotted) or (wanted and len(by_answered) < MOST_ROWS):
            by_answered[point.answered] = plotted
    return list(by_answered.values())


def _row(assessed: AssessedEvaluation, plotted: Plotted) -> Row:
    point, operating = assessed.evaluation.risk_coverage[plotted.point], _is_operating(assessed, plotted)
    costs = assessed.figures.cost.curve if assessed.figures.cost else []
    threshold = "none" if point.threshold is None else f"{point.threshold:g}"
    if operating and assessed.evaluation.policy.threshold is not None:
        threshold = f"{assessed.evaluation.policy.threshold:g}"
    names = joined(", ", [point.name, "this release" if operating else None])
    return row(
        line(f"{threshold} ", small(names)),
        figure_text(digits.fraction(point.answered, assessed.figures.counts.eligible)),
        _result(assessed, plotted),
        digits.amounts(costs[plotted.point]) if costs else "",
        style="chosen" if operating else None,
    )
