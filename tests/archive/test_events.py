"""Events: what may be deployed, retired or withdrawn and by whom, and what `verify` makes of the archive."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from offices import Office
from world import ANSWERS, edit, run

import releaserecord
from releaserecord import clock as product_clock
from releaserecord.archive.chain.links import read_entries
from releaserecord.archive.index import Index
from releaserecord.workflows.steps.trust import load_trust

APPROVERS = "approvers: {safety: [safety.crt]}\n"


@dataclass
class Site:
    """A trust file with one role, and its archive."""

    office: Office
    folder: Path

    @property
    def trust(self):
        return self.folder / "trust.yaml"

    def write_trust(self, rest="archive: archive\n", approvers=APPROVERS):
        self.trust.write_text(f"issuers: [ci.crt]\n{approvers}{rest}")

    def build(self, version, system="assistant"):
        bundle = edit(ANSWERS, {"release.version": version, "release.system": system, "sign_off": ["safety"]})
        out = self.folder / f"{system}-{version}"
        return releaserecord.build(bundle, self.office.key("ci"), out, trust=self.trust).folder

    def approve(self, record, decision="approve"):
        return self.office.approve(record, "safety", decision, "A made-up reason.", trust=self.trust)

    def cleared(self, version, system="assistant"):
        record = self.build(version, system)
        assert self.approve(record).code == 0
        return record

    def add(self, record):
        assert run("archive", "add", record, "--trust", self.trust, "--key", self.office.key("ci")).code == 0

    def event(self, record, what, *more, key="ci", comment="A made-up reason."):
        options = ["--what", what, "--comment", comment, "--trust", self.trust, "--key", self.office.key(key)]
        return run("archive", "event", record, *options, *more)

    def verify(self, record, *more):
        return run("verify", record, "--trust", self.trust, *more)

    def entries(self):
        return read_entries(self.folder / "archive", load_trust(self.trust), product_clock.now())

    def archived(self, record):
        return releaserecord.verify(record, self.trust).archived


@pytest.fixture
def site(site_folder, office, blank_pdfs):
    site = Site(office, site_folder)
    site.write_trust()
    return site


def test_a_deployment_replaces_only_its_own_system_and_can_be_rolled_back(site):
    first, second, other = site.cleared("1"), site.cleared("2"), site.cleared("1", "router")
    for record in (first, other, second):
        assert site.event(record, "deployed").code == 0
    assert [site.archived(record).state for record in (first, second, other)] == ["replaced", "live", "live"]
    assert "live since" in site.verify(second).out
    assert "It replaces assistant 2" in site.event(first, "deployed").out
    assert [site.archived(record).state for record in (first, second)] == ["live", "replaced"]
    assert site.event(second, "retired").code == 3
    assert site.event(first, "retired").code == 0
    assert site.verify(first, "--format", "json").json["deployment"]["state"] == "retired"


def test_a_deployment_stores_the_sign_offs_once(site):
    record = site.build("1")
    site.add(record)
    assert site.event(record, "deployed").code == 3
    assert site.approve(record).code == 0
    assert [site.event(record, "deployed").code for _ in range(2)] == [0, 0]
    entries = site.entries()
    assert (len(entries), entries[1].claim.sign_offs) == (4, {"safety": "approve"})
    assert site.archived(record).deployment.start.number == 3


@pytest.mark.parametrize(
    ("what", "key", "comment", "more", "code"),
    [
        ("deployed", "safety", "Made up.", [], 3),
        ("retired", "ci", "Made up.", [], 3),
        ("withdrawn", "stranger", "Made up.", [], 3),
        ("withdrawn", "ci", " ", [], 3),
        ("deployed", "ci", "Made up.", ["--head", "0" * 64], 5),
    ],
    ids=["approver", "not live", "stranger", "no reason", "other head"],
)
def test_a_refused_event_writes_nothing(site, what, key, comment, more, code):
    assert site.event(site.cleared("1"), what, *more, key=key, comment=comment).code == code
    assert site.entries() == []


def test_a_record_below_the_standards_is_not_deployed(site):
    record = site.cleared("1")
    site.write_trust("archive: archive\nstandards: {assistant: {e: [{metric: coverage, at_least: 80%}]}}\n")
    ran = site.verify(record)
    assert (ran.code, "at_least: 80%" in ran.out) == (4, True)
    assert site.event(record, "deployed").code == 3


@pytest.mark.parametrize("key", ["ci", "safety"])
def test_a_withdrawal_is_for_ever_whatever_the_trust_file_says(site, key):
    record = site.build("1")
    unsigned = shutil.copytree(record, site.folder / "unsigned")
    assert site.approve(record).code == site.event(record, "deployed").code == 0
    withdrawn = site.event(unsigned, "withdrawn", key=key)
    assert (withdrawn.code, "It is still live" in withdrawn.out) == (0, True)
    found = releaserecord.verify(record, site.trust)
    assert (found.cleared, found.record.clearance.status, found.live) == (False, "withdrawn", True)
    assert "withdrawn, but still live" in site.verify(record).out
    assert [site.approve(unsigned, decision).code for decision in ("approve", "accept-risk")] == [3, 3]
    assert [site.event(record, what).code for what in ("deployed", "withdrawn", "retired")] == [3, 3, 0]
    assert site.verify(record).code == 4


def test_an_approver_withdraws_a_record_that_the_archive_lacks(site):
    site.add(site.build("1"))
    record = site.cleared("2")
    ran = site.event(record, "withdrawn", key="safety")
    assert (ran.code, "archive add" in ran.err, site.verify(record).code) == (0, True, 4)


def test_a_superseded_attempt_can_still_be_signed_and_deployed(site):
    first = site.build("1")
    site.add(first)
    second = site.build("2")
    site.add(second)
    site.add(first)
    assert [record.superseded for record in Index(site.entries()).records] == [True, False]
    assert site.approve(first).code == site.event(first, "deployed").code == 0
    assert not site.archived(first).superseded


def test_an_archive_that_lacks_its_pinned_head_clears_nothing(site):
    record, waiting = site.cleared("1"), site.build("2")
    site.add(record)
    site.add(waiting)
    site.write_trust(f"archive: {{path: archive, head: '{site.entries()[-1].digest}'}}\n")
    assert site.verify(record).code == 0
    shutil.rmtree(site.folder / "archive/entries/000002")
    ran = site.verify(record)
    assert (ran.code, "safety: approve" in ran.out, "pins as its `head`" in ran.out) == (4, True, True)
    ran = site.approve(waiting)
    assert (ran.code, "pins as its `head`" in ran.err) == (0, True)
    assert site.event(record, "deployed").code == 5


def test_someone_who_has_only_the_file(site):
    record = site.cleared("1")
    (site.folder / "archive").rmdir()
    assert (site.verify(record).code, site.event(record, "deployed").code) == (4, 3)
    ran = site.verify(record / "record.pdf", "--no-archive")
    assert (ran.code, "could not look for a rejection" in ran.out) == (0, True)
    assert releaserecord.verify(record, site.trust, no_archive=True).cleared
    assert site.verify(record, "--no-archive", "--archive", site.folder).code == 3


def test_the_archive_dates_a_leavers_sign_off_on_the_issuers_word(site, clock):
    archived, apart = site.cleared("1"), site.build("2")
    copy = shutil.copytree(apart, site.folder / "copy")
    assert site.approve(copy).code == 0
    site.add(archived)
    year = product_clock.now().year + 1
    site.write_trust(approvers=f"approvers: {{safety: [{{certificate: safety.crt, until: {year}-06-30}}]}}\n")
    clock(f"{year}-07-02")
    ran = site.verify(archived)
    assert (ran.code, "only the issuer's word" in ran.out) == (0, True)
    assert (site.verify(archived, "--no-archive").code, site.verify(copy).code) == (4, 4)
    options = ["--trust", site.trust, "--key", site.office.key("ci")]
    assert run("collect", apart, copy, *options).code == 3
    assert run("handoff", archived, *options, "--out", site.folder / "handoff").code == 0
    assert site.verify(site.folder / "handoff").code == 0


def test_an_emergency_rollback_is_noted_after_a_standard_was_tightened(site):
    first, second = site.cleared("1"), site.cleared("2")
    assert site.event(first, "deployed").code == site.event(second, "deployed", "--uncleared").code == 0
    assert site.entries()[-1].claim.uncleared is None
    assert site.event(second, "withdrawn", "--uncleared").code == 3
    assert site.event(second, "withdrawn").code == 0
    site.write_trust("archive: archive\nstandards: {assistant: {e: [{metric: coverage, at_least: 80%}]}}\n")
    ran = site.event(first, "deployed")
    assert (ran.code, "--uncleared" in ran.err) == (3, True)
    assert site.event(first, "deployed", "--uncleared", comment=" ").code == 3
    assert site.event(first, "deployed", "--uncleared", key="safety").code == 3
    assert site.event(first, "deployed", "--uncleared").code == 0
    assert "at_least: 80%" in site.entries()[-1].claim.uncleared
    assert [site.archived(record).state for record in (first, second)] == ["live", "replaced"]
    assert site.verify(first).code == 4


def test_an_uncleared_deployment_stores_a_record_that_the_archive_lacks(site):
    record = site.build("1")
    assert site.event(record, "deployed", "--uncleared").code == 0
    copy, event = site.entries()
    assert (copy.claim.status, event.claim.uncleared) == ("awaiting", "awaiting sign-off for `safety`")


@pytest.mark.parametrize("gone", ["unlisted", "left"])
def test_a_record_whose_signer_has_gone_is_still_retired_and_withdrawn(site, clock, gone):
    live, apart = site.cleared("1"), site.cleared("2")
    assert site.event(live, "deployed").code == 0
    shutil.copy(site.office.folder / "product.crt", site.folder)
    key = "ci"
    if gone == "unlisted":
        site.write_trust(approvers="approvers: {safety: [product.crt]}\n")
    else:
        key, year = "product", product_clock.now().year + 1
        issuers = f"issuers: [product.crt, {{certificate: ci.crt, until: {year}-06-30}}]\n"
        site.trust.write_text(f"{issuers}{APPROVERS}archive: archive\n")
        assert run("archive", "renew", "--trust", site.trust, "--key", site.office.key(key)).code == 0
        clock(f"{year}-07-02")
    assert site.verify(apart).code == site.event(apart, "deployed", "--uncleared", key=key).code == 5
    assert site.event(live, "retired", key=key).code == 0
    assert site.event(live, "deployed", "--uncleared", key=key).code == 0
    assert bool(site.entries()[-1].claim.uncleared) == (gone == "unlisted")
    assert [site.event(record, "withdrawn", key=key).code for record in (live, apart)] == [0, 0]


def test_an_altered_record_or_a_strangers_takes_no_event(site):
    record = site.build("1")
    site.add(record)
    (record / "record.json").write_text("{}")
    strangers = releaserecord.build(ANSWERS, site.office.key("stranger"), site.folder / "strangers").folder
    assert [site.event(folder, "withdrawn").code for folder in (record, strangers)] == [5, 5]


def test_a_long_comment_is_shortened_and_does_not_stop_the_event(site):
    record = site.cleared("1")
    assert site.event(record, "deployed", comment="x" * 100_000).code == 0
    assert site.archived(record).events[0].claim.comment.endswith("[shortened from 100,000 characters]")
