"""An evaluation's slices, and what searching them found."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.record.counted.slices import Where
from releaserecord.record.figures.evaluation import Block as SliceFigures
from releaserecord.record.figures.evaluation import Finding
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import COVERAGE, LABEL_COMPLETION
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.against_limit import against_limit, shared_axis
from releaserecord.report.layout.blocks import Block, Bullets, Cell, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, figure_text, frame_for, more_note
from releaserecord.report.pages.record.rates import limit_on
from releaserecord.report.words import digits, evaluation
from releaserecord.report.words.digits import plural
from releaserecord.report.words.lead import Lead, RateLead, of_rate
from releaserecord.report.words.prose import Text, bold, cap, cut, line, named, styled

_MOST_FINDINGS = 10


def slices(assessed: AssessedEvaluation) -> Iterator[Block]:
    """What the searches found, and then an interval plot for each dimension."""
    yield Heading(3, "Kinds of request (slices)")
    if assessed.evaluation.no_slices:
        yield Paragraph(f"There are none: {assessed.evaluation.no_slices}")
    errors = evaluation.search_for_errors(assessed)
    yield from _findings(
        errors,
        if_found=f"{errors.subject} cluster in these slices by more than chance would explain.",
        if_none=f"No slice has more {errors.subject.lower()} than chance would explain.",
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


def _plotted(assessed: AssessedEvaluation) -> Lead:
    """The figure that leads, unless only the share of real cases caught has a limit."""
    if _limit(assessed, assessed.lead, {}) is None and limit_on(assessed, RECALL, {}) is not None:
        return of_rate(RECALL)
    return assessed.lead


def _limit(assessed: AssessedEvaluation, lead: Lead, where: Where) -> float | None:
    """The strictest in exactly this slice, or with no slice on the whole test."""
    if isinstance(lead, RateLead):
        return limit_on(assessed, lead.metric, where)
    limits = [gate.limit for gate in assessed.gates if gate.where == where and lead.is_limited_by(gate)]
    return (max if lead.better == "higher" else min)(limits, default=None)


def _dimension(assessed: AssessedEvaluation, dimension: str) -> Iterator[Block]:
    by_value, plotted = assessed.figures.slices[dimension], _plotted(assessed)

    def weakness(value: str) -> tuple[float, float]:
        return -_worst(by_value[value], plotted), by_value[value].rate(COVERAGE).value or 0.0

    values = cap(sorted(by_value, key=weakness), MOST_ROWS)
    overall = _limit(assessed, plotted, {})
    lines = []
    for value in values.shown:
        own = _limit(assessed, plotted, {dimension: value})
        lines.append(_Line(named(cut(value, 120)), by_value[value], overall if own is None else own))
    yield Heading(4, line("By ", named(cut(dimension, 80)), ", weakest first"))
    if not assessed.evaluation.is_regression:
        yield Paragraph(_plot_key(lines, overall, plotted.unit), "quiet lead-in")
    yield _plot(assessed, plotted, lines)
    yield more_note(values.more, "slices, none weaker than these, are")


def _plot_key(lines: list[_Line], overall: float | None, unit: digits.Unit) -> str:
    key = "The dark mark is the result, and the pale bar its 95% interval."
    own = sorted({each.limit for each in lines if each.limit is not None and each.limit != overall})
    limits = []
    if own:
        limits.append(f"the slice's own limit ({', '.join(map(unit.exact, own))})")
    if overall is not None:
        limits.append(f"the limit for the whole test ({unit.exact(overall)})")
    if not limits:
        return key
    return f"{key} The red line is {', or else '.join(limits)}."


def _other_rates(assessed: AssessedEvaluation, plotted: Lead) -> list[Lead]:
    if assessed.evaluation.positive_class:
        return [lead for lead in (of_rate(COVERAGE), assessed.lead, of_rate(RECALL)) if lead != plotted]
    return [of_rate(COVERAGE)]


def _plot(assessed: AssessedEvaluation, plotted: Lead, lines: list[_Line]) -> Table:
    metrics = [*_other_rates(assessed, plotted), plotted]
    limits = [each.limit for each in lines if each.limit is not None]
    axis = shared_axis([plotted.of(each.figures) for each in lines], limits, plotted.possible)
    columns = [Column("Slice", names_row=True), *(Column(metric.title, 14) for metric in metrics)]
    rows = [_rates_row(each, metrics) for each in lines]
    if assessed.evaluation.is_regression:  # it claims no interval
        return Table(columns, rows, "dense stacked", frame_for(rows))
    columns.append(Column("95% interval", 13, style="wide-only"))
    start, end = (plotted.unit.exact(round(value, 12)) for value in axis)
    columns.append(Column(f"{plotted.title}, {start.removesuffix('%')} to {end}", 27))
    for index, each in enumerate(lines):
        figure = plotted.of(each.figures)
        interval, picture = plotted.shown(figure).interval, against_limit(figure, each.limit, axis)
        rows[index] = row(*rows[index].cells, interval, Cell(picture=picture))
    return Table(columns, rows, "dense stacked plotted", frame_for(rows))


def _rates_row(each: _Line, leads: list[Lead]) -> Row:
    return row(each.title, *(figure_text(lead.shown_in(each.figures)) for lead in leads))


def _worst(figures: SliceFigures, lead: Lead) -> float:
    """How bad the missing labels allow the figure to be. Where nothing is known, it could be the worst of all."""
    allowed = lead.of(figures).range or lead.possible
    return -allowed.low if lead.better == "higher" else allowed.high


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
