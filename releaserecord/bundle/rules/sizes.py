"""Input has stated limits, so that checking and verifying stay quick."""

import json

from releaserecord.bundle import limits
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Evaluation
from releaserecord.bundle.rules.either import AnyEvaluation, results_of
from releaserecord.problems import Place, Problem
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.slices import find_dimension


def classes_within_limit(evaluation: Evaluation, place: Place) -> Problems:
    """A confusion matrix grows with the square of the classes."""
    if len(evaluation.classes) > limits.CLASSES:
        yield problem("over-limit", (*place, "classes"), f"is over the limit of {limits.CLASSES:,} classes")


def curves_within_limit(evaluation: AnyEvaluation, place: Place) -> Problems:
    """Each point of a curve gets its own bounds."""
    for results, at in results_of(evaluation, place):
        if len(results.risk_coverage) > limits.CURVE_POINTS:
            yield problem("over-limit", (*at, "risk_coverage"), f"is over the limit of {limits.CURVE_POINTS:,} points")


def gate_results_within_limit(evaluation: AnyEvaluation, place: Place) -> Problems:
    """A gate has a result for each class and each slice that it judges."""
    results = 0
    for gate in evaluation.gates:
        slices = 1
        if gate.each:
            dimension = find_dimension([gate.each], evaluation.slices)
            slices = len(evaluation.slices[dimension]) if dimension else 0
        results += max(1, len(gate.classes)) * slices
    if results > limits.GATE_RESULTS:
        message = f"give {results:,} results, over the limit of {limits.GATE_RESULTS:,}"
        yield problem("over-limit", (*place, "gates"), message)


def reviewers_within_limit(bundle: Bundle) -> Problems:
    """A replay of the queue follows each reviewer."""
    queue = bundle.review_queue
    if queue and queue.staff and any(stint.reviewers > limits.REVIEWERS for stint in queue.staff.staffing().stints):
        yield problem("over-limit", ("queue", "capacity"), f"is over the limit of {limits.REVIEWERS:,} reviewers")


def can_be_read_back(counted: Counted) -> Problems:
    """`check` takes a record's counted bundle, so that must be within the limits of a typed one."""
    value = counted.to_json()
    if len(json.dumps(value)) > limits.BUNDLE_BYTES:
        yield Problem("over-limit", "the counted bundle is over the limit of 5 MB")
    elif _nodes(value) > limits.NODES:
        yield Problem("over-limit", f"the counted bundle is over the limit of {limits.NODES:,} nodes")


def _nodes(value: object) -> int:
    if isinstance(value, dict):
        return 1 + len(value) + sum(map(_nodes, value.values()))
    if isinstance(value, list):
        return 1 + sum(map(_nodes, value))
    return 1
