"""Each sort of advice is followed many times on made-up counts, and settles its gate as often as it claims."""

from collections import Counter

import numpy as np
import pytest
from counted import DATASET, of_answers, of_classes
from scipy.stats import binom
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.report.words.summary import summarise
from releaserecord.stats.allocation import growing_allocation
from releaserecord.stats.judge import Stratum, allocate

TRIES = 60
AS_CLAIMED = binom.ppf(0.002, TRIES, 0.8)
"""Advice with an 80% chance succeeds this often in all but one run of 500."""
JUDGED = DATASET | {"judge": "a made-up model"}


def judge(counted):
    return next(judge_gates("e", SystemResults.of_release(counted.evaluations["e"])))


def passes(followed):
    return sum(judge(followed()).status == "pass" for _ in range(TRIES))


def test_missing_labels_and_fresh_tests_settle_an_error_rate():
    random, advised = np.random.default_rng(1), Counter()
    for _ in range(60):
        labelled, missing = int(random.choice([40, 300, 2000])), int(random.choice([0, 3, 40, 600]))
        limit = float(random.choice([0.03, 0.1, 0.3]))
        wrong = int(labelled * limit * random.uniform(0.3, 0.95))
        size, rate = labelled + missing, wrong / labelled

        def answers(size, wrong, missing=0, limit=limit):
            gates = [{"metric": "selective_risk", "at_most": limit}]
            return of_answers(counts=counts(size, size, wrong, missing), gates=gates)

        gate = judge(answers(size, wrong, missing))
        assert gate.status == "pass" or gate.labels_missing or gate.fresh_test
        if gate.labels_missing:
            advised["labels"] += 1
            found = random.binomial(missing, rate, TRIES)
            assert sum(judge(answers(size, wrong + int(more))).status == "pass" for more in found) >= AS_CLAIMED
        if fresh := gate.fresh_test:
            advised["test"] += 1
            assert fresh >= size
            found = random.binomial(fresh, rate, TRIES)
            assert sum(judge(answers(fresh, int(errors))).status == "pass" for errors in found) >= AS_CLAIMED
    assert min(advised["labels"], advised["test"]) >= 10


LABELLED = Counter({("a", "a"): 110, ("a", "b"): 13, ("b", "a"): 12, ("b", "b"): 865})
SHARES = np.array(list(LABELLED.values())) / LABELLED.total()


def drawn(random, size):
    return Counter(dict(zip(LABELLED, map(int, random.multinomial(size, SHARES)), strict=True)))


@pytest.mark.parametrize("metric", ["recall", "precision", "f1"])
@pytest.mark.parametrize(("limit", "missing"), [(0.5, 1000), (0.83, 3000), (0.87, 30), (0.87, 0)])
def test_they_settle_a_classifiers_rates(metric, limit, missing):
    random, gates = np.random.default_rng(2), [{"metric": metric, "at_least": limit}]
    alarms = round(missing * 0.122)
    gate = judge(of_classes(LABELLED + Counter({("", "a"): alarms, ("", "b"): missing - alarms}), gates))
    assert gate.labels_missing or gate.fresh_test
    if gate.labels_missing:
        assert passes(lambda: of_classes(LABELLED + drawn(random, missing), gates)) >= AS_CLAIMED
    if gate.fresh_test:
        assert gate.fresh_test >= gate.rate.n
        requests = round(LABELLED.total() * gate.fresh_test / gate.rate.n)
        assert passes(lambda: of_classes(drawn(random, requests), gates)) >= AS_CLAIMED


def audited(parts, gates):
    """`parts` is slice → for each verdict, flagged and passed: its answers, those checked, and those found wrong."""

    def block(verdicts):
        (flagged, *of_flagged), (passed, *of_passed) = verdicts.tolist()
        found = zip(("flagged", "passed"), (of_flagged, of_passed), strict=True)
        audit = {verdict: {"answers": n, "wrong": k} for verdict, (n, k) in found}
        return counts(flagged + passed, flagged + passed, flagged) | ({"audit": audit} if parts[..., 1].any() else {})

    slices = {"topic": {"common": block(parts[0]), "rare": block(parts[1])}}
    return of_answers(dataset=JUDGED, counts=block(parts.sum(axis=0)), slices=slices, gates=gates)


