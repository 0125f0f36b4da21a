"""A gate judges its own class, slice and rows, and says which they were. Bounds are compared with SciPy's."""

from collections import Counter

import numpy as np
import pytest
from counted import class_counts, of_answers, of_classes
from pytest import approx
from scipy.stats import beta
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.record.figures.reasons import Reason

ENGLISH = Counter({("a", "a"): 300, ("b", "b"): 180, ("b", "c"): 20, ("c", "c"): 100, ("", "b"): 3, ("", "a"): 1})
GERMAN = Counter({("a", "a"): 300, ("b", "b"): 50, ("b", "c"): 50, ("c", "c"): 100})
"""The positive class, a, is always caught. The class b is not."""


def by_language(gate, **languages):
    languages = languages or {"en": ENGLISH, "de": GERMAN}
    slices = {"language": {name: class_counts(cells) for name, cells in languages.items()}}
    return assess(of_classes(sum(languages.values(), Counter()), [gate], slices=slices)).gates


def test_a_rate_is_that_of_the_gates_class():
    gate = {"metric": "precision", "class": ["a", "b"], "at_least": 0.99, "where": {"language": "en"}, "why": "Policy."}
    of_a, of_b = by_language(gate)
    assert (of_a.of_class, of_a.status, of_a.rate.n, of_a.labels_missing) == ("a", "unproven", 300, 1)
    assert (of_b.of_class, of_b.status, of_b.rate.n, of_b.labels_missing) == ("b", "unproven", 180, None)
    assert of_b.bound == approx(beta.ppf(0.05, 180, 4))
    assert (of_b.where, of_b.why) == ({"language": "en"}, "Policy.")
    assert by_language(gate | {"at_least": 0.98})[1].labels_missing == 3


@pytest.mark.parametrize(("limit", "status"), [(69, "fail"), (70, "unproven"), (71, "pass")])
def test_a_count_is_that_of_the_gates_class(limit, status):
    (result,) = by_language({"metric": "fn", "class": ["b"], "at_most": limit})
    assert (result.status, result.range, result.bound, result.rate.k) == (status, (70, 71), 71, 70)
    assert result.labels_missing == (1 if status == "unproven" else None)
    assert result.rate_bound == approx(beta.ppf(0.95, 72, 230))


@pytest.mark.parametrize(("metric", "limit", "status"), [("recall", 0.2, "fail"), ("f1", 0.25, "unproven")])
def test_a_gap_is_that_of_each_of_the_gates_classes_on_its_metrics_scale(metric, limit, status):
    def scaled(share):
        return 2 * share / (1 + share) if metric == "f1" else share

    of_a, of_b = by_language({"metric": metric, "class": ["a", "b"], "each": "language", "gap_at_most": limit})
    draw = np.random.default_rng(1).beta
    gaps = scaled(draw(184, 20, 10**5)) - scaled(draw(50, 51, 10**5))
    assert (of_a.of_class, of_a.status, of_b.of_class, of_b.status) == ("a", "pass", "b", status)
    assert of_b.bound == approx(np.quantile(gaps, 0.95), abs=2e-3)
    assert (of_b.widest.higher, of_b.widest.higher_rate.k, of_b.widest.lower_rate.k) == ("en", 180, 50)


def test_a_gap_is_unproven_where_a_slice_lacks_the_gates_class():
    gate = {"metric": "recall", "class": ["b"], "each": "language", "gap_at_most": 1}
    (result,) = by_language(gate, en=ENGLISH, nl=Counter({("a", "a"): 50}))
    assert (result.status, result.undefined_in, result.reason) == ("unproven", "nl", Reason.EMPTY)


def test_the_observed_gap_is_between_the_extremes_wherever_they_are_listed():
    wrong = {"a": 20, "b": 22, "c": 5, "d": 50, "e": 21, "f": 23}
    slices = {"topic": {name: counts(100, 100, k) for name, k in wrong.items()}}
    gates = [{"metric": "selective_risk", "each": "topic", "gap_at_most": 0.1}]
    (result,) = assess(of_answers(counts=counts(600, 600, 141), slices=slices, gates=gates)).gates
    assert result.range == approx((0.45, 0.45))


@pytest.mark.parametrize(("eligible", "ineligible", "judged"), [(0, 1, False), (0, 0, True), (1, 1, True)])
def test_only_a_slice_with_nothing_but_ineligible_requests_is_passed_over(eligible, ineligible, judged):
    small = counts(eligible, eligible, eligible)
    small["coverage"]["ineligible"] = ineligible
    whole = counts(500 + eligible, 500 + eligible, eligible)
    gates = [{"metric": "selective_risk", "at_most": 0.05, "each": "topic"}]
    slices = {"topic": {"large": counts(500, 500, 0), "small": small}}
    assessment = assess(of_answers(counts=whole, slices=slices, gates=gates))
    assert (len(assessment.gates), assessment.verdict == "pass") == (1 + judged, not judged)


