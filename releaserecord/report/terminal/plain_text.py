"""An assessment as plain text, arranged for a terminal or for Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.metrics.of_a_class import PRECISION
from releaserecord.record.metrics.overall import COVERAGE, END_TO_END_SUCCESS
from releaserecord.record.standards import SystemStandards
from releaserecord.report.assessed import AssessedEvaluation, assessed_evaluations
from releaserecord.report.words import comparison, digits, evaluation
from releaserecord.report.words.gates import GateRow
from releaserecord.report.words.prose import Text, cap
from releaserecord.report.words.summary import NOT_SHOWN, OVER_LIMIT, PEOPLES_WORK, summarise
from releaserecord.report.words.tested import WhatWasTested

GATE_COLUMNS = ("Result", "Gate", "Observed", "At 95%", "Must be", "Coverage")
_MOST_GATES = 30
_MOST_SLICES = 10
_MOST_LISTED = 3


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[str]


@dataclass(frozen=True)
class PlainReport:
    release: str
    finding: str
    next_step: str
    alerts: list[str]
    gates: list[list[str]]
    """The cells under `GATE_COLUMNS`."""
    gate_notes: list[str]
    sections: list[Section]


def plain_report(
    assessment: Assessment,
    sources: Sequence[Source],
    standards: SystemStandards | None = None,
    roles: Sequence[str] | None = None,
) -> PlainReport:
    """Users' text is in it as they typed it: whoever prints it must make it safe."""
    summary, release = summarise(assessment, sources, standards, roles), assessment.bundle.release
    gates = cap(summary.gates, min(_MOST_GATES, sum(not row.is_minor for row in summary.gates)))
    notes = gate_notes(gates.shown)
    if gates.more:
        notes.append(f"{gates.more:,} more gates, none worse than these, are in the JSON.")
    sections = [
        Section("The release", [f"{name}: {value}" for name, value in release.details.items()]),
        *map(_evaluation_section, assessed_evaluations(assessment, sources), summary.tested),
        Section(PEOPLES_WORK, summary.peoples_work),
        Section(OVER_LIMIT, _first_few(summary.slices_over_limit)),
        Section(NOT_SHOWN, summary.not_shown),
        Section("History", summary.history),
    ]
    return PlainReport(
        release=f"{release.system} {release.version}",
        finding=summary.finding,
        next_step=summary.next_step,
        alerts=summary.alerts + summary.doubts,
        gates=[gate_cells(row) for row in gates.shown],
        gate_notes=[*notes, summary.whose_limits],
        sections=[section for section in sections if section.lines],
    )


def gate_notes(rows: Sequence[GateRow]) -> list[str]:
    """A note that several gates have is given once, after all their titles."""
    titles: dict[str, list[str]] = {}
    for row in rows:
        if row.note:
            titles.setdefault(row.note, []).append(row.title)
    return [f"{'; '.join(of_note)}: {note}" for note, of_note in titles.items()]


def gate_cells(row: GateRow) -> list[str]:
    """Those under `GATE_COLUMNS`."""
    return [row.status, row.title, str(row.observed), row.bound, row.limit, str(row.coverage or "")]


def _evaluation_section(assessed: AssessedEvaluation, tested: WhatWasTested) -> Section:
    lines = [*_results(assessed, tested), *_slices_and_baseline(assessed), *_projection_and_costs(assessed)]
    return Section(f"Evaluation: {assessed.name}", [str(line) for line in lines if line])


def _results(assessed: AssessedEvaluation, tested: WhatWasTested) -> Iterator[Text | None]:
    divided = ", ".join(f"{portion.count:,} {portion.name}" for portion in tested.portions)
    lead = assessed.lead
    yield from tested.origin
    yield f"{evaluation.size_text(assessed)}: {divided}."
    yield f"Coverage {assessed.shown(COVERAGE)}; {lead.in_a_sentence} {lead.shown_in(assessed.figures)}."
    yield from evaluation.check_lines(assessed)
    yield from evaluation.measure_lines(assessed)
    yield evaluation.skipped_text(assessed)
    if END_TO_END_SUCCESS.name in assessed.figures.metrics:
        yield f"With the reviewers' work, {assessed.shown(END_TO_END_SUCCESS)} of requests end right."


def _slices_and_baseline(assessed: AssessedEvaluation) -> Iterator[Text | None]:
    yield evaluation.least_covered_text(assessed)
    yield evaluation.cluster_text(evaluation.search_for_errors(assessed), _MOST_LISTED)
    yield evaluation.cluster_text(evaluation.search_for_escalations(assessed), _MOST_LISTED)
    yield evaluation.cluster_text(evaluation.search_for_missing_labels(assessed), _MOST_LISTED)
    yield comparison.against_current_system(assessed)
    yield comparison.request_by_request(assessed)


def _projection_and_costs(assessed: AssessedEvaluation) -> Iterator[str]:
    figures, costs = assessed.figures, assessed.evaluation.costs
    if precision := figures.projected.get(PRECISION.name):
        yield (
            f"Projected to real traffic, precision is {digits.percents(precision.range)}; "
            f"in the test it is {assessed.shown(PRECISION)}."
        )
    if figures.cost and costs:
        projected = ", projected" if figures.cost.projected else ""
        yield f"A request costs {digits.amounts(figures.cost.per_request)} {costs.unit}{projected}."
        for even in figures.cost.break_even[:_MOST_LISTED]:
            yield evaluation.break_even_text(assessed, even)
    if figures.areas.aurc is not None:
        yield evaluation.areas_text(assessed)


def _first_few(lines: list[Text]) -> list[str]:
    listed = cap(lines, _MOST_SLICES)
    more = [f"{listed.more:,} more; the JSON has every rate."] if listed.more else []
    return [*map(str, listed.shown), *more]
