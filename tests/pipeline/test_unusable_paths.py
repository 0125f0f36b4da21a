"""Paths that cannot be written or read, and a system that cannot lock a folder."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from world import ANSWERS, ROWS, E, edit, run, save, scored_rows

import releaserecord

LONG = "name-" * 60
UNUSABLE = ["file/new", "file/deeper/new", LONG, f"made/on/the/way/{LONG}", f"made/{LONG}/new", "loop/new", "dead/new"]


@pytest.fixture(scope="module")
def office(blank_office):
    return blank_office


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("not a folder")
    Path("loop").symlink_to("loop")
    Path("dead").symlink_to("nowhere")
    bundle = edit(ROWS, {E + "baseline": {"name": "old", "rows": "old.csv"}})
    save(tmp_path, bundle, rows=scored_rows(40), old=scored_rows(40, seed=2))
    return tmp_path


@pytest.fixture(scope="module")
def archive(office, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archived") / "archive"
    signing = ["--trust", office.issuers, "--key", office.key("ci")]
    assert run("archive", "add", office.folder / "plain", "--archive", folder, *signing).code == 0
    return folder


def assert_refused(commands, here, code=""):
    before = sorted(here.rglob("*"))
    for words in commands:
        ran = run(*words)
        assert (ran.code, f"error[{code}" in ran.err) == (3, True), (words, ran.err)
        assert sorted(here.rglob("*")) == before, words


@pytest.mark.parametrize("path", UNUSABLE, ids=range(len(UNUSABLE)))
def test_an_output_that_cannot_be_written_is_refused(here, office, archive, blank_pdfs, path):
    plain, signing = office.folder / "plain", ["--trust", office.issuers, "--key", office.key("ci")]
    commands = [
        ["build", "bundle.json", "--key", office.key("ci"), "--out", path],
        ["handoff", plain, *signing, "--out", path],
        ["keygen", path, "--name", "Test", "--no-passphrase"],
        ["init", path],
        ["sample", "bundle.json", "--size", 5, "--out", path],
        ["check", "bundle.json", "--changes", path],
        ["archive", "add", plain, *signing, "--archive", path],
        ["archive", "report", "--trust", office.issuers, "--archive", archive, "--out", f"{path}.csv"],
    ]
    assert_refused(commands, here)


def test_the_demo_refuses_such_a_folder_too(here):
    assert_refused([["demo", "--out", "file/new"], ["demo", "--out", LONG]], here, "bad-path")


@pytest.mark.parametrize("path", ["file/rows.csv", LONG, "loop"], ids=range(3))
def test_an_input_that_cannot_be_reached_is_refused(here, office, path):
    plain, signing = office.folder / "plain", ["--trust", office.issuers, "--key", office.key("ci")]
    named = save(here, edit(ROWS, {E + "rows.path": path}))
    commands = [
        ["check", path],
        ["check", named],
        ["check", named, "--trust", path],
        ["init", "--from", path],
        ["verify", path, "--trust", office.issuers],
        ["verify", plain, "--trust", office.issuers, "--artifact", path],
        [
            "approve",
            path,
            "--role",
            "safety",
            "--trust",
            office.trust,
            "--key",
            office.key("safety"),
            "--decision",
            "approve",
        ],
        ["collect", plain, path, *signing],
        ["handoff", plain, *signing, "--out", "new", "--log", path, "--as-of", "2026-03-02 12:00"],
        ["archive", "list", "--trust", office.issuers, "--archive", path],
    ]
    assert_refused(commands, here)
    with pytest.raises(releaserecord.Refusal):
        releaserecord.check(named)


@pytest.mark.parametrize(("number", "code"), [(errno.EROFS, 3), (errno.EACCES, 3), (errno.ENOSPC, 1)])
def test_a_closed_folder_is_the_users_to_fix_and_a_full_disk_is_not(here, monkeypatch, number, code):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(Path, "hardlink_to", fail)
    ran = run("init", "new/bundle.yaml")
    assert (ran.code, os.strerror(number) in ran.err) == (code, True)
    assert not Path("new").exists()


def test_a_system_with_no_file_locks_is_said_to_be_unsupported(tmp_path):
    script = """
import sys
sys.modules["fcntl"] = None
import releaserecord
try:
    releaserecord.check(sys.argv[2])
except releaserecord.MachineFailure as error:
    print(error)
from releaserecord.cli.main import main
main()
"""
    command = [sys.executable, "-c", script, "check", save(tmp_path, ANSWERS)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "not supported" in done.stdout
    assert (done.returncode, done.stderr) == (1, f"error: {done.stdout}")
