"""Which bound compares a release with its baseline, what it is given, and the size advised for a fresh test."""

from collections import Counter

import pytest
from counted import class_counts, of_answers, of_classes
from scipy.stats import beta
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.record.counted.evaluation import Baseline
from releaserecord.record.counted.parts import Part, answered_part
from releaserecord.stats.beta import Beta
from releaserecord.stats.difference import Pair, Place, Scale, melded_upper, paired_upper
from releaserecord.stats.sample_size import size_to_pass

RIGHT, WRONG, UNLABELLED = Part.OTHER_RIGHT, Part.OTHER_WRONG, Part.UNLABELLED_OTHER
IN, REST, OUT = Place
FIXED_3 = [(WRONG, RIGHT, 3), (WRONG, WRONG, 70), (RIGHT, RIGHT, 228)]
AFTER, BEFORE = counts(301, 301, 70), counts(301, 301, 73)


def paired(cells, **place):
    unused = dict.fromkeys(("requests", "fixed", "broken", "newly_escalated", "newly_answered"), 0)
    return unused | {"moves": [place | {"cells": cells}]}


def compared(after, before, cells, metric="selective_risk"):
    baseline = {"name": "v1", "counts": before, "paired": paired(cells)}
    return assess(of_answers(counts=after, baseline=baseline, gates=[{"metric": metric, "worsens_at_most": 0.01}]))


@pytest.mark.parametrize("metric", ["selective_risk", "accuracy"])
def test_a_plain_improvement_on_the_same_requests_passes(metric):
    (gate,) = compared(AFTER, BEFORE, FIXED_3, metric).gates
    assert (gate.status, gate.paired, gate.bound) == ("pass", True, pytest.approx(0.0030, abs=5e-5))
    assert gate.range == pytest.approx((-3 / 301, -3 / 301))


def test_a_change_has_a_paired_bound_at_each_end():
    change = compared(AFTER, BEFORE, FIXED_3).evaluations["e"].baseline.changes["selective_risk"]
    low = -beta.ppf(0.975, 4, 298)  # the other way round, the values are zeros and ones
    high = paired_upper({Pair(REST, IN): 3, Pair(IN, IN): 70, Pair(REST, REST): 228}, 0.025)
    assert (change.paired, change.interval) == (True, pytest.approx((low, high)))


@pytest.mark.parametrize(
    "cells", [[], FIXED_3[:2], [(WRONG, WRONG, 70), (RIGHT, RIGHT, 231)], [(WRONG, WRONG, 73), (RIGHT, RIGHT, 228)]]
)
def test_moves_that_do_not_add_up_to_both_systems_are_not_used(cells):
    (gate,) = compared(AFTER, BEFORE, cells).gates
    melded = melded_upper(Beta.above(70, 301), Beta.below(73, 301))
    assert (gate.status, gate.paired, gate.bound) == ("unproven", False, melded)


@pytest.mark.parametrize("metric", ["selective_risk", "accuracy"])
def test_missing_labels_are_the_releases_worst_and_the_baselines_best(metric):
    block = counts(300, 300, 0, 5)
    (gate,) = compared(block, block, [(UNLABELLED, UNLABELLED, 5), (RIGHT, RIGHT, 295)], metric).gates
    assert (gate.status, gate.labels_missing, gate.bound) == ("unproven", 5, pytest.approx(beta.ppf(0.95, 6, 295)))


def test_groups_count_as_their_effective_number():
    block = counts(300, 300, 0) | {"groups": {"count": 30, "squares": {"selective_risk": [3000, 3000]}}}
    (gate,) = compared(block, block, [(RIGHT, RIGHT, 300)]).gates
    assert (gate.paired, gate.bound) == (True, pytest.approx(beta.ppf(0.95, 1, 30)))


def test_a_rate_with_reviews_is_not_paired():
    block = counts(300, 200, 0) | {"review": {"right": 90, "wrong": 10, "unresolved": 0}}
    cells = [(RIGHT, RIGHT, 200), (Part.ESCALATED_UNKNOWN, Part.ESCALATED_UNKNOWN, 100)]
    changes = compared(block, block, cells).evaluations["e"].baseline.changes
    assert (changes["coverage"].paired, changes["end_to_end_success"].paired) == (True, False)


def test_a_slice_uses_only_its_own_moves():
    slices = {"store": {"north": AFTER, "south": AFTER}}
    baseline = {
        "name": "v1",
        "counts": counts(602, 602, 146),
        "slices": {"store": {"north": BEFORE, "south": BEFORE}},
        "paired": paired(FIXED_3, dimension="store", value="south"),
    }
    gates = [{"metric": "selective_risk", "worsens_at_most": 0.01, "each": "store"}]
    found = assess(of_answers(counts=counts(602, 602, 140), slices=slices, baseline=baseline, gates=gates)).gates
    assert {gate.where["store"]: gate.paired for gate in found} == {"north": False, "south": True}


def test_f1_is_compared_on_its_own_scale_for_the_class_of_the_moves():
    requests = {"aaa": 80, "aab": 4, "aba": 6, "bbb": 100, "bab": 5}  # the label, then the old and new predictions
    before, after = Counter(), Counter()
    for (label, old, new), n in requests.items():
        before[label, old] += n
        after[label, new] += n
    cells = [(answered_part(x, old, "a"), answered_part(x, new, "a"), n) for (x, old, new), n in requests.items()]
    baseline = Baseline.model_validate({"name": "v1", "counts": class_counts(before), "paired": paired(cells)})
    gates = [{"metric": "f1", "worsens_at_most": 0.05, "classes": ["a", "b"]}]
    evaluation = of_classes(after, gates).evaluations["e"].but(baseline=baseline)

    of_a, of_b = judge_gates("e", SystemResults.of_release(evaluation))
    nine = {Pair(IN, IN): 80, Pair(IN, REST): 4, Pair(REST, IN): 6, Pair(OUT, OUT): 100, Pair(REST, OUT): 5}
    assert (of_a.paired, of_a.bound) == (True, pytest.approx(paired_upper(nine, scale=Scale(2))))
    assert of_a.range.high == pytest.approx(168 / 179 - 172 / 176)
    assert (of_b.paired, of_b.bound) == (
        False,
        melded_upper(Beta.above(100, 111), Beta.below(105, 109), scale=Scale(2)),
    )


@pytest.mark.parametrize(
    "gate", [{"metric": "selective_risk", "at_most": 0.05}, {"metric": "accuracy", "at_least": 0.95}]
)
def test_a_fresh_test_has_an_80_percent_chance(gate):
    assert assess(of_answers(counts=counts(100, 100, 3), gates=[gate])).gates[0].fresh_test == 694


def test_a_fresh_test_of_f1_is_sized_on_the_share_behind_it():
    cells = Counter({("a", "a"): 45, ("a", "b"): 3, ("b", "a"): 2, ("b", "b"): 100})
    (gate,) = assess(of_classes(cells, [{"metric": "f1", "at_least": 0.92}])).gates
    assert gate.fresh_test == size_to_pass(5 / 50, 1 - 0.92 / 1.08)
