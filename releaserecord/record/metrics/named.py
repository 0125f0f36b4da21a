"""The metrics that a bundle defines for itself: its checks and its measures."""

from dataclasses import dataclass

from releaserecord.record.counted.groups import Ends, Squares
from releaserecord.record.counted.parts import RIGHT, WRONG
from releaserecord.record.counted.tally import Tally
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.definition import EVERY_KIND, Metric
from releaserecord.record.metrics.overall import LABEL_COMPLETION, RISK
from releaserecord.record.metrics.rate import Fractions, RateMetric


def rate_over_answers(tally: Tally) -> RateMetric:
    """A rate that the tally has, and whose denominator is every answer at either end of its range."""
    return LABEL_COMPLETION if kind_of(tally.terms).is_graded else RISK


class CheckRate(RateMetric):
    """The share of answers that pass the check `name`."""

    @property
    def is_over_answers(self) -> bool:
        """A check divides the answers in its own way, which is not into right and wrong."""
        return False

    def fractions(self, tally: Tally, of_class: str | None = None) -> Fractions:
        return super().fractions(tally.of_check(self.name))

    def squares(self, tally: Tally, of_class: str | None = None) -> Squares | None:
        """At either end its denominator is all the answers, so it has their group sizes."""
        return rate_over_answers(tally).squares(tally)

    def sums(self, tally: Tally, of_class: str | None = None) -> Ends | None:
        groups = tally.counts.groups
        return groups.check_sums.get(self.name) if groups else None


@dataclass(frozen=True, kw_only=True)
class MeasureMetric(Metric):
    """The mean of the measure `name`, or else one of its percentiles."""

    percentile: float | None
    is_over_queries: bool = False
    """Whether it is one of a ranking's own means, and no measure of the bundle's."""


def of_check(name: str) -> CheckRate:
    return CheckRate(
        name=name,
        title=name,
        meaning="answers that pass this check",
        said=f"of answers passed “{name}”",
        better="higher",
        kinds=EVERY_KIND,
        numerator=RIGHT,
        rest=WRONG,
        over="answers",
        when_empty="nothing answered",
    )


def of_measure(name: str, percentile: float | None, is_floor: bool) -> MeasureMetric:
    """`is_floor` says that the gate asks for at least some value."""
    return MeasureMetric(
        name=name,
        title=name,
        meaning="the mean" if percentile is None else "a percentile",
        better="higher" if is_floor else "lower",
        kinds=EVERY_KIND,
        percentile=percentile,
    )
