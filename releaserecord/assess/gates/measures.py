"""Judges a measure: its mean by Gaffke's bound, and a percentile as the share of values within the limit.

An errored request's value can fail a gate, and never helps one: it runs from what was logged to the worst.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from releaserecord.assess.figures.mean_change import Worsening
from releaserecord.assess.figures.measures import lower_bound, mean_range, share_of_values, upper_bound
from releaserecord.assess.figures.rates import FreshTest, fresh_test, rate_between, rate_of
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.named import Measure, Values, limit_name
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Fraction, RateMetric
from releaserecord.stats.binomial import ALPHA, lower

_ROUNDING = 1e-12
"""A mean of floats can miss a limit that the exact mean meets, by this share of the values' size."""


def judge_mean(case: Case) -> Judgement:
    """The range and the bound are in the measure's unit."""
    return _without_values(case) or _blaming_errors(case, _in_a_suite if case.evaluation.is_regression else _mean)


def judge_percentile(case: Case, share_needed: float) -> Judgement:
    """The rate, the range and the bound are shares of the values."""
    judge = _in_a_suite if case.evaluation.is_regression else _share_within
    return _without_values(case) or _blaming_errors(case, partial(judge, needed=share_needed))


def judge_change(case: Case) -> Judgement:
    """The range and the bound are how much worse the mean is, whichever way the measure points."""
    if unproven := _without_values(case):
        return unproven
    return _against_baseline(case, case.tally.counts.measures[case.metric.name])


def judge_rate_of_values(case: Case, metric: RateMetric) -> Judgement:
    """A rate that is also the mean of stored values, as precision is with lists, is judged as that mean."""
    rate = case.rate(metric).but(interval=None)
    if not case.against_baseline:
        return judge_mean(case).but(rate=rate)
    before = case.baselines_tally and rate_of(case.baselines_tally, metric).but(interval=None)
    return judge_change(case).but(rate=rate, baseline=before)


def is_outside_range(case: Case, judgement: Judgement) -> bool:
    """Whether left-out values break the range on which this judgement rests, so that it has no true figure."""
    values = case.tally.counts.measures.get(case.metric.name)
    if case.gate.measure is None or values is None or (possible := _measure_of(case).range) is None:
        return False
    if not case.against_baseline:
        # At the range's end, a value is already beyond a percentile's limit, unless the limit allows that end.
        is_counted = case.gate.percentile is not None and not case.meets(case.metric.worse_end(possible))
        return values.past_range(case.metric.better)[0] > 0 and not is_counted
    better, tally = _measure_of(case).better or case.metric.better, case.baselines_tally
    before = tally.counts.measures.get(case.metric.name) if tally else None
    was_worse, was_better = before.past_range(better) if before else (0, 0)
    # A baseline that was worse than it is counted cannot undo a pass.
    return bool(values.past_range(better)[0] or was_better or (was_worse and judgement.status != "pass"))


def _measure_of(case: Case) -> Measure:
    return case.evaluation.every_measure[case.metric.name]


def _values_of(case: Case) -> Values:
    """Typed counts do not say which requests errored. They are taken to be those with no value, and then the best."""
    counts = case.tally.counts
    values = counts.measures[case.metric.name]
    is_typed = case.evaluation.reading is None and values.without_errored is None
    if case.gate.metric:  # an errored query is known to score 0
        return values
    if not is_typed or _measure_of(case).over == "answers" or not counts.coverage.errored:
        return values
    errored = counts.coverage.errored
    return values.but(
        without_errored=values.without_best(errored - values.missing, case.metric.better), errored=errored
    )


def _to_add(values: Values) -> int:
    """How many missing values could help a gate. An errored request's could not."""
    if values.without_errored is None:
        return values.missing
    return values.without_errored.missing - values.errored


