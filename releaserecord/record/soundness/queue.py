"""A review queue must be described well enough to be replayed, and agree with its log."""

from releaserecord.problems import suggest
from releaserecord.problems.keys import Problems, forbid, missing, problem, require
from releaserecord.record.counted.queue import Capacity, Load, Observed, ReviewQueue, WaitTarget

_CAPACITY = ("queue", "capacity")
_LOAD = ("queue", "load")
_OBSERVED = ("queue", "observed")


def check_queue(queue: ReviewQueue, evaluations: list[str], suites: list[str]) -> Problems:
    """Every check of this module. `suites` are the evaluations that are regression suites."""
    if queue.load:
        yield from check_no_suite_feeds(queue.load.evaluations, suites)
        yield from check_feeding(queue.load.evaluations, evaluations)
        yield from check_load(queue.load)
    yield from check_target(queue.wait_target)
    if queue.staff:
        yield from check_staffing(queue.staff)
        yield from check_handling(queue.staff.handling_time, queue.observed)
    yield from check_backlog(queue.unresolved, queue.observed)
    if queue.observed:
        yield from check_observed(queue.observed, queue.wait_target)
        if queue.observed.with_left_out:
            yield from check_observed(queue.observed.with_left_out, queue.wait_target)


def check_feeding(named: list[str] | None, evaluations: list[str]) -> Problems:
    """The queue is fed by evaluations that exist."""
    place = (*_LOAD, "evaluations")
    if named == []:
        yield problem("bad-value", place, "must name at least one evaluation")
    for name in named or []:
        if name not in evaluations:
            yield problem("bad-value", place, f"names `{name}`, which is no evaluation", suggest(name, evaluations))


def check_no_suite_feeds(named: list[str] | None, suites: list[str]) -> Problems:
    """Known cases say nothing about how much real traffic is escalated."""
    for name in named or []:
        if name in suites:
            message = f"names `{name}`, but a regression suite feeds no queue"
            yield problem("bad-value", (*_LOAD, "evaluations"), message, "name only tests of real traffic")


def check_target(target: WaitTarget) -> Problems:
    """No staffing meets a target of 100%, and any meets one of 0%."""
    if not 0 < target.share < 1:
        message = "must be above 0% and below 100%: with random arrivals, some request always waits longer"
        yield problem("bad-value", ("queue", "wait_target", "share"), message, "use a share such as `90%` or `99.9%`")


def check_load(load: Load) -> Problems:
    """Some requests arrive, over the hours of a day or a week."""
    if load.requests_per_hour < 0.001:
        yield problem("bad-value", (*_LOAD, "requests_per_hour"), "must be at least 0.001")
    weights = load.by_hour
    if weights is not None and (len(weights) not in (24, 168) or not any(weights)):
        message = f"has {len(weights)} weights; it needs 24 or 168, and some above 0"
        yield problem("bad-value", (*_LOAD, "by_hour"), message)


def check_staffing(capacity: Capacity) -> Problems:
    """There is either a number of reviewers, or shifts that each have some hours."""
    if not capacity.shifts:
        yield from require(capacity, _CAPACITY, "reviewers")
        return
    yield from forbid(capacity, _CAPACITY, "cannot be given beside `shifts`", "reviewers")
    for index, shift in enumerate(capacity.shifts):
        if not any(stint.length for stint in shift.stints):
            message = f"has no hours: it runs from {shift.start} to {shift.end} on {len(shift.days)} days"
            yield problem("bad-shift", (*_CAPACITY, "shifts", index), message)


def check_handling(handling_time: float | None, observed: Observed | None) -> Problems:
    """The handling time is stated, or was measured in the log."""
    if handling_time is not None:
        return
    if observed is None:
        yield missing(_CAPACITY, "handling_time")
    elif not any(observed.handling):
        yield missing(_CAPACITY, "handling_time", "The log gives none: map its `started` or `handling` column.")


def check_backlog(unresolved: int | None, observed: Observed | None) -> Problems:
    """The backlog is stated or counted in the log, and if both, they agree."""
    if observed is None:
        if unresolved is None:
            yield missing(("queue",), "unresolved")
    elif unresolved not in (None, observed.unresolved):
        message = f"is {unresolved:,}, but the log has {observed.unresolved:,} unresolved"
        yield problem("queue-disagrees", ("queue", "unresolved"), message)


def check_observed(observed: Observed, target: WaitTarget) -> Problems:
    """A log's summary adds up, and was counted against this queue's target."""
    if (observed.target.within, observed.target.clock) != (target.within, target.clock):
        yield problem("queue-disagrees", _OBSERVED, "was counted against another wait target")
    if observed.met > observed.matured or max(observed.matured, observed.unresolved) > observed.requests:
        yield problem("queue-disagrees", _OBSERVED, "has parts that exceed their total")
    if observed.left_out_open + observed.left_out_late > observed.left_out:
        yield problem("queue-disagrees", _OBSERVED, "has more open and late requests than were left out")
    weights = observed.by_hour
    if weights is not None and (len(weights) != 168 or not any(weights)):
        yield problem("bad-value", (*_OBSERVED, "by_hour"), "needs 168 weights, and some above 0")
