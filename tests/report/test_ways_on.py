"""What an honest user is told to do next."""

import pytest
from world import ROWS, save

from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.problems import Refusal
from releaserecord.report.words.gates import gate_rows
from releaserecord.workflows.steps.counting import count


def notes(folder, rows, bundle=ROWS):
    found = count(save(folder, bundle, rows=rows), None)
    return " ".join(row.note for row in gate_rows(assess(found.counted, EVERYTHING)))


def test_a_repeated_id_first_asks_for_unique_ids(tmp_path):
    with pytest.raises(Refusal) as refused:
        notes(tmp_path, "id,outcome\na,1\na,0\n")
    assert refused.value.problems[0].help.startswith("give each request a unique id")


@pytest.mark.parametrize(("groups", "said"), [(3, True), (40, False)])
def test_an_unproven_gate_says_that_groups_are_few(tmp_path, groups, said):
    note = notes(tmp_path, [["group", "outcome"], *([n % groups, 1] for n in range(120))])
    assert "To settle it" in note
    assert (f"only {groups} groups" in note) == said


@pytest.mark.parametrize(("missing", "said"), [(900, True), (20, False)])
def test_a_sample_is_mentioned_when_most_labels_are_missing(tmp_path, missing, said):
    rows = [["id", "outcome"], *([n, 1] for n in range(100)), *([f"u{n}", ""] for n in range(missing))]
    note = notes(tmp_path, rows)
    assert "missing labels" in note
    assert ("`dataset.label_sample`" in note) == said
