import csv

from world import ROWS, E, edit, run, save

BUNDLE = edit(ROWS, {E + "baseline": {"name": "1.9", "rows": "old.csv"}})
SAME = [[f"q{i}", "right"] for i in range(300)]
NOW = [["id", "outcome"], ["=fixed", "right"], ["broken", "wrong"], *SAME]
OLD = [["id", "outcome"], ["=fixed", "wrong"], ["broken", "right"], *SAME]


def test_changes_are_written_once_and_the_json_is_the_same(tmp_path):
    bundle, out = save(tmp_path, BUNDLE, rows=NOW, old=OLD), tmp_path / "changes.csv"
    ran = run("check", bundle, "--changes", out, "--format", "json")
    assert ran.json == run("check", bundle, "--format", "json").json
    written = out.read_text()
    found = {row["id"]: row["change"] for row in csv.DictReader(written.splitlines())}
    assert found == {"\t=fixed": "fixed", "broken": "broken"}
    again = run("check", bundle, "--changes", out)
    assert (again.code, "already exists" in again.err, out.read_text()) == (3, True, written)


def test_changes_need_a_baseline_with_shared_ids(tmp_path):
    ran = run("check", save(tmp_path, ROWS, rows=NOW), "--changes", tmp_path / "changes.csv")
    assert (ran.code, "share its ids" in ran.err, (tmp_path / "changes.csv").exists()) == (3, True, False)
