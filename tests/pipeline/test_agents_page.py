"""The page for agents is run as it is written, on made-up rows, and so is the assistant's demo."""

import re
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from tools import tool
from world import run, save

import releaserecord
from releaserecord.example.assistant.story import audited_files, files

PAGE = (Path(__file__).parents[2] / "docs/agents.md").read_text()
BUNDLE, TASKS, SUITE = re.findall(r"```yaml\n(.*?)```", PAGE, re.S)
START, DRAW, BUILD = re.findall(r"```sh\n(.*?)```", PAGE, re.S)


def follow(commands):
    for command in commands.splitlines():
        ran = run(*shlex.split(command)[1:])
        assert ran.code == 0, ran.err


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_from_the_export_to_the_record(folder, blank_pdfs):
    Path("answers.csv").write_bytes(files()["answers.csv"])
    follow(START)
    Path("bundle.yaml").write_text(BUNDLE)
    assert releaserecord.check("bundle.yaml").verdict == "unproven"
    follow(DRAW)
    Path("audit.csv").write_bytes(audited_files(Path("audit.csv").read_bytes())["audit.csv"])
    Path("bundle.yaml").write_text(BUNDLE.replace("# join", "join"))
    follow(BUILD)
    assert "made-up-judge" in Path("record/record.html").read_text()


def test_trials_and_the_suite(folder):
    trials = [["task", "trial", "language", "solved", "violations"]]
    for task in range(400):
        trials += [[task, trial, ("en", "de")[task % 2], task > 3 or trial > 0, 0] for trial in range(4)]
    bundle = yaml.load(BUNDLE, yaml.BaseLoader) | {"evaluations": yaml.load(TASKS + SUITE, yaml.BaseLoader)}
    assessment = releaserecord.check(save(folder, bundle, trials=trials, known="id,outcome\n1,right\n2,right\n"))
    assert (assessment.verdict, assessment.evaluations["tasks"].counts.wrong) == ("pass", 4)


def test_the_assistants_demo(folder):
    said = tool(sys.executable, "-m", "releaserecord", "demo", "--example", "assistant", "--out", "demo").stdout
    assert said.index("UNPROVEN") < said.index("Drew 400") < said.index("verdicts are made up") < said.rindex("PASS")
    assert (folder / "demo/record/record.pdf").exists()
