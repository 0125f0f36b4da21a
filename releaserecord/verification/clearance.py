"""Is this release cleared? One pure function of the facts and a time. No other code makes or changes a `Clearance`.

A new ground for refusing a release is a field of `Facts`, and a function in `OBSTACLES`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from releaserecord.days import day_of
from releaserecord.record.documents.history import SetbackKind
from releaserecord.record.documents.sign_off import Clearance, Decision, Obstacle, Standing, UncountedReview
from releaserecord.record.documents.sign_off_rules import RiskEnd
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import Lack, Shortfall
from releaserecord.signing.trust import RoleScope

HIDING: dict[SetbackKind, Obstacle] = {
    "rejection": "hides-rejection",
    "withdrawal": "hides-withdrawal",
    "failed-review": "hides-failed-review",
    "ended-acceptance": "hides-ended-acceptance",
}


@dataclass(frozen=True)
class RoleDecision:
    """What a trusted signer decided for one role, in whatever way it was signed."""

    role: str
    decision: Decision
    comment: str = ""
    until: date | None = None
    """It ends at 24:00 UTC on this day."""
    signer_until: date | None = None
    """Its signer's last day in the role, if nothing proves that they signed by then. It counts only until that day."""

    def may_be_too_late(self, day: date) -> bool:
        """Whether it has stopped counting by this day."""
        return self.signer_until is not None and self.signer_until < day


@dataclass(frozen=True)
class ArchivedRejection:
    """The first entry that holds a rejected copy of the record, and the roles that had rejected that copy."""

    entry: int
    roles: list[str]


@dataclass(frozen=True)
class FailedReview:
    """The entry from which a review ended its release's clearance."""

    entry: int
    was_rejected: bool
    """False: its verdict was `fail`."""


@dataclass(frozen=True)
class ReviewFacts:
    """What its reviews say of a release."""

    failed: FailedReview | None = None
    """The newest, unless a later review has restored the clearance."""
    due: date | None = None
    """Without another review, the clearance ends at 24:00 UTC on this day."""
    unproven: int | None = None
    """The first entry of the newest unproven review, unless a later one counts or failed."""
    uncounted: UncountedReview | None = None
    """The newest review, if it neither counts nor failed."""


@dataclass(frozen=True)
class ArchiveFacts:
    """What the archives hold against a record. The defaults are for when no archive is asked."""

    withdrawn_in: int | None = None
    """The number of the first entry that withdrew it."""
    rejection: ArchivedRejection | None = None
    is_a_retry: bool = False
    """Before it, the same system did not pass the same test, and more was changed than adding evidence."""
    hides: SetbackKind | None = None
    """Before it, the same system had such a setback, and its history does not show that."""
    reviews: ReviewFacts = ReviewFacts()
    review_of: Sequence[str] = ()
    """The ids of the releases that it looks at again. Empty for a release."""
    is_disowned: bool = False
    """A stolen key issued it, and only a disowned entry holds it."""
    out_of_reach: Obstacle | None = None
    """Why an archive that is named cannot be relied on."""
    first_cleared: date | None = None
    """The day on which an issuer first archived it as cleared."""
    not_yet_archived: bool = False
    """An earlier moment is asked about, and no issuer had archived the record by then."""


@dataclass(frozen=True)
class Facts:
    """All that bears on whether an authentic record clears its release."""

    verdict: Status
    roles: Sequence[str]
    """Those that must sign, each on the days of its scope."""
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
    scopes: Mapping[str, RoleScope] = field(default_factory=dict)
    """A role that is not here is required on every day."""
    accept_risk: RiskEnd = "forever"
    """When an accepted risk ends, by the record and the reader's trust file. It has no bearing on a pass."""
    says_it_is_a_review: bool = False
    """By its own history, which holds where no archive is asked."""
    is_to_be_deployed: bool = False
    """Whether it is asked to clear a named system, version or artifact."""

    def on(self, day: date) -> "Facts":
        """With the roles of this day. What any other signed still counts, but it cannot be lacking or too late."""
        roles = [role for role in self.roles if self.scopes.get(role, RoleScope()).includes(day)]
        decisions = [each for each in self.decisions if each.role in roles or not each.may_be_too_late(day)]
        return replace(self, roles=roles, decisions=decisions)

    @property
    def last_day_of_risk(self) -> date | None:
        """No acceptance lasts beyond it."""
        if self.verdict != "pass" and isinstance(self.accept_risk, date):
            return self.accept_risk
        return None

    @property
    def until(self) -> date | None:
        """The last day of the first sign-off or accepted risk to end."""
        days = [self.last_day_of_risk, *(decided.until for decided in self.decisions)]
        return min(filter(None, days), default=None)

    @property
    def is_review(self) -> bool:
        return self.says_it_is_a_review or bool(self.archive.review_of)

    @property
    def missing_roles(self) -> list[str]:
        signed = {decided.role for decided in self.decisions}
        return [role for role in self.roles if role not in signed]


