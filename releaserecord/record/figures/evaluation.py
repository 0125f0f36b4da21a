"""The figures of one evaluation. Their field names are the keys of the record's JSON."""

from typing import Annotated, Literal

from pydantic import Field

from releaserecord.record.base import Complete, optional
from releaserecord.record.counted.slices import Where
from releaserecord.record.differences import SELECTION, WORDING
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Metric

Why = Annotated[Reason | None, WORDING]
SampleFit = Literal["requests", "answers", "nothing"]
"""What a declared sample looks like a random draw from."""


def _is_empty(figures: object) -> bool:
    return not figures


class Rate(Complete):
    """`k` and `n` count known labels, `range` is what missing labels allow, and `interval` is 95% around that."""

    k: int
    n: int
    value: float | None
    range: Interval | None
    interval: Interval | None
    reason: Why = optional()
    sampled: bool | None = optional()
    corrected: bool | None = optional()
    """Whether an audit corrects a judge's labels. `k` of `n` is then what people found, and not the value's ratio."""
    times_coverage: bool | None = optional()
    """Whether it is a drawn or corrected accuracy times coverage. `k` of `n` is then that of the accuracy."""


class Average(Complete):
    """F1 over several classes, or the mean of the known values of a `quality`."""

    value: float | None
    reason: Why = optional()
    without: list[str] | None = optional()
    """The classes with no known case."""
    n: int | None = optional()
    """How many requests have a known class."""
    range: Interval | None = optional()
    interval: Interval | None = optional()
    """As a rate's. Only a macro average has these, and only if every class has a known case."""
    sampled: bool | None = optional()


class Auc(Complete):
    """`value` is over the requests that have a label and a score. `range` and `interval` are as a rate's."""

    positives: int
    negatives: int
    value: float | None
    range: Interval | None = None
    interval: Interval | None = None
    reason: Why = optional()
    sampled: bool | None = optional()


class Projection(Complete):
    """A rate of an enriched set, carried over to real traffic."""

    range: Interval
    interval: Interval


class MeasureFigures(Complete):
    """A measure's known values. `range` and `interval` are those of its mean, and need the measure's own range."""

    n: int
    missing: int
    mean: float | None
    range: Interval | None
    interval: Interval | None
    median: Interval | None
    """The bin that holds it."""
    ninety_fifth: Interval | None
    sampled: bool | None = optional()
    """Whether they are those of a labelled sample, or people's in an audit."""


class GradesApart(Complete):
    """A judge's grades against people's, on the n drawn answers that have both."""

    n: int
    higher_by: float
    """The mean of the judge's less people's."""
    distance: float
    """The mean size of that difference."""


class Judged(Complete):
    """Beside people's figure: what the judge alone says, and how far people agree with it."""

    own_risk: Rate | None = optional()
    own_mean: MeasureFigures | None = optional()
    """In its place, for grades."""
    apart: GradesApart | None = optional()
    agreement: Rate | None
    """None with no audit."""
    checks_needed: int | None = optional()
    """How many more answers people should check."""


class Totals(Complete):
    """The last five are for the positive class. A graded answer is neither `right` nor `wrong`."""

    eligible: int
    answered: int
    escalated: int
    errored: int
    ineligible: int
    labelled: int
    unlabelled: int
    right: int
    wrong: int
    support: int | None = optional()
    tn: int | None = optional()
    tp: int | None = optional()
    fp: int | None = optional()
    fn: int | None = optional()


class Block(Complete):
    """The totals and rates of one slice, or of one system's whole test."""

    counts: Totals
    metrics: dict[str, Rate]
    checks: dict[str, Rate] = Field(default={}, exclude_if=_is_empty)
    measures: dict[str, MeasureFigures] = Field(default={}, exclude_if=_is_empty)
    auc: Auc | None = optional()

    def rate(self, metric: Metric) -> Rate:
        return self.metrics[metric.name]


class BreakEven(Complete):
    """The point `cautious` is cheaper than the point `broad` when a wrong answer costs over `ratio` escalations."""

    cautious: int
    broad: int
    ratio: float | None


