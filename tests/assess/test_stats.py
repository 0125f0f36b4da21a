"""The statistics against published values and independent libraries."""

import itertools
import json
import math
import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from world import SHARED, needs_shared

from releaserecord.stats import binomial, curve, erlang, significance
from releaserecord.stats.replay import SEED, Replay, start_times
from releaserecord.stats.week import DAY, HOUR, WEEK, Rota


def clopper_pearson(k, n, level):
    return [binomial.lower(k, n, (1 - level) / 2), binomial.upper(k, n, (1 - level) / 2)]


def totals(scores, wrong):
    table = curve.Scores(np.array(scores), np.array(wrong), None)
    levels, answered = table.levels()
    return levels, answered, table.reaching(levels, [False, True])


def areas(scores, wrong):
    return dict(zip(("aurc", "augrc"), curve.areas(list(zip(*totals(scores, wrong)[1:], strict=True))), strict=True))


def erlang_c(servers, load, mean_handle, target):
    waiting = erlang.chance_of_waiting(servers, load)
    return {"p_wait": waiting, "service_level": erlang.share_within(servers, load, mean_handle, target)}


def replay_starts(arrivals, handling, schedule):
    starts = start_times(arrivals, handling, Rota(*zip(*schedule, strict=True)))
    return [start if start < WEEK else None for start in starts]  # our rota repeats weekly; the reference's ends


def cost_upper(n, cost_and_count, alpha):
    return {
        "upper": binomial.cost_upper([(c, sum(k for d, k in cost_and_count if d >= c), n) for c, _ in cost_and_count])
    }


METHODS = {
    "clopper_pearson": clopper_pearson,
    "cp_upper": binomial.upper,
    "cp_lower": binomial.lower,
    "min_n_to_pass": lambda errors, limit, alpha: binomial.fewest(lambda n: binomial.upper(errors, n, alpha) <= limit),
    "rc_areas": areas,
    "fisher_greater": lambda k_slice, n_slice, k_rest, n_rest: significance.fisher_greater(
        k_slice, n_slice, k_rest, n_rest
    ),
    "holm": lambda p: significance.holm(p),
    "mcnemar_exact": significance.mcnemar,
    "erlang_c": erlang_c,
    "queue_replay_starts": replay_starts,
    "cost_upper": cost_upper,
}


@pytest.mark.parametrize(
    ("found", "expected", "tolerance"),
    [
        # Newcombe 1998, Statistics in Medicine 17:857-872 (method 5)
        (lambda: clopper_pearson(15, 148, 0.95), [0.0578, 0.1617], 5e-5),
        # R 4.5.3: binom.test, qbeta and fisher.test
        (lambda: binomial.upper(4, 400), 0.022736693591129842, 1e-12),
        (lambda: binomial.upper(3, 10**7), 7.753654685021901e-07, 1e-12),
        (lambda: cost_upper(1000, [[4, 600], [50, 4], [1000, 0]], 0.05)["upper"], 6.927277927774786, 1e-9),
        (lambda: significance.fisher_greater(150, 1000, 9000, 99000), 1.5295762568595218e-09, 1e-12),
        # Bisection on the regularised beta function; SciPy 1.17.1's own inverse is off in the fourth digit
        (lambda: binomial.upper(999, 10**8), 1.0525768361114326e-05, 1e-13),
        # mpmath 1.4.1, the factorial formula at 40 digits
        (lambda: erlang.share_within(14, 10, 180, 20), 0.8883500191794669, 1e-9),
        (lambda: erlang.chance_of_waiting(20000, 19900), 0.3661854259111549, 1e-9),
        # simpy 4.1.2
        (
            lambda: replay_starts([0, 1, 2, 2, 3, 10, 11, 25], [5, 7, 3, 4, 6, 8, 2, 1], [[0, 2]]),
            [0, 1, 5, 8, 8, 12, 14, 25],
            0,
        ),
    ],
)
def test_reference_values(found, expected, tolerance):
    assert found() == pytest.approx(expected, abs=tolerance)


