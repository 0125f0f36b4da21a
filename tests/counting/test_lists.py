"""A ranking's lists in every form of file, and TREC's files. All queries are made up."""

import gzip
import json
import random

import ir_measures
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from retrieval import LISTS, TREC, as_trec, from_lists, means, queries, random_queries, write, write_trec
from world import ROWS, E, assessed, edit, refused, sliced

import releaserecord
from releaserecord.counting.readers.json import shapes


def by_trec_eval(qrels, run, k):
    """It has no cutoff for MRR, and leaves out a query that has no hits."""
    named = {
        ir_measures.R @ k: "recall_at_k",
        ir_measures.Success @ k: "hit_rate",
        ir_measures.RR: "mrr",
        ir_measures.nDCG @ k: "ndcg_at_k",
        ir_measures.P @ k: "precision_at_k",
    }
    totals = dict.fromkeys(named.values(), 0.0)
    for found in ir_measures.pytrec_eval.iter_calc(list(named), qrels, run):
        if found.measure != ir_measures.RR or found.value >= 1 / k:
            totals[named[found.measure]] += found.value / len(qrels)
    return totals


@pytest.mark.parametrize(("seed", "k"), [(1, 1), (2, 3), (3, 10)])
def test_graded_lists_agree_with_ir_measures(tmp_path, seed, k):
    rows = random_queries(80, seed, graded=True)
    qrels = {row["id"]: row["relevant"] for row in rows}
    run = {row["id"]: {name: -float(place) for place, name in enumerate(row["retrieved"])} for row in rows}
    assert means(from_lists(tmp_path, rows, {E + "k": k})) == approx(by_trec_eval(qrels, run, k), abs=1e-11)


@pytest.mark.parametrize(("seed", "k"), [(4, 2), (5, 5)])
def test_a_trec_run_with_ties_agrees_with_ir_measures(tmp_path, seed, k):
    chance, rows = random.Random(seed), random_queries(80, seed, graded=True)
    scores = [1, 1.00000001, 2.5, -3, 1e-3]  # the first two are one in single precision
    run = {row["id"]: {name: float(chance.choice(scores)) for name in row["retrieved"]} for row in rows}
    lines = [f"{query} Q0 {name} 1 {score} s\n" for query, hits in run.items() for name, score in hits.items()]
    chance.shuffle(lines)
    write_trec(tmp_path, "".join(lines), as_trec(rows)[1])
    expected = by_trec_eval({row["id"]: row["relevant"] for row in rows}, run, k)
    assert means(assessed(tmp_path, edit(TREC, {E + "k": k}))) == approx(expected, abs=1e-11)


def with_arrays(frame):
    return frame.assign(retrieved=frame.retrieved.map(np.array))


def as_json(frame):
    return frame.assign(retrieved=frame.retrieved.map(json.dumps), relevant=frame.relevant.map(json.dumps))


SAVED = {
    "run.json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "run.parquet": lambda frame, path: frame.to_parquet(path),
    "python.csv": lambda frame, path: frame.to_csv(path),
    "numpy.csv": lambda frame, path: with_arrays(frame).to_csv(path, sep=";"),
    "json.csv": lambda frame, path: as_json(frame).to_csv(path, encoding="utf-8-sig"),
    "run.xlsx": lambda frame, path: frame.to_excel(path),
}


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("name", SAVED)
def test_every_form_of_file_gives_the_same_counts(tmp_path, name, graded):
    rows = random_queries(40, graded=graded)
    expected = from_lists(tmp_path, rows).bundle.evaluations["e"].counts
    SAVED[name](pd.DataFrame(rows), tmp_path / name)
    assert assessed(tmp_path, edit(LISTS, {E + "rows.path": name})).bundle.evaluations["e"].counts == expected


@pytest.mark.parametrize(
    ("graded", "frame_of"),
    [(True, pd.DataFrame), (False, lambda rows: with_arrays(pd.DataFrame(rows))), (False, pl.DataFrame)],
)
def test_frames_give_the_same_means(tmp_path, graded, frame_of):
    rows = random_queries(40, graded=graded)
    found = releaserecord.check(edit(LISTS, {E + "rows": {"data": frame_of(rows)}}))
    assert means(found) == means(from_lists(tmp_path, rows))


