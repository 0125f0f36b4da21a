"""Next week's work and the staff for it, from a record and a fresh log. Rates are requests per hour."""

import math
from bisect import bisect_right
from datetime import datetime

import numpy as np

from releaserecord.assess.queue.advice import Workload, advise, next_monday
from releaserecord.assess.queue.staffing import QueueModel
from releaserecord.record.counted.queue import StaffedQueue
from releaserecord.record.figures.forecast import Arrivals, Comparison, Forecast, LoggedWork, PlannedHour
from releaserecord.stats import erlang
from releaserecord.stats.week import HOUR, HOURS_IN_WEEK, Floats, Rota

_FEWEST_ARRIVALS = 30
"""A log of under a week with fewer than this says too little about the rate."""
_SAME_WITHIN = 0.2
_WEIGHT_OF_RECORD = 10
"""The record's pattern counts as so many requests in each hour, which keeps chance peaks out of a quiet log's."""
_STUCK_AFTER_HANDLING_TIMES = 5


def forecast(
    queue: StaffedQueue, rate: float, rate_at_bound: float, work: LoggedWork | None, now: datetime
) -> Forecast:
    """The two rates are the record's. A log may show the old release's traffic, so it never lowers either figure."""
    model = QueueModel(queue)
    pattern, handling, backlog = np.array(model.profile), model.handling, model.unresolved
    logged, logged_hours = None, None
    comparison: Comparison = "no-log"
    if work:
        handling, backlog = max(handling, work.handling_time or 0.0), work.backlog
        logged_hours = round(sum(work.last_week.covered), 3)
        comparison = "too-short"
        if _is_long_enough(work.last_week, pattern):
            pattern = _updated(pattern, work.last_four_weeks)
            logged = _weekly_mean(work.last_week, pattern)
            comparison = _compare(logged, rate, sum(work.last_week.counts))
    arrivals = max(rate_at_bound, logged or 0.0)
    week = _week(model, arrivals * pattern, queue.capacity.rota_time(handling), backlog)
    recorded = Workload(rate_at_bound, model.handling, None, model.unresolved)
    spread = None if np.allclose(pattern, model.profile) else tuple(pattern.tolist())
    coming = Workload(arrivals, handling, spread, backlog)
    return Forecast(
        arrivals=arrivals,
        arrivals_from="log" if arrivals > rate_at_bound else "record",
        recorded_arrivals=rate,
        logged_arrivals=logged,
        logged_hours=logged_hours,
        comparison=comparison,
        handling_time=handling,
        handling_from="log" if handling > model.handling + 1 else "record",
        backlog=backlog,
        shrinkage=queue.capacity.shrinkage,
        stuck_after=max(HOUR, _STUCK_AFTER_HANDLING_TIMES * handling),
        week=week,
        advice=advise(queue, recorded, coming, [hour.needed for hour in week], next_monday(now, queue.timezone)),
    )


def _average_hours(stretch: Arrivals, pattern: Floats) -> float:
    """How many average hours of traffic the stretch is worth. A busy morning is worth more than its length."""
    return float(np.dot(stretch.covered, pattern))


def _is_long_enough(stretch: Arrivals, pattern: Floats) -> bool:
    count = sum(stretch.counts)
    if count == 0 or _average_hours(stretch, pattern) < 1:
        return False
    return count >= _FEWEST_ARRIVALS or round(sum(stretch.covered)) >= HOURS_IN_WEEK


def _weekly_mean(stretch: Arrivals, pattern: Floats) -> float:
    return sum(stretch.counts) / _average_hours(stretch, pattern)


def _updated(pattern: Floats, stretch: Arrivals) -> Floats:
    """Each hour moves towards the log's as far as the log has evidence. One that it does not cover stays as it is."""
    if not sum(stretch.counts) or not _average_hours(stretch, pattern):
        return pattern
    mean = _weekly_mean(stretch, pattern)
    seen = np.array(stretch.counts) + _WEIGHT_OF_RECORD * pattern
    blended = seen / (mean * np.array(stretch.covered) + _WEIGHT_OF_RECORD)
    return np.asarray(blended / blended.mean())


def _compare(logged: float, recorded: float, count: int) -> Comparison:
    """A difference counts when it is large enough to matter, and is over three standard errors."""
    expected = count * recorded / logged
    if abs(count - expected) <= max(_SAME_WITHIN * expected, 3 * math.sqrt(expected)):
        return "similar"
    return "higher" if logged > recorded else "lower"


def _week(model: QueueModel, arrivals: Floats, rota_time: float, backlog: int) -> list[PlannedHour]:
    planned = model.rota.by_hour()
    open_hours = _open_hours(model.rota) or list(range(HOURS_IN_WEEK))
    due = _moved_to_open_hours(model, arrivals, open_hours)
    due[open_hours] += backlog / len(open_hours)
    return [
        PlannedHour(
            arrivals=round(arriving, 3),
            needed=erlang.reviewers_needed(rate * rota_time / HOUR, rota_time, model.target.within, model.target.share),
            planned=round(staff, 3),
        )
        for arriving, rate, staff in zip(arrivals.tolist(), due.tolist(), planned, strict=True)
    ]


def _open_hours(rota: Rota) -> list[int]:
    """Those at whose start someone is at work."""
    return [hour for hour in range(HOURS_IN_WEEK) if rota.reviewers[bisect_right(rota.starts, hour * HOUR) - 1]]


def _moved_to_open_hours(model: QueueModel, arrivals: Floats, open_hours: list[int]) -> Floats:
    """What arrives when nobody works is shared among the open hours that would still be in time for it, if any."""
    due = arrivals.copy()
    hours_allowed = int(model.target.within // HOUR)
    for closed in sorted(set(range(HOURS_IN_WEEK)) - set(open_hours)):
        following = sorted(open_hours, key=lambda hour: (hour - closed) % HOURS_IN_WEEK)
        if model.target.clock == "staffed":
            in_time = following[: max(1, hours_allowed)]
        else:
            in_time = [hour for hour in following if (hour - closed) % HOURS_IN_WEEK <= hours_allowed]
        if in_time:
            due[in_time] += arrivals[closed] / len(in_time)
            due[closed] = 0
    return due
