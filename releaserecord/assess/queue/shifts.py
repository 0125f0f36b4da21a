"""How many reviewers to put on each shift. Every rota is tried on the model that judges the record's queue."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from releaserecord.assess.queue.staffing import QueueModel
from releaserecord.record.counted.queue import Capacity, Stint
from releaserecord.stats.binomial import fewest
from releaserecord.stats.week import DAY, HOUR, WEEK, Rota

_BLOCK = 8 * HOUR
_BLOCK_STARTS = [day * DAY + hour * HOUR for day in range(7) for hour in (6, 14, 22)]
_MOST_TIMES_THE_PEAK = 100
_Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Slot:
    """One shift on one day, from `start` seconds after Monday 00:00, and the reviewers whom the bundle puts on it."""

    start: int
    length: int
    planned: int
    is_new: bool = False

    @property
    def minutes(self) -> _Counts:
        """Those of the week that it covers. Sunday night runs into Monday."""
        return np.arange(self.start // 60, (self.start + self.length) // 60) % (WEEK // 60)


Staff = dict[Slot, int]


def rota_of(staff: Staff) -> Rota:
    """The reviewers at work through the week."""
    return Rota.from_shifts(Stint(slot.start, slot.length, reviewers) for slot, reviewers in staff.items())


def planned_slots(capacity: Capacity) -> list[Slot]:
    """The bundle's own shifts, or else three of eight hours a day. Those with the same hours are one."""
    if not capacity.shifts:
        return [Slot(start, _BLOCK, capacity.reviewers or 0) for start in _BLOCK_STARTS]
    reviewers: Counter[tuple[int, int]] = Counter()
    for stint in capacity.stints:
        reviewers[stint.start, stint.length] += stint.reviewers
    return [Slot(start, length, planned) for (start, length), planned in reviewers.items() if length]


def with_new_slots(slots: list[Slot]) -> list[Slot]:
    """These, and each shift of eight hours that would cover a time which they do not."""
    is_covered = _at_work(dict.fromkeys(slots, 1)) > 0
    blocks = [Slot(start, _BLOCK, 0, is_new=True) for start in _BLOCK_STARTS]
    return slots + [block for block in blocks if not is_covered[block.minutes].all()]


def enough_staff(model: QueueModel, rate: float, slots: list[Slot], by_hour: list[int]) -> Staff | None:
    """The planned staff, and as few more as were found to meet the target and clear the backlog. None: no number does.

    `by_hour` is what each hour would need alone. It says where to add reviewers, and the model says how many.
    """
    peak = max(1, *by_hour)

    def staff_for(busiest: int) -> Staff:
        return covering(slots, [math.ceil(needed * busiest / peak) for needed in by_hour])

    def clears_the_work(busiest: int) -> bool:
        rota = rota_of(staff_for(busiest))
        return (rate == 0 or model.keeps_up(rate, rota)) and model.clears_backlog(rate, rota)

    def meets_target(busiest: int) -> bool:
        return model.meets_target(rate, rota_of(staff_for(busiest)))

    if clears_the_work(0) and meets_target(0):
        return staff_for(0)
    # Arithmetic gives a floor, which saves replays.
    most = _MOST_TIMES_THE_PEAK * peak
    floor = fewest(clears_the_work, most)
    if floor is None:
        return None
    extra = fewest(lambda extra: meets_target(floor - 1 + extra), most)
    return None if extra is None else staff_for(floor - 1 + extra)


def covering(slots: list[Slot], by_hour: list[int]) -> Staff:
    """Staff for the slots, never fewer than planned, that give each hour this many as far as the slots reach."""
    wanted = np.repeat(by_hour, 60)
    staff = {slot: max(slot.planned, int(wanted[slot.minutes].max())) for slot in slots}
    at_work = _at_work(staff)
    # Where shifts overlap, that is too many. The new and the long give way first, so a peak falls to a short shift.
    for slot in sorted(slots, key=lambda slot: (slot.is_new, slot.length), reverse=True):
        minutes = slot.minutes
        spare = min(staff[slot] - slot.planned, int((at_work - wanted)[minutes].min()))
        staff[slot] -= spare
        at_work[minutes] -= spare
    return staff


def _at_work(staff: Staff) -> _Counts:
    """The reviewers in each minute of the week."""
    at_work = np.zeros(WEEK // 60, dtype=np.int64)
    for slot, reviewers in staff.items():
        at_work[slot.minutes] += reviewers
    return at_work
