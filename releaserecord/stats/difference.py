"""Upper bounds on one rate less another: melded for other requests, and paired for the same ones."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from releaserecord.stats.beta import Array, Beta, Nodes
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.groups import INDEPENDENT, Allowance, allowance, with_more
from releaserecord.stats.mean import mean_upper
from releaserecord.stats.quantile import upper_quantile

Numbers = TypeVar("Numbers", float, Array)


class Scale(NamedTuple):
    """The scale of a rate in which each request of the numerator counts `weight` times: 1 for a share, 2 for F1."""

    weight: int = 1

    def value(self, share: Numbers) -> Numbers:
        return self.weight * share / (1 + (self.weight - 1) * share)

    def share(self, value: Numbers) -> Numbers:
        return value / (self.weight - (self.weight - 1) * value)


SHARES = Scale()


@lru_cache(maxsize=4096)  # small slices often have the same counts
def melded_upper(first: Beta, second: Beta, alpha: float = ALPHA, scale: Scale = SHARES) -> float:
    """The melded bound of Fay, Proschan and Brittain (2015) on first − second, after both are put on `scale`.

    `first` is `Beta.above` its counts, and `second` is `Beta.below` its own.
    """
    firsts = Nodes(scale.value(first.nodes.values), first.nodes.weights)
    seconds = Nodes(scale.value(second.nodes.values), second.nodes.weights)
    if first.is_constant and second.is_constant:
        return firsts.mean() - seconds.mean()

    def over_second(t: float) -> float:
        limits = scale.share(np.clip(seconds.values + t, 0, 1))
        return float(seconds.weights @ first.chance_below(limits))

    def over_first(t: float) -> float:
        limits = scale.share(np.clip(firsts.values - t, 0, 1))
        return 1 - float(firsts.weights @ second.chance_below(limits))

    # Over the nodes of the narrower variable, the chance for the wider one changes smoothly.
    chance_below = over_first
    if second.is_constant or seconds.variance() < firsts.variance():
        chance_below = over_second
    mean, variance = firsts.mean() - seconds.mean(), firsts.variance() + seconds.variance()
    return upper_quantile(chance_below, alpha, mean, variance, most=1.0)


class Place(Enum):
    """Where one request is in a rate."""

    NUMERATOR = auto()
    REST = auto()
    """The rest of the denominator."""
    OUTSIDE = auto()


class Pair(NamedTuple):
    """Where one request is in each of two rates."""

    first: Place
    second: Place


Weights = tuple[Mapping[Place, float], Mapping[Place, float]]
"""A request weighs what its place in the first rate does, plus what its place in the second does."""


class PairedGroups(NamedTuple):
    """What is known of the groups that paired requests come in."""

    sum_of_products: Callable[[Weights, Weights], float]
    """The sum over groups of one weighted sum of the group's requests times another."""
    largest: float
    others: Mapping[Pair, float] = {}
    """The requests that are in none of those sums."""


def paired_upper(
    counts: Mapping[Pair, float],
    alpha: float = ALPHA,
    scale: Scale = SHARES,
    groups: PairedGroups | Allowance = INDEPENDENT,
) -> float:
    """A bound on first − second: the observed difference, plus Gaffke's bound on the requests' influence on it.

    Neither denominator may be empty.
    """
    first = _rate([(pair.first, count) for pair, count in counts.items()], scale)
    second = _rate([(pair.second, count) for pair, count in counts.items()], scale)
    influences = [
        (first.influence[pair.first] - second.influence[pair.second], count) for pair, count in counts.items()
    ]
    worst = first.influence[Place.NUMERATOR] - second.influence[Place.REST]
    if isinstance(groups, PairedGroups):
        w = first.influence, {place: -influence for place, influence in second.influence.items()}
        m = dict.fromkeys(Place, 1.0), dict.fromkeys(Place, 0.0)
        sums = groups.sum_of_products(m, m), groups.sum_of_products(w, m), groups.sum_of_products(w, w), groups.largest
        for pair, count in groups.others.items():
            sums = with_more(sums, count, first.influence[pair.first] - second.influence[pair.second])
        squares = sum(count * value**2 for value, count in influences)
        groups = allowance(sums, sum(counts.values()), 0.0, squares, worst)  # influences add up to 0
    return min(1.0, first.value - second.value + mean_upper(influences, worst, alpha, groups))


class _Rate(NamedTuple):
    value: float
    influence: dict[Place, float]
    """How far one more request in each place would move the rate, times the number of requests."""


def _rate(counted: list[tuple[Place, float]], scale: Scale) -> _Rate:
    totals = dict.fromkeys(Place, 0.0)
    for place, count in counted:
        totals[place] += count
    numerator = scale.weight * totals[Place.NUMERATOR]
    denominator = numerator + totals[Place.REST]
    value = numerator / denominator
    mean_denominator = denominator / sum(totals.values())
    influence = {
        Place.NUMERATOR: scale.weight * (1 - value) / mean_denominator,
        Place.REST: -value / mean_denominator,
        Place.OUTSIDE: 0.0,
    }
    return _Rate(value, influence)
