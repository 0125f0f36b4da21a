"""The area under the ROC curve: the chance that a real case outscores another case, where a tie counts a half."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, rel_entr

from releaserecord.stats.binomial import ALPHA, fewest
from releaserecord.stats.curve import Integers, spread
from releaserecord.stats.groups import Allowance

_POWER = 0.8


def twice_u(positives: Integers, negatives: Integers) -> int:
    """Twice the Mann-Whitney U, from each class's requests at each distinct score, the highest score first."""
    above = np.cumsum(positives) - positives
    return int(np.dot(negatives, 2 * above + positives))


def roc_points(positives: Integers, negatives: Integers, most: int) -> list[tuple[int, int]]:
    """Up to `most` corners of the curve, evenly along it, as the (negatives, positives) that reach a score."""
    across, up = np.cumsum(np.append(0, negatives)), np.cumsum(np.append(0, positives))
    kept = spread(across * up[-1] + up * across[-1], most)
    return list(zip(across[kept].tolist(), up[kept].tolist(), strict=True))


def auc_lower(area: float, classes: Sequence[tuple[int, Allowance]], alpha: float = ALPHA) -> float:
    """A lower bound. `classes` has each class's number of requests, and what it allows for groups.

    Hoeffding's bound already allows for one more draw of the usual size. What the largest group has beyond that is
    added to each class, and loses every pair.
    """
    draws = []
    for requests, groups in classes:
        seen, with_added = groups.below(requests, requests)
        area *= seen / with_added
        draws.append(with_added)
    return hoeffding_lower(area, min(draws), alpha)


def hoeffding_lower(area: float, draws: float, alpha: float = ALPHA) -> float:
    """The least A with draws × KL(area ‖ A) ≤ ln(1 / alpha)."""
    allowed = -math.log(alpha) / draws
    low, high = 0.0, area
    for _ in range(60):
        middle = (low + high) / 2
        if rel_entr(area, middle) + rel_entr(1 - area, 1 - middle) > allowed:
            low = middle
        else:
            high = middle
    return low


def size_for_auc(area: float, limit: float) -> int | None:
    """How many independent requests of each class have at least an 80% chance of showing `limit`, at this area."""
    if area <= limit:
        return None

    def is_enough(draws: int) -> bool:
        largest_deviation = math.sqrt(area * (1 - area) / draws)
        return hoeffding_lower(max(0.0, area - float(ndtri(_POWER)) * largest_deviation), draws) >= limit

    return fewest(is_enough)
