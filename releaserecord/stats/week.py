"""Staffing over a repeating week. Times are local seconds from a Monday at 00:00."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
HOURS_IN_WEEK = WEEK // HOUR
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Rota:
    """`reviewers[i]` are at work from `starts[i]` until the next start."""

    starts: tuple[int, ...]
    reviewers: tuple[int, ...]

    @classmethod
    def constant(cls, reviewers: int) -> Self:
        """The same staff at every hour of the week."""
        return cls((0,), (reviewers,))

    @classmethod
    def from_shifts(cls, shifts: Iterable[tuple[int, int, int]]) -> Self:
        """Each shift is (start, length, reviewers). Overlaps add up, and Sunday night runs into Monday."""
        minutes = np.zeros(WEEK // 60, dtype=np.int64)
        for start, length, reviewers in shifts:
            minutes[np.arange(start // 60, (start + length) // 60) % len(minutes)] += reviewers
        changes = np.flatnonzero(np.diff(minutes, prepend=-1))
        return cls(tuple((changes * 60).tolist()), tuple(minutes[changes].tolist()))

    @property
    def peak(self) -> int:
        """The most reviewers at work at once."""
        return max(self.reviewers)

    @property
    def seconds_per_week(self) -> float:
        """The working time of all the reviewers together."""
        return float(np.dot(self._lengths, self.reviewers))

    @property
    def _lengths(self) -> NDArray[np.int64]:
        return np.diff([*self.starts, WEEK])

    def scaled_to(self, peak: int) -> "Rota":
        """The same hours with `peak` reviewers at the busiest time, and the others in proportion, rounded up."""
        return Rota(self.starts, tuple((count * peak + self.peak - 1) // self.peak for count in self.reviewers))

    def by_hour(self) -> list[float]:
        """The mean number at work in each hour of the week."""
        minutes = np.repeat(self.reviewers, self._lengths // 60)
        return list(minutes.reshape(HOURS_IN_WEEK, 60).mean(axis=1).tolist())

    def staffed_clock(self, times: Floats) -> Floats:
        """The reading, at each time, of a clock that runs only while someone is at work."""
        running = np.array(self.reviewers) > 0
        elapsed = np.concatenate([[0], np.cumsum(np.where(running, self._lengths, 0))])
        weeks = np.floor(times / WEEK)
        within = times - weeks * WEEK
        step = np.searchsorted(self.starts, within, side="right") - 1
        in_this_step = np.where(running[step], within - np.array(self.starts)[step], 0.0)
        return np.asarray(weeks * elapsed[-1] + elapsed[step] + in_this_step)
