"""Reads a queue log: checks its times, summarises it for the record, and lists its open requests for the handoff."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from releaserecord.bundle.queue import MAY_HAVE_HAPPENED, Log, LogColumns, LogLayout, ReviewQueue
from releaserecord.bundle.scalars import UNITS
from releaserecord.evidence.dates import is_gap, local_week_times, read_times
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import refusal
from releaserecord.evidence.identity import repeated
from releaserecord.evidence.loaded import Loaded
from releaserecord.evidence.privacy import without_names
from releaserecord.evidence.tables import lacks, load_roles
from releaserecord.evidence.words import TRUTH
from releaserecord.problems import Problem, Refusal, collecting, refuse_if_any
from releaserecord.stats.week import DAY, HOUR, WEEK, Floats, Rota

BANDS = 200
_YES, _NO = (", ".join(f"'{word}'" for word in TRUTH if TRUTH[word] is truth) for truth in (True, False))


@dataclass(frozen=True)
class QueueLog:
    """Times are epoch seconds, and NaN where there is none."""

    engine: Engine
    loaded: Loaded
    queue: ReviewQueue
    log: Log
    view: str
    left_out: int
    left_out_open: int
    as_of: datetime
    rows: NDArray[np.int64]
    arrived: Floats
    started: Floats
    resolved: Floats
    handling: Floats
    abandoned: NDArray[np.bool_]

    @property
    def is_open(self) -> NDArray[np.bool_]:
        return np.asarray(np.isnan(self.resolved) & ~self.abandoned)

    def waited(self, start: Floats, end: Floats) -> Floats:
        """Time on the wait target's clock."""
        if self.queue.wait_target.clock == "wall":
            return np.round(end - start, 3)
        clock, zone = Rota.from_shifts(self.queue.capacity.spans).staffed_clock, self.queue.timezone
        return np.maximum(0, np.round(clock(local_week_times(end, zone)) - clock(local_week_times(start, zone)), 3))

    def summary(self) -> dict[str, Any]:
        now, target = np.full(len(self.rows), self.as_of.timestamp()), self.queue.wait_target
        no_start = np.isnan(self.started) & ~np.isnan(self.resolved) & ~self.abandoned
        started = np.where(no_start, self.resolved, self.started)
        waiting = np.isnan(started)
        waits = self.waited(self.arrived, np.where(waiting, now, started))
        matured = self.waited(self.arrived, now) >= target.within
        unfinished = np.isnan(self.resolved) | self.abandoned
        handling = np.sort(self.handling[~np.isnan(self.handling)])
        layout = {
            key: value for key, value in self.log.to_json().items() if key in LogLayout.model_fields and key != "path"
        }
        return {
            "as_of": self.as_of.isoformat(),
            "since": datetime.fromtimestamp(self.arrived.min(), self.as_of.tzinfo).isoformat(),
            "target": target.to_json(),
            "requests": len(self.rows),
            "left_out": self.left_out,
            "left_out_open": self.left_out_open,
            "skipped_rows": self.loaded.title_rows + self.loaded.blank_rows,
            "unresolved": int(self.is_open.sum()),
            "abandoned": int(self.abandoned.sum()),
            "no_start": int(no_start.sum()),
            "matured": int(matured.sum()),
            "met": int((matured & ~waiting & (waits <= target.within)).sum()),
            "wait": _percentiles(waits, waiting),
            "resolution": _percentiles(np.where(unfinished, now, self.resolved) - self.arrived, unfinished),
            "handled": len(handling),
            "handling": _bands(handling),
            "by_hour": self._by_hour(),
            "layout": layout | {"where": without_names(self.log.where, self.loaded)},
        }

    def require_zone(self) -> None:
        """Shifts are in local time, which a log with offsets shows not to be the default, UTC."""
        if self.queue.capacity.shifts and "timezone" not in self.queue.model_fields_set:
            offset = "regexp_matches(r_arrived, ':[0-9.]+ ?([AP]M )?[+-](0[1-9]|1[0-4])(:?[0-9]{2})? *$')"
            if self.loaded.format != "parquet" and self.loaded.find(self.engine, self.view, offset, "r_arrived"):
                message = "queue has shifts and no `timezone`, and the times in its log are not in UTC"
                raise Refusal(
                    Problem("missing-key", message, ("queue",), "name the shifts' zone, as `timezone: Asia/Tokyo`")
                )

    def _by_hour(self) -> list[float] | None:
        hours = (local_week_times(self.arrived, self.queue.timezone) // HOUR).astype(np.int64)
        if hours.max() - hours.min() + 1 < 168 and self.as_of.timestamp() - self.arrived.min() < WEEK:
            return None
        # Hours that the log covers more often than others must not look busier for it.
        covered = np.bincount(np.arange(hours.min(), max(hours.max() + 1, hours.min() + 168)) % 168, minlength=168)
        return list(np.round(np.bincount(hours % 168, minlength=168) / covered, 6).tolist())

    def open_requests(self) -> list[dict[str, Any]]:
        """Oldest first, with any abandoned one whose action nobody has checked. `state` is None with no action."""
        texts = ", ".join(
            f"trim(r_{role})" if f"r_{role}" in self.loaded.found else "''"
            for role in ("id", "reason", "action", "action_state")
        )
        unresolved = np.isnan(self.resolved)
        rows, gave_up = self.rows[unresolved], self.abandoned[unresolved]
        arrived, started = self.arrived[unresolved], self.started[unresolved]
        actions_unseen = "r_action_state" in self.loaded.found and "r_action" not in self.loaded.found
        chosen = self.engine.constants({"row": "BIGINT"}, ([row] for row in rows.tolist()))
        cells = self.engine.all(f"SELECT {texts} FROM {self.view} JOIN {chosen} USING (row) ORDER BY row")
        lines = self.loaded.lines(rows.tolist()) if len(rows) and "r_id" not in self.loaded.found else rows
        left = self.queue.wait_target.within - self.waited(arrived, np.full(len(rows), self.as_of.timestamp()))
        found = [
            {
                "id": name or f"{self.loaded.unit} {lines[index]}",
                "age": self.as_of.timestamp() - float(arrived[index]),
                "time_to_target": float(left[index]) if math.isnan(started[index]) and not gave_up[index] else None,
                "abandoned": bool(gave_up[index]),
                "reason": reason,
                "action": action,
                "state": state.strip().lower() or ("unknown" if action or actions_unseen else None),
            }
            for index, (name, reason, action, state) in enumerate(cells)
        ]
        found = [item for item in found if not item["abandoned"] or item["state"] in MAY_HAVE_HAPPENED]
        return sorted(found, key=lambda request: (-request["age"], request["id"]))


def _percentiles(times: Floats, unfinished: NDArray[np.bool_]) -> list[dict[str, Any]]:
    so_far, at_worst = (
        np.quantile(values, [0.5, 0.9], method="inverted_cdf") for values in (times, np.where(unfinished, 1e300, times))
    )
    return [{"seconds": round(float(a), 3), "at_least": bool(b > a)} for a, b in zip(so_far, at_worst, strict=True)]


def _bands(ordered: Floats) -> list[float]:
    """Band means keep the overall mean exact, which plain quantiles of a long-tailed time do not."""
    if not (count := min(BANDS, len(ordered))):
        return []
    totals = np.interp(
        np.linspace(0, len(ordered), count + 1), np.arange(len(ordered) + 1), np.append(0, np.cumsum(ordered))
    )
    return list(np.round(np.maximum(0, np.diff(totals)) * count / len(ordered), 3).tolist())


def read_log(engine: Engine, path: Path, queue: ReviewQueue, log: Log) -> QueueLog:
    loaded, kept = load_roles(engine, path, log, log.columns, list(LogColumns.model_fields), {})
    needed = [role for role in ("arrived", "resolved") if f"r_{role}" not in loaded.found]
    refuse_if_any(lacks(loaded, role, f"name it in `queue.log.columns.{role}`") for role in needed)
    view = engine.table(f"FROM {loaded.view} WHERE {kept} ORDER BY row") if log.where else loaded.view
    cells = {role: f"r_{role}" if f"r_{role}" in loaded.found else "''" for role in LogColumns.model_fields}
    rows, gave_up = engine.arrays(f"SELECT row, fold({cells['abandoned']}) NOT IN ('', {_NO}) FROM {view}")
    if not len(rows):
        raise refusal("no-rows", path, f"`where` leaves no row of {path.name}")
    problems = list(repeated(engine, loaded, view, "tidy(r_id)", "r_id", "id")) if "r_id" in loaded.found else []
    states = f"fold({cells['action_state']}) NOT IN ('', 'proposed', 'attempted')"
    if found := loaded.find(engine, view, states, cells["action_state"]):
        fix = "write `proposed` or `attempted`, or leave it empty if it is not known"
        problems.append(loaded.problem("unknown-word", f"the action state {found[2]} is unknown", *found[:2], fix))
    as_of = log.as_of if log.as_of.tzinfo else log.as_of.replace(tzinfo=ZoneInfo(queue.timezone))
    with collecting(problems), engine.reporting(f"Reading times in {path.name}"):
        when_given_up = f"CASE WHEN fold({cells['abandoned']}) IN ({_YES}, {_NO}) THEN '' ELSE {cells['abandoned']} END"
        columns = [cells["arrived"], cells["started"], cells["resolved"], when_given_up]
        arrived, started, resolved, left = read_times(engine, loaded, view, columns, queue.timezone, log.date_format)
        times = {"arrived": arrived, "started": started, "resolved": resolved, "abandoned": left}
        problems += _out_of_order(loaded, rows, times, as_of, queue.timezone)
        measured = np.where(gave_up, np.nan, resolved - started)
        handling = _handling(engine, loaded, view, log) if "r_handling" in loaded.found else measured
    refuse_if_any(problems or _too_coarse(loaded, rows, times, queue.timezone))
    started = np.where(left < started, np.nan, started)  # nobody was there any more
    is_open = f"{is_gap('r_resolved')} AND fold({cells['abandoned']}) IN ('', {_NO})"
    ((left_out, hidden),) = engine.all(
        f"SELECT count(*), count(*) FILTER ({is_open}) FROM {loaded.view} WHERE NOT ({kept})"
    )
    handling = np.where(np.isnan(resolved), np.nan, np.where(np.isnan(handling), measured, handling))
    return QueueLog(
        engine, loaded, queue, log, view, left_out, hidden, as_of, rows, arrived, started, resolved, handling, gave_up
    )


def _out_of_order(
    loaded: Loaded, rows: NDArray[np.int64], times: dict[str, Floats], as_of: datetime, zone: str
) -> Iterator[Problem]:
    faults = {"a request has no arrival time": np.isnan(times["arrived"])}
    for first, second in (
        ("arrived", "started"),
        ("arrived", "resolved"),
        ("started", "resolved"),
        ("arrived", "abandoned"),
    ):
        faults[f"a request was {second} before it {'was ' * (first == 'started')}{first}"] = (
            times[second] < times[first]
        )
    faults[f"a time is later than `as_of`, {as_of.isoformat()}"] = (
        np.fmax.reduce(list(times.values())) > as_of.timestamp()
    )
    for message, found in faults.items():
        if found.any():
            stamps = [float(column[found][0]) for column in times.values() if not np.isnan(column[found][0])]
            twice = any(datetime.fromtimestamp(stamp, ZoneInfo(zone)).fold for stamp in stamps)
            fix = "that hour came twice, as the clocks went back; export the times with offsets" if twice else None
            yield loaded.problem("times-out-of-order", message, rows[found][:5].tolist(), int(found.sum()), fix)


def _too_coarse(loaded: Loaded, rows: NDArray[np.int64], times: dict[str, Floats], zone: str) -> Iterator[Problem]:
    """Dates with no time of day, or numbers that a spreadsheet has rounded, would make most waits zero."""
    for role in ("started", "resolved"):
        if len(known := times[role][~np.isnan(times[role])]):
            stamps, first = np.append(known[:1000], times["arrived"][:1000]), rows[:1].tolist()
            local = local_week_times(stamps, zone)
            # Epoch times cut to a few digits fall on whole thousands, and days with two decimals on steps of 864 s.
            rounded = not np.any(stamps % 1000) or not np.any(local % 864)
            on_the_clock = not np.any(stamps % 300) and np.ptp(stamps) > 0
            if not np.any(local % DAY):
                fix = "export the times of day too, as waits are measured from them"
                yield loaded.problem("bad-date", f"`{role}` holds dates with no time", first, 1, fix)
            elif rounded and len(stamps) > 4 and not on_the_clock:
                fix = "export the log again with every digit, or with its times as dates"
                yield loaded.problem("bad-date", "the times are rounded too far to measure waits", first, 1, fix)
            return


def _handling(engine: Engine, loaded: Loaded, view: str, log: Log) -> Floats:
    """A duration with its unit, `hh:mm:ss`, or a bare number in `handling_unit`."""
    text = "replace(fold(r_handling), ',', '.')" if loaded.decimal_comma else "fold(r_handling)"
    seconds = f"""CASE WHEN {text} = '' THEN 'nan'::DOUBLE
        WHEN try_cast({text} AS DOUBLE) IS NOT NULL
        THEN try_cast({text} AS DOUBLE) * {UNITS.get(log.handling_unit or "", "NULL")}
        WHEN NOT regexp_full_match({text}, '[0-9]+:[0-9]+') THEN epoch(try_cast({text} AS INTERVAL)) END"""
    # 2.400 is 2,400 or 2.4, unless another value shows that the column has decimals.
    grouped = "regexp_full_match(trim(r_handling), '[1-9][0-9]{0,2}[.,][0-9]{3}')"
    ((doubtful, decimals, whole),) = engine.all(
        f"SELECT bool_or({grouped}), bool_or(regexp_matches(r_handling, '[.,]') AND NOT {grouped}), "
        f"bool_or(regexp_full_match(r_handling, ' *[0-9]+ *')) FROM {view}"
    )
    doubtful = doubtful and not decimals and (whole or loaded.decimal_comma)
    if doubtful and (found := loaded.find(engine, view, grouped, "r_handling")):
        message = f"the handling time {found[2]} could be units or thousands"
        raise Refusal(loaded.problem("bad-number", message, *found[:2], "write it with no thousands separator"))
    if found := loaded.find(
        engine, view, f"{text} != '' AND NOT coalesce({seconds} BETWEEN 0 AND 1e9, false)", "r_handling"
    ):
        fault, bare = "has no clear unit", "give the unit of bare numbers in `queue.log.handling_unit`"
        if log.handling_unit:
            fault, bare = "cannot be read", "a number from 0 with a point for decimals"
        fix = f"write `6 min` or `00:06:00`, or {bare}"
        raise Refusal(loaded.problem("bad-number", f"the handling time {found[2]} {fault}", *found[:2], fix))
    return engine.arrays(f"SELECT {seconds} FROM {view}")[0]
