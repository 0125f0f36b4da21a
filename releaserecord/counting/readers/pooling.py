"""Reads shards one by one, and puts their rows in one table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from releaserecord.counting.engine import Engine
from releaserecord.counting.files import digest_as_one_file, refusal, states_of, suffix_of
from releaserecord.counting.readers.loaded import NOTICED, Loaded, Run, Shard, Wanted, header_key
from releaserecord.counting.readers.reader import Reader
from releaserecord.counting.readers.tables.parquet import refuse_versioned_table
from releaserecord.counting.shards import Shards
from releaserecord.problems import Problem, Refusal, refuse_if_any

_FILLED_IN_FEW_ROWS = ("r_error", "r_grading_error", "r_review", "r_audit")
"""A program that writes only the fields that a row has leaves these out of a shard in which no row has them."""
_ONLY_THE_ROWS = "name only the files of rows, with a list or a glob such as `out/part-*.csv`"


def pool(
    engine: Engine, shards: Shards, wanted: Wanted, reader_of: Callable[[Path], Reader], read: Callable[[Path], Loaded]
) -> Loaded:
    """Raises Refusal if a file cannot be read, or they are not the parts of one table."""
    _require_one_format(shards, reader_of)
    for path in {path.parent: path for path in shards.paths}.values():
        refuse_versioned_table(path)
    before = states_of(*shards.paths)
    files = []
    for path in shards.paths:
        files.append(_read_shard(read, path))
        _require_one_run(files[0], files[-1])
    refuse_if_any(_copies(files))
    if not wanted.takes_any_run:
        refuse_if_any(_lacking_columns(files, wanted))
    pooled = _in_one_table(engine, shards, files, wanted)
    pooled.digest = digest_as_one_file(shards.paths, have_headers=bool(pooled.separator))
    pooled.digest.parts = [file.digest.sha256 for file in files]
    if states_of(*shards.paths) != before:
        raise refusal("file-changed", shards.whole, f"{shards.name} changed while it was being read")
    return pooled


def _require_one_format(shards: Shards, reader_of: Callable[[Path], Reader]) -> None:
    def format_of(path: Path) -> str:
        reader = reader_of(path)
        return reader.name if suffix_of(path) in reader.suffixes else suffix_of(path)

    first, *others = shards.paths
    for path in others:
        if format_of(path) != format_of(first):
            raise refusal("bad-table", path, f"{first.name} and {path.name} are not in one format", _ONLY_THE_ROWS)


def _read_shard(read: Callable[[Path], Loaded], path: Path) -> Loaded:
    """An empty shard is refused, as it may be all that is left of a job that crashed."""
    try:
        return read(path)
    except Refusal as refused:
        fix = "run its job again; or remove the file, if that job had no requests"
        raise Refusal(
            *(replace(one, fix=one.fix or fix) if one.code == "no-rows" else one for one in refused.problems)
        ) from None


def _require_one_run(first: Loaded, file: Loaded) -> None:
    """A log that picks among runs, or answers for a whole data set, can do so only for its own rows."""
    reader = file.reader
    if reader.options or reader.judgements or file.run.set_size is not None:
        message = f"{file.path.name} is one of several `{reader.name}` files, and separate runs are never pooled"
        fix = "give one file that holds the whole run, or make an evaluation of each"
        raise refusal("several-runs", file.path, message, fix)
    if (reader.name, _who_ran(file.run)) != (first.reader.name, _who_ran(first.run)):
        message = f"{first.path.name} and {file.path.name} are not of one run: their harness, model or judges differ"
        raise refusal("several-runs", file.path, message, "give the files of one run, or make an evaluation of each")


def _who_ran(run: Run) -> Run:
    return replace(run, date="", extent=None, edited=0, unfinished=None)


def _as_one_run(runs: list[Run]) -> Run:
    """A log may show that it is whole, but not that no other file is missing."""
    return replace(
        runs[0],
        extent="unknown" if runs[0].extent else None,
        edited=sum(run.edited for run in runs),
        unfinished=next(filter(None, (run.unfinished for run in runs)), None),
    )


def _copies(files: list[Loaded]) -> Iterator[Problem]:
    """Without ids, nothing else would show that rows were counted twice."""
    originals: dict[str, Loaded] = {}
    for file in files:
        original = originals.setdefault(file.digest.sha256, file)
        if original is not file:
            message = f"{file.path.name} is byte for byte the same as {original.path.name}"
            fix = "remove the copy; if these are different requests, give each row an `id`"
            yield Problem("repeated-id", message, fix=fix, file=str(file.path))


def _lacking_columns(files: list[Loaded], wanted: Wanted) -> Iterator[Problem]:
    """Empty cells in a column's place would turn its errors into missing labels, or its abstentions into answers."""
    for alias in wanted.columns:
        having = next((file for file in files if alias in file.found), None)
        lacking = next((file for file in files if alias not in file.found), None)
        if having and lacking and alias not in _FILLED_IN_FEW_ROWS:
            message = f"{lacking.path.name} has no column `{having.column(alias)}`, which {having.path.name} has"
            fix = f"give every file that column, though it may be empty; or {_ONLY_THE_ROWS}"
            yield Problem("missing-column", message, fix=fix, file=str(lacking.path))


def _in_one_table(engine: Engine, shards: Shards, files: list[Loaded], wanted: Wanted) -> Loaded:
    names: dict[str, str] = {}
    for file in files:
        for name in file.header:
            names.setdefault(header_key(name), name)
    places = {key: place for place, key in enumerate(names)}
    found: dict[str, int] = {}
    own_aliases = []
    for file in files:
        own_aliases.append(_aliases_in(file, places, wanted))
        found |= {alias: places[header_key(file.column(own))] for alias, own in own_aliases[-1].items()}

    table = engine.name()
    columns = ["row BIGINT", *(f"{alias} VARCHAR DEFAULT ''" for alias in found)]
    columns += [f"{alias}_number DOUBLE" for alias in found if alias in wanted.numeric]
    engine.all(f"CREATE TABLE {table} ({', '.join(columns)})")
    placed, first_row = [], 0
    for file, aliases in zip(files, own_aliases, strict=True):
        cells = [f"row + {first_row} AS row", *(f"{own} AS {alias}" for alias, own in aliases.items())]
        cells += [f"{alias}_number" for alias in aliases if alias in wanted.numeric]
        engine.all(f"INSERT INTO {table} BY NAME SELECT {', '.join(cells)} FROM {file.view}")
        placed.append(Shard(first_row, file))
        first_row += engine.value(f"SELECT max(row) + 1 FROM {file.view}")

    return replace(
        files[0],
        path=shards.whole,
        header=list(names.values()),
        found=found,
        view=table,
        shards=placed,
        title_rows=sum(file.title_rows for file in files),
        blank_rows=sum(file.blank_rows for file in files),
        run=_as_one_run([file.run for file in files]),
    )


def _aliases_in(file: Loaded, places: dict[str, int], wanted: Wanted) -> dict[str, str]:
    """A pooled alias → the file's own. Those that a reader makes up depend on the order of the file's columns."""
    aliases = {}
    for own in file.found:
        made_up = f"{NOTICED if own in file.noticed else 'other'}{places[header_key(file.column(own))]}"
        aliases[own if own in wanted.columns else made_up] = own
    return aliases
