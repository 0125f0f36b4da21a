"""How often the true macro-F1 is below its lower bound, with independent requests and with groups.

That is the most that a system below its floor can pass. The classifiers are made up. The worst setting of a grid is run
afresh and for longer, as the worst of many is high partly by chance.
"""

import math
import sys
from dataclasses import dataclass
from itertools import product

import numpy as np

from releaserecord.assess.figures.macro import mean_span
from releaserecord.record.counted.groups import GroupSums
from releaserecord.record.metrics import Fraction, Fractions
from releaserecord.record.metrics.of_a_class import F1
from releaserecord.stats.binomial import ALPHA

RUNS, LONGER_RUNS = 100, 2000
random = np.random.default_rng(1)


@dataclass(frozen=True)
class Setting:
    classes: int
    decay: float
    """Each class is this much as common as the one before."""
    error: float
    """The share of all requests that are taken for the next class."""
    size: int
    """Requests, or groups, for each class."""
    groups: str = "none"
    """In a group, all requests have one class and one answer: `ten each`, `uneven`, or `failing run long`."""

    @property
    def shares(self):
        weights = self.decay ** np.arange(self.classes)
        return weights / weights.sum()

    @property
    def truth(self):
        caught = self.shares * (1 - self.error)
        return np.mean(2 * caught / (self.shares + caught + np.roll(self.shares, 1) * self.error))

    def draw(self):
        """Each group's size, label and prediction."""
        count, longer = self.size * self.classes, 4 if self.groups == "failing run long" else 1
        labels = random.choice(self.classes, count, p=self.shares)
        fails = random.random(count) < self.error / (self.error + longer * (1 - self.error))
        sizes = {"none": np.ones(count, int), "ten each": np.full(count, 10)}.get(self.groups)
        if sizes is None:
            sizes = random.geometric(1 / 4, count)
        return np.where(fails, longer * sizes, sizes), labels, (labels + fails) % self.classes

    def bound(self):
        sizes, labels, predictions = self.draw()
        by_class = []
        for name in range(self.classes):
            among = sizes * ((labels == name) | (predictions == name))
            caught = among * (labels == predictions)
            k, n = int(caught.sum()), int(among.sum())
            share = Fraction(k, n)
            if n and self.groups != "none":
                sums = GroupSums(*map(int, (among @ among, caught @ among, caught @ caught, among.max())))
                share = Fraction(k, n, sums.size_squares / n, sums)
            by_class.append(Fractions(share, share, share) if (labels == name).any() else None)
        return mean_span(F1, by_class, ALPHA).bounds.low

    def misses(self, runs):
        """The share of bounds that are over the truth, and how far under it they are on average."""
        bounds = np.array([self.bound() for _ in range(runs)])
        return np.mean(bounds > self.truth), self.truth - bounds.mean()


def simulate(groups):
    """Prints the worst setting, and says whether the bound held."""
    grid = [Setting(*values, groups) for values in product((2, 3, 10), (1, 0.6), (0.03, 0.1, 0.4), (30, 300))]
    worst = max(grid, key=lambda setting: setting.misses(RUNS)[0])
    missed, width = worst.misses(LONGER_RUNS)
    print(f"groups: {groups:17} the worst of {len(grid)} misses {missed:5.1%}, width {width:.3f}   {worst}")
    return missed <= ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / LONGER_RUNS)


held = [simulate(groups) for groups in ("none", "ten each", "uneven", "failing run long")]
sys.exit(not all(held))
