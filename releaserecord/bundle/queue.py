"""The review queue: who takes the work that the system passes on."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, Tag, ValidationInfo, field_validator

from releaserecord.bundle import scalars
from releaserecord.bundle.base import FIRST, SECOND, Model, either, one_of
from releaserecord.bundle.rows import Table
from releaserecord.bundle.scalars import (
    DAYS,
    Amount,
    Clock,
    Count,
    Days,
    Duration,
    Flag,
    Moment,
    Name,
    Names,
    Owner,
    Share,
    Text,
    Zone,
)

ClockKind = Literal["wall", "staffed"]
Unit = Literal["seconds", "minutes", "hours", "days"]
MAY_HAVE_HAPPENED = ("attempted", "unknown")
"""The states of an action that a reviewer must check first, in the handoff's order."""
_OWNER = "The team that answers for the requests that the system does not."
_FALLBACK = "What the user receives when review is unavailable."


class WaitTarget(Model):
    within: Duration = Field(description="The longest acceptable wait until review starts.")
    share: Share = Field(description="The share of requests that must start within it.")
    clock: Annotated[ClockKind, one_of(ClockKind)] = Field("wall", description="`staffed` counts working hours only.")


class Load(Model):
    requests_per_hour: Amount = Field(description="All eligible requests, not only escalated ones: the week's mean.")
    by_hour: list[Amount] | None = Field(None, description="24 weights for a day, or 168 for a week from Monday.")
    evaluations: Names | None = Field(None, description="The evaluations that feed the queue. Default: all.")


class Shift(Model):
    days: Days = Field(description="The days on which it starts: `[mon, tue]` or `mon-fri`.")
    start: Clock = Field(alias="from", description="When it starts, in the queue's time zone.")
    end: Clock = Field(alias="to", description="When it ends; earlier than `from` for an overnight shift.")
    reviewers: Count = Field(description="How many review during it.")

    @field_validator("end", mode="before")
    @classmethod
    def _clear_end(cls, value: object, info: ValidationInfo) -> object:
        """From 9:00 to 5:00 is more likely eight hours than twenty."""
        start = info.data.get("start")
        if isinstance(start, str) and re.fullmatch(r"[1-9]:[0-9]{2}", str(value)) and f"0{value}" < start < "13":
            fix = f"write `{int(str(value)[0]) + 12}{str(value)[1:]}`, or `0{value}` for the next morning"
            raise scalars.invalid(f"is `{value}`, which could be morning or afternoon", fix, "bad-shift")
        return value

    @property
    def spans(self) -> list[tuple[int, int, int]]:
        """For each day: (seconds from Monday 00:00, length, reviewers)."""
        start, end = (int(time[:2]) * 3600 + int(time[3:]) * 60 for time in (self.start, self.end))
        length = end - start if end >= start else end - start + 86400
        days = [index for index, day in enumerate(DAYS) if day[:3] in self.days]
        return [(day * 86400 + start, length, self.reviewers) for day in days]


class Capacity(Model):
    reviewers: Count | None = Field(None, description="How many review at every hour of the week.")
    shifts: list[Shift] | None = Field(None, description="Instead of `reviewers`: who works when.")
    handling_time: Duration | None = Field(None, description="The mean work per request. A log can supply it.")
    measured_on: Text = Field(description="Where these figures come from.")

    @property
    def spans(self) -> list[tuple[int, int, int]]:
        if self.shifts:
            return [span for shift in self.shifts for span in shift.spans]
        return [(0, 7 * 86400, self.reviewers or 0)]


class LogColumns(Model):
    """A column named as its role needs no entry. `none` stops such a column from taking the role."""

    id: Name | None = Field(None, description="Identifies the request. Repeats are refused.")
    arrived: Name | None = Field(None, description="When it joined the queue.")
    started: Name | None = Field(None, description="When review started.")
    resolved: Name | None = Field(None, description="When it was resolved.")
    handling: Name | None = Field(None, description="The work time, where that is not resolved minus started.")
    abandoned: Name | None = Field(None, description="True, or a time, where the user gave up.")
    reason: Name | None = Field(None, description="Why it was escalated. Shown in the handoff only.")
    action: Name | None = Field(None, description="What the agent proposed or attempted. Shown in the handoff only.")
    action_state: Name | None = Field(None, description="`proposed` or `attempted`.")


