"""`sample --show`, on made-up rows."""

import csv
import json

import pandas as pd
import pytest
from made_up_files import inspect_log, promptfoo_log, workbook
from world import CLASS_ROWS, PREDICTIONS, RATINGS, ROWS, E, assessed, edit, run, save

JUDGED = edit(ROWS, {E + "dataset.judge": "a made-up model"})
LONG = "Été, “so”; long.\n" * 300


def drawn(bundle, *options, name="sheet.csv"):
    ran = run("sample", bundle, "--out", bundle.parent / name, *options)
    assert ran.code == 0, ran.err
    with (bundle.parent / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)), " ".join(ran.out.split())


def fill_in(path, rows, **cells):
    pd.DataFrame([row | cells for row in rows]).to_csv(path, index=False)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "parquet", "xlsx"])
def test_text_is_whole_and_stays_text(tmp_path, suffix):
    questions = ["=1+1", LONG.strip(), 'Say "a, b"', "007"]
    frame = pd.DataFrame({"id": list("abcd"), "question": questions, "prediction": LONG.strip(), "outcome": "right"})
    path = tmp_path / f"rows.{suffix}"
    if suffix == "xlsx":
        frame.loc[0, "question"] = questions[0] = "@x"
        workbook(path, rows=[list(frame), *frame.values.tolist()])
    elif "json" in suffix:
        frame.to_json(path, orient="records", lines=suffix == "jsonl")
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    bundle = edit(JUDGED, {E + "rows": {"path": path.name, "join": "sheet.csv"}})
    rows, _ = drawn(save(tmp_path, bundle), "--size", 4, "--show", "Question, prediction")
    assert list(rows[0])[:5] == ["id", "question", "shown_prediction", "sampled", "audit"]
    expected = [f"\t{questions[0]}", *questions[1:3], "\t007"]
    assert {row["id"]: row["question"] for row in rows} == dict(zip("abcd", expected, strict=True))
    assert {row["shown_prediction"] for row in rows} == {LONG.strip()}
    assert assessed(tmp_path, bundle).bundle.evaluations["e"].counts.audit.passed.no_verdict == 4


def test_what_a_cell_cannot_hold_goes_on_in_the_next(tmp_path):
    text, chat = "word " * 14_000 + "end", [{"content": "Été"}]
    line = json.dumps({"id": 1, "text": text, "chat": chat, "odd": "a\x1bb", "outcome": "right"})
    bundle = save(tmp_path, edit(JUDGED, {E + "rows.path": "rows.jsonl"}), **{"rows.jsonl": line})
    (row,), _ = drawn(bundle, "--size", 1, "--show", "text", "--show", "chat,odd")
    assert row["text"] + row["text (2)"] + row["text (3)"] == text and max(map(len, row.values())) < 32_767
    assert (row["chat"], row["odd"]) == ('[{"content": "Été"}]', "a[U+001B]b")


def test_more_keeps_the_labels_the_notes_and_what_was_shown(tmp_path):
    table = [["id", "question", "topic", "outcome"], *([n, f"Why {n}?", "ab"[n % 2], "right"] for n in range(40))]
    bundle = edit(JUDGED, {E + "rows.slices": ["topic"], E + "no_slices": "", E + "rows.join": "sheet.csv"})
    first, _ = drawn(save(tmp_path, bundle, rows=table), "--size", 10, "--show", "question,topic")
    fill_in(tmp_path / "sheet.csv", first, audit="wrong", note="-- unsure", shown_topic="retyped")
    rows, _ = drawn(tmp_path / "bundle.json", "--more", 5, name="more.csv")
    assert [(row["audit"], row["note"]) for row in rows] == [("wrong", "\t-- unsure")] * 10 + [("", "")] * 5
    assert all(row["question"] == f"Why {row['id']}?" and row["shown_topic"] in "ab" for row in rows)
    counted = assessed(tmp_path, edit(bundle, {E + "rows.join": "more.csv"})).bundle.evaluations["e"]
    assert (counted.counts.audit.passed.answers, set(counted.slices["topic"])) == (15, {"a", "b"})


def test_text_from_a_joined_file_that_the_rows_encoding_lacks(tmp_path):
    joins = [{"path": "texts.csv", "encoding": "utf-8"}]
    bundle = edit(JUDGED, {E + "rows.encoding": "cp1252", E + "rows.join": joins})
    path = save(tmp_path, bundle, rows="id,outcome\n1,right\n", texts="id,question\n1,你好\n")
    (row,), said = drawn(path, "--size", 1, "--show", "question")
    assert row["question"] == "你好"
    joins = json.loads(said.split("join: ")[1].split(" columns:")[0])
    assert assessed(tmp_path, edit(bundle, {E + "rows.join": joins})).bundle.evaluations["e"].counts.audit


