"""Judges a count. It is a fact about this test, so only missing labels can leave it open."""

from dataclasses import replace

from releaserecord.assess.figures.rates import share_span
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.parts import ESCALATED
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics import CountMetric, RateMetric
from releaserecord.stats.binomial import ALPHA


def judge(case: Case, metric: CountMetric) -> Judgement:
    """A count proves nothing when its rate is undefined: no wrong answers among no answers."""
    if not case.evaluation.is_regression:
        return _judge(case, metric, metric.rate)
    judgement = _judge(case, metric, _with_unanswered_as_wrong(metric.rate))
    return judgement.but(rate_bound=None)


def _with_unanswered_as_wrong(rate: RateMetric) -> RateMetric:
    """A known case must be answered. A rate among the real cases, or among the others, takes in only its own."""
    unanswered = ESCALATED
    if rate.per_class:
        unanswered = ESCALATED & rate.known_parts
    return replace(rate, numerator=rate.numerator | unanswered, rest=rate.rest - unanswered)


def _judge(case: Case, metric: CountMetric, counted: RateMetric) -> Judgement:
    rate = case.rate(counted)
    _, least, most = counted.fractions(case.tally, case.of_class)
    allowed = Interval(least.k, most.k)
    bound = metric.worse_end(allowed)
    if rate.value is None:
        return Judgement(status="unproven", bound=bound, range=allowed, rate=rate, reason=rate.reason)
    judgement = Judgement(
        status=case.status(allowed, bound),
        bound=bound,
        range=allowed,
        rate=rate,
        rate_bound=metric.worse_end(share_span(least, most, ALPHA).bounds),
    )
    if judgement.status == "unproven":
        return judgement.but(labels_missing=most.k - least.k)
    return judgement
