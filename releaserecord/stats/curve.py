"""Risk against coverage. A point is the (answered, wrong) totals down to one score, best scores first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

from releaserecord.stats.week import Floats

Integers = NDArray[np.int64]


class Levels(NamedTuple):
    """The distinct scores, best first, and how many requests reach each."""

    scores: Floats
    reached: Integers


class Areas(NamedTuple):
    aurc: float
    augrc: float


@dataclass(frozen=True)
class Scores:
    """A score for each row, signed so that higher is better, with the row's kind and how many it stands for."""

    values: Floats
    kinds: NDArray[np.int32]
    weights: Integers | None

    def levels(self) -> Levels:
        ordered = np.sort(self.values)[::-1]
        is_last_of_tie = np.ones(len(ordered), dtype=bool)
        is_last_of_tie[:-1] = ordered[:-1] != ordered[1:]
        distinct = ordered[is_last_of_tie]
        if self.weights is None:
            return Levels(distinct, np.flatnonzero(is_last_of_tie) + 1)
        return Levels(distinct, self.reaching(distinct))

    def reaching(self, levels: Floats, kinds: Sequence[bool] | None = None) -> Integers:
        """How many requests score each level or better. `kinds` says for each kind of row whether it counts."""
        chosen = slice(None) if kinds is None else np.array(kinds, dtype=bool)[self.kinds]
        values = -self.values[chosen]  # NumPy searches in rising order
        if self.weights is None:
            return np.searchsorted(np.sort(values), -levels, side="right")
        order = np.argsort(values)
        totals = np.concatenate([[0], np.cumsum(self.weights[chosen][order])])
        return np.asarray(totals[np.searchsorted(values[order], -levels, side="right")])


def bands(scores: Scores, is_marked: Sequence[bool], count: int, few: int) -> list[tuple[int, int]]:
    """Up to `count` bands of about equal size, lowest first, each as its requests and those of the marked kinds.

    Equal scores share a band. With no more than `few` distinct scores, each has its own.
    """
    if not len(scores.values):
        return []
    levels, reached = scores.levels()
    lasts = np.arange(len(levels))
    if len(levels) > few:
        twice_the_middle = 2 * (reached[-1] - reached) + np.diff(reached, prepend=0)
        lasts = np.flatnonzero(np.diff(count * twice_the_middle // (2 * reached[-1]), append=-1))
    totals = reached[lasts], scores.reaching(levels[lasts], is_marked)
    requests, marked = (np.diff(total, prepend=0)[::-1].tolist() for total in totals)
    return list(zip(requests, marked, strict=True))


def areas(points: Sequence[tuple[int, int]]) -> Areas:
    """AURC and AUGRC, with errors spread evenly between points."""
    n = points[-1][0]
    aurc = augrc = 0.0
    for (start, wrong_at_start), (end, wrong_at_end) in pairwise([(0, 0), *points]):
        if end <= start:
            continue
        errors = wrong_at_end - wrong_at_start
        slope = errors / (end - start)
        harmonic = float(digamma(end + 1) - digamma(start + 1))  # 1/(start + 1) + … + 1/end
        aurc += errors + (wrong_at_start - slope * start) * harmonic
        augrc += (end - start) * (wrong_at_start + wrong_at_end) / 2
    return Areas(aurc / n, augrc / n**2)


def wrong_at(points: Sequence[tuple[int, int]], answered: float) -> float:
    """The wrong answers among the best `answered`, with errors spread evenly between points."""
    answered_totals, wrong_totals = zip((0, 0), *points, strict=True)
    return float(np.interp(answered, answered_totals, wrong_totals))


def spread(answered: Integers, most: int) -> Integers:
    """Indices of at most `most` points, evenly by coverage, with the first and the last."""
    if len(answered) <= most:
        return np.arange(len(answered))
    return np.unique(np.searchsorted(answered, np.linspace(answered[0], answered[-1], most)))


def rank_candidates(answered: Integers, count: int) -> list[int]:
    """How many of the best distinct scores each of `count` evenly ranked thresholds accepts. Ties stay together."""
    total = int(answered[-1])
    ranks = [(step * total + count - 1) // count for step in range(1, count + 1)]
    return sorted({int(np.searchsorted(answered, rank, side="right")) for rank in ranks} - {0})
