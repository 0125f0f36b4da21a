"""What an audit cannot excuse, where its draw is tested, and a judged classifier, all from made-up rows."""

import random

import pytest
from scipy.stats import beta
from test_drawing_more import advice, draw_and_label
from world import CLASS_ROWS, ROWS, THRESHOLD, E, assessed, edit, figures, refused, run, save, sliced

import releaserecord
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.summary import summarise

COVERAGE = {"metric": "coverage", "at_least": "1%"}
RISK = {"metric": "selective_risk", "at_most": "5%"}
JUDGE = {E + "dataset.judge": "a made-up model"}


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def judged(*gates, bundle=ROWS, **keys):
    return edit(bundle, JUDGE | {E + "gates": [*gates, COVERAGE]} | {E + key: value for key, value in keys.items()})


def table(header, *portions):
    """Each portion is a number of rows, and then their cells."""
    cells = [row for n, *row in portions for _ in range(n)]
    return [["id", *header.split()], *([f"q{index}", *row] for index, row in enumerate(cells))]


def first(assessment):
    return assessment.gates[0].status, assessment.gates[0].reason


def what_was_tested(assessment):
    (tested,) = summarise(assessment, []).tested
    return " ".join(map(str, tested.origin)), {portion.name: portion.count for portion in tested.portions}


# What is known


@pytest.mark.parametrize(("tests", "status"), [({}, "fail"), ({"judge": "another model"}, "pass")])
def test_people_overrule_only_a_check_that_a_model_judged(tmp_path, tests, status):
    checks = {"helpful": {"judge": "a made-up model"}, "tests": tests}
    bundle = judged(RISK, checks=checks, right_when=["helpful", "tests"])
    rows = table("helpful tests audit", (1600, 1, 1, ""), (200, 1, 1, 1), (100, 1, 0, ""), (100, 1, 0, 1))
    assessment = assessed(tmp_path, bundle, rows=rows)
    assert (assessment.verdict, assessment.gates[0].rate.value) == (status, 0.1 if status == "fail" else 0)


@pytest.mark.parametrize(
    ("reported", "expected"),
    [(10, ("pass", None)), (130, ("unproven", Reason.AUDIT_UNEVEN)), (131, ("fail", Reason.KNOWN_ERRORS))],
)
def test_errors_found_outside_the_draw(tmp_path, reported, expected):
    drawn = [(280, 1, 1, 1), (20, 0, 0, 1)]
    rows = table("outcome audit sampled", (2700 - reported, 1, "", 0), (reported, 1, 0, 0), *drawn)
    assessment = assessed(tmp_path, judged(RISK), rows=rows)
    assert first(assessment) == expected
    if expected[0] == "fail":
        assert (assessment.gates[0].rate.k, assessment.gates[0].bound) == (151, None)
        assert "Another 131 answers are known to be wrong." in what_was_tested(assessment)[0]
        assert what_was_tested(assessment)[1] == {"known to be wrong": 151, "not known to be wrong": 2849}


def test_they_fail_a_gate_even_if_nothing_was_drawn(tmp_path):
    rows = table("outcome audit sampled", (90, 1, "", 0), (10, 1, 0, 0))
    assert first(assessed(tmp_path, judged(RISK), rows=rows)) == ("fail", Reason.KNOWN_ERRORS)


def test_the_advice_for_a_count_settles_it(tmp_path):
    rows = table("outcome", (298, 1), (2, 0))
    bundle = save(tmp_path, judged({"metric": "wrong", "at_most": 2}, RISK), rows=rows)
    assert first(releaserecord.check(bundle)) == ("unproven", Reason.JUDGE_UNCORRECTED)
    draw_and_label(bundle, advice(bundle)[1], {name: str(outcome) for name, outcome in rows[1:]})
    assert releaserecord.check(bundle).verdict == "pass"


def test_page_one_gives_the_judges_own_figure_and_a_bar_that_agrees_with_the_headline(tmp_path):
    rows = table("outcome audit", (1700, 1, ""), (180, 1, 1), (20, 1, 0), (50, 0, ""), (45, 0, 0), (5, 0, 1))
    assessment = assessed(tmp_path, judged(RISK), rows=rows)
    words, bar = what_was_tested(assessment)
    assert "By its word alone, 5.0% of answers were wrong" in words
    assert "overturned it on 20 of 200 that it called right and 5 of 50 that it did not" in words
    assert assessment.gates[0].rate.value == pytest.approx(280 / 2000)
    assert bar == {"right (estimated)": 1720, "wrong (estimated)": 280}


