"""Without costs, nobody can weigh a wrong answer against an escalation."""

from releaserecord.bundle.evaluation import Costs, Evaluation
from releaserecord.bundle.rules.either import AnyEvaluation, leaves_unanswered
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, missing, require


def mistakes_have_costs(evaluation: Evaluation, place: Place) -> Problems:
    """Each kind of mistake that the system can make has a cost."""
    if evaluation.costs is None:
        if not evaluation.is_regression:
            yield missing(place, "costs")
        return
    at = (*place, "costs")
    if evaluation.kind == "classes":
        yield from require(evaluation.costs, at, "false_positive", "false_negative")
    if evaluation.kind != "classes" or len(evaluation.classes) > 2:
        yield from require(evaluation.costs, at, "wrong_answer")


def escalations_have_a_cost(evaluation: AnyEvaluation, place: Place) -> Problems:
    """If silence were free, answering nothing would be the cheapest policy."""
    if evaluation.costs and leaves_unanswered(evaluation) and evaluation.costs.escalation is None:
        yield missing((*place, "costs"), "escalation", Costs.model_fields["escalation"].description)
