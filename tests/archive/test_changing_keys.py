"""An issuer's key is replaced, in the ordinary way or because it was stolen."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pki import issue
from world import ANSWERS, E, edit, run

import releaserecord
from releaserecord import clock as product_clock
from releaserecord.archive.chain.links import read_entries
from releaserecord.archive.index import Index
from releaserecord.signing.signature import sha256
from releaserecord.workflows.steps.trust import load_trust

NAMES = ("old", "other", "new", "safety")


def day(days):
    return (datetime.now(UTC) + timedelta(days)).date()


@dataclass
class Firm:
    """Three issuers, one approver and an archive."""

    folder: Path
    clock: object

    @property
    def trust(self):
        return self.folder / "trust.yaml"

    def go_to(self, days):
        self.clock((datetime.now(UTC) + timedelta(days)).replace(tzinfo=None).isoformat())

    def end(self, **last_days):
        """Writes the trust file, in which only these keys have an `until`."""
        old, other, new, safety = (
            f"{{certificate: {name}.crt, until: {day(last_days[name])}}}" if name in last_days else f"{name}.crt"
            for name in NAMES
        )
        self.trust.write_text(
            f"issuers: [{old}, {other}, {new}]\napprovers: {{safety: [{safety}]}}\narchive: archive\n"
        )

    def signing(self, key):
        return ["--trust", self.trust, "--key", self.folder / f"{key}.pem"]

    def build(self, version, key="old", changes=()):
        bundle = edit(ANSWERS, {"release.version": version, "sign_off": ["safety"], **dict(changes)})
        return releaserecord.build(bundle, self.folder / f"{key}.pem", self.folder / version, trust=self.trust).folder

    def decide(self, record, decision="approve"):
        options = ["--role", "safety", "--decision", decision, "--comment", "A made-up reason."]
        assert run("approve", record, *options, *self.signing("safety")).code == 0
        return record

    def archive(self, command, key, *more):
        return run("archive", command, *more, *self.signing(key))

    def note(self, record, what, key="old"):
        """Gives the new head."""
        ran = self.archive("event", key, record, "--what", what, "--comment", "A made-up reason.")
        assert ran.code == 0, ran
        return ran.out.split()[-1]

    def read(self, *words):
        return run(*words, "--trust", self.trust)


@pytest.fixture
def firm(tmp_path, clock):
    for name in NAMES:
        issue(name).save(tmp_path / name)
    (tmp_path / "archive").mkdir()
    firm = Firm(tmp_path, clock)
    firm.end()
    return firm


@pytest.mark.parametrize("name", ["record.pdf", "record.html"])
def test_a_lone_file_after_a_change_of_keys(firm, name):
    record = firm.build("1")
    unsigned = shutil.copy(record / name, firm.folder)
    head = firm.note(firm.decide(record), "deployed")
    firm.end(old=5)
    firm.go_to(10)
    assert "needs `archive renew`" in firm.read("verify", record / name).err
    assert firm.archive("renew", "new", "--head", head).out.startswith("Entry 3: renewed.\nHead")
    assert firm.read("verify", record / name).code == 0

    ran = firm.read("verify", record / name, "--no-archive")
    assert (ran.code, "cleared" in (ran.out + ran.err).lower()) == (5, False)
    assert all(words in ran.out for words in ("assistant 1", "pass", "Issued by old", "Approved for safety by safety"))
    assert f"only until {day(5)}" in ran.err
    found = firm.read("verify", record / name, "--no-archive", "--format", "json").json
    assert (found["cleared"], found["expired"], found["verdict"], found["version"]) == (False, True, "pass", "1")

    firm.note(record, "withdrawn", "new")
    ran = firm.read("verify", unsigned)
    assert (ran.code, "pass, but the release was withdrawn" in ran.out) == (5, True)
    assert str(firm.folder / "archive/entries/000001/record") in ran.err


def standing(firm):
    """Each record's version → whether it is cleared, and whether it is live."""
    return {
        row["version"]: (row["cleared"], row["live"]) for row in firm.read("archive", "list", "--format", "json").json
    }


