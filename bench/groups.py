"""How often a bound misses the truth when requests come in groups, and how many groups a test needs.

A miss is the most that a system beyond its limit can pass. The groups are made up. Each sort of bound is tried on a
grid, and its worst setting is then run afresh and for longer, as the worst of many is high partly by chance.
"""

import math
import sys
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from releaserecord.assess.figures.audit_groups import AuditGroups
from releaserecord.record.counted.groups import GroupSums
from releaserecord.record.metrics import Fraction
from releaserecord.stats import judge
from releaserecord.stats.binomial import ALPHA, upper
from releaserecord.stats.difference import Pair, PairedGroups, Place, paired_upper
from releaserecord.stats.groups import allowance
from releaserecord.stats.mean import mean_upper
from releaserecord.stats.sample_size import POWER, size_in_groups

MOST_MISSED = 0.08
"""The bounds for groups are approximate, and docs/methods.md says by how much. More than this is a fault."""
random = np.random.default_rng(1)
LENGTHS = {
    "ten each": lambda shape: np.full(shape, 10),
    "uneven": lambda shape: random.geometric(1 / 4, shape),
    "a long tail": lambda shape: np.ceil(random.lognormal(1, 1, shape)).astype(int),
}


@dataclass(frozen=True)
class Traffic:
    lengths: str
    rate: float
    """The share of all requests that are bad."""
    correlation: float = 1
    """Within a group. At 1, a group is bad throughout or not at all."""
    longer: int = 1
    """How many times as long a group that is bad throughout runs."""

    @property
    def share_failing(self):
        """Of the groups, where each is bad throughout or not at all."""
        return self.rate / (self.rate + self.longer * (1 - self.rate))

    def may_go_unseen(self, groups):
        """Whether failing groups run long, and over 5% of tests draw none, and so look like a perfect system's."""
        return self.longer > 1 and (1 - self.share_failing) ** groups > ALPHA

    def draw(self, runs, groups):
        """Each group's size, and its bad requests: a row for each run."""
        sizes = LENGTHS[self.lengths]((runs, groups))
        if self.correlation < 1:
            weight = 1 / self.correlation - 1
            return sizes, random.binomial(sizes, random.beta(weight * self.rate, weight * (1 - self.rate), sizes.shape))
        fails = random.random(sizes.shape) < self.share_failing
        sizes = np.where(fails, self.longer * sizes, sizes)
        return sizes, sizes * fails


def sums_of(counted, sizes):
    """Σm², Σwm, Σw² and the largest m, for each run."""
    return np.stack([(sizes**2).sum(1), (counted * sizes).sum(1), (counted**2).sum(1), sizes.max(1)], 1).tolist()


def fractions_of(counted, sizes):
    runs = zip(counted.sum(1).tolist(), sizes.sum(1).tolist(), sums_of(counted, sizes), strict=True)
    return [Fraction(k, n, sums[0] / max(n, 1), GroupSums(*sums)) for k, n, sums in runs]


def rate_misses(traffic, groups, runs):
    sizes, bad = traffic.draw(runs, groups)
    return [upper(*one.above) < traffic.rate for one in fractions_of(bad, sizes)]


def rate_by_sizes_misses(traffic, groups, runs):
    """For typed counts that give only the squares of the groups' sizes."""
    sizes, bad = traffic.draw(runs, groups)
    return [upper(*Fraction(one.k, one.n, one.effect).above) < traffic.rate for one in fractions_of(bad, sizes)]


def mean_misses(traffic, groups, runs):
    """A bad request has the value 0.9. One in five of the others has 0.25, and the rest 0."""
    sizes, bad = traffic.draw(runs, groups)
    poor = random.binomial(sizes - bad, 0.2)
    truth = 0.9 * traffic.rate + 0.05 * (1 - traffic.rate)
    sums = sums_of(0.9 * bad + 0.25 * poor, sizes)
    for n, n_bad, n_poor, of_run in zip(sizes.sum(1), bad.sum(1), poor.sum(1), sums, strict=True):
        allowed = allowance(of_run, n, 0.9 * n_bad + 0.25 * n_poor, 0.9**2 * n_bad + 0.25**2 * n_poor)
        yield mean_upper([(0, n - n_bad - n_poor), (0.25, n_poor), (0.9, n_bad)], 1, ALPHA, allowed) < truth


def paired_misses(traffic, groups, runs):
    """The release breaks the bad requests. The baseline has 4% of the others wrong, of which it fixes half."""
    sizes, broken = traffic.draw(runs, groups)
    wrong_before = random.binomial(sizes - broken, 0.04)
    fixed = random.binomial(wrong_before, 0.5)
    wrong, right = Place.NUMERATOR, Place.REST
    pairs = [Pair(wrong, right), Pair(right, wrong), Pair(wrong, wrong), Pair(right, right)]
    truth = traffic.rate - 0.02 * (1 - traffic.rate)

    def sum_of_products(cells, *weights):
        one, other = ([first[pair.first] + second[pair.second] for pair in pairs] @ cells for first, second in weights)
        return one @ other

    for cells in np.stack([broken, fixed, wrong_before - fixed, sizes - broken - wrong_before], 1):
        known = PairedGroups(partial(sum_of_products, cells), cells.sum(0).max())
        yield paired_upper(dict(zip(pairs, cells.sum(1), strict=True)), groups=known) < truth


