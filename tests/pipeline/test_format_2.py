"""Format 2 is frozen. These samples are never regenerated, and every later version must verify them."""

import json

import pytest
from frozen import EVIDENCE_AGREES, Archived, known_head, read, samples_of
from world import run

from releaserecord.assess import methods

SAMPLES = samples_of(2)
HEAD = known_head(SAMPLES)
AGENT = Archived(SAMPLES, "agent", entry=4, verdict="pass", status="cleared", exit_code=0)
RECORDS = [
    Archived(SAMPLES, "earlier", entry=1, verdict="pass", status="withdrawn", exit_code=4),
    Archived(SAMPLES, "classifier", entry=3, verdict="fail", status="rejected", exit_code=4),
    AGENT,
]
each_record = pytest.mark.parametrize("sample", RECORDS, ids=lambda sample: sample.name)


@pytest.fixture(autouse=True)
def while_valid(clock):
    clock("2030-01-01")


def bundle_of(sample):
    return SAMPLES / sample.name / "bundle.yaml"


@each_record
@pytest.mark.parametrize("file", ["record.pdf", "record.html"])
def test_each_document_alone(sample, file):
    assert sample.verify_as_expected(file=file)["authentic"]


@each_record
def test_each_folder_with_its_evidence(sample):
    assert json.loads((sample.record / "record.json").read_text())["format"] == 2
    assert EVIDENCE_AGREES in sample.verify_as_expected("--evidence", bundle_of(sample))["checked"]


def test_the_collected_sign_off_and_the_one_made_for_someone():
    product, safety = AGENT.verify_as_expected("--artifact", SAMPLES / "agent/prompts")["signatures"]["sign_offs"]
    assert (product["collected_by"], product["comment"]) == ("Made-up ci", "Signed in another program.")
    assert (safety["decided_by"], safety["until"]) == ("Made-up reviewer", "2045-12-31")


def test_the_sign_off_ends_after_its_last_day(clock):
    clock("2046-01-01")
    ran = read(SAMPLES, "verify", AGENT.record)
    assert (ran.code, ran.json["clearance"]["status"]) == (4, "expired")


@pytest.mark.parametrize("file", ["", "handoff.pdf", "handoff.html"])
def test_the_handoff(file):
    ran = read(SAMPLES, "verify", SAMPLES / "handoff" / file)
    assert (ran.code, ran.json["kind"], ran.json["authentic"]) == (4, "handoff", True)


def test_the_archive_with_its_head():
    ran = read(SAMPLES, "archive", "verify", "--head", HEAD)
    assert (ran.code, ran.json["entries"], ran.json["head"]) == (0, 8, HEAD)


def test_what_the_archive_lists():
    listed = read(SAMPLES, "archive", "list").json
    assert [(row["number"], row["verdict"], row["status"]) for row in listed] == [
        (sample.entry, sample.verdict, sample.status) for sample in RECORDS
    ]
    assert [row["system"] for row in listed if row["live"]] == ["made-up-agent"]


@each_record
def test_a_later_version_verifies_each_record_with_its_evidence(later_version, sample):
    assert run("check", bundle_of(sample)).code == 3
    found = sample.verify_as_expected("--evidence", bundle_of(sample))
    recomputation = found["recomputation"]
    assert recomputation["recomputed"]["methods"] == methods.current() > recomputation["stored"]["methods"]
    assert EVIDENCE_AGREES in found["checked"]


def test_a_later_version_verifies_the_handoff_and_the_archive(later_version):
    assert read(SAMPLES, "verify", SAMPLES / "handoff").json["authentic"]
    assert read(SAMPLES, "archive", "verify", "--head", HEAD).code == 0


def test_pairs_that_count_only_the_audited_rows_are_no_difference_in_the_evidence():
    folder = SAMPLES / "audited"
    options = ["--trust", folder / "ci.crt", "--evidence", folder / "bundle.yaml", "--format=json"]
    ran = run("verify", folder / "record.html", *options)
    assert (ran.code, EVIDENCE_AGREES in ran.json["checked"]) == (0, True)
    (today,) = run("check", folder / "bundle.yaml", "--format=json").json["bundle"]["evaluations"]["answers"]["pairs"]
    assert [labelled for *_, labelled, _wrong in today["cells"]] == [60] * 4  # the record has 12 to 20
