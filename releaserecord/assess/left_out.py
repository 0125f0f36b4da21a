"""What is left out is judged too: each gate, and the queue, once more with the rows that a filter removed.

A result that is the worse for them is at best unproven, unless `out_of_scope` says why they are no part of the
release. Either way it then holds the other result, as `with_left_out`.
"""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import TypeVar

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation, Results
from releaserecord.record.counted.queue import Observed
from releaserecord.record.counted.reading import LeftOut
from releaserecord.record.counted.slices import is_left_out_slice
from releaserecord.record.figures.assessment import BEST_TO_WORST, GateResult, QueueResult, worst
from releaserecord.record.figures.reasons import Reason

Result = TypeVar("Result", GateResult, QueueResult)


class Excuse(IntEnum):
    """How a filter stands. Of several, the greatest decides."""

    GIVEN = 0
    """It has its reason, or leaves nothing out."""
    LACKING = 1
    IMPOSSIBLE = 2
    """Over 90% of the results that it leaves out are bad, so it has sorted on the result."""


_REASONS = {Excuse.LACKING: Reason.LEFT_OUT_DECIDES, Excuse.IMPOSSIBLE: Reason.ONLY_BAD_LEFT_OUT}


def excuse_of(results: Results) -> Excuse:
    """For one system's rows. Its `where` and its `eligible` are weighed apart, so that neither dilutes the other."""
    reading = results.reading
    if reading is None:
        return Excuse.GIVEN
    filters = [one for one in (reading.by_where, reading.by_eligibility) if one and one.requests]
    excuses = [_excuse(one.bad, _results_in(one), reading.out_of_scope) for one in filters]
    return max(excuses, default=Excuse.GIVEN)


def _results_in(left_out: LeftOut) -> int:
    """Answers with no label cannot dilute wrong ones. They do show that not every request errored or failed."""
    if left_out.wrong:
        return left_out.requests - left_out.unlabelled
    return left_out.requests


def excuse_of_log(log: Observed) -> Excuse:
    whole = log.with_left_out
    if whole is None:
        return Excuse.GIVEN
    return _excuse(log.left_out_late + whole.unresolved - log.unresolved, log.left_out, log.out_of_scope)


def _excuse(bad: int, results: int, reason: str | None) -> Excuse:
    if 10 * bad > 9 * results:
        return Excuse.IMPOSSIBLE
    return Excuse.GIVEN if reason else Excuse.LACKING


def gates_judged_again(name: str, evaluation: Evaluation, results: list[GateResult]) -> list[GateResult]:
    """The results of the evaluation `name`, each as it stands once the rows that were left out are judged too."""
    baseline = evaluation.baseline
    if evaluation.with_left_out is None and (baseline is None or baseline.with_left_out is None):
        return results
    others: dict[tuple[object, ...], list[GateResult]] = {}
    for other in judge_gates(name, SystemResults.of_release(evaluation.unfiltered())):
        others.setdefault(_gate_of(other), []).append(other)
    judged = []
    for result in results:
        excuse = excuse_of(evaluation)
        if baseline and result.is_against_baseline:
            excuse = max(excuse, excuse_of(baseline))
        other = max(_counterparts(result, others.get(_gate_of(result), [])), key=_badness, default=result)
        judged.append(_beside(result, other, excuse) if _is_the_worse_for_them(result, other) else result)
    return judged


def _gate_of(result: GateResult) -> tuple[object, ...]:
    figure = result.metric, result.check, result.measure, result.percentile, result.of_class
    return *figure, result.rule, result.limit, result.each, tuple(result.where)


def _counterparts(result: GateResult, of_its_gate: list[GateResult]) -> Iterator[GateResult]:
    """Its own slice. A gate on each slice also answers for those that were left out whole."""
    for other in of_its_gate:
        if other.where == result.where or any(map(is_left_out_slice, other.where.values())):
            yield other


def _badness(result: GateResult) -> tuple[int, float]:
    bound = result.bound or 0
    return BEST_TO_WORST.index(result.status), -bound if result.rule == "at_least" else bound


def _is_the_worse_for_them(result: GateResult, other: GateResult) -> bool:
    """An unproven gate is told too, so that nobody settles it only to meet the filter next.

    But not for a bound that is a little wider, as any filter gives that by chance.
    """
    if result.status == "unproven" and other.status == "unproven":
        return _misses_before_chance(other) and not _misses_before_chance(result)
    return result.status != "fail" and worst(result.status, other.status) != result.status


def _misses_before_chance(result: GateResult) -> bool:
    """Whether the unfavourable end of what the missing labels allow is beyond the limit."""
    if result.reason is Reason.OUTSIDE_RANGE:
        return not result.is_against_baseline  # a baseline's values may be all that is outside
    if result.range is None or result.percentile is not None:
        return False
    if result.rule == "at_least":
        return result.range.low < result.limit
    return result.range.high > result.limit


def _beside(result: Result, other: Result, excuse: Excuse) -> Result:
    if excuse is not Excuse.GIVEN:
        return result.lowered("unproven", _REASONS[excuse]).but(with_left_out=other)
    if result.status == "pass":
        return result.but(with_left_out=other)
    return result


def queue_judged_again(counted: Counted, result: QueueResult, judge: Callable[[Counted], QueueResult]) -> QueueResult:
    """The queue rests on several filters, each with its own excuse. Those with the worst are taken away first."""
    if result.status == "fail":
        return result
    tried = counted
    for excuse in sorted(Excuse, reverse=True):
        unfiltered = _without_filters(counted, excuse)
        if unfiltered == tried:
            continue
        tried, other = unfiltered, judge(unfiltered)
        if other.status == "fail" or set(other.obstacles) - set(result.obstacles):
            return _beside(result, other, excuse)
    return result


def _without_filters(counted: Counted, at_least: Excuse) -> Counted:
    """The bundle as it would be without those of its queue's filters that stand so, or worse."""
    feeding = {
        name: evaluation.unfiltered()
        for name, evaluation in counted.feeding.items()
        if evaluation.with_left_out and excuse_of(evaluation) >= at_least
    }
    unfiltered = counted.but(evaluations=counted.evaluations | feeding)
    queue = counted.review_queue
    if queue and queue.observed and queue.observed.with_left_out and excuse_of_log(queue.observed) >= at_least:
        return unfiltered.but(queue=queue.but(observed=queue.observed.with_left_out))
    return unfiltered
