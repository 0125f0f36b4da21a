"""Odd time zones, no fonts, and git's line ends."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from tools import tool
from world import ANSWERS, run, save

FORMAT_1 = Path(__file__).parents[1] / "format-1"


def command(*words, **environment):
    program = "from releaserecord.cli.main import main; main()"
    return tool(sys.executable, "-c", program, *words, check=False, env=os.environ | environment)


@pytest.mark.parametrize(("zone", "job"), [("JST-9", "build"), ("UTC0", "approve")])
def test_a_time_zone_that_has_no_name(tmp_path, office, zone, job):
    if job == "build":
        record = tmp_path / "r"
        words = [save(tmp_path, ANSWERS), "--key", office.key("ci"), "--out", record]
    else:
        record = office.copy("half", tmp_path)
        words = [record, "--role", "safety", "--key", office.key("safety"), "--decision", "approve"]
    ran = command(job, *words, "--trust", office.trust, TZ=zone)
    assert ran.returncode == 0, ran.stderr
    assert "Signature is Valid" in tool("pdfsig", record / "record.pdf", check=False).stdout


def test_a_machine_with_no_fonts(tmp_path, office):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    words = ["build", save(tmp_path, ANSWERS), "--key", office.key("ci"), "--out", tmp_path / "r"]
    ran = command(*words, FONTCONFIG_FILE=str(tmp_path / "fonts.conf"))
    assert (ran.returncode, "needs a font" in ran.stderr, "Traceback" in ran.stderr) == (1, True, False)
    assert not (tmp_path / "r").exists()


def through_git(folder):
    """A clone of the folder, made as on Windows."""
    settings = ["-c", "core.autocrlf=true", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for words in ("init", "add .", "commit -m Records", "clone . ../clone"):
        tool("git", *settings, *words.split(), cwd=folder, env=environment)
    return folder.parent / "clone"


def test_records_handoffs_and_archives_survive_autocrlf(tmp_path, office, blank_pdfs):
    kept = tmp_path / "kept"
    signing = ["--key", office.key("ci"), "--trust", office.trust]
    half = office.copy("half", kept)
    assert run("archive", "add", half, "--archive", kept / "archive", *signing).code == 0
    both = tmp_path / "issuers.pem"
    both.write_bytes(office.issuers.read_bytes() + (FORMAT_1 / "wider/keys/ci.crt").read_bytes())
    handoff = ["handoff", FORMAT_1 / "wider/erlang/record", "--out", kept / "handoff", "--key", office.key("ci")]
    assert run(*handoff, "--trust", both).code == 0

    clone = through_git(kept)
    assert "AUTHENTIC HANDOFF" in run("verify", clone / "handoff", "--trust", office.issuers).out
    assert run("archive", "verify", "--archive", clone / "archive", "--trust", office.trust).code == 0
    assert office.approve(clone / "half", "safety").code == 0
    assert run("verify", clone / "half", "--trust", office.trust).code == 0


def test_an_older_record_needs_the_file_added(tmp_path):
    for name in ("bare", "kept"):
        shutil.copytree(FORMAT_1 / "record", tmp_path / "old" / name)
    (tmp_path / "old/kept/.gitattributes").write_text("* -text\n")
    clone = through_git(tmp_path / "old")
    assert run("verify", clone / "kept", "--trust", FORMAT_1 / "trust.yaml").code == 0
    ran = run("verify", clone / "bare", "--trust", FORMAT_1 / "trust.yaml")
    assert (ran.code, "line ends" in ran.out + ran.err) == (5, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gitattributes", "* -text\n# Approved by all\n"),
        (".gitattributes", ""),
        ("approvals/.gitattributes", "* -text\n"),
        (".signing/.gitattributes", "* -text\n*.html -diff\n"),
    ],
)
def test_git_attributes_can_hide_nothing(tmp_path, office, name, text):
    record = office.copy("approved", tmp_path)
    (record / name).parent.mkdir(exist_ok=True)
    (record / name).write_text(text)
    assert run("verify", record, "--trust", office.trust).code == 5
