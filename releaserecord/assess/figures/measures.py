"""The figures of a measure: its mean, with what missing values and chance allow, and where its percentiles are."""

from releaserecord.assess.figures.rates import TWO_SIDED
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.named import Measure, Values
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import MeasureFigures
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.stats.mean import mean_upper


def figures_of(evaluation: Evaluation, tally: Tally) -> dict[str, MeasureFigures]:
    """The figures of each measure that a tally has, in the evaluation's order."""
    measures = evaluation.measures.items()
    counted = tally.counts.measures
    return {name: _figures(measure, counted[name], tally) for name, measure in measures if name in counted}


def _figures(measure: Measure, values: Values, tally: Tally) -> MeasureFigures:
    allowed = interval = None
    if measure.range is not None and values.size:
        effect = design_effect(measure, tally)
        allowed = mean_range(values, measure.range)
        low = lower_bound(values, measure.range, effect, TWO_SIDED)
        interval = Interval(low, upper_bound(values, measure.range, effect, TWO_SIDED))
    return MeasureFigures(
        n=values.known,
        missing=values.missing,
        mean=values.total / values.known if values.known else None,
        range=allowed,
        interval=interval,
        median=_bin_of(values, 50),
        ninety_fifth=_bin_of(values, 95),
    )


def design_effect(measure: Measure, tally: Tally) -> float:
    """How many of a measure's values make one independent draw."""
    if kind_of(tally.terms).has_hits:
        return 1.0  # a query has one value
    if measure.over == "answers":
        # At its most, the risk is over every answer, labelled or not.
        return RISK.fractions(tally).most.effect
    return COVERAGE.effect(tally)


def mean_range(values: Values, possible: Interval) -> Interval:
    """The means that the missing values allow. There must be a request."""
    least, most = values.totals_within(possible)
    return Interval(least / values.size, most / values.size)


def upper_bound(values: Values, possible: Interval, effect: float, alpha: float) -> float:
    """Gaffke's bound on the mean, with each value at the top of its bin, and each missing one at that of the range."""
    counted = [(one.greatest, one.requests / effect) for one in values.bins]
    return mean_upper([*counted, (possible.high, values.missing / effect)], possible.high, alpha)


def lower_bound(values: Values, possible: Interval, effect: float, alpha: float) -> float:
    """The same, from below."""
    counted = [(-one.least, one.requests / effect) for one in values.bins]
    return 0.0 - mean_upper([*counted, (-possible.low, values.missing / effect)], -possible.low, alpha)


def _bin_of(values: Values, percentile: int) -> Interval | None:
    """The bin of the least known value that so many in a hundred are at or below."""
    needed = percentile * values.known
    reached = 0
    for one in values.bins:
        reached += one.requests
        if 100 * reached >= needed:
            return Interval(one.least, one.greatest)
    return None
