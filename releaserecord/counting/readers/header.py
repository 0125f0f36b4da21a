"""Finds the header among the first rows of a grid, below any title."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from releaserecord.counting.readers.loaded import Wanted, header_key
from releaserecord.counting.readers.reader import CellRow

TOP_ROWS = 40
"""How far down the header may be."""


@dataclass(frozen=True)
class Header:
    """The row that names the columns."""

    line: int
    cells: Sequence[str]
    matches: int
    """How many of the wanted columns it names."""
    title_rows: int
    """The filled rows above it."""


def filled(cells: Sequence[str]) -> int:
    """How many cells hold more than spaces."""
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Iterable[CellRow], wanted: Wanted) -> Header | None:
    """The first row that names most of the wanted columns; with none named, the first that is about as full as any.

    None: the first rows are all empty.
    """
    candidates = _candidates(rows, wanted)
    if not candidates:
        return None
    fullest = max(filled(row.cells) for row in candidates)
    best = max(candidates, key=lambda row: (row.matches, 3 * filled(row.cells) > 2 * fullest))
    # Two exports pasted together, the second with more columns: the first must not pass for a title.
    for row in candidates[: best.title_rows]:
        if row.matches and len(_names(row.cells)) > 1 and _names(row.cells) <= _names(best.cells):
            return row
    return best


def _candidates(rows: Iterable[CellRow], wanted: Wanted) -> list[Header]:
    wanted_names = {header_key(name) for name in wanted.columns.values()}
    candidates: list[Header] = []
    for line, cells in islice(rows, TOP_ROWS):
        if filled(cells):
            matches = len(wanted_names.intersection(map(header_key, cells)))
            candidates.append(Header(line, cells, matches, title_rows=len(candidates)))
    return candidates


def _names(cells: Sequence[str]) -> set[str]:
    return {header_key(cell) for cell in cells} - {""}
