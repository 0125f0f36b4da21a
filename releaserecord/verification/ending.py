"""When does a clearance end? It asks `clearance_of` about the days to come, and so knows no ground of its own."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from releaserecord.days import DAY, midnights_after
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.verification.clearance import Facts, clearance_of

SOON = timedelta(days=30)
"""How far ahead the end of a clearance is announced."""


@dataclass(frozen=True)
class ClearanceEnd:
    """The first day, in UTC, on which a record is no longer cleared, and how it will stand then."""

    day: date
    clearance: Clearance

    @property
    def last_day(self) -> date:
        """It is cleared until 24:00 UTC on this day."""
        return self.day - DAY


def next_end(facts: Facts, now: datetime, within: timedelta = SOON) -> ClearanceEnd | None:
    """The end that comes if nobody acts. None: it is not cleared now, or its last day is further off than `within`."""
    if not clearance_of(facts, now).cleared:
        return None
    for midnight in midnights_after(now, within.days + 1):
        clearance = clearance_of(facts, midnight)
        if not clearance.cleared:
            return ClearanceEnd(midnight.date(), clearance)
    return None
