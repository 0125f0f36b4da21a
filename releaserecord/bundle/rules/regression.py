"""A regression suite is a list of known cases. It shows that those still work, and nothing about other requests."""

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.tally import Tally
from releaserecord.record.metrics import CountMetric


def suites_stand_beside_a_test(bundle: Bundle) -> Problems:
    """A system can get every known case right and most new ones wrong."""
    if all(evaluation.is_regression for evaluation in bundle.evaluations.values()):
        place = ("evaluations", next(iter(bundle.evaluations)), "dataset", "split")
        fix = "add an evaluation whose split is `held_out` or `production`"
        yield problem("not-held-out", place, "is `regression`, and known cases alone cannot support a release", fix)


def suites_can_fail(counted: Counted) -> Problems:
    """A limit that holds with every case wrong guards nothing."""
    for name, evaluation in counted.evaluations.items():
        if evaluation.quality is not None:
            continue  # it needs the gate that any graded test does
        if evaluation.is_regression and not any(_can_fail(evaluation, gate) for gate in evaluation.gates):
            message = "has no gate that this regression suite could fail"
            fix = "add a limit below the number of cases, such as `{metric: wrong, at_most: 0}`"
            yield problem("no-error-gate", ("evaluations", name, "gates"), message, fix)


def _can_fail(evaluation: Evaluation, gate: Gate) -> bool:
    """Whether the suite, or a slice that the gate may judge, has more cases at stake than the limit."""
    metric = gate.definition
    if not isinstance(metric, CountMetric):
        return False
    dimension = evaluation.dimension_of(gate)
    blocks = list(evaluation.slices[dimension].values()) if dimension else [evaluation.counts]
    for counts in blocks:
        at_stake = [counts.coverage.eligible]
        if metric.per_class:
            tally = Tally(evaluation, counts)
            at_stake = [metric.rate.fractions(tally, name).most.n for name in evaluation.classes_of(gate)]
        if max(at_stake) > gate.limit:
            return True
    return False
