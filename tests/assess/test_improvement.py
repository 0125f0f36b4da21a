"""`improves_at_least` is `worsens_at_most` with the other sign, wherever a gate is judged, compared or worded."""

import re
from pathlib import Path

import pytest
from world import ROWS, E, assessed, edit, refused

import releaserecord
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.loosening import loosened_gates
from releaserecord.archive.history.misses import misses_of
from releaserecord.record.counted.gate import Gate
from releaserecord.record.standards import Lack, Required, Standard, shortfalls
from releaserecord.report.words.changes import eased_text
from releaserecord.report.words.gates import gate_rows
from releaserecord.report.words.standards import gate_to_write

GUARDS = [{"metric": "selective_risk", "at_most": "50%"}, {"metric": "coverage", "at_least": "10%"}]
SUBJECTS = {
    "higher": {"metric": "accuracy"},
    "lower": {"metric": "selective_risk"},
    "check": {"check": "polite"},
    "mean": {"measure": "stars"},
}


def rows(good):
    """200 answers, of which the first are right, polite and rated 1, and the others none of these."""
    return [["id", "outcome", "polite", "stars"], *([f"q{n}", *[int(n < good)] * 3] for n in range(200))]


def bundle_with(gate):
    named = {
        E + "checks": {"polite": {"column": "polite"}},
        E + "measures": {"stars": {"column": "stars", "unit": "stars", "range": [0, 1], "better": "higher"}},
    }
    return edit(ROWS, named | {E + "baseline": {"name": "v1", "rows": "old.csv"}, E + "gates": [gate, *GUARDS]})


def gaining_20_points(folder, gate):
    return assessed(folder, bundle_with(gate), rows=rows(180), old=rows(140))


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize(("gain", "status"), [(0.1, "pass"), (0.18, "unproven"), (0.2, "unproven"), (0.21, "fail")])
def test_a_gain_passes_on_its_bound_and_fails_as_observed(tmp_path, subject, gain, status):
    result = gaining_20_points(tmp_path, SUBJECTS[subject] | {"improves_at_least": gain}).gates[0]
    assert (result.status, result.limit, result.paired) == (status, -gain, True)
    assert result.range == pytest.approx((-0.2, -0.2))
    assert result.bound == gaining_20_points(tmp_path, SUBJECTS[subject] | {"worsens_at_most": 0}).gates[0].bound


@pytest.mark.parametrize(
    ("gain", "rest"),
    [
        ("10%", "; allowing for chance it is at least 14.8 points better, which meets the limit (at least 10 points"),
        ("18%", ", but allowing for chance it could be only 14.8 points better, and it must be at least 18 points"),
        ("30%", ", but it must be at least 30 points better."),
    ],
)
def test_it_is_worded_as_an_improvement(tmp_path, gain, rest):
    rows = gate_rows(gaining_20_points(tmp_path, {"metric": "accuracy", "improves_at_least": gain}))
    row = next(row for row in rows if row.title == "Accuracy")
    assert (row.limit, row.bound) == (f"at least {gain[:-1]} points better", "≥ 14.8 points better")
    assert row.plain.subject == "Against the current system: answers that are right"
    assert row.plain.worst == "14.8 points better"
    assert row.plain.result == "20.0 points better"
    assert f"the current system has 70.0% (140 of 200). This release is 20.0 points better{rest}" in row.plain.finding


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ({"metric": "wrong", "improves_at_least": 1}, "cannot compare `wrong` with a baseline"),
        ({"measure": "stars", "percentile": 5, "improves_at_least": 1}, "`improves_at_least` is for a mean"),
        ({"measure": "stars", "improves_at_least": -1}, "improves_at_least is -1"),
        ({"metric": "accuracy", "improves_at_least": "1%", "worsens_at_most": "1%"}, "needs exactly one limit"),
    ],
)
def test_a_gain_that_cannot_be_judged_is_refused(tmp_path, gate, message):
    (problem,) = refused(tmp_path, bundle_with(gate), rows=rows(180), old=rows(140))
    assert message in problem.message


