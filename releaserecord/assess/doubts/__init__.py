"""Doubts: what makes a gate at best unproven, however good its figure. Each follows from the counted bundle alone.

To add one, write a function that yields it, call that in `doubts_of`, and word it in `report/words/doubts.py`.
"""

from collections.abc import Sequence

from releaserecord.assess.doubts import evidence
from releaserecord.assess.doubts.doubt import Doubt
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason

_ENDED_BY_A_BETTER_SYSTEM = (Reason.RETRIED, Reason.GUESSING)


def doubts_of(counted: Counted, name: str) -> list[Doubt]:
    """The doubts about the evaluation `name`. A gate gives those that concern it in this order."""
    evaluation = counted.evaluations[name]
    is_reviewed = counted.review_queue is not None and name in counted.feeding
    return [
        *evidence.tried_again(counted, name),
        *evidence.not_whole(evaluation),
        *evidence.unfair_comparison(evaluation),
        *evidence.guessing(SystemResults.of_release(evaluation), is_reviewed),
    ]


def with_doubts(gate: GateResult, doubts: Sequence[Doubt]) -> GateResult:
    """The gate with every reason that stands in its way. A failed one is told those that would outlast its mending."""
    told = gate.with_reasons(gate.obstacles)
    for doubt in doubts:
        if not doubt.concerns(gate) or (gate.status == "fail" and doubt.reason in _ENDED_BY_A_BETTER_SYSTEM):
            continue
        if not doubt.more_data_may_settle or gate.status != "unproven":
            told = told.lowered("unproven", doubt.reason)
        elif gate.bound is not None:  # with no figure yet, there is nothing to doubt
            told = told.with_reasons([*told.obstacles, doubt.reason])
    return told
