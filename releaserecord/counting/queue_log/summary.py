"""The figures that are kept of a log, for a record and for a forecast. None of them names a request."""

from datetime import datetime

import numpy as np

from releaserecord.bundle.keys.queue import Log
from releaserecord.bundle.parsing.scalars import UNITS
from releaserecord.counting.queue_log.cells import Cells, advice_if_a_marker
from releaserecord.counting.queue_log.timeline import Flags, Timeline, local_week_times, together, waited
from releaserecord.counting.queue_log.times import Timelines
from releaserecord.counting.queue_log.two_columns import is_gap
from releaserecord.counting.readers.numbers import NumberColumn
from releaserecord.problems import Refusal
from releaserecord.record.counted.queue import (
    FEWEST_HANDLED,
    LogLayout,
    LogSummary,
    Observed,
    Percentile,
    Percentiles,
    ReviewQueue,
)
from releaserecord.record.figures.forecast import Arrivals, LoggedWork
from releaserecord.stats.week import HOUR, HOURS_IN_WEEK, WEEK, Floats

_OWN_UNIT = r"\pL+\.?[\s\pZ]*$"
_UNCLEAR = r"^[0-9]+:[0-9]+$|(^|[\s\pL])[1-9][0-9]{0,2}\.[0-9]{3} ?\pL"
"""`6:30`, or a duration in several units of which one may be thousands, as `1,200 min 5 s`."""


def handling_times(cells: Cells, timeline: Timeline, log: Log) -> Floats:
    """The seconds of work on each resolved request that shows any: as logged, or else from start to resolution.

    Raises Refusal for a logged time that is unreadable or could be misread.
    """
    return _work(timeline, _logged_seconds(cells, log) if cells.has("handling") else None)


def _work(timeline: Timeline, logged: Floats | None) -> Floats:
    seconds = np.where(timeline.is_abandoned, np.nan, timeline.resolved - timeline.started)
    if logged is not None:
        seconds = np.where(np.isnan(logged), seconds, logged)
    return seconds[~np.isnan(timeline.resolved) & (seconds >= 0)]


def _seconds_sql(cells: Cells, log: Log) -> str:
    """Reads a number with its unit or without, or `hh:mm:ss`; not `6:30`, which could be hours or minutes."""
    amount = f"regexp_replace(r_handling, '{_OWN_UNIT}', '')"
    number = NumberColumn(cells.engine, cells.loaded, log, "r_handling", amount).number()
    own_unit = f"fold(regexp_extract(r_handling, '{_OWN_UNIT}'))"
    duration = "replace(fold(r_handling), ',', '.')"
    unit = log.handling_unit
    return f"""CASE
        WHEN {is_gap("r_handling")} THEN 'nan'::DOUBLE
        WHEN {number} IS NULL THEN
            CASE WHEN NOT regexp_matches({duration}, '{_UNCLEAR}') THEN epoch(try_cast({duration} AS INTERVAL)) END
        WHEN {own_unit} = '' THEN {number} * {UNITS[unit] if unit else "NULL"}
        ELSE epoch(try_cast({number} || ' ' || {own_unit} AS INTERVAL)) END"""


def _logged_seconds(cells: Cells, log: Log) -> Floats:
    seconds = _seconds_sql(cells, log)
    unread = cells.find(f"NOT {is_gap('r_handling')} AND NOT coalesce({seconds} BETWEEN 0 AND 1e9, false)", "handling")
    if not unread:
        return cells.engine.arrays(f"SELECT {seconds} FROM {cells.view}")[0]
    if log.handling_unit:
        message = f"the handling time {unread.shown} cannot be read"
        fix = "write `6 min` or `00:06:00`, or a number from 0"
    else:
        message = f"the handling time {unread.shown} has no clear unit"
        fix = "write `6 min` or `00:06:00`, or give the unit of bare numbers in `queue.log.handling_unit`"
    first = cells.engine.value(f"SELECT r_handling FROM {cells.view} WHERE row = ?", min(unread.rows))
    fix = advice_if_a_marker(first) or fix
    raise Refusal(cells.loaded.problem("bad-number", message, unread.rows, unread.total, fix))


