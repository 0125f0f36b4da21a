"""The bound on a judged risk, against SciPy and seeded simulation."""

import numpy as np
import pytest
from scipy.stats import beta

from releaserecord.stats import judge
from releaserecord.stats.judge import Stratum

DRAWS = 400_000


def draw(a, b, random):
    if a == 0 or b == 0:
        return np.full(DRAWS, a / (a + b))
    return random.beta(a, b, DRAWS)


@pytest.mark.parametrize(
    ("flagged", "passed"),
    [
        (Stratum(100, 50, 45), Stratum(1900, 150, 2)),
        (Stratum(100, 100, 100), Stratum(1900, 1900, 0)),
        (Stratum(100, 20, 0), Stratum(100, 20, 20)),
        (Stratum(0), Stratum(500, 100, 0)),
        (Stratum(40), Stratum(960, 300, 1)),
        (Stratum(3, 1, 0), Stratum(5, 2, 1)),
        (Stratum(600, 30, 12), Stratum(400, 300, 0)),
        (Stratum(12.5, 2.5, 2.25), Stratum(80.25, 10.5, 0.25)),
        (Stratum(40_000, 5000, 4500), Stratum(960_000, 20_000, 90)),
    ],
)
def test_the_bound_is_the_quantile_of_the_mixture(flagged, passed):
    random = np.random.default_rng(1)
    first, second = (draw(one.wrong + 1, one.checked - one.wrong, random) for one in (flagged, passed))
    shares = draw(flagged.answers + 1, passed.answers, random), draw(flagged.answers, passed.answers + 1, random)
    expected = max(np.quantile(share * first + (1 - share) * second, 0.95) for share in shares)
    assert judge.upper(flagged, passed) == pytest.approx(expected, rel=0.005)


def test_a_judge_that_flags_nothing_leaves_the_audits_own_bounds():
    flagged, passed = Stratum(0), Stratum(10**9, 200, 7)
    assert judge.upper(flagged, passed) == pytest.approx(beta.ppf(0.95, 8, 193), rel=1e-6)
    assert judge.lower(flagged, passed) == pytest.approx(beta.ppf(0.05, 7, 194), rel=1e-6)


def test_with_nothing_checked_any_risk_is_possible():
    assert judge.upper(Stratum(10), Stratum(90)) == pytest.approx(1)
    assert judge.lower(Stratum(10), Stratum(90)) == pytest.approx(0)


@pytest.mark.parametrize(("flagged", "passed", "more"), [(100, 1900, 200), (0, 50, 20), (5, 5, 99), (50, 0, 1)])
def test_an_allocation_uses_every_check_that_it_can(flagged, passed, more):
    allocation = judge.allocate(Stratum(flagged), Stratum(passed), more)
    assert 0 <= allocation.flagged <= flagged
    assert 0 <= allocation.passed <= passed
    assert sum(allocation) == min(more, flagged + passed)


def test_an_allocation_is_close_to_the_best_split():
    def bound(to_flagged):
        rest = 300 - to_flagged
        return judge.upper(Stratum(1000, to_flagged, 0.8 * to_flagged), Stratum(4000, rest, 0.02 * rest))

    chosen = judge.allocate(Stratum(1000), Stratum(4000), 300).flagged
    assert bound(chosen) < min(bound(split) for split in range(10, 300, 20)) + 0.001


def test_the_advised_checks_usually_settle_it():
    random = np.random.default_rng(1)
    flagged, passed = Stratum(300, 20, 16), Stratum(4700, 100, 2)
    more = judge.allocate(flagged, passed, judge.checks_to_pass(flagged, passed, 0.09))
    passes = 0
    for _ in range(100):
        first = Stratum(300, 20 + more.flagged, 16 + random.binomial(more.flagged, 0.8))
        second = Stratum(4700, 100 + more.passed, 2 + random.binomial(more.passed, 0.02))
        passes += judge.upper(first, second) <= 0.09
    assert 70 <= passes < 100


def test_no_audit_helps_a_test_that_is_too_small():
    assert judge.checks_to_pass(Stratum(1), Stratum(29), 0.05) is None
