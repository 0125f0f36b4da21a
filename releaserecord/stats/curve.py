"""Risk against coverage. A point is the (answered, wrong) totals down to one score, best scores first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

from releaserecord.stats.week import Floats

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Scores:
    """A score for each row, signed so that higher is better, with the row's kind and how many it stands for."""

    values: Floats
    kinds: NDArray[np.int32]
    weights: Integers | None

    def levels(self) -> tuple[Floats, Integers]:
        """The distinct scores, best first, and how many requests reach each."""
        ordered = np.sort(self.values)[::-1]
        last = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True)) if len(ordered) else np.arange(0)
        distinct = ordered[last]
        return distinct, last + 1 if self.weights is None else self.reaching(distinct)

    def reaching(self, levels: Floats, kinds: Sequence[bool] | None = None) -> Integers:
        """How many requests of the chosen kinds score each level or better."""
        chosen = slice(None) if kinds is None else np.array(kinds, dtype=bool)[self.kinds]
        values = -self.values[chosen]
        if self.weights is None:
            return np.searchsorted(np.sort(values), -levels, side="right")
        order = np.argsort(values)
        totals = np.concatenate([[0], np.cumsum(self.weights[chosen][order])])
        return np.asarray(totals[np.searchsorted(values[order], -levels, side="right")])


def areas(points: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """AURC and AUGRC, with errors spread evenly between points."""
    n = points[-1][0]
    aurc = augrc = 0.0
    for (k0, e0), (k1, e1) in pairwise([(0, 0), *points]):
        if k1 > k0:
            slope = (e1 - e0) / (k1 - k0)
            aurc += (e1 - e0) + (e0 - slope * k0) * float(digamma(k1 + 1) - digamma(k0 + 1))
            augrc += (k1 - k0) * (e0 + e1) / 2
    return aurc / n, augrc / n**2


def wrong_at(points: Sequence[tuple[int, int]], answered: float) -> float:
    return float(np.interp(answered, [0, *(k for k, _ in points)], [0, *(wrong for _, wrong in points)]))


def spread(answered: Integers, most: int) -> Integers:
    """Indices of at most `most` points, evenly by coverage, with the first and the last."""
    if len(answered) <= most:
        return np.arange(len(answered))
    return np.unique(np.searchsorted(answered, np.linspace(answered[0], answered[-1], most)))


def rank_candidates(answered: Integers, count: int) -> list[int]:
    """How many of the best distinct scores each of `count` evenly ranked thresholds accepts. Ties stay together."""
    total = int(answered[-1])
    ranks = [-(-j * total // count) for j in range(1, count + 1)]
    return sorted({int(np.searchsorted(answered, rank, side="right")) for rank in ranks} - {0})
