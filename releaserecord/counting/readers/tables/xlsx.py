"""Excel workbooks. A cell reads as it would in a CSV, so an error such as `#N/A` is its text."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import Loaded, Run
from releaserecord.counting.readers.reader import CellRow, Job, Reader
from releaserecord.counting.readers.tables.grid import load_below
from releaserecord.counting.readers.tables.header import Header, find_header
from releaserecord.problems import Problem, quoted, reading, suggest
from releaserecord.text import fold

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

    from releaserecord.counting.readers.tables.sheet import Cell

# openpyxl has no error of its own for a damaged file: it lets through whatever its parsing met.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    SyntaxError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
)


@dataclass
class _Formulas:
    """What one column's formulas hold."""

    first_line: int
    line_without_value: int | None = None
    has_result: bool = False
    """Whether any holds more than a writer's stand-in."""

    def note(self, line: int, cell: "Cell") -> None:
        if cell.lacks_value and self.line_without_value is None:
            self.line_without_value = line
        if cell.text not in ("", "0", "00:00:00", "0.0s"):  # zero may be formatted as a time
            self.has_result = True


def _read(job: Job) -> Loaded:
    # openpyxl warns of styles and extensions that it would drop on saving.
    with reading(job.path), job.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        sheet, header = _sheet_and_header(job, _sheets(job.path, file))
        formulas: dict[int, _Formulas] = {}
        loaded = load_below(job, header, _rows_below(job.path, sheet, header, formulas))
        job.run = Run(unfinished=_uncomputed(job, loaded, formulas, _awaits_computing(job.path, file)))
    return loaded


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise refusal("bad-table", path, f"{path.name} is not a whole xlsx file, or it has a password") from None


def _sheets(path: Path, file: BinaryIO) -> dict[str, "ReadOnlyWorksheet"]:
    # Imported here so that other formats do not wait for it.
    from openpyxl import load_workbook

    with _refusing_damage(path):
        if any(member.file_size > limits.MEMBER_BYTES for member in zipfile.ZipFile(file).infolist()):
            raise refusal("over-limit", path, "a sheet is over the limit of 256 MB unpacked", "save it as CSV")
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    return {sheet.title: cast("ReadOnlyWorksheet", sheet) for sheet in book.worksheets}


def _sheet_and_header(job: Job, sheets: dict[str, "ReadOnlyWorksheet"]) -> tuple["ReadOnlyWorksheet", Header]:
    """The one sheet that names a wanted column, or else the one that is not empty."""
    headers = {}
    for name in _allowed_sheets(job, list(sheets)):
        header = find_header(_filled_rows(job.path, sheets[name]), job.wanted)
        if header is not None:
            headers[name] = header
    if not headers:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    fitting = [name for name, header in headers.items() if header.matches] or list(headers)
    if len(fitting) > 1:
        fix = f"pick one with {job.table.where_to_give('sheet', '`sheet`')}"
        raise refusal("several-runs", job.path, f"rows could be on {quoted(fitting)}", fix)
    return sheets[fitting[0]], headers[fitting[0]]


def _allowed_sheets(job: Job, names: list[str]) -> list[str]:
    chosen = job.table.sheet
    if chosen is None:
        return names
    allowed = [name for name in names if fold(name) == fold(chosen)]
    if not allowed:
        raise refusal("bad-table", job.path, f"{job.path.name} has no sheet `{chosen}`", suggest(chosen, names))
    return allowed


def _cells(path: Path, sheet: "ReadOnlyWorksheet") -> Iterator[tuple[int, dict[int, "Cell"]]]:
    from releaserecord.counting.readers.tables.sheet import cells_by_line

    with _refusing_damage(path):
        yield from cells_by_line(sheet)


def _texts(cells: dict[int, "Cell"], width: int) -> list[str]:
    texts = [""] * width
    for column, cell in cells.items():
        if column <= width:
            texts[column - 1] = cell.text
    return texts


def _filled_rows(path: Path, sheet: "ReadOnlyWorksheet") -> Iterator[CellRow]:
    """Each row that holds some text, as far as its own last cell."""
    for line, cells in _cells(path, sheet):
        columns = [column for column, cell in cells.items() if cell.text.strip()]
        if columns:
            yield line, _texts(cells, max(columns))


def _rows_below(
    path: Path, sheet: "ReadOnlyWorksheet", header: Header, formulas: dict[int, _Formulas]
) -> Iterator[CellRow]:
    """The table under the header, with the blank rows inside it. Notes to the right of it are left out.

    Notes each column's formulas in `formulas`, by its index in the header.
    """
    blank = [""] * len(header.cells)
    last_line = header.line
    for line, cells in _cells(path, sheet):
        if line <= header.line:
            continue
        for column, cell in cells.items():
            if cell.is_formula:
                formulas.setdefault(column - 1, _Formulas(line)).note(line, cell)
        texts = _texts(cells, len(header.cells))
        if any(texts):
            for blank_line in range(last_line + 1, line):
                yield blank_line, blank
            yield line, texts
            last_line = line


def _uncomputed(job: Job, loaded: Loaded, formulas: dict[int, _Formulas], awaits_computing: bool) -> Problem | None:
    """openpyxl saves a formula with no value. XlsxWriter saves 0, and asks for the workbook to be computed."""
    for alias, index in loaded.found.items():
        if alias not in job.wanted.columns or index not in formulas:
            continue
        column = formulas[index]
        line = column.line_without_value
        if line is None and awaits_computing and not column.has_result:
            line = column.first_line
        if line is not None:
            message = f"the column `{loaded.column(alias)}` has formulas that were never computed (row {line})"
            fix = "open the workbook in a spreadsheet program, recalculate and save it; or write values, not formulas"
            return Problem("bad-table", message, fix=fix, file=str(job.path), line=line)
    return None


def _awaits_computing(path: Path, file: BinaryIO) -> bool:
    """Read from the XML, as openpyxl reports the request even for a workbook that does not make it."""
    with _refusing_damage(path), zipfile.ZipFile(file) as archive:
        books = [archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml")]
    return any(re.search(rb"""fullCalcOnLoad=["'](1|true)""", book) for book in books)


READER = Reader("xlsx", _read, suffixes=(".xlsx", ".xlsm"), unit="row")
