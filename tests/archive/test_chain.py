"""Whose word the chain rests on, for how long, and what a git merge does to it."""

import shutil
import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from pki import authority, issue, trust_in
from world import run

from releaserecord import clock as product_clock
from releaserecord.archive.chain import links
from releaserecord.archive.chain.entry import ENTRY, sign_entry
from releaserecord.archive.chain.vouching import end_of_proof
from releaserecord.archive.consulted import Archives
from releaserecord.archive.index import Index
from releaserecord.problems import MachineFailure, NotAuthentic, Refusal
from releaserecord.record.documents.archive_entry import EntryClaim, EventClaim, Place, RenewalClaim
from releaserecord.signing.signature import sha256, spell_time
from releaserecord.signing.timestamp import Authority
from releaserecord.workflows.steps.appending import append
from releaserecord.workflows.steps.writing import write_folder

RECORD = "a" * 64
CI, SAFETY, STRANGER = issue("CI", days=(-1, 700)), issue("Safety"), issue("Stranger")
TRUST = trust_in(CI, safety=SAFETY)


def day(days):
    return datetime.now(UTC) + timedelta(days)


def move(clock, days):
    clock(day(days).replace(tzinfo=None).isoformat())


def renewal(index, place):
    return RenewalClaim(**dict(place))


def event(what):
    return lambda index, place: EventClaim(**dict(place), what=what, record=RECORD, system="s", version="1", comment="")


def record(**changes):
    note = {"system": "s", "version": "1", "wait_target": None, "evaluations": {}, "record": RECORD, "withdrawn": []}
    note |= {"verdict": "fail", "status": "awaiting", "sign_offs": {}, "history_shown": True}
    return lambda index, place: EntryClaim(**dict(place), **note | changes)


REJECTION = record(status="rejected", sign_offs={"safety": "reject"})


def read(folder, trust=TRUST, head=None):
    return links.read_entries(folder, trust, product_clock.now(), head)


def existed_by(entries, record_id, trust, now):
    return Archives(trust, now, {"archive": Index(entries)}).existed_by(record_id)


def by_hand(folder, holder, make_claim, approver=None, days=0):
    """Writes an entry without the checks of `append`."""
    envelopes = sorted(folder.glob(f"entries/*/{ENTRY}"))
    previous = sha256(envelopes[-1].read_bytes())
    place = Place(number=len(envelopes) + 1, previous=previous, added_at=spell_time(day(days)), approver=approver)
    files = {"trust/trust.yaml": b"withdrawn: []\n"}
    entry = sign_entry(make_claim([], place), files, holder.signer)
    write_folder(folder / entry.folder, files | {ENTRY: entry.envelope})
    return entry


@pytest.fixture
def kept(tmp_path):
    (folder := tmp_path / "archive").mkdir()
    append(folder, TRUST, CI.signer, record(), {"record/record.dsse.json": b"statement"})
    return folder


def test_each_sort_of_entry_is_read_back(kept):
    append(kept, TRUST, CI.signer, event("deployed"), {})
    append(kept, TRUST, SAFETY.signer, event("withdrawn"), {})
    append(kept, TRUST, CI.signer, renewal, {})
    entries = read(kept)
    assert [type(entry.claim) for entry in entries] == [EntryClaim, EventClaim, EventClaim, RenewalClaim]
    assert [entry.claim.approver for entry in Index(entries).about(RECORD).events] == [None, "safety"]
    assert [entry.number for entry in Index(entries).about(RECORD).copies] == [1]
    assert Index(entries).about(RECORD).withdrawal.number == 3
    assert "archive verify" in (kept / "README.md").read_text()


@pytest.mark.parametrize("make_claim", [event("deployed"), event("retired"), renewal, record()])
def test_an_approver_may_only_withdraw_or_reject(kept, make_claim):
    with pytest.raises(Refusal, match="as an issuer"):
        append(kept, TRUST, SAFETY.signer, make_claim, {})
    by_hand(kept, SAFETY, make_claim, "safety")
    with pytest.raises(NotAuthentic, match="neither a withdrawal nor"):
        read(kept)


@pytest.mark.parametrize("approver", [None, "safety"])
def test_no_later_entry_launders_a_strangers(kept, approver):
    by_hand(kept, STRANGER, event("withdrawn"), approver)
    last = by_hand(kept, SAFETY, event("withdrawn"), "safety")
    for head in (None, last.digest):
        with pytest.raises(NotAuthentic, match="entry 2 is signed by Stranger"):
            append(kept, TRUST, CI.signer, renewal, {}, head)


