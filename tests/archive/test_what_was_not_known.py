"""Trying again, where costs or a queue's capacity were not known before, or are now said not to be."""

from attempts import Archive, eased
from world import ANSWERS, DROP, NO_REVIEW, E, edit

NO_COSTS = {E + "costs": DROP, E + "no_costs": "Nobody has measured them."}
RISK, COVERAGE = ANSWERS["evaluations"]["e"]["gates"]
COST = {"metric": "cost_per_request", "at_most": 3}
UNMEASURED = edit(ANSWERS, {"queue.capacity": "unmeasured"})
SYSTEM = NO_REVIEW | {"route": "system"}


def test_dropping_costs_with_a_missed_gate_is_easier_terms(tmp_path):
    archive = Archive(tmp_path, edit(ANSWERS, {E + "gates": [RISK, COVERAGE, COST]}))
    assert archive.add().verdict == "fail"
    again = archive.check(NO_COSTS | {E + "gates": [RISK, COVERAGE]})
    assert again.verdict == "unproven" and {"costs", "gate-gone"} <= set(eased(again))


def test_a_retry_may_reword_the_reason_or_give_costs(tmp_path):
    archive = Archive(tmp_path, edit(ANSWERS, NO_COSTS | {E + "gates.0.at_most": "2%"}))
    assert archive.add().verdict == "unproven"
    assert archive.eased({E + "no_costs": "Not known."}) == []
    assert archive.eased({E + "no_costs": DROP, E + "costs": ANSWERS["evaluations"]["e"]["costs"]}) == []


def test_measuring_the_queue_is_no_retry_and_rerouting_it_drops_its_target(tmp_path):
    archive = Archive(tmp_path, UNMEASURED)
    assert archive.add().verdict == "unproven"
    measured = archive.check({"queue": ANSWERS["queue"]})
    assert (measured.verdict, measured.bundle.history.wait_target) == ("pass", None)
    assert archive.check({"queue": SYSTEM}).bundle.history.wait_target.within == 15 * 60
