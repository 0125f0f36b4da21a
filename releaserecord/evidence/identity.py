"""Which request a row is: repeats within a file, overlap between files, and marks that recognise a set again."""

import hashlib
from collections.abc import Iterator

import numpy as np

from releaserecord.bundle.evaluation import Evaluation
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import refusal
from releaserecord.evidence.loaded import SHOWN, Loaded
from releaserecord.problems import Problem, Refusal, quoted

_MARKED = 20_000
"""Marks cover this many ids, the first in sorted order: enough to know a set again, and quick to hash."""
Identified = tuple[Loaded, str]
"""A file, and the relation of its rows that `where` keeps."""


def key_of(loaded: Loaded) -> str:
    """SQL for the columns that identify a request: its id, within its group."""
    return ", ".join(f"tidy({alias})" for alias in _key_columns(loaded))


def _key_columns(loaded: Loaded) -> list[str]:
    return [alias for alias in ("r_group", "r_id") if alias in loaded.found]


def repeated(engine: Engine, loaded: Loaded, view: str, key: str, shown: str, what: str) -> Iterator[Problem]:
    """Sorting hashes clears a clean file quickly; only clashing hashes are compared as text."""
    (hashes,) = engine.arrays(f"SELECT CASE WHEN {shown} > ' ~' THEN hash({key}) ELSE 0 END FROM {view}")
    hashes.sort()
    if (not len(hashes) or hashes[0]) and not np.any(hashes[1:] == hashes[:-1]):
        return
    if found := loaded.find(engine, view, f"tidy({shown}) = ''", shown):
        yield loaded.problem("repeated-id", f"the {what} is empty", *found[:2], f"give every row its {what}")
    clashes = engine.all(
        f"SELECT min({shown}), min(row, 2), count(*) OVER () FROM {view} WHERE tidy({shown}) != '' "
        f"GROUP BY {key} HAVING count(*) > 1 ORDER BY min(row) LIMIT {SHOWN}"
    )
    if clashes:
        (name, rows, total), others = clashes[0], list(dict.fromkeys(name for name, _, _ in clashes[1:]))
        more = f", as are {total - 1:,} more, such as {quoted(others)}" if others else ""
        first, second = loaded.lines(rows)
        message = f"the {what} {quoted([name])} is repeated, on {loaded.unit}s {first} and {second}{more}"
        yield Problem("repeated-id", message, file=str(loaded.path), line=second)


def check_ids(engine: Engine, loaded: Loaded, view: str, evaluation: Evaluation) -> Iterator[Problem]:
    kept = f"(FROM {view} WHERE kept)"
    if "r_group" in loaded.found and (found := loaded.find(engine, kept, "tidy(r_group) = ''", "r_group")):
        fix = "give every row its group; if the column means something else, write `columns: {group: none}`"
        yield loaded.problem("repeated-id", "the group is empty", *found[:2], fix)
    if "r_id" in loaded.found:
        # A query that was escalated has a row but no hit, and so no id.
        rows = f"(FROM {kept} WHERE r_rank_number IS NOT NULL)" if evaluation.kind == "ranking" else kept
        yield from repeated(engine, loaded, rows, key_of(loaded), "r_id", "id")


def check_apart(engine: Engine, held_out: Identified, development: Identified, hits: bool) -> bool:
    """Refuses development rows that share a group or an id with the held-out rows. False: they have neither."""
    (test, test_rows), (loaded, rows) = held_out, development
    if loaded.digest == test.digest and loaded.where == test.where:
        raise same_rows(loaded)
    roles = [alias for alias in ("r_group", "r_id") if alias in test.found and alias in loaded.found]
    if roles == ["r_group", "r_id"]:
        # Ids that repeat from group to group, such as epoch numbers or a ranking's documents, name no request.
        ((unique,),) = engine.all(f"SELECT 2 * count(DISTINCT tidy(r_id)) > count(*) FROM {test_rows}")
        roles = roles if unique and not hits else roles[:1]
    for alias in roles:
        if found := loaded.find(engine, rows, f"tidy({alias}) IN (SELECT tidy({alias}) FROM {test_rows})", alias):
            message = f"the development rows share {alias[2:]}s with the held-out rows, such as {found[2]}"
            raise Refusal(loaded.problem("development-overlap", message, *found[:2]))
    return bool(roles)


def same_rows(loaded: Loaded) -> Refusal:
    return refusal(
        "development-overlap", loaded.path, f"the development rows in {loaded.path.name} are the held-out rows"
    )


def marks(engine: Engine, loaded: Loaded, rows: str, dataset: str) -> list[str]:
    """Digests that survive re-saving and re-ordering: of the ids under this set's name, and of the scores.

    They are sums over many rows, so they give away no id.
    """
    key = key_of(loaded)
    scores = [f"{alias}_number" for alias in ("r_score", "r_positive_score") if alias in loaded.found]
    steps = [f"coalesce(try_cast(round({score} * 1e6) % 2147483647 AS BIGINT), 0)" for score in scores]
    if "r_id" in loaded.found:
        rows = f"(SELECT {', '.join(['n', *_key_columns(loaded), *scores])} FROM {rows} ORDER BY {key} LIMIT {_MARKED})"
    # Each score is multiplied by its request's hash, or by its own where there are no ids, so that one hash serves all.
    hashed = (
        f"(SELECT *, (md5_number_lower(concat_ws(chr(31), {key or ', '.join(steps)})) >> 32)::HUGEINT AS h FROM {rows})"
    )
    sums = [(dataset, "h * n")] * bool(key) + [("", f"h * n * {step}") for step in steps]
    if not sums:
        return []
    totals = engine.all(f"SELECT {', '.join(f'sum({terms})' for _, terms in sums)} FROM {hashed}")[0]
    named = zip((name for name, _ in sums), totals, strict=True)
    return [hashlib.sha256(f"{name}\n{total}".encode()).hexdigest() for name, total in named if total]