def clearance_of(facts: Facts, now: datetime) -> Clearance:
    """The first of `OBSTACLES` that applies. With none, the release is cleared."""
    found = obstacles_to(facts, now)
    clearance = found[0] if found else _granted(facts.on(day_of(now)))
    return clearance.but(is_review=True) if facts.is_review else clearance


def _granted(facts: Facts) -> Clearance:
    roles = list(dict.fromkeys([*facts.roles, *(decided.role for decided in facts.decisions)]))
    if facts.verdict == "pass":
        return Clearance(status="cleared", verdict=facts.verdict, roles=roles, until=facts.until)
    return Clearance(status="risk-accepted", verdict=facts.verdict, roles=_accepting(facts), until=facts.until)


def obstacles_to(facts: Facts, now: datetime) -> list[Clearance]:
    """Each of `OBSTACLES` that applies, in their order."""
    facts = facts.on(day_of(now))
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


def _hides_a_setback(facts: Facts, now: datetime) -> Clearance | None:
    if facts.archive.hides:
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle=HIDING[facts.archive.hides])
    return None


def _is_only_a_review(facts: Facts, now: datetime) -> Clearance | None:
    if facts.is_review and facts.is_to_be_deployed:
        return _not_cleared(facts, "only-a-review").but(is_review=True)
    return None


def _a_review_failed(facts: Facts, now: datetime) -> Clearance | None:
    reviews = facts.archive.reviews
    if reviews.failed:
        clearance = _not_cleared(facts, "review-rejected" if reviews.failed.was_rejected else "review-failed")
        return clearance.but(entry=reviews.failed.entry, uncounted=reviews.uncounted)
    return None


def _a_review_is_overdue(facts: Facts, now: datetime) -> Clearance | None:
    reviews = facts.archive.reviews
    if reviews.due and reviews.due < day_of(now):
        return _not_cleared(facts, "review-overdue").but(review_due=reviews.due, uncounted=reviews.uncounted)
    return None


def _disowned(facts: Facts, now: datetime) -> Clearance | None:
    if facts.archive.is_disowned:
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle="disowned")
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


def _risk_is_forbidden(facts: Facts, now: datetime) -> Clearance | None:
    if facts.verdict != "pass" and facts.accept_risk == "forbidden":
        return Clearance(status="not-cleared", verdict=facts.verdict, obstacle="risk-forbidden")
    return None


def _risk_has_ended(facts: Facts, now: datetime) -> Clearance | None:
    """Only what somebody accepted has expired. Otherwise it is just too late to."""
    if facts.last_day_of_risk is None or day_of(now) <= facts.last_day_of_risk:
        return None
    roles = _accepting(facts)
    status: Standing = "expired" if roles else "not-cleared"
    return Clearance(status=status, verdict=facts.verdict, obstacle="risk-ended", roles=roles, until=facts.until)


def _signed_too_late(facts: Facts, now: datetime) -> Clearance | None:
    if roles := [decided.role for decided in facts.decisions if decided.may_be_too_late(day_of(now))]:
        return _not_cleared(facts, "signer-ended", roles)
    return None


def _sign_off_has_ended(facts: Facts, now: datetime) -> Clearance | None:
    today = day_of(now)
    if roles := [decided.role for decided in facts.decisions if decided.until and decided.until < today]:
        return Clearance(status="expired", verdict=facts.verdict, roles=roles, until=facts.until)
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
    """On a pass, accepting the risk is an approval. Anything else needs it accepted, by someone."""
    if facts.verdict == "pass":
        return None
    accepting = _accepting(facts)
    others = [each for each in facts.decisions if each.role in facts.roles and each.role not in accepting]
    if accepting and not others:
        return None
    return _not_cleared(facts, "verdict")


OBSTACLES: list[Callable[[Facts, datetime], Clearance | None]] = [
    # What is final.
    _withdrawn,
    _rejected,
    _rejected_in_another_program,
    _rejected_in_the_archive,
    # What no sign-off can make up for.
    _is_only_a_review,
    _hides_a_retry,
    _hides_a_setback,
    _a_review_failed,
    _disowned,
    _archive_out_of_reach,
    _not_yet_archived,
    _left_out_of_the_standards,
    _below_the_standards,
    _risk_is_forbidden,
    _risk_has_ended,
    # What is wrong with the sign-offs, or lacking.
    _signed_too_late,
    _sign_off_has_ended,
    _awaits_collect,
    _one_signer_twice,
    _awaits_a_role,
    _decisions_do_not_clear,
    # What a new review mends.
    _a_review_is_overdue,
]
"""Any one stops the release. The order decides only which is reported."""


def _not_cleared(facts: Facts, obstacle: Obstacle, roles: Sequence[str] = ()) -> Clearance:
    missing = facts.missing_roles
    return Clearance(
        status="not-cleared", verdict=facts.verdict, obstacle=obstacle, roles=list(roles), missing_roles=missing
    )


def _rejecting(decisions: Sequence[RoleDecision]) -> list[str]:
    return [decided.role for decided in decisions if decided.decision == "reject"]


def _accepting(facts: Facts) -> list[str]:
    """The roles that accepted the risk, which takes a reason."""
    return [each.role for each in facts.decisions if each.decision == "accept-risk" and each.comment.strip()]
