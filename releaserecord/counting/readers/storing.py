"""Puts a file's wanted columns into the engine, from SQL or from rows that were read in Python."""

import csv
import glob
from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.engine import progress
from releaserecord.counting.files import is_gzip, open_text
from releaserecord.counting.readers import numbers
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.long_cells import ANSWERS, LONGEST_CELL, shorten, shorten_answer
from releaserecord.counting.readers.reader import CellRow, Job

_DUCKDB_LINE_BYTES = 2_000_000
_MOST_BYTES_IN_A_CHARACTER = 4
_ROWS_BETWEEN_REPORTS = 100_000
# Spooled rows start with two empty cells, so that DuckDB never takes one for a blank line.
_PADDING = ["", ""]


def store(
    job: Job, loaded: Loaded, texts: dict[str, str], source: str, *parameters: object, blank: str = "false"
) -> None:
    """Keeps the rows of the SQL `source`, and sets `loaded.view`.

    `texts` has the SQL for each found alias. Rows for which the SQL `blank` is true are counted and left out.
    Raises Refusal for a number that could be read in two ways.
    """
    numeric = [alias for alias in texts if alias in job.wanted.numeric]
    columns = [f"({blank}) AS blank", *(_cells(job, loaded, alias, text) for alias, text in texts.items())]
    as_text = f"SELECT {', '.join(columns)} FROM {source}"

    def keep(select: str) -> str:
        with job.engine.reporting(f"Reading {job.path.name}"):
            table = job.engine.table(select, *parameters)
        loaded.view = job.engine.view(f"SELECT rowid AS row, * EXCLUDE blank FROM {table} WHERE NOT blank")
        return table

    # Keeping the text of every number is slow, so it is done only for a file that may need it.
    table = None
    if all(numbers.is_usually_plain(loaded, job.table, alias) for alias in numeric):
        table = keep(_with_numbers(as_text, {alias: numbers.plain_number(alias) for alias in numeric}))
    if table is None or _has_unread_numbers(job, loaded, numeric):
        table = keep(as_text)
        read = {alias: numbers.NumberColumn(job.engine, loaded, job.table, alias, alias).number() for alias in numeric}
        loaded.view = job.engine.table(_with_numbers(f"FROM {loaded.view}", read))
    loaded.blank_rows += job.engine.value(f"SELECT count(*) FROM {table} WHERE blank")


def _has_unread_numbers(job: Job, loaded: Loaded, aliases: Sequence[str]) -> bool:
    for alias in aliases:
        if job.engine.all(f"FROM {loaded.view} WHERE {alias} != '' AND {numbers.is_spelled_number(alias)} LIMIT 1"):
            return True
    return False


def _with_numbers(select: str, number_of: dict[str, str]) -> str:
    """A query's rows, with each alias's SQL as `<alias>_number`. Its text stays only where that is no finite number."""
    if not number_of:
        return select
    added = ", ".join(f"{number} AS {alias}_number" for alias, number in number_of.items())
    unread = ", ".join(f"CASE WHEN isfinite({alias}_number) THEN '' ELSE {alias} END AS {alias}" for alias in number_of)
    # Within one SELECT, DuckDB would work each number out a second time for the CASE.
    return f"SELECT * REPLACE ({unread}) FROM (SELECT *, {added} FROM ({select}))"


def _cells(job: Job, loaded: Loaded, alias: str, text: str) -> str:
    """SQL for a column as text."""
    cell = _short_answer(job, text) if alias in ANSWERS else text
    if loaded.separator == ";" and alias not in job.wanted.numeric:
        cell = _whole_with_point(cell)
    return f"coalesce({cell}, '') AS {alias}"


def _whole_with_point(text: str) -> str:
    """SQL that respells `1,0` as `1.0`, which is 1 wherever cells are compared. `1,000` may be a thousand, so stays."""
    is_whole = f"regexp_full_match({text}, ' *[+-]?[0-9]+,(0|00|0000+) *')"
    return f"CASE WHEN {is_whole} THEN replace({text}, ',', '.') ELSE {text} END"


def _short_answer(job: Job, text: str) -> str:
    """SQL for an answer's text, or for its stand-in if it is long."""
    function = f"shorten_{job.engine.name()}"
    job.engine.connection.create_function(function, shorten_answer)
    return f"CASE WHEN strlen({text}) > {LONGEST_CELL} THEN {function}({text}) ELSE {text} END"


def read_csv(width: int, longest_line: int = 0, has_short_rows: bool = False) -> str:
    """SQL that reads a CSV file strictly, as the text columns `c0`, `c1` and so on.

    Its parameters are the path as a `pattern`, the lines to skip, the separator and the compression.
    `longest_line` is in bytes, and matters only if it is more than DuckDB allows by itself.
    """
    columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(width))
    options = "null_padding = true, " if has_short_rows else ""
    if longest_line > _DUCKDB_LINE_BYTES:
        options += f"max_line_size = {longest_line}, buffer_size = {2 * longest_line}, "
    if options:
        options += "parallel = false, "
    return (
        "read_csv(?, skip = ?, delim = ?, compression = ?, auto_detect = false, header = false, quote = '\"', "
        f"escape = '\"', hive_partitioning = false, {options}columns = {{{columns}}})"
    )


def pattern(path: Path) -> str:
    """DuckDB takes every path as a glob. This one matches only the file itself."""
    return glob.escape(str(path.resolve()))


def compression_of(job: Job) -> str:
    """As DuckDB names it. Raises Refusal for a gzip file that is cut or damaged, which DuckDB would count as whole."""
    if not is_gzip(job.path):
        return "uncompressed"
    with open_text(job.path, "latin-1") as file:
        while file.read(1 << 22):
            pass
    return "gzip"


def spool(job: Job, loaded: Loaded, aliases: Sequence[str], rows: Iterable[CellRow]) -> None:
    """Stores rows that have one cell for each alias. `aliases` and `loaded.found` may grow while they are read."""
    lines = array("q")
    longest = first_width = 0
    path = job.engine.scratch / "spool.csv"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for line, cells in rows:
            if not lines:
                first_width = len(cells)
            lines.append(line)
            short = [
                cell if len(cell) <= LONGEST_CELL else _shortened(job, aliases[index], cell)
                for index, cell in enumerate(cells)
            ]
            longest = max(longest, writer.writerow(_PADDING + short))
            if len(lines) % _ROWS_BETWEEN_REPORTS == 0:
                progress.info("Reading %s: %s rows", job.path.name, f"{len(lines):,}")
    loaded.lines = lambda rows: [lines[row] for row in rows]
    texts = {alias: f"c{index}" for index, alias in enumerate(aliases, len(_PADDING)) if alias in loaded.found}
    source = read_csv(len(_PADDING) + len(aliases), longest * _MOST_BYTES_IN_A_CHARACTER, first_width < len(aliases))
    store(job, loaded, texts, source, pattern(path), 0, ",", "none")
    path.unlink()


def _shortened(job: Job, alias: str, cell: str) -> str:
    """A queue log's cells stay whole, as the handoff shows them. So do lists, whose items are read."""
    if not isinstance(job.table, Rows) or alias in job.wanted.lists:
        return cell
    if alias in ANSWERS:
        return shorten_answer(cell)
    return shorten(cell)
