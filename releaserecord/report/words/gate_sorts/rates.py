"""The words for a gate on a rate or a check."""

from typing import TypeVar

from releaserecord.record.counted.gate_sorts import (
    RateChange,
    RateGap,
    RateLimit,
)
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.named import CheckRate
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report.words import digits
from releaserecord.report.words.digits import UP, Shown, spelled
from releaserecord.report.words.gate_sorts.changes import (
    change_text,
    limit_on_change,
    observed_change,
    points,
    rounded_points,
)
from releaserecord.report.words.gate_sorts.measures import mean_clause
from releaserecord.report.words.gate_sorts.wording import (
    UNDEFINED,
    Observed,
    Wording,
    floor_or_ceiling,
    in_the_opinion_of,
    side_of_bound,
    uncapitalised,
)

OfRate = TypeVar("OfRate", bound=RateLimit | RateChange | RateGap)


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
            return in_the_opinion_of(self.evaluation.checks[metric.name].judge, metric.meaning)
        return metric.meaning

    def plain_subject(self) -> str:
        metric = self.sort.metric
        if self.evaluation and metric.name in self.evaluation.own_means:
            return self.evaluation.own_means[metric.name].subject
        if metric.name == COVERAGE.name and self.evaluation and self.evaluation.sent_to_people:
            return f"{metric.meaning}, alone or by marking them for people"
        return f"answers that pass “{metric.name}”" if isinstance(metric, CheckRate) else metric.meaning


class RateLimitWording(_RateWording[RateLimit]):
    def limit(self) -> str:
        return floor_or_ceiling(self.sort.metric, digits.share(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        metric, limit, rate = self.sort.metric, self.sort.limit, result.rate
        if rate is None:
            return UNDEFINED
        figure = digits.shown(rate, metric, limit)
        if result.bound is None or result.range is None or metric.is_fact:
            return Observed(figure)
        if result.projected:
            projection = digits.percents(result.range, rate.n, limit)
            figure = Shown(projection, f"projected from {figure.counts or figure.lead}")
        sign, rounding = side_of_bound(metric)
        return Observed(figure, sign, digits.percent(result.bound, rate.n, rounding, limit))

    def fresh_test(self, result: GateResult) -> str | None:
        return f"{result.fresh_test:,} labelled {self.sort.metric.over}" if result.fresh_test else None

    def plain_result(self, figure: Shown) -> str:
        return spelled(figure)

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        if self.evaluation and (mean := self.evaluation.own_means.get(self.sort.metric.name)):
            return mean_clause(mean, figure.lead)
        return rate_clause(self.sort.metric, figure)


class RateChangeWording(_RateWording[RateChange]):
    def limit(self) -> str:
        return limit_on_change(self.sort.limit, points)

    def observed(self, result: GateResult) -> Observed:
        if result.rate is None:
            return UNDEFINED
        figure, bound, limit = digits.shown(result.rate, self.sort.metric), result.bound, self.sort.limit
        if bound is None:
            return Observed(figure)
        return observed_change(figure, bound, limit, rounded_points)

    def plain_result(self, figure: Shown) -> str:
        return spelled(figure)

    def plain_finding(self, result: GateResult, figure: Shown) -> str:
        return rate_clause(self.sort.metric, figure)

    def plain_change(self, result: GateResult) -> str:
        if result.range is None:
            return ""
        return change_text(result.range, self.sort.limit, rounded_points)


class RateGapWording(_RateWording[RateGap]):
    def title(self) -> str:
        return f"Gap by {self.sort.dimension} in {uncapitalised(super().title())}"

    def meaning(self) -> str:
        return f"the widest difference in {super().meaning()}"

    def limit(self) -> str:
        return f"at most {points(self.sort.limit)} apart"

    def observed(self, result: GateResult) -> Observed:
        if result.bound is None or result.range is None:
            return UNDEFINED
        gap = digits.percents(result.range, limit=self.sort.limit).removesuffix("%")
        bound = digits.hundredths(result.bound, rounding=UP, limit=self.sort.limit)
        return Observed(Shown(f"{gap} points"), "≤", f"{bound} points")

    def plain_subject(self) -> str:
        return f"the widest gap by {self.sort.dimension} in {super().plain_subject()}"

    def is_judged_by_a_bound(self) -> bool:
        return True


def rate_clause(metric: RateMetric, figure: Shown) -> str:
    """As `1.0% of answers were wrong (8 of 808)`."""
    said = metric.said or f"were {metric.meaning}"
    if not figure.counts:
        said = said.removeprefix("of ")  # with few cases, the counts lead
    return spelled(Shown(f"{figure.lead} {said}", figure.counts))
