"""What the register and `archive list` tell a reader to do, as the days of a made-up archive go by."""

import csv
import re
import shutil
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest
from test_events import Site
from world import ANSWERS, CLASSES, RATINGS, E, counts, edit, run, save

import releaserecord
from releaserecord.report.pages.register.figures import key_figures, limits_of

START = datetime.now(UTC).date() + timedelta(days=1)
REVIEWED = "systems: {assistant: {review_every: 180 days}}\n"
MARKUP = "=1+<script>alert(1)</script>"


def day(number):
    return str(START + timedelta(days=number))


class Years(Site):
    def on(self, number):
        self.clock(f"{day(number)} 12:00")

    def release(self, version, changes=None, until=None, name=None):
        """Built, approved if it passed, and archived."""
        name = name or version
        artifacts = [{"name": "model", "sha256": version[0] * 64}]
        own = {"release.version": version, "release.artifacts": artifacts, E + "dataset.name": f"set {name}"}
        bundle = edit(ANSWERS, own | (changes or {}))
        built = releaserecord.build(bundle, self.office.key("ci"), self.folder / name, trust=self.trust)
        if built.verdict == "pass":
            options = ["--role", "safety", "--key", self.office.key("safety"), "--decision", "approve"]
            options += ["--until", day(until)] if until else []
            assert run("approve", built.folder, "--trust", self.trust, *options).code == 0
        self.add(built.folder)
        return built.folder

    def live(self, version, changes=None, until=None):
        record = self.release(version, changes, until)
        assert self.event(record, "deployed").code == 0
        return record

    def review(self, version, name, changes=None):
        return self.release(version, {E + "dataset.split": "production", **(changes or {})}, name=name)

    def ask(self, *words):
        ran = run("archive", *words, "--trust", self.trust)
        assert ran.code == 0, ran.err
        return ran

    def listed(self, *more):
        return self.ask("list", "--format", "json", *more).json

    def page(self, *more):
        """Its words, with no markup."""
        self.ask("report", "--out", self.folder / "register.html", *more)
        html = (self.folder / "register.html").read_text()
        assert "<script" not in html
        return " ".join(
            unescape(re.sub("<[^>]*>", "", re.sub("<(td|small)", r" <\1", html.partition("<body")[2]))).split()
        )

    def opening(self, *more):
        """What needs attention, and what is due."""
        page = self.page(*more)
        return re.split("Due in the", page[page.index("Needs attention") :].partition("What is live")[0])

    def table(self, *more):
        self.ask("report", "--out", self.folder / "register.csv", *more)
        with open(self.folder / "register.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def office(blank_office):
    return blank_office


@pytest.fixture
def years(tmp_path, office, blank_pdfs, clock):
    for certificate in office.folder.glob("*.crt"):
        shutil.copy(certificate, tmp_path)
    (tmp_path / "archive").mkdir()
    years = Years(office, tmp_path)
    years.clock = clock
    years.write_trust()
    years.on(0)
    return years


def test_an_end_is_due_for_30_days_then_needs_attention_and_stays_on_record(years):
    years.live("1", until=40)
    years.on(9)
    now, soon = years.opening()
    assert "Nothing needs attention" in now and "Nothing is due" in soon
    years.on(10)
    now, soon = years.opening()
    assert "Nothing needs attention" in now and day(40) in soon and "Test team" in soon
    assert f"Due by {day(40)}: assistant 1" in years.ask("list").err
    assert years.table()[0]["due_by"][:10] == years.listed()[0]["due"][0]["last_day"] == day(40)
    years.on(41)
    now, soon = years.opening()
    assert "Expired, but live" in now and "Nothing is due" in soon

    years.on(50)
    years.live("2")
    years.on(60)
    page = years.page()
    assert "Nothing needs attention" in page
    assert f"assistant 1 ran without clearance from {day(41)} to {day(50)}" in page
    deployed = [row for row in years.table() if row["what"] == "deployed"]
    assert [row["cleared_throughout"] for row in deployed] == ["no", "yes"]
    assert "error rate at most 2.5%" in deployed[0]["limits"]
    now, soon = years.opening("--as-of", day(20))
    assert f"on {day(20)}" in now and day(40) in soon
    assert [(row["as_of"][:10], row["rules_from_entry"]) for row in years.table("--as-of", day(20))] == [
        (day(20), "2")
    ] * 2


def test_every_end_of_the_next_30_days_is_listed_with_who_acts(years):
    years.write_trust(f"archive: archive\n{REVIEWED}")
    years.live("1", until=190)
    assert f"Cleared until {day(190)} Review due by {day(180)}" in years.page()
    years.on(170)
    due = [(each["last_day"], each["what"], each["who"]) for each in years.listed()[0]["due"]]
    assert due == [(day(180), "A review is due", "Test team"), (day(190), "The sign-off for safety ends", "Test team")]
    assert years.verify(years.folder / "1", "--format", "json").json["ends"]["last_day"] == day(180)


@pytest.mark.parametrize("is_noted_as_live", [True, False])
def test_reviews_stand_under_their_release_and_a_bad_one_needs_attention(years, is_noted_as_live):
    years.write_trust(f"archive: archive\n{REVIEWED}")
    (years.live if is_noted_as_live else years.release)("1")
    years.on(100)
    years.review("1", "spring", {E + "gates.0.at_most": "1.2%"})
    assert "Its review is unproven" in years.opening()[0]
    years.on(110)
    years.review("1", "summer", {E + "gates.0.at_most": "0.1%"})
    now = years.opening()[0]
    assert "A review of it failed" in now and "Nothing needs attention" not in now
    years.on(120)
    years.review("1", "autumn")
    page = years.page()
    assert "Nothing needs attention" in page
    assert (page.count("Review of 1"), page.count("The first release."), page.count("after 1")) == (3, 1, 0)
    release, *reviews = years.listed()
    assert (release["review_due"], release["reviews"]) == (day(300), [review["record"] for review in reviews])
    assert all(review["review_of"] == [release["record"]] for review in reviews)
    printed = years.ask("list").out
    assert printed.count("review of 1") == 3 and day(300) in printed


def test_releases_are_compared_by_figures_and_limits_and_no_digest(years):
    years.release("1")
    unsliced = {E + "slices.topic": {"orders": counts(500, 380, 5), "disputes": counts(500, 20, 1)}}
    years.release(
        "2",
        {**unsliced, E + "counts": counts(1000, 400, 6), E + "risk_coverage.0.wrong": 6, E + "gates.0.at_most": "4%"},
    )
    page = years.page()
    assert "Error rate: 1.5% (6 of 400) was 1.0% (4 of 400)" in page
    assert "Handled alone: 40.0% (400 of 1,000)" in page
    assert "at most 2.5% in e was loosened to at most 4%" in page
    assert "The artifact model changed." in page and "222222" not in page


def test_a_mean_can_lead_and_what_people_then_handle_is_not_handled_alone(tmp_path):
    (tmp_path / "rows.csv").write_text("id,stars\n" + "".join(f"{n},{4 + n % 2}\n" for n in range(200)))
    rated = releaserecord.check(save(tmp_path, RATINGS))
    assert [figure.shown for figure in key_figures(rated)] == ["4.50 (200 values)", "100.0% (200 of 200)"]
    assert len(limits_of(rated.bundle)) == 1
    sorted_out = releaserecord.check(edit(CLASSES, {E + "sent_to_people": ["a"]}))
    assert key_figures(sorted_out)[1].shown == "70.6% (706 of 1,000)"


def test_a_deployment_that_was_not_cleared_is_flagged_for_ever(years):
    record = years.build("1")
    assert years.event(record, "deployed", "--uncleared", comment=MARKUP).code == 0
    years.on(3)
    assert years.approve(record).code == 0
    years.add(record)
    years.live("2")
    years.on(900)
    page = years.page()
    assert f"assistant 1 was deployed uncleared on {day(0)}, as noted by Test ci “{MARKUP}”" in page
    assert "Nothing needs attention" in page
    assert years.listed()[0]["deployed_uncleared"][0]["comment"] == MARKUP
    assert next(row["comments"] for row in years.table() if row["deployed_uncleared"]) == f"\t{MARKUP}"


def test_what_only_the_readers_trust_file_holds_against_a_live_release_is_not_called_cleared(years):
    years.live("1")
    years.write_trust(approvers="approvers: {safety: [safety.crt], legal: [product.crt]}\n")
    assert "The approver for legal" in years.opening()[0]
    assert "Not cleared now, by your trust file" in years.page()
    assert not years.listed()[0]["spans"][0]["cleared_throughout"]


def test_a_role_that_starts_soon_is_due_for_its_own_systems(years):
    legal = f"legal: {{signers: [product.crt], since: {day(9)}, systems: [router]}}"
    years.write_trust(approvers=f"approvers: {{safety: [safety.crt], {legal}}}\n")
    assert f"{day(8)} The role legal starts From {day(9)}" in years.opening()[1]
    assert "Nothing is due" in years.page("--system", "assistant")


def test_a_signer_who_leaves_is_due_only_if_nobody_is_left(years):
    years.live("1")
    leaving = f"{{certificate: safety.crt, until: {day(20)}}}"
    years.write_trust(approvers=f"approvers: {{safety: [{leaving}, product.crt]}}\n")
    assert "Nothing is due" in years.opening()[1]
    years.write_trust(approvers=f"approvers: {{safety: [{leaving}]}}\n")
    assert f"{day(20)} Nobody will be left to sign for safety" in years.opening()[1]
    years.on(21)
    assert "Nobody can sign for safety" in years.opening()[0]
    assert years.listed()[0]["cleared"]
    years.write_trust(approvers=f"approvers: {{safety: {{signers: [{leaving}], until: {day(20)}}}}}\n")
    assert "Nothing needs attention" in years.opening()[0]


def test_the_archives_end_of_proof_is_due_unless_its_head_is_pinned(years):
    years.live("1")
    rest = f"issuers: [{{certificate: ci.crt, until: {day(20)}}}, stranger.crt]\napprovers: {{safety: [safety.crt]}}\n"
    years.trust.write_text(f"{rest}archive: archive\n")
    assert f"{day(20)} The archive stops proving time" in years.opening()[1]
    assert "archive renew" in years.table()[0]["warning"]
    head = years.entries()[-1].digest
    years.on(21)
    assert "The archive has stopped proving time" in years.opening()[0]
    years.trust.write_text(f"{rest}archive: {{path: archive, head: '{head}'}}\n")
    assert "proving time" not in years.page()


def test_disowned_entries_are_listed_and_ask_nothing_of_anyone(years):
    years.live("1")
    head = years.entries()[-1].digest
    years.on(10)
    years.live("2")
    issuers = f"issuers: [{{certificate: ci.crt, until: {day(5)}}}, stranger.crt]"
    years.trust.write_text(f"{issuers}\napprovers: {{safety: [safety.crt]}}\narchive: archive\n")
    years.ask("renew", "--head", head, "--key", years.office.key("stranger"))
    page = years.page()
    assert "Entry 4 is disowned, by entry 5: assistant 2 deployed" in page
    assert "Nothing needs attention" in page and "after 1" not in page
    assert [(each["live"], each["disowned"]) for each in years.listed()] == [(True, False), (False, True)]
    assert [row["entry"] for row in years.table() if row["what"] == "disowned"] == ["3", "4"]
    assert "Entry 3 is disowned" in years.ask("list").err
    assert "disowned" not in years.page("--system", "router")


def test_a_table_with_the_columns_of_an_earlier_version_is_replaced(years):
    years.table()
    out = years.folder / "register.csv"
    out.write_text(out.read_text().partition(',"owner"')[0] + "\r\n")
    assert years.table() == []


def test_a_rule_for_a_misspelt_system_needs_attention(years):
    years.live("1.0")
    years.write_trust("archive: archive\nsystems: {asistant: {review_every: 9 days}, pricer: {accept_risk: 9 days}}\n")
    attention, _ = years.opening()
    assert "a rule for “asistant”, which does not bind “assistant”" in attention
    assert "pricer" not in attention


@pytest.mark.parametrize("entry", ["renew", "event"])
def test_a_withdrawal_in_the_trust_file_of_any_entry_is_for_ever(years, entry):
    record = years.live("1.0")
    years.write_trust(f"archive: archive\nwithdrawn: [{years.listed()[0]['record']}]\n")
    if entry == "renew":
        years.ask("renew", "--key", years.office.key("ci"))
    else:
        assert years.event(record, "retired").code == 0
    years.write_trust()
    assert years.listed()[0]["status"] == "withdrawn"


def test_a_gap_that_only_the_readers_trust_file_has_ended_is_not_said_to_go_on(years):
    years.write_trust(f"archive: archive\n{REVIEWED}")
    years.live("1.0")
    years.on(200)
    years.write_trust()
    assert f"without clearance from {day(181)} until the trust file was changed" in years.page()
