"""The figures that only an evaluation with classes has. For another kind, each is empty."""

from releaserecord.assess.figures.macro import average_of
from releaserecord.assess.figures.rates import plain_rate
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Average, Constant, Rate
from releaserecord.record.metrics import rates_of
from releaserecord.record.metrics.macro import MACRO_F1
from releaserecord.record.metrics.of_a_class import F1, RECALL
from releaserecord.record.metrics.overall import COVERAGE


def rates_by_class(system: SystemResults) -> dict[str, dict[str, Rate]]:
    """Class → metric → rate, for the metrics that every class reports."""
    metrics = [metric for metric in rates_of(system.evaluation.kind) if metric.for_every_class]
    table = {}
    for name in system.evaluation.classes:
        table[name] = {metric.name: system.rate(system.whole, metric, name) for metric in metrics}
    return table


def averages(system: SystemResults) -> dict[str, Average]:
    """F1 averaged over the classes, and over the requests."""
    classes = system.evaluation.classes
    if not classes:
        return {}
    tally = system.basis(system.whole, F1)
    macro = average_of(tally, MACRO_F1)
    if macro.value is None:
        return {MACRO_F1.name: macro, "micro_f1": macro}
    if system.evaluation.is_regression:
        macro = macro.but(interval=None)
    return {
        MACRO_F1.name: macro.but(sampled=tally is not system.whole or None),
        "micro_f1": Average(value=2 * tally.right / (tally.known + tally.predicted.total())),
    }


def constants(system: SystemResults) -> dict[str, Constant]:
    """What never raising the alarm would score, and what always giving the commonest class would."""
    evaluation = system.evaluation
    if not evaluation.classes:
        return {}
    tally = system.basis(system.whole, RECALL)
    commonest_first = sorted(evaluation.classes, key=lambda name: -tally.support[name])
    if evaluation.no_positive_class:
        return {"majority": _always(commonest_first[0], tally)}
    negatives = [name for name in commonest_first if name != evaluation.positive_class]
    return {"always_no": _always(negatives[0], tally), "majority": _always(commonest_first[0], tally)}


def _always(answer: str, tally: Tally) -> Constant:
    unknown = tally.counts.coverage.eligible - tally.known
    accuracy = plain_rate(tally.support[answer], tally.known, unknown, COVERAGE.effect(tally))
    positive = tally.terms.positive_class
    if positive is None:
        return Constant(predicts=answer, accuracy=accuracy)
    real_cases = tally.support[positive]
    caught = real_cases if answer == positive else 0
    recall = plain_rate(caught, real_cases, effect=RECALL.effect(tally))
    return Constant(predicts=answer, accuracy=accuracy, recall=recall)
