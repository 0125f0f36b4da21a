"""An evaluation against its baseline."""

from collections.abc import Iterator

from releaserecord.record.figures import Change, Comparison, EqualCoverage, Totals
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report import digits
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.blocks import Block, Column, Heading, Paragraph, Table, row
from releaserecord.report.evaluation import paired_text
from releaserecord.report.pieces import rate_text, whole
from releaserecord.report.prose import Text, cut, line, named, small, where_text

_MOST_MOVED = 8
_UNPAIRED = (
    "The comparison is unpaired: it takes two files of rows with shared ids "
    "to show which requests were fixed or broken."
)


def baseline(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The headline rates side by side, and then the requests and slices that changed."""
    before = assessed.figures.baseline
    if before is None:
        return
    yield whole(Heading(3, line("Against the baseline, ", named(before.name))), _changes(assessed, before))
    yield Paragraph(paired_text(assessed) or _UNPAIRED)
    if before.equal_coverage:
        yield Paragraph(_equal_coverage_text(before.equal_coverage))
    if before.moved:
        yield _moved(assessed, before)


def _changes(assessed: AssessedEvaluation, before: Comparison) -> Table:
    columns = [
        Column("Figure", names_row=True),
        Column("Baseline", 25),
        Column("This release", 25),
        Column("Change in points", 14),
        Column("95% interval", 17),
    ]
    rows = []
    for metric in assessed.rate_metrics:
        if metric.headline and metric.name in before.metrics:
            old, new = rate_text(before.rate(metric), metric), rate_text(assessed.figures.rate(metric), metric)
            rows.append(row(metric.title, old, new, *_change_cells(assessed, before.changes.get(metric.name))))
    rows.append(row(assessed.nouns.total_right, _right(before.counts), _right(assessed.figures.counts), "", ""))
    return Table(columns, rows, "dense")


def _change_cells(assessed: AssessedEvaluation, change: Change | None) -> list[str]:
    if change is None:
        return ["", ""]
    if assessed.evaluation.dataset.split == "regression":
        return [digits.points(change.value), ""]
    low, high = digits.points(change.interval.low, digits.DOWN), digits.points(change.interval.high, digits.UP)
    return [digits.points(change.value), f"{low} to {high}"]


def _right(totals: Totals) -> Text:
    return line(f"{totals.right:,} ", small(f"of {totals.eligible:,}"))


def _equal_coverage_text(equal: EqualCoverage) -> str:
    return (
        f"If both answered {digits.percent(equal.coverage)} of requests, their curves give a risk of "
        f"{digits.percents(equal.risk)} for this release and {digits.percents(equal.baseline_risk)} for the baseline."
    )


def _moved(assessed: AssessedEvaluation, before: Comparison) -> Table:
    metrics = [COVERAGE, assessed.main_rate]
    columns = [Column("Slices that moved most", 32, names_row=True)]
    for metric in metrics:
        columns += [Column(f"{metric.title} before"), Column(f"{metric.title} now")]
    rows = []
    for moved in before.moved[:_MOST_MOVED]:
        cells: list[Text] = [cut(where_text(moved.where), 120)]
        for metric in metrics:
            cells += [rate_text(moved.before[metric.name], metric), rate_text(moved.after[metric.name], metric)]
        rows.append(row(*cells))
    return Table(columns, rows, frame="scroll whole")
