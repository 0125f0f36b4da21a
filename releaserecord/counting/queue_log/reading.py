"""The steps of reading a log, and what can be asked of it afterwards."""

from dataclasses import dataclass
from pathlib import Path

from releaserecord.bundle.keys.queue import Log
from releaserecord.counting.engine import Engine
from releaserecord.counting.privacy import shown_filter
from releaserecord.counting.queue_log import checks
from releaserecord.counting.queue_log.cells import Cells, load_cells
from releaserecord.counting.queue_log.open_requests import open_requests
from releaserecord.counting.queue_log.summary import (
    arrivals_by_hour,
    band_means,
    handling_times,
    logged_work,
    summarise,
    with_left_out,
)
from releaserecord.counting.queue_log.timeline import Timeline
from releaserecord.counting.queue_log.times import Timelines, read_timelines
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.problems import Problem, Refusal, collecting, refuse_if_any
from releaserecord.record.counted.queue import LogLayout, LogSummary, Observed, ReviewQueue
from releaserecord.record.counted.withheld import ShownFilter
from releaserecord.record.documents.handoff import TodaysLog
from releaserecord.record.figures.forecast import LoggedWork
from releaserecord.stats.week import Floats


@dataclass(frozen=True)
class QueueLog:
    """A log that has been read and checked. Its methods need the engine to be open."""

    plan: ReviewQueue
    log: Log
    cells: Cells
    timeline: Timeline
    left_out: Timeline
    """The requests that `where` leaves out, as far as their times can be read."""
    handling: Floats
    """The handling times that were measured, in seconds."""

    @property
    def loaded(self) -> Loaded:
        """The file that was read."""
        return self.cells.loaded

    def observed(self) -> Observed:
        """What a record keeps of the log."""
        kept = Observed(
            **dict(self._summary()),
            handling=band_means(self.handling),
            by_hour=arrivals_by_hour(self.timeline, self.plan.timezone, self.log),
            layout=self._layout(),
            out_of_scope=self.log.out_of_scope,
        )
        if not kept.left_out or self.log.is_before_format_3:
            return kept
        times = Timelines(self.timeline, self.left_out)
        return kept.but(with_left_out=with_left_out(kept, self.cells, self.log, times, self.plan))

    def today(self) -> TodaysLog:
        """What a handoff shows of the log. Unlike a record, it names requests. Raises Refusal if it is unfinished."""
        self._require_finished()
        return TodaysLog(
            **dict(self._summary()),
            sha256=self.loaded.digest.sha256,
            where=self._filter(),
            actions_logged=self.cells.has("action") or self.cells.has("action_state"),
            open=open_requests(self.cells, self.timeline, self.plan),
            last_activity=self.timeline.last_activity,
        )

    def work(self) -> LoggedWork:
        """What a forecast takes from the log."""
        return logged_work(self.timeline, self.handling, self.plan.timezone)

    def require_sound_mapping(self) -> None:
        """For a new release. Raises Refusal if the log is unfinished, or its columns were given misleading roles."""
        self._require_finished()
        refuse_if_any([*checks.arrival_in_two_roles(self.cells, self.log.columns), *checks.ignored_ids(self.cells)])

    def require_zone(self) -> None:
        """For a queue that names no zone. Raises Refusal if it has shifts, and its log shows that UTC is not theirs."""
        if self.plan.staff and self.plan.staff.shifts and checks.written_outside_utc(self.cells):
            message = "queue has shifts and no `timezone`, and the times in its log are not in UTC"
            fix = "name the shifts' zone, as `timezone: Asia/Tokyo`"
            raise Refusal(Problem("missing-key", message, ("queue",), fix))

    def _require_finished(self) -> None:
        """A formula that was never computed reads as empty, which would leave its request open."""
        if self.loaded.run.unfinished:
            raise Refusal(self.loaded.run.unfinished)

    def _summary(self) -> LogSummary:
        return summarise(self.cells, self.timeline, self.left_out, self.plan, handled=len(self.handling))

    def _filter(self) -> ShownFilter:
        return shown_filter(self.cells.engine, self.loaded, f"(SELECT *, 1 AS n FROM {self.loaded.view})")

    def _layout(self) -> LogLayout:
        return LogLayout(
            format=self.loaded.reader.name if self.log.format else None,
            encoding=self.log.encoding,
            sheet=self.log.sheet,
            decimal=self.log.decimal,
            where=self._filter(),
            columns=self.log.columns.model_dump(exclude_none=True),
            values=self.log.values.model_dump(exclude_defaults=True),
            date_format=self.log.date_format,
            handling_unit=self.log.handling_unit,
        )


def read_log(engine: Engine, path: Path, plan: ReviewQueue, log: Log) -> QueueLog:
    """Reads the file at `path` as `log` describes it, in the plan's time zone.

    Raises Refusal if it cannot be read, could be misread, or contradicts itself.
    """
    cells = load_cells(engine, path, log)
    refuse_if_any(checks.halves_of_times(cells))
    problems = [*checks.repeated_ids(cells), *checks.unknown_action_states(cells)]
    with collecting(problems), engine.reporting(f"Reading times in {path.name}"):
        timeline, left_out = read_timelines(cells, log.as_of, plan.timezone, log.date_format)
        problems += checks.times_out_of_order(cells.loaded, timeline, plan.timezone)
        handling = handling_times(cells, timeline, log)
    refuse_if_any(problems)
    refuse_if_any(checks.times_too_coarse(cells.loaded, timeline, plan.timezone))
    return QueueLog(plan, log, cells, timeline, left_out, handling)
