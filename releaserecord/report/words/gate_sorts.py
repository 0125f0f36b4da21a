"""The words for each sort of gate: what it is called, its limit, and what it observed.

Engineers get the exact terms, in the terminal and the full table. Page 1 gets the `plain_` ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.gate_sorts import (
    AucLimit,
    CostLimit,
    CountLimit,
    MacroLimit,
    MeanChange,
    MeanLimit,
    PercentileLimit,
    RateChange,
    RateGap,
    RateLimit,
    Sort,
)
from releaserecord.record.counted.named import Better, Measure
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds.means import Mean, mean_of
from releaserecord.record.kinds.ranking import QUERY_METRICS
from releaserecord.record.metrics import Metric, RateMetric
from releaserecord.record.metrics.named import CheckRate
from releaserecord.report.words import digits
from releaserecord.report.words.auc import shown_auc
from releaserecord.report.words.digits import DOWN, NEAREST, UP, Shown, spelled
from releaserecord.report.words.prose import class_name, where_text

M = TypeVar("M", bound=Metric)
S = TypeVar("S", bound=Sort, covariant=True)
OfRate = TypeVar("OfRate", bound=RateLimit | RateChange | RateGap)
OfMeasure = TypeVar("OfMeasure", bound=MeanLimit | MeanChange | PercentileLimit)
Rounded = Callable[[float, str, float], str]
"""Gives a size with its unit, from the size, the rounding, and a limit that it must not be rounded across."""


@dataclass(frozen=True)
class Observed:
    """The two cells of a gate's row that hold its figures."""

    figure: Shown
    sign: str = ""
    worst: str = ""
    """The bound, without its sign. Empty where none is claimed."""
    is_gain: bool = False
    """Whether even the bound is better than the baseline."""

    @property
    def bound(self) -> str:
        """As `≤ 2.3%`."""
        return f"{self.sign} {self.worst}".strip() or "–"


_UNDEFINED = Observed(Shown("undefined"))


@dataclass(frozen=True)
class Wording(ABC, Generic[S]):
    """The words for one gate. A sort overrides those in which it differs."""

    sort: S
    evaluation: Evaluation | None
    """None for a gate of an earlier record, whose units and judges are not known."""

    @property
    def missing(self) -> str:
        """What a request may lack, so that the result is a range."""
        return "missing label"

    def title(self) -> str:
        """With a capital. A user's own name for a check or a measure is left as it is."""
        return self.sort.metric.title

    def meaning(self) -> str:
        """What the figure counts, and whose opinion that is."""
        return self.sort.metric.meaning

    @abstractmethod
    def limit(self) -> str:
        """As `at most 2.5%`, `at most 1 point worse`, or `95% within 2,000 ms`."""

    @abstractmethod
    def observed(self, result: GateResult) -> Observed: ...

    def fresh_test(self, result: GateResult) -> str | None:
        """The size that could settle it, as `694 labelled answers`. None if no size was worked out."""
        return None

    def plain_subject(self) -> str:
        return self.meaning()

    def plain_limit(self) -> str:
        return self.limit()

    def plain_result(self, figure: Shown) -> str:
        """A figure that is defined, as `4.2 stars` or `2 of 25`."""
        return f"{figure.lead} {figure.counts}".strip()

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        """A clause that gives a figure that is defined."""
        return f"{self.plain_subject()} came to {self.plain_result(figure)}"

    def plain_change(self, result: GateResult) -> str:
        """As `2.1 points better`, where the figure is the release's own and the limit is on its change."""
        return ""

    def is_judged_by_a_bound(self) -> bool:
        return not self.sort.metric.is_fact

    def scale(self) -> tuple[float, Better]:
        """The limit on the scale of the result's range and bound, and which way is better there."""
        return self.sort.limit, self.sort.metric.better


