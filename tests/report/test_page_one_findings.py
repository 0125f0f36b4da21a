"""Page 1's large figures, its one result for each requirement, and its list of what could change a reader's mind."""

import re
from datetime import date
from typing import get_args

import pytest
from specimens import agent, crowded
from test_mapping_and_caveats import changed, page_one, reading, with_bundle
from test_plain_words import judged, outcomes, words_on_page_1
from test_words import Parsed, page_of
from world import ANSWERS, CLASS_ROWS, DROP, NO_REVIEW, PREDICTIONS, RATINGS, ROWS, E, edit, sliced

from releaserecord.record.counted.bundle import Release
from releaserecord.record.counted.gate import Gate
from releaserecord.record.documents.history import (
    Changes,
    EarlierAttempt,
    EarlierGate,
    History,
    Reviewed,
    ReviewFlaw,
    Setback,
    SinceCleared,
)
from releaserecord.report.layout.document import ROOMS
from releaserecord.report.words.history import history_points
from releaserecord.report.words.points import for_page_one
from releaserecord.report.words.summary import summarise

ID = "1" * 64
FIRST_TRY = History(records=1, attempts=0, not_passed=0, rejections=0)
SINCE = SinceCleared(record=ID, version="1.0", changes=Changes())


def large(summary):
    return [(each.label, each.figure, *each.details) for each in summary.large_figures["e"]]


def with_ids(header, rows):
    return [["id", *header], *([n, *row] for n, row in enumerate(rows))]


def marking(tmp_path, queue):
    """433 of 2,000 is 21.65%, so that both shares would be rounded up."""
    rows = [["label", "prediction"], *[["a", "a"]] * 200, *[["b", "a"]] * 40, *[["b", ""]] * 193]
    rows += [["b", "b"]] * 1550 + [["a", "b"]] * 10 + [["", "b"]] * 7
    return summarise(*judged(tmp_path, edit(CLASS_ROWS, {E + "sent_to_people": ["a"], "queue": queue}), rows=rows))


def test_the_large_figures_add_up_and_say_why_more_was_answered_than_handled_alone(tmp_path):
    summary = marking(tmp_path, ANSWERS["queue"])
    assert large(summary) == [
        ("Wrong answers", "2.8%", "50 of 1,800 answers", "7 more have no label", "Real cases not caught: 10 of 210"),
        ("Handled alone", "78.4%", "1,567 of 2,000 requests"),
        ("Sent to people", "21.6%", "433 of 2,000", "193 unanswered, 240 marked “a”"),
    ]
    assert "Requests answered, alone or by marking them for people" in [row.plain.subject for row in summary.gates]


def test_with_no_review_the_figures_say_where_the_rest_go(tmp_path):
    people = large(marking(tmp_path, NO_REVIEW))[2]
    assert people[1:] == (
        "12.0%",
        "240 of 2,000",
        "All marked “a”",
        "Left with no answer: the other 9.6% (193 of 2,000)",
    )
    people = large(summarise(*judged(tmp_path, edit(ANSWERS, {"queue": NO_REVIEW | {"route": "system"}}))))[2]
    assert people == ("To another system", "60.0%", "600 of 1,000", "Sent to people: none")


def test_a_judges_corrected_figure_is_the_only_one_and_a_suite_has_none(tmp_path):
    bundle, files = agent()
    assessment, sources = judged(tmp_path, bundle, **files)
    summary = summarise(assessment, sources)
    assert list(summary.large_figures) == ["e"]
    assert summary.gates[0].plain.result == f"{large(summary)[0][1]} (estimated from 300 that people checked)"
    assert "Estimated from 300 that people checked" in large(summary)[0]
    words = words_on_page_1(assessment, sources)
    assert "A model (model-x) judged the answers" in words and "word alone" not in words


@pytest.mark.parametrize("limit", ["9%", "3%", "1%"])
def test_missing_labels_give_one_result_everywhere_and_are_plain_to_see(tmp_path, limit):
    rows = [["outcome"], *outcomes(right=980, wrong=20), *[["unlabelled"]] * 30]
    assessment, sources = judged(tmp_path, edit(ROWS, {E + "gates.0.at_most": limit}), rows=rows)
    summary, words = summarise(assessment, sources), words_on_page_1(assessment, sources)
    (row,) = [row.plain for row in summary.gates if row.title == "Error rate"]
    assert (large(summary)[0][1], row.result, row.worst) == ("2.0%", "2.0% (20 of 1,000)", "6.2%")
    assert "30 more have no label" in words and not re.search(r"\d–\d|so few", words)


