"""Staffing over a repeating week. Times are local seconds from a Monday at 00:00."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

HOUR, DAY, WEEK = 3600, 86400, 604800
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Rota:
    """`reviewers[i]` are at work from `starts[i]` until the next start."""

    starts: tuple[int, ...]
    reviewers: tuple[int, ...]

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
        return max(self.reviewers)

    @property
    def seconds_per_week(self) -> float:
        return float(np.dot(np.diff([*self.starts, WEEK]), self.reviewers))

    def scaled_to(self, peak: int) -> "Rota":
        """The same hours with `peak` reviewers at the busiest time, and the others in proportion, rounded up."""
        return Rota(self.starts, tuple(-(-count * peak // self.peak) for count in self.reviewers))

    def by_hour(self) -> list[float]:
        minutes = np.repeat(self.reviewers, np.diff([*self.starts, WEEK]) // 60)
        return list(minutes.reshape(168, 60).mean(axis=1).tolist())

    def staffed_clock(self, times: Floats) -> Floats:
        """The reading, at each time, of a clock that runs only while someone is at work."""
        running = np.array(self.reviewers) > 0
        elapsed = np.concatenate([[0], np.cumsum(np.diff([*self.starts, WEEK]) * running)])
        weeks = np.floor(times / WEEK)
        within = times - weeks * WEEK
        step = np.searchsorted(self.starts, within, side="right") - 1
        return np.asarray(weeks * elapsed[-1] + elapsed[step] + (within - np.array(self.starts)[step]) * running[step])
