"""A queue's log, from the bundle that names it to the verdict."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from world import ANSWERS, DROP, ROWS, assessed, edit, figures, logged, refused, run, save

from releaserecord import check

START = datetime(2026, 3, 13, 9, tzinfo=ZoneInfo("Europe/Berlin"))
WITH_OFFSETS = [["arrived", "resolved"], [START, START + timedelta(minutes=5)]]


def one_shift(start, end):
    shift = {"days": "mon-sun", "from": start, "to": end, "reviewers": 8}
    return {"queue.capacity.reviewers": DROP, "queue.capacity.shifts": [shift]}


def test_a_log_that_misses_is_at_best_unproven_and_only_its_summary_is_kept(tmp_path):
    stamps = (START - timedelta(hours=hour) for hour in range(24 * 10))
    log = [["id", "arrived", "started", "resolved", "reason"]]
    log += [[f"secret-{t:%j%H}", t, t + timedelta(hours=1), t + timedelta(minutes=67), "secret"] for t in stamps]
    assessment = assessed(tmp_path, edit(ANSWERS, logged() | {"queue.capacity.reviewers": 12}), log=log)
    assert (assessment.queue.status, assessment.queue.model.handling_time) == ("unproven", 420)
    assert assessment.queue.share_within_target > 0.99
    assert assessment.queue.observed.by_hour == [1] * 168
    assert "secret" not in str(assessment.to_json()) and "log.csv" not in str(assessment.to_json())
    assert figures(check(assessment.bundle.to_json())) == figures(assessment)


def test_reviews_count_only_end_to_end(tmp_path):
    rows = "outcome,review\nright,\nwrong,right\nunlabelled,\nescalated,right\nescalated,wrong\nerrored,\n"
    metrics = assessed(tmp_path, ROWS, rows=rows).evaluations["e"].metrics
    assert (metrics["accuracy"].value, metrics["end_to_end_success"].range) == (0.5, (2 / 6, 3 / 6))


def test_the_summary_says_how_many_open_requests_a_filter_hides(tmp_path):
    log = "status,arrived,resolved\nsolved,2026-03-20 09:00,2026-03-20 09:05\nnew,2026-03-20 09:00,\n"
    log += "merged,2026-03-20 09:00,2026-03-20 09:01\n"
    said = run("check", save(tmp_path, edit(ANSWERS, logged(where={"status": "solved"})), log=log)).out
    assert "left out 2 requests of the queue's log, 1 still open; only those where status is" in " ".join(said.split())


def test_shifts_need_a_zone_when_the_log_has_offsets(tmp_path):
    bundle = edit(ANSWERS, logged() | one_shift("00:00", "24:00"))
    (problem,) = refused(tmp_path, bundle, log=WITH_OFFSETS)
    assert "no `timezone`" in problem.message
    assert assessed(tmp_path, edit(bundle, {"queue.timezone": "UTC"})).queue.observed.met == 1


def test_a_shift_that_could_end_morning_or_afternoon_is_the_only_problem(tmp_path):
    (problem,) = refused(tmp_path, edit(ANSWERS, logged() | one_shift("9:00", "5:00")), log=WITH_OFFSETS)
    assert "morning or afternoon" in problem.message