def _without_values(case: Case) -> Judgement | None:
    """The result where there is no value to judge, or none that says anything of real traffic."""
    # A measure is not counted by class, so it cannot be carried over to the mix of real traffic.
    if case.is_enriched:
        return Judgement(status="unproven", reason=Reason.NOT_PROJECTABLE)
    values = case.tally.counts.measures.get(case.metric.name)
    if values is not None and case.evaluation.is_regression and case.tally.counts.coverage.eligible:
        return None
    if values is None or values.size == 0:
        return Judgement(status="unproven", reason=Reason.EMPTY)
    if values.known == 0:
        return Judgement(status="unproven", reason=Reason.NO_LABELS, labels_missing=_to_add(values) or None)
    return None


def _blaming_errors(case: Case, judge: Callable[[Case, Values], Judgement]) -> Judgement:
    """Names the errored requests as the cause also where their logged values would pass."""
    values = _values_of(case)
    judgement = judge(case, values)
    if judgement.status != "unproven" or judgement.reason or values.without_errored is None:
        return judgement
    if judge(case, values.but(without_errored=None)).status == "pass":
        return judgement.but(reason=Reason.ERRORED_VALUES, fresh_test=None)  # it is large enough without them
    return judgement


def _mean(case: Case, values: Values) -> Judgement:
    measure, metric = _measure_of(case), case.metric
    assert measure.range is not None, "a sound gate on a mean has a range"
    bound_of = lower_bound if metric.better == "higher" else upper_bound
    bound = bound_of(measure, values.trusted, case.tally, case.alpha)
    best = metric.better_end(mean_range(values, measure.range))
    worst = metric.worse_end(mean_range(values.trusted, measure.range))
    to_add = _to_add(values)
    judgement = _by_bound(case, Interval(min(best, worst), max(best, worst)), bound, to_add)

    gain = to_add * (metric.better_end(measure.range) - metric.worse_end(measure.range)) / values.size
    if judgement.status == "unproven" and values.without_errored and not case.meets(worst + gain):
        return judgement.but(reason=Reason.ERRORED_VALUES, labels_missing=None)
    return judgement


def _in_a_suite(case: Case, values: Values, needed: float | None = None) -> Judgement:
    """Known cases are judged as observed, and one that went unanswered has the worst value. `needed` is a share."""
    metric, possible = case.metric, _measure_of(case).range
    assert possible is not None, "a suite has gates only on its quality"
    unanswered = case.tally.counts.escalated
    size, rate = values.size + unanswered, None
    if needed is None:
        best = metric.better_end(values.totals_within(possible))
        worst = metric.worse_end(values.trusted.totals_within(possible))
        best, worst = ((total + unanswered * metric.worse_end(possible)) / size for total in (best, worst))
        is_met = [case.meets(end) or math.isclose(end, case.gate.limit, rel_tol=_ROUNDING) for end in (best, worst)]
    else:
        least, most = (Fraction(share.k, size) for share in shares_within(case, values))
        rate, best, worst = case.system.as_claimed(rate_between(least, most)), most.k / size, least.k / size
        is_met = [end >= needed - _ROUNDING for end in (best, worst)]
    judgement = Judgement(status="unproven", range=Interval(min(best, worst), max(best, worst)), rate=rate)
    if all(is_met) or not any(is_met):
        return judgement.but(status="pass" if all(is_met) else "fail")
    return judgement.but(labels_missing=_to_add(values) or None)


