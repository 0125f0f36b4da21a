"""Each doubt makes the gates that it concerns at best unproven, and leaves honest evidence alone."""

from collections import Counter
from pathlib import Path

import pytest
from counted import DATASET, QUEUE, class_counts, of_answers, of_classes
from scipy.stats import fisher_exact
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.assess.doubts import doubts_of
from releaserecord.record.counted.queue import ReviewQueue
from releaserecord.record.documents.history import History, Retry
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.doubts import EXPLANATIONS, unused_sample_text
from releaserecord.report.words.summary import summarise

GOOD = counts(1000, 900, 4)
GATES = [
    {"metric": "selective_risk", "at_most": 0.025},
    {"metric": "coverage", "at_least": 0.35},
    {"metric": "wrong", "at_most": 4},
    {"metric": "cost_per_request", "at_most": 6},
]
THRESHOLD = {"signal": "confidence", "threshold": 0.5, "chosen_on": "autumn"}
READ = {"requests": 1000}
WAITS = [{"seconds": 10}, {"seconds": 20}]
LOG = {
    "as_of": "2026-03-02T12:00:00Z",
    "since": "2026-03-01T12:00:00Z",
    "target": QUEUE["wait_target"],
    "requests": 100,
    "unresolved": 2,
    "matured": 100,
    "met": 98,
    "wait": WAITS,
    "resolution": WAITS,
    "handled": 98,
    "handling": [300],
    "layout": {},
}


def reasons(counted):
    """Each gate's reason. Every gate here would pass but for a doubt."""
    gates = assess(counted).gates
    assert [gate.status for gate in gates] == ["unproven" if gate.reason else "pass" for gate in gates]
    return [gate.reason for gate in gates]


def read(queue=None, **reading):
    return of_answers(queue, counts=GOOD, gates=GATES, reading=READ | reading)


@pytest.mark.parametrize(
    ("limit", "status", "reason"), [(0.005, "unproven", Reason.MAY_BE_PART), (0.001, "fail", None)]
)
def test_a_doubt_comes_first_and_leaves_a_failure(limit, status, reason):
    reading = READ | {"extent": "unknown"}
    counted = of_answers(counts=GOOD, gates=[{"metric": "selective_risk", "at_most": limit}], reading=reading)
    (gate,) = assess(counted).gates
    assert (gate.status, gate.reason) == (status, reason)


@pytest.mark.parametrize(
    ("extent", "size", "reason"),
    [
        ("part", None, Reason.PART_OF_SET),
        ("unknown", None, Reason.MAY_BE_PART),
        ("part", 1000, None),
        ("whole", None, None),
    ],
)
def test_a_run_must_be_whole_or_of_the_size_that_was_meant(extent, size, reason):
    counted = of_answers(counts=GOOD, reading=READ | {"extent": extent}, dataset=DATASET | {"size": size})
    assert reasons(counted) == [reason, reason]


PAIRED = {"requests": 1000, "fixed": 0, "broken": 0, "newly_escalated": 0, "newly_answered": 0}


@pytest.mark.parametrize(
    ("baseline", "keys", "reason"),
    [
        ({"reading": READ}, {"abstention": THRESHOLD}, Reason.BORROWED_THRESHOLD),
        ({"paired": PAIRED}, {"abstention": THRESHOLD}, Reason.BORROWED_THRESHOLD),
        ({"reading": READ, "abstention": THRESHOLD}, {"abstention": THRESHOLD}, None),
        ({}, {"abstention": THRESHOLD}, None),
        ({"reading": READ}, {"cutoff": {"at_least": 0.5, "chosen_on": "autumn"}}, Reason.BORROWED_CUTOFF),
        ({"reading": READ}, {}, None),
        ({"same_test": False, "sampling": "curated"}, {}, Reason.OTHER_TEST),
        ({"same_test": False, "sampling": "random"}, {"dataset": DATASET | {"sampling": "curated"}}, Reason.OTHER_TEST),
        ({"same_test": False, "sampling": "random"}, {}, None),
        ({"same_test": True, "sampling": "curated"}, {}, None),
    ],
)
def test_an_unfair_comparison_concerns_only_the_gates_against_the_baseline(baseline, keys, reason):
    gates = [{"metric": "selective_risk", "worsens_at_most": 0.05}, GATES[0]]
    counted = of_answers(counts=GOOD, gates=gates, baseline={"name": "v1", "counts": GOOD} | baseline, **keys)
    assert reasons(counted) == [reason, None]


