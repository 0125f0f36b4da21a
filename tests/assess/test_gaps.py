"""Gaps between slices."""

import random
from itertools import permutations

import numpy as np
import pytest
from counted import of_answers
from scipy import integrate, optimize, stats

from releaserecord.assess.assessment import assess
from releaserecord.stats.beta import Beta
from releaserecord.stats.difference import Scale, melded_upper
from releaserecord.stats.gap import largest_upper, shown_over


def counts(wrong, labelled, unlabelled=0):
    answers = labelled + unlabelled
    return {
        "coverage": {"eligible": answers, "answered": answers},
        "label_completion": {"labelled": labelled, "unlabelled": unlabelled},
        "wrong": wrong,
        "checks": {"polite": {"passed": labelled - wrong, "failed": wrong, "unlabelled": unlabelled}},
    }


def gap(limit, about=None, **slices):
    """Each slice is its wrong, labelled and unlabelled answers."""
    counted = of_answers(
        counts=counts(*map(sum, zip(*slices.values(), strict=True))),
        slices={"language": {name: counts(*numbers) for name, numbers in slices.items()}},
        checks={"polite": {}},
        gates=[(about or {"metric": "selective_risk"}) | {"each": "language", "gap_at_most": limit}],
    )
    (result,) = assess(counted).gates
    return result


@pytest.mark.parametrize(("limit", "status"), [(0.08, "pass"), (0.05, "unproven"), (0.03, "unproven"), (0.01, "fail")])
def test_only_a_bound_passes_or_fails_a_gap(limit, status):
    result = gap(limit, en=(20, 1000, 0), de=(30, 1000, 0), fr=(60, 1000, 0))
    draw = np.random.default_rng(1).beta
    assert result.bound == pytest.approx(np.quantile(draw(61, 940, 10**6) - draw(20, 981, 10**6), 0.95), abs=1e-4)
    assert result.range == pytest.approx((0.04, 0.04))
    assert (result.status, result.each, result.widest.higher, result.widest.lower) == (status, "language", "fr", "en")


def test_missing_labels_count_against_a_gap_and_cannot_fail_it():
    result = gap(0.05, en=(20, 1000, 0), fr=(20, 800, 200))
    assert (result.status, result.labels_missing) == ("unproven", 200)
    assert result.range == pytest.approx((0, 0.2))


def test_a_gap_needs_two_slices_that_each_have_a_rate():
    assert gap(1, en=(20, 1000, 0)).reason == "one-slice"
    result = gap(1, en=(20, 1000, 0), de=(20, 1000, 0), fr=(0, 0, 5))
    assert (result.status, result.reason, result.undefined_in) == ("unproven", "no-labels", "fr")


def test_a_gap_in_a_check_is_that_in_its_failures():
    slices = {"en": (20, 1000, 3), "fr": (60, 1000, 0)}
    result = gap(0.08, {"check": "polite"}, **slices)
    assert result.bound == pytest.approx(gap(0.08, **slices).bound)
    assert {"metric", "check", "measure"} & set(result.to_json()) == {"check"}


@pytest.mark.parametrize("seed", range(8))
def test_leaving_pairs_out_changes_no_bound(seed):
    draw, scale = random.Random(seed), Scale(1 + seed % 2)
    sizes = [draw.choice([1, 3, 40, 40, 500]) for _ in range(draw.randint(2, 7))]
    rates = [(round(n * draw.choice([0, 0.1, 0.1, 0.5, 1])), n) for n in sizes]
    aboves, belows = [Beta.above(*rate) for rate in rates], [Beta.below(*rate) for rate in rates]
    bounds = [melded_upper(aboves[i], belows[j], scale=scale) for i, j in permutations(range(len(rates)), 2)]
    assert largest_upper(aboves, belows, scale).bound == pytest.approx(max(bounds), abs=1e-8)
    pairs = list(permutations(range(len(rates)), 2))
    shown = -min(melded_upper(aboves[i], belows[j], 0.05 / len(pairs), scale) for i, j in pairs)
    assert shown_over(shown - 1e-6, aboves, belows, scale) is not None
    assert shown_over(shown + 1e-6, aboves, belows, scale) is None


@pytest.mark.parametrize("slices", [2, 5, 200])
def test_the_pairs_share_the_chance_of_a_false_fail(slices):
    higher, lower = stats.beta(120, 881), stats.beta(21, 980)
    grid = np.linspace(0, 0.1, 2001)
    alpha = 0.05 / (slices * (slices - 1))
    shown = optimize.brentq(lambda t: integrate.simpson(lower.pdf(grid) * higher.cdf(grid + t), x=grid) - alpha, 0, 1)
    rates = {"en": (20, 1000, 0), "fr": (120, 1000, 0)} | {f"l{index}": (60, 1000, 0) for index in range(slices - 2)}
    assert [gap(shown + step, **rates).status for step in (-1e-6, 1e-6)] == ["fail", "unproven"]


def test_many_slices_with_one_true_rate_seldom_fail():
    draws = np.random.default_rng(0).binomial(300, 0.1, (100, 40))
    ends = [([Beta.above(k, 300) for k in wrong], [Beta.below(k, 300) for k in wrong]) for wrong in draws]
    assert sum(shown_over(0, *end) is not None for end in ends) <= 5


def test_a_check_has_its_own_missing_labels():
    block = counts(0, 100) | {"checks": {"polite": {"passed": 80, "failed": 0, "unlabelled": 20}}}
    gates = [{"check": "polite", "at_least": 0.9}]
    (result,) = assess(of_answers(counts=block, checks={"polite": {}}, gates=gates)).gates
    assert (result.status, result.labels_missing) == ("unproven", 20)
