"""Classifiers whose classes have names, or have no positive one among them. Every row is made up."""

import json
import re
from html import unescape

import pytest
from scipy.stats import beta
from test_standards import standards_of
from world import CLASS_ROWS, DROP, RULE, E, assessed, edit, refused, run, save, sliced

import releaserecord
from releaserecord.record.metrics import METRICS
from releaserecord.record.standards import shortfalls
from releaserecord.report.words.summary import summarise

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


@pytest.mark.parametrize(
    ("gates", "standard", "lacks"),
    [
        ([EACH_RECALL], EACH_RECALL, []),
        ([EACH_RECALL], EACH_RECALL | {"class": "two"}, []),
        ([EACH_RECALL | {"class": ["zero", "one"]}, EACH_RECALL | {"class": "two"}], EACH_RECALL, []),
        ([EACH_RECALL], EACH_RECALL | {"at_least": "81%"}, ["looser-limit"]),
        ([ACCURACY, EACH_RECALL | {"class": "one"}], EACH_RECALL, ["no-gate"]),
        ([ACCURACY], {"metric": "recall", "at_least": "80%"}, ["no-gate"]),
        ([EACH_RECALL], {"metric": "recall", "at_least": "80%"}, []),
        ([ACCURACY], {"metric": "macro_f1", "at_least": "80%"}, ["no-gate"]),
    ],
)
def test_a_standard_on_each_class_needs_every_one(tmp_path, gates, standard, lacks):
    counted = checked(tmp_path, {E + "gates": gates}).bundle
    assert [one.lack for one in shortfalls(counted, standards_of({"assistant": {"e": [standard]}}))] == lacks


@pytest.mark.parametrize(
    ("parts", "differs"),
    [
        ({"classes": {0: "zero", 1: "one", 2: "two"}, "positive_class": "none"}, []),
        ({"classes": ["two", "one", "zero"]}, []),
        ({"classes": {0: "zero", 1: "two", 2: "one"}}, ["classes", "classes"]),
        ({"classes": {0: "zero", 1: "one"}}, ["classes"]),
        ({"positive_class": "two"}, ["positive_class"]),
    ],
)
def test_a_standard_can_fix_the_classes(tmp_path, parts, differs):
    standards = standards_of({"assistant": {"e": {"gates": [ACCURACY], **parts}}})
    assert [one.keys[0] for one in shortfalls(checked(tmp_path, {}).bundle, standards)] == differs


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


def test_the_evidence_must_have_the_records_mapping(tmp_path, blank_pdfs):
    path = save(tmp_path, EQUALS, rows=rows_of(GOOD))
    run("keygen", tmp_path / "ci", "--name", "Pipeline", "--no-passphrase")
    assert run("build", path, "--key", tmp_path / "ci.pem", "--out", tmp_path / "record").code == 0
    verify = ("verify", tmp_path / "record", "--trust", tmp_path / "ci.crt", "--evidence", path)
    assert run(*verify).code == 0
    save(tmp_path, edit(EQUALS, {E + "classes": {1: "zero", 0: "one", 2: "two"}}))
    assert "class_words" in run(*verify).err


def record_of(folder, bundle, **files):
    """The words of the whole record."""
    run("keygen", folder / "ci", "--name", "Pipeline", "--no-passphrase")
    built = run("build", save(folder, bundle, **files), "--key", folder / "ci.pem", "--out", folder / "record")
    page = (folder / "record/record.html").read_text()
    assert built.code in (0, 4), built.err
    return unescape(re.sub(r"<(style|script).*?</\1>|<[^>]*>", "", page, flags=re.DOTALL))


def test_nothing_is_caught_where_no_class_is_positive(tmp_path, blank_pdfs):
    of_a_class = [metric for metric in METRICS.values() if metric.per_class]
    gates = [{"metric": one.name, "class": "each", one.rule: 1} for one in of_a_class]
    changes = ABSTAINING | sliced("site") | {E + "gates": [ACCURACY, COVERAGE, *gates], E + "classes": [0, 1, 2, 3]}
    rows = rows_of({(*cell, "a"): n for cell, n in GOOD.items()}, ("label", "prediction", "site"))
    changes[E + "baseline"] = {"name": "old", "rows": "old.csv"}
    words = record_of(tmp_path, edit(EQUALS, changes), rows=rows, old=rows[:-1])
    assert re.findall(r".{0,30}(?:alarm|catch|caught|[fF]or “\d).{0,30}", words) == []
    assert "class 2 taken for class 0" in words and "no known case of the class “3”" in words


def test_the_weakest_class_says_how_many_of_its_misses_got_no_answer(tmp_path):
    found = checked(tmp_path, ABSTAINING | {E + "gates": [ACCURACY, COVERAGE]}, GOOD | {(1, ""): 50})
    assert summarise(found, []).finding.endswith(
        "“one”, with 64.0% (96 of 150) recognised. Of the 54 not recognised, 50 got no answer."
    )


def test_page_1_has_one_row_for_a_hundred_classes_that_pass(tmp_path):
    cells = {(name, name): 40 for name in range(100)} | {(57, 3): 2}
    classes = {name: f"intent {name}" for name in range(100)}
    found = checked(tmp_path, {E + "classes": classes, E + "gates": [EACH_RECALL, ACCURACY]}, cells)
    summary = summarise(found, [])
    assert summary.finding.startswith("It met all 101 requirements. 99.95% of answers were right")
    assert summary.finding.endswith("the weakest is “intent 57”, with 95% (40 of 42) recognised.")
    assert [row.plain.subject for row in summary.gates if not row.is_minor] == [
        "Cases recognised (for the class “intent 57”, the weakest of 100)",
        "Answers that are right",
    ]


@pytest.mark.parametrize(
    ("classes", "words"), [({0: "zero", 1: "one"}, "`zero`, `one`"), ({0: 1, 1: 2}, "`0`, `1`")], ids=["names", "words"]
)
def test_people_are_told_words_that_can_be_read_back(tmp_path, classes, words):
    path = save(tmp_path, edit(EQUALS, {E + "classes": classes}), rows=rows_of({(0,): 5, (1,): 5}, ["prediction"]))
    assert f"The classes are {words}." in " ".join(run("sample", path, "--size", 4).out.split())
