"""The one reader of numbers that are written as text.

Most cells have one reading, whichever marks they use: `0,5`, `2.25`, `1.234,5`, `1,234.5`, `1 234`. A *two-way* cell,
such as `2.500` or `2,500`, is two and a half or 2,500. It is read with the decimal mark that its column shows.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.bundle.keys.rows import Mark, Rows, Table
from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import FoundRows, Loaded
from releaserecord.problems import Refusal, quoted

COUNTS = ("r_count", "rows_drawn")
"""The aliases of whole numbers. Nobody writes one to three places, so their `1.000` is in doubt in any file."""

_SPACES = " \u00a0\u2009\u202f"
_OTHER_THOUSANDS_MARKS = f"{_SPACES}'’"
_PADDING = rf"[\s\v{_SPACES}]*"
_START = f"{_PADDING}[-+]?"


def _written_with(decimal: str, thousands: str) -> str:
    """A pattern that Python and DuckDB read alike. A number has one sort of thousands mark."""
    groups = "|".join(f"([{mark}][0-9]{{3}})+" for mark in (thousands, _OTHER_THOUSANDS_MARKS))
    grouped = f"[1-9][0-9]{{0,2}}({groups})([{decimal}][0-9]+)?"
    plain = f"([0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"
    return f"{_START}({grouped}|{plain}){_PADDING}"


_WITH_POINT = _written_with(decimal=".", thousands=",")
_WITH_COMMA = _written_with(decimal=",", thousands=".")
_TWO_WAY = f"{_START}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}{_PADDING}"


def looks_like_number(text: str) -> bool:
    """Whether a cell is a number with one decimal mark or the other."""
    return bool(re.fullmatch(_WITH_POINT, text) or re.fullmatch(_WITH_COMMA, text))


def looks_like_count(text: str) -> bool:
    """Whether a cell could be a whole number from 0."""
    return bool(re.fullmatch(f"[0-9]+|[1-9][0-9]{{0,2}}([.,{_OTHER_THOUSANDS_MARKS}][0-9]{{3}})+", text))


def plain_number(text: str) -> str:
    """SQL for a cell that is a number as programs write them, and otherwise NULL."""
    return f"try_cast({text} AS DOUBLE)"


def ungrouped_number(text: str) -> str:
    """SQL for a cell's number, with any mark taken as the decimal one.

    It is safe alone only where a two-way cell would be far out of range, as it is for a time.
    """
    return plain_number(f"replace({text}, ',', '.')")


def is_spelled_number(text: str) -> str:
    """SQL for `looks_like_number`."""
    return f"({_fits(text, _WITH_POINT)} OR {_fits(text, _WITH_COMMA)})"


def is_usually_plain(loaded: Loaded, table: Table, alias: str) -> bool:
    """Whether a column is read rightly by `plain_number`, so long as that reads all that look like numbers."""
    return alias not in COUNTS and loaded.separator in ("", ",") and table.decimal != "comma"


@dataclass(frozen=True)
class NumberColumn:
    """A column of a file whose cells should be numbers."""

    engine: Engine
    loaded: Loaded
    table: Table
    alias: str
    text: str
    """SQL for a cell of `loaded.view`, less any unit."""

    def number(self) -> str:
        """SQL for a cell's number, which is NULL if it is none. Raises Refusal if a two-way cell stays in doubt."""
        text = self.text
        if self.table.is_before_format_3:
            return ungrouped_number(text) if self.loaded.separator == ";" else plain_number(text)
        one_way = f"""coalesce({ungrouped_number(text)}, CASE
            WHEN {_fits(text, _WITH_POINT)} THEN {_without_thousands(text, ",")}
            WHEN {_fits(text, _WITH_COMMA)} THEN {_without_thousands(text, ".")} END)"""
        two_way = self._find(self._is_two_way)
        if not two_way:
            return one_way
        thousands = "," if self._mark(two_way) == "point" else "."
        is_thousands = f"contains({text}, '{thousands}') AND {self._is_two_way}"
        return f"CASE WHEN {is_thousands} THEN {_without_thousands(text, thousands)} ELSE {one_way} END"

    @property
    def _is_two_way(self) -> str:
        return _fits(self.text, _TWO_WAY)

    @property
    def _is_padded(self) -> str:
        """As `2.500` is, which a program would have stored as 2.5."""
        return f"ends_with(trim({self.text}), '0') AND {self._is_two_way}"

    def _mark(self, two_way: FoundRows) -> Mark:
        """The column's other cells decide, then the bundle's `decimal`, then what is usual in such a file."""
        signs = self._signs()
        given = self.table.decimal
        in_doubt = self._in_doubt(two_way)
        mark: Mark
        if len(signs) == 1:
            mark = signs[0].mark
            if in_doubt and given not in (None, mark):
                reason = f"{signs[0].text}, and `decimal` is `{given}`"
                raise self._refusal(in_doubt, reason, "correct that cell, or `decimal`")
            if given is None and self._is_padded_with(mark) and self._pads_only_some():
                reason = f"{signs[0].text}, but other cells are whole numbers that are not padded with zeros"
                raise self._refusal(two_way, reason, self._give_the_mark)
        elif given:
            mark = given
        elif signs:
            raise self._refusal(two_way, ", and ".join(sign.text for sign in signs), self._give_the_mark)
        elif in_doubt:
            raise self._refusal(in_doubt, "no other cell shows which", self._give_the_mark)
        else:
            mark = "point"
        return mark if self.loaded.separator else self._beside_stored_numbers(mark)

    def _signs(self) -> list["_Sign"]:
        """For each decimal mark, the first cell that can be read only with it."""
        text = self.text
        is_telling = f"NOT {self._is_two_way}"
        if not self.loaded.separator:  # a stored number shows nothing of how text is written
            is_telling += f" AND {plain_number(text)} IS NULL"
        patterns: dict[Mark, tuple[str, str]] = {
            "point": (_WITH_POINT, _WITH_COMMA),
            "comma": (_WITH_COMMA, _WITH_POINT),
        }
        signs = []
        for mark, (own, other) in patterns.items():
            shows_it = f"NOT {_fits(text, other)} AND {_fits(text, own)} AND {is_telling}"
            for row, cell in self.engine.all(f"SELECT row, {text} FROM {self.loaded.view} WHERE {shows_it} LIMIT 1"):
                signs.append(_Sign(mark, cell, row, self.loaded))
        return signs

    def _in_doubt(self, two_way: FoundRows) -> FoundRows | None:
        """The two-way cells that the sort of file does not settle. A point is the decimal mark in most."""
        if self.loaded.separator == ";" or self.alias in COUNTS or self._pads_only_some():
            return two_way
        return self._find(f"contains({self.text}, ',') AND {self._is_two_way}")

    def _is_padded_with(self, mark: Mark) -> bool:
        """Whether some cell, read with this decimal mark, has zeros that it does not need."""
        character = "." if mark == "point" else ","
        return bool(self._find(f"contains({self.text}, '{character}') AND {self._is_padded}"))

    def _pads_only_some(self) -> bool:
        """Tabs come from spreadsheets of any language, and one that meant 2.5 by `2.500` would write `900.000`."""
        if self.loaded.separator in ("", ","):
            return False
        return bool(self._find(self._is_padded) and self._find(_fits(self.text, f"{_START}[1-9][0-9]*{_PADDING}")))

    def _beside_stored_numbers(self, mark: Mark) -> Mark:
        """Parquet, JSON and xlsx store numbers, whose text has a decimal point whatever the text around them has."""
        if mark == "point" or not self._find(f"contains({self.text}, ',') OR {self._is_padded}"):
            return "point"
        if found := self._find(f"contains({self.text}, '.') AND {self._is_two_way}"):
            reason = "the column holds text, whose decimal mark is a comma"
            raise self._refusal(found, reason, "store the whole column as numbers")
        return mark

    def _find(self, condition: str) -> FoundRows | None:
        return self.loaded.find(self.engine, self.loaded.view, condition, self.text)

    @property
    def _give_the_mark(self) -> str:
        key = "`rows.decimal`" if isinstance(self.table, Rows) else "`queue.log.decimal` (for a handoff, `--decimal`)"
        key = self.table.where_to_give("decimal", key)
        return f"give the file's decimal mark in {key}: `point` if 2,500.75 is a number there, `comma` if 2.500,75 is"

    def _refusal(self, found: FoundRows, reason: str, fix: str) -> Refusal:
        held = f"the column `{self.loaded.column(self.alias)}` holds {found.shown}"
        message = f"{held}, which could be units or thousands: {reason}"
        return Refusal(self.loaded.problem("unclear-number", message, found.rows, found.total, fix))


class _Sign(NamedTuple):
    """A cell that shows its column's decimal mark."""

    mark: Mark
    cell: str
    row: int
    loaded: Loaded

    @property
    def text(self) -> str:
        (line,) = self.loaded.lines([self.row])
        return f"{quoted([self.cell])} in {self.loaded.unit} {line} shows a decimal {self.mark}"


def _fits(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {sql_literal(pattern)})"


def _without_thousands(text: str, mark: str) -> str:
    marks = sql_literal(f"[{mark}{_OTHER_THOUSANDS_MARKS}]")
    return ungrouped_number(f"regexp_replace({text}, {marks}, '', 'g')")


def sql_literal(pattern: str) -> str:
    return "'" + pattern.replace("'", "''") + "'"
