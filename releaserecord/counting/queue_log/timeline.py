"""When things happened to a log's requests, and the clocks that those times are read on."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from releaserecord.problems import Problem, Refusal
from releaserecord.record.counted.queue import ReviewQueue
from releaserecord.stats.week import DAY, Floats, Rota

Flags = NDArray[np.bool_]

_CLOCKS_MAY_DIFFER = 5
"""By this many seconds, as a log's times can come from several machines."""
_QUARTER_HOUR = 900
_MONDAY_TO_EPOCH = 3 * DAY  # 1 January 1970 was a Thursday


@dataclass(frozen=True)
class Timeline:
    """Each array has an item for each request. Times are epoch seconds, and NaN where the log gives none."""

    as_of: datetime
    rows: NDArray[np.int64]
    """Each request's `row` in the engine."""
    arrived: Floats
    started: Floats
    resolved: Floats
    abandoned_at: Floats
    is_abandoned: Flags
    """Also true where the log does not say when."""

    @property
    def now(self) -> Floats:
        """`as_of`, for each request."""
        return np.full(len(self.rows), self.as_of.timestamp())

    @property
    def by_role(self) -> dict[str, Floats]:
        """The times, under the role of the column that gave them."""
        return {
            "arrived": self.arrived,
            "started": self.started,
            "resolved": self.resolved,
            "abandoned": self.abandoned_at,
        }

    @property
    def last_activity(self) -> datetime:
        """The latest time of any kind."""
        return datetime.fromtimestamp(np.nanmax(list(self.by_role.values())), UTC)

    @property
    def reached(self) -> Floats:
        """When a reviewer reached the user. A review that started after the user had left reached nobody."""
        return np.where(self.abandoned_at < self.started, np.nan, self.started)


def together(first: Timeline, second: Timeline, chosen: Flags) -> Timeline:
    """The requests of `first`, and then the chosen ones of `second`."""
    arrays = [field.name for field in fields(Timeline) if field.name != "as_of"]
    return Timeline(first.as_of, *(np.append(getattr(first, name), getattr(second, name)[chosen]) for name in arrays))


def with_clocks_agreed(timeline: Timeline) -> Timeline:
    """Two times that are out of order by no more than clocks differ become the same time."""
    now = timeline.now
    times = {role: np.where(_is_just_before(now, time), now, time) for role, time in timeline.by_role.items()}
    arrived = times["arrived"]
    started = _not_just_before(times["started"], arrived)
    resolved = _not_just_before(times["resolved"], np.fmax(arrived, started))
    abandoned_at = _not_just_before(times["abandoned"], arrived)
    return replace(timeline, arrived=arrived, started=started, resolved=resolved, abandoned_at=abandoned_at)


def _is_just_before(times: Floats, others: Floats) -> Flags:
    return (times < others) & (np.round(others - times, 3) <= _CLOCKS_MAY_DIFFER)


def _not_just_before(times: Floats, earliest: Floats) -> Floats:
    return np.where(_is_just_before(times, earliest), earliest, times)


def waited(plan: ReviewQueue, start: Floats, end: Floats) -> Floats:
    """The seconds from `start` to `end` on the wait target's clock. Raises Refusal if its hours are not known."""
    if plan.wait_target.clock == "wall":
        return np.round(end - start, 3)
    if plan.staff is None:
        message = "a log's waits cannot be timed on `clock: staffed`, as `capacity: unmeasured` gives no shifts"
        fix = "give the queue's `capacity` with its shifts, or leave the log out"
        raise Refusal(Problem("conflicting-keys", message, ("queue", "wait_target", "clock"), fix))
    clock = Rota.from_shifts(plan.staff.stints).staffed_clock
    staffed = clock(local_week_times(end, plan.timezone)) - clock(local_week_times(start, plan.timezone))
    return np.maximum(0, np.round(staffed, 3))


def local_week_times(times: Floats, zone: str) -> Floats:
    """Epoch seconds as local seconds from a Monday at 00:00."""
    # Offsets change only on a quarter hour, so each quarter is looked up once.
    quarters, quarter_of_each = np.unique(times // _QUARTER_HOUR, return_inverse=True)
    local = ZoneInfo(zone)
    offsets = np.array([_offset_at(quarter * _QUARTER_HOUR, local) for quarter in quarters.tolist()])
    return np.asarray(times + offsets[quarter_of_each] + _MONDAY_TO_EPOCH)


def from_local(clock_times: Floats, zone: str) -> Floats:
    """Epoch seconds, from what clocks in `zone` showed, given as if that were UTC.

    An hour that came twice is read as the later one.
    This and `local_week_times` are the only conversions of a log's times. DuckDB has its own zones, which can differ.
    """
    quarters, quarter_of_each = np.unique(clock_times // _QUARTER_HOUR, return_inverse=True)
    local = ZoneInfo(zone)
    offsets = np.array([_offset_when_clocks_show(quarter * _QUARTER_HOUR, local) for quarter in quarters.tolist()])
    return np.asarray(clock_times - offsets[quarter_of_each])


def _offset_when_clocks_show(clock_time: float, zone: ZoneInfo) -> float:
    shown = datetime.fromtimestamp(clock_time, UTC).replace(tzinfo=zone)
    return clock_time - max(shown.timestamp(), shown.replace(fold=1).timestamp())


def _offset_at(time: float, zone: ZoneInfo) -> float:
    offset = datetime.fromtimestamp(time, zone).utcoffset()
    return offset.total_seconds() if offset else 0.0
