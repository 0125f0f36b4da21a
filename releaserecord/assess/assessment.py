"""Puts the figures, the gates and the queue together into one verdict."""

from releaserecord.assess import methods
from releaserecord.assess.doubts import doubts_of, with_doubts
from releaserecord.assess.figures import classes, curve, findings, judge, projection
from releaserecord.assess.figures.comparison import compare_with_baseline
from releaserecord.assess.figures.costs import assess_costs
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.assess.left_out import gates_judged_again
from releaserecord.assess.listing import BRIEF, Listing
from releaserecord.assess.queue.status import assess_queue
from releaserecord.record.base import FORMAT
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.figures.assessment import Assessment, GateResult, QueueResult, Status, worst
from releaserecord.record.figures.evaluation import Average, EvaluationFigures, Judged, Searched
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.auc import AUC


def assess(counted: Counted, listing: Listing = BRIEF) -> Assessment:
    """Every figure of a sound counted bundle. Raises `Refusal` if its queue is too busy to replay."""
    evaluations: dict[str, EvaluationFigures] = {}
    gates: list[GateResult] = []
    for name, evaluation in counted.evaluations.items():
        system = SystemResults.of_release(evaluation)
        doubts = doubts_of(counted, name)
        judged = gates_judged_again(name, evaluation, list(judge_gates(name, system)))
        results = [with_doubts(gate, doubts) for gate in judged]
        evaluations[name] = _figures(system, listing).but(judged=_judged(system, results))
        gates.extend(results)
    queue = assess_queue(counted, listing)
    return Assessment(
        format=FORMAT,
        methods=methods.current(),
        verdict=verdict_of(counted, gates, queue),
        bundle=counted,
        evaluations=evaluations,
        gates=gates,
        queue=queue,
    )


def verdict_of(counted: Counted, gates: list[GateResult], queue: QueueResult | None) -> Status:
    """The worst of all the statuses."""
    statuses: list[Status] = ["pass", *(gate.status for gate in gates)]
    if queue is not None:
        statuses.append(queue.status)
    history = counted.history
    if history is not None and (history.retried or history.swept):
        statuses.append("unproven")  # a set that has been tried in several ways is not held out
    return worst(*statuses)


def _judged(system: SystemResults, results: list[GateResult]) -> Judged | None:
    """One audit serves every gate, so it needs as many more answers as the neediest gate does."""
    judged = judge.judged_figures(system.evaluation)
    if judged is None:
        return None
    needed = max((result.checks_needed or 0 for result in results), default=0)
    return judged.but(own_risk=judged.own_risk and system.as_claimed(judged.own_risk), checks_needed=needed or None)


def _means(system: SystemResults) -> dict[str, Average]:
    """The kind's own, and the quality under that one name. All their figures are among the measures."""
    names = {name: name for name in system.evaluation.own_means}
    if system.evaluation.quality is not None:
        names["quality"] = system.evaluation.quality
    means = {key: system.overall.measures[name].mean for key, name in names.items()}
    return {key: Average(value=mean, reason=Reason.NO_LABELS if mean is None else None) for key, mean in means.items()}


def _figures(system: SystemResults, listing: Listing) -> EvaluationFigures:
    constants = classes.constants(system)
    weak_slices = findings.weak_slices(system)
    coverage_gaps = findings.coverage_gaps(system)
    label_gaps = findings.label_gaps(system)
    auc = {AUC.name: system.overall.auc} if system.overall.auc else {}
    return EvaluationFigures(
        counts=system.overall.counts,
        metrics={**system.overall.metrics, **classes.averages(system), **auc, **_means(system)},
        classes=classes.rates_by_class(system),
        constants=constants,
        projected=projection.projected_rates(system),
        cost=assess_costs(system, constants),
        areas=curve.areas(system),
        curve=curve.plotted(system, listing.curve_points),
        weak_slices=weak_slices.findings[: listing.findings],
        coverage_gaps=coverage_gaps.findings[: listing.findings],
        label_gaps=label_gaps.findings[: listing.findings],
        searched=Searched(
            weak_slices=weak_slices.searched, coverage_gaps=coverage_gaps.searched, label_gaps=label_gaps.searched
        ),
        slices=system.by_slice,
        checks=system.overall.checks,
        measures=system.overall.measures,
        sample_stands_for=system.sample_stands_for,
        baseline=compare_with_baseline(system, listing),
    )