# Where a draw is tested


def drawn_by_language(is_drawn, role):
    """Dutch is rare, and so is drawn from five times as often. Every answer is right."""
    draw, rows = random.Random(1), [["id", "lang", "tier", "score", *role]]
    for index in range(3600):
        lang, tier, score = "en" if index % 6 else "nl", draw.choice(["free", "paid"]), draw.random()
        drawn = draw.random() < (0.1 if lang == "en" else 0.5) and is_drawn(lang, tier, score)
        cells = [1, 1 if drawn else ""] if "audit" in role else [1 if drawn else "", int(drawn)]
        rows.append([index, lang, tier, score, *cells])
    return rows


@pytest.mark.parametrize("role", [("outcome", "audit"), ("outcome", "sampled")])
@pytest.mark.parametrize(
    ("is_drawn", "statuses"),
    [
        (lambda lang, tier, score: True, ["pass", "pass"]),
        (lambda lang, tier, score: lang == "en" or tier == "paid", ["pass", "unproven"]),
        (lambda lang, tier, score: lang == "nl" or score > 0.5, ["unproven", "pass"]),
        (lambda lang, tier, score: lang == "en", ["pass", "unproven"]),
    ],
    ids=["even", "one tier", "high scores", "one language"],
)
def test_a_draw_is_tested_within_each_gates_own_slice(tmp_path, role, is_drawn, statuses):
    declared = JUDGE if "audit" in role else {E + "dataset.label_sample": "At random, in each language."}
    bundle = edit(ROWS, declared | sliced("lang", "tier") | {E + "gates": [RISK | {"each": "lang"}, RISK, COVERAGE]})
    assessment = assessed(tmp_path, bundle, rows=drawn_by_language(is_drawn, role))
    assert [gate.status for gate in assessment.gates[:3]] == [*statuses, "unproven"]
    for gate in assessment.gates[:2]:
        assert (gate.reason is None) == (gate.status == "pass")
    assert figures(releaserecord.check(assessment.to_json()["bundle"])) == figures(assessment)


@pytest.mark.parametrize(("lowest", "expected"), [(0, ("pass", None)), (0.5, ("unproven", Reason.AUDIT_UNEVEN))])
def test_an_audit_of_the_highest_scores_is_not_used(tmp_path, lowest, expected):
    rows = [
        [n, n / 2000, int(n % 50 > 0), int(n % 50 > 0) if n % 7 < 2 and n >= 2000 * lowest else ""] for n in range(2000)
    ]
    assert first(assessed(tmp_path, judged(RISK), rows=[["id", "score", "outcome", "audit"], *rows])) == expected


def test_a_baselines_own_audit_is_no_labelled_sample(tmp_path):
    old = table("outcome audit sampled", (150, 1, "", 0), (25, 1, 1, 1), (25, 0, 0, 1))
    bundle = edit(ROWS, {E + "baseline": {"name": "old", "rows": "old.csv"}})
    assessment = assessed(tmp_path, bundle, rows=table("outcome", (200, 1)), old=old)
    assert assessment.bundle.evaluations["e"].baseline.counts.sample is None
    assert assessment.evaluations["e"].baseline.metrics["selective_risk"].value == 25 / 200


# A judged classifier

RECALL = {"metric": "recall", "at_least": "80%"}
CLASSIFIER = judged(RECALL, RISK | {"at_most": "10%"}, bundle=CLASS_ROWS)
HEADER = "label prediction audit"


def test_a_classifiers_gates_are_judged_on_peoples_labels(tmp_path):
    undrawn = [(800, "a", "a", ""), (800, "b", "b", ""), (80, "c", "b", "")]
    rows = table(HEADER, *undrawn, (200, "a", "a", "a"), (140, "b", "b", "b"), (60, "b", "b", "a"), (20, "c", "b", "b"))
    assessment = assessed(tmp_path, CLASSIFIER, rows=rows)
    recall = assessment.gates[0]
    assert (recall.status, recall.rate.k, recall.rate.n) == ("fail", 200, 260)
    assert recall.bound == pytest.approx(beta.ppf(0.05, 200, 61))
    words, bar = what_was_tested(assessment)
    assert "People labelled 420 of 2,100 requests, and overturned it on 80." in words
    assert bar == {"right (estimated)": 1800, "wrong (estimated)": 300}
    assert figures(releaserecord.check(assessment.to_json()["bundle"])) == figures(assessment)


