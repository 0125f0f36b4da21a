"""Macro-F1 against scikit-learn and SciPy, and beside each other feature. Every row is made up."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.metrics import confusion_matrix, f1_score
from test_equal_classes import ACCURACY, EQUALS, GOOD, checked, problems, rows_of
from world import CLASS_ROWS, DROP, E, assessed, edit, sliced

MACRO = {"metric": "macro_f1", "at_least": "85%"}
GATED = {E + "gates": [MACRO]}
WITH_A_POSITIVE = {E + "positive_class": "two", E + "costs": CLASS_ROWS["evaluations"]["e"]["costs"]}


def judged(folder, changes, cells, *columns):
    rows = rows_of(cells, ("label", "prediction", *columns))
    return assessed(folder, edit(EQUALS, GATED | changes), rows=rows).gates


def in_each(cells, *values):
    return {(*cell, value): n for cell, n in cells.items() for value in values}


@pytest.mark.parametrize("seed", range(6))
def test_the_value_and_the_bound_agree_with_other_libraries(tmp_path, seed):
    random = np.random.default_rng(seed)
    classes = int(random.integers(2, 12))
    labels = np.r_[np.arange(classes), random.choice(classes, 600, p=random.dirichlet([2] * classes))]
    predictions = np.where(random.random(len(labels)) < 0.8, labels, random.integers(classes, size=len(labels)))
    cells = Counter(zip(labels.tolist(), predictions.tolist(), strict=True))
    found = checked(tmp_path, GATED | {E + "classes": list(range(classes))}, cells)

    matrix = confusion_matrix(labels, predictions)
    caught = matrix.diagonal()
    jaccard = np.nan_to_num(beta.ppf(0.05 / classes, caught, matrix.sum(0) + matrix.sum(1) - 2 * caught + 1))
    value = f1_score(labels, predictions, average="macro")
    assert found.evaluations["e"].metrics["macro_f1"].value == pytest.approx(value)
    assert found.gates[0].range == pytest.approx((value, value))
    assert found.gates[0].bound == pytest.approx(np.mean(2 * jaccard / (1 + jaccard)))


@pytest.mark.parametrize(("limit", "status"), [("85%", "pass"), ("94%", "unproven"), ("95%", "fail")])
def test_it_passes_on_its_bound_and_fails_on_its_value(tmp_path, limit, status):
    assert checked(tmp_path, {E + "gates": [MACRO | {"at_least": limit}]}).gates[0].status == status


@pytest.mark.parametrize(("wrong", "result"), [(0, ("unproven", "class-unseen")), (400, ("fail", None))])
def test_a_class_with_no_case_stops_a_pass_and_hides_no_failure(tmp_path, wrong, result):
    gates = {E + "gates": [MACRO | {"at_least": "60%"}]}
    gate = checked(tmp_path, gates, {(0, 0): 100, (1, 1): 100, (0, 1): wrong}).gates[0]
    assert (gate.status, gate.reason) == result


def test_its_range_holds_whatever_the_missing_labels_are(tmp_path):
    gate = checked(tmp_path, {E + "gates": [MACRO | {"at_least": "90%"}]}, GOOD | {("", 0): 6, ("", 2): 3}).gates[0]
    assert (gate.status, gate.labels_missing) == ("unproven", 9)
    for first, second in np.ndindex(3, 3):
        cells = Counter(GOOD) + Counter({(first, 0): 6}) + Counter({(second, 2): 3})
        labels, predictions = zip(*cells.elements(), strict=True)
        assert gate.range.low <= f1_score(labels, predictions, average="macro") <= gate.range.high


def test_each_slice_is_judged_as_a_test_of_its_own_would_be(tmp_path):
    cells = in_each(GOOD, "a") | in_each({(0, 0): 50, (1, 1): 50}, "b")
    a, b = judged(tmp_path, sliced("site") | {E + "gates": [MACRO | {"each": "site"}]}, cells, "site")
    assert (a.status, a.bound) == ("pass", checked(tmp_path, GATED).gates[0].bound)
    assert (b.status, b.reason, b.undefined_in) == ("unproven", "class-unseen", "two")


@pytest.mark.parametrize("scope", [{}, {"each": "site"}])
def test_repeats_add_no_evidence(tmp_path, scope):
    once = rows_of(GOOD)[1:]
    repeated = [[f"{row[0]}-{turn}", *row[1:], row[0], "a"] for row in once for turn in range(3)]
    changes = sliced("site") | {E + "gates": [MACRO | scope]}
    found = assessed(tmp_path, edit(EQUALS, changes), rows=[["id", "label", "prediction", "group", "site"], *repeated])
    assert found.gates[0].bound == pytest.approx(checked(tmp_path, GATED).gates[0].bound)


def test_a_labelled_sample_gives_the_figure(tmp_path):
    cells = in_each(GOOD, "true") | {("", prediction, "false"): 0 for prediction in range(3)}
    for (_, prediction), n in GOOD.items():
        cells["", prediction, "false"] += 3 * n
    [gate] = judged(tmp_path, {E + "dataset.label_sample": "At random."}, cells, "sampled")
    assert (gate.status, gate.average.sampled, gate.bound) == ("pass", True, checked(tmp_path, GATED).gates[0].bound)


def test_only_peoples_labels_pass_a_judged_test(tmp_path):
    judge = {E + "dataset.judge": "a model"}
    [unchecked] = judged(tmp_path, judge, GOOD)
    assert (unchecked.status, unchecked.reason, unchecked.bound) == ("unproven", "judge-unchecked", None)

    names = ["zero", "one", "two"]
    cells = {(guess, guess, names[label], "true"): n for (label, guess), n in GOOD.items()}
    cells |= {(guess, guess, "", "false"): sum(n for (_, one), n in GOOD.items() if one == guess) for guess in range(3)}
    [audited] = judged(tmp_path, judge, cells, "audit", "sampled")
    assert (audited.status, audited.bound) == ("pass", checked(tmp_path, GATED).gates[0].bound)


def test_rows_that_are_left_out_are_judged_too(tmp_path):
    cells = in_each(GOOD, "a") | in_each({(2, 0): 60, (1, 1): 40}, "b")
    [gate] = judged(tmp_path, {E + "rows.where": {"site": "a"}}, cells, "site")
    assert (gate.status, gate.reason, gate.with_left_out.status) == ("unproven", "left-out-decides", "fail")


def test_typed_counts_give_the_same(tmp_path):
    found = checked(tmp_path, GATED)
    typed = {E + "rows": DROP, E + "counts": found.bundle.evaluations["e"].counts.to_json()}
    assert assessed(tmp_path, edit(EQUALS, GATED | typed)).gates == found.gates


def test_it_must_still_beat_guessing(tmp_path):
    [gate] = judged(tmp_path, {E + "gates": [MACRO | {"at_least": "20%"}]}, {(0, 0): 950, (1, 0): 25, (2, 0): 25})
    assert (gate.status, gate.reason) == ("unproven", "guessing")


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (WITH_A_POSITIVE | GATED, "errors on the positive class"),
        (WITH_A_POSITIVE | GATED | {E + "dataset.sampling": "enriched"}, "`macro_f1`, which cannot be carried"),
        ({E + "gates": [ACCURACY, {"metric": "macro_f1", "worsens_at_most": "1%"}]}, "`macro_f1` with a baseline"),
        ({E + "gates": [ACCURACY, {"metric": "macro_f1", "gap_at_most": "1%", "each": "site"}]}, "`gap_at_most`"),
        ({E + "gates": [MACRO | {"at_least": 85}]}, "a share is from 0 to 1"),
        ({E + "gates": [MACRO | {"at_least": 0}]}, "no gate that errors"),
    ],
)
def test_what_has_no_method_is_refused(tmp_path, changes, said):
    assert any(said in problem.message for problem in problems(tmp_path, changes))