def disowned(firm):
    ran = firm.read("archive", "verify", "--format", "json")
    assert ran.code == 0, ran
    return ran.json["disowned"]


@pytest.mark.parametrize("dated", [2, 8, 900], ids=["before the until", "after it", "years ahead"])
def test_the_steps_for_a_stolen_key(firm, dated):
    honest = firm.decide(firm.build("1"))
    head = firm.note(honest, "deployed")
    firm.go_to(dated)
    forged = firm.decide(firm.build("2"))
    firm.note(forged, "deployed")
    firm.go_to(10)
    firm.end(old=5)
    for ran in (firm.archive("renew", "new"), firm.read("archive", "verify")):
        assert (ran.code, "If the key was stolen" in ran.out + ran.err) == (5, True)
    assert firm.read("verify", forged).code != 0

    ran = firm.archive("renew", "new", "--head", head)
    assert (ran.code, "Entry 4 is disowned, by entry 5: assistant 2 deployed" in ran.out) == (0, True)
    assert (disowned(firm), standing(firm)) == ([3, 4], {"1": (True, True), "2": (False, False)})
    assert (firm.read("verify", honest).code, firm.read("verify", forged).code) == (0, 5)
    assert f"dated {day(dated)}" in firm.read("archive", "verify").out
    assert "Entry 3 is disowned" in firm.read("archive", "report", "--out", firm.folder / "register.html").err
    assert "Entry 4 is disowned" in (firm.folder / "register.html").read_text()
    assert firm.archive("add", "new", forged).code == 5

    assert [firm.read("verify", record, "--as-of", day(9)).code for record in (honest, forged)] == [0, 5]

    firm.note(firm.decide(firm.build("3", "new")), "deployed", "new")
    entries = read_entries(firm.folder / "archive", load_trust(firm.trust), product_clock.now())
    assert max(Index(entries).dates.values()).date() == day(10)
    as_it_was = Index(entries[:4]).records[0]
    assert (as_it_was.live, as_it_was.successor) == (True, None)


def test_what_stands_in_a_releases_way_still_counts_and_honest_entries_stay(firm):
    first, second = (firm.decide(firm.build(version, "other")) for version in "12")
    third = firm.decide(firm.build("3", "other", {"release.system": "helper"}))
    rejected = firm.build("4", "other", {"release.system": "router"})
    approved = firm.decide(shutil.copytree(rejected, firm.folder / "approved"))
    head = firm.note(first, "deployed")
    firm.note(first, "retired")
    firm.note(second, "withdrawn")
    assert firm.archive("add", "other", approved).code == 0
    assert firm.archive("add", "old", firm.decide(rejected, "reject")).code == 0
    assert firm.archive("add", "old", third).code == 0
    failed = firm.build("5", changes={"release.system": "sorter", E + "gates.0.at_most": "0.5%"})
    assert firm.archive("add", "old", failed).code == firm.archive("renew", "other").code == 0
    firm.go_to(10)
    firm.end(old=5)
    assert firm.archive("renew", "new", "--head", head).code == 0
    assert disowned(firm) == [3, 4, 5, 7, 8, 9]
    assert standing(firm)["1"] == (True, True)
    statuses = [releaserecord.verify(record, firm.trust).record.clearance.status for record in (second, approved)]
    assert statuses == ["withdrawn", "rejected"]
    retry = firm.build("5.0", "new", {"release.system": "sorter"})
    assert releaserecord.verify(retry, firm.trust).verdict == "unproven"

    firm.note(third, "deployed", "new")
    archived = releaserecord.verify(third, firm.trust).archived
    assert (archived.live, [copy.claim.status for copy in archived.copies]) == (True, ["not-cleared", "cleared"])


