"""What was counted, side by side with the figures that follow from it. Most sentences need both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.queue import ReviewQueue, StaffedQueue
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.record import Role, Source
from releaserecord.record.figures.assessment import Assessment, GateResult, QueueResult, Staffing
from releaserecord.record.figures.evaluation import EvaluationFigures
from releaserecord.record.kinds import Kind, kind_of
from releaserecord.record.kinds.definition import Nouns
from releaserecord.record.metrics import RateMetric, rates_of
from releaserecord.report.words import digits
from releaserecord.report.words.lead import Lead, lead_of


@dataclass(frozen=True)
class AssessedEvaluation:
    """One evaluation with its figures, its gates' results, and the files that were read for it."""

    name: str
    evaluation: Evaluation
    figures: EvaluationFigures
    gates: list[GateResult]
    sources: list[Source]

    @property
    def kind(self) -> Kind:
        return kind_of(self.evaluation)

    @property
    def nouns(self) -> Nouns:
        return self.kind.nouns

    @property
    def lead(self) -> Lead:
        """The figure that stands beside coverage wherever it, or a slice, is summed up."""
        return lead_of(self.evaluation)

    @property
    def rate_metrics(self) -> list[RateMetric]:
        """The metrics of the rates that it has."""
        return [metric for metric in rates_of(self.evaluation.kind) if metric.name in self.figures.rates]

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.evaluation, self.evaluation.counts)

    def is_overall(self, gate: GateResult) -> bool:
        """Whether it is on the whole test as it was drawn, and on no class but the positive one."""
        return not gate.where and not gate.projected and gate.of_class in (None, self.evaluation.positive_class)

    def shown(self, metric: RateMetric) -> digits.Shown:
        """One rate of the whole test, in words."""
        return digits.shown(self.figures.rate(metric), metric)

    def source(self, role: Role) -> Source | None:
        """Only a source shows that a file was read: a bundle can claim a `reading`, but not a digest."""
        return next((source for source in self.sources if source.role == role), None)


def assessed_evaluations(assessment: Assessment, sources: Sequence[Source] = ()) -> list[AssessedEvaluation]:
    """Each evaluation, in the bundle's order."""
    found = []
    for name, evaluation in assessment.bundle.evaluations.items():
        gates = [gate for gate in assessment.gates if gate.evaluation == name]
        read = [source for source in sources if source.evaluation == name]
        found.append(AssessedEvaluation(name, evaluation, assessment.evaluations[name], gates, read))
    return found


@dataclass(frozen=True)
class AssessedQueue:
    """A review queue with its result."""

    plan: ReviewQueue
    result: QueueResult

    @property
    def escalations_per_hour(self) -> float:
        return self.result.escalations_per_hour or 0.0


@dataclass(frozen=True)
class ModelledQueue(AssessedQueue):
    """One whose staff are known, with the forecast of its waits."""

    plan: StaffedQueue
    model: Staffing

    @property
    def within_target(self) -> str:
        """The modelled share of reviews that start in time, in words."""
        return digits.modelled(self.result.share_within_target or 0.0, self.plan.wait_target.share)

    @property
    def within_target_at_bound(self) -> str:
        return digits.modelled(self.model.share_at_bound, self.plan.wait_target.share, digits.DOWN)


def assessed_queue(assessment: Assessment) -> AssessedQueue | None:
    """None when nobody reviews."""
    plan, result = assessment.bundle.review_queue, assessment.queue
    if plan is None or result is None:
        return None
    if isinstance(plan, StaffedQueue) and result.model:
        return ModelledQueue(plan, result, result.model)
    return AssessedQueue(plan, result)
