"""An enriched set carried over to real traffic, worked out by hand with SciPy's Beta quantiles."""

from collections import Counter

import pytest
from counted import DATASET, QUEUE, class_counts, of_classes
from pytest import approx
from scipy.stats import beta

from releaserecord.assess.assessment import assess
from releaserecord.record.figures.reasons import Reason

REAL = 0.02
"""The prevalence. The test has 400 positives and 1,000 others."""
ANSWERED = Counter({("a", "a"): 360, ("a", "b"): 40, ("b", "a"): 12, ("b", "c"): 8, ("b", "b"): 580, ("c", "c"): 400})
ESCALATED = ANSWERED + Counter({("a", ""): 100, ("b", ""): 250})
UNLABELLED = ANSWERED + Counter({("", "a"): 5, ("", "b"): 7})


def upper(k, n, alpha, size=1):
    return beta.ppf(1 - alpha, k / size + 1, (n - k) / size)


def lower(k, n, alpha, size=1):
    return beta.ppf(alpha, k / size, (n - k) / size + 1)


def mixed(of_positives, of_others):
    return REAL * of_positives + (1 - REAL) * of_others


def judged(gate, cells=ANSWERED, prevalence=REAL, **keys):
    keys = {"dataset": DATASET | {"sampling": "enriched", "prevalence": prevalence}} | keys
    return assess(of_classes(cells, [gate], **keys))


@pytest.mark.parametrize(("limit", "status"), [(0.04, "pass"), (0.03, "unproven"), (0.02, "fail")])
def test_the_error_rate_rests_on_two_bounds(limit, status):
    assessment = judged({"metric": "selective_risk", "at_most": limit})
    (gate,), shown = assessment.gates, assessment.evaluations["e"].projected["selective_risk"]
    assert (gate.status, gate.projected) == (status, True)
    assert gate.range == shown.range == approx((mixed(0.1, 0.02),) * 2)
    assert gate.bound == approx(mixed(upper(40, 400, 0.025), upper(20, 1000, 0.025)))
    assert shown.interval == approx([mixed(end(40, 400, 0.0125), end(20, 1000, 0.0125)) for end in (lower, upper)])


def test_with_escalations_it_rests_on_four():
    (gate,) = judged({"metric": "selective_risk", "at_most": 0.05}, ESCALATED).gates
    wrong = mixed(upper(40, 500, 0.0125), upper(20, 1250, 0.0125))
    right = mixed(lower(360, 500, 0.0125), lower(980, 1250, 0.0125))
    assert gate.bound == approx(wrong / (wrong + right))


def test_an_escalation_with_no_label_needs_four_bounds_too():
    (gate,) = judged({"metric": "selective_risk", "at_most": 0.05}, ANSWERED + Counter({("", ""): 10})).gates
    wrong = mixed(upper(40, 400, 0.0125), upper(20, 1000, 0.0125))
    right = mixed(lower(360, 410, 0.0125), lower(980, 1010, 0.0125))
    assert gate.bound == approx(wrong / (wrong + right))


def test_a_missing_label_counts_against_the_release_among_the_positives_and_among_the_others():
    (gate,) = judged({"metric": "precision", "at_least": 0.3}, UNLABELLED).gates

    def precision(caught, false_alarms):
        return mixed(caught, 0) / mixed(caught, false_alarms)

    assert gate.range == approx((precision(360 / 407, 17 / 1005), precision(365 / 405, 12 / 1007)))
    assert gate.bound == approx(precision(lower(360, 407, 0.025), upper(17, 1005, 0.025)))


def test_the_positives_and_the_others_each_count_as_their_own_groups():
    squares = {"recall": [400 * 4] * 2, "false_positive_rate": [1000 * 2] * 2}
    groups = {"count": 600, "squares": {}, "classes": {"a": squares}}
    gate = {"metric": "selective_risk", "at_most": 0.05}
    (result,) = judged(gate, counts=class_counts(ANSWERED) | {"groups": groups}).gates
    assert result.bound == approx(mixed(upper(40, 400, 0.025, size=4), upper(20, 1000, 0.025, size=2)))


@pytest.mark.parametrize(("limit", "status"), [(1, "pass"), (0.5, "unproven"), (0.4, "fail")])
def test_the_cost_is_built_from_each_levels_share_of_real_traffic(limit, status):
    assessment = judged({"metric": "cost_per_request", "at_most": limit})
    (gate,), shown = assessment.gates, assessment.evaluations["e"].cost
    missed, alpha = upper(40, 400, 0.05 / 8), 0.05 / 8  # four levels: 5, 6, 20 and 100
    steps = [(5, upper(20, 1000, alpha)), (1, upper(8, 1000, alpha)), (14, upper(8, 1000, alpha)), (80, 0)]
    assert (gate.status, gate.projected, shown.projected) == (status, True, True)
    assert gate.bound == shown.bound == approx(sum(step * mixed(missed, others) for step, others in steps))
    assert gate.range == shown.per_request == approx((mixed(0.1 * 100, 0.012 * 5 + 0.008 * 20),) * 2)


