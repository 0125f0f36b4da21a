"""An evaluation against its baseline."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.record.counted.paired import RESULTS, Paired
from releaserecord.record.figures.evaluation import Change, Comparison, EqualCoverage, Totals
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import means_of
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.overall import COVERAGE, SUCCESS_RATE
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Table, row
from releaserecord.report.layout.pieces import figure_text, rate_text, whole
from releaserecord.report.pages.record.rates import ABOUT_ESCALATIONS, distinct_rates
from releaserecord.report.pages.record.slices import slice_title
from releaserecord.report.words import digits
from releaserecord.report.words.comparison import change_in_all, request_by_request
from releaserecord.report.words.lead import Figure, Lead, of_mean, of_rate
from releaserecord.report.words.prose import Text, capitalised, joined, line, named, small, styled

_MOST_MOVED, _ALWAYS_LISTED = 8, 3
"""Beyond the first few, a slice is listed only if it is marked as better or worse."""
_MOVED = (
    "A slice is marked only where its 95% intervals before and now do not overlap. "
    "These slices were picked for moving most, so part of each move may be chance."
)


def baseline(assessed: AssessedEvaluation) -> Iterator[Block]:
    """What changed in all, the headline rates side by side, and then the requests and slices that changed."""
    before, stored = assessed.figures.baseline, assessed.evaluation.baseline
    if before is None or stored is None:
        return
    in_all = change_in_all(assessed)
    yield Heading(3, line("Against the baseline, ", named(before.name)))
    yield Paragraph(capitalised(in_all) if in_all else None, "lead-in")
    yield _changes(assessed, before)
    if text := request_by_request(assessed):
        yield Paragraph(text)
    if stored.paired and stored.paired.results and SUCCESS_RATE.name in before.metrics:
        yield whole(_results(stored.paired))
    if before.equal_coverage:
        yield Paragraph(_equal_coverage_text(before.equal_coverage))
    if before.moved:
        yield whole(Heading(4, "The slices that moved most"), _moved(assessed, before), Paragraph(_MOVED, "quiet"))


def _both_answer_all(assessed: AssessedEvaluation, before: Comparison) -> bool:
    return not (before.counts.escalated or assessed.figures.counts.escalated)


def _compared(assessed: AssessedEvaluation, before: Comparison) -> list[RateMetric]:
    """The headline rates. Where both systems answer everything, some would say nothing, or the same as another."""
    every = dict.fromkeys([SUCCESS_RATE, *distinct_rates(assessed)])
    metrics = [metric for metric in every if metric.headline and metric.name in before.metrics]
    if _both_answer_all(assessed, before):
        metrics = [metric for metric in metrics if metric.name not in ABOUT_ESCALATIONS]
        if SUCCESS_RATE in metrics:
            metrics = [metric for metric in metrics if not metric.is_over_answers]
    return metrics


def _changes(assessed: AssessedEvaluation, before: Comparison) -> Table:
    columns = [
        Column("Figure", names_row=True),
        Column("Baseline", 15),
        Column("This release", 15),
        Column("Change in points", 11, style="wide-only"),
    ]
    if not assessed.evaluation.is_regression:
        columns += [Column("95% interval", 15, style="wide-only"), Column("Better or worse", 17)]
    rows = []
    for metric in _compared(assessed, before):
        old, new = rate_text(before.rate(metric), metric), rate_text(assessed.figures.rate(metric), metric)
        rows.append([metric.title, old, new, *_change_cells(of_rate(metric), before.changes.get(metric.name))])
    means = [
        of_mean(mean, assessed.evaluation) for mean in means_of(assessed.evaluation) if mean.name in before.measures
    ]
    for place, lead in enumerate(means):
        old, new = (figure_text(lead.shown_in(block)) for block in (before, assessed.figures))
        rows.insert(place, [lead.title, old, new, *_change_cells(lead, before.changes.get(lead.name))])
        columns[3] = replace(columns[3], heading="Change (rates in points)")
    if not assessed.kind.is_graded and SUCCESS_RATE.name not in before.metrics:
        rows.append([assessed.nouns.total_right, _right(before.counts), _right(assessed.figures.counts), "", "", ""])
    return Table(columns, [row(*cells[: len(columns)]) for cells in rows], "dense stacked")


def _results(paired: Paired) -> Table:
    """The shared requests, by the baseline's result and by this release's."""
    counts = paired.results
    results = [result for result in RESULTS if any(result in pair for pair in counts)]
    columns = [Column("The same requests", 30, names_row=True)]
    columns += [Column(f"Now {result}") for result in results] + [Column("All")]
    lines = {f"{then.capitalize()} before": [counts[then, now] for now in results] for then in results}
    lines["All"] = [sum(column) for column in zip(*lines.values(), strict=True)]
    rows = [row(name, *(f"{n:,}" for n in [*cells, sum(cells)])) for name, cells in lines.items()]
    return Table(columns, rows, "dense stacked")


def _change_cells(lead: Lead, change: Change | None) -> list[Text]:
    if change is None:
        return ["", "", ""]
    low, high = lead.unit.change(change.interval.low, digits.DOWN), lead.unit.change(change.interval.high, digits.UP)
    return [lead.unit.change(change.value), f"{low} to {high}", direction(lead, change.interval) or "No clear change"]


def direction(lead: Lead, rise: Interval) -> Text | None:
    """`Better` or `Worse`, only if the whole interval of a change is on one side of zero."""
    if rise.low <= 0 <= rise.high:
        return None
    has_risen = rise.low > 0
    if has_risen == (lead.better == "higher"):
        return styled("better", "Better")
    return styled("worse", "Worse")


def _mark(assessed: AssessedEvaluation, lead: Lead, old: Figure, new: Figure) -> Text | None:
    """The direction in which a slice moved, if its two intervals are apart."""
    if old.interval is None or new.interval is None or assessed.evaluation.is_regression:
        return None
    if assessed.tally.by_people and old.sampled != new.sampled:
        return None  # one is people's, and the other the judge's
    return direction(lead, Interval(new.interval.low - old.interval.high, new.interval.high - old.interval.low))


def _right(totals: Totals) -> Text:
    return line(f"{totals.right:,} ", small(f"of {totals.eligible:,}"))


def _equal_coverage_text(equal: EqualCoverage) -> str:
    return (
        f"If both answered {digits.percent(equal.coverage)} of requests, {digits.percents(equal.risk)} of "
        f"this release's answers would be wrong, and {digits.percents(equal.baseline_risk)} of the baseline's."
    )


def _moved(assessed: AssessedEvaluation, before: Comparison) -> Table:
    metrics = [assessed.lead]
    if not _both_answer_all(assessed, before):
        metrics.insert(0, of_rate(COVERAGE))
    columns = [Column("Slice", 28, names_row=True)]
    for metric in metrics:
        columns += [Column(f"{metric.title} before"), Column(f"{metric.title} now")]
    rows = []
    for place, moved in enumerate(before.moved[:_MOST_MOVED]):
        cells, marks = [slice_title(assessed, moved.where)], []
        for metric in metrics:
            old, new = moved.before[metric.name], moved.after[metric.name]
            marks.append(_mark(assessed, metric, old, new))
            cells += [figure_text(metric.shown(old)), joined(" ", [marks[-1], figure_text(metric.shown(new))])]
        if place < _ALWAYS_LISTED or any(marks) or assessed.evaluation.is_regression:
            rows.append(row(*cells))
    return Table(columns, rows, "dense stacked")
