"""What a file holds: its columns, and the commonest values of each."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from releaserecord.bundle import limits
from releaserecord.bundle.keys.rows import Columns, Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.propose.names import NAMES, is_named
from releaserecord.counting.readers import Reader, read_table, recognise
from releaserecord.counting.readers.loaded import Loaded, Wanted, header_key
from releaserecord.counting.readers.numbers import looks_like_number
from releaserecord.counting.rows.interpret.everyday import usual_meaning
from releaserecord.counting.rows.interpret.words import MARKERS, NO_ANSWER, TRUTH, VERDICT_WORDS
from releaserecord.counting.shards import Files
from releaserecord.counting.telling import TELLING_NAMES
from releaserecord.problems import Refusal
from releaserecord.text import fold

_MOST_COLUMNS = 200
_LONGEST_VALUE = 200
_MOST_SPELLINGS = 3 * limits.CLASSES
_LANDMARKS = ("id", "label", "prediction", "outcome")
"""As for `check`, a column with one of these names shows which row is the header, and which sheet has the rows."""
_FLAGS = {*TRUTH, "y", "n", "t", "f", "wahr", "falsch", "ja", "nein", "nee", "waar", "onwaar", "vrai", "faux"}
_FLAGS |= {"oui", "non", "verdadero", "verdadeiro", "vero", "falso", "si", "sí"}
"""A spreadsheet saves true and false in its own language."""
_GRADES = {"c", "i"}
_OTHER_GRADES = {"p", "n"}
"""Partly right, and no answer. What they count as is the user's choice."""


@dataclass(frozen=True, eq=False)
class ColumnContents:
    """One of a file's columns."""

    name: str
    alias: str
    """Its name in the loaded view."""
    values: dict[str, int]
    """The commonest values, in one spelling each, with how many rows hold them."""

    def is_named(self, pattern: str) -> bool:
        """Whether the last part of a dotted name, folded and with spaces for underscores, fits a pattern."""
        return is_named(self.name, pattern)

    @cached_property
    def words(self) -> set[str]:
        """Its commonest values, folded, and without the empty one."""
        return set(map(fold, self.values)) - {""}

    @cached_property
    def results(self) -> set[str]:
        """Its words, apart from those for a gap, or for a request that has no result."""
        words = self.words.difference(MARKERS, NO_ANSWER, ["unlabelled"])
        return {word for word in words if usual_meaning(word) not in NO_ANSWER}

    @property
    def holds_letter_grades(self) -> bool:
        """Whether it holds C and I, for correct and incorrect, and no A or B that C could follow."""
        return _GRADES <= self.results <= _GRADES | _OTHER_GRADES

    @property
    def holds_verdicts(self) -> bool:
        """Whether its words themselves say right or wrong."""
        return self.holds_letter_grades or (bool(self.results) and self.results <= VERDICT_WORDS)

    @property
    def holds_flags(self) -> bool:
        """Whether it says true or false, of something that only its name tells."""
        return bool(self.results) and self.results <= _FLAGS

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether most of its results are numbers. A stray word among them is a gap."""
        rows = Counter[bool]()
        for value, count in self.values.items():
            if fold(value) in self.results:
                rows[looks_like_number(value)] += count
        return rows[True] > rows[False]

    @property
    def holds_amounts(self) -> bool:
        """Whether it holds numbers, and not only 0 and 1."""
        return self.holds_numbers and not self.holds_flags

    @cached_property
    def holds_fractions(self) -> bool:
        return self.holds_numbers and any(re.search("[.,][0-9]*[1-9]|e-", word) for word in self.results)

    @cached_property
    def holds_lists(self) -> bool:
        """Whether it holds lists or mappings, as JSON or as Python prints them. A long one was cut short."""
        return bool(self.results) and all(word.startswith(("[", "{")) for word in self.results)

    @property
    def repeats(self) -> bool:
        """Whether any value is on several rows."""
        return any(value and rows > 1 for value, rows in self.values.items())

    @property
    def mostly_repeats(self) -> bool:
        """Whether most of its values are on several rows."""
        repeated = [value for value, rows in self.values.items() if rows > 1]
        return 2 * len(repeated) > len(self.values)


@dataclass(frozen=True)
class Contents:
    """A file's contents; for a log of several runs, those of one."""

    engine: Engine
    loaded: Loaded
    rows: int
    columns: list[ColumnContents]
    """Those that a bundle could name, as they can be read and no other has the same name."""

    @property
    def reader(self) -> Reader:
        return self.loaded.reader

    @property
    def has_own_roles(self) -> bool:
        """Whether the format says what its columns are."""
        return self.reader.is_harness or self.reader.judgements is not None

    @property
    def header(self) -> list[str]:
        return [name for name in self.loaded.header if name]

    @property
    def runs(self) -> dict[str, list[str]]:
        """For each key of `rows` that must pick one run: the choices."""
        return {key: choices for key, choices in self.loaded.choices.items() if key != "records"}

    @property
    def records(self) -> list[str]:
        """The places in nested JSON that hold rows, if a bundle has to name one. The first was read."""
        return self.loaded.choices.get("records", [])

    def column(self, name: str) -> ColumnContents | None:
        """The one of this name, however it is spelt."""
        return next((column for column in self.columns if header_key(column.name) == header_key(name)), None)


