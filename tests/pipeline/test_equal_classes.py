"""Classifiers whose classes have names, or have no positive one among them. Every row is made up."""

import json

import pytest
from scipy.stats import beta
from world import CLASS_ROWS, DROP, RULE, E, assessed, edit, refused, sliced

import releaserecord

ACCURACY = {"metric": "accuracy", "at_least": "80%"}
EACH_RECALL = {"metric": "recall", "class": "each", "at_least": "80%"}
COVERAGE = {"metric": "coverage", "at_least": "1%"}
EQUALS = edit(
    CLASS_ROWS,
    {
        E + "classes": {0: "zero", 1: "one", 2: "two"},
        E + "positive_class": "none",
        E + "abstention": "never",
        E + "costs": {"unit": "minutes", "wrong_answer": 20, "escalation": 2},
        E + "gates": [ACCURACY],
        "queue": DROP,
    },
)
ABSTAINING = {E + "abstention": RULE, "queue": CLASS_ROWS["queue"]}
GOOD = {(0, 0): 195, (0, 1): 5, (1, 1): 96, (1, 2): 4, (2, 2): 90, (2, 0): 10}


def rows_of(cells, header=("label", "prediction")):
    """So many rows of each tuple of cells."""
    every = [cell for cell, n in cells.items() for _ in range(n)]
    return [["id", *header], *([f"r{index}", *cell] for index, cell in enumerate(every))]


def checked(folder, changes, cells=GOOD, **files):
    return assessed(folder, edit(EQUALS, changes), rows=rows_of(cells), **files)


def problems(folder, changes, cells=GOOD):
    return refused(folder, edit(EQUALS, changes), rows=rows_of(cells))


def test_a_mapping_counts_as_the_names_themselves_would(tmp_path):
    names = ["zero", "one", "two"]
    spelt = {(names[label], names[prediction]): n for (label, prediction), n in GOOD.items()}
    mapped, listed = checked(tmp_path, {}), checked(tmp_path, {E + "classes": names}, spelt)
    assert mapped.evaluations == listed.evaluations
    assert mapped.bundle.evaluations["e"].counts.support == {"zero": 200, "one": 100, "two": 100}


def test_the_counted_bundle_gives_the_same_assessment(tmp_path):
    found = checked(tmp_path, {E + "gates": [EACH_RECALL]})
    (tmp_path / "counted.json").write_text(json.dumps(found.bundle.to_json(), sort_keys=True))
    assert releaserecord.check(tmp_path / "counted.json") == found


@pytest.mark.parametrize("words", [(True, False), ("1", "0"), ("1.0", "0.0"), ("Toxic", "fine")])
@pytest.mark.parametrize("keys", [(True, False), (1, 0)])
def test_truth_values_and_names_are_read_as_their_class(tmp_path, keys, words):
    yes, no = words
    changes = {E + "classes": dict(zip(keys, ["toxic", "fine"], strict=True))}
    found = checked(tmp_path, changes, {(yes, yes): 40, (no, no): 59, (no, yes): 1})
    assert found.bundle.evaluations["e"].counts.confusion == {"toxic": {"toxic": 40}, "fine": {"fine": 59, "toxic": 1}}


def test_a_name_that_is_another_classs_word_is_not_read_as_a_name(tmp_path):
    [problem] = problems(tmp_path, {E + "classes": {0: 1, 1: 2, 2: 3}}, {(0, 1): 5, (2, 3): 5})
    assert problem.code == "unknown-class" and "`3`" in problem.message


@pytest.mark.parametrize("classes", [{0: "low", 1: "low", 2: "high"}, {0: 1, 2: "high"}])
def test_two_labels_cannot_be_made_one_class(tmp_path, classes):
    [problem] = problems(tmp_path, {E + "classes": classes})
    assert problem.code == "mapping-decides-result" and "both `0` and `1`" in problem.message


def test_a_system_may_spell_a_class_in_two_ways(tmp_path):
    changes = {E + "classes": {0: "zero", "nought": "zero", 1: "one"}}
    assert checked(tmp_path, changes, {(0, "nought"): 30, (0, 0): 20, (1, 1): 50}).evaluations["e"].counts.wrong == 0


