"""The types of durations, dates, times of day and time zones."""

import re
import zoneinfo
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Annotated

from pydantic import BeforeValidator

from releaserecord.bundle.parsing.scalars import NUMBER, UNITS, invalid, schema, text, word
from releaserecord.problems import quoted, suggest
from releaserecord.record.counted.queue import DAYS
from releaserecord.text import fold

_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TERM = rf"({NUMBER})\s*([a-z]+)\s*"
_LONGEST_DURATION = 60


def duration(value: object) -> float:
    """Seconds, from `90s`, `30 min` or `1h 30min`."""
    terms = _terms_of(text(value).lower())
    if not terms or any(unit not in UNITS for _, unit in terms):
        fix = "write it as `90s`, `30 min`, `4h` or `2 days`"
        raise invalid(f"is {quoted([value])}, but a duration has a unit", fix)
    seconds = float(sum(Decimal(size) * UNITS[unit] for size, unit in terms))
    if not 0.001 <= seconds <= 1e9:
        raise invalid(f"is `{value}`, but it must be above zero and under 30 years")
    return seconds


def _terms_of(spelled: str) -> list[tuple[str, str]]:
    """Each number with its unit, or nothing if the text holds anything else."""
    if len(spelled) < _LONGEST_DURATION and re.fullmatch(f"(?:{_TERM})+", spelled):
        return re.findall(_TERM, spelled)
    return []


def moment(value: object) -> datetime:
    """A date or time, year first."""
    iso = re.sub(r"(?i)\s*(utc|z)$", "Z", text(value)).replace("/", "-")
    unreadable = invalid(f"is {quoted([value])}, not a date or time", "write it year first, as in `2026-03-02 12:00`")
    try:
        result = datetime.fromisoformat(iso)
    except ValueError:
        raise unreadable from None
    if not 1970 <= result.year < 3000:
        raise unreadable
    return result


def _date(value: object) -> date:
    return moment(value).date()


def _time_of_day(value: object) -> str:
    found = re.fullmatch(r"(?P<hours>[0-9]{1,2}):(?P<minutes>[0-5][0-9])(?::00)?", text(value))
    if not found or int(found["hours"]) * 60 + int(found["minutes"]) > 24 * 60:
        raise invalid(f"is {quoted([value])}, not a time of day from `00:00` to `24:00`", code="bad-shift")
    return f"{int(found['hours']):02}:{found['minutes']}"


def _days(value: object) -> list[str]:
    items = value if isinstance(value, list) else word(value).split(",")
    days: set[int] = set()
    for item in items:
        days |= _days_in(fold(word(item)))
    return [DAYS[day] for day in sorted(days)]


def _days_in(span: str) -> set[int]:
    """The days of `wed`, `mon-fri` or `sat-mon`, from Monday as 0."""
    first_name, _, last_name = span.replace("–", "-").partition("-")
    first = _day_number(first_name.strip())
    last = _day_number(last_name.strip() or first_name.strip())
    length = (last - first) % 7 + 1
    return {(first + step) % 7 for step in range(length)}


def _day_number(day: str) -> int:
    for number, name in enumerate(_DAY_NAMES):
        if len(day) >= 3 and name.startswith(day):
            return number
    raise invalid(f"holds {quoted([day])}, which is no day", "write `[mon, tue]` or `mon-fri`", "bad-shift")


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in zoneinfo.available_timezones() - {"localtime"}}


def zone_named(name: str) -> str | None:
    """A time zone's own spelling of its name, if there is such a zone."""
    return _zones().get(fold(name))


def _zone(value: object) -> str:
    zone = zone_named(text(value))
    if zone:
        return zone
    fix = suggest(word(value), sorted(_zones().values()))
    if not fix.startswith("did you mean"):  # the first twenty zones would be no help
        fix = "use an IANA name, such as `Europe/Berlin` or `UTC`"
    raise invalid(f"is {quoted([value])}, which is no known time zone", fix)


Duration = Annotated[float, BeforeValidator(duration), schema("string", examples=["15 min", "4h"])]
TimeOfDay = Annotated[str, BeforeValidator(_time_of_day), schema("string", examples=["09:00"])]
Days = Annotated[list[str], BeforeValidator(_days), schema(["array", "string"], examples=["mon-fri"])]
Zone = Annotated[str, BeforeValidator(_zone), schema("string", examples=["Europe/Berlin"])]
Moment = Annotated[datetime, BeforeValidator(moment), schema("string", examples=["2026-03-02 12:00"])]
Day = Annotated[date, BeforeValidator(_date), schema("string", examples=["2036-12-31"])]
