"""Turns a log's times into seconds since the epoch."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from releaserecord.bundle.parsing.times import zone_named
from releaserecord.counting.queue_log.cells import Cells, advice_if_a_marker
from releaserecord.counting.queue_log.date_patterns import PatternFinder
from releaserecord.counting.queue_log.timeline import Timeline, from_local, with_clocks_agreed
from releaserecord.counting.queue_log.two_columns import is_gap
from releaserecord.counting.readers.numbers import ungrouped_number
from releaserecord.problems import Refusal
from releaserecord.stats.week import DAY, Floats

_YEAR_FIRST = " *[0-9]{4}[-/][-+0-9/:. T]+(Z|UTC)? *"
_ZONE_NAME = " ([A-Za-z]+/[A-Za-z_/]+) *$"
_ENDS_WITH_OFFSET = r"(?i):[0-9.]+[\s\pZ]*([AP]M[\s\pZ]*)?([-+][0-9:]+|Z|[A-Z]{3,5})[\s\pZ]*$"
_SPREADSHEET_DAY_OF_EPOCH = 25569
_EARLIEST = DAY
_LATEST = 32_503_680_000  # the year 3000
_UNREAD = -1
"""What SQL gives for a cell that it could not read. It is before `_EARLIEST`."""
_MOST_PATTERNS = 12


class _Spelling:
    """How a log writes its times."""

    def __init__(self, zone: str, declared_pattern: str | None) -> None:
        self.zone = zone
        self.declared_pattern = declared_pattern
        self.patterns = [declared_pattern] if declared_pattern else []


class _Unread(NamedTuple):
    """The cells of one column that gave no time."""

    rows: list[int]
    first_text: str


class Timelines(NamedTuple):
    """The times of the rows that `where` keeps, and of those that it leaves out."""

    kept: Timeline
    left_out: Timeline
    """Only those whose times can all be read."""


def read_timelines(cells: Cells, as_of: datetime, zone: str, date_format: str | None) -> Timelines:
    """Times with no offset are taken to be in `zone`.

    Raises Refusal for a date that is unreadable or ambiguous, in a row that is kept.
    """
    if as_of.tzinfo is None:
        as_of = as_of.replace(tzinfo=ZoneInfo(zone))
    cells.engine.all("SET TimeZone = 'UTC'")
    finder = PatternFinder(cells, _columns(cells), date_format)
    spelling = _Spelling(zone, finder.declared_pattern)
    times = _read_all(cells, spelling, finder)
    others = cells.others()
    return Timelines(_timeline(cells, as_of, times), _timeline(others, as_of, _read_leniently(others, spelling)))


def _columns(cells: Cells) -> list[str]:
    return [cells.text("arrived"), cells.text("started"), cells.text("resolved"), cells.abandoned_at]


def _timeline(cells: Cells, as_of: datetime, times: Sequence[Floats]) -> Timeline:
    rows, is_abandoned = cells.engine.arrays(f"SELECT row, {cells.is_abandoned} FROM {cells.view}")
    is_read = ~np.any([seconds == _UNREAD for seconds in times], axis=0)
    arrived, started, resolved, abandoned_at = (np.round(seconds[is_read], 3) for seconds in times)
    timeline = Timeline(as_of, rows[is_read], arrived, started, resolved, abandoned_at, is_abandoned[is_read])
    return with_clocks_agreed(timeline)


def _read_all(cells: Cells, spelling: _Spelling, finder: PatternFinder) -> list[Floats]:
    """Reads every cell, adds a pattern to `spelling` for the first that is left unread, and reads again."""
    while True:
        times = _read(cells, spelling)
        unread = _first_unread(cells, times)
        if unread is None:
            return times
        pattern = finder.pattern_for(unread.first_text)
        if pattern is None or pattern in spelling.patterns or len(spelling.patterns) > _MOST_PATTERNS:
            raise _unreadable(cells, unread)
        spelling.patterns.append(pattern)


def _read_leniently(cells: Cells, spelling: _Spelling) -> list[Floats]:
    """Refuses nothing. A missing arrival counts as unread, as no wait can be measured without one."""
    arrived, *later = _read(cells, spelling)
    return [np.nan_to_num(arrived, nan=_UNREAD), *later]


def _read(cells: Cells, spelling: _Spelling) -> list[Floats]:
    """The epoch seconds in each column, with `_UNREAD` for a cell that `spelling` does not cover."""
    times = []
    for column in _columns(cells):
        attempts = _by_patterns(column, spelling.patterns)
        # A declared pattern may give the same digits another meaning than the standard forms do.
        if not spelling.declared_pattern:
            attempts += [*_as_year_first(column, spelling.zone), _as_number(column)]
        sql = f"SELECT {_first_that_reads(column, attempts)}, {_zone_of(column, spelling)} FROM {cells.view}"
        seconds, zones = cells.engine.arrays(sql, *spelling.patterns)
        times.append(_in_their_zones(seconds, zones, spelling.zone))
    return times


def _zone_of(column: str, spelling: _Spelling) -> str:
    """SQL for the zone that a cell's seconds are in: UTC if it gave its offset, and empty if it gives no zone."""
    if spelling.declared_pattern:
        has_offset = "%z" in spelling.declared_pattern or spelling.declared_pattern.endswith(("Z", "UTC", "GMT"))
        return "'UTC'" if has_offset else "''"
    return f"""CASE
        WHEN {column} = '' OR {ungrouped_number(column)} >= 9e8 THEN 'UTC'
        WHEN regexp_matches({column}, '{_ENDS_WITH_OFFSET}') THEN 'UTC'
        ELSE regexp_extract({column}, '{_ZONE_NAME}', 1) END"""


