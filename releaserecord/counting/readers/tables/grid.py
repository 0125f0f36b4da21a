"""Loads a grid of cells, as a spreadsheet holds them: perhaps a title, a header, the requests, and perhaps a total."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import NOTICED, SHOWN, Loaded, match
from releaserecord.counting.readers.reader import CellRow, Job
from releaserecord.counting.readers.storing import spool
from releaserecord.counting.readers.tables.header import TOP_ROWS, Header, filled, find_header
from releaserecord.problems import Refusal
from releaserecord.text import fold

TOTAL = "((.* )?(sub)?totals?|sum|average|avg|mean|overall):?"
"""Matches the folded name of a row that adds up others."""
_ONLY_A_TOTAL = "((grand|overall|sum|running|all) )?((sub[ -]?)?totals?|sum|average|avg|mean|overall):?"
_LONGEST_TOTAL = 19
_ROW_NAME = "row_name"
"""The alias of a first column that has no name, as R and pandas write the rows' own names."""


def refuse_strays(job: Job, loaded: Loaded) -> None:
    """Raises Refusal if the header is repeated, or the last row is a total."""
    _refuse_repeated_header(job, loaded)
    _refuse_final_total(job, loaded, min(_named(loaded), key=lambda alias: loaded.found[alias]))
    if _ROW_NAME in loaded.found:
        _refuse_final_total(job, loaded, _ROW_NAME)


def _named(loaded: Loaded) -> list[str]:
    return [alias for alias in loaded.found if alias not in (_ROW_NAME, *loaded.noticed)]


def _refuse_repeated_header(job: Job, loaded: Loaded) -> None:
    aliases = [alias for alias in _named(loaded) if alias not in job.wanted.numeric]
    if len(aliases) < 2:
        return  # one cell may equal its column's name by chance
    is_header = " AND ".join(f"{alias} = ?" for alias in aliases)
    names = [loaded.column(alias) for alias in aliases]
    repeats = job.engine.all(f"SELECT row FROM {loaded.view} WHERE {is_header} LIMIT {SHOWN}", *names)
    if repeats:
        rows = [row for (row,) in repeats]
        raise Refusal(loaded.problem("bad-table", "the header is repeated", rows, len(rows), "remove the repeats"))


def _refuse_final_total(job: Job, loaded: Loaded, leftmost: str) -> None:
    last = job.engine.all(f"SELECT row, {leftmost} FROM {loaded.view} WHERE row = (SELECT max(row) FROM {loaded.view})")
    if not last:
        return
    row, name = last[0]
    if len(name) > _LONGEST_TOTAL or not re.fullmatch(TOTAL, fold(name)):
        return
    # A name that other rows have too is a value of that column.
    if job.engine.value(f"SELECT count(*) FROM {loaded.view} WHERE {leftmost} = ?", name) > 1:
        return
    if re.fullmatch(_ONLY_A_TOTAL, fold(name)) or _sums_up_others(job, loaded, leftmost, row, name):
        (line,) = loaded.lines([row])
        message = f"the last row ({loaded.unit} {line}) is a total, not a request"
        raise refusal("bad-table", loaded.path, message, "remove that row", line)


def _sums_up_others(job: Job, loaded: Loaded, leftmost: str, row: int, name: str) -> bool:
    """A name such as "Order total" is a request's, unless other rows are called "Order" or its own row is bare."""
    subject = fold(name).rpartition(" ")[0]
    if job.engine.all(f"FROM {loaded.view} WHERE fold({leftmost}) = ? LIMIT 1", subject):
        return True
    words = [alias for alias in _named(loaded) if alias != leftmost and alias not in job.wanted.numeric]
    if not words:
        return False
    return bool(job.engine.value(f"SELECT concat({', '.join(words)}) = '' FROM {loaded.view} WHERE row = ?", row))


def load_cells(job: Job, rows: Iterator[CellRow]) -> Loaded:
    """Finds the header, and loads the rows below it."""
    top = list(islice(rows, TOP_ROWS))
    header = find_header(top, job.wanted)
    if header is None:
        raise refusal("no-rows", job.path, f"{job.path.name} is empty")
    return load_below(job, header, chain(top, rows))


def load_below(job: Job, header: Header, rows: Iterable[CellRow], separator: str = "") -> Loaded:
    """Loads those of a file's rows that come after its header. Raises Refusal for a row that is no request."""
    loaded = columns_of(job, header, separator)
    last_line = last_line_of(job, header)
    below = ((line, cells) for line, cells in rows if line > last_line)
    spool(job, loaded, list(loaded.found), _wanted_cells(loaded, below))
    refuse_strays(job, loaded)
    return loaded


def last_line_of(job: Job, header: Header) -> int:
    """A row of units belongs to the header. Raises Refusal for one that may also be a request."""
    if header.units is None or job.table.is_before_format_3:
        return header.line
    line = header.units.line
    if not header.units.is_certain:
        message = f"{job.reader.unit} {line} looks like a row of units under the header, not like a request"
        raise refusal("bad-table", job.path, message, "remove it; if it is a request, fill in its first cell", line)
    return line


def columns_of(job: Job, header: Header, separator: str) -> Loaded:
    """A `Loaded` that knows where the wanted columns are, and has no rows yet."""
    if any("\0" in cell for cell in header.cells):
        raise refusal("bad-encoding", job.path, f"{job.path.name} is not UTF-8 text; it may be UTF-16")
    names = [cell.strip() for cell in header.cells]
    found = match(job.path, names, job.wanted, header.line)
    # The first column is always kept, as that is where a spreadsheet's total row gives itself away.
    leftmost = next(index for index, name in enumerate(names) if name)
    if not any(index == leftmost and not alias.startswith(NOTICED) for alias, index in found.items()):
        found["leftmost"] = leftmost
    if header.first_column < leftmost and not job.table.is_before_format_3:
        found[_ROW_NAME] = header.first_column
    title_rows = header.title_rows + (last_line_of(job, header) > header.line)
    return Loaded(job.path, job.reader, names, found, title_rows=title_rows, separator=separator)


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
