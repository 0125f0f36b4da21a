"""Replays random arrivals through a rota, first come first served.

A record's replay must come out the same years later on another machine. So the draws are those of
`random.Random(SEED).random()`, logarithms are rounded to a fixed grid, and the rest is plain IEEE arithmetic.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from heapq import heapreplace
from typing import NamedTuple

import numpy as np

from releaserecord.stats.week import HOUR, HOURS_IN_WEEK, WEEK, Floats, Rota

SEED = 1
ARRIVALS = 200_000
"""The fewest that are measured, after a week of warming up."""
_GRID = 2**20
_BLOCK = 2**18


def start_times(arrivals: Iterable[float], handling: Iterable[float], rota: Rota) -> Iterator[float]:
    """When each review starts. Work in hand finishes past a shift's end, and counts against the next shift's staff."""
    free_at: list[float] = [0.0]  # a heap, with a place for each reviewer at work
    off_duty: list[float] = []  # when the work ends that this shift has no place for
    shift_ends = -1.0
    for arrival, work in zip(arrivals, handling, strict=True):
        start = free_at[0]
        if start < arrival:  # quicker than max(), and this loop is most of a replay's time
            start = arrival
        while start >= shift_ends:
            now = max(arrival, shift_ends)
            staff, shift_ends = _shift_at(now, rota)
            if staff == 0:
                start = shift_ends
                continue
            busy = sorted([end for end in free_at + off_duty if end > now])
            off_duty = busy[:-staff]
            free_at = [now] * (staff - len(busy)) + busy[-staff:]
            start = free_at[0]
        heapreplace(free_at, start + work)
        yield start


def _shift_at(time: float, rota: Rota) -> tuple[int, float]:
    """How many are at work at a time, and until when."""
    if len(rota.starts) == 1:
        return rota.reviewers[0], math.inf
    week, into_week = divmod(time, WEEK)
    following = bisect_right(rota.starts, into_week)
    ends = rota.starts[following] if following < len(rota.starts) else WEEK
    return rota.reviewers[following - 1], week * WEEK + ends


class Waits(NamedTuple):
    share_within: float
    mean: float


@dataclass(frozen=True)
class Replayed:
    """The arrivals after the warm-up week, and how long each waited on the target's clock."""

    arrivals: Floats
    waits: Floats

    def share_within(self, target: float) -> float:
        return float(np.mean(self.waits <= target))

    def wait_quantile(self, share: float) -> float:
        return float(np.quantile(self.waits, share, method="inverted_cdf"))

    def by_hour(self, target: float) -> dict[int, Waits]:
        """The waits in each hour of the week that has arrivals."""
        hours = (self.arrivals % WEEK // HOUR).astype(int)
        arrived = np.bincount(hours)
        met = np.bincount(hours, weights=self.waits <= target)
        waited = np.bincount(hours, weights=self.waits)
        return {
            int(hour): Waits(float(met[hour] / arrived[hour]), float(waited[hour] / arrived[hour]))
            for hour in np.flatnonzero(arrived)
        }


@dataclass(frozen=True)
class _Draws:
    """For each request in turn."""

    ticks: Floats
    """When it arrives, if one request arrives in each unit of time on average."""
    uniform: Floats
    """Picks its handling time."""
    exponential: Floats
    """The same pick, from an exponential distribution with a mean of 1."""


@lru_cache(maxsize=1)
def _draws(count: int) -> _Draws:
    # NumPy's frozen generator, seeded with a list, gives the numbers of Python's own, and many times faster.
    uniform = np.random.RandomState([SEED]).random_sample((count, 2))
    gaps, exponential = (np.round(-np.log1p(-uniform) * _GRID) / _GRID).T
    return _Draws(np.cumsum(gaps), uniform[:, 1], exponential)


@dataclass(frozen=True)
class Replay:
    """A queue's work. Every run has the same draws, so that runs differ only in traffic and staffing."""

    profile: tuple[float, ...]
    """The weight of each hour of the week."""
    mean: float
    """Of the handling times, in seconds."""
    quantiles: tuple[float, ...]
    """The shape of the handling times, as equally likely values. Empty: exponential."""
    staffed_clock: bool
    """Whether a wait counts only while someone is at work."""

    def run(self, per_hour: float, rota: Rota) -> Replayed:
        """Replays whole weeks of this many arrivals an hour."""
        per_week = per_hour * HOURS_IN_WEEK
        weeks = 1 + math.ceil(ARRIVALS * 1.01 / per_week)
        # 2% more draws than expected always reach the end, and whole blocks let similar runs share them.
        draws = _draws(_BLOCK * math.ceil(weeks * per_week * 1.02 / _BLOCK))
        count = int(np.searchsorted(draws.ticks, weeks * per_week))

        share_of_week, week = np.modf(draws.ticks[:count] / per_week)
        arrivals = week * WEEK + self._hours_into_week(share_of_week) * HOUR
        handling = self._handling(draws, count)
        starts = np.fromiter(start_times(arrivals.data, handling.data, rota), float, count)

        warm = np.searchsorted(week, 1)
        arrivals, starts = arrivals[warm:], starts[warm:]
        if self.staffed_clock:
            return Replayed(arrivals, rota.staffed_clock(starts) - rota.staffed_clock(arrivals))
        return Replayed(arrivals, starts - arrivals)

    def _hours_into_week(self, shares: Floats) -> Floats:
        """When each of these shares of a week's traffic has arrived."""
        edges = np.concatenate([[0.0], np.cumsum(self.profile)])
        edges /= edges[-1]
        hour = np.searchsorted(edges, shares, side="right") - 1
        return np.asarray(hour + (shares - edges[hour]) / (edges[hour + 1] - edges[hour]))

    def _handling(self, draws: _Draws, count: int) -> Floats:
        if not self.quantiles:
            return draws.exponential[:count] * self.mean
        shape = np.array(self.quantiles) / (math.fsum(self.quantiles) / len(self.quantiles))
        return np.asarray(shape[(draws.uniform[:count] * len(shape)).astype(int)] * self.mean)
