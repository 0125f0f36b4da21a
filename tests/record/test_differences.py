"""Which stored values count as different from fresh ones."""

import pytest

from releaserecord.record.counted.counts import Coverage
from releaserecord.record.differences import Difference, differences
from releaserecord.record.figures.evaluation import Average, Comparison, Plotted, Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason

RATE = Rate(k=1, n=4, value=0.25, range=Interval(0.25, 0.25), interval=Interval(0.01, 0.8))


def places(stored, fresh):
    return [difference.place for difference in differences(stored, fresh)]


@pytest.mark.parametrize(
    ("stored", "fresh", "agree"),
    [
        (0.25 + 1e-12, 0.25, True),
        (0.25 + 1e-8, 0.25, False),
        (1, 1.0, True),
        (10**12 + 1, 10**12, False),
        (True, 1, False),
        (1, True, False),
        (True, 1.0, False),
        ("0.25", 0.25, False),
        (None, 0.0, False),
        (0, None, False),
        ([1, 2], [1, 2, 3], False),
        ([0.25, 0.5], Interval(0.25, 0.5), True),
        (None, RATE, False),
        ({}, None, False),
    ],
)
def test_single_values(stored, fresh, agree):
    assert (places(stored, fresh) == []) == agree


def test_a_difference_has_its_place_and_both_values():
    stored = {"risk": RATE.to_json() | {"interval": [0.01, 0.5]}}
    assert list(differences(stored, {"risk": RATE})) == [Difference(("risk", "interval", 1), 0.5, 0.8)]


def test_a_key_that_the_record_lacks_is_no_difference_but_one_that_it_adds_is():
    assert places({"risk": {"k": 1}}, {"risk": RATE, "other": RATE}) == []
    assert places({"risk": {"extra": 1}, "extra": {}}, {"risk": RATE}) == [("risk", "extra"), ("extra",)]


def test_a_default_may_be_stored_or_left_out():
    fresh = Coverage(eligible=4, answered=2)
    assert places({"eligible": 4, "errored": 0}, fresh) == []
    assert places({"eligible": 4, "errored": 1}, fresh) == [("errored",)]


def test_a_reason_is_wording_but_a_class_may_have_that_name():
    assert places({"value": None, "reason": "in other words"}, Average(value=None, reason=Reason.NO_LABELS)) == []
    assert places({"reason": {"k": 2}}, {"reason": RATE}) == [("reason", "k")]


def test_a_selection_may_hold_any_of_the_fresh_items_and_no_other():
    points = [Plotted(point=index, coverage=index / 4, risk=RATE) for index in range(4)]
    fresh = Comparison.model_construct(curve=points)
    assert places({"curve": [points[3].to_json(), points[1].to_json()]}, fresh) == []
    assert places({"curve": [points[0].to_json(), points[1].but(coverage=0.5).to_json()]}, fresh) == [("curve", 1)]
