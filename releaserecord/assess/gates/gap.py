"""Judges how far apart a rate is in any two slices."""

from collections.abc import Sequence
from itertools import permutations

from releaserecord.assess.figures.difference import scale_of
from releaserecord.assess.gates import judged
from releaserecord.assess.gates.case import Case
from releaserecord.record.figures.assessment import Judgement, SlicePair
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Fractions, RateMetric
from releaserecord.stats.beta import Beta
from releaserecord.stats.gap import Gap, largest_upper, shown_over


def judge(cases: Sequence[Case], metric: RateMetric) -> Judgement:
    """There is one case for each slice. The widest observed gap is wide partly by chance, so only a bound fails."""
    if len(cases) < 2:
        return Judgement(status="unproven", reason=Reason.ONE_SLICE)
    obstacle = cases[0].obstacle_to_projecting
    if obstacle is not None:
        return Judgement(status="unproven", reason=obstacle)
    if not all(map(judged.stands_as_labelled, cases)):
        return Judgement(status="unproven", reason=Reason.JUDGE_UNCORRECTED)
    for case in cases:
        if not metric.is_defined(case.tally, case.of_class):
            return Judgement(status="unproven", reason=case.rate(metric).reason, undefined_in=_name(case))
    return _by_bounds(cases, metric)


def _by_bounds(cases: Sequence[Case], metric: RateMetric) -> Judgement:
    """Missing labels widen the gap that must pass, and narrow the gap that could fail."""
    limit, scale = cases[0].gate.limit, scale_of(metric)
    rates = [metric.fractions(case.tally, case.of_class) for case in cases]
    aboves = [Beta.above(*rate.most.above) for rate in rates]
    belows = [Beta.below(*rate.least.below) for rate in rates]
    widest = largest_upper(aboves, belows, scale)
    judgement = Judgement(
        status="pass", bound=widest.bound, range=_observed(rates, metric), widest=_pair(widest, cases, metric)
    )
    if widest.bound <= limit:
        return judgement
    too_wide = shown_over(limit, aboves, belows, scale)
    if too_wide is not None:
        return judgement.but(status="fail", widest=_pair(too_wide, cases, metric))
    missing = sum(case.labels_missing(metric.open_parts) or 0 for case in cases)
    return judgement.but(status="unproven", labels_missing=missing or None)


def _observed(rates: list[Fractions], metric: RateMetric) -> Interval:
    """The least and the most that the missing labels allow the widest gap to be."""
    lows = [metric.value(rate.least.k, rate.least.n) for rate in rates]
    highs = [metric.value(rate.most.k, rate.most.n) for rate in rates]
    # A slice has no gap with itself, so the runners-up are needed too.
    indices = range(len(rates))
    extremes = {*sorted(indices, key=highs.__getitem__)[-2:], *sorted(indices, key=lows.__getitem__)[:2]}
    most = max(highs[higher] - lows[lower] for higher, lower in permutations(extremes, 2))
    return Interval(max(0.0, max(lows) - min(highs)), most)


def _pair(gap: Gap, cases: Sequence[Case], metric: RateMetric) -> SlicePair:
    higher, lower = cases[gap.higher], cases[gap.lower]
    return SlicePair(
        higher=_name(higher), lower=_name(lower), higher_rate=higher.rate(metric), lower_rate=lower.rate(metric)
    )


def _name(case: Case) -> str:
    if case.slice is None:
        return ""
    return case.slice.value
