"""Every command that says whether a release is cleared gives the same answer, in each of a table of situations."""

import csv
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from world import ANSWERS, E, edit, run

import releaserecord
from releaserecord import clock as product_clock
from releaserecord.assess import methods
from releaserecord.assess.assessment import assess
from releaserecord.signing.folder import read_folder
from releaserecord.signing.signature import sha256
from releaserecord.workflows.archive import store
from releaserecord.workflows.steps.appending import append
from releaserecord.workflows.steps.sealing import signer_for
from releaserecord.workflows.steps.trust import load_trust

FORMAT_1 = Path(__file__).parents[1] / "format-1"
FAILING = {E + "gates.0.at_most": "0.5%"}


class Site:
    """A passing record that `safety` approved, and a handoff of it. `stranger` is a second issuer."""

    def __init__(self, folder, office, monkeypatch, clock):
        self.folder, self.office, self.monkeypatch, self._clock = folder, office, monkeypatch, clock
        self.trust, self.archive, self.listed = folder / "trust.yaml", folder / "archive", folder / "archive"
        for certificate in office.folder.glob("*.crt"):
            shutil.copy(certificate, folder)
        self.archive.mkdir()
        self.write_trust()
        self.unsigned = self.build("unsigned")
        self.record = shutil.copytree(self.unsigned, folder / "record")
        self.last_day = product_clock.now().date() + timedelta(days=30)
        assert self.approve(self.record, "approve", "--until", self.last_day).code == 0
        self.id = self.verify().json["id"]
        assert self.issue("handoff", self.record, "--out", folder / "early").code == 0

    def write_trust(self, **changes):
        keys = {"issuers": ["ci.crt", "stranger.crt"], "approvers": {"safety": ["safety.crt"]}, "archive": "archive"}
        self.trust.write_text(json.dumps(keys | changes))

    def build(self, name, changes=()):
        """Without the archive, so that it shows no history."""
        return releaserecord.build(edit(ANSWERS, dict(changes)), self.office.key("ci"), self.folder / name).folder

    def issue(self, *words, key="ci"):
        return run(*words, "--trust", self.trust, "--key", self.office.key(key))

    def approve(self, record, decision, *more):
        options = ["--role", "safety", "--decision", decision, "--comment", "Made up.", *more]
        return self.issue("approve", record, *options, key="safety")

    def add(self, record=None, key="ci"):
        assert self.issue("archive", "add", record or self.record, key=key).code == 0

    def add_with_no_objection_noted(self):
        """As a version with other rules would have added it."""
        self.write_trust(archive=None)
        trust, files = load_trust(self.trust), read_folder(self.record)
        signer = signer_for(self.office.key("ci"), None, None, trust)
        claim = store(files, self.folder / "elsewhere", trust, signer).entry.claim
        held = {f"record/{name}": data for name, data in files.items()}
        append(self.archive, trust, signer, lambda _, place: claim.but(**dict(place)), held)
        self.write_trust()

    def add_a_rejection(self, record):
        assert self.approve(record, "reject").code == 0
        self.add(record)

    def withdraw(self):
        assert self.issue("archive", "event", self.record, "--what", "withdrawn", "--comment", "Made up.").code == 0

    def wait(self, days):
        self._clock(str(product_clock.now().date() + timedelta(days=days)))

    def verify(self, path=None):
        return run("verify", path or self.record, "--trust", self.trust, "--format", "json")

    def in_the_list(self):
        ran = run("archive", "list", "--trust", self.trust, "--archive", self.listed, "--format", "json")
        return next(item for item in ran.json if item["record"] == self.id)

    def in_the_register(self):
        out = self.folder / "register.csv"
        assert run("archive", "report", "--trust", self.trust, "--archive", self.listed, "--out", out).code == 0
        with open(out, encoding="utf-8-sig", newline="") as file:
            return next(row for row in csv.DictReader(file) if (row["what"], row["record"]) == ("record", self.id))


@pytest.fixture
def site(tmp_path, office, blank_pdfs, monkeypatch, clock):
    return Site(tmp_path, office, monkeypatch, clock)


def nothing_is_wrong(site):
    site.add()


def the_trust_file_withdraws_it(site):
    site.add()
    site.write_trust(withdrawn=[site.id])