def test_an_approver_cannot_pass_for_an_issuer(kept):
    by_hand(kept, SAFETY, event("deployed"))
    with pytest.raises(NotAuthentic, match="as an issuer"):
        read(kept)


def test_an_approvers_entry_adds_only_the_rejection(kept):
    retold = record(status="rejected", sign_offs={"safety": "reject", "product": "approve"}, verdict="pass", system="t")
    append(kept, TRUST, SAFETY.signer, retold, {})
    claim = Index(read(kept)).about(RECORD).copies[-1].claim
    assert (claim.system, claim.verdict, claim.sign_offs, claim.number) == ("s", "fail", {"safety": "reject"}, 2)


def test_an_approvers_entry_proves_no_time_and_outlasts_them(kept, clock):
    append(kept, TRUST, SAFETY.signer, REJECTION, {"record/approvals/safety.dsse.json": b"no"})
    move(clock, 10)
    entries = read(kept, replace(TRUST, until={"safety": {SAFETY.certificate: day(2).date()}}))
    assert list(existed_by(entries, RECORD, TRUST, day(10))) == [sha256(b"statement")]
    move(clock, 800)
    with pytest.raises(links.TimeUnproven):
        read(kept)


def test_a_file_existed_by_the_first_issuers_entry_that_holds_it(kept, clock):
    stamper = issue("Clock", stamps=True)
    trust = trust_in(CI, authority=stamper)
    move(clock, 10)
    files = {"record/record.dsse.json": b"statement", "record/approvals/safety.dsse.json": b"yes"}
    with authority(stamper) as url:
        append(kept, trust, replace(CI.signer, authority=Authority(url, lambda stamp: None)), record(), files)
    entries = read(kept, trust)
    proofs = existed_by(entries, RECORD, trust, day(10))
    found = [(proofs[sha256(data)].by, proofs[sha256(data)].time.date()) for data in files.values()]
    assert found == [("issuer", day(0).date()), ("timestamp", day(10).date())]
    assert existed_by(entries, "b" * 64, trust, day(10)) == {}
    assert existed_by(entries, RECORD, TRUST, day(10))[sha256(b"yes")].by == "issuer"


def test_no_entry_is_dated_before_its_predecessor(kept, clock):
    move(clock, -0.5)
    with pytest.raises(MachineFailure, match="this machine's clock"):
        append(kept, TRUST, CI.signer, renewal, {})
    by_hand(kept, CI, renewal, days=-0.5)
    with pytest.raises(NotAuthentic, match="entry 2 is dated before entry 1"):
        read(kept)


def test_only_a_start_in_format_1_may_be_dated_out_of_order(tmp_path, clock):
    append(tmp_path, TRUST, CI.signer, record(withdrawn=None), {})
    by_hand(tmp_path, CI, record(withdrawn=None), days=-0.5)
    append(tmp_path, TRUST, CI.signer, renewal, {})
    assert len(read(tmp_path)) == 3
    by_hand(tmp_path, CI, record(withdrawn=None), days=-0.5)
    with pytest.raises(NotAuthentic, match="entry 4 is dated before"):
        read(tmp_path)


def test_the_end_of_proof_names_what_ends_first(tmp_path):
    ca, stamper = issue("Root", ca=True, days=(-1, 100)), issue("Clock", stamps=True, days=(-1, 900))
    with authority(stamper) as url:
        stamped = replace(CI.signer, authority=Authority(url, lambda stamp: None))
        cases = [
            (CI.signer, TRUST, 700, "the certificate of CI"),
            (issue("Leaf", by=ca).signer, trust_in(ca), 100, "the certificate of the CA Root"),
            (stamped, trust_in(CI, authority=stamper), 900, "the certificate of the timestamp authority Clock"),
            (
                CI.signer,
                replace(TRUST, until={None: {CI.certificate: day(5).date()}}),
                5,
                "the trust file's `until` for CI",
            ),
        ]
        for signer, trust, days, cause in cases:
            (folder := tmp_path / str(days)).mkdir()
            entry = append(folder, trust, signer, record(), {})
            assert end_of_proof(day(days - 1), entry, trust) is None
            end = end_of_proof(day(4000), entry, trust)
            assert (end.at.date(), end.cause) == (day(days).date(), cause)


