"""Left-out values that a measure's range does not hold."""

import pytest
from world import PREDICTIONS, RATINGS, E, assessed, edit, run, save, sliced

WHERE = {E + "rows.where": {"keep": "a"}}
EXCUSED = {E + "rows.out_of_scope": "Another team's."}
MEAN = {"measure": "ms", "at_most": 40}


def predictions(*left_out, flag="keep", words=("a", "b")):
    rows = [[100, 102, words[0]]] * 400 + [[100, value, words[1]] for value in left_out]
    return [["id", "label", "prediction", flag], *([n, *row] for n, row in enumerate(rows))]


def timed(*left_out, kept=10):
    rows = [[5, kept, "a", "xy"[n % 2]] for n in range(400)] + [[5, value, "b", "y"] for value in left_out]
    return [["id", "stars", "ms", "keep", "topic"], *([n, *row] for n, row in enumerate(rows))]


def latency_gates(folder, gate, rows, changes=None, better=None, **files):
    measure = {"range": [0, 200]} | ({"better": better} if better else {})
    own = {E + "measures.ms": measure, E + "gates": [{"measure": "stars", "at_least": 4}, gate]}
    return assessed(folder, edit(RATINGS, WHERE | own | (changes or {})), rows=rows, **files).gates[1:]


@pytest.mark.parametrize(("changes", "columns"), [(WHERE, {}), ({}, {"flag": "eligible", "words": (True, False)})])
def test_a_quality_past_its_range_is_poor_and_leaves_no_mean(tmp_path, changes, columns):
    assessment = assessed(tmp_path, edit(PREDICTIONS, changes), rows=predictions(*[5000] * 5, **columns))
    (gate,), reading = assessment.gates, assessment.bundle.evaluations["e"].reading
    assert (gate.status, gate.reason) == ("unproven", "only-bad-left-out")
    assert (gate.with_left_out.reason, gate.with_left_out.range) == ("outside-range", None)
    assert (reading.by_where or reading.by_eligibility).wrong == 5


def test_a_reason_needs_no_wider_range(tmp_path):
    rows = predictions(5000, 101, 101)
    assert assessed(tmp_path, edit(PREDICTIONS, WHERE), rows=rows).gates[0].reason == "left-out-decides"
    ran = run("check", save(tmp_path, edit(PREDICTIONS, WHERE | EXCUSED), rows=rows))
    assert ran.code == 0 and "outside the stated range" in " ".join(ran.out.split())


@pytest.mark.parametrize(
    ("gate", "value", "changes", "status"),
    [
        (MEAN, 5000, {}, "unproven"),
        (MEAN, 5000, EXCUSED, "pass"),
        (MEAN, 5000, {E + "rows.values": {"unlabelled": [5000]}}, "pass"),
        (MEAN, "n/a", {}, "pass"),
        (MEAN, "nan", {}, "pass"),
        (MEAN, -1, {}, "pass"),
        ({"measure": "ms", "at_least": 5}, -1, {}, "unproven"),
        (MEAN | {"percentile": 90}, 5000, {}, "pass"),
    ],
)
def test_one_left_out_latency(tmp_path, gate, value, changes, status):
    assert latency_gates(tmp_path, gate, timed(value), changes)[0].status == status


@pytest.mark.parametrize(("limit", "other"), [(40, "fail"), (200, "unproven")])
def test_it_is_beyond_any_percentiles_limit(tmp_path, limit, other):
    (gate,) = latency_gates(tmp_path, {"measure": "ms", "percentile": 90, "at_most": limit}, timed(*[5000] * 100))
    assert (gate.status, gate.with_left_out.status) == ("unproven", other)


@pytest.mark.parametrize(("gaps", "status"), [([0], "pass"), (["n/a"], "unproven")])
def test_a_rating_that_is_listed_as_a_gap_is_not_poor(tmp_path, gaps, status):
    rows = [["id", "stars", "keep"], *([n, 5, "a"] for n in range(200)), [200, 0, "b"]]
    bundle = edit(RATINGS, WHERE | {E + "rows.values": {"unlabelled": gaps}})
    assert assessed(tmp_path, bundle, rows=rows).gates[0].status == status


def test_only_its_own_slice_is_held_back(tmp_path):
    gates = latency_gates(tmp_path, MEAN | {"each": "topic"}, timed(5000), sliced("topic"))
    assert {gate.where["topic"]: gate.status for gate in gates} == {"x": "pass", "y": "unproven"}


@pytest.mark.parametrize(
    ("now", "before", "status"), [(5000, 20, "unproven"), (10, 5000, "pass"), (10, -900, "unproven")]
)
def test_against_a_baseline(tmp_path, now, before, status):
    baseline = {E + "baseline": {"name": "old", "rows": "old.csv", "where": {"keep": "a"}}}
    gate = {"measure": "ms", "worsens_at_most": 10}
    (found,) = latency_gates(tmp_path, gate, timed(now), baseline, "lower", old=timed(before, kept=20))
    assert found.status == status
