"""How a text table is written: its separator and its quoting. Also gives its rows as Python reads them."""

import csv
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TextIO

import duckdb

from releaserecord.bundle import limits
from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.reader import CellRow, Job
from releaserecord.counting.readers.storing import pattern
from releaserecord.counting.readers.tables.header import TOP_ROWS, Header, filled, find_header

if TYPE_CHECKING:
    from _csv import Reader as Parser

TAB = "\t"
_SEPARATORS = (",", ";", TAB, "|")
_CHARACTERS_TO_SNIFF = 100_000
_QUOTED_NAMES_BETWEEN_SPACES = re.compile(r'^"[^"\n]*"(( "[^"\n]*")+$|\n"[^"\n]*" [^\s,;|])', re.MULTILINE)
"""Several names, or one above a row's name and its value."""


@dataclass(frozen=True)
class Dialect:
    """How cells are told apart."""

    separator: str
    has_quoting: bool = True
    escapes_with_backslash: bool = False
    """As R's `write.table` does, where others double a quote inside a cell."""


def likely_separators(job: Job) -> Sequence[str]:
    """Spaces separate only a header of quoted names, as R's `write.table` writes it."""
    top = "\n".join(_top_lines(job))
    if _QUOTED_NAMES_BETWEEN_SPACES.match(top, top.find('"')):
        return [" "]
    return _SEPARATORS


def separator_and_header(job: Job, separators: Sequence[str]) -> tuple[str, Header]:
    """The separator whose header names most of the wanted columns. The sniffer settles a tie.

    The sniffer does not know which columns are wanted, so a title or decimal commas can mislead it.
    Raises Refusal if the file is empty.
    """
    headers = {}
    for separator in separators:
        header = find_header(_top_rows(job, separator), job.wanted)
        # Any separator fits a file of one column, and only the usual one is sure to have been quoted in it.
        if header is not None and (len(header.cells) > 1 or separator == separators[0]):
            headers[separator] = header
    if not headers:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    best = _best_separator(job, headers)
    return best, headers[best]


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


def _top_rows(job: Job, separator: str) -> Iterator[CellRow]:
    """The rows among which the header is, each with a cell for every column that it reaches."""
    lines = _top_lines(job)
    short_line = _line_above_row_names(job, separator, lines)
    for line, cells in _first_rows(job, Dialect(separator)):
        if line == short_line:
            yield line, ["", *cells]
        elif separator == " " and '"' not in "".join(lines[:line]):
            yield line, [" ".join(cells)]  # the words of a title
        else:
            yield line, cells


def _first_rows(job: Job, dialect: Dialect) -> list[CellRow]:
    with closing(rows_of(job, dialect, strict=False)) as rows:
        return list(islice(rows, TOP_ROWS))


def _line_above_row_names(job: Job, separator: str, lines: list[str]) -> int | None:
    """R's `write.table` starts each row with its name, and gives that column no cell in the header."""
    rows = [row for row in _first_rows(job, Dialect(separator, escapes_with_backslash=True)) if row[1]]
    for index, (line, header) in enumerate(rows):
        below = [cells for _, cells in rows[index + 1 :]]
        is_one_short = {len(cells) for cells in below} == {len(header) + 1}
        # A separator at the end of each row adds a cell too, but an empty one.
        if is_one_short and filled([cells[-1] for cells in below]):
            is_quoted = all(text.startswith('"') for text in lines[line - 1 : line + 1])
            return line if _are_row_names([cells[0] for cells in below], separator, is_quoted) else None
    return None


def _are_row_names(names: Sequence[str], separator: str, is_quoted: bool) -> bool:
    """An unquoted decimal comma also makes each row one cell longer, so a comma needs R's quotes as well."""
    if len(set(names)) < len(names):
        return False
    return is_quoted or (separator == TAB and all(name.isdecimal() for name in names))


def dialect_of(job: Job, separator: str, header: Header) -> Dialect:
    """The usual quoting, unless the rows fit the header only in another way."""
    usual = Dialect(separator)
    if any(text.startswith('"') for text in _top_lines(job)[: header.line]):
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
