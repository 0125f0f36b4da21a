"""Counts read as parts, and the metrics that are made of parts."""

import itertools
import random
from collections import Counter

import pytest
from sklearn import metrics as sk
from world import counts

from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import Terms
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics import METRICS, Fraction, rates_of
from releaserecord.record.metrics.of_a_class import F1, FALSE_POSITIVE_RATE, PRECISION, RECALL
from releaserecord.record.metrics.overall import ACCURACY, COVERAGE, END_TO_END_SUCCESS, PRECISION_AT_K, RISK

ANSWERS = Terms(kind="answers", abstention="never")
CLASSES = Terms(kind="classes", classes=["a", "b", "c"], positive_class="a", abstention="never")


def tally(terms, block):
    return Tally(terms, Counts.model_validate(block))


def of_requests(requests):
    """Each request is (label, prediction), with None for no label and for an escalation."""
    cells = Counter(requests)
    answered = [label for label, prediction in requests if prediction]
    block = {
        "coverage": {"eligible": len(requests), "answered": len(answered)},
        "label_completion": {
            "labelled": len(answered) - answered.count(None),
            "unlabelled": {name: cells[None, name] for name in "abc"},
        },
        "support": Counter(label for label, _ in requests if label),
        "confusion": {actual: {predicted: cells[actual, predicted] for predicted in "abc"} for actual in "abc"},
    }
    return tally(CLASSES, block)


def value(metric, of, of_class=None):
    known = metric.fractions(of, of_class).known
    return metric.value(known.k, known.n)


@pytest.mark.parametrize("name", "abc")
def test_the_parts_of_a_tally_are_those_of_its_requests(name):
    kinds = list(itertools.product(["a", "b", "c", None], repeat=2))
    requests = random.Random(1).choices(kinds, k=500)
    outcomes = [
        Outcome("eligible", "answered" if prediction else "escalated", label=label, prediction=prediction)
        for label, prediction in requests
    ]
    assert of_requests(requests).parts(name) == Counter(outcome.part(name) for outcome in outcomes)


def test_four_counts_are_a_matrix_of_two_classes():
    terms = CLASSES.but(classes=["b", "a"])
    block = counts(10, 10, None) | {"support": {"a": 5, "b": 5}, "confusion": {"tp": 1, "fp": 2, "tn": 3, "fn": 4}}
    expected = {Part.CAUGHT: 1, Part.FALSE_ALARM: 2, Part.OTHER_RIGHT: 3, Part.MISSED: 4}
    assert +tally(terms, block).parts() == expected


@pytest.mark.parametrize("name", "abc")
def test_rates_match_scikit_learn(name):
    draw = random.Random(2)
    truth, guess = draw.choices("abc", k=300), draw.choices("abc", k=300)
    found = of_requests(list(zip(truth, guess, strict=True)))
    theirs = sk.precision_recall_fscore_support(truth, guess, labels=[name], average="macro")[:3]
    assert [value(metric, found, name) for metric in (PRECISION, RECALL, F1)] == pytest.approx(theirs)
    tn, fp, _, _ = sk.multilabel_confusion_matrix(truth, guess, labels=[name]).ravel()
    assert value(FALSE_POSITIVE_RATE, found, name) == pytest.approx(fp / (fp + tn))
    assert value(ACCURACY, found) == pytest.approx(sk.accuracy_score(truth, guess))


def test_f1_needs_a_real_case():
    only_false_alarms = of_requests([("b", "a")])
    assert (PRECISION.is_defined(only_false_alarms), F1.is_defined(only_false_alarms)) == (True, False)


def test_missing_labels_count_each_way():
    known, least, most = RISK.fractions(tally(ANSWERS, counts(100, 40, 3, unlabelled=10)))
    assert (known, least, most) == (Fraction(3, 30), Fraction(3, 40), Fraction(13, 40))


def test_success_counts_reviews_and_every_request():
    block = counts(100, 40, 3, unlabelled=10) | {"review": {"right": 50, "wrong": 4, "unresolved": 6}}
    known, least, most = END_TO_END_SUCCESS.fractions(tally(ANSWERS, block))
    assert (known, least, most) == (Fraction(77, 100), Fraction(77, 100), Fraction(87, 100))


def test_a_ranking_counts_places_but_its_coverage_counts_queries():
    block = {"coverage": {"eligible": 3, "answered": 2}, "label_completion": {"labelled": 4, "unlabelled": 1}}
    ranked = tally(Terms(kind="ranking", k=3, abstention="never"), block | {"relevant": 3})
    assert PRECISION_AT_K.fractions(ranked)[1:] == (Fraction(3, 9, effect=3), Fraction(4, 9, effect=3))
    assert COVERAGE.fractions(ranked).known == Fraction(2, 3)


def test_groups_of_unknown_size_count_as_one_draw():
    grouped = tally(ANSWERS, counts(40, 40, 3) | {"groups": {"count": 10, "squares": {RISK.name: [160, 160]}}})
    assert (RISK.effect(grouped), COVERAGE.effect(grouped)) == (4, 40)


def test_each_metric_knows_its_worse_end():
    interval = Interval(0.1, 0.2)
    assert (RISK.worse_end(interval), RISK.better_end(interval)) == (0.2, 0.1)
    assert (ACCURACY.worse_end(interval), ACCURACY.better_end(interval)) == (0.1, 0.2)


def test_no_part_is_on_both_sides_of_a_rate():
    for kind in ("answers", "classes", "ranking"):
        assert [metric.name for metric in rates_of(kind) if metric.numerator & metric.rest] == []


def test_the_metrics_that_stored_gates_may_name_are_all_there():
    overall = {"coverage", "selective_risk", "accuracy", "label_completion", "end_to_end_success", "precision_at_k"}
    of_a_class = {"precision", "recall", "f1", "miss_rate", "silent_miss_rate"}
    alarms = {"false_discovery_rate", "false_positive_rate"}
    assert overall | of_a_class | alarms | {"wrong", "fp", "fn", "cost_per_request"} <= set(METRICS)
