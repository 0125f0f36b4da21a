"""What the words for a sort of gate must give, and the phrases that the sorts share.

Engineers get the exact terms, in the terminal and the full table. Page 1 gets the `plain_` ones.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate_sorts import (
    Sort,
)
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics import Metric, RateMetric
from releaserecord.report.words import digits
from releaserecord.report.words.digits import DOWN, UP, Shown

S = TypeVar("S", bound=Sort, covariant=True)


@dataclass(frozen=True)
class Observed:
    """The two cells of a gate's row that hold its figures."""

    figure: Shown
    sign: str = ""
    worst: str = ""
    """The bound, without its sign. Empty where none is claimed."""
    is_gain: bool = False
    """Whether even the bound is better than the baseline."""
    unit: str = ""
    """That of the bound, where `worst` lacks it."""

    @property
    def bound(self) -> str:
        """As `≤ 2.3%`."""
        return f"{self.sign} {self.worst}".strip() or "–"


UNDEFINED = Observed(Shown("undefined"))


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


def with_scope(title: str, *scope: str | None) -> str:
    """A title, with what it is confined to in brackets."""
    confined = ", ".join(filter(None, scope))
    if confined:
        return f"{title} ({confined})"
    return title


def shown_for(result: GateResult, rate: Rate) -> Shown:
    """Another rate of the metric that a gate is about, such as the baseline's."""
    metric = result.definition
    return digits.shown(rate, metric if isinstance(metric, RateMetric) else None)


def is_range(result: GateResult) -> bool:
    """Whether missing labels leave the result open."""
    return result.range is not None and result.range.low != result.range.high


def observed_mean(result: GateResult, unit: digits.Unit) -> Observed:
    if result.range is None:
        return UNDEFINED
    figure = Shown(unit.amounts(result.range, result.limit), unit.name)
    if result.bound is None:
        return Observed(figure)
    sign, rounding = side_of_bound(result.definition)
    return Observed(figure, sign, unit.amount(result.bound, rounding, result.limit), unit=unit.name)


def side_of_bound(metric: Metric) -> tuple[str, str]:
    """The sign of the unfavourable bound, and the rounding that does not flatter it."""
    return ("≥", DOWN) if metric.better == "higher" else ("≤", UP)


def floor_or_ceiling(metric: Metric, amount: str) -> str:
    return f"at least {amount}" if metric.better == "higher" else f"at most {amount}"


def in_the_opinion_of(judge: str | None, meaning: str) -> str:
    return f"{meaning}, in the opinion of {judge}" if judge else meaning


def uncapitalised(title: str) -> str:
    return title if title[1].isupper() else title[0].lower() + title[1:]
