"""Forecasts from made-up logs. The record expects about 50 requests an hour, of 6 minutes each, for 8 reviewers."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from scipy.stats import poisson
from world import ANSWERS, DROP, RATINGS, edit, logged, run, save

import releaserecord
from releaserecord.assess.queue.forecast import forecast
from releaserecord.assess.queue.staffing import QueueModel
from releaserecord.record.counted.queue import DAYS, Capacity, Load, ReviewQueue, Shift, WaitTarget
from releaserecord.stats import erlang

NOW = datetime.now(UTC).replace(microsecond=0)
HEADER = ["id", "arrived", "started", "resolved", "assignee"]
PLAN = ReviewQueue(
    owner="Desk",
    wait_target=WaitTarget(within=900.0, share=0.9),
    fallback="Email.",
    load=Load(requests_per_hour=100),
    capacity=Capacity(reviewers=8, handling_time=360.0, measured_on="Made up."),
)


def steady(per_hour, hours, minutes=6, end=NOW):
    times = [end - timedelta(hours=0.5 + n / per_hour) for n in range(int(per_hour * hours))]
    return [[f"R{time:%j%H%M%S}", time, time, time + timedelta(minutes=minutes), ""] for time in times]


@pytest.fixture
def hand_off(tmp_path, office, blank_pdfs):
    def hand_off(rows, as_of=NOW, record=office.folder / "plain"):
        save(tmp_path, {}, log=[HEADER, *rows])
        signing = ["--trust", office.trust, "--key", office.key("ci"), "--out", tmp_path / "h"]
        ran = run("handoff", record, "--log", tmp_path / "log.csv", "--as-of", as_of.isoformat(), *signing)
        assert ran.code == 0, ran
        assert run("verify", tmp_path / "h", "--trust", office.trust).code in (0, 4)
        return json.loads((tmp_path / "h/handoff.json").read_text()), (tmp_path / "h/handoff.html").read_text()

    return hand_off


@pytest.mark.parametrize("hours", [6, 200])
def test_triple_the_volume_needs_more_staff(hand_off, hours):
    content, page = hand_off(steady(150, hours))
    found = content["forecast"]
    assert (found["comparison"], found["arrivals_from"]) == ("higher", "log")
    assert found["arrivals"] == pytest.approx(150, rel=0.02)
    assert {hour["needed"] for hour in found["week"]} <= {16, 17}
    assert (
        "Arrivals are higher" in page
        and "Add reviewers to 21 shifts" in page
        and "requests an hour arrive, against at most" in page
    )
    assert f"Monday {found['advice']['monday']} to Sunday" in page and "How to agree" in page
    assert ("scaled to a week" in page) == (hours == 6)
    assert "stale" not in content["log"]


@pytest.mark.parametrize(
    ("per_hour", "hours", "comparison"),
    [(10, 200, "lower"), (50, 30, "similar"), (300, 0.5, "too-short"), (1, 1, "too-short")],
)
def test_a_quiet_or_short_log_does_not_lower_the_plan(hand_off, per_hour, hours, comparison):
    found = hand_off(steady(per_hour, hours, minutes=1))[0]["forecast"]
    assert (found["comparison"], found["arrivals_from"], found["handling_time"]) == (comparison, "record", 360)
    assert found["arrivals"] > found["recorded_arrivals"]


def test_slower_handling_the_backlog_and_stuck_requests(hand_off):
    long_ago, lately = NOW - timedelta(hours=5), NOW - timedelta(minutes=20)
    unresolved = [["Old", long_ago, long_ago, "", "<desk 4>"], ["New", long_ago, lately, "", ""]]
    content, page = hand_off(steady(50, 2, minutes=20) + unresolved)
    found = content["forecast"]
    assert (found["handling_time"], found["handling_from"], found["backlog"]) == (1200, "log", 2)
    assert page.count("<b>stuck ") == 1 and "stuck 5 h" in page
    assert "&lt;desk 4&gt;" in page


@pytest.mark.parametrize(("as_of", "since"), [(NOW, "activity"), (NOW - timedelta(days=3), "export")])
def test_a_stale_log_is_flagged(hand_off, as_of, since):
    content, page = hand_off(steady(50, 2, end=NOW - timedelta(days=3)), as_of)
    assert content["log"]["stale"]["since"] == since
    assert "Stale log" in page


def test_decisions_and_comments_are_carried(tmp_path, office, hand_off):
    record = office.copy("half", tmp_path)
    assert office.approve(record, "safety", comment="Watch <refunds>.").code == 0
    content, page = hand_off(steady(1, 1), record=record)
    assert ("safety", "Watch <refunds>.") in [(made["role"], made["comment"]) for made in content["decisions"]]
    assert "Watch &lt;refunds&gt;." in page


def test_a_record_holds_no_assignee_and_no_unused_shrinkage(tmp_path, office, blank_pdfs):
    rows = [HEADER, ["R1", "2026-03-20 11:55", "", "", "desk-four"]]
    log = logged(columns={"assignee": "assignee"}, where={"assignee": "desk-four"})
    releaserecord.build(save(tmp_path, edit(ANSWERS, log), log=rows), office.key("ci"), tmp_path / "r")
    stored = (tmp_path / "r/record.json").read_text()
    assert "desk-four" not in stored and "shrinkage" not in stored


@pytest.mark.parametrize(("shrinkage", "code"), [(DROP, 0), ("5%", 0), ("50%", 4), ("100%", 3), ("-5%", 3)])
def test_shrinkage_counts_in_the_verdict(tmp_path, shrinkage, code):
    changes = {} if shrinkage is DROP else {"queue.capacity.shrinkage": shrinkage}
    assert run("check", save(tmp_path, edit(ANSWERS, changes))).code == code


def test_shrinkage_raises_the_staff_needed_alike_in_record_and_handoff():
    plan = PLAN.but(capacity=PLAN.capacity.but(shrinkage=0.3))
    assert QueueModel(PLAN).reviewers_needed(50) == forecast(PLAN, 50, 50, None, NOW).advice.needed == 6
    assert QueueModel(plan).reviewers_needed(50) == forecast(plan, 50, 50, None, NOW).advice.rota.peak == 9


@pytest.mark.parametrize("load", [0.2, 5, 37.5])
def test_needed_is_the_fewest_by_scipys_poisson(load):
    def within(staff):
        busy = poisson.pmf(staff, load) * staff / (staff - load)
        return 1 - busy / (busy + poisson.cdf(staff - 1, load)) * poisson.pmf(0, (staff - load) * 60 / 360)

    fewest = next(staff for staff in range(int(load) + 1, 99) if within(staff) >= 0.9)
    assert erlang.reviewers_needed(load, 360, 60, 0.9) == fewest


@pytest.mark.parametrize(("clock", "hours", "waits"), [("wall", 1, False), ("wall", 24, True), ("staffed", 1, True)])
def test_work_at_night_needs_night_staff_only_if_it_cannot_wait(clock, hours, waits):
    shift = Shift(days=list(DAYS), start="08:00", end="18:00", reviewers=3)
    target = WaitTarget(within=hours * 3600.0, share=0.9, clock=clock)
    week = forecast(PLAN.but(wait_target=target, capacity=PLAN.capacity.but(shifts=[shift])), 8, 8, None, NOW).week
    assert (week[2].needed == 0) == waits
    assert (week[8].needed > week[2].needed) == waits


def test_a_mean_leads_where_a_rate_would(tmp_path, office, hand_off):
    scores = [["id", "stars"], *([number, 3 + number % 3] for number in range(60))]
    bundle = save(tmp_path, edit(RATINGS, {"queue": ANSWERS["queue"]}), rows=scores)
    record = releaserecord.build(bundle, office.key("ci"), tmp_path / "r").folder
    assert re.search(r"In the test, [^<]*4[^<]*, from 60 ", hand_off(steady(1, 1), record=record)[1])
