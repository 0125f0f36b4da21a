"""Format 1 is frozen. These samples are never regenerated, and every later version must verify them."""

import shutil
from datetime import UTC, datetime

import pytest
import yaml
from frozen import EVIDENCE_AGREES, samples_of
from world import run

from releaserecord import NotAuthentic
from releaserecord.archive.chain.links import read_entries
from releaserecord.archive.chain.stored import check_files
from releaserecord.assess import methods
from releaserecord.verification.documents import verify_path
from releaserecord.workflows.steps.trust import load_trust

SAMPLES = samples_of(1)
WIDER = SAMPLES / "wider"
TRUST = load_trust(SAMPLES / "trust.yaml")
WHILE_VALID = datetime(2030, 1, 1, tzinfo=UTC)
HEAD = "2aaad386e00d42a7fe4370ff4f6ee28b8b62fe2c4b19c435931a04e2d1d70aeb"
WIDER_HEAD = "9c9fcebf4fd41969e44966526ae1617fdc09159a94d45835dde85900c4b9e66a"
VERDICTS = {
    "erlang": "pass",
    "cutoff": "unproven",
    "baseline": "unproven",
    "groups": "pass",
    "sample": "pass",
    "enriched": "fail",
    "ranking": "pass",
}


@pytest.mark.parametrize("file", ["", "record.pdf", "record.html"])
def test_the_approved_record(file):
    record = verify_path(SAMPLES / "record" / file, TRUST, WHILE_VALID)
    assert (record.verdict, record.clearance.status, record.timestamped) == ("pass", "cleared", True)
    assert [sign_off.role for sign_off in record.sign_offs] == ["product", "safety"]


@pytest.mark.parametrize("file", ["", "handoff.pdf", "handoff.html"])
def test_the_handoff(file):
    handoff = verify_path(SAMPLES / "handoff" / file, TRUST, WHILE_VALID)
    assert (handoff.kind, len(handoff.content.log.open)) == ("handoff", 20)


def test_the_handoff_with_no_log():
    handoff = verify_path(WIDER / "handoff", load_trust(WIDER / "trust.yaml"), WHILE_VALID)
    assert (handoff.kind, handoff.content.log) == ("handoff", None)


@pytest.mark.parametrize(
    ("samples", "head", "expected"),
    [
        (SAMPLES, HEAD, [("fail", "rejected"), ("pass", "cleared")]),
        (WIDER, WIDER_HEAD, [("fail", "awaiting"), ("pass", "awaiting"), ("pass", "awaiting")]),
    ],
    ids=["first", "wider"],
)
def test_the_archive_and_each_record_in_it(samples, head, expected):
    entries = read_entries(samples / "archive", load_trust(samples / "trust.yaml"), WHILE_VALID, head)
    check_files(samples / "archive", entries)
    folders = [samples / "archive" / entry.folder for entry in entries]
    records = [
        verify_path(folder / "record", load_trust(folder / "trust/trust.yaml"), WHILE_VALID) for folder in folders
    ]
    assert [(record.verdict, record.clearance.status) for record in records] == expected


@pytest.mark.parametrize("name", VERDICTS)
def test_a_later_version_verifies_each_record_with_its_evidence(later_version, name):
    bundle = WIDER / name / "bundle.yaml"
    assert run("check", bundle).code == 3
    ran = run("verify", WIDER / name / "record", "--trust", WIDER / "trust.yaml", "--evidence", bundle, "--format=json")
    assert (ran.code, ran.json["authentic"], ran.json["recomputation"]["stored"]["verdict"]) == (
        4,
        True,
        VERDICTS[name],
    )
    assert ran.json["recomputation"]["recomputed"]["methods"] == methods.current() > 1
    assert EVIDENCE_AGREES in ran.json["checked"]


def test_a_later_version_works_out_its_new_metric_for_an_old_record(later_version):
    record = verify_path(WIDER / "groups/record", load_trust(WIDER / "trust.yaml"), WHILE_VALID)
    assert all("made_up" in figures.metrics for figures in record.assessment.evaluations.values())


def test_a_wrong_figure_is_found_today():
    with pytest.raises(NotAuthentic, match=r"a figure is wrong: gates\[0\].bound is 0.022 "):
        verify_path(WIDER / "wrong-figure/record", load_trust(WIDER / "trust.yaml"), WHILE_VALID)


def test_a_later_version_still_finds_the_wrong_figure(later_version):
    ran = run("verify", WIDER / "wrong-figure/record", "--trust", WIDER / "trust.yaml")
    assert (ran.code, "a figure is wrong: gates[0].bound" in ran.err) == (5, True)


def test_a_figure_whose_method_changed_is_shown_both_ways(monkeypatch):
    change = methods.MethodChange(methods.current() + 1, lambda fresh: [("gates", 0, "bound")])
    monkeypatch.setattr(methods, "CHANGES", [*methods.CHANGES, change])
    ran = run("verify", WIDER / "wrong-figure/record", "--trust", WIDER / "trust.yaml")
    assert (ran.code, "gates[0].bound was 0.022, and is 0.027" in ran.out) == (4, True)


def test_a_later_version_signs_off_and_archives_an_old_record(tmp_path, office, later_version):
    record = shutil.copytree(WIDER / "erlang/record", tmp_path / "record")
    archive = shutil.copytree(WIDER / "archive", tmp_path / "archive")
    trust = tmp_path / "trust.yaml"
    approvers = {role: [str(office.folder / f"{role}.crt")] for role in ("product", "safety")}
    trust.write_text(
        yaml.safe_dump({"issuers": [str(WIDER / "keys/ci.crt"), str(office.issuers)], "approvers": approvers})
    )

    assert [office.approve(record, role, trust=trust).code for role in approvers] == [0, 0]
    assert run("verify", record, "--trust", trust).code == 0
    options = ["--archive", archive, "--trust", trust]
    assert run("archive", "add", record, *options, "--key", office.key("ci")).code == 0
    assert run("archive", "verify", *options, "--head", WIDER_HEAD, "--format", "json").json["entries"] == 4
    assert run("archive", "list", *options, "--format", "json").json[-1]["status"] == "cleared"
