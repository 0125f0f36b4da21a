"""Finds the `strptime` pattern for a date as a ticket system spells it."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import product

import duckdb

from releaserecord.counting.engine import Engine
from releaserecord.counting.queue_log.cells import Cells
from releaserecord.problems import Problem, Refusal
from releaserecord.text import fold

_CLEAR_DATES = (
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%a, %d %b %Y",
    "%A, %B %d, %Y",
    "%d/%b/%y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%d-%b-%Y",
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
)
_BEFORE_CLOCK = (" ", ", ", "T", " at ")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
_AFTER_CLOCK = ("", "%z", " %z", "Z", " UTC", " GMT")
_TIMES_OF_DAY = ("", *map("".join, product(_BEFORE_CLOCK, _CLOCKS, _AFTER_CLOCK)))

_EITHER_ORDER = r"^\s*([0-9]{1,2})[/.-]([0-9]{1,2})[/.-][0-9]{4}"
"""02/03/2026."""
_ANY_ORDER = r"\d\d?[/.-]\d\d?[/.-]"
"""02/03/26, in which even the year could be first."""


class Order(StrEnum):
    """Which comes first in a date such as 02/03/2026."""

    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"

    def dates(self, year: str) -> list[str]:
        """The patterns for this order, with each separator."""
        parts = ["%d", "%m", year] if self is Order.DAY_FIRST else ["%m", "%d", year]
        return [separator.join(parts) for separator in "/.-"]


class PatternFinder:
    """Gives the pattern for one of a log's dates, within what its `date_format` allows.

    Raises Refusal if `date_format` is neither an order nor a pattern.
    """

    def __init__(self, cells: Cells, columns: Sequence[str], date_format: str | None) -> None:
        self._cells = cells
        self._columns = columns
        self._declared_order: Order | None = None
        self.declared_pattern: str | None = None
        word = re.sub("[- ]", "_", fold(date_format or ""))
        if word in list(Order):
            self._declared_order = Order(word)
        elif date_format:
            self.declared_pattern = _declared_pattern(cells.engine, date_format)

    def pattern_for(self, text: str) -> str | None:
        """The first pattern that reads `text`. Raises Refusal if nothing shows whether its day or month is first."""
        for date in self._dates_like(text):
            patterns = [date + time for time in _TIMES_OF_DAY]
            attempts = ", ".join(f"year(try_strptime($1, ${index + 2}))" for index in range(len(patterns)))
            years = self._cells.engine.all(f"SELECT {attempts}", text, *patterns)[0]
            for pattern, year in zip(patterns, years, strict=True):
                if year and year >= 1970:
                    return pattern
        return None

    def _dates_like(self, text: str) -> Sequence[str]:
        """The patterns to try for the date, without its time of day."""
        if self.declared_pattern:
            return [self.declared_pattern]
        if re.match(_EITHER_ORDER, text):
            order = self._declared_order or _order_shown(self._cells, self._columns)
            return order.dates("%Y")
        if self._declared_order and re.match(_ANY_ORDER, text):
            return self._declared_order.dates("%y")
        return _CLEAR_DATES


def _order_shown(cells: Cells, columns: Sequence[str]) -> Order:
    """The order that a log's own dates show, by a number over 12."""
    dates = f"""(
        SELECT row, text,
            try_cast(regexp_extract(text, '{_EITHER_ORDER}', 1) AS INTEGER) AS one,
            try_cast(regexp_extract(text, '{_EITHER_ORDER}', 2) AS INTEGER) AS two
        FROM (SELECT row, unnest([{", ".join(columns)}]) AS text FROM {cells.view}))"""

    def refusal_where(condition: str, fault: str) -> Refusal:
        row, text = cells.engine.all(f"SELECT row, text FROM {dates} WHERE {condition} LIMIT 1")[0]
        return Refusal(cells.loaded.problem("ambiguous-date", f"the date `{text}` {fault}", [row], 1))

    sql = f"SELECT bool_or(one > 12), bool_or(two > 12), bool_or(one != two) FROM {dates}"
    some_day_first, some_month_first, order_matters = cells.engine.all(sql)[0]
    if order_matters and some_day_first and some_month_first:
        raise refusal_where("two > 12", "is month first, while other dates are day first")
    if some_month_first:
        return Order.MONTH_FIRST
    if order_matters and not some_day_first:
        raise refusal_where("one != two", "could be day first or month first")
    return Order.DAY_FIRST


def _declared_pattern(engine: Engine, given: str) -> str:
    """Takes `DD/MM/YYYY HH:mm` as well as `%d/%m/%Y %H:%M`."""
    pattern = given if "%" in given else _from_letters(given)
    if "%" in pattern and "%Z" not in pattern and _is_valid(engine, pattern):
        return pattern
    message = f"queue.log.date_format `{given}` is no pattern that can be used"
    raise Refusal(Problem("bad-date", message, ("queue", "log", "date_format")))


def _is_valid(engine: Engine, pattern: str) -> bool:
    try:
        engine.all("SELECT try_strptime('', ?)", pattern)
    except duckdb.InvalidInputException:
        return False
    return True


def _from_letters(given: str) -> str:
    """An M is the month before the hour, and minutes after it."""
    date = re.split("[hH]", given)[0]
    time = given.removeprefix(date)
    hour = "%I" if "a" in time.lower() else "%H"
    date_codes = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "m": "%m", "dd": "%d", "d": "%d"}
    time_codes = {"hh": hour, "h": hour, "mm": "%M", "m": "%M", "ss": "%S", "s": "%S", "am/pm": "%p", "a": "%p"}
    return _with_codes(date, date_codes) + _with_codes(time, time_codes)


def _with_codes(text: str, codes: dict[str, str]) -> str:
    """Where two keys of `codes` fit, the earlier is taken."""
    return re.sub("|".join(codes), lambda letters: codes[letters[0].lower()], text, flags=re.IGNORECASE | re.ASCII)
