"""What a bundle names for itself: checks, a yes or a no for each answer, and measures, a number for each request."""

from typing import Literal, NamedTuple

from releaserecord.record.base import Count, Positioned, Stored
from releaserecord.record.figures.interval import Interval


class Check(Positioned):
    """An answer passes if its number is `at_least` or `at_most` a limit, or else if its yes or no is `expect`."""

    column: str | None = None
    """None beside typed counts."""
    at_least: float | None = None
    at_most: float | None = None
    expect: bool | None = None
    judge: str | None = None
    """The model whose opinion it is."""

    @property
    def needs_number(self) -> bool:
        """Whether its column holds numbers, and not a yes or a no."""
        return self.at_least is not None or self.at_most is not None


class CheckCounts(Stored):
    """These add up to the answers."""

    passed: Count
    failed: Count
    unlabelled: Count = 0


Over = Literal["requests", "answers"]
Better = Literal["higher", "lower"]


class Measure(Positioned):
    column: str | None = None
    """None beside typed counts."""
    unit: str | None = None
    range: Interval | None = None
    """The least and the greatest value that it can take."""
    over: Over = "requests"
    better: Better | None = None
    judge: str | None = None
    """The model whose opinion it is."""


class Bin(NamedTuple):
    """So many values, from `least` to `greatest`. Where those are equal, the values are known exactly."""

    least: float
    greatest: float
    requests: Count


class Values(Stored):
    """The values of one measure. With the missing ones, they add up to the requests or the answers."""

    total: float
    """The exact sum of the known values."""
    missing: Count = 0
    bins: list[Bin]
    """In rising order. Counting lets none reach across a gate's limit."""

    @property
    def known(self) -> int:
        """How many values are not missing."""
        return requests_in(self.bins)

    @property
    def size(self) -> int:
        """How many requests, or answers, should have a value."""
        return self.known + self.missing

    def totals_within(self, possible: Interval) -> Interval:
        """The least and the most that all the values could add up to, if each missing one is in `possible`."""
        return Interval(self.total + self.missing * possible.low, self.total + self.missing * possible.high)


class Differences(Stored):
    """How much worse a measure is than the baseline's, request by request, in the whole test or in one slice.

    A missing value is taken as this release's worst, and as the baseline's best.
    """

    measure: str
    dimension: str | None = None
    value: str | None = None
    bins: list[Bin]


def requests_in(bins: list[Bin]) -> int:
    """How many values some bins hold."""
    return sum(one.requests for one in bins)


def total_worsening(possible: Interval, better: Better, now: Values, before: Values) -> Interval:
    """How much worse the sum of `now` is than that of `before`, at the least and the most that missing values allow."""
    worse, other = now.totals_within(possible), before.totals_within(possible)
    if better == "higher":
        worse, other = other, worse
    return Interval(worse.low - other.high, worse.high - other.low)
