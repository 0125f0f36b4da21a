"""An evaluation's rates: which get a row, the limits that they are held to, and their projections to real traffic."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.record.counted.gate_sorts import RateLimit
from releaserecord.record.counted.slices import Where, by_column
from releaserecord.record.figures.evaluation import Constant, Rate
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.of_a_class import RECALL, SILENT_MISS_RATE
from releaserecord.record.metrics.overall import ACCURACY, COVERAGE, LABEL_COMPLETION, SUCCESS_RATE
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.strips import interval_picture
from releaserecord.report.layout.blocks import Block, Cell, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import rate_text, whole
from releaserecord.report.words import digits
from releaserecord.report.words.lead import RateLead
from releaserecord.report.words.prose import Text, class_name, cut, line, named, sentences, small

ABOUT_ESCALATIONS = (COVERAGE.name, SILENT_MISS_RATE.name)
"""When every request is answered, the first is 100%, and the second is what recall leaves."""


def are_opposites(one: RateMetric, other: RateMetric) -> bool:
    """Whether the two always add up to 100%, as wrong and right answers do."""
    return one.numerator == other.rest and one.rest == other.numerator and one.of_groups == other.of_groups


def distinct_rates(assessed: AssessedEvaluation) -> list[RateMetric]:
    """The rates that each say something new: one of two opposites, and nothing on labels unless some are missing."""
    lead = assessed.lead
    listed: list[RateMetric] = []
    for metric in assessed.rate_metrics:
        if metric is LABEL_COMPLETION and not assessed.figures.counts.unlabelled:
            continue
        if metric is SUCCESS_RATE and not assessed.figures.counts.escalated:
            continue  # it is accuracy
        is_opposite_of_lead = isinstance(lead, RateLead) and are_opposites(metric, lead.metric)
        if not is_opposite_of_lead and not any(are_opposites(metric, earlier) for earlier in listed):
            listed.append(metric)
    return listed


def limit_on(assessed: AssessedEvaluation, metric: RateMetric, where: Where) -> float | None:
    """The strictest limit on a rate in exactly this slice, or with no slice on the whole test."""
    limits = []
    for gate in assessed.gates:
        sort = gate.sort
        if by_column(gate.where) != where or not isinstance(sort, RateLimit):
            continue
        if gate.of_class not in (None, assessed.evaluation.positive_class):
            continue
        if gate.metric == metric.name:
            limits.append(gate.limit)
        elif gate.metric and are_opposites(sort.metric, metric):
            limits.append(round(1 - gate.limit, 12))
    if metric.better == "higher":
        return max(limits, default=None)
    return min(limits, default=None)


def ratios(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Each rate that says something, with its interval, and what always giving one class would score."""
    heading: Text = "Figure"
    if positive := assessed.evaluation.positive_class:
        heading = line("Figure (class rates are for ", named(cut(class_name(positive), 40)), ")")
    columns = [
        Column(heading, names_row=True),
        Column("Observed", 13),
        Column("Counts", 13, style="quiet"),
        Column("95% interval", 13),
        Column("0 to 100%", 12),
    ]
    rows = [
        _row(_title(assessed, metric), assessed.figures.rate(metric), metric)
        for metric in distinct_rates(assessed)
        if assessed.figures.counts.escalated or metric.name not in ABOUT_ESCALATIONS
    ]
    if not rows:
        return
    rows += _constants(assessed.figures.constants)
    table = Table(columns, rows, "dense ratios")
    if assessed.evaluation.is_regression:  # it claims no interval
        table = Table(columns[:3], [replace(each, cells=each.cells[:3]) for each in rows], "dense")
    yield from (Heading(3, "Rates"), table, Paragraph(_caption(assessed), "quiet"))


def _title(assessed: AssessedEvaluation, metric: RateMetric) -> Text:
    """The opposite rate has no row of its own. It is given here if it is accuracy, or has a requirement."""
    meaning, gated = metric.meaning, {gate.metric for gate in assessed.gates}
    for other in assessed.rate_metrics:
        if are_opposites(metric, other) and (other is ACCURACY or other.name in gated):
            meaning += f"; {other.title.lower()} is {assessed.shown(other)}"
    return line(f"{metric.title} ", small(meaning))


def _row(title: Text, rate: Rate, metric: RateMetric, style: str | None = None) -> Row:
    shown = digits.shown(rate, metric)
    picture = Cell(picture=interval_picture(rate))
    return row(title, shown.lead, shown.counts, shown.interval, picture, style=style)


def _constants(constants: dict[str, Constant]) -> list[Row]:
    """What always giving one class would score."""
    if not constants:
        return []
    always_no, majority = constants.get("always_no"), constants["majority"]
    rows = [_constant_row(majority, "the commonest class")]
    if always_no and always_no.predicts != majority.predicts:
        rows.insert(0, _constant_row(always_no, "never an alarm"))
    return rows


def _constant_row(constant: Constant, description: str) -> Row:
    if constant.recall:
        description += f"; recall {digits.shown(constant.recall, RECALL)}"
    title = line("Accuracy of “always ", named(cut(class_name(constant.predicts), 30)), "” ", small(description))
    return _row(title, constant.accuracy, ACCURACY, "quiet")


def _has_a_range(assessed: AssessedEvaluation) -> bool:
    """Escalated requests with no label can leave a class's rate open, even when every answer has one."""
    return any(rate.range and rate.range.low != rate.range.high for rate in assessed.figures.rates.values())


def _caption(assessed: AssessedEvaluation) -> str:
    totals, review = assessed.figures.counts, assessed.evaluation.counts.review
    said = []
    if totals.unlabelled or _has_a_range(assessed):
        said.append("An observed range is what the missing labels allow; its counts are of known labels.")
    reviewed = [metric.title.lower() for metric in assessed.rate_metrics if metric.needs_review]
    if review and reviewed:
        said.append(
            f"Only {' and '.join(reviewed)} includes what became of the escalations: "
            f"{review.right:,} ended right, {review.wrong:,} wrong and {review.unresolved:,} unresolved."
        )
    return sentences(*said)


def projections(assessed: AssessedEvaluation) -> Iterator[Block]:
    """For an enriched set whose real prevalence is known."""
    evaluation, figures = assessed.evaluation, assessed.figures
    if not figures.projected or evaluation.dataset.prevalence is None:
        return
    rows = []
    for metric in distinct_rates(assessed):
        if projection := figures.projected.get(metric.name):
            tested = rate_text(figures.rate(metric), metric)
            rows.append(
                row(metric.title, tested, digits.percents(projection.range), digits.percents(projection.interval))
            )
    columns = [Column("Figure", names_row=True), Column("In the test"), Column("Projection"), Column("95% interval")]
    share = digits.share(evaluation.dataset.prevalence)
    lead = (
        "The test was enriched with extra cases to catch. "
        f"These are projections to traffic in which {share} of requests are "
    )
    yield whole(
        Heading(3, "Projected to real traffic"),
        Paragraph(line(lead, named(class_name(str(evaluation.positive_class))), ".")),
        Table(columns, rows, "dense stacked"),
    )
