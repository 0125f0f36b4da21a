"""Rules on a classifier's keys. Whatever needs a positive class is refused by name where there is none."""

from releaserecord.bundle.keys.evaluation import Evaluation, Gate
from releaserecord.bundle.rules.either import results_of
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, forbid, problem
from releaserecord.record.counted.terms import NO_CLASS
from releaserecord.record.metrics import METRICS
from releaserecord.record.metrics.macro import MacroMetric
from releaserecord.text import fold

_NEEDS_ONE = "needs a positive class, but `positive_class` is `none`"


def none_has_one_meaning(evaluation: Evaluation, place: Place) -> Problems:
    """Intent classifiers often have a class that is called `none`."""
    if fold(evaluation.positive_class or "") == NO_CLASS and NO_CLASS in map(fold, evaluation.classes):
        message = "is `none`, which may be the class of that name, or mean that no class is the positive one"
        fix = "for no positive class, write `positive_class: []`; to catch that class, give it another name, "
        fix += "as in `classes: {none: no match, …}`"
        yield problem("conflicting-keys", (*place, "positive_class"), message, fix)


def cutoff_has_a_positive_class(evaluation: Evaluation, place: Place) -> Problems:
    """A score that reaches the cutoff predicts it."""
    if not evaluation.no_positive_class:
        return
    fix = "name the class that a high score predicts as `positive_class`, or give the rows a `prediction` column"
    for results, at in results_of(evaluation, place):
        if getattr(results, "cutoff", None):
            yield problem("conflicting-keys", (*at, "cutoff"), _NEEDS_ONE, fix)


def enriched_set_has_a_positive_class(evaluation: Evaluation, place: Place) -> Problems:
    """It is the one class whose share of real traffic can be given."""
    if not evaluation.no_positive_class:
        return
    fix = "name the class that was added as `positive_class`; a set that was balanced across its classes is `curated`"
    if evaluation.baseline and evaluation.baseline.sampling == "enriched":
        yield problem("conflicting-keys", (*place, "baseline", "sampling"), f"is `enriched`, which {_NEEDS_ONE}", fix)
    if evaluation.dataset.sampling == "enriched":
        yield problem("conflicting-keys", (*place, "dataset", "sampling"), f"is `enriched`, which {_NEEDS_ONE}", fix)


def average_can_be_judged(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """Each class's F1 depends on the mix of classes, and only the positive one's can be projected to real traffic."""
    if isinstance(METRICS.get(str(gate.metric)), MacroMetric) and evaluation.dataset.sampling == "enriched":
        message = f"has `{gate.metric}`, which cannot be carried from an `enriched` set to real traffic"
        yield problem("bad-gate", place, message, "gate on `recall` with `class: each`, which the mix does not affect")


def every_mistake_is_of_one_kind(evaluation: Evaluation, place: Place) -> Problems:
    """A mistake is a false positive for one class and a false negative for another."""
    if not evaluation.no_positive_class:
        return
    if evaluation.costs:
        why = f"{_NEEDS_ONE}: the only cost of a mistake is then `wrong_answer`"
        yield from forbid(evaluation.costs, (*place, "costs"), why, "false_positive", "false_negative")
    for results, at in results_of(evaluation, place):
        for index, point in enumerate(results.risk_coverage):
            yield from forbid(point, (*at, "risk_coverage", index), _NEEDS_ONE, "fp", "fn")
