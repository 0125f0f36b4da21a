"""Judges the review queue, at the upper bound of the share of requests sent to it."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.assess.doubts.doubt import Doubt
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.left_out import queue_judged_again
from releaserecord.assess.listing import Listing
from releaserecord.assess.queue.doubts import doubts_of_queue
from releaserecord.assess.queue.sent import can_send, sent_in_test, sent_in_traffic
from releaserecord.assess.queue.staffing import QueueModel
from releaserecord.problems import Refusal
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.queue import NoReview, Observed, ReviewQueue, StaffedQueue
from releaserecord.record.figures.assessment import Hour, QueueResult, Staffing, Status
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.reasons import Reason
from releaserecord.stats.binomial import ALPHA


@dataclass(frozen=True)
class _Demand:
    """What the release would send to the queue. Rates are escalations per hour."""

    share: float
    rate: float
    rate_at_bound: float
    mix_is_known: bool
    """False when an enriched set gives no prevalence, so that its share says nothing of real traffic."""


def assess_queue(counted: Counted, listing: Listing) -> QueueResult | None:
    """None when the bundle has no queue. Raises `Refusal` if the queue is too busy to replay."""
    queue = counted.queue
    if queue is None:
        return None
    if isinstance(queue, NoReview):
        unanswered = sum(evaluation.counts.escalated for evaluation in counted.feeding.values())
        return QueueResult(status="pass", route=queue.route, sent=_sent(counted), unresolved=unanswered)

    demand, model = _demand(counted, queue), _model_of(queue)
    result = _standing(counted, queue, model, demand, list(doubts_of_queue(counted)))
    if model:
        result = result.but(
            model=_staffing(model, demand, listing), reviewers_needed=model.reviewers_needed(demand.rate_at_bound)
        )
    return queue_judged_again(counted, result, _standing_unfiltered)


def _model_of(queue: ReviewQueue) -> QueueModel | None:
    return QueueModel(queue) if isinstance(queue, StaffedQueue) else None


def _standing(
    counted: Counted, queue: ReviewQueue, model: QueueModel | None, demand: _Demand, doubts: list[Doubt]
) -> QueueResult:
    """Whether the queue copes, without the figures that take long."""
    result = QueueResult(
        status="pass",
        route="review",
        sent=_sent(counted),
        unresolved=queue.backlog,
        escalations_per_hour=demand.rate if queue.load else None,
        share_within_target=model.share_within(demand.rate, model.rota) if model else None,
        observed=queue.observed,
    )
    for status, reason in _obstacles(queue, model, demand, doubts):
        result = result.lowered(status, reason)
    return result


def _standing_unfiltered(counted: Counted) -> QueueResult:
    """Rows that were left out refuse nothing, even if they make the queue too busy to replay."""
    queue = counted.review_queue
    assert queue is not None
    try:
        return _standing(counted, queue, _model_of(queue), _demand(counted, queue), doubts=[])
    except Refusal:
        return QueueResult(status="unproven", route="review", sent=_sent(counted), unresolved=queue.backlog)


def _sent(counted: Counted) -> dict[str, Rate]:
    return {name: sent_in_test(SystemResults.of_release(evaluation)) for name, evaluation in counted.feeding.items()}


def _demand(counted: Counted, queue: ReviewQueue) -> _Demand:
    senders = list(filter(can_send, map(SystemResults.of_release, counted.feeding.values())))
    shares = [sent_in_traffic(system, ALPHA / len(senders)) for system in senders]
    share = sum(span.range.low for span in shares)
    bound = sum(span.bounds.high for span in shares)
    datasets = [system.evaluation.dataset for system in senders]
    traffic = queue.load.requests_per_hour if queue.load else 0.0
    return _Demand(
        share=share,
        rate=traffic * share,
        rate_at_bound=traffic * bound,
        mix_is_known=not any(dataset.sampling == "enriched" and dataset.prevalence is None for dataset in datasets),
    )


def _staffing(model: QueueModel, demand: _Demand, listing: Listing) -> Staffing:
    rate, throughput = demand.rate, model.throughput(model.rota)
    week = model.week(rate)
    growth = None
    if model.is_overloaded(rate):
        growth = max(0.0, rate - throughput)
    return Staffing(
        method="replay" if model.replays else "erlang_c",
        reviewers=model.rota.peak,
        handling_time=model.handling,
        wait_median=model.wait(rate, 0.5),
        wait_p90=model.wait(rate, 0.9),
        escalations_at_bound=demand.rate_at_bound,
        share_at_bound=model.share_within(demand.rate_at_bound, model.rota),
        utilisation=rate / throughput if throughput else None,
        backlog_growth_per_hour=growth,
        backlog_hours=model.backlog_hours(demand.rate_at_bound, model.rota),
        breaks_at_requests_per_hour=_breaking_traffic(model, demand),
        worst_hours=_hours_with_late_starts(week)[: listing.worst_hours],
        week=week,
    )


def _breaking_traffic(model: QueueModel, demand: _Demand) -> float | None:
    if demand.rate == 0:
        return None
    breaking_rate = model.breaking_rate(demand.rate)
    if breaking_rate is None:
        return None
    return breaking_rate / demand.share


def _hours_with_late_starts(week: list[Hour]) -> list[int]:
    """The lowest share within the target first, and then the longest wait."""
    late = [index for index, hour in enumerate(week) if hour.within is not None and hour.within < 1]
    return sorted(late, key=lambda index: (week[index].within, -(week[index].wait or 0)))


def _obstacles(
    queue: ReviewQueue, model: QueueModel | None, demand: _Demand, doubts: list[Doubt]
) -> Iterator[tuple[Status, Reason]]:
    """Each thing that keeps the queue from passing, with the best status that it allows."""
    overwhelmed = _why_overwhelmed(model, demand) if model else None
    if not demand.mix_is_known:
        yield "unproven", Reason.PREVALENCE_UNKNOWN
    elif overwhelmed:
        yield "fail", overwhelmed
    log = queue.observed
    if log is not None and _misses_target(log, queue.wait_target.share):
        yield "unproven", Reason.LOG_MISSES_TARGET
    for doubt in doubts:
        yield "unproven", doubt.reason
    if model is None or overwhelmed or not demand.mix_is_known:
        return
    if not model.meets_target(demand.rate_at_bound, model.rota):
        yield "unproven", Reason.MISSES_TARGET_AT_BOUND
    if not model.clears_backlog(demand.rate_at_bound, model.rota):
        yield "unproven", Reason.BACKLOG


def _why_overwhelmed(model: QueueModel, demand: _Demand) -> Reason | None:
    if model.is_overloaded(demand.rate):
        return Reason.OVERLOADED
    if not model.meets_target(demand.rate, model.rota):
        return Reason.MISSES_TARGET
    return None


def _misses_target(log: Observed, share: float) -> bool:
    return log.matured > 0 and log.met / log.matured < share
