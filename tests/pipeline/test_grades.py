"""Scores that a judge gave, with people's audit, and scores that people gave only for a sample. All are made up."""

import csv
import json
import random
import re
import shlex

import numpy as np
import pytest
import yaml
from pytest import approx
from test_scores import ABSTAINING, AT_LEAST_4, PREDICTIONS, RATINGS
from world import DROP, E, assessed, edit, figures, refused, run, save, sliced

import releaserecord
from releaserecord.record.figures.reasons import Reason

JUDGED = edit(RATINGS, {E + "dataset.judge": "a made-up model"})
SAMPLED = edit(RATINGS, {E + "dataset.label_sample": "Drawn at random."})
MOSTLY_4 = {"measure": "stars", "percentile": 20, "at_least": 4}
N = 2000

_draw = random.Random(1)
TRUTH = _draw.choices([1, 2, 3, 4, 5], [2, 3, 7, 38, 50], k=N)
JUDGES = [min(5, max(1, stars + _draw.choice([-1, 0, 0, 0, 1, 1]))) for stars in TRUTH]
DRAWN = set(_draw.sample(range(N), 300))


def audited(drawn=DRAWN, judge=JUDGES, people=TRUTH, **columns):
    """Each further column is a function of the row's number."""
    rows = [["id", "stars", "audit", *columns]]
    for n, stars in enumerate(judge):
        rows.append([n, stars, people[n] if n in drawn else "", *(cell(n) for cell in columns.values())])
    return rows


def alone(numbers, **columns):
    """The same answers, as if people had scored every one and no judge any."""
    return [["id", "stars", *columns], *([n, TRUTH[n], *(cell(n) for cell in columns.values())] for n in numbers)]


def standing(gate):
    return gate.status, gate.range, gate.bound


def said(folder):
    return " ".join(run("check", folder / "bundle.json").out.split())


def language(n):
    return "de" if n % 4 == 0 else "en"


