"""The figures of docs/methods.md, worked out row by row with pandas and SciPy. It imports nothing of the product.

A frame has one row for each request. An empty `prediction` is no answer, and an empty `label` is a missing one. A
`prediction` of `NOT_GIVEN` is a request that only the other system was given.
Bounds with no closed form are simulated, where the product integrates, so they come with a tolerance.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from pytest import approx
from scipy import special, stats

ALPHA = 0.05
DRAWS = 20_000
FEWEST_SEARCHED = 30
NOT_GIVEN = "?"


def size_effect(groups):
    """Σm² / Σm, given each row's group. Tests of significance allow for groups through this."""
    sizes = np.unique(groups, return_counts=True)[1]
    return (sizes**2).sum() / sizes.sum() if len(sizes) else 1.0


def design_effect(values, groups, worst=1, largest=None):
    """The design effect of an upper bound on the rows' mean, and the size of the group that is added at the worst.

    Rows whose group is `NOT_GIVEN` are taken to be with others of the same value, in groups of the largest size.
    """
    groups = np.asarray(groups, str)
    is_known = groups != NOT_GIVEN
    if not is_known.any():
        return 1, 1
    values, numbers = np.asarray(values, float), np.unique(groups[is_known], return_inverse=True)[1]
    largest = largest or np.bincount(numbers).max()
    every = np.append(values, [worst] * largest)
    if np.allclose(every, worst):
        return largest, largest
    mean = every.mean()
    of_groups = (np.bincount(numbers, values[is_known] - mean) ** 2).sum() + (largest * (worst - mean)) ** 2
    for value, count in zip(*np.unique(values[~is_known], return_counts=True), strict=True):
        of_groups += count * min(count, largest) * (value - mean) ** 2
    return np.clip(of_groups / ((every - mean) ** 2).sum(), 1, largest), largest


# Rates


def _shares(label, said, of_class):
    """Metric → the rows in its numerator, and those in its denominator."""
    answered, right = said != "", said == label
    real, alarm = label == of_class, said == of_class
    every = np.ones(len(said), bool)
    return {
        "coverage": (answered, every),
        "selective_risk": (answered & ~right, answered),
        "accuracy": (right, answered),
        "success_rate": (right, every),
        "precision": (real & alarm, alarm),
        "recall": (real & alarm, real),
        "f1": (real & alarm, real | alarm),
        "miss_rate": (real & ~alarm, real),
        "silent_miss_rate": (real & answered & ~alarm, real),
        "false_discovery_rate": (alarm & ~real, alarm),
        "false_positive_rate": (alarm & ~real, ~real),
    }


OF_ANSWERS = ["coverage", "selective_risk", "accuracy"]
OF_A_CLASS = [name for name in _shares(*[np.array([])] * 2, "") if name not in [*OF_ANSWERS, "success_rate"]]
HIGHER_IS_BETTER = {"coverage", "accuracy", "precision", "recall", "f1", "group_success"}


class Share(NamedTuple):
    """Each row's place: 1 in the numerator, -1 in the rest of the denominator, and 0 outside it."""

    places: np.ndarray
    groups: np.ndarray
    weight: int = 1
    """F1 counts a caught case twice."""

    @property
    def k(self):
        return int((self.places == 1).sum())

    @property
    def n(self):
        return int((self.places != 0).sum())

    @property
    def largest(self):
        return np.unique(self.groups[(self.places != 0) & (self.groups.astype(str) != NOT_GIVEN)], return_counts=True)[
            1
        ].max(initial=1)

    @property
    def effect(self):
        return design_effect(self.places[self.places != 0] == 1, self.groups[self.places != 0])[0]

    def turned(self):
        return self._replace(places=-self.places)

    def scaled(self, share):
        return self.weight * share / (1 + (self.weight - 1) * share)

    def value(self, if_empty=None):
        return self.scaled(self.k / self.n) if self.n else if_empty

    def above(self, least_effect=1):
        effect = max(self.effect, least_effect)
        return Beta((self.k + max(self.largest, effect)) / effect, (self.n - self.k) / effect)

    def below(self, least_effect=1):
        return Beta(*reversed(self.turned().above(least_effect)))


class Beta(NamedTuple):
    """The variable whose quantile is a Clopper-Pearson bound. With a shape of 0 it is constant."""

    a: float
    b: float

    def quantile(self, level):
        return special.betaincinv(*self, level) if min(self) > 0 else float(self.a > 0)

    def draws(self, random):
        return random.beta(*self, DRAWS) if min(self) > 0 else np.full(DRAWS, float(self.a > 0))


