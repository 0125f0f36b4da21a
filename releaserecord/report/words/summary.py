"""What page 1 and the terminal both say: what the test showed, what happens next, and what it does not show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment, Status
from releaserecord.record.metrics import Guard
from releaserecord.record.metrics.overall import ACCURACY
from releaserecord.record.standards import SystemStandards
from releaserecord.report.assessed import assessed_evaluations, assessed_queue
from releaserecord.report.caveats import caveats_of
from releaserecord.report.words import digits
from releaserecord.report.words.classes import finding_among_equals
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gates import GateRow, doubts_told, gate_rows
from releaserecord.report.words.history import history_alerts, history_lines
from releaserecord.report.words.left_out import rests_on_scope
from releaserecord.report.words.next_step import next_steps, owner_name
from releaserecord.report.words.over_limit import slices_over_limit
from releaserecord.report.words.peoples_work import peoples_work
from releaserecord.report.words.prose import Text, sentences
from releaserecord.report.words.reviews import what_a_review_does
from releaserecord.report.words.standards import whose_limits
from releaserecord.report.words.tested import WhatWasTested, describe_test

FOUND = "What the test showed"
NEXT = "What happens next"
TESTED = "What was tested"
PEOPLES_WORK = "Work that lands on people"
REQUIREMENTS = "What it had to meet"
OVER_LIMIT = "Where it does worse (limits apply to the whole test, so the result stands)"
NOT_SHOWN = "What the evidence does not show"
PICTURE_KEY = "“Could be” allows for chance (95%), and must meet the limit too."
_HEADLINES: dict[Status, str] = {
    "pass": "It passed the test",
    "fail": "It failed the test",
    "unproven": "Unproven: the test does not show that it is good enough",
}
_PASSED_IN_PART = "It passed the test, but only with some cases left out"
_IF_REJECTED = (
    "After any rejection this record can never go live: the owner deals with the objection and makes a new record."
)


@dataclass(frozen=True)
class Summary:
    """Everything but `doubts`, and the gates' own notes, is worded for a reader with no statistics."""

    headline: str
    finding: str
    passed_in_part: bool
    """Whether the pass rests on `out_of_scope`. The finding then has the reason and the other figure."""
    next_step: str
    tested: list[WhatWasTested]
    peoples_work: list[str]
    slices_over_limit: list[Text]
    doubts: list[str]
    """For engineers: each doubt about the evidence, with its numbers and the keys that settle it."""
    alerts: list[str]
    """What a reader must not miss, whatever the verdict."""
    gates: list[GateRow]
    whose_limits: str
    caveats: list[str]
    """Heaviest first."""
    limitations: list[str]
    """In the bundle's own words."""
    history: list[str]

    @property
    def not_shown(self) -> list[str]:
        return self.caveats + self.limitations


def summarise(
    assessment: Assessment,
    sources: Sequence[Source],
    standards: SystemStandards | None = None,
    roles: Sequence[str] | None = None,
) -> Summary:
    """`sources` are the files that were read. Counts that none of them backs are said to be typed.

    `standards` are those that the bundle was found to meet. `roles` can let it go live; None: the bundle's own.
    """
    rows, history = gate_rows(assessment), assessment.bundle.history
    earlier = history_alerts(history) if history else []
    evaluations = assessed_evaluations(assessment, sources)
    scope = rests_on_scope(assessment)
    passed_in_part = bool(scope) and assessment.verdict == "pass"
    if scope and not passed_in_part:
        earlier.append(scope)
    return Summary(
        headline=_PASSED_IN_PART if passed_in_part else _HEADLINES[assessment.verdict],
        finding=sentences(_met(rows), scope) if passed_in_part else _finding(assessment, rows),
        passed_in_part=passed_in_part,
        next_step=_next_step(assessment, has_approvers=bool(assessment.bundle.sign_off if roles is None else roles)),
        tested=[describe_test(assessed) for assessed in evaluations],
        peoples_work=peoples_work(assessment),
        slices_over_limit=slices_over_limit(evaluations),
        doubts=doubts_told(rows),
        alerts=[*earlier, *_answers_less(assessment), *_fallback(assessment)],
        gates=rows,
        whose_limits=whose_limits(assessment.bundle, standards),
        caveats=caveats_of(assessment, sources),
        limitations=assessment.bundle.release.limitations,
        history=history_lines(history) if history else [],
    )


