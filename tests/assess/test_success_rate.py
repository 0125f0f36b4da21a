"""The share of all requests that were answered rightly, beside each feature that changes how it is known."""

import random

import numpy as np
import pytest
from pytest import approx
from scipy.stats import beta, binom
from sklearn.metrics import accuracy_score
from world import CLASS_ROWS, ROWS, UNSLICED, E, assessed, counts, edit, figures, refused, sliced

import releaserecord
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.gates import gate_rows

GUARDS = [{"metric": "selective_risk", "at_most": "90%"}, {"metric": "coverage", "at_least": "1%"}]
JUDGED = {E + "dataset.judge": "model-x"}


def floor(limit, base=ROWS, changes=(), **scope):
    gates = [{"metric": "success_rate", "at_least": limit, **scope}, *base["evaluations"]["e"]["gates"]]
    return edit(base, {E + "gates": gates if base is CLASS_ROWS else [gates[0], *GUARDS], **dict(changes)})


def outcomes(**sizes):
    words = [word.replace("blank", "") for word, size in sizes.items() for _ in range(size)]
    return [["id", "outcome"], *enumerate(words)]


def exact_lower(k, n, alpha=0.05):
    return beta.ppf(alpha, k, n - k + 1)


@pytest.mark.parametrize(("limit", "status"), [(0.7, "pass"), (0.75, "unproven"), (0.79, "fail")])
def test_an_unanswered_request_counts_against_it(tmp_path, limit, status):
    gate = assessed(tmp_path, floor(limit), rows=outcomes(right=118, wrong=12, escalated=20)).gates[0]
    assert (gate.status, gate.rate.k, gate.rate.n, gate.bound) == (status, 118, 150, approx(exact_lower(118, 150)))


def test_for_classes_it_is_the_accuracy_of_all_requests_in_each_slice(tmp_path):
    draw = random.Random(1)
    rows = [[n, draw.choice("xy"), draw.choice("abc"), draw.choice(["a", "b", "c", ""])] for n in range(400)]
    bundle = floor(0.1, CLASS_ROWS, sliced("shop"), each="shop")
    found = assessed(tmp_path, bundle, rows=[["id", "shop", "label", "prediction"], *rows])
    for gate in found.gates[:2]:
        _, _, labels, predictions = zip(*(row for row in rows if row[1] == gate.where["shop"]), strict=True)
        assert gate.rate.value == approx(accuracy_score(labels, predictions))


def test_missing_labels_make_a_range_and_are_asked_for(tmp_path):
    gate = assessed(tmp_path, floor(0.75), rows=outcomes(right=780, wrong=20, escalated=50, blank=150)).gates[0]
    assert (gate.rate.n, gate.range, gate.status, gate.labels_missing) == (1000, (0.78, 0.93), "pass", None)
    gate = assessed(tmp_path, floor(0.77), rows=outcomes(right=780, wrong=20, escalated=50, blank=150)).gates[0]
    assert (gate.status, gate.labels_missing) == ("unproven", 150)


def test_it_stands_in_for_neither_required_gate(tmp_path):
    bundle = edit(ROWS, {E + "gates": [{"metric": "success_rate", "at_least": "70%"}]})
    problems = refused(tmp_path, bundle, rows=outcomes(right=118, wrong=12, escalated=20))
    assert {problem.code for problem in problems} == {"no-coverage-gate", "no-error-gate"}


def test_groups_that_are_alike_count_once_each(tmp_path):
    words = ["right"] * 80 + ["wrong"] * 10 + ["escalated"] * 10
    rows = [["group", "id", "outcome"], *([task, n, word] for task, word in enumerate(words) for n in range(5))]
    assert assessed(tmp_path, floor(0.7), rows=rows).gates[0].bound == approx(exact_lower(80, 100))


def test_typed_groups_that_lack_its_sums_use_the_sizes_of_coverage(tmp_path):
    groups = {"count": 100, "squares": {"coverage": [10_000] * 2}, "sums": {"coverage": [[10_000] * 3 + [10]] * 2}}
    bundle = floor(0.7, UNSLICED, {E + "counts": counts(1000, 1000, 200) | {"groups": groups}})
    assert assessed(tmp_path, bundle).gates[0].bound == approx(exact_lower(80, 100))