def test_many_json_lines_are_read_by_duckdb_as_python_reads_them(tmp_path, monkeypatch):
    rows = random_queries(700, graded=True)
    for n, row in enumerate(rows):  # keys that are data, lists too long for a cell, and a column that is found late
        row["relevant"] |= {f"only{n}-{other}": 0 for other in range(4)}
        row["retrieved"] += [f"filler{other}" for other in range(300 * (n == 600))]
        row["ms"] = n + 0.5
    rows[3]["relevant"] |= {"ms": 0.0}
    rows[650] |= {"error": "Timeout", "retrieved": list(rows[650]["relevant"])}
    changes = {E + "measures": {"ms": {}}, E + "rows.columns": {"error": "none"}}
    with monkeypatch.context() as patch:
        patch.setattr(shapes, "_objects", None)
        quickly = from_lists(tmp_path, rows, changes)
    monkeypatch.setattr(shapes, "load_with_duckdb", lambda job: None)
    assert from_lists(tmp_path, rows, changes).bundle == quickly.bundle
    assert refused(tmp_path, LISTS)[0].code == "ignored-column"


def cells(retrieved, relevant):
    good = [[n, '["a"]', '["a"]'] for n in range(2)]
    return [["id", "retrieved", "relevant"], *good, [2, retrieved, relevant]]


IN_CSV = edit(LISTS, {E + "rows.path": "rows.csv"})


@pytest.mark.parametrize(
    ("retrieved", "relevant"),
    [
        ("[7, 1]", '["1"]'),
        ('["7", " 1"]', "[1.0]"),
        ("[ 7\n  1]", "(1,)"),
        ("[7. 1.]", "{1}"),
        ("[np.int64(7), np.int64(1)]", "{1: np.float64(2.0), 7: None}"),
        ("['a b' \"it's, [1]\"]", json.dumps(["it's, [1]"])),
        (str(["A\\b", "a\\b"]), json.dumps({"a\\b": 1, "A\\b": 0})),
        ("('x', 'é')", json.dumps(["é", "é"])),
    ],
)
def test_ids_are_one_however_they_are_spelled(tmp_path, retrieved, relevant):
    found = means(assessed(tmp_path, IN_CSV, rows=cells(retrieved, relevant)))
    assert (found["recall_at_k"], found["mrr"]) == approx((1, 2.5 / 3))


