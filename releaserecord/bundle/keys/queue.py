"""The review queue: who takes the work that the system passes on."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, Tag, ValidationInfo, field_validator

from releaserecord.bundle.keys.base import FIRST, SECOND, FileName, Model, SetByTool, either, one_of
from releaserecord.bundle.keys.rows import Table
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Amount, Count, Name, Names, Owner, Share, Text
from releaserecord.bundle.parsing.times import Days, Duration, Moment, TimeOfDay, Zone
from releaserecord.record.counted import queue as stored
from releaserecord.record.counted.queue import Clock, Observed, Unmeasured
from releaserecord.text import fold

Unit = Literal["seconds", "minutes", "hours", "days"]
_WITHOUT_REVIEW = ("unresolved", "system")
_OWNER = "The team that answers for the requests that the system does not."


class WaitTarget(Model):
    """How soon review must start."""

    within: Duration = Field(description="The longest acceptable wait until review starts.")
    share: Share = Field(description="The share of requests that must start within it.")
    clock: Annotated[Clock, one_of(Clock)] = Field("wall", description="`staffed` counts working hours only.")


class Load(Model):
    """The traffic to expect."""

    requests_per_hour: Amount = Field(description="All eligible requests, not only escalated ones: the week's mean.")
    by_hour: list[Amount] | None = Field(None, description="24 weights for a day, or 168 for a week from Monday.")
    evaluations: Names | None = Field(None, description="The evaluations that feed the queue. Default: all.")


class Shift(Model):
    """Some reviewers, on some days, between two times."""

    days: Days = Field(description="The days on which it starts: `[mon, tue]` or `mon-fri`.")
    start: TimeOfDay = Field(alias="from", description="When it starts, in the queue's time zone.")
    end: TimeOfDay = Field(alias="to", description="When it ends; earlier than `from` for an overnight shift.")
    reviewers: Count = Field(description="How many review during it.")

    @field_validator("end", mode="before")
    @classmethod
    def _clear_end(cls, value: object, info: ValidationInfo) -> object:
        """From 9:00 to 5:00 is more likely eight hours than twenty."""
        start = info.data.get("start")
        short = re.fullmatch(r"(?P<hour>[1-9]):(?P<minutes>[0-9]{2})", str(value))
        if short and isinstance(start, str) and f"0{value}" < start < "13:00":
            afternoon = f"{int(short['hour']) + 12}:{short['minutes']}"
            fix = f"write `{afternoon}`, or `0{value}` for the next morning"
            raise scalars.invalid(f"is `{value}`, which could be morning or afternoon", fix, "bad-shift")
        return value


def _leaves_some_time(shrinkage: float) -> float:
    if shrinkage >= 1:
        raise scalars.invalid("must be under 100%, or nobody would review", "use a share such as `25%`")
    return shrinkage


class Capacity(Model):
    """The staffing, and the work that each request takes."""

    reviewers: Count | None = Field(None, description="How many review at every hour of the week.")
    shifts: list[Shift] | None = Field(None, description="Instead of `reviewers`: who works when.")
    handling_time: Duration | None = Field(None, description="The mean work per request. A log can supply it.")
    shrinkage: Annotated[Share, AfterValidator(_leaves_some_time)] = Field(
        0.0, description="The share of the rota that goes to breaks and absence, such as `25%`."
    )
    measured_on: Text = Field(description="Where these figures come from.")

    @classmethod
    def not_a_mapping(cls, keys: str) -> Exception:
        fix = "write `{reviewers: …, handling_time: …, measured_on: …}`, or `unmeasured` if these are not known"
        return scalars.invalid("must be a mapping or `unmeasured`", fix)

    def staffing(self) -> stored.Capacity:
        """Who works when, and nothing else. Raises `Broken` only if `reviewers` or `shifts` is."""
        return self.stored_as(stored.Capacity, handling_time=None, shrinkage=0.0, measured_on="")


CapacityOrUnmeasured = Annotated[
    Annotated[Capacity, Tag(FIRST)] | Annotated[Unmeasured, BeforeValidator(fold), Tag(SECOND)],
    either(lambda value: isinstance(value, str) and fold(value) == "unmeasured"),
]


def _date_then_time(names: list[str]) -> list[str]:
    if len(names) != 2 or fold(names[0]) == fold(names[1]):
        raise scalars.invalid("must be one column, or two different ones", "write two as `[date, time]`")
    return names


TimeColumns = Annotated[
    Annotated[Name, Tag(FIRST)] | Annotated[list[Name], AfterValidator(_date_then_time), Tag(SECOND)],
    either(lambda value: isinstance(value, list)),
]
"""One column, or a column of dates and a column of times of day."""


class LogColumns(Model):
    """A column named as its role needs no entry. `none` stops such a column from taking the role."""

    id: Name | None = Field(None, description="Identifies the request. Repeats are refused.")
    arrived: TimeColumns | None = Field(None, description="When it joined the queue. Any time may be `[date, time]`.")
    started: TimeColumns | None = Field(None, description="When review started.")
    resolved: TimeColumns | None = Field(None, description="When it was resolved.")
    handling: Name | None = Field(None, description="The work time, where that is not resolved minus started.")
    abandoned: TimeColumns | None = Field(None, description="True, or a time, where the user gave up.")
    reason: Name | None = Field(None, description="Why it was escalated. Shown in the handoff only.")
    action: Name | None = Field(None, description="What the agent proposed or attempted. Shown in the handoff only.")
    action_state: Name | None = Field(None, description="`proposed` or `attempted`.")
    assignee: Name | None = Field(None, description="Who has the request. Shown in the handoff only.")


def _only_markers(words: list[str]) -> list[str]:
    """Otherwise the longest waits could be listed, and so be left out."""
    if any(character in "123456789" for word in words for character in word):
        raise scalars.invalid(
            "lists a time or a number", "list only markers such as `?`; empty other cells in the file"
        )
    return words


class LogValues(Model):
    """The log's own words."""

    empty: Annotated[scalars.Names, AfterValidator(_only_markers)] = Field(
        [], description="What the log writes for an empty cell, such as `?`."
    )


