"""CSV, TSV and xlsx: a grid of cells with a header somewhere near the top."""

import csv
import re
import zipfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from releaserecord.bundle import limits
from releaserecord.bundle.rows import Table
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import is_gzip, is_utf8, open_text, refusal
from releaserecord.evidence.loaded import Loaded, Wanted, header_key, match, pattern, read_csv, spool, store
from releaserecord.evidence.strays import refuse_strays
from releaserecord.problems import quoted, suggest

Row = tuple[int, list[str]]
SEPARATORS = ",;\t|"
_TOP = 40


@dataclass(frozen=True)
class Header:
    matches: int
    line: int
    cells: list[str]
    index: int
    titles: int


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header(top: Sequence[Row], wanted: Wanted) -> Header | None:
    """The first row that names most of the wanted columns; with none named, the first that is about as full as any."""
    keys = {header_key(name) for name in wanted.columns.values()}
    fullest = max((_filled(cells) for _, cells in top), default=0)
    scores = [(len(keys.intersection(map(header_key, cells))), 3 * _filled(cells) > 2 * fullest) for _, cells in top]
    if not fullest:
        return None
    index = scores.index(max(scores))
    # Two exports pasted together, the second with more columns: the first must not pass for a title.
    names = [{header_key(cell) for cell in cells} - {""} for _, cells in top[: index + 1]]
    index = next((i for i, found in enumerate(names) if len(found) > 1 and scores[i][0] and found <= names[-1]), index)
    return Header(scores[index][0], *top[index], index, sum(bool(_filled(cells)) for _, cells in top[:index]))


def _begin(path: Path, header: Header | None, wanted: Wanted) -> tuple[Loaded, Header]:
    if header is None:
        raise refusal("no-rows", path, f"{path.name} is empty")
    if any("\0" in cell for cell in header.cells):
        raise refusal("bad-encoding", path, f"{path.name} is not UTF-8 text; it may be UTF-16")
    found = match(path, header.cells, wanted, header.line)
    loaded = Loaded(path, [cell.strip() for cell in header.cells], found, title_rows=header.titles)
    # The first column is always kept, as that is where a spreadsheet's total row gives itself away.
    first = next(index for index, cell in enumerate(header.cells) if cell.strip())
    if first not in found.values():
        found["leftmost"] = first
    return loaded, header


def _body(loaded: Loaded, rows: Iterable[Row]) -> Iterator[Row]:
    width = len(loaded.header)
    named = max(index for index, name in enumerate(loaded.header) if name) + 1
    indices, waiting = list(loaded.found.values()), []
    for line, cells in rows:
        if not "".join(cells).strip():
            if _filled(loaded.header) == 1:
                waiting.append(line)  # in one column, an empty row between filled ones is a request with an empty cell
            else:
                loaded.blank_rows += bool(cells)
            continue
        if len(cells) < named or _filled(cells[width:]):
            message = f"line {line} has {len(cells)} cells, but the header has {named}"
            raise refusal("bad-table", loaded.path, message, "quote cells that hold the separator; remove notes", line)
        yield from ((empty, [""] * len(indices)) for empty in waiting)
        waiting.clear()
        yield line, [cells[index] for index in indices]
    loaded.blank_rows += len(waiting)


def _holds_rows(cells: Sequence[str], separator: str) -> bool:
    """Where a program writes with no quoting, two stray quotes make one cell of the rows between them."""
    text = "".join(cells)
    breaks = text.count("\n")
    may_be_prose = separator != "\t" and (breaks < 2 or re.search(re.escape(separator) + r"\s", text))
    return text.count(separator) == breaks * (len(cells) - 1) > 0 and not may_be_prose


def _csv_rows(path: Path, table: Table, separator: str, strict: bool = True) -> Generator[Row]:
    def lines(file: Any) -> Iterator[str]:
        while line := file.readline(limits.MEMBER_BYTES + 1):
            if len(line) > limits.MEMBER_BYTES:
                raise refusal("over-limit", path, "a line is over the limit of 256 MB")
            yield line.rstrip(" \n") + "\n" if line.endswith(" \n") and line.rstrip().endswith('"') else line

    csv.field_size_limit(limits.MEMBER_BYTES)
    with open_text(path, table.encoding) as file:
        reader, line = csv.reader(lines(file), delimiter=separator, skipinitialspace=True, strict=strict), 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and _holds_rows(cells, separator):
                    message = f"a quote on line {line} takes in the rows down to line {reader.line_num}"
                    raise refusal("bad-table", path, message, "save the file as CSV, with its quotes escaped", line)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            message = f"the row that starts on line {line} has a quote that is not closed, or text after one"
            raise refusal("bad-table", path, message, line=line) from None


