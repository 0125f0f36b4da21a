"""What a reader is, and what it is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from releaserecord.bundle.keys.rows import Table
from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import Loaded, Run, Wanted

CellRow = tuple[int, Sequence[str]]
"""A line number, and the text of each cell. The header is one of the first rows."""
MappingRow = tuple[int, Mapping[str, Any]]
"""A line number, and a value for each column. Nested mappings give dotted column names."""


@dataclass(frozen=True)
class Option:
    """A key of `rows` with which a bundle picks one run from a harness's log. Only its reader names it."""

    key: str
    description: str
    """For the schema."""
    picks_the_system: bool = False
    """Whether its choices are different systems, and not different ways of scoring one."""


@dataclass
class Job:
    """One file to read. Most readers need only `path` and `table.encoding`."""

    path: Path
    table: Table
    """What the bundle says about the file."""
    reader: "Reader"
    engine: Engine
    wanted: Wanted
    run: Run = field(default_factory=Run)
    """A harness's reader sets this to what the log says about its run."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """Becomes `Loaded.choices`."""


@dataclass(frozen=True)
class Reader:
    """One format of file. To add one, make a `Reader` in a file of its own and list it in `READERS`."""

    name: str
    """What a bundle gives as `format`, and a record shows: lower case, with underscores."""
    read: Callable[[Job], Iterable[CellRow] | Iterable[MappingRow] | Loaded]
    """Yields the file's rows. A reader that can have DuckDB load the file returns it `Loaded` instead."""
    suffixes: tuple[str, ...] = ()
    """Files with these suffixes, in lower case and with the dot, need no `format`."""
    recognises: Callable[[Path, str], bool] | None = None
    """For `init`: whether a file, given the start of its text, is in this format whatever its suffix says."""
    needs_no_format: bool = False
    """Whether `check` too goes by `recognises`, for a file that it would otherwise read as CSV or as plain JSON."""
    is_harness: bool = False
    """A harness's rows come with their roles as column names, and cannot be a queue's log."""
    outcome_words: Mapping[str, str] = field(default_factory=dict)
    """The format's own outcome words, folded, and the outcome that each means."""
    options: tuple[Option, ...] = ()
    judgements: "Reader | None" = None
    """For a run that holds only hits: the reader of `rows.judgements`, whose queries are the test."""
    unit: str = "line"
    """What a row's number counts, for messages."""
    slice_prefixes: tuple[str, ...] = ("",)
    """`init` proposes slices only among columns that start with one of these."""
    reads_folders: bool = False
    """Whether a folder of parts is one table in this format."""
    has_typed_times: bool = False
    """Whether times are stored as instants, so that the offset they are read with was not the writer's."""
    missing_column_hint: str = ""
    """Added, after a semicolon, to the advice when a file lacks a column that is needed."""
    abstains_in_words: bool = False
    """Whether only the output's own words can show an abstention, so that `init` should ask for them."""
