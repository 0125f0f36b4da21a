"""What people decided about a record, and whether that clears it."""

from collections.abc import Iterable
from datetime import date
from typing import Literal, get_args
from urllib.parse import unquote

from releaserecord.record.base import Complete, optional
from releaserecord.record.documents.history import ReviewFlaw

Decision = Literal["approve", "reject", "accept-risk"]
Standing = Literal["cleared", "risk-accepted", "awaiting", "not-cleared", "rejected", "withdrawn", "expired"]
CLEARING: tuple[Standing, ...] = ("cleared", "risk-accepted")
"""Those under which a release may go ahead."""
Obstacle = Literal[
    "same-signer",
    "roles-disagree",  # only an older handoff holds it
    "verdict",
    "archive-missing",
    "only-a-copy",
    "not-archived",
    "head-missing",
    "archive-lapsed",
    "disowned",
    "hides-retry",
    "hides-rejection",
    "hides-withdrawal",
    "hides-failed-review",
    "hides-ended-acceptance",
    "review-failed",
    "review-rejected",
    "review-overdue",
    "only-a-review",
    "uncollected",
    "signer-ended",
    "below-standards",
    "no-standards",
    "risk-forbidden",
    "risk-ended",
]
"""Why a record is `not-cleared`. `uncollected` is why a copy that was signed in another program is `awaiting`."""

ENDED_BY_REVIEWS: tuple[Obstacle, ...] = ("review-failed", "review-rejected", "review-overdue")
"""The obstacles that a later review can lift."""
UNTOLD_ROLE = "(no role)"
"""Stands for the role of a signature in a shared box, until the trust file has told it. No real role has brackets."""
_SHARED_BOXES: dict[Decision, int] = {"approve": 6, "accept-risk": 6, "reject": 4}
"""Part of format 3, as verification compares the names of a PDF's fields."""

LONGEST_NAME = 64
LONGEST_COMMENT = 600
"""In characters, for a new sign-off."""


class UncountedReview(Complete):
    """A review that neither renews nor restores its release's clearance."""

    entry: int
    """Its first."""
    flaw: ReviewFlaw


class SignOffClaim(Complete):
    """The predicate of a sign-off: one role's decision on one record."""

    role: str
    decision: Decision
    comment: str
    signed_at: str
    """The signer's own claim, as `2026-03-02T12:00:00Z`."""
    until: date | None = optional()
    """The sign-off ends at 24:00 UTC on this day."""
    decided_by: str | None = optional()
    """Who decided, when the key is not their own but a pipeline's. It is the word of whoever holds the key."""


class Clearance(Complete):
    """Whether an authentic record clears its release."""

    status: Standing
    verdict: Literal["pass", "unproven", "fail"]
    roles: list[str] = []
    """Those that the status is about: they approved, accepted the risk or rejected, or their time has ended."""
    missing_roles: list[str] = []
    obstacle: Obstacle | None = None
    entry: int | None = optional()
    """The archive's entry that holds the rejection, withdrawal or failed review, when that is how it is known."""
    review_due: date | None = optional()
    """For `review-overdue`: the last day on which it was cleared."""
    uncounted: UncountedReview | None = optional()
    """Where a review would have lifted the obstacle: the newest that did not."""
    is_review: bool | None = optional()
    """True if this is a review's own standing, which says nothing of its release's."""
    until: date | None = optional()
    """For one that is cleared or expired: the last day of the first sign-off or accepted risk to end."""

    @property
    def cleared(self) -> bool:
        return self.status in CLEARING

    @property
    def is_final(self) -> bool:
        """Whether someone decided against the record, which nothing undoes."""
        return self.status in ("rejected", "withdrawn")


def decisions_open(verdict: Literal["pass", "unproven", "fail"]) -> tuple[Decision, Decision]:
    """The decisions for which each role has a signature field: the one that lets the release go, then `reject`."""
    if verdict == "pass":
        return ("approve", "reject")
    return ("accept-risk", "reject")


def needs_reason(decision: Decision) -> bool:
    """Whether its signer is asked to say why."""
    return decision != "approve"


def decision_of_each_role(signed: Iterable[tuple[str, Decision]]) -> dict[str, Decision]:
    """From each sign-off's role and decision. A role's rejection wins, whether it came before or after its approval."""
    decisions: dict[str, Decision] = {}
    for role, decision in signed:
        if decisions.get(role) != "reject":
            decisions[role] = decision
    return decisions


def field_name(role: str, decision: Decision) -> str:
    """Such as `safety: approve`. A PDF reads a dot as a step into a group of fields, so it is written as `%2E`."""
    escaped = role.replace("%", "%25").replace(".", "%2E")
    return f"{escaped}: {decision}"


def shared_field_names(decision: Decision) -> list[str]:
    """From format 3, the boxes for the roles that a record does not name. The first `reject` is on page 1."""
    return [f"other role: {decision} {number}" for number in range(1, _SHARED_BOXES[decision] + 1)]


def read_field_name(name: str) -> tuple[str, Decision] | None:
    """The role and the decision that a field stands for. None: it is the issuer's, a spare, or not one of ours."""
    for decision in get_args(Decision):
        if name in shared_field_names(decision):
            return UNTOLD_ROLE, decision
    escaped, _, last = name.rpartition(": ")
    role = unquote(escaped)
    for decision in get_args(Decision):
        if decision == last and field_name(role, decision) == name:
            return role, decision
    return None
