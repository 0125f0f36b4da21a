"""What the commands print, as a newcomer reads it."""

import json
import re
import shlex
import textwrap
from datetime import UTC, datetime

import pytest
from world import ANSWERS, ROWS, E, edit, run, save

import releaserecord
from releaserecord.cli import archive
from releaserecord.cli.main import app
from releaserecord.example.router.story import demo_files

ANSWERS_GATES = ANSWERS["evaluations"]["e"]["gates"]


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
    commands = [[one.callback.__name__.replace("_", "-")] for one in app.registered_commands]
    commands += [["archive", one.name or one.callback.__name__] for one in archive.app.registered_commands]
    for words in [[], ["archive"], *commands]:
        ran = run(*words, "--help")
        assert ran.code == 0 and "<bool>" not in ran.out, words


def said_by(*words):
    return " ".join(run(*words).out.split())


def follow(ran):
    """Runs each command that the output gives as the next."""
    commands = re.findall(r"^(?:Next|Then): releaserecord (.*)", ran.out, re.M)
    assert commands, ran.out
    for command in commands:
        ran = run(*shlex.split(command), RELEASERECORD_PASSPHRASE="made-up")
        assert ran.code == 0, ran.out + ran.err
    return ran


def test_the_next_commands_lead_to_a_verified_record_and_to_another(tmp_path, monkeypatch, blank_pdfs):
    monkeypatch.chdir(tmp_path)
    bundle = save(tmp_path, ANSWERS).rename("my bundle.json")
    for version, folder in (("7 beta", "record"), ("8", "record-2")):
        built = follow(run("check", bundle, "--set", f"release.version={version}"))
        assert built.out.splitlines()[0].endswith(version) and f"{folder}/record.pdf" in built.out
        assert "approver" not in built.out and "CLEARED" in follow(built).out


def test_verbose_prints_the_rest(tmp_path):
    brief, full = (run("check", save(tmp_path, ANSWERS), *flag).out for flag in ([], ["--verbose"]))
    assert "--verbose" in brief.splitlines()[-1] and "--verbose" not in full
    assert "Work that lands on people" in full and "Work that lands on people" not in brief


@pytest.mark.parametrize("name", ["bundle.yaml", "rc1.yaml"])
def test_the_demos_verdicts_fit_a_screen(tmp_path, name):
    for file, content in demo_files(datetime.now(UTC)).items():
        (tmp_path / file).write_bytes(content)
    ran = run("check", tmp_path / name)
    lines = [line for line in ran.out.splitlines() if str(tmp_path) not in line]
    assert ran.code in (0, 4) and len(ran.out.splitlines()) <= 24 and max(map(len, lines)) <= 100, ran.out


def test_many_gates_are_counted_and_the_unmet_come_first(tmp_path):
    gates = [{"metric": "selective_risk", "at_most": f"{limit}%"} for limit in [*range(10, 20), 0.5]]
    said = said_by("check", save(tmp_path, edit(ANSWERS, {E + "gates": [*gates, ANSWERS_GATES[1]]})))
    assert said.index("fail Error rate") < said.index("pass Error rate") and "And 5 more gates that passed." in said
    gates = [{"metric": "selective_risk", "at_most": limit / 10_000} for limit in range(1, 11)]
    said = said_by("check", save(tmp_path, edit(ANSWERS, {E + "gates": [*gates, ANSWERS_GATES[1]]})))
    assert "And 4 more gates, with 2 not met." in said


@pytest.mark.parametrize("roles", [[], ["safety"]])
def test_sign_offs_are_spoken_of_only_where_there_are_roles(tmp_path, blank_pdfs, roles):
    bundle = save(tmp_path, edit(ANSWERS, {E + "gates.0.at_most": "0.5%"}))
    run("keygen", tmp_path / "ci", "--name", "ci", "--no-passphrase")
    run("keygen", tmp_path / "safety", "--name", "safety", "--no-passphrase")
    approvers = {"approvers": {"safety": ["safety.crt"]}} if roles else {}
    (trust := tmp_path / "trust.yaml").write_text(json.dumps({"issuers": ["ci.crt"], **approvers}))
    said = said_by("build", bundle, "--key", tmp_path / "ci.pem", "--out", tmp_path / "record", "--trust", trust)
    assert "Next: The release's owner (Test team) must improve the system" in said
    assert ("approver (safety)" in said, "approver" in said) == (bool(roles), bool(roles))
    assert ("Once every approver" in (tmp_path / "record/record.html").read_text()) == bool(roles)


def test_what_qualifies_a_pass_is_on_the_screen(tmp_path):
    rows = [["set", "outcome", "tone"], *[["test", "right", 1]] * 300, *[["train", "right", 1]] * 9]
    changes = {E + "rows.where": {"set": "test"}, E + "checks": {"tone": {"judge": "a made-up model"}}}
    gates = [{"metric": "selective_risk", "at_most": "5%"}, {"metric": "coverage", "at_least": "5%"}]
    said = said_by("check", save(tmp_path, edit(ROWS, changes | {E + "gates": gates}), rows=rows))
    assert said.startswith("PASS") and "the opinion of a made-up model" in said and "9 rows were left out" in said


def test_an_earlier_attempt_is_on_the_screen(tmp_path, blank_pdfs):
    run("keygen", tmp_path / "ci", "--name", "ci", "--no-passphrase")
    (tmp_path / "archive").mkdir()
    options = ["--trust", tmp_path / "ci.crt", "--archive", tmp_path / "archive"]
    as_issuer = [*options, "--key", tmp_path / "ci.pem"]
    short_staffed = save(tmp_path, edit(ANSWERS, {"queue.capacity.reviewers": 5}))
    run("build", short_staffed, "--out", tmp_path / "record", *as_issuer)
    run("archive", "add", tmp_path / "record", *as_issuer)
    said = said_by("check", save(tmp_path, ANSWERS), *options)
    assert said.startswith("PASS") and "had 1 earlier attempt" in said
