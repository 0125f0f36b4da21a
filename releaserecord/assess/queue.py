"""Judges the review queue at the upper bound of the share of requests sent to it."""

from releaserecord.assess import projection
from releaserecord.assess.projection import Stratum
from releaserecord.assess.rates import Evidence, Span, effect_of, plain_rate, span
from releaserecord.assess.results import QueueResult, Staffing, Status
from releaserecord.assess.staffing import Desk
from releaserecord.bundle.metrics import RATES
from releaserecord.bundle.model import Bundle
from releaserecord.bundle.queue import Observed, ReviewQueue
from releaserecord.bundle.tally import Fraction, Tally
from releaserecord.stats.binomial import ALPHA

WORST_HOURS = 3


def _sent(tally: Tally) -> Fraction:
    flagged = sum(tally.predicted[name] + tally.unlabelled[name] for name in set(tally.evaluation.sent_to_people or ()))
    return Fraction(tally.counts.escalated + flagged, tally.counts.coverage.eligible, effect_of(tally, "coverage"))


def _traffic_share(evidence: Evidence, alpha: float) -> Span:
    if evidence.evaluation.dataset.prevalence is None:
        return span(sent := _sent(evidence.whole), sent, alpha)
    tally = evidence.basis(evidence.whole, RATES["recall"])
    flagged, positive, parts = (
        set(tally.evaluation.sent_to_people or ()),
        str(tally.evaluation.positive_class),
        tally.parts(),
    )
    on_positives = parts["pe"] + sum(tally.cells.get((positive, name), 0) for name in flagged)
    unknown_sent = parts["e"] + sum(tally.unlabelled[name] for name in flagged)
    unknown = unknown_sent, tally.counts.coverage.eligible - tally.known - unknown_sent
    positives = Stratum(on_positives, tally.support[positive], *unknown)
    others = Stratum(_sent(tally).k - on_positives - unknown_sent, tally.known - positives.n, *unknown)
    return projection.weigh(tally, (positives, others), alpha / 2)


def assess_queue(bundle: Bundle) -> QueueResult | None:
    if bundle.queue is None:
        return None
    feeding = {name: Evidence.of(evaluation) for name, evaluation in bundle.feeding.items()}
    fractions = {name: _sent(evidence.whole) for name, evidence in feeding.items()}
    sent = {name: plain_rate(fraction.k, fraction.n, 0, fraction.effect) for name, fraction in fractions.items()}
    if (queue := bundle.review_queue) is None:
        return QueueResult("pass", "unresolved", sent, sum(rate.k for rate in sent.values()))
    sources = [
        evidence
        for name, evidence in feeding.items()
        if sent[name].k or evidence.evaluation.abstention != "never" or evidence.evaluation.sent_to_people
    ]
    shares = [_traffic_share(evidence, ALPHA / len(sources)) for evidence in sources]
    traffic, share = queue.load.requests_per_hour, sum(found.range[0] for found in shares)
    rate, bound = traffic * share, traffic * sum(found.bounds[1] for found in shares)

    desk = Desk(queue)
    within, week = desk.share_within(rate, desk.rota), desk.week(rate)
    missing = sorted(
        (hour.within, -(hour.wait or 0), index)
        for index, hour in enumerate(week)
        if hour.within is not None and hour.within < 1
    )
    throughput = desk.throughput(desk.rota)
    median, p90, at_bound = desk.wait(rate, 0.5), desk.wait(rate, 0.9), desk.share_within(bound, desk.rota)
    needed = desk.reviewers_needed(bound)
    breaking = desk.breaking_rate(rate) if rate else None
    model = Staffing(
        method="replay" if desk.replays else "erlang_c",
        reviewers=desk.rota.peak,
        handling_time=desk.handling,
        escalations_at_bound=bound,
        share_at_bound=at_bound,
        wait_median=median,
        wait_p90=p90,
        utilisation=rate / throughput if throughput else None,
        backlog_growth_per_hour=max(0.0, rate - throughput) if rate and not desk.keeps_up(rate, desk.rota) else None,
        backlog_hours=desk.backlog_hours(bound, desk.rota),
        breaks_at_requests_per_hour=breaking and breaking / share,
        worst_hours=[index for _, _, index in missing[:WORST_HOURS]],
        week=week,
    )
    datasets = [evidence.evaluation.dataset for evidence in sources]
    if any(dataset.sampling == "enriched" and dataset.prevalence is None for dataset in datasets):
        status: tuple[Status, str | None] = "unproven", "the set is enriched, and its real prevalence is not given"
    else:
        status = _status(queue, model, within, desk.clears_backlog(bound, desk.rota))
    return QueueResult(
        status[0], "review", sent, desk.unresolved, rate, within, needed, model, queue.observed, status[1]
    )


def _hides_the_open(log: Observed) -> bool:
    """A filter on status or assignee does this. One that sets another team's requests aside does not."""
    return log.left_out_open >= 10 and 2 * log.left_out_open > log.left_out and 10 * log.unresolved < log.requests


def _status(queue: ReviewQueue, model: Staffing, within: float, clears_backlog: bool) -> tuple[Status, str | None]:
    target, observed = queue.wait_target.share, queue.observed
    if model.backlog_growth_per_hour is not None:
        return "fail", "work arrives as fast as the reviewers can clear it, or faster"
    if within < target:
        return "fail", "the reviewers would miss the wait target"
    if observed and observed.matured and observed.met / observed.matured < target:
        return "unproven", "its own log already misses the wait target"
    if observed and _hides_the_open(observed):
        return "unproven", "its log's filter keeps the finished requests and leaves out the open ones"
    if model.share_at_bound < target:
        return "unproven", "the wait target holds at the observed share of escalations, but not at that share's bound"
    if not clears_backlog:
        return "unproven", "the unresolved backlog would take over seven days to clear"
    return "pass", None
