"""What a file holds: its columns, and the commonest values of each."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.bundle.rows import Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.readers import Reader, SeveralRuns, read_table, recognise
from releaserecord.counting.readers.loaded import Loaded, Run, Wanted, header_key

_MOST_COLUMNS = 200


@dataclass(frozen=True)
class Column:
    """One of a file's columns."""

    name: str
    alias: str
    """Its name in `Contents.view`."""
    values: dict[str, int]
    """The commonest values, in one spelling each, with how many rows hold them."""

    def is_named(self, pattern: str) -> bool:
        """Whether the last part of a dotted name, folded and with spaces for underscores, fits a pattern."""
        return re.fullmatch(pattern, header_key(self.name.rpartition(".")[2])) is not None

    @property
    def mostly_repeats(self) -> bool:
        """Whether most of its values are on several rows."""
        repeated = [value for value, rows in self.values.items() if rows > 1]
        return 2 * len(repeated) > len(self.values)


@dataclass(frozen=True)
class Contents:
    """A file's contents; for a log of several runs, those of the first."""

    reader: Reader
    rows: int
    header: list[str]
    columns: list[Column]
    """Those that a bundle could name, as no other has the same name."""
    runs: dict[str, list[str]]
    """For each key of `rows` that must pick one run: the choices."""
    view: str
    run: Run


def look_into(engine: Engine, path: Path, encoding: str | None, sheet: str | None) -> Contents:
    """Reads a file twice: for its header, and then for its values. Raises Refusal if it cannot be read."""
    reader = recognise(path, encoding)
    table = Rows.model_construct(path=str(path), format=reader.name, encoding=encoding, sheet=sheet)
    runs = {}
    while True:
        try:
            header = [name for name in read_table(engine, path, table, Wanted({})).header if name]
            break
        except SeveralRuns as several:
            runs[several.key] = several.choices
            table = table.model_copy(update={several.key: several.choices[0]})

    names = {f"f{index}": name for index, name in enumerate(_distinct(header)[:_MOST_COLUMNS])}
    loaded = read_table(engine, path, table, Wanted(names))
    columns = [Column(name, alias, _commonest(engine, loaded, alias)) for alias, name in names.items()]
    rows = engine.value(f"SELECT count(*) FROM {loaded.view}")
    return Contents(reader, rows, header, columns, runs, loaded.view, loaded.run)


def _distinct(header: list[str]) -> list[str]:
    uses = Counter(map(header_key, header))
    return [name for name in header if uses[header_key(name)] == 1]


def _commonest(engine: Engine, loaded: Loaded, alias: str) -> dict[str, int]:
    """One value more than there can be classes shows that a column holds something else."""
    sql = f"SELECT mode(tidy({alias})), count(*) FROM {loaded.view} GROUP BY fold({alias}) ORDER BY 2 DESC, 1 LIMIT ?"
    return dict(engine.all(sql, limits.CLASSES + 1))