@pytest.mark.parametrize(
    ("retrieved", "relevant", "code", "said"),
    [
        ('["a", "b", "c", "d", "a"]', '["a"]', "repeated-id", "the hit `a` twice"),
        ('[1, "1"]', '["a"]', "repeated-id", "the hit `1` twice"),
        ("a,b", '["a"]', "bad-table", "no list"),
        ("[a, b]", '["a"]', "bad-table", "no list"),
        ("[1 2 ... 9]", '["a"]', "bad-table", "no list"),
        ('["a", "b"', '["a"]', "bad-table", "no list"),
        ('["a", null]', '["a"]', "bad-table", "no list"),
        ('[" "]', '["a"]', "bad-table", "no list"),
        ('[["a"]]', '["a"]', "bad-table", "no list"),
        ("{'a', 'b'}", '["a"]', "bad-table", "no list"),
        ('{"a": 0.9}', '["a"]', "bad-table", "no list"),
        ('["a"]', "a", "bad-table", "no list"),
        ('["a"]', '[""]', "bad-table", "no list"),
        ('["a"]', '{"a": "high"}', "bad-number", "`high`"),
        ('["a"]', "{'a': 'nan'}", "bad-number", "`nan`"),
        ('["a"]', '{"a": 1, "a": 2}', "repeated-id", "`a` twice"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(tmp_path, retrieved, relevant, code, said):
    (problem,) = refused(tmp_path, IN_CSV, rows=cells(retrieved, relevant))
    assert (problem.code, problem.line) == (code, 4)
    assert said in problem.message


def test_listed_words_mark_a_gap_and_an_error(tmp_path):
    changes = {E + "rows.values": {"unlabelled": "NA", "errored": "timeout"}}
    changes[E + "gates"] = [{"metric": "mrr", "at_least": 0.01}, {"metric": "coverage", "at_least": "1%"}]
    rows = [*cells('["a"]', "NA"), [3, "timeout", '["a"]']]
    found = assessed(tmp_path, edit(IN_CSV, changes), rows=rows).evaluations["e"]
    assert (found.counts.unlabelled, found.counts.errored, found.measures["mrr"].range) == (1, 1, (0.5, 0.75))


def test_a_bad_list_in_a_joined_file_is_shown_there(tmp_path):
    write(tmp_path, [{"id": n, "retrieved": ["a"]} for n in range(3)])
    write(tmp_path, [{"id": 2, "relevant": ["a"]}, {"id": 0, "relevant": "a"}], "gold.jsonl")
    (problem,) = refused(tmp_path, edit(LISTS, {E + "rows.join": "gold.jsonl"}))
    assert (problem.file, problem.line) == (str(tmp_path / "gold.jsonl"), 2)


def test_the_hits_cannot_say_what_is_relevant(tmp_path):
    write(tmp_path, queries())
    bundle = edit(LISTS, {E + "rows.columns": {"retrieved": "retrieved", "relevant": "retrieved"}})
    assert refused(tmp_path, bundle)[0].code == "mapping-decides-result"


def test_a_file_with_neither_form_is_told_of_both(tmp_path):
    write(tmp_path, [{"id": 1, "top": ["a"], "gold": ["a"]}])
    fixes = [problem.fix for problem in refused(tmp_path, LISTS)]
    assert "rows.columns.retrieved" in fixes[0] and "`rank`" in fixes[0] and "rows.columns.relevant" in fixes[1]
    named = edit(LISTS, {E + "rows.columns": {"retrieved": "top", "relevant": "gold"}})
    assert means(assessed(tmp_path, named))["mrr"] == 1


# TREC


def test_trec_files_as_people_save_them_give_the_counts_of_the_lists(tmp_path):
    rows = random_queries(40, graded=True)
    expected = from_lists(tmp_path, rows).bundle.evaluations["e"].counts
    run, qrels = as_trec(rows)
    write_trec(tmp_path, "", "\ufeff" + (qrels * 2).replace(" ", "\t").replace("\n", " \r\n\r\n"))
    (tmp_path / "run.gz").write_bytes(gzip.compress(run.replace(" ", "   ").rstrip().encode()))
    assert assessed(tmp_path, edit(TREC, {E + "rows.path": "run.gz"})).bundle.evaluations["e"].counts == expected


def test_the_test_is_the_queries_of_the_qrels(tmp_path):
    write_trec(tmp_path, "1 Q0 a 1 1 s\n3 Q0 a 1 1 s\n9 Q0 a 1 1 s\n", "1 0 a 1\n2 0 a 1\n3 0 a 0\n")
    topics = [["id", "lang"], [1, "en"], [2, "de"], [3, "de"], [9, "fr"]]
    assessment = assessed(tmp_path, edit(TREC, {E + "rows.join": "topics.csv"} | sliced("lang")), topics=topics)
    found = assessment.evaluations["e"]
    assert (found.counts.eligible, found.counts.unlabelled, found.metrics["mrr"].value) == (3, 1, 0.5)
    assert list(found.slices["lang"]) == ["de", "en"]
    assert assessment.bundle.evaluations["e"].reading.unjudged_queries == 1


RUN, QRELS = "1 Q0 a 1 2 s\n\n1 Q0 b 2 1 s\n", "1 0 a 1\n\n1 0 b 0\n"


@pytest.mark.parametrize(
    ("run", "qrels", "code", "file", "line"),
    [
        (RUN + "1 Q0 a 3 0 s\n", QRELS, "repeated-id", "run.txt", 4),
        (RUN + "1 Q0 c 3 high s\n", QRELS, "bad-number", "run.txt", 4),
        (RUN + "1 Q0 c 3 nan s\n", QRELS, "bad-number", "run.txt", 4),
        (RUN + "1 Q0 c d 3 0 s\n", QRELS, "bad-table", "run.txt", 4),
        (RUN + "1 Q0 a 1 2 other\n", QRELS, "bad-table", "run.txt", 4),
        (RUN, QRELS + "1 0 c yes\n", "bad-number", "qrels.txt", 4),
        (RUN, QRELS + "1 0 a 2\n", "repeated-id", "qrels.txt", 4),
        (RUN, "query-id\tcorpus-id\tscore\n", "bad-table", "qrels.txt", 1),
        (RUN, "\nq1 0 a 1\n", "bad-join", "qrels.txt", 2),
        (QRELS, RUN, "bad-table", "run.txt", 1),
        ("", QRELS, "no-rows", "run.txt", None),
        (RUN, "\n", "no-rows", "qrels.txt", None),
    ],
)
def test_a_bad_trec_file_is_refused_with_its_line(tmp_path, run, qrels, code, file, line):
    write_trec(tmp_path, run, qrels)
    (problem,) = refused(tmp_path, TREC)
    assert (problem.code, problem.file, problem.line) == (code, str(tmp_path / file), line)


@pytest.mark.parametrize(
    ("bundle", "said"),
    [
        (edit(TREC, {E + "rows": {"path": "run.txt", "format": "trec"}}), "rows.judgements"),
        (edit(TREC, {E + "rows": {"path": "run.txt", "judgements": "qrels.txt"}}), "format: trec"),
        (edit(ROWS, {E + "rows": TREC["evaluations"]["e"]["rows"]}), "kind: ranking"),
        (edit(TREC, {E + "rows.columns": {"id": "query"}}), "rows.columns"),
    ],
)
def test_a_run_and_its_judgements_go_together(tmp_path, bundle, said):
    write_trec(tmp_path, RUN, QRELS)
    assert said in refused(tmp_path, bundle)[0].fix
