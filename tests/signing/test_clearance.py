"""Which decisions clear a release. No document is needed to tell."""

from datetime import UTC, date, datetime

import pytest
from pki import issue, trust_in

from releaserecord.signing.sign_off import SignOff
from releaserecord.verification.clearance import clearance_of

ID = "ab" * 32
HOLDERS = {name: issue(name) for name in ("ci", "product", "safety")}
NOW = datetime.now(UTC)
BOTH = ["product", "safety"]


def signs(role, decision="approve", comment="A reason.", key=None, until=None):
    return SignOff.make(HOLDERS[key or role].signer, ID, role, decision, comment, until)


def clearance(verdict, sign_offs, named=BOTH, listed=BOTH, withdrawn=(), now=NOW):
    trust = trust_in(HOLDERS["ci"], withdrawn, **{role: HOLDERS[role] for role in listed})
    return clearance_of(ID, verdict, named, HOLDERS["ci"].certificate, sign_offs, trust, now)


@pytest.mark.parametrize(
    ("verdict", "product", "safety", "status", "obstacle"),
    [
        ("pass", "approve", "approve", "cleared", None),
        ("pass", "accept-risk", "accept-risk", "risk-accepted", None),
        ("pass", "approve", "accept-risk", "not-cleared", "roles-disagree"),
        ("pass", "approve", "reject", "rejected", None),
        ("unproven", "approve", "approve", "not-cleared", "verdict"),
        ("fail", "accept-risk", "approve", "not-cleared", "verdict"),
        ("fail", "accept-risk", "accept-risk", "risk-accepted", None),
        ("fail", "reject", "accept-risk", "rejected", None),
    ],
)
def test_once_both_roles_have_signed(verdict, product, safety, status, obstacle):
    found = clearance(verdict, [signs("product", product), signs("safety", safety)])
    assert (found.status, found.obstacle) == (status, obstacle)
    assert found.cleared == (status in ("cleared", "risk-accepted"))


@pytest.mark.parametrize(("named", "listed"), [(BOTH, ["product"]), ([], BOTH)], ids=["record", "trust file"])
def test_a_role_that_either_names_is_awaited(named, listed):
    found = clearance("pass", [signs("product")], named, listed)
    assert (found.status, found.missing_roles) == ("awaiting", ["safety"])


def test_with_no_roles_the_verdict_decides():
    assert [clearance(verdict, [], [], []).cleared for verdict in ("pass", "unproven", "fail")] == [True, False, False]


def test_a_risk_is_accepted_only_with_a_reason():
    assert not clearance("fail", [signs("product", "accept-risk"), signs("safety", "accept-risk", " ")]).cleared


def test_a_rejection_does_not_wait_for_the_other_roles():
    found = clearance("pass", [signs("safety", "reject")])
    assert (found.status, found.roles) == ("rejected", ["safety"])


@pytest.mark.parametrize("key", ["product", "ci"])
def test_nobody_signs_twice(key):
    assert clearance("pass", [signs("product"), signs("safety", key=key)]).obstacle == "same-signer"


def test_withdrawal_outweighs_approval():
    assert clearance("pass", [signs("product"), signs("safety")], withdrawn=[ID]).status == "withdrawn"


@pytest.mark.parametrize(
    ("now", "status"),
    [("2030-06-30T23:59:59Z", "cleared"), ("2030-07-01T08:59:59+09:00", "cleared"), ("2030-07-01T00:00Z", "expired")],
)
def test_a_sign_off_ends_at_midnight_utc(now, status):
    sign_offs = [signs("product"), signs("safety", until=date(2030, 6, 30))]
    found = clearance("pass", sign_offs, now=datetime.fromisoformat(now))
    assert (found.status, found.cleared) == (status, status == "cleared")


def test_a_rejection_never_ends():
    assert clearance("pass", [signs("safety", "reject", until=date(2020, 1, 1))]).status == "rejected"
