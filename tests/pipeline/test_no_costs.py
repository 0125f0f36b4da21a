"""An evaluation may give a reason in place of its costs. What needs them is then refused, or left out."""

from world import ANSWERS, DROP, ROWS, THRESHOLD, E, assessed, edit, run, save, scored_rows

REASON = "Every mistake is retyped by the same clerk."
NO_COSTS = {E + "costs": DROP, E + "no_costs": REASON}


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
