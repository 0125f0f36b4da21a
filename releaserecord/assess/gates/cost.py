"""Judges the mean cost by its upper bound."""

from releaserecord.assess.figures.costs import mean_cost
from releaserecord.assess.gates import projected
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.parts import UNLABELLED
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.reasons import Reason


def judge(case: Case) -> Judgement:
    """For an enriched set, the cost is that of real traffic."""
    obstacle = projected.obstacle(case)
    if obstacle is not None:
        return Judgement(status="unproven", reason=obstacle)
    if not case.tally.counts.coverage.eligible:
        return Judgement(status="unproven", reason=Reason.EMPTY)
    in_traffic = projected.is_needed(case)
    cost = mean_cost(case.evaluation, case.tally, in_traffic)
    status = case.status(cost.range, cost.bound)
    judgement = Judgement(status=status, bound=cost.bound, range=cost.range, projected=in_traffic or None)
    if status == "unproven":
        return judgement.but(labels_missing=case.labels_missing(UNLABELLED))
    return judgement
