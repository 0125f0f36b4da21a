"""What every reader produces: the wanted columns of a file, as a table of text in the engine."""

import csv
import glob
import hashlib
import re
from array import array
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from releaserecord.bundle.scalars import fold
from releaserecord.evidence.engine import Engine, progress
from releaserecord.evidence.files import Digest, refusal
from releaserecord.problems import Problem, quoted

SHOWN = 5
_LONGEST = 2_000


@dataclass(frozen=True)
class Wanted:
    columns: dict[str, str]
    """Our own alias → the file's name for the column."""
    numeric: Collection[str] = ()
    """These also get `<alias>_number`; their text is kept only where it is not a finite number."""


@dataclass
class Loaded:
    path: Path
    header: list[str]
    found: dict[str, int]
    """Alias → index in the header, for the wanted columns that the file has."""
    view: str = ""
    """Has `row`, and a text column for each alias that was found. An empty cell is ''."""
    lines: Callable[[Sequence[int]], list[int]] = lambda rows: [row + 1 for row in rows]
    unit: str = "line"
    title_rows: int = 0
    blank_rows: int = 0
    decimal_comma: bool = False
    format: str = ""
    digest: Digest = field(default_factory=Digest)
    where: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def problem(self, code: str, message: str, rows: Sequence[int], total: int, fix: str | None = None) -> Problem:
        """A problem with some rows, placed where the user sees them."""
        lines = self.lines(sorted(rows)[:SHOWN])
        places = f"{self.unit}{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}{', …' * (total > len(lines))}"
        count = f"{total:,} rows: " if total > SHOWN else ""
        return Problem(code, f"{message} ({count}{places})", fix=fix, file=str(self.path), line=lines[0])

    def find(self, engine: Engine, view: str, condition: str, shown: str) -> tuple[list[int], int, str] | None:
        """The first rows that meet a condition, how many do, and what `shown` holds in them."""
        sql = f"SELECT min(row, {SHOWN}), count(*), arg_min({shown}, row, {SHOWN}) FROM {view} WHERE {condition}"
        rows, total, values = engine.all(sql)[0]
        return (rows, total, quoted(dict.fromkeys(values or ()))) if total else None


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", fold(name))


def match(path: Path, header: Sequence[str], wanted: Wanted, line: int | None = None) -> dict[str, int]:
    keys = [header_key(name) for name in header]
    for name in wanted.columns.values():
        if keys.count(header_key(name)) > 1:
            raise refusal("bad-table", path, f"the column `{name}` appears twice", "rename or remove one", line)
    return {alias: keys.index(header_key(name)) for alias, name in wanted.columns.items() if header_key(name) in keys}


def store(
    engine: Engine,
    loaded: Loaded,
    wanted: Wanted,
    texts: dict[str, str],
    source: str,
    *parameters: object,
    blank: str = "false",
) -> None:
    """Keeps the rows of the SQL `source`, where `texts` gives each found alias's expression."""
    columns = [f"({blank}) AS blank"]
    for alias, text in texts.items():
        if alias in wanted.numeric:
            spelled = f"replace({text}, ',', '.')" if loaded.decimal_comma else text
            columns.append(f"try_cast({spelled} AS DOUBLE) AS {alias}_number")
            # A count such as 1.000 could be one or a thousand.
            clear = f" AND NOT regexp_matches({text}, '^ *[0-9]{{1,3}}[.,][0-9]{{3}} *$')" * (alias == "r_count")
            text = f"CASE WHEN isfinite({alias}_number){clear} THEN '' ELSE {text} END"
        columns.append(f"coalesce({text}, '') AS {alias}")
    with engine.reporting(f"Reading {loaded.path.name}"):
        table = engine.table(f"SELECT {', '.join(columns)} FROM {source}", *parameters)
    loaded.blank_rows += engine.all(f"SELECT count(*) FROM {table} WHERE blank")[0][0]
    loaded.view = engine.view(f"SELECT rowid AS row, * EXCLUDE blank FROM {table} WHERE NOT blank")


def read_csv(width: int) -> str:
    """A strict reader. Its parameters: the path as a pattern, the lines to skip, the separator, the compression."""
    columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(width))
    return (
        "read_csv(?, skip = ?, delim = ?, compression = ?, auto_detect = false, header = false, quote = '\"', "
        f"escape = '\"', hive_partitioning = false, columns = {{{columns}}})"
    )


def pattern(path: Path) -> str:
    return glob.escape(str(path.resolve()))


def spool(
    engine: Engine, loaded: Loaded, wanted: Wanted, aliases: Sequence[str], rows: Iterable[tuple[int, Sequence[str]]]
) -> None:
    """Stores rows read in Python. Each has its line, and a cell per alias; `loaded.found` may grow as they are read."""
    lines, path = array("q"), engine.scratch / "spool.csv"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for line, cells in rows:
            lines.append(line)
            writer.writerow(["", "", *(cell if len(cell) <= _LONGEST else _shorten(cell) for cell in cells)])
            if len(lines) % 100_000 == 0:
                progress.info("Reading %s: %s rows", loaded.path.name, f"{len(lines):,}")
    loaded.lines = lambda rows: [lines[row] for row in rows]
    texts = {alias: f"c{index + 2}" for index, alias in enumerate(aliases) if alias in loaded.found}
    store(engine, loaded, wanted, texts, read_csv(len(aliases) + 2), pattern(path), 0, ",", "none")
    path.unlink()


def _shorten(cell: str) -> str:
    """A long answer is only ever compared for equality, which its digest keeps."""
    folded = fold(cell)
    return (
        folded if len(folded) <= _LONGEST else folded[:80] + hashlib.sha256(folded.encode(errors="replace")).hexdigest()
    )
