"""What page 1 and the terminal both say: what the test showed, what happens next, and what it does not show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment, Status
from releaserecord.record.metrics import Guard
from releaserecord.record.standards import SystemStandards
from releaserecord.report.assessed import assessed_evaluations
from releaserecord.report.caveats import Point, caveats_of
from releaserecord.report.words.classes import finding_among_equals
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gate_sorts.wording import is_range
from releaserecord.report.words.gates import GateRow, doubts_told, gate_rows
from releaserecord.report.words.history import history_alerts, history_lines
from releaserecord.report.words.key_figures import LargeFigure, large_figures
from releaserecord.report.words.left_out import rests_on_scope
from releaserecord.report.words.next_step import next_steps, owner_name
from releaserecord.report.words.over_limit import slice_points
from releaserecord.report.words.peoples_work import peoples_work, who_takes_the_work
from releaserecord.report.words.points import answers_less, fallback, points_of
from releaserecord.report.words.prose import Text, sentences
from releaserecord.report.words.reviews import what_a_review_does
from releaserecord.report.words.standards import whose_limits
from releaserecord.report.words.tested import WhatWasTested, describe_test

FOUND = "What the test showed"
PEOPLES_WORK = "Work that lands on people"
REQUIREMENTS = "What it had to meet"
OVER_LIMIT = "Where it does worse (limits apply to the whole test, so the result stands)"
NOT_SHOWN = "What the evidence does not show"
POINTS = "What could change your mind"
_HEADLINES: dict[Status, str] = {
    "fail": "It failed the test",
    "unproven": "Unproven: the test does not show that it is good enough",
}
_PASSED_IN_PART = "It passed the test, but only with some cases left out"
_IF_ACCEPTED = (
    "That is owed even if the risk is accepted. Once every approver has accepted the risk, the release may go live "
    "on their terms, only while their acceptance lasts, and never after a rejection."
)


@dataclass(frozen=True)
class Summary:
    """Everything but `doubts`, and the gates' own notes, is worded for a reader with no statistics."""

    headline: str
    why: str
    """The figure behind the headline. Empty for a plain pass."""
    finding: str
    """For the terminal, in place of both."""
    passed_in_part: bool
    """Whether the pass rests on `out_of_scope`. The finding then has the reason and the other figure."""
    next_step: str
    tested: list[WhatWasTested]
    large_figures: dict[str, list[LargeFigure]]
    """By evaluation. A regression suite is not traffic, and has none."""
    who_takes_the_work: str
    points: list[Point]
    """All that could change a reader's mind, heaviest first. The terminal has it by subject, in the lists below."""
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
    finding = sentences(_met(rows), scope) if passed_in_part else _finding(assessment, rows)
    if assessment.verdict == "pass":
        headline, why = _PASSED_IN_PART if scope else _met(rows).removesuffix("."), scope
    else:
        headline, why = _HEADLINES[assessment.verdict], _why_not(rows, lambda row: row.plain.finding)
    queue, traffic = assessment.queue, [each for each in evaluations if not each.evaluation.is_regression]
    return Summary(
        headline=headline,
        why=why,
        finding=finding,
        passed_in_part=passed_in_part,
        next_step=_next_step(assessment, has_approvers=bool(assessment.bundle.sign_off if roles is None else roles)),
        tested=[describe_test(assessed) for assessed in evaluations],
        large_figures={each.name: large_figures(each, assessment.bundle.queue) for each in traffic},
        who_takes_the_work=who_takes_the_work(assessment, with_staff=bool(queue and queue.status != "pass")),
        points=points_of(assessment, sources),
        peoples_work=peoples_work(assessment),
        slices_over_limit=[point.text for point in slice_points(evaluations)],
        doubts=doubts_told(rows),
        alerts=[*earlier, *answers_less(assessment), *fallback(assessment)],
        gates=rows,
        whose_limits=whose_limits(assessment.bundle, standards),
        caveats=caveats_of(assessment, sources),
        limitations=assessment.bundle.release.limitations,
        history=history_lines(history) if history else [],
    )


def could_be_text(rows: Sequence[GateRow]) -> str | None:
    """What the column “Could be” means for these rows. None if it is empty."""
    with_one = [row for row in rows if row.plain.worst]
    if not with_one:
        return None
    has_gaps = any(row.result and is_range(row.result) for row in with_one)
    allows = "“Could be”: the likely worst, given chance" + (" and missing results" if has_gaps else "")
    if any(row.status == "unproven" for row in with_one):
        return f"{allows}. It must meet the limit too."
    return f"{allows}."


def _finding(assessment: Assessment, rows: list[GateRow]) -> str:
    if assessment.verdict != "pass":
        return _why_not(rows, lambda row: _with_its_classes(row, assessment))
    return sentences(_met(rows), _with_its_classes(_most_telling(assessment, rows), assessment))


def _why_not(rows: list[GateRow], worded: Callable[[GateRow], str]) -> str:
    unmet = [row for row in rows if row.status != "pass"]
    if not unmet:
        return "It met every requirement, but it took the same test before under other terms, so this is no fair test."
    if len(unmet) == 1:
        return worded(unmet[0])
    others = plural(len(unmet) - 1, "other requirement is", "other requirements are")
    standing = "also not met" if any(row.status == "fail" for row in unmet[1:]) else "unproven"
    return f"{worded(unmet[0])} {others} {standing}."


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
        is_on_quality = evaluations[gate.evaluation].is_quality(gate.measure)
        if (is_on_quality or gate.definition.guards is Guard.ERRORS) and not gate.where:
            return row
    return rows[0]


def _next_step(assessment: Assessment, has_approvers: bool) -> str:
    """Holds whoever has signed, on whatever terms and on any later day, as signing cannot change it."""
    bundle = assessment.bundle
    steps = [] if assessment.verdict == "pass" else next_steps(assessment)
    owner = owner_name(bundle)
    if bundle.review_of:
        return sentences(what_a_review_does(bundle.review_of, assessment.verdict, owner), *steps)
    if bundle.history and bundle.history.needs_a_review:
        reviewed = f"Its owner ({owner}) may put it live only after a new review has passed and been archived."
        return sentences(*steps, reviewed)
    if steps:
        return sentences(*steps, _IF_ACCEPTED if has_approvers else None)
    if has_approvers:
        approved = f"If every approver approves, {owner} may put it live, on the approvers' terms."
        return f"{approved} After any rejection, its owner needs a new record."
    return f"{owner} may verify the signed record and put it live, unless it is rejected."