def _finding(assessment: Assessment, rows: list[GateRow]) -> str:
    unmet = [row for row in rows if row.status != "pass"]
    if len(unmet) > 1:
        others = plural(len(unmet) - 1, "other requirement is", "other requirements are")
        return f"{_with_its_classes(unmet[0], assessment)} {others} also not met."
    if unmet:
        return _with_its_classes(unmet[0], assessment)
    if assessment.verdict != "pass":
        return "It met every requirement, but it took the same test before under other terms, so this is no fair test."
    return sentences(_met(rows), _with_its_classes(_most_telling(assessment, rows), assessment))


def _with_its_classes(row: GateRow, assessment: Assessment) -> str:
    """A row's finding. Where all classes count alike, an overall figure is followed by the weakest of them."""
    for assessed in assessed_evaluations(assessment):
        if row.result and row.result.evaluation == assessed.name and assessed.evaluation.no_positive_class:
            return finding_among_equals(row.result, row.plain.finding, assessed)
    return row.plain.finding


def _met(rows: list[GateRow]) -> str:
    met = {1: "its one requirement", 2: "both requirements"}.get(len(rows), f"all {len(rows):,} requirements")
    return f"It met {met}."


def _most_telling(assessment: Assessment, rows: list[GateRow]) -> GateRow:
    """Of gates that all passed, the first that asks for a gain, or else limits errors.

    Where all classes count alike, a gate over them all comes before one on a single class.
    """
    of_gates = [(row.result, row) for row in rows if row.result]
    evaluations = assessment.bundle.evaluations
    of_gates.sort(key=lambda pair: bool(pair[0].of_class) and evaluations[pair[0].evaluation].no_positive_class)
    for gate, row in of_gates:
        if gate.is_against_baseline and gate.limit < 0 and not gate.where:
            return row
    for gate, row in of_gates:
        is_on_quality = gate.measure and gate.measure == evaluations[gate.evaluation].quality
        if (is_on_quality or gate.definition.guards is Guard.ERRORS) and not gate.where:
            return row
    return rows[0]


def _next_step(assessment: Assessment, has_approvers: bool) -> str:
    """Holds whoever has signed, as signing cannot change it. Ends with all that the owners must do."""
    bundle = assessment.bundle
    if bundle.review_of:
        steps = [] if assessment.verdict == "pass" else next_steps(assessment)
        return sentences(what_a_review_does(bundle.review_of, assessment.verdict), *steps)
    if bundle.history and bundle.history.needs_a_review and assessment.verdict == "pass":
        return f"Its owner ({owner_name(bundle)}) may put it live only after a new review has passed and been archived."
    if not has_approvers and assessment.verdict == "pass":
        return f"Once its signed record has been verified, its owner ({owner_name(bundle)}) may put it live."
    if not has_approvers:
        return sentences(*next_steps(assessment))
    if assessment.verdict == "pass":
        approved = f"Once every approver has approved, its owner ({owner_name(bundle)}) may put it live."
        return sentences(approved, _IF_REJECTED)
    accepted = "Once every approver has accepted the risk, it may go live for as long as that holds."
    return sentences(accepted, _IF_REJECTED, "If they do not accept it:", *next_steps(assessment))


def _answers_less(assessment: Assessment) -> Iterator[str]:
    for assessed in assessed_evaluations(assessment):
        before, now = assessed.figures.baseline, assessed.figures.counts
        if before and before.answers_less:
            where = f" in {assessed.name}" if len(assessment.evaluations) > 1 else ""
            yield (
                f"Accuracy{where} rose from {digits.shown(before.rate(ACCURACY))} to {assessed.shown(ACCURACY)}, "
                f"but fewer requests were answered correctly: it got {now.right:,} of {now.eligible:,} requests right, "
                f"where {before.name} got {before.counts.right:,} of {before.counts.eligible:,}."
            )


def _fallback(assessment: Assessment) -> Iterator[str]:
    queue = assessed_queue(assessment)
    if queue and queue.result.status != "pass":
        yield f"When review cannot keep up, this is what the user gets: {queue.plan.fallback}"
