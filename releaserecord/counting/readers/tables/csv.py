"""CSV and TSV. DuckDB reads a regular file; Python reads any other, or says what is wrong with it."""

from collections.abc import Sequence
from contextlib import closing
from itertools import islice

import duckdb

from releaserecord.counting.files import is_utf8
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.reader import Job, Reader
from releaserecord.counting.readers.storing import compression_of, pattern, read_csv, store
from releaserecord.counting.readers.tables.dialect import (
    TAB,
    Dialect,
    dialect_of,
    likely_separators,
    rows_of,
    separator_and_header,
)
from releaserecord.counting.readers.tables.grid import columns_of, last_line_of, load_below, refuse_strays
from releaserecord.counting.readers.tables.header import Header, filled

_MOST_COLUMNS_FOR_DUCKDB = 200


def _read_csv(job: Job) -> Loaded:
    return _read(job, likely_separators(job))


def _read_tsv(job: Job) -> Loaded:
    return _read(job, [TAB])


def _read(job: Job, separators: Sequence[str]) -> Loaded:
    separator, header = separator_and_header(job, separators)
    if _suits_duckdb(job, header):
        loaded = columns_of(job, header, separator)
        if _store_with_duckdb(job, loaded, separator, last_line_of(job, header)):
            refuse_strays(job, loaded)
            return loaded
    dialect = dialect_of(job, separator, header)
    return load_below(job, header, rows_of(job, dialect), separator)


def _suits_duckdb(job: Job, header: Header) -> bool:
    """DuckDB takes its line end from the first that it meets, so the file must start with a one-line header.

    It also skips empty lines, which are requests in a file of one column, and it holds thousands of rows of
    every column at once, where Python keeps only the wanted cells.
    """
    starts_with_header = header.line == 1 and last_line_of(job, header) <= 2 and "\n" not in "".join(header.cells)
    is_narrow = len(header.cells) <= _MOST_COLUMNS_FOR_DUCKDB
    return is_utf8(job.table.encoding) and starts_with_header and filled(header.cells) > 1 and is_narrow


def _store_with_duckdb(job: Job, loaded: Loaded, separator: str, header_lines: int) -> bool:
    """Twenty times as fast as Python. False: DuckDB declined the file, and nothing was stored."""
    width = len(loaded.header)
    texts = {alias: f"c{index}" for alias, index in loaded.found.items()}
    parameters = pattern(job.path), header_lines, separator, compression_of(job)
    loaded.lines = lambda rows: _lines_of(job, separator, header_lines, rows)
    try:
        store(job, loaded, texts, read_csv(width), *parameters, blank=_blank_or_declined(width, separator))
    except (duckdb.InvalidInputException, duckdb.IOException):
        return False
    return True


def _blank_or_declined(width: int, separator: str) -> str:
    """SQL that is true for a blank row, and fails on one whose quotes Python has to judge."""
    cells = [f"c{index}" for index in range(width)]
    text = f"concat({', '.join(cells)})"
    spans_lines = " OR ".join(f"contains({cell}, chr(10))" for cell in cells)
    separators = f"(len(split({text}, chr({ord(separator)}))) - 1)"
    line_ends = f"(len(split({text}, chr(10))) - 1)"
    may_hold_rows = f"CASE WHEN {spans_lines} THEN {separators} = {line_ends} * {width - 1} END"
    # The test of the first cell spares nearly every row the joining of its cells.
    return f"CASE WHEN {may_hold_rows} THEN error('declined') WHEN c0 > ' ~' THEN false ELSE tidy({text}) = '' END"


def _lines_of(job: Job, separator: str, header_lines: int, rows: Sequence[int]) -> list[int]:
    """The lines on which DuckDB's rows start. It numbers them from below the header, and skips empty lines."""
    with closing(rows_of(job, Dialect(separator))) as every_row:
        lines = (line for line, cells in every_row if cells and line > header_lines)
        starts = list(islice(lines, max(rows) + 1))
    return [starts[row] for row in rows]


READER = Reader("csv", _read_csv, suffixes=(".csv", ".tsv"))
"""Finds the separator from the text, as files of either suffix come with any."""
TSV_READER = Reader("tsv", _read_tsv)
