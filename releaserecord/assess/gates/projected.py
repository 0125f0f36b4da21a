"""Judges a rate of an enriched set as it would be in real traffic."""

from releaserecord.assess.figures import projection
from releaserecord.assess.gates.case import Case
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import RateMetric
from releaserecord.stats.binomial import ALPHA


def is_needed(case: Case) -> bool:
    """Whether a set that the gate rests on is enriched, in a way that changes its figure."""
    evaluation = case.evaluation
    enriched = evaluation.dataset.sampling == "enriched"
    if case.against_baseline and evaluation.baseline and evaluation.baseline.sampling == "enriched":
        enriched = True
    return enriched and projection.depends_on_mix(evaluation, case.metric, case.of_class)


def obstacle(case: Case) -> Reason | None:
    """Why a figure that needs projecting cannot be projected."""
    if not is_needed(case):
        return None
    if case.against_baseline:
        return Reason.NOT_PROJECTABLE
    if case.evaluation.dataset.prevalence is None:
        return Reason.PREVALENCE_UNKNOWN
    # The prevalence is that of the positive class, in all traffic.
    if case.slice is not None or case.of_class not in (None, case.evaluation.positive_class):
        return Reason.NOT_PROJECTABLE
    if not projection.can_project(case.metric):
        return Reason.NOT_PROJECTABLE
    return None


def judge(case: Case, metric: RateMetric) -> Judgement:
    """For a case with no obstacle."""
    span = projection.project(case.evaluation, case.tally, metric, ALPHA)
    bound = metric.worse_end(span.bounds)
    return Judgement(status=case.status(span.range, bound), bound=bound, range=span.range, projected=True)