def _in_their_zones(seconds: Floats, zones: NDArray[np.object_], default_zone: str) -> Floats:
    times = np.where((seconds < _EARLIEST) | (seconds >= _LATEST), _UNREAD, seconds)
    for name in set(zones) - {"UTC"}:
        is_local = (zones == name) & (times >= _EARLIEST)
        zone = zone_named(name) if name else default_zone
        times[is_local] = from_local(times[is_local], zone) if zone else _UNREAD
    return times


def _first_unread(cells: Cells, times: Sequence[Floats]) -> _Unread | None:
    for column, seconds in zip(_columns(cells), times, strict=True):
        is_unread = seconds == _UNREAD
        if is_unread.any():
            (every_row,) = cells.engine.arrays(f"SELECT row FROM {cells.view}")
            rows = every_row[is_unread].tolist()
            text = cells.engine.value(f"SELECT {_plainly_spaced(column)} FROM {cells.view} WHERE row = ?", rows[0])
            return _Unread(rows, text)
    return None


def _unreadable(cells: Cells, unread: _Unread) -> Refusal:
    fix = advice_if_a_marker(unread.first_text)
    if re.search(r"[0-9M] [A-Z]{3,5}$", unread.first_text):
        fix = "a zone's short name is read only if it is that of `queue.timezone`; or write an offset"
    message = f"`{unread.first_text[:60]}` is not a date that can be read"
    return Refusal(cells.loaded.problem("bad-date", message, unread.rows, len(unread.rows), fix))


def _first_that_reads(column: str, attempts: Sequence[str]) -> str:
    """SQL for a cell's seconds. Each attempt is SQL that gives NULL where it cannot read the cell."""
    otherwise = f"CASE WHEN {is_gap(column)} THEN 'nan'::DOUBLE ELSE {_UNREAD} END"
    return f"CASE WHEN {column} = '' THEN 'nan'::DOUBLE ELSE coalesce({', '.join(attempts)}, {otherwise}) END"


def _by_patterns(column: str, patterns: Sequence[str]) -> list[str]:
    """The patterns are the query's parameters, in this order."""
    return [f"epoch(try_strptime({_plainly_spaced(column)}, ${number}))" for number in range(1, len(patterns) + 1)]


def _plainly_spaced(column: str) -> str:
    """Browsers and macOS put a narrow no-break space before AM and PM."""
    return f"tidy(replace(replace({column}, chr(8239), ' '), chr(160), ' '))"


def _as_year_first(column: str, zone: str) -> list[str]:
    """DuckDB would take BST for Bangladesh, so only the short names of the queue's own zone are read."""
    with_offsets = column
    for month in (1, 7):
        local = datetime(2025, month, 15, tzinfo=ZoneInfo(zone))
        if f"{local:%Z}".isalpha():
            with_offsets = f"replace({with_offsets}, ' {local:%Z}', '{local:%z}')"
    without_zone_name = f"regexp_replace({with_offsets}, '{_ZONE_NAME}', '')"
    return [
        f"CASE WHEN regexp_full_match({text}, '{_YEAR_FIRST}') THEN epoch(try_cast({text} AS TIMESTAMPTZ)) END"
        for text in (column, without_zone_name)
    ]


def _as_number(column: str) -> str:
    """A number's size tells epoch seconds from epoch milliseconds, and both from a spreadsheet's local days."""
    number = ungrouped_number(column)
    local_seconds = f"round(({number} - {_SPREADSHEET_DAY_OF_EPOCH}) * {DAY})::BIGINT"
    return f"""CASE
        WHEN {number} BETWEEN 9e8 AND 1e10 THEN {number}
        WHEN {number} BETWEEN 9e11 AND 1e13 THEN {number} / 1000
        WHEN {number} BETWEEN 26000 AND 80000 THEN {local_seconds} END"""
