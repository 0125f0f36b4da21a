"""Excel workbooks."""

import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING

from releaserecord.bundle import limits
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.cells import load_below
from releaserecord.counting.readers.header import Header, filled, find_header
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.reader import CellRow, Job, Reader
from releaserecord.problems import quoted, suggest
from releaserecord.text import fold

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def _read(job: Job) -> Loaded:
    # Imported here so that other formats do not wait for it.
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(job)
        with CalamineWorkbook.from_path(job.path) as book:
            sheet, header = _sheet_and_header(job, book)
            return load_below(job, header, _rows(book, sheet))
    except (CalamineError, zipfile.BadZipFile):
        message = f"{job.path.name} is not a whole xlsx file, or it has a password"
        raise refusal("bad-table", job.path, message) from None


def _check_size(job: Job) -> None:
    with zipfile.ZipFile(job.path) as archive:
        if any(member.file_size > limits.MEMBER_BYTES for member in archive.infolist()):
            raise refusal("over-limit", job.path, "a sheet is over the limit of 256 MB unpacked", "save it as CSV")


def _sheet_and_header(job: Job, book: "CalamineWorkbook") -> tuple[str, Header]:
    """The one sheet that names a wanted column, or else the one that is not empty."""
    headers = {}
    for sheet in _allowed_sheets(job, book):
        filled_rows = ((line, cells) for line, cells in _rows(book, sheet) if filled(cells))
        header = find_header(filled_rows, job.wanted)
        if header is not None:
            headers[sheet] = header
    if not headers:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    fitting = [sheet for sheet, header in headers.items() if header.matches] or list(headers)
    if len(fitting) > 1:
        raise refusal("several-runs", job.path, f"rows could be on {quoted(fitting)}", "pick one with `sheet`")
    return fitting[0], headers[fitting[0]]


def _allowed_sheets(job: Job, book: "CalamineWorkbook") -> list[str]:
    chosen = job.table.sheet
    if chosen is None:
        return book.sheet_names
    sheets = [sheet for sheet in book.sheet_names if fold(sheet) == fold(chosen)]
    if not sheets:
        fix = suggest(chosen, book.sheet_names)
        raise refusal("bad-table", job.path, f"{job.path.name} has no sheet `{chosen}`", fix)
    return sheets


def _rows(book: "CalamineWorkbook", name: str) -> Iterator[CellRow]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return
    for line, values in enumerate(sheet.iter_rows(), 1):
        yield line, [_text(value) for value in values]


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


READER = Reader("xlsx", _read, suffixes=(".xlsx", ".xlsm"), option_keys=("sheet",), unit="row")
