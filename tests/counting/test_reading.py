"""What a record stores of the rows that were left out, and of how a sample lies across the scores."""

import pytest
from world import RANKING, ROWS, E, edit, save

from releaserecord.record import soundness
from releaserecord.record.counted.reading import LeftOut, ScoreBand
from releaserecord.workflows.steps.counting import count

NEW = {E + "rows.where": {"run": "new"}}
SAMPLED = edit(ROWS, {E + "dataset.label_sample": "At random."})


def reading(folder, bundle, rows):
    return count(save(folder, bundle, rows=rows), None).counted.evaluations["e"].reading


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("id,run,outcome\na,new,1\nb,old,0\nc,old,errored\nd,old,escalated\ne,old,1\n", (4, 1, 1, 1)),
        ("id,run,outcome\n1,new,1\n1.0,old,0\n", (0, 0, 0, 0)),
        ("id,run,outcome\na,new,1\na,old,0\nb,old,0\n", (1, 1, 0, 0)),
        ("group,id,run,outcome\na,1,new,1\na,1,old,0\nb,1,old,0\na,2,old,0\n", (2, 2, 0, 0)),
        ("group,run,outcome\na,new,1\na,old,0\n", (1, 1, 0, 0)),
        ("run,outcome,count\nnew,1,5\nold,0,7\n", (7, 7, 0, 0)),
    ],
    ids=["each state", "another run", "some of another run", "ids number the repeats", "groups alone", "no ids"],
)
def test_only_rows_of_another_run_do_not_count_as_left_out(tmp_path, rows, expected):
    found = reading(tmp_path, edit(ROWS, NEW), rows).by_where
    assert (found.requests, found.wrong, found.errored, found.escalated) == expected


def test_another_run_of_a_ranking_fills_the_same_places_with_any_documents(tmp_path):
    rows = "group,id,rank,run,outcome\nq,a,1,new,1\nq,b,1,old,0\nq,a,2,old,0\nq,c,4,old,0\nr,a,1,old,0\n"
    assert reading(tmp_path, edit(RANKING, NEW), rows).by_where == LeftOut(requests=1, wrong=1)


def test_ineligible_rows_and_the_mapping(tmp_path):
    found = reading(tmp_path, ROWS, "id,eligible,outcome\na,yes,1\nb,no,0\nc,no,errored\nd,no,\n")
    assert (found.by_where, found.by_eligibility) == (None, LeftOut(requests=3, wrong=1, errored=1, unlabelled=1))
    assert found.mapping.columns == {"id": "id", "eligible": "eligible", "outcome": "outcome"}


def test_bands_run_from_the_lowest_scores(tmp_path):
    rows = [["score", "sampled", "outcome"], *([n, int(n >= 85), 1] for n in reversed(range(100)))]
    assert reading(tmp_path, SAMPLED, rows).score_bands == [(10, 0)] * 8 + [(10, 5), (10, 10)]


def test_equal_scores_share_a_band_and_a_missing_one_hides_no_other(tmp_path):
    rows = "score,sampled,outcome,count\n0,0,1,80\n0,1,1,10\n1,1,1,10\n,0,1,3\n1,0,escalated,4\n"
    assert reading(tmp_path, SAMPLED, rows).score_bands == [(90, 10), (10, 10)]


@pytest.mark.parametrize(
    "changes",
    [
        {"by_where": LeftOut(requests=2)},
        {"by_where": LeftOut(requests=1, wrong=1, errored=1)},
        {"by_eligibility": LeftOut(requests=1)},
        {"score_bands": [ScoreBand(2, 0)]},
        {"score_bands": [ScoreBand(1, 1)]},
    ],
)
def test_a_reading_must_agree_with_the_counts(tmp_path, changes):
    counted = count(save(tmp_path, edit(ROWS, NEW), rows="id,run,outcome\na,new,1\nb,old,0\n"), None).counted
    evaluation = counted.evaluations["e"]
    spoiled = counted.but(evaluations={"e": evaluation.but(reading=evaluation.reading.but(**changes))})
    assert [problem.place[-1] for problem in soundness.check(spoiled)] == list(changes)
