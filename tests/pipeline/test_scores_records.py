"""Graded answers from every sort of input, through to a record that verifies. All rows are made up."""

import json
import re

import pandas as pd
import pytest
from test_scores import AT_LEAST_4, COVERED, predicted, rated
from world import ANSWERS, PREDICTIONS, RATINGS, RULE, E, assessed, edit, figures, refused, run, save, sliced

import releaserecord

EVERYTHING = edit(
    RATINGS,
    sliced("topic")
    | {
        E + "abstention": RULE,
        E + "rows.where": {"keep": True},
        E + "rows.out_of_scope": "Another team's.",
        E + "baseline": {"name": "before", "rows": "before.csv"},
        E + "gates": [AT_LEAST_4, COVERED, {"measure": "stars", "worsens_at_most": 0.5}],
        "queue": ANSWERS["queue"],
    },
)


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


@pytest.fixture
def build(tmp_path, blank_pdfs):
    run("keygen", tmp_path / "ci", "--name", "Release pipeline", "--no-passphrase")

    def built(bundle, **files):
        done = run("build", save(tmp_path, bundle, **files), "--key", tmp_path / "ci.pem", "--out", tmp_path / "record")
        assert done.code == 0, done.out + done.err
        return tmp_path / "record"

    return built


def varied(best):
    return rated(
        [2 if n % 10 == 3 else "" if n == 8 else best if n % 3 else 5 for n in range(900)],
        topic=lambda n: "hard" if n % 10 in (3, 4) else "easy",
        abstained=lambda n: n % 17 == best,
        keep=lambda n: n < 880,
        group=lambda n: n // 2,
    )


def test_a_record_is_recomputed_recounted_and_never_says_right_or_wrong(tmp_path, build):
    record = build(EVERYTHING, rows=varied(5), before=varied(4))
    verified = run("verify", record, "--trust", tmp_path / "ci.crt", "--evidence", tmp_path / "bundle.json")
    assert verified.code == 0, verified.out + verified.err

    page = re.sub(r"<style.*?</style>|<[^>]*>", " ", (record / "record.html").read_text(), flags=re.S)
    page = " ".join(page.split()).partition("Methods and evidence A requirement")[0]
    assert "the average “stars” was 3." in page.partition("What could change your mind")[2]
    assert not re.findall(r"\b(?:right|wrong|errors?|accuracy|fixed|broke)\b", page, flags=re.I)

    first = releaserecord.check(tmp_path / "bundle.json")
    (tmp_path / "counted.json").write_text(json.dumps(first.to_json()["bundle"]))
    assert figures(releaserecord.check(tmp_path / "counted.json")) == figures(first)


def test_an_earlier_record_is_a_baseline_only_on_the_same_scale(tmp_path, build):
    build(PREDICTIONS, rows=predicted(more=2000))
    changes = {E + "baseline": {"name": "before", "record": "record"}}
    bundle = edit(PREDICTIONS, changes | {E + "gates": [{"measure": "miss", "improves_at_least": 0.5}]})
    exact = predicted(*[(100, 100)] * 2000, more=0)
    (gate,) = releaserecord.check(save(tmp_path, bundle, rows=exact), trust=tmp_path / "ci.crt").gates
    assert (gate.status, gate.paired) == ("pass", False)
    wider = run(
        "check", save(tmp_path, edit(bundle, {E + "measures.miss.unit": "USD"})), "--trust", tmp_path / "ci.crt"
    )
    assert "gives `miss` another `unit`" in " ".join(wider.err.split())


def test_a_frame_and_other_formats_give_the_same_figures(tmp_path):
    frame = pd.DataFrame({"id": range(300), "label": [None, *range(299)], "prediction": [n * 1.01 for n in range(300)]})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    frame.to_parquet(tmp_path / "rows.parquet")
    frame.to_json(tmp_path / "rows.jsonl", orient="records", lines=True, double_precision=15)
    frame.to_excel(tmp_path / "rows.xlsx", index=False)
    expected = assessed(tmp_path, PREDICTIONS).evaluations["e"].measures["miss"]
    assert (expected.n, expected.missing) == (299, 1)
    for rows in {"data": frame}, *({"path": str(tmp_path / f"rows.{end}")} for end in ("parquet", "jsonl", "xlsx")):
        assert releaserecord.check(edit(PREDICTIONS, {E + "rows": rows})).evaluations["e"].measures["miss"] == expected


def test_joined_labels_serve_the_baseline_too_and_are_refused_in_their_own_file(tmp_path):
    bundle = edit(PREDICTIONS, {E + "rows.join": "truth.csv", E + "baseline": {"name": "old", "rows": "old.csv"}})
    columns = ("prediction", 1), ("prediction", 3), ("label", 0)
    rows, old, truth = ([["id", name], *([n, n + off] for n in range(200))] for name, off in columns)
    found = assessed(tmp_path, bundle, rows=rows, old=old, truth=truth).evaluations["e"]
    assert (found.measures["miss"].mean, found.baseline.measures["miss"].mean) == (1, 3)
    (problem,) = refused(tmp_path, bundle, truth=[truth[0], [7, "?"]])
    assert (problem.file.endswith("truth.csv"), problem.line) == (True, 2)


def test_a_table_of_counts_gives_the_figures_of_its_rows(tmp_path):
    table = [["stars", "count"], [5, 300], [4, 150], [2, 50], [1, 0]]
    assert figures(assessed(tmp_path, RATINGS, rows=table)) == figures(assessed(tmp_path, RATINGS, rows=rated()))
