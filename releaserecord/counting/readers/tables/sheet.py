"""The cells of one xlsx sheet. Only those that the file holds are visited, however far apart they are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.utils.cell import coordinate_to_tuple

# openpyxl's public rows hold either formulas or their values, know no merges, and stop at one bad cell.
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+[0-9]+):([A-Z]+[0-9]+)["']""")


class Cell(NamedTuple):
    """A cell's text, as a CSV would hold it."""

    text: str
    is_formula: bool = False
    lacks_value: bool = False
    """A formula with no saved result. Empty text is a result."""


@dataclass(frozen=True)
class _Merge:
    cell: Cell
    last_line: int


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Element) -> Any:
        saved = element.findtext(VALUE_TAG)
        try:
            text = _text(super().parse_cell(element)["value"])
        except IndexError:
            text = "#REF!"  # it points at a string that the workbook lacks
        except (ValueError, OverflowError):
            # Such as `NaN` or `inf` saved as a number. As text it is judged only if its column is used.
            text = saved or ""
        is_formula = element.find(FORMULA_TAG) is not None
        is_empty_text = saved is not None and element.get("t") == "str"
        return self.col_counter, Cell(text, is_formula, is_formula and not text and not is_empty_text)


def cells_by_line(sheet: Any) -> Iterator[tuple[int, dict[int, Cell]]]:
    """Each row of a read-only sheet that holds something: its number, and its cells by column, both from 1.

    A merged cell is in each of its rows, in its first column. A row with nothing of its own is only the lower part
    of the row above, and is left out.
    """
    last_lines = _last_lines_of_merges(sheet)
    merges: dict[int, _Merge] = {}
    for line, cells in _own_cells(sheet):
        merges = {column: merge for column, merge in merges.items() if merge.last_line >= line}
        for column, cell in cells.items():
            if (line, column) in last_lines:
                merges[column] = _Merge(cell, last_lines[line, column])
        yield line, cells | {column: merge.cell for column, merge in merges.items()}


def _own_cells(sheet: Any) -> Iterator[tuple[int, dict[int, Cell]]]:
    book = sheet.parent
    with sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        rows: Iterator[tuple[int, Any]] = parser.parse()
        for line, parsed in rows:
            cells = {column: cell for column, cell in parsed if cell.text.strip() or cell.is_formula}
            if cells:
                yield line, cells


def _last_lines_of_merges(sheet: Any) -> dict[tuple[int, int], int]:
    """The row and column where a merge starts → its last row. A sheet lists its merges after all its cells."""
    with sheet._get_source() as source:
        ranges = _MERGE.findall(source.read())
    last_lines = {}
    for start, end in ranges:
        last_line, _ = coordinate_to_tuple(end.decode())
        last_lines[coordinate_to_tuple(start.decode())] = last_line
    return last_lines


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)
