"""Format 2 is frozen. These samples are never regenerated, and every later version must verify them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from world import run

from releaserecord.assess import methods

SAMPLES = Path(__file__).parents[1] / "format-2"
OPTIONS = ["--trust", SAMPLES / "trust.yaml", "--format=json"]
HEAD = re.search("[0-9a-f]{64}", (SAMPLES / "README.md").read_text()).group()
EVIDENCE_AGREES = "the evidence gives the same digests and counts"


@dataclass
class Sample:
    name: str
    entry: int
    verdict: str
    status: str
    exit_code: int

    @property
    def record(self):
        return SAMPLES / f"archive/entries/{self.entry:06}/record"

    @property
    def bundle(self):
        return SAMPLES / self.name / "bundle.yaml"


AGENT = Sample("agent", entry=4, verdict="pass", status="cleared", exit_code=0)
RECORDS = [
    Sample("earlier", entry=1, verdict="pass", status="withdrawn", exit_code=4),
    Sample("classifier", entry=3, verdict="fail", status="rejected", exit_code=4),
    AGENT,
]
each_record = pytest.mark.parametrize("sample", RECORDS, ids=lambda sample: sample.name)


@pytest.fixture(autouse=True)
def while_valid(clock):
    clock("2030-01-01")


def verify_as_expected(sample, *options, file=""):
    ran = run("verify", sample.record / file, *OPTIONS, *options)
    assert ran.code == sample.exit_code, ran
    assert (ran.json["verdict"], ran.json["clearance"]["status"]) == (sample.verdict, sample.status)
    return ran.json


@each_record
@pytest.mark.parametrize("file", ["record.pdf", "record.html"])
def test_each_document_alone(sample, file):
    assert verify_as_expected(sample, file=file)["authentic"]


@each_record
def test_each_folder_with_its_evidence(sample):
    assert json.loads((sample.record / "record.json").read_text())["format"] == 2
    assert EVIDENCE_AGREES in verify_as_expected(sample, "--evidence", sample.bundle)["checked"]


def test_the_collected_sign_off_and_the_one_made_for_someone():
    product, safety = verify_as_expected(AGENT, "--artifact", SAMPLES / "agent/prompts")["signatures"]["sign_offs"]
    assert (product["collected_by"], product["comment"]) == ("Made-up ci", "Signed in another program.")
    assert (safety["decided_by"], safety["until"]) == ("Made-up reviewer", "2045-12-31")


def test_the_sign_off_ends_after_its_last_day(clock):
    clock("2046-01-01")
    ran = run("verify", AGENT.record, *OPTIONS)
    assert (ran.code, ran.json["clearance"]["status"]) == (4, "expired")


@pytest.mark.parametrize("file", ["", "handoff.pdf", "handoff.html"])
def test_the_handoff(file):
    ran = run("verify", SAMPLES / "handoff" / file, *OPTIONS)
    assert (ran.code, ran.json["kind"], ran.json["authentic"]) == (4, "handoff", True)


def test_the_archive_with_its_head():
    ran = run("archive", "verify", *OPTIONS, "--head", HEAD)
    assert (ran.code, ran.json["entries"], ran.json["head"]) == (0, 8, HEAD)


def test_what_the_archive_lists():
    listed = run("archive", "list", *OPTIONS).json
    assert [(row["number"], row["verdict"], row["status"]) for row in listed] == [
        (sample.entry, sample.verdict, sample.status) for sample in RECORDS
    ]
    assert [row["system"] for row in listed if row["live"]] == ["made-up-agent"]


@each_record
def test_a_later_version_verifies_each_record_with_its_evidence(later_version, sample):
    assert run("check", sample.bundle).code == 3
    found = verify_as_expected(sample, "--evidence", sample.bundle)
    recomputation = found["recomputation"]
    assert recomputation["recomputed"]["methods"] == methods.current() > recomputation["stored"]["methods"]
    assert EVIDENCE_AGREES in found["checked"]


def test_a_later_version_verifies_the_handoff_and_the_archive(later_version):
    assert run("verify", SAMPLES / "handoff", *OPTIONS).json["authentic"]
    assert run("archive", "verify", *OPTIONS, "--head", HEAD).code == 0


def test_pairs_that_count_only_the_audited_rows_are_no_difference_in_the_evidence():
    folder = SAMPLES / "audited"
    options = ["--trust", folder / "ci.crt", "--evidence", folder / "bundle.yaml", "--format=json"]
    ran = run("verify", folder / "record.html", *options)
    assert (ran.code, EVIDENCE_AGREES in ran.json["checked"]) == (0, True)
    (today,) = run("check", folder / "bundle.yaml", "--format=json").json["bundle"]["evaluations"]["answers"]["pairs"]
    assert [labelled for *_, labelled, _wrong in today["cells"]] == [60] * 4  # the record has 12 to 20
