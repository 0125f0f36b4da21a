"""The second and third large figures: what the system handles alone, and where the other requests go."""

from dataclasses import dataclass

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.queue.sent import sent_in_test
from releaserecord.record.counted.queue import NoReview, ReviewQueue
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import Shown, counts_of
from releaserecord.report.words.key_figures.figure import LargeFigure, current_system, gate_on, large
from releaserecord.report.words.lead import of_rate
from releaserecord.report.words.peoples_work import marked_as

HANDLED_ALONE = "Handled alone"
_SENT = "Sent to people"
_THE_REST = {"unresolved": "Left with no answer", "system": "To another system", None: "Not answered"}


@dataclass(frozen=True)
class _Division:
    """Where one system's requests went. The three parts add up to all of them."""

    alone: int
    to_people: int
    the_rest: int
    """Those with no answer, where no queue takes them."""

    @classmethod
    def of(cls, system: SystemResults, is_reviewed: bool) -> "_Division":
        sent, counts = sent_in_test(system).k, system.results.counts
        the_rest = 0 if is_reviewed else counts.escalated
        return cls(counts.coverage.eligible - sent, sent - the_rest, the_rest)

    @property
    def requests(self) -> int:
        return self.alone + self.to_people + self.the_rest

    def share_alone(self, limit: float | None = None) -> Shown:
        return digits.fraction(self.alone, self.requests, limit)

    def share_to_people(self) -> Shown:
        return digits.passed_on(self.to_people, self.requests) if self.to_people else Shown("never did")

    def share_of_the_rest(self) -> Shown:
        return digits.passed_on(self.the_rest, self.requests)


def handled_alone(assessed: AssessedEvaluation) -> Shown:
    """An answer in a class that people then handle is people's work."""
    division = _Division.of(SystemResults.of_release(assessed.evaluation), is_reviewed=True)
    is_coverage = division.alone == assessed.figures.counts.answered
    gate = gate_on(assessed, of_rate(COVERAGE)) if is_coverage else None
    return division.share_alone(gate.limit if gate else None)


def division_of_requests(assessed: AssessedEvaluation, queue: ReviewQueue | NoReview | None) -> list[LargeFigure]:
    release, is_reviewed = SystemResults.of_release(assessed.evaluation), isinstance(queue, ReviewQueue)
    now, alone = _Division.of(release, is_reviewed), handled_alone(assessed)
    of_alone = [f"{counts_of(alone)} {assessed.nouns.requests}"] if alone.counts else []
    before = _Division.of(release.baseline, is_reviewed) if release.baseline else None
    if before:
        of_alone.append(current_system(before.share_alone()))
    fate = _THE_REST[queue.route if isinstance(queue, NoReview) else None]
    if now.to_people:
        third = _sent(assessed, fate, now, before)
    elif now.the_rest:
        third = _the_rest(fate, now, before)
    else:
        third = _never_asked(before)
    return [LargeFigure(HANDLED_ALONE, large(alone), of_alone), third]


def _sent(assessed: AssessedEvaluation, fate: str, now: _Division, before: _Division | None) -> LargeFigure:
    people = now.share_to_people()
    details = [counts_of(people), _causes(assessed, now)]
    if now.the_rest:
        details.append(f"{fate}: the other {digits.spelled(now.share_of_the_rest())}")
    if before:
        details.append(current_system(before.share_to_people()))
    return LargeFigure(_SENT, large(people), list(filter(None, details)))


def _the_rest(fate: str, now: _Division, before: _Division | None) -> LargeFigure:
    """Where nothing reaches people, the requests that get no answer take the third place."""
    rest = now.share_of_the_rest()
    details = [counts_of(rest), current_system(before.share_of_the_rest()) if before else None, f"{_SENT}: none"]
    return LargeFigure(fate, large(rest), list(filter(None, details)))


def _never_asked(before: _Division | None) -> LargeFigure:
    """“Sent to people: none” would read as no work at all, and as false of a system that routes work to teams."""
    return LargeFigure("Asked people for help", "Never", [current_system(before.share_to_people())] if before else [])


def _causes(assessed: AssessedEvaluation, division: _Division) -> str:
    """Why more can land on people than went unanswered."""
    unanswered = assessed.figures.counts.escalated - division.the_rest
    marked = division.to_people - unanswered
    if not marked:
        return ""
    sent_on = f"marked {marked_as(assessed.evaluation)}"
    return f"{unanswered:,} unanswered, {marked:,} {sent_on}" if unanswered else f"All {sent_on}"