@pytest.mark.parametrize(
    ("changes", "key", "said"),
    [
        ({"classes": {"a": "x", "A": "y"}}, "classes", "two names"),
        ({"classes": {"a": "x", "b": ["y"]}}, "classes", "no name"),
        ({"classes": {"": "x", "b": "y"}}, "classes", "empty word"),
        ({"classes": {"a": "x", "b": "x"}}, "classes", "at least two"),
        ({"classes": ["none", "b"]}, "positive_class", "may be the class of that name"),
        ({"positive_class": DROP, "costs": DROP, "no_costs": "Unknown.", "gates": [EACH_RECALL]}, "positive_class", ""),
        ({"classes": [0, 1], "cutoff": {"at_least": 0.5, "chosen_on": "autumn"}}, "cutoff", "positive class"),
        ({"dataset.sampling": "enriched"}, "sampling", "positive class"),
        ({"dataset.prevalence": "1%"}, "prevalence", "enriched"),
        ({"costs.false_negative": 5}, "false_negative", "`wrong_answer`"),
        ({"costs.wrong_answer": DROP}, "wrong_answer", "has no"),
        ({"gates": [ACCURACY, {"metric": "precision", "at_least": "5%"}]}, 1, "about one class"),
        ({"gates": [ACCURACY | {"class": "each"}]}, 0, "over all classes"),
        ({"gates": [EACH_RECALL | {"class": ["zero", "one"]}]}, "gates", "`class: each`"),
        ({"gates": [EACH_RECALL | {"metric": "precision"}]}, "gates", "`accuracy`"),
        ({"sent_to_people": [1]}, "sent_to_people", "not in `classes`"),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(tmp_path, changes, key, said):
    found = problems(tmp_path, {E + name: value for name, value in changes.items()})
    [problem] = [problem for problem in found if problem.place[-1] == key]
    assert said in problem.message


def test_an_empty_list_says_none_beside_a_class_of_that_name(tmp_path):
    changes = {E + "classes": {0: "none", 1: "None of these", 2: "two"}, E + "positive_class": []}
    found = checked(tmp_path, changes)
    assert found.verdict == "pass" and found.bundle.evaluations["e"].positive_class is None


def test_each_class_is_judged_with_or_without_a_positive_one(tmp_path):
    with_one = {E + "positive_class": "two", E + "costs": CLASS_ROWS["evaluations"]["e"]["costs"]}
    for changes in ({}, with_one):
        gates = checked(tmp_path, changes | {E + "gates": [EACH_RECALL | {"at_least": "88%"}]}).gates
        assert [(gate.of_class, gate.status) for gate in gates] == [
            ("zero", "pass"),
            ("one", "pass"),
            ("two", "unproven"),
        ]
        assert gates[2].bound == pytest.approx(beta.ppf(0.05, 90, 11))


def test_classes_may_have_limits_of_their_own(tmp_path):
    gates = [EACH_RECALL | {"class": ["zero", "one"], "at_least": "90%"}, EACH_RECALL | {"class": "two"}]
    assert checked(tmp_path, {E + "gates": gates}).verdict == "pass"


def test_every_mistake_costs_the_same(tmp_path):
    for classes, cells in [([0, 1, 2], GOOD), ([0, 1], {(0, 0): 196, (0, 1): 4, (1, 0): 15, (1, 1): 185})]:
        cost = checked(tmp_path, {E + "classes": classes}, cells).evaluations["e"].cost
        assert cost.per_request == pytest.approx((20 * 19 / 400,) * 2)
        assert cost.baselines == {"majority": (10, 10), "escalate_all": (2, 2)}


@pytest.mark.parametrize(
    ("cells", "beats_guessing"),
    [
        ({(0, 0): 950, (1, 0): 25, (2, 0): 25}, False),
        # Less accurate than the commonest class, but it knows every class.
        ({(0, 0): 900, (0, 1): 50, (1, 1): 23, (1, 0): 2, (2, 2): 23, (2, 0): 2}, True),
        # It never recognises one class, but is far more accurate than the commonest.
        ({(0, 0): 500, (1, 1): 480, (2, 0): 20}, True),
        # One answer to everything, with labels for only the escalations of other classes.
        ({(0, 0): 475, (1, 0): 25, ("", ""): 475, (1, ""): 25}, False),
        # It answers few requests, of both classes, and nobody labelled the rest.
        ({(0, 0): 50, (1, 1): 50, ("", ""): 5000}, True),
    ],
)
def test_it_must_beat_guessing(tmp_path, cells, beats_guessing):
    gate = checked(tmp_path, ABSTAINING | {E + "gates": [ACCURACY, COVERAGE]}, cells).gates[0]
    assert (gate.status, gate.reason) == (("pass", None) if beats_guessing else ("unproven", "guessing"))


def test_each_class_is_compared_with_the_baseline_in_each_slice(tmp_path):
    header = ("label", "prediction", "site")
    now = {(label, label, site): 100 for label in range(3) for site in "ab"}
    before = rows_of(now, header)
    after = [[*row[:2], 0, row[3]] if row[1] == 2 and row[3] == "b" else row for row in before]
    gate = {"metric": "recall", "class": "each", "each": "site", "worsens_at_most": "10%"}
    changes = sliced("site") | {E + "gates": [gate], E + "baseline": {"name": "old", "rows": "old.csv"}}
    gates = assessed(tmp_path, edit(EQUALS, changes), rows=after, old=before).gates
    assert all(gate.paired for gate in gates) and len(gates) == 6
    assert [(gate.of_class, gate.where) for gate in gates if gate.status != "pass"] == [("two", {"site": "b"})]
