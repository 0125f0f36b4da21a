"""Turns a log's times into seconds since the epoch."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from releaserecord.counting.queue_log.cells import Cells, is_gap
from releaserecord.counting.queue_log.date_patterns import PatternFinder
from releaserecord.counting.queue_log.timeline import Timeline
from releaserecord.problems import Refusal
from releaserecord.stats.week import DAY, Floats

_YEAR_FIRST = " *[0-9]{4}[-/][-+0-9/:. T]+(Z|UTC|[A-Za-z]+/[A-Za-z_/]+)? *"
_SPREADSHEET_DAY_OF_EPOCH = 25569
_EARLIEST = DAY
_LATEST = 32_503_680_000  # the year 3000
_UNREAD = -1
"""What SQL gives for a cell that it could not read. It is before `_EARLIEST`."""
_MOST_PATTERNS = 12


class _Unread(NamedTuple):
    """The cells of one column that gave no time."""

    rows: list[int]
    first_text: str


def read_timeline(cells: Cells, as_of: datetime, zone: str, date_format: str | None) -> Timeline:
    """Times with no offset are taken to be in `zone`. Raises Refusal for a date that is unreadable or ambiguous."""
    if as_of.tzinfo is None:
        as_of = as_of.replace(tzinfo=ZoneInfo(zone))
    columns = [cells.text("arrived"), cells.text("started"), cells.text("resolved"), cells.abandoned_at]
    arrived, started, resolved, abandoned_at = _read_columns(cells, columns, zone, date_format)
    rows, is_abandoned = cells.engine.arrays(f"SELECT row, {cells.is_abandoned} FROM {cells.view}")
    return Timeline(as_of, rows, arrived, started, resolved, abandoned_at, is_abandoned)


def _read_columns(cells: Cells, columns: Sequence[str], zone: str, date_format: str | None) -> list[Floats]:
    """Reads every cell, finds a pattern for the first that is left unread, and reads again until none is."""
    cells.engine.all("SET TimeZone = ?", zone)
    finder = PatternFinder(cells, columns, date_format)
    patterns = [finder.declared_pattern] if finder.declared_pattern else []
    while True:
        selected = []
        for column in columns:
            attempts = _by_patterns(column, patterns)
            # A declared pattern may give the same digits another meaning than the standard forms do.
            if not finder.declared_pattern:
                attempts += [*_as_year_first(column, zone), _as_number(cells, column)]
            selected.append(_first_that_reads(column, attempts))
        times = cells.engine.arrays(f"SELECT {', '.join(selected)} FROM {cells.view}", *patterns)
        unread = _first_unread(cells, columns, times)
        if unread is None:
            return [np.round(seconds, 3) for seconds in times]
        pattern = finder.pattern_for(unread.first_text)
        if pattern is None or pattern in patterns or len(patterns) > _MOST_PATTERNS:
            raise _unreadable(cells, unread)
        patterns.append(pattern)


def _first_unread(cells: Cells, columns: Sequence[str], times: Sequence[Floats]) -> _Unread | None:
    for column, seconds in zip(columns, times, strict=True):
        is_unread = (seconds < _EARLIEST) | (seconds >= _LATEST)
        if is_unread.any():
            (every_row,) = cells.engine.arrays(f"SELECT row FROM {cells.view}")
            rows = every_row[is_unread].tolist()
            text = cells.engine.value(f"SELECT {_plainly_spaced(column)} FROM {cells.view} WHERE row = ?", rows[0])
            return _Unread(rows, text)
    return None


def _unreadable(cells: Cells, unread: _Unread) -> Refusal:
    fix = None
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
    attempts = []
    for number, pattern in enumerate(patterns, start=1):
        time = f"try_strptime({_plainly_spaced(column)}, ${number})"
        if pattern.endswith(("Z", "UTC", "GMT")):
            attempts.append(f"epoch({time})")
        else:
            attempts.append(f"epoch({time}::TIMESTAMPTZ)")
    return attempts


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
    return [
        f"CASE WHEN regexp_full_match({text}, '{_YEAR_FIRST}') THEN epoch(try_cast({text} AS TIMESTAMPTZ)) END"
        for text in (column, with_offsets)
    ]


def _as_number(cells: Cells, column: str) -> str:
    """A number's size tells epoch seconds from epoch milliseconds, and both from a spreadsheet's local days."""
    number = f"try_cast({cells.with_decimal_point(column)} AS DOUBLE)"
    local_seconds = f"round(({number} - {_SPREADSHEET_DAY_OF_EPOCH}) * {DAY})::BIGINT"
    return f"""CASE
        WHEN {number} BETWEEN 9e8 AND 1e10 THEN {number}
        WHEN {number} BETWEEN 9e11 AND 1e13 THEN {number} / 1000
        WHEN {number} BETWEEN 26000 AND 80000 THEN epoch(epoch_ms({local_seconds} * 1000)::TIMESTAMPTZ) END"""
