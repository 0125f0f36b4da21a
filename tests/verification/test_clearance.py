"""Which facts clear a release. Each test takes facts that do, and spoils them. No document is needed to tell."""

from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import combinations

import pytest

from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.standards import Lack, Shortfall
from releaserecord.verification.clearance import (
    OBSTACLES,
    ArchivedRejection,
    ArchiveFacts,
    Facts,
    FailedReview,
    RoleDecision,
    clearance_of,
    obstacles_to,
)

NOW = datetime(2030, 6, 1, tzinfo=UTC)
YESTERDAY = date(2030, 5, 31)
BOTH = ["product", "safety"]
APPROVED = Facts(
    verdict="pass",
    roles=BOTH,
    decisions=[RoleDecision(role, "approve") for role in BOTH],
    withdrawn_by_trust_file=False,
    archive=ArchiveFacts(),
)


def having(**changes):
    return lambda facts: replace(facts, **changes)


def in_the_archive(**changes):
    return lambda facts: replace(facts, archive=replace(facts.archive, **changes))


def by_its_reviews(**changes):
    return lambda facts: in_the_archive(reviews=replace(facts.archive.reviews, **changes))(facts)


def deciding(role, **changes):
    def spoil(facts):
        decisions = [replace(each, **changes) if each.role == role else each for each in facts.decisions]
        return replace(facts, decisions=decisions)

    return spoil


def also_rejected(facts):
    return replace(facts, decisions=[*facts.decisions, RoleDecision("safety", "reject")])


def lacking(lack):
    return lambda facts: replace(facts, shortfalls=[*facts.shortfalls, Shortfall(lack=lack, system="s")])


def gives(status, obstacle=None, verdict="pass", **details):
    return Clearance(status=status, verdict=verdict, obstacle=obstacle, **details)


SPOILT = {
    "withdrawn": (in_the_archive(withdrawn_in=7), gives("withdrawn", entry=7)),
    "rejected": (also_rejected, gives("rejected", roles=["safety"])),
    "rejected in another program": (
        having(uncollected=[RoleDecision("product", "approve"), RoleDecision("legal", "reject")]),
        gives("rejected", "uncollected", roles=["legal"]),
    ),
    "another copy rejected": (
        in_the_archive(rejection=ArchivedRejection(3, ["product"])),
        gives("rejected", roles=["product"], entry=3),
    ),
    "a review": (
        having(says_it_is_a_review=True, is_to_be_deployed=True),
        gives("not-cleared", "only-a-review", is_review=True),
    ),
    "retry": (in_the_archive(is_a_retry=True), gives("not-cleared", "hides-retry")),
    "hidden rejection": (in_the_archive(hides="rejection"), gives("not-cleared", "hides-rejection")),
    "failed review": (by_its_reviews(failed=FailedReview(5, False)), gives("not-cleared", "review-failed", entry=5)),
    "disowned": (in_the_archive(is_disowned=True), gives("not-cleared", "disowned")),
    "no archive": (in_the_archive(out_of_reach="head-missing"), gives("not-cleared", "head-missing")),
    "not archived": (in_the_archive(not_yet_archived=True), gives("not-cleared", "not-archived")),
    "no standards": (lacking(Lack.UNLISTED_SYSTEM), gives("not-cleared", "no-standards")),
    "below standards": (lacking(Lack.NO_EVALUATION), gives("not-cleared", "below-standards")),
    "risk forbidden": (having(verdict="fail", accept_risk="forbidden"), gives("not-cleared", "risk-forbidden", "fail")),
    "risk ended": (
        having(verdict="fail", accept_risk=YESTERDAY),
        gives("not-cleared", "risk-ended", "fail", until=YESTERDAY),
    ),
    "signer left": (deciding("safety", signer_until=YESTERDAY), gives("not-cleared", "signer-ended", roles=["safety"])),
    "ended": (deciding("product", until=YESTERDAY), gives("expired", roles=["product"], until=YESTERDAY)),
    "uncollected": (having(awaits_collect=True), gives("awaiting", "uncollected")),
    "one signer twice": (having(has_one_signer_twice=True), gives("not-cleared", "same-signer")),
    "another role": (having(roles=[*BOTH, "legal"]), gives("awaiting", missing_roles=["legal"])),
    "not accepted": (having(verdict="fail"), gives("not-cleared", "verdict", "fail")),
    "overdue": (by_its_reviews(due=YESTERDAY), gives("not-cleared", "review-overdue", review_due=YESTERDAY)),
}
"""One way to meet each obstacle, in the order in which they are reported."""


def test_the_unspoilt_facts_clear_the_release():
    assert clearance_of(APPROVED, NOW) == gives("cleared", roles=BOTH)
    assert obstacles_to(APPROVED, NOW) == []


@pytest.mark.parametrize(("obstacle", "name"), list(zip(OBSTACLES, SPOILT, strict=True)), ids=list(SPOILT))
def test_each_obstacle_alone_stops_it(obstacle, name):
    spoil, expected = SPOILT[name]
    assert clearance_of(spoil(APPROVED), NOW) == obstacle(spoil(APPROVED), NOW) == expected
    assert not expected.cleared


