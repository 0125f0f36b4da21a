"""Roles that come and go, and accepted risks that end, through the commands."""

import json
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest
from world import ANSWERS, E, edit, run, save

from releaserecord import clock as product_clock
from releaserecord.record.documents.record import Record
from releaserecord.signing.trust import SystemRules, Trust
from releaserecord.verification.roles_and_risk import end_of_risk

FAILING = {E + "gates.0.at_most": "0.5%"}
FORMAT_2 = Path(__file__).parents[1] / "format-2"


class Firm:
    """`product` signs everything. Each test says what `safety` signs, and what the system's rules are."""

    def __init__(self, folder, office, clock):
        self.folder, self.office, self._clock = folder, office, clock
        self.start, self.trust = product_clock.now().date(), folder / "trust.yaml"
        for certificate in office.folder.glob("*.crt"):
            shutil.copy(certificate, folder)
        (folder / "archive").mkdir()
        self.rules()

    def day(self, number):
        return str(self.start + timedelta(days=number))

    def go_to(self, number):
        self._clock(f"{self.day(number)}T12:00")

    def rules(self, safety=None, accept_risk=None, product="product.crt"):
        keys = {"issuers": "ci.crt", "archive": "archive", "approvers": {"product": product}}
        if safety is not None:
            keys["approvers"]["safety"] = {"signers": "safety.crt", **safety}
        if accept_risk:
            keys["systems"] = {"Assistant": {"accept_risk": accept_risk}}
        self.trust.write_text(json.dumps(keys))

    def run(self, *words, key="ci"):
        return run(*words, "--trust", self.trust, "--key", self.office.key(key))

    def build(self, name="record", changes=()):
        self.built = self.run("build", save(self.folder, edit(ANSWERS, dict(changes))), "--out", self.folder / name)
        return self.folder / name

    def sign(self, record, role="product", decision="approve", *more):
        return self.run("approve", record, "--role", role, "--decision", decision, "--comment", "Why.", *more, key=role)

    def signed(self, name="record", changes=(), decision="approve"):
        record = self.build(name, changes)
        assert self.sign(record, "product", decision).code == 0
        return record

    def handoff(self, record):
        assert self.run("handoff", record, "--out", f"{record}-handoff").code == 0
        return f"{record}-handoff"

    def verify(self, path):
        return run("verify", path, "--trust", self.trust, "--format", "json")

    def status(self, record):
        return self.verify(record).json["clearance"]["status"]


def stored(record):
    return json.loads((record / "record.json").read_text())


@pytest.fixture
def office(blank_office):
    return blank_office


@pytest.fixture
def firm(tmp_path, office, blank_pdfs, clock):
    return Firm(tmp_path, office, clock)


def test_a_role_for_one_system_is_required_of_no_other(firm):
    record = firm.signed()
    handoff = firm.handoff(record)
    firm.rules({"systems": ["loan-bot"]})
    assert (firm.verify(record).code, firm.verify(handoff).code) == (0, 0)
    assert stored(firm.build("other"))["trust_roles"] == ["product"]
    firm.rules({"systems": ["ASSISTANT"]})
    assert (firm.status(record), firm.verify(handoff).code) == ("awaiting", 4)


def test_a_role_of_another_system_cannot_accept_the_risk_but_can_reject(firm):
    firm.rules({"systems": "loan-bot"}, product={"signers": "product.crt", "systems": "loan-bot"})
    record = firm.build(changes=FAILING)
    assert "Not cleared" in firm.sign(record, "safety", "accept-risk").out
    assert firm.sign(record, "safety", "reject").code == 0
    assert firm.status(record) == "rejected"


def test_since_spares_only_what_was_archived_as_cleared_before_it(firm):
    firm.rules({"since": firm.day(10)})
    spared, late = firm.signed("spared"), firm.build("late", {"release.version": "9"})
    assert [firm.run("archive", "add", record).code for record in (spared, late)] == [0, 0]
    assert firm.sign(late).code == 0
    handoffs = [firm.handoff(record) for record in (spared, late)]
    assert firm.verify(spared).json["ends"] is None
    assert firm.verify(late).json["ends"]["last_day"] == firm.day(9)
    firm.go_to(10)
    assert firm.run("archive", "add", late).code == 0
    assert [firm.verify(path).code for path in (spared, late, *handoffs)] == [0, 4, 0, 4]
    assert "Cleared: " in firm.sign(late, "safety").out


def test_a_retired_role_is_not_required_whoever_names_it_and_its_rejection_stands(firm):
    firm.rules({"until": firm.day(5)})
    named, rejected = firm.signed("named", {"sign_off": ["safety"]}), firm.signed("rejected")
    assert firm.sign(rejected, "safety", "reject").code == 0
    firm.go_to(5)
    assert firm.status(named) == "awaiting"
    firm.go_to(6)
    assert (firm.status(named), firm.status(rejected)) == ("cleared", "rejected")
    assert stored(firm.build("next"))["trust_roles"] == ["product"]


