"""Who takes what the system does not: nobody, another system, or people whose capacity is unmeasured."""

import json
import re
from html import unescape

import pytest
from world import (
    ANSWERS,
    CLASSES,
    DROP,
    NO_REVIEW,
    ROWS,
    THRESHOLD,
    E,
    assessed,
    edit,
    figures,
    logged,
    refused,
    run,
    save,
    scored_rows,
)

import releaserecord

SYSTEM = {"route": "system", "system": "The old rules engine", "owner": "Support desk", "fallback": "An apology."}
UNMEASURED = edit(ANSWERS, {"queue.capacity": "unmeasured", "queue.load": DROP})
SILENT = {E + "gates.0": {"metric": "silent_miss_rate", "at_most": "20%"}}


def log(late=0):
    """Forty reviews, of which the late ones are another team's, and one open request."""
    rows = [["id", "team", "arrived", "started", "resolved", "action", "action_state"]]
    for n in range(40):
        day, team, start = f"2026-03-{n % 9 + 10} 09:", "b" if n < late else "a", 40 if n < late else 5
        rows.append([n, team, f"{day}00", f"{day}{start:02}", f"{day}50", "", ""])
    return [*rows, ["R-40", "a", "2026-03-20 11:55", "", "", "refund", "attempted"]]


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


@pytest.fixture
def build(tmp_path, blank_pdfs):
    """Builds and verifies a record, and gives its words with those of the terminal."""
    run("keygen", tmp_path / "ci", "--name", "Release pipeline", "--no-passphrase")

    def build(bundle, **files):
        path = save(tmp_path, bundle, **files)
        built = run("build", path, "--key", tmp_path / "ci.pem", "--out", tmp_path / "record")
        verified = run("verify", tmp_path / "record", "--trust", tmp_path / "ci.crt", "--evidence", path)
        assert verified.code == built.code and built.code in (0, 4), built.err + verified.err
        shown = [run("check", path, "--format", form, "--verbose").out for form in ("text", "markdown")]
        return [" ".join(text.split()) for text in (words(tmp_path / "record/record.html"), *shown)]

    return build


