"""The acceptance cases that lie beside the checkout, run in this process."""

import json

import pytest
from world import SHARED, needs_shared, run

pytestmark = needs_shared
SUITES = ("core", "inputs", "decisions", "queue", "passes", "files", "agents", "faults", "rules", "jobs", "first")


def cases():
    for suite in SUITES:
        path = SHARED / f"cases/{suite}.json"
        for case in json.loads(path.read_text()) if path.exists() else []:
            yield pytest.param(case, id=f"{suite}: {case['name']}")


def lay_out(case, folder):
    text = (SHARED / "cases" / case["bundle"]).read_text() if "bundle" in case else case["text"]
    for old, new in case.get("edits", []):
        assert old in text
        text = text.replace(old, new, 1)
    folder.mkdir()
    (folder.parent / "data").symlink_to(SHARED / "data")
    for name, content in ({"bundle.yaml": text} | case.get("files", {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def value_at(tree, path):
    for step in path.split("/"):
        tree = tree[int(step)] if isinstance(tree, list) else tree.get(step, "(absent)")
    return tree


def assert_matches(found, wanted):
    if isinstance(wanted, dict) and "between" in wanted:
        assert wanted["between"][0] <= found <= wanted["between"][1]
    elif isinstance(wanted, list):
        for pair in zip(found, wanted, strict=True):
            assert_matches(*pair)
    elif isinstance(wanted, float):
        assert found == pytest.approx(wanted, rel=1e-6, abs=1e-9)
    else:
        assert found == wanted


@pytest.mark.parametrize("case", list(cases()))
def test_case(case, tmp_path, monkeypatch):
    lay_out(case, tmp_path / "cases")
    monkeypatch.chdir(tmp_path / "cases")
    command = case.get("command", ["check", "bundle.yaml"])
    ran = run(*command, "--format", "json")

    assert ran.code in (case["exit"] if isinstance(case["exit"], list) else [case["exit"]]), ran.out[:600] + ran.err
    for word in case.get("never", []):
        assert word not in ran.out + ran.err
    for path, wanted in case.get("values", {}).items():
        assert_matches(value_at(ran.json, path), wanted)
    for word in case.get("mentions", []):
        assert word.lower() in json.dumps(ran.json["problems"], ensure_ascii=False).lower()
    if command[0] == "check" and ran.code != 3:
        (tmp_path / "counted.json").write_text(json.dumps(ran.json["bundle"]))
        assert run("check", tmp_path / "counted.json", "--format", "json").json == ran.json
