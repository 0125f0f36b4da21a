"""`rows.join`: more columns from another file, by id."""

import hashlib
import io

import openpyxl
import pytest
from world import ROWS, THRESHOLD, E, assessed, edit, refused, save, sliced

import releaserecord

JOINED = edit(ROWS, {E + "rows.join": "labels.csv"})
ANSWERS = "id,prediction\na,x\nb,x\nc,x\n"
LABELS = "id,label\nb,y\na,x\n"
TURNS = "group,id,prediction\ng,1,x\ng,2,x\nh,1,y\n"
BEFORE = {E + "baseline": {"name": "before", "rows": "before.csv"}}


def counted(folder, bundle, **files):
    return assessed(folder, bundle, **files).bundle.evaluations["e"]


def test_a_request_that_the_joined_file_lacks_is_unlabelled(tmp_path):
    evaluation = counted(tmp_path, JOINED, rows=ANSWERS, labels=LABELS)
    counts = evaluation.counts
    assert (counts.coverage.eligible, counts.label_completion.labelled, counts.wrong) == (3, 2, 1)
    (join,) = evaluation.reading.mapping.joins
    assert (join.columns, join.rows, join.sha256) == (["label"], 2, hashlib.sha256(LABELS.encode()).hexdigest())


def test_joined_columns_serve_scores_slices_and_where(tmp_path):
    changes = {E + "rows.join": ["labels.csv", "more.jsonl"], E + "rows.where": {"tier": "paid"}}
    more = "\n".join(
        f'{{"id": "{name}", "tier": "{tier}", "topic": "tax", "score": {score}}}'
        for name, tier, score in [("a", "paid", 0.9), ("b", "paid", 0.1), ("c", "free", 0.9)]
    )
    bundle = edit(JOINED, changes | sliced("topic") | THRESHOLD)
    coverage = (
        counted(tmp_path, bundle, rows=ANSWERS, labels=LABELS, **{"more.jsonl": more}).slices["topic"]["tax"].coverage
    )
    assert (coverage.eligible, coverage.answered) == (2, 1)


@pytest.mark.parametrize(
    ("rows", "labels", "code", "words"),
    [
        (ANSWERS, LABELS + "z,x\n", "bad-join", "`z`"),
        (ANSWERS, LABELS + "a,x\n", "repeated-id", "`a`"),
        (ANSWERS, "id,label,Prediction\na,x,x\n", "bad-join", "already have"),
        (ANSWERS, "key,label\na,x\n", "missing-column", "`id`"),
        ("prediction\nx\n", LABELS, "missing-column", "`id`"),
        (ANSWERS, f"id,label,rows_sha256\na,x,{'f' * 64}\n", "bad-join", "other rows"),
        (TURNS, "id,label\n1,x\n", "bad-join", "several groups"),
        (TURNS, "group,id,label\nh,2,x\n", "bad-join", "lacks"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, rows, labels, code, words):
    (problem,) = refused(tmp_path, JOINED, rows=rows, labels=labels)
    assert problem.code == code
    assert words in problem.message


@pytest.mark.parametrize("labels", ["group,id,label\nh,1,x\n", "id,label\n2,y\n"])
def test_a_label_reaches_one_row_of_one_group(tmp_path, labels):
    counts = counted(tmp_path, JOINED, rows=TURNS, labels=labels).counts
    assert (counts.coverage.eligible, counts.label_completion.labelled, counts.wrong) == (3, 1, 1)


def test_the_rows_own_digest_is_accepted(tmp_path):
    labels = f"id,label,rows_sha256\na,y,{hashlib.sha256(ANSWERS.encode()).hexdigest()}\n"
    assert counted(tmp_path, JOINED, rows=ANSWERS, labels=labels).counts.wrong == 1


def test_a_bad_cell_is_shown_in_the_file_that_holds_it(tmp_path):
    (problem,) = refused(tmp_path, JOINED, rows=ANSWERS, labels="id,outcome\nc,maybe\n")
    assert (problem.file, problem.line) == (str(tmp_path / "labels.csv"), 2)


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, label in (("Draft", "x"), ("Final", "é")):
        sheet = book.create_sheet(title)
        sheet.append(["id", "label"])
        sheet.append(["a", label])
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "key", "value"),
    [
        ("l.csv", "id,label\na,é\n".encode("cp1252"), "encoding", "cp1252"),
        ("l.json", '{"run": {"cases": [{"id": "a", "label": "é"}]}}', "records", "run.cases"),
        ("l.xlsx", workbook(), "sheet", "Final"),
    ],
    ids=["encoding", "records", "sheet"],
)
def test_advice_names_the_joins_own_key_and_works(tmp_path, name, content, key, value):
    files = {"rows": "id,prediction\na,é\n", name: content}
    (problem,) = refused(tmp_path, edit(ROWS, {E + "rows.join": name}), **files)
    assert f"in `rows.join`, as in `{{path: {name}, {key}: …}}`" in problem.help
    evaluation = counted(tmp_path, edit(ROWS, {E + "rows.join": {"path": name, key: value}}))
    assert (evaluation.counts.label_completion.labelled, evaluation.counts.wrong) == (1, 0)
    assert evaluation.reading.mapping.joins[0].options == ({} if key == "encoding" else {key: value})