def _by_bound(case: Case, allowed: Interval, bound: float, missing: int) -> Judgement:
    judgement = Judgement(status="unproven", bound=bound, range=allowed)
    metric = replace(case.metric, better="lower") if case.against_baseline else case.metric  # less worse is better
    best, limit = metric.better_end(allowed), case.gate.limit
    if not metric.meets(best, limit) and not math.isclose(best, limit, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
        return judgement.but(status="fail")
    if metric.meets(bound, limit):
        return judgement.but(status="pass")
    return judgement.but(labels_missing=missing or None)


def shares_within(case: Case, values: Values | None = None) -> tuple[Fraction, Fraction]:
    """The least and the most of the values that could be within a percentile's limit."""
    measure, values = _measure_of(case), values or _values_of(case)
    within, _, _ = _sides_of_limit(case, values.trusted)
    _, _, beyond = _sides_of_limit(case, values)
    name = limit_name(case.gate.rule, case.gate.limit)
    trusted_sums, sums = values.trusted.within_sums.get(name), values.within_sums.get(name)
    return (
        share_of_values(measure, case.tally, within, trusted_sums.least if trusted_sums else None),
        share_of_values(measure, case.tally, values.size - beyond, sums.most if sums else None),
    )


def _share_within(case: Case, values: Values, needed: float) -> Judgement:
    least, most = shares_within(case, values)
    size, within, undecided = values.size, least.k, most.k - least.k
    _, across, _ = _sides_of_limit(case, values.trusted)
    rate, bound = rate_between(least, most), lower(*least.below, case.alpha)
    rate = rate.but(sampled=case.sampled or None)
    judgement = Judgement(status="unproven", bound=bound, range=rate.range, rate=rate)
    if (within + undecided) / size < needed - _ROUNDING:
        return judgement.but(status="fail")
    if bound >= needed:
        return judgement.but(status="pass")

    to_add = across + _to_add(values)
    if to_add < undecided and (within + to_add) / size <= needed + _ROUNDING:
        return judgement.but(reason=Reason.ERRORED_VALUES)
    fresh = _fresh_test(within / (size - to_add) if within else None, needed, least)
    if fresh.size is None or lower(*most.downward.below(within + to_add, size), case.alpha) >= needed:
        judgement = judgement.but(labels_missing=to_add or None)
    return judgement.but(fresh_test=fresh.size, in_like_groups=fresh.in_like_groups)


def _sides_of_limit(case: Case, values: Values) -> tuple[int, int, int]:
    """How many values are within the limit, in a typed bin that reaches across it, and beyond it."""
    within = beyond = 0
    for one in values.bins:
        ends = Interval(one.least, one.greatest)
        if case.meets(case.metric.worse_end(ends)):
            within += one.requests
        elif not case.meets(case.metric.better_end(ends)):
            beyond += one.requests
    return within, values.known - within - beyond, beyond


def _fresh_test(share: float | None, needed: float, within: Fraction) -> FreshTest:
    """No size helps a share that is at what is needed, or below."""
    if share is None or share <= needed + _ROUNDING:
        return FreshTest()
    return fresh_test(1 - share, 1 - needed, within.turned())


def _against_baseline(case: Case, now: Values) -> Judgement:
    tally = case.baselines_tally
    if tally is None or case.metric.name not in tally.counts.measures:
        return Judgement(status="unproven", reason=Reason.BASELINE_LACKS_FIGURE)
    before = tally.counts.measures[case.metric.name]
    if before.known == 0:
        return Judgement(status="unproven", reason=Reason.BASELINE_UNDEFINED)
    worsening = Worsening.of(case.system, case.metric.name, case.slice, case.tally, tally)
    # Two systems that abstain seldom answer the same requests, and a graded one has no other figure to compare.
    if not worsening.is_paired and case.metric.name != case.evaluation.quality:
        return Judgement(status="unproven", reason=Reason.NOT_PAIRED)

    to_add = _to_add(now) + _to_add(before)
    judgement = _by_bound(case, worsening.range, worsening.upper(ALPHA), to_add).but(paired=worsening.is_paired)
    sizes = [values.size for values in worsening.values]
    errored = now.trusted.missing + before.trusted.missing - to_add
    unknowns = {Reason.ERRORED_VALUES: errored, Reason.OTHER_REQUESTS: sum(sizes) - now.size - before.size}
    step = worsening.width / min(sizes)
    return judgement.with_reasons([why for why, n in unknowns.items() if case.is_held_back(judgement, by=n * step)])
