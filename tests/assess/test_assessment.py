"""Figures and gates, against scikit-learn, statsmodels and plain arithmetic."""

import itertools
import random
from collections import Counter

import pytest
import yaml
from counted import of_classes
from scipy.stats import beta
from sklearn import metrics as sk
from world import (
    ANSWERS,
    CLASS_ROWS,
    CLASSES,
    DROP,
    RANKING,
    ROWS,
    THRESHOLD,
    UNSLICED,
    E,
    assessed,
    counts,
    edit,
    figures,
    scored_rows,
    sliced,
)

from releaserecord import check
from releaserecord.assess.assessment import assess


def upper(k, n, alpha=0.05):
    return beta.ppf(1 - alpha, k + 1, n - k)


def lower(k, n, alpha=0.05):
    return beta.ppf(alpha, k, n - k + 1)


@pytest.mark.parametrize("seed", range(3))
def test_class_rates_match_scikit_learn(tmp_path, seed):
    draw = random.Random(seed)
    truth = draw.choices("abc", k=400)
    guess = [label if draw.random() < 0.6 else draw.choice(["a", "b", "c", "d", ""]) for label in truth]
    rows = [["label", "prediction"], *map(list, zip(truth, guess, strict=True))]
    result = assessed(tmp_path, edit(CLASS_ROWS, {E + "classes": list("abcd")}), rows=rows).evaluations["e"]
    theirs = sk.precision_recall_fscore_support(truth, guess, labels=list("abc"))
    for name, values in zip(("precision", "recall", "f1"), theirs, strict=False):
        assert [result.classes[label][name].value for label in "abc"] == pytest.approx(list(values))
    assert result.metrics["macro_f1"].value == pytest.approx(
        sk.f1_score(truth, guess, labels=list("abc"), average="macro")
    )
    assert result.metrics["macro_f1"].without == ["d"]
    assert result.metrics["micro_f1"].value == pytest.approx(
        sk.f1_score(truth, guess, labels=list("abcd"), average="micro")
    )
    answered = list(zip(*((t, g) for t, g in zip(truth, guess, strict=True) if g), strict=True))
    assert result.metrics["accuracy"].value == pytest.approx(sk.accuracy_score(*answered))
    tn, fp, fn, tp = sk.multilabel_confusion_matrix(*answered, labels=["a"]).ravel()
    assert [result.counts.tp, result.counts.fp, result.counts.tn, result.counts.fn] == [tp, fp, tn, fn]


def test_each_range_is_exactly_what_the_missing_labels_allow():
    known = [("a", "a"), ("a", "a"), ("a", "b"), ("a", ""), ("b", "a"), ("b", "b"), ("c", "b"), ("c", "")]

    def result(labels):
        requests = Counter([*known, *zip(labels, ["a", "b", ""], strict=True)])
        return assess(of_classes(requests)).evaluations["e"]

    worlds = [result(labels) for labels in itertools.product("abc", repeat=3)]
    for name, rate in result(["", "", ""]).metrics.items():
        if name not in ("macro_f1", "micro_f1", "label_completion"):
            values = [world.metrics[name].value for world in worlds]
            assert rate.range == pytest.approx((min(values), max(values))), name


@pytest.mark.parametrize(
    ("gate", "unlabelled", "status", "bound"),
    [
        ({"metric": "selective_risk", "at_most": "2.5%"}, 0, "pass", upper(4, 400)),
        ({"metric": "selective_risk", "at_most": "2%"}, 0, "unproven", upper(4, 400)),
        ({"metric": "selective_risk", "at_most": "1%"}, 0, "unproven", upper(4, 400)),
        ({"metric": "selective_risk", "at_most": "0.9%"}, 0, "fail", upper(4, 400)),
        ({"metric": "selective_risk", "at_most": "2.5%"}, 20, "unproven", upper(24, 400)),
        ({"metric": "accuracy", "at_least": "97.5%"}, 0, "pass", lower(396, 400)),
        ({"metric": "label_completion", "at_least": "95%"}, 20, "pass", 0.95),
        ({"metric": "label_completion", "at_least": "96%"}, 20, "fail", 0.95),
        ({"metric": "wrong", "at_most": 4}, 0, "pass", 4),
        ({"metric": "wrong", "at_most": 4}, 1, "unproven", 5),
        ({"metric": "wrong", "at_most": 3}, 0, "fail", 4),
        (
            {"metric": "cost_per_request", "at_most": 6},
            0,
            "pass",
            6 * upper(604, 1000, 0.025) + 114 * upper(4, 1000, 0.025),
        ),
    ],
)
def test_gate(gate, unlabelled, status, bound):
    bundle = edit(UNSLICED, {E + "counts": counts(1000, 400, 4, unlabelled)})
    bundle["evaluations"]["e"]["gates"].append(gate)
    judged = check(bundle).gates[-1]
    assert (judged.status, judged.bound) == (status, pytest.approx(bound))


