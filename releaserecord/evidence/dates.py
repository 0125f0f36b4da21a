"""Times as ticket systems export them, to seconds since the epoch."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import product
from zoneinfo import ZoneInfo

import duckdb
import numpy as np

from releaserecord.bundle.scalars import fold
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.loaded import Loaded
from releaserecord.problems import Problem, Refusal
from releaserecord.stats.week import DAY, Floats

_NAMED = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%a, %d %b %Y", "%A, %B %d, %Y")
_SHORT = ("%d/%b/%y", "%d-%b-%y", "%d/%b/%Y", "%d-%b-%Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
_TIMES = (
    "",
    *("".join(parts) for parts in product((" ", ", ", "T", " at "), _CLOCKS, ("", "%z", " %z", "Z", " UTC", " GMT"))),
)
_EITHER_WAY = r"^\s*([0-9]{1,2})[/.-]([0-9]{1,2})[/.-][0-9]{4}"
_YEAR_FIRST = " *[0-9]{4}[-/][-+0-9/:. T]+(Z|UTC|[A-Za-z]+/[A-Za-z_/]+)? *"
_ORDERS = {"day_first": "%d{0}%m{0}", "month_first": "%m{0}%d{0}"}
_EARLIEST, _LATEST, _MOST_PATTERNS = DAY, 32_503_680_000, 12


def read_times(
    engine: Engine, loaded: Loaded, view: str, columns: Sequence[str], zone: str, date_format: str | None
) -> list[Floats]:
    """An array for each SQL expression in `columns`, in row order, with NaN for an empty cell."""
    engine.all("SET TimeZone = ?", zone)
    order = re.sub(r"[- ]", "_", fold(date_format or ""))
    declared = order in _ORDERS
    own = _own_pattern(engine, date_format) if date_format and not declared else None
    patterns = [own] if own else []
    while True:
        # Under a pattern of the user's own, nothing else is tried: it may give the same digits another meaning.
        parsed = [_parsed(column, patterns, [] if own else _standard(column, loaded, zone)) for column in columns]
        rows, *times = engine.arrays(f"SELECT row, {', '.join(parsed)} FROM {view}", *patterns)
        failed = [np.flatnonzero((t < _EARLIEST) | (t >= _LATEST)) for t in times]
        if (index := next((i for i, found in enumerate(failed) if len(found)), None)) is None:
            return [np.round(t, 3) for t in times]
        bad = rows[failed[index]].tolist()
        ((text,),) = engine.all(f"SELECT {_spaced(columns[index])} FROM {view} WHERE row = ?", bad[0])
        dates = [own] if own else [*_NAMED, *_SHORT]  # a pattern for the date alone is tried with each time
        if not own and (re.match(_EITHER_WAY, text) or (declared and re.match(r"\d\d?[/.-]\d\d?[/.-]", text))):
            order = order if order in _ORDERS else _settle(engine, loaded, view, columns)
            year = "%Y" if re.match(_EITHER_WAY, text) else "%y"
            dates = [_ORDERS[order].format(separator) + year for separator in "/.-"]
        if not (pattern := _pattern_for(engine, text, dates)) or pattern in patterns or len(patterns) > _MOST_PATTERNS:
            named_zone = re.search(r"[0-9M] [A-Z]{3,5}$", text)
            fix = (
                "a zone's short name is read only if it is that of `queue.timezone`; or write an offset"
                if named_zone
                else None
            )
            raise Refusal(
                loaded.problem("bad-date", f"`{text[:60]}` is not a date that can be read", bad, len(bad), fix)
            )
        patterns.append(pattern)


def _own_pattern(engine: Engine, given: str) -> str:
    """Takes `DD/MM/YYYY HH:mm` as well as `%d/%m/%Y %H:%M`. An M is the month before the hour, and minutes after it."""
    pattern = given
    if "%" not in given:
        date, time = [*re.split("(?=[hH])", given, maxsplit=1), ""][:2]
        hour = "%I" if "a" in time.lower() else "%H"
        pattern = _respell(date, {"y{4}": "%Y", "yy": "%y", "m{4}": "%B", "mmm": "%b", "mm?": "%m", "dd?": "%d"})
        pattern += _respell(time, {"hh?": hour, "mm?": "%M", "ss?": "%S", "am/pm|a": "%p"})
    with suppress(duckdb.InvalidInputException):
        engine.all("SELECT try_strptime('', ?)", pattern)
        if "%" in pattern and "%Z" not in pattern:
            return pattern
    message = f"queue.log.date_format `{given}` is no pattern that can be used"
    raise Refusal(Problem("bad-date", message, ("queue", "log", "date_format")))


def _respell(text: str, codes: dict[str, str]) -> str:
    return re.sub(
        "|".join(f"({key})" for key in codes),
        lambda found: [*codes.values()][(found.lastindex or 1) - 1],
        text,
        flags=re.I,
    )


def _pattern_for(engine: Engine, text: str, dates: list[str]) -> str | None:
    for date in dates:
        patterns = [date + time for time in _TIMES]
        tests = ", ".join(f"year(try_strptime($1, ${i + 2}))" for i in range(len(patterns)))
        for pattern, year in zip(patterns, engine.all(f"SELECT {tests}", text, *patterns)[0], strict=True):
            if year and year >= 1970:
                return pattern
    return None


def is_gap(column: str) -> str:
    return f"fold({column}) IN ('', 'null', 'nat', 'nan', 'none', 'na', 'n/a')"


def _spaced(column: str) -> str:
    """Browsers and macOS put a narrow no-break space before AM and PM."""
    return f"tidy(replace(replace({column}, chr(8239), ' '), chr(160), ' '))"


def _parsed(column: str, patterns: list[str], others: list[str]) -> str:
    def by(index: int, pattern: str) -> str:
        stamp = f"try_strptime({_spaced(column)}, ${index + 1})"
        return f"epoch({stamp})" if pattern.endswith(("Z", "UTC", "GMT")) else f"epoch({stamp}::TIMESTAMPTZ)"

    last = f"CASE WHEN {is_gap(column)} THEN 'nan'::DOUBLE ELSE -1 END"
    ways = [*(by(index, pattern) for index, pattern in enumerate(patterns)), *others, last]
    return f"CASE WHEN {column} = '' THEN 'nan'::DOUBLE ELSE coalesce({', '.join(ways)}) END"


def _standard(column: str, loaded: Loaded, zone: str) -> list[str]:
    """Year first, epoch seconds or milliseconds, and spreadsheet days."""
    offsets = column  # DuckDB would take BST for Bangladesh, so only the queue's own short names are read
    for month in (1, 7):
        if (local := datetime(2025, month, 15, tzinfo=ZoneInfo(zone))).strftime("%Z").isalpha():
            offsets = f"replace({offsets}, ' {local:%Z}', '{local:%z}')"
    spelled = f"replace({column}, ',', '.')" if loaded.decimal_comma else column
    number = f"try_cast({spelled} AS DOUBLE)"
    return [
        *(
            f"CASE WHEN regexp_full_match({text}, '{_YEAR_FIRST}') THEN epoch(try_cast({text} AS TIMESTAMPTZ)) END"
            for text in (column, offsets)
        ),
        f"""CASE WHEN {number} BETWEEN 9e8 AND 1e10 THEN {number}
            WHEN {number} BETWEEN 9e11 AND 1e13 THEN {number} / 1000
            WHEN {number} BETWEEN 26000 AND 80000
            THEN epoch(epoch_ms(round(({number} - 25569) * {DAY})::BIGINT * 1000)::TIMESTAMPTZ) END""",
    ]


def _settle(engine: Engine, loaded: Loaded, view: str, columns: Sequence[str]) -> str:
    """Day or month first, where the log's own dates show which."""
    dates = f"""(SELECT row, text, try_cast(regexp_extract(text, '{_EITHER_WAY}', 1) AS INTEGER) AS a,
        try_cast(regexp_extract(text, '{_EITHER_WAY}', 2) AS INTEGER) AS b
        FROM (SELECT row, unnest([{", ".join(columns)}]) AS text FROM {view}))"""
    ((day_first, month_first, differ),) = engine.all(
        f"SELECT bool_or(a > 12), bool_or(b > 12), bool_or(a != b) FROM {dates}"
    )
    if day_first != month_first or not differ:
        return "month_first" if month_first else "day_first"
    ((row, text),) = engine.all(f"SELECT row, text FROM {dates} WHERE {'b > 12' if day_first else 'a != b'} LIMIT 1")
    fault = "is month first, while other dates are day first" if day_first else "could be day first or month first"
    raise Refusal(loaded.problem("ambiguous-date", f"the date `{text}` {fault}", [row], 1))


def local_week_times(times: Floats, zone: str) -> Floats:
    """Epoch seconds as local seconds from a Monday at 00:00. Offsets change only on a quarter hour."""
    quarters, index = np.unique(times // 900, return_inverse=True)
    local = ZoneInfo(zone)
    offsets = [datetime.fromtimestamp(quarter * 900, local).utcoffset() for quarter in quarters.tolist()]
    return np.asarray(
        times + np.array([offset.total_seconds() if offset else 0.0 for offset in offsets])[index] + 3 * DAY
    )
