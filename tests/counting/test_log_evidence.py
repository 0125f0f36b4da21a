"""What a made-up queue log may and may not be taken to show."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from world import ANSWERS, DROP, assessed, edit, logged, refused

from releaserecord.bundle.rules.release import as_of_has_passed

HEADER = "arrived,started,resolved,team\n"
ON_TIME = "2026-03-02 09:00,2026-03-02 09:01,2026-03-02 09:07,ours\n"


def observed(folder, rows, changes=None, **keys):
    return assessed(folder, edit(ANSWERS, logged(**keys) | (changes or {})), log=HEADER + rows).bundle.queue.observed


@pytest.mark.parametrize("zone", ["America/Vancouver", "Africa/Casablanca", "Asia/Kathmandu"])
@pytest.mark.parametrize("spelled", ["2026-12-01 09:00", "1 Dec 2026 9:00 AM", "46357.375", "2026-12-01 09:00:00 {}"])
def test_local_times_are_read_with_the_zones_that_shifts_use(tmp_path, zone, spelled):
    seen = observed(tmp_path, f"{spelled.format(zone)},,,\n", {"queue.timezone": zone}, as_of="2026-12-02 09:00")
    assert seen.since == datetime(2026, 12, 1, 9, tzinfo=ZoneInfo(zone))


def test_late_requests_are_counted_among_those_left_out(tmp_path):
    others = [
        "2026-03-02 09:00,2026-03-02 11:00,2026-03-02 11:07",
        "2026-03-02 09:00,,2026-03-02 11:07",
        "2026-03-02 09:00,2026-03-02 09:01,2026-03-02 11:07",
        "2026-03-02 09:00,,",
        "2026-03-02 09:00,soon,2026-03-02 11:07",
        ",,2026-03-02 11:07",
    ]
    seen = observed(tmp_path, ON_TIME + "".join(f"{row},theirs\n" for row in others), where={"team": "ours"})
    assert (seen.left_out, seen.left_out_late, seen.left_out_open) == (6, 2, 1)


def test_a_handling_time_needs_30_requests(tmp_path):
    unstated = {"queue.capacity.handling_time": DROP}
    assert set(observed(tmp_path, ON_TIME * 30, unstated).handling_times) == {360}
    assert observed(tmp_path, ON_TIME * 29).handling_times == []
    (problem,) = refused(tmp_path, edit(ANSWERS, logged() | unstated), log=HEADER + ON_TIME * 29)
    assert problem.place == ("queue", "capacity", "handling_time")
    assert "29" in problem.fix


def test_a_log_from_the_future_is_refused(tmp_path):
    (problem,) = refused(tmp_path, edit(ANSWERS, logged(as_of="2999-01-01 00:00")), log=HEADER + ON_TIME)
    assert problem.place == ("queue", "log", "as_of")


@pytest.mark.parametrize(("minutes", "zone", "problems"), [(2, "UTC", 0), (60, "UTC", 1), (60, "Asia/Tokyo", 0)])
def test_as_of_is_read_in_the_queues_zone_and_clocks_may_differ_a_little(minutes, zone, problems):
    as_of = datetime.now(UTC).replace(tzinfo=None) + timedelta(minutes=minutes)
    assert len(list(as_of_has_passed(as_of, zone, ("as_of",)))) == problems
