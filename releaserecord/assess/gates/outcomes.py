"""Judges the figures that follow from the requests' outcomes: a rate, its change, a count and the cost."""

from dataclasses import replace

from releaserecord.assess.figures import projection
from releaserecord.assess.figures.costs import mean_cost
from releaserecord.assess.figures.difference import Compared, change, scale_of
from releaserecord.assess.figures.rates import FreshTest, fresh_test, metric_span, share_span
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.parts import ESCALATED, UNLABELLED
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import CountMetric, Fraction, RateMetric
from releaserecord.stats.binomial import ALPHA

_ROUNDING = 1e-12
"""A difference of two floats can miss a limit that the exact difference meets."""


def judge_rate(case: Case, metric: RateMetric) -> Judgement:
    """For an enriched set, the rate is judged as it would be in real traffic."""
    if unproven := _without_a_rate(case, metric):
        return unproven
    judgement = _in_real_traffic(case, metric) if case.needs_projecting else _by_bound(case, metric)
    return judgement.but(rate=case.rate(metric))


def judge_change(case: Case, metric: RateMetric) -> Judgement:
    """How much worse a rate is than the baseline's."""
    if unproven := _without_a_rate(case, metric):
        return unproven
    return _against_baseline(case, metric).but(rate=case.rate(metric))


def _without_a_rate(case: Case, metric: RateMetric) -> Judgement | None:
    """The result where there is no rate to judge, or none that says anything of real traffic."""
    rate = case.rate(metric)
    if obstacle := case.obstacle_to_projecting:
        return Judgement(status="unproven", rate=rate, reason=obstacle)
    if rate.value is None:
        missing = case.labels_missing(metric.open_parts)
        return Judgement(status="unproven", rate=rate, range=rate.range, reason=rate.reason, labels_missing=missing)
    return None


def _in_real_traffic(case: Case, metric: RateMetric) -> Judgement:
    span = projection.project(case.evaluation, case.tally, metric, case.alpha)
    bound = metric.worse_end(span.bounds)
    return Judgement(status=case.status(span.range, bound), bound=bound, range=span.range, projected=True)


def _by_bound(case: Case, metric: RateMetric) -> Judgement:
    """By Clopper-Pearson. An unproven result says what could settle it: the missing labels, or a larger test."""
    _, least, most = metric.fractions(case.tally, case.of_class)
    span = metric_span(metric, least, most, case.alpha)
    bound = metric.worse_end(span.range if metric.is_fact else span.bounds)
    judgement = Judgement(status=case.status(span.range, bound), bound=bound, range=span.range)
    if judgement.status != "unproven":
        return judgement

    fresh = size_for(case, metric)
    with_best_labels = most if metric.better == "higher" else least
    if fresh.size is None or _would_pass(case, metric, with_best_labels):
        judgement = judgement.but(labels_missing=case.labels_missing(metric.open_parts))
    return judgement.but(fresh_test=fresh.size, in_like_groups=fresh.in_like_groups)


def _would_pass(case: Case, metric: RateMetric, fraction: Fraction) -> bool:
    return case.meets(metric.worse_end(metric_span(metric, fraction, fraction, case.alpha).bounds))


def size_for(case: Case, metric: RateMetric) -> FreshTest:
    """The size that has an 80% chance at the observed rate. No size helps a rate that is at its limit or beyond."""
    known, least, most = metric.fractions(case.tally, case.of_class)
    value = metric.value(known.k, known.n)
    if not case.meets(value) or value == case.gate.limit:
        return FreshTest()
    share, limit = known.k / known.n, scale_of(metric).share(float(case.gate.limit))
    if case.tally.counts.groups is None:
        least = most = known  # a ranking's size is in queries
    if metric.better == "higher":
        return fresh_test(1 - share, 1 - limit, least.turned())
    return fresh_test(share, limit, most)


def _against_baseline(case: Case, metric: RateMetric) -> Judgement:
    """The range and the bound are how much worse the release is, whichever way the metric points."""
    baseline, tally = case.system.baseline, case.baselines_tally
    if baseline is None or tally is None or not baseline.has(metric):
        return Judgement(status="unproven", reason=Reason.BASELINE_LACKS_FIGURE)
    before = baseline.rate(tally, metric, case.of_class)
    if before.value is None:
        return Judgement(status="unproven", reason=Reason.BASELINE_UNDEFINED, baseline=before)

    whole = case.system.tally(case.slice.counts) if case.slice else case.system.whole
    sides = Compared(whole, case.tally), Compared(tally, baseline.basis(tally, metric))
    worse_by = change(case.system, case.slice, metric, case.of_class, *sides)
    if metric.better == "higher":
        worse_by = worse_by.reversed()

    allowed, bound = worse_by.range(), worse_by.upper(ALPHA)
    judgement = Judgement(status="unproven", bound=bound, range=allowed, baseline=before, paired=worse_by.is_paired)
    if allowed.low > case.gate.limit + _ROUNDING:
        return judgement.but(status="fail")
    if bound <= case.gate.limit:
        return judgement.but(status="pass")
    if case.unshared.requests and case.is_held_back(judgement, by=worse_by.widened_by_unshared()):
        judgement = judgement.but(reason=Reason.OTHER_REQUESTS)
    return judgement.but(labels_missing=case.labels_missing(metric.open_parts))


def judge_count(case: Case, metric: CountMetric) -> Judgement:
    """A count is a fact about this test, so only missing labels can leave it open.

    It proves nothing when its rate is undefined: no wrong answers among no answers.
    """
    if not case.evaluation.is_regression:
        return _count(case, metric, metric.rate)
    judgement = _count(case, metric, _with_unanswered_as_wrong(metric.rate))
    return judgement.but(rate_bound=None)


def _with_unanswered_as_wrong(rate: RateMetric) -> RateMetric:
    """A known case must be answered. A rate among the real cases, or among the others, takes in only its own."""
    unanswered = ESCALATED
    if rate.per_class:
        unanswered = ESCALATED & rate.known_parts
    return replace(rate, numerator=rate.numerator | unanswered, rest=rate.rest - unanswered)


def _count(case: Case, metric: CountMetric, counted: RateMetric) -> Judgement:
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


def judge_cost(case: Case) -> Judgement:
    """The mean cost, by its upper bound. For an enriched set, the cost is that of real traffic."""
    obstacle = case.obstacle_to_projecting
    if obstacle is not None:
        return Judgement(status="unproven", reason=obstacle)
    if not case.tally.counts.coverage.eligible:
        return Judgement(status="unproven", reason=Reason.EMPTY)
    in_traffic = case.needs_projecting
    cost = mean_cost(case.evaluation, case.tally, in_traffic, case.alpha)
    status = case.status(cost.range, cost.bound)
    judgement = Judgement(status=status, bound=cost.bound, range=cost.range, projected=in_traffic or None)
    if status == "unproven":
        return judgement.but(labels_missing=case.labels_missing(UNLABELLED))
    return judgement
