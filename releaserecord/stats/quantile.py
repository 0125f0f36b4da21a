"""Finds a quantile from a distribution function."""

import math
from collections.abc import Callable

from scipy.special import ndtri

_CLOSE_ENOUGH = 1e-11
"""In normal scores. Stored figures are compared to 1e-9."""
_MOST_STEPS = 100


def quantile(chance_below: Callable[[float], float], level: float, low: float, high: float) -> float:
    """The t at which `chance_below(t)` reaches `level`. It must lie between `low` and `high`.

    This is the Illinois method, on normal scores: there most distributions are nearly straight, so it takes few steps.
    """

    def excess(t: float) -> float:
        chance = min(max(chance_below(t), 1e-12), 1 - 1e-12)
        return float(ndtri(chance) - ndtri(level))

    kept, kept_excess = low, excess(low)
    if kept_excess >= 0:
        return low
    latest, latest_excess = high, excess(high)
    if latest_excess <= 0:
        return high
    for _ in range(_MOST_STEPS):
        t = latest - latest_excess * (latest - kept) / (latest_excess - kept_excess)
        t_excess = excess(t)
        if abs(t_excess) < _CLOSE_ENOUGH or abs(latest - kept) <= 4 * math.ulp(t):
            return t
        if t_excess * latest_excess < 0:
            kept, kept_excess = latest, latest_excess
        else:
            kept_excess /= 2
        latest, latest_excess = t, t_excess
    return max(kept, latest)


def upper_quantile(
    chance_below: Callable[[float], float], alpha: float, mean: float, variance: float, most: float
) -> float:
    """The t that a variable exceeds with chance `alpha`. `most` is the largest value that it can take."""
    # By Cantelli's inequality, the quantile of any distribution is between these two.
    odds = (1 - alpha) / alpha
    low = mean - math.sqrt(variance / odds)
    high = mean + math.sqrt(variance * odds)
    return quantile(chance_below, 1 - alpha, low, min(high, most))
