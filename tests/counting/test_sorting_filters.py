"""From rows to a verdict: filters that take out the unlabelled answers, or the misses. The rows are made up."""

import pytest
from world import ROWS, E, edit, save

from releaserecord.assess.doubts import doubts_of
from releaserecord.record import soundness
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.doubts import explanation
from releaserecord.workflows.steps.counting import count

WHERE = {E + "rows.where": {"keep": "yes"}}
ELIGIBLE = {E + "rows.columns": {"eligible": "keep"}}
CLASSES = {
    E + "kind": "classes",
    E + "classes": ["fraud", "ok"],
    E + "positive_class": "fraud",
    E + "sent_to_people": "none",
    E + "gates": [{"metric": "recall", "at_least": "90%"}, {"metric": "coverage", "at_least": "50%"}],
    E + "costs": {"unit": "minutes", "false_positive": 1, "false_negative": 9, "escalation": 1},
}


def counted(folder, changes, rows):
    return count(save(folder, edit(ROWS, changes), rows=rows), None).counted


def classified(caught, missed):
    kept = "keep,label,prediction,count\nyes,fraud,fraud,60\nyes,ok,ok,800\n"
    return kept + f"no,ok,ok,100\nno,fraud,fraud,{caught}\nno,fraud,ok,{missed}\n"


@pytest.mark.parametrize(
    ("changes", "kept_unlabelled", "expected"),
    [(WHERE, 0, [Reason.FILTER_HIDES_UNLABELLED]), (WHERE, 400, []), (ELIGIBLE, 0, [])],
    ids=["only the graded", "as sparsely labelled as the rest", "spam"],
)
def test_only_where_may_not_sort_out_the_unlabelled(tmp_path, changes, kept_unlabelled, expected):
    rows = f"keep,outcome,count\nyes,right,400\nyes,,{kept_unlabelled}\nno,,100\n"
    assert [doubt.reason for doubt in doubts_of(counted(tmp_path, changes, rows), "e")] == expected


@pytest.mark.parametrize("changes", [WHERE, ELIGIBLE], ids=["where", "eligible"])
def test_true_negatives_do_not_hide_the_misses(tmp_path, changes):
    doubts = doubts_of(counted(tmp_path, CLASSES | changes, classified(caught=5, missed=40)), "e")
    assert "40 of 45 were missed, against 0 of 60" in explanation(Reason.FILTER_HIDES_MISSES, doubts)


@pytest.mark.parametrize(("caught", "missed"), [(40, 40), (0, 9)])
def test_a_filter_that_takes_few_misses_or_as_many_catches_is_let_be(tmp_path, caught, missed):
    assert doubts_of(counted(tmp_path, CLASSES | WHERE, classified(caught, missed)), "e") == []


@pytest.mark.parametrize("changes", [{"missed": 41}, {"caught": 106}])
def test_the_real_cases_must_fit_in_the_answers_left_out(tmp_path, changes):
    sound = counted(tmp_path, CLASSES | WHERE, classified(caught=5, missed=40))
    evaluation = sound.evaluations["e"]
    reading = evaluation.reading.but(by_where=evaluation.reading.by_where.but(**changes))
    spoiled = sound.but(evaluations={"e": evaluation.but(reading=reading)})
    assert [problem.place[-1] for problem in soundness.check(spoiled)] == ["by_where"]


def test_the_rows_of_another_task_are_not_unlabelled_answers(tmp_path):
    rows = "keep,outcome,count\nyes,right,400\nno,summarised,100\n"
    assert list(doubts_of(counted(tmp_path, WHERE, rows), "e")) == []
