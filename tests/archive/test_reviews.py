"""Reviews of a release, and the setbacks that follow a system into its next record. All data is made up."""

import shutil
from dataclasses import dataclass
from datetime import date
from html import unescape
from pathlib import Path

import pytest
import yaml
from offices import Office
from world import ANSWERS, DROP, RULE, E, counts, edit, run

import releaserecord


def results(wrong, answered=400):
    cautious = {"name": "cautious", "threshold": 0.9, "answered": answered, "wrong": wrong}
    broad = {"name": "broad", "threshold": 0.5, "answered": 2 * answered, "wrong": 200}
    return {E + "counts": counts(answered * 5 // 2, answered, wrong), E + "risk_coverage": [cautious, broad]}


PLAIN = edit(ANSWERS, {"release.version": "1.0", E + "slices": DROP, E + "no_slices": "It has one kind of request."})
FAILS, UNPROVEN = results(80), results(9)
ROLE = "approvers: {safety: [safety.crt]}\n"
EVERY_30_DAYS = "systems: {assistant: {review_every: 30 days}}\n"
MODEL = "1" * 64
WITH_MODEL = {"release.artifacts": [{"name": "model", "sha256": MODEL}]}


@dataclass
class Site:
    """A trust file and its archive. With no role, a pass is cleared at once."""

    office: Office
    folder: Path
    built: int = 0

    @property
    def trust(self):
        return self.folder / "trust.yaml"

    def write_trust(self, rest=""):
        self.trust.write_text(f"issuers: [ci.crt]\narchive: archive\n{rest}")

    def build(self, changes=(), blind=False):
        self.built += 1
        trust, out = None if blind else self.trust, self.folder / f"record-{self.built}"
        return releaserecord.build(edit(PLAIN, dict(changes)), self.office.key("ci"), out, trust=trust).folder

    def add(self, record, key="ci"):
        self.said_on_adding(record, key)
        return record

    def said_on_adding(self, record, key="ci"):
        ran = run("archive", "add", record, "--trust", self.trust, "--key", self.office.key(key))
        assert ran.code == 0, ran.err
        return ran.out

    def release(self, changes=()):
        return self.add(self.build(changes))

    def review(self, test, changes=(), blind=False):
        keys = {E + "dataset.split": "production", E + "dataset.name": test}
        return self.add(self.build(keys | dict(changes), blind))

    def sign(self, record, decision="approve", comment="A made-up reason.", *more):
        options = ["--role", "safety", "--key", self.office.key("safety"), "--decision", decision, "--comment", comment]
        ran = run("approve", record, "--trust", self.trust, *options, *more)
        assert ran.code == 0, ran.err
        return record

    def event(self, record, what, *more, comment="A made-up reason."):
        options = ["--what", what, "--comment", comment, "--trust", self.trust, "--key", self.office.key("ci")]
        return run("archive", "event", record, *options, *more)

    def verify(self, record, *more):
        return run("verify", record, "--trust", self.trust, *more)

    def clearance(self, record):
        return releaserecord.verify(record, self.trust).record.clearance


@pytest.fixture
def site(site_folder, office):
    site = Site(office, site_folder)
    site.write_trust()
    return site


def page_of(record):
    """What a reader sees, without the JSON that the page carries."""
    return unescape((record / "record.html").read_text().split("<body")[1].split("<script")[0])


def test_adding_a_review_says_whether_it_stops_a_release_that_is_live(site):
    release = site.release()
    failed = site.review("january", FAILS)
    said = site.said_on_adding(failed)
    assert "a review of assistant 1.0, fail" in said
    assert ("is not cleared until a later review counts" in said, "still live" in said) == (True, False)
    assert site.event(release, "deployed", "--uncleared").code == 0
    assert "It is still live" in site.said_on_adding(failed)

    site.review("february")
    assert "The release" not in site.said_on_adding(failed)
    assert "review" not in site.said_on_adding(release)


def test_verify_heads_an_accepted_risk_as_one(site):
    site.write_trust(ROLE)
    accepted = site.sign(site.build(UNPROVEN), "accept-risk")
    passed = site.sign(site.build(), "accept-risk")
    assert site.verify(accepted).out.splitlines()[0] == "CLEARED  assistant 1.0, on an accepted risk"
    assert site.verify(passed).out.splitlines()[0] == "CLEARED  assistant 1.0"


def test_a_failed_review_ends_the_clearance_until_a_sound_one_restores_it(site):
    release = site.release()
    old = site.review("january")
    handoff = site.folder / "handoff"
    assert run("handoff", release, "--trust", site.trust, "--key", site.office.key("ci"), "--out", handoff).code == 0
    failed = site.review("february", FAILS)
    ran = site.verify(release)
    assert (ran.code, "a review of it failed, in entry 3" in ran.out) == (4, True)
    assert site.verify(handoff).code == 4

    assert site.event(failed, "withdrawn").code == 0
    site.add(old)
    assert site.clearance(release).obstacle == "review-failed"
    again = site.release()
    assert (site.clearance(again).obstacle, "Sign-offs alone cannot" in page_of(again)) == ("review-failed", True)
    site.review("march")
    assert (site.verify(release).code, site.verify(handoff).code) == (0, 0)


@pytest.mark.parametrize(
    ("test", "changes", "flaw"),
    [
        ("winter", {}, "same-test"),
        ("march", {E + "gates.0.at_most": "3%"}, "looser-gates"),
        ("march", {E + "abstention.threshold": 0.95, E + "risk_coverage.0.threshold": 0.95}, "other-setting"),
        ("march", {"release.artifacts": [{"name": "model", "sha256": "2" * 64}]}, "other-artifacts"),
        ("march", UNPROVEN, "unproven"),
    ],
)
def test_a_review_that_restores_nothing_is_told_why(site, test, changes, flaw):
    release = site.release(WITH_MODEL)
    site.review("february", FAILS)
    review = site.review(test, changes)
    clearance = site.clearance(release)
    assert (clearance.obstacle, clearance.uncounted.flaw) == ("review-failed", flaw)
    assert "does not count as a review" in page_of(review)


def test_a_review_built_without_the_archive_can_end_a_clearance_but_not_hide_a_failure(site):
    release = site.release()
    site.review("february", FAILS, blind=True)
    assert site.clearance(site.review("march", blind=True)).obstacle == "hides-failed-review"
    assert "the review in entry 3 does not count" in site.verify(release).out


@pytest.mark.parametrize("model", [MODEL, "2" * 64])
def test_a_new_version_of_the_very_model_that_failed_a_review_says_so(site, model):
    site.release(WITH_MODEL)
    site.review("february", FAILS | WITH_MODEL)
    artifacts = [{"name": "model", "sha256": model}]
    renamed = site.build({"release.version": "2.0", "release.artifacts": artifacts, E + "dataset.name": "spring"})
    assert ("the very same files as those of version 1.0" in page_of(renamed)) == (model == MODEL)


def test_sign_offs_on_a_review(site):
    site.write_trust(ROLE)
    release = site.add(site.sign(site.build()))
    site.add(site.sign(site.review("february", FAILS), "accept-risk"))
    later = site.review("march")
    assert site.clearance(release).uncounted.flaw == "not-cleared"
    site.add(site.sign(later))
    assert site.clearance(release).cleared
    site.add(site.sign(later, "reject", "Switch it <b>off</b>."), key="safety")
    assert site.clearance(release).obstacle == "review-rejected"

    fixed = site.build({"release.version": "2.0", E + "dataset.name": "spring"})
    assert "was rejected (“Switch it <b>off</b>.”)" in page_of(fixed)
    assert "<b>off" not in (fixed / "record.html").read_text().split("<script")[0]
    assert "review of version 1.0 failed the requirement on" in page_of(fixed)
    assert site.clearance(site.sign(fixed)).cleared


def test_a_review_cleared_under_a_laxer_trust_file_restores_nothing(site):
    site.write_trust(ROLE)
    release = site.add(site.sign(site.build()))
    site.write_trust()
    site.review("february", FAILS)
    site.review("march")
    site.write_trust(ROLE)
    assert site.clearance(release).obstacle == "review-failed"


def test_an_unproven_review_is_flagged_and_may_be_completed(site):
    release = site.release()
    site.review("february", UNPROVEN)
    ran = site.verify(release)
    assert (ran.code, "entry 2 does not count, as it is unproven" in ran.out) == (0, True)
    assert site.verify(release, "--format", "json").json["reviews"]["unproven"] == 2
    site.review("february", results(12, 1200))
    assert "does not count" not in site.verify(release).out


def test_no_review_is_due_for_a_withdrawn_release(site):
    site.write_trust(EVERY_30_DAYS)
    release = site.release()
    assert "the next is due by" in site.verify(release).out
    site.event(release, "withdrawn")
    assert "the next is due by" not in site.verify(release).out
    assert site.verify(release, "--format", "json").json["reviews"]["due"] is None
    (listed,) = run("archive", "list", "--trust", site.trust, "--format", "json").json
    assert listed["review_due"] is None


def test_reviews_fall_due(site, clock):
    site.write_trust(EVERY_30_DAYS)
    clock("2028-01-01")
    release = site.release()
    clock("2028-01-31")
    assert site.clearance(release).cleared
    clock("2028-02-01")
    assert site.clearance(site.add(release)).review_due == date(2028, 1, 31)
    assert site.clearance(site.release()).obstacle == "review-overdue"
    review = site.review("january")
    assert site.verify(release, "--format", "json").json["reviews"]["due"] == "2028-03-02"
    clock("2028-02-20")
    site.review("january")
    assert site.verify(release, "--format", "json").json["reviews"]["due"] == "2028-03-02"
    site.event(review, "withdrawn")
    assert site.clearance(release).obstacle == "review-overdue"


def test_a_release_on_a_new_test_is_not_overdue_by_the_review_that_restored_its_version(site, clock):
    site.write_trust(EVERY_30_DAYS)
    clock("2031-01-01")
    first = site.release()
    site.review("january", FAILS)
    site.review("february")
    clock("2031-06-01")
    again = site.release({E + "dataset.name": "summer"})
    assert (site.clearance(first).obstacle, site.clearance(again).status) == ("review-overdue", "cleared")
    clock("2031-07-02")
    assert site.clearance(again).review_due == date(2031, 7, 1)


def test_a_review_is_never_deployed(site):
    site.release(WITH_MODEL)
    review = site.review("february", WITH_MODEL)
    ran = site.verify(review)
    assert (ran.code, ran.out.split()[0], "live" in ran.out) == (0, "REVIEW,", False)
    for asked in (["--artifact", f"sha256:{MODEL}"], ["--release", "1.0"], ["--release", "1.0", "--no-archive"]):
        ran = site.verify(review, *asked, "--format", "json")
        assert (ran.code, ran.json["cleared"]) == (4, False)
    assert [site.event(review, "deployed", *more).code for more in ([], ["--uncleared"])] == [3, 3]
    page = page_of(review)
    assert ("Review record" in page, "go live" in page, "put it live" in page) == (True, False, False)


def test_a_review_meets_a_standard_that_asks_for_a_held_out_test(site):
    standard = "{gates: [{metric: selective_risk, at_most: 3%}], dataset: {split: held_out}}"
    site.write_trust(f"standards: {{assistant: {{e: {standard}}}}}\n")
    with pytest.raises(releaserecord.Refusal):
        site.build({E + "dataset.split": "production"})
    site.release()
    assert site.clearance(site.review("february")).cleared


def test_a_review_need_not_keep_the_evaluations_of_the_one_before(site):
    release = site.release()
    live = edit(PLAIN, {E + "dataset.split": "production", E + "dataset.name": "other"} | UNPROVEN)
    site.review("february", {"evaluations.extra": live["evaluations"]["e"]})
    assert site.clearance(site.review("march")).cleared
    assert site.verify(release, "--format", "json").json["reviews"]["unproven"] is None


def test_a_release_and_a_withdrawal_of_format_2(site, tmp_path):
    samples = shutil.copytree(Path(__file__).parents[1] / "format-2", tmp_path / "samples")
    shutil.copy(site.office.issuers, samples / "today.crt")
    trust = yaml.safe_load((samples / "trust.yaml").read_text())
    trust |= {"issuers": [*trust["issuers"], "today.crt"], "archive": "archive"}
    trust.pop("standards", None)
    site.folder = samples
    site.trust.write_text(yaml.safe_dump(trust))
    release = samples / "archive/entries/000004/record"
    assert site.clearance(release).cleared
    site.review("february", FAILS | {"release.system": "made-up-agent"})
    assert site.clearance(release).obstacle == "review-failed"
    assert "version 1.0 was withdrawn (“" in page_of(site.build({"release.system": "made-up-classifier"}))


def test_a_withdrawal_follows_the_system(site):
    release, early = site.release(), site.build()
    assert site.event(release, "withdrawn", comment="It leaks data.").code == 0
    ran = site.verify(early)
    assert (ran.code, "was withdrawn: build it again" in ran.out) == (4, True)
    baseline = {"name": "1.0", "record": str(release), "unchanged": "Only a leak was mended."}
    again = site.build({E + "baseline": baseline})
    page = page_of(again)
    assert "version 1.0 was withdrawn (“It leaks data.”)" in page
    assert "from a record that was withdrawn" in page
    assert "Since the release of" not in page
    assert site.clearance(site.add(again)).cleared


def test_so_does_one_that_only_the_trust_file_has(site):
    release = site.release()
    site.write_trust(f"withdrawn: ['{releaserecord.verify(release, site.trust).record.id}']\n")
    blind, again = site.build(blind=True), site.build()
    assert "1 earlier attempt: version 1.0, which passed and was withdrawn." in page_of(again)
    assert page_of(again).index("was withdrawn") < page_of(again).index("Tested on")
    assert site.clearance(site.add(blind)).obstacle == "hides-withdrawal"
    assert site.clearance(site.add(again)).cleared


def test_an_acceptance_is_owed_only_by_a_record_built_after_it_ended(site, clock):
    site.write_trust(ROLE)
    clock("2028-01-01")
    site.add(site.sign(site.build(UNPROVEN), "accept-risk", "A pilot.", "--until", "2028-01-10"))
    fresh = {E + "dataset.name": "spring"}
    in_time = site.build(fresh)
    clock("2028-01-11")
    assert site.clearance(site.add(in_time)).status == "awaiting"
    assert site.clearance(site.build(fresh, blind=True)).obstacle == "hides-ended-acceptance"
    assert "which ended on 2028-01-10 (“A pilot.”)" in page_of(site.build(fresh))


def test_a_failed_review_with_its_errors_deleted_and_a_new_name_restores_nothing(site):
    def review(name, wrong):
        lines = [f"{number},{'wrong' if number >= 400 else 'right'}" for number in range(400 + wrong)]
        (site.folder / "rows.csv").write_text("\n".join(["id,outcome", *lines]))
        site.review(name, by_rule | {E + "counts": DROP, E + "rows": {"path": str(site.folder / "rows.csv")}})

    by_rule = {E + "risk_coverage": DROP, E + "abstention": RULE}
    release = site.release(by_rule)
    review("february", wrong=80)
    review("march", wrong=2)
    assert site.clearance(release).obstacle == "review-failed"


def test_a_failed_review_needs_no_signature_and_asks_for_none(site):
    site.write_trust(ROLE)
    release = site.add(site.sign(site.build()))
    failed = site.review("january", FAILS)
    assert site.clearance(release).obstacle == "review-failed"
    assert "the review failed, which no sign-off can change" in site.verify(failed).out
    assert "none is needed" in page_of(failed) and "yet to sign" not in page_of(failed)