@pytest.mark.parametrize("has_left", [False, True])
def test_a_warning_then_time_unproven_then_a_rescue(tmp_path, kept, clock, has_left):
    CI.save(tmp_path / "ci")
    key = issue("Next").save(tmp_path / "next")
    old = f"{{certificate: ci.crt, until: {day(400).date()}}}" if has_left else "ci.crt"
    (tmp_path / "trust.yaml").write_text(f"issuers: [next.crt, {old}]\narchive: archive\n")
    options, head = ["--trust", tmp_path / "trust.yaml"], read(kept)[-1].digest
    assert "archive renew" not in run("archive", "verify", *options).out
    move(clock, 350)
    ran = run("archive", "verify", *options)
    assert (ran.code, "archive renew" in ran.out) == (0, True)
    move(clock, 500 if has_left else 800)
    ran = run("archive", "verify", *options)
    assert (ran.code, "TIME UNPROVEN" in ran.out, "altered" in ran.out + ran.err) == (5, True, False)
    assert run("archive", "renew", *options, "--key", key).code == 5
    assert run("archive", "renew", *options, "--key", key, "--head", head).code == 0
    assert run("archive", "verify", *options, "--format", "json").json["entries"] == 2
    assert run("archive", "verify", *options).code == 0


def test_an_issuers_entry_from_after_they_left_is_not_rescued(kept, clock):
    late = by_hand(kept, CI, renewal, days=10)
    move(clock, 20)
    with pytest.raises(NotAuthentic, match="only until"):
        read(kept, replace(TRUST, until={None: {CI.certificate: day(5).date()}}), late.digest)


def test_the_commands_honour_a_pinned_head(tmp_path, kept):
    key, head = CI.save(tmp_path / "ci"), append(kept, TRUST, CI.signer, renewal, {}).digest
    (trust := tmp_path / "trust.yaml").write_text(f"issuers: [ci.crt]\narchive: {{path: archive, head: '{head}'}}\n")
    assert run("archive", "verify", "--trust", trust, "--format", "json").json["head_checked"]
    shutil.rmtree(kept / "entries/000002")
    assert run("archive", "verify", "--trust", trust).code == 5
    assert run("archive", "renew", "--trust", trust, "--key", key).code == 5


def test_an_approver_adds_only_a_copy_that_they_rejected(tmp_path, office):
    def add(folder, key):
        options = ["--archive", tmp_path / "a", "--trust", office.trust, "--key", office.key(key)]
        return run("archive", "add", folder, *options).code

    rejected = office.copy("waiting", tmp_path)
    assert office.approve(rejected, "safety", "reject", "Too risky.").code == 0
    assert [add(office.folder / "approved", "safety"), add(rejected, "product")] == [3, 3]
    assert not (tmp_path / "a").exists()
    assert add(rejected, "safety") == 0
    assert run("verify", office.folder / "approved", "--trust", office.trust, "--archive", tmp_path / "a").code == 4


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("resolution", ["markers", "mixed", "renumbered"])
def test_two_git_branches_that_each_added_an_entry(tmp_path, kept, resolution):
    def git(*words):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *who, *words], cwd=kept, capture_output=True, check=False).returncode

    def commit():
        assert git("add", ".") == git("commit", "-m", "Add") == 0

    def verify():
        return run("archive", "verify", "--archive", kept, "--trust", CI.save(tmp_path / "ci").with_suffix(".crt"))

    git("init", "-b", "main")
    commit()
    git("switch", "-c", "other")
    append(kept, TRUST, CI.signer, record(version="2"), {"record/record.json": b"2", "record/approvals/x": b"yes"})
    theirs = shutil.copytree(kept / "entries/000002", tmp_path / "theirs")
    commit()
    git("switch", "main")
    append(kept, TRUST, CI.signer, record(version="3"), {"record/record.json": b"3"})
    commit()
    assert git("merge", "other") == 1
    if resolution != "markers":
        assert git("checkout", "--ours", "entries") == 0
    if resolution == "renumbered":
        shutil.copytree(theirs, kept / "entries/000003")
    git("add", ".")
    ran = verify()
    assert (ran.code, "two git branches each added an entry 2" in ran.err, "git restore" in ran.err) == (5, True, True)
    assert git("restore", "--source=main", "--staged", "--worktree", "entries") == 0
    assert verify().code == 0
