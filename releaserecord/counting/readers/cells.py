"""Loads rows of cells, as a spreadsheet holds them: perhaps a title, then a header, then the requests."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from releaserecord.counting.files import refusal
from releaserecord.counting.readers.header import TOP_ROWS, Header, filled, find_header
from releaserecord.counting.readers.loaded import Loaded, match
from releaserecord.counting.readers.reader import CellRow, Job
from releaserecord.counting.readers.storing import spool
from releaserecord.counting.readers.totals import refuse_strays


def load_cells(job: Job, rows: Iterator[CellRow]) -> Loaded:
    """Finds the header, and loads the rows below it."""
    top = list(islice(rows, TOP_ROWS))
    header = find_header(top, job.wanted)
    if header is None:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    return load_below(job, header, chain(top, rows))


def load_below(job: Job, header: Header, rows: Iterable[CellRow], decimal_comma: bool = False) -> Loaded:
    """Loads those of a file's rows that come after its header. Raises Refusal for a row that is no request."""
    loaded = columns_of(job, header, decimal_comma)
    below = ((line, cells) for line, cells in rows if line > header.line)
    spool(job, loaded, list(loaded.found), _wanted_cells(loaded, below))
    refuse_strays(job, loaded)
    return loaded


def columns_of(job: Job, header: Header, decimal_comma: bool) -> Loaded:
    """A `Loaded` that knows where the wanted columns are, and has no rows yet."""
    if any("\0" in cell for cell in header.cells):
        raise refusal("bad-encoding", job.path, f"{job.path.name} is not UTF-8 text; it may be UTF-16")
    names = [cell.strip() for cell in header.cells]
    found = match(job.path, names, job.wanted, header.line)
    # The first column is always kept, as that is where a spreadsheet's total row gives itself away.
    leftmost = next(index for index, name in enumerate(names) if name)
    if leftmost not in found.values():
        found["leftmost"] = leftmost
    return Loaded(job.path, job.reader, names, found, title_rows=header.title_rows, decimal_comma=decimal_comma)


def _wanted_cells(loaded: Loaded, rows: Iterable[CellRow]) -> Iterator[CellRow]:
    """Cuts each row down to the found columns, and counts the blank rows that it leaves out."""
    indices = list(loaded.found.values())
    is_one_column = filled(loaded.header) == 1
    named_width = max(index for index, name in enumerate(loaded.header, 1) if name)
    # In one column, an empty row between filled ones is a request with an empty cell.
    empty_lines: list[int] = []
    for line, cells in rows:
        if "".join(cells).strip():
            if len(cells) != len(loaded.header):
                _check_width(loaded, line, cells, named_width)
            for empty_line in empty_lines:
                yield empty_line, [""] * len(indices)
            empty_lines.clear()
            yield line, [cells[index] for index in indices]
        elif is_one_column:
            empty_lines.append(line)
        elif cells:
            loaded.blank_rows += 1
    loaded.blank_rows += len(empty_lines)


def _check_width(loaded: Loaded, line: int, cells: Sequence[str], named_width: int) -> None:
    """A row may lack cells under a header's empty end, or have more empty ones."""
    if len(cells) < named_width or filled(cells[len(loaded.header) :]):
        message = f"{loaded.unit} {line} has {len(cells)} cells, but the header has {named_width}"
        raise refusal("bad-table", loaded.path, message, "quote cells that hold the separator; remove notes", line)