def another_copy_is_rejected(site):
    site.add_a_rejection(shutil.copytree(site.unsigned, site.folder / "rejected"))


def it_is_rejected_and_then_withdrawn(site):
    site.add_a_rejection(site.record)
    site.withdraw()


def a_role_is_added(site):
    site.add()
    site.write_trust(approvers={"safety": ["safety.crt"], "product": ["product.crt"]})


def the_sign_off_ends(site):
    site.add()
    site.wait(31)


def a_standard_is_raised(site):
    site.add()
    site.write_trust(standards={"assistant": {"e": [{"metric": "coverage", "at_least": "99%"}]}})


def a_later_method_makes_it_unproven(site):
    def assess_later(counted, listing):
        found = assess(counted, listing)
        return found.but(verdict="unproven", gates=[gate.but(status="unproven") for gate in found.gates])

    site.add()
    change = methods.MethodChange(methods.current() + 1, lambda fresh: [("gates",)])
    site.monkeypatch.setattr(methods, "CHANGES", [*methods.CHANGES, change])
    site.monkeypatch.setattr("releaserecord.verification.content.assess", assess_later)


def its_entry_notes_no_retry(site):
    site.add(site.build("failed", FAILING))
    site.add_with_no_objection_noted()


def its_entry_notes_no_earlier_rejection(site):
    site.add_a_rejection(site.build("rejected", {"release.owner": "Another team"}))
    site.add_with_no_objection_noted()


def an_old_copy_of_the_archive_is_listed(site):
    site.add()
    site.listed = shutil.copytree(site.archive, site.folder / "old")
    site.withdraw()


def the_archive_stops_proving_time(site):
    site.add(key="stranger")
    site.write_trust(issuers=["ci.crt", {"certificate": "stranger.crt", "until": str(product_clock.now().date())}])
    site.wait(2)


SITUATIONS = {
    nothing_is_wrong: ("cleared", "approved for `safety`"),
    the_trust_file_withdraws_it: ("withdrawn", "the trust file withdraws"),
    another_copy_is_rejected: ("rejected", "rejected for `safety`"),
    it_is_rejected_and_then_withdrawn: ("withdrawn", "in entry 2"),
    a_role_is_added: ("awaiting", "`product`"),
    the_sign_off_ends: ("expired", "has expired"),
    a_standard_is_raised: ("not-cleared", "`standards`"),
    a_later_method_makes_it_unproven: ("not-cleared", "the verdict is unproven"),
    its_entry_notes_no_retry: ("not-cleared", "did not pass the same test"),
    its_entry_notes_no_earlier_rejection: ("not-cleared", "the same system was rejected"),
    an_old_copy_of_the_archive_is_listed: ("withdrawn", "in entry 2"),
    the_archive_stops_proving_time: ("not-cleared", "stopped proving time"),
}


@pytest.mark.parametrize("situation", SITUATIONS, ids=lambda situation: situation.__name__)
def test_all_views_agree(site, situation):
    situation(site)
    status, words = SITUATIONS[situation]
    cleared = status == "cleared"

    verified = site.verify()
    assert (verified.code, verified.json["clearance"]["status"]) == (0 if cleared else 4, status)
    reason = verified.json["clearance"]["reason"]
    assert words in reason

    listed, row = site.in_the_list(), site.in_the_register()
    assert (listed["status"], listed["cleared"], listed["verdict"]) == (status, cleared, verified.json["verdict"])
    assert words in listed["reason"]
    assert (row["status"], row["cleared"]) == (status, "yes" if cleared else "no")

    assert site.issue("handoff", site.record, "--out", site.folder / "late").code == 0
    assert json.loads((site.folder / "late/handoff.json").read_text())["clearance"]["details"]["status"] == status
    assert site.verify(site.folder / "late").code == verified.code
    assert site.verify(site.folder / "early").code == verified.code

    assert reason in " ".join(site.issue("collect", site.record, site.record).out.split())
    if situation is not the_sign_off_ends:  # a fresh sign-off has not ended
        approved = site.approve(site.unsigned, "approve")
        assert approved.code == 3 or reason in " ".join(approved.out.split())
        assert ("Cleared: " in approved.out) == cleared

    assert (site.issue("archive", "event", site.record, "--what", "deployed").code == 0) == cleared
    added = site.issue("archive", "add", site.record, "--archive", site.listed)
    if situation not in (another_copy_is_rejected, the_archive_stops_proving_time):  # these refuse the entry
        assert f", {status}." in added.out