def test_of_any_two_obstacles_the_earlier_is_reported_and_both_are_listed():
    for (spoil, first), (spoil_more, second) in combinations(SPOILT.values(), 2):
        if first.verdict != second.verdict and first.obstacle == "hides-retry":
            continue  # it stops only a pass
        if (first.obstacle, second.obstacle) == ("risk-forbidden", "risk-ended"):
            continue  # one fact cannot be both
        facts = spoil(spoil_more(APPROVED))
        found = clearance_of(facts, NOW)
        assert (found.status, found.obstacle, found.entry) == (first.status, first.obstacle, first.entry)
        assert (second.status, second.obstacle) in [(each.status, each.obstacle) for each in obstacles_to(facts, NOW)]


def test_accepting_the_risk_makes_up_for_nothing_but_the_verdict():
    accepted = replace(APPROVED, decisions=[RoleDecision(role, "accept-risk", "Why.") for role in BOTH])
    assert clearance_of(accepted, NOW) == gives("cleared", roles=BOTH)
    assert [name for name, (spoil, _) in SPOILT.items() if clearance_of(spoil(accepted), NOW).cleared] == [
        "not accepted"
    ]


def test_the_trust_file_alone_can_withdraw_it():
    assert clearance_of(replace(APPROVED, withdrawn_by_trust_file=True), NOW) == gives("withdrawn")


@pytest.mark.parametrize(
    ("verdict", "product", "safety", "status", "obstacle"),
    [
        ("pass", "approve", "approve", "cleared", None),
        ("pass", "accept-risk", "accept-risk", "cleared", None),
        ("pass", "approve", "accept-risk", "cleared", None),
        ("pass", "approve", "reject", "rejected", None),
        ("unproven", "approve", "approve", "not-cleared", "verdict"),
        ("fail", "accept-risk", "approve", "not-cleared", "verdict"),
        ("fail", "accept-risk", "accept-risk", "risk-accepted", None),
        ("fail", "reject", "accept-risk", "rejected", None),
    ],
)
def test_once_both_roles_have_signed(verdict, product, safety, status, obstacle):
    decisions = [RoleDecision("product", product, "A reason."), RoleDecision("safety", safety, "A reason.")]
    found = clearance_of(replace(APPROVED, verdict=verdict, decisions=decisions), NOW)
    assert (found.status, found.obstacle, found.verdict) == (status, obstacle, verdict)
    assert found.cleared == (status in ("cleared", "risk-accepted"))


def test_with_no_roles_the_verdict_decides():
    alone = replace(APPROVED, roles=[], decisions=[])
    found = [clearance_of(replace(alone, verdict=verdict), NOW).status for verdict in ("pass", "unproven", "fail")]
    assert found == ["cleared", "not-cleared", "not-cleared"]


def test_a_risk_is_accepted_only_with_a_reason():
    decisions = [RoleDecision("product", "accept-risk", "A reason."), RoleDecision("safety", "accept-risk", " ")]
    assert not clearance_of(replace(APPROVED, verdict="fail", decisions=decisions), NOW).cleared


def test_a_rejection_does_not_wait_for_the_other_roles():
    found = clearance_of(replace(APPROVED, decisions=[RoleDecision("safety", "reject")]), NOW)
    assert (found.status, found.roles) == ("rejected", ["safety"])


@pytest.mark.parametrize("name", ["no standards", "below standards", "signer left", "uncollected", "one signer twice"])
def test_the_roles_that_have_yet_to_sign_are_named_beside_another_obstacle(name):
    spoil, _ = SPOILT[name]
    assert clearance_of(spoil(replace(APPROVED, roles=["legal", *BOTH])), NOW).missing_roles == ["legal"]


@pytest.mark.parametrize("verdict", ["unproven", "fail"])
def test_the_risk_of_a_retry_that_did_not_pass_can_be_accepted(verdict):
    decisions = [RoleDecision(role, "accept-risk", "Why.") for role in BOTH]
    facts = replace(APPROVED, verdict=verdict, decisions=decisions, archive=ArchiveFacts(is_a_retry=True))
    assert clearance_of(facts, NOW).status == "risk-accepted"


@pytest.mark.parametrize(
    ("now", "status"),
    [
        ("2030-06-01T00:00Z", "cleared"),
        ("2030-06-30T23:59:59Z", "cleared"),
        ("2030-07-01T08:59:59+09:00", "cleared"),
        ("2030-07-01T00:00Z", "expired"),
    ],
)
def test_a_sign_off_ends_at_midnight_utc(now, status):
    facts = deciding("safety", until=date(2030, 6, 30))(APPROVED)
    assert clearance_of(facts, datetime.fromisoformat(now)).status == status


@pytest.mark.parametrize("lack", Lack)
def test_every_shortfall_stops_it(lack):
    expected = "no-standards" if lack is Lack.UNLISTED_SYSTEM else "below-standards"
    assert clearance_of(lacking(lack)(APPROVED), NOW).obstacle == expected