def test_a_mean_with_missing_values_has_one_result_too(tmp_path):
    stars = {"stars": {"column": "stars", "unit": "stars", "range": [1, 5]}}
    gates = [*ROWS["evaluations"]["e"]["gates"], {"measure": "stars", "at_least": 3}]
    rows = [["outcome", "stars"], *[["right", 4]] * 450, *[["right", ""]] * 50]
    summary = summarise(*judged(tmp_path, edit(ROWS, {E + "measures": stars, E + "gates": gates}), rows=rows))
    assert summary.gates[-1].plain.result == "4.00 stars"
    bound, unit = summary.gates[-1].plain.worst.split()
    assert float(bound) < 3.7 and unit == "stars"


def test_the_first_large_figure_is_worded_as_its_requirement_is(tmp_path):
    bundle = edit(ROWS, {E + "gates.0": {"metric": "accuracy", "at_least": "90%"}})
    summary = summarise(*judged(tmp_path, bundle, rows=[["outcome"], *outcomes(right=980, wrong=20)]))
    assert large(summary)[0] == ("Right answers", "98.0%", "980 of 1,000 answers")
    summary = summarise(*judged(tmp_path, bundle, rows=[["outcome"], *outcomes(right=19, wrong=1)]))
    assert large(summary)[0] == ("Right answers", "95%", "Requirement unproven", "19 of 20 answers")


def test_a_recall_that_falls_short_leads_in_place_of_few_wrong_answers(tmp_path):
    header = ["label", "prediction"]
    rows = with_ids(header, [["a", "a"]] * 50 + [["a", "b"]] * 50 + [["b", "b"]] * 1900)
    old = with_ids(header, [["a", "a"]] * 70 + [["a", "b"]] * 30 + [["b", "b"]] * 1900)
    bundle = edit(CLASS_ROWS, {E + "baseline": {"name": "old", "rows": "old.csv"}})
    assert large(summarise(*judged(tmp_path, bundle, rows=rows, old=old)))[0] == (
        "Real cases caught",
        "50.0%",
        "Requirement not met",
        "50 of 100",
        "Wrong overall: 2.5% (50 of 2,000)",
        "Current system: 70.0%",
    )


@pytest.mark.parametrize("passed", [{"at_least": "10%"}, {"at_least": "90%", "class": "b"}])
def test_a_failed_recall_leads_though_an_earlier_one_passed(tmp_path, passed):
    rows = [["label", "prediction"], *[["a", "a"]] * 50, *[["a", "b"]] * 50, *[["b", "b"]] * 1900]
    gates = [{"metric": "recall"} | passed, *CLASS_ROWS["evaluations"]["e"]["gates"]]
    summary = summarise(*judged(tmp_path, edit(CLASS_ROWS, {E + "gates": gates}), rows=rows))
    assert large(summary)[0][:4] == ("Real cases caught", "50.0%", "Requirement not met", "50 of 100")


def test_of_two_requirements_on_the_answers_the_unmet_one_leads(tmp_path):
    gates = [*ROWS["evaluations"]["e"]["gates"], {"metric": "accuracy", "at_least": "99.9%"}]
    rows = [["outcome"], *outcomes(right=995, wrong=5)]
    summary = summarise(*judged(tmp_path, edit(ROWS, {E + "gates": gates}), rows=rows))
    assert large(summary)[0][:3] == ("Right answers", "99.5%", "Requirement not met")


def test_approvers_are_told_once_to_ask_about_what_went_against_earlier_records():
    release = Release(system="s", version="1.0", owner="o", purpose="p")
    setbacks = [Setback(what="withdrawal", record=digit * 64, version=f"0.{digit}") for digit in "89"]
    newest, older = history_points(FIRST_TRY.but(setbacks=setbacks), release)[:2]
    assert newest.text.endswith("0.9 was withdrawn. Before you sign this new record, ask what has been put right.")
    assert older.text == "An earlier record of version 0.8 was withdrawn."


