"""A killed run's scratch folder is removed by the next run, and no other folder is."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from releaserecord.counting.engine import open_engine

KILLED = """
import os, signal
from releaserecord.counting.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "rows").write_text("made up")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def abandoned(tmp_path, monkeypatch) -> Path:
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    subprocess.run([sys.executable, "-c", KILLED], env=os.environ | {"TMPDIR": str(tmp_path)}, check=False)
    (folder,) = tmp_path.iterdir()
    return folder


def test_the_next_run_removes_a_killed_runs_folder_and_leaves_a_live_one(abandoned, tmp_path):
    with open_engine() as first, open_engine() as second:
        assert set(tmp_path.iterdir()) == {first.scratch, second.scratch}
    assert not list(tmp_path.iterdir())


def test_another_users_folder_is_left(abandoned, monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: abandoned.stat().st_uid + 1)
    with open_engine():
        assert (abandoned / "rows").exists()


def test_a_link_and_a_folder_with_no_lock_are_left(abandoned, tmp_path):
    kept = abandoned.rename(tmp_path / "kept")
    abandoned.symlink_to(kept)
    starting = tmp_path / f"{abandoned.name}-starting"
    starting.mkdir()
    with open_engine():
        assert (abandoned / "rows").exists()
        assert starting.exists()
