"""Signers with a last day, and the time at which a signature is judged."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from pki import issue, trust_in

from releaserecord.problems import Expired, NotAuthentic, Refusal
from releaserecord.signing.folder import read_folder
from releaserecord.signing.signature import Signature, Timestamp, sha256
from releaserecord.signing.trust import Proof
from releaserecord.verification.documents import verify_files
from releaserecord.verification.facts import NoArchive
from releaserecord.workflows.steps.trust import copy_of, load_trust

TODAY = datetime.now(UTC)


def day(number):
    return TODAY + timedelta(days=number)


def signature_by(holder, authority=None, on=0):
    stamp = Timestamp(day(on), tuple(authority.chain)) if authority else None
    return Signature(tuple(holder.chain), stamp)


def trust_file(tmp_path, text):
    for name in ("ci", "old"):
        issue(name).save(tmp_path / name)
    (tmp_path / "trust.yaml").write_text(text)
    return load_trust(tmp_path / "trust.yaml")


def test_until_ends_at_midnight_utc(tmp_path):
    trust = trust_file(tmp_path, "issuers: [ci.crt, {certificate: old.crt, until: 2027-06-30}]")
    staying, leaving = [(certificate,) for certificate in trust.issuers]
    midnight = datetime(2027, 7, 1, tzinfo=UTC)
    assert not trust.has_left(leaving, None, midnight - timedelta(seconds=1))
    assert trust.has_left(leaving, None, midnight)
    assert not trust.has_left(staying, None, midnight)


def test_the_copy_of_a_trust_file_keeps_dates_and_standards_but_no_path(tmp_path):
    trust = trust_file(
        tmp_path,
        "issuers: {certificate: ci.crt, until: 2030-01-01}\n"
        "approvers: {safety: [old.crt, {certificate: old.crt, until: 2027-06-30}]}\n"
        f"archive: {{path: releases, head: {'ab' * 32}}}\n"
        "standards: {router: {routing: [{metric: coverage, at_least: 80%}]}}\n",
    )
    assert (trust.archive, trust.head) == (tmp_path / "releases", "ab" * 32)
    for name, data in copy_of(trust).items():
        (tmp_path / name).write_bytes(data)
    copy = load_trust(tmp_path / "trust.yaml")
    assert (copy.until, copy.standards, copy.archive) == (trust.until, trust.standards, None)
    assert list(copy.until["safety"].values()) == [date(2027, 6, 30)]
    assert copy.standards["router"]["routing"].gates[0].limit == 0.8


def test_blank_standards_leave_every_system_out(tmp_path):
    assert trust_file(tmp_path, "issuers: ci.crt\nstandards:\n").standards == {}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("issuers: [{certificate: ci.crt, until: 30/06/2027}]", "not a date"),
        ("issuers: [{certificate: ci.crt, until: }]", "until"),
        ("issuers: ci.crt\narchive: {path: releases, head: abc}", "SHA-256"),
    ],
)
def test_a_bad_date_or_head_is_refused(tmp_path, text, named):
    with pytest.raises(Refusal, match=named):
        trust_file(tmp_path, text)


def test_a_listed_ca_does_not_outlast_a_signers_own_until():
    root = issue("Root", ca=True)
    leaver, colleague = issue("Leaver", by=root), issue("Colleague", by=root)
    trust = replace(trust_in(root), issuers=(root.certificate, leaver.certificate))
    one_left = replace(trust, until={None: {leaver.certificate: day(5).date()}})
    one_left.vouch(signature_by(colleague), None, day(10))
    with pytest.raises(Expired, match="names Leaver as an issuer only until"):
        one_left.vouch(signature_by(leaver), None, day(10))
    with pytest.raises(Expired, match="names Colleague as an issuer only until"):
        replace(trust, until={None: {root.certificate: day(5).date()}}).vouch(signature_by(colleague), None, day(10))


def test_an_expired_authority_counts_only_if_the_archive_held_its_timestamp_in_time():
    signer, authority = issue("CI", days=(-1, 30)), issue("Time", stamps=True, days=(-1, 100))
    trust, signature = trust_in(signer, authority=authority), signature_by(signer, authority)
    trust.vouch(signature, None, day(400), Proof(day(90), "timestamp"))
    assert trust.proof_of(signature, day(400), Proof(day(90), "issuer")) == Proof(day(0), "issuer")
    for witnessed in (None, Proof(day(110), "timestamp")):
        with pytest.raises(Expired, match=r"certificate of CI expired .* authority.* certificate of Time expired"):
            trust.vouch(signature, None, day(400), witnessed)


def test_an_expired_ca_is_named_and_an_expired_stranger_is_a_stranger():
    root = issue("Root", ca=True, days=(-1, 30))
    with pytest.raises(Expired, match="the CA Root expired"):
        trust_in(root).vouch(signature_by(issue("CI", by=root)), None, day(40))
    with pytest.raises(NotAuthentic, match="does not name"):
        trust_in(root).vouch(signature_by(issue("Stranger", days=(-1, 30))), None, day(40))


def holding(files, on):
    archives = NoArchive()
    archives.existed_by = lambda record_id: {sha256(data): Proof(day(on), "issuer") for data in files.values()}
    return archives


def with_product_leaving(office):
    trust = load_trust(office.trust)
    return replace(trust, until={"product": {trust.approvers["product"][0]: day(5).date()}})


def test_a_leavers_sign_off_counts_only_if_it_existed_by_their_last_day(office):
    files, trust = read_folder(office.folder / "approved"), with_product_leaving(office)
    assert verify_files(files, trust, day(4)).clearance.cleared
    proven = verify_files(files, trust, day(10), holding(files, on=4))
    assert proven.clearance.cleared and "Test product" in proven.on_issuers_word and not proven.timestamped
    for witnessed in (holding({}, on=4), holding(files, on=7)):
        clearance = verify_files(files, trust, day(10), witnessed).clearance
        assert (clearance.status, clearance.obstacle, clearance.roles) == ("not-cleared", "signer-ended", ["product"])


def test_a_leavers_rejection_always_counts(office, tmp_path):
    record = office.copy("waiting", tmp_path)
    office.approve(record, "product", "reject", "Not yet.")
    found = verify_files(read_folder(record), with_product_leaving(office), day(10))
    assert (found.clearance.status, found.too_late) == ("rejected", [])


def test_pages_that_the_archive_does_not_hold_are_not_dated_by_their_content(office):
    files, trust = read_folder(office.folder / "approved"), load_trust(office.trust)
    assert verify_files(files, trust, day(8000), holding(files, on=1)).clearance.cleared
    without_pdf = {name: data for name, data in files.items() if name != "record.pdf"}
    with pytest.raises(Expired, match="signing time unproven"):
        verify_files(files, trust, day(8000), holding(without_pdf, on=1))


def test_a_system_that_the_standards_leave_out_is_not_cleared(office):
    trust = replace(load_trust(office.trust), standards={})
    clearance = verify_files(read_folder(office.folder / "approved"), trust, day(1)).clearance
    assert (clearance.cleared, clearance.obstacle) == (False, "no-standards")
