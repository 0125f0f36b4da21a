"""What a bundle names for itself: checks, a yes or a no for each answer, and measures, a number for each request."""

from typing import Annotated, Literal, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_3, Count, Positioned, Stored
from releaserecord.record.counted.groups import Ends, MeanEnds, MeanSums
from releaserecord.record.figures.interval import Interval


class Check(Positioned):
    """An answer passes if its number is `at_least` or `at_most` a limit, or else if its yes or no is `expect`."""

    column: str | None = None
    """None beside typed counts."""
    at_least: float | None = None
    at_most: float | None = None
    range: Interval | None = None
    """The least and the greatest number that its column can hold."""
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
Error = Literal["absolute_error", "relative_error"]


def is_share(error: Error | None) -> bool:
    """Whether 0.1 means 10%."""
    return error == "relative_error"


class Measure(Positioned):
    column: str | None = None
    """None beside typed counts, and with `of`."""
    of: Error | None = None
    """How it is worked out from a numeric label and prediction."""
    unit: str | None = None
    range: Interval | None = None
    """The least and the greatest value that it can take."""
    over: Over = "requests"
    better: Better | None = None
    judge: str | None = None
    """The model whose opinion it is."""

    @property
    def is_share(self) -> bool:
        return is_share(self.of)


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
    without_errored: Annotated["Values | None", SINCE_FORMAT_3] = None
    """For a measure that a gate names, if it is over errored requests: the same, with their values missing."""
    errored: Annotated[Count, SINCE_FORMAT_3] = 0
    """How many requests those are. A wrong answer that came with an error is among them."""
    below_range: Annotated[Count, SINCE_FORMAT_3] = 0
    above_range: Annotated[Count, SINCE_FORMAT_3] = 0
    """Only left-out rows can have such values. They are binned at the range's worse end, and missing past its other."""
    sums: Annotated[MeanEnds | None, SINCE_FORMAT_3] = None
    """Over groups, for the bounds on its mean."""
    within_sums: Annotated[dict[str, Ends], SINCE_FORMAT_3] = {}
    """Over groups, for the share within the limit of each gate on a percentile, as `limit_name` names it."""

    @property
    def trusted(self) -> "Values":
        """The values that may help to pass a gate. A request that timed out is not quick, whatever was logged."""
        return self.without_errored or self

    @property
    def known(self) -> int:
        """How many values are not missing."""
        return requests_in(self.bins)

    @property
    def size(self) -> int:
        """How many requests, or answers, should have a value."""
        return self.known + self.missing

    def beyond(self, limit: float, better: Better) -> int:
        """How many values surely miss a limit. Where counting knew the limit, no others do."""
        if better == "higher":
            return requests_in([one for one in self.bins if one.greatest < limit])
        return requests_in([one for one in self.bins if one.least > limit])

    def past_range(self, better: Better) -> tuple[int, int]:
        """How many values were past the worse end of the range, and how many past the better."""
        if better == "higher":
            return self.below_range, self.above_range
        return self.above_range, self.below_range

    def within(self, limit: float, better: Better) -> int:
        """How many values surely meet it."""
        if better == "higher":
            return requests_in([one for one in self.bins if one.least >= limit])
        return requests_in([one for one in self.bins if one.greatest <= limit])

    def could_be_among(self, others: "Values") -> bool:
        """Whether taking some of the others away could leave these, as far as the bins show."""
        left = [one.requests for one in others.bins]
        for one in self.bins:
            needed = one.requests
            for index, other in enumerate(others.bins):
                if other.least <= one.greatest and one.least <= other.greatest:
                    taken = min(needed, left[index])
                    needed, left[index] = needed - taken, left[index] - taken
            if needed:
                return False
        return True

    def without_best(self, requests: int, better: Better) -> "Values":
        """The same, with so many of the best values missing."""
        kept, total, to_drop = [], self.total, max(0, requests)
        for one in sorted(self.bins, reverse=better == "higher"):
            dropped = min(to_drop, one.requests)
            to_drop -= dropped
            total -= dropped * (one.greatest if better == "higher" else one.least)
            if dropped < one.requests:
                kept.append(one._replace(requests=one.requests - dropped))
        return Values(total=total, missing=self.size - requests_in(kept), bins=sorted(kept))

    def totals_within(self, possible: Interval) -> Interval:
        """The least and the most that all the values could add up to, if each missing one is in `possible`."""
        return Interval(self.total + self.missing * possible.low, self.total + self.missing * possible.high)


class Differences(Stored):
    """How much worse a measure is than the baseline's, request by request, in the whole test or in one slice.

    A value that is missing, or an errored request's, is taken as this release's worst, and as the baseline's best.
    """

    measure: str
    dimension: str | None = None
    value: str | None = None
    bins: list[Bin]
    sums: Annotated[MeanSums | None, SINCE_FORMAT_3] = None
    """Over groups, for the upper bound on their mean."""


def limit_name(rule: str, limit: float) -> str:
    return f"{rule} {float(limit)!r}"


def requests_in(bins: list[Bin]) -> int:
    """How many values some bins hold."""
    return sum(one.requests for one in bins)


def total_worsening(possible: Interval, better: Better, now: Values, before: Values) -> Interval:
    """How much worse the sum of `now` is than that of `before`, at the least and at the most.

    An errored request's value counts as it stands for the least, and as missing for the most.
    """
    worse, other = (before, now) if better == "higher" else (now, before)
    least = worse.totals_within(possible).low - other.totals_within(possible).high
    most = worse.trusted.totals_within(possible).high - other.trusted.totals_within(possible).low
    return Interval(least, most)
