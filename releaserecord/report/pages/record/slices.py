"""An evaluation's slices, and what searching them found."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.record.figures.evaluation import Block as SliceFigures
from releaserecord.record.figures.evaluation import Finding
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import COVERAGE, LABEL_COMPLETION
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.against_limit import against_limit, axis_end
from releaserecord.report.layout.blocks import Block, Bullets, Cell, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, frame_for, more_note, rate_text
from releaserecord.report.pages.record.rates import limit_on
from releaserecord.report.words import digits, evaluation
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import Text, bold, cap, cut, line, named, styled

_MOST_FINDINGS = 10


def slices(assessed: AssessedEvaluation) -> Iterator[Block]:
    """What the searches found, and then an interval plot for each dimension."""
    yield Heading(3, "Kinds of request (slices)")
    if assessed.evaluation.no_slices:
        yield Paragraph(f"There are none: {assessed.evaluation.no_slices}")
    yield from _findings(
        evaluation.search_for_errors(assessed),
        if_found="Errors cluster in these slices by more than chance would explain.",
        if_none="No slice has more errors than chance would explain.",
    )
    if assessed.figures.counts.escalated:
        yield from _findings(
            evaluation.search_for_escalations(assessed),
            if_found="The system gives up more often in these slices.",
            if_none="No slice is escalated more often than chance would explain.",
        )
    for dimension in assessed.figures.slices:
        yield from _dimension(assessed, dimension)


def _findings(search: evaluation.Search, if_found: str, if_none: str) -> Iterator[Block]:
    if not search.comparisons:
        return
    allowance = styled("quiet", f"(This allows for the {plural(search.comparisons, 'comparison')} made.)")
    if search.findings:
        yield Paragraph(line(f"{if_found} ", allowance), "lead-in")
        yield Bullets([_finding(found, search.counted) for found in search.findings[:_MOST_FINDINGS]])
    else:
        yield Paragraph(line(f"{if_none} ", allowance))


def _finding(found: Finding, counted: str) -> Text:
    place = cut(evaluation.place_text(found.where), 160)
    if found.lowest_scores:
        place = place.capitalize()
    here = digits.percent(found.k / found.n, found.n)
    elsewhere = digits.percent(found.rest_k / found.rest_n, found.rest_n)
    return line(
        bold(named(place)),
        f": {found.k:,} of {found.n:,} {counted} ({here}), ",
        f"against {found.rest_k:,} of {found.rest_n:,} elsewhere ({elsewhere})",
    )


@dataclass(frozen=True)
class _Line:
    """One row of a dimension's plot."""

    title: Text
    figures: SliceFigures
    limit: float | None


def _plotted_rate(assessed: AssessedEvaluation) -> RateMetric:
    """The main rate, unless only the share of real cases caught has a limit."""
    if limit_on(assessed, assessed.main_rate, {}) is None and limit_on(assessed, RECALL, {}) is not None:
        return RECALL
    return assessed.main_rate


def _dimension(assessed: AssessedEvaluation, dimension: str) -> Iterator[Block]:
    by_value, plotted = assessed.figures.slices[dimension], _plotted_rate(assessed)

    def weakness(value: str) -> tuple[float, float]:
        return -_most_errors(by_value[value], plotted), by_value[value].rate(COVERAGE).value or 0.0

    values = cap(sorted(by_value, key=weakness), MOST_ROWS)
    overall = limit_on(assessed, plotted, {})
    lines = []
    for value in values.shown:
        own = limit_on(assessed, plotted, {dimension: value})
        lines.append(_Line(named(cut(value, 120)), by_value[value], overall if own is None else own))
    yield Heading(4, line("By ", named(cut(dimension, 80)), ", weakest first"))
    if not assessed.evaluation.is_regression:
        yield Paragraph(_plot_key(lines, overall), "quiet lead-in")
    yield _plot(assessed, plotted, lines)
    yield more_note(values.more, "slices, none weaker than these, are")


def _plot_key(lines: list[_Line], overall: float | None) -> str:
    key = "The dark mark is the result, and the pale bar its 95% interval."
    own = sorted({each.limit for each in lines if each.limit is not None and each.limit != overall})
    limits = []
    if own:
        limits.append(f"the slice's own limit ({', '.join(map(digits.share, own))})")
    if overall is not None:
        limits.append(f"the limit for the whole test ({digits.share(overall)})")
    if not limits:
        return key
    return f"{key} The red line is {', or else '.join(limits)}."


def _other_rates(assessed: AssessedEvaluation, plotted: RateMetric) -> list[RateMetric]:
    if assessed.evaluation.classes:
        return [metric for metric in (COVERAGE, assessed.main_rate, RECALL) if metric is not plotted]
    return [COVERAGE]


def _plot(assessed: AssessedEvaluation, plotted: RateMetric, lines: list[_Line]) -> Table:
    metrics = [*_other_rates(assessed, plotted), plotted]
    limits = [each.limit for each in lines if each.limit is not None]
    end = axis_end([each.figures.rate(plotted) for each in lines], limits)
    columns = [Column("Slice", names_row=True), *(Column(metric.title, 14) for metric in metrics)]
    rows = [_rates_row(each, metrics) for each in lines]
    if assessed.evaluation.is_regression:  # it claims no interval
        return Table(columns, rows, "dense stacked", frame_for(rows))
    columns.append(Column("95% interval", 13, style="wide-only"))
    columns.append(Column(f"{plotted.title}, 0 to {digits.share(round(end, 12))}", 27))
    for index, each in enumerate(lines):
        rate = each.figures.rate(plotted)
        interval, picture = digits.shown(rate, plotted).interval, against_limit(rate, each.limit, end)
        rows[index] = row(*rows[index].cells, interval, Cell(picture=picture))
    return Table(columns, rows, "dense stacked plotted", frame_for(rows))


def _rates_row(each: _Line, metrics: list[RateMetric]) -> Row:
    return row(each.title, *(rate_text(each.figures.rate(metric), metric) for metric in metrics))


def _most_errors(figures: SliceFigures, metric: RateMetric) -> float:
    """The share of errors that the missing labels allow. Where nothing is known, it could be all."""
    allowed = figures.rate(metric).range
    if allowed is None:
        return 1.0
    if metric.better == "higher":
        return 1 - allowed.low
    return allowed.high


def label_completion(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Where labels are missing, if any are."""
    if not assessed.figures.counts.unlabelled:
        return
    yield Heading(3, "Missing labels")
    yield Paragraph(_completion_text(assessed))
    yield from _findings(
        evaluation.search_for_missing_labels(assessed),
        if_found="Labels are missing more often here, so the unlabelled answers may be the hard ones.",
        if_none="Missing labels do not cluster in any slice that was searched, which relaxes no requirement.",
    )


def _completion_text(assessed: AssessedEvaluation) -> str:
    totals = assessed.figures.counts
    labelled = f"{assessed.shown(LABEL_COMPLETION)} of the answers have a label."
    if assessed.figures.sample_stands_for in ("requests", "answers"):
        return (
            f"{labelled} Rates marked “sampled” use only the rows drawn for labelling, "
            "and count a drawn row with no label against the release."
        )
    return f"{labelled} Every requirement counts the other {totals.unlabelled:,} against the release."
