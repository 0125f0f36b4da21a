"""An evaluation may give a reason in place of its costs. What needs them is then refused, or left out."""

import pytest
from world import ANSWERS, DROP, ROWS, THRESHOLD, E, assessed, edit, refused, run, save, scored_rows

from releaserecord.bundle.keys.standards import to_stored
from releaserecord.bundle.keys.trust_file import TrustFile
from releaserecord.bundle.parsing.load import load
from releaserecord.record.standards import shortfalls

REASON = "Every mistake is retyped by the same clerk."
NO_COSTS = {E + "costs": DROP, E + "no_costs": REASON}
RISK, COVERAGE = ANSWERS["evaluations"]["e"]["gates"]
COST = {"metric": "cost_per_request", "at_most": 3}


def test_a_reason_stands_in_for_costs(tmp_path):
    assessment = assessed(tmp_path, edit(ANSWERS, NO_COSTS))
    assert assessment.verdict == "pass"
    assert assessment.evaluations["e"].cost is None
    assert assessment.gates == assessed(tmp_path, ANSWERS).gates


def choose(folder, changes, *options):
    files = {"rows": scored_rows(100), "dev": scored_rows(3000, seed=2, prefix="d")}
    bundle = save(folder, edit(ROWS, THRESHOLD | changes), **files)
    return run("threshold", bundle, "--rows", folder / "dev.csv", *options)


def test_a_threshold_is_certified_without_costs(tmp_path):
    chosen = choose(tmp_path, NO_COSTS, "--risk", "5%", "--format", "json").json
    assert chosen["cost"] is None
    assert chosen["threshold"] == choose(tmp_path, {}, "--risk", "5%", "--format", "json").json["threshold"]
    shown = choose(tmp_path, NO_COSTS, "--risk", "5%")
    assert shown.code == 0 and "Cost" not in shown.out


def test_nothing_is_cheapest_without_costs(tmp_path):
    refusal = choose(tmp_path, NO_COSTS, "--cheapest")
    assert refusal.code == 3 and "`--cheapest` compares costs" in refusal.err


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({E + "costs": DROP}, "missing-costs"),
        (NO_COSTS | {E + "no_costs": "TODO"}, "missing-costs"),
        ({E + "no_costs": REASON}, "conflicting-keys"),
        (NO_COSTS | {E + "gates": [RISK, COVERAGE, COST]}, "missing-costs"),
        (NO_COSTS | {E + "gates": [COST, COVERAGE]}, "missing-costs"),
    ],
)
def test_a_refusal_names_the_key(tmp_path, changes, code):
    assert [problem.code for problem in refused(tmp_path, edit(ANSWERS, changes))] == [code]
    assert "no_costs" in run("check", tmp_path / "bundle.json").err


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_reason_is_printed_and_no_cost_is(tmp_path, form):
    shown = " ".join(run("check", save(tmp_path, edit(ANSWERS, NO_COSTS)), "--format", form, "--verbose").out.split())
    assert REASON in shown and "request costs" not in shown


@pytest.mark.parametrize("standard", [[COST], {"gates": [RISK], "costs": {"unit": "minutes"}}])
def test_no_reason_meets_a_standard_on_cost(tmp_path, standard):
    typed = {"issuers": ["ci.crt"], "standards": {"assistant": {"e": standard}}}
    standards = to_stored(load(typed, TrustFile).standards)
    costed = assessed(tmp_path, edit(ANSWERS, {E + "gates": [RISK, COVERAGE, COST]}))
    assert not list(shortfalls(costed.bundle, standards))
    assert list(shortfalls(assessed(tmp_path, edit(ANSWERS, NO_COSTS)).bundle, standards))


def test_no_gate_on_cost_is_advised(tmp_path):
    (problem,) = refused(tmp_path, edit(ANSWERS, NO_COSTS | {E + "gates": [COVERAGE]}))
    assert "`accuracy`" in problem.message and "cost" not in problem.message
