"""`--as-of`, an auditor's copy, and whether a release was cleared for all the time that it was live."""

import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from test_events import APPROVERS, site  # noqa: F401
from world import run

import releaserecord
from releaserecord.archive import past
from releaserecord.report.pages.register.spans import gaps_in
from releaserecord.workflows import register

ROOT = Path(__file__).parents[1]
START = datetime.now(UTC).date() + timedelta(days=1)
TIGHTER = "standards: {assistant: {answers: [{metric: selective_risk, at_most: 0.1%}]}}\n"


def day(number):
    return str(START + timedelta(days=number))


@pytest.fixture
def world(site, clock):  # noqa: F811
    """Day 0: built. 1: archived, unsigned. 2: signed, until day 6. 3: deployed. Today is day 20."""

    def on(number):
        clock(f"{day(number)} 12:00")

    site.on = on
    on(0)
    site.record = site.build("1")
    site.unsigned = shutil.copytree(site.record, site.folder / "unsigned")
    on(1)
    site.add(site.record)
    on(2)
    options = ["--role", "safety", "--key", site.office.key("safety"), "--decision", "approve", "--until", day(6)]
    assert run("approve", site.record, "--trust", site.trust, *options).code == 0
    on(3)
    assert site.event(site.record, "deployed").code == 0
    on(20)
    return site


def listed(world, number, *more):
    return run("archive", "list", "--trust", world.trust, "--as-of", day(number), "--format", "json", *more).json


def verified(world, number, *more, path=None):
    return world.verify(path or world.record, "--as-of", day(number), "--format", "json", *more)


def renew(world):
    assert run("archive", "renew", "--trust", world.trust, "--key", world.office.key("ci")).code == 0


def spans(world, **more):
    found = register.read(None, world.trust, **more).records[0].spans
    return [[(one.start[:10], one.clearance and one.clearance.status) for one in span.stretches] for span in found]


@pytest.mark.parametrize(
    ("number", "status", "live"), [(2, "awaiting", False), (6, "cleared", True), (7, "expired", True)]
)
def test_every_copy_gives_the_answer_of_the_list(world, number, status, live):
    [row] = listed(world, number)
    assert (row["status"], row["live"], row["as_of"]) == (status, live, day(number))
    for path in (world.record, world.unsigned / "record.pdf"):
        ran = verified(world, number, path=path)
        assert (ran.json["clearance"]["status"], ran.json["live"]) == (status, live)
        assert (ran.code, ran.json["rules_from_entry"]) == (0 if row["cleared"] else 4, row["rules_from_entry"])


def test_a_record_that_was_not_yet_archived_is_not_cleared(world):
    ran = world.verify(world.record, "--as-of", day(0))
    assert (ran.code, "not yet archived" in ran.out, "not live" in ran.out, listed(world, 0)) == (4, True, True, [])


def test_the_rules_are_those_of_the_newest_issuers_entry_by_then(world):
    record_id = verified(world, 4).json["id"]
    world.on(4)
    other = world.build("2", "router")
    world.write_trust(f"archive: archive\n{TIGHTER}")
    assert world.event(other, "withdrawn", key="safety").code == 0
    world.on(5)
    renew(world)
    world.on(20)
    world.write_trust(f"archive: archive\nwithdrawn: [{record_id}]\n", APPROVERS.replace("}", ", legal: [ci.crt]}"))
    assert releaserecord.verify(world.record, world.trust, as_of=date.fromisoformat(day(4))).cleared
    assert "in entry 3, " in world.verify(world.record, "--as-of", day(4)).out
    assert "`standards`" in verified(world, 5).json["clearance"]["reason"]
    assert [listed(world, number)[0]["status"] for number in (4, 5)] == ["cleared", "not-cleared"]
    assert spans(world) == [[(day(3), "cleared"), (day(5), "not-cleared")]]
    assert [bool(one.standards) for one in register.read(None, world.trust).records[0].spans[0].stretches] == [0, 1]


def test_no_later_entry_changes_an_earlier_day(world):
    before = verified(world, 4).json, listed(world, 4)
    assert world.event(world.record, "withdrawn").code == 0
    assert world.event(world.cleared("2"), "deployed").code == 0
    assert (verified(world, 4).json, listed(world, 4)) == before


def test_the_readers_trust_file_says_whose_signature_counts(world):
    shutil.copy(world.office.folder / "stranger.crt", world.folder / "safety.crt")
    assert [verified(world, 4, path=path).code for path in (world.record, world.unsigned)] == [5, 5]
    assert listed(world, 4)[0]["status"] == "unverified"


def test_an_altered_copy_of_the_trust_file_gives_no_rules(world):
    (world.folder / "archive/entries/000003/trust/trust.yaml").write_text("issuers: [ci.crt]\n")
    ran = verified(world, 4)
    assert (ran.code, "`trust/trust.yaml` was altered" in ran.json["reason"]) == (5, True)
    assert spans(world) == [[(day(3), None)]]


