"""Copies of the frozen archives of formats 1 and 2 open whole, answer for an earlier day, and take every new entry."""

import csv
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from pki import issue
from world import DROP, ROWS, UNSLICED, E, counts, edit, run, save

from releaserecord.signing.signature import sha256

TESTS = Path(__file__).parents[1]
ROLES = ("product", "safety")


@dataclass
class Sample:
    folder: str
    entries: int
    statuses: list[str]
    """Of its records, in the order of `archive list`."""
    release: int
    """The entry that holds its cleared release."""
    system: str
    version: str


SAMPLES = [
    Sample("format-1", 2, ["rejected", "cleared"], 2, "support-router", "2.4.0"),
    Sample("format-2", 8, ["withdrawn", "rejected", "cleared"], 4, "made-up-agent", "1.0"),
]


class Heirs:
    """Those who keep the archive now. The old signers stay listed beside them."""

    def __init__(self, sample, folder):
        self.sample, self.folder = sample, folder
        for name in ("ci", *ROLES):
            issue(f"new {name}", days=(-1, 36500)).save(folder / name)
        for name in ("archive", "keys"):
            shutil.copytree(TESTS / sample.folder / name, folder / name)
        self.release = folder / f"archive/entries/{sample.release:06}/record"
        self.id = sha256((self.release / "record.json").read_bytes())

    def run(self, *words, **changes):
        keys = yaml.safe_load((TESTS / self.sample.folder / "trust.yaml").read_text())
        keys.pop("standards", None)
        keys["issuers"].append("ci.crt")
        for role in ROLES:
            keys["approvers"][role].append(f"{role}.crt")
        (self.folder / "trust.yaml").write_text(json.dumps(keys | {"archive": "archive"} | changes))
        return run(*words, "--trust", self.folder / "trust.yaml")

    def sign(self, *words, key="ci", exit_code=0):
        ran = self.run(*words, "--key", self.folder / f"{key}.pem")
        assert ran.code == exit_code, ran

    def add(self, name, bundle, *options, passes=True):
        record = self.folder / name
        self.sign("build", bundle, "--out", record, exit_code=0 if passes else 4)
        for role in ROLES if passes else ():
            self.sign("approve", record, "--role", role, "--decision", "approve", key=role)
        self.sign("archive", "add", record, *options)
        return record

    def note(self, record, what, *options):
        self.sign("archive", "event", record, "--what", what, "--comment", "Made up.", *options)

    def listed(self, *options):
        ran = self.run("archive", "list", "--format", "json", *options)
        assert ran.code == 0, ran
        return ran.json

    def standing(self, *options):
        """The old release's status, on which the views must agree, and whether it is live."""
        listed = next(row for row in self.listed(*options) if row["record"] == self.id)
        verified = self.run("verify", self.release / "record.html", "--format", "json", *options)
        assert self.run("archive", "report", "--out", self.folder / "register.csv", *options).code == 0
        with open(self.folder / "register.csv", encoding="utf-8-sig", newline="") as file:
            row = next(row for row in csv.DictReader(file) if (row["what"], row["record"]) == ("record", self.id))
        assert listed["status"] == verified.json["clearance"]["status"] == row["status"]
        assert verified.code == (0 if listed["cleared"] else 4)
        return listed["status"], listed["live"]

    def review(self, wrong):
        changes = {
            "release.system": self.sample.system,
            "release.version": self.sample.version,
            E + "dataset.split": "production",
            E + "counts": counts(1000, 400, wrong),
        }
        return save(self.folder, edit(UNSLICED, changes))


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.folder)
def heirs(request, tmp_path, clock):
    clock("2030-01-01T12:00")
    return Heirs(request.param, tmp_path)


def test_it_opens_whole_and_answers_for_an_earlier_day(heirs):
    assert heirs.run("archive", "verify", "--format", "json").json["entries"] == heirs.sample.entries
    for options in ([], ["--as-of", "2026-12-31"]):
        assert [row["status"] for row in heirs.listed(*options)] == heirs.sample.statuses
        assert heirs.standing(*options)[0] == "cleared"
        assert heirs.run("archive", "report", "--out", heirs.folder / "register.html", *options).code == 0
    assert heirs.listed("--as-of", "2026-12-30") == []
    assert heirs.run("verify", heirs.release / "record.html", "--as-of", "2026-12-30").code == 4


def test_review_every_runs_from_the_old_entry(heirs, clock):
    rules = {heirs.sample.system: {"review_every": "30 days"}}
    for day, exit_code in [("2027-01-30", 0), ("2027-01-31", 4)]:
        clock(f"{day}T12:00")
        assert heirs.run("verify", heirs.release / "record.html", systems=rules).code == exit_code


def test_it_takes_new_entries_of_every_sort(heirs, clock):
    old_files = {path: path.read_bytes() for path in (heirs.folder / "archive/entries").rglob("*") if path.is_file()}
    before = heirs.listed("--as-of", "2029-12-31")
    heirs.sign("archive", "renew")
    heirs.note(heirs.release, "deployed")
    assert heirs.standing() == ("cleared", True)

    clock("2030-02-01T12:00")
    heirs.add("review", heirs.review(wrong=80), passes=False)
    assert heirs.standing() == ("not-cleared", True)

    clock("2030-03-01T12:00")
    changes = {"release.system": heirs.sample.system, "release.version": "9.0", E + "dataset.name": "spring"}
    rows = [["id", "outcome"], *([f"r{number}", int(number > 0)] for number in range(400))]
    bundle = save(heirs.folder, edit(ROWS, changes | {E + "abstention": "never", E + "gates.1": DROP}), rows=rows)
    successor = heirs.add("successor", bundle, "--evidence", bundle)
    (heirs.folder / "rows.csv").unlink()
    (stored,) = (heirs.folder / "archive/entries").glob("*/evidence/bundle.*")
    assert heirs.run("verify", successor, "--evidence", stored).code == 0
    heirs.note(successor, "deployed")
    assert heirs.standing() == ("not-cleared", False)

    clock("2030-04-01T12:00")
    heirs.note(heirs.release, "deployed", "--uncleared")
    heirs.note(heirs.release, "withdrawn")
    heirs.note(heirs.release, "retired")
    assert heirs.standing() == ("withdrawn", False)

    assert heirs.standing("--as-of", "2030-01-31") == ("cleared", True)
    assert heirs.standing("--as-of", "2030-02-01") == ("not-cleared", True)
    assert heirs.listed("--as-of", "2029-12-31") == before
    assert heirs.run("archive", "verify", "--format", "json").json["entries"] == heirs.sample.entries + 8
    assert all(path.read_bytes() == data for path, data in old_files.items())
