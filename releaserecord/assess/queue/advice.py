"""Next week's rota, and why it needs other staff than the record did. Rates are requests per hour."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from releaserecord.assess.queue.shifts import (
    Slot,
    Staff,
    covering,
    enough_staff,
    planned_slots,
    rota_of,
    with_new_slots,
)
from releaserecord.assess.queue.staffing import REPLAYED_PER_WEEK, QueueModel
from releaserecord.record.counted.queue import StaffedQueue
from releaserecord.record.figures.forecast import Advice, AdvisedShift, Cause, Figure
from releaserecord.stats.week import HOURS_IN_WEEK


@dataclass(frozen=True)
class Workload:
    """All that the reviewers needed depend on, apart from the shifts and the target."""

    arrivals: float
    handling_time: float
    spread: tuple[float, ...] | None
    """Each hour's arrivals as a multiple of the week's mean. None: the record's."""
    backlog: int

    def model_of(self, queue: StaffedQueue) -> QueueModel:
        """The record's model of the queue, with this work."""
        return QueueModel(
            queue.but(
                load=queue.load.but(by_hour=list(self.spread)) if self.spread else queue.load,
                capacity=queue.capacity.but(handling_time=self.handling_time),
                unresolved=self.backlog,
                observed=queue.observed and queue.observed.but(unresolved=self.backlog),
            )
        )


def next_monday(now: datetime, zone: str) -> date:
    """The first day of the week after this one, by the calendar of that time zone."""
    today = now.astimezone(ZoneInfo(zone)).date()
    return today + timedelta(days=7 - today.weekday())


def advise(queue: StaffedQueue, recorded: Workload, coming: Workload, by_hour: list[int], monday: date) -> Advice:
    """`by_hour` is what each hour of the coming week would need alone."""
    model, rate, slots = coming.model_of(queue), coming.arrivals, planned_slots(queue.capacity)
    in_record = recorded.model_of(queue).reviewers_needed(recorded.arrivals)
    advice = Advice(
        monday=monday,
        timezone=queue.timezone,
        shifts=[],
        traffic_in_record=queue.load.requests_per_hour,
        needed_in_record=in_record,
    )
    for_each_hour = covering(with_new_slots(slots), by_hour)
    if model.replays and rate * HOURS_IN_WEEK > REPLAYED_PER_WEEK:
        return advice.but(shifts=_shifts(for_each_hour))

    needed = model.reviewers_needed(rate)
    staff = enough_staff(model, rate, slots, by_hour) if needed is not None else None
    staff = staff or enough_staff(model, rate, with_new_slots(slots), by_hour) or for_each_hour
    return advice.but(
        shifts=_shifts(staff),
        needed=needed,
        causes=list(_causes(queue, recorded, coming)) if needed != in_record else [],
        share_as_planned=model.share_within(rate, model.rota),
        share_as_advised=model.share_within(rate, rota_of(staff)),
    )


def _shifts(staff: Staff) -> list[AdvisedShift]:
    def is_worked(slot: Slot) -> bool:
        return staff[slot] > 0 or not slot.is_new

    return [
        AdvisedShift(start=slot.start, length=slot.length, planned=slot.planned, advised=staff[slot], new=slot.is_new)
        for slot in sorted(filter(is_worked, staff), key=lambda slot: (slot.start, slot.length))
    ]


def _causes(queue: StaffedQueue, recorded: Workload, coming: Workload) -> Iterator[Cause]:
    """Changes the record's work into next week's, one figure at a time. A cause is one that moves the staff needed."""
    more_arrivals = replace(recorded, arrivals=coming.arrivals)
    slower = replace(more_arrivals, handling_time=coming.handling_time)
    spread_otherwise = replace(slower, spread=coming.spread)
    before, after = recorded.model_of(queue), coming.model_of(queue)
    steps: list[tuple[Figure, float, float, Workload]] = [
        ("arrivals", recorded.arrivals, coming.arrivals, more_arrivals),
        ("handling_time", recorded.handling_time, coming.handling_time, slower),
        ("busiest_hour", max(before.profile), max(after.profile), spread_otherwise),
        ("backlog", recorded.backlog, coming.backlog, coming),
    ]
    so_far = before.reviewers_needed(recorded.arrivals)
    for figure, in_record, next_week, work in steps:
        needed = work.model_of(queue).reviewers_needed(work.arrivals)
        if needed != so_far:
            yield Cause(figure=figure, in_record=in_record, next_week=next_week, needed=needed)
        so_far = needed
