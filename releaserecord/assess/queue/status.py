"""Judges the review queue, at the upper bound of the share of requests sent to it."""

from dataclasses import dataclass

from releaserecord.assess.doubts.doubt import Doubt
from releaserecord.assess.doubts.queue import doubts_of_queue
from releaserecord.assess.figures import projection
from releaserecord.assess.figures.projection import Stratum
from releaserecord.assess.figures.rates import Span, plain_rate, share_span
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.listing import Listing
from releaserecord.assess.queue.staffing import Desk
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.queue import Observed, ReviewQueue
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import Hour, QueueResult, Staffing, Status
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import Fraction
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.stats.binomial import ALPHA


def sent_in_test(system: SystemResults) -> Rate:
    """The escalations, and the answers in a class that people then handle."""
    sent = _sent(system.evaluation, system.whole)
    return plain_rate(sent.k, sent.n, effect=sent.effect)


def can_send(system: SystemResults) -> bool:
    """Whether the system sent any request to people, or has a policy that could."""
    evaluation = system.evaluation
    return evaluation.abstention != "never" or bool(evaluation.sent_to_people) or evaluation.counts.escalated > 0


def sent_in_traffic(system: SystemResults, alpha: float) -> Span:
    """The same share in real traffic, which differs from the test's when the set is enriched."""
    evaluation = system.evaluation
    if evaluation.dataset.prevalence is None:
        sent = _sent(evaluation, system.whole)
        return share_span(sent, sent, alpha)

    tally = system.basis(system.whole, RECALL)
    flagged, positive, parts = _flagged(evaluation), str(evaluation.positive_class), tally.parts()
    positives_sent = parts[Part.ESCALATED_POSITIVE] + sum(tally.cells[positive, name] for name in flagged)
    unknown_sent = parts[Part.ESCALATED_UNKNOWN] + sum(tally.unlabelled[name] for name in flagged)
    unknown_kept = tally.counts.coverage.eligible - tally.known - unknown_sent
    others_sent = _sent(evaluation, tally).k - positives_sent - unknown_sent
    positives = Stratum(positives_sent, tally.support[positive], unknown_sent, unknown_kept)
    others = Stratum(others_sent, tally.known - positives.n, unknown_sent, unknown_kept)
    return projection.weigh(evaluation, tally, positives, others, alpha / 2)


def _flagged(evaluation: Evaluation) -> set[str]:
    return set(evaluation.sent_to_people or ())


def _sent(evaluation: Evaluation, tally: Tally) -> Fraction:
    flagged = sum(tally.predicted[name] + tally.unlabelled[name] for name in _flagged(evaluation))
    return Fraction(tally.counts.escalated + flagged, tally.counts.coverage.eligible, COVERAGE.effect(tally))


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
    if counted.queue is None:
        return None
    feeding = {name: SystemResults.of_release(evaluation) for name, evaluation in counted.feeding.items()}
    sent = {name: sent_in_test(system) for name, system in feeding.items()}
    queue = counted.review_queue
    if queue is None:
        unresolved = sum(rate.k for rate in sent.values())
        return QueueResult(status="pass", route="unresolved", sent=sent, unresolved=unresolved)

    demand = _demand(queue, list(filter(can_send, feeding.values())))
    desk = Desk(queue)
    model = _staffing(desk, demand, listing)
    status, reason = _judge(queue, desk, demand, list(doubts_of_queue(counted)))
    return QueueResult(
        status=status,
        reason=reason,
        route="review",
        sent=sent,
        unresolved=desk.unresolved,
        escalations_per_hour=demand.rate,
        share_within_target=desk.share_within(demand.rate, desk.rota),
        reviewers_needed=desk.reviewers_needed(demand.rate_at_bound),
        model=model,
        observed=queue.observed,
    )


def _demand(queue: ReviewQueue, senders: list[SystemResults]) -> _Demand:
    shares = [sent_in_traffic(system, ALPHA / len(senders)) for system in senders]
    share = sum(span.range.low for span in shares)
    bound = sum(span.bounds.high for span in shares)
    datasets = [system.evaluation.dataset for system in senders]
    return _Demand(
        share=share,
        rate=queue.load.requests_per_hour * share,
        rate_at_bound=queue.load.requests_per_hour * bound,
        mix_is_known=not any(dataset.sampling == "enriched" and dataset.prevalence is None for dataset in datasets),
    )


def _staffing(desk: Desk, demand: _Demand, listing: Listing) -> Staffing:
    rate, throughput = demand.rate, desk.throughput(desk.rota)
    week = desk.week(rate)
    growth = None
    if desk.is_overloaded(rate):
        growth = max(0.0, rate - throughput)
    return Staffing(
        method="replay" if desk.replays else "erlang_c",
        reviewers=desk.rota.peak,
        handling_time=desk.handling,
        wait_median=desk.wait(rate, 0.5),
        wait_p90=desk.wait(rate, 0.9),
        escalations_at_bound=demand.rate_at_bound,
        share_at_bound=desk.share_within(demand.rate_at_bound, desk.rota),
        utilisation=rate / throughput if throughput else None,
        backlog_growth_per_hour=growth,
        backlog_hours=desk.backlog_hours(demand.rate_at_bound, desk.rota),
        breaks_at_requests_per_hour=_breaking_traffic(desk, demand),
        worst_hours=_hours_with_late_starts(week)[: listing.worst_hours],
        week=week,
    )


def _breaking_traffic(desk: Desk, demand: _Demand) -> float | None:
    if demand.rate == 0:
        return None
    breaking_rate = desk.breaking_rate(demand.rate)
    if breaking_rate is None:
        return None
    return breaking_rate / demand.share


def _hours_with_late_starts(week: list[Hour]) -> list[int]:
    """The lowest share within the target first, and then the longest wait."""
    late = [index for index, hour in enumerate(week) if hour.within is not None and hour.within < 1]
    return sorted(late, key=lambda index: (week[index].within, -(week[index].wait or 0)))


def _judge(queue: ReviewQueue, desk: Desk, demand: _Demand, doubts: list[Doubt]) -> tuple[Status, Reason | None]:
    if not demand.mix_is_known:
        return "unproven", Reason.PREVALENCE_UNKNOWN
    if desk.is_overloaded(demand.rate):
        return "fail", Reason.OVERLOADED
    if not desk.meets_target(demand.rate, desk.rota):
        return "fail", Reason.MISSES_TARGET
    log = queue.observed
    if log is not None and _misses_target(log, queue.wait_target.share):
        return "unproven", Reason.LOG_MISSES_TARGET
    if doubts:
        return "unproven", doubts[0].reason
    if not desk.meets_target(demand.rate_at_bound, desk.rota):
        return "unproven", Reason.MISSES_TARGET_AT_BOUND
    if not desk.clears_backlog(demand.rate_at_bound, desk.rota):
        return "unproven", Reason.BACKLOG
    return "pass", None


def _misses_target(log: Observed, share: float) -> bool:
    return log.matured > 0 and log.met / log.matured < share