class Cost(Complete):
    per_request: Interval
    bound: float
    baselines: dict[str, Interval]
    """What `always_no`, `majority` and `escalate_all` would cost."""
    projected: bool
    curve: list[Interval]
    """The cost at each point of the bundle's `risk_coverage`, which `break_even` also indexes."""
    break_even: list[BreakEven]


class Areas(Complete):
    """The areas under the risk-coverage curve."""

    aurc: float | None
    augrc: float | None
    reason: Why = optional()


class Plotted(Complete):
    point: int
    """An index in the bundle's `risk_coverage`."""
    coverage: float
    risk: Rate | None = optional()
    quality: float | None = optional()
    """In its place, for grades: the mean of those that are known."""


class Finding(Complete):
    """A slice with k of n, against `rest_k` of `rest_n` elsewhere."""

    where: Where
    k: int
    n: int
    rest_k: int
    rest_n: int
    p: float
    """Corrected for the number searched."""
    lowest_scores: bool | None = optional()
    """In place of `where`: the lowest-scoring quarter of the answers."""


class Searched(Complete):
    """How many comparisons each search made."""

    weak_slices: int
    coverage_gaps: int
    label_gaps: int


class Constant(Complete):
    """What always giving one class would score."""

    predicts: str
    accuracy: Rate
    recall: Rate | None = optional()
    """The positive class's."""


class Change(Complete):
    """This release's rate less the baseline's."""

    value: float
    interval: Interval
    paired: bool
    """Whether `interval` compares request by request."""


class Moved(Complete):
    """A slice's coverage and leading figure, by name, under the baseline and under this release."""

    where: Where
    before: dict[str, Rate | MeasureFigures]
    after: dict[str, Rate | MeasureFigures]


class EqualCoverage(Complete):
    """The two systems' risks, if both answered the same share."""

    coverage: float
    risk: Interval
    baseline_risk: Interval


class PairedChanges(Complete):
    """What became of the requests that both were given, with McNemar's p for fixed against broken and lost."""

    requests: int
    unmatched: int
    fixed: int
    """Wrong or unanswered, and now right."""
    broken: int
    """Right, and now wrong."""
    lost: int | None = optional()
    """Right, and now unanswered. None where only totals were counted: `fixed` then has only the wrong ones."""
    newly_escalated: int
    newly_answered: int
    p: float


class Comparison(Block):
    """The baseline's own totals and rates, and how this release differs."""

    name: str
    changes: dict[str, Change]
    answers_less: bool
    """Accuracy rose while fewer requests were answered correctly."""
    moved: Annotated[list[Moved], SELECTION]
    curve: Annotated[list[Plotted], SELECTION]
    equal_coverage: EqualCoverage | None
    paired: PairedChanges | None


class EvaluationFigures(Complete):
    counts: Totals
    metrics: dict[str, Rate | Auc | Average]
    """Each rate by its metric's name; for `classes`, also `macro_f1` and `micro_f1`."""
    classes: dict[str, dict[str, Rate]]
    constants: dict[str, Constant]
    """`majority`, and with a positive class `always_no`."""
    projected: dict[str, Projection]
    cost: Cost | None
    """None for a regression suite."""
    areas: Areas
    curve: Annotated[list[Plotted], SELECTION]
    weak_slices: Annotated[list[Finding], SELECTION]
    coverage_gaps: Annotated[list[Finding], SELECTION]
    label_gaps: Annotated[list[Finding], SELECTION]
    searched: Searched
    slices: dict[str, dict[str, Block]]
    checks: dict[str, Rate] = Field(default={}, exclude_if=_is_empty)
    measures: dict[str, MeasureFigures] = Field(default={}, exclude_if=_is_empty)
    judged: Judged | None = optional()
    sample_stands_for: SampleFit | None = optional()
    baseline: Comparison | None = optional()

    @property
    def auc(self) -> Auc | None:
        """None unless a gate is on it."""
        return next((figure for figure in self.metrics.values() if isinstance(figure, Auc)), None)

    @property
    def rates(self) -> dict[str, Rate]:
        """`metrics`, without the averages."""
        return {name: figure for name, figure in self.metrics.items() if isinstance(figure, Rate)}

    def rate(self, metric: Metric) -> Rate:
        return self.rates[metric.name]
