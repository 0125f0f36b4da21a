"""CSV files that people open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from releaserecord.counting.files import is_utf8

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER_OR_DATE = re.compile(r"[0-9][0-9eE.,:/ +-]*")
_KEPT_AS_TYPED = re.compile(r"0|[1-9][0-9]{0,10}")


def sheet(rows: Iterable[Sequence[str]], encoding: str | None = None) -> bytes:
    """The rows as CSV, in which a spreadsheet runs no formula and rewrites no id."""
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows(map(_as_text, row) for row in rows)
    text = written.getvalue()
    if not is_utf8(encoding):
        return text.encode(str(encoding))
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(cell: str) -> str:
    """A leading tab makes a cell text. Unlike an apostrophe, it is no part of the id when the file is joined."""
    is_rewritten = _NUMBER_OR_DATE.fullmatch(cell) and not _KEPT_AS_TYPED.fullmatch(cell)
    if is_rewritten or _FORMULA.match(cell):
        return f"\t{cell}"
    return cell
