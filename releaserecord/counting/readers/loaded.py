"""What reading a file gives: its wanted columns, as a table of text in the engine."""

import re
from bisect import bisect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from releaserecord.counting.engine import Engine
from releaserecord.counting.files import Digest, refusal
from releaserecord.counting.shards import Files, Shards
from releaserecord.problems import Problem, quoted
from releaserecord.record.counted.reading import Extent
from releaserecord.text import fold

if TYPE_CHECKING:
    from releaserecord.counting.readers.reader import Reader

SHOWN = 5
"""How many rows a message names."""
NOTICED = "noticed"
"""How the alias of a column that `Wanted.noticed` asks for starts."""


@dataclass(frozen=True)
class Wanted:
    """The columns to load. SQL knows each by an alias of ours, so that a file's own names never reach it."""

    columns: dict[str, str]
    """Alias → the file's name for the column."""
    numeric: Collection[str] = ()
    """These also get `<alias>_number`; their text is kept only where it is not a finite number."""
    lists: Collection[str] = ()
    """These hold a list or a mapping. Each stays whole, as JSON if the file stores it as such."""
    top: int = 1
    """How many of a query's hits count. A reader that puts them in order need keep no more."""
    needs_outcome: bool = True
    """False if checks say which answers are right. A harness's log then needs no outcome to be picked."""
    others: int = 0
    """For `init`: also load up to so many of the file's other columns, under aliases that the reader makes up."""
    takes_any_run: bool = False
    """For `init`: where a bundle would have to pick a run, read one, and list the choices in `Loaded.choices`."""
    noticed: tuple[str, ...] = ()
    """Patterns of names. Each column that fits one is loaded too, but plays no part in finding the header."""

    @property
    def list_keys(self) -> set[str]:
        """The `header_key` of each column of `lists`."""
        return {header_key(name) for alias, name in self.columns.items() if alias in self.lists}

    def notices(self, name: str) -> bool:
        """Whether a column's name fits one of the patterns."""
        return any(re.fullmatch(pattern, header_key(name)) for pattern in self.noticed)


@dataclass(frozen=True)
class Run:
    """What a harness's log says about its run. Empty text: it does not say."""

    model: str = ""
    date: str = ""
    extent: Extent | None = None
    """None for a table."""
    set_size: int | None = None
    """The whole data set's items, each counted once however often it was repeated. None: the log does not say."""
    unjudged_queries: int = 0
    """How many of a TREC run's queries its judgements lack."""
    edited: int = 0
    """How many of the scores were changed after the run."""
    lower_is_better: bool = False
    """Whether the reader has taken 1 as wrong and 0 as right, because the log says so."""
    unfinished: Problem | None = None
    """Set if the run stopped early, or a workbook's formulas were never computed.

    That refuses a new release, while an older record's rows can still be recounted.
    """
    judge: str = ""
    """The models that had a say in the outcome."""
    column_judges: Mapping[str, str] = field(default_factory=dict)
    """For each model-graded column: its models."""

    def judge_of(self, column: str) -> str:
        """The models whose opinion a column, or the mapping that it is in, holds. Empty if the log shows none."""
        for name, judge in self.column_judges.items():
            if f"{header_key(column)}.".startswith(f"{header_key(name)}."):
                return judge
        return ""


class FoundRows(NamedTuple):
    """Rows that meet a condition."""

    rows: list[int]
    """The first few."""
    total: int
    shown: str
    """What those few hold, quoted for a message."""


class Shard(NamedTuple):
    """One of several files whose rows were put in one table."""

    first_row: int
    """What was added to its own values of `row`."""
    file: "Loaded"


def _counted_from_one(rows: Sequence[int]) -> list[int]:
    return [row + 1 for row in rows]


