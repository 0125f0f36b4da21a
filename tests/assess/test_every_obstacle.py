"""A gate and the queue give all that stands in their way at once, and each thing is told once."""

from collections import Counter

import pytest
from counted import DATASET, QUEUE, of_answers, of_classes
from world import counts

from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.assess.recompute import _as_given
from releaserecord.record.figures.assessment import Standing
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.terminal.markdown import markdown
from releaserecord.report.words.summary import summarise

CUT_SHORT = {"requests": 1000, "extent": "part", "set_size": 2000}


def cut_short(*limits, **keys):
    gates = [{"metric": "selective_risk", "at_most": limit} for limit in limits]
    return assess(of_answers(counts=counts(1000, 900, 18), gates=gates, reading=CUT_SHORT, **keys), EVERYTHING)


def test_a_doubt_is_told_beside_a_pass_a_wide_bound_and_a_failure():
    clear, wide, failed = cut_short(0.05, 0.025, 0.01).gates
    assert (clear.status, clear.reason, clear.reasons) == ("unproven", "part-of-set", ["part-of-set"])
    assert (wide.status, wide.reason, wide.reasons) == ("unproven", "part-of-set", ["part-of-set", "bound-too-wide"])
    assert (failed.status, failed.reason, failed.reasons) == ("fail", None, ["misses-limit", "part-of-set"])
    assert (clear.fresh_test, wide.fresh_test > 900) == (None, True)


def test_a_wide_bound_alone_is_no_reason_for_programs_that_read_only_the_first():
    gates = [{"metric": "selective_risk", "at_most": limit} for limit in (0.025, 0.05)]
    wide, passed = assess(of_answers(counts=counts(1000, 900, 18), gates=gates)).to_json()["gates"]
    assert (wide["reasons"], "reason" in wide, "reasons" in passed) == (["bound-too-wide"], False, False)


def test_a_failed_gate_is_not_told_what_a_better_system_would_end():
    cells = Counter({("a", "a"): 50, ("a", "b"): 50, ("b", "a"): 450, ("b", "b"): 450})
    gates = [{"metric": "recall", "at_least": limit} for limit in (0.9, 0.45)]
    failed, wide = assess(of_classes(cells, gates)).gates
    assert (failed.reasons, wide.reasons) == (["misses-limit"], ["bound-too-wide", "guessing"])


def test_each_doubt_and_each_step_is_told_once():
    assessment = cut_short(0.05, 0.04, 0.025, 0.024, 0.01)
    step, text = summarise(assessment, []).next_step, markdown(assessment, [])
    assert [step.count(action) for action in ("improve the system", "run the whole test set", "larger")] == [1, 1, 0]
    unproven = cut_short(0.05, 0.04, 0.025, 0.024)
    size = f"new cases (about {unproven.gates[3].fresh_test:,} labelled answers)"
    assert summarise(unproven, []).next_step.count(size) == 1
    assert text.count("The run covers only") == 1
    assert "only a part of the data set" not in text.lower()
    assert "and 2 more" in text


def test_the_queue_gives_every_obstacle():
    queue = QUEUE | {"unresolved": 100_000, "load": {"requests_per_hour": 650}}
    assessment = assess(of_answers(queue, counts=counts(1000, 900, 4)))
    assert assessment.queue.reasons == [Reason.MISSES_TARGET_AT_BOUND, Reason.BACKLOG]
    assert "add reviewers or hours. They must also clear the requests" in summarise(assessment, []).next_step


NEW, OLD = Reason.RETRIED, Reason.PART_OF_SET


@pytest.mark.parametrize(
    ("given", "status", "found", "is_kept"),
    [
        ("pass", "unproven", [NEW], True),
        ("pass", "unproven", [NEW, OLD], False),
        ("pass", "unproven", [NEW, Reason.BOUND_TOO_WIDE], False),
        ("pass", "fail", [NEW, OLD], False),
        ("unproven", "fail", [NEW, OLD], True),
        ("unproven", "fail", [Reason.MISSES_LIMIT, NEW], False),
    ],
)
def test_an_older_status_is_kept_only_if_newer_rules_alone_lower_it(given, status, found, is_kept):
    kept = _as_given({"status": given}, Standing(status=status).with_reasons(found), frozenset({NEW}))
    assert kept == (Standing(status=given) if is_kept else None)


def test_a_gate_that_fails_on_a_judges_word_is_told_that_people_must_check_too():
    assessment = assess(of_answers(dataset=DATASET | {"judge": "a made-up model"}, counts=counts(1000, 900, 90)))
    assert assessment.gates[0].reasons == [Reason.MISSES_LIMIT, Reason.JUDGE_UNCHECKED]
    assert "test it again. They must also have people check a random sample" in summarise(assessment, []).next_step
