"""Exact tests, and the correction for running many."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betainc


def fisher_greater(k: int, n: int, k_rest: int, n_rest: int) -> float:
    """Fisher's one-sided p that k/n is above k_rest/n_rest.

    The hypergeometric terms are built outwards from the mode by their ratios, which stays accurate for billions.
    """
    total, hits = n + n_rest, k + k_rest
    least, most = max(0, hits - n_rest), min(n, hits)
    if k <= least:
        return 1.0
    mode = (n + 1) * (hits + 1) // (total + 2)
    # Terms further from the mode than 40 standard deviations are too small for a float.
    reach = 200 + int(40 * math.sqrt(n * n_rest * hits * (total - hits) / total**3))
    start = max(least, mode - reach)
    x = np.arange(start, min(most, mode + reach), dtype=float)
    ratios = (hits - x) * (n - x) / ((x + 1) * (n_rest - hits + x + 1))
    below, above = ratios[: mode - start], ratios[mode - start :]
    terms = np.concatenate([np.cumprod(1 / below[::-1])[::-1], [1.0], np.cumprod(above)])
    return min(1.0, float(terms[max(0, k - start) :].sum() / terms.sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p values, in the same order, corrected for their number by Holm's method."""
    adjusted, running = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running = max(running, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = running
    return adjusted


def mcnemar(b: int, c: int) -> float:
    """The exact two-sided p for b changes one way and c the other."""
    if b == c:
        return 1.0
    return min(1.0, 2 * float(betainc(max(b, c), min(b, c) + 1, 0.5)))
