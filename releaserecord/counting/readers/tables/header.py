"""Finds the row that names a grid's columns, below any title."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from releaserecord.counting.readers.loaded import Wanted, header_key
from releaserecord.counting.readers.reader import CellRow
from releaserecord.counting.readers.tables.units import UnitsRow, units_row

TOP_ROWS = 40
"""How far down the header may be."""
_NUMBER = re.compile(r"[-+.]?[0-9][-+.,:/ 0-9eETZ%]*")


@dataclass(frozen=True)
class Header:
    """The row that names the columns."""

    line: int
    cells: Sequence[str]
    matches: int
    """How many of the wanted columns it names."""
    title_rows: int
    """The filled rows above it."""
    first_column: int
    """The index of the first column that holds something, in it or just below it."""
    units: UnitsRow | None = None


def filled(cells: Sequence[str]) -> int:
    """How many cells hold more than spaces."""
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Iterable[CellRow], wanted: Wanted) -> Header | None:
    """The row that names most of the wanted columns. Where that does not decide, the one that looks like a header.

    None: the first rows are all empty.
    """
    candidates = _candidates(rows, wanted)
    if not candidates:
        return None
    header = _likeliest(candidates)
    below = [(row.line, row.cells) for row in candidates if row.line > header.line]
    return replace(header, units=units_row(below))


def _likeliest(candidates: list[Header]) -> Header:
    full_rows = _full_rows(candidates)
    by_looks = _header_by_looks(candidates, full_rows[0])
    best = max(candidates, key=lambda row: (row.matches, row is by_looks, row in full_rows))
    # A class may be called `label` or `review`, as a column is.
    if best.matches == 1 and best.line > by_looks.line and _holds_values(best, candidates):
        return by_looks
    # Two exports pasted together, the second with more columns: the first must not pass for a title.
    for row in candidates[: best.title_rows]:
        if row.matches and len(_names(row.cells)) > 1 and _names(row.cells) <= _names(best.cells):
            return row
    return best


def _candidates(rows: Iterable[CellRow], wanted: Wanted) -> list[Header]:
    wanted_names = {header_key(name) for name in wanted.columns.values()}
    top = [(line, cells) for line, cells in islice(rows, TOP_ROWS) if filled(cells)]
    candidates = []
    for index, (line, cells) in enumerate(top):
        matches = len(wanted_names.intersection(map(header_key, cells)))
        first_column = min(_filled_columns(near)[0] for _, near in top[index : index + 2])
        candidates.append(Header(line, cells, matches, index, first_column))
    return candidates


def _names(cells: Sequence[str]) -> set[str]:
    return {header_key(cell) for cell in cells} - {""}


def _full_rows(rows: list[Header]) -> list[Header]:
    """Those that are about as full as any."""
    fullest = max(filled(row.cells) for row in rows)
    return [row for row in rows if 3 * filled(row.cells) > 2 * fullest]


def _header_by_looks(rows: list[Header], first_full: Header) -> Header:
    """The first full row, unless it is a request, under a header that leaves some columns unnamed.

    R and pandas give no name to the first columns, which hold the rows' own names. A title is as short as such a
    header, so the full row's cells decide, and where they show nothing, the place of the gap does.
    """
    above = [row for row in rows[: first_full.title_rows] if _may_be_header(row, first_full, rows)]
    if not above:
        return first_full
    header = max(above, key=lambda row: (_lacks_only_first_names(row, first_full), filled(row.cells), row.line))
    if _holds_values(first_full, rows):
        return header
    if _lacks_only_first_names(header, first_full) and all(_likenesses(first_full, rows)):
        return header
    return first_full


def _may_be_header(row: Header, full: Header, rows: list[Header]) -> bool:
    """One cell is a title, unless it is over the last column."""
    return (filled(row.cells) > 1 or _lacks_only_first_names(row, full)) and not _holds_values(row, rows)


def _lacks_only_first_names(row: Header, full: Header) -> bool:
    named = _filled_columns(row.cells)
    return named == _filled_columns(full.cells)[-len(named) :]


def _filled_columns(cells: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell.strip()]


def _holds_values(row: Header, rows: list[Header]) -> bool:
    """Whether some of its cells are like those below them, and no more are unlike."""
    likenesses = _likenesses(row, rows)
    return any(likenesses) and likenesses.count(True) >= likenesses.count(False)


def _likenesses(row: Header, rows: list[Header]) -> list[bool]:
    """For each cell whose column shows it: whether the cell is like the values below it, and so is no name."""
    below = [other.cells for other in rows if other.line > row.line]
    likenesses = []
    for column in _filled_columns(row.cells):
        cell = row.cells[column].strip()
        values = [cells[column].strip() for cells in below if column < len(cells) and cells[column].strip()]
        if cell in values:
            likenesses.append(True)
        elif 2 * sum(map(_is_number, values)) > len(values):
            likenesses.append(_is_number(cell))
        elif values and 2 * len(set(values)) <= len(values):
            likenesses.append(False)
    return likenesses


def _is_number(cell: str) -> bool:
    """Dates and times are numbers here too."""
    return _NUMBER.fullmatch(cell) is not None
