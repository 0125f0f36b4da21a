"""The figures that are kept of a log. None of them names a request."""

from datetime import datetime

import numpy as np

from releaserecord.counting.queue_log.cells import Cells
from releaserecord.counting.queue_log.timeline import Flags, Timeline, local_week_times, waited
from releaserecord.record.queue import LogSummary, Percentile, Percentiles, ReviewQueue
from releaserecord.stats.week import HOUR, WEEK, Floats

_BANDS = 200
_HOURS_IN_WEEK = WEEK // HOUR
_FOR_EVER = 1e300


def summarise(cells: Cells, timeline: Timeline, plan: ReviewQueue, handled: int) -> LogSummary:
    """Counts a log's requests against the plan's wait target. `handled` is how many gave a handling time."""
    target = plan.wait_target
    is_resolved = ~np.isnan(timeline.resolved)
    is_finished = is_resolved & ~timeline.is_abandoned
    has_no_start = is_finished & np.isnan(timeline.reached)
    started = np.where(has_no_start, timeline.resolved, timeline.reached)
    is_started = ~np.isnan(started)

    waits = waited(plan, timeline.arrived, np.where(is_started, started, timeline.now))
    resolutions = np.where(is_finished, timeline.resolved, timeline.now) - timeline.arrived
    is_matured = waited(plan, timeline.arrived, timeline.now) >= target.within
    left_out = cells.left_out()
    return LogSummary(
        as_of=_with_fixed_offset(timeline.as_of),
        since=_with_fixed_offset(datetime.fromtimestamp(timeline.arrived.min(), timeline.as_of.tzinfo)),
        target=target,
        requests=len(timeline.rows),
        left_out=left_out.requests,
        left_out_open=left_out.still_open,
        skipped_rows=cells.loaded.title_rows + cells.loaded.blank_rows,
        unresolved=_count(~is_resolved & ~timeline.is_abandoned),
        abandoned=_count(timeline.is_abandoned),
        no_start=_count(has_no_start),
        matured=_count(is_matured),
        met=_count(is_matured & is_started & (waits <= target.within)),
        wait=_percentiles(waits, is_started),
        resolution=_percentiles(resolutions, is_finished),
        handled=handled,
    )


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


def arrivals_by_hour(timeline: Timeline, zone: str) -> list[float] | None:
    """Mean arrivals in each hour of the week, from Monday. None when the log covers less than a week."""
    hours = (local_week_times(timeline.arrived, zone) // HOUR).astype(np.int64)
    hours_spanned = hours.max() - hours.min() + 1
    if hours_spanned < _HOURS_IN_WEEK and timeline.as_of.timestamp() - timeline.arrived.min() < WEEK:
        return None
    # Hours that the log covers more often than others must not look busier for it.
    covered = hours.min() + np.arange(max(hours_spanned, _HOURS_IN_WEEK))
    times_covered = np.bincount(covered % _HOURS_IN_WEEK, minlength=_HOURS_IN_WEEK)
    arrivals = np.bincount(hours % _HOURS_IN_WEEK, minlength=_HOURS_IN_WEEK)
    return list(np.round(arrivals / times_covered, 6).tolist())
