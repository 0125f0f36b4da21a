"""The bounds on means and differences, and the size of a test, against SciPy, Monte Carlo and enumeration."""

import numpy as np
import pytest
from scipy import integrate, stats

from releaserecord.stats.beta import Beta
from releaserecord.stats.difference import Pair, Place, Scale, melded_upper, paired_upper
from releaserecord.stats.mean import mean_upper
from releaserecord.stats.sample_size import size_to_pass

DRAWS = 200_000
NOISE = 4 * (0.05 * 0.95 / DRAWS) ** 0.5
IN, REST, OUT = Place


@pytest.mark.parametrize("n", [1, 2.5, 10, 301, 10**4, 10**6, 10**7])
def test_on_zeros_and_ones_gaffke_is_clopper_pearson(n):
    for k in (0, 0.1, 1, n / 2, n - 1, n - 0.1):
        expected = stats.beta.ppf(0.95, k + 1, n - k) if k < n else 1
        assert mean_upper([(1, k), (0, n - k)], worst=1) == pytest.approx(expected, rel=1e-8)


def test_a_lower_bound_on_ratings():
    assert -mean_upper([(-1, 5), (-2, 10), (-3, 40), (-4, 145), (-5, 200)], worst=-1) == pytest.approx(4.2320, abs=5e-5)


@pytest.mark.parametrize(("distinct", "most"), [(1, 1), (3, 0.5), (5, 20), (9, 10**6), (200, 3)])
def test_gaffke_is_the_quantile_of_a_dirichlet_mean(distinct, most):
    random = np.random.default_rng(distinct)
    values, counts = random.normal(0, 1, distinct), most * random.random(distinct) ** 3
    bound = mean_upper(zip(values, counts, strict=True), worst=50)
    means = random.dirichlet([*counts, 1], DRAWS) @ [*values, 50]
    assert np.mean(means > bound) == pytest.approx(0.05, abs=NOISE)


def test_gaffke_at_the_edges():
    assert mean_upper([], worst=3) == mean_upper([(3, 10), (0, 0)], worst=3) == 3
    with pytest.raises(ValueError, match="above 3"):
        mean_upper([(4, 1)], worst=3)


@pytest.mark.parametrize(
    ("k1", "n1", "k0", "n0"),
    [(5, 2000, 1, 60), (0, 60, 5, 2000), (1, 2, 1, 2), (56, 70, 48, 80), (0, 30, 1, 30), (999, 10**8, 1000, 10**8)],
)
@pytest.mark.parametrize("alpha", [0.05, 0.025])
def test_the_melded_bound_against_quadrature(k1, n1, k0, n0, alpha):
    bound = melded_upper(Beta.above(k1, n1), Beta.below(k0, n0), alpha)
    first, second = stats.beta(k1 + 1, n1 - k1), stats.beta(k0, n0 - k0 + 1)
    x = np.linspace(0, second.isf(1e-10), 20_001)
    assert integrate.simpson(first.sf(x + bound) * second.pdf(x), x=x) == pytest.approx(alpha, abs=2e-4)


@pytest.mark.parametrize("counts", [(0.2, 3.5, 0.1, 20), (19.9, 20, 7.5, 8), (40, 90, 300, 500), (1, 4, 3, 3)])
@pytest.mark.parametrize("weight", [1, 2])
def test_the_melded_bound_of_fractional_counts_and_of_f1(counts, weight):
    k1, n1, k0, n0 = counts
    random = np.random.default_rng(1)
    first, second = random.beta(k1 + 1, n1 - k1, DRAWS), random.beta(k0, n0 - k0 + 1, DRAWS)
    if weight == 2:
        first, second = 2 * first / (1 + first), 2 * second / (1 + second)
    bound = melded_upper(Beta.above(k1, n1), Beta.below(k0, n0), scale=Scale(weight))
    assert np.mean(first - second > bound) == pytest.approx(0.05, abs=NOISE)


def test_the_melded_bound_where_a_rate_is_at_its_end():
    assert melded_upper(Beta.above(3, 50), Beta.below(0, 9)) == pytest.approx(stats.beta.ppf(0.95, 4, 47))
    assert melded_upper(Beta.above(9, 9), Beta.below(3, 50)) == pytest.approx(1 - stats.beta.ppf(0.05, 3, 48))
    assert melded_upper(Beta.above(9, 9), Beta.below(0, 50)) == 1


def test_three_fixed_and_none_broken_of_301():
    bound = paired_upper({Pair(REST, IN): 3, Pair(IN, IN): 70, Pair(REST, REST): 228})
    assert bound == pytest.approx(0.0030, abs=5e-5)


@pytest.mark.parametrize("weight", [1, 2])
def test_the_paired_bound_from_nine_counts(weight):
    counts = np.array([9, 4, 2, 7, 120, 15, 1, 30, 12])
    x, a = np.array([weight, 0, 0]), np.array([weight, 1, 0])
    x1, a1, x0, a0 = np.repeat(x, 3), np.repeat(a, 3), np.tile(x, 3), np.tile(a, 3)
    r1, r0 = counts @ x1 / (counts @ a1), counts @ x0 / (counts @ a0)
    mean1, mean0 = np.average(a1, weights=counts), np.average(a0, weights=counts)
    values = [*((x1 - r1 * a1) / mean1 - (x0 - r0 * a0) / mean0), weight * (1 - r1) / mean1 + r0 / mean0]
    draws = r1 - r0 + np.random.default_rng(1).dirichlet([*counts, 1], DRAWS) @ values
    pairs = [Pair(first, second) for first in Place for second in Place]
    bound = paired_upper(dict(zip(pairs, counts, strict=True)), scale=Scale(weight))
    assert np.mean(draws > bound) == pytest.approx(0.05, abs=NOISE)


@pytest.mark.parametrize("limit", [0.01, 0.05, 0.1, 0.33, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("part", [0, 0.1, 0.35, 0.6, 0.75])
def test_the_size_of_a_test_against_enumeration(limit, part):
    found = size_to_pass(part * limit, limit)
    sizes = np.arange(1, 2 * found + 200)
    allowed = stats.binom.ppf(0.05, sizes, limit)
    allowed -= stats.binom.cdf(allowed, sizes, limit) > 0.05
    too_small = sizes[stats.binom.cdf(allowed, sizes, part * limit) < 0.8]
    assert found == max(too_small, default=0) + 1


def test_the_size_for_a_tiny_margin_is_near_the_normal_approximation():
    spread = stats.norm.ppf(0.95) * (0.05 * 0.95) ** 0.5 + stats.norm.ppf(0.8) * (0.0499 * 0.9501) ** 0.5
    assert size_to_pass(0.0499, 0.05) == pytest.approx((spread / 0.0001) ** 2, rel=0.002)


@pytest.mark.parametrize(
    ("expected", "limit", "size"),
    [(0.03, 0.05, 694), (0, 0.05, 59), (0, 0, None), (0.05, 0.05, None), (0.05 - 1e-12, 0.05, None), (0.5, 1, 1)],
)
def test_known_sizes(expected, limit, size):
    assert size_to_pass(expected, limit) == size
