"""Reads a file once where it serves twice, as when it holds the runs of a release and of its baseline."""

from dataclasses import dataclass, replace

from releaserecord.bundle.keys.rows import Table
from releaserecord.counting.engine import Engine
from releaserecord.counting.files import State, states_of
from releaserecord.counting.readers import read_table
from releaserecord.counting.readers.loaded import Loaded, Wanted
from releaserecord.counting.shards import Files, paths_of

_USED_AFTER_READING = {"path", "where", "columns", "values", "slices", "publish", "join", "match", "subtotals"}
"""The keys that no reader looks at."""


@dataclass(frozen=True)
class Read:
    """One reading of a file."""

    states: list[State]
    settings: dict[str, object]
    wanted: Wanted
    loaded: Loaded

    def gives(self, wanted: Wanted) -> bool:
        """Whether asking for these columns would load the very same table."""
        before = self.wanted.columns
        if replace(wanted, columns=before) != self.wanted or not wanted.columns.items() <= before.items():
            return False
        return self.loaded.found.keys().isdisjoint(before.keys() - wanted.columns.keys())


def read_once(engine: Engine, files: Files, table: Table, wanted: Wanted) -> Loaded:
    """Like `read_table`, but takes what the engine has if it has read this file in this way."""
    states = states_of(*paths_of(files))
    settings = {key: value for key, value in table if key not in _USED_AFTER_READING}
    earlier = engine.files_read.setdefault(paths_of(files), [])
    alike = [read for read in earlier if read.states == states and read.settings == settings]
    read = next((read for read in alike if read.gives(wanted)), None)
    if read is None:
        read = Read(states, settings, wanted, read_table(engine, files, table, wanted))
        earlier.append(read)
    return replace(read.loaded, found=dict(read.loaded.found), where=table.where)