@pytest.mark.parametrize(
    ("given", "more", "cause"),
    [
        (day(20), [], "is today"),
        (day(21), [], "in the future"),
        ("03/04/2027", [], "year first"),
        ("", [], "year first"),
        (f"{day(4)} 00:00", [], "time of day"),
        (day(4), ["--no-archive"], "`--no-archive`"),
        (day(4), ["--archive", "nowhere"], "no archive at nowhere"),
    ],
    ids=["today", "future", "ambiguous", "blank", "time", "no archive", "missing"],
)
def test_what_cannot_be_answered_is_refused_by_its_cause(office, tmp_path, clock, given, more, cause):
    clock(f"{day(20)} 12:00")
    ran = run("verify", office.folder / "plain", "--trust", office.issuers, "--as-of", given, *more)
    assert (ran.code, cause in ran.err) == (3, True)


def test_an_earlier_day_needs_an_archive(office):
    ran = run("verify", office.folder / "plain", "--trust", office.issuers, "--as-of", "2020/01/01")
    assert (ran.code, "no archive is named" in ran.err) == (3, True)


def test_an_auditors_copy_serves_for_earlier_days_only(world):
    head = world.entries()[-1].digest
    copy = ["--archive", (world.folder / "archive").rename(world.folder / "copy")]
    world.write_trust(f"archive: {{path: archive, head: '{head}'}}\n")
    today = world.verify(world.record, *copy)
    assert (today.code, "`--as-of" in today.out, verified(world, 4).code) == (4, True, 3)
    ran = verified(world, 4, *copy)
    assert (ran.code, f"newest entry is of {day(3)}" in ran.json["stale_copy"]) == (0, True)
    assert listed(world, 4, *copy)[0]["stale_copy"] == ran.json["stale_copy"]
    assert verified(world, 2, *copy).json["stale_copy"] is None
    for name in ("register.html", "register.csv"):
        out = world.folder / name
        assert run("archive", "report", "--trust", world.trust, "--as-of", day(4), "--out", out, *copy).code == 0
        assert "may be stale" in out.read_text() and "trust file in entry 3" in out.read_text()
    shutil.rmtree(world.folder / "copy/entries/000003")
    ran = verified(world, 4, *copy)
    assert (ran.code, "pins" in ran.json["clearance"]["reason"]) == (4, True)


def test_the_days_that_a_release_ran_uncleared_leave_a_trace(world, monkeypatch):
    world.on(9)
    assert world.event(world.cleared("2"), "deployed").code == 0
    world.on(11)
    assert world.event(world.record, "deployed", "--uncleared").code == 0
    world.on(12)
    assert world.event(world.record, "withdrawn").code == 0
    world.on(20)
    first = [(day(3), "cleared"), (day(7), "expired")]
    assert spans(world) == [first, [(day(11), "expired"), (day(12), "withdrawn")]]
    assert spans(world, as_of=day(6)) == [first[:1]]

    opened = []
    stored_page, load_trust = past.stored_page, register.load_trust
    monkeypatch.setattr(past, "stored_page", lambda *given: opened.append("page") or stored_page(*given))
    monkeypatch.setattr(register, "load_trust", lambda path: opened.append("trust") or load_trust(path))
    one, two = register.read(None, world.trust).records
    assert sorted(opened) == ["page", "page", "trust", "trust"]
    assert [len(gaps_in(span, listed)) for listed in (one, two) for span in listed.spans] == [1, 2, 0]
    assert [(gap.first_day, gap.last_day) for gap in gaps_in(one.spans[0], one)] == [(day(7), day(9))]


@pytest.mark.parametrize("folder", ["format-1", "format-1/wider", "format-2"])
def test_an_older_archive_answers_for_the_day_of_its_last_entry(folder, clock):
    options = ["--trust", ROOT / folder / "trust.yaml", "--archive", ROOT / folder / "archive", "--format", "json"]
    last = max(row["added_at"] for row in run("archive", "list", *options).json)[:10]
    clock(str(date.fromisoformat(last) + timedelta(days=1)))
    then, today = run("archive", "list", "--as-of", last, *options).json, run("archive", "list", *options).json
    assert then[0]["rules_from_entry"] and [row["status"] for row in then] == [row["status"] for row in today]


def test_a_handoff_is_judged_by_its_record_on_that_day(site, clock):  # noqa: F811
    clock(f"{day(0)} 12:00")
    record, handoff = site.cleared("1"), site.folder / "handoff"
    assert run("handoff", record, "--trust", site.trust, "--key", site.office.key("ci"), "--out", handoff).code == 0
    for number, what in ((1, "deployed"), (2, "withdrawn")):
        clock(f"{day(number)} 12:00")
        assert site.event(record, what).code == 0
    clock(day(3))
    ran = [verified(site, number, path=handoff / "handoff.html") for number in range(3)]
    found = [(one.code, one.json["record_cleared"], one.json["live"]) for one in ran]
    assert found == [(4, False, False), (0, True, True), (4, False, True)]
