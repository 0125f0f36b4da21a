"""Each stated limit gives a refusal that names it."""

import gzip
import zipfile

import pytest
from world import ANSWERS, CLASS_ROWS, CLASSES, ROWS, E, edit, refused, run, sliced

from releaserecord.bundle import limits

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
TALL = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("#" * 5_000_001, "over-limit", "5 MB"),
        ("a: " + "[" * 5000 + "]" * 5000, "over-limit", "32 levels"),
        (TALL, "over-limit", "32 levels"),
        (BOMB, "over-limit", "1,000,000 nodes"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100}]", "over-limit", "5,000,000 characters"),
        ("a: &a [*a]", "syntax", "no anchor"),
        ("format: 1\nrelease: {system: x\n", "syntax", "line 2"),
        ("format: 1\n---\nformat: 1\n", "syntax", "more than one"),
        ("", "syntax", "empty"),
        ("format: 1\nformat: 1\n", "repeated-key", "first on line 1"),
    ],
    ids=range(10),
)
def test_bundle_text(tmp_path, text, code, words):
    (tmp_path / "b.yaml").write_text(text)
    ran = run("check", tmp_path / "b.yaml", "--format", "json")
    assert ran.code == 3
    assert any(problem["code"] == code and words in problem["message"] for problem in ran.json["problems"])


def assert_over(problems, words):
    assert any(problem.code == "over-limit" and words in problem.message for problem in problems), problems


def test_classes(tmp_path):
    assert_over(refused(tmp_path, edit(CLASSES, {E + "classes": ["a", "b", "c", *range(998)]})), "1,000 classes")


def test_values_in_a_dimension(tmp_path):
    rows = [["store", "outcome", "count"], *([n, 1, 9] for n in range(1001))]
    assert_over(refused(tmp_path, edit(ROWS, sliced("store")), rows=rows), "1,000 values")


def test_curve_points(tmp_path):
    points = [{"threshold": n, "answered": 400, "wrong": 4} for n in range(1001)]
    assert_over(refused(tmp_path, edit(ANSWERS, {E + "risk_coverage": points})), "1,000 points")


def test_the_counted_bundle_is_held_to_the_limits(tmp_path):
    names = [letter * 1500 for letter in "abc"]
    rows = [["store", "label", "prediction", "count"], *([n, name, name, 9] for n in range(400) for name in names)]
    bundle = edit(CLASS_ROWS, sliced("store") | {E + "classes": names, E + "positive_class": names[0]})
    assert_over(refused(tmp_path, bundle, rows=rows), "counted bundle")


def test_replayed_arrivals(tmp_path):
    changes = {"queue.load": {"requests_per_hour": 10**6, "by_hour": [1] * 24}, "queue.capacity.reviewers": 90_000}
    assert_over(refused(tmp_path, edit(ANSWERS, changes)), "2,000,000")


def test_a_log_member(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_BYTES", 1_000)
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", bytes(limits.MEMBER_BYTES + 1))
    assert_over(refused(tmp_path, edit(ROWS, {E + "rows.path": "log.eval"})), "256 MB")


def test_a_json_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_BYTES", 1_000_000)
    (tmp_path / "rows.jsonl.gz").write_bytes(gzip.compress(b'{"id": "' + b"x" * 2 * limits.MEMBER_BYTES + b'"}', 1))
    assert_over(refused(tmp_path, edit(ROWS, {E + "rows.path": "rows.jsonl.gz"})), "256 MB")
