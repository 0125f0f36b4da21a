"""The figure that leads an evaluation, its slices and its comparison: a rate or a mean, worded in one way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate_sorts import MeanLimit, RateLimit
from releaserecord.record.counted.named import Better
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Block, EvaluationFigures, MeasureFigures, Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import Mean, leading_mean
from releaserecord.record.metrics import RateMetric, main_rate
from releaserecord.record.metrics.overall import ACCURACY, RISK
from releaserecord.report.words import digits
from releaserecord.report.words.digits import Shown, plural
from releaserecord.report.words.gate_sorts.measures import mean_clause, unit_of
from releaserecord.report.words.gate_sorts.rates import rate_clause
from releaserecord.report.words.gate_sorts.wording import uncapitalised

Figure = Rate | MeasureFigures
OF_ANSWERS = (RISK.name, ACCURACY.name)
"""One figure in two forms: the share of answers that are wrong, or that are right."""


@dataclass(frozen=True)
class Lead(ABC):
    """Any rate can be given this form, so that one table can hold it beside the figure that leads."""

    name: str
    title: str
    meaning: str
    better: Better
    possible: Interval
    unit: digits.Unit

    @abstractmethod
    def of(self, block: Block | EvaluationFigures) -> Figure: ...

    @abstractmethod
    def shown(self, figure: Figure, limit: float | None = None) -> Shown:
        """With its counts and its interval."""

    @abstractmethod
    def clause(self, figure: Shown) -> str:
        """For a figure that is defined, as `1.0% of answers were wrong (8 of 808)`."""

    def result(self, figure: Figure, limit: float | None = None) -> Shown:
        """As page 1 gives it: what the known values come to, and not the range that the missing ones allow."""
        if isinstance(figure, Rate):
            return self.shown(digits.as_found(figure), limit)
        if figure.mean is not None:
            figure = figure.but(range=Interval(figure.mean, figure.mean))
        return self.shown(figure, limit)

    def shown_in(self, block: Block | EvaluationFigures) -> Shown:
        return self.shown(self.of(block))

    @property
    def in_a_sentence(self) -> str:
        """Its title with no capital. A user's own name in it is left as it is."""
        return uncapitalised(self.title)

    def is_limited_by(self, gate: GateResult) -> bool:
        """Whether the gate is a floor or a ceiling on this very figure."""
        return isinstance(gate.sort, RateLimit | MeanLimit) and gate.definition.name == self.name


@dataclass(frozen=True)
class RateLead(Lead):
    metric: RateMetric

    def of(self, block: Block | EvaluationFigures) -> Figure:
        return block.rate(self.metric)

    def shown(self, figure: Figure, limit: float | None = None) -> Shown:
        assert isinstance(figure, Rate)
        return digits.shown(figure, self.metric, limit)

    def clause(self, figure: Shown) -> str:
        return rate_clause(self.metric, figure)


@dataclass(frozen=True)
class MeanLead(Lead):
    mean: Mean
    is_judged: bool
    """Whether a judge gave the values, unless they are those of people's sample."""

    def of(self, block: Block | EvaluationFigures) -> Figure:
        return block.measures[self.name]

    def shown(self, figure: Figure, limit: float | None = None) -> Shown:
        """When values are missing, the range that they allow leads, as it does for a rate."""
        assert isinstance(figure, MeasureFigures)
        if figure.mean is None or figure.range is None:
            return Shown("undefined", "no values")
        interval = self.unit.amounts(figure.interval) if figure.interval else ""
        values = plural(figure.n, "judge's score") if self.is_judged else plural(figure.n, *self.mean.counted)
        if figure.sampled:
            values = f"{figure.n:,} sampled"
        return Shown(self.unit.after(self.unit.amounts(figure.range, limit)), values, interval)

    def clause(self, figure: Shown) -> str:
        return f"{mean_clause(self.mean, figure.lead)}, from {figure.counts}"


def of_rate(metric: RateMetric) -> RateLead:
    unit = digits.Unit(is_share=True)
    return RateLead(metric.name, metric.title, metric.meaning, metric.better, Interval(0, 1), unit, metric)


def of_mean(mean: Mean, evaluation: Evaluation) -> MeanLead:
    is_judged = evaluation.quality is not None and judge_of(evaluation) is not None
    return MeanLead(mean.name, mean.title, mean.meaning, mean.better, mean.possible, unit_of(mean), mean, is_judged)


def lead_of(evaluation: Evaluation) -> Lead:
    """The figure that its kind gives."""
    mean = leading_mean(evaluation)
    return of_mean(mean, evaluation) if mean else of_rate(main_rate(evaluation.kind, evaluation.no_positive_class))
