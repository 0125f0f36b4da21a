"""Doubts: what makes a gate at best unproven, however good its figure. Each follows from the counted bundle alone.

To add one, write a function that yields it, call that in `doubts_of`, and word its reason in `report/doubts.py`.
"""

from collections.abc import Iterator, Sequence

from releaserecord.assess.doubts import baseline, filters
from releaserecord.assess.doubts.doubt import Doubt, Portion
from releaserecord.assess.doubts.guessing import guessing
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason


def doubts_of(counted: Counted, name: str) -> list[Doubt]:
    """The doubts about the evaluation `name`. The first that concerns a gate gives its reason."""
    evaluation = counted.evaluations[name]
    is_reviewed = counted.review_queue is not None and name in counted.feeding
    return [
        *_tried_again(counted, name),
        *filters.hidden_errors(evaluation),
        *filters.hidden_misses(evaluation),
        *filters.hidden_silence(evaluation),
        *filters.hidden_unlabelled(evaluation),
        *_not_whole(evaluation),
        *baseline.unfair_comparison(evaluation),
        *filters.weakened_baseline(evaluation),
        *guessing(SystemResults.of_release(evaluation), is_reviewed),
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


def _tried_again(counted: Counted, name: str) -> Iterator[Doubt]:
    """With enough attempts at one test, a system passes by chance."""
    if counted.history and any(retry.evaluation == name for retry in counted.history.retried):
        yield Doubt(Reason.RETRIED)


def _not_whole(evaluation: Evaluation) -> Iterator[Doubt]:
    """A run that was stopped, or cut down, while it looked good is no fair test. A declared size answers that."""
    reading = evaluation.reading
    if reading is None or evaluation.dataset.size is not None:
        return
    run = Portion(reading.requests, reading.set_size or 0)
    if evaluation.counts.groups:
        run = Portion(evaluation.counts.groups.count, run.n)
    if reading.extent == "part":
        yield Doubt(Reason.PART_OF_SET, found=run)
    if reading.extent == "unknown":
        yield Doubt(Reason.MAY_BE_PART, found=run)