def test_a_constant_answer_costs_what_it_would_in_real_traffic():
    cost = judged({"metric": "recall", "at_least": 0.5}, UNLABELLED).evaluations["e"].cost
    assert cost.baselines["always_no"] == approx((mixed(100, 20 * 400 / 1012), mixed(100, 20 * 412 / 1012)))


def test_the_queue_gets_the_share_of_real_traffic_that_is_escalated_or_flagged():
    cells = ESCALATED + Counter({("", "a"): 5, ("", "b"): 7, ("", ""): 3})
    queue = judged({"metric": "recall", "at_least": 0.5}, cells, queue=QUEUE, sent_to_people=["a"]).queue
    assert queue.escalations_per_hour == approx(100 * mixed(460 / 507, 262 / 1257))
    assert queue.model.escalations_at_bound == approx(100 * mixed(upper(468, 508, 0.025), upper(270, 1258, 0.025)))


WHOLE = class_counts(ANSWERED)
SLICED = {"slices": {"topic": {"one": class_counts(ANSWERED), "two": class_counts(ANSWERED)}}}
NOT_PROJECTABLE = Reason.NOT_PROJECTABLE


@pytest.mark.parametrize(
    ("gate", "reason"),
    [
        ({"metric": "recall", "at_least": 0.5, "each": "topic"}, None),
        ({"metric": "false_positive_rate", "at_most": 0.5, "each": "topic"}, None),
        ({"metric": "recall", "at_least": 0.5, "class": ["b"]}, None),
        ({"metric": "label_completion", "at_least": 0.5, "each": "topic"}, None),
        ({"metric": "fp", "at_most": 50}, None),
        ({"metric": "false_positive_rate", "at_most": 0.5, "class": ["b"]}, NOT_PROJECTABLE),
        ({"metric": "precision", "at_least": 0.1, "class": ["b"]}, NOT_PROJECTABLE),
        ({"metric": "precision", "at_least": 0.1, "each": "topic"}, NOT_PROJECTABLE),
        ({"metric": "precision", "gap_at_most": 0.5, "each": "topic"}, NOT_PROJECTABLE),
        ({"metric": "precision", "worsens_at_most": 0.5}, NOT_PROJECTABLE),
        ({"metric": "cost_per_request", "at_most": 50, "each": "topic"}, NOT_PROJECTABLE),
        ({"metric": "group_success", "at_least": 0.1}, NOT_PROJECTABLE),
    ],
)
def test_what_depends_on_the_mix_and_cannot_be_projected_is_unproven(gate, reason):
    result = judged(gate, ANSWERED + ANSWERED, baseline={"name": "old", "counts": WHOLE}, **SLICED).gates[0]
    assert (result.status, result.reason) == ("unproven" if reason else "pass", reason)


@pytest.mark.parametrize("metric", ["selective_risk", "cost_per_request"])
def test_nothing_is_projected_without_a_prevalence(metric):
    assessment = judged({"metric": metric, "at_most": 0.9 if metric == "selective_risk" else 50}, prevalence=None)
    assert (assessment.gates[0].status, assessment.gates[0].reason) == ("unproven", Reason.PREVALENCE_UNKNOWN)
    assert assessment.evaluations["e"].projected == {}


@pytest.mark.parametrize(("sampling", "reason"), [("enriched", NOT_PROJECTABLE), ("random", None)])
def test_a_baseline_from_an_enriched_set_concerns_only_the_gates_against_it(sampling, reason):
    gates = [{"metric": "selective_risk", "worsens_at_most": 0.5}, {"metric": "selective_risk", "at_most": 0.5}]
    baseline = {"name": "old", "counts": WHOLE, "sampling": sampling}
    assert [gate.reason for gate in assess(of_classes(ANSWERED, gates, baseline=baseline)).gates] == [reason, None]


def test_only_the_rates_that_depend_on_the_mix_are_projected():
    projected = judged({"metric": "group_success", "at_least": 0.5}).evaluations["e"].projected
    overall = {"coverage", "selective_risk", "accuracy", "success_rate"}
    assert set(projected) == overall | {"precision", "f1", "false_discovery_rate"}


def test_a_check_is_not_projected():
    block = WHOLE | {"checks": {"polite": {"passed": 1400, "failed": 0}}}
    (result,) = judged({"check": "polite", "at_least": 0.5}, counts=block, checks={"polite": {}}).gates
    assert (result.status, result.reason) == ("unproven", NOT_PROJECTABLE)


def test_with_two_classes_an_unlabelled_no_can_be_wrong_only_as_a_miss():
    block = {
        "coverage": {"eligible": 1410, "answered": 1410},
        "label_completion": {"labelled": 1400, "unlabelled": {"b": 10}},
        "support": {"a": 400, "b": 1000},
        "confusion": {"tp": 360, "fn": 40, "fp": 20, "tn": 980},
    }
    (result,) = judged({"metric": "selective_risk", "at_most": 0.05}, classes=["a", "b"], counts=block).gates
    assert result.bound == approx(mixed(upper(50, 410, 0.025), upper(20, 1000, 0.025)))


def test_a_rate_that_nothing_defines_could_be_anything():
    cells = Counter({("a", "b"): 400, ("b", "b"): 1000})
    assert judged({"metric": "recall", "at_least": 0.5}, cells).evaluations["e"].projected["precision"].range == (0, 1)
