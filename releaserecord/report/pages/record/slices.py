"""An evaluation's slices, and what searching them found."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.record.counted.slices import CROSS, Slice, Where, by_column, columns_of
from releaserecord.record.figures.evaluation import Block as SliceFigures
from releaserecord.record.figures.evaluation import Finding
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import COVERAGE, LABEL_COMPLETION
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.against_limit import against_limit, scale, shared_axis
from releaserecord.report.layout.blocks import Block, Bullets, Cell, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, figure_text, frame_for, more_note
from releaserecord.report.pages.record.rates import limit_on
from releaserecord.report.words import digits, evaluation
from releaserecord.report.words.digits import plural
from releaserecord.report.words.lead import Lead, RateLead, of_rate
from releaserecord.report.words.prose import (
    LONGEST_SLICE_NAME,
    ColumnValues,
    Text,
    bold,
    cut_names,
    joined,
    line,
    named,
    sentences,
    slice_name,
    styled,
)

_MOST_FINDINGS = 10


def slices(assessed: AssessedEvaluation) -> Iterator[Block]:
    """What the searches found, and then an interval plot for each dimension. With no slices, a caveat says why."""
    if not assessed.figures.slices:
        return
    yield Heading(3, "Kinds of request (slices)")
    errors = evaluation.search_for_errors(assessed)
    yield from _findings(
        assessed,
        errors,
        if_found=f"{errors.subject} are more common here than elsewhere, by more than chance would explain.",
        if_none=f"No slice has more {errors.subject.lower()} than the others, beyond what chance would explain.",
    )
    if assessed.figures.counts.escalated:
        yield from _findings(
            assessed,
            evaluation.search_for_escalations(assessed),
            if_found="The system gives up more often in these slices.",
            if_none="No slice is escalated more often than chance would explain.",
        )
    yield from _plots(assessed)


def slices_with_figures(assessed: AssessedEvaluation) -> Iterator[tuple[Where, SliceFigures]]:
    """Those of every dimension."""
    for dimension, by_value in assessed.figures.slices.items():
        for one in assessed.evaluation.slices_of(dimension):
            yield one.where, by_value[one.value]


def slice_title(assessed: AssessedEvaluation, where: Where) -> Text:
    """A slice's name, short enough for a table."""
    return slice_name(where, assessed.evaluation.slices)


def _findings(assessed: AssessedEvaluation, search: evaluation.Search, if_found: str, if_none: str) -> Iterator[Block]:
    if not search.comparisons:
        return
    allowance = styled("quiet", f"(This allows for the {plural(search.comparisons, 'comparison')} made.)")
    if search.findings:
        yield Paragraph(line(f"{if_found} ", allowance), "lead-in")
        yield Bullets([_finding(assessed, found, search.counted) for found in search.findings[:_MOST_FINDINGS]])
    else:
        yield Paragraph(line(f"{if_none} ", allowance))


def _finding(assessed: AssessedEvaluation, found: Finding, counted: str) -> Text:
    place = slice_title(assessed, found.where) if found.where else evaluation.place_text(found.where).capitalize()
    here = digits.percent(found.k / found.n, found.n)
    elsewhere = digits.percent(found.rest_k / found.rest_n, found.rest_n)
    return line(
        bold(place),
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
    limits = [gate.limit for gate in assessed.gates if by_column(gate.where) == where and lead.is_limited_by(gate)]
    return (max if lead.better == "higher" else min)(limits, default=None)


def _plots(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Every dimension is drawn on one axis, so that its bars can be compared with those of the others."""
    plotted, dimensions = _plotted(assessed), assessed.figures.slices
    lines = {dimension: _lines(assessed, plotted, dimension) for dimension in dimensions}
    every = [each for of_dimension in lines.values() for each in of_dimension]
    limits = [each.limit for each in every if each.limit is not None]
    axis = shared_axis([plotted.of(each.figures) for each in every], limits, plotted.possible)
    if not assessed.evaluation.is_regression:
        yield Paragraph(_plot_key(every, _limit(assessed, plotted, {}), plotted, axis), "quiet lead-in")
    columns = {column for dimension in dimensions for column in columns_of(dimension)}
    for dimension, shown in lines.items():
        title = joined(CROSS, [named(column, columns) for column in columns_of(dimension)])
        yield Heading(4, line("By ", cut_names(title, LONGEST_SLICE_NAME), ", weakest first"))
        yield _plot(assessed, plotted, shown, axis)
        yield more_note(len(dimensions[dimension]) - len(shown), "slices, none weaker than these, are")


def _lines(assessed: AssessedEvaluation, plotted: Lead, dimension: str) -> list[_Line]:
    """The weakest slices of a dimension."""
    by_value, every = assessed.figures.slices[dimension], list(assessed.evaluation.slices_of(dimension))

    def weakness(one: Slice) -> tuple[float, float]:
        return -_worst(by_value[one.value], plotted), by_value[one.value].rate(COVERAGE).value or 0.0

    overall = _limit(assessed, plotted, {})
    lines = []
    for one in sorted(every, key=weakness)[:MOST_ROWS]:
        names = [named(value, ColumnValues(assessed.evaluation.slices, column)) for column, value in one.where.items()]
        title = cut_names(joined(CROSS, names), LONGEST_SLICE_NAME)
        own = _limit(assessed, plotted, one.where)
        lines.append(_Line(title, by_value[one.value], overall if own is None else own))
    return lines


def _plot_key(lines: list[_Line], overall: float | None, plotted: Lead, axis: Interval) -> str:
    own = sorted({each.limit for each in lines if each.limit is not None and each.limit != overall})
    limits = []
    if own:
        limits.append(f"the slice's own limit ({', '.join(map(plotted.unit.exact, own))})")
    if overall is not None:
        limits.append(f"the limit for the whole test ({plotted.unit.exact(overall)})")
    intervals = [plotted.of(each.figures).interval for each in lines]
    runs_off = any(interval and interval.high > axis.high for interval in intervals)
    return sentences(
        "The dark mark is the result, and the pale bar its 95% interval.",
        f"The red line is {', or else '.join(limits)}." if limits else None,
        "A bar that passes the end of the scale is cut off." if runs_off else None,
    )


def _other_rates(assessed: AssessedEvaluation, plotted: Lead) -> list[Lead]:
    others: list[Lead] = [of_rate(COVERAGE)] if assessed.figures.counts.escalated else []
    if assessed.evaluation.positive_class:
        others += [lead for lead in (assessed.lead, of_rate(RECALL)) if lead != plotted]
    return others


def _plot(assessed: AssessedEvaluation, plotted: Lead, lines: list[_Line], axis: Interval) -> Table:
    metrics = [*_other_rates(assessed, plotted), plotted]
    columns = [Column("Slice", names_row=True), *(Column(metric.title, 14) for metric in metrics)]
    rows = [_rates_row(each, metrics) for each in lines]
    if assessed.evaluation.is_regression:  # it claims no interval
        return Table(columns, rows, "dense stacked", frame_for(rows))
    columns.append(Column("95% interval", 13, style="wide-only"))
    columns.append(Column(line(plotted.title, " ", scale(axis, plotted.unit)), 24))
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
        assessed,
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
