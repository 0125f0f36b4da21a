"""Replays random arrivals through a rota, first come first served.

A record's replay must come out the same years later on another machine. So every draw comes from
`random.Random(SEED).random()`, logarithms are rounded to a fixed grid, and the rest is plain IEEE arithmetic.
"""

import math
import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heapreplace

import numpy as np

from releaserecord.stats.week import HOUR, WEEK, Floats, Rota

SEED = 1
ARRIVALS = 200_000


def start_times(arrivals: Iterable[float], handling: Iterable[float], rota: Rota) -> Iterator[float]:
    """When each review starts. Work in hand finishes past a shift's end, and counts against the next shift's staff."""
    edges = [*rota.starts, WEEK]
    free_at: list[float] = [0.0]  # a heap, with a place for each reviewer at work
    off_duty: list[float] = []
    until = -1.0
    for arrival, work in zip(arrivals, handling, strict=True):
        start = free_at[0]
        if start < arrival:
            start = arrival
        while start >= until:
            now = max(arrival, until)
            week, within = divmod(now, WEEK)
            step = bisect_right(edges, within) - 1
            until = week * WEEK + edges[step + 1] if len(edges) > 2 else math.inf
            if staff := rota.reviewers[step]:
                busy = sorted([end for end in free_at + off_duty if end > now])
                off_duty, free_at = busy[:-staff], [now] * (staff - len(busy)) + busy[-staff:]
                start = free_at[0]
            else:
                start = until
        heapreplace(free_at, start + work)
        yield start


@dataclass(frozen=True)
class Replayed:
    """The arrivals after the warm-up week, and how long each waited on the target's clock."""

    arrivals: Floats
    waits: Floats

    def share_within(self, target: float) -> float:
        return float(np.mean(self.waits <= target))

    def wait_quantile(self, share: float) -> float:
        return float(np.quantile(self.waits, share, method="inverted_cdf"))

    def by_hour(self, target: float) -> list[tuple[float, float] | None]:
        """For each hour of the week with arrivals: the share within the target, and the mean wait."""
        hour = (self.arrivals % WEEK // HOUR).astype(int)
        arrived, met, waited = (np.bincount(hour, weights, 168) for weights in (None, self.waits <= target, self.waits))
        return [(float(m / n), float(w / n)) if n else None for n, m, w in zip(arrived, met, waited, strict=True)]


class Replay:
    """One stream of draws, shared by every run so that runs differ only in traffic and staffing."""

    def __init__(self, profile: Sequence[float], mean: float, quantiles: Sequence[float], staffed_clock: bool) -> None:
        self._edges = np.concatenate([[0.0], np.cumsum(profile)])
        self._edges /= self._edges[-1]
        self._mean, self._quantiles, self._staffed_clock = mean, np.array(quantiles), staffed_clock
        self._random = random.Random(SEED).random
        self._draws = np.empty((0, 2))
        self._ticks = self._handling = np.empty(0)

    def run(self, per_hour: float, rota: Rota) -> Replayed:
        per_week = per_hour * 168
        weeks = 1 + math.ceil(ARRIVALS * 1.01 / per_week)
        self._draw(weeks * per_week)
        part, week = np.modf(self._ticks[: np.searchsorted(self._ticks, weeks * per_week)] / per_week)
        hour = np.searchsorted(self._edges, part, side="right") - 1
        hours = hour + (part - self._edges[hour]) / (self._edges[hour + 1] - self._edges[hour])
        arrivals = week * WEEK + hours * HOUR
        starts = np.fromiter(
            start_times(arrivals.data, self._handling[: len(arrivals)].data, rota), float, len(arrivals)
        )
        warm = np.searchsorted(week, 1)
        arrivals, starts = arrivals[warm:], starts[warm:]
        if self._staffed_clock:
            return Replayed(arrivals, rota.staffed_clock(starts) - rota.staffed_clock(arrivals))
        return Replayed(arrivals, starts - arrivals)

    def _draw(self, expected: float) -> None:
        while not len(self._ticks) or self._ticks[-1] < expected:
            count = max(50_000, int(expected * 1.02) - len(self._ticks))
            fresh = np.fromiter(iter(self._random, None), float, 2 * count).reshape(count, 2)
            self._draws = np.concatenate([self._draws, fresh])
            gaps, lengths = (np.round(-np.log1p(-self._draws) * 2**20) / 2**20).T
            self._ticks = np.cumsum(gaps)
            if len(self._quantiles):
                shape = self._quantiles / (math.fsum(self._quantiles) / len(self._quantiles))
                lengths = shape[(self._draws[:, 1] * len(shape)).astype(int)]
            self._handling = lengths * self._mean
