"""What a file holds: its columns, and the commonest values of each."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.bundle.keys.rows import Columns, Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.propose.names import USUAL_NAMES
from releaserecord.counting.readers import Reader, read_table, recognise
from releaserecord.counting.readers.loaded import Loaded, Run, Wanted, header_key
from releaserecord.counting.rows.interpret.everyday import usual_meaning
from releaserecord.counting.rows.interpret.words import NO_ANSWER
from releaserecord.counting.telling import TELLING_NAMES
from releaserecord.problems import Refusal
from releaserecord.text import fold

_MOST_COLUMNS = 200
_LONGEST_VALUE = 200
_MOST_SPELLINGS = 3 * limits.CLASSES
_LANDMARKS = ("id", "label", "prediction", "outcome")
"""As for `check`, a column with one of these names shows which row is the header, and which sheet has the rows."""


@dataclass(frozen=True)
class ColumnContents:
    """One of a file's columns."""

    name: str
    alias: str
    """Its name in `Contents.view`."""
    values: dict[str, int]
    """The commonest values, in one spelling each, with how many rows hold them."""

    def is_named(self, pattern: str) -> bool:
        """Whether the last part of a dotted name, folded and with spaces for underscores, fits a pattern."""
        return _is_named(self.name, pattern)

    @cached_property
    def words(self) -> set[str]:
        """Its commonest values, folded, and without the empty one."""
        return set(map(fold, self.values)) - {""}

    @cached_property
    def results(self) -> set[str]:
        """Its words, apart from those for a request that has no result."""
        return {word for word in self.words if word not in NO_ANSWER and usual_meaning(word) not in NO_ANSWER}

    @property
    def mostly_repeats(self) -> bool:
        """Whether most of its values are on several rows."""
        repeated = [value for value, rows in self.values.items() if rows > 1]
        return 2 * len(repeated) > len(self.values)


@dataclass(frozen=True)
class Contents:
    """A file's contents; for a log of several runs, those of one."""

    reader: Reader
    rows: int
    header: list[str]
    columns: list[ColumnContents]
    """Those that a bundle could name, as they can be read and no other has the same name."""
    runs: dict[str, list[str]]
    """For each key of `rows` that must pick one run: the choices."""
    view: str
    run: Run
    records: list[str]
    """The places in nested JSON that hold rows, if a bundle has to name one. The first was read."""


def look_into(engine: Engine, path: Path, encoding: str | None, sheet: str | None) -> Contents:
    """Raises Refusal if no bundle could read the file."""
    reader = recognise(path, encoding)
    table = Rows.model_construct(path=str(path), format=reader.name, encoding=encoding, sheet=sheet)
    loaded = _read_columns(engine, path, table)
    header = [name for name in loaded.header if name]
    aliases = {loaded.column(alias): alias for alias in loaded.found}
    names = [name for name in _distinct(header) if name in aliases]
    columns = [ColumnContents(name, aliases[name], _commonest(engine, loaded, aliases[name])) for name in names]
    rows = engine.value(f"SELECT count(*) FROM {loaded.view}")
    runs = dict(loaded.choices)
    records = runs.pop("records", [])
    return Contents(reader, rows, header, columns, runs, loaded.view, loaded.run, records)


def _read_columns(engine: Engine, path: Path, table: Rows) -> Loaded:
    """One reading serves, unless the file is very wide or some of its columns cannot be read."""
    try:
        loaded = _read(engine, path, table, list(_LANDMARKS), others=_MOST_COLUMNS)
        if len(loaded.header) <= _MOST_COLUMNS:
            return loaded
    except Refusal:
        loaded = _read_header(engine, path, table)
    names = _worth_a_look(_distinct([name for name in loaded.header if name]))
    with suppress(Refusal):
        return _read(engine, path, table, names)
    return _read(engine, path, table, _readable(engine, path, table, names))


def _is_named(name: str, pattern: str) -> bool:
    return re.fullmatch(pattern, header_key(name.rpartition(".")[2])) is not None


def _read(engine: Engine, path: Path, table: Rows, names: list[str], others: int = 0) -> Loaded:
    columns = {f"f{index}": name for index, name in enumerate(names)}
    return read_table(engine, path, table, Wanted(columns, others=others, takes_any_run=True))


def _read_header(engine: Engine, path: Path, table: Rows) -> Loaded:
    """A refusal that is left when no column is wanted is about the whole file."""
    with suppress(Refusal):
        return _read(engine, path, table, list(_LANDMARKS))
    return _read(engine, path, table, [])


def _readable(engine: Engine, path: Path, table: Rows, names: list[str]) -> list[str]:
    """Finds by halving which of some refused columns can be read. `check` never meets one that no bundle names."""
    if len(names) <= 1:
        return []
    readable = []
    middle = len(names) // 2
    for half in (names[:middle], names[middle:]):
        try:
            _read(engine, path, table, half)
            readable += half
        except Refusal:
            readable += _readable(engine, path, table, half)
    return readable


def _distinct(header: list[str]) -> list[str]:
    uses = Counter(map(header_key, header))
    return [name for name in header if uses[header_key(name)] == 1]


def _worth_a_look(names: list[str]) -> list[str]:
    """Of a very wide file: the columns with telling names, and then those nearest to either end."""
    telling = "|".join([*Columns.model_fields, *USUAL_NAMES.values(), *TELLING_NAMES.values()])
    from_an_end = {name: min(index, len(names) - index) for index, name in enumerate(names)}
    ranked = sorted(names, key=lambda name: (not _is_named(name, telling), from_an_end[name]))
    chosen = set(ranked[:_MOST_COLUMNS])
    return [name for name in names if name in chosen]


def _commonest(engine: Engine, loaded: Loaded, alias: str) -> dict[str, int]:
    """One value more than there can be classes shows that a column holds something else.

    Of a long value, its start and a hash are enough to tell it from the others.
    """
    spellings = f"""SELECT {alias} AS text, count(*) AS n, min(row) AS row FROM {loaded.view}
        GROUP BY 1 ORDER BY n DESC, row LIMIT {_MOST_SPELLINGS}"""
    shortened = f"left(text, {_LONGEST_VALUE}) || ' ' || hash(text)"
    cell = f"CASE WHEN length(text) > {_LONGEST_VALUE} THEN {shortened} ELSE text END"
    sql = f"""SELECT tidy(arg_max(cell, (n, -row))), sum(n) FROM (SELECT {cell} AS cell, n, row FROM ({spellings}))
        GROUP BY fold(cell) ORDER BY 2 DESC, 1 LIMIT ?"""
    return dict(engine.all(sql, limits.CLASSES + 1))
