"""Logs whose clocks differ, or whose times are in two columns. All the logs here are made up."""

from datetime import UTC, datetime, time

import openpyxl
import pytest
from world import save

from releaserecord.bundle.keys.queue import Log
from releaserecord.bundle.parsing.load import load
from releaserecord.counting.engine import open_engine
from releaserecord.counting.queue_log import read_log
from releaserecord.problems import Refusal
from releaserecord.record.counted.queue import Capacity, Load, Observed, ReviewQueue, WaitTarget

PLAN = ReviewQueue(
    owner="Support desk",
    wait_target=WaitTarget(within=900, share=0.9),
    fallback="An email.",
    load=Load(requests_per_hour=100),
    capacity=Capacity(reviewers=1, measured_on="Made up."),
)
SHARED_DATE = {"arrived": ["day", "in"], "resolved": ["day", "out"]}


@pytest.fixture
def read(tmp_path):
    def read(rows, **keys):
        save(tmp_path, {}, log=rows)
        log = load({"path": "log.csv", "as_of": "2026-03-20 12:00", **keys}, Log)
        with open_engine() as engine:
            return read_log(engine, tmp_path / log.path, PLAN, log).observed()

    return read


@pytest.mark.parametrize(
    "times",
    [
        "09:00:05,09:00:0{},09:10:00,",
        "09:00:05,,09:00:0{},",
        "09:00:05,09:00:05,09:00:0{},",
        "09:00:05,,,09:00:0{}",
    ],
)
def test_five_seconds_out_of_order_is_no_wait_and_six_is_refused(read, times):
    def log(text):
        cells = [f"2026-03-20 {clock}" if clock else "" for clock in text.split(",")]
        return [["arrived", "started", "resolved", "abandoned"], cells]

    assert read(log(times.format(0))) == read(log(times.format(5)))
    with pytest.raises(Refusal, match="before it"):
        read(log(times.replace("00:05", "00:06").format(0)))


def test_a_time_just_after_the_export_is_the_time_of_the_export(read):
    assert read("arrived,resolved\n2026-03-20 11:00,2026-03-20 12:00:05").wait.median.seconds == 3600
    with pytest.raises(Refusal, match="later than"):
        read("arrived,resolved\n2026-03-20 11:00,2026-03-20 12:00:06")


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-03-13", "09:00", "09:10"],
        ["2026-03-13 00:00:00", "9:00:00", "9:10:00"],
        ["2026-03-13T00:00:00.000Z", "10:00+01:00", "10:10:00+01:00"],
        ["3/13/2026 12:00:00 AM", "9:00 AM", "9:10 AM"],
        ["13.03.2026 00:00", "1899-12-30 09:00:00", "09:10"],
        [46094, 0.375, 0.3819444],
        [1773360000000, "09:00", "09:10"],
        [datetime(2026, 3, 13), time(9), time(9, 10)],
    ],
)
def test_a_date_and_a_time_in_two_columns(read, tmp_path, cells):
    rows, name = [["day", "in", "out"], cells, [*cells[:2], None]], "log.csv"
    if isinstance(cells[0], datetime):
        book, name = openpyxl.Workbook(), "log.xlsx"
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / name)
    seen = read(rows, path=name, columns=SHARED_DATE)
    assert (seen.since, seen.met, seen.unresolved) == (datetime(2026, 3, 13, 9, tzinfo=UTC), 1, 1)
    assert seen.wait.median.seconds == 600
    assert Observed.from_json(seen.model_dump_json()).layout.columns == SHARED_DATE


@pytest.mark.parametrize(
    ("row", "columns", "words"),
    [
        ("2026-03-13,23:50,,00:10", {}, "passes midnight"),
        ("2026-03-13,09:00,2026-03-14,", {"resolved": ["end", "out"]}, "not a date and then a time"),
        ("2026-03-13,09:00,,10:00", {"resolved": ["end", "out"]}, "not a date and then a time"),
        ("2026-03-13,9,,10", {}, "not a date and then a time"),
        ("2026-03-13 08:00:00,09:00,,10:00", {}, "not a date that can be read"),
        ("2026-03-13,09:00,,10:00", {"arrived": ["day", "in", "out"]}, "two different"),
    ],
)
def test_two_columns_that_could_be_misread_are_refused(read, row, columns, words):
    with pytest.raises(Refusal) as caught:
        read(f"day,in,end,out\n{row}\n", columns=SHARED_DATE | columns)
    assert words in repr(caught.value.problems)


def test_a_filter_cannot_hide_a_wait_that_passes_midnight(read):
    rows = "day,in,out,team\n2026-03-13,09:00,09:10,a\n2026-03-13,23:00,01:00,b\n"
    assert read(rows, columns=SHARED_DATE, where={"team": "a"}).left_out_late == 1


@pytest.mark.parametrize("mark", ["n/a", "NaN", "NULL"])
def test_a_mark_for_no_handling_time_is_an_empty_cell(read, mark):
    rows = f"arrived,resolved,handling\n2026-03-13 09:00,2026-03-13 09:10,6 min\n2026-03-13 09:00,,{mark}\n"
    assert read(rows).handling == [360]


def test_a_handoff_refuses_formulas_that_were_never_computed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["arrived", "resolved"])
    book.active.append([datetime(2026, 3, 13, 9), "=A2+0.01"])
    book.save(tmp_path / "log.xlsx")
    log = load({"path": "log.xlsx", "as_of": "2026-03-20 12:00"}, Log)
    with open_engine() as engine, pytest.raises(Refusal, match="formula"):
        read_log(engine, tmp_path / log.path, PLAN, log).today()
