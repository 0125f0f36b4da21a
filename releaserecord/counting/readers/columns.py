"""Loads the columns that a bundle names, and applies its `where`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel

from releaserecord.bundle.keys.rows import NO_COLUMN, Table
from releaserecord.counting.engine import Engine
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import Loaded, Wanted, header_key
from releaserecord.counting.readers.once import read_once
from releaserecord.counting.shards import Files
from releaserecord.problems import Problem, quoted, refuse_if_any, suggest
from releaserecord.text import fold, fold_value

_MOST_SUGGESTIONS = 1_000


def load_roles(
    engine: Engine,
    files: Files,
    table: Table,
    mapping: BaseModel,
    roles: Sequence[str],
    others: Mapping[str, str],
    numeric: Collection[str] = (),
    extend: Callable[[Loaded, Wanted], Loaded] | None = None,
    optional: Wanted | None = None,
) -> tuple[Loaded, str]:
    """Loads each role's column as `r_<role>`, and `others` (alias → column) beside them.

    Also gives SQL that is true for the rows that `where` keeps. `extend` adds the columns of other files.
    The `optional` columns are loaded if the file has them.
    Raises Refusal if the file lacks a column that the bundle names, or no row has a value that `where` lists.
    """
    named, implied = _role_columns(mapping, roles)
    filtered = {f"where{index}": name for index, name in enumerate(table.where)}
    needed = named | dict(others) | filtered
    optional = optional or Wanted({})
    numeric_aliases = [f"r_{role}" for role in numeric] + list(optional.numeric)
    wanted = replace(optional, columns=needed | implied | optional.columns, numeric=numeric_aliases)
    loaded = read_once(engine, files, table, wanted)
    if extend:
        loaded = extend(loaded, wanted)
    refuse_if_any(lacks(loaded, name) for alias, name in needed.items() if alias not in loaded.found)
    conditions = [_keeping(engine, loaded, alias, name) for alias, name in filtered.items()]
    return loaded, " AND ".join(["true", *conditions])


def _role_columns(mapping: BaseModel, roles: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The columns that the bundle names, and those that take a role by having its name, if they are there."""
    given = {role: getattr(mapping, role) for role in roles}
    taken = {header_key(name) for name in given.values() if name}
    named = {}
    implied = {}
    for role, name in given.items():
        if not name:
            if header_key(role) not in taken:
                implied[f"r_{role}"] = role
        elif fold(name) != NO_COLUMN:
            named[f"r_{role}"] = name
    return named, implied


def _keeping(engine: Engine, loaded: Loaded, alias: str, name: str) -> str:
    """SQL that is true where a column holds one of the values that `where` lists for it."""
    present = [value for (value,) in engine.all(f"SELECT DISTINCT {alias} FROM {loaded.view} ORDER BY 1")]
    listed = {fold_value(word) for word in loaded.where[name]}
    kept = [value for value in present if fold_value(value) in listed]
    met = {fold_value(value) for value in kept}
    for word in loaded.where[name]:
        if fold_value(word) not in met:
            suggestion = suggest(word, present[:_MOST_SUGGESTIONS])
            fix = f"{suggestion} (a `baseline` or `development` may have its own `where`)"
            raise refusal("no-rows", loaded.path, f"no row has `{name}: {word}`", fix)
    spellings = engine.constants({"word": "VARCHAR"}, ([value] for value in kept))
    return f"{alias} IN (FROM {spellings})"


def lacks(loaded: Loaded, name: str, fix: str | None = None) -> Problem:
    """The problem that a file has no column `name`. Without a `fix`, the nearest name is suggested."""
    header = [column for column in loaded.header if column]
    message = f"{loaded.path.name} has no column `{name}`"
    if fix:
        message += f"; its columns are {quoted(header, 20)}"
    return Problem("missing-column", message, fix=fix or suggest(name, header), file=str(loaded.path))
