"""The facts that are gathered from real sign-offs and a trust file."""

from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest
from pki import issue, trust_in

from releaserecord.record.documents.sign_off_rules import SignOffRules
from releaserecord.signing.sign_off import SignOff
from releaserecord.verification.clearance import ArchiveFacts, clearance_of
from releaserecord.verification.facts import facts_of_record

ID = "ab" * 32
HOLDERS = {name: issue(name) for name in ("ci", "product", "safety")}
BOTH = ["product", "safety"]


def signs(role, decision="approve", key=None, until=None):
    return SignOff.make(HOLDERS[key or role].signer, ID, role, decision, "A reason.", until)


def clearance(sign_offs, named=BOTH, listed=BOTH, withdrawn=()):
    trust = trust_in(HOLDERS["ci"], withdrawn, **{role: HOLDERS[role] for role in listed})
    document = SimpleNamespace(id=ID, issuer=HOLDERS["ci"], sign_offs=sign_offs, signers_until={})
    rules = SignOffRules(sign_off=named, trust_roles=[], issued_on=date(2020, 1, 1), accept_risk="forever")
    bundle = SimpleNamespace(review_of=[])
    record = SimpleNamespace(sign_off_rules=rules, subject=SimpleNamespace(system="s"), bundle=bundle)
    return clearance_of(facts_of_record(document, record, "pass", [], trust, ArchiveFacts()), datetime.now(UTC))


@pytest.mark.parametrize(("named", "listed"), [(BOTH, ["product"]), ([], BOTH)], ids=["record", "trust file"])
def test_a_role_that_either_names_is_awaited(named, listed):
    found = clearance([signs("product")], named, listed)
    assert (found.status, found.missing_roles) == ("awaiting", ["safety"])


@pytest.mark.parametrize(("key", "obstacle"), [("product", "same-signer"), ("ci", "same-signer"), ("safety", None)])
def test_nobody_signs_twice(key, obstacle):
    assert clearance([signs("product"), signs("safety", key=key)]).obstacle == obstacle


def test_withdrawal_outweighs_approval():
    assert clearance([signs("product"), signs("safety")], withdrawn=[ID]).status == "withdrawn"


@pytest.mark.parametrize(("decision", "status"), [("approve", "expired"), ("reject", "rejected")])
def test_only_a_rejection_never_ends(decision, status):
    assert clearance([signs("safety", decision, until=date(2020, 1, 1))]).status == status
