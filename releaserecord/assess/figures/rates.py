"""A rate with its range, which the missing labels allow, and its bounds, which chance allows."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import mul, truediv
from typing import NamedTuple

from releaserecord.record.counted.groups import sum_of_products
from releaserecord.record.counted.parts import Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Fraction, RateMetric
from releaserecord.stats.binomial import ALPHA, lower, upper
from releaserecord.stats.groups import Sums
from releaserecord.stats.sample_size import size_in_groups, size_to_pass

TWO_SIDED = ALPHA / 2
"""The alpha for each end of a 95% interval."""


@dataclass(frozen=True)
class Span:
    """What the missing labels allow, and a one-sided bound beyond each end."""

    range: Interval
    bounds: Interval


def _range(least: Fraction, most: Fraction, value: Callable[[float, float], float]) -> Interval:
    low = value(least.k, least.n) if least.n else 0.0
    high = value(most.k, most.n) if most.n else 1.0
    return Interval(low, high)


def share_span(least: Fraction, most: Fraction, alpha: float) -> Span:
    """The span of a plain share that lies between two fractions."""
    bounds = Interval(lower(*least.below, alpha), upper(*most.above, alpha))
    return Span(_range(least, most, truediv), bounds)


def metric_span(metric: RateMetric, least: Fraction, most: Fraction, alpha: float) -> Span:
    """The same, on the scale on which a metric is reported."""
    low, high = share_span(least, most, alpha).bounds
    return Span(_range(least, most, metric.value), Interval(metric.value(low), metric.value(high)))


def plain_rate(k: int, n: int, missing: int = 0, effect: float = 1.0) -> Rate:
    """k of n, beside `missing` more that could go either way."""
    return rate_between(Fraction(k, n + missing, effect), Fraction(k + missing, n + missing, effect))


def rate_between(least: Fraction, most: Fraction) -> Rate:
    """A share of a known number of requests, without those that could go either way and with them."""
    if least.n == 0:
        return Rate(k=0, n=0, value=None, range=None, interval=None, reason=Reason.EMPTY)
    span = share_span(least, most, TWO_SIDED)
    k, n = least.k, least.n - (most.k - least.k)
    if n == 0:
        return Rate(k=k, n=n, value=None, range=span.range, interval=span.bounds, reason=Reason.NO_LABELS)
    return Rate(k=k, n=n, value=k / n, range=span.range, interval=span.bounds)


def times_coverage(accuracy: Rate, coverage: Rate) -> Rate:
    """The share of requests that are answered rightly. Each end of its interval is the product of theirs."""
    share = coverage.k / coverage.n
    assert coverage.interval is not None, "a test with requests bounds its coverage"
    rate = accuracy.but(
        value=accuracy.value and accuracy.value * share,
        range=accuracy.range and Interval(*(end * share for end in accuracy.range)),
        interval=accuracy.interval and Interval(*map(mul, accuracy.interval, coverage.interval)),
    )
    if accuracy.corrected or accuracy.sampled:
        return rate.but(times_coverage=True)
    return rate.but(n=coverage.n, value=accuracy.k / coverage.n, reason=None)


class FreshTest(NamedTuple):
    size: int | None = None
    in_like_groups: bool | None = None


def fresh_test(expected: float, limit: float, like: Fraction) -> FreshTest:
    """The size that shows a share of bad requests to be within `limit`: in the groups of `like`, if it has sums."""
    if like.sums is None or like.upward.added <= 1:
        return FreshTest(size_to_pass(expected, limit))
    size = size_in_groups(expected, limit, like.k, like.n, like.sums)
    return FreshTest(size, True if size else None)


def sums_of_parts(tally: Tally, counted: Parts, among: Parts, like: Fraction) -> Sums | None:
    """The sums over groups for the share of some parts among others. The largest group is that of the share `like`."""
    groups = tally.counts.groups
    if groups is None or not groups.products or like.sums is None:
        return None
    w, m = ({part.value: 1.0 for part in parts} for parts in (counted, among))
    size_squares, products, squares = (sum_of_products(groups.products, *pair) for pair in ((m, m), (w, m), (w, w)))
    return size_squares, products, squares, like.upward.added


def rate_of(tally: Tally, metric: RateMetric, of_class: str | None = None) -> Rate:
    """A metric over all of a tally's rows. An undefined rate has a reason, and never a value of zero."""
    known, least, most = metric.fractions(tally, of_class)
    span = metric_span(metric, least, most, TWO_SIDED)
    k, n = known.k, known.n
    if metric.is_defined(tally, of_class):
        return Rate(k=k, n=n, value=metric.value(k, n), range=span.range, interval=span.bounds)
    if max(least.n, most.n) > n:
        return Rate(k=k, n=n, value=None, range=span.range, interval=span.bounds, reason=Reason.NO_LABELS)
    return Rate(k=k, n=n, value=None, range=None, interval=None, reason=Reason.EMPTY)
