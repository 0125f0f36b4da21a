"""When a clearance ends, if nobody acts."""

from datetime import UTC, date, datetime, timedelta

import pytest

from releaserecord.verification.clearance import ArchiveFacts, Facts, RoleDecision
from releaserecord.verification.ending import next_end

NOW = datetime(2030, 6, 1, 15, tzinfo=UTC)


def approved_until(day):
    return Facts("pass", ["safety"], [RoleDecision("safety", "approve", until=day)], False, ArchiveFacts())


@pytest.mark.parametrize("last_day", [date(2030, 6, 1), date(2030, 6, 20), date(2030, 7, 1)])
def test_a_last_day_from_today_to_thirty_days_ahead_is_found(last_day):
    end = next_end(approved_until(last_day), NOW)
    assert (end.last_day, end.day, end.clearance.status) == (last_day, last_day + timedelta(1), "expired")


@pytest.mark.parametrize("last_day", [None, date(2030, 5, 31), date(2030, 7, 2), date.max])
def test_what_has_ended_or_ends_later_has_no_next_end(last_day):
    assert next_end(approved_until(last_day), NOW) is None
