from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from world import ANSWERS, CLASSES, DROP, NO_REVIEW, ROWS, E, assessed, edit, figures, logged, refused, run, save

from releaserecord import check


def shifts(*given, **more):
    listed = [dict(zip(("days", "from", "to", "reviewers"), shift, strict=True)) for shift in given]
    return {"queue.capacity.reviewers": DROP, "queue.capacity.shifts": listed, **more}


def queue(changes):
    return check(edit(ANSWERS, changes)).queue


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "pass"),
        ({"queue.capacity.reviewers": 7}, "unproven"),
        ({"queue.capacity.reviewers": 6}, "fail"),
        ({"queue.capacity.reviewers": 0}, "fail"),
        ({"queue.unresolved": 100_000}, "unproven"),
        ({"queue": NO_REVIEW}, "pass"),
        (shifts(("mon-sun", "09:00", "17:00", 24)), "fail"),
        (shifts(("mon-sun", "06:00", "22:00", 8), ("mon-sun", "22:00", "06:00", 8)), "pass"),
        ({"queue.load.by_hour": [1] * 12 + [3] * 12}, "fail"),
    ],
)
def test_status(changes, status):
    assessment = check(edit(ANSWERS, changes))
    assert (assessment.queue.status, assessment.verdict) == (status, status)


@pytest.mark.parametrize("changes", [{}, {"queue.unresolved": 9000}, {"queue.load.by_hour": [1] * 12 + [2] * 12}])
def test_reviewers_needed_is_the_fewest_that_pass(changes):
    needed = queue(changes).reviewers_needed
    assert [queue(changes | {"queue.capacity.reviewers": n}).status == "pass" for n in (needed - 1, needed)] == [
        False,
        True,
    ]


def test_the_traffic_at_which_the_target_breaks():
    breaks = queue({}).model.breaks_at_requests_per_hour
    assert queue({"queue.load.requests_per_hour": breaks}).share_within_target == pytest.approx(0.9)
    assert queue({"queue.capacity.reviewers": 5}).model.backlog_growth_per_hour == pytest.approx(10)


def test_more_staff_cannot_cover_hours_with_no_shift_unless_the_clock_stops():
    office_hours = shifts(
        ("mon-fri", "09:00", "17:00", 12), **{"queue.load.requests_per_hour": 5, "queue.wait_target.within": "4h"}
    )
    found = queue(office_hours)
    assert (found.status, found.reviewers_needed, found.model.worst_hours[0]) == ("fail", None, 4 * 24 + 17)
    assert queue(office_hours | {"queue.wait_target.clock": "staffed"}).status == "pass"


def test_load_sums_the_evaluations_and_the_classes_sent_to_people():
    both = {"evaluations.c": edit(CLASSES, {E + "sent_to_people": ["a"]})["evaluations"]["e"]}
    assert queue(both).escalations_per_hour == pytest.approx(60 + 10 + 19.4)
    assert queue(both | {"queue.load.evaluations": ["c"]}).escalations_per_hour == pytest.approx(29.4)


BERLIN = ZoneInfo("Europe/Berlin")
START = datetime(2026, 3, 13, 9, tzinfo=BERLIN)
MINUTES = [(0, 5, 10), (10, 70, 85), (20, None, None), (30, None, 40), (50, 52, None)]
SPELLINGS = {
    "ISO": lambda time: time.isoformat(),
    "UTC": lambda time: f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.000Z}",
    "offset": lambda time: f"{time.astimezone(ZoneInfo('Asia/Kolkata')):%Y-%m-%d %H:%M:%S %z}",
    "local": lambda time: f"{time:%Y-%m-%d %H:%M}",
    "short zone": lambda time: f"{time:%Y-%m-%d %H:%M:%S %Z}",
    "slashes": lambda time: f"{time:%Y/%m/%d %H:%M:%S}",
    "day first": lambda time: f"{time:%d.%m.%Y %H:%M}",
    "month first": lambda time: f"{time.month}/{time:%d/%Y %I:%M %p}",
    "month name": lambda time: f"{time:%b %d, %Y %I:%M:%S %p}",
    "browser": lambda time: f"{time:%b %d, %Y, %I:%M}\u202f{time:%p}",
    "ticket system": lambda time: f"{time:%d/%b/%y %I:%M %p}",
    "mail": lambda time: f"{time.astimezone(UTC):%a, %d %b %Y %H:%M:%S GMT}",
    "epoch": lambda time: int(time.timestamp()),
    "milliseconds": lambda time: int(time.timestamp() * 1000),
    "serial": lambda time: (time.replace(tzinfo=None) - datetime(1899, 12, 30)) / timedelta(days=1),
}
IN_BERLIN = {"queue.timezone": "Europe/Berlin", "queue.capacity.reviewers": 1}