def logged_work(timeline: Timeline, handling: Floats, zone: str) -> LoggedWork:
    """`handling` holds the handling times that were measured, and `zone` is the queue's."""
    return LoggedWork(
        last_week=_last_week(timeline.arrived, zone),
        last_four_weeks=_whole_hours(timeline.arrived, 4 * WEEK, zone),
        handling_time=float(handling.mean()) if len(handling) >= FEWEST_HANDLED else None,
        backlog=int(np.sum(np.isnan(timeline.resolved) & ~timeline.is_abandoned)),
    )


def _last_week(arrived: Floats, zone: str) -> Arrivals:
    """Ends at the last arrival and not at `as_of`, so that a log which stops early does not look quiet."""
    end = arrived.max()
    start = max(arrived.min(), end - WEEK)
    return _stretch(arrived[arrived > start], start, end, zone)


def _whole_hours(arrived: Floats, seconds: int, zone: str) -> Arrivals:
    """The hours of the queue's clock that the log's last `seconds` cover from start to end."""
    start, end = max(arrived.min(), arrived.max() - seconds), arrived.max()
    local_start, local_end = local_week_times(np.array([start, end]), zone)
    start = round(start + -local_start % HOUR)
    end = max(start, round(end - local_end % HOUR))
    return _stretch(arrived[(arrived >= start) & (arrived < end)], start, end, zone)


def _stretch(arrived: Floats, start: float, end: float, zone: str) -> Arrivals:
    starts, hours = _quarters(start, end)
    counts = _by_hour(local_week_times(arrived, zone)).astype(int)
    return Arrivals(counts=counts.tolist(), covered=_by_hour(local_week_times(starts, zone), hours).tolist())


