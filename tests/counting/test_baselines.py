"""What is stored of a baseline, from its rows or from its record."""

import json
import random
from collections import Counter
from datetime import UTC, datetime

import pytest
from world import CLASS_ROWS, RANKING, ROWS, THRESHOLD, E, counted_with_digests, edit, save, scored_rows, sliced

import releaserecord
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record import soundness
from releaserecord.record.counted.paired import Move
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.slices import find_slice
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.record import Record
from releaserecord.workflows.steps.counting import count
from releaserecord.workflows.steps.recount import recount

BEFORE = {E + "baseline": {"name": "before", "rows": "before.csv"}}
IN_RECORD = {E + "baseline": {"name": "before", "record": "earlier"}}
WHY = {E + "baseline.unchanged": "Only the runtime was upgraded."}
TWO_RUNS = [["run", *scored_rows(1)[0]], *([run, *row] for run in (1, 2) for row in scored_rows(40, run)[1:])]


def evaluation_of(folder, bundle, trust=None, **files):
    return count(save(folder, bundle, **files), trust).counted.evaluations["e"]


def with_gates(bundle, *gates):
    return edit(bundle, {E + "gates": [*bundle["evaluations"]["e"]["gates"], *gates]})


def class_rows(seed, topics):
    draw = random.Random(seed)
    rows = [[n, "abc"[n % 3], draw.choice(["a", "b", "c", ""]), topics[n % 2], n % 5, 1 + n % 4] for n in range(90)]
    return [["id", "label", "prediction", "topic", "region", "weight"], *rows]


def test_the_margins_of_the_gated_slices_and_classes_are_both_systems_parts(tmp_path):
    bundle = with_gates(
        edit(
            CLASS_ROWS,
            BEFORE | sliced("topic", "region", ["topic", "region"]) | {E + "rows.columns": {"count": "weight"}},
        ),
        {"metric": "recall", "worsens_at_most": "5%", "each": "Topic", "class": ["a", "b"]},
        {"metric": "coverage", "worsens_at_most": "5%", "where": {"region": "3", "topic": "x"}},
        {"metric": "coverage", "worsens_at_most": "5%"},
        {"metric": "coverage", "at_least": "5%", "each": "region"},
    )
    now = evaluation_of(tmp_path, bundle, rows=class_rows(1, ["X", "Y"]), before=class_rows(2, ["x", "y"]))
    tables = now.baseline.paired.moves
    assert [(moves.value, moves.of_class) for moves in tables] == [
        (None, None),
        ("X", None),
        ("X", "b"),
        ("Y", None),
        ("Y", "b"),
        ("X × 3", None),
    ]
    for moves in tables:
        for side, results in (("before", now.baseline), ("after", now)):
            block = find_slice(results.slices, moves.dimension, moves.value) if moves.dimension else results
            margin = sum((Counter({getattr(cell, side): cell.requests}) for cell in moves.cells), Counter())
            assert margin == Tally(now, block.counts).parts(moves.of_class)


def test_a_request_is_in_a_slice_when_both_files_put_it_there(tmp_path):
    gate = {"metric": "coverage", "worsens_at_most": "5%", "each": "topic"}
    bundle = with_gates(edit(ROWS, BEFORE | sliced("topic")), gate)
    files = {"rows": "id,topic,outcome\n1,x,1\n2,x,1\n3,y,1\n", "before": "id,topic,outcome\n1,x,0\n2,y,0\n3,y,1\n"}
    moves = evaluation_of(tmp_path, bundle, **files).baseline.paired.moves
    assert moves[1].cells == [Move(Part.OTHER_WRONG, Part.OTHER_RIGHT, 1)]


@pytest.mark.parametrize(
    ("bundle", "rows", "before", "shared"),
    [
        (ROWS, "id,outcome\na,1\nb,1\n", "id,outcome\nb,1\nc,1\n", 1),
        (ROWS, "id,outcome\na,1\n", "id,outcome\nc,1\n", 0),
        (ROWS, "id,outcome\na,1\n", "outcome\n1\n", None),
        (ROWS, "group,id,outcome\na,1,1\n", "group,id,outcome\nb,1,1\n", 0),
        (ROWS, "group,id,outcome\na,1,1\na,2,1\n", "id,outcome\na,1\n", 1),
        (RANKING, "group,rank,outcome\nq,1,1\nq,2,1\nr,1,1\n", "group,rank,outcome\nq,1,0\n", 1),
    ],
)
def test_shared_ids(tmp_path, bundle, rows, before, shared):
    baseline = evaluation_of(tmp_path, edit(bundle, BEFORE), rows=rows, before=before).baseline
    assert (baseline.shared_ids, baseline.reading.requests) == (shared, before.count("\n") - 1)


