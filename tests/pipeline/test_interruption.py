"""Kills, races and full disks lose nothing."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tools import tool
from world import ANSWERS, run, save

from releaserecord.workflows import build


@pytest.fixture(scope="module")
def office(blank_office):
    return blank_office


def killed_runs(tmp_path, *words, more_than=10):
    command = [
        sys.executable,
        Path(__file__).parents[1] / "killer.py",
        tmp_path / "template",
        tmp_path / "runs",
        *words,
    ]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    runs = sorted((tmp_path / "runs").iterdir(), key=lambda path: int(path.name))
    assert len(runs) > more_than
    return runs


def together(commands):
    """The exit codes of commands that start at once. They are forked from one process, which imports for them all."""
    script = """
import json, os, sys
import releaserecord.workflows.approve, releaserecord.workflows.archive
from releaserecord.cli.main import app
children = []
for words in json.loads(sys.argv[1]):
    children.append(os.fork() or os._exit(app(words, standalone_mode=False) or 0))
print([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children])
"""
    listed = json.dumps(list(commands), default=str)
    said = tool(sys.executable, "-c", script, listed, stdin=subprocess.DEVNULL).stdout
    return json.loads(said.splitlines()[-1])


def test_a_killed_build_leaves_a_whole_record_or_none(tmp_path, office):
    office.copy("plain", template := tmp_path / "template").rename(template / "sealed")
    runs = killed_runs(tmp_path, "build", save(template, ANSWERS), "--key", office.key("ci"), "--out", "r")
    codes = [
        run("verify", folder / "r", "--trust", office.issuers).code if (folder / "r").exists() else None
        for folder in runs
    ]
    assert set(codes) == {None, 0}


@pytest.fixture
def trust(tmp_path, office, blank_pdfs):
    """A trust file for `template/r`: a record with a blank PDF, which only `safety` must sign."""
    bundle = save(tmp_path, ANSWERS | {"sign_off": ["safety"]})
    assert run("build", bundle, "--key", office.key("ci"), "--out", tmp_path / "template/r").code == 0
    file = tmp_path / "trust.yaml"
    file.write_text(f"issuers: [{office.issuers}]\napprovers: {{safety: [{office.folder}/safety.crt]}}")
    return file


def assert_each_can_be_finished(runs, trust, finish):
    """`finish` runs the killed command again, and is given the folder and whether it is signed already."""
    seen = set()
    for folder in runs:
        seen.add(code := run("verify", folder / "r", "--trust", trust).code)
        finish(folder / "r", code == 0)
        assert sorted(os.listdir(folder / "r")) == sorted(os.listdir(runs[-1] / "r"))
        assert run("verify", folder / "r", "--trust", trust).code == 0
    assert seen == {0, 4}


def test_a_killed_approve_leaves_the_record_signed_or_as_it_was(tmp_path, office, trust):
    def finish(folder, is_signed):
        assert office.approve(folder, "safety", trust=trust).code == (3 if is_signed else 0)

    options = ["--role", "safety", "--key", office.key("safety"), "--trust", trust, "--decision", "approve"]
    assert_each_can_be_finished(killed_runs(tmp_path, "approve", "r", *options), trust, finish)


def test_a_killed_approve_leaves_a_lone_pdf_signed_or_as_it_was(tmp_path, office, trust):
    shutil.copy(tmp_path / "template/r/record.pdf", tmp_path / "template")
    options = ["--role", "safety", "--key", office.key("safety"), "--trust", trust, "--decision", "approve"]
    runs = killed_runs(tmp_path, "approve", "record.pdf", *options, more_than=3)
    assert {run("verify", folder / "record.pdf", "--trust", trust).code for folder in runs} == {0, 4}


def test_a_killed_collect_loses_nothing(tmp_path, office, trust):
    def finish(folder, is_signed):
        again = run("collect", folder, *options)
        assert (again.code, "Nothing new" in again.out) == (0, is_signed)

    copy = shutil.copy(tmp_path / "template/r/record.pdf", tmp_path)
    assert office.approve(copy, "safety", trust=trust).code == 0
    options = [copy, "--key", office.key("ci"), "--trust", trust]
    assert_each_can_be_finished(killed_runs(tmp_path, "collect", "r", *options), trust, finish)


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_killed_archive_add_leaves_an_archive_that_verifies(tmp_path, office, earlier):
    def options(archive):
        return ["--archive", archive, "--trust", office.trust]

    add = ["archive", "add", office.folder / "plain", "--key", office.key("ci")]
    (tmp_path / "template/a").mkdir(parents=True)
    assert all(run(*add, *options(tmp_path / "template/a")).code == 0 for _ in range(earlier))
    seen = set()
    for folder in killed_runs(tmp_path, *add, *options("a")):
        seen.add(entries := run("archive", "verify", *options(folder / "a"), "--format", "json").json["entries"])
        assert run(*add, *options(folder / "a")).code == 0
        assert run("archive", "verify", *options(folder / "a"), "--format", "json").json["entries"] == entries + 1
    assert seen == {earlier, earlier + 1}


def test_eight_concurrent_archive_adds(tmp_path, office):
    options = ["--archive", tmp_path / "a", "--trust", office.trust]
    assert together([["archive", "add", office.folder / "plain", "--key", office.key("ci"), *options]] * 8) == [0] * 8
    assert run("archive", "verify", *options, "--format", "json").json["entries"] == 8


def test_concurrent_approvals_both_land(tmp_path, office):
    folder, shared = office.copy("waiting", tmp_path), ["--trust", office.trust, "--decision", "approve"]
    assert together(
        ["approve", folder, "--role", role, "--key", office.key(role), *shared] for role in ("product", "safety")
    ) == [0, 0]
    assert run("verify", folder, "--trust", office.trust).code == 0


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [(OSError(errno.ENOSPC, "No space left on device"), 1, "No space"), (KeyboardInterrupt(), 130, "Stopped")],
)
def test_a_full_disk_or_ctrl_c_leaves_nothing_behind(tmp_path, office, monkeypatch, error, code, words):
    def fail(descriptor):
        raise error

    bundle, folder = save(tmp_path, ANSWERS), office.copy("waiting", tmp_path)
    monkeypatch.setattr(build, "seal", lambda *arguments: {"record.json": b"{}"})
    monkeypatch.setattr(os, "fsync", fail)
    for ran in (
        run("build", bundle, "--key", office.key("ci"), "--out", tmp_path / "r"),
        office.approve(folder, "safety"),
    ):
        assert (ran.code, words in ran.err, ran.err.count("\n")) == (code, True, 1)
    assert sorted(os.listdir(tmp_path)) == ["bundle.json", "waiting"]
    assert sorted(os.listdir(folder)) == sorted(os.listdir(office.folder / "waiting"))
