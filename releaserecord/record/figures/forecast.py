"""The work that a review team should plan for next week. Rates are per hour, and times are in seconds."""

from datetime import date
from typing import Literal

from releaserecord.record.base import Complete, optional
from releaserecord.stats.week import Rota

Basis = Literal["record", "log"]
Comparison = Literal["no-log", "too-short", "similar", "higher", "lower"]
Figure = Literal["arrivals", "handling_time", "busiest_hour", "backlog"]


class PlannedHour(Complete):
    arrivals: float
    needed: int
    """What this hour would need if it were taken alone, with shrinkage allowed for."""
    planned: float
    """The mean over the hour, as a shift may start within it."""


class AdvisedShift(Complete):
    """One shift on one day, from `start` seconds after Monday 00:00 on the queue's clock."""

    start: int
    length: int
    planned: int
    advised: int
    new: bool
    """It covers hours that none of the bundle's shifts does."""

    @property
    def added(self) -> int:
        return self.advised - self.planned


class Cause(Complete):
    """A figure that changes the reviewers needed. `busiest_hour` is as a multiple of the week's mean."""

    figure: Figure
    in_record: float
    next_week: float
    needed: int | None
    """With this figure changed, and those before it."""


class Advice(Complete):
    """The reviewers for each shift of the week that starts on `monday`."""

    monday: date
    timezone: str
    shifts: list[AdvisedShift]
    traffic_in_record: float
    """All eligible requests, of which the record's arrivals are the share that is passed on."""
    needed_in_record: int | None
    """At the busiest time, with every shift in proportion. None: no number would do in these hours."""
    needed: int | None = None
    """The same, for next week's work."""
    causes: list[Cause] = []
    share_as_planned: float | None = None
    """Of reviews that start within the target. With too many to replay, both shares and `needed` are None."""
    share_as_advised: float | None = None

    @property
    def rota(self) -> Rota:
        """As advised."""
        return Rota.from_shifts((shift.start, shift.length, shift.advised) for shift in self.shifts)


class Forecast(Complete):
    arrivals: float
    """The week's mean: the larger of the log's, and the record's at its upper bound."""
    arrivals_from: Basis
    recorded_arrivals: float
    logged_arrivals: float | None
    """None without a log that is long enough."""
    logged_hours: float | None
    """How much of the log that rate was taken from."""
    comparison: Comparison
    """Of the log's arrivals with the record's."""
    handling_time: float
    handling_from: Basis
    backlog: int
    shrinkage: float
    stuck_after: float
    """A review that has been open for longer is stuck."""
    week: list[PlannedHour]
    """From Monday at 00:00, in the queue's time zone."""
    advice: Advice | None = optional()
    """Format 2 has none."""


class Arrivals(Complete):
    """What a stretch of a log shows for each hour of the week, from Monday."""

    counts: list[int]
    covered: list[float]
    """How many times the stretch covers that hour. It may cover a part of it."""


class LoggedWork(Complete):
    """What a forecast takes from a log. Neither stretch goes past its last arrival."""

    last_week: Arrivals
    last_four_weeks: Arrivals
    """Only the whole hours: a few minutes say nothing of how busy their hour is."""
    handling_time: float | None
    """The mean. None if too few requests were timed."""
    backlog: int
