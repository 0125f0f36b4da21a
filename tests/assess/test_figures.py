"""The figures that no gate reads, worked out by hand: constant answers, the curve, and the baseline beside it."""

from collections import Counter

import pytest
from counted import class_counts, of_answers, of_classes
from pytest import approx
from scipy.stats import beta
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.record.figures.reasons import Reason

CELLS = Counter({("a", "a"): 450, ("a", "b"): 50, ("b", "a"): 30, ("b", "b"): 170, ("c", "b"): 20, ("c", "c"): 260})
CELLS += Counter({("", "a"): 5, ("", ""): 15})
"""1,000 requests. A false alarm costs 5, a miss 100, another mistake 20 and an escalation 6."""


def figures(counted):
    return assess(counted).evaluations["e"]


def test_what_a_constant_answer_would_score_and_cost():
    groups = {"count": 500, "squares": {"coverage": [2000, 2000]}, "classes": {"a": {"recall": [2575, 2525]}}}
    found = figures(of_classes(CELLS, counts=class_counts(CELLS) | {"groups": groups}))
    always_no, majority = found.constants["always_no"], found.constants["majority"]
    assert (always_no.predicts, always_no.accuracy.range, always_no.recall.value) == ("c", (0.28, 0.3), 0)
    assert (majority.predicts, majority.accuracy.range, majority.recall.value) == ("a", (0.5, 0.52), 1)
    assert majority.accuracy.interval.low == approx(beta.ppf(0.025, 250, 251))
    assert majority.recall.interval.low == approx(beta.ppf(0.025, 100, 1))
    assert found.cost.baselines == {
        "always_no": approx((54, 56)),
        "majority": approx((2.4, 2.5)),
        "escalate_all": (6, 6),
    }


def test_the_totals_of_the_positive_class():
    totals = figures(of_classes(CELLS)).counts
    assert (totals.support, totals.tp, totals.fp, totals.fn, totals.tn) == (500, 450, 30, 50, 450)


def test_an_average_leaves_out_a_class_with_no_case_and_needs_one_that_has():
    macro = figures(of_classes(Counter({("a", "a"): 8, ("a", "c"): 2, ("b", "b"): 5}))).metrics["macro_f1"]
    assert (macro.value, macro.without) == (approx((16 / 18 + 1) / 2), ["c"])
    unlabelled = figures(of_classes(Counter({("", "a"): 8}))).metrics
    assert {(unlabelled[name].value, unlabelled[name].reason) for name in ("macro_f1", "micro_f1")} == {
        (None, Reason.NO_LABELS)
    }


def test_each_point_of_the_curve_has_its_cost_and_its_risk():
    points = [
        {"threshold": 0.9, "answered": 500, "wrong": 10, "unlabelled": 2},
        {"threshold": 0.7, "answered": 800, "wrong": 40, "fp": 10, "fn": 25},
        {"threshold": 0.5, "answered": 985, "wrong": 100},
    ]
    found = figures(of_classes(CELLS, risk_coverage=points))
    as_released = 30 * 5 + 50 * 100 + 20 * 20 + 15 * 6
    totals = [
        (500 * 6 + 10 * 5, 500 * 6 + 12 * 100),
        (200 * 6 + 10 * 5 + 25 * 100 + 5 * 20,) * 2,
        (as_released, as_released + 5 * 5),
    ]
    assert found.cost.curve == [approx((least / 1000, most / 1000)) for least, most in totals]
    assert [(one.point, one.coverage, one.risk.range) for one in found.curve] == [
        (0, 0.5, approx((10 / 500, 12 / 500))),
        (1, 0.8, approx((0.05, 0.05))),
        (2, 0.985, approx((100 / 985, 105 / 985))),
    ]
    assert found.areas.reason == Reason.CURVE_INCOMPLETE


def curve(*points):
    return [{"answered": answered, "wrong": wrong, "unlabelled": missing} for answered, wrong, missing in points]


def compared(now, before, now_curve=(), before_curve=()):
    baseline = {"name": "old", "counts": before, "risk_coverage": curve(*before_curve)}
    return figures(of_answers(counts=now, risk_coverage=curve(*now_curve), baseline=baseline)).baseline


