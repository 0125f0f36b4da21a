"""Excel workbooks. A cell reads as it would in a CSV, so an error such as `#N/A` is its text."""

import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.cells import load_below
from releaserecord.counting.readers.header import Header, filled, find_header
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.reader import CellRow, Job, Reader
from releaserecord.problems import quoted, reading, suggest
from releaserecord.text import fold

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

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


def _read(job: Job) -> Loaded:
    # openpyxl warns of styles and extensions that it would drop on saving.
    with reading(job.path), job.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        sheet, header = _sheet_and_header(job, _sheets(job.path, file))
        return load_below(job, header, _as_wide_as(header, _filled_rows(job.path, sheet)))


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
        raise refusal("several-runs", job.path, f"rows could be on {quoted(fitting)}", "pick one with `sheet`")
    return sheets[fitting[0]], headers[fitting[0]]


def _allowed_sheets(job: Job, names: list[str]) -> list[str]:
    chosen = job.table.sheet
    if chosen is None:
        return names
    allowed = [name for name in names if fold(name) == fold(chosen)]
    if not allowed:
        raise refusal("bad-table", job.path, f"{job.path.name} has no sheet `{chosen}`", suggest(chosen, names))
    return allowed


def _filled_rows(path: Path, sheet: "ReadOnlyWorksheet") -> Iterator[CellRow]:
    """Each row that holds something, as far as its own last cell."""
    # The size that a sheet declares may be too small, which would drop rows, or be vast for one far cell.
    sheet.reset_dimensions()
    with _refusing_damage(path):
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [_text(value) for value in values]
            if filled(cells):
                yield line, cells


def _as_wide_as(header: Header, rows: Iterable[CellRow]) -> Iterator[CellRow]:
    """The table under the header, with the blank rows inside it. Notes to the right of it are left out."""
    width = len(header.cells)
    blank = [""] * width
    last_line = header.line
    for line, cells in rows:
        within = [*cells, *blank][:width]
        if line > header.line and filled(within):
            for blank_line in range(last_line + 1, line):
                yield blank_line, blank
            yield line, within
            last_line = line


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


READER = Reader("xlsx", _read, suffixes=(".xlsx", ".xlsm"), option_keys=("sheet",), unit="row")
