"""The sums over groups that the bounds on a measure need."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.rows.count.group_table import Array, SlicedGroups
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.groups import Ends, MeanEnds, MeanSums
from releaserecord.record.counted.named import Values, limit_name
from releaserecord.record.figures.interval import Interval

_STEPS = 2.0**36
"""Scaled values are rounded to so many steps. They then add up exactly, and the order of the rows changes nothing."""


@dataclass(frozen=True)
class GroupedValues:
    """Each row's value, which is NaN if it is missing, and its number of requests."""

    groups: SlicedGroups
    values: Array
    requests: Array
    errored: NDArray[np.bool_] | None = None

    def added_to(self, summaries: list[Values], possible: Interval | None, gates: list[Gate]) -> list[Values]:
        """The slices' summaries, with the sums for a mean, if it has a range, and for each gate on a percentile."""
        summaries = self._with_sums(summaries, possible, gates)
        if self.errored is None:
            return summaries
        trusted = replace(self, values=np.where(self.errored, np.nan, self.values))
        others = trusted._with_sums([one.trusted for one in summaries], possible, gates)
        pairs = zip(summaries, others, strict=True)
        return [one.but(without_errored=other) if one.without_errored else one for one, other in pairs]

    def _with_sums(self, summaries: list[Values], possible: Interval | None, gates: list[Gate]) -> list[Values]:
        sizes = self.groups.by_group(self.requests)
        if possible is not None:
            lower = self.mean_sums(sizes, best=possible.high, worst=possible.low)
            upper = self.mean_sums(sizes, best=possible.low, worst=possible.high)
            summaries = [one.but(sums=MeanEnds(*ends)) for one, *ends in zip(summaries, lower, upper, strict=True)]
        within = {limit_name(gate.rule, gate.limit): self._within(sizes, gate) for gate in gates if gate.percentile}
        return [
            one.but(within_sums={name: ends[index] for name, ends in within.items()})
            for index, one in enumerate(summaries)
        ]

    def mean_sums(self, sizes: Array, best: float, worst: float) -> list[MeanSums]:
        """For each slice. `sizes` has each group's number of requests."""
        groups = self.groups
        scaled = np.nan_to_num(np.clip((self.values - best) / (worst - best), 0, 1), copy=False, nan=1.0)
        totals, squares = (groups.by_group(np.rint(x * _STEPS) * self.requests) / _STEPS for x in (scaled, scaled**2))
        by_slice = zip(groups.by_slice(totals), groups.by_slice(squares), groups.sums(totals, sizes), strict=True)
        return [MeanSums(x, xx, int(mm), wm, ww, int(largest)) for x, xx, (mm, wm, ww, largest) in by_slice]

    def _within(self, sizes: Array, gate: Gate) -> list[Ends]:
        is_within = self.values >= gate.limit if gate.rule == "at_least" else self.values <= gate.limit
        ends = [self.groups.by_group(self.requests * end) for end in (is_within, is_within | np.isnan(self.values))]
        return list(map(Ends, *(self.groups.share_sums(end, sizes) for end in ends)))
