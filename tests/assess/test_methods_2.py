"""Methods 2 excuses only the figures of an older record that it could have changed."""

import pytest
from counted import QUEUE, of_answers
from world import counts

from releaserecord.assess import methods
from releaserecord.assess.assessment import assess

GATES = [
    {"metric": "selective_risk", "at_most": 0.2},
    {"metric": "selective_risk", "at_most": 0.031},
    {"metric": "selective_risk", "worsens_at_most": 0.05},
    {"metric": "coverage", "worsens_at_most": 0.01},
]
BASELINE = {"name": "v1", "counts": counts(1000, 1000, 30)}


@pytest.mark.parametrize(
    ("place", "excused"),
    [
        (("gates", 0, "bound"), False),
        (("gates", 0, "status"), False),
        (("gates", 1, "fresh_test"), True),
        (("gates", 1, "status"), False),
        (("gates", 2, "bound"), True),
        (("gates", 2, "status"), True),
        (("gates", 2, "range", 0), False),
        (("gates", 3, "bound"), True),
        (("gates", 3, "status"), False),
        (("evaluations", "e", "baseline", "changes", "coverage", "interval", 0), True),
        (("evaluations", "e", "baseline", "changes", "coverage", "value"), False),
        (("evaluations", "e", "metrics", "coverage", "value"), False),
        (("queue", "status"), False),
    ],
)
def test_what_is_excused(place, excused):
    fresh = assess(of_answers(QUEUE, counts=counts(1000, 900, 27), baseline=BASELINE, gates=GATES))
    assert [gate.status for gate in fresh.gates] == ["pass", "unproven", "pass", "fail"]
    assert any(methods.covers(prefix, place) for prefix in methods.changed_since(1, fresh)) == excused
