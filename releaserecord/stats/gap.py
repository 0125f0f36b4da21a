"""Melded bounds on the gap between any two of several rates. Pairs that cannot matter are never integrated."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from releaserecord.stats.beta import Array, Beta
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.difference import SHARES, Scale, melded_upper

_CLEARLY = 1e-9
"""A bound must be larger by this to take the lead, so that the last bit of a float never chooses the pair."""


class Gap(NamedTuple):
    """A bound on the rate with the index `higher`, less that with the index `lower`."""

    higher: int
    lower: int
    bound: float


def largest_upper(aboves: Sequence[Beta], belows: Sequence[Beta], scale: Scale = SHARES) -> Gap:
    """The pair with the largest upper bound. Each of two or more rates has its `Beta.above` and its `Beta.below`."""
    first, *others = _ceilings(aboves, belows, 1 - ALPHA, scale)
    widest = first._replace(bound=melded_upper(aboves[first.higher], belows[first.lower], ALPHA, scale))
    for pair in others:
        if pair.bound < widest.bound:
            break
        bound = melded_upper(aboves[pair.higher], belows[pair.lower], ALPHA, scale)
        if bound > widest.bound + _CLEARLY:
            widest = pair._replace(bound=bound)
    return widest


def shown_over(limit: float, aboves: Sequence[Beta], belows: Sequence[Beta], scale: Scale = SHARES) -> Gap | None:
    """A pair whose lower bound is over `limit`, if there is one. Any pair may show it, so they share the 5%."""
    alpha = ALPHA / math.perm(len(aboves), 2)
    for pair in _ceilings(belows, aboves, alpha, scale):
        if pair.bound < limit:
            break
        bound = -melded_upper(aboves[pair.lower], belows[pair.higher], alpha, scale)
        if bound > limit:
            return pair._replace(bound=bound)
    return None


def _ceilings(firsts: Sequence[Beta], seconds: Sequence[Beta], level: float, scale: Scale) -> list[Gap]:
    """The pairs that may have the largest quantile of first − second, each with a ceiling on it, the highest first.

    With chance √level the first is below its top, and independently the second is above its bottom.
    """
    chance = math.sqrt(level)
    highest = _unbeaten(np.array([(beta.a, -beta.b) for beta in firsts]))
    lowest = _unbeaten(np.array([(-beta.a, beta.b) for beta in seconds]))
    tops = {index: scale.value(_quantile(firsts[index], chance)) for index in highest}
    bottoms = {index: scale.value(_quantile(seconds[index], 1 - chance)) for index in lowest}
    pairs = [Gap(high, low, tops[high] - bottoms[low]) for high in highest for low in lowest if high != low]
    return sorted(pairs, key=lambda pair: -round(pair.bound, 9))


def _unbeaten(scores: Array) -> list[int]:
    """The rows that fewer than two others match or beat in both columns. Of equal rows, the earlier wins.

    Every quantile of a Beta rises with a and falls with b. It takes two to rule a rate out, as one may be its partner.
    """
    kept: list[int] = []
    for index in np.lexsort((-scores[:, 1], -scores[:, 0])):
        if np.count_nonzero(scores[kept, 1] >= scores[index, 1]) < 2:
            kept.append(int(index))
    return sorted(kept)


def _quantile(beta: Beta, level: float) -> float:
    if beta.is_constant:
        return beta.nodes.mean()
    return float(betaincinv(beta.a, beta.b, level))
