"""Gates on a measure's typed values, at their edges. Bounds are compared with SciPy's."""

import pytest
from counted import of_answers
from pytest import approx
from scipy.stats import beta
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.record.figures.reasons import Reason

SECONDS = {"range": [0, 10], "better": "lower"}
FAST = {"percentile": 90, "at_most": 2}
NO_SLOWER = {"worsens_at_most": 1}


def block(values, missing=0, group_size=1):
    """`values` maps a value, or the two ends of a bin, to its number of requests."""
    bins = [[*(value if isinstance(value, tuple) else (value, value)), n] for value, n in values.items()]
    size = sum(values.values()) + missing
    measures = {"m": {"total": sum(least * n for least, _, n in bins), "missing": missing, "bins": bins}}
    squares = {name: [size * group_size] * 2 for name in ("coverage", "selective_risk", "accuracy")}
    groups = {"count": size // group_size, "squares": squares} if group_size > 1 else None
    return counts(size, size, 0) | {"measures": measures, "groups": groups}


def assessed(gate, now, measure=SECONDS, **keys):
    return assess(of_answers(counts=now, measures={"m": measure}, gates=[{"measure": "m", **gate}], **keys))


def judged(gate, now, **keys):
    (result,) = assessed(gate, now, **keys).gates
    return result


@pytest.mark.parametrize(("limit", "status"), [(2.5, "pass"), (1.1, "unproven"), (0.9, "fail")])
def test_a_mean_that_must_be_low_is_bounded_from_above(limit, status):
    result = judged({"at_most": limit}, block({0: 176, 10: 20}, missing=4, group_size=2))
    assert (result.status, result.measure, result.range) == (status, "m", approx((1, 1.2)))
    assert result.bound == approx(10 * beta.ppf(0.95, 13, 88))


def test_a_means_interval_takes_each_value_at_the_far_end_of_its_bin():
    figures = assessed({"at_most": 5}, block({(0, 10): 2, 10: 96}, missing=2, group_size=2)).evaluations["e"]
    assert figures.measures["m"].interval == approx((10 * beta.ppf(0.025, 48, 3), 10))
    assert figures.measures["m"].range == approx((9.6, 9.8))
    low = assessed({"at_most": 5}, block({0: 96, (0, 10): 4})).evaluations["e"]
    assert low.measures["m"].interval == approx((0, 10 * beta.ppf(0.975, 5, 96)))


@pytest.mark.parametrize(("quick", "median", "slowest"), [(49, 2, 3), (50, 1, 3), (92, 1, 3), (93, 1, 2)])
def test_a_percentile_is_the_least_value_that_so_many_reach(quick, median, slowest):
    figures = assessed(FAST, block({1: quick, 2: 2, 3: 98 - quick})).evaluations["e"].measures["m"]
    assert (figures.median, figures.ninety_fifth) == ((median, median), (slowest, slowest))


def test_a_percentile_counts_repeats_as_their_groups():
    result = judged(FAST, block({1: 96, 2: 100, 3: 4}, group_size=4))
    assert (result.status, result.percentile, result.bound) == ("pass", 90, approx(beta.ppf(0.05, 49, 2)))
    assert result.rate.interval == approx((beta.ppf(0.025, 49, 2), beta.ppf(0.975, 50, 1)))


@pytest.mark.parametrize(
    ("values", "missing", "status", "allowed", "to_add"),
    [
        ({1: 89, 3: 11}, 0, "fail", (0.89, 0.89), None),
        ({1: 90, 3: 10}, 0, "unproven", (0.9, 0.9), None),
        ({1: 80, 3: 10}, 10, "unproven", (0.8, 0.9), 10),
        ({1: 80, (1.5, 2.5): 20}, 0, "unproven", (0.8, 1), 20),
        ({1: 92, 3: 7}, 1, "unproven", (0.92, 0.93), None),  # that value could not settle it
        ({1: 92, 3: 2}, 6, "unproven", (0.92, 0.98), 6),
    ],
)
def test_a_value_that_is_missing_or_across_the_limit_could_be_on_either_side(values, missing, status, allowed, to_add):
    result = judged(FAST, block(values, missing))
    assert (result.status, result.range, result.labels_missing) == (status, approx(allowed), to_add)
    assert result.bound == approx(beta.ppf(0.05, values[1], 101 - values[1]))


@pytest.mark.parametrize("gate", [FAST, {"at_most": 10}, NO_SLOWER])
def test_no_values_prove_nothing(gate):
    unmeasured, empty = judged(gate, block({}, missing=100)), judged(gate, counts(100, 100, 0))
    assert (unmeasured.status, unmeasured.reason, unmeasured.labels_missing) == ("unproven", Reason.NO_LABELS, 100)
    assert (empty.status, empty.reason) == ("unproven", Reason.EMPTY)


def baseline(before, differences=None):
    paired = None
    if differences:
        paired = dict.fromkeys(("requests", "fixed", "broken", "newly_escalated", "newly_answered"), 0)
        paired["differences"] = [{"measure": "m", "bins": [[value, value, n] for value, n in differences.items()]}]
    return {"name": "old", "counts": before, "paired": paired}


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        (None, Reason.BASELINE_LACKS_FIGURE),
        (baseline(counts(100, 100, 0)), Reason.BASELINE_LACKS_FIGURE),
        (baseline(block({}, missing=100)), Reason.BASELINE_UNDEFINED),
        (baseline(block({9: 100})), Reason.NOT_PAIRED),
    ],
)
def test_a_mean_is_compared_only_with_the_same_requests_values(before, reason):
    result = judged(NO_SLOWER, block({1: 100}), baseline=before)
    assert (result.status, result.reason) == ("unproven", reason)


@pytest.mark.parametrize(("now_in", "before_in"), [(4, 1), (1, 4)])
def test_a_paired_mean_allows_for_the_larger_groups(now_in, before_in):
    now, before = block({0: 92, 10: 4}, 4, now_in), block({0: 98}, 2, before_in)
    result = judged(NO_SLOWER, now, baseline=baseline(before, {0: 92, 10: 8}))
    assert (result.status, result.range, result.labels_missing) == ("unproven", approx((0.2, 0.8)), 6)
    assert result.bound == approx(10 * beta.ppf(0.95, 3, 23))


def test_a_measure_over_answers_allows_for_the_groups_of_the_answers():
    now = block({0: 100}, group_size=2)
    now["groups"]["squares"]["selective_risk"] = [500, 500]
    bounds = [judged({"at_most": 5}, now, measure=SECONDS | {"over": over}).bound for over in ("requests", "answers")]
    assert bounds == approx(10 * beta.ppf(0.95, 1, [50, 20]))
