"""Judges a measure: its mean by Gaffke's bound, and a percentile as the share of values within the limit."""

import math

from releaserecord.assess.figures.measures import design_effect, lower_bound, mean_range, upper_bound
from releaserecord.assess.figures.rates import plain_rate
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.named import Bin, Measure, Values, requests_in, total_worsening
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.stats.binomial import ALPHA, lower
from releaserecord.stats.mean import mean_upper
from releaserecord.stats.sample_size import size_to_pass

_ROUNDING = 1e-12
"""A mean of floats can miss a limit that the exact mean meets, by this share of the values' size."""


def judge_mean(case: Case) -> Judgement:
    """The range and the bound are in the measure's unit."""
    if unproven := _without_values(case):
        return unproven
    measure, values = _measure_of(case), _values_of(case)
    assert measure.range is not None, "a sound gate on a mean has a range"
    bound_of = lower_bound if case.metric.better == "higher" else upper_bound
    bound = bound_of(values, measure.range, design_effect(measure, case.tally), ALPHA)
    return _by_bound(case, mean_range(values, measure.range), bound, values.missing)


def judge_percentile(case: Case, share_needed: float) -> Judgement:
    """The rate, the range and the bound are shares of the values."""
    if unproven := _without_values(case):
        return unproven
    return _share_within(case, _values_of(case), share_needed, design_effect(_measure_of(case), case.tally))


def judge_change(case: Case) -> Judgement:
    """The range and the bound are how much worse the mean is, whichever way the measure points."""
    if unproven := _without_values(case):
        return unproven
    return _against_baseline(case, _measure_of(case), _values_of(case))


def _measure_of(case: Case) -> Measure:
    return case.evaluation.measures[case.metric.name]


def _values_of(case: Case) -> Values:
    return case.tally.counts.measures[case.metric.name]


def _without_values(case: Case) -> Judgement | None:
    """The result where there is no value to judge, or none that says anything of real traffic."""
    # A measure is not counted by class, so it cannot be carried over to the mix of real traffic.
    if case.is_enriched:
        return Judgement(status="unproven", reason=Reason.NOT_PROJECTABLE)
    values = case.tally.counts.measures.get(case.metric.name)
    if values is None or values.size == 0:
        return Judgement(status="unproven", reason=Reason.EMPTY)
    if values.known == 0:
        return Judgement(status="unproven", reason=Reason.NO_LABELS, labels_missing=values.missing)
    return None


def _by_bound(case: Case, allowed: Interval, bound: float, missing: int) -> Judgement:
    judgement = Judgement(status="unproven", bound=bound, range=allowed)
    best = case.metric.better_end(allowed)
    if not case.meets(best) and not math.isclose(best, case.gate.limit, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
        return judgement.but(status="fail")
    if case.meets(bound):
        return judgement.but(status="pass")
    return judgement.but(labels_missing=missing or None)


def _share_within(case: Case, values: Values, needed: float, effect: float) -> Judgement:
    """The values of a typed bin that reaches across the limit could be on either side, as missing ones could."""
    within = beyond = 0
    for one in values.bins:
        ends = Interval(one.least, one.greatest)
        if case.meets(case.metric.worse_end(ends)):
            within += one.requests
        elif not case.meets(case.metric.better_end(ends)):
            beyond += one.requests
    size = values.size
    undecided = size - within - beyond
    rate = plain_rate(within, within + beyond, undecided, effect)
    bound = lower(within / effect, size / effect)
    judgement = Judgement(status="unproven", bound=bound, range=rate.range, rate=rate)
    if (within + undecided) / size < needed - _ROUNDING:
        return judgement.but(status="fail")
    if bound >= needed:
        return judgement.but(status="pass")

    fresh_test = _fresh_test(rate.value, needed)
    if fresh_test is None or lower((within + undecided) / effect, size / effect) >= needed:
        judgement = judgement.but(labels_missing=undecided or None)
    return judgement.but(fresh_test=fresh_test)


def _fresh_test(share: float | None, needed: float) -> int | None:
    """No size helps a share that is at what is needed, or below."""
    if share is None or share <= needed + _ROUNDING:
        return None
    return size_to_pass(1 - share, 1 - needed)


def _against_baseline(case: Case, measure: Measure, now: Values) -> Judgement:
    assert measure.range is not None and measure.better is not None, "a sound gate against a baseline has these"
    tally = case.baselines_tally
    if tally is None or case.metric.name not in tally.counts.measures:
        return Judgement(status="unproven", reason=Reason.BASELINE_LACKS_FIGURE)
    before = tally.counts.measures[case.metric.name]
    if before.known == 0:
        return Judgement(status="unproven", reason=Reason.BASELINE_UNDEFINED)
    differences = _stored_differences(case)
    if not requests_in(differences) == now.size == before.size:
        return Judgement(status="unproven", reason=Reason.NOT_PAIRED)

    effect = max(design_effect(measure, case.tally), design_effect(measure, tally))
    width = measure.range.high - measure.range.low
    bound = mean_upper([(one.greatest, one.requests / effect) for one in differences], width)
    least, most = total_worsening(measure.range, measure.better, now, before)
    allowed = Interval(least / now.size, most / now.size)
    return _by_bound(case, allowed, bound, now.missing + before.missing).but(paired=True)


def _stored_differences(case: Case) -> list[Bin]:
    """Empty if none were counted."""
    baseline = case.evaluation.baseline
    if baseline is None or baseline.paired is None:
        return []
    place = (case.slice.dimension, case.slice.value) if case.slice else (None, None)
    for differences in baseline.paired.differences:
        if differences.measure == case.metric.name and (differences.dimension, differences.value) == place:
            return differences.bins
    return []