def words(page):
    return " ".join(unescape(re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", page.read_text(), flags=re.S)).split())


def hand_off(folder, *options):
    keys = ("--trust", folder / "ci.crt", "--key", folder / "ci.pem")
    return run("handoff", folder / "record", *keys, "--out", folder / "handoff", *options)


@pytest.mark.parametrize("bundle", [ANSWERS, CLASSES])
def test_another_system_is_judged_as_nobody_is(tmp_path, bundle):
    system, nobody = (figures(assessed(tmp_path, bundle | {"queue": queue})) for queue in (SYSTEM, NO_REVIEW))
    assert system == edit(nobody, {"queue.route": "system"})
    assert system["verdict"] == "pass"


def test_only_people_catch_what_a_silent_miss_rate_leaves_out(tmp_path):
    assert [each.code for each in refused(tmp_path, edit(CLASSES, SILENT | {"queue": SYSTEM}))] == ["no-error-gate"]
    assert assessed(tmp_path, edit(CLASSES, SILENT | {"queue": UNMEASURED["queue"]})).gates[0].status == "pass"


@pytest.mark.parametrize("name", [" (The old rules engine)", ""])
def test_another_system_is_named_as_untested(tmp_path, build, name):
    for text in build(edit(ANSWERS, {"queue": SYSTEM} | ({} if name else {"queue.system": DROP}))):
        assert f"goes to another system{name}, which is untested here" in text
        assert not re.search(r"(?i)nobody handles|unresolved|went to people", text)
    refusal = hand_off(tmp_path)
    assert refusal.code == 3 and "no review queue" in refusal.err and "nobody" not in refusal.err


@pytest.mark.parametrize("queue", [NO_REVIEW, SYSTEM])
def test_a_class_that_people_handle_is_not_said_to_be_left(tmp_path, build, queue):
    bundle = edit(CLASSES, {"queue": queue, E + "sent_to_people": ["a"]})
    assert assessed(tmp_path, bundle).queue.unresolved == 100
    page, *terminal = build(bundle)
    assert (
        "194 of 1,000" in page
        and "the other 10.0% (100 of 1,000)" in page
        and "does not show that they keep up" in page
    )
    for text in terminal:
        assert "19.4% of requests went to people (194 of 1,000): those that it marked “a”." in text
        assert "10.0% of requests got no answer (100 of 1,000)." in text and "No queue is described" in text


@pytest.mark.parametrize(
    ("queue", "key"),
    [
        (NO_REVIEW | {"system": "Rules"}, "system"),
        (edit(SYSTEM, {"owner": DROP}), "owner"),
        (edit(SYSTEM, {"fallback": DROP}), "fallback"),
        *((edit(UNMEASURED["queue"], {key: DROP}), key) for key in ("owner", "wait_target", "unresolved", "fallback")),
        (UNMEASURED["queue"] | {"load": {"requests_per_hour": 0}}, "requests_per_hour"),
        (ANSWERS["queue"] | {"capacity": "some"}, "capacity"),
        (edit(ANSWERS["queue"], {"load": DROP}), "load"),
    ],
)
def test_what_is_still_required(tmp_path, queue, key):
    assert [problem.place[-1] for problem in refused(tmp_path, ANSWERS | {"queue": queue})] == [key]


def test_unmeasured_capacity_is_unproven_and_says_how_to_go_on(tmp_path, build):
    assessment = assessed(tmp_path, edit(UNMEASURED, {"queue.capacity": "Unmeasured"}))
    queue = assessment.queue
    assert (assessment.verdict, queue.obstacles, queue.unresolved) == ("unproven", ["capacity-unmeasured"], 12)
    assert (queue.model, queue.escalations_per_hour, queue.share_within_target) == (None, None, None)
    assert figures(releaserecord.check(assessment.bundle.to_json())) == figures(assessment)
    for text in build(UNMEASURED):
        assert "600 of 1,000" in text and "Requests already waiting: 12" in text
        assert "The queue's owner (Support desk) must state the staff" in text
        assert not re.search(r"(?i)nobody handles|a forecast from|requests a day", text)


def test_a_load_is_used_though_capacity_is_unmeasured(tmp_path, build):
    bundle = edit(UNMEASURED, {"queue.load": {"requests_per_hour": 100}})
    assert assessed(tmp_path, bundle).queue.escalations_per_hour == pytest.approx(60)
    assert all("about 1,440 of 2,400 requests a day" in text for text in build(bundle))


@pytest.mark.parametrize(
    ("late", "keys", "others"),
    [(0, {}, set()), (10, {}, {"log-misses-target"}), (10, {"where": {"team": "a"}}, {"only-bad-left-out"})],
)
def test_a_log_is_judged_though_capacity_is_unmeasured(tmp_path, build, late, keys, others):
    bundle = edit(UNMEASURED, logged(**keys))
    queue = assessed(tmp_path, bundle, log=log(late)).queue
    assert (queue.status, set(queue.obstacles), queue.unresolved) == ("unproven", {"capacity-unmeasured", *others}, 1)
    assert "Measured: the queue's own log" in build(bundle)[0]


def test_a_staffed_clock_needs_shifts_only_to_read_a_log(tmp_path):
    bundle = edit(UNMEASURED, {"queue.wait_target.clock": "staffed"})
    assert assessed(tmp_path, bundle).verdict == "unproven"
    (problem,) = refused(tmp_path, edit(bundle, logged()), log=log())
    assert "`clock: staffed`" in problem.message and "`capacity: unmeasured`" in problem.message


@pytest.mark.parametrize("has_log", [False, True])
def test_a_handoff_lists_the_work_and_plans_no_staff(tmp_path, build, has_log):
    build(UNMEASURED, log=log())
    options = ("--log", tmp_path / "log.csv", "--as-of", "2026-03-20 12:00") if has_log else ()
    said = hand_off(tmp_path, *options)
    assert (
        "no plan for its staff" in said.out
        and ("Its open requests may have changed" in " ".join(said.out.split())) == has_log
    )
    page = words(tmp_path / "handoff/handoff.html")
    assert "There is no plan for next week" in page and "Staff for next week" not in page
    assert ("R-40" in page) == has_log
    assert "forecast" not in json.loads((tmp_path / "handoff/handoff.json").read_text())
    assert run("verify", tmp_path / "handoff", "--trust", tmp_path / "ci.crt").code == 4


@pytest.mark.parametrize("changes", [{}, logged()])
def test_a_threshold_is_chosen_with_no_count_of_reviewers(tmp_path, changes):
    files = {"rows": scored_rows(100), "dev": scored_rows(3000, seed=2, prefix="d"), "log": log()}
    path = save(tmp_path, edit(ROWS, THRESHOLD | {"queue": UNMEASURED["queue"]} | changes), **files)
    chosen = run("threshold", path, "--rows", tmp_path / "dev.csv", "--risk", "5%", "--format", "json").json
    assert chosen["threshold"] > 0 and chosen["reviewers_needed"] is None
    assert run("threshold", path, "--rows", tmp_path / "dev.csv").code in (0, 4)