def checked_further(random, parts, more, risks):
    """As `sample` draws: from the whole test, within each verdict."""
    strata = [Stratum(*verdict) for verdict in parts.sum(axis=0).tolist()]
    split = allocate(*strata, more) if parts[..., 1].any() else growing_allocation(*(s.answers for s in strata), more)
    after = parts.copy()
    for verdict, size in enumerate(split):
        reached = random.multivariate_hypergeometric(parts[:, verdict, 0] - parts[:, verdict, 1], size)
        after[:, verdict, 1] += reached
        after[:, verdict, 2] += random.binomial(reached, risks[verdict])
    return after


UNCHECKED = np.array([[[135, 0, 0], [4365, 0, 0]], [[15, 0, 0], [485, 0, 0]]])
AGREED = np.array([[[135, 18, 18], [4365, 45, 0]], [[15, 2, 2], [485, 5, 0]]])
OVERTURNED = np.array([[[135, 45, 36], [4365, 450, 9]], [[15, 5, 4], [485, 50, 1]]])
LUCKY = np.array([[[135, 18, 18], [4365, 145, 6]], [[15, 2, 2], [485, 5, 0]]])
"""The rare topic's few checks found none of the errors that the judge misses."""


@pytest.mark.parametrize("where", [{}, {"topic": "rare"}], ids=["whole", "slice"])
@pytest.mark.parametrize(
    ("parts", "risks", "limits"),
    [
        (UNCHECKED, (1, 0), (0.05, 0.09)),
        (UNCHECKED, (1, 0.005), (0.05, 0.09)),
        (AGREED, (1, 0), (0.06, 0.08)),
        (OVERTURNED, (0.8, 0.02), (0.055, 0.09)),
        (LUCKY, (1, 0.04), (0.1, 0.13)),
    ],
    ids=["unchecked", "unchecked and missing some", "agreed", "overturned", "lucky"],
)
def test_more_checks_settle_a_judges_rate(parts, risks, limits, where):
    random = np.random.default_rng(3)
    gates = [{"metric": "selective_risk", "at_most": limits[bool(where)], "where": where}]
    needed = judge(audited(parts, gates)).checks_needed
    assert passes(lambda: audited(checked_further(random, parts, needed, risks), gates)) >= AS_CLAIMED


def test_one_number_of_checks_is_asked_for_and_it_serves_every_gate():
    gates = [{"metric": "selective_risk", "at_most": 0.075} | scope for scope in ({}, {"each": "topic"})]
    assessment = assess(audited(AGREED, gates))
    needs = [gate.checks_needed for gate in assessment.gates]
    summary = summarise(assessment, [])
    assert max(needs) > 5 * needs[0]
    assert f"check {max(needs):,} further answers" in summary.next_step
    [note] = [row.note for row in summary.gates if "have people check" in row.note]
    assert f"check {max(needs):,} more answers" in note


def test_a_fresh_test_in_place_of_a_judge_is_labelled_by_people():
    every_one = np.array([[[4, 4, 4], [86, 86, 0]], [[0, 0, 0], [10, 10, 0]]])
    assessment = assess(audited(every_one, [{"metric": "selective_risk", "at_most": 0.05}]))
    summary = summarise(assessment, [])
    assert "all checked by people" in summary.next_step
    assert "all checked by people" in summary.gates[0].note


def test_a_test_that_lacks_only_labels_is_not_told_to_start_again_with_a_smaller_one():
    unlabelled = Counter({("", "a"): 120, ("", "b"): 880})
    assessment = assess(of_classes(LABELLED + unlabelled, [{"metric": "recall", "at_least": 0.5}]))
    [row] = summarise(assessment, []).gates
    assert (assessment.gates[0].rate.n, assessment.gates[0].fresh_test) == (123, None)
    assert row.note.startswith("To settle it, add the 1,000 missing labels")
