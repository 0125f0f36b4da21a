"""The content of a handoff: what the review team needs to know about a release."""

from typing import Annotated, ClassVar, Literal

from pydantic import JsonValue

from releaserecord.record.assessment import Status
from releaserecord.record.base import WITHOUT_DEFAULTS, Complete, Filter, Sha256, optional
from releaserecord.record.document import Content, Subject
from releaserecord.record.queue import LogSummary, WaitTarget
from releaserecord.record.sign_off import Clearance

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

    @property
    def may_have_happened(self) -> bool:
        return self.state in MAY_HAVE_HAPPENED


class TodaysLog(LogSummary):
    sha256: Sha256
    where: Filter = {}
    filters_dropped: list[str] = []
    """The columns by which the record's log was filtered, and this one is not."""
    actions_logged: bool
    open: list[OpenRequest]
    """Oldest first."""


class HandoffClearance(Complete):
    """Whether the record was cleared when the handoff was made."""

    cleared: bool
    details: Clearance | None = optional()
    reason: str | None = optional()
    """Format 1 has these words in place of `details`."""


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

    @property
    def subject(self) -> Subject:
        return self.release

    @property
    def made_from(self) -> list[str]:
        return [self.record]
