"""A handoff's advice by shift, and the hours of a log that it rests on. All queues and logs are made up."""

from datetime import UTC, date, datetime
from types import SimpleNamespace

import numpy as np
import pytest

from releaserecord.assess.queue.advice import next_monday
from releaserecord.assess.queue.forecast import forecast
from releaserecord.assess.queue.staffing import QueueModel
from releaserecord.counting.queue_log.summary import arrivals_by_hour, logged_work
from releaserecord.record.counted.queue import DAYS, Capacity, Load, Shift, StaffedQueue, WaitTarget
from releaserecord.report.words.rota import advice_text, against_record_text, hours_text

NOW = datetime(2026, 3, 8, 20, tzinfo=UTC)
MONDAY = datetime(2026, 3, 2, tzinfo=UTC).timestamp()
CONSTANT = StaffedQueue(
    owner="Desk",
    wait_target=WaitTarget(within=900.0, share=0.9),
    fallback="Email.",
    load=Load(requests_per_hour=100),
    capacity=Capacity(reviewers=8, handling_time=360.0, measured_on="Made up."),
)


def with_shifts(*shifts, by_hour=None):
    listed = [Shift(days=list(DAYS), start=start, end=end, reviewers=reviewers) for start, end, reviewers in shifts]
    capacity = CONSTANT.capacity.but(reviewers=None, shifts=listed)
    return CONSTANT.but(capacity=capacity, load=CONSTANT.load.but(by_hour=by_hour))


def following(queue, advice):
    """The queue whose bundle lists the advised shifts, as a reader takes them from the table."""
    shifts = []
    for shift in advice.shifts:
        start, end = hours_text(shift).split("–")
        shifts.append(Shift(days=[DAYS[shift.start // 86400]], start=start, end=end, reviewers=shift.advised))
    return QueueModel(queue.but(capacity=queue.capacity.but(reviewers=None, shifts=shifts)))


def log(start, end, gap):
    arrived = np.arange(MONDAY + start, MONDAY + end, gap, dtype=float)
    as_of = datetime.fromtimestamp(MONDAY + end, UTC)
    return SimpleNamespace(arrived=arrived, resolved=arrived, is_abandoned=arrived < 0, as_of=as_of)


def work(timeline, handling=360.0, zone="UTC"):
    return logged_work(timeline, np.full(30, handling), zone)


@pytest.mark.parametrize(("zone", "monday"), [("UTC", date(2026, 3, 9)), ("Asia/Tokyo", date(2026, 3, 16))])
def test_next_week_is_by_the_queues_own_calendar(zone, monday):
    assert next_monday(NOW, zone) == monday


def test_a_queue_that_passed_needs_what_its_record_said():
    advice = forecast(CONSTANT, 50, 50, None, NOW).advice
    assert {(shift.length, shift.advised) for shift in advice.shifts} == {(8 * 3600, 8)}
    assert advice_text(advice) == "The planned shifts are enough."
    assert against_record_text(advice) == "Next week needs 6 reviewers at the busiest time, as in the record."


def test_a_peak_falls_to_the_shift_that_covers_it_and_the_advice_is_enough():
    queue = with_shifts(("00:00", "24:00", 3), ("09:00", "17:00", 1), by_hour=[1] * 9 + [8] * 8 + [1] * 7)
    advice = forecast(queue, 30, 30, None, NOW).advice
    assert {hours_text(shift) for shift in advice.shifts if shift.added} == {"09:00–17:00"}
    assert "on Mon 9 Mar 09:00–17:00" in advice_text(advice)
    model = following(queue, advice)
    assert advice.share_as_planned < 0.9 <= model.share_within(30, model.rota) == advice.share_as_advised


def test_work_that_cannot_wait_for_any_shift_gets_a_new_one():
    queue = with_shifts(("06:00", "22:00", 3))
    advice = forecast(queue, 8, 8, None, NOW).advice
    assert {hours_text(shift) for shift in advice.shifts if shift.new} == {"22:00–06:00"}
    model = following(queue, advice)
    assert model.meets_target(8, model.rota)


def test_only_a_figure_that_moves_the_staff_is_given_as_a_cause():
    slower = work(log(0, 6 * 3600 + 1, 72), handling=720.0).but(backlog=3)
    advice = forecast(CONSTANT, 50, 51, slower, NOW).advice
    assert [cause.figure for cause in advice.causes] == ["handling_time"]
    assert advice.needed == advice.rota.peak == 12
    assert "record needed 6. A review takes 12 min, against 6 min, which makes it 12." in against_record_text(advice)


def test_a_log_too_busy_to_replay_is_staffed_for_each_hour():
    queue = with_shifts(("00:00", "24:00", 3))
    found = forecast(queue, 1, 1, work(log(0, 2 * 3600, 0.25)), NOW)
    assert found.advice.share_as_advised is None
    assert found.advice.rota.peak == max(hour.needed for hour in found.week) > 1440


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu"])
@pytest.mark.parametrize("early", [5, 20, 200, 905])
def test_a_sliver_of_an_hour_does_not_move_its_forecast(early, zone):
    found = forecast(CONSTANT, 150, 150, work(log(3600 - early, 6 * 3600 + early, 24), zone=zone), NOW)
    assert [hour.arrivals for hour in found.week] == pytest.approx([150] * 168)


def test_a_records_week_that_starts_within_an_hour_does_not_halve_that_hour():
    week = log(1800, 1800 + 7 * 86400, 60)
    assert arrivals_by_hour(week, "UTC", SimpleNamespace(is_before_format_3=False)) == pytest.approx([60] * 168, abs=1)
    assert arrivals_by_hour(week, "UTC", SimpleNamespace(is_before_format_3=True)) == [30] + [60] * 167
