"""The manual's steps for a judge are run as they are written, on made-up rows, and so is the assistant's demo."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from tools import tool
from world import ROWS, E, edit, run, save

import releaserecord
from releaserecord.example.assistant.story import audited_files, files

(DRAW,) = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/bundle.md").read_text(), re.S)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_judges_labels_pass_once_people_have_checked_the_draw(folder):
    Path("answers.csv").write_bytes(files()["answers.csv"])
    judged = {
        E + "dataset.judge": "made-up-judge",
        E + "rows": {"path": "answers.csv", "columns": {"outcome": "judge_ok"}},
        E + "gates": [{"metric": "selective_risk", "at_most": "6%"}, {"metric": "coverage", "at_least": "90%"}],
    }
    save(folder, edit(ROWS, judged)).rename("bundle.yaml")
    assert releaserecord.check("bundle.yaml").verdict == "unproven"
    drawn = run(*shlex.split(DRAW)[1:])
    assert drawn.code == 0, drawn.err
    Path("audit.csv").write_bytes(audited_files(Path("audit.csv").read_bytes())["audit.csv"])
    assert releaserecord.check("bundle.yaml", set={E + "rows.join": "audit.csv"}).verdict == "pass"


def test_the_assistants_demo(folder):
    said = tool(sys.executable, "-m", "releaserecord", "demo", "--example", "assistant", "--out", "demo").stdout
    assert said.index("UNPROVEN") < said.index("Drew 400") < said.index("verdicts are made up") < said.rindex("PASS")
    assert (folder / "demo/record/record.pdf").exists()