RECALL = [{"metric": "recall", "at_least": 0.6}]


def test_always_yes_does_not_pass_on_recall():
    assert reasons(of_classes(Counter({("a", "a"): 100, ("b", "a"): 900}), RECALL)) == [Reason.GUESSING]
    assert reasons(of_classes(Counter({("a", "a"): 100, ("b", "a"): 800, ("b", "b"): 100}), RECALL)) == [None]


def test_a_small_test_of_a_classifier_keeps_its_advice_on_size():
    cells = Counter({("a", "a"): 2, ("a", "b"): 1, ("b", "a"): 1, ("b", "b"): 6})
    (gate,) = assess(of_classes(cells, RECALL)).gates
    assert (gate.status, gate.reason) == ("unproven", None) and gate.fresh_test


@pytest.mark.parametrize("caught", range(8, 20))
def test_beating_guessing_is_fishers_test(caught):
    cells = Counter({("a", "a"): caught, ("a", "b"): 20 - caught, ("b", "a"): 40, ("b", "b"): 60})
    p = fisher_exact([[caught, 20 - caught], [40, 60]], alternative="greater").pvalue
    assert bool(doubts_of(of_classes(cells), "e")) == (p > 0.05)


def test_an_escalation_is_an_alarm_only_if_a_queue_takes_it():
    counted = of_classes(Counter({("a", ""): 100, ("b", "b"): 900}))
    assert [doubt.reason for doubt in doubts_of(counted, "e")] == [Reason.GUESSING]
    assert doubts_of(counted.but(queue=ReviewQueue.model_validate(QUEUE)), "e") == []


def test_repeats_of_a_few_cases_do_not_beat_guessing():
    counted = of_classes(Counter({("a", "a"): 100, ("b", "b"): 100}))
    assert doubts_of(counted, "e") == []
    keys = counted.evaluations["e"].to_json()
    squares = {"recall": [5000, 5000], "false_positive_rate": [5000, 5000]}
    keys["counts"]["groups"] = {"count": 4, "squares": {}, "classes": {"a": squares}}
    assert [doubt.reason for doubt in doubts_of(of_answers(**keys), "e")] == [Reason.GUESSING]


def test_a_short_log_supplies_no_handling_time():
    queue = QUEUE | {"observed": LOG | {"handled": 29, "handling": [400]}}
    typed = assess(read(queue)).queue
    assert (typed.status, typed.model.handling_time) == ("pass", 360)
    stored = assess(read(queue | {"capacity": {"reviewers": 8, "measured_on": "Made up."}})).queue
    assert (stored.status, stored.reason, stored.model.handling_time) == ("unproven", Reason.LOG_TOO_SHORT, 400)


@pytest.mark.parametrize(
    ("answered", "sampling", "reason"),
    [(500, "random", Reason.LOAD_LEAVES_OUT_BUSIER), (900, "random", None), (500, "curated", None)],
)
def test_the_load_may_not_leave_out_a_busier_sample_of_traffic(answered, sampling, reason):
    counted = read(QUEUE | {"load": {"requests_per_hour": 100, "evaluations": ["e"]}})
    other = of_answers(counts=counts(1000, answered, 0), dataset=DATASET | {"sampling": sampling}).evaluations["e"]
    assert assess(counted.but(evaluations=counted.evaluations | {"other": other})).queue.reason is reason


