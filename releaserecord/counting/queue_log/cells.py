"""A log's rows as text in the engine, and the SQL that says what a cell means."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from releaserecord.bundle.keys.queue import Log, LogColumns
from releaserecord.counting.engine import Engine
from releaserecord.counting.files import refusal
from releaserecord.counting.queue_log.two_columns import is_gap, with_times_joined
from releaserecord.counting.readers.columns import lacks, load_roles
from releaserecord.counting.readers.loaded import FoundRows, Loaded, Wanted
from releaserecord.counting.rows.interpret.words import TRUTH
from releaserecord.counting.telling import TELLING_NAMES
from releaserecord.problems import refuse_if_any
from releaserecord.text import fold

_NEEDED_ROLES = ("arrived", "resolved")
_FLAGS = ", ".join(f"'{word}'" for word in TRUTH)
_FALSE_FLAGS = ", ".join(f"'{word}'" for word, truth in TRUTH.items() if not truth)


class LeftOut(NamedTuple):
    """The requests that `where` leaves out."""

    requests: int
    still_open: int


@dataclass(frozen=True)
class Cells:
    """The rows of a log that `where` keeps."""

    engine: Engine
    loaded: Loaded
    view: str
    """Those rows, in the file's order."""
    is_kept: str
    """SQL that picks them from all the file's rows."""

    def has(self, role: str) -> bool:
        """Whether a column has this role."""
        return f"r_{role}" in self.loaded.found

    def text(self, role: str) -> str:
        """SQL for a role's cell, which is empty where the log has no such column."""
        return f"r_{role}" if self.has(role) else "''"

    def find(self, condition: str, role: str) -> FoundRows | None:
        """The rows that meet an SQL condition, with what they hold for `role`."""
        return self.loaded.find(self.engine, self.view, condition, self.text(role))

    @property
    def is_abandoned(self) -> str:
        """SQL that is true where the user gave up, which a log shows by a flag or by a time."""
        return f"fold({self.text('abandoned')}) NOT IN ('', {_FALSE_FLAGS})"

    @property
    def abandoned_at(self) -> str:
        """SQL for the time at which the user gave up, which is empty where the log has only a flag."""
        text = self.text("abandoned")
        return f"CASE WHEN fold({text}) IN ({_FLAGS}) THEN '' ELSE {text} END"

    def others(self) -> "Cells":
        """The rows that `where` leaves out."""
        view = self.engine.table(f"FROM {self.loaded.view} WHERE NOT ({self.is_kept}) ORDER BY row")
        return replace(self, view=view, is_kept=f"NOT ({self.is_kept})")

    def left_out(self) -> LeftOut:
        """Counts the other rows by their text alone, as their times need not be readable."""
        is_open = f"{is_gap('r_resolved')} AND NOT ({self.is_abandoned})"
        sql = f"SELECT count(*), count(*) FILTER ({is_open}) FROM {self.loaded.view} WHERE NOT ({self.is_kept})"
        return LeftOut(*self.engine.all(sql)[0])


def load_cells(engine: Engine, path: Path, log: Log) -> Cells:
    """Raises Refusal if the file cannot be read, lacks a column that is needed, or has no row that `where` keeps."""
    pairs = {role: names for role, names in log.columns if isinstance(names, list)}
    dates = {f"date_{role}": date for role, (date, _) in pairs.items()}
    columns = log.columns.but(**{role: time for role, (_, time) in pairs.items()})
    possible_ids = Wanted({}, noticed=() if log.columns.id or log.is_before_format_3 else (TELLING_NAMES["id"],))
    loaded, is_kept = load_roles(
        engine, path, log, columns, list(LogColumns.model_fields), dates, optional=possible_ids
    )
    missing = [role for role in _NEEDED_ROLES if f"r_{role}" not in loaded.found]
    refuse_if_any(lacks(loaded, role, f"name it in `queue.log.columns.{role}`") for role in missing)
    loaded = with_times_joined(engine, _with_markers_emptied(engine, loaded, log.values.empty))
    view = loaded.view
    if log.where:
        view = engine.table(f"FROM {loaded.view} WHERE {is_kept} ORDER BY row")
        if not engine.all(f"FROM {view} LIMIT 1"):
            raise refusal("no-rows", path, f"`where` leaves no row of {path.name}")
    return Cells(engine, loaded, view, is_kept)


def _with_markers_emptied(engine: Engine, loaded: Loaded, markers: list[str]) -> Loaded:
    """A yes is never emptied, as it says that the user gave up."""
    words = [[fold(marker)] for marker in markers if not TRUTH.get(fold(marker))]
    if not words:
        return loaded
    listed = engine.constants({"word": "VARCHAR"}, words)
    aliases = [alias for alias in loaded.found if alias.startswith(("r_", "date_"))]
    cells = [f"CASE WHEN fold({alias}) IN (FROM {listed}) THEN '' ELSE {alias} END AS {alias}" for alias in aliases]
    return replace(loaded, view=engine.table(f"SELECT * REPLACE ({', '.join(cells)}) FROM {loaded.view} ORDER BY row"))


def advice_if_a_marker(cell: str) -> str | None:
    """For a cell that cannot be read, and holds no digit but 0."""
    if re.search("[1-9]", cell):
        return None
    marker = json.dumps(cell.strip()[:60], ensure_ascii=False)
    return f"if it stands for an empty cell, write `values: {{empty: [{marker}]}}` in the bundle's `queue.log`"