@pytest.mark.parametrize(("allowed", "is_marked"), [("0.1%", True), ("10%", False)])
def test_a_figure_that_meets_its_limit_says_if_it_is_too_far_behind_the_current_systems(tmp_path, allowed, is_marked):
    rows = with_ids(["outcome"], outcomes(right=1970, wrong=30))
    old = with_ids(["outcome"], outcomes(right=1995, wrong=5))
    gates = [*ROWS["evaluations"]["e"]["gates"], {"metric": "accuracy", "worsens_at_most": allowed}]
    bundle = edit(ROWS, {E + "gates": gates, E + "baseline": {"name": "old", "rows": "old.csv"}})
    summary = summarise(*judged(tmp_path, bundle, rows=rows, old=old))
    assert summary.points[0].text.endswith("more than chance would explain, on how often it makes a mistake.")
    first = large(summary)[0]
    assert first[:2] == ("Wrong answers", "1.5%")
    assert ("Within its own limit, but falls short against the current system" in first) == is_marked


def test_a_macro_f1_that_falls_short_leads_in_place_of_many_right_answers(tmp_path):
    rows = [["label", "prediction"], *[["a", "a"]] * 1800, *[["b", "b"]] * 100, *[["c", "c"]] * 10, *[["c", "a"]] * 90]

    def summary(limit):
        gates = [{"metric": "macro_f1", "at_least": limit}, {"metric": "coverage", "at_least": "35%"}]
        changes = {E + "gates": gates, E + "positive_class": "none", E + "costs": ROWS["evaluations"]["e"]["costs"]}
        return summarise(*judged(tmp_path, edit(CLASS_ROWS, changes), rows=rows))

    failed = summary("90%")
    assert large(failed)[0][:3] == ("Quality", "71.9%", "Requirement not met") and "71.9%" in failed.why
    meaning, wrong = large(failed)[0][3:]
    assert meaning.endswith("not the share that is right") and wrong == "Wrong overall: 4.5% (90 of 2,000)"
    assert large(summary("50%"))[0][:2] == ("Right answers", "95.5%")


def test_where_the_whole_test_misses_a_limit_a_slice_like_the_rest_is_not_singled_out(tmp_path):
    rows = [["language", "outcome"], *outcomes("en", right=2760, wrong=240), *outcomes("de", right=900, wrong=100)]
    rows += outcomes("fr", right=140, wrong=60)
    summary = summarise(*judged(tmp_path, edit(ROWS, sliced("language")), rows=rows))
    assert [str(line).split(",")[0] for line in summary.slices_over_limit] == ["Where language is “fr”"]


def test_a_mean_error_is_not_called_quality(tmp_path):
    rows = [["label", "prediction"], *[[20, 23]] * 300]
    assert large(summarise(*judged(tmp_path, PREDICTIONS, rows=rows)))[0][:2] == ("Size of errors", "3.00 EUR")


def test_a_slice_that_beats_a_failing_whole_is_not_said_to_do_worse(tmp_path):
    rows = [["language", "outcome"], *outcomes("en", right=940, wrong=60), *outcomes("de", right=800, wrong=200)]
    summary = summarise(*judged(tmp_path, edit(ROWS, sliced("language")), rows=rows))
    assert [str(line).split(",")[0] for line in summary.slices_over_limit] == ["Where language is “de”"]
    rows = [["language", "stars"], *[["en", 3]] * 300, *[["de", 2]] * 300]
    summary = summarise(*judged(tmp_path, edit(RATINGS, sliced("language")), rows=rows))
    assert [str(line).split(",")[0] for line in summary.slices_over_limit] == ["Where language is “de”"]


def test_a_slice_that_a_later_page_calls_more_than_chance_is_not_put_down_to_chance(tmp_path):
    rows = [["language", "outcome"], *outcomes("en", right=3000, wrong=5), *outcomes("de", right=95, wrong=5)]
    page = page_of(*judged(tmp_path, edit(ROWS, sliced("language") | {E + "gates.0.at_most": "4%"}), rows=rows))
    assert "(5 of 100); the 4% limit applies only overall.<" in page and "by more than chance would explain" in page