def _quarters(start: float, end: float) -> tuple[Floats, Floats]:
    """Cuts a span at each quarter hour, where some zone's hour starts. Gives each piece's start, and its hours."""
    quarter = HOUR / 4
    edges = np.clip(np.arange(start // quarter, end // quarter + 2) * quarter, start, end)
    return edges[:-1], np.diff(edges) / HOUR


def _by_hour(local_times: Floats, weights: Floats | None = None) -> Floats:
    hours = (local_times // HOUR).astype(np.int64) % HOURS_IN_WEEK
    return np.bincount(hours, weights, minlength=HOURS_IN_WEEK).astype(float)


_BANDS = 200
_FOR_EVER = 1e300


class _Waits:
    """How each request of a timeline fared against the wait target."""

    def __init__(self, timeline: Timeline, plan: ReviewQueue) -> None:
        within = plan.wait_target.within
        self.is_open = np.isnan(timeline.resolved) & ~timeline.is_abandoned
        self.is_finished = ~np.isnan(timeline.resolved) & ~timeline.is_abandoned
        self.has_no_start = self.is_finished & np.isnan(timeline.reached)
        started = np.where(self.has_no_start, timeline.resolved, timeline.reached)
        self.is_started = ~np.isnan(started)
        self.seconds = waited(plan, timeline.arrived, np.where(self.is_started, started, timeline.now))
        self.is_matured = waited(plan, timeline.arrived, timeline.now) >= within
        self.has_met = self.is_matured & self.is_started & (self.seconds <= within)


def summarise(cells: Cells, timeline: Timeline, others: Timeline, plan: ReviewQueue, handled: int) -> LogSummary:
    """Counts a log's requests against the plan's wait target.

    `others` are those that `where` leaves out, and `handled` is how many requests gave a handling time.
    """
    waits = _Waits(timeline, plan)
    resolutions = np.where(waits.is_finished, timeline.resolved, timeline.now) - timeline.arrived
    left_out = cells.left_out()
    return LogSummary(
        as_of=_with_fixed_offset(timeline.as_of),
        since=_with_fixed_offset(datetime.fromtimestamp(timeline.arrived.min(), timeline.as_of.tzinfo)),
        target=plan.wait_target,
        requests=len(timeline.rows),
        left_out=left_out.requests,
        left_out_open=left_out.still_open,
        left_out_late=_late(others, plan),
        skipped_rows=cells.loaded.title_rows + cells.loaded.blank_rows,
        unresolved=_count(waits.is_open),
        abandoned=_count(timeline.is_abandoned),
        no_start=_count(waits.has_no_start),
        matured=_count(waits.is_matured),
        met=_count(waits.has_met),
        wait=_percentiles(waits.seconds, waits.is_started),
        resolution=_percentiles(resolutions, waits.is_finished),
        handled=handled,
    )


def with_left_out(kept: Observed, cells: Cells, log: Log, times: Timelines, plan: ReviewQueue) -> Observed:
    """What the log would show with no filter. A request whose times make no sense has not met the target."""
    others = times.left_out
    is_usable = ~_is_out_of_order(others) & (others.arrived <= others.now)
    timeline = together(times.kept, others, is_usable)
    logged = None
    if cells.has("handling"):
        seconds = _seconds_sql(cells, log)
        or_none = f"CASE WHEN {seconds} BETWEEN 0 AND 1e9 THEN {seconds} ELSE 'nan' END"
        in_file, rows = cells.engine.arrays(f"SELECT {or_none}, row FROM {cells.loaded.view} ORDER BY row")
        logged = in_file[np.searchsorted(rows, timeline.rows)]
    handling = _work(timeline, logged)
    summary = summarise(cells, timeline, others, plan, handled=len(handling))
    unusable = kept.requests + kept.left_out - summary.requests
    return Observed(
        **dict(summary.but(left_out=0, left_out_open=0, left_out_late=0)),
        handling=band_means(handling),
        by_hour=arrivals_by_hour(timeline, plan.timezone, log),
        layout=LogLayout(),
    ).but(requests=summary.requests + unusable, matured=summary.matured + unusable)


def _is_out_of_order(timeline: Timeline) -> Flags:
    return np.fmin(timeline.started, timeline.resolved) < timeline.arrived


def _late(timeline: Timeline, plan: ReviewQueue) -> int:
    """How many requests missed the target, and are resolved or abandoned. A wait below zero did not meet it."""
    if not len(timeline.rows):
        return 0
    waits = _Waits(timeline, plan)
    return _count(waits.is_matured & (_is_out_of_order(timeline) | ~waits.has_met) & ~waits.is_open)


def _count(flags: Flags) -> int:
    return int(flags.sum())


def _with_fixed_offset(moment: datetime) -> datetime:
    """As it will be read back from a record. In an hour that came twice, a time in a named zone equals no other."""
    return datetime.fromisoformat(moment.isoformat())


def _percentiles(seconds: Floats, has_ended: Flags) -> Percentiles:
    at_worst = np.where(has_ended, seconds, _FOR_EVER)

    def percentile(share: float) -> Percentile:
        so_far = float(np.quantile(seconds, share, method="inverted_cdf"))
        longest = float(np.quantile(at_worst, share, method="inverted_cdf"))
        return Percentile(seconds=round(so_far, 3), at_least=longest > so_far)

    return Percentiles(median=percentile(0.5), ninetieth=percentile(0.9))


def band_means(seconds: Floats) -> list[float]:
    """The mean of each equal quantile band. Unlike plain quantiles of a long tail, these keep the overall mean."""
    size = len(seconds)
    if size == 0:
        return []
    bands = min(_BANDS, size)
    running_total = np.append(0, np.cumsum(np.sort(seconds)))
    totals_at_edges = np.interp(np.linspace(0, size, bands + 1), np.arange(size + 1), running_total)
    band_totals = np.maximum(0, np.diff(totals_at_edges))
    return list(np.round(band_totals * bands / size, 3).tolist())


def arrivals_by_hour(timeline: Timeline, zone: str, log: Log) -> list[float] | None:
    """Mean arrivals in each hour of the week, from Monday. None when the log covers less than a week."""
    times = local_week_times(timeline.arrived, zone)
    start, end = times.min() // HOUR * HOUR, (times.max() // HOUR + 1) * HOUR
    if end - start < WEEK and timeline.as_of.timestamp() - timeline.arrived.min() < WEEK:
        return None
    if not log.is_before_format_3:
        # An export may start and stop within an hour, so it is taken to reach only one usual gap past its arrivals.
        gap = (times.max() - times.min()) / max(1, len(times) - 1)
        start, end = max(start, times.min() - gap), min(end, times.max() + gap)
    # Hours that the log covers more often than others must not look busier for it.
    times_covered = _by_hour(*_quarters(start, max(end, start + WEEK)))
    return list(np.round(_by_hour(times) / times_covered, 6).tolist())
