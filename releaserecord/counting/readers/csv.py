"""CSV and TSV. DuckDB reads a regular file; Python reads any other, or says what is wrong with it."""

import csv
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import TextIO

import duckdb

from releaserecord.bundle import limits
from releaserecord.counting.files import is_gzip, is_utf8, open_text, refusal
from releaserecord.counting.readers.cells import columns_of, load_below
from releaserecord.counting.readers.header import TOP_ROWS, Header, filled, find_header
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.reader import CellRow, Job, Reader
from releaserecord.counting.readers.storing import pattern, read_csv, store
from releaserecord.counting.readers.totals import refuse_strays

_SEPARATORS = (",", ";", "\t", "|")
_DECIMAL_COMMA_SEPARATOR = ";"
_CHARACTERS_TO_SNIFF = 100_000


def _read(job: Job) -> Loaded:
    separator, header = _separator_and_header(job)
    decimal_comma = separator == _DECIMAL_COMMA_SEPARATOR
    if _suits_duckdb(job, header):
        loaded = columns_of(job, header, decimal_comma)
        if _store_with_duckdb(job, loaded, separator):
            refuse_strays(job, loaded)
            return loaded
    return load_below(job, header, _rows(job, separator), decimal_comma)


def _separator_and_header(job: Job) -> tuple[str, Header]:
    """The sniffed separator stands, unless another gives a header that names more of the wanted columns.

    The sniffer does not know which columns are wanted, so a title or decimal commas can mislead it.
    """
    headers = {}
    for separator in dict.fromkeys([_sniff_separator(job), *_SEPARATORS]):
        with closing(_rows(job, separator, strict=False)) as rows:
            header = find_header(rows, job.wanted)
        if header is None:
            continue
        # Any separator fits a file of one column, and only a comma is sure to have been quoted in it.
        if len(header.cells) > 1 or separator == ",":
            headers[separator] = header
    if not headers:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    best = max(headers, key=lambda separator: (headers[separator].matches, filled(headers[separator].cells) > 1))
    return best, headers[best]


def _sniff_separator(job: Job) -> str:
    """Only the separator is taken from the sniffer: it explains an unclosed quote away as a file with no quoting."""
    with open_text(job.path, job.table.encoding) as file:
        top = file.read(_CHARACTERS_TO_SNIFF).split("\n")[:TOP_ROWS]
    sample = job.engine.scratch / "sample.csv"
    sample.write_text("\n".join(top), encoding="utf-8", errors="replace")
    sniff = "SELECT Delimiter FROM sniff_csv(?, all_varchar = true, null_padding = true)"
    try:
        return str(job.engine.value(sniff, pattern(sample)))
    except duckdb.InvalidInputException:
        return ","


def _suits_duckdb(job: Job, header: Header) -> bool:
    """DuckDB takes its line end from the first that it meets, so the file must start with a one-line header.

    It also skips empty lines, which are requests in a file of one column.
    """
    starts_with_header = header.line == 1 and "\n" not in "".join(header.cells)
    return is_utf8(job.table.encoding) and starts_with_header and filled(header.cells) > 1


def _store_with_duckdb(job: Job, loaded: Loaded, separator: str) -> bool:
    """Twenty times as fast as Python. False: DuckDB declined the file, and nothing was stored."""
    compression = "none"
    if is_gzip(job.path):
        compression = "gzip"
        _check_gzip(job)
    width = len(loaded.header)
    texts = {alias: f"c{index}" for alias, index in loaded.found.items()}
    parameters = pattern(job.path), 1, separator, compression
    try:
        store(job, loaded, texts, read_csv(width), *parameters, blank=_blank_or_declined(width, separator))
    except (duckdb.InvalidInputException, duckdb.IOException):
        return False
    loaded.lines = lambda rows: _lines_of(job, separator, rows)
    return True


def _blank_or_declined(width: int, separator: str) -> str:
    """SQL that is true for a blank row, and fails on one that `_holds_rows` has to judge."""
    cells = [f"c{index}" for index in range(width)]
    text = f"concat({', '.join(cells)})"
    spans_lines = " OR ".join(f"contains({cell}, chr(10))" for cell in cells)
    separators = f"(len(split({text}, chr({ord(separator)}))) - 1)"
    line_ends = f"(len(split({text}, chr(10))) - 1)"
    may_hold_rows = f"CASE WHEN {spans_lines} THEN {separators} = {line_ends} * {width - 1} END"
    # The test of the first cell spares nearly every row the joining of its cells.
    return f"CASE WHEN {may_hold_rows} THEN error('declined') WHEN c0 > ' ~' THEN false ELSE tidy({text}) = '' END"


def _check_gzip(job: Job) -> None:
    """DuckDB does not check a gzip file's end or checksum, and would count a cut one as whole."""
    with open_text(job.path, "latin-1") as file:
        while file.read(1 << 22):
            pass


def _lines_of(job: Job, separator: str, rows: Sequence[int]) -> list[int]:
    """The lines on which DuckDB's rows start. It numbers them from below the header, and skips empty lines."""
    with closing(_rows(job, separator)) as every_row:
        lines = (line for line, cells in every_row if cells and line > 1)
        starts = list(islice(lines, max(rows) + 1))
    return [starts[row] for row in rows]


def _rows(job: Job, separator: str, strict: bool = True) -> Generator[CellRow]:
    """Every row, with the line that it starts on. If `strict`, raises Refusal for a stray quote."""
    csv.field_size_limit(limits.MEMBER_BYTES)
    with open_text(job.path, job.table.encoding) as file:
        reader = csv.reader(_lines(job, file), delimiter=separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and _holds_rows(cells, separator):
                    message = f"a quote on line {line} takes in the rows down to line {reader.line_num}"
                    raise refusal("bad-table", job.path, message, "save the file as CSV, with its quotes escaped", line)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            message = f"the row that starts on line {line} has a quote that is not closed, or text after one"
            raise refusal("bad-table", job.path, message, line=line) from None


def _lines(job: Job, file: TextIO) -> Iterator[str]:
    while line := file.readline(limits.MEMBER_BYTES + 1):
        if len(line) > limits.MEMBER_BYTES:
            raise refusal("over-limit", job.path, "a line is over the limit of 256 MB")
        # The strict reader would take spaces after a line's last quote for stray text.
        if line.endswith(" \n") and line.rstrip().endswith('"'):
            line = line.rstrip(" \n") + "\n"
        yield line


def _holds_rows(cells: Sequence[str], separator: str) -> bool:
    """Where a program writes with no quoting, two stray quotes make one cell of the rows between them."""
    text = "".join(cells)
    line_ends = text.count("\n")
    separators = text.count(separator)
    if separators == 0 or separators != line_ends * (len(cells) - 1):
        return False
    may_be_prose = line_ends < 2 or re.search(re.escape(separator) + r"\s", text)
    return separator == "\t" or not may_be_prose


READER = Reader("csv", _read, suffixes=(".csv", ".tsv"))
