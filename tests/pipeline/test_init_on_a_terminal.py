"""The first run as a person meets it: `init` on a real terminal, and then a record."""

import os
import re
import sys
from pathlib import Path

import pexpect
import pytest
from interviews import PLAIN, RATED, REVIEW, SEARCH, SPAM, THRESHOLD, answers, mail, queries, ratings
from world import run, save

DOWN, ENTER, CTRL_C, CTRL_D = "\x1b[B", "\r", "\x03", "\x04"
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")
_PROMPT = r"\x1b\[\?2004h(.*?)\x1b\[\?7h"
"""From when a prompt starts to take keys until it has been drawn."""


class Terminal:
    def __init__(self, *words):
        environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        command = str(Path(sys.executable).with_name("releaserecord"))
        self.child = pexpect.spawn(command, list(words), env=environment, encoding="utf-8", dimensions=(40, 200))
        self.child.delaybeforesend = None
        self.shown, self.asked = "", []

    def follow(self, script):
        """Answers until the command ends, and gives its exit code."""
        script = {words: list(given) if isinstance(given, list) else [given] for words, given in script.items()}
        while self.child.expect([_PROMPT, pexpect.EOF], timeout=120) == 0:
            self.shown += _ESCAPE.sub("", self.child.before)
            question = re.findall(r"^\? (.*?\?)", self.shown.replace("\r", "\n"), re.MULTILINE)[-1]
            self.asked.append(question)
            (given,) = [given for words, given in script.items() if words in question]
            self.child.send(self._keys(given.pop(0), _ESCAPE.sub(" ", self.child.match[1])))
        self.shown += _ESCAPE.sub("", self.child.before)
        self.child.close()
        return self.child.exitstatus

    def _keys(self, answer, prompt):
        if answer in (ENTER, CTRL_C, CTRL_D):
            return answer
        if "move with" not in prompt:
            return answer + ENTER
        choices = [" ".join(line.split()) for line in prompt.split("\n")[1:]]
        moves = DOWN * next(index for index, choice in enumerate(choices) if answer in choice)
        return moves + (" " if "Space" in prompt else "") + ENTER


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_reaches_a_verified_record(terminal):
    assert "PASS  help-bot 1.10" in terminal.shown
    assert "releaserecord build --key ci.pem" in terminal.shown
    assert run("keygen", "ci", "--name", "Release pipeline", "--no-passphrase").code == 0
    assert run("build", "--key", "ci.pem").code == 0
    assert run("verify", "record", "--trust", "ci.crt", "--evidence", "bundle.yaml").code == 0


@pytest.fixture
def blank_pdfs(monkeypatch):
    from blank import Blank

    monkeypatch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)


@pytest.mark.parametrize(
    ("name", "rows", "script"),
    [
        ("may.csv", answers, PLAIN),
        ("may.csv", mail, SPAM | THRESHOLD | REVIEW),
        ("may.csv", ratings, RATED),
        ("may.jsonl", queries, SEARCH),
    ],
    ids=["answers", "classes", "scores", "retrieval"],
)
def test_from_a_file_to_a_verified_record(blank_pdfs, name, rows, script):
    save(Path(), {}, **{name: rows()})
    terminal = Terminal("init", "--from", name)
    assert terminal.follow(script) == 0, terminal.shown
    assert_reaches_a_verified_record(terminal)


def test_enter_claims_nothing_and_an_interrupted_run_goes_on(blank_pdfs):
    rows = answers()
    rows[1][0] = "\x1b[2Jwiped"
    save(Path(), {}, may=rows)
    first = Terminal("init", "--from", "may.csv")
    assert first.follow(PLAIN | {"Which version": [ENTER, "1.10"], "play any part": [ENTER, ENTER, CTRL_C]}) == 130
    assert "id = [U+001B][2Jwiped" in first.shown and "To go on: releaserecord init" in first.shown
    assert "version: 1.10\n" in Path("bundle.yaml").read_text() and "split: TODO" in Path("bundle.yaml").read_text()
    assert Terminal("init").follow(PLAIN | {"picked": CTRL_D}) == 130
    last = Terminal("init", "--from", "may.csv")
    assert last.follow(PLAIN) == 0
    assert last.asked[:2] == ["Is that right?", "How were they picked?"]
    assert_reaches_a_verified_record(last)
