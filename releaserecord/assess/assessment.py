"""Puts the figures, gates and queue together into one verdict."""

from releaserecord.assess import curve, findings, projection
from releaserecord.assess.comparison import compare
from releaserecord.assess.costs import assess_costs
from releaserecord.assess.gates import judge_gates
from releaserecord.assess.queue import assess_queue
from releaserecord.assess.rates import TWO_SIDED, Evidence
from releaserecord.assess.results import Assessment, EvaluationResult, Projection, worst
from releaserecord.bundle.metrics import CLASS_TABLE, RATES
from releaserecord.bundle.model import Bundle
from releaserecord.bundle.tally import Tally

METHODS = 1
"""Raise this whenever a change would give any stored record another figure or status."""


def assess(bundle: Bundle) -> Assessment:
    evidence = {name: Evidence.of(evaluation) for name, evaluation in bundle.evaluations.items()}
    gates = [gate for name, item in evidence.items() for gate in judge_gates(name, item)]
    queue = assess_queue(bundle)
    verdict = worst(
        *(gate.status for gate in gates),
        queue.status if queue else "pass",
        "unproven" if bundle.history and bundle.history.swept else "pass",
    )
    results = {name: _evaluate(item) for name, item in evidence.items()}
    return Assessment(bundle.format, METHODS, verdict, bundle, results, gates, queue)


def _evaluate(evidence: Evidence) -> EvaluationResult:
    evaluation, whole = evidence.evaluation, evidence.whole
    block, has_classes = evidence.block(whole), evaluation.kind == "classes"
    slices = {
        name: {value: evidence.block(Tally(evaluation, counts)) for value, counts in evaluation.slices[name].items()}
        for name in evaluation.dimensions
    }
    constants = evidence.constants() if has_classes else {}
    searches = {
        "weak_slices": findings.weak_slices(evidence),
        "coverage_gaps": findings.coverage_gaps(evidence),
        "label_gaps": findings.label_gaps(evidence),
    }
    return EvaluationResult(
        counts=block.counts,
        metrics={**block.metrics, **(evidence.averages() if has_classes else {})},
        classes={
            name: {metric: evidence.rate(whole, RATES[metric], name) for metric in CLASS_TABLE}
            for name in evaluation.classes
        },
        constants=constants,
        projected=_projected(evidence) if evaluation.dataset.prevalence is not None else {},
        cost=assess_costs(evidence, constants),
        areas=curve.areas(evaluation.risk_coverage, whole),
        curve=curve.plotted(evaluation.risk_coverage, whole),
        weak_slices=searches["weak_slices"][0],
        coverage_gaps=searches["coverage_gaps"][0],
        label_gaps=searches["label_gaps"][0],
        searched={name: searched for name, (_, searched) in searches.items()},
        slices=slices,
        sample_stands_for=evidence.sample_stands_for,
        baseline=compare(evidence, evaluation.baseline, block, slices) if evaluation.baseline else None,
    )


def _projected(evidence: Evidence) -> dict[str, Projection]:
    spans = {
        metric.name: projection.project(evidence.basis(evidence.whole, metric), metric, TWO_SIDED)
        for metric in evidence.metrics
        if projection.depends_on_mix(evidence.evaluation, metric, None) and projection.can_project(metric)
    }
    return {name: Projection(found.range, found.bounds) for name, found in spans.items()}