def log_rows(spell):
    rows = (
        [n, *(None if m is None else spell(START + timedelta(minutes=m)) for m in row)] for n, row in enumerate(MINUTES)
    )
    return [["id", "arrived", "started", "resolved"], *rows]


def observed(folder, log, changes=None, **keys):
    return assessed(folder, edit(ANSWERS, logged(**keys) | IN_BERLIN | (changes or {})), log=log).queue.observed


@pytest.mark.parametrize("spelling", [*SPELLINGS, "xlsx"])
def test_every_date_spelling_gives_one_summary(tmp_path, spelling):
    if spelling == "xlsx":
        book = openpyxl.Workbook()
        for row in log_rows(lambda time: time.replace(tzinfo=None)):
            book.active.append(row)
        book.save(tmp_path / "log.xlsx")
        seen = observed(tmp_path, "", path="log.xlsx", as_of="2026-03-13 10:30")
    else:
        seen = observed(tmp_path, log_rows(SPELLINGS[spelling]), as_of="2026-03-13 10:30")
    assert (seen.since, seen.unresolved, seen.no_start, seen.matured, seen.met) == (START, 2, 1, 5, 3)
    assert (seen.handling, seen.by_hour) == ([300, 900], None)
    assert [(item.seconds, item.at_least) for item in seen.wait] == [(600, False), (4200, True)]


@pytest.mark.parametrize(
    ("date_format", "month"), [("day_first", 3), ("Month first", 2), ("%d/%m/%Y %H:%M", 3), ("DD/MM/YYYY", 3)]
)
def test_date_format_settles_day_and_month(tmp_path, date_format, month):
    assert observed(tmp_path, "arrived,resolved\n02/03/2026 09:00,\n", date_format=date_format).since.month == month


def test_abandoned_and_recent_requests_where_and_handling(tmp_path):
    log = """team,arrived,started,resolved,abandoned,handling
ours,2026-03-20 09:00,,2026-03-20 09:01,yes,
ours,2026-03-20 09:00,,,2026-03-20 09:02,
ours,2026-03-20 09:00,2026-03-20 09:15,2026-03-20 11:00,no,4 min
ours,2026-03-20 11:50,2026-03-20 11:51,2026-03-20 11:59,,00:02:00
theirs,not a date,,,,
"""
    seen = observed(tmp_path, log, where={"team": "ours"})
    assert (seen.requests, seen.left_out, seen.abandoned, seen.unresolved, seen.matured, seen.met) == (4, 1, 2, 0, 3, 1)
    assert seen.handling == [120, 240]


def test_the_staffed_clock_stops_over_the_weekend(tmp_path):
    log = "arrived,started,resolved\n2026-03-13 16:55,2026-03-16 09:05,2026-03-16 09:10\n"
    hours = shifts(("mon-fri", "09:00", "17:00", 1))
    assert observed(tmp_path, log, hours).met == 0
    seen = observed(tmp_path, log, hours | {"queue.wait_target.clock": "staffed"})
    assert (seen.met, seen.wait[0].seconds) == (1, 600)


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