@pytest.mark.parametrize(
    ("reach", "coverage", "risk", "baseline_risk"),
    [(2000, 0.8, (0.05, 0.06), (280 / 1600, 280 / 1600)), (1200, 0.6, (25 / 600, 29 / 600), (200 / 1200, 200 / 1200))],
)
def test_two_curves_are_compared_at_a_coverage_that_both_reach(reach, coverage, risk, baseline_risk):
    now_curve, before_curve = [(800, 40, 8), (400, 10, 0)], [(1000, 160, 0), (reach, 160 + (reach - 1000) // 5, 0)]
    equal = compared(counts(1000, 800, 40, 8), counts(2000, 1000, 160), now_curve, before_curve).equal_coverage
    assert (equal.coverage, equal.risk, equal.baseline_risk) == (coverage, approx(risk), approx(baseline_risk))
    assert compared(counts(1000, 800, 40, 8), counts(2000, 1000, 160), now_curve).equal_coverage is None


def test_and_at_no_more_than_the_release_answers():
    now_curve, before_curve = [(300, 3, 0), (600, 30, 0), (1000, 130, 0)], [(500, 50, 0), (1000, 200, 0)]
    equal = compared(counts(1000, 600, 30), counts(1000, 500, 50), now_curve, before_curve).equal_coverage
    assert (equal.coverage, equal.risk, equal.baseline_risk) == (0.6, (0.05, 0.05), approx((80 / 600, 80 / 600)))


def test_a_curve_with_a_missing_label_has_no_area_and_its_points_allow_for_groups():
    groups = {"count": 250, "squares": {"selective_risk": [2000, 2000]}}
    points = curve((500, 20, 0), (1000, 100, 1))
    found = figures(of_answers(counts=counts(1000, 500, 20) | {"groups": groups}, risk_coverage=points))
    assert (found.areas.aurc, found.areas.reason) == (None, Reason.SOME_UNLABELLED)
    assert found.curve[0].risk.interval.high == approx(beta.ppf(0.975, 6, 120))


@pytest.mark.parametrize("said", ["a", "b"])
def test_one_unlabelled_answer_leaves_recall_anywhere(said):
    recall = figures(of_classes(Counter({("b", "b"): 10, ("", said): 1}))).metrics["recall"]
    assert (recall.value, recall.reason, recall.range) == (None, Reason.NO_LABELS, (0, 1))


@pytest.mark.parametrize(
    ("now", "answers_less"),
    [
        (counts(1000, 700, 7), True),
        (counts(1000, 900, 9), False),
        (counts(1000, 700, 140), False),  # accuracy fell too
        (counts(1000, 900, 7, unlabelled=200), False),  # only the missing labels make the right answers fewer
    ],
)
def test_higher_accuracy_from_answering_less_is_pointed_out(now, answers_less):
    assert compared(now, counts(2000, 1800, 180)).answers_less is answers_less


def test_the_slices_that_moved_most_for_their_size_are_listed_first():
    def results(**wrong):
        sizes = {"large": 10_000, "small": 25, "medium": 400, "still": 100}
        slices = {name: counts(size, size, wrong.get(name, 0)) for name, size in sizes.items()}
        return {"counts": counts(10_525, 10_525, sum(wrong.values())), "slices": {"topic": slices}}

    baseline = {"name": "old", **results(medium=80)}
    moved = figures(of_answers(**results(large=200, small=8, medium=20), baseline=baseline)).baseline.moved
    assert [one.where["topic"] for one in moved] == ["medium", "large", "small"]
    assert (moved[0].before["selective_risk"].k, moved[0].after["selective_risk"].k) == (80, 20)


def test_missing_labels_among_the_lowest_scores_are_a_finding():
    points = curve((1000, 0, 60), (740, 0, 10), (300, 0, 2))
    (finding,) = figures(of_answers(counts=counts(1000, 1000, 0, 60), risk_coverage=points)).label_gaps
    assert (finding.lowest_scores, finding.k, finding.n, finding.rest_k, finding.rest_n) == (True, 50, 260, 10, 740)


def test_a_pair_of_slices_can_escalate_more_than_either_of_its_values():
    escalated = {("de", "free"): 60, ("de", "paid"): 10, ("en", "free"): 10, ("en", "paid"): 10}
    cells = [[*values, 200, 200 - k, 200 - k, 0] for values, k in escalated.items()]
    high, low = counts(400, 330, 0), counts(400, 380, 0)
    slices = {"language": {"de": high, "en": low}, "tier": {"free": high, "paid": low}}
    pairs = [{"dimensions": ["language", "tier"], "cells": cells}]
    found = figures(of_answers(counts=counts(800, 710, 0), slices=slices, pairs=pairs)).coverage_gaps
    assert [(*one.where.values(), one.k) for one in found] == [("de", "free", 60), ("de", 70), ("free", 70)]


def test_a_rankings_cost_is_that_of_a_query_and_each_query_counts_once():
    block = {
        "coverage": {"eligible": 100, "answered": 90},
        "label_completion": {"labelled": 267, "unlabelled": 3},
        "relevant": 240,
    }
    costs = {"unit": "minutes", "wrong_answer": 4, "escalation": 6}
    cost = figures(of_answers(kind="ranking", k=3, counts=block, costs=costs, gates=[])).cost
    assert cost.per_request == approx(((27 * 4 + 10 * 6) / 100, (30 * 4 + 10 * 6) / 100))
    assert cost.bound == approx(6 * beta.ppf(0.975, 21, 80) + 6 * beta.ppf(0.975, 11, 90))


def test_a_cost_that_is_not_declared_is_nothing():
    cost = figures(of_classes(CELLS, costs={"unit": "minutes", "false_negative": 100})).cost
    assert (cost.per_request, cost.bound) == ((5, 5), approx(100 * beta.ppf(0.95, 51, 950)))
