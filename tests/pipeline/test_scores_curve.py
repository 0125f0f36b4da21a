"""Scores under a threshold, and their curve of quality against coverage. The rows are made up."""

import random

import pytest
from pytest import approx
from sklearn.metrics import mean_absolute_error
from test_scores import COVERED, PREDICTIONS, RATINGS
from world import DROP, E, assessed, edit, figures, refused, run, save

import releaserecord

SPREAD = {"signal": "spread", "accept": "at_most", "threshold": 7, "chosen_on": "autumn"}
ABSTAINS = edit(PREDICTIONS, {E + "abstention": SPREAD, E + "gates": [{"measure": "miss", "at_most": 5}, COVERED]})


def predictions(n, seed=1):
    """A prediction is further off where its spread is wider."""
    draw, rows = random.Random(seed), []
    for index in range(n):
        spread = round(draw.uniform(0, 10), 4)
        rows.append([index, 100, round(draw.gauss(100, spread), 2), spread])
    return rows


def file_of(rows):
    return [["id", "label", "prediction", "score"], *rows]


def error_within(rows, threshold):
    kept = [row for row in rows if row[1] != "" and (threshold is None or row[3] <= threshold)]
    return mean_absolute_error([row[1] for row in kept], [row[2] for row in kept])


def test_each_point_has_the_mean_of_the_answers_that_its_threshold_gives(tmp_path):
    rows = predictions(3000)
    for row in rows[::50]:
        row[1] = ""
    assessment = assessed(tmp_path, ABSTAINS, rows=file_of(rows))
    found, points = assessment.evaluations["e"], assessment.bundle.evaluations["e"].risk_coverage
    assert found.metrics["quality"].value == approx(error_within(rows, 7))
    assert len(points) <= 1000 and 7 in [points[one.point].threshold for one in found.curve]
    for plotted in found.curve:
        assert plotted.quality == approx(error_within(rows, points[plotted.point].threshold))
    assert found.areas.aurc is None


def test_neither_the_order_of_the_rows_nor_the_lack_of_them_changes_a_figure(tmp_path):
    rows = predictions(500)
    costed = edit(ABSTAINS, {E + "no_costs": DROP, E + "costs": {"unit": "EUR", "escalation": 2}})
    found = assessed(tmp_path, costed, rows=file_of(rows))
    assert assessed(tmp_path, costed, rows=file_of(rows[::-1])) == found
    assert figures(assessed(tmp_path, found.to_json()["bundle"])) == figures(found)


def test_rows_that_a_filter_left_out_are_judged_and_are_not_on_the_curve(tmp_path):
    rows = [["id", "label", "prediction", "score", "part"], *([*row, row[0] % 9 > 0] for row in predictions(900))]
    counted = assessed(tmp_path, edit(ABSTAINS, {E + "rows.where": {"part": True}}), rows=rows).bundle.evaluations["e"]
    assert (counted.risk_coverage[-1].answered, counted.with_left_out.counts.coverage.eligible) == (800, 900)


def test_a_threshold_that_answers_nothing_passes_nothing(tmp_path):
    assessment = assessed(tmp_path, edit(ABSTAINS, {E + "abstention.threshold": -1}), rows=file_of(predictions(50)))
    assert [gate.status for gate in assessment.gates] == ["unproven", "fail"]


def test_an_answer_that_is_withheld_must_be_in_range_too(tmp_path):
    (problem,) = refused(tmp_path, ABSTAINS, rows=file_of([["far", 100, 900, 9.5], *predictions(50)]))
    assert (problem.line, "outside the range" in problem.message) == (2, True)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda point: point.pop("total"),
        lambda point: point.update(total=point["total"] + 5),
        lambda point: point.update(total=-1),
    ],
)
def test_a_curve_whose_totals_do_not_fit_is_refused(tmp_path, spoil):
    counted = assessed(tmp_path, ABSTAINS, rows=file_of(predictions(50))).to_json()["bundle"]
    spoil(next(point for point in counted["evaluations"]["e"]["risk_coverage"] if point.get("threshold") == 7))
    assert {problem.code for problem in refused(tmp_path, counted)} == {"curve-disagrees"}


def test_typed_counts_cannot_give_the_curve(tmp_path):
    coverage, labels = {"eligible": 100, "answered": 90}, {"labelled": 90, "unlabelled": 0}
    counts = {"coverage": coverage, "label_completion": labels, "measures": {"miss": {"2": 90}}}
    (problem,) = refused(tmp_path, edit(ABSTAINS, {E + "rows": DROP, E + "counts": counts}))
    assert "`scores` with a `threshold`" in problem.message


TO_CHOOSE = edit(ABSTAINS, {E + "abstention.threshold": "TODO", E + "gates.0.at_most": 3.8})


def development(rows):
    return file_of([[f"d{name}", *cells] for name, *cells in rows])


def test_a_threshold_is_certified_against_the_gate_on_the_quality(tmp_path):
    held_out = predictions(5000, seed=2)
    bundle = save(tmp_path, TO_CHOOSE, rows=file_of(held_out), development=development(predictions(3000)))
    chosen = releaserecord.threshold(bundle, tmp_path / "development.csv").certificate.chosen.threshold
    assert error_within(held_out, chosen) < 3.8 < error_within(held_out, None)
    assert assessed(tmp_path, edit(TO_CHOOSE, {E + "abstention.threshold": chosen})).verdict == "pass"


@pytest.mark.parametrize("option", [["--risk", "5%"], ["--cheapest"]])
def test_scores_have_no_risk_and_no_cheapest_threshold(tmp_path, option):
    bundle = save(tmp_path, TO_CHOOSE, rows=file_of(predictions(9)), development=development(predictions(9)))
    ran = run("threshold", bundle, "--rows", tmp_path / "development.csv", *option)
    assert f"`{option[0]}` does not apply to `scores`" in " ".join(ran.err.split())


@pytest.mark.parametrize("judge", [E + "dataset.judge", E + "measures.stars.judge"])
def test_a_judged_quality_is_certified_on_peoples_scores_alone(tmp_path, judge):
    gates = [{"measure": "stars", "at_least": 4}, COVERED]
    bundle = edit(RATINGS, {judge: "a made-up model", E + "abstention": SPREAD, E + "gates": gates})
    rows = [["id", "stars", "score", "audit"], *([n, 5, n // 100, 5 if n < 700 else 1] for n in range(1000))]
    path = save(tmp_path, bundle, rows=[rows[0], ["held out", 5, 1, ""]], judged=[row[:3] for row in rows], both=rows)
    with pytest.raises(releaserecord.Refusal, match="a judge's word"):
        releaserecord.threshold(path, tmp_path / "judged.csv")
    assert 7 <= releaserecord.threshold(path, tmp_path / "both.csv").certificate.chosen.threshold < 8
