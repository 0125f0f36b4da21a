"""The sorts of gate. A sort is a kind of figure together with the way in which it is limited.

To add one, write its type here, and name it in `Sort` and in `sort_of`. mypy then asks for the way to judge it, in
`assess/gates/__init__.py`, and for its words, in `report/words/gate_sorts/`.
"""

from dataclasses import dataclass
from typing import Literal

from releaserecord.record.metrics import CostMetric, CountMetric, Metric, RateMetric
from releaserecord.record.metrics.auc import AucMetric
from releaserecord.record.metrics.macro import MacroMetric
from releaserecord.record.metrics.named import MeasureMetric

Rule = Literal["at_least", "at_most", "worsens_at_most", "gap_at_most"]


@dataclass(frozen=True)
class RateLimit:
    """A floor or a ceiling on a rate, which may be the pass rate of a check."""

    metric: RateMetric
    limit: float


@dataclass(frozen=True)
class RateChange:
    """How much worse than the baseline's a rate may be. With a limit below 0, it must be better."""

    metric: RateMetric
    limit: float


@dataclass(frozen=True)
class RateGap:
    """How far apart a rate may be in any two slices of a dimension."""

    metric: RateMetric
    limit: float
    dimension: str


@dataclass(frozen=True)
class MacroLimit:
    """A floor on a rate that is averaged over the classes."""

    metric: MacroMetric
    limit: float


@dataclass(frozen=True)
class CountLimit:
    """How many requests of this test may end in some way."""

    metric: CountMetric
    limit: float


@dataclass(frozen=True)
class CostLimit:
    """A ceiling on the mean cost of a request."""

    metric: CostMetric
    limit: float


@dataclass(frozen=True)
class AucLimit:
    """A floor on the area under the ROC curve."""

    metric: AucMetric
    limit: float


@dataclass(frozen=True)
class MeanLimit:
    """A floor or a ceiling on the mean of a measure."""

    metric: MeasureMetric
    limit: float


@dataclass(frozen=True)
class MeanChange:
    """How much worse than the baseline's the mean of a measure may be. With a limit below 0, it must be better."""

    metric: MeasureMetric
    limit: float


@dataclass(frozen=True)
class PercentileLimit:
    """A floor or a ceiling on a percentile of a measure. It is judged as the share of values within the limit."""

    metric: MeasureMetric
    limit: float
    percentile: float

    @property
    def share_needed(self) -> float:
        """The share of values that must be within the limit. If the 5th percentile is at least 3, then 95% are."""
        if self.metric.better == "higher":
            return (100 - self.percentile) / 100
        return self.percentile / 100


Sort = (
    RateLimit
    | RateChange
    | RateGap
    | MacroLimit
    | CountLimit
    | CostLimit
    | AucLimit
    | MeanLimit
    | MeanChange
    | PercentileLimit
)


def sort_of(metric: Metric, rule: Rule, limit: float, each: str | None) -> Sort | None:
    """None if there is no way to judge this figure under this rule. `record/soundness` refuses such a gate."""
    match rule, metric:
        case "at_least" | "at_most", _:
            return _floor_or_ceiling(metric, limit)
        case "worsens_at_most", RateMetric(is_fact=False):
            return RateChange(metric, limit)
        case "worsens_at_most", MeasureMetric(percentile=None):
            return MeanChange(metric, limit)
        case "gap_at_most", RateMetric() if each:
            return RateGap(metric, limit, each)
    return None


def _floor_or_ceiling(metric: Metric, limit: float) -> Sort | None:
    match metric:
        case RateMetric():
            return RateLimit(metric, limit)
        case MacroMetric():
            return MacroLimit(metric, limit)
        case CountMetric():
            return CountLimit(metric, limit)
        case CostMetric():
            return CostLimit(metric, limit)
        case AucMetric():
            return AucLimit(metric, limit)
        case MeasureMetric() if metric.percentile is not None:
            return PercentileLimit(metric, limit, metric.percentile)
        case MeasureMetric():
            return MeanLimit(metric, limit)
    return None