@needs_shared
@pytest.mark.parametrize("method", METHODS)
def test_public_vectors(method):
    vectors = [v for v in json.loads((SHARED / "vectors.json").read_text())["vectors"] if v["method"] == method]
    assert vectors
    for vector in vectors:
        found, expected = METHODS[method](**vector["inputs"]), vector["expected"]
        expected = {key: expected[key] for key in found} if isinstance(found, dict) else expected
        assert found == pytest.approx(expected, abs=vector["tolerance"])


@pytest.mark.parametrize("seed", range(20))
def test_against_statsmodels_and_scipy(seed):
    draw = random.Random(seed)
    n, m = draw.randint(1, 10 ** draw.randint(1, 5)), draw.randint(1, 3000)
    k = draw.randint(0, n)
    j = min(m, max(0, round(m * k / n) + draw.randint(-30, 30)))
    assert clopper_pearson(k, n, 0.95) == pytest.approx(proportion_confint(k, n, method="beta"), abs=1e-10)
    theirs = stats.fisher_exact([[k, n - k], [j, m - j]], "greater").pvalue
    assert significance.fisher_greater(k, n, j, m) == pytest.approx(theirs, rel=1e-7)
    assert significance.mcnemar(j, m - j) == pytest.approx(their_mcnemar([[0, j], [m - j, 0]]).pvalue, rel=1e-7)
    p_values = [draw.random() ** 4 for _ in range(12)]
    assert significance.holm(p_values) == pytest.approx(list(multipletests(p_values, method="holm")[1]))


def test_areas_match_their_definition_with_ties():
    scores, wrong = [0.9, 0.9, 0.9, 0.7, 0.7, 0.5], [0, 0, 1, 1, 0, 1]
    errors = np.interp(np.arange(1, 7), [0, 3, 5, 6], [0, 1, 2, 3])
    expected = {"aurc": np.mean(errors / np.arange(1, 7)), "augrc": np.trapezoid([0, *errors / 6], dx=1 / 6)}
    assert areas(scores, wrong) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_replay_matches_a_second_by_second_simulation(seed):
    draw = random.Random(seed)
    rota = Rota((0, 20, 45, 60, 90), (*(draw.randint(0, 4) for _ in range(4)), 2))
    arrivals, work = sorted(draw.choices(range(110), k=30)), draw.choices(range(1, 25), k=30)
    starts, ends = [], []
    for now in range(2000):
        staff = rota.reviewers[sum(start <= now for start in rota.starts) - 1]
        while len(starts) < 30 and arrivals[len(starts)] <= now and sum(end > now for end in ends) < staff:
            ends.append(now + work[len(starts)])
            starts.append(now)
    assert list(start_times(arrivals, work, rota)) == starts


def test_replay_agrees_with_erlang_c_under_constant_staffing():
    replayed = Replay((1.0,) * 168, 360, (), staffed_clock=False).run(60, Rota.constant(8))
    assert len(replayed.waits) >= 200_000
    assert replayed.share_within(120) == pytest.approx(erlang.share_within(8, 6, 360, 120), abs=0.015)
    assert replayed.wait_quantile(0.9) == pytest.approx(erlang.wait_quantile(8, 6, 360, 0.9), rel=0.1)


def test_a_replay_draws_the_numbers_of_pythons_own_generator():
    """At one arrival a week the times show the draws, of which every second one is a gap."""
    draw = random.Random(SEED).random
    gaps = [round(-math.log1p(-draw()) * 2**20) / 2**20 for _ in range(200)][::2]
    expected = [tick * WEEK for tick in itertools.accumulate(gaps) if tick >= 1]
    replayed = Replay((1.0,) * 168, 1, (), staffed_clock=False).run(1 / 168, Rota.constant(2))
    assert list(replayed.arrivals[: len(expected)]) == pytest.approx(expected, rel=1e-12)


def test_shifts_overlap_and_wrap_around_the_week():
    rota = Rota.from_shifts([(6 * DAY + 22 * HOUR, 8 * HOUR, 2), (5 * HOUR, 2 * HOUR, 3)])
    assert rota.by_hour()[:8] == [2, 2, 2, 2, 2, 5, 3, 0]
    assert rota.by_hour()[-3:] == [0, 2, 2]
    assert list(rota.staffed_clock(np.array([HOUR, DAY, WEEK + HOUR]))) == [HOUR, 7 * HOUR, 10 * HOUR]
    assert math.isclose(rota.seconds_per_week, 22 * HOUR)
