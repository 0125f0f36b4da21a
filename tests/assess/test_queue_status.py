"""Whether a queue can take its load, from typed staffing and from the summary of a log."""

import pytest
from scipy.stats import beta
from world import ANSWERS, CLASSES, DROP, NO_REVIEW, UNSLICED, E, counts, edit

from releaserecord import check


def shifts(*given, **more):
    listed = [dict(zip(("days", "from", "to", "reviewers"), shift, strict=True)) for shift in given]
    return {"queue.capacity.reviewers": DROP, "queue.capacity.shifts": listed, **more}


def queue(changes):
    return check(edit(ANSWERS, changes)).queue


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "pass"),
        ({"queue.capacity.reviewers": 7}, "unproven"),
        ({"queue.capacity.reviewers": 6}, "fail"),
        ({"queue.capacity.reviewers": 0}, "fail"),
        ({"queue.unresolved": 100_000}, "unproven"),
        ({"queue": NO_REVIEW}, "pass"),
        (shifts(("mon-sun", "09:00", "17:00", 24)), "fail"),
        (shifts(("mon-sun", "06:00", "22:00", 8), ("mon-sun", "22:00", "06:00", 8)), "pass"),
        ({"queue.load.by_hour": [1] * 12 + [3] * 12}, "fail"),
    ],
)
def test_status(changes, status):
    assessment = check(edit(ANSWERS, changes))
    assert (assessment.queue.status, assessment.verdict) == (status, status)


@pytest.mark.parametrize("changes", [{}, {"queue.unresolved": 9000}, {"queue.load.by_hour": [1] * 12 + [2] * 12}])
def test_reviewers_needed_is_the_fewest_that_pass(changes):
    needed = queue(changes).reviewers_needed
    assert [queue(changes | {"queue.capacity.reviewers": n}).status == "pass" for n in (needed - 1, needed)] == [
        False,
        True,
    ]


def test_the_traffic_at_which_the_target_breaks():
    breaks = queue({}).model.breaks_at_requests_per_hour
    assert queue({"queue.load.requests_per_hour": breaks}).share_within_target == pytest.approx(0.9)
    assert queue({"queue.capacity.reviewers": 5}).model.backlog_growth_per_hour == pytest.approx(10)


def test_more_staff_cannot_cover_hours_with_no_shift_unless_the_clock_stops():
    office_hours = shifts(
        ("mon-fri", "09:00", "17:00", 12), **{"queue.load.requests_per_hour": 5, "queue.wait_target.within": "4h"}
    )
    found = queue(office_hours)
    assert (found.status, found.reviewers_needed, found.model.worst_hours[0]) == ("fail", None, 4 * 24 + 17)
    assert queue(office_hours | {"queue.wait_target.clock": "staffed"}).status == "pass"


def test_load_sums_the_evaluations_and_the_classes_sent_to_people():
    both = {"evaluations.c": edit(CLASSES, {E + "sent_to_people": ["a"]})["evaluations"]["e"]}
    assert queue(both).escalations_per_hour == pytest.approx(60 + 10 + 19.4)
    assert queue(both | {"queue.load.evaluations": ["c"]}).escalations_per_hour == pytest.approx(29.4)


def test_the_evaluations_that_feed_a_queue_share_its_five_percent():
    never = edit(UNSLICED, {E + "abstention": "never", E + "counts": counts(1000, 1000, 4)})
    others = {"evaluations.same": ANSWERS["evaluations"]["e"], "evaluations.silent": never["evaluations"]["e"]}
    alone, together = (queue(changes).model.escalations_at_bound for changes in ({}, others))
    assert alone == pytest.approx(100 * beta.ppf(0.95, 601, 400))
    assert together == pytest.approx(2 * 100 * beta.ppf(0.975, 601, 400))


def test_one_error_of_a_system_that_never_abstains_is_load():
    block = counts(1000, 999, 4) | {"coverage": {"eligible": 1000, "answered": 999, "errored": 1}}
    found = check(edit(UNSLICED, {E + "abstention": "never", E + "counts": block})).queue
    assert found.model.escalations_at_bound == pytest.approx(100 * beta.ppf(0.95, 2, 999))


def test_reviewers_who_keep_up_may_still_miss_the_target():
    found = queue({"queue.capacity.reviewers": 7, "queue.load.requests_per_hour": 112})
    assert (found.status, found.reason, found.model.method) == ("fail", "misses-target", "erlang_c")
    assert found.model.utilisation == pytest.approx(112 * 0.6 / 70)


def test_shifts_may_overlap_and_end_at_a_morning_hour_with_no_leading_zero():
    assert queue(shifts(("mon-sun", "22:00", "6:00", 8), ("mon-sun", "06:00", "02:00", 8))).status == "pass"