def test_trying_again_concerns_every_gate_but_an_old_sweep_only_the_verdict():
    history = History(records=1, attempts=1, not_passed=1, rejections=0)
    retry = Retry(evaluation="e", record="0" * 64, version="1", earlier_evaluation="e", changes=["fewer-errors"])
    assert reasons(read().but(history=history.but(retried=[retry]))) == [Reason.RETRIED] * 4
    swept = read().but(history=history.but(swept=["e"]))
    assert (reasons(swept), assess(swept).verdict) == ([None] * 4, "unproven")


def sampled(known_errors, bands=()):
    """400 of 5,000 answers were drawn, and 4 of those are wrong."""
    block = counts(5000, 5000, 4 + known_errors, unlabelled=4600 - known_errors) | {"sample": counts(400, 400, 4)}
    return of_answers(counts=block, reading={"requests": 5000, "score_bands": bands})


@pytest.mark.parametrize("known_errors", [0, 20, 150, 170, 180, 190, 200, 400])
def test_a_sample_with_fewer_errors_than_chance_allows_is_not_used(known_errors):
    p = fisher_exact([[known_errors, 4600 - known_errors], [4, 396]], alternative="greater").pvalue
    assert (assess(sampled(known_errors)).evaluations["e"].sample_stands_for == "nothing") == (p < 0.001)


def test_a_sample_must_be_even_across_scores():
    assert assess(sampled(0, [(2500, 190), (2500, 210)])).verdict == "pass"
    uneven = assess(sampled(0, [(2500, 100), (2500, 300)]))
    assert uneven.verdict == "unproven"
    assert "too uneven across predictions, kinds of request or scores" in summarise(uneven, []).doubts[0]


def test_the_words_for_an_unused_sample_give_its_numbers():
    assert "4 of 400 answers, against at least 400 of 4,600" in unused_sample_text(sampled(400).evaluations["e"])
    assert unused_sample_text(sampled(20).evaluations["e"]) is None


def test_a_doubt_is_explained_once_for_all_its_gates():
    counted = read(extent="part", set_size=4000)
    summary = summarise(assess(counted), [])
    (alert,) = summary.doubts
    assert "1,000 of the set's 4,000" in alert and "`dataset.size`" in alert


def test_the_manual_lists_every_doubt():
    page = (Path(__file__).parents[2] / "docs/unproven.md").read_text()
    assert [reason for reason in EXPLANATIONS if f"`{reason}`" not in page] == []


@pytest.mark.parametrize(("caught", "reason"), [(62, Reason.GUESSING), (63, None)])
def test_beside_a_queue_the_alarms_of_groups_must_still_beat_guessing(caught, reason):
    assert (fisher_exact([[caught, 100 - caught], [50, 50]], alternative="greater").pvalue > 0.05) == bool(reason)
    cells = Counter({("a", "a"): 2 * caught, ("a", "b"): 200 - 2 * caught, ("b", "a"): 150, ("b", "b"): 150})
    groups = {"count": 200, "squares": {}, "classes": {"a": {"recall": [400] * 2, "false_positive_rate": [900] * 2}}}
    block = class_counts(cells) | {"groups": groups}
    assert reasons(of_classes(cells, [{"metric": "recall", "at_least": 0.3}], counts=block, queue=QUEUE)) == [reason]


@pytest.mark.parametrize(
    ("matured", "met", "reason"),
    [(100, 90, None), (100, 89, Reason.LOG_MISSES_TARGET), (1, 0, Reason.LOG_MISSES_TARGET), (0, 0, None)],
)
def test_a_queue_whose_own_log_misses_the_target_is_unproven(matured, met, reason):
    queue = assess(read(QUEUE | {"observed": LOG | {"matured": matured, "met": met}})).queue
    assert (queue.status, queue.reason, queue.observed.met) == ("unproven" if reason else "pass", reason, met)
