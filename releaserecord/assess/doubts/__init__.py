"""Doubts: what makes a gate at best unproven, however good its figure. Each follows from the counted bundle alone.

To add one, write a function that yields it, call that in `doubts_of`, and word it in `report/words/doubts.py`.
"""

from collections.abc import Sequence

from releaserecord.assess.doubts import evidence, filters
from releaserecord.assess.doubts.doubt import Doubt
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.figures.assessment import GateResult


def doubts_of(counted: Counted, name: str) -> list[Doubt]:
    """The doubts about the evaluation `name`. The first that concerns a gate gives its reason."""
    evaluation = counted.evaluations[name]
    is_reviewed = counted.review_queue is not None and name in counted.feeding
    return [
        *evidence.tried_again(counted, name),
        *filters.hidden_errors(evaluation),
        *filters.hidden_misses(evaluation),
        *filters.hidden_silence(evaluation),
        *filters.hidden_unlabelled(evaluation),
        *evidence.not_whole(evaluation),
        *evidence.unfair_comparison(evaluation),
        *filters.weakened_baseline(evaluation),
        *evidence.guessing(SystemResults.of_release(evaluation), is_reviewed),
    ]


def with_doubts(gate: GateResult, doubts: Sequence[Doubt]) -> GateResult:
    """A failure stays a failure, and a reason that was already found stays the reason."""
    if gate.status == "fail" or gate.reason is not None:
        return gate
    for doubt in doubts:
        if doubt.more_data_may_settle and gate.status == "unproven":
            continue  # the gate's own advice, on labels or size, is the better one
        if doubt.concerns(gate):
            return gate.but(
                status="unproven", reason=doubt.reason, labels_missing=None, fresh_test=None, checks_needed=None
            )
    return gate
