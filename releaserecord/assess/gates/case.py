"""What a gate is judged on: each slice and class that it covers is one case."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from releaserecord.assess.figures import projection
from releaserecord.assess.figures.difference import unshared_in
from releaserecord.assess.figures.rates import rate_of
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.paired import Unshared
from releaserecord.record.counted.parts import Parts
from releaserecord.record.counted.slices import Slice, Where, find_slice, value_in
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Judgement, Status
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Metric, RateMetric
from releaserecord.stats.binomial import ALPHA


@dataclass(frozen=True)
class Scope:
    """The requests and the class that one result of a gate is about."""

    where: Where
    tally: Tally | None
    """None when the gate names a slice that does not exist."""
    slice: Slice | None = None
    """None for the whole test."""
    of_class: str | None = None


def scopes_of(gate: Gate, system: SystemResults) -> Iterator[Scope]:
    """One scope for each class in each slice."""
    classes = system.evaluation.classes_of(gate)
    for scope in _by_slice(gate, system):
        if not classes:
            yield scope
        for name in classes:
            yield replace(scope, of_class=name)


def _by_slice(gate: Gate, system: SystemResults) -> list[Scope]:
    evaluation = system.evaluation
    if not gate.columns:
        return [Scope({}, system.whole)]
    dimension = evaluation.dimension_of(gate)
    if dimension is None:
        return [Scope(gate.where, None)]
    if gate.each:
        slices = [one for one in evaluation.slices_of(dimension) if not _is_all_ineligible(one)]
        scopes = [Scope({dimension: one.value}, system.tally(one.counts), one) for one in slices]
        return scopes + [Scope({dimension: value}, None) for value in _never_given(gate, dimension, system)]
    named = find_slice(evaluation.slices, dimension, value_in(dimension, gate.where))
    if named is None:
        return [Scope(gate.where, None)]
    return [Scope(gate.where, system.tally(named.counts), named)]


def _never_given(gate: Gate, dimension: str, system: SystemResults) -> list[str]:
    """The slices that only the baseline was given. A gate against it cannot pass by having none of their requests."""
    baseline = system.evaluation.baseline
    if baseline is None or not gate.is_against_baseline:
        return []
    values = [one.value or "" for one in baseline.unshared if one.dimension == dimension]
    return [value for value in values if system.find(dimension, value) is None]


def _is_all_ineligible(one: Slice) -> bool:
    coverage = one.counts.coverage
    return coverage.ineligible > 0 and coverage.eligible == 0


@dataclass(frozen=True)
class Case:
    """One gate, for one class in one slice."""

    system: SystemResults
    gate: Gate
    slice: Slice | None
    of_class: str | None
    tally: Tally
    """The rows to judge by."""
    sampled: bool
    """Whether those are the declared sample."""
    alpha: float = ALPHA
    """The level of every bound that judges a floor or a ceiling. It is smaller where many thresholds are tried."""

    @property
    def evaluation(self) -> Evaluation:
        return self.system.evaluation

    @property
    def metric(self) -> Metric:
        return self.gate.definition

    @property
    def every_row(self) -> Tally:
        """All of its requests, drawn or not, with the labels that the file gives them."""
        return self.system.tally(self.slice.counts) if self.slice else self.system.whole

    @property
    def against_baseline(self) -> bool:
        return self.gate.is_against_baseline

    @property
    def baselines_tally(self) -> Tally | None:
        """The same slice in the baseline's results. None if they lack it."""
        baseline = self.system.baseline
        if baseline is None:
            return None
        if self.slice is None:
            return baseline.whole
        return baseline.find(self.slice.dimension, self.slice.value)

    @property
    def unshared(self) -> Unshared:
        """The requests here that only one of the release and its baseline was given."""
        return unshared_in(self.system, self.slice)

    @property
    def is_enriched(self) -> bool:
        """Whether real cases were added to a set that the gate rests on."""
        baseline = self.evaluation.baseline
        if self.against_baseline and baseline and baseline.sampling == "enriched":
            return True
        return self.evaluation.dataset.sampling == "enriched"

    @property
    def needs_projecting(self) -> bool:
        """Whether the figure would be another in real traffic, as the added cases change it."""
        return self.is_enriched and projection.depends_on_mix(self.evaluation, self.metric, self.of_class)

    @property
    def obstacle_to_projecting(self) -> Reason | None:
        """Why a figure that needs projecting cannot be projected."""
        if not self.needs_projecting:
            return None
        if self.against_baseline:
            return Reason.NOT_PROJECTABLE
        if self.evaluation.dataset.prevalence is None:
            return Reason.PREVALENCE_UNKNOWN
        # The prevalence is that of the positive class, in all traffic.
        if self.slice is not None or self.of_class not in (None, self.evaluation.positive_class):
            return Reason.NOT_PROJECTABLE
        if not projection.can_project(self.metric):
            return Reason.NOT_PROJECTABLE
        return None

    def meets(self, value: float) -> bool:
        """Whether a value of the metric is within the gate's limit."""
        return self.metric.meets(value, self.gate.limit)

    def status(self, allowed: Interval, bound: float) -> Status:
        """`allowed` is the range that the missing labels allow, and `bound` is on the unfavourable side."""
        if not self.meets(self.metric.better_end(allowed)):
            return "fail"
        if self.meets(bound):
            return "pass"
        return "unproven"

    def is_held_back(self, change: Judgement, by: float) -> bool:
        """Whether some unknowns, which can move an unproven change by so much, are what stands in its way."""
        if change.status != "unproven" or not by or change.range is None or change.bound is None:
            return False
        return change.range.high > self.gate.limit or change.bound - by <= self.gate.limit

    def rate(self, metric: RateMetric) -> Rate:
        """A rate of these rows, for this class."""
        rate = self.system.as_claimed(rate_of(self.tally, metric, self.of_class))
        if self.sampled:
            return rate.but(sampled=True)
        return rate

    def labels_missing(self, parts: Parts) -> int | None:
        """How many requests are in these unlabelled parts. None if there are none."""
        tally = self.tally
        if self.gate.check is not None:
            tally = tally.of_check(self.gate.check)
        return tally.total(parts, self.of_class) or None
