"""Real predictions and logs, when they are beside this checkout."""

import json
from datetime import datetime, timedelta

import pytest
from tools import first_page
from world import (
    CLASS_ROWS,
    ROWS,
    SHARED,
    THRESHOLD,
    UNSLICED,
    E,
    assessed,
    counts,
    edit,
    logged,
    needs_shared,
    run,
    save,
    scored_rows,
)

import releaserecord
from releaserecord.assess.assessment import assess

pytestmark = needs_shared


def test_real_predictions(tmp_path, office):
    built = releaserecord.build(SHARED / "cases/snacks.yaml", office.key("ci"), tmp_path / "r")
    assert releaserecord.verify(built.folder, office.issuers, evidence=SHARED / "cases/snacks.yaml").cleared


def test_a_real_model_that_got_more_accurate_by_answering_less(tmp_path, office):
    new, old = sorted((SHARED / "data/simpleqa").iterdir())
    rows = {"path": new, "columns": {"outcome": "grade"}, "values": {"right": "A", "wrong": "B", "escalated": "C"}}
    bundle = edit(ROWS, {E + "rows": rows, E + "baseline": {"name": "the baseline", "rows": old}})
    built = releaserecord.build(bundle, office.key("ci"), tmp_path / "r")
    assert releaserecord.verify(built.folder, office.issuers, evidence=bundle).verdict == "fail"
    page = first_page(built.folder / "record.pdf")
    assert all(words in page for words in ("rose from 31.7%", "to 34.5%", "1,225 of 4,326", "1,345 of 4,326"))


def vectors(method):
    found = [v for v in json.loads((SHARED / "vectors.json").read_text())["vectors"] if v["method"] == method]
    assert found
    return [(vector["inputs"], vector["expected"]) for vector in found]


def test_vectors_for_missing_labels_and_groups(tmp_path):
    for given, expected in vectors("missing_label_bounds"):
        block = counts(given["answered"], given["answered"], given["wrong"], given["unlabelled"])
        risk = releaserecord.check(edit(UNSLICED, {E + "counts": block})).gates[0]
        assert risk.range == pytest.approx((expected["best"], expected["worst"]))
        assert (risk.bound or 1.0) == pytest.approx(expected["upper"])
    for given, expected in vectors("cluster_gate_upper"):
        rows = [
            [group, int(turn >= given["wrong"][group])]
            for group, size in enumerate(given["size"])
            for turn in range(size)
        ]
        counted = assessed(tmp_path, ROWS, rows=[["group", "outcome"], *rows]).bundle
        # These are the figures of an older record, which has only the groups' sizes.
        assert assess(counted.as_in_format(2)).gates[0].bound == pytest.approx(expected["upper"])


def test_vectors_for_thresholds(tmp_path):
    for given, expected in vectors("pick_threshold"):
        development = [["score", "outcome", "count"]]
        for score, size, wrong in given["groups_score_n_wrong"]:
            development += [[score, "wrong", wrong], [score, "right", size - wrong]]
        bundle = save(tmp_path, edit(ROWS, THRESHOLD), rows=scored_rows(50), development=development)
        options = ["--rows", tmp_path / "development.csv", "--risk", given["target"], "--format", "json"]
        found = run("threshold", bundle, *options).json
        names = {"accept_score_above": "threshold", "accepted": "answered", "wrong": "wrong", "upper": "bound"}
        assert {name: found[key] for name, key in names.items() if key in found} == pytest.approx(expected or {})


def test_vectors_for_macro_f1(tmp_path):
    for given, expected in vectors("macro_f1"):
        rows = [["label", "prediction"], *zip(given["truth"], given["predicted"], strict=True)]
        result = assessed(tmp_path, edit(CLASS_ROWS, {E + "classes": given["classes"]}), rows=rows).evaluations["e"]
        assert [rates["f1"].value for rates in result.classes.values()] == pytest.approx(expected["per_class"])
        assert result.metrics["macro_f1"].value == pytest.approx(expected["macro"])


def test_vectors_for_observed_waits(tmp_path):
    start = datetime(2026, 3, 2, 9)
    for given, expected in vectors("served_within_target"):
        rows = [
            [*(None if m is None else start + timedelta(minutes=m) for m in row), ""] for row in given["arrival_served"]
        ]
        changes = logged(as_of=str(start + timedelta(minutes=given["cutoff"]))) | {
            "queue.wait_target.within": f"{given['target']} min"
        }
        seen = assessed(
            tmp_path, edit(UNSLICED, changes), log=[["arrived", "started", "resolved"], *rows]
        ).queue.observed
        assert (seen.matured, seen.met) == (expected["matured"], expected["met"])
