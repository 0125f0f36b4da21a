"""A release and its baseline are scored against the same labels, and ids are spelled alike. All rows are made up."""

import pytest
from retrieval import LISTS, TREC, as_trec, queries, write, write_trec
from world import CLASS_ROWS, DROP, ROWS, E, assessed, edit, refused

BEFORE = {E + "baseline": {"name": "before", "rows": "before.csv"}}
NUMBERS = edit(
    ROWS,
    {
        E + "kind": "scores",
        E + "quality": "miss",
        E + "measures": {"miss": {"of": "absolute_error", "unit": "EUR", "range": [0, 500]}},
        E + "abstention": "never",
        E + "costs": DROP,
        E + "no_costs": "Not known.",
        E + "gates": [{"measure": "miss", "at_most": 40}],
    },
)
RANKED = edit(LISTS, {E + "rows.path": "rows.csv"})
ANSWER, HITS = ("prediction", "label"), ("retrieved", "relevant")
JOBS = {  # The bundle, its columns, an answer, a label, the same label respelled, and another.
    "classes": (CLASS_ROWS, ANSWER, "a", "a", " A", "b"),
    "text": (ROWS, ANSWER, "Paris", "Paris", "Paris ", "Rome"),
    "numbers": (NUMBERS, ANSWER, "1", "0.1", "0.10000000149011612", "0.2"),
    "lists": (RANKED, HITS, "[1]", "[1, 2]", "{'2': 1.0, '1': 1, '3': 0}", "[1, 3]"),
    "grades": (RANKED, HITS, "[1]", '{"1": 2, "2": 1}', '{"2": 1, "1": 2.0}', '{"1": 1, "2": 2}'),
}


def run_of(job, label, prefix="q"):
    """Only the label of the fourth request varies."""
    _, columns, answer, usual, *_ = JOBS[job]
    rows = [[f"{prefix}{n}", answer, label if n == 3 else usual] for n in range(200)]
    if job == "classes":
        rows[100:] = [[f"{prefix}{n}", "bc"[n % 2], "bc"[n % 2]] for n in range(100, 200)]
    return [["id", *columns], *rows]


@pytest.mark.parametrize("job", JOBS)
def test_another_label_is_refused_and_both_ways_on_work(tmp_path, job):
    bundle, _, _, label, _, other = JOBS[job]
    bundle, rows, before = edit(bundle, BEFORE), run_of(job, label), run_of(job, other)
    (problem,) = refused(tmp_path, bundle, rows=rows, before=before)
    assert (problem.code, problem.line) == ("baseline-differs", 5)
    assert f"`{other}` in before.csv, and `{label}` in rows.csv" in problem.message
    assert assessed(tmp_path, bundle, before=run_of(job, other, "old")).evaluations["e"].metrics
    unlabelled = {"rows": [row[:2] for row in rows], "before": [row[:2] for row in reversed(before[1:])]}
    unlabelled["before"].insert(0, before[0][:2])
    joined = edit(bundle, {E + "rows.join": ["labels.csv"]})
    assert assessed(tmp_path, joined, labels=[row[::2] for row in rows], **unlabelled).evaluations["e"].metrics
    assert refused(tmp_path, joined, before=before)[0].code == "baseline-differs"


@pytest.mark.parametrize("job", JOBS)
def test_a_respelled_or_missing_label_is_no_other(tmp_path, job):
    bundle, _, _, label, respelled, _ = JOBS[job]
    for same in (respelled, ""):
        found = assessed(tmp_path, edit(bundle, BEFORE), rows=run_of(job, label), before=run_of(job, same))
        assert found.evaluations["e"].metrics


@pytest.mark.parametrize("job", ["classes", "lists"])
def test_a_judges_labels_may_differ_and_show_no_gain(tmp_path, job):
    bundle, _, _, label, _, other = JOBS[job]
    gain = {"metric": "accuracy" if job == "classes" else "mrr", "worsens_at_most": "99%"}
    gates = [gain, *bundle["evaluations"]["e"]["gates"]]
    judged = edit(bundle, BEFORE | {E + "dataset.judge": "model-x", E + "gates": gates})
    found = assessed(tmp_path, judged, rows=run_of(job, label), before=run_of(job, other))
    assert (found.gates[0].status, found.gates[0].reason) == ("unproven", "judged-baseline")


def misspelled(size=200):
    return [row | {"retrieved": ["doc-a", "doc-b"]} for row in queries(size, 0)]


def test_a_baseline_with_no_relevant_hit_is_refused_until_that_is_meant(tmp_path):
    write(tmp_path, queries())
    write(tmp_path, misspelled(), "before.jsonl")
    bundle = edit(LISTS, {E + "baseline": {"name": "before", "rows": "before.jsonl"}})
    (problem,) = refused(tmp_path, bundle)
    assert problem.code == "unclear-match"
    assert all(part in problem.message for part in ("before.jsonl", "like `doc-a`", "like `a`"))
    assert assessed(tmp_path, edit(bundle, {E + "rows.match": "exact"})).evaluations["e"].metrics


def test_a_trec_run_with_no_relevant_hit_is_refused_from_ten_queries(tmp_path):
    write_trec(tmp_path, *as_trec(misspelled(10)))
    assert [problem.code for problem in refused(tmp_path, TREC)] == ["unclear-match"]
    assert assessed(tmp_path, edit(TREC, {E + "rows.match": "exact"})).evaluations["e"].metrics["mrr"].value == 0
    write_trec(tmp_path, *as_trec(misspelled(9)))
    assert assessed(tmp_path, TREC).evaluations["e"].metrics["mrr"].value == 0


def test_a_column_that_was_given_to_another_role_is_named_as_the_cause(tmp_path):
    write(tmp_path, queries())
    (problem,) = refused(tmp_path, edit(LISTS, {E + "rows.columns": {"relevant": "retrieved"}}))
    assert problem.message.startswith("`rows.columns.relevant` names the column `retrieved`")
