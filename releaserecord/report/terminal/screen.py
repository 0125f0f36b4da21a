"""An assessment on one screen: the verdict, the gates, what is in the way, and what qualifies the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import assessed_evaluations
from releaserecord.report.caveats import QUALIFIES_THE_RESULT, caveats_of
from releaserecord.report.terminal.plain_text import GATE_COLUMNS, gate_cells, gate_notes
from releaserecord.report.words import labels
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gates import GateRow
from releaserecord.report.words.history import earlier_tries
from releaserecord.report.words.next_step import next_steps, owner_name
from releaserecord.report.words.prose import Text, sentences
from releaserecord.report.words.reviews import what_a_review_does
from releaserecord.report.words.summary import Summary, summarise

COLUMNS = GATE_COLUMNS[:-1]
"""Coverage has a gate of its own wherever the system may leave a request unanswered."""
_MOST_GATES = 8


@dataclass(frozen=True)
class Screen:
    """Users' text is in it as they typed it: whoever prints it must make it safe."""

    finding: str
    gates: list[list[str]]
    """The cells under `COLUMNS`."""
    other_gates: str
    """Counts those that have no row. It may be empty."""
    in_the_way: list[str]
    qualifications: list[str]
    """Never cut to fit, as the verdict would mislead without them."""
    next_step: str
    """What a review does, and what the owners must do. Empty for a release that passed."""


def one_screen(assessment: Assessment, sources: Sequence[Source]) -> Screen:
    """`sources` are the files that were read."""
    summary = summarise(assessment, sources)
    shown = _most_telling(summary.gates)
    return Screen(
        finding=summary.finding,
        gates=[gate_cells(row)[: len(COLUMNS)] for row in shown],
        other_gates=_other_gates(summary.gates, shown),
        in_the_way=gate_notes([row for row in shown if row.status != "pass"]) + summary.doubts,
        qualifications=list(_qualifications(assessment, sources, summary)),
        next_step=_next_step(assessment),
    )


def _next_step(assessment: Assessment) -> str:
    bundle, verdict = assessment.bundle, assessment.verdict
    steps = [] if verdict == "pass" else next_steps(assessment)
    of_a_review = what_a_review_does(bundle.review_of, verdict, owner_name(bundle)) if bundle.review_of else None
    return sentences(of_a_review, *steps)


def _most_telling(rows: list[GateRow]) -> list[GateRow]:
    """The worst come first already. Of those that passed, gates on the whole test go before those on a slice."""
    major = [row for row in rows if not row.is_minor]
    major.sort(key=lambda row: row.status == "pass" and bool(row.result and row.result.where))
    return major[:_MOST_GATES]


def _other_gates(rows: list[GateRow], shown: list[GateRow]) -> str:
    others = len(rows) - len(shown)
    if not others:
        return ""
    unmet = sum(row.status != "pass" for row in rows) - sum(row.status != "pass" for row in shown)
    if unmet:
        return f"And {plural(others, 'more gate')}, with {unmet:,} not met."
    return f"And {plural(others, 'more gate')} that passed."


def _qualifications(assessment: Assessment, sources: Sequence[Source], summary: Summary) -> Iterator[str]:
    yield from summary.alerts
    if history := assessment.bundle.history:
        yield from earlier_tries(history)
    for assessed in assessed_evaluations(assessment, sources):
        scope = f"In {assessed.name}: " if len(assessment.evaluations) > 1 else ""
        for opinion in filter(None, (labels.judge_text(assessed), labels.opinions_text(assessed))):
            yield f"{scope}{opinion}"
    yield from caveats_of(assessment, sources, QUALIFIES_THE_RESULT)
    if assessment.verdict == "pass" and summary.slices_over_limit:
        yield _worst_slice(summary.slices_over_limit)


def _worst_slice(over_limit: list[Text]) -> str:
    worst, *others = over_limit
    return f"{worst} It also does worse elsewhere." if others else str(worst)
