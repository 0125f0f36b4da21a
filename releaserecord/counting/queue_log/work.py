"""Measures the work in a log, for a forecast."""

import numpy as np

from releaserecord.counting.queue_log.timeline import Timeline, local_week_times
from releaserecord.record.forecast import Arrivals, LoggedWork
from releaserecord.record.queue import FEWEST_HANDLED
from releaserecord.stats.week import HOUR, HOURS_IN_WEEK, WEEK, Floats


def logged_work(timeline: Timeline, handling: Floats, zone: str) -> LoggedWork:
    """`handling` holds the handling times that were measured, and `zone` is the queue's."""
    return LoggedWork(
        last_week=_latest(timeline.arrived, WEEK, zone),
        last_four_weeks=_latest(timeline.arrived, 4 * WEEK, zone),
        handling_time=float(handling.mean()) if len(handling) >= FEWEST_HANDLED else None,
        backlog=int(np.sum(np.isnan(timeline.resolved) & ~timeline.is_abandoned)),
    )


def _latest(arrived: Floats, seconds: int, zone: str) -> Arrivals:
    """Ends at the last arrival and not at `as_of`, so that a log which stops early does not look quiet."""
    end = arrived.max()
    start = max(arrived.min(), end - seconds)
    minutes_covered = _count_by_hour(np.arange(start, end, 60), zone)
    return Arrivals(counts=_count_by_hour(arrived[arrived > start], zone), covered=[n / 60 for n in minutes_covered])


def _count_by_hour(times: Floats, zone: str) -> list[int]:
    hours = (local_week_times(times, zone) // HOUR).astype(np.int64)
    return list(np.bincount(hours % HOURS_IN_WEEK, minlength=HOURS_IN_WEEK).tolist())
