"""Finds a row of units, such as `,EUR,EUR`, just under a header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from releaserecord.counting.readers.reader import CellRow

_UNIT = re.compile(
    r"[(\[].*[^\W\d].*[)\]]|[(\[]?[%$€£¥][)\]]?|(in )?("
    r"eur|usd|gbp|chf|jpy|cny|inr|cad|aud|sek|nok|dkk|pln|euros?|cents?"
    r"|[mnµu]?s|secs?|(milli)?seconds|mins?|minutes|h|hours|days|tokens|words|chars|[kmg]i?b|bytes|[mck]?m|[mk]?g|k?wh?"
    r"|°[cf]|percent|points|pts)(/\w+)?",
    re.IGNORECASE,
)
_NO_NAME = re.compile("(units?:?|-)?", re.IGNORECASE)
_STARTS_AS_NUMBER = re.compile(r"[-+(\[$€£ ]*[.,]?[0-9]")


class UnitsRow(NamedTuple):
    """A row with a unit where its column has numbers."""

    line: int
    is_certain: bool
    """Whether it holds nothing else but words above numbers, which no request could."""


def units_row(below_header: Sequence[CellRow]) -> UnitsRow | None:
    """The first of the filled rows, if it gives the units of the others."""
    if len(below_header) < 2:
        return None
    (line, cells), *rest = below_header
    filled = {column: cell.strip() for column, cell in enumerate(cells) if not _NO_NAME.fullmatch(cell.strip())}
    values = {column: [row[column].strip() for _, row in rest if column < len(row)] for column in filled}
    if any(_STARTS_AS_NUMBER.match(cell) or cell in values[column] for column, cell in filled.items()):
        return None
    above_numbers = [cell for column, cell in filled.items() if _are_numbers(values[column])]
    if not any(map(_UNIT.fullmatch, above_numbers)):
        return None
    is_certain = len(above_numbers) == len(filled)
    if is_certain or 0 not in filled:
        return UnitsRow(line, is_certain)
    return None


def _are_numbers(cells: list[str]) -> bool:
    """A few may be words for a gap."""
    filled = [cell for cell in cells if cell]
    return 4 * sum(1 for cell in filled if _STARTS_AS_NUMBER.match(cell)) > 3 * len(filled)
