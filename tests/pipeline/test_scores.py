"""Answers that are graded, and not right or wrong: ratings, and numeric predictions."""

import json
import random

import pytest
from pytest import approx
from world import DROP, PREDICTIONS, RATINGS, RULE, E, assessed, edit, figures, refused, run, save, sliced

AT_LEAST_4 = {"measure": "stars", "at_least": 4}
COVERED = {"metric": "coverage", "at_least": "50%"}
RELATIVE = edit(
    PREDICTIONS,
    {E + "measures.miss": {"of": "relative_error", "range": [0, "200%"]}, E + "gates.0.at_most": "20%"},
)
ABSTAINING = {E + "abstention": RULE, E + "gates": [AT_LEAST_4, COVERED]}
GOOD = [5] * 300 + [4] * 150 + [2] * 50


def rated(stars=GOOD, **columns):
    """Each further column is a function of the row's number."""
    rows = ([n, value, *(cell(n) for cell in columns.values())] for n, value in enumerate(stars))
    return [["id", "stars", *columns], *rows]


def predicted(*pairs, more=200):
    return [["id", "label", "prediction"], *([n, *pair] for n, pair in enumerate([*pairs, *[(100, 102)] * more]))]


def test_ratings_are_led_by_their_mean_and_have_no_right_or_wrong(tmp_path):
    assessment = assessed(tmp_path, RATINGS, rows=rated())
    found = assessment.evaluations["e"]
    assert assessment.verdict == "pass"
    assert found.metrics.keys() == {"coverage", "label_completion", "quality"}
    assert found.metrics["quality"].value == approx(4.4)
    assert (found.counts.labelled, found.counts.right, found.counts.wrong, found.cost) == (500, 0, 0, None)


def test_an_answer_with_no_rating_is_a_missing_label(tmp_path):
    assessment = assessed(tmp_path, RATINGS, rows=rated([*GOOD, *[""] * 100]))
    gate = assessment.gates[0]
    assert assessment.evaluations["e"].counts.unlabelled == 100
    assert (gate.status, gate.labels_missing, gate.range) == ("unproven", 100, approx((2300 / 600, 2700 / 600)))


def test_an_unanswered_request_is_in_the_coverage_and_not_in_the_mean(tmp_path):
    rows = rated([*GOOD, *[1] * 100], abstained=lambda n: n >= 500)
    found = assessed(tmp_path, edit(RATINGS, ABSTAINING), rows=rows).evaluations["e"]
    assert (found.metrics["coverage"].k, found.measures["stars"].mean) == (500, approx(4.4))
    (problem,) = refused(tmp_path, edit(RATINGS, {E + "abstention": RULE}), rows=rows)
    assert problem.code == "no-coverage-gate"


@pytest.mark.parametrize(
    "gate",
    [
        {"metric": "label_completion", "at_least": "90%"},
        {"measure": "stars", "at_least": 1},
        {"measure": "stars", "percentile": 10, "at_least": 0},
        AT_LEAST_4 | {"where": {"topic": "a"}},
    ],
)
def test_a_gate_that_poor_answers_could_fail_is_required(tmp_path, gate):
    bundle = edit(RATINGS, sliced("topic") | {E + "gates": [gate]})
    (problem,) = refused(tmp_path, bundle, rows=rated(topic=lambda n: "ab"[n % 2]))
    assert problem.code == "no-error-gate"
    assert "`stars`" in problem.message


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({E + "quality": DROP}, "has no `quality`"),
        ({E + "quality": "star"}, "not in `measures`"),
        ({E + "measures.stars.better": DROP}, "has no `better`"),
        ({E + "measures.stars.range": DROP}, "has no `range`"),
        ({E + "measures.stars.over": "requests"}, "must be `answers`"),
        ({E + "kind": "answers"}, "quality does not apply to `answers`"),
        ({E + "dataset.sampling": "enriched"}, "`enriched`, which does not apply to `scores`"),
        ({E + "no_costs": DROP, E + "costs": {"unit": "EUR", "wrong_answer": 1}}, "wrong_answer does not apply"),
        ({E + "checks": {"ok": {}}, E + "right_when": ["ok"]}, "right_when does not apply to `scores`"),
        ({E + "rows.columns": {"abstained": "stars"}}, "holds the `quality`, and is also the `abstained`"),
        ({E + "rows.where": {"stars": [4, 5]}}, "`where` filters on `stars`"),
        *(
            ({E + "gates": [AT_LEAST_4, {"metric": name, rule: 1}]}, f"`{name}`, which `scores` lacks")
            for name, rule in [("accuracy", "at_least"), ("wrong", "at_most"), ("cost_per_request", "at_most")]
        ),
    ],
)
def test_what_has_no_meaning_is_refused_by_name(tmp_path, changes, words):
    assert any(words in problem.message for problem in refused(tmp_path, edit(RATINGS, changes), rows=rated()))


