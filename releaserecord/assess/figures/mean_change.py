"""How much worse a measure's mean is than the baseline's: request by request, or else by each system's own bound."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from releaserecord.assess.figures.difference import unshared_in
from releaserecord.assess.figures.measures import lower_bound, mean_allowance, mean_range, upper_bound
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.groups import MeanSums
from releaserecord.record.counted.named import Differences, Measure, Values, requests_in, total_worsening
from releaserecord.record.counted.paired import Unshared
from releaserecord.record.counted.slices import Slice
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.interval import Interval
from releaserecord.stats.groups import Allowance
from releaserecord.stats.mean import mean_upper


@dataclass(frozen=True)
class Worsening:
    """In the whole test or in one slice. Every figure is how much worse the release is, in the measure's unit."""

    measure: Measure
    now: Tally
    before: Tally
    differences: Differences
    """With no bins if none were counted."""
    unshared: Unshared

    @classmethod
    def of(cls, release: SystemResults, name: str, within: Slice | None, now: Tally, before: Tally) -> Self:
        """Both tallies must have values of the measure, which has a `range` and says which way is `better`."""
        baseline = release.evaluation.baseline
        stored = baseline.paired.differences if baseline and baseline.paired else []
        place = (name, within.dimension, within.value) if within else (name, None, None)
        here = (one for one in stored if (one.measure, one.dimension, one.value) == place)
        differences = next(here, Differences(measure=name, bins=[]))
        return cls(release.evaluation.every_measure[name], now, before, differences, unshared_in(release, within))

    @property
    def is_paired(self) -> bool:
        """Whether each value of one system has its fellow in the other, or is of a request that only it was given."""
        return self._aligned is not None

    @cached_property
    def values(self) -> tuple[Values, Values]:
        """The release's and the baseline's. What a system was not given is missing for it."""
        if self._aligned:
            return self._aligned
        now, before = self._own_values
        return _lacking(now, self.unshared.only_baseline.requests), _lacking(
            before, self.unshared.only_release.requests
        )

    @property
    def range(self) -> Interval:
        """What the unknown values allow."""
        now, before = self.values
        if self.is_paired and self.measure.better:
            return Interval(
                *(end / now.size for end in total_worsening(self._possible, self.measure.better, now, before))
            )
        worse, other = (before, now) if self._is_higher_better else (now, before)
        least = mean_range(worse, self._possible).low - mean_range(other, self._possible).high
        most = mean_range(worse.trusted, self._possible).high - mean_range(other.trusted, self._possible).low
        return Interval(least, most)

    def upper(self, alpha: float) -> float:
        if not self.is_paired:
            return self._apart(alpha, is_upper=True)
        counted = [(one.greatest, one.requests) for one in self.differences.bins]
        return mean_upper(counted, self.width, alpha, self._allowance(self.differences.sums))

    def lower(self, alpha: float) -> float:
        """The stored differences have each unknown one at its worst, so they serve only if none is unknown."""
        if not self.is_paired or any(values.trusted.missing for values in self.values):
            return self._apart(alpha, is_upper=False)
        counted = [(-one.least, one.requests) for one in self.differences.bins]
        return -mean_upper(counted, self.width, alpha, self._allowance(None))

    @property
    def width(self) -> float:
        """The most that one value can differ from another."""
        return self._possible.high - self._possible.low

    def _apart(self, alpha: float, is_upper: bool) -> float:
        """Each mean at its own bound, at half of alpha. That holds however the two systems' results are related."""
        now, before = (values.trusted for values in self.values)
        higher, lower = (now, self.now), (before, self.before)
        if is_upper == self._is_higher_better:
            higher, lower = lower, higher
        gap = upper_bound(self.measure, *higher, alpha / 2) - lower_bound(self.measure, *lower, alpha / 2)
        return gap if is_upper else -gap

    def _allowance(self, sums: MeanSums | None) -> Allowance:
        size = requests_in(self.differences.bins)
        return max(mean_allowance(self.measure, system, size, sums) for system in (self.now, self.before))

    @cached_property
    def _aligned(self) -> tuple[Values, Values] | None:
        return self.unshared.aligned(requests_in(self.differences.bins), self.measure.over, *self._own_values)

    @property
    def _own_values(self) -> tuple[Values, Values]:
        name = self.differences.measure
        return self.now.counts.measures[name], self.before.counts.measures[name]

    @property
    def _possible(self) -> Interval:
        assert self.measure.range is not None, "only a measure with a range has a bound on its mean"
        return self.measure.range

    @property
    def _is_higher_better(self) -> bool:
        return self.measure.better == "higher"


def _lacking(values: Values, more: int) -> Values:
    """With more values that are missing, and whose groups are not known."""
    if not more:
        return values
    without_errored = values.without_errored and _lacking(values.without_errored, more)
    return values.but(missing=values.missing + more, without_errored=without_errored, sums=None)
