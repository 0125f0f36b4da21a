"""Carries an enriched set over to real traffic, by weighting the positives and the rest by the real prevalence."""

from dataclasses import dataclass

from releaserecord.assess.figures.rates import TWO_SIDED, Span, share_span, sums_of_parts
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.parts import COULD_BE, NEGATIVE, POSITIVE, Part, Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Projection
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics import Metric, RateMetric
from releaserecord.record.metrics.auc import AucMetric
from releaserecord.record.metrics.named import CheckRate, MeasureMetric
from releaserecord.record.metrics.of_a_class import FALSE_POSITIVE_RATE, RECALL
from releaserecord.record.metrics.rate import grouped
from releaserecord.stats.groups import Sums


@dataclass(frozen=True)
class Stratum:
    """Within the positives or the rest: k of n known requests, and unlabelled ones that could count for or against."""

    k: int
    n: int
    could_count: int
    could_not: int
    sums: tuple[Sums | None, Sums | None] = (None, None)
    """Over groups, for the share at its least and at its most."""


def projected_rates(system: SystemResults) -> dict[str, Projection]:
    """The rates that would be different in real traffic. Empty unless a prevalence is given."""
    evaluation = system.evaluation
    if evaluation.dataset.prevalence is None:
        return {}
    rates = {}
    for metric in system.metrics:
        if depends_on_mix(evaluation, metric) and can_project(metric):
            span = project(evaluation, system.basis(system.whole, metric), metric, TWO_SIDED)
            rates[metric.name] = Projection(range=span.range, interval=span.bounds)
    return rates


def depends_on_mix(evaluation: Evaluation, metric: Metric, of_class: str | None = None) -> bool:
    """Whether the share of positives in the set changes this figure."""
    if metric.is_fact or isinstance(metric, AucMetric):
        return False
    if not isinstance(metric, RateMetric):
        return True
    if metric.is_within_negatives:
        # The negatives of any other class include the enriched positives.
        return of_class not in (None, evaluation.positive_class)
    return not metric.is_within_positives


def can_project(metric: Metric) -> bool:
    """Reviews, whole groups, checks and measures are not counted by class, so they cannot be weighted."""
    if isinstance(metric, CheckRate | MeasureMetric):
        return False
    return not (isinstance(metric, RateMetric) and (metric.needs_review or metric.of_groups))


def project(evaluation: Evaluation, tally: Tally, metric: RateMetric, alpha: float) -> Span:
    """A rate in real traffic. `alpha` is divided among the separate bounds that it rests on: two, or up to four."""
    alpha /= _bounds_needed(tally, metric, POSITIVE) + _bounds_needed(tally, metric, NEGATIVE)
    numerator = share(evaluation, tally, metric.numerator, alpha)
    rest = share(evaluation, tally, metric.rest, alpha)
    return Span(_ratio(metric, numerator.range, rest.range), _ratio(metric, numerator.bounds, rest.bounds))


def _bounds_needed(tally: Tally, metric: RateMetric, side: Parts) -> int:
    """One for the numerator and one for the rest, where they have parts on this side."""
    halves = [half for half in (metric.numerator, metric.rest) if half & side]
    outside = side - metric.known_parts
    if outside:
        outside |= {Part.ESCALATED_UNKNOWN}
    if len(halves) == 2 and tally.total(outside) == 0:
        return 1  # the two fill the side, so a bound on one is a bound on the other
    return len(halves)


def _ratio(metric: RateMetric, numerator: Interval, rest: Interval) -> Interval:
    low, high = 0.0, 1.0
    if numerator.low + rest.high:
        low = metric.value(numerator.low, numerator.low + rest.high)
    if numerator.high + rest.low:
        high = metric.value(numerator.high, numerator.high + rest.low)
    return Interval(low, high)


def share(evaluation: Evaluation, tally: Tally, parts: Parts, alpha: float) -> Span:
    """The share of real traffic in these parts, with each stratum bounded at `alpha`."""
    return weigh(evaluation, tally, _stratum(tally, parts, POSITIVE), _stratum(tally, parts, NEGATIVE), alpha)


def _stratum(tally: Tally, parts: Parts, side: Parts) -> Stratum | None:
    possible = side
    if len(tally.terms.classes) <= 2:
        possible -= {Part.OTHER_WRONG}
    inside = possible & parts
    if not inside:
        return None
    could_count, could_not = _could_be_in(inside), _could_be_in(possible - inside)
    _, least, most = (RECALL if side == POSITIVE else FALSE_POSITIVE_RATE).fractions(tally)
    like = max(least, most, key=lambda end: end.upward.added)
    return Stratum(
        k=tally.total(inside),
        n=tally.total(side),
        could_count=tally.total(could_count),
        could_not=tally.total(could_not),
        sums=(
            sums_of_parts(tally, inside, side | could_not, like),
            sums_of_parts(tally, inside | could_count, side | could_count, like),
        ),
    )


def _could_be_in(parts: Parts) -> Parts:
    return Parts(part for part, options in COULD_BE.items() if options & parts)


def weigh(
    evaluation: Evaluation, tally: Tally, positives: Stratum | None, others: Stratum | None, alpha: float
) -> Span:
    """A share of real traffic, from its two strata. A stratum is None when none of its requests can count."""
    prevalence = evaluation.dataset.prevalence or 0.0
    of_positives = _span(tally, positives, RECALL.effect(tally), alpha)
    of_others = _span(tally, others, FALSE_POSITIVE_RATE.effect(tally), alpha)

    def mixed(first: Interval, second: Interval) -> Interval:
        return Interval(
            prevalence * first.low + (1 - prevalence) * second.low,
            prevalence * first.high + (1 - prevalence) * second.high,
        )

    return Span(mixed(of_positives.range, of_others.range), mixed(of_positives.bounds, of_others.bounds))


def _span(tally: Tally, stratum: Stratum | None, effect: float, alpha: float) -> Span:
    if stratum is None:
        return Span(Interval(0.0, 0.0), Interval(0.0, 0.0))
    least = grouped(tally, stratum.k, stratum.n + stratum.could_not, effect, stratum.sums[0])
    most = grouped(tally, stratum.k + stratum.could_count, stratum.n + stratum.could_count, effect, stratum.sums[1])
    return share_span(least, most, alpha)