@dataclass
class Loaded:
    """A file whose rows are in the engine."""

    path: Path
    reader: "Reader"
    header: list[str]
    found: dict[str, int]
    """Alias → index in the header, for the wanted columns that the file has."""
    view: str = ""
    """Has `row`, and a text column for each alias that was found. An empty cell is ''."""
    lines: Callable[[Sequence[int]], list[int]] = _counted_from_one
    """Turns values of `row` into the places where the user sees those rows. For shards, ask `shard_of` first."""
    lines_of: Path | None = None
    """The file that those places are in, if it is not `path`."""
    title_rows: int = 0
    blank_rows: int = 0
    separator: str = ""
    """What is between the cells of a text table. Empty for a format that stores numbers as such."""
    digest: Digest = field(default_factory=Digest)
    where: dict[str, list[str]] = field(default_factory=dict)
    run: Run = field(default_factory=Run)
    choices: dict[str, list[str]] = field(default_factory=dict)
    """For each key of `rows` that a bundle would have to give: the values that it could have."""
    shards: list[Shard] = field(default_factory=list)
    """Empty for one file. Otherwise `path` is only what messages call them all."""

    @property
    def files(self) -> Files:
        """What to give `read_table` to read these rows again."""
        return Shards(tuple(shard.file.path for shard in self.shards), self.path) if self.shards else self.path

    def shard_of(self, row: int) -> tuple["Loaded", int]:
        """The file that holds a row, and its `row` there."""
        if not self.shards:
            return self, row
        shard = self.shards[bisect(self.shards, row, key=lambda shard: shard.first_row) - 1]
        return shard.file, row - shard.first_row

    @property
    def unit(self) -> str:
        """What the numbers from `lines` count: lines, rows or samples."""
        return self.reader.unit

    @property
    def noticed(self) -> list[str]:
        """The aliases of the columns that were loaded because their names fit `Wanted.noticed`."""
        return [alias for alias in self.found if alias.startswith(NOTICED)]

    def column(self, alias: str) -> str:
        """The file's own name for a column that was found."""
        return self.header[self.found[alias]]

    def problem(self, code: str, message: str, rows: Sequence[int], total: int, fix: str | None = None) -> Problem:
        """A problem with `total` rows, of which `rows` are the first, placed where the user sees them."""
        placed = [self.shard_of(row) for row in sorted(rows)[:SHOWN]]
        file = placed[0][0]
        lines = file.lines([row for shard, row in placed if shard is file])
        unit = self.unit if len(lines) == 1 else f"{self.unit}s"
        places = f"{unit} {', '.join(map(str, lines))}"
        if self.shards:
            places += f" of {file.path.name}"
        if total > len(lines):
            places += ", …"
        if total > SHOWN:
            places = f"{total:,} rows: {places}"
        return Problem(code, f"{message} ({places})", fix=fix, file=str(file.lines_of or file.path), line=lines[0])

    def find(self, engine: Engine, view: str, condition: str, shown: str) -> FoundRows | None:
        """The rows of `view` that meet an SQL condition, with what the SQL `shown` gives for them."""
        sql = f"SELECT min(row, {SHOWN}), count(*), arg_min({shown}, row, {SHOWN}) FROM {view} WHERE {condition}"
        rows, total, values = engine.all(sql)[0]
        if not total:
            return None
        return FoundRows(rows, total, quoted(dict.fromkeys(values or ())))


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    """The form in which column names are compared: folded, with underscores as spaces."""
    return re.sub(r"[\s_]+", " ", fold(name))


def match(path: Path, header: Sequence[str], wanted: Wanted, line: int | None = None) -> dict[str, int]:
    """Alias → index in the header. Raises Refusal if a wanted column appears twice."""
    keys = [header_key(name) for name in header]
    found = {}
    for alias, name in wanted.columns.items():
        key = header_key(name)
        if keys.count(key) > 1:
            raise refusal("bad-table", path, f"the column `{name}` appears twice", "rename or remove one", line)
        if key in keys:
            found[alias] = keys.index(key)
    others = [index for index, key in enumerate(keys) if key and index not in found.values()]
    found |= {f"other{index}": index for index in others[: wanted.others]}
    return found | {f"{NOTICED}{index}": index for index, name in enumerate(header) if wanted.notices(name)}
