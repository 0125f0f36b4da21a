"""How long reviewers worked on each request."""

import numpy as np

from releaserecord.bundle.scalars import UNITS
from releaserecord.counting.queue_log.cells import Cells
from releaserecord.counting.queue_log.timeline import Timeline
from releaserecord.counting.queue_log.two_columns import is_gap
from releaserecord.problems import Refusal
from releaserecord.stats.week import Floats


def handling_times(cells: Cells, timeline: Timeline, unit: str | None) -> Floats:
    """The seconds of work on each resolved request that shows any: as logged, or else from start to resolution.

    `unit` is that of bare numbers. Raises Refusal for a logged time that is unreadable or could be misread.
    """
    seconds = np.where(timeline.is_abandoned, np.nan, timeline.resolved - timeline.started)
    if cells.has("handling"):
        _refuse_doubtful_thousands(cells)
        logged = _logged_seconds(cells, unit)
        seconds = np.where(np.isnan(logged), seconds, logged)
    return seconds[~np.isnan(timeline.resolved) & ~np.isnan(seconds)]


def _refuse_doubtful_thousands(cells: Cells) -> None:
    """2.400 is 2,400 or 2.4, unless another value shows that the column has decimals."""
    is_doubtful = "regexp_full_match(trim(r_handling), '[1-9][0-9]{0,2}[.,][0-9]{3}')"
    found = cells.find(is_doubtful, "handling")
    if not found or cells.find(f"regexp_matches(r_handling, '[.,]') AND NOT {is_doubtful}", "handling"):
        return
    if cells.loaded.decimal_comma or cells.find("regexp_full_match(r_handling, ' *[0-9]+ *')", "handling"):
        message = f"the handling time {found.shown} could be units or thousands"
        fix = "write it with no thousands separator"
        raise Refusal(cells.loaded.problem("bad-number", message, found.rows, found.total, fix))


def _logged_seconds(cells: Cells, unit: str | None) -> Floats:
    """Reads a duration with its unit, `hh:mm:ss`, or a bare number; not `6:30`, which could be hours or minutes."""
    text = cells.with_decimal_point("fold(r_handling)")
    seconds_in_unit = UNITS[unit] if unit else "NULL"
    seconds = f"""CASE
        WHEN {is_gap("r_handling")} THEN 'nan'::DOUBLE
        WHEN try_cast({text} AS DOUBLE) IS NOT NULL THEN try_cast({text} AS DOUBLE) * {seconds_in_unit}
        WHEN NOT regexp_full_match({text}, '[0-9]+:[0-9]+') THEN epoch(try_cast({text} AS INTERVAL)) END"""
    unread = cells.find(f"NOT {is_gap('r_handling')} AND NOT coalesce({seconds} BETWEEN 0 AND 1e9, false)", "handling")
    if not unread:
        return cells.engine.arrays(f"SELECT {seconds} FROM {cells.view}")[0]
    if unit:
        message = f"the handling time {unread.shown} cannot be read"
        fix = "write `6 min` or `00:06:00`, or a number from 0 with a point for decimals"
    else:
        message = f"the handling time {unread.shown} has no clear unit"
        fix = "write `6 min` or `00:06:00`, or give the unit of bare numbers in `queue.log.handling_unit`"
    raise Refusal(cells.loaded.problem("bad-number", message, unread.rows, unread.total, fix))