class LogLayout(Table):
    path: Text = Field("", description="The log, relative to the bundle.")
    columns: LogColumns = Field(default_factory=LogColumns.model_construct, description="Role → the file's column.")
    date_format: Text | None = Field(None, description="`day_first`, `month_first`, or a pattern such as `%d.%m.%Y`.")
    handling_unit: Annotated[Unit, one_of(Unit)] | None = Field(None, description="The unit of bare handling times.")


class Log(LogLayout):
    path: Text = Field(description="The log, relative to the bundle: one row per escalation.")
    as_of: Moment = Field(description="When the log was exported.")


class Percentile(Model):
    seconds: Amount = Field(description="The time.")
    at_least: Flag = Field(False, description="True when requests still open could make it longer.")


class Observed(Model):
    """Set by the tool: the summary of a queue log."""

    as_of: Moment = Field(description="When the log was exported.")
    since: Moment = Field(description="Its first arrival.")
    target: WaitTarget = Field(description="The target that `met` was counted against.")
    requests: Count = Field(description="Requests in the log, after `where`.")
    left_out: Count = Field(0, description="Rows left out by `where`.")
    left_out_open: Count = Field(0, description="Those of them that are neither resolved nor abandoned.")
    skipped_rows: Count = Field(0, description="Title rows and empty rows.")
    unresolved: Count = Field(description="Requests neither resolved nor abandoned.")
    abandoned: Count = Field(0, description="Requests that the user gave up on.")
    no_start: Count = Field(0, description="Requests resolved with no start, counted as started then.")
    matured: Count = Field(description="Requests that arrived at least one target before `as_of`.")
    met: Count = Field(description="Those of them that were started within the target.")
    wait: tuple[Percentile, Percentile] = Field(description="The median and 90th percentile of the wait.")
    resolution: tuple[Percentile, Percentile] = Field(description="The same for the time to resolution.")
    handled: Count = Field(0, description="How many handling times were measured.")
    handling: list[Amount] = Field([], description="Their mean, in seconds, in each of up to 200 equal quantile bands.")
    by_hour: list[Amount] | None = Field(None, description="Mean arrivals in each hour of the week, from Monday.")
    layout: LogLayout = Field(description="How the log was read, so that `handoff --log` can read a later one.")


class ReviewQueue(Model):
    route: Annotated[Literal["review"], BeforeValidator(scalars.choice("review", "unresolved"))] = Field(
        "review", description="`unresolved` for a service with no review."
    )
    owner: Owner = Field(description=_OWNER)
    wait_target: WaitTarget = Field(description="How soon review must start, as `{within: 15 min, share: 90%}`.")
    unresolved: Count | None = Field(None, description="Requests waiting now. A log can supply it.")
    fallback: Text = Field(description=_FALLBACK)
    timezone: Zone = Field("UTC", description="The zone of the shifts, the hourly profile and times with no zone.")
    load: Load = Field(description="The traffic to expect, as `{requests_per_hour: 100}`.")
    capacity: Capacity = Field(description="The staffing, as `{reviewers, handling_time, measured_on}`.")
    log: Log | None = Field(None, description="An export of the queue, one row per escalation.")
    observed: Observed | None = Field(None, description="Set by the tool: the summary of the log.")


class NoReview(Model):
    route: Annotated[Literal["unresolved"], one_of(Literal["unresolved"])] = Field(
        description="Nobody reviews the requests that the system does not answer."
    )
    owner: Owner = Field(description=_OWNER)
    fallback: Text = Field(description=_FALLBACK)


def _has_no_review(value: object) -> bool:
    if isinstance(value, dict):
        return scalars.fold(str(value.get("route"))) == "unresolved"
    return isinstance(value, NoReview)


Queue = Annotated[Annotated[ReviewQueue, Tag(FIRST)] | Annotated[NoReview, Tag(SECOND)], either(_has_no_review)]
