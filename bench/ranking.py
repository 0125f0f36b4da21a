"""The benchmark's section on retrieval: a tenth as many made-up queries as rows, each of ten hits, in every form."""

import sys

import data
import duckdb
from data import DIMENSIONS, WORK
from timing import at_most, once, ratio, side_by_side

_HITS = "list_transform(range(10), lambda place: 'doc' || (number + (hash(id) % 30 + 7 * place) % 30))"
_RELEVANT = "list_transform(range(3), lambda place: 'doc' || (number + place))"
_LISTS = f"SELECT id, {', '.join(DIMENSIONS)}, retrieved, relevant FROM queries"
_GRADED = f"SELECT * REPLACE (map(relevant, [3, 2, 1]) AS relevant) FROM ({_LISTS})"
_AS_PYTHON = [f"replace(to_json({name}), chr(34), chr(39)) AS {name}" for name in ("retrieved", "relevant")]
_PRINTED = f"SELECT * REPLACE ({', '.join(_AS_PYTHON)}) FROM ({_LISTS})"
_RUN = "SELECT id, 'Q0', unnest(retrieved), unnest(range(10)), unnest(range(10, 0, -1)) / 7, 'made-up' FROM queries"
_QRELS = "SELECT id, 0, unnest(relevant), unnest([3, 2, 1]) FROM queries"
_AS_TREC = "FORMAT csv, HEADER false, DELIMITER ' '"
_FILES = {
    "lists.jsonl": (_LISTS, "FORMAT json"),
    "grades.jsonl": (_GRADED, "FORMAT json"),
    "lists.parquet": (_LISTS, "FORMAT parquet"),
    "lists.csv": (_PRINTED, "FORMAT csv"),
    "run.txt": (_RUN, _AS_TREC),
    "qrels.txt": (_QRELS, _AS_TREC),
}


def ranking(count, repeats):
    commands = _checks(count // 10)
    found = side_by_side({"check": _check(data.bundle("plain", data.rows(count)))} | commands, repeats)
    for form in commands:
        at_most(*ratio(found, form, "check"), 2)
    smaller = once(_checks(count // 100)["lists.jsonl"])
    at_most("JSON / for a tenth of the queries", len(found["lists.jsonl"].printed) / len(smaller.printed), 1.2)


def _checks(queries):
    """By the name of the file. The TREC files have no slices."""
    names = _written(queries)
    qrels = names.pop("qrels.txt")
    keys = dict.fromkeys(["classes", "positive_class", "sent_to_people", "costs"])
    keys |= {"kind": "ranking", "k": 10, "abstention": "never", "no_costs": "Made up."}
    keys["gates"] = [{"metric": "recall_at_k", "at_least": "20%"}, {"metric": "ndcg_at_k", "at_least": 0.1}]
    trec = {"rows": {"path": names["run.txt"], "format": "trec", "judgements": qrels}, "no_slices": "Made up."}
    return {
        form: _check(data.bundle(name, name, **keys | (trec if form == "run.txt" else {})))
        for form, name in names.items()
    }


def _written(queries):
    names = {form: f"ranking-{queries}-{form}" for form in _FILES}
    with duckdb.connect() as connection:
        numbered = f"SELECT *, row_number() OVER () AS number FROM '{WORK / data.rows(queries)}'"
        with_lists = f"SELECT *, {_HITS} AS retrieved, {_RELEVANT} AS relevant FROM ({numbered})"
        connection.execute(f"CREATE VIEW queries AS {with_lists}")
        for form, (select, options) in _FILES.items():
            if not (WORK / names[form]).exists():
                connection.execute(f"COPY ({select}) TO '{WORK / names[form]}' ({options})")
    return names


def _check(bundle):
    return [sys.executable, "-m", "releaserecord", "check", bundle, "--format", "json"]
