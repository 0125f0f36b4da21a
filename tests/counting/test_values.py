"""Truth values, markers of a gap, and long answers."""

import pytest
from world import ROWS, E, assessed, edit, refused, sliced

FROM_R = "label,prediction\na,a\nNA,a\nb,NA\n"
LONG = "A made-up answer of 1,000 words. " * 100


def counted(folder, changes, **files):
    return assessed(folder, edit(ROWS, changes), **files).bundle.evaluations["e"]


def test_true_is_1_in_values_and_where(tmp_path):
    changes = {E + "rows.values": {"right": [0], "wrong": [1]}, E + "rows.where": {"paid": 1}}
    counts = counted(tmp_path, changes, rows="outcome,paid\nTrue,True\nFalse,1\nFalse,1\nTrue,0\n").counts
    assert (counts.coverage.eligible, counts.wrong) == (3, 1)


def test_true_and_1_are_one_slice_in_a_file_and_its_baseline(tmp_path):
    changes = sliced("paid") | {E + "baseline": {"name": "before", "rows": "before.csv"}}
    found = counted(tmp_path, changes, rows="outcome,paid\n1,True\n1,True\n0,1\n", before="outcome,paid\n1,1\n")
    assert list(found.slices["paid"]) == list(found.baseline.slices["paid"]) == ["True"]


def test_a_marker_on_one_side_is_refused(tmp_path):
    problems = refused(tmp_path, ROWS, rows=FROM_R)
    assert [(problem.code, problem.line) for problem in problems] == [("unknown-word", 3), ("unknown-word", 4)]


@pytest.mark.parametrize(("meaning", "expected"), [("unlabelled", (2, 1, 0)), ("right", (3, 3, 2))])
def test_values_says_what_a_marker_means(tmp_path, meaning, expected):
    counts = counted(tmp_path, {E + "rows.values": {meaning: ["NA"]}}, rows=FROM_R).counts
    assert (counts.coverage.answered, counts.label_completion.labelled, counts.wrong) == expected


@pytest.mark.parametrize(
    ("prediction", "wrong_exactly", "wrong_loosely"),
    [
        (LONG.replace(" ", "  "), 0, 0),
        (LONG.upper(), 1, 0),
        (LONG.rstrip(". "), 1, 0),
        (LONG + "No.", 1, 1),
        ("Short.", 1, 1),
    ],
    ids=["spaces", "case", "stop", "another end", "short"],
)
def test_long_answers_match_as_short_ones_do(tmp_path, prediction, wrong_exactly, wrong_loosely):
    rows = [["label", "prediction"], [LONG, prediction], ["a", "a"]]
    assert counted(tmp_path, {E + "rows.match": "exact"}, rows=rows).counts.wrong == wrong_exactly
    assert counted(tmp_path, {E + "rows.match": "loose"}).counts.wrong == wrong_loosely
    if wrong_exactly != wrong_loosely:
        assert refused(tmp_path, ROWS)[0].code == "unclear-match"