def test_a_signer_who_leaves_is_warned_of_and_does_not_matter_once_their_role_has_gone(firm):
    leaver = {"signers": {"certificate": "safety.crt", "until": firm.day(5)}}
    firm.rules(leaver)
    record = firm.signed()
    assert firm.sign(record, "safety").code == 0
    assert firm.verify(record).json["ends"]["last_day"] == firm.day(5)
    firm.rules(leaver | {"until": firm.day(5)})
    firm.go_to(6)
    assert firm.status(record) == "cleared"


def test_an_accepted_risk_ends_after_90_days_with_a_warning_and_a_new_record_renews_it(firm):
    record = firm.signed(changes=FAILING, decision="accept-risk")
    assert f"Acceptance of the risk ends on {firm.day(90)}, unless" in (record / "record.html").read_text()
    assert firm.run("archive", "add", record).code == 0
    handoff, found = firm.handoff(record), firm.verify(record).json
    assert (found["clearance"]["until"], found["ends"]) == (firm.day(90), None)
    firm.go_to(90)
    for path in (record, handoff):
        ran = run("verify", path, "--trust", firm.trust)
        assert (ran.code, f"cleared only until {firm.day(90)}" in ran.out) == (0, True)
    firm.rules(accept_risk="forever")
    firm.go_to(91)
    assert (firm.status(record), firm.verify(handoff).code) == ("expired", 4)
    firm.rules()
    renewed = firm.verify(firm.signed("renewed", FAILING, "accept-risk"))
    assert (renewed.code, renewed.json["clearance"]["until"]) == (0, firm.day(181))
    (setback,) = stored(firm.folder / "renewed")["bundle"]["history"]["setbacks"]
    assert (setback["what"], setback["last_day"], setback["reasons"]) == ("ended-acceptance", firm.day(90), ["Why."])


def test_only_an_earlier_day_applies_instead(firm, caplog):
    record = firm.build(changes=FAILING)
    shorter, unsigned = (shutil.copytree(record, firm.folder / name) for name in ("shorter", "unsigned"))
    longer = firm.sign(record, "product", "accept-risk", "--until", firm.day(200))
    assert "can only bring that day forward" in longer.err + caplog.text
    assert f"until {firm.day(90)}" in longer.out
    assert f"until {firm.day(7)}" in firm.sign(shorter, "product", "accept-risk", "--until", firm.day(7)).out
    firm.rules(accept_risk="30 days")
    assert firm.verify(record).json["clearance"]["until"] == firm.day(30)
    firm.go_to(31)
    assert (firm.status(record), firm.status(unsigned)) == ("expired", "not-cleared")
    assert "too late to accept" in firm.sign(unsigned, "product", "accept-risk").err


def test_where_it_is_forbidden_no_acceptance_clears_and_none_is_offered(firm):
    earlier = firm.signed("earlier", FAILING, "accept-risk")
    firm.rules(accept_risk="forbidden")
    assert "`forbidden`" in firm.verify(earlier).json["clearance"]["reason"]
    record = firm.build(changes=FAILING)
    page = (record / "record.html").read_text()
    assert "lets nobody accept the risk" in page and "none is needed" in page and "yet to sign" not in page
    assert "Once every approver" not in page and "accepts the risk" not in firm.built.out
    firm.rules()
    refused = firm.sign(record, "product", "accept-risk")
    assert (refused.code, "`forbidden`" in refused.err) == (3, True)
    assert firm.sign(record, "product", "reject").code == 0


def test_forever_sets_no_day(firm):
    firm.rules(accept_risk="forever")
    record = firm.signed(changes=FAILING, decision="accept-risk")
    firm.go_to(2000)
    assert firm.status(record) == "risk-accepted"


def test_on_a_pass_accepting_the_risk_is_an_approval_that_only_its_own_day_ends(firm):
    firm.rules({}, accept_risk="forbidden")
    record = firm.signed()
    assert firm.sign(record, "safety", "accept-risk", "--until", firm.day(200)).code == 0
    firm.go_to(200)
    assert firm.status(record) == "cleared"
    firm.go_to(201)
    assert firm.status(record) == "expired"


def test_an_older_record_gets_an_end_only_from_the_readers_trust_file():
    record = Record.from_json((FORMAT_2 / "archive/entries/000003/record/record.json").read_bytes())
    ends = [
        end_of_risk(
            record.sign_off_rules, "s", Trust((), {}, (), frozenset(), systems={"s": SystemRules(accept_risk=rule)})
        )
        for rule in (None, 30, "forbidden")
    ]
    assert ends == ["forever", date.fromisoformat(record.issued_at[:10]) + timedelta(days=30), "forbidden"]
