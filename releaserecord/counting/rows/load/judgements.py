"""A run that holds only hits takes its test from `rows.judgements`: their queries, and what is relevant to each."""

from dataclasses import replace
from pathlib import Path

from releaserecord.bundle.keys.rows import Join, Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.files import refusal
from releaserecord.counting.readers import read_table, reader_for
from releaserecord.counting.readers.columns import lacks
from releaserecord.counting.readers.loaded import Loaded, Wanted
from releaserecord.counting.shards import Files, paths_of
from releaserecord.problems import quoted, refuse_if_any

JUDGED_ROW = "judged_row"
"""The SQL name of a query's `row` among the judgements. It is NULL for one that only the run has."""


def require_both_files(files: Files, rows: Rows, judgements: Path | None) -> None:
    """Raises Refusal for a run with no judgements, or for judgements beside a file that has no use for them."""
    path = paths_of(files)[0]
    needs_them = reader_for(path, rows).judgements is not None
    if needs_them and judgements is None:
        message = f"{path.name} is a run, which does not say what is relevant"
        raise refusal("missing-key", path, message, "name its qrels file in `rows.judgements`, with `kind: ranking`")
    if judgements is not None and not needs_them:
        message = f"`rows.judgements` is given, but {path.name} is not read as a TREC run"
        fix = "write `format: trec` in `rows`; beside a table, `rows.join` adds a file with `id` and `relevant`"
        raise refusal("conflicting-keys", path, message, fix)


def read_judgements(engine: Engine, run: Loaded, path: Path, rows: Rows, wanted: Wanted) -> Loaded:
    """Raises Refusal if they cannot be read, or are for no query of the run."""
    fix = "a TREC run needs `kind: ranking`, and no `id`, `retrieved` or `relevant` in `rows.columns`"
    refuse_if_any(lacks(run, role, fix) for role in ("id", "retrieved") if f"r_{role}" not in run.found)
    judged = read_table(
        engine, path, rows.for_joined(Join.model_construct(path=path.name)), wanted, run.reader.judgements
    )
    refuse_if_any([] if "r_relevant" in judged.found else [lacks(judged, "relevant", fix)])
    if not engine.all(f"FROM {judged.view} SEMI JOIN {run.view} USING (r_id) LIMIT 1"):
        own, other = (quoted([engine.value(f"SELECT arg_min(r_id, row) FROM {one.view}")]) for one in (judged, run))
        message = f"{path.name} judges no query of {run.path.name}: it starts with {own}, and the run with {other}"
        fix = "give the qrels of these queries, with their ids spelled alike"
        refuse_if_any([judged.problem("bad-join", message, [0], 1, fix)])
    return judged


def beside(engine: Engine, run: Loaded, judged: Loaded) -> Loaded:
    """Each query of either file, placed at its first judgement. One that the run lacks has no hits."""
    table = engine.table(
        f"""SELECT judged.row, judged.row AS {JUDGED_ROW}, r_id, coalesce(r_retrieved, '[]') AS r_retrieved, r_relevant
        FROM {run.view} AS run FULL JOIN {judged.view} AS judged USING (r_id)"""
    )
    aliases = ("r_id", "r_retrieved", "r_relevant")
    header = [run.column("r_id"), run.column("r_retrieved"), judged.column("r_relevant")]
    found = {alias: index for index, alias in enumerate(aliases)}
    return replace(run, header=header, found=found, view=table, lines=judged.lines, lines_of=judged.path)


def only_the_judged(engine: Engine, queries: Loaded) -> Loaded:
    """The others are no part of the test, and are only counted."""
    unjudged = engine.value(f"SELECT count(*) FROM {queries.view} WHERE {JUDGED_ROW} IS NULL")
    view = engine.view(f"FROM {queries.view} WHERE {JUDGED_ROW} IS NOT NULL")
    return replace(queries, view=view, run=replace(queries.run, unjudged_queries=unjudged))
