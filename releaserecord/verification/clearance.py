"""Is this release cleared? One pure function of the facts and a time. No other code makes or changes a `Clearance`.

A new ground for refusing a release is a field of `Facts`, and a function in `OBSTACLES`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from releaserecord.record.documents.sign_off import Clearance, Decision, Obstacle
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import Lack, Shortfall


@dataclass(frozen=True)
class RoleDecision:
    """What a trusted signer decided for one role, in whatever way it was signed."""

    role: str
    decision: Decision
    comment: str = ""
    until: date | None = None
    """It ends at 24:00 UTC on this day."""
    may_be_too_late: bool = False
    """Its signer's last day in the role has passed, and nothing proves that they signed by then."""


@dataclass(frozen=True)
class ArchivedRejection:
    """The first entry that holds a rejected copy of the record, and the roles that had rejected that copy."""

    entry: int
    roles: list[str]


@dataclass(frozen=True)
class ArchiveFacts:
    """What the archives hold against a record. The defaults are for when no archive is asked."""

    withdrawn_in: int | None = None
    """The number of the first entry that withdrew it."""
    rejection: ArchivedRejection | None = None
    is_a_retry: bool = False
    """Before it, the same system did not pass the same test, and more was changed than adding evidence."""
    hides_a_rejection: bool = False
    """Before it, the same system was rejected, and its history does not show that."""
    out_of_reach: Obstacle | None = None
    """Why an archive that is named cannot be relied on."""
    not_yet_archived: bool = False
    """An earlier moment is asked about, and no issuer had archived the record by then."""


@dataclass(frozen=True)
class Facts:
    """All that bears on whether an authentic record clears its release."""

    verdict: Status
    roles: Sequence[str]
    """Those that must sign."""
    decisions: Sequence[RoleDecision]
    withdrawn_by_trust_file: bool
    archive: ArchiveFacts
    has_one_signer_twice: bool = False
    """One person signed for two roles, or both issued and signed off."""
    shortfalls: Sequence[Shortfall] = ()
    awaits_collect: bool = False
    """This copy was signed in another program."""
    uncollected: Sequence[RoleDecision] = ()
    """What trusted signers decided in that program."""

    @property
    def missing_roles(self) -> list[str]:
        signed = {decided.role for decided in self.decisions}
        return [role for role in self.roles if role not in signed]


def clearance_of(facts: Facts, now: datetime) -> Clearance:
    """The first of `OBSTACLES` that applies. With none, the release is cleared."""
    if found := obstacles_to(facts, now):
        return found[0]
    if _all_accept_the_risk(facts):
        return Clearance(status="risk-accepted", verdict=facts.verdict, roles=list(facts.roles))
    return Clearance(status="cleared", verdict=facts.verdict, roles=list(facts.roles))


def obstacles_to(facts: Facts, now: datetime) -> list[Clearance]:
    """Each of `OBSTACLES` that applies, in their order."""
    return [found for obstacle in OBSTACLES if (found := obstacle(facts, now))]


def _withdrawn(facts: Facts, now: datetime) -> Clearance | None:
    if facts.withdrawn_by_trust_file or facts.archive.withdrawn_in:
        return Clearance(status="withdrawn", verdict=facts.verdict, entry=facts.archive.withdrawn_in)
    return None


def _rejected(facts: Facts, now: datetime) -> Clearance | None:
    if roles := _rejecting(facts.decisions):
        return Clearance(status="rejected", verdict=facts.verdict, roles=roles)
    return None


def _rejected_in_another_program(facts: Facts, now: datetime) -> Clearance | None:
    if roles := _rejecting(facts.uncollected):
        return Clearance(status="rejected", verdict=facts.verdict, roles=roles, obstacle="uncollected")
    return None


def _rejected_in_the_archive(facts: Facts, now: datetime) -> Clearance | None:
    if rejection := facts.archive.rejection:
        return Clearance(status="rejected", verdict=facts.verdict, roles=rejection.roles, entry=rejection.entry)
    return None


