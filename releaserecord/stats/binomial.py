"""Confidence bounds on a share. Counts may be fractional, as effective counts of grouped requests are."""

from collections.abc import Callable, Sequence

from scipy.special import betainc, betaincc, betaincinv

ALPHA = 0.05


def upper(k: float, n: float, alpha: float = ALPHA) -> float:
    """The one-sided Clopper-Pearson upper bound."""
    if k >= n:
        return 1.0
    a, b = k + 1.0, float(n - k)
    return _refine(lambda x: 1 - float(betaincc(a, b, x)) / alpha, float(betaincinv(a, b, 1 - alpha)))


def lower(k: float, n: float, alpha: float = ALPHA) -> float:
    """The one-sided Clopper-Pearson lower bound."""
    if k <= 0:
        return 0.0
    a, b = float(k), n - k + 1.0
    return _refine(lambda x: float(betainc(a, b, x)) / alpha - 1, float(betaincinv(a, b, alpha)))


def _refine(excess: Callable[[float], float], guess: float) -> float:
    """SciPy's inverse drifts for very large n, so its answer is checked, and bisected when it is off."""
    if abs(excess(guess)) < 1e-10:
        return guess
    low, high = 0.0, 1.0
    while high - low > 1e-14 * high and high > 1e-300:
        middle = (low + high) / 2
        if excess(middle) < 0:
            low = middle
        else:
            high = middle
    return (low + high) / 2


def cost_upper(levels: Sequence[tuple[float, float, float]], alpha: float = ALPHA) -> float:
    """Bounds a mean cost. `levels` has each distinct positive cost, rising, and the k of n that cost that or more."""
    steps, below = [], 0.0
    for cost, reaching, n in levels:
        steps.append((cost - below) * upper(reaching, n, alpha / len(levels)))
        below = cost
    return sum(steps)


def fewest(enough: Callable[[int], bool], most: int = 10**9) -> int | None:
    """The smallest n from 1 to `most` for which `enough` holds, given that it holds for every larger n too."""
    low, high = 0, 1
    while not enough(high):
        if high >= most:
            return None
        low, high = high, min(2 * high, most)
    while high - low > 1:
        middle = (low + high) // 2
        if enough(middle):
            high = middle
        else:
            low = middle
    return high
