"""Digests by which an archive knows a test again after its file was saved anew, or put in another order.

Records store them, so the way they are made can never change.
"""

import hashlib
from collections import Counter

from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.counting.rows.load.file import LoadedRows
from releaserecord.record.counted.id_sample import SAMPLED_IDS, IdSample, RightIds, SampledRequest, digest_of_right_ids
from releaserecord.record.counted.outcome import is_on_the_curve

_DIGESTED_IDS = 20_000
"""The digests cover this many ids, the first in sorted order: enough to know a set again, and quick to hash."""


def row_digests_of(file: LoadedRows, dataset_name: str) -> list[str]:
    """A digest of the ids under this data set's name, and one of each score column.

    They are made from sums over many rows, so they give away no id.
    """
    scores = [f"r_{role}_number" for role in ("score", "positive_score") if file.has(role)]
    if not scores and not file.identity:
        return []
    # Each score is multiplied by its request's hash, or by its own where there are no ids, so that one hash serves all.
    sums = [f"sum(row_hash * n * {_as_integer(score)})" for score in scores]
    names = [""] * len(scores)
    if file.identity:
        sums.insert(0, "sum(row_hash * n)")
        names.insert(0, dataset_name.casefold())
    summed = file.engine.all(f"SELECT {', '.join(sums)} FROM {_hashed_rows(file, scores)}")[0]
    return [_digest(name, total) for name, total in zip(names, summed, strict=True) if total]


def id_sample_of(file: Requests) -> IdSample | None:
    """A sample of the kept rows' groups, or else of their ids. None if they have neither.

    A group has the score and outcome of its first id, so that more repeats change nothing.
    """
    if not file.id_columns:
        return None
    name = "r_group" if file.has("group") else "r_id"
    score = score_column(file) or "NULL::DOUBLE"
    chosen_score = f"min({score})"
    chosen_outcome = "min(outcome_index)"
    if file.has("group") and file.has("id"):
        chosen_score = f"arg_min({score}, tidy(r_id))"
        chosen_outcome = "arg_min(outcome_index, tidy(r_id))"
    hashed = f"""SELECT stable_hash(tidy({name})) AS hashed, {chosen_score} AS score, {chosen_outcome} AS outcome
        FROM {file.kept_rows} WHERE n > 0 AND {name} != '' GROUP BY 1"""
    table = file.engine.table(hashed)
    lowest = file.engine.all(f"SELECT hashed >> 32, score, outcome FROM {table} ORDER BY hashed LIMIT {SAMPLED_IDS}")
    if not lowest:
        return None
    requests = {hashed: SampledRequest(score, file.outcomes[outcome].right) for hashed, score, outcome in lowest}
    return IdSample.of(file.engine.value(f"SELECT count(*) FROM {table}"), requests)


def right_ids_of(file: Requests) -> RightIds | None:
    """A withheld answer counts too, so that another threshold changes nothing. None without ids."""
    if not file.has("id"):
        return None
    if file.terms.quality is not None:
        return _digest_of_grades(file, f"{file.instructions.measure_aliases[file.terms.quality]}_number")
    if file.terms.has_lists:
        return _digest_of_grades(file, "(gain / best_gain)")  # it moves with any metric, whichever is gated
    answers: Counter[bool | None] = Counter()
    for outcome, n in totals(file):
        if is_on_the_curve(outcome):
            answers[outcome.right] += n
    is_right = file.having(lambda outcome: is_on_the_curve(outcome) and bool(outcome.right))
    sql = f"SELECT sum((stable_hash(tidy(r_id)) >> 32)::HUGEINT * n) FROM {file.rows} WHERE {is_right}"
    return digest_of_right_ids(answers[True], answers[False], file.engine.value(sql))


def _digest_of_grades(file: Requests, number: str) -> RightIds | None:
    """Of every id with its quality. The answers that lack the commonest value are as hard to find as wrong ones."""
    is_graded = file.having(lambda outcome: is_on_the_curve(outcome) and bool(outcome.right))
    by_value = f"""SELECT sum(n) AS n, sum((stable_hash(tidy(r_id)) >> 32)::HUGEINT * n) * value AS hashes
        FROM (SELECT *, {_as_integer(number)} AS value FROM {file.rows} WHERE {is_graded}) GROUP BY value"""
    commonest, answers, hashes = file.engine.all(f"SELECT max(n), sum(n), sum(hashes) FROM ({by_value})")[0]
    return digest_of_right_ids(commonest, answers - commonest, hashes) if answers else None


def score_column(file: LoadedRows) -> str | None:
    """The SQL name of the system's score: the one that a threshold applies to, or else the one that a cutoff does."""
    for role in ("score", "positive_score"):
        if file.has(role):
            return f"r_{role}_number"
    return None


def _hashed_rows(file: LoadedRows, scores: list[str]) -> str:
    """The rows that the digests cover, each with a `row_hash`."""
    rows = file.kept_rows
    if file.has("id"):
        columns = ", ".join(["n", *file.id_columns, *scores])
        rows = f"(SELECT {columns} FROM {rows} ORDER BY {file.identity} LIMIT {_DIGESTED_IDS})"
    hashed = file.identity or ", ".join(map(_as_integer, scores))
    return f"(SELECT *, (stable_hash(concat_ws(chr(31), {hashed})) >> 32)::HUGEINT AS row_hash FROM {rows})"


def _as_integer(score: str) -> str:
    return f"coalesce(try_cast(round({score} * 1e6) % 2147483647 AS BIGINT), 0)"


def _digest(name: str, total: int) -> str:
    return hashlib.sha256(f"{name}\n{total}".encode()).hexdigest()
