"""Graded answers against a baseline. All rows are made up."""

import csv
import random

import pytest
from pytest import approx
from scipy.stats import beta, binomtest
from world import PREDICTIONS, RATINGS, RULE, E, assessed, edit, run, save, sliced

NO_WORSE = {"measure": "stars", "worsens_at_most": 0.1}
BEFORE = {E + "baseline": {"name": "before", "rows": "before.csv"}}
COMPARED = edit(
    RATINGS, BEFORE | {E + "abstention": RULE, E + "gates": [NO_WORSE, {"metric": "coverage", "at_least": 0.5}]}
)


def rated(stars, unanswered=(), ids=range(1000)):
    return [["id", "stars", "abstained", "topic"], *([n, stars(n), n in unanswered, "ab"[n % 2]] for n in ids)]


def ones_and_fives(ones):
    return lambda n: 1 if n in ones else 5


def test_the_same_requests_are_compared_one_by_one(tmp_path):
    now, before = rated(lambda n: 5 if n < 300 else 3 if n < 350 else 4), rated(lambda n: 4)
    assessment = assessed(tmp_path, COMPARED, rows=now, before=before)
    found = assessment.evaluations["e"].baseline
    assert (assessment.gates[0].status, assessment.gates[0].paired) == ("pass", True)
    assert (found.paired.fixed, found.paired.broken, found.paired.p) == (300, 50, approx(binomtest(50, 350).pvalue))
    change = found.changes["stars"]
    assert (change.value, change.paired, change.interval) == (approx(0.25), True, approx((0.21, 0.29), abs=0.01))


def test_systems_that_answered_other_requests_are_compared_by_their_own_bounds(tmp_path):
    now = rated(ones_and_fives(range(100, 150)), unanswered=range(100))
    before = rated(ones_and_fives(range(200)), unanswered=range(800, 1000))
    gate = assessed(tmp_path, COMPARED, rows=now, before=before).gates[0]
    assert (gate.status, gate.paired, gate.range.high) == ("pass", False, approx(4 * (50 / 900 - 200 / 800)))
    assert gate.bound == approx(4 * (beta.ppf(0.975, 51, 850) - beta.ppf(0.025, 200, 601)), rel=1e-4)


def test_requests_that_the_release_was_not_given_count_against_it(tmp_path):
    stars = ones_and_fives(range(300))
    now, before = rated(stars, unanswered=[999], ids=range(300, 1000)), rated(stars)
    gate = assessed(tmp_path, COMPARED, rows=now, before=before).gates[0]
    assert (gate.status, gate.reason, gate.range.high) == ("unproven", "other-requests", approx(0, abs=0.01))


def test_typed_counts_can_be_the_baseline_and_can_fail_the_release(tmp_path):
    counts = {
        "coverage": {"eligible": 900, "answered": 900},
        "label_completion": {"labelled": 900, "unlabelled": 0},
        "measures": {"stars": {4: 900}},
    }
    bundle = edit(COMPARED, {E + "baseline": {"name": "before", "counts": counts}})
    statuses = [assessed(tmp_path, bundle, rows=rated(lambda n, s=stars: s)).gates[0].status for stars in (5, 3)]
    assert statuses == ["pass", "fail"]


def test_each_slice_is_compared_and_the_one_that_moved_is_listed(tmp_path):
    bundle = edit(COMPARED, sliced("topic") | {E + "gates.0.each": "topic"})
    assessment = assessed(tmp_path, bundle, rows=rated(lambda n: 4 - n % 2), before=rated(lambda n: 4))
    assert [gate.status for gate in assessment.gates[:2]] == ["pass", "fail"]
    (moved,) = assessment.evaluations["e"].baseline.moved
    assert (moved.where, moved.before["stars"].mean, moved.after["stars"].mean) == ({"topic": "b"}, 4, 3)


@pytest.mark.parametrize(("spread", "words"), [(2, "down from"), (12, "up from")])
def test_a_smaller_error_is_the_gain(tmp_path, spread, words):
    def rows(spread):
        draw = random.Random(spread)
        return [["id", "label", "prediction"], *([n, 50, 50 + draw.gauss(0, spread)] for n in range(800))]

    bundle = save(tmp_path, edit(PREDICTIONS, BEFORE), rows=rows(spread), before=rows(6))
    said = " ".join(run("check", bundle, "--verbose").out.split())
    assert f"on average (mean absolute error), {words} 4." in said
    assert f"That {'gain' if spread == 2 else 'loss'} is more than chance" in said


def test_the_answers_that_changed_are_listed(tmp_path):
    bundle = save(tmp_path, COMPARED, rows=rated(lambda n: {3: 5, 7: 2}.get(n, 4)), before=rated(lambda n: 4))
    run("check", bundle, "--changes", tmp_path / "changes.csv")
    with (tmp_path / "changes.csv").open(encoding="utf-8-sig") as file:
        assert [(row["change"], row["id"]) for row in csv.DictReader(file)] == [("worse", "7"), ("better", "3")]