def test_a_named_slice_is_compared_with_the_same_slice_of_the_baseline():
    def results(in_german):
        slices = {"language": {"de": counts(1000, 1000, in_german), "en": counts(1000, 1000, 400 - in_german)}}
        return {"counts": counts(2000, 2000, 400), "slices": slices}

    gates = [{"metric": "selective_risk", "worsens_at_most": 0.05, "where": {"language": "de"}}]
    (result,) = assess(of_answers(**results(100), baseline={"name": "old", **results(10)}, gates=gates)).gates
    assert (result.status, result.rate.k, result.baseline.k, result.range) == ("fail", 100, 10, approx((0.09, 0.09)))


def test_a_change_is_that_of_the_gates_class():
    before = ENGLISH + Counter({("b", "b"): 800})
    gates = [{"metric": "recall", "class": ["b"], "worsens_at_most": 0.1}]
    (result,) = assess(of_classes(GERMAN, gates, baseline={"name": "old", "counts": class_counts(before)})).gates
    assert (result.status, result.baseline.k, result.baseline.n) == ("fail", 980, 1000)
    assert result.range == approx((980 / 1001 - 0.5, 983 / 1003 - 0.5))


@pytest.mark.parametrize(("known", "status", "reason"), [(0, "pass", None), (16, "fail", Reason.KNOWN_ERRORS)])
def test_errors_outside_a_sample_fail_a_gate_that_the_sample_would_pass(known, status, reason):
    block = counts(500, 500, known, unlabelled=50) | {"sample": counts(200, 200, known // 16)}
    (result,) = assess(of_answers(counts=block, gates=[{"metric": "selective_risk", "at_most": 0.03}])).gates
    assert (result.status, result.reason, result.rate.sampled) == (status, reason, True)
    assert result.bound == approx(beta.ppf(0.95, 1 + known // 16, 200 - known // 16)) and result.bound < 0.03


@pytest.mark.parametrize(("limit", "status"), [(0.97, "pass"), (0.971, "fail")])
def test_label_completion_is_a_fact_with_no_bound(limit, status):
    gates = [{"metric": "label_completion", "at_least": limit}]
    (result,) = assess(of_answers(counts=counts(100, 100, 0, unlabelled=3), gates=gates)).gates
    assert (result.status, result.bound) == (status, 0.97)


@pytest.mark.parametrize(
    "gate",
    [
        {"metric": "selective_risk", "at_most": 1},
        {"metric": "selective_risk", "worsens_at_most": 1},
        {"metric": "wrong", "at_most": 100},
    ],
)
@pytest.mark.parametrize(("answered", "reason"), [(0, Reason.EMPTY), (50, Reason.NO_LABELS)])
def test_no_limit_is_loose_enough_for_an_undefined_rate(gate, answered, reason):
    now, baseline = counts(100, answered, 0, unlabelled=answered), {"name": "old", "counts": counts(100, 100, 5)}
    (result,) = assess(of_answers(counts=now, baseline=baseline, gates=[gate])).gates
    assert (result.status, result.reason, result.rate.value) == ("unproven", reason, None)


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ({"slices": {"topic": {"one": counts(100, 0, 0)}}}, Reason.BASELINE_UNDEFINED),
        ({"slices": {"topic": {"other": counts(100, 0, 0)}}}, Reason.BASELINE_LACKS_FIGURE),
    ],
)
def test_nor_for_a_baseline_that_lacks_the_rate(before, reason):
    now, baseline = counts(100, 100, 0), {"name": "old", "counts": counts(100, 0, 0)} | before
    gates = [{"metric": "selective_risk", "worsens_at_most": 1, "each": "topic"}]
    (result,) = assess(of_answers(counts=now, slices={"topic": {"one": now}}, baseline=baseline, gates=gates)).gates
    assert (result.status, result.reason) == ("unproven", reason)


@pytest.mark.parametrize(("wrong", "status"), [(30, "unproven"), (31, "fail")])
def test_a_change_of_just_its_limit_does_not_fail(wrong, status):
    baseline = {"name": "old", "counts": counts(100, 100, 29)}
    gates = [{"metric": "selective_risk", "worsens_at_most": 0.01}]
    assert assess(of_answers(counts=counts(100, 100, wrong), baseline=baseline, gates=gates)).verdict == status


@pytest.mark.parametrize(("limit", "status", "to_add"), [(9, "pass", None), (3, "unproven", 4), (1, "fail", None)])
def test_only_an_unproven_cost_asks_for_its_missing_labels(limit, status, to_add):
    gates = [{"metric": "cost_per_request", "at_most": limit}]
    (result,) = assess(of_answers(counts=counts(400, 400, 6, unlabelled=4), gates=gates)).gates
    assert (result.status, result.range, result.labels_missing) == (status, approx((1.8, 3)), to_add)
    assert result.bound == approx(120 * beta.ppf(0.975, 11, 390))
