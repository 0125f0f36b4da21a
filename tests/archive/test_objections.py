"""The archive decides: what it holds against a record stops `approve`, `verify` and the documented deploy job."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from world import ANSWERS, run, save

import releaserecord

ROOT = Path(__file__).parents[2]


@pytest.fixture
def trust(tmp_path, office):
    """A trust file that names an empty archive."""
    for name in ("ci", "product", "safety"):
        shutil.copy(office.folder / f"{name}.crt", tmp_path)
    (tmp_path / "archive").mkdir()
    path = tmp_path / "trust.yaml"
    path.write_text(office.trust.read_text() + "archive: archive\n")
    return path


def add(office, trust, record):
    assert run("archive", "add", record, "--trust", trust, "--key", office.key("ci")).code == 0


def add_a_rejection(office, trust):
    rejected = office.copy("waiting", trust.parent)
    assert office.approve(rejected, "safety", "reject", "Too risky.").code == 0
    add(office, trust, rejected)


def clearance(record, trust):
    return releaserecord.verify(record, trust).record.clearance


def test_a_rejection_of_another_copy(tmp_path, office, trust):
    approved = office.folder / "approved"
    assert run("verify", approved, "--trust", trust).code == 0
    add_a_rejection(office, trust)
    ran = run("verify", approved, "--trust", office.trust, "--archive", tmp_path / "archive")
    assert (ran.code, "rejected for `safety`, in entry 1" in ran.out) == (4, True)
    (tmp_path / "empty").mkdir()
    assert run("verify", approved, "--trust", trust, "--archive", tmp_path / "empty").code == 4
    ran = office.approve(office.copy("half", tmp_path), "safety", trust=trust)
    assert (ran.code, "no approval can clear" in ran.err) == (3, True)
    assert "archive" not in (tmp_path / "archive/entries/000001/trust/trust.yaml").read_text()


def test_verify_says_what_it_could_not_look_at(office):
    ran = run("verify", office.folder / "approved", "--trust", office.trust)
    assert (ran.code, "could not look for a rejection" in ran.out, "file model.bin" in ran.out) == (0, True, True)
    given = releaserecord.verify(office.folder / "approved", office.trust, artifact=office.folder / "model.bin")
    assert "model.bin" not in " ".join(given.not_checked)


def test_a_withdrawal_outlasts_its_line_in_the_trust_file(office, trust):
    approved, plain = office.folder / "approved", trust.read_text()
    trust.write_text(f"{plain}withdrawn: ['{releaserecord.verify(approved, trust).record.id}']\n")
    add(office, trust, office.folder / "plain")
    trust.write_text(plain)
    assert clearance(approved, trust).status == "withdrawn"


def test_a_retry_built_without_the_archive(tmp_path, office, trust):
    add(office, trust, office.folder / "failed")
    assert clearance(office.folder / "approved", trust).obstacle == "hides-retry"
    bundle = save(tmp_path, ANSWERS)
    assert releaserecord.check(bundle, trust=office.trust, archive=tmp_path / "archive").verdict == "unproven"
    assert [run("check", bundle, "--trust", file).code for file in (office.trust, trust)] == [0, 4]


def test_only_entries_before_its_own_first_are_due(office, trust):
    for name in ("waiting", "failed", "approved"):
        add(office, trust, office.folder / name)
    assert clearance(office.folder / "approved", trust).cleared


def test_a_rejection_of_the_same_system_must_be_shown(tmp_path, office, trust, blank_pdfs):
    add_a_rejection(office, trust)
    assert clearance(office.folder / "plain", trust).obstacle == "hides-rejection"
    built = releaserecord.build(ANSWERS, office.key("ci"), tmp_path / "again", trust=trust)
    assert clearance(built.folder, trust).status == "awaiting"


def test_a_missing_archive_gives_no_pass_or_clearance(tmp_path, office, trust):
    (tmp_path / "archive").rmdir()
    assert run("check", save(tmp_path, ANSWERS), "--trust", trust).code == 3
    ran = office.approve(half := office.copy("half", tmp_path), "safety", trust=trust)
    assert (ran.code, "Not cleared: there is no archive" in ran.out) == (0, True)
    assert run("verify", half, "--trust", trust).code == 4


def test_a_handoff_follows_its_record(tmp_path, office, trust, blank_pdfs):
    def hand_off(name):
        options = ["--trust", trust, "--key", office.key("ci"), "--out", tmp_path / name]
        assert run("handoff", office.folder / "approved", *options).code == 0
        return run("verify", tmp_path / name, "--trust", office.trust).code

    assert hand_off("before") == 0
    add_a_rejection(office, trust)
    assert hand_off("after") == 4
    assert run("verify", tmp_path / "before", "--trust", trust).code == 4


@pytest.mark.parametrize("trouble", [None, "no key", "no archive", "rejection"])
def test_the_deploy_job_needs_no_set_e(tmp_path, office, trust, trouble):
    shutil.copytree(office.folder / "approved", tmp_path / "record")
    shutil.copy(office.folder / "model.bin", tmp_path / "router.model")
    (tmp_path / "keys").mkdir()
    (tmp_path / "deploy").write_text("#!/bin/sh\ntouch deployed\n")
    (tmp_path / "deploy").chmod(0o755)
    if trouble != "no key":
        shutil.copy(office.key("ci"), tmp_path / "keys")
    if trouble == "no archive":
        (tmp_path / "archive").rmdir()
    if trouble == "rejection":
        add_a_rejection(office, trust)
    shutil.copy(office.trust, trust)

    job = (ROOT / "docs/pipeline.md").read_text().split("# In the deploy job")[1].split("```")[0]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    words = ["bash", "-c", job.replace("support-router", "assistant")]
    ran = subprocess.run(words, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True)
    assert (ran.returncode == 0, (tmp_path / "deployed").exists()) == (trouble is None, trouble is None)


def test_a_handoffs_log_cannot_be_from_the_future(tmp_path, office):
    save(tmp_path, {}, log=[["id", "arrived", "resolved"], ["a", "2026-03-01 09:00", ""]])
    options = [
        "--trust",
        office.trust,
        "--key",
        office.key("ci"),
        "--out",
        tmp_path / "h",
        "--log",
        tmp_path / "log.csv",
    ]
    ran = run("handoff", office.folder / "approved", *options, "--as-of", "2099-01-01 09:00")
    assert (ran.code, "future" in ran.err) == (3, True)