def test_an_unproven_gate_says_what_would_settle_it():
    gate = check(edit(UNSLICED, {E + "counts": counts(100, 40, 0), E + "gates.0.at_most": "1%"})).gates[0]
    assert (gate.fresh_test, gate.labels_missing) == (299, None)
    assert check(edit(UNSLICED, {E + "counts": counts(1000, 400, 4, 20)})).gates[0].labels_missing == 20


def test_undefined_is_never_zero_and_never_passes():
    assessment = check(edit(UNSLICED, {E + "counts": counts(40, 0, 0)}))
    risk = assessment.to_json()["evaluations"]["e"]["metrics"]["selective_risk"]
    assert (risk["value"], risk["reason"], assessment.gates[0].status) == (None, "empty", "unproven")


def test_slice_gates():
    each = check(edit(ANSWERS, {E + "gates.0": {"metric": "selective_risk", "at_most": "6%", "each": "Topic"}})).gates
    assert [(gate.where["topic"], gate.status) for gate in each[:2]] == [("orders", "pass"), ("disputes", "unproven")]
    bundle = edit(ANSWERS, {})
    bundle["evaluations"]["e"]["gates"].append({"metric": "coverage", "at_least": "1%", "where": {"topic": "order"}})
    absent = check(bundle).gates[-1]
    assert (absent.status, absent.reason) == ("unproven", "no-such-slice")


def test_order_survives_canonical_json(tmp_path):
    bundle = edit(ANSWERS, {E + "gates.0.each": "topic"})
    bundle["evaluations"]["an earlier name"] = bundle["evaluations"]["e"]
    first = check(bundle)
    (tmp_path / "sorted.yaml").write_text(yaml.safe_dump(first.bundle.to_json(), sort_keys=True))
    assert figures(check(tmp_path / "sorted.yaml")) == figures(first)


def test_yaml_scalars_stay_text_and_merge_keys_work(tmp_path):
    text = yaml.safe_dump(edit(ANSWERS, {"release": DROP}))
    release = "release: {<<: {system: no, version: 9}, version: 1.10, purpose: &p 02134, owner: *p}\n"
    (tmp_path / "b.yaml").write_text(text + release)
    found = check(tmp_path / "b.yaml").bundle.release
    assert (found.system, found.version, found.owner) == ("no", "1.10", "02134")


def test_costs_baselines_and_break_even():
    cost = check(CLASSES).evaluations["e"].cost
    known = 20 * 5 + 10 * 100 + 20 * 20 + 100 * 6
    assert cost.per_request == pytest.approx((known / 1000, (known + 4 * 5 + 6 * 100) / 1000))
    always_b = 200 * 100 + 280 * 20
    assert cost.baselines["always_no"] == pytest.approx((always_b / 1000, (always_b + 20 * 100) / 1000))
    cost = check(ANSWERS).evaluations["e"].cost
    assert cost.curve == [(4.08, 4.08), (6.0, 6.0)]
    assert cost.break_even[0].ratio == pytest.approx(500 / 41)


