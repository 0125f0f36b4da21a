"""Picks the reader for a file, and finds the columns that the bundle names."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from releaserecord.bundle.base import Model
from releaserecord.bundle.rows import NO_COLUMN, Format, Rows, Table
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.documents import load_documents, table_documents
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import refusal, unchanged
from releaserecord.evidence.grids import load_csv, load_xlsx
from releaserecord.evidence.harnesses import inspect_ai, lm_eval, promptfoo
from releaserecord.evidence.loaded import Loaded, Wanted, header_key
from releaserecord.evidence.parquet import load_parquet
from releaserecord.problems import Problem, quoted, refuse_if_any, suggest

HARNESSES = {"inspect": inspect_ai.read, "lm_eval": lm_eval.read, "promptfoo": promptfoo.read}
_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".eval": "inspect",
}


def format_of(path: Path) -> Format:
    return "parquet" if path.is_dir() else _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix, "csv")


def load_table(engine: Engine, path: Path, table: Table, wanted: Wanted) -> Loaded:
    kind = table.format or format_of(path)
    with unchanged(path) as digest:
        if kind == "parquet":
            loaded = load_parquet(engine, path, wanted)
        elif path.is_dir():
            raise refusal("unreadable-file", path, f"{path} is a folder, which only Parquet parts may be")
        elif kind in ("csv", "xlsx"):
            loaded = (load_csv if kind == "csv" else load_xlsx)(engine, path, table, wanted)
        elif kind == "json":
            loaded = load_documents(engine, path, table_documents(path, table), wanted)
        elif isinstance(table, Rows):
            notes: dict[str, str] = {}
            unit = "sample" if kind == "inspect" else "line"
            loaded = load_documents(engine, path, HARNESSES[kind](path, table, notes), wanted, unit)
            loaded.notes = notes
        else:
            raise refusal("unsupported-log", path, "a queue log is a table, not a harness's log")
    loaded.format, loaded.digest, loaded.where = kind, digest, table.where
    if not engine.all(f"FROM {loaded.view} LIMIT 1"):
        fix = None if isinstance(table, Rows) else "if nothing is waiting, export the resolved requests too"
        raise refusal("no-rows", path, f"{path.name} has no rows", fix)
    return loaded


def load_roles(
    engine: Engine,
    path: Path,
    table: Table,
    mapping: Model,
    roles: Sequence[str],
    others: Mapping[str, str],
    numeric: Collection[str] = (),
) -> tuple[Loaded, str]:
    """Loads each role's column as `r_<role>`. Also gives SQL that is true for the rows that `where` keeps."""
    named = {f"r_{role}": name for role in roles if (name := getattr(mapping, role))}
    taken = {header_key(name) for name in named.values()}
    named = {alias: name for alias, name in named.items() if fold(name) != NO_COLUMN}
    implied = {f"r_{role}": role for role in roles if not getattr(mapping, role) and header_key(role) not in taken}
    needed = named | dict(others) | {f"where{index}": name for index, name in enumerate(table.where)}
    loaded = load_table(engine, path, table, Wanted(needed | implied, [f"r_{role}" for role in numeric]))
    refuse_if_any(lacks(loaded, name) for alias, name in needed.items() if alias not in loaded.found)
    conditions = ["true"]
    for index, (name, words) in enumerate(table.where.items()):
        present = [value for (value,) in engine.all(f"SELECT DISTINCT where{index} FROM {loaded.view} ORDER BY 1")]
        for word in words:
            if fold(word) not in map(fold, present):
                fix = f"{suggest(word, present[:1000])} (a `baseline` or `development` may have its own `where`)"
                raise refusal("no-rows", path, f"no row has `{name}: {word}`", fix)
        kept = engine.constants({"word": "VARCHAR"}, ([value] for value in present if fold(value) in map(fold, words)))
        conditions.append(f"where{index} IN (FROM {kept})")
    return loaded, " AND ".join(conditions)


def lacks(loaded: Loaded, name: str, fix: str | None = None) -> Problem:
    header = [column for column in loaded.header if column]
    message = f"{loaded.path.name} has no column `{name}`"
    if fix:
        message += f"; its columns are {quoted(header, 20)}"
    return Problem("missing-column", message, fix=fix or suggest(name, header), file=str(loaded.path))
