"""An evaluation may give a reason in place of its costs."""

from world import ANSWERS, DROP, E, assessed, edit

REASON = "Every mistake is retyped by the same clerk."
NO_COSTS = {E + "costs": DROP, E + "no_costs": REASON}


def test_a_reason_stands_in_for_costs(tmp_path):
    assessment = assessed(tmp_path, edit(ANSWERS, NO_COSTS))
    assert assessment.verdict == "pass"
    assert assessment.evaluations["e"].cost is None