def test_moves_cannot_hold_more_than_either_system_has(tmp_path):
    files = {"rows": "id,outcome\na,0\n", "before": "id,outcome\na,1\n"}
    counted = count(save(tmp_path, edit(ROWS, BEFORE), **files), None).counted
    now = counted.evaluations["e"]
    paired = now.baseline.paired
    spoiled = {
        "more requests in a part": {"cells": [Move(Part.OTHER_RIGHT, Part.OTHER_RIGHT, 1)]},
        "has 0 requests": {"cells": []},
        "does not have": {"dimension": "topic", "value": "x"},
        "not a class": {"of_class": "a"},
    }
    for words, changes in spoiled.items():
        baseline = now.baseline.but(paired=paired.but(moves=[paired.moves[0].but(**changes)]))
        assert words in next(soundness.check(counted.but(evaluations={"e": now.but(baseline=baseline)}))).message


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {E + "baseline.abstention": THRESHOLD[E + "abstention"] | {"threshold": 0.1}},
        {E + "baseline.where": {"id": [f"t{n}" for n in range(39)]}},
    ],
    ids=["a copy", "another threshold", "a row fewer"],
)
def test_the_releases_own_rows_are_no_baseline_until_it_says_why(tmp_path, changes):
    bundle = edit(ROWS, THRESHOLD | BEFORE | changes)
    with pytest.raises(Refusal, match="byte for byte"):
        evaluation_of(tmp_path, bundle, rows=scored_rows(40), before=scored_rows(40))
    assert evaluation_of(tmp_path, edit(bundle, WHY)).baseline.unchanged == "Only the runtime was upgraded."


@pytest.mark.parametrize("name", ["rows.csv", "rows.json"])
def test_one_run_of_two_in_a_file_is_a_baseline(tmp_path, name):
    on_one_line = json.dumps([dict(zip(TWO_RUNS[0], row, strict=True)) for row in TWO_RUNS[1:]])
    baseline = {"name": "before", "rows": name, "where": {"run": 1}}
    bundle = edit(ROWS, {E + "rows": {"path": name, "where": {"run": 2}}, E + "baseline": baseline})
    assert evaluation_of(tmp_path, bundle, rows=TWO_RUNS, **{"rows.json": on_one_line}).baseline.shared_ids == 40


@pytest.fixture
def earlier(tmp_path, office, blank_pdfs):
    """A record of the first of two runs."""
    bundle = save(tmp_path, edit(ROWS, {E + "rows.where": {"run": 1}}), rows=TWO_RUNS)
    releaserecord.build(bundle, office.key("ci"), tmp_path / "earlier")


def test_a_record_of_these_same_results_is_no_baseline_until_it_says_why(tmp_path, office, earlier):
    bundle = edit(ROWS, IN_RECORD | THRESHOLD | {E + "rows.where": {"run": 1}})
    with pytest.raises(Refusal, match="byte for byte"):
        evaluation_of(tmp_path, bundle, office.trust)
    assert evaluation_of(tmp_path, edit(bundle, WHY), office.trust).baseline.unchanged
    other_run = evaluation_of(tmp_path, edit(bundle, {E + "rows.where": {"run": 2}}), office.trust).baseline
    assert (other_run.same_test, other_run.reading, other_run.counts.coverage.eligible) == (True, None, 40)


def test_whether_a_record_is_of_the_same_test(tmp_path, office, earlier):
    with_no_ids = [row[1:] for row in scored_rows(40, 3)]
    cases = [
        ("winter", scored_rows(50, 3), True),
        ("winter", scored_rows(40, 3, prefix="u"), False),
        ("spring", scored_rows(40, 3), False),
        ("spring", scored_rows(39, 1), True),
        ("winter", with_no_ids, True),
        ("spring", with_no_ids, False),
    ]
    for name, rows, expected in cases:
        bundle = edit(ROWS, IN_RECORD | {E + "dataset.name": name})
        assert evaluation_of(tmp_path, bundle, office.trust, rows=rows).baseline.same_test is expected


def test_a_baseline_from_a_record_is_counted_again(tmp_path, office, earlier):
    bundle = save(tmp_path, edit(ROWS, IN_RECORD), rows=scored_rows(40, 3, prefix="u"))
    found = counted_with_digests(bundle, office.trust)
    issued_at = datetime.now(UTC).isoformat()
    record = Record.model_construct(format=3, issued_at=issued_at, bundle=found.counted, evidence=found.sources)
    recount(record, bundle, office.trust)

    now = found.counted.evaluations["e"]
    flattering = found.counted.but(evaluations={"e": now.but(baseline=now.baseline.but(same_test=True))})
    with pytest.raises(NotAuthentic, match="same_test"):
        recount(record.but(bundle=flattering), bundle, office.trust)
    with pytest.raises(NotAuthentic, match="same_test"):
        recount(record.but(bundle=flattering, format=2), bundle, office.trust)
    another = [found.sources[0], found.sources[1].but(sha256="0" * 64)]
    with pytest.raises(NotAuthentic, match="the baseline of `e` is not the one"):
        recount(record.but(evidence=another), bundle, office.trust)
