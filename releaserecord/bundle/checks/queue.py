"""Work that goes to people needs a queue that is fully described."""

from releaserecord.bundle.checks.common import Found, each, forbid, missing, problem, require
from releaserecord.bundle.model import Bundle
from releaserecord.bundle.queue import ReviewQueue
from releaserecord.problems import suggest

_CAPACITY = ("queue", "capacity")


def check_queue(bundle: Bundle) -> Found:
    if bundle.queue is None:
        if any(item.abstention != "never" or item.sent_to_people for item in bundle.evaluations.values()):
            yield missing((), "queue")
    elif queue := bundle.review_queue:
        checks = (_target, _load, _staffing, _handling, _backlog, _observed)
        yield from each(_feeding(bundle, queue), *(check(queue) for check in checks))


def _feeding(bundle: Bundle, queue: ReviewQueue) -> Found:
    place = ("queue", "load", "evaluations")
    if queue.load.evaluations == []:
        yield problem("bad-value", place, "must name at least one evaluation")
    for name in queue.load.evaluations or []:
        if name not in bundle.evaluations:
            yield problem(
                "bad-value", place, f"names `{name}`, which is no evaluation", suggest(name, bundle.evaluations)
            )


def _target(queue: ReviewQueue) -> Found:
    if not 0 < queue.wait_target.share < 1:
        message = "must be above 0% and below 100%: with random arrivals, some request always waits longer"
        yield problem("bad-value", ("queue", "wait_target", "share"), message, "use a share such as `90%` or `99.9%`")


def _load(queue: ReviewQueue) -> Found:
    if queue.load.requests_per_hour < 0.001:
        yield problem("bad-value", ("queue", "load", "requests_per_hour"), "must be at least 0.001")
    if (weights := queue.load.by_hour) is not None and (len(weights) not in (24, 168) or not any(weights)):
        message = f"has {len(weights)} weights; it needs 24 or 168, and some above 0"
        yield problem("bad-value", ("queue", "load", "by_hour"), message)


def _staffing(queue: ReviewQueue) -> Found:
    capacity = queue.capacity
    if not capacity.shifts:
        yield from require(capacity, _CAPACITY, "reviewers")
    else:
        yield from forbid(capacity, _CAPACITY, "cannot be given beside `shifts`", "reviewers")
    for index, shift in enumerate(capacity.shifts or []):
        if not any(length for _, length, _ in shift.spans):
            message = f"has no hours: it runs from {shift.start} to {shift.end} on {len(shift.days)} days"
            yield problem("bad-shift", (*_CAPACITY, "shifts", index), message)
    if any(reviewers > 100_000 for _, _, reviewers in capacity.spans):
        yield problem("over-limit", _CAPACITY, "is over the limit of 100,000 reviewers")


def _handling(queue: ReviewQueue) -> Found:
    if not queue.log and not (queue.observed and any(queue.observed.handling)):
        if queue.observed and queue.capacity.handling_time is None:
            yield missing(_CAPACITY, "handling_time", "The log gives none: map its `started` or `handling` column.")
        else:
            yield from require(queue.capacity, _CAPACITY, "handling_time")


def _backlog(queue: ReviewQueue) -> Found:
    if not queue.log and not queue.observed:
        yield from require(queue, ("queue",), "unresolved")
    elif queue.observed and queue.unresolved not in (None, queue.observed.unresolved):
        message = f"is {queue.unresolved:,}, but the log has {queue.observed.unresolved:,} unresolved"
        yield problem("queue-disagrees", ("queue", "unresolved"), message)


def _observed(queue: ReviewQueue) -> Found:
    if (observed := queue.observed) is None:
        return
    place = ("queue", "observed")
    yield from forbid(queue, ("queue",), "cannot be given beside `observed`, its summary", "log")
    if (observed.target.within, observed.target.clock) != (queue.wait_target.within, queue.wait_target.clock):
        yield problem("queue-disagrees", place, "was counted against another wait target")
    if observed.met > observed.matured or max(observed.matured, observed.unresolved) > observed.requests:
        yield problem("queue-disagrees", place, "has parts that exceed their total")
    if observed.by_hour is not None and (len(observed.by_hour) != 168 or not any(observed.by_hour)):
        yield problem("bad-value", (*place, "by_hour"), "needs 168 weights, and some above 0")
