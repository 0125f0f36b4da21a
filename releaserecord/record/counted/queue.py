"""The review queue: who takes the work that the system passes on, and what its log showed."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from releaserecord.record.base import SINCE_FORMAT_2, SINCE_FORMAT_3, Amount, Count, Seconds, Share, Stored
from releaserecord.record.counted.withheld import ShownFilter

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
FEWEST_HANDLED = 30
"""The mean of fewer handling times than this says too little about the next ones."""
_DAY = 86400
Clock = Literal["wall", "staffed"]
Unmeasured = Literal["unmeasured"]


class WaitTarget(Stored):
    """`share` of the reviews must start `within` this time."""

    within: Seconds
    share: Share
    clock: Clock = "wall"


class Load(Stored):
    requests_per_hour: Amount
    """All eligible requests, not only the escalated ones."""
    by_hour: list[Amount] | None = None
    """24 weights for a day, or 168 for a week from Monday."""
    evaluations: list[str] | None = None
    """Those that feed the queue. None: all."""


class Stint(NamedTuple):
    """Some reviewers at work, from `start` seconds after Monday 00:00 for `length` seconds."""

    start: int
    length: int
    reviewers: int


class Shift(Stored):
    days: list[str]
    start: str = Field(alias="from", pattern="^[0-9]{2}:[0-9]{2}$")
    end: str = Field(alias="to", pattern="^[0-9]{2}:[0-9]{2}$")
    """Earlier than `start` for an overnight shift."""
    reviewers: Count

    @property
    def stints(self) -> list[Stint]:
        """One for each day on which the shift starts."""
        start, end = _seconds_into_day(self.start), _seconds_into_day(self.end)
        if end < start:
            end += _DAY
        days = [index for index, day in enumerate(DAYS) if day in self.days]
        return [Stint(day * _DAY + start, end - start, self.reviewers) for day in days]


def _seconds_into_day(time: str) -> int:
    hours, minutes = time.split(":")
    return int(hours) * 3600 + int(minutes) * 60


class Capacity(Stored):
    """Either `reviewers` at every hour of the week, or `shifts`."""

    reviewers: Count | None = None
    shifts: list[Shift] | None = None
    handling_time: Seconds | None = None
    shrinkage: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of the rota that goes to breaks and absence."""
    measured_on: str

    def rota_time(self, handling: float) -> float:
        """How much of the rota a review of this length takes up, with its share of breaks and absence."""
        return handling / (1 - self.shrinkage)

    @property
    def stints(self) -> list[Stint]:
        if self.shifts:
            return [stint for shift in self.shifts for stint in shift.stints]
        return [Stint(0, 7 * _DAY, self.reviewers or 0)]


class LogLayout(Stored):
    """How a log was read, so that a handoff can read a later one."""

    path: str = ""
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    where: ShownFilter = {}
    withheld: Annotated[list[str], SINCE_FORMAT_2] = []
    """Only in format 2: the columns of `where` whose values are only described there, or shortened."""
    columns: dict[str, str | list[str]] = {}
    """Role → the file's column, or its columns of dates and of times of day."""
    values: Annotated[dict[str, list[str]], SINCE_FORMAT_3] = {}
    """`empty` → what the log writes for an empty cell."""
    date_format: str | None = None
    handling_unit: str | None = None


class Percentile(Stored):
    seconds: Amount
    at_least: bool = False
    """True when requests that are still open could make it longer."""


class Percentiles(NamedTuple):
    median: Percentile
    ninetieth: Percentile


class LogSummary(Stored):
    """What a queue's log shows of its waits."""

    as_of: datetime
    since: datetime
    """The first arrival."""
    target: WaitTarget
    """What `met` was counted against."""
    requests: Count
    left_out: Count = 0
    left_out_open: Count = 0
    left_out_late: Annotated[Count, SINCE_FORMAT_2] = 0
    """Those of the left out that missed the target, and are not open."""
    skipped_rows: Count = 0
    unresolved: Count
    """Neither resolved nor abandoned."""
    abandoned: Count = 0
    no_start: Count = 0
    """Resolved with no start, and counted as started then."""
    matured: Count
    """Arrived at least one target before `as_of`."""
    met: Count
    """Those of the matured that were started within the target."""
    wait: Percentiles
    resolution: Percentiles
    handled: Count = 0
    """How many handling times were measured."""


class Observed(LogSummary):
    """A log's summary, with what a replay of the queue takes from it."""

    handling: list[Amount] = []
    """The mean handling time, in seconds, in each of up to 200 equal quantile bands."""
    by_hour: list[Amount] | None = None
    """Mean arrivals in each hour of the week, from Monday."""
    layout: LogLayout
    out_of_scope: Annotated[str | None, SINCE_FORMAT_3] = None
    """Why the requests that `where` leaves out are no part of this queue."""
    with_left_out: Annotated["Observed | None", SINCE_FORMAT_3] = None
    """The same, with those requests."""

    @property
    def handling_times(self) -> list[float]:
        """`handling`, or nothing if too few requests were timed to rely on it."""
        if self.handled < FEWEST_HANDLED:
            return []
        return self.handling


class ReviewQueue(Stored):
    """People take what the system passes on. A record holds one of the two sorts below."""

    route: Literal["review"] = "review"
    owner: str
    wait_target: WaitTarget
    unresolved: Count | None = None
    fallback: str
    timezone: str = "UTC"
    load: Load | None = None
    capacity: Capacity | Unmeasured
    observed: Observed | None = None

    @property
    def staff(self) -> Capacity | None:
        """None if its capacity is unmeasured."""
        return self.capacity if isinstance(self.capacity, Capacity) else None

    @property
    def backlog(self) -> int:
        """The requests that are waiting, by the log or else as typed."""
        return self.observed.unresolved if self.observed else self.unresolved or 0


class StaffedQueue(ReviewQueue):
    """Its staff and its traffic are known, so its waits can be forecast."""

    load: Load
    capacity: Capacity


class UnmeasuredQueue(ReviewQueue):
    """It is not known how much its people can take, so it is at best unproven."""

    capacity: Unmeasured


class NoReview(Stored):
    """No person reviews the requests that the system does not answer. Only the wording tells its two routes apart."""

    route: Literal["unresolved", "system"]
    system: str | None = None
    """The name of the system that takes them."""
    owner: str
    fallback: str
