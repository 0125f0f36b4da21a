"""A doubt makes a gate at best unproven, whichever way the gate is judged."""

import pytest
from counted import of_answers
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.assess.gates import doubts
from releaserecord.record.reasons import Reason


@pytest.mark.parametrize(
    ("metric", "limit", "without", "status", "reason"),
    [
        ("selective_risk", 0.025, "pass", "unproven", Reason.OTHER_REQUESTS),
        ("selective_risk", 0.02, "unproven", "unproven", Reason.OTHER_REQUESTS),
        ("selective_risk", 0.005, "fail", "fail", None),
        ("wrong", 4, "pass", "unproven", Reason.OTHER_REQUESTS),
        ("cost_per_request", 6, "pass", "unproven", Reason.OTHER_REQUESTS),
    ],
)
def test_a_doubt_stops_a_pass_and_leaves_a_failure(monkeypatch, metric, limit, without, status, reason):
    counted = of_answers(counts=counts(1000, 400, 4), gates=[{"metric": metric, "at_most": limit}])
    assert assess(counted).verdict == without
    monkeypatch.setattr(doubts, "DOUBTS", [lambda case: Reason.OTHER_REQUESTS])
    (gate,) = assess(counted).gates
    assert (gate.status, gate.reason, gate.fresh_test) == (status, reason, None)
