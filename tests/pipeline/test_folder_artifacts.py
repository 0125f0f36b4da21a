import os
import subprocess
from pathlib import Path

import pytest
from tools import tool
from world import ANSWERS, edit, run, save

import releaserecord
from releaserecord.counting.artifacts import artifact_digest


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    for name in ("a/b", "a.b", ".hidden", "_config", "É x"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"made-up {name}")
    (folder / "empty").mkdir()
    (folder / "linked file").symlink_to("a.b")
    (folder / "linked folder").symlink_to("a")
    return folder


def test_the_documented_command_gives_the_digest(model):
    tool("sha256sum", "--version")
    page = (Path(__file__).parents[2] / "docs/format.md").read_text()
    command = next(line for line in page.splitlines() if "find -L" in line)
    assert subprocess.check_output(["sh", "-c", command], cwd=model, text=True).split()[0] == artifact_digest(model)


SPOILT = {
    "broken link": lambda folder: (folder / "x").symlink_to("nowhere"),
    "circle": lambda folder: (folder / "a/x").symlink_to(".."),
    "line break": lambda folder: (folder / "x\ny").touch(),
    "pipe": lambda folder: os.mkfifo(folder / "x"),
}


@pytest.mark.parametrize("how", SPOILT)
def test_what_cannot_be_hashed_is_refused(model, how):
    SPOILT[how](model)
    with pytest.raises(releaserecord.Refusal):
        artifact_digest(model)


def test_an_empty_folder_is_refused(model):
    with pytest.raises(releaserecord.Refusal, match="holds no file"):
        artifact_digest(model / "empty")


def test_a_folder_is_released_and_verified(tmp_path, model, office, blank_pdfs):
    bundle = save(tmp_path, edit(ANSWERS, {"release.artifacts": [{"path": "model"}]}))
    releaserecord.build(bundle, office.key("ci"), tmp_path / "record")

    def verified(*words):
        return run("verify", tmp_path / "record", "--trust", office.issuers, *words).code

    assert verified("--artifact", model, "--evidence", bundle) == 0
    assert verified("--artifact", f"sha256:{artifact_digest(model).upper()}") == 0
    assert (verified("--artifact", f"sha256:{'0' * 64}"), verified("--artifact", "sha256:abc")) == (5, 3)
    (model / ".hidden").write_text("changed")
    assert (verified("--artifact", model), verified("--evidence", bundle)) == (5, 5)
