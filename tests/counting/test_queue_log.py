"""Reading a queue's log. All the logs here are made up."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from world import save

from releaserecord.bundle.keys.queue import Log
from releaserecord.bundle.parsing.load import load
from releaserecord.counting.engine import open_engine
from releaserecord.counting.queue_log import read_log
from releaserecord.problems import Refusal
from releaserecord.record.counted.queue import DAYS, Capacity, Load, Observed, ReviewQueue, Shift, WaitTarget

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
PLAN = ReviewQueue(
    owner="Support desk",
    wait_target=WaitTarget(within=900, share=0.9),
    fallback="An email the next working day.",
    timezone="Europe/Berlin",
    load=Load(requests_per_hour=100),
    capacity=Capacity(reviewers=1, measured_on="Made up."),
)


def with_shift(days, start, end):
    shift = Shift(days=list(days), start=start, end=end, reviewers=1)
    return PLAN.but(capacity=Capacity(shifts=[shift], measured_on="Made up."))


def log_rows(spell):
    rows = (
        [n, *(None if m is None else spell(START + timedelta(minutes=m)) for m in row)] for n, row in enumerate(MINUTES)
    )
    return [["id", "arrived", "started", "resolved"], *rows]


def with_handling(separator, *times):
    rows = [["arrived", "resolved", "handling"], *(["2026-03-20 09:00", "2026-03-20 11:00", time] for time in times)]
    return "\n".join(map(separator.join, rows))


@pytest.fixture(scope="module")
def engine():
    with open_engine() as opened:
        yield opened


@pytest.fixture
def read(engine, tmp_path):
    def read(text, plan=PLAN, **keys):
        save(tmp_path, {}, log=text)
        log = load({"path": "log.csv", "as_of": "2026-03-20 12:00", **keys}, Log)
        return read_log(engine, tmp_path / log.path, plan, log)

    return read


@pytest.mark.parametrize("spelling", [*SPELLINGS, "xlsx"])
def test_every_date_spelling_gives_one_summary(read, tmp_path, spelling):
    if spelling == "xlsx":
        book = openpyxl.Workbook()
        for row in log_rows(lambda time: time.replace(tzinfo=None)):
            book.active.append(row)
        book.save(tmp_path / "log.xlsx")
        seen = read("", path="log.xlsx", as_of="2026-03-13 10:30").observed()
    else:
        seen = read(log_rows(SPELLINGS[spelling]), as_of="2026-03-13 10:30").observed()
    assert (seen.since, seen.unresolved, seen.no_start, seen.matured, seen.met) == (START, 2, 1, 5, 3)
    assert (seen.handling, seen.by_hour) == ([300, 900], None)
    assert [(item.seconds, item.at_least) for item in seen.wait] == [(600, False), (4200, True)]


@pytest.mark.parametrize(
    ("date_format", "month"), [("day_first", 3), ("Month first", 2), ("%d/%m/%Y %H:%M", 3), ("DD/MM/YYYY", 3)]
)
def test_date_format_settles_day_and_month(read, date_format, month):
    assert read("arrived,resolved\n02/03/2026 09:00,\n", date_format=date_format).observed().since.month == month


@pytest.mark.parametrize(
    ("date_format", "text"),
    [
        ("YYYYMMDDHHmm", "202603021305"),
        ("DD.MM.YYYY HH.mm", "02.03.2026 13.05"),
        ("M/D/YY h:mm a", "3/2/26 1:05 PM"),
        ("day_first", "02-03-26 13:05"),
    ],
)
def test_a_declared_format_is_followed(read, date_format, text):
    seen = read(f"arrived,resolved\n{text},NULL\n", date_format=date_format).observed()
    assert (seen.since, seen.unresolved) == (datetime(2026, 3, 2, 13, 5, tzinfo=BERLIN), 1)


def test_abandoned_and_recent_requests_where_and_handling(read):
    log = """team,arrived,started,resolved,abandoned,handling
