"""What people decided about a record, and whether that clears it."""

from typing import Literal

from releaserecord.record.base import Complete, optional

Decision = Literal["approve", "reject", "accept-risk"]
Standing = Literal["cleared", "risk-accepted", "awaiting", "not-cleared", "rejected", "withdrawn"]
Obstacle = Literal["same-signer", "roles-disagree", "verdict", "archive-missing", "hides-retry", "hides-rejection"]
"""Why a record is `not-cleared`."""


class SignOffClaim(Complete):
    """The predicate of a sign-off: one role's decision on one record."""

    role: str
    decision: Decision
    comment: str
    signed_at: str
    """The signer's own claim, as `2026-03-02T12:00:00Z`."""


class Clearance(Complete):
    """Whether an authentic record clears its release."""

    status: Standing
    verdict: Literal["pass", "unproven", "fail"]
    roles: list[str] = []
    """Those that the status is about: the roles that approved, accepted the risk, or rejected."""
    missing_roles: list[str] = []
    obstacle: Obstacle | None = None
    entry: int | None = optional()
    """The archive's entry that holds the rejection or withdrawal, when that is how it is known."""

    @property
    def cleared(self) -> bool:
        return self.status in ("cleared", "risk-accepted")
