"""Writes the examples' rows."""

import csv
import io
from collections.abc import Iterable, Sequence


def as_csv(header: str, rows: Iterable[Sequence[object]]) -> bytes:
    """`header` has spaces between its names."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(), *rows])
    return text.getvalue().encode()