def _hides_a_retry(facts: Facts, now: datetime) -> Clearance | None:
    """A record that showed the retry would be at best unproven."""
    if facts.archive.is_a_retry and facts.verdict == "pass":
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle="hides-retry")
    return None


def _hides_a_rejection(facts: Facts, now: datetime) -> Clearance | None:
    if facts.archive.hides_a_rejection:
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle="hides-rejection")
    return None


def _archive_out_of_reach(facts: Facts, now: datetime) -> Clearance | None:
    if obstacle := facts.archive.out_of_reach:
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle=obstacle)
    return None


def _not_yet_archived(facts: Facts, now: datetime) -> Clearance | None:
    if facts.archive.not_yet_archived:
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle="not-archived")
    return None


def _left_out_of_the_standards(facts: Facts, now: datetime) -> Clearance | None:
    if any(shortfall.lack is Lack.UNLISTED_SYSTEM for shortfall in facts.shortfalls):
        return _not_cleared(facts, "no-standards")
    return None


def _below_the_standards(facts: Facts, now: datetime) -> Clearance | None:
    if facts.shortfalls:
        return _not_cleared(facts, "below-standards")
    return None


def _signed_too_late(facts: Facts, now: datetime) -> Clearance | None:
    if roles := [decided.role for decided in facts.decisions if decided.may_be_too_late]:
        return _not_cleared(facts, "signer-ended", roles)
    return None


def _sign_off_has_ended(facts: Facts, now: datetime) -> Clearance | None:
    today = now.astimezone(UTC).date()
    if roles := [decided.role for decided in facts.decisions if decided.until and decided.until < today]:
        return Clearance(status="expired", verdict=facts.verdict, roles=roles)
    return None


def _awaits_collect(facts: Facts, now: datetime) -> Clearance | None:
    if facts.awaits_collect:
        missing = facts.missing_roles
        return Clearance(status="awaiting", verdict=facts.verdict, obstacle="uncollected", missing_roles=missing)
    return None


def _one_signer_twice(facts: Facts, now: datetime) -> Clearance | None:
    if facts.has_one_signer_twice:
        return _not_cleared(facts, "same-signer")
    return None


def _awaits_a_role(facts: Facts, now: datetime) -> Clearance | None:
    if missing := facts.missing_roles:
        return Clearance(status="awaiting", verdict=facts.verdict, missing_roles=missing)
    return None


def _decisions_do_not_clear(facts: Facts, now: datetime) -> Clearance | None:
    """All must approve a pass, or all accept the risk."""
    if _all_accept_the_risk(facts):
        return None
    if facts.verdict != "pass":
        return _not_cleared(facts, "verdict")
    if any(decided.decision != "approve" for decided in facts.decisions):
        return _not_cleared(facts, "roles-disagree")
    return None


OBSTACLES: list[Callable[[Facts, datetime], Clearance | None]] = [
    # What is final.
    _withdrawn,
    _rejected,
    _rejected_in_another_program,
    _rejected_in_the_archive,
    # What no sign-off can make up for.
    _hides_a_retry,
    _hides_a_rejection,
    _archive_out_of_reach,
    _not_yet_archived,
    _left_out_of_the_standards,
    _below_the_standards,
    # What is wrong with the sign-offs, or lacking.
    _signed_too_late,
    _sign_off_has_ended,
    _awaits_collect,
    _one_signer_twice,
    _awaits_a_role,
    _decisions_do_not_clear,
]
"""Any one stops the release. The order decides only which is reported."""


def _not_cleared(facts: Facts, obstacle: Obstacle, roles: Sequence[str] = ()) -> Clearance:
    missing = facts.missing_roles
    return Clearance(
        status="not-cleared", verdict=facts.verdict, obstacle=obstacle, roles=list(roles), missing_roles=missing
    )


def _rejecting(decisions: Sequence[RoleDecision]) -> list[str]:
    return [decided.role for decided in decisions if decided.decision == "reject"]


def _all_accept_the_risk(facts: Facts) -> bool:
    """Someone must accept it, and each must give a reason."""
    if not facts.decisions:
        return False
    return all(decided.decision == "accept-risk" and decided.comment.strip() for decided in facts.decisions)
