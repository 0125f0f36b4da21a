"""How well the score tells the real cases from the others, whatever the cutoff. Only a gate on the AUC brings it."""

from collections.abc import Iterator

from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.score_order import ScoreOrder
from releaserecord.record.counted.slices import Where
from releaserecord.record.figures.evaluation import Auc
from releaserecord.record.metrics.auc import AUC
from releaserecord.record.metrics.of_a_class import FALSE_POSITIVE_RATE, RECALL
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.roc import roc_chart
from releaserecord.report.layout.blocks import Block, Column, Figure, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, figure_text, frame_for, more_note, whole
from releaserecord.report.pages.record.slices import slice_title, slices_with_figures
from releaserecord.report.words.auc import shown_auc
from releaserecord.report.words.prose import Text, cap, sentences

_COLUMNS = (Column("", names_row=True), Column(AUC.title), Column("95% interval"))


def roc(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The ROC curve, and the area under it in the whole test, for the baseline, and in the weakest slices."""
    figure = assessed.figures.auc
    if figure is None:
        return
    system = SystemResults.of_release(assessed.evaluation)
    order, before = _drawn(system), _drawn(system.baseline) if system.baseline else None
    blocks: list[Block] = [Heading(3, "Other cutoffs: the ROC curve"), Paragraph(_meaning(assessed, figure))]
    if order:
        description = f"The ROC curve. The area under it is {shown_auc(figure)}. {_operating(assessed)}"
        blocks.append(Figure(roc_chart(assessed, order, before, description), _caption(assessed, before is not None)))
    yield whole(*blocks)

    rows = [_row("The whole test", figure)]
    if (baseline := assessed.figures.baseline) and baseline.auc:
        rows.append(_row("The baseline", baseline.auc))
    slices = cap(_weakest_first(assessed), MOST_ROWS)
    rows += [_row(slice_title(assessed, where), auc) for where, auc in slices.shown]
    yield Table(_COLUMNS, rows, "dense stacked", frame=frame_for(rows))
    yield more_note(slices.more, "slice is" if slices.more == 1 else "slices are")


def _drawn(system: SystemResults) -> ScoreOrder | None:
    order = system.basis(system.whole, AUC).counts.score_order
    return order if order and order.curve else None


def _meaning(assessed: AssessedEvaluation, figure: Auc) -> str:
    is_open = figure.range is not None and figure.range.low != figure.range.high
    return sentences(
        f"The AUC is the area under this curve: how often a real case of “{assessed.evaluation.positive_class}” "
        "scores above a case that is not one. Guessing gives 0.5, and a perfect score 1. No cutoff changes it.",
        "Cases with no label or no score are not on the curve, and make the AUC a range." if is_open else None,
    )


def _operating(assessed: AssessedEvaluation) -> str:
    return (
        f"This release catches {assessed.shown(RECALL)} of the real cases, and raises an alarm for "
        f"{assessed.shown(FALSE_POSITIVE_RATE)} of the others."
    )


def _caption(assessed: AssessedEvaluation, has_baseline: bool) -> str:
    is_off_the_curve = assessed.figures.counts.escalated
    return sentences(
        "A lower cutoff catches more real cases, and raises more false alarms.",
        _operating(assessed),
        "A case that it does not answer raises no alarm, so its dot may lie off the curve."
        if is_off_the_curve
        else None,
        "The dotted line is the baseline." if has_baseline else None,
        "A cutoff picked from this curve would need a fresh test.",
    )


def _weakest_first(assessed: AssessedEvaluation) -> list[tuple[Where, Auc]]:
    """Last come the slices where it is undefined."""
    found = [(where, block.auc) for where, block in slices_with_figures(assessed) if block.auc]
    return sorted(found, key=lambda item: item[1].range.low if item[1].range else 2)


def _row(title: Text, figure: Auc) -> Row:
    shown = shown_auc(figure)
    return row(title, figure_text(shown), shown.interval)