@pytest.mark.parametrize(
    ("bundle", "cells", "hidden", "task"),
    [
        (
            edit(JUDGED, {E + "rows.columns": {"outcome": "faithful"}}),
            {"answer": "So.", "correct_answer": "So.", "faithful": "right"},
            ["faithful", "faithful_notes", "judgeReasoning", "explanation", "gpt4_score", "x/rationale", "label"],
            "whether the system's answer is right",
        ),
        (
            edit(CLASS_ROWS, {E + "dataset.judge": "a made-up model", E + "rows.columns": {"prediction": "route"}}),
            {"customer_feedback": "Slow.", "route": "a", "label": "a"},
            ["route", "label", "prob_a", "model_output", "confidence"],
            "which class the request really belongs to",
        ),
        (PREDICTIONS, {"rooms": 3, "prediction": 9}, ["prediction", "y_pred_low"], "what the true value is"),
        (
            edit(RATINGS, {E + "measures.stars.judge": "a made-up model"}),
            {"prediction": "So.", "stars": 4},
            ["stars", "stars_why"],
            "how good the system's answer is",
        ),
    ],
)
def test_each_kind_offers_what_does_not_sway_people(tmp_path, bundle, cells, hidden, task):
    row = {"id": 1, "question": "Why?"} | dict.fromkeys(hidden, "") | cells
    path = save(tmp_path, bundle, rows=[list(row), list(row.values())])
    _, said = drawn(path, "--size", 1)
    offered = said.split("It can show ")[1].split(". For each row")[0]
    assert set(offered.replace("`", "").split(", ")) == row.keys() - {"id", *hidden}
    assert f"people decide {task}" in said
    for column in hidden:
        ran = run("sample", path, "--size", 1, "--show", f"question,{column}", "--out", tmp_path / "no.csv")
        assert ran.code == 3 and f"`{column}` cannot be shown" in ran.err
    assert "did you mean `question`" in run("sample", path, "--size", 1, "--show", "qestion").err
    assert not (tmp_path / "no.csv").exists()


def test_an_inspect_log_shows_its_input_and_output_and_no_score(tmp_path):
    inspect_log(tmp_path, "log.json", ["C", "I"])
    log = json.loads((tmp_path / "log.json").read_text())
    for one in log["samples"]:
        one |= {"input": "Why?", "output": {"completion": LONG}}
        one["scores"]["judge"]["answer"] = "So."
    (tmp_path / "log.json").write_text(json.dumps(log))
    bundle = edit(JUDGED, {E + "rows": {"path": "log.json", "format": "inspect", "join": "sheet.csv"}})
    path = save(tmp_path, bundle)
    assert "show `input`, `output.completion`, `epoch`, `metadata.lang`" in (
        said := drawn(path, "--size", 2, name="a.csv")[1]
    )
    assert ".judge" not in said
    rows, _ = drawn(path, "--size", 2, "--show", "input,output.completion")
    assert [(row["input"], row["output.completion"]) for row in rows] == [("Why?", LONG)] * 2
    assert assessed(tmp_path, bundle).bundle.evaluations["e"].counts.audit.flagged.answers == 1


def test_a_log_with_no_judge_is_told_how_its_scorer_can_be_audited(tmp_path):
    inspect_log(tmp_path, "log.json", ["C", "I"])
    bundle = edit(JUDGED, {E + "rows": {"path": "log.json", "format": "inspect"}, E + "dataset.judge": "none"})
    path = save(tmp_path, bundle)
    ran = run("sample", path, "--size", 2)
    assert ran.code == 3 and "`dataset.judge`" in ran.err and not list(tmp_path.glob("*.csv"))
    rows, _ = drawn(path, "--size", 2, "--set", "evaluations.e.dataset.judge=exact match")
    assert [row["audit"] for row in rows] == ["", ""]


def test_a_promptfoo_log_shows_its_variables_and_output(tmp_path):
    promptfoo_log(tmp_path, "log.json")
    mapping = {"path": "log.json", "format": "promptfoo", "provider": "shy", "join": "sheet.csv"}
    bundle = edit(JUDGED, {E + "rows": mapping})
    rows, _ = drawn(save(tmp_path, bundle), "--size", 9, "--show", "vars.n,response.output")
    assert {("2", "bad"), ("3", "IDK")} < {(row["vars.n"], row["response.output"]) for row in rows}
    assert assessed(tmp_path, bundle).bundle.evaluations["e"].counts.audit.flagged.answers
