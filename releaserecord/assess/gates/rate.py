"""Judges a rate by its Clopper-Pearson bound."""

from releaserecord.assess.figures.difference import scale_of
from releaserecord.assess.figures.rates import metric_span
from releaserecord.assess.gates.case import Case
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.metrics import Fraction, RateMetric
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.sample_size import size_to_pass


def judge(case: Case, metric: RateMetric) -> Judgement:
    """An unproven result says what could settle it: the missing labels, or a larger test."""
    known, least, most = metric.fractions(case.tally, case.of_class)
    span = metric_span(metric, least, most, ALPHA)
    bound = metric.worse_end(span.range if metric.is_fact else span.bounds)
    judgement = Judgement(status=case.status(span.range, bound), bound=bound, range=span.range)
    if judgement.status != "unproven":
        return judgement

    fresh_test = _fresh_test(case, metric, known)
    with_best_labels = most if metric.better == "higher" else least
    if fresh_test is None or _would_pass(case, metric, with_best_labels):
        judgement = judgement.but(labels_missing=case.labels_missing(metric.open_parts))
    return judgement.but(fresh_test=fresh_test)


def _would_pass(case: Case, metric: RateMetric, fraction: Fraction) -> bool:
    return case.meets(metric.worse_end(metric_span(metric, fraction, fraction, ALPHA).bounds))


def _fresh_test(case: Case, metric: RateMetric, known: Fraction) -> int | None:
    """The size that has an 80% chance at the observed rate. No size helps a rate that is at its limit or beyond."""
    value = metric.value(known.k, known.n)
    if not case.meets(value) or value == case.gate.limit:
        return None
    share, limit = known.k / known.n, scale_of(metric).share(float(case.gate.limit))
    if metric.better == "higher":
        return size_to_pass(1 - share, 1 - limit)
    return size_to_pass(share, limit)