def test_a_judge_that_sees_errors_where_people_do_not_fails_nothing(tmp_path):
    undrawn = [(800, "a", "a", ""), (400, "b", "b", ""), (400, "a", "b", "")]
    rows = table(HEADER, *undrawn, (200, "a", "a", "a"), (100, "b", "b", "b"), (100, "a", "b", "b"))
    assert assessed(tmp_path, CLASSIFIER, rows=rows).verdict == "pass"


def test_its_audit_must_be_even_across_the_judges_classes(tmp_path):
    undrawn = [(800, "a", "a", ""), (700, "b", "b", ""), (100, "a", "b", "")]
    rows = table(HEADER, *undrawn, (200, "a", "a", "a"), (200, "b", "b", "b"))
    assert first(assessed(tmp_path, CLASSIFIER, rows=rows)) == ("unproven", Reason.AUDIT_UNEVEN)


def test_labels_that_people_gave_outside_its_draw_can_fail_a_gate(tmp_path):
    undrawn = [(800, "a", "a", "", 0), (500, "b", "b", "", 0), (300, "b", "b", "c", 0)]
    rows = table(HEADER + " sampled", *undrawn, (200, "a", "a", "a", 1), (200, "b", "b", "b", 1))
    risk = assessed(tmp_path, CLASSIFIER, rows=rows).gates[1]
    assert (risk.status, risk.reason) == ("fail", Reason.KNOWN_ERRORS)


@pytest.mark.parametrize("flag", [False, True])
def test_the_advice_leads_a_judged_classifier_to_a_pass(tmp_path, flag):
    portions = [(570, "a", "a"), (30, "a", "b"), (2300, "b", "b"), (30, "b", "a"), (70, "b", "")]
    rows, bundle = table("label prediction", *portions), CLASSIFIER
    truth = {name: label for name, label, _ in rows[1:]}
    if flag:
        rows = [[*row, index % 2 if index else "sampled"] for index, row in enumerate(rows)]
        bundle = edit(bundle, {E + "dataset.label_sample": "At random."})
    path = save(tmp_path, bundle, rows=rows)
    assert first(releaserecord.check(path)) == ("unproven", Reason.JUDGE_UNCHECKED)
    needed = max(gate.checks_needed or 0 for gate in releaserecord.check(path).gates)
    assert 100 < needed < 1000
    draw_and_label(path, ["--size", 60], truth)
    for _ in range(3):
        if releaserecord.check(path).verdict != "pass":
            draw_and_label(path, advice(path)[1], truth)
    assert releaserecord.check(path).verdict == "pass"


def test_a_column_that_is_only_called_audit_can_be_switched_off(tmp_path):
    rows = table(HEADER, (50, "a", "a", "done"), (50, "b", "b", ""))
    (problem,) = refused(tmp_path, CLASS_ROWS, rows=rows)
    assert "{audit: none}" in problem.fix
    assert assessed(tmp_path, edit(CLASS_ROWS, {E + "rows.columns": {"audit": "none"}}), rows=rows).verdict == "pass"


# Choosing a threshold


def test_a_threshold_is_certified_only_on_peoples_labels(tmp_path):
    def certified(header, *portions):
        test = [["id", "score", "outcome"], ["held out", 0.9, 1]]
        bundle = save(tmp_path, edit(judged(RISK), THRESHOLD), rows=test, dev=table(header, *portions))
        return run("threshold", bundle, "--rows", "dev.csv", "--risk", "5%", "--format", "json")

    unchecked = certified("score outcome", (500, 0.9, 1), (500, 0.3, 1))
    assert (unchecked.code, "on a judge's word" in unchecked.out + unchecked.err) == (3, True)
    for wrong, answered in ((0, 1000), (200, 500)):
        ran = certified("score outcome audit", (500, 0.9, 1, 1), (500 - wrong, 0.3, 1, 1), (wrong, 0.3, 1, 0))
        assert ran.json["answered"] == answered
