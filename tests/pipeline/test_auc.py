"""The AUC: its value against scikit-learn, its range and bound, and each thing that it is or is not combined with."""

import json
import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from sklearn.metrics import roc_auc_score, roc_curve
from world import CLASS_ROWS, CLASSES, DROP, RULE, E, assessed, edit, refused, run, save, sliced

import releaserecord
from releaserecord.record.figures.reasons import Reason

AUC = {"metric": "auc", "at_least": 0.8}
RECALL = {"metric": "recall", "at_least": "10%"}
COVERAGE = {"metric": "coverage", "at_least": "10%"}
CUTOFF = {"at_least": 0.5, "chosen_on": "autumn"}
SCORED = edit(CLASS_ROWS, {E + "classes": ["a", "b"], E + "cutoff": CUTOFF, E + "gates": [AUC, RECALL, COVERAGE]})
PREDICTED = edit(SCORED, {E + "cutoff": DROP})
JUDGED = edit(SCORED, {E + "dataset.judge": "a made-up model"})


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


def scored(n, seed=1, apart=2.0):
    """Made-up scores, with many ties."""
    random = np.random.default_rng(seed)
    is_real = random.random(n) < 0.3
    scores = (random.normal(size=n) + apart * is_real - 0.5).round(1)
    return pd.DataFrame({"id": range(n), "label": np.where(is_real, "a", "b"), "positive_score": scores})


def area(frame, label="label", **keys):
    return roc_auc_score(frame[label] == "a", frame.positive_score, **keys)


def hoeffding(value, m):
    def excess(a):
        return m * (value * math.log(value / a) + (1 - value) * math.log((1 - value) / (1 - a))) - math.log(20)

    return brentq(excess, 1e-9, value, xtol=1e-13)


def checked(folder, frame, bundle=SCORED):
    return assessed(folder, bundle, rows=frame.to_csv(index=False))


def problem_with(folder, frame, bundle):
    [problem] = refused(folder, bundle, rows=frame.to_csv(index=False))
    return problem


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_scikit_learn_whole_and_by_slice(tmp_path, seed):
    frame = scored(600, seed)
    frame["site"] = np.random.default_rng(seed).choice(["north", "south", "east"], 600)
    bundle = edit(SCORED, sliced("site") | {E + "gates": [AUC, AUC | {"each": "site"}, RECALL, COVERAGE]})
    found = checked(tmp_path, frame, bundle)
    assert found.to_json()["evaluations"]["e"]["metrics"]["auc"]["value"] == pytest.approx(area(frame), abs=1e-12)
    for gate in found.gates[:4]:
        part = frame[frame.site == gate.where["site"]] if gate.where else frame
        assert gate.auc.value == pytest.approx(area(part), abs=1e-12)
        assert gate.bound == pytest.approx(hoeffding(area(part), part.label.value_counts().min()))


def test_a_table_of_counts_gives_what_its_rows_do(tmp_path):
    frame = scored(500)
    table = frame.groupby(["label", "positive_score"]).size().rename("count").reset_index()
    assert checked(tmp_path, table).gates[0] == checked(tmp_path, frame.sample(frac=1, random_state=1)).gates[0]
    table["count"] *= 10**7
    assert problem_with(tmp_path, table, SCORED).code == "over-limit"


@pytest.mark.parametrize(("limit", "status"), [(0.8, "pass"), ("90%", "unproven"), (0.97, "fail")])
def test_its_three_results(tmp_path, limit, status):
    assert checked(tmp_path, scored(600), edit(SCORED, {E + "gates.0.at_least": limit})).gates[0].status == status


def test_a_test_of_the_advised_size_passes(tmp_path):
    bundle = edit(SCORED, {E + "gates.0.at_least": 0.89})
    size = checked(tmp_path, scored(300), bundle).gates[0].fresh_test
    like = scored(300).drop(columns="id").groupby("label").sample(size, replace=True, random_state=1)
    assert checked(tmp_path, like, bundle).gates[0].status == "pass"


def test_the_curve_is_made_of_true_corners_and_does_not_grow(tmp_path):
    frame = scored(5000)
    frame["positive_score"] += np.random.default_rng(2).random(5000) / 10
    order = checked(tmp_path, frame).bundle.evaluations["e"].counts.score_order
    across, up, _ = roc_curve(frame.label == "a", frame.positive_score, drop_intermediate=False)
    corners = set(zip((across * order.negatives).round(), (up * order.positives).round(), strict=True))
    assert len(order.curve) == 101
    assert set(order.curve) <= corners


def test_nothing_is_counted_unless_a_gate_asks(tmp_path):
    found = checked(tmp_path, scored(200), edit(SCORED, {E + "gates": [RECALL, COVERAGE]}))
    assert "auc" not in json.dumps(found.to_json()).replace("aurc", "")


