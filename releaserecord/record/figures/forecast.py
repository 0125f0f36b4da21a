"""The work that a review team should plan for next week. Rates are per hour, and times are in seconds."""

from typing import Literal

from releaserecord.record.base import Complete

Basis = Literal["record", "log"]
Comparison = Literal["no-log", "too-short", "similar", "higher", "lower"]


class PlannedHour(Complete):
    arrivals: float
    needed: int
    """The reviewers to put on the rota, so with shrinkage allowed for."""
    planned: float
    """The mean over the hour, as a shift may start within it."""

    @property
    def shortfall(self) -> float:
        return max(0.0, self.needed - self.planned)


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

    @property
    def short_hours(self) -> list[int]:
        """The hours of the week with too few reviewers, the worst first."""
        short = [index for index, hour in enumerate(self.week) if hour.shortfall]
        return sorted(short, key=lambda index: -self.week[index].shortfall)


class Arrivals(Complete):
    """What a stretch of a log shows for each hour of the week, from Monday."""

    counts: list[int]
    covered: list[float]
    """How many times the stretch covers that hour. It may cover a part of it."""


class LoggedWork(Complete):
    """What a forecast takes from a log. Both stretches end at its last arrival."""

    last_week: Arrivals
    last_four_weeks: Arrivals
    handling_time: float | None
    """The mean. None if too few requests were timed."""
    backlog: int