@pytest.mark.parametrize("gate", [AT_LEAST_4, MOSTLY_4, AT_LEAST_4 | {"each": "language"}])
@pytest.mark.parametrize("columns", [{}, {"group": lambda n: n // 3}])
def test_an_audit_is_judged_as_a_test_of_only_its_answers(tmp_path, gate, columns):
    changes, columns = {E + "gates": [gate], **sliced("language")}, columns | {"language": language}
    found = assessed(tmp_path, edit(JUDGED, changes), rows=audited(**columns))
    expected = assessed(tmp_path, edit(RATINGS, changes), rows=alone(DRAWN, **columns))
    assert list(map(standing, found.gates)) == list(map(standing, expected.gates))
    assert found.gates[-1].status == "pass"


def test_the_record_has_peoples_mean_the_judges_and_how_far_they_differ(tmp_path):
    found = assessed(tmp_path, JUDGED, rows=audited()).evaluations["e"]
    people, judge = (np.array(grades)[sorted(DRAWN)] for grades in (TRUTH, JUDGES))
    assert found.metrics["quality"].value == approx(people.mean())
    assert found.judged.own_mean.mean == approx(np.mean(JUDGES))
    assert found.judged.apart.higher_by == approx((judge - people).mean())
    assert found.judged.apart.distance == approx(abs(judge - people).mean())
    assert found.judged.agreement.k == (judge == people).sum()
    assert "People scored 300 of 2,000 answers, at 4.3" in said(tmp_path)


def test_the_counted_bundle_alone_gives_the_same_assessment(tmp_path):
    rows = audited(group=lambda n: n // 3, language=language)
    found = assessed(tmp_path, edit(JUDGED, sliced("language")), rows=rows)
    assert figures(assessed(tmp_path, found.to_json()["bundle"])) == figures(found)


def test_people_overrule_the_judge_either_way(tmp_path):
    assert assessed(tmp_path, JUDGED, rows=audited(judge=[2] * N)).verdict == "pass"
    assert assessed(tmp_path, JUDGED, rows=audited(judge=[5] * N, people=[3] * N)).verdict == "fail"
    assert "As people scored it, the average “stars” was 3" in said(tmp_path)


def test_a_drawn_answer_with_no_grade_counts_as_the_worst(tmp_path):
    graded = {n for n in DRAWN if TRUTH[n] > 3}
    (gate,) = assessed(tmp_path, JUDGED, rows=audited(graded, sampled=lambda n: n in DRAWN)).gates
    assert gate.range.low == approx((sum(TRUTH[n] for n in graded) + 300 - len(graded)) / 300)


CONTINUOUS = [round(max(1, stars - _draw.random()), 3) for stars in JUDGES]
LOWEST_FIFTH = sorted(CONTINUOUS)[N // 5]


@pytest.mark.parametrize(
    ("drawn", "judge", "columns"),
    [
        ({n for n in DRAWN if JUDGES[n] > 3}, JUDGES, {}),
        ({n for n in range(0, N, 2) if JUDGES[n] > 1}, JUDGES, {}),
        ({n for n in range(0, N, 25) if CONTINUOUS[n] > LOWEST_FIFTH}, CONTINUOUS, {}),
        ({n for n in DRAWN if n % 5}, [stars if n % 5 else "" for n, stars in enumerate(JUDGES)], {}),
        ({n for n in DRAWN if language(n) == "en"}, JUDGES, {}),
        ({n for n in DRAWN if n > N / 2}, JUDGES, {"score": lambda n: n}),
    ],
    ids=["low grades", "one rare grade", "continuous grades", "no grade", "a slice", "low scores"],
)
def test_a_draw_that_avoids_some_answers_passes_nothing(tmp_path, drawn, judge, columns):
    bundle = edit(JUDGED, {E + "gates.0.at_least": 3, **sliced("language")})
    even = assessed(tmp_path, bundle, rows=audited(DRAWN, judge, language=language, **columns))
    uneven = assessed(tmp_path, bundle, rows=audited(drawn, judge, language=language, **columns))
    assert (even.verdict, uneven.verdict, uneven.gates[0].reason) == ("pass", "unproven", Reason.AUDIT_UNEVEN)
    assert not uneven.evaluations["e"].measures["stars"].sampled


def test_low_grades_outside_the_draw_fail_a_gate_or_show_that_it_is_not_random(tmp_path):
    def with_ones(how_many):
        ones = set([n for n in range(N) if n not in DRAWN][:how_many])
        people = [1 if n in ones else stars for n, stars in enumerate(TRUTH)]
        return assessed(tmp_path, JUDGED, rows=audited(DRAWN | ones, people=people, sampled=lambda n: n in DRAWN))

    assert with_ones(20).verdict == "pass"
    assert with_ones(250).gates[0].reason is Reason.AUDIT_UNEVEN
    assert (with_ones(600).verdict, with_ones(600).gates[0].reason) == ("fail", Reason.KNOWN_ERRORS)


def test_a_slice_that_the_draw_missed_asks_for_grades(tmp_path):
    rare = set([n for n in range(N) if n not in DRAWN and TRUTH[n] == 5][:30])
    bundle = edit(JUDGED, {E + "gates": [AT_LEAST_4 | {"each": "topic", "at_least": 3}], **sliced("topic")})
    common, missed = assessed(tmp_path, bundle, rows=audited(topic=lambda n: "rare" if n in rare else "common")).gates
    assert (common.status, missed.status, missed.reason) == ("pass", "unproven", Reason.JUDGE_UNCHECKED)
    assert missed.checks_needed
    _, tiny = assessed(tmp_path, bundle, rows=audited(topic=lambda n: "rare" if n == min(rare) else "common")).gates
    assert (tiny.checks_needed, tiny.reasons) == (None, [Reason.JUDGE_UNCHECKED, Reason.BOUND_TOO_WIDE])
    assert "more of the other 1 answer in this slice" in said(tmp_path)


def test_rows_that_a_filter_left_out_are_not_vouched_for(tmp_path):
    rows = audited({n for n in DRAWN if JUDGES[n] > 3 or n % 2}, part=lambda n: int(JUDGES[n] > 3 or n % 2))
    bundle = edit(JUDGED, {E + "rows.where": {"part": 1}})
    assert assessed(tmp_path, bundle, rows=rows).gates[0].obstacles[0] in (
        Reason.LEFT_OUT_DECIDES,
        Reason.ONLY_BAD_LEFT_OUT,
    )


@pytest.mark.parametrize(("cell", "words"), [("right", "needs a finite number"), (7, "outside the range from 1 to 5")])
def test_a_bad_grade_is_refused_with_its_line(tmp_path, cell, words):
    (problem,) = refused(tmp_path, JUDGED, rows=audited({3}, people=[cell] * N))
    assert (problem.line, "`audit`" in problem.message, words in problem.message) == (5, True, True)


def test_peoples_grades_are_read_as_any_numbers_are(tmp_path):
    rows = audited(people=[stars - 0.5 * (stars > 1) for stars in TRUTH])
    expected = figures(assessed(tmp_path, JUDGED, rows=rows))
    text = "\n".join(";".join(str(cell).replace(".", ",") for cell in row) for row in rows)
    assert figures(assessed(tmp_path, JUDGED, rows=text)) == expected


AGAINST_BASELINE = {
    E + "baseline": {"name": "1.0", "rows": "rows.csv"},
    E + "gates": [AT_LEAST_4, {"measure": "stars", "worsens_at_most": 0.1}],
}


@pytest.mark.parametrize(
    ("bundle", "words"),
    [
        (edit(JUDGED, AGAINST_BASELINE), ["`baseline`", "`judge`"]),
        (edit(SAMPLED, AGAINST_BASELINE), ["`baseline`", "`label_sample`"]),
        (edit(PREDICTIONS, {E + "dataset.judge": "a made-up model"}), ["labels of a `judge`"]),
        (edit(JUDGED, {E + "checks": {"good": {"column": "stars", "at_least": 4}}}), ["a judge's scores"]),
        (RATINGS, ["names no model"]),
    ],
)
def test_what_has_no_method_is_refused_by_name(tmp_path, bundle, words):
    messages = [problem.message for problem in refused(tmp_path, bundle, rows=audited(sampled=lambda n: n in DRAWN))]
    assert any(all(word in message for word in words) for message in messages), messages


def test_the_judges_opinions_compare_with_a_baselines_under_their_own_name(tmp_path):
    opinion = {"column": "stars", "range": [1, 5], "better": "higher", "judge": "a made-up model"}
    changes = {E + "measures.opinion": opinion, E + "gates.1.measure": "opinion", E + "baseline.rows": "old.csv"}
    old = [["id", "stars"], *([n, max(1, stars - n % 2)] for n, stars in enumerate(JUDGES))]
    assert assessed(tmp_path, edit(edit(JUDGED, AGAINST_BASELINE), changes), rows=audited(), old=old).verdict == "pass"


def draw_and_grade(folder, options, grade=TRUTH.__getitem__):
    """Runs `sample`, fills in the empty cells, and sets the keys that it prints. Gives its notes."""
    ran = run("sample", folder / "bundle.json", *options)
    assert ran.code == 0, ran.err
    notes, keys = ran.out.split("\n    rows:")
    name, column = re.search(r"([\w-]+\.csv)\.", "".join(notes.split()))[1], re.search(r"in\s+`(\w+)`", notes)[1]
    with (folder / name).open(encoding="utf-8-sig", newline="") as file:
        drawn = [row | {column: row[column] or grade(int(row["id"]))} for row in csv.DictReader(file)]
    bundle = json.loads((folder / "bundle.json").read_text())
    for block, settings in yaml.safe_load("    rows:" + keys).items():
        if block == "measures":
            settings = {"stars.column": settings["stars"]["column"]}
        bundle = edit(bundle, {f"{E}{block}.{key}": value for key, value in settings.items()})
    save(folder, bundle, **{name: [list(drawn[0]), *(list(row.values()) for row in drawn)]})
    return " ".join(notes.split())


@pytest.mark.parametrize("gate", [AT_LEAST_4 | {"at_least": 4.1}, MOSTLY_4 | {"percentile": 30}])
def test_the_advice_to_have_people_grade_works_when_followed(tmp_path, gate):
    rows = [["id", "stars", "abstained"], *([n, stars, n % 10 == 0] for n, stars in enumerate(JUDGES))]
    bundle = save(tmp_path, edit(JUDGED, {**ABSTAINING, E + "gates.0": gate}), rows=rows)
    assert "`releaserecord sample BUNDLE --size" in said(tmp_path)
    notes = draw_and_grade(tmp_path, ["--size", 20])
    assert "a number from 1 to 5, where higher is better, without seeing the judge's" in notes
    needed, options = re.search(r"score (\d+) more answers.*?sample BUNDLE (.*?)`", said(tmp_path)).groups()
    draw_and_grade(tmp_path, shlex.split(options))
    assessment = releaserecord.check(bundle)
    assert (assessment.verdict, assessment.evaluations["e"].measures["stars"].n) == ("pass", 20 + int(needed))


def test_no_audit_is_advised_where_the_test_is_too_small_for_any(tmp_path):
    (gate,) = assessed(tmp_path, JUDGED, rows=audited((), JUDGES[:8])).gates
    assert (gate.checks_needed, gate.reasons) == (None, [Reason.JUDGE_UNCHECKED, Reason.BOUND_TOO_WIDE])


def test_no_sample_stands_for_a_suites_known_cases(tmp_path):
    suite = edit(JUDGED, {E + "dataset.split": "regression", E + "rows.path": "suite.csv"})["evaluations"]["e"]
    bundle = edit(JUDGED, {"evaluations.suite": suite})
    _, gate = assessed(tmp_path, bundle, rows=audited(), suite=audited()).gates
    assert (gate.status, gate.reason, gate.checks_needed) == ("unproven", Reason.JUDGE_UNCORRECTED, N - len(DRAWN))
    assert assessed(tmp_path, bundle, suite=audited(range(N))).verdict == "pass"


def test_a_joined_audit_must_name_its_rows(tmp_path):
    rows, audit = [row[:2] for row in audited()], [["id", "audit"], *([n, TRUTH[n]] for n in DRAWN)]
    (problem,) = refused(tmp_path, edit(JUDGED, {E + "rows.join": ["audit.csv"]}), rows=rows, audit=audit)
    assert "rows_sha256" in problem.message


def partly_rated(drawn, **columns):
    rows = ([n, TRUTH[n] if n in drawn else "", n in drawn, *(cell(n) for cell in columns.values())] for n in range(N))
    return [["id", "stars", "sampled", *columns], *rows]


def test_a_labelled_sample_stands_for_the_rest_if_it_is_even(tmp_path):
    bundle, columns = edit(SAMPLED, sliced("language")), {"language": language, "group": lambda n: n // 3}
    found = assessed(tmp_path, bundle, rows=partly_rated(DRAWN, **columns))
    expected = assessed(tmp_path, edit(RATINGS, sliced("language")), rows=alone(DRAWN, **columns))
    assert standing(found.gates[0]) == standing(expected.gates[0])
    assert found.verdict == "pass"
    english = {n for n in DRAWN if language(n) == "en"}
    assert assessed(tmp_path, bundle, rows=partly_rated(english, **columns)).verdict == "unproven"


@pytest.mark.parametrize("has_column", [False, True])
def test_sample_draws_the_answers_that_people_are_to_rate(tmp_path, has_column):
    bundle = save(tmp_path, RATINGS, rows=[["id", "stars" if has_column else "text"], *([n, ""] for n in range(N))])
    draw_and_grade(tmp_path, ["--size", 100], lambda n: 4.5)
    draw_and_grade(tmp_path, ["--more", 100], lambda n: 5)
    assessment = releaserecord.check(bundle)
    assert (assessment.verdict, assessment.evaluations["e"].metrics["quality"].value) == ("pass", 4.75)


def test_sample_draws_the_predictions_whose_true_values_people_are_to_find(tmp_path):
    bundle = save(tmp_path, PREDICTIONS, rows=[["id", "prediction"], *([n, 100] for n in range(N))])
    assert "the true value" in draw_and_grade(tmp_path, ["--size", 100], lambda n: 102.5)
    draw_and_grade(tmp_path, ["--more", 100], lambda n: 99.5)
    assert releaserecord.check(bundle).evaluations["e"].metrics["quality"].value == approx(1.5)


def typed(**sample):
    def block(stars):
        answers, missing = sum(stars.values()), stars.get("missing", 0)
        labels = {"labelled": answers - missing, "unlabelled": missing}
        coverage = {"eligible": answers, "answered": answers}
        return {"coverage": coverage, "label_completion": labels, "measures": {"stars": stars}}

    counts = block({"4": 100, "5": 100, "missing": 800}) | {"sample": block(sample)}
    return edit(SAMPLED, {E + "rows": DROP, E + "counts": counts})


def test_a_typed_sample_holds_only_values_that_the_test_has(tmp_path):
    assert assessed(tmp_path, typed(**{"4": 100, "5": 100})).verdict == "pass"
    (problem,) = refused(tmp_path, typed(**{"5": 200}))
    assert "not among those that it was drawn from" in problem.message