@pytest.mark.parametrize("seed", range(3))
def test_the_range_holds_whatever_the_missing_labels_and_scores_are(tmp_path, seed):
    frame = scored(20, seed)
    given = frame.copy()
    given.loc[:3, "label"], given.loc[3:4, "positive_score"] = None, None
    low, high = checked(tmp_path, given).gates[0].range
    for labels, scores in product(product("ab", repeat=4), product((-9, 9), repeat=2)):
        frame.loc[:3, "label"], frame.loc[3:4, "positive_score"] = labels, scores
        assert low - 1e-12 <= area(frame) <= high + 1e-12
    known, real = given.dropna(), (given.label == "a").sum()
    won = area(known) * known.label.value_counts().prod()
    assert low == pytest.approx(won / max((real + more) * (20 - real - more) for more in range(5)))


@pytest.mark.parametrize("hiding", ["no score", "an error", "no label", "abstained", "a filter"])
def test_hiding_the_worst_cases_does_not_pass_it(tmp_path, hiding):
    frame, bundle = scored(2000, apart=1.0), SCORED
    worst = (frame.label == "a") & (frame.positive_score < 0.2)
    assert checked(tmp_path, frame[~worst]).gates[0].status == "pass"
    if hiding == "no score":
        frame.loc[worst, "positive_score"] = None
    elif hiding == "an error":
        frame["positive_score"], frame["error"] = frame.positive_score.mask(worst, 9), np.where(worst, "timeout", "")
        bundle = edit(SCORED, {E + "rows.columns": {"error": "error"}})
    elif hiding == "no label":
        frame.loc[worst, "label"] = None
    elif hiding == "abstained":
        frame["abstained"] = worst
    else:
        frame["batch"], bundle = np.where(worst, "late", "early"), edit(SCORED, {E + "rows.where": {"batch": "early"}})
    gate = checked(tmp_path, frame, bundle).gates[0]
    expected = {
        "no label": Reason.BOUND_TOO_WIDE,
        "abstained": Reason.MISSES_LIMIT,
        "a filter": Reason.ONLY_BAD_LEFT_OUT,
    }
    assert gate.obstacles == [expected.get(hiding, Reason.MISSING_SCORES)]


def test_withheld_answers_keep_their_scores(tmp_path):
    frame = scored(400).assign(score=lambda rows: rows.positive_score.abs())
    policy = {"signal": "confidence", "threshold": 1, "chosen_on": "autumn"}
    found = checked(tmp_path, frame, edit(SCORED, {E + "abstention": policy}))
    assert found.evaluations["e"].counts.escalated > 100
    assert found.gates[0].range == pytest.approx((area(frame),) * 2)


def test_one_class_alone_has_none(tmp_path):
    gate = checked(tmp_path, scored(100).assign(label="a")).gates[0]
    assert (gate.status, gate.reason, gate.auc.value) == ("unproven", Reason.EMPTY, None)


def test_repeats_add_no_evidence_and_one_large_group_counts_against_it(tmp_path):
    frame = scored(300).rename(columns={"id": "group"})
    once = checked(tmp_path, frame).gates[0].bound
    assert checked(tmp_path, pd.concat([frame] * 5)).gates[0].bound == pytest.approx(once)
    uneven = pd.concat([frame, *[frame[frame.label == "a"].nlargest(1, "positive_score")] * 30])
    sizes = uneven[uneven.label == "a"].groupby("group").size()
    assert checked(tmp_path, uneven).gates[0].bound < hoeffding(area(uneven), sizes.sum() ** 2 / (sizes**2).sum())


def test_a_label_sample_gives_it(tmp_path):
    frame = scored(2400).assign(sampled=lambda rows: rows.id % 4 == 0)
    frame["label"] = frame.label.where(frame.sampled)
    gate = checked(tmp_path, frame, edit(SCORED, {E + "dataset.label_sample": "Every fourth."})).gates[0]
    assert (gate.status, gate.auc.sampled, gate.auc.value) == ("pass", True, pytest.approx(area(frame.dropna())))


def test_only_peoples_labels_pass_it(tmp_path):
    frame = scored(2400)
    assert checked(tmp_path, frame, JUDGED).gates[0].obstacles[0] == Reason.JUDGE_UNCHECKED
    frame["audit"] = frame.label.where(frame.id % 4 == 0)
    frame["label"] = np.where(frame.positive_score >= 0.5, "a", "b")  # the judge agrees with the system
    gate = checked(tmp_path, frame, JUDGED).gates[0]
    assert (gate.status, gate.auc.value) == ("pass", pytest.approx(area(frame.dropna(), "audit")))
    assert checked(tmp_path, frame, edit(JUDGED, {E + "gates.0.at_least": 0.97})).gates[0].status == "fail"


def test_the_audit_that_it_asks_for_is_small_and_passes_it(tmp_path):
    frame = scored(6000)
    needed = checked(tmp_path, frame, JUDGED).gates[0].checks_needed
    assert needed < 1000
    audited = frame.assign(audit=frame.label.sample(needed, random_state=1))
    assert checked(tmp_path, audited, JUDGED).gates[0].status == "pass"