def load_csv(engine: Engine, path: Path, table: Table, wanted: Wanted) -> Loaded:
    def header_with(separator: str) -> Header | None:
        with closing(_csv_rows(path, table, separator, strict=False)) as rows:
            return _header(list(islice(rows, _TOP)), wanted)

    headers = {separator: header_with(separator) for separator in SEPARATORS}
    separator = max(
        headers, key=lambda key: (found.matches, _filled(found.cells)) if (found := headers[key]) else (0, 0)
    )
    loaded, header = _begin(path, headers[separator], wanted)
    loaded.decimal_comma = separator == ";"

    def body() -> Iterator[Row]:
        return islice(_csv_rows(path, table, separator), header.index + 1, None)

    def lines(rows: Sequence[int]) -> list[int]:
        starts = [line for line, _ in islice((row for row in body() if row[1]), max(rows) + 1)]
        return [starts[row] for row in rows]

    # DuckDB reads a regular UTF-8 file twenty times faster. What it declines, the reader above reads or explains.
    # It takes its line end from the first one that it meets, so it only gets files that start with a one-line header.
    if is_utf8(table.encoding) and _filled(header.cells) > 1 and header.line == 1 and "\n" not in "".join(header.cells):
        cells = [f"c{index}" for index in range(len(header.cells))]
        texts = {alias: cells[index] for alias, index in loaded.found.items()}
        blank = f"CASE WHEN c0 > ' ~' THEN false ELSE tidy(concat({', '.join(cells)})) = '' END"
        text, broken = f"concat({', '.join(cells)})", " OR ".join(f"contains({cell}, chr(10))" for cell in cells)
        separators, breaks = (f"(len(split({text}, chr({ord(mark)}))) - 1)" for mark in (separator, "\n"))
        may_hold_rows = f"CASE WHEN {broken} THEN {separators} = {breaks} * {len(cells) - 1} END"
        blank = f"CASE WHEN {may_hold_rows} THEN error('declined') ELSE {blank} END"
        parameters = pattern(path), 1, separator, "gzip" if is_gzip(path) else "none"
        with suppress(duckdb.InvalidInputException, duckdb.IOException):
            if is_gzip(path):
                _check_gzip(path)
            store(engine, loaded, wanted, texts, read_csv(len(cells)), *parameters, blank=blank)
            loaded.lines = lines
    if not loaded.view:
        spool(engine, loaded, wanted, list(loaded.found), _body(loaded, body()))
    refuse_strays(engine, loaded, wanted)
    return loaded


def _check_gzip(path: Path) -> None:
    """DuckDB does not check a gzip file's end or checksum, and would count a cut one as whole."""
    with open_text(path, "latin-1") as file:
        while file.read(1 << 22):
            pass


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    return re.sub(r"\.0$", "", repr(value)) if isinstance(value, float) else str(value)


def load_xlsx(engine: Engine, path: Path, table: Table, wanted: Wanted) -> Loaded:
    from python_calamine import CalamineError, CalamineWorkbook

    def rows(name: str) -> Iterator[Row]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start:
            yield from ((line, [_cell(value) for value in row]) for line, row in enumerate(sheet.iter_rows(), 1))

    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.file_size > limits.MEMBER_BYTES for member in archive.infolist()):
                raise refusal("over-limit", path, "a sheet is over the limit of 256 MB unpacked", "save it as CSV")
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if table.sheet is None or fold(name) == fold(table.sheet)]
            if not names:
                fix = suggest(str(table.sheet), book.sheet_names)
                raise refusal("bad-table", path, f"{path.name} has no sheet `{table.sheet}`", fix)
            headers = {
                name: _header(list(islice((r for r in rows(name) if _filled(r[1])), _TOP)), wanted) for name in names
            }
            filled = {name: header for name, header in headers.items() if header}
            fitting = [name for name, header in filled.items() if header.matches] or list(filled) or names[:1]
            if len(fitting) > 1:
                raise refusal("several-runs", path, f"rows could be on {quoted(fitting)}", "pick one with `sheet`")
            loaded, header = _begin(path, headers[fitting[0]], wanted)
            loaded.unit, loaded.notes["sheet"] = "row", fitting[0]
            spool(
                engine, loaded, wanted, list(loaded.found), _body(loaded, islice(rows(fitting[0]), header.line, None))
            )
    except (CalamineError, zipfile.BadZipFile):
        raise refusal("bad-table", path, f"{path.name} is not a whole xlsx file, or it has a password") from None
    refuse_strays(engine, loaded, wanted)
    return loaded