class Rate(NamedTuple):
    known: Share
    least: Share
    most: Share
    is_defined: bool

    @property
    def range(self):
        return self.least.value(if_empty=0), self.most.value(if_empty=1)

    def bounds(self, alpha):
        low, high = self.least.below().quantile(alpha), self.most.above().quantile(1 - alpha)
        return self.least.scaled(low), self.most.scaled(high)


def rate(rows, metric, of_class="a"):
    """Every label is tried on each row that has none, and every answer on each that was not given.

    The row takes its lowest place, or its highest.
    """
    label, said = rows.label.to_numpy(str), rows.prediction.to_numpy(str)
    guesses = np.where(label == "", [["a"], ["b"], ["c"], ["right"], ["wrong"]], label)
    options = []
    for answer in ("", "a", "b", "c", "right") if NOT_GIVEN in said else ("",):
        shares = _shares(guesses, np.where(said == NOT_GIVEN, answer, said), of_class)
        above, within, _ = np.broadcast_arrays(*shares[metric], guesses)
        options.extend(np.where(above, 1, np.where(within, -1, 0)))
    least, most = np.min(options, axis=0), np.max(options, axis=0)
    groups, weight = np.where(said == NOT_GIVEN, NOT_GIVEN, rows.group.to_numpy(str)), 2 if metric == "f1" else 1
    shares = [Share(places, groups, weight) for places in (np.where(least == most, least, 0), least, most)]
    return Rate(*shares, is_defined=(label == of_class).any() if metric == "f1" else shares[0].n > 0)


def by_check(rows, column):
    """The same requests, in which an answer is right where it passes the check."""
    return rows.assign(
        label=rows[column], prediction=rows.prediction.where(rows.prediction.isin(["", NOT_GIVEN]), "right")
    )


def group_success(rows):
    """A group is as good as its worst request, and counts once."""
    places = np.where((rows.prediction != "") & (rows.label == ""), 0, -1)
    places[(rows.prediction != "") & (rows.prediction == rows.label)] = 1
    worst = pd.Series(places).groupby(rows.group.to_numpy()).min()
    known, names = worst.to_numpy(), worst.index.to_numpy()
    ends = (known, np.where(known == 0, -1, known), np.where(known == 0, 1, known))
    return Rate(*(Share(end, names) for end in ends), is_defined=known.any())


def totals(rows):
    answered, right = rows.prediction != "", rows.prediction == rows.label
    labelled = answered & (rows.label != "")
    masks = {
        "answered": answered,
        "escalated": ~answered,
        "errored": rows.state == "errored",
        "labelled": labelled,
        "unlabelled": answered & ~labelled,
        "right": labelled & right,
        "wrong": labelled & ~right,
    }
    return {"eligible": len(rows)} | {name: int(mask.sum()) for name, mask in masks.items()}


# Simulated bounds


def _upper(draws, alpha):
    """The tolerance is about five standard errors of the simulated quantile."""
    return approx(np.quantile(draws, 1 - alpha), abs=0.1 * draws.std() + 1e-9)


def negated(bound, start=0):
    """`start` less a simulated bound."""
    return approx(start - bound.expected, abs=bound.abs)


def gaffke(values, worst, groups, alpha=ALPHA, largest=None):
    """An upper bound on the mean."""
    effect, added = design_effect(values, groups, worst, largest)
    distinct, counts = np.unique(values, return_counts=True)
    weights = np.random.default_rng(0).dirichlet([*(counts / effect), added / effect], DRAWS)
    return _upper(weights @ [*distinct, worst], alpha)


def melded(first, second, alpha=ALPHA):
    """An upper bound on one share less another, on different requests."""
    random = np.random.default_rng(0)
    return _upper(first.scaled(first.above().draws(random)) - second.scaled(second.below().draws(random)), alpha)


def paired(first, second, alpha=ALPHA):
    """The same, for the same requests in the same order."""

    def influences(share):
        x = share.weight * (share.places == 1)
        a = x + (share.places == -1)
        return (x - share.value() * a) / a.mean(), a.mean()

    (firsts, first_mean), (seconds, second_mean) = influences(first), influences(second)
    worst = first.weight * (1 - first.value()) / first_mean + second.value() / second_mean
    gap = first.value() - second.value()
    groups = np.where(second.groups == NOT_GIVEN, NOT_GIVEN, first.groups)
    return gaffke(gap + firsts - seconds, gap + worst, groups, alpha, max(first.largest, second.largest))


