"""CSV files that people open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from releaserecord.counting.files import is_utf8
from releaserecord.text import code_point

Row = TypeVar("Row")

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER_OR_DATE = re.compile(r"[0-9][0-9eE.,:/ +-]*")
_KEPT_AS_TYPED = re.compile(r"0|[1-9][0-9]{0,10}")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_LONGEST_CELL = 32_000
"""Excel's cells hold 32,767 characters, of which an emoji takes two. It spills the rest into new rows."""


def sheet(rows: Iterable[Sequence[str]], encoding: str | None = None) -> bytes:
    """The rows as CSV, in which a spreadsheet runs no formula and rewrites no id."""
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows(map(_as_text, row) for row in rows)
    text = written.getvalue()
    if not is_utf8(encoding):
        return text.encode(str(encoding))
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def fitted(heading: str, texts: Mapping[Row, str]) -> dict[str, dict[Row, str]]:
    """A column of free text, which goes on in `heading (2)` and so on where it is too long for one cell."""
    columns: dict[str, dict[Row, str]] = {heading: {}}
    for row, given in texts.items():
        text = _CONTROL.sub(lambda found: code_point(found[0]), given)
        length = _LONGEST_CELL if max(text, default="") <= "\uffff" else _LONGEST_CELL // 2
        for number, start in enumerate(range(0, len(text), length), 1):
            part = heading if number == 1 else f"{heading} ({number})"
            columns.setdefault(part, {})[row] = text[start : start + length]
    return columns


def _as_text(cell: str) -> str:
    """A leading tab makes a cell text. Unlike an apostrophe, it is no part of the id when the file is joined."""
    is_rewritten = _NUMBER_OR_DATE.fullmatch(cell) and not _KEPT_AS_TYPED.fullmatch(cell)
    if is_rewritten or _FORMULA.match(cell):
        return f"\t{cell}"
    return cell
