"""A check's gate rests on the check's own column, whoever made the labels. The rows are made up."""

from world import ROWS, E, assessed, edit

JUDGED = edit(
    ROWS,
    {
        E + "dataset.judge": "model-x",
        E + "checks": {"no_leak": {"column": "leak", "expect": False}},
        E + "gates": [*ROWS["evaluations"]["e"]["gates"], {"check": "no_leak", "at_least": "90%"}],
    },
)


def check_gate(folder, rows):
    return assessed(folder, JUDGED, rows="outcome,leak,count\n" + rows).gates[-1]


def test_an_unchecked_judge_does_not_hold_back_a_check(tmp_path):
    assert check_gate(tmp_path, "right,no,500\nwrong,no,5\n").status == "pass"


def test_the_missing_labels_are_the_checks_own_empty_cells(tmp_path):
    gate = check_gate(tmp_path, "right,no,200\nright,,40\n,no,7\n")
    assert (gate.status, gate.labels_missing) == ("unproven", 40)
