"""How often the true AUC is below its lower bound. That is the most that a system under an `at_least` limit can pass.

The scores are made up. With groups, it also shows two simpler bounds: one that counts the groups, and one that counts
their effective number and adds no group.
"""

import math
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy import stats

from releaserecord.assess.figures.auc import RankedPairs
from releaserecord.record.counted.score_order import ClassGroups, GroupSizes, ScoreOrder
from releaserecord.stats.auc import hoeffding_lower, twice_u
from releaserecord.stats.binomial import ALPHA

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
FAR = 50
"""A score that is wrong by so much loses every pair."""
random = np.random.default_rng(1)


def ranked(scores, is_real, groups=None, unlabelled=0):
    _, level = np.unique(-scores, return_inverse=True)
    real, others = (np.bincount(level, side).astype(np.int64) for side in (is_real, ~is_real))
    order = ScoreOrder(positives=int(real.sum()), negatives=int(others.sum()), twice_u=twice_u(real, others))
    if groups is not None:
        sizes = [np.bincount(groups, side) for side in (is_real, ~is_real)]
        order = order.but(groups=ClassGroups(*(GroupSizes(int(one @ one), int(one.max())) for one in sizes)))
    return RankedPairs(order, order.positives, order.negatives, unlabelled)


@cache
def apart(area):
    """How far apart two normal classes are if they have this AUC."""
    return math.sqrt(2) * stats.norm.ppf(area)


def independent(shape, area, positives, negatives):
    """Whether the bound is above the true AUC, in one run."""
    is_real = np.arange(positives + negatives) < positives
    if shape == "normal":
        scores = random.normal(size=len(is_real)) + apart(area) * is_real
    else:  # each real case wins all its pairs or none, which is the worst case for the bound
        scores = np.where(random.random(len(is_real)) < area, 1.0, -1.0) * is_real
    is_known = np.ones(len(scores), bool)
    if shape == "errors unlabelled":
        is_known = (scores >= 0) | (random.random(len(scores)) < 0.5)
    pairs = ranked(scores[is_known], is_real[is_known], unlabelled=int((~is_known).sum()))
    return pairs.value is not None and pairs.lower(ALPHA) > area


SIZES = {
    "equal": lambda count: np.full(count, 4),
    "uneven": lambda count: random.geometric(1 / 4, count),
    "a long tail": lambda count: np.ceil(random.lognormal(0.5, 1.2, count)).astype(int),
}
FAILING = 0.03


@dataclass(frozen=True)
class Traffic:
    sizes: str
    error: str
    """`shared`: a group's scores have one error. `failing`: 3% of groups lose every pair. `long failing`: and those
    are four times as long."""
    classes: str
    """A group has `one` class, or `both`. With `few real`, it has one, and only those of real cases can fail."""
    count: int

    @property
    def longer(self):
        return 4 if self.error == "long failing" else 1

    @property
    def true_area(self):
        if self.error == "shared":
            return 0.9
        sound = (1 - FAILING) / (1 - FAILING + FAILING * self.longer)
        return 0.999 * sound ** (1 if self.classes == "few real" else 2)

    @property
    def may_go_unseen(self):
        """Whether failing groups run long, and over 5% of tests draw none, and so look like a perfect system's."""
        failing = FAILING * (0.3 if self.classes == "few real" else 1)
        return self.longer > 1 and (1 - failing) ** self.count > ALPHA

    def draw(self):
        """Scores, classes and groups."""
        is_real = random.random(self.count) < 0.3
        fails = (random.random(self.count) < FAILING) & (self.error != "shared")
        if self.classes == "few real":
            fails &= is_real
        groups = np.repeat(np.arange(self.count), SIZES[self.sizes](self.count) * np.where(fails, self.longer, 1))
        is_real = random.random(len(groups)) < 0.3 if self.classes == "both" else is_real[groups]
        side = np.where(is_real, 1, -1)
        if self.error == "shared":
            return side * random.normal(size=self.count)[groups] + apart(0.9) * is_real, is_real, groups
        return random.normal(size=len(groups)) + apart(0.999) * is_real - FAR * side * fails[groups], is_real, groups

    def misses(self):
        """In one run: for our bound, for the effective number alone, and for the count of groups."""
        scores, is_real, groups = self.draw()
        pairs = ranked(scores, is_real, groups)
        if pairs.value is None:
            return [False] * 3
        by_class = [np.bincount(groups, side) for side in (is_real, ~is_real)]
        effective = min(one.sum() ** 2 / (one @ one) for one in by_class)
        counted = min(map(np.count_nonzero, by_class))
        bounds = pairs.lower(ALPHA), hoeffding_lower(pairs.value, effective), hoeffding_lower(pairs.value, counted)
        return [bound > self.true_area for bound in bounds]


worst = 0.0
print(f"{'Independent requests':34}{'worst of':>9}{'ours':>8}   ({RUNS:,} runs of each setting)")
for shape in ("normal", "all or nothing", "errors unlabelled"):
    settings = list(product((0.7, 0.9, 0.97), ((30, 30), (30, 600), (100, 600))))
    rate = max(np.mean([independent(shape, area, *size) for _ in range(RUNS)]) for area, size in settings)
    worst = max(worst, rate)
    print(f"  {shape:32}{len(settings):9}{rate:8.1%}", flush=True)

print(f"{'Groups':34}{'worst of':>9}{'ours':>8}{'no group added':>16}{'counting groups':>17}")
rows = defaultdict(list)
for keys in product(SIZES, ("shared", "failing", "long failing"), ("one", "both", "few real"), (20, 50, 100, 350)):
    traffic = Traffic(*keys)
    rows[f"may go unseen, {traffic.sizes}" if traffic.may_go_unseen else traffic.error].append(traffic)
for name, settings in sorted(rows.items()):
    rates = [np.mean([traffic.misses() for _ in range(RUNS)], axis=0) for traffic in settings]
    ours, effective, counted = np.max(rates, axis=0)
    if not settings[0].may_go_unseen:  # no bound can tell such a test from a perfect system's
        worst = max(worst, ours)
    print(f"  {name:32}{len(settings):9}{ours:8.1%}{effective:16.1%}{counted:17.1%}", flush=True)
# Three standard errors, as there are many settings.
sys.exit(bool(worst > ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / RUNS)))
