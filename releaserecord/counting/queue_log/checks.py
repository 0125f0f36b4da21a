"""Finds what makes a log contradict itself, or unfit to measure waits from."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from releaserecord.bundle.keys.queue import LogColumns
from releaserecord.counting.queue_log.cells import Cells
from releaserecord.counting.queue_log.timeline import Flags, Timeline, local_week_times
from releaserecord.counting.queue_log.two_columns import TIME_ROLES, is_gap, shares_date, split_roles
from releaserecord.counting.readers.loaded import SHOWN, Loaded, header_key
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.problems import Problem
from releaserecord.stats.week import DAY, Floats

_TIMES_LOOKED_AT = 1000
_FEWEST_TO_SHOW_ROUNDING = 5
_OFFSET_FROM_UTC = ":[0-9.]+ ?([AP]M )?[+-](0[1-9]|1[0-4])(:?[0-9]{2})? *$"


def repeated_ids(cells: Cells) -> Iterator[Problem]:
    """A request that is listed twice would be counted twice."""
    if cells.has("id"):
        yield from repeated(cells.engine, cells.loaded, cells.view, "tidy(r_id)", "r_id", "id")


def ignored_ids(cells: Cells) -> Iterator[Problem]:
    """With a row for each event of a ticket, the busiest tickets would count several times."""
    for alias in cells.loaded.noticed:
        named = f"(SELECT row, tidy({alias}) AS name FROM {cells.view} WHERE NOT {is_gap(alias)})"
        is_repeated = f"name IN (SELECT name FROM {named} GROUP BY 1 HAVING count(*) > 1)"
        if found := cells.loaded.find(cells.engine, named, is_repeated, "name"):
            column = cells.loaded.column(alias)
            message = f"the column `{column}` repeats {found.shown}, so a request may have several rows"
            fix = f"export one row for each request, and write `id: {column}` in `queue.log.columns`; "
            fix += "if each row is an escalation of its own, name the column of its id there, or write `id: none`"
            yield cells.loaded.problem("ignored-column", message, found.rows, found.total, fix)
            return


def arrival_in_two_roles(cells: Cells, columns: LogColumns) -> Iterator[Problem]:
    """A wait that is measured from a column to itself is zero. A role that is not given takes a column by name."""
    arrived = cells.loaded.column("r_arrived")
    for role in ("started", "resolved"):
        is_given = cells.has(role) and cells.loaded.column(f"r_{role}") == arrived
        is_taken_by_name = not getattr(columns, role) and header_key(arrived) == role
        if is_given or is_taken_by_name:
            message = f"the column `{arrived}` has two roles, `arrived` and `{role}`"
            fix = "give each role its own column, in `queue.log.columns`"
            if role == "started":
                fix += "; if the log does not say when review started, write `started: none`"
            yield Problem("mapping-decides-result", message, fix=fix, file=str(cells.loaded.path))


def unknown_action_states(cells: Cells) -> Iterator[Problem]:
    """A reviewer must be able to tell whether an action may have happened."""
    found = cells.find(f"fold({cells.text('action_state')}) NOT IN ('', 'proposed', 'attempted')", "action_state")
    if found:
        message = f"the action state {found.shown} is unknown"
        fix = "write `proposed` or `attempted`, or leave it empty if it is not known"
        yield cells.loaded.problem("unknown-word", message, found.rows, found.total, fix)


def halves_of_times(cells: Cells) -> Iterator[Problem]:
    """A time in two columns needs both. A date alone would leave a request open, or be read as midnight."""
    loaded = cells.loaded
    for role in split_roles(loaded):
        has_date, has_clock = f"NOT {is_gap(f'date_{role}')}", f"NOT {is_gap(f'clock_{role}')}"
        is_whole = f"{has_date} AND regexp_matches(clock_{role}, '^[0-9]{{1,2}}:[0-9]{{2}}')"
        is_expected = has_clock if shares_date(loaded, role) else f"({has_clock} OR {has_date})"
        shown = f"trim(date_{role} || ' ' || clock_{role})"
        found = loaded.find(cells.engine, cells.view, f"{is_expected} AND NOT ({is_whole})", shown)
        if found:
            message = f"`{role}` is {found.shown}, which is not a date and then a time of day"
            fix = f"`{loaded.column(f'date_{role}')}` needs a date, and `{loaded.column(f'r_{role}')}` a time, as 09:30"
            yield loaded.problem("bad-date", message, found.rows, found.total, fix)


def times_out_of_order(loaded: Loaded, timeline: Timeline, zone: str) -> Iterator[Problem]:
    """Each request arrives, is started and is resolved in that order, and all before the log was exported."""
    latest = np.fmax.reduce(list(timeline.by_role.values()))
    faults: dict[str, Flags] = {
        "a request has no arrival time": np.isnan(timeline.arrived),
        "a request was started before it arrived": timeline.started < timeline.arrived,
        "a request was resolved before it arrived": timeline.resolved < timeline.arrived,
        "a request was resolved before it was started": timeline.resolved < timeline.started,
        "a request was abandoned before it arrived": timeline.abandoned_at < timeline.arrived,
        f"a time is later than `as_of`, {timeline.as_of.isoformat()}": latest > timeline.as_of.timestamp(),
    }
    for message, has_fault in faults.items():
        if not has_fault.any():
            continue
        fix = None
        if any(shares_date(loaded, role) for role in TIME_ROLES):
            fix = "one column of dates cannot show a request that passes midnight; export a date for each time"
        elif _in_repeated_hour(timeline, int(np.argmax(has_fault)), zone):
            fix = "that hour came twice, as the clocks went back; export the times with offsets"
        rows = timeline.rows[has_fault]
        yield loaded.problem("times-out-of-order", message, rows[:SHOWN].tolist(), len(rows), fix)


def _in_repeated_hour(timeline: Timeline, request: int, zone: str) -> bool:
    times = [float(column[request]) for column in timeline.by_role.values()]
    return any(datetime.fromtimestamp(time, ZoneInfo(zone)).fold for time in times if not np.isnan(time))


def times_too_coarse(loaded: Loaded, timeline: Timeline, zone: str) -> Iterator[Problem]:
    """Dates with no time of day, or numbers that a spreadsheet has rounded, would make most waits zero."""
    role = "resolved" if np.isnan(timeline.started).all() else "started"
    ends = timeline.by_role[role]
    ends = ends[~np.isnan(ends)]
    if not len(ends):
        return
    times = np.append(ends[:_TIMES_LOOKED_AT], timeline.arrived[:_TIMES_LOOKED_AT])
    local_times = local_week_times(times, zone)
    first_row = timeline.rows[:1].tolist()
    if _in_steps_of(DAY, local_times):
        fix = "export the times of day too, as waits are measured from them"
        yield loaded.problem("bad-date", f"`{role}` holds dates with no time", first_row, 1, fix)
    elif _look_rounded(times, local_times):
        fix = "export the log again with every digit, or with its times as dates"
        yield loaded.problem("bad-date", "the times are rounded too far to measure waits", first_row, 1, fix)


def _look_rounded(times: Floats, local_times: Floats) -> bool:
    """Epoch times cut to a few digits fall on whole thousands, and days with two decimals on steps of 864 s."""
    kept_to_five_minutes = _in_steps_of(300, times) and np.ptp(times) > 0
    if kept_to_five_minutes or len(times) < _FEWEST_TO_SHOW_ROUNDING:
        return False
    return _in_steps_of(1000, times) or _in_steps_of(864, local_times)


def _in_steps_of(seconds: int, times: Floats) -> bool:
    return not np.any(times % seconds)


def written_outside_utc(cells: Cells) -> bool:
    """Whether the log's writer gave some arrival an offset from UTC."""
    if cells.loaded.reader.has_typed_times:
        return False
    return cells.find(f"regexp_matches(r_arrived, '{_OFFSET_FROM_UTC}')", "arrived") is not None