def test_it_needs_a_baseline_and_is_no_floor_under_coverage(tmp_path):
    bundle = edit(ROWS, {E + "gates.1": {"metric": "coverage", "improves_at_least": "5%"}})
    problems = {problem.code: problem.message for problem in refused(tmp_path, bundle, rows=rows(180))}
    assert "has `improves_at_least`, but the evaluation has no `baseline`" in problems["bad-gate"]
    assert "no-coverage-gate" in problems


def test_the_archive_and_standards_put_both_keys_on_one_scale(tmp_path):
    gain = gaining_20_points(tmp_path, {"metric": "accuracy", "improves_at_least": "30%"})
    no_loss = gaining_20_points(tmp_path, {"metric": "accuracy", "worsens_at_most": "1%"})
    assert [miss.gate for miss in misses_of(gain)["e"]] == [Gate(metric="accuracy", improves_at_least=0.3)]

    strict, loose = attempt_of(gain.bundle, []), attempt_of(no_loss.bundle, [])
    assert list(loosened_gates(loose, strict)) == []
    assert [eased_text(gate) for gate in loosened_gates(strict, loose)] == [
        "requirement on accuracy at least 30 points better in e was loosened to at most 1 point worse"
    ]

    standard = Standard(metric="accuracy", improves_at_least=0.05)
    standards = {"assistant": {"e": Required(gates=[standard])}}
    assert list(shortfalls(gain.bundle, standards)) == []
    assert [found.lack for found in shortfalls(no_loss.bundle, standards)] == [Lack.LOOSER_LIMIT]
    assert gate_to_write(standard) == "{metric: accuracy, improves_at_least: 5%}"


def test_a_gain_that_rests_on_a_filter_is_unproven(tmp_path):
    def with_a_part(good, others_good):
        header, *kept = rows(good)
        others = [[f"x{n}", *[int(n < others_good)] * 3, "b"] for n in range(200)]
        return [[*header, "part"], *([*row, "a"] for row in kept), *others]

    bundle = edit(bundle_with({"metric": "accuracy", "improves_at_least": "10%"}), {E + "rows.where": {"part": "a"}})
    gate = assessed(tmp_path, bundle, rows=with_a_part(180, 140), old=with_a_part(140, 180)).gates[0]
    assert (gate.status, gate.reason, gate.with_left_out.status) == ("unproven", "left-out-decides", "fail")


def test_missing_labels_that_allow_no_gain_fail_it(tmp_path):
    now = [[*row[:1], "" if row[0] in ("q0", "q1") else row[1], *row[2:]] for row in rows(140)]
    found = assessed(
        tmp_path, bundle_with({"metric": "success_rate", "improves_at_least": 0.01}), rows=now, old=rows(140)
    )
    assert (
        "This release is at best no better, but it must be at least 1 point better" in gate_rows(found)[0].plain.finding
    )


def test_only_a_gate_itself_asks_which_of_the_two_keys_it_has():
    """The guards may, to see whether a `worsens_at_most` is too wide to fail."""
    source = Path(releaserecord.__file__).parent
    asks = re.compile(r"\.(worsens_at_most|improves_at_least) is\b")
    asking = {path.relative_to(source).as_posix() for path in source.rglob("*.py") if asks.search(path.read_text())}
    assert asking - {"bundle/rules/guards.py"} == {"record/counted/gate.py", "bundle/keys/evaluation.py"}


@pytest.mark.parametrize(
    ("wrong", "change", "explains"), [(365, "3.3 points worse", True), (357, "3.0 points worse", False)]
)
def test_a_difference_that_the_rounded_figures_do_not_give_is_explained(tmp_path, wrong, change, explains):
    now, old = ([["id", "outcome"], *([n, int(n >= bad)] for n in range(3200))] for bad in (wrong, 261))
    gates = [{"metric": "selective_risk", "worsens_at_most": "1%"}, *GUARDS]
    bundle = edit(ROWS, {E + "baseline": {"name": "v1", "rows": "old.csv"}, E + "gates": gates})
    row = gate_rows(assessed(tmp_path, bundle, rows=now, old=old))[0].plain
    assert (row.result, "before rounding" in row.note) == (change, explains)
