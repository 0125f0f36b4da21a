"""`--set`, and the default names."""

import base64
import json
import random

import pytest
import yaml
from world import ANSWERS, DROP, ROWS, E, edit, run, save, scored_rows

import releaserecord
from releaserecord.bundle.parsing.settings import with_settings

KEYS = {"v1": {"a": "1"}, "v1.2": {"a": "2"}, "list": [{"a": "3"}], "later": "TODO"}


@pytest.fixture
def office(blank_office):
    return blank_office


def setting(*texts):
    return [word for text in texts for word in ("--set", text)]


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("v1.a=2.10", {"v1": {"a": "2.10"}}),
        ("v1.2.a=no", {"v1.2": {"a": "no"}}),
        ("v1.a=Fixes #12: a=b, *c", {"v1": {"a": "Fixes #12: a=b, *c"}}),
        ('v1.a="[beta] 2"', {"v1": {"a": "[beta] 2"}}),
        ("v1.a=null", {"v1": {}}),
        ('v1."b.c=d"=[x, 007]', {"v1": {"a": "1", "b.c=d": ["x", "007"]}}),
        ("list.0.a=4", {"list": [{"a": "4"}]}),
        ("list[1]={a: 5%}", {"list": [{"a": "3"}, {"a": "5%"}]}),
        ("later.b[0]=x", {"later": {"b": ["x"]}}),
    ],
)
def test_a_setting_changes_its_own_place_in_a_copy(text, changed):
    before = json.dumps(KEYS)
    assert with_settings(KEYS, [text])[0] == KEYS | changed
    assert json.dumps(KEYS) == before


def test_a_block_that_an_alias_repeats_changes_in_one_place(tmp_path):
    bundle = edit(ANSWERS, {})
    bundle["evaluations"]["other"] = bundle["evaluations"]["e"]
    (path := tmp_path / "aliased.yaml").write_text(yaml.safe_dump(bundle))
    assert "*id001" in path.read_text()
    judged = releaserecord.check(path, set={"evaluations.other.gates.0.at_most": "1%"}).bundle.evaluations
    assert [judged[name].gates[0].at_most for name in ("e", "other")] == [0.025, 0.01]


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("queue.owner=TODO", "placeholder", "counts as missing"),
        ("release.verison=2", "unknown-key", "did you mean `version`"),
        ("release.rolback=null", "unknown-key", "did you mean `rollback`"),
        ("relase.version=2", "unknown-key", "did you mean `release`"),
        ("evaluations.ee.dataset.name=x", "unknown-key", "`e`"),
        (E + "gates.3.at_most=1%", "unknown-key", "gates[2]` adds one"),
        (E + "gates.0.at_most=lots", "bad-value", "gates[0].at_most"),
        ("release.version.major=2", "bad-value", "is one value"),
        ("sign_off=", "placeholder", "set it to `null`"),
        ("sign_off=[a, b", "syntax", "close each bracket"),
        ("release.details={a: 1, a: 2}", "repeated-key", "twice"),
        ("release..version=2", "syntax", "not the path of a key"),
        ("a." * 5000 + "b=1", "syntax", "not the path of a key"),
    ],
    ids=lambda value: value[:30],
)
def test_a_problem_points_at_its_setting(tmp_path, text, code, words):
    ran = run("check", save(tmp_path, ANSWERS), "--format", "json", *setting("release.owner=Us", text))
    (found,) = ran.json["problems"]
    assert (ran.code, found["code"], found["line"]) == (3, code, None)
    assert found["file"] == "--set " + text.partition("=")[0]
    assert words in found["message"] + found["help"]


def test_a_problem_in_the_file_keeps_its_line(tmp_path):
    path = save(tmp_path, edit(ANSWERS, {"release.owner": "TODO"}))
    (found,) = run("check", path, "--format", "json", *setting("release.version=2")).json["problems"]
    assert (found["file"], found["line"]) == (str(path), 7)


def test_no_secret_is_echoed(tmp_path):
    key = base64.b64encode(random.Random(1).randbytes(121)).decode()
    for text in ("hunter2", "\udcff=hunter2", key, f"{E}kind={key}", f"release.{key}", "passphrase=hunter2"):
        ran = run("check", save(tmp_path, ANSWERS), *setting(text))
        assert ran.code == 3
        assert "hunter2" not in ran.err and key[20:40] not in ran.err


def test_the_default_names_and_a_recount_of_what_was_set(tmp_path, monkeypatch, office, blank_pdfs):
    monkeypatch.chdir(tmp_path)
    for command in (["check"], ["sample", "--size", 5], ["build", "--key", "k.pem"], ["threshold", "--rows", "r.csv"]):
        ran = run(*command)
        assert ran.code == 3 and "releaserecord init --from" in ran.err

    bundle = edit(ROWS, {"release.version": "TODO", E + "rows": DROP})
    save(tmp_path, bundle, today=scored_rows(50)).rename("bundle.yaml")
    rows = E + "rows.path=today.csv"
    assert run("build", "--key", office.key("ci"), *setting("release.version=2.10", rows)).code == 4
    asked = ["verify", "record", "--trust", office.trust, "--release", "2.10"]
    assert "gives the same digests and counts" in run(*asked, "--evidence", "bundle.yaml", *setting(rows)).out
    assert run(*asked, "--evidence", "bundle.yaml").code == 5
    assert "--evidence" in run(*asked, *setting(rows)).err


def test_python_sets_values_and_frames():
    import pandas as pd

    frame = pd.DataFrame({"id": range(9), "outcome": [True] * 9})
    found = releaserecord.check(ROWS, set={E + "rows": {"data": frame}, "release.version": "[beta]"})
    assert found.bundle.release.version == "[beta]"
    assert found.to_json()["bundle"]["evaluations"]["e"]["counts"]["coverage"]["eligible"] == 9