def look_into(
    engine: Engine, files: Files, encoding: str | None, sheet: str | None, picked: Mapping[str, str] | None = None
) -> Contents:
    """`picked` has more keys of `rows`. Raises Refusal if no bundle could read the file."""
    keys: dict[str, Any] = {"format": recognise(files, encoding).name, **(picked or {})}
    table = Rows.model_construct(path=files.name, encoding=encoding, sheet=sheet, **keys)
    loaded = _read_columns(engine, files, table)
    aliases = {loaded.column(alias): alias for alias in loaded.found}
    names = [name for name in _distinct(loaded.header) if name in aliases]
    columns = [ColumnContents(name, aliases[name], _commonest(engine, loaded, aliases[name])) for name in names]
    return Contents(engine, loaded, engine.value(f"SELECT count(*) FROM {loaded.view}"), columns)


def _read_columns(engine: Engine, files: Files, table: Rows) -> Loaded:
    """One reading serves, unless the file has a ranking's lists, is very wide, or has columns that cannot be read."""
    try:
        loaded = _read(engine, files, table, _LANDMARKS, others=_MOST_COLUMNS)
        if len(loaded.header) <= _MOST_COLUMNS and not _lists_among(loaded.header):
            return loaded
    except Refusal:
        loaded = _read_header(engine, files, table)
    lists = _lists_among(loaded.header)
    outside = [name for name in _distinct(loaded.header) if not name.startswith(tuple(f"{one}." for one in lists))]
    names = _worth_a_look(list(dict.fromkeys(outside + lists)))
    with suppress(Refusal):
        return _read(engine, files, table, names)
    return _read(engine, files, table, _readable(engine, files, table, names))


def _lists_among(header: Sequence[str]) -> list[str]:
    """The columns of a ranking's two lists. Unless it is asked for whole, a mapping is a column for each key."""
    names = dict.fromkeys([*header, *(name.partition(".")[0] for name in header)])
    hits, items = ([name for name in names if is_named(name, NAMES[role].plain)] for role in ("retrieved", "relevant"))
    return hits + items if hits and items else []


def _read(engine: Engine, files: Files, table: Rows, names: Sequence[str], others: int = 0) -> Loaded:
    columns = {f"f{index}": name for index, name in enumerate(names)}
    lists = _lists_among(names)
    whole = [alias for alias, name in columns.items() if name in lists]
    return read_table(engine, files, table, Wanted(columns, lists=whole, others=others, takes_any_run=True))


def _read_header(engine: Engine, files: Files, table: Rows) -> Loaded:
    """A refusal that is left when no column is wanted is about the whole file."""
    with suppress(Refusal):
        return _read(engine, files, table, _LANDMARKS)
    return _read(engine, files, table, [])


def _readable(engine: Engine, files: Files, table: Rows, names: list[str]) -> list[str]:
    """Finds by halving which of some refused columns can be read. `check` never meets one that no bundle names."""
    if len(names) <= 1:
        return []
    readable = []
    middle = len(names) // 2
    for half in (names[:middle], names[middle:]):
        try:
            _read(engine, files, table, half)
            readable += half
        except Refusal:
            readable += _readable(engine, files, table, half)
    return readable


def _distinct(header: list[str]) -> list[str]:
    uses = Counter(map(header_key, header))
    return [name for name in header if name and uses[header_key(name)] == 1]


def _worth_a_look(names: list[str]) -> list[str]:
    """Of a very wide file: the columns with telling names, and then those nearest to either end."""
    usual = [f"{of_role.plain}|{of_role.possible}" for of_role in NAMES.values()]
    telling = "|".join([*Columns.model_fields, *usual, *TELLING_NAMES.values()])
    from_an_end = {name: min(index, len(names) - index) for index, name in enumerate(names)}
    ranked = sorted(names, key=lambda name: (not is_named(name, telling), from_an_end[name]))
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