def test_a_thief_cannot_disown_honest_entries_for_good(firm):
    head = firm.note(firm.decide(firm.build("1", "other")), "deployed", "other")
    last = firm.note(firm.decide(firm.build("2", "other")), "deployed", "other")
    firm.go_to(2)
    firm.end(other=1)
    assert firm.archive("renew", "old", "--head", head).code == 0
    assert disowned(firm) == [3, 4]
    firm.end(old=1)
    assert firm.archive("renew", "new", "--head", last).code == 0
    assert (disowned(firm), standing(firm)["2"]) == ([5], (True, True))


def test_a_theft_that_is_found_on_the_same_day(firm):
    head = firm.note(firm.decide(firm.build("1")), "deployed")
    doubtful = firm.decide(firm.build("2"))
    assert firm.archive("add", "old", doubtful).code == 0
    firm.end(old=30)
    assert "after that head stand" in firm.archive("renew", "new", "--head", head).err
    firm.end(old=0)
    assert firm.archive("renew", "old", "--head", head).code == 3
    assert firm.archive("renew", "new", "--head", head).code == 0
    ran = firm.read("verify", doubtful)
    assert (ran.code, "issued with a stolen key" in ran.out, standing(firm)["2"]) == (4, True, (False, False))
    assert "pass, cleared" in firm.archive("add", "new", doubtful).out
    assert firm.read("verify", doubtful).code == 0


def test_an_approvers_stolen_key_cannot_lock_the_archive(firm):
    record = firm.decide(firm.build("1"))
    head = firm.note(record, "deployed")
    firm.go_to(900)
    firm.note(record, "withdrawn", "safety")
    firm.go_to(10)
    firm.end(safety=5)
    assert "If the key was stolen" in firm.archive("renew", "old").err
    assert firm.archive("renew", "old", "--head", head).code == 0
    assert (disowned(firm), standing(firm)) == ([3], {"1": (False, True)})


def test_a_disowned_review_can_end_a_clearance_but_not_restore_it(firm):
    def review(test, changes=()):
        keys = {"release.version": "1", E + "dataset.split": "production", E + "dataset.name": test, **dict(changes)}
        return firm.build(test, "other", keys)

    release = firm.decide(firm.build("1"))
    head = firm.note(release, "deployed")
    assert firm.archive("add", "old", review("March", {E + "gates.0.at_most": "0.5%"})).code == 0
    sound = firm.decide(review("April"))
    assert firm.archive("add", "old", sound).code == firm.read("verify", release).code == 0
    firm.go_to(10)
    firm.end(old=5)
    assert firm.archive("renew", "new", "--head", head).code == 0
    assert releaserecord.verify(release, firm.trust).record.clearance.obstacle == "review-failed"
    assert firm.archive("add", "new", sound).code == firm.read("verify", release).code == 0


@pytest.mark.parametrize("frozen", ["format-1", "format-2"])
def test_an_older_archive_recovers_from_a_theft(firm, frozen):
    firm.go_to(4000)  # after the samples were made, whenever this runs
    shutil.copytree(Path(__file__).parents[1] / frozen / "archive", firm.folder / "archive", dirs_exist_ok=True)
    *_, last = sorted(firm.folder.glob("archive/entries/*/entry.dsse.json"))
    issuers = [str(path) for path in last.parent.glob("trust/**/*.crt")]
    for name in ("old", "new"):
        issue(name, days=(-1, 5000)).save(firm.folder / name)
    firm.trust.write_text(f"issuers: {[*issuers, 'old.crt']}\narchive: archive\n")
    assert firm.archive("renew", "old").code == 0
    ended = {"certificate": "old.crt", "until": str(day(3990))}
    firm.trust.write_text(f"issuers: {[*issuers, 'new.crt', ended]}\narchive: archive\n")
    assert firm.archive("renew", "new", "--head", sha256(last.read_bytes())).code == 0
    assert disowned(firm) == [int(last.parent.name) + 1]