def test_recall_counts_only_the_groups_of_real_positives(tmp_path):
    rows = [
        ["group", "label", "prediction"],
        *([n // 50, "a", "a"] for n in range(100)),
        *([f"g{n}", "b", "b"] for n in range(900)),
    ]
    assert assessed(tmp_path, CLASS_ROWS, rows=rows).gates[0].bound == pytest.approx(lower(2, 2))


def enriched(**changes):
    four = {"coverage": {"eligible": 5000, "answered": 5000}, "label_completion": {"labelled": 5000, "unlabelled": 0}}
    four |= {"support": {"a": 1000, "b": 4000}, "confusion": {"tp": 900, "fp": 80, "tn": 3920, "fn": 100}}
    gates = [{"metric": "recall", "at_least": "60%"}, {"metric": "precision", "at_least": "80%"}]
    keys = {"classes": ["a", "b"], "counts": four, "gates": gates, "abstention": "never", "sent_to_people": ["a"]}
    keys |= {"dataset.sampling": "enriched", **changes}
    return check(edit(CLASSES, {E + key: value for key, value in keys.items()}))


def test_an_enriched_set_proves_only_rates_within_a_class():
    assessment = enriched()
    assert [gate.status for gate in assessment.gates] + [assessment.queue.status] == ["pass", "unproven", "unproven"]


def test_an_enriched_set_is_projected_to_its_prevalence():
    assessment = enriched(**{"dataset.prevalence": "0.2%"})
    caught, alarmed = 0.002 * lower(900, 1000, 0.025), 0.998 * upper(80, 4000, 0.025)
    assert (assessment.gates[1].status, assessment.gates[1].projected) == ("fail", True)
    assert assessment.gates[1].bound == pytest.approx(caught / (caught + alarmed))
    assert assessment.queue.escalations_per_hour == pytest.approx(100 * (0.002 * 0.9 + 0.998 * 0.02))
    assert assessment.evaluations["e"].cost.per_request[0] == pytest.approx(0.002 * 0.1 * 100 + 0.998 * 0.02 * 5)


SAMPLE = {E + "dataset.label_sample": "Drawn at random."}


def test_a_declared_sample_bounds_the_risk_but_known_errors_still_fail_it(tmp_path):
    def gate(known_errors):
        rows = [
            ["outcome", "sampled", "count"],
            [0, 1, 4],
            [1, 1, 394],
            ["", 1, 2],
            ["", 0, 4000],
            [0, 0, known_errors],
        ]
        return assessed(tmp_path, edit(ROWS, SAMPLE | {E + "gates.0.at_most": "3%"}), rows=rows).gates[0]

    assert (gate(0).status, gate(0).bound) == ("pass", pytest.approx(upper(6, 400)))
    assert gate(600).status == "fail"


@pytest.mark.parametrize(("drawn_escalations", "status"), [(100, "pass"), (0, "unproven"), (2, "unproven")])
def test_recall_from_a_sample_needs_escalations_in_the_draw(tmp_path, drawn_escalations, status):
    rows = [
        ["label", "prediction", "sampled", "count"],
        ["a", "a", 1, 200],
        ["b", "b", 1, 200],
        ["", "a", 0, 1800],
        ["", "b", 0, 1800],
    ]
    rows += [["b", "", 1, drawn_escalations], ["", "", 0, 1000 - drawn_escalations]]
    assert assessed(tmp_path, edit(CLASS_ROWS, SAMPLE), rows=rows).gates[0].status == status


def test_precision_at_k_from_rows_and_from_typed_counts(tmp_path):
    hits = [
        ["q1", 1, 1],
        ["q1", 2, 0],
        ["q1", 3, 1],
        ["q1", 4, 1],
        ["q2", 1, 1],
        ["q2", 2, ""],
        ["q3", "", "escalated"],
    ]
    assessment = assessed(tmp_path, RANKING, rows=[["group", "rank", "outcome"], *hits])
    assert assessment.evaluations["e"].metrics["precision_at_k"].range == pytest.approx((3 / 9, 4 / 9))
    effect = ((1 - 2.25) ** 2 + (2 - 2.25) ** 2 + 2 * (3 - 2.25) ** 2) / (9 * 0.25)  # of the places that miss
    assert assessment.gates[0].bound == pytest.approx(beta.ppf(0.05, 3 / effect, 9 / effect))
    assert assessment.evaluations["e"].cost.per_request == pytest.approx(((120 + 6) / 3, (240 + 6) / 3))
    typed = {
        "coverage": {"eligible": 3, "answered": 2},
        "label_completion": {"labelled": 4, "unlabelled": 1},
        "relevant": 3,
    }
    by_queries = check(edit(RANKING, {E + "rows": DROP, E + "counts": typed}))
    assert by_queries.gates[0].bound == pytest.approx(lower(1, 3))
    typed["relevant_squares"] = [2**2 + 1**2, 2**2 + 2**2]
    assert figures(check(edit(RANKING, {E + "rows": DROP, E + "counts": typed}))) == figures(assessment)


def grid(cell):
    """Rows for three languages and three tiers; `cell` gives each one's counts by outcome."""
    cells = itertools.product(("de", "en", "fr"), ("free", "plus", "pro"))
    return [["language", "tier", "outcome", "count"], *([*key, *item] for key in cells for item in cell(*key).items())]


def findings(tmp_path, cell):
    result = assessed(tmp_path, edit(ROWS, sliced("language", "tier")), rows=grid(cell)).evaluations["e"]
    searched = result.searched.to_json()
    return {key: [item.where for item in getattr(result, key)] for key in searched}, searched


def test_a_weak_pair_is_listed_but_not_the_pairs_of_a_weak_value(tmp_path):
    found, searched = findings(tmp_path, lambda *key: {"right": 200, "wrong": 50 if key == ("de", "free") else 5})
    assert found["weak_slices"][0] == {"language": "de", "tier": "free"}
    assert searched["weak_slices"] == 15
    found, _ = findings(tmp_path, lambda language, tier: {"right": 200, "wrong": 50 if language == "de" else 5})
    assert found == {"weak_slices": [{"language": "de"}], "coverage_gaps": [], "label_gaps": []}


def test_gaps_in_coverage_and_in_labels(tmp_path):
    found, _ = findings(
        tmp_path, lambda language, tier: {"right": 200, "escalated": 90 * (tier == "pro"), "": 30 * (language == "fr")}
    )
    assert found == {"weak_slices": [], "coverage_gaps": [{"tier": "pro"}], "label_gaps": [{"language": "fr"}]}


def test_unlabelled_low_scores_are_found(tmp_path):
    rows = [["score", "outcome"], *([n, "" if n < 60 and n % 2 else 1] for n in range(1, 400))]
    (finding,) = assessed(tmp_path, edit(ROWS, THRESHOLD), rows=rows).evaluations["e"].label_gaps
    assert (finding.lowest_scores, finding.k, finding.n) == (True, 30, 100)


@pytest.mark.parametrize(("accept", "answered"), [("at_least", 3), ("above", 2), ("at_most", 2), ("below", 1)])
def test_each_way_to_accept_a_score(tmp_path, accept, answered):
    bundle = edit(ROWS, THRESHOLD | {E + "abstention.accept": accept})
    result = assessed(tmp_path, bundle, rows="score,outcome\n0.1,0\n0.5,1\n0.7,1\n0.9,1\n").evaluations["e"]
    assert (result.counts.answered, len(result.curve)) == (answered, 4)


def test_a_long_curve_keeps_a_thousand_points_with_the_operating_one(tmp_path):
    rows = [["score", "outcome"], *([n / 5003, int(n % 7 > 0)] for n in range(5003))]
    assessment = assessed(tmp_path, edit(ROWS, THRESHOLD), rows=rows)
    points = assessment.bundle.evaluations["e"].risk_coverage
    assert 999 <= len(points) <= 1000
    assert [point.answered for point in points if point.threshold == 0.5] == [2501]
    assert assessment.evaluations["e"].areas.aurc == pytest.approx(1 / 7, abs=0.002)


def test_areas_need_every_answer_and_label(tmp_path):
    for extra in (["x", 0.7, ""], ["x", "", "escalated"]):
        assert (
            assessed(tmp_path, edit(ROWS, THRESHOLD), rows=[*scored_rows(20), extra]).evaluations["e"].areas.aurc
            is None
        )


def test_a_sample_of_alarms_alone_proves_no_recall(tmp_path):
    assessment = assessed(
        tmp_path, edit(CLASS_ROWS, SAMPLE), rows="label,prediction,sampled,count\na,a,1,100\n,b,0,9900\n"
    )
    assert (assessment.gates[0].status, assessment.evaluations["e"].sample_stands_for) == ("unproven", "nothing")


def test_known_errors_outside_the_sample_fail_a_gate_against_the_baseline(tmp_path):
    changes = {
        E + "baseline": {"name": "v1", "rows": "old.csv"},
        E + "gates.0": {"metric": "accuracy", "worsens_at_most": "1%"},
    }
    files = {"rows": "outcome,sampled,count\n1,1,500\n0,0,500\n", "old": "outcome,sampled,count\n1,1,500\n1,0,500\n"}
    assert assessed(tmp_path, edit(ROWS, SAMPLE | changes), **files).gates[0].status == "fail"
