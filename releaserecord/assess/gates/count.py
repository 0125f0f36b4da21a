"""Judges a count. It is a fact about this test, so only missing labels can leave it open."""

from releaserecord.assess.gates.case import Case
from releaserecord.assess.rates import share_span
from releaserecord.record.assessment import Judgement
from releaserecord.record.interval import Interval
from releaserecord.record.metrics import CountMetric
from releaserecord.stats.binomial import ALPHA


def judge(case: Case, metric: CountMetric) -> Judgement:
    """A count proves nothing when its rate is undefined: no wrong answers among no answers."""
    rate = case.rate(metric.rate)
    _, least, most = metric.rate.fractions(case.tally, case.of_class)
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