ours,2026-03-20 09:00,,2026-03-20 09:01,yes,
ours,2026-03-20 09:00,,,2026-03-20 09:02,
ours,2026-03-20 09:00,2026-03-20 09:15,2026-03-20 11:00,no,4 min
ours,2026-03-20 11:50,2026-03-20 11:51,2026-03-20 11:59,,00:02:00
theirs,not a date,,,,
"""
    seen = read(log, where={"team": "ours"}).observed()
    assert (seen.requests, seen.left_out, seen.abandoned, seen.unresolved, seen.matured, seen.met) == (4, 1, 2, 0, 3, 1)
    assert seen.handling == [120, 240]


def test_the_staffed_clock_stops_over_the_weekend(read):
    log = "arrived,started,resolved\n2026-03-13 16:55,2026-03-16 09:05,2026-03-16 09:10\n"
    office_hours = with_shift(DAYS[:5], "09:00", "17:00")
    assert read(log, office_hours).observed().met == 0
    seen = read(log, office_hours.but(wait_target=PLAN.wait_target.but(clock="staffed"))).observed()
    assert (seen.met, seen.wait.median.seconds) == (1, 600)


def test_a_review_that_starts_after_the_user_left_is_a_miss(read):
    log = "arrived,abandoned,started,resolved\n2026-03-02 09:00,2026-03-02 09:02,2026-03-02 09:10,\n"
    assert read(log).observed().met == 0


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (with_handling(";", "300", "2.400"), "units or thousands"),
        (with_handling(",", "300", '"2,400"'), "units or thousands"),
        (with_handling(";", "300 s", "2.400 s"), "units or thousands"),
        (with_handling(",", '"1,200 min 5 s"'), "cannot be read"),
        (with_handling(",", '"7,5,1"'), "cannot be read"),
        (log_rows(lambda time: f"{time.timestamp() * 1000:.5E}"), "rounded"),
        (log_rows(lambda time: round(SPELLINGS["serial"](time), 2)), "rounded"),
        (log_rows(lambda time: time.date()), "dates with no time"),
        ("arrived,resolved\n2025-10-26 02:50,2025-10-26 02:05\n", "came twice"),
        ("arrived,resolved\n02/03/2026 09:00,\n", "could be day first or month first"),
        ("arrived,resolved\n13/02/2026 09:00,02/14/2026 09:00\n", "while other dates are day first"),
    ],
)
def test_what_could_be_misread_is_refused(read, log, words):
    with pytest.raises(Refusal) as refusal:
        read(log, handling_unit="seconds")
    (problem,) = refusal.value.problems
    assert words in f"{problem.message} {problem.fix}"


def test_another_value_can_show_that_handling_times_have_decimals(read):
    assert read(with_handling(";", "7,5", "2,400"), handling_unit="minutes").observed().handling == [144, 450]


def test_handling_times_are_read_as_any_other_numbers(read):
    times = with_handling(";", "1.200", "1.500 s", "1 h 5 min")
    seen = read(times, handling_unit="seconds", decimal="comma").observed()
    assert (seen.handling, seen.layout.decimal) == ([1200, 1500, 3900], "comma")
    assert read(with_handling("\t", "7,5", "1,5 h"), handling_unit="minutes").observed().handling == [450, 5400]


def test_only_offsets_from_utc_make_shifts_need_a_zone(read):
    all_day = with_shift(DAYS, "00:00", "24:00").but(timezone="UTC")
    in_utc = read(log_rows(SPELLINGS["UTC"]), all_day)
    in_utc.require_zone()
    with_offsets = read(log_rows(SPELLINGS["ISO"]), all_day)
    with pytest.raises(Refusal, match="no `timezone`"):
        with_offsets.require_zone()
    assert (in_utc.observed().met, with_offsets.observed().met) == (3, 3)


def test_a_summary_equals_its_stored_form_in_an_hour_that_came_twice(read):
    seen = read("arrived,resolved\n2025-10-26T02:30:00+01:00,\n").observed()
    assert Observed.from_json(seen.model_dump_json()) == seen


def test_open_requests_are_oldest_first_with_abandoned_ones_whose_action_may_have_happened(read):
    log = """arrived,started,resolved,abandoned,action,action_state
2026-03-20 11:50,,,,,
2026-03-20 11:00,2026-03-20 11:30,,,refund,Proposed
2026-03-20 10:00,,,yes,refund,
2026-03-20 09:00,,,yes,refund,proposed
2026-03-20 08:00,,2026-03-20 08:05,,refund,attempted
"""
    today = read(log).today()
    assert (today.unresolved, today.actions_logged) == (2, True)
    assert [(request.id, request.age, request.time_to_target, request.state) for request in today.open] == [
        ("line 4", 7200, None, "unknown"),
        ("line 3", 3600, None, "proposed"),
        ("line 2", 600, 300, None),
    ]