@pytest.mark.parametrize(
    ("date_format", "text"),
    [
        ("YYYYMMDDHHmm", "202603021305"),
        ("DD.MM.YYYY HH.mm", "02.03.2026 13.05"),
        ("M/D/YY h:mm a", "3/2/26 1:05 PM"),
        ("day_first", "02-03-26 13:05"),
    ],
)
def test_a_declared_format_is_followed(tmp_path, date_format, text):
    seen = observed(tmp_path, f"arrived,resolved\n{text},NULL\n", date_format=date_format)
    assert (seen.since, seen.unresolved) == (datetime(2026, 3, 2, 13, 5, tzinfo=BERLIN), 1)


def test_a_review_that_starts_after_the_user_left_is_a_miss(tmp_path):
    assert (
        observed(
            tmp_path, "arrived,abandoned,started,resolved\n2026-03-02 09:00,2026-03-02 09:02,2026-03-02 09:10,\n"
        ).met
        == 0
    )


def test_the_summary_says_how_many_open_requests_a_filter_hides(tmp_path):
    log = "status,arrived,resolved\nsolved,2026-03-20 09:00,2026-03-20 09:05\nnew,2026-03-20 09:00,\n"
    log += "merged,2026-03-20 09:00,2026-03-20 09:01\n"
    said = run("check", save(tmp_path, edit(ANSWERS, logged(where={"status": "solved"})), log=log)).out
    assert "left out 2 requests of the queue's log, 1 still open; only those where status is" in " ".join(said.split())


@pytest.mark.parametrize(("resolved", "status"), [(0, "unproven"), (30, "pass")])
def test_a_filter_that_picks_out_the_open_requests_is_no_evidence(tmp_path, resolved, status):
    done, waiting = ["2026-03-20 09:00", "2026-03-20 09:05"], ["2026-03-20 09:00", ""]
    log = [["team", "arrived", "resolved"], *[["ours", *done]] * 30, *[["", *waiting]] * 10, *[["", *done]] * resolved]
    assert assessed(tmp_path, edit(ANSWERS, logged(where={"team": "ours"})), log=log).queue.status == status


def with_handling(separator, *times):
    rows = [["arrived", "resolved", "handling"], *(["2026-03-20 09:00", "2026-03-20 11:00", time] for time in times)]
    return "\n".join(map(separator.join, rows))


ALL_DAY = shifts(("mon-sun", "00:00", "24:00", 8))


@pytest.mark.parametrize(
    ("log", "changes", "words"),
    [
        (with_handling(";", "300", "2.400"), {}, "units or thousands"),
        (with_handling(",", "300", '"2,400"'), {}, "units or thousands"),
        (with_handling(",", '"7,5"'), {}, "cannot be read"),
        (log_rows(lambda time: f"{time.timestamp() * 1000:.5E}"), {}, "rounded"),
        (log_rows(lambda time: round(SPELLINGS["serial"](time), 2)), {}, "rounded"),
        (log_rows(SPELLINGS["ISO"]), ALL_DAY, "no `timezone`"),
        ("arrived,resolved\n2025-10-26 02:50,2025-10-26 02:05\n", IN_BERLIN, "came twice"),
        (log_rows(SPELLINGS["local"]), shifts(("mon", "9:00", "5:00", 8)), "morning or afternoon"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, log, changes, words):
    (problem,) = refused(tmp_path, edit(ANSWERS, logged(handling_unit="seconds") | changes), log=log)
    assert words in f"{problem.message} {problem.fix}"


def test_the_clear_forms_of_those_are_read(tmp_path):
    assert observed(tmp_path, with_handling(";", "7,5", "2,400"), handling_unit="minutes").handling == [144, 450]
    for spelling, zone in (("ISO", {"queue.timezone": "UTC"}), ("UTC", {})):
        bundle = edit(ANSWERS, logged() | ALL_DAY | zone)
        assert assessed(tmp_path, bundle, log=log_rows(SPELLINGS[spelling])).queue.observed.met == 3
    assert queue(shifts(("mon-sun", "22:00", "6:00", 8), ("mon-sun", "06:00", "02:00", 8))).status == "pass"