@pytest.mark.parametrize("judge", [E + "dataset.judge", E + "measures.stars.judge"])
def test_a_judges_ratings_alone_pass_nothing(tmp_path, judge):
    assert assessed(tmp_path, edit(RATINGS, {judge: "model-x"}), rows=rated()).verdict == "unproven"


@pytest.mark.parametrize("column", ["score", "label", "outcome", "error", "review", "count"])
def test_the_ratings_column_may_have_a_roles_name(tmp_path, column):
    bundle = edit(RATINGS, {E + "measures.stars.column": column})
    renamed = assessed(tmp_path, bundle, rows=[["id", column], *rated()[1:]])
    assert figures(renamed) == figures(assessed(tmp_path, RATINGS, rows=rated()))
    assert renamed.bundle.evaluations["e"].reading.mapping.columns == {"id": "id"}


def test_an_error_takes_no_poor_rating_out_and_keeps_no_good_one_in(tmp_path):
    rows = rated(error=lambda n: "failed" if n < 10 or n >= 450 else "")
    assert refused(tmp_path, RATINGS, rows=rows)[0].code == "ignored-column"
    bundle = edit(RATINGS, ABSTAINING | {E + "rows.columns": {"error": "error"}})
    found = assessed(tmp_path, bundle, rows=rows).evaluations["e"]
    assert (found.counts.errored, found.measures["stars"].mean) == (10, approx(2150 / 490))


def test_a_good_rating_from_a_grader_that_failed_is_missing(tmp_path):
    bundle = edit(RATINGS, {E + "rows.columns": {"grading_error": "crashed"}})
    found = assessed(tmp_path, bundle, rows=rated(crashed=lambda n: n < 10 or n >= 450)).evaluations["e"]
    assert (found.counts.unlabelled, found.measures["stars"].missing) == (10, 10)


def test_weak_slices_are_those_with_more_answers_under_the_limit(tmp_path):
    rows = rated(topic=lambda n: "hard" if n >= 420 else "ab"[n % 2])
    (finding,) = assessed(tmp_path, edit(RATINGS, sliced("topic")), rows=rows).evaluations["e"].weak_slices
    assert (finding.where, finding.k, finding.n, finding.rest_k) == ({"topic": "hard"}, 50, 80, 0)


