"""What the commands print, as a newcomer reads it."""

import json
import re
import textwrap

import pytest
from world import ANSWERS, ROWS, E, edit, run, save

import releaserecord
from releaserecord.cli import archive
from releaserecord.cli.main import app


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


def test_todos_are_one_list_but_one_problem_each_in_json(tmp_path):
    keys = ["release.purpose", "release.owner", E + "dataset.labels", E + "gates.0.at_most", E + "gates.1.at_least"]
    bundle = save(tmp_path, edit(ANSWERS, dict.fromkeys(keys, "TODO") | {"queue.owner": "nobody"}))
    said = run("check", bundle).err
    assert "error[placeholder]: 5 values are still to be filled in" in said
    assert re.search(r"release \(from line \d+\): purpose, owner\n", said)
    assert re.search(r"evaluations.e.gates \(from line \d+\): \[0].at_most, \[1].at_least\n", said)
    assert "`nobody`, which names no owner" in said
    assert (said.count("error["), said.count("help:"), said.count("note:")) == (2, 2, 1)
    assert run("check", bundle, "--format", "markdown").out.count("Help:") == 2
    assert len(run("check", bundle, "--format", "json").json["problems"]) == 6


def test_a_note_is_given_only_where_it_is_the_reason(tmp_path):
    assert "note: a request counted twice" in run("check", save(tmp_path, ROWS, rows="id,outcome\n1,1\n1,1\n")).err
    said = run("check", save(tmp_path, ROWS, rows="id,outcome\n1,1\n,1\n")).err
    assert "the id is empty" in said and "note:" not in said
    said = run("check", save(tmp_path, edit(ANSWERS, {"release.ownr": "x"}))).err
    assert "note: a misspelt key" in said and "did you mean" in said


def test_the_exception_keeps_its_help():
    with pytest.raises(releaserecord.Refusal, match=r"ownr.*Help: did you mean `owner`"):
        releaserecord.check(edit(ANSWERS, {"release.ownr": "x"}))


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"results": rows}], ids=["array", "wrapped"])
@pytest.mark.parametrize(("indent", "place"), [(None, "(item 3)"), (1, "(line 1")])
def test_a_row_of_json_on_one_line_is_found_by_its_number(tmp_path, wrap, indent, place):
    rows = [{"id": n, "outcome": word} for n, word in enumerate(["right", "wrong", "maybe"])]
    files = {"rows.json": json.dumps(wrap(rows), indent=indent)}
    said = run("check", save(tmp_path, edit(ROWS, {E + "rows.path": "rows.json"}), **files)).err
    assert place in said and "(line 1)" not in said


def test_the_trust_file_that_explain_shows_lets_an_approver_sign(tmp_path, monkeypatch, blank_pdfs):
    monkeypatch.chdir(tmp_path)
    example = run("explain", "signer-not-allowed").out.partition("For example:")[2]
    (tmp_path / "trust.yaml").write_text(textwrap.dedent(example))
    for name in ("ci", "product", "safety"):
        run("keygen", name, "--name", name, "--no-passphrase")
    trust = ["--trust", "trust.yaml"]
    assert run("build", save(tmp_path, ANSWERS), "--key", "ci.pem", "--out", "record", *trust).code == 0
    assert (
        run("approve", "record", "--role", "safety", "--key", "safety.pem", "--decision", "approve", *trust).code == 0
    )


def test_help_groups_the_commands_and_shows_no_type_for_a_flag():
    top = run("--help").out
    order = ["releasing team", " init ", " build ", "For approvers", " approve ", "audits", " verify ", " archive "]
    assert [top.index(words) for words in order] == sorted(top.index(words) for words in order)
    commands = [[one.callback.__name__] for one in app.registered_commands]
    commands += [["archive", one.name or one.callback.__name__] for one in archive.app.registered_commands]
    for words in [[], ["archive"], *commands]:
        ran = run(*words, "--help")
        assert ran.code == 0 and "<bool>" not in ran.out, words