def audit_misses(traffic, groups, share_checked, is_blind_by_group, runs):
    """The judge flags 2% of the right answers, and 60% of the wrong ones: one by one, or a whole group's or none."""
    sizes, bad = traffic.draw(runs, groups)
    caught = bad * (random.random(bad.shape) < 0.6) if is_blind_by_group else random.binomial(bad, 0.6)
    false_alarms = random.binomial(sizes - bad, 0.02)
    cells = caught, false_alarms, bad - caught, sizes - bad - false_alarms
    flagged_wrong, flagged_right, passed_wrong, passed_right = (random.binomial(cell, share_checked) for cell in cells)
    shares = [
        fractions_of(caught + false_alarms, sizes),
        fractions_of(flagged_wrong, flagged_wrong + flagged_right),
        fractions_of(passed_wrong, passed_wrong + passed_right),
        fractions_of(flagged_wrong + passed_wrong, flagged_wrong + flagged_right + passed_wrong + passed_right),
    ]
    for flags, first, second, both in zip(*shares, strict=True):
        strata = judge.Stratum(flags.k, first.n, first.k), judge.Stratum(flags.n - flags.k, second.n, second.k)
        known = AuditGroups(flags, {"flagged": first.sums, "passed": second.sums, "all": both.sums})
        yield judge.upper(*strata, ALPHA, known.allowances(*strata)) < traffic.rate


def worst_of(misses, settings, runs, runs_of_worst):
    """Prints one row, and gives its rate."""
    rates = [np.mean(list(misses(*setting, runs))) for setting in settings]
    worst = settings[np.argmax(rates)]
    rate = np.mean(list(misses(*worst, runs_of_worst)))
    error = math.sqrt(rate * (1 - rate) / runs_of_worst)
    grid = f"{len(settings)} settings of {runs:,} runs, median {np.median(rates):.1%}"
    print(f"{misses.__name__}: {grid}; the worst {rate:.1%} ± {error:.1%} in {runs_of_worst:,}: {worst}", flush=True)
    return rate


def chance_to_pass(traffic, groups, limit, runs=1000):
    sizes, bad = traffic.draw(runs, groups)
    return np.mean([upper(*one.above) <= limit for one in fractions_of(bad, sizes)])


def sizes_needed(traffic, limit=0.05):
    """Prints the groups needed, and how the advice from small tests that saw about the true rate turns out."""
    sizes = (round(100 * 1.1**step, -1) for step in range(60))
    needed = next(size for size in sizes if chance_to_pass(traffic, int(size), limit) >= POWER)
    small = int(needed / 2)
    sizes, bad = traffic.draw(200, small)
    tests = sorted(fractions_of(bad, sizes), key=lambda one: abs(one.k / one.n - traffic.rate))[:10]
    advised = [size_in_groups(traffic.rate, limit, one.k, one.n, one.sums) * small // one.n for one in tests]
    chance = np.mean([chance_to_pass(traffic, size, limit, runs=200) for size in advised])
    print(
        f"{traffic}: needs {needed:,.0f} groups; advised {np.median(advised):,.0f}, which pass {chance:.0%}", flush=True
    )
    return chance


def grid(*choices, unseen=False):
    return [setting for setting in product(*choices) if setting[0].may_go_unseen(setting[1]) == unseen]


WAYS = [(0.02, 1), (0.3, 1), (1, 1), (1, 2), (1, 4)]
"""The correlation, and how much longer a failing group runs."""
EVERY = [Traffic(name, rate, *way) for name, rate, way in product(LENGTHS, (0.02, 0.05, 0.11, 0.3), WAYS)]
SOME = [
    Traffic(name, 0.11, *way) for name, way in product(("ten each", "uneven"), [(0.02, 1), (0.3, 1), (1, 1), (1, 4)])
]
FOR_SIZES = [Traffic("ten each", 0.03, 0.02), Traffic("ten each", 0.03, 0.5)]
FOR_SIZES += [Traffic("uneven", 0.03, 0.5), Traffic("uneven", 0.03, 1, 2)]

if __name__ == "__main__":
    worst_of(rate_by_sizes_misses, grid(EVERY, (50, 200, 1000)), 300, 10_000)
    print("Where over 5% of tests draw no failing group:")
    worst_of(rate_misses, grid(EVERY, (50, 200, 1000), unseen=True), 300, 10_000)
    print("Otherwise:")
    missed = [
        worst_of(rate_misses, grid(EVERY, (50, 200, 1000)), 2000, 20_000),
        worst_of(mean_misses, grid(SOME, (100, 300)), 400, 3000),
        worst_of(paired_misses, grid(SOME, (100, 300)), 400, 3000),
        worst_of(audit_misses, grid(SOME[4:], [300], (0.2, 1), (False, True)), 200, 1500),
    ]
    chances = [sizes_needed(traffic) for traffic in FOR_SIZES]
    sys.exit(int(max(missed) > MOST_MISSED or min(chances) < POWER - 0.03))