def test_repeats_count_as_their_groups(tmp_path):
    bundle = edit(RATINGS, {E + "checks": {"ok": {}}, E + "gates": [AT_LEAST_4, {"check": "ok", "at_least": 0.5}]})
    alone = assessed(tmp_path, bundle, rows=rated(ok=lambda n: n % 7 > 0)).gates
    paired = assessed(tmp_path, bundle, rows=rated(ok=lambda n: n % 7 > 0, group=lambda n: n // 2)).gates
    assert [gate.status for gate in paired] == ["pass", "pass"]
    assert 4.25 < paired[0].bound < alone[0].bound


@pytest.mark.parametrize(("kept", "reason"), [(lambda n: n < 500, "only-bad-left-out"), (lambda n: n < 400, None)])
def test_no_reason_excuses_a_filter_that_drops_nearly_only_poor_answers(tmp_path, kept, reason):
    bundle = edit(RATINGS, {E + "rows.where": {"keep": True}, E + "rows.out_of_scope": "Another team's."})
    (gate,) = assessed(tmp_path, bundle, rows=rated([*GOOD, *[1] * 200], keep=kept)).gates
    assert (gate.reason, gate.with_left_out.status) == (reason, "fail")


def test_left_out_cells_that_cannot_be_read_are_missing_labels(tmp_path):
    bundle = edit(RATINGS, {E + "rows.where": {"keep": True}})
    rows = rated([*GOOD, *["x", 9, 5] * 100], keep=lambda n: n < 500, abstained=lambda n: "?" if n >= 500 else "")
    assert assessed(tmp_path, bundle, rows=rows).gates[0].with_left_out.labels_missing == 300


def test_typed_counts_give_the_same_figures(tmp_path):
    counts = {
        "coverage": {"eligible": 500, "answered": 500},
        "label_completion": {"labelled": 500, "unlabelled": 0},
        "measures": {"stars": {5: 300, 4: 150, 2: 50}},
    }
    typed = edit(RATINGS, {E + "rows": DROP, E + "counts": counts})
    assert figures(assessed(tmp_path, typed)) == figures(assessed(tmp_path, RATINGS, rows=rated()))
    (problem,) = refused(tmp_path, edit(typed, {E + "counts.measures.stars": {5: 300, "missing": 200}}))
    assert "500 labelled, but 300 answers have a value of `stars`" in problem.message


def test_errors_agree_with_scikit_learn(tmp_path):
    metrics = pytest.importorskip("sklearn.metrics")
    draw = random.Random(3)
    labels = [draw.choice([-1, 1]) * draw.uniform(50, 500) for _ in range(400)]
    predictions = [label + draw.gauss(0, 8) for label in labels]
    rows = predicted(*zip(labels, predictions, strict=True), more=0)
    for bundle, peer in (PREDICTIONS, metrics.mean_absolute_error), (RELATIVE, metrics.mean_absolute_percentage_error):
        found = assessed(tmp_path, bundle, rows=rows).evaluations["e"]
        assert found.metrics["quality"].value == approx(peer(labels, predictions), rel=1e-11)


def test_no_prediction_is_no_answer_and_no_label_is_a_missing_one(tmp_path):
    changes = {E + "abstention": RULE, E + "rows.values": {"unlabelled": [-999, "NaN"], "errored": ["timeout", -1]}}
    bundle = edit(PREDICTIONS, changes | {E + "gates": [{"measure": "miss", "at_most": 10}, COVERED]})
    rows = predicted((5, ""), (5, "nan"), (5, "timeout"), (5, "-1.0"), ("", 5), (-999, 5), ("NaN", 5), (-1, 5))
    counts = assessed(tmp_path, bundle, rows=rows).evaluations["e"].counts
    assert (counts.escalated, counts.errored, counts.unlabelled, counts.labelled) == (4, 2, 3, 201)


@pytest.mark.parametrize(
    ("bundle", "pair", "words"),
    [
        (PREDICTIONS, (5, "about 5"), "holds `about 5`, where a prediction must be a finite number"),
        (PREDICTIONS, (5, "inf"), "holds `inf`, where a prediction"),
        (PREDICTIONS, ("NaN", 5), "holds `NaN`, where a label"),
        (PREDICTIONS, (5, 500), "is off by `495`, which is outside the range from 0 to 100"),
        (PREDICTIONS, (-1e308, 1e308), "outside the range"),
        (RELATIVE, (0, 5), "the relative error is undefined"),
    ],
)
def test_a_cell_that_gives_no_error_is_refused_with_its_line(tmp_path, bundle, pair, words):
    (problem,) = refused(tmp_path, bundle, rows=predicted((0, 0), pair))
    assert (problem.code, problem.line) == ("bad-number", 3)
    assert words in problem.message


def test_an_error_is_that_of_the_numbers_as_written(tmp_path):
    bundle = edit(PREDICTIONS, {E + "gates": [{"measure": "miss", "percentile": 90, "at_most": 0.1}]})
    plain = assessed(tmp_path, bundle, rows=predicted(*[(1000, 1000.1), (1.1, 1)] * 50, more=0))
    german = "id;label;prediction\n" + "".join(f"{n}a;1.000,0;1.000,1\n{n}b;1,1;1\n" for n in range(50))
    assert plain.verdict == "pass"
    assert figures(assessed(tmp_path, bundle, rows=german)) == figures(plain)


@pytest.mark.parametrize(
    ("bundle", "words"),
    [
        (PREDICTIONS, "Answers were off by 2.00 EUR on average (mean absolute error)"),
        (RELATIVE, "Answers were off by 2.0% on average (mean absolute percentage error)"),
    ],
)
def test_the_finding_gives_the_error_in_the_fields_own_term(tmp_path, bundle, words):
    said = " ".join(run("check", save(tmp_path, bundle, rows=predicted())).out.split())
    assert words in said
    assert "wrong" not in said


def test_a_limit_in_percent_is_only_for_a_relative_error(tmp_path):
    stored = assessed(tmp_path, RELATIVE, rows=predicted()).bundle.evaluations["e"]
    assert (stored.gates[0].limit, stored.measures["miss"].range) == (0.2, (0, 2))
    assert refused(tmp_path, edit(PREDICTIONS, {E + "gates.0.at_most": "20%"}), rows=predicted())[0].code == "bad-value"
    (problem,) = refused(tmp_path, edit(RELATIVE, {E + "measures.miss.unit": "%"}), rows=predicted())
    assert "does not apply to a relative error" in problem.message


def test_a_standard_can_fix_the_quality_and_its_scale(tmp_path):
    standard = {"gates": [AT_LEAST_4], "quality": "stars", "measures": {"stars": {"range": [1, 5]}}}
    run("keygen", tmp_path / "key", "--name", "CI", "--no-passphrase")
    trust = tmp_path / "trust.yaml"
    trust.write_text(json.dumps({"issuers": ["key.crt"], "standards": {"assistant": {"e": standard}}}))
    assert run("check", save(tmp_path, RATINGS, rows=rated()), "--trust", trust).code == 0
    for changes in {E + "measures.stars.range": [1, 10]}, {E + "gates.0.at_least": 3}:
        assert run("check", save(tmp_path, edit(RATINGS, changes)), "--trust", trust).code == 3


def with_a_suite(gate):
    suite = edit(RATINGS, {E + "dataset.split": "regression", E + "abstention": RULE, E + "gates": [gate]})
    return edit(RATINGS, {"evaluations.suite": suite["evaluations"]["e"], "evaluations.suite.rows.path": "suite.csv"})


@pytest.mark.parametrize("gate", [AT_LEAST_4, AT_LEAST_4 | {"percentile": 1}])
@pytest.mark.parametrize(
    ("stars", "unanswered", "status"),
    [
        ([4, 4, 4], 0, "pass"),
        ([4, 4, 3], 0, "fail"),
        ([4, 4, ""], 0, "unproven"),
        ([5, 5, 5], 1, "fail"),
        ([5], 1, "fail"),
    ],
)
def test_a_suite_is_judged_as_observed_and_an_unanswered_case_is_the_worst(tmp_path, gate, stars, unanswered, status):
    suite = rated(stars, abstained=lambda n: n < unanswered)
    result = assessed(tmp_path, with_a_suite(gate), rows=rated(), suite=suite).gates[1]
    assert (result.status, result.bound) == (status, None)
    assert run("check", tmp_path / "bundle.json").code == (0 if status == "pass" else 4)


def test_a_suite_needs_a_gate_on_its_quality_and_takes_no_other(tmp_path):
    problems = refused(tmp_path, with_a_suite(COVERED), rows=rated(), suite=rated([5]))
    assert {problem.code for problem in problems} == {"bad-gate", "no-error-gate"}


def test_a_suite_is_not_told_to_grow(tmp_path):
    said = run("check", save(tmp_path, with_a_suite(AT_LEAST_4), rows=rated(), suite=rated([4, 4, ""]))).out
    assert "add the 1 missing value." in " ".join(said.split())
    assert "larger" not in said and "chance" not in said


def test_no_error_is_measured_from_a_judges_labels(tmp_path):
    bundle = edit(RATINGS, {E + "measures.miss": {"of": "absolute_error"}})
    rows = rated(label=lambda n: n, prediction=lambda n: n)
    (problem,) = refused(tmp_path, edit(bundle, {E + "dataset.judge": "model-x"}), rows=rows)
    assert "cannot be measured from the labels of a `judge`" in problem.message
    assert assessed(tmp_path, edit(bundle, {E + "measures.stars.judge": "model-x"})).verdict == "unproven"
