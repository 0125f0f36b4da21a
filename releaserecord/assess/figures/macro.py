"""A rate averaged over the classes, with the range that missing labels allow, and its bounds."""

from collections.abc import Iterable
from statistics import fmean

from releaserecord.assess.figures.rates import TWO_SIDED, Span, metric_span
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Average
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Fractions, RateMetric
from releaserecord.record.metrics.macro import MacroMetric

_ANYTHING = Span(Interval(0, 1), Interval(0, 1))


def unseen_classes(tally: Tally) -> list[str]:
    """Those with no known case."""
    return [name for name in tally.terms.classes if not tally.support[name]]


def average_of(tally: Tally, metric: MacroMetric) -> Average:
    """Its value is over the classes that have a known case. It has a range and an interval only if they all do."""
    if not tally.known:
        return Average(value=None, reason=Reason.NO_LABELS)
    known = [metric.rate.fractions(tally, name).known for name in tally.terms.classes if tally.support[name]]
    value = fmean(metric.rate.value(one.k, one.n) for one in known)
    average = Average(value=value, n=tally.known, without=unseen_classes(tally))
    if average.without:
        return average
    span = span_of(tally, metric, TWO_SIDED)
    return average.but(range=span.range, interval=span.bounds)


def span_of(tally: Tally, metric: MacroMetric, alpha: float) -> Span:
    """Over all the classes. One with no known case could score anything."""
    by_class = [metric.rate.fractions(tally, name) if tally.support[name] else None for name in tally.terms.classes]
    return mean_span(metric.rate, by_class, alpha)


def mean_span(rate: RateMetric, by_class: list[Fractions | None], alpha: float) -> Span:
    """Each of K classes is bounded at `alpha` / K, so that all their bounds hold at once, and with them their mean."""
    spans = [metric_span(rate, one.least, one.most, alpha / len(by_class)) if one else _ANYTHING for one in by_class]
    return Span(_mean(span.range for span in spans), _mean(span.bounds for span in spans))


def _mean(intervals: Iterable[Interval]) -> Interval:
    return Interval(*map(fmean, zip(*intervals, strict=True)))