def test_it_holds_in_an_enriched_set(tmp_path):
    enriched = checked(tmp_path, scored(600), edit(SCORED, {E + "dataset.sampling": "enriched"}))
    assert enriched.gates[0] == checked(tmp_path, scored(600)).gates[0]


def test_with_more_classes_it_is_the_positive_one_against_the_rest(tmp_path):
    frame = scored(600)
    frame.loc[(frame.label == "b") & (frame.id % 2 == 0), "label"] = "c"
    found = checked(tmp_path, frame.assign(prediction=frame.label), edit(PREDICTED, {E + "classes": ["a", "b", "c"]}))
    assert found.gates[0].auc.value == pytest.approx(area(frame))


def test_beside_a_prediction_a_word_is_no_score(tmp_path):
    frame = scored(100).assign(prediction=lambda rows: rows.label).astype({"positive_score": object})
    assert "gate on `auc`" in problem_with(tmp_path, frame.drop(columns="positive_score"), PREDICTED).fix
    frame.loc[7, "positive_score"] = "NA"
    problem = problem_with(tmp_path, frame, PREDICTED)
    assert (problem.code, problem.line) == ("bad-number", 9)
    figure = checked(tmp_path, frame, edit(PREDICTED, {E + "rows.values": {"unlabelled": "NA"}})).gates[0].auc
    assert figure.positives + figure.negatives == 99


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({E + "gates": [AUC, COVERAGE]}, "no gate that errors on the positive class could fail"),
        ({E + "gates.0": AUC | {"class": "b"}}, "`auc` beside `class`"),
        ({E + "gates.0": {"metric": "auc", "at_most": 0.8}}, "high `auc` is better"),
        ({E + "gates.0.at_least": 80}, "a share is from 0 to 1"),
        (sliced("label") | {E + "gates.0": {"metric": "auc", "gap_at_most": 0.1, "each": "label"}}, "`auc` is not"),
        (
            {
                E + "baseline": {"name": "v1", "rows": "rows.csv"},
                E + "gates.0": {"metric": "auc", "worsens_at_most": 0},
            },
            "cannot compare `auc` with a baseline",
        ),
        ({E + "positive_class": "none", E + "cutoff": DROP}, "`auc` beside `positive_class: none`"),
    ],
)
def test_what_has_no_method_is_refused_by_name(tmp_path, changes, named):
    problems = refused(tmp_path, edit(SCORED, changes), rows=scored(50).to_csv(index=False))
    assert any(named in problem.message for problem in problems), problems


def test_typed_counts_are_refused(tmp_path):
    [problem] = refused(tmp_path, edit(CLASSES, {E + "gates": [AUC, RECALL, COVERAGE], E + "abstention": RULE}))
    assert "`auc`, which typed `counts` cannot give" in problem.message


@pytest.mark.parametrize(
    "spoilt", [{"twice_u": 10**9}, {"positives": 10**4}, {"curve": [[0, 0], [1, 1]]}, {"groups": [[1, 1], [1, 1]]}]
)
def test_the_counted_bundle_gives_the_same_and_must_add_up(tmp_path, spoilt):
    found = checked(tmp_path, pd.concat([scored(200).rename(columns={"id": "group"})] * 2))
    counted = found.to_json()["bundle"]
    assert releaserecord.check(counted) == found
    counted["evaluations"]["e"]["counts"]["score_order"] |= spoilt
    with pytest.raises(releaserecord.Refusal, match="score_order"):
        releaserecord.check(counted)


def test_a_record_shows_it_with_its_curve_and_is_recounted(tmp_path, blank_pdfs):
    frame, before = scored(900).assign(site=lambda rows: rows.id % 3), scored(900, apart=1.0)
    bundle = edit(SCORED, sliced("site") | {E + "baseline": {"name": "v1", "rows": "before.csv", "cutoff": CUTOFF}})
    path = save(
        tmp_path, bundle, rows=frame.to_csv(index=False), before=before.assign(site=frame.site).to_csv(index=False)
    )
    run("keygen", tmp_path / "ci", "--name", "Release pipeline", "--no-passphrase")
    built = run("build", path, "--key", tmp_path / "ci.pem", "--out", tmp_path / "record")
    assert built.code == 0, built.out + built.err
    page = (tmp_path / "record/record.html").read_text()
    assert f'aria-label="The ROC curve. The area under it is {area(frame):.3f}' in page
    for shown in ("at its cutoff of 0.5", f"{area(before):.3f}", f"{area(frame[frame.site == 1]):.3f}"):
        assert shown in page
    verified = run("verify", tmp_path / "record", "--trust", tmp_path / "ci.crt", "--evidence", path)
    assert verified.code == 0, verified.out + verified.err
