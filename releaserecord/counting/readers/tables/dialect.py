"""How a text table is written: its separator and its quoting. Also gives its rows as Python reads them."""

import csv
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, TextIO

import duckdb

from releaserecord.bundle import limits
from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.reader import CellRow, Job
from releaserecord.counting.readers.storing import pattern
from releaserecord.counting.readers.tables.grid import TOP_ROWS, Header, filled, find_header

if TYPE_CHECKING:
    from _csv import Reader as Parser

TAB = "\t"
_SEPARATORS = (",", ";", TAB, "|")
_CHARACTERS_TO_SNIFF = 100_000
_QUOTED_NAMES_BETWEEN_SPACES = re.compile(r'"[^"]*"( "[^"]*")+')


@dataclass(frozen=True)
class Dialect:
    """How cells are told apart."""

    separator: str
    has_quoting: bool = True
    escapes_with_backslash: bool = False
    """As R's `write.table` does, where others double a quote inside a cell."""


def likely_separators(job: Job) -> Sequence[str]:
    """Spaces separate only a header of quoted names, as R's `write.table` writes it."""
    if _QUOTED_NAMES_BETWEEN_SPACES.fullmatch(_top_lines(job)[0]):
        return [" "]
    return _SEPARATORS


def separator_and_header(job: Job, separators: Sequence[str]) -> tuple[str, Header]:
    """The separator whose header names most of the wanted columns. The sniffer settles a tie.

    The sniffer does not know which columns are wanted, so a title or decimal commas can mislead it.
    Raises Refusal if the file is empty.
    """
    headers = {}
    for separator in separators:
        with closing(rows_of(job, Dialect(separator), strict=False)) as rows:
            header = find_header(rows, job.wanted)
        # Any separator fits a file of one column, and only the usual one is sure to have been quoted in it.
        if header is not None and (len(header.cells) > 1 or separator == separators[0]):
            headers[separator] = header
    if not headers:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    best = _best_separator(job, headers)
    return best, _with_row_names(job, best, headers[best])


def _best_separator(job: Job, headers: dict[str, Header]) -> str:
    fits = {separator: (header.matches, filled(header.cells) > 1) for separator, header in headers.items()}
    tied = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if len(tied) > 1:
        sniffed = _sniff_separator(job)
        if sniffed in tied:
            return sniffed
    return tied[0]


def _top_lines(job: Job) -> list[str]:
    with open_text(job.path, job.table.encoding) as file:
        return file.read(_CHARACTERS_TO_SNIFF).split("\n")[:TOP_ROWS]


def _sniff_separator(job: Job) -> str:
    """Only the separator is taken from the sniffer: it explains an unclosed quote away as a file with no quoting."""
    sample = job.engine.scratch / "sample.csv"
    sample.write_text("\n".join(_top_lines(job)), encoding="utf-8", errors="replace")
    sniff = "SELECT Delimiter FROM sniff_csv(?, all_varchar = true, null_padding = true)"
    try:
        return str(job.engine.value(sniff, pattern(sample)))
    except duckdb.InvalidInputException:
        return ","


def _with_row_names(job: Job, separator: str, header: Header) -> Header:
    """R's `write.table` starts each row with its name, and gives that column no cell in the header."""
    with closing(rows_of(job, Dialect(separator, escapes_with_backslash=True), strict=False)) as rows:
        below = [cells for line, cells in islice(rows, TOP_ROWS) if cells and line > header.line]
    is_one_short = {len(cells) for cells in below} == {len(header.cells) + 1}
    # A separator at the end of each row adds a cell too, but an empty one.
    if is_one_short and filled([cells[-1] for cells in below]) and _are_row_names(job, separator, below):
        return replace(header, cells=["", *header.cells])
    return header


def _are_row_names(job: Job, separator: str, rows: Sequence[Sequence[str]]) -> bool:
    """An unquoted decimal comma also makes each row one cell longer, so a comma needs R's quotes as well."""
    names = [cells[0] for cells in rows]
    if len(set(names)) < len(names):
        return False
    if all(line.startswith('"') for line in _top_lines(job)[:2]):
        return True
    return separator == TAB and all(name.isdecimal() for name in names)


def dialect_of(job: Job, separator: str, header: Header) -> Dialect:
    """The usual quoting, unless the rows fit the header only in another way."""
    usual = Dialect(separator)
    if _top_lines(job)[0].startswith('"'):
        other = Dialect(separator, escapes_with_backslash=True)
    elif separator == TAB:
        other = Dialect(separator, has_quoting=False)
    else:
        return usual
    if not _fits(job, usual, header) and _fits(job, other, header):
        return other
    return usual


def _fits(job: Job, dialect: Dialect, header: Header) -> bool:
    named_width = max(index for index, name in enumerate(header.cells, 1) if name.strip())
    with open_text(job.path, job.table.encoding) as file:
        try:
            for cells in islice(_parser(job, file, dialect, strict=True), header.line, None):
                if filled(cells) and (len(cells) < named_width or filled(cells[len(header.cells) :])):
                    return False
        except csv.Error:
            return False
    return True


def rows_of(job: Job, dialect: Dialect, strict: bool = True) -> Generator[CellRow]:
    """Every row, with the line that it starts on. If `strict`, raises Refusal for a stray quote."""
    with open_text(job.path, job.table.encoding) as file:
        reader = _parser(job, file, dialect, strict)
        line = 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and _holds_rows(cells, dialect.separator):
                    message = f"a quote on line {line} takes in the rows down to line {reader.line_num}"
                    raise refusal("bad-table", job.path, message, "save the file as CSV, with its quotes escaped", line)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            message = f"the row that starts on line {line} has a quote that is not closed, or text after one"
            raise refusal("bad-table", job.path, message, line=line) from None


def _parser(job: Job, file: TextIO, dialect: Dialect, strict: bool) -> "Parser":
    csv.field_size_limit(limits.MEMBER_BYTES)
    lines = _lines(job, file)
    if dialect.escapes_with_backslash:
        # R leaves other backslashes as they are, so the reader's own `escapechar` would drop them.
        lines = (line.replace('\\"', '""') for line in lines)
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.has_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )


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
