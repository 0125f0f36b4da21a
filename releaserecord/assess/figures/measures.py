"""The figures of a measure: its mean, with what missing values and chance allow, and where its percentiles are."""

from releaserecord.assess.figures.rates import TWO_SIDED
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.groups import MeanSums
from releaserecord.record.counted.named import Measure, Values
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import MeasureFigures
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.named import rate_over_answers
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.record.metrics.rate import Fraction, grouped
from releaserecord.stats.groups import Allowance, Sums, allowance
from releaserecord.stats.mean import mean_upper


def figures_of(evaluation: Evaluation, tally: Tally) -> dict[str, MeasureFigures]:
    """The figures of each measure that a tally has, in the evaluation's order."""
    measures = evaluation.every_measure.items()
    counted = tally.counts.measures
    return {name: _figures(measure, counted[name], tally) for name, measure in measures if name in counted}


def _figures(measure: Measure, values: Values, tally: Tally) -> MeasureFigures:
    allowed = interval = None
    if measure.range is not None and values.size:
        allowed = mean_range(values, measure.range)
        low = lower_bound(measure, values, tally, TWO_SIDED)
        interval = Interval(low, upper_bound(measure, values, tally, TWO_SIDED))
    return MeasureFigures(
        n=values.known,
        missing=values.missing,
        mean=values.total / values.known if values.known else None,
        range=allowed,
        interval=interval,
        median=_bin_of(values, 50),
        ninety_fifth=_bin_of(values, 95),
    )


def share_of_values(measure: Measure, tally: Tally, k: int, sums: Sums | None) -> Fraction:
    """k of all a measure's values, with their groups."""
    every = (rate_over_answers(tally) if measure.over == "answers" else COVERAGE).fractions(tally).most
    if kind_of(tally.terms).has_hits:  # a query has one value
        coverage = tally.counts.coverage
        every = Fraction(0, coverage.answered if measure.over == "answers" else coverage.eligible)
    return grouped(tally, k, every.n, every.effect, sums)


def mean_allowance(measure: Measure, tally: Tally, n: int, sums: MeanSums | None) -> Allowance:
    """What a bound on the mean of a measure's n values, or of their differences, allows for groups."""
    if sums is None:
        return share_of_values(measure, tally, 0, None).upward
    return allowance((sums.size_squares, sums.products, sums.squares, sums.largest), n, sums.total, sums.value_squares)


def mean_range(values: Values, possible: Interval) -> Interval:
    """The means that the missing values allow. There must be a request."""
    least, most = values.totals_within(possible)
    return Interval(least / values.size, most / values.size)


def upper_bound(measure: Measure, values: Values, tally: Tally, alpha: float) -> float:
    """Gaffke's bound on the mean, with each value at the top of its bin, and each missing one at that of the range."""
    assert measure.range is not None, "only a measure with a range has a bound on its mean"
    worst = measure.range.high
    groups = mean_allowance(measure, tally, values.size, values.sums.upper if values.sums else None)
    counted = [(one.greatest, one.requests) for one in values.bins]
    return mean_upper([*counted, (worst, values.missing)], worst, alpha, groups)


def lower_bound(measure: Measure, values: Values, tally: Tally, alpha: float) -> float:
    """The same, from below."""
    assert measure.range is not None, "only a measure with a range has a bound on its mean"
    worst = -measure.range.low
    groups = mean_allowance(measure, tally, values.size, values.sums.lower if values.sums else None)
    counted = [(-one.least, one.requests) for one in values.bins]
    return 0.0 - mean_upper([*counted, (worst, values.missing)], worst, alpha, groups)


def _bin_of(values: Values, percentile: int) -> Interval | None:
    """The bin of the least known value that so many in a hundred are at or below."""
    needed = percentile * values.known
    reached = 0
    for one in values.bins:
        reached += one.requests
        if 100 * reached >= needed:
            return Interval(one.least, one.greatest)
    return None
