"""Knows a review queue's log by its columns of times."""

import re

from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import NAMES
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.telling import calls_for

_TIME_NAMES = {
    "arrived": r".*(arriv|creat|open|receiv|submit|queued|escalated|raised).*",
    "started": r".*(start|assign|pick|claim|first (response|reply)).*",
    "resolved": r".*(resol|solved|clos|complet|finish|done|(\b|review)end).*",
}
_DATE_AND_TIME = re.compile(r".{6,20}[ T][0-9]{1,2}:[0-9]{2}.{0,24}|1[0-9]{9}([0-9]{3}|\.[0-9]+)?")


def log_columns(contents: Contents, roles: Roles) -> dict[str, str | None]:
    """Role → column, with None for a needed one that only the user can name. Empty if the file is no queue log."""
    # A bundle can read a log neither from a harness's file nor from inside a report.
    if contents.has_own_roles or contents.records or roles.show_results:
        return {}
    times = list(filter(_holds_times, contents.columns))
    if len(times) < 2:
        return {}
    columns: dict[str, str | None] = {}
    identifier = next(filter(_identifies, contents.columns), None)
    if any(map(_repeats_a_ticket, contents.columns)):
        columns["id"] = None
    elif identifier:
        columns["id"] = identifier.name
    columns |= _time_roles(times)
    # Any run has a start and an end. Only a queue has arrivals.
    if "arrived" not in columns:
        return {}
    columns.setdefault("resolved", None)
    return columns


def _time_roles(times: list[ColumnContents]) -> dict[str, str]:
    names: dict[str, str] = {}
    for role, usual in _TIME_NAMES.items():
        fitting = [column.name for column in times if column.is_named(usual) and column.name not in names.values()]
        if fitting:
            names[role] = max(fitting, key=lambda name: header_key(name) == role)
    return names


def _identifies(column: ColumnContents) -> bool:
    return (column.is_named(NAMES["id"].plain) or calls_for("id", column.name)) and not column.mostly_repeats


def _repeats_a_ticket(column: ColumnContents) -> bool:
    return calls_for("id", column.name) and column.repeats


def _holds_times(column: ColumnContents) -> bool:
    times = [value for value in column.values if _DATE_AND_TIME.fullmatch(value)]
    return 2 * len(times) > len(column.words)