def sample_of_answers(wrong_outside=0):
    """Of 2,000 requests 400 are escalated, and a quarter of the answers are drawn: 380 right and 20 wrong."""
    rows = [["escalated", 0]] * 400 + [["right", 1]] * 380 + [["wrong", 1]] * 20
    rows += [["wrong", 0]] * wrong_outside + [["", 0]] * (1200 - wrong_outside)
    return [["id", "outcome", "sampled"], *([n, *row] for n, row in enumerate(rows))]


SAMPLED = {E + "dataset.label_sample": "At random."}


@pytest.mark.parametrize(("limit", "status"), [(0.72, "pass"), (0.73, "unproven"), (0.755, "unproven"), (0.77, "fail")])
def test_a_sample_of_the_answers_gives_it_as_coverage_times_accuracy(tmp_path, limit, status):
    found = assessed(tmp_path, floor(limit, changes=SAMPLED), rows=sample_of_answers())
    gate, rate = found.gates[0], found.evaluations["e"].metrics["success_rate"]
    assert (gate.status, gate.bound) == (status, approx(exact_lower(1600, 2000) * exact_lower(380, 400)))
    assert (gate.rate, rate.value) == (rate, approx(0.76))
    assert rate.interval.low == approx(exact_lower(1600, 2000, 0.025) * exact_lower(380, 400, 0.025))
    assert "76.0% (estimated, 400 sampled)" in [str(row.observed) for row in gate_rows(found)]
    if status == "unproven":
        size = gate.fresh_test
        assert binom.sf(binom.isf(0.05, size, limit), size, 0.76) >= 0.79


def test_errors_outside_the_sample_can_fail_it(tmp_path):
    assert assessed(tmp_path, floor(0.72, changes=SAMPLED), rows=sample_of_answers(200)).gates[0].status == "fail"


def audited(flagged=None, passed=None):
    """The judge calls 80 of 1,600 answers wrong. People checked so many of each verdict, and found so many wrong."""
    block = counts(2000, 1600, 80)
    if flagged:
        found = {"flagged": flagged, "passed": passed}
        block["audit"] = {verdict: {"answers": n, "wrong": k} for verdict, (n, k) in found.items()}
    return JUDGED | {E + "counts": block}


@pytest.mark.parametrize(
    ("limit", "audit", "status", "reason"),
    [
        (0.65, (), "unproven", Reason.JUDGE_UNCHECKED),
        (0.8, (), "fail", None),
        (0.65, ((40, 36), (300, 3)), "pass", None),
        (0.65, ((40, 36), (300, 60)), "fail", None),
        (0.65, ((40, 36), (0, 0)), "unproven", Reason.VERDICT_UNCHECKED),
        (0.74, ((40, 36), (300, 3)), "unproven", None),
        (0.739, ((80, 72), (1520, 15)), "pass", None),
    ],
)
def test_only_people_can_pass_it_under_a_judge(tmp_path, limit, audit, status, reason):
    gate = assessed(tmp_path, floor(limit, UNSLICED, audited(*audit))).gates[0]
    assert (gate.status, gate.reason) == (status, reason)


def test_an_audit_corrects_it(tmp_path):
    found = assessed(tmp_path, floor(0.65, UNSLICED, audited((40, 36), (300, 3))))
    rate = found.evaluations["e"].metrics["success_rate"]
    assert (rate.corrected, rate.value) == (True, approx((80 * 0.1 + 1520 * 0.99) / 2000))
    assert figures(releaserecord.check(found.bundle.to_json())) == figures(found)


def test_the_checks_that_it_asks_for_settle_it(tmp_path):
    more = assessed(tmp_path, floor(0.72, UNSLICED, audited((10, 9), (40, 0)))).gates[0].checks_needed
    flagged, passed = 10 + more // 10, 40 + more - more // 10
    assert assessed(tmp_path, floor(0.72, UNSLICED, audited((flagged, flagged), (passed, 0)))).gates[0].status == "pass"


@pytest.mark.parametrize(("requests", "drawn"), [(50, 10), (200, 100), (2000, 60), (300, 150)])
def test_the_product_of_two_bounds_is_over_the_truth_at_most_one_time_in_twenty(requests, drawn):
    answered, right = np.arange(requests + 1), np.arange(drawn + 1)
    bounds = np.nan_to_num(np.outer(exact_lower(answered, requests), exact_lower(right, drawn)))
    for coverage in (0.6, 0.8, 0.95, 0.999):
        for accuracy in np.linspace(0.5, 0.999, 25):
            chances = np.outer(binom.pmf(answered, requests, coverage), binom.pmf(right, drawn, accuracy))
            assert chances[bounds > coverage * accuracy].sum() <= 0.05