class _RateWording(Wording[OfRate]):
    """What the gates on a rate or a check share."""

    def title(self) -> str:
        metric = self.sort.metric
        if self.evaluation and metric.name in self.evaluation.own_means:
            return self.evaluation.own_means[metric.name].title
        return f"Check “{metric.name}”" if isinstance(metric, CheckRate) else metric.title

    def meaning(self) -> str:
        metric = self.sort.metric
        if isinstance(metric, CheckRate) and self.evaluation:
            return _in_the_opinion_of(self.evaluation.checks[metric.name].judge, metric.meaning)
        return metric.meaning

    def plain_subject(self) -> str:
        metric = self.sort.metric
        if self.evaluation and metric.name in self.evaluation.own_means:
            return self.evaluation.own_means[metric.name].subject
        return f"answers that pass “{metric.name}”" if isinstance(metric, CheckRate) else metric.meaning


class _RateLimitWording(_RateWording[RateLimit]):
    def limit(self) -> str:
        return _limit_on(self.sort.metric, digits.share(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        metric, limit, rate = self.sort.metric, self.sort.limit, result.rate
        if rate is None:
            return _UNDEFINED
        figure = digits.shown(rate, metric, limit)
        if result.bound is None or result.range is None or metric.is_fact:
            return Observed(figure)
        if result.projected:
            projection = digits.percents(result.range, rate.n, limit)
            figure = Shown(projection, f"projected from {figure.counts or figure.lead}")
        sign, rounding = _side_of_bound(metric)
        return Observed(figure, sign, digits.percent(result.bound, rate.n, rounding, limit))

    def fresh_test(self, result: GateResult) -> str | None:
        return f"{result.fresh_test:,} labelled {self.sort.metric.over}" if result.fresh_test else None

    def plain_result(self, figure: Shown) -> str:
        return spelled(figure)

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        """The rate among known labels stands in for a range, where the finding's “could be” allows for the rest."""
        if self.evaluation and (mean := self.evaluation.own_means.get(self.sort.metric.name)):
            return mean_clause(mean, figure.lead)
        rate = result.rate
        is_only_open = is_range(result) and not result.projected and not result.reason
        if is_only_open and rate and rate.value is not None and not rate.corrected:
            figure = Shown(digits.percent(rate.value, rate.n, limit=self.sort.limit), figure.counts)
        return rate_clause(self.sort.metric, figure)


class _RateChangeWording(_RateWording[RateChange]):
    def limit(self) -> str:
        return limit_on_change(self.sort.limit, _points)

    def observed(self, result: GateResult) -> Observed:
        if result.rate is None:
            return _UNDEFINED
        figure, bound, limit = digits.shown(result.rate, self.sort.metric), result.bound, self.sort.limit
        if bound is None:
            return Observed(figure)
        return observed_change(figure, bound, limit, _rounded_points)

    def plain_result(self, figure: Shown) -> str:
        return spelled(figure)

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        return rate_clause(self.sort.metric, figure)

    def plain_change(self, result: GateResult) -> str:
        if result.range is None:
            return ""
        return change_text(result.range, self.sort.limit, _rounded_points)

    def scale(self) -> tuple[float, Better]:
        return self.sort.limit, "lower"


class _RateGapWording(_RateWording[RateGap]):
    def title(self) -> str:
        return f"Gap by {self.sort.dimension} in {uncapitalised(super().title())}"

    def meaning(self) -> str:
        return f"the widest difference in {super().meaning()}"

    def limit(self) -> str:
        return f"at most {_points(self.sort.limit)} apart"

    def observed(self, result: GateResult) -> Observed:
        if result.bound is None or result.range is None:
            return _UNDEFINED
        gap = digits.percents(result.range, limit=self.sort.limit).removesuffix("%")
        bound = digits.hundredths(result.bound, rounding=UP, limit=self.sort.limit)
        return Observed(Shown(f"{gap} points"), "≤", f"{bound} points")

    def plain_subject(self) -> str:
        return f"the widest gap by {self.sort.dimension} in {super().plain_subject()}"

    def is_judged_by_a_bound(self) -> bool:
        return True

    def scale(self) -> tuple[float, Better]:
        return self.sort.limit, "lower"


class _MacroWording(Wording[MacroLimit]):
    def limit(self) -> str:
        return _limit_on(self.sort.metric, digits.share(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        average, limit = result.average, self.sort.limit
        if average is None or average.value is None or average.n is None:
            return _UNDEFINED
        counts = digits.plural(average.n, "sampled case" if average.sampled else "case")
        if result.range is None:
            return Observed(Shown(digits.percent(average.value, average.n, limit=limit), counts))
        figure = Shown(digits.percents(result.range, average.n, limit), counts)
        if result.bound is None:
            return Observed(figure)
        return Observed(figure, "≥", digits.percent(result.bound, average.n, DOWN, limit))

    def plain_result(self, figure: Shown) -> str:
        return str(figure)


class _CountWording(Wording[CountLimit]):
    def meaning(self) -> str:
        return self._in_a_suite(", or unanswered known cases")

    def plain_subject(self) -> str:
        return self._in_a_suite(", counting those not answered")

    def _in_a_suite(self, addition: str) -> str:
        if self.evaluation and self.evaluation.is_regression:
            return self.sort.metric.meaning + addition
        return self.sort.metric.meaning

    def limit(self) -> str:
        return _limit_on(self.sort.metric, digits.exact(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        rate = result.rate
        if rate is None or result.range is None:
            return _UNDEFINED
        count = f"{result.range.low:,.0f}"
        if is_range(result):
            count += f"–{result.range.high:,.0f}"
        figure = Shown(count, f"of {rate.n:,}")
        if result.rate_bound is None:
            return Observed(figure)
        sign, rounding = _side_of_bound(self.sort.metric)
        return Observed(figure, f"rate {sign}", digits.percent(result.rate_bound, rate.n, rounding))


class _CostWording(Wording[CostLimit]):
    def limit(self) -> str:
        return _limit_on(self.sort.metric, digits.exact(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        costs = self.evaluation.costs if self.evaluation else None
        return _observed_mean(result, digits.Unit(costs.unit if costs else ""))


class _AucWording(Wording[AucLimit]):
    def limit(self) -> str:
        return _limit_on(self.sort.metric, digits.exact(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        if result.auc is None:
            return _UNDEFINED
        figure = shown_auc(result.auc, self.sort.limit)
        if result.bound is None:
            return Observed(figure)
        return Observed(figure, "≥", digits.thousandths(result.bound, DOWN, self.sort.limit))

    def fresh_test(self, result: GateResult) -> str | None:
        return f"{result.fresh_test:,} real cases and as many others" if result.fresh_test else None

    def plain_subject(self) -> str:
        return f"{self.meaning()} ({self.title()})"

    def plain_result(self, figure: Shown) -> str:
        return str(figure)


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
        return _in_the_opinion_of(self._judge, f"the average over {self._measure.over}")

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


class _MeanWording(_MeasureWording[MeanLimit]):
    def limit(self) -> str:
        return _limit_on(self.sort.metric, self._amount_of_limit)

    def observed(self, result: GateResult) -> Observed:
        return _observed_mean(result, self._unit)

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        if self._is_quality or self.sort.metric.is_over_queries:
            return self._whose(result, mean_clause(self._mean, self.plain_result(figure)))
        return super().plain_finding(result, figure)


class _MeanChangeWording(_MeasureWording[MeanChange]):
    def limit(self) -> str:
        return limit_on_change(self.sort.limit, _points if self._unit.is_share else self._exactly)

    def observed(self, result: GateResult) -> Observed:
        """The range and the bound say how much worse the release is."""
        if result.bound is None or result.range is None:
            return _UNDEFINED
        figure = Shown(change_text(result.range, self.sort.limit, self._rounded))
        return observed_change(figure, result.bound, self.sort.limit, self._rounded)

    def _rounded(self, size: float, rounding: str, limit: float) -> str:
        if self._unit.is_share:
            return _rounded_points(size, rounding, limit)
        return self._with_unit(digits.amount(size, rounding, limit))

    def _exactly(self, size: float) -> str:
        return self._with_unit(digits.exact(size))

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        return f"{self.plain_subject()} was {figure} than the current system's"

    def scale(self) -> tuple[float, Better]:
        return self.sort.limit, "lower"


class _PercentileWording(_MeasureWording[PercentileLimit]):
    """The result is a share of the values, though the gate's limit is in the measure's unit."""

    def title(self) -> str:
        return f"Measure “{self.sort.metric.name}”"

    def meaning(self) -> str:
        return _in_the_opinion_of(self._judge, f"{self._measure.over} that meet the limit")

    def limit(self) -> str:
        if self.sort.metric.better == "higher":
            return f"{digits.share(self._share)} at {self._amount_of_limit} or more"
        return f"{digits.share(self._share)} within {self._amount_of_limit}"

    def observed(self, result: GateResult) -> Observed:
        if result.rate is None:
            return _UNDEFINED
        figure = digits.shown(result.rate, limit=self._share)
        if result.bound is None:
            return Observed(figure)
        return Observed(figure, "≥", digits.percent(result.bound, result.rate.n, DOWN, self._share))

    def fresh_test(self, result: GateResult) -> str | None:
        return f"{result.fresh_test:,} measured {self._measure.over}" if result.fresh_test else None

    def plain_subject(self) -> str:
        metric = self.sort.metric
        if self._measure.of:
            return f"answers that are off by {_limit_on(metric, self._amount_of_limit)}"
        return f"{self._measure.over} with “{metric.name}” {_limit_on(metric, self._amount_of_limit)}"

    def plain_limit(self) -> str:
        return f"at least {digits.share(self._share)}"

    def plain_result(self, figure: Shown) -> str:
        return spelled(figure)

    def scale(self) -> tuple[float, Better]:
        return self._share, "higher"

    @property
    def _share(self) -> float:
        return round(self.sort.share_needed, 12)


def wording_of(gate: Gate | GateResult, evaluation: Evaluation | None = None) -> Wording[Sort]:
    """Without its `evaluation`, a gate is worded with no unit."""

    def worded(metric: M) -> M:
        return evaluation.worded(metric, gate.of_class) if evaluation and isinstance(gate, GateResult) else metric

    match sort := gate.sort:
        case RateLimit():
            return _RateLimitWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case RateChange():
            return _RateChangeWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case RateGap():
            return _RateGapWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case MacroLimit():
            return _MacroWording(sort, evaluation)
        case CountLimit():
            return _CountWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case CostLimit():
            return _CostWording(sort, evaluation)
        case AucLimit():
            return _AucWording(sort, evaluation)
        case MeanLimit():
            return _MeanWording(sort, evaluation)
        case MeanChange():
            return _MeanChangeWording(sort, evaluation)
        case PercentileLimit():
            return _PercentileWording(sort, evaluation)


def gate_text(gate: Gate) -> str:
    """As `error rate (each language) at most 4%`."""
    wording = wording_of(gate)
    each = f"each {gate.each}" if gate.each and not isinstance(gate.sort, RateGap) else None
    title = with_scope(uncapitalised(wording.title()), *map(class_name, gate.classes), where_text(gate.where), each)
    return f"{title} {wording.limit()}"


def with_scope(title: str, *scope: str | None) -> str:
    """A title, with what it is confined to in brackets."""
    confined = ", ".join(filter(None, scope))
    if confined:
        return f"{title} ({confined})"
    return title


def rate_clause(metric: RateMetric, figure: Shown) -> str:
    """As `1.0% of answers were wrong (8 of 808)`."""
    return spelled(Shown(f"{figure.lead} {metric.said or f'were {metric.meaning}'}", figure.counts))


def mean_clause(mean: Mean, amount: str) -> str:
    """As `answers were off by 43 EUR on average (mean absolute error)`."""
    before, after = mean.said
    return f"{before} {amount} {after}".strip()


def unit_of(mean: Mean) -> digits.Unit:
    return digits.Unit(mean.measure.unit or "", mean.is_share)


def shown_for(result: GateResult, rate: Rate) -> Shown:
    """Another rate of the metric that a gate is about, such as the baseline's."""
    metric = result.definition
    return digits.shown(rate, metric if isinstance(metric, RateMetric) else None)


def is_range(result: GateResult) -> bool:
    """Whether missing labels leave the result open."""
    return result.range is not None and result.range.low != result.range.high


def limit_on_change(worse_by: float, exactly: Callable[[float], str]) -> str:
    """As `at most 1 point worse`, or `at least 5 points better`. `exactly` gives a size with its unit."""
    if worse_by < 0:
        return f"at least {exactly(-worse_by)} better"
    return f"at most {exactly(worse_by)} worse"


def change_text(worse_by: Interval, limit: float, rounded: Rounded) -> str:
    """As `2.1 points better`. Of a range it gives the worse end, or the better one if even that misses the limit."""
    if worse_by.low == worse_by.high == 0:
        return "no better or worse"
    if worse_by.low == worse_by.high:
        return _worse_or_better(worse_by.high, NEAREST, limit, rounded)
    end = worse_by.low if worse_by.low > limit else worse_by.high
    if end == 0:
        return "no worse" if end == worse_by.high else "at best no better"
    is_the_larger = (end == worse_by.high) == (end > 0)
    if is_the_larger:
        return f"up to {_worse_or_better(end, UP, limit, rounded)}"
    return f"at least {_worse_or_better(end, DOWN, limit, rounded)}"


def observed_change(figure: Shown, worse_by: float, limit: float, rounded: Rounded) -> Observed:
    """A figure with the bound on how much worse it is than the baseline's."""
    if worse_by >= 0:
        return Observed(figure, "≤", f"{rounded(worse_by, UP, limit)} worse")
    return Observed(figure, "≥", _worse_or_better(worse_by, DOWN, limit, rounded), is_gain=True)


def _worse_or_better(worse_by: float, rounding: str, limit: float, rounded: Rounded) -> str:
    if worse_by > 0:
        return f"{rounded(worse_by, rounding, limit)} worse"
    return f"{rounded(-worse_by, rounding, -limit)} better"


def _rounded_points(size: float, rounding: str, limit: float) -> str:
    return f"{digits.hundredths(size, rounding=rounding, limit=limit)} points"


def _observed_mean(result: GateResult, unit: digits.Unit) -> Observed:
    if result.range is None:
        return _UNDEFINED
    figure = Shown(unit.amounts(result.range, result.limit), unit.name)
    if result.bound is None:
        return Observed(figure)
    sign, rounding = _side_of_bound(result.definition)
    return Observed(figure, sign, unit.amount(result.bound, rounding, result.limit))


def _side_of_bound(metric: Metric) -> tuple[str, str]:
    """The sign of the unfavourable bound, and the rounding that does not flatter it."""
    return ("≥", DOWN) if metric.better == "higher" else ("≤", UP)


def _limit_on(metric: Metric, amount: str) -> str:
    return f"at least {amount}" if metric.better == "higher" else f"at most {amount}"


def _points(share: float) -> str:
    return f"{digits.exact(share, 100)} {'point' if share == 0.01 else 'points'}"


def _in_the_opinion_of(judge: str | None, meaning: str) -> str:
    return f"{meaning}, in the opinion of {judge}" if judge else meaning


def uncapitalised(title: str) -> str:
    return title if title[1].isupper() else title[0].lower() + title[1:]
