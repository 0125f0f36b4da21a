"""The content of a handoff: what the review team needs to know about a release."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import JsonValue

from releaserecord.record.base import WITHOUT_DEFAULTS, Complete, Sha256, optional
from releaserecord.record.counted.queue import LogSummary, WaitTarget
from releaserecord.record.counted.withheld import ShownFilter
from releaserecord.record.documents.content import Content, Subject
from releaserecord.record.documents.sign_off import Clearance, Decision
from releaserecord.record.documents.sign_off_rules import SignOffRules
from releaserecord.record.figures.assessment import Status
from releaserecord.record.figures.forecast import Forecast

ActionState = Literal["attempted", "unknown", "proposed"]
MAY_HAVE_HAPPENED: tuple[ActionState, ...] = ("attempted", "unknown")
"""The states of an action that a reviewer must check first, in the handoff's order."""


class OpenRequest(Complete):
    """A request that waits for review, or an abandoned one whose action nobody has checked. Times are in seconds."""

    id: str
    age: float
    time_to_target: float | None
    """Negative when late. None once review has started, or the user has left."""
    abandoned: bool = False
    reason: str
    action: str
    state: ActionState | None
    """None with no action."""
    assignee: str | None = optional()
    in_review: float | None = optional()
    """How long ago its review started."""

    def is_stuck(self, after: float) -> bool:
        """Whether its review has been open for longer than this."""
        return not self.abandoned and (self.in_review or 0) > after

    @property
    def may_have_happened(self) -> bool:
        return self.state in MAY_HAVE_HAPPENED


class Stale(Complete):
    """How long before the handoff a log was exported, or last showed any activity."""

    since: Literal["export", "activity"]
    seconds: float


class TodaysLog(LogSummary):
    sha256: Sha256
    where: ShownFilter = {}
    filters_dropped: list[str] = []
    """The columns by which the record's log was filtered, and this one is not."""
    actions_logged: bool
    open: list[OpenRequest]
    """Oldest first."""
    last_activity: datetime | None = optional()
    stale: Stale | None = optional()


class CarriedDecision(Complete):
    """A sign-off that the record had when the handoff was made. The record holds its signature."""

    role: str
    name: str
    decision: Decision
    comment: str
    signed_at: str
    until: str | None = optional()


class HandoffClearance(Complete):
    """Whether the record was cleared when the handoff was made."""

    cleared: bool
    details: Clearance | None = optional()
    reason: str | None = optional()
    """Format 1 has these words in place of `details`."""

    @property
    def is_of_a_review(self) -> bool:
        return bool(self.details and self.details.is_review)


class Handoff(Content):
    name: ClassVar[str] = "handoff"

    record: Sha256
    release: Subject
    record_verdict: Status
    clearance: HandoffClearance
    owner: str
    wait_target: Annotated[WaitTarget, WITHOUT_DEFAULTS]
    fallback: str
    queue: JsonValue
    """The record's figures for the queue, as the version that made the handoff wrote them."""
    log: TodaysLog | None
    forecast: Forecast | None = optional()
    """None if the queue's capacity is unmeasured. Format 1 has neither this nor `decisions`."""
    decisions: list[CarriedDecision] | None = optional()
    sign_off_rules: SignOffRules | None = optional()
    """Its record's, from format 3."""

    @property
    def subject(self) -> Subject:
        return self.release

    @property
    def made_from(self) -> list[str]:
        return [self.record]