def test_the_most_crowded_page_keeps_what_it_must_and_page_two_has_the_rest(tmp_path):
    bundle, files = crowded()
    bundle = edit(bundle, {"evaluations.agent.costs": DROP, "evaluations.agent.no_costs": "It is only advice."})
    assessment, sources = judged(tmp_path, bundle, **files)
    history = History(
        records=3,
        attempts=1,
        not_passed=1,
        rejections=0,
        earlier=[EarlierAttempt(record=ID, version="0.9", verdict="fail")],
        loosened=[EarlierGate(evaluation="agent", gate=Gate(metric="coverage", at_least=0.9), now=0.5)],
        setbacks=[
            Setback(what="withdrawal", record=ID, version="0.7", reasons=["It leaks."]),
            Setback(what="ended-acceptance", record="2" * 64, version="0.8", last_day=date(2026, 1, 2)),
        ],
    )
    assessment = with_bundle(changed(assessment, "retrieval", reading=reading(unjudged_queries=9)), history=history)
    page = page_one(assessment, sources, ROOMS[-1])
    kept = ["It leaks.", "ended on 2026-01-02", "was loosened", "1 earlier attempt", "9 queries", "only advice"]
    assert [words for words in [*kept, "not split by kind"] if words not in page] == []

    points = summarise(assessment, sources).points
    assert f"{len(points) - len(for_page_one(points, ROOMS[-1].notes))} more" in page
    whole = Parsed(page_of(assessment, sources)).text
    assert [point for point in points if str(point.text) not in whole] == []


@pytest.mark.parametrize("limit", ["2.5%", "2%", "0.5%"])
def test_no_page_says_cleared_and_a_review_does_not_talk_of_going_live(tmp_path, limit):
    assessment, sources = judged(tmp_path, edit(ANSWERS, {E + "gates.0.at_most": limit, "sign_off": ["safety"]}))
    flawed = [Reviewed(record=ID, version=flaw.replace("clear", ""), flaw=flaw) for flaw in get_args(ReviewFlaw)]
    reviews = [FIRST_TRY.but(review_of=releases) for releases in ([Reviewed(record=ID, version="1.0")], flawed)]
    for history in [*reviews, FIRST_TRY.but(needs_a_review=True)]:
        page = page_of(with_bundle(assessment, history=history.but(since_cleared=SINCE)), sources)
        words = Parsed(page.partition("<body>")[2]).text
        assert not re.findall(r"(?i).{0,40}(?:cleared|clearance|clears? (?:it|th\w+ release))", words)
        assert bool(re.search(r"(go|put it) live", words)) == history.needs_a_review


def test_real_cases_that_got_no_answer_are_told_from_those_answered_wrongly(tmp_path):
    rows = [["label", "prediction"], *[["a", "a"]] * 129, *[["a", "b"]] * 3, *[["a", ""]] * 15, *[["b", "b"]] * 250]
    gates = [{"metric": "recall", "at_least": "75%"}, {"metric": "coverage", "at_least": "80%"}]
    summary = summarise(*judged(tmp_path, edit(CLASS_ROWS, {E + "gates": gates}), rows=rows))
    assert "Of the 18 not caught, 15 got no answer." in [row.plain.note for row in summary.gates]
    assert "Real cases not caught: 18 of 147" in large(summary)[0]


def test_a_failed_record_with_only_minor_points_does_not_say_that_all_is_well(tmp_path):
    rows = with_ids(["language", "outcome"], outcomes("en", right=900, wrong=100))
    always_answers = {E + "abstention": "never", "queue": DROP, E + "gates.1": DROP}
    assessment, sources = judged(tmp_path, edit(ROWS, sliced("language") | always_answers), rows=rows)
    page = page_one(with_bundle(assessment, history=FIRST_TRY), sources, ROOMS[0])
    assert re.search(r"Nothing of weight, beyond the results above\.\s*\d minor point", page)


def test_a_system_that_passed_nothing_on_is_not_said_to_make_no_work(tmp_path):
    summary = summarise(*judged(tmp_path, RATINGS, rows=[["stars"], *[[4]] * 300]))
    assert large(summary)[2] == ("Asked people for help", "Never")
