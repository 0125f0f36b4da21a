"""Reads `--as-of`, and the archives that are to answer for that day."""

from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from releaserecord.archive.consulted import Archives
from releaserecord.bundle.parsing import times
from releaserecord.problems import Problem, Refusal, quoted
from releaserecord.signing.trust import Trust
from releaserecord.workflows.steps.consulting import archives_named, is_a_stand_in, read_archives

_GIVE_AN_ARCHIVE = "give the archive, or a copy of it, with `--archive`"


def earlier_day(given: date | str, now: datetime) -> date:
    """Raises `Refusal` unless it is plainly one day, and that day has ended in UTC."""
    spelled = str(given)
    try:
        moment = times.moment(spelled)
    except ValueError:
        raise _bad_day(spelled, "is not a date with its year first", "write it as `2027-06-30`") from None
    day = moment.date()
    if ":" in spelled or moment != datetime(day.year, day.month, day.day):
        raise _bad_day(spelled, "has a time of day", f"give the day alone, `{day}`: the answer is for its end, in UTC")
    if day >= now.date():
        when = "is today in UTC, which has not ended" if day == now.date() else "is in the future"
        raise _bad_day(spelled, when, f"give a day before {now.date()}, or leave out `--as-of` to ask about now")
    return day


def _bad_day(spelled: str, fault: str, fix: str) -> Refusal:
    return Refusal(Problem("bad-value", f"the day for `--as-of`, {quoted([spelled])}, {fault}", fix=fix))


def archives_for_an_earlier_day(trust: Trust, given: str | Path | None, now: datetime) -> Archives:
    """`read_archives`, where a copy may stand in for the trust file's, and is then held to its pinned head.

    Raises `Refusal` if there is no archive to ask, and `NotAuthentic` if a chain is broken.
    """
    if given is not None and is_a_stand_in(Path(given), trust):
        return replace(read_archives(replace(trust, archive=Path(given)), None, now), stand_in=Path(given))
    named = archives_named(trust, given)
    if not named:
        message = "no archive is named, and only an archive can answer for `--as-of`"
        raise Refusal(Problem("bad-trust", message, fix=_GIVE_AN_ARCHIVE))
    for archive in reversed(named):
        if not archive.is_dir():
            message = f"there is no archive at {archive}, and only an archive can answer for `--as-of`"
            raise Refusal(Problem("unreadable-file", message, fix=_GIVE_AN_ARCHIVE))
    return read_archives(trust, given, now)
