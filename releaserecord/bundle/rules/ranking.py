"""What each form of a ranking cannot give. Only its file shows the form, so these rules run once it is counted."""

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.named import MeasureMetric

_GIVE_LISTS = "give `rows` with each query's `retrieved` and `relevant` lists, or a TREC run with its `judgements`"


def each_form_has_a_method(counted: Counted) -> Problems:
    """A figure that was not counted, or that would mean something else, can support no release."""
    for name, evaluation in counted.evaluations.items():
        if kind_of(evaluation).is_ranked:
            yield from _check_gates(evaluation, ("evaluations", name))
            yield from _check_keys(evaluation, ("evaluations", name))


def _check_gates(evaluation: Evaluation, place: Place) -> Problems:
    for index, gate in enumerate(evaluation.gates):
        if gate.metric is None or not isinstance(gate.definition, MeasureMetric):
            continue
        at = (*place, "gates", index)
        if gate.metric not in evaluation.own_means:
            lacking = "judged hits do not show what was missed" if evaluation.reading else "typed counts do not give it"
            yield problem("bad-gate", at, f"judges `{gate.metric}`, but {lacking}", _GIVE_LISTS)
        elif gate.is_against_baseline and not evaluation.has_lists:
            message = f"compares `{gate.metric}` with a baseline, but judged hits cannot be paired query by query"
            yield problem("bad-gate", at, message, f"compare `precision_at_k`, or {_GIVE_LISTS}")


def _check_keys(evaluation: Evaluation, place: Place) -> Problems:
    if evaluation.own_means and evaluation.dataset.sampling == "enriched":
        message = "is `enriched`, but a mean over queries cannot be weighted back to real traffic"
        fix = "write `curated` if the queries were picked by hand, or test a random sample"
        yield problem("conflicting-keys", (*place, "dataset", "sampling"), message, fix)
    if evaluation.has_lists and evaluation.costs:
        message = "do not apply to a ranking from lists, whose queries are scored, and are not right or wrong"
        yield problem("conflicting-keys", (*place, "costs"), message, "put `no_costs: REASON` in their place")
