"""`threshold` against a bundle's own gates."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import beta
from world import CLASS_ROWS, DROP, ROWS, THRESHOLD, E, assessed, edit, run, save, sliced

import releaserecord
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates


def gate(metric, **keys):
    return {"metric": metric, **keys}


RECALL, FALSE_ALARMS = gate("recall", at_least="80%"), gate("false_positive_rate", at_most="10%")
RISK, COVERAGE = gate("selective_risk", at_most="5%"), gate("coverage", at_least="30%")
CUTOFF = edit(
    CLASS_ROWS,
    {
        E + "classes": ["a", "b"],
        E + "abstention": "never",
        E + "cutoff": {"at_least": "TODO"},
        E + "gates": [RECALL, FALSE_ALARMS],
    },
)
ANSWERS = edit(ROWS, THRESHOLD | {E + "abstention.threshold": "TODO", E + "gates": [RISK, COVERAGE]})


def classified(n, apart=3.0, share=0.3, seed=1):
    """Made-up scores."""
    random = np.random.default_rng(seed)
    is_real = random.random(n) < share
    scores = random.normal(size=n) + apart * is_real
    return pd.DataFrame({"id": range(n), "label": np.where(is_real, "a", "b"), "positive_score": scores})


def answered(n, seed=1):
    """Made-up answers, whose errors are commoner at low scores."""
    random = np.random.default_rng(seed)
    scores = random.random(n).round(3)
    return pd.DataFrame({"id": range(n), "score": scores, "outcome": random.random(n) > 0.4 * (1 - scores) ** 3})


def saved(folder, bundle, dev):
    held_out = dev.head(3).assign(**{role: ["x", "y", "z"] for role in ("id", "group") if role in dev})
    return save(folder, bundle, rows=held_out.to_csv(index=False), dev=dev.to_csv(index=False))


def certified(folder, bundle, dev, *options):
    return run("threshold", saved(folder, bundle, dev), "--rows", folder / "dev.csv", *options)


def found(folder, bundle, dev):
    return certified(folder, bundle, dev, "--format", "json").json


def test_a_cutoff_lies_between_two_gates_that_pull_apart(tmp_path):
    dev = classified(1500)
    result = found(tmp_path, CUTOFF, dev)
    real, others = (dev.positive_score[dev.label == name] >= result["cutoff"] for name in "ab")
    assert result["alpha"] <= 0.025
    assert [one["bound"] for one in result["gates"]] == pytest.approx(
        [
            beta.ppf(result["alpha"], real.sum(), (~real).sum() + 1),
            beta.ppf(1 - result["alpha"], others.sum() + 1, (~others).sum()),
        ]
    )
    passing = [one["threshold"] for one in result["candidates"] if one["status"] == "pass"]
    assert min(passing) < result["cutoff"] < max(passing)
    assert [result["candidates"][end]["status"] for end in (0, -1)] == ["unproven"] * 2


@pytest.mark.parametrize(
    ("bundle", "dev"),
    [
        (CUTOFF, classified(1500)),
        (edit(CUTOFF, {E + "gates": [RECALL]}), classified(1500)),
        (edit(CUTOFF, {E + "gates": [RECALL | {"class": "each"}]}), classified(1500)),
        (edit(CUTOFF, {E + "gates": [RECALL, gate("precision", at_least="50%")]}), classified(20_000, 4, 0.01)),
        (edit(CUTOFF, {E + "gates": [gate("cost_per_request", at_most=4)]}), classified(1500)),
        (edit(CUTOFF, {E + "costs": DROP, E + "no_costs": "Not known."}), classified(1500)),
        (CUTOFF, pd.concat([classified(900).rename(columns={"id": "group"})] * 2)),
        (edit(CUTOFF, {E + "gates": [RECALL, gate("macro_f1", at_least="85%")]}), classified(1500)),
        (ANSWERS, answered(3000)),
        (edit(ANSWERS, {E + "abstention.accept": "below"}), answered(3000).assign(score=lambda rows: -rows.score)),
    ],
)
def test_a_check_at_the_printed_lines_gives_the_same_figures_and_passes(tmp_path, bundle, dev):
    ran = certified(tmp_path, bundle, dev)
    assert ran.code == 0, ran.out + ran.err
    pasted = {E + key: value for key, value in yaml.safe_load(ran.out.rpartition("\n\n")[2]).items()}
    promised = found(tmp_path, bundle, dev)
    checked = assessed(tmp_path, edit(bundle, pasted), rows=dev.to_csv(index=False))
    assert checked.verdict == "pass"
    for result, theirs in zip(checked.to_json()["gates"], promised["gates"], strict=True):
        assert (result["rate"], result["range"]) == (theirs["rate"], theirs["range"])
        assert (theirs["bound"] < result["bound"]) == (result["rule"] == "at_least")


def test_a_threshold_answers_as_much_as_risk_alone_would_certify(tmp_path):
    dev = answered(3000)
    by_risk = certified(tmp_path, ANSWERS, dev, "--risk", "5%", "--format", "json").json
    risk = found(tmp_path, ANSWERS, dev)["gates"][0]
    assert (risk["rate"]["n"], risk["bound"]) == (by_risk["answered"], pytest.approx(by_risk["bound"]))


def test_no_threshold_is_needed_where_every_answer_will_do(tmp_path):
    ran = certified(tmp_path, ANSWERS, answered(1000).assign(outcome=True))
    assert (ran.code, "No threshold is needed" in ran.out) == (0, True)


@pytest.mark.parametrize(
    ("dev", "gates", "conflict", "may_help"),
    [
        (classified(2000, 1.0), [gate("recall", at_least="1%"), RECALL, FALSE_ALARMS], [1, 2], False),
        (classified(150, 2.6), [RECALL, FALSE_ALARMS], [0, 1], True),
        (classified(30, 9), [RECALL, gate("false_positive_rate", at_most="90%")], [0], True),
        (classified(2000, 1.0), [RECALL, gate("f1", at_least="95%")], [1], False),
    ],
)
def test_with_no_value_it_names_the_gates_in_the_way(tmp_path, dev, gates, conflict, may_help):
    bundle = edit(CUTOFF, {E + "gates": gates})
    result, ran = found(tmp_path, bundle, dev), certified(tmp_path, bundle, dev)
    assert [one["metric"] for one in result["conflict"]] == [gates[index]["metric"] for index in conflict]
    assert (ran.code, "cutoff" in result, result["more_rows_may_help"]) == (4, False, may_help)
    assert "No cutoff is certified" in ran.out and "chosen_on" not in ran.out


def test_a_system_that_only_guesses_gets_no_certificate(tmp_path):
    ran = certified(tmp_path, edit(CUTOFF, {E + "gates": [RECALL]}), classified(600, 0).assign(positive_score=1))
    assert (ran.code, "beat guessing" in " ".join(ran.out.split())) == (4, True)


def test_it_says_which_gates_it_left_out_and_needs_no_column_for_them(tmp_path):
    others = [
        gate("auc", at_least=0.99),
        RECALL | {"each": "site"},
        gate("recall", worsens_at_most=0),
        gate("fp", at_most=0),
        gate("precision", at_least="99%"),
    ]
    changes = {E + "baseline": {"name": "v1", "rows": "none.csv"}, E + "dataset.sampling": "enriched"}
    bundle = edit(CUTOFF, sliced("site") | changes | {E + "gates": [RECALL, FALSE_ALARMS, *others]})
    dev = classified(1500).assign(site="north")
    result = found(tmp_path, bundle, dev)
    reasons = ["unchanged", "by-slice", "against-baseline", "fact", "enriched"]
    assert ([one["reason"] for one in result["not_used"]], len(result["gates"])) == (reasons, 2)
    assert certified(tmp_path, bundle, dev).out.count("Not taken into account") == 5


def test_checks_count_unless_they_are_a_judges_opinion(tmp_path):
    changes = {
        E + "checks": {"cited": {}, "kind": {"judge": "a made-up model"}},
        E + "measures": {"seconds": {"range": [0, 9]}},
        E + "gates": [
            RISK,
            COVERAGE,
            *({"check": name, "at_least": "95%"} for name in ("cited", "kind")),
            {"measure": "seconds", "at_most": 2},
        ],
    }
    dev = answered(3000).assign(cited=lambda rows: rows.score > 0.6)
    result = found(tmp_path, edit(ANSWERS, changes), dev)
    assert [one["reason"] for one in result["not_used"]] == ["opinion", "unchanged"]
    assert result["threshold"] > 0.55


def test_coverage_alone_certifies_nothing(tmp_path):
    bundle = edit(ANSWERS, sliced("site") | {E + "gates": [RISK | {"each": "site"}, COVERAGE]})
    ran = certified(tmp_path, bundle, answered(500).assign(site="north"))
    assert (ran.code, "no-error-gate" in ran.err) == (3, True)


@pytest.mark.parametrize(
    ("bundle", "dev", "labels"), [(CUTOFF, classified(3000), "label"), (ANSWERS, answered(4000), "outcome")]
)
def test_nothing_is_certified_on_a_judges_word(tmp_path, bundle, dev, labels):
    judged = edit(bundle, {E + "dataset.judge": "a made-up model"})
    ran = certified(tmp_path, judged, dev)
    assert (ran.code, "on a judge's word" in ran.err) == (3, True)
    assert certified(tmp_path, judged, dev.assign(audit=None)).code == 4
    assert certified(tmp_path, judged, dev.assign(audit=dev[labels].where(dev.id % 2 == 0))).code == 0
    assert certified(tmp_path, judged, dev.assign(audit=dev[labels].to_numpy()[::-1])).code == 4


def test_repeats_of_a_few_requests_certify_nothing(tmp_path):
    dev = pd.concat([classified(30).rename(columns={"id": "group"})] * 50)
    assert certified(tmp_path, CUTOFF, dev).code == 4


def test_with_both_it_is_the_blank_one_that_is_chosen(tmp_path):
    both = edit(CUTOFF, THRESHOLD | {E + "gates": [gate("recall", at_least="50%"), RISK | {"at_most": "8%"}, COVERAGE]})
    dev = classified(3000, 2.5).assign(score=lambda rows: (rows.positive_score - 1.5).abs())
    assert "cutoff" in found(tmp_path, both, dev)
    both = edit(both, {E + "abstention.threshold": "TODO"})
    assert "both blank" in certified(tmp_path, both, dev).err
    result = found(tmp_path, edit(both, {E + "cutoff.at_least": 1.5}), dev)
    assert "cutoff" not in result and result["threshold"] > 0


def test_python_gives_the_same_from_a_path_or_a_frame(tmp_path):
    dev = classified(800)
    path = saved(tmp_path, CUTOFF, dev)
    result = releaserecord.threshold(path, dev)
    assert result.to_json() == releaserecord.threshold(path, str(tmp_path / "dev.csv")).to_json()
    assert result.to_json() == found(tmp_path, CUTOFF, dev)
    assert result.is_chosen and repr(result) == f"Certified(evaluation='e', cutoff={result.value})"
    assert releaserecord.threshold(path, dev, cheapest=True).value in set(dev.positive_score)
    for rows, keys in ((tmp_path / "rows.csv", {}), ([1, 2], {}), (dev, {"risk": 5}), (dev, {"evaluation": "f"})):
        with pytest.raises(releaserecord.Refusal):
            releaserecord.threshold(path, rows, **keys)


def test_every_sort_of_limit_is_judged_at_the_level_that_is_asked_for(tmp_path):
    gates = [
        RECALL,
        gate("auc", at_least=0.5),
        gate("macro_f1", at_least=0.5),
        gate("cost_per_request", at_most=20),
        {"measure": "seconds", "at_most": 5},
        {"measure": "seconds", "percentile": 90, "at_most": 5},
    ]
    changes = {E + "cutoff": {"at_least": 1, "chosen_on": "autumn"}, E + "measures": {"seconds": {"range": [0, 9]}}}
    rows = classified(300).assign(seconds=1).to_csv(index=False)
    evaluation = assessed(tmp_path, edit(CUTOFF, changes | {E + "gates": gates}), rows=rows).bundle.evaluations["e"]
    usual, strict = (judge_gates("e", SystemResults.of_release(evaluation), alpha) for alpha in (0.05, 0.001))
    for one, other in zip(usual, strict, strict=True):
        assert abs(other.bound - one.range.low) > abs(one.bound - one.range.low)