class Audit(NamedTuple):
    """For the answers that the judge does not call right, and for those that it does: all, checked, found wrong."""

    flagged: tuple[int, int, int]
    passed: tuple[int, int, int]
    flags: Share
    found: Share
    """Among the checked answers."""

    @classmethod
    def of(cls, rows):
        answers = rows[rows.prediction != ""]
        strata = []
        for stratum in (answers[answers.label != "right"], answers[answers.label == "right"]):
            checked = stratum[stratum.sampled]
            strata.append((len(stratum), len(checked), int((checked.audit != "right").sum())))
        groups, found = answers.group.to_numpy(), np.where(answers.audit != "right", 1, -1) * answers.sampled.to_numpy()
        return cls(*strata, Share(np.where(answers.label != "right", 1, -1), groups), Share(found, groups))

    def turned(self):
        """Counting the right answers."""
        return Audit(*((size, n, n - k) for size, n, k in self[:2]), self.flags, self.found.turned())

    @property
    def range(self):
        answers = self.flagged[0] + self.passed[0]
        return tuple(sum(size * (k / n if n else end) for size, n, k in self[:2]) / answers for end in (0, 1))

    def upper(self, alpha):
        random = np.random.default_rng(0)
        effect = self.found.effect
        strata = [self.found._replace(places=self.found.places * (self.flags.places == flag)) for flag in (1, -1)]
        first, second = (stratum.above(effect).draws(random) for stratum in strata)
        shares = [side(effect).draws(random) for side in (self.flags.above, self.flags.below)]
        bounds = [_upper(share * first + (1 - share) * second, alpha) for share in shares]
        return max(bounds, key=lambda bound: bound.expected)


# Costs


def cost(rows, prices):
    """The range of the mean cost, and its bound."""
    said = rows.prediction.to_numpy(str)

    def costs(label):
        cases = [said == "", said == label, said == "a", label == "a"]
        choices = [prices["escalation"], 0, prices.get("false_positive", 0), prices.get("false_negative", 0)]
        return np.select(cases, choices, prices["wrong_answer"])

    guesses = ("a", "b", "c") if "false_positive" in prices else ("right", "wrong")
    options = [costs(np.where(rows.label == "", guess, rows.label)) for guess in guesses]
    least, most = np.min(options, axis=0), np.max(options, axis=0)
    levels = sorted({price for name, price in prices.items() if name != "unit"})
    groups = rows.group.to_numpy()
    shares = [Share(np.where(most >= level, 1, -1), groups) for level in levels]
    bounds = [share.above().quantile(1 - ALPHA / len(levels)) for share in shares]
    return (least.mean(), most.mean()), np.diff([0, *levels]) @ bounds


# Findings


def weak_slices(rows, columns):
    """The slices and pairs with more errors than the rest: (column, value) pairs → k, n and the corrected p."""
    rows = rows[rows.prediction != ""]
    effect = size_effect(rows.group.to_numpy())
    rows = rows[rows.label != ""]
    wrong = (rows.prediction != rows.label).to_numpy()
    parts = {(): np.ones(len(rows), bool)}
    for names in (*combinations(columns, 1), *combinations(columns, 2)):
        for values, indices in rows.reset_index().groupby(list(names)):
            parts[tuple(zip(names, values, strict=True))] = np.isin(np.arange(len(rows)), indices.index)

    def p_value(where, within=()):
        part, rest = parts[where], parts[within] & ~parts[where]
        k, n, rest_k, rest_n = (round(mask.sum() / effect) for mask in (wrong & part, part, wrong & rest, rest))
        return stats.fisher_exact([[k, n - k], [rest_k, rest_n - rest_k]], alternative="greater").pvalue

    p_values = {where: p_value(where) for where in parts if where and parts[where].sum() >= FEWEST_SEARCHED}
    ordered = pd.Series(list(p_values.values())).sort_values()
    holm = (ordered * np.arange(len(ordered), 0, -1)).cummax().sort_index()
    significant = {where: p for where, p in zip(p_values, holm, strict=True) if p <= ALPHA}
    pairs = sum(len(where) == 2 for where in significant)
    return {
        where: (int(wrong[parts[where]].sum()), int(parts[where].sum()), approx(p))
        for where, p in significant.items()
        if len(where) == 1 or all(p_value(where, (one,)) <= ALPHA / pairs for one in where)
    }
