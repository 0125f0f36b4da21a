"""What a gate observed, and its bound, in words."""

from dataclasses import dataclass

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.named import share_needed
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics import CostMetric, CountMetric, RateMetric
from releaserecord.record.metrics.named import MeasureMetric
from releaserecord.report.words import digits
from releaserecord.report.words.digits import DOWN, UP, Shown


@dataclass(frozen=True)
class Observed:
    figure: Shown
    sign: str = ""
    worst: str = ""
    """The bound, without its sign. Empty where none is claimed."""

    @property
    def bound(self) -> str:
        """As `≤ 2.3%`."""
        return f"{self.sign} {self.worst}".strip() or "–"


_UNDEFINED = Observed(Shown("undefined"))


def observed_by(gate: GateResult, evaluation: Evaluation) -> Observed:
    """The two cells of a gate's row that hold its figures."""
    metric = gate.definition
    if gate.rule == "gap_at_most":
        return _gap(gate)
    if isinstance(metric, CostMetric):
        return _amount(gate, unit_of(gate, evaluation))
    if isinstance(metric, MeasureMetric) and metric.percentile is None:
        return _mean(gate, unit_of(gate, evaluation))
    if gate.rate is None:
        return _UNDEFINED
    if gate.percentile is not None:
        return _share_within(gate, gate.rate, gate.percentile)
    if isinstance(metric, CountMetric):
        return _count(gate, gate.rate)
    if gate.rule == "worsens_at_most":
        return _change(gate, gate.rate)
    return _rate(gate, gate.rate)


def unit_of(gate: GateResult, evaluation: Evaluation) -> str:
    """The unit of a gate on a measure or on the cost. Empty where there is none."""
    if gate.measure is not None:
        return evaluation.measures[gate.measure].unit or ""
    if isinstance(gate.definition, CostMetric) and evaluation.costs:
        return evaluation.costs.unit
    return ""


def shown_for(gate: GateResult, rate: Rate, limit: float | None = None) -> Shown:
    """A rate of the metric that a gate is about."""
    metric = gate.definition
    return digits.shown(rate, metric if isinstance(metric, RateMetric) else None, limit)


def _amount(gate: GateResult, unit: str) -> Observed:
    if gate.bound is None or gate.range is None:
        return _UNDEFINED
    figure = Shown(digits.amounts(gate.range, gate.limit), unit)
    if gate.definition.better == "higher":
        return Observed(figure, "≥", digits.amount(gate.bound, DOWN, gate.limit))
    return Observed(figure, "≤", digits.amount(gate.bound, UP, gate.limit))


def _mean(gate: GateResult, unit: str) -> Observed:
    """Against a baseline, `range` and `bound` say how much worse the release is."""
    if gate.rule != "worsens_at_most":
        return _amount(gate, unit)
    if gate.bound is None or gate.range is None:
        return _UNDEFINED
    change = f"{digits.amount(abs(gate.range.high), limit=gate.limit)} {'worse' if gate.range.high > 0 else 'better'}"
    if gate.range.low != gate.range.high:
        change += " at worst"
    if gate.bound >= 0:
        return Observed(Shown(change, unit), "≤", f"{digits.amount(gate.bound, UP, gate.limit)} worse")
    return Observed(Shown(change, unit), "≥", f"{digits.amount(-gate.bound, DOWN)} better")


def _share_within(gate: GateResult, rate: Rate, percentile: float) -> Observed:
    """The rate and the bound are shares of the values, though the gate's limit is in the measure's unit."""
    needed = share_needed(percentile, gate.rule == "at_least")
    figure = digits.shown(rate, limit=needed)
    if gate.bound is None:
        return Observed(figure)
    return Observed(figure, "≥", digits.percent(gate.bound, rate.n, DOWN, needed))


def _gap(gate: GateResult) -> Observed:
    if gate.bound is None or gate.range is None:
        return _UNDEFINED
    gap = digits.percents(gate.range, limit=gate.limit).removesuffix("%")
    bound = digits.hundredths(gate.bound, rounding=UP, limit=gate.limit)
    return Observed(Shown(f"{gap} points"), "≤", f"{bound} points")


def _count(gate: GateResult, rate: Rate) -> Observed:
    if gate.range is None:
        return Observed(shown_for(gate, rate))
    count = f"{gate.range.low:,.0f}"
    if gate.range.high != gate.range.low:
        count += f"–{gate.range.high:,.0f}"
    figure = Shown(count, f"of {rate.n:,}")
    if gate.rate_bound is None:
        return Observed(figure)
    if gate.definition.better == "higher":
        return Observed(figure, "rate ≥", digits.percent(gate.rate_bound, rate.n, DOWN))
    return Observed(figure, "rate ≤", digits.percent(gate.rate_bound, rate.n, UP))


def _change(gate: GateResult, rate: Rate) -> Observed:
    figure = shown_for(gate, rate)
    if gate.bound is None:
        return Observed(figure)
    if gate.bound >= 0:
        return Observed(figure, "≤", f"{digits.hundredths(gate.bound, rounding=UP, limit=gate.limit)} points worse")
    return Observed(figure, "≥", f"{digits.hundredths(-gate.bound, rounding=DOWN, limit=gate.limit)} points better")


def _rate(gate: GateResult, rate: Rate) -> Observed:
    figure = shown_for(gate, rate, gate.limit)
    if gate.bound is None or gate.range is None or gate.definition.is_fact:
        return Observed(figure)
    if gate.projected:
        projection = digits.percents(gate.range, rate.n, gate.limit)
        figure = Shown(projection, f"projected from {figure.counts or figure.lead}")
    if gate.definition.better == "lower":
        return Observed(figure, "≤", digits.percent(gate.bound, rate.n, UP, gate.limit))
    return Observed(figure, "≥", digits.percent(gate.bound, rate.n, DOWN, gate.limit))
