"""An evaluation's slices, and what searching them found."""

from collections.abc import Iterator

from releaserecord.record.figures import Block as SliceFigures
from releaserecord.record.figures import Finding
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import COVERAGE, LABEL_COMPLETION
from releaserecord.report import digits, evaluation
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.blocks import Block, Bullets, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.digits import plural
from releaserecord.report.pieces import MOST_ROWS, figure_text, frame_for, more_note, rate_text
from releaserecord.report.prose import Text, bold, cap, cut, line, named, styled

_MOST_FINDINGS = 10


def slices(assessed: AssessedEvaluation) -> Iterator[Block]:
    """What the searches found, and then a table for each dimension."""
    yield Heading(3, "Slices")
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


def _dimension(assessed: AssessedEvaluation, dimension: str) -> Iterator[Block]:
    by_value, main = assessed.figures.slices[dimension], assessed.main_rate

    def weakness(value: str) -> tuple[float, float]:
        return -_most_errors(by_value[value], main), by_value[value].rate(COVERAGE).value or 0.0

    values = cap(sorted(by_value, key=weakness), MOST_ROWS)
    columns = [
        Column(line(named(cut(dimension, 80)), ", weakest first"), names_row=True),
        Column(COVERAGE.title, 21),
        Column(main.title, 24),
        Column("95% interval", 14),
        Column(RECALL.title, 24) if assessed.evaluation.classes else Column("Unlabelled", 13),
    ]
    rows = [_slice_row(assessed, value, by_value[value]) for value in values.shown]
    yield Table(columns, rows, "dense apart", frame_for(rows))
    yield more_note(values.more, "slices, none weaker than these, are")


def _most_errors(figures: SliceFigures, metric: RateMetric) -> float:
    """The share of errors that the missing labels allow. Where nothing is known, it could be all."""
    allowed = figures.rate(metric).range
    if allowed is None:
        return 1.0
    if metric.better == "higher":
        return 1 - allowed.low
    return allowed.high


def _slice_row(assessed: AssessedEvaluation, value: str, figures: SliceFigures) -> Row:
    main = digits.shown(figures.rate(assessed.main_rate), assessed.main_rate)
    last: Text = f"{figures.counts.unlabelled:,}"
    if assessed.evaluation.classes:
        last = rate_text(figures.rate(RECALL), RECALL)
    coverage = rate_text(figures.rate(COVERAGE), COVERAGE)
    return row(named(cut(value, 120)), coverage, figure_text(main), main.interval, last)


def label_completion(assessed: AssessedEvaluation) -> Iterator[Block]:
    """How many answers have a label, and where the missing ones cluster."""
    yield Heading(3, LABEL_COMPLETION.title)
    yield Paragraph(_completion_text(assessed))
    if assessed.figures.counts.unlabelled:
        yield from _findings(
            evaluation.search_for_missing_labels(assessed),
            if_found="Labels are missing more often here, so the unlabelled answers may be the hard ones.",
            if_none="Missing labels do not cluster in any slice that was searched, which relaxes no gate.",
        )


def _completion_text(assessed: AssessedEvaluation) -> str:
    totals = assessed.figures.counts
    if not totals.answered:
        return "Nothing was answered, so there is nothing to label."
    if not totals.unlabelled:
        return f"All {totals.labelled:,} {assessed.nouns.answers} have a label."
    labelled = f"{assessed.shown(LABEL_COMPLETION)} of the answers have a label."
    if assessed.figures.sample_stands_for in ("requests", "answers"):
        return (
            f"{labelled} Rates marked “sampled” use only the rows drawn for labelling, "
            "and count a drawn row with no label against the release."
        )
    return f"{labelled} Every gate counts the other {totals.unlabelled:,} against the release."