def test_a_handoff_is_cleared_once_the_archive_holds_its_signed_record(site):
    assert site.issue("handoff", site.unsigned, "--out", site.folder / "before").code == 0
    site.add(site.unsigned)
    assert (site.verify(site.folder / "before").code, site.verify(site.folder / "early").code) == (4, 0)
    site.add()
    ran = site.verify(site.folder / "before")
    assert (ran.code, f"the record that it was made from, {site.id}" in ran.json["checked"]) == (0, True)


def test_a_handoff_keeps_a_rejection_that_never_reached_the_archive(site):
    site.add()
    assert site.approve(site.unsigned, "reject").code == 0
    assert site.issue("handoff", site.unsigned, "--out", site.folder / "rejected").code == 0
    assert site.verify(site.folder / "rejected").code == 4


def test_a_handoff_is_not_cleared_by_a_record_whose_signer_is_no_longer_trusted(site):
    site.add()
    site.write_trust(approvers={"safety": ["product.crt"]})
    ran = run("verify", site.folder / "early", "--trust", site.trust)
    assert (ran.code, "its copy in the archive does not verify" in " ".join(ran.out.split())) == (4, True)


def test_a_sign_off_whose_collector_is_no_longer_trusted(site):
    assert site.issue("collect", site.unsigned, site.record, key="stranger").code == 0
    site.add(site.unsigned)
    assert site.in_the_list()["status"] == "cleared"
    site.write_trust(issuers=["ci.crt"])
    assert (site.verify(site.unsigned).code, site.in_the_list()["status"]) == (5, "unverified")


@pytest.mark.parametrize("name", ["record.pdf", "record.html", "stray.txt"])
def test_a_stored_file_that_is_altered_or_added(site, name):
    site.add()
    stored = site.archive / "entries/000001/record"
    (stored / name).write_text("Made up.")
    assert (site.verify(stored).code, site.in_the_list()["status"]) == (5, "unverified")


def test_an_archived_record_with_a_wrong_figure(site):
    wrong, issuer = FORMAT_1 / "wider/wrong-figure/record", FORMAT_1 / "wider/keys/ci.crt"
    site.write_trust(issuers=["ci.crt", str(issuer)])
    site.record = shutil.copytree(wrong, site.folder / "wrong")
    trust, files = load_trust(site.trust), read_folder(wrong)
    signer = signer_for(site.office.key("ci"), None, None, trust)
    site.id = sha256(files["record.json"])
    claim = store(read_folder(site.unsigned), site.archive, trust, signer).entry.claim.but(record=site.id)
    held = {f"record/{name}": data for name, data in files.items()}
    append(site.archive, trust, signer, lambda _, place: claim.but(**dict(place)), held)
    listed = site.in_the_list()
    assert (site.verify().code, listed["status"], "a figure is wrong" in listed["reason"]) == (5, "unverified", True)


def test_a_withdrawal_in_an_entry_of_format_1_reaches_the_next_records_history(site):
    site.add()
    site.write_trust(withdrawn=[site.id])
    trust = load_trust(site.trust)
    signer = signer_for(site.office.key("ci"), None, None, trust)

    def as_in_format_1(index, place):
        return index.entries[0].claim.but(**dict(place), record="b" * 64, system="other", withdrawn=None)

    append(site.archive, trust, signer, as_in_format_1, {})
    site.write_trust()
    history = releaserecord.check(edit(ANSWERS, {"release.version": "9"}), trust=site.trust).bundle.history
    assert (history.since_cleared, [attempt.record for attempt in history.earlier]) == (None, [site.id])
    assert site.verify().json["clearance"]["status"] == site.in_the_list()["status"] == "withdrawn"


def test_a_copy_of_the_archive_stands_in_for_one_that_is_not_on_this_machine_except_in_verify(site):
    site.add()
    site.listed = site.archive.rename(site.folder / "copy")
    assert site.in_the_list()["status"] == "cleared"
    assert run("verify", site.record, "--trust", site.trust, "--archive", site.listed).code == 4
