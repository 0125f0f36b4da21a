"""Gates must make sense, and together leave no cheap way to pass."""

from releaserecord.bundle import limits
from releaserecord.bundle.checks.common import Found, each, problem, unknown_classes
from releaserecord.bundle.checks.evaluation import leaves_unanswered
from releaserecord.bundle.counts import CROSS
from releaserecord.bundle.evaluation import Evaluation, Gate
from releaserecord.bundle.metrics import METRICS
from releaserecord.bundle.model import Bundle
from releaserecord.problems import Place, quoted, suggest

_ON_ERRORS = {
    "answers": ["selective_risk", "accuracy"],
    "classes": ["recall", "miss_rate"],
    "ranking": ["precision_at_k"],
}


def check_gates(bundle: Bundle, evaluation: Evaluation, place: Place) -> Found:
    place = (*place, "gates")
    for index, gate in enumerate(evaluation.gates):
        yield from each(*(check(evaluation, gate, (*place, index)) for check in (_limit, _metric, _slice)))
    yield from each(_floor(evaluation, place), _errors(bundle, evaluation, place), _size(evaluation, place))


def _limit(evaluation: Evaluation, gate: Gate, place: Place) -> Found:
    metric = METRICS[gate.metric]
    if len(gate.limits) != 1:
        yield problem("bad-gate", place, f"needs exactly one limit: `{metric.rule}` or `worsens_at_most`")
    elif gate.worsens_at_most is None:
        if (rule := gate.limits[0][0]) != metric.rule:
            message = f"has `{rule}`, but {metric.good} `{metric.name}` is better"
            yield problem("gate-direction", place, message, f"use `{metric.rule}`")
    elif metric.is_fact or metric.unit == "cost":
        yield problem("bad-gate", place, f"cannot compare `{metric.name}` with a baseline", f"use `{metric.rule}`")
    elif evaluation.baseline is None:
        yield problem("bad-gate", place, "has `worsens_at_most`, but the evaluation has no `baseline`")


def _metric(evaluation: Evaluation, gate: Gate, place: Place) -> Found:
    metric = METRICS[gate.metric]
    if evaluation.kind not in metric.kinds:
        usable = [name for name, other in METRICS.items() if evaluation.kind in other.kinds]
        yield problem("bad-gate", place, f"has `{metric.name}`, which `{evaluation.kind}` lacks", suggest("", usable))
    elif gate.classes and not metric.per_class:
        yield problem("bad-gate", place, f"names a class, but `{metric.name}` is over all classes")
    elif metric.name == "end_to_end_success" and evaluation.counts and evaluation.counts.review is None:
        yield problem("bad-gate", place, "needs `review` counts or a `review` column for `end_to_end_success`")
    yield from unknown_classes(gate.classes, evaluation.classes, (*place, "class"))


def _slice(evaluation: Evaluation, gate: Gate, place: Place) -> Found:
    if gate.each and gate.where:
        yield problem("bad-gate", place, "cannot have both `each` and `where`")
    elif (gate.each or gate.where) and evaluation.dimension_of(gate) is None:
        name = gate.each or CROSS.join(gate.where)
        fix = None if CROSS in name else suggest(name, evaluation.dimensions)
        yield problem("unknown-slice", place, f"names the dimension `{name}`, which the evaluation lacks", fix)


def _binds(evaluation: Evaluation, gate: Gate) -> bool:
    """A floor of 0%, a ceiling of 100%, or a cost that holds with every answer wrong, guards nothing."""
    if METRICS[gate.metric].unit == "cost":
        costs = evaluation.costs
        mistake = costs.false_negative if evaluation.classes else costs.wrong_answer
        return mistake is None or (gate.at_most or 0) < mistake * (evaluation.k or 1)
    return gate.at_least != 0 and gate.at_most != 1 and gate.worsens_at_most != 1


def _floor(evaluation: Evaluation, place: Place) -> Found:
    floors = [gate for gate in evaluation.gates if gate.metric == "coverage" and not gate.where and not gate.each]
    if leaves_unanswered(evaluation) and not any(
        gate.worsens_at_most is None and _binds(evaluation, gate) for gate in floors
    ):
        yield problem("no-coverage-gate", place, "has no floor above 0% on overall `coverage`")


def _errors(bundle: Bundle, evaluation: Evaluation, place: Place) -> Found:
    names = [*_ON_ERRORS[evaluation.kind], "cost_per_request"]
    if evaluation.kind == "classes" and bundle.review_queue and place[1] in bundle.feeding:
        names.insert(2, "silent_miss_rate")
    for gate in evaluation.gates:
        on_positives = not gate.classes or evaluation.positive_class in gate.classes
        if gate.metric in names and not gate.where and on_positives and _binds(evaluation, gate):
            return
    of = " on the positive class" if evaluation.kind == "classes" else ""
    yield problem("no-error-gate", place, f"has no gate that errors{of} could fail: it needs one of {quoted(names)}")


def _size(evaluation: Evaluation, place: Place) -> Found:
    results = sum(
        max(1, len(gate.classes))
        * (len(evaluation.slices.get(evaluation.dimension_of(gate) or "", ())) if gate.each else 1)
        for gate in evaluation.gates
    )
    if results > limits.GATE_RESULTS:
        yield problem("over-limit", place, f"give {results:,} results, over the limit of {limits.GATE_RESULTS:,}")