class LogLayout(Table):
    """How to read an export of the queue."""

    path: Text = Field("", description="The log, relative to the bundle.")
    columns: LogColumns = Field(default_factory=LogColumns.model_construct, description="Role → the file's column.")
    values: LogValues = Field(default_factory=LogValues.model_construct, description="The log's own words.")
    date_format: Text | None = Field(None, description="`day_first`, `month_first`, or a pattern such as `%d.%m.%Y`.")
    handling_unit: Annotated[Unit, one_of(Unit)] | None = Field(None, description="The unit of bare handling times.")


class Log(LogLayout):
    """An export of the queue, with one row per escalation."""

    path: FileName = Field(description="The log, relative to the bundle: one row per escalation.")
    as_of: Moment = Field(description="When the log was exported.")
    out_of_scope: Text | None = Field(None, description="Why the rows that `where` leaves out are not this queue's.")


class ReviewQueue(Model):
    """People review the requests that the system does not answer."""

    route: Annotated[Literal["review"], BeforeValidator(scalars.choice("review", *_WITHOUT_REVIEW))] = Field(
        "review", description="With no review: `system` if another system takes the rest, or else `unresolved`."
    )
    owner: Owner = Field(description=_OWNER)
    wait_target: WaitTarget = Field(description="How soon review must start, as `{within: 15 min, share: 90%}`.")
    unresolved: Count | None = Field(None, description="Requests waiting now. A log can supply it.")
    fallback: Text = Field(description="What the user receives when review is unavailable.")
    timezone: Zone = Field("UTC", description="The zone of the shifts, the hourly profile and times with no zone.")
    load: Load | None = Field(
        None, description="The traffic to expect, as `{requests_per_hour: 100}`. `capacity: unmeasured` needs none."
    )
    capacity: CapacityOrUnmeasured = Field(
        description="The staffing, as `{reviewers, handling_time, measured_on}`, or `unmeasured`."
    )
    log: Log | None = Field(None, description="An export of the queue, one row per escalation.")
    observed: Annotated[Observed | None, SetByTool("`queue.log`")] = Field(
        None, description="Set by the tool: the summary of the log."
    )

    @property
    def staff(self) -> Capacity | None:
        """None if its capacity is unmeasured."""
        return self.capacity if isinstance(self.capacity, Capacity) else None

    def plan(self) -> stored.StaffedQueue:
        """A valid queue that has `staff`, as it is stored, without what its log shows."""
        return self.stored_as(stored.StaffedQueue, observed=None)


class NoReview(Model):
    """No person reviews the requests that the system does not answer."""

    route: Annotated[Literal["unresolved", "system"], BeforeValidator(scalars.choice(*_WITHOUT_REVIEW))] = Field(
        description="`system` if another system takes them, and `unresolved` if nothing does."
    )
    system: Text | None = Field(None, description="For `route: system`: its name. Page 1 says that it is untested.")
    owner: Owner = Field(description=_OWNER)
    fallback: Text = Field(description="What the user receives when there is no answer.")


def _has_no_review(value: object) -> bool:
    return isinstance(value, dict) and fold(str(value.get("route"))) in _WITHOUT_REVIEW


Queue = Annotated[Annotated[ReviewQueue, Tag(FIRST)] | Annotated[NoReview, Tag(SECOND)], either(_has_no_review)]
