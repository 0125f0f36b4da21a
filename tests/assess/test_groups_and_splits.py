"""Group success, regression suites, and samples of live traffic."""

from collections import Counter

import pytest
from counted import DATASET, class_counts, of_answers
from scipy.stats import binomtest

from releaserecord.assess.assessment import assess
from releaserecord.record.counted.evaluation import Results

SUCCESS = {"metric": "group_success", "at_least": 0.7}
NO_WORSE = {"metric": "group_success", "worsens_at_most": 0.2}
REGRESSION = DATASET | {"split": "regression"}


def counts(wrong=0, unlabelled=0, escalated=0, **groups):
    """400 requests, in 100 groups if any of their keys is given."""
    block = {
        "coverage": {"eligible": 400, "answered": 400 - escalated},
        "label_completion": {"labelled": 400 - escalated - unlabelled, "unlabelled": unlabelled},
        "wrong": wrong,
    }
    if groups:
        block["groups"] = {"count": 100, "squares": {}, "succeeded": groups["succeeded"], "unlabelled": unlabelled}
    return block


def test_each_group_counts_once_and_missing_labels_count_against():
    (result,) = assess(of_answers(counts=counts(15, 5, succeeded=80), gates=[SUCCESS])).gates
    assert (result.status, result.rate.k, result.rate.n, result.range) == ("pass", 80, 95, (0.8, 0.85))
    assert result.bound == pytest.approx(binomtest(80, 100, alternative="greater").proportion_ci().low)


def test_with_no_groups_it_is_the_share_answered_rightly_and_shown_only_if_gated():
    gated = assess(of_answers(counts=counts(10, escalated=30), gates=[SUCCESS]))
    assert gated.evaluations["e"].metrics["group_success"].value == 0.9
    assert "group_success" not in assess(of_answers(counts=counts(10))).evaluations["e"].metrics


def test_groups_whose_success_was_not_counted_prove_nothing():
    assessment = assess(of_answers(counts=counts(succeeded=None), gates=[SUCCESS]))
    assert assessment.gates[0].status == "unproven"
    assert "group_success" not in assessment.evaluations["e"].metrics


def test_a_baseline_compares_only_if_both_have_groups():
    baseline = {"name": "old", "counts": counts(20, succeeded=80)}
    (alike,) = assess(of_answers(counts=counts(20, succeeded=80), baseline=baseline, gates=[NO_WORSE])).gates
    (unlike,) = assess(of_answers(counts=counts(20), baseline=baseline, gates=[NO_WORSE])).gates
    assert (alike.status, alike.paired) == ("pass", False)
    assert (unlike.status, unlike.reason) == ("unproven", "baseline-lacks-figure")


def test_format_1_has_no_group_success_in_its_slices():
    block = counts(20, succeeded=80)
    results = Results.model_validate({"counts": block, "slices": {"language": {"en": block}}})
    assert results.as_in_format(1).slices["language"]["en"].groups.succeeded is None


@pytest.mark.parametrize(
    ("block", "status"),
    [(counts(), "pass"), (counts(1), "fail"), (counts(escalated=1), "fail"), (counts(unlabelled=1), "unproven")],
)
def test_a_regression_suite_counts_its_cases_and_claims_no_bound(block, status):
    gates = [{"metric": "wrong", "at_most": 0}]
    assessment = assess(of_answers(dataset=REGRESSION, counts=block, costs=None, gates=gates))
    (result,), figures = assessment.gates, assessment.evaluations["e"]
    assert (result.status, result.rate_bound, result.rate.interval, figures.cost) == (status, None, None, None)
    assert {rate.interval for rate in figures.rates.values()} == {None}


def test_an_unanswered_known_case_is_a_miss_or_a_false_alarm_by_its_label():
    cells = Counter({("a", "a"): 9, ("b", "b"): 9, ("a", ""): 2, ("b", ""): 3, ("", ""): 1})
    gates = [{"metric": name, "at_most": 0} for name in ("fn", "fp", "wrong")]
    terms = {"kind": "classes", "classes": ["a", "b", "c"], "positive_class": "a"}
    results = assess(of_answers(dataset=REGRESSION, counts=class_counts(cells), gates=gates, **terms)).gates
    assert [result.range for result in results] == [(2, 3), (3, 4), (6, 6)]


def test_live_traffic_is_judged_as_held_out():
    live = assess(of_answers(counts=counts(3), dataset=DATASET | {"split": "production"}))
    assert live.gates == assess(of_answers(counts=counts(3))).gates
