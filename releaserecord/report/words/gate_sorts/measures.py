"""The words for a gate on a measure, or on one of a ranking's means."""

from typing import TypeVar

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.gate_sorts import (
    MeanChange,
    MeanLimit,
    PercentileLimit,
)
from releaserecord.record.counted.named import Measure
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.kinds.means import Mean, mean_of
from releaserecord.record.kinds.ranking import QUERY_METRICS
from releaserecord.report.words import digits
from releaserecord.report.words.digits import DOWN, Shown, spelled
from releaserecord.report.words.gate_sorts.changes import (
    change_text,
    limit_on_change,
    observed_change,
    points,
    rounded_points,
)
from releaserecord.report.words.gate_sorts.wording import (
    UNDEFINED,
    Observed,
    Wording,
    floor_or_ceiling,
    in_the_opinion_of,
    observed_mean,
)

OfMeasure = TypeVar("OfMeasure", bound=MeanLimit | MeanChange | PercentileLimit)


class _MeasureWording(Wording[OfMeasure]):
    """What the gates on a measure share. The words are those for its mean."""

    @property
    def missing(self) -> str:
        return super().missing if self.sort.metric.is_over_queries else "missing value"

    def title(self) -> str:
        return self._mean.title

    def meaning(self) -> str:
        if self.sort.metric.is_over_queries:
            return self._mean.meaning
        return in_the_opinion_of(self._judge, f"the average over {self._measure.over}")

    def plain_subject(self) -> str:
        return self._mean.subject

    @property
    def _measure(self) -> Measure:
        return self._mean.measure

    @property
    def _is_quality(self) -> bool:
        return self.evaluation is not None and self.evaluation.quality == self.sort.metric.name

    @property
    def _judge(self) -> str | None:
        """None for a quality, whose result may be people's."""
        return None if self._is_quality else self._measure.judge

    def _whose(self, result: GateResult, finding: str) -> str:
        if self.evaluation is None or not self._is_quality or judge_of(self.evaluation) is None:
            return finding
        return f"as {'people' if result.by_people else 'the judge'} scored it, {finding}"

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        return self._whose(result, super().plain_finding(result, figure))

    @property
    def _mean(self) -> Mean:
        name, evaluation = self.sort.metric.name, self.evaluation
        if self.sort.metric.is_over_queries:
            return QUERY_METRICS[name].at(evaluation.k if evaluation else None)
        return mean_of(name, evaluation.measures[name] if evaluation else Measure())

    @property
    def _unit(self) -> digits.Unit:
        return unit_of(self._mean)

    def _with_unit(self, amount: str) -> str:
        return self._unit.after(amount)

    @property
    def _amount_of_limit(self) -> str:
        return self._with_unit(self._unit.exact(self.sort.limit))


class MeanWording(_MeasureWording[MeanLimit]):
    def limit(self) -> str:
        return floor_or_ceiling(self.sort.metric, self._amount_of_limit)

    def observed(self, result: GateResult) -> Observed:
        return observed_mean(result, self._unit)

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        if self._is_quality or self.sort.metric.is_over_queries:
            return self._whose(result, mean_clause(self._mean, self.plain_result(figure)))
        return super().plain_finding(result, figure)


class MeanChangeWording(_MeasureWording[MeanChange]):
    def limit(self) -> str:
        return limit_on_change(self.sort.limit, points if self._unit.is_share else self._exactly)

    def observed(self, result: GateResult) -> Observed:
        """The range and the bound say how much worse the release is."""
        if result.bound is None or result.range is None:
            return UNDEFINED
        figure = Shown(change_text(result.range, self.sort.limit, self._rounded))
        return observed_change(figure, result.bound, self.sort.limit, self._rounded)

    def _rounded(self, size: float, rounding: str, limit: float) -> str:
        if self._unit.is_share:
            return rounded_points(size, rounding, limit)
        return self._with_unit(digits.amount(size, rounding, limit))

    def _exactly(self, size: float) -> str:
        return self._with_unit(digits.exact(size))

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        if self._measure.of:
            return f"on average, answers were {figure} than the current system's ({self._mean.title.lower()})"
        return f"{self.plain_subject()} was {figure} than the current system's"


class PercentileWording(_MeasureWording[PercentileLimit]):
    """The result is a share of the values, though the gate's limit is in the measure's unit."""

    def title(self) -> str:
        return f"Measure “{self.sort.metric.name}”"

    def meaning(self) -> str:
        return in_the_opinion_of(self._judge, f"{self._measure.over} that meet the limit")

    def limit(self) -> str:
        if self.sort.metric.better == "higher":
            return f"{digits.share(self._share)} at {self._amount_of_limit} or more"
        return f"{digits.share(self._share)} within {self._amount_of_limit}"

    def observed(self, result: GateResult) -> Observed:
        if result.rate is None:
            return UNDEFINED
        figure = digits.shown(result.rate, limit=self._share)
        if result.bound is None:
            return Observed(figure)
        return Observed(figure, "≥", digits.percent(result.bound, result.rate.n, DOWN, self._share))

    def fresh_test(self, result: GateResult) -> str | None:
        return f"{result.fresh_test:,} measured {self._measure.over}" if result.fresh_test else None

    def plain_subject(self) -> str:
        metric = self.sort.metric
        if self._measure.of:
            return f"answers that are off by {floor_or_ceiling(metric, self._amount_of_limit)}"
        return f"{self._measure.over} with “{metric.name}” {floor_or_ceiling(metric, self._amount_of_limit)}"

    def plain_limit(self) -> str:
        return f"at least {digits.share(self._share)}"

    def plain_result(self, figure: Shown) -> str:
        return spelled(figure)

    @property
    def _share(self) -> float:
        return round(self.sort.share_needed, 12)


def mean_clause(mean: Mean, amount: str) -> str:
    """As `answers were off by 43 EUR on average (mean absolute error)`."""
    before, after = mean.said
    return f"{before} {amount} {after}".strip()


def unit_of(mean: Mean) -> digits.Unit:
    return digits.Unit(mean.measure.unit or "", mean.is_share)
