"""An evaluation's gates must together leave no cheap way to pass."""

from releaserecord.bundle.keys.base import unless_broken
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Evaluation, Gate
from releaserecord.bundle.rules.either import AnyEvaluation, leaves_unanswered
from releaserecord.problems import Place, quoted
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted.gate import Gate as StoredGate
from releaserecord.record.kinds import KindName, kind_of
from releaserecord.record.metrics import METRICS, CostMetric, Guard, RateMetric


def coverage_has_a_floor(evaluation: AnyEvaluation, place: Place) -> Problems:
    """Every other gate can be met by answering less."""
    if evaluation.is_regression or not leaves_unanswered(evaluation):
        return
    metrics = _guarding(evaluation.kind, {Guard.SILENCE})
    for gate in evaluation.gates:
        if _may_guard(gate, metrics) and _is_overall_limit(gate) and _can_fail(evaluation, gate):
            return
    yield problem("no-coverage-gate", (*place, "gates"), f"has no floor above 0% on overall {quoted(metrics)}")


def percentile_is_on_the_hard_side(evaluation: AnyEvaluation, gate: Gate, place: Place) -> Problems:
    """The 95th percentile is `at_least` 4 as soon as one request in twenty is."""
    percentile = gate.percentile
    if gate.measure is None or percentile is None or not 1 <= percentile < 100:
        return
    if gate.at_least is not None and gate.at_most is None and percentile > 50:
        meeting, limit = 100 - percentile, f"at least {gate.at_least:g}"
    elif gate.at_most is not None and gate.at_least is None and percentile < 50:
        meeting, limit = percentile, f"at most {gate.at_most:g}"
    else:
        return
    message = f"is {percentile:g}, so the gate would pass with only {meeting:g}% of the values {limit}"
    meant = max(100 - percentile, 1)
    fix = f"write `percentile: {meant:g}`, for {max(meant, 100 - meant):g}% of them to be {limit}"
    yield problem("gate-direction", (*place, "percentile"), message, fix)


def groups_can_fail_together(evaluation: AnyEvaluation, place: Place) -> Problems:
    """With no groups, a gate on every trial of a task succeeding would be met by single requests."""
    if evaluation.counts is None or evaluation.counts.groups is not None:
        return
    for index, metric in enumerate(METRICS.get(str(gate.metric)) for gate in evaluation.gates):
        if isinstance(metric, RateMetric) and metric.of_groups:
            message = f"judges `{metric.name}`, but no two requests share a group"
            fix = "name the column that repeats or turns share as `rows.columns.group`, or give `counts.groups`; "
            fix += "if each request stands alone, gate on `accuracy` and `coverage` instead"
            yield problem("bad-gate", (*place, "gates", index), message, fix)


def errors_can_fail_a_gate(bundle: Bundle) -> Problems:
    """Without a bound on the errors that matter, a system that always says no would pass."""
    for name in bundle.evaluations:
        yield from unless_broken(_check_required_gate(bundle, name))


def _check_required_gate(bundle: Bundle, name: str) -> Problems:
    if kind_of(bundle.evaluations[name]).has_quality:
        yield from _check_quality_gate(bundle.evaluations[name], ("evaluations", name, "gates"))
    elif not bundle.evaluations[name].is_regression:
        yield from _check_error_gate(bundle, name)


def _check_quality_gate(evaluation: Evaluation, place: Place) -> Problems:
    name = evaluation.quality
    if name is None or name not in evaluation.measures:
        return  # that is the problem to report
    measure = evaluation.measures[name]
    if measure.range is None or measure.better is None:
        return
    on_all = [gate for gate in evaluation.gates if gate.measure == name and not gate.where]
    if not any(_can_fail_within(gate, *measure.range) for gate in on_all):
        message = f"has no gate that poor answers could fail: it needs one on `{name}`, the `quality`"
        rule = "at_least" if measure.better == "higher" else "at_most"
        fix = f"add `{{measure: {name}, {rule}: …}}` for the whole test, with a limit inside the measure's `range`"
        yield problem("no-error-gate", place, message, fix)


def _can_fail_within(gate: Gate, least: float, greatest: float) -> bool:
    """A limit at the worse end of a measure's range holds whatever the values are."""
    if gate.at_least is not None:
        return gate.at_least > least
    if gate.at_most is not None:
        return gate.at_most < greatest
    return gate.worsens_at_most is None or gate.worsens_at_most < greatest - least


def _check_error_gate(bundle: Bundle, name: str) -> Problems:
    evaluation = bundle.evaluations[name]
    guards = {Guard.ERRORS}
    # The queue is read only where it matters, as it may be broken.
    if _guarding(evaluation.kind, {Guard.ERRORS_IF_REVIEWED}) and bundle.review_queue and name in bundle.feeding:
        guards.add(Guard.ERRORS_IF_REVIEWED)
    metrics = _guarding(evaluation.kind, guards, evaluation.no_positive_class)
    guarded: set[str] = set()
    for gate in evaluation.gates:
        if _may_guard(gate, metrics) and not gate.where and _can_fail(evaluation, gate):
            guarded.update(gate.classes)
            if not gate.classes or _are_the_classes_that_matter(guarded, evaluation):
                return
    if evaluation.no_costs:
        metrics = [name for name in metrics if not isinstance(METRICS[name], CostMetric)]
    errors = "errors on the positive class" if kind_of(evaluation).has_classes else "errors"
    message = f"has no gate that {errors} could fail: it needs one of {quoted(metrics)}"
    if evaluation.no_positive_class:
        overall = quoted(name for name in metrics if not METRICS[name].per_class)
        message = f"has no gate that errors on any class could fail: it needs `recall` with `class: each`, or {overall}"
    yield problem("no-error-gate", ("evaluations", name, "gates"), message)


def _guarding(kind: KindName, guards: set[Guard], no_positive_class: bool = False) -> list[str]:
    """The metrics that close one of these ways to pass, in this kind of evaluation.

    An error rate can hide the misses of a rare positive class. Where there is none, it guards as it does for answers.
    """
    return [
        name
        for name, metric in METRICS.items()
        if metric.guards in guards and (kind in metric.guards_in or no_positive_class) and kind in metric.kinds
    ]


def _may_guard(gate: Gate | StoredGate, metrics: list[str]) -> bool:
    """A gap is no guard, as it holds when every slice is equally bad."""
    if gate.metric is None and gate.check is None and gate.measure is None:
        return True  # the missing subject is the problem to report
    return gate.metric in metrics and gate.gap_at_most is None


def _is_overall_limit(gate: Gate | StoredGate) -> bool:
    return not gate.where and not gate.each and not gate.is_against_baseline


def _are_the_classes_that_matter(classes: set[str], evaluation: AnyEvaluation) -> bool:
    """Whether they hold the positive class or, with none, every class."""
    if evaluation.no_positive_class:
        return classes.issuperset(evaluation.classes)
    return evaluation.positive_class in classes


def _can_fail(evaluation: AnyEvaluation, gate: Gate | StoredGate) -> bool:
    """A floor of 0%, a ceiling of 100%, or a cost that holds with every answer wrong, guards nothing."""
    if not isinstance(METRICS.get(str(gate.metric)), CostMetric):
        return gate.at_least != 0 and gate.at_most != 1 and gate.worsens_at_most != 1
    if evaluation.costs is None:
        return True  # the missing costs are the problem to report
    mistake = evaluation.costs.false_negative if evaluation.positive_class else evaluation.costs.wrong_answer
    if mistake is None:
        return True  # the missing cost is the problem to report
    return (gate.at_most or 0) < mistake * (evaluation.k or 1)