def test_a_shared_column_that_nothing_uses_is_no_obstacle(tmp_path):
    files = {"rows": "id,prediction,question\na,x,Why\n", "labels": "id,label,Question\na,y,Why?\n"}
    assert counted(tmp_path, JOINED, **files).counts.wrong == 1


def test_a_baseline_takes_what_was_asked_and_nothing_that_the_release_did(tmp_path):
    bundle = edit(JOINED, BEFORE | sliced("topic") | {E + "rows.columns": {"error": "exception"}})
    labels = "id,topic,group,eligible,exception\na,tax,g,1,\nb,pay,h,1,boom\nc,pay,h,0,\n"
    files = {"rows": "id,outcome\na,1\nb,1\nc,1\n", "before": "id,outcome\na,0\nb,1\nc,1\n", "labels": labels}
    baseline = counted(tmp_path, bundle, **files).baseline
    assert sorted(baseline.reading.mapping.joins[0].columns) == ["eligible", "group", "topic"]
    assert (baseline.counts.coverage.answered, baseline.slices["topic"]["tax"].wrong) == (2, 1)


def test_a_baseline_inherits_the_label_and_no_result(tmp_path):
    bundle, before = edit(JOINED, BEFORE), "id,prediction\nb,y\n"
    labels = "id,label,abstained\na,x,0\nb,y,1\n"
    counts = counted(tmp_path, bundle, rows=ANSWERS, labels=labels, before=before).baseline.counts
    assert (counts.label_completion.labelled, counts.wrong) == (1, 0)
    (problem,) = refused(tmp_path, bundle, labels="id,outcome\na,1\n")
    assert (problem.code, problem.file) == ("missing-column", str(tmp_path / "before.csv"))


def test_the_joined_results_are_no_baseline(tmp_path):
    results = "id,outcome\na,1\n"
    (problem,) = refused(tmp_path, edit(JOINED, BEFORE), rows="id\na\n", labels=results, before=results)
    assert problem.code == "baseline-is-candidate"


def test_a_record_needs_its_joined_file_and_knows_other_results(tmp_path, office, blank_pdfs):
    bundle = save(tmp_path, JOINED, rows=ANSWERS, labels="id,outcome\na,1\nb,0\n")
    built = releaserecord.build(bundle, office.key("ci"), tmp_path / "earlier")
    assert [source.role for source in built.evidence] == ["rows", "joined"]
    assert "Joined by id" in (built.folder / "record.html").read_text()
    releaserecord.verify(built.folder, office.trust, evidence=bundle)

    against_it = save(tmp_path, edit(JOINED, {E + "baseline": {"name": "before", "record": "earlier"}}))
    with pytest.raises(releaserecord.Refusal, match="byte for byte"):
        releaserecord.check(against_it, trust=office.trust)
    (tmp_path / "labels.csv").write_text("id,outcome\na,1\nb,1\n")
    assert releaserecord.check(against_it, trust=office.trust).bundle.evaluations["e"].baseline.counts.wrong == 1
    with pytest.raises(releaserecord.NotAuthentic, match="joined file"):
        releaserecord.verify(built.folder, office.trust, evidence=save(tmp_path, JOINED))
