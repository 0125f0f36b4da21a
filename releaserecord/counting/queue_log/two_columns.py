"""Joins a date and a time of day that a log keeps in two columns."""

from dataclasses import replace

from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.numbers import ungrouped_number

TIME_ROLES = ("arrived", "started", "resolved", "abandoned")

_MIDNIGHT = r"(?i)[T,\s\pZ]+(0?0:00(:00(\.0+)?)?|12:00(:00)?[\s\pZ]*AM)(Z|\+00(:?00)?)?$"
_SPREADSHEET_DAY_ZERO = "^1899-12-3[01][ T]"


def is_gap(text: str) -> str:
    """SQL that is true where a cell says that there is no time."""
    return f"fold({text}) IN ('', 'null', 'nat', 'nan', 'none', 'na', 'n/a')"


def split_roles(loaded: Loaded) -> list[str]:
    """The roles that have their date in `date_<role>`, and their time of day in `r_<role>`."""
    return [role for role in TIME_ROLES if {f"date_{role}", f"r_{role}"} <= loaded.found.keys()]


def shares_date(loaded: Loaded, role: str) -> bool:
    """Whether this role's column of dates also serves another role."""
    dates = {each: loaded.found[f"date_{each}"] for each in split_roles(loaded)}
    return role in dates and list(dates.values()).count(dates[role]) > 1


def with_times_joined(engine: Engine, loaded: Loaded) -> Loaded:
    """The same rows with each whole time in `r_<role>`. The time of day alone is kept as `clock_<role>`."""
    roles = split_roles(loaded)
    if not roles:
        return loaded
    joined = ", ".join(f"{_joined(role)} AS r_{role}" for role in roles)
    clocks = ", ".join(f"{_clock(role)} AS clock_{role}" for role in roles)
    return replace(loaded, view=engine.table(f"SELECT * REPLACE ({joined}), {clocks} FROM {loaded.view} ORDER BY row"))


def _joined(role: str) -> str:
    """With no time of day, nothing happened: the date may be there for another role."""
    return f"CASE WHEN {is_gap(f'r_{role}')} THEN '' ELSE trim({_date(role)} || ' ' || {_clock(role)}) END"


def _date(role: str) -> str:
    """A spreadsheet gives a date as its midnight or as a count of days, and pandas' JSON as epoch milliseconds."""
    text = f"tidy(date_{role})"
    number = ungrouped_number(text)
    return f"""CASE
        WHEN {number} BETWEEN 26000 AND 80000 AND {number} % 1 = 0
            THEN (DATE '1899-12-30' + {number}::INTEGER)::VARCHAR
        WHEN {number} BETWEEN 9e11 AND 1e13 AND {number} % 86400000 = 0 THEN epoch_ms({number}::BIGINT)::DATE::VARCHAR
        ELSE regexp_replace({text}, '{_MIDNIGHT}', '') END"""


def _clock(role: str) -> str:
    """A spreadsheet may give a time of day as a fraction of a day, or as a time on its day zero."""
    text = f"trim(r_{role})"
    fraction = ungrouped_number(text)
    return rf"""CASE
        WHEN regexp_full_match({text}, '0([.,]0|[.,][0-9]{{3,}}|[.,][27]?5)?')
            THEN (TIME '00:00' + to_seconds(least(round({fraction} * 86400), 86399)))::VARCHAR
        ELSE regexp_replace({text}, '{_SPREADSHEET_DAY_ZERO}', '') END"""
