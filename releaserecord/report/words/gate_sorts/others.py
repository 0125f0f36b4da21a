"""The words for a gate on a count, a cost, an average over the classes or an AUC."""

from releaserecord.record.counted.gate_sorts import (
    AucLimit,
    CostLimit,
    CountLimit,
    MacroLimit,
)
from releaserecord.record.figures.assessment import GateResult
from releaserecord.report.words import digits
from releaserecord.report.words.auc import shown_auc
from releaserecord.report.words.digits import DOWN, Shown
from releaserecord.report.words.gate_sorts.wording import (
    UNDEFINED,
    Observed,
    Wording,
    floor_or_ceiling,
    is_range,
    observed_mean,
    side_of_bound,
)


class MacroWording(Wording[MacroLimit]):
    def limit(self) -> str:
        return floor_or_ceiling(self.sort.metric, digits.share(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        average, limit = result.average, self.sort.limit
        if average is None or average.value is None or average.n is None:
            return UNDEFINED
        counts = digits.plural(average.n, "sampled case" if average.sampled else "case")
        if result.range is None:
            return Observed(Shown(digits.percent(average.value, average.n, limit=limit), counts))
        figure = Shown(digits.percents(result.range, average.n, limit), counts)
        if result.bound is None:
            return Observed(figure)
        return Observed(figure, "≥", digits.percent(result.bound, average.n, DOWN, limit))

    def plain_result(self, figure: Shown) -> str:
        return str(figure)


class CountWording(Wording[CountLimit]):
    def meaning(self) -> str:
        return self._in_a_suite(", or unanswered known cases")

    def plain_subject(self) -> str:
        return self._in_a_suite(", counting those not answered")

    def _in_a_suite(self, addition: str) -> str:
        if self.evaluation and self.evaluation.is_regression:
            return self.sort.metric.meaning + addition
        return self.sort.metric.meaning

    def limit(self) -> str:
        return floor_or_ceiling(self.sort.metric, digits.exact(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        rate = result.rate
        if rate is None or result.range is None:
            return UNDEFINED
        count = f"{result.range.low:,.0f}"
        if is_range(result):
            count += f"–{result.range.high:,.0f}"
        figure = Shown(count, f"of {rate.n:,}")
        if result.rate_bound is None:
            return Observed(figure)
        sign, rounding = side_of_bound(self.sort.metric)
        return Observed(figure, f"rate {sign}", digits.percent(result.rate_bound, rate.n, rounding))


class CostWording(Wording[CostLimit]):
    def limit(self) -> str:
        return floor_or_ceiling(self.sort.metric, digits.exact(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        costs = self.evaluation.costs if self.evaluation else None
        return observed_mean(result, digits.Unit(costs.unit if costs else ""))


class AucWording(Wording[AucLimit]):
    def limit(self) -> str:
        return floor_or_ceiling(self.sort.metric, digits.exact(self.sort.limit))

    def observed(self, result: GateResult) -> Observed:
        if result.auc is None:
            return UNDEFINED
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
