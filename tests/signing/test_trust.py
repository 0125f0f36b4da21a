"""Whose signature counts, and as of when."""

from datetime import UTC, datetime, timedelta

import pytest
from pki import issue, trust_in

from releaserecord import NotAuthentic
from releaserecord.signing.signature import Signature, Timestamp
from releaserecord.signing.trust import is_trusted, same_signer
from releaserecord.workflows.steps.trust import copy_of, load_trust
from releaserecord.workflows.steps.writing import write_folder


def in_days(days):
    return datetime.now(UTC) + timedelta(days)


def test_only_a_ca_can_vouch_for_others():
    root, pinned = issue("Root", ca=True), issue("Pinned")
    leaf = issue("Leaf", by=root)

    def trusted(anchor, holder):
        return is_trusted((anchor.certificate,), tuple(holder.chain), in_days(0))

    assert trusted(root, leaf) and trusted(pinned, pinned)
    assert not trusted(pinned, issue("Minted", by=pinned))
    assert not trusted(root, issue("Minted", by=leaf))
    assert not trusted(root, issue("Leaf", by=issue("Root", ca=True)))
    assert not trusted(root, issue("Leaf", by=issue("Lapsed CA", by=root, ca=True, days=(-9, -1))))


def test_a_signer_counts_only_in_the_capacity_for_which_they_are_listed():
    issuer, safety = issue("CI"), issue("Safety")
    trust, signature = trust_in(issuer, safety=safety, product=issuer), Signature(tuple(safety.chain), None)
    trust.vouch(signature, "safety", in_days(0))
    for role, words in ((None, "as an issuer"), ("product", "for the role `product`"), ("legal", "no `approvers`")):
        with pytest.raises(NotAuthentic, match=words):
            trust.vouch(signature, role, in_days(0))


def test_only_a_listed_timestamp_authority_proves_that_a_signature_came_before_expiry():
    signer, authority, clerk = issue("CI", days=(-1, 30)), issue("Time", stamps=True), issue("Not for time")

    def vouch(stamped_by, on_day, listed):
        signature = Signature(tuple(signer.chain), Timestamp(in_days(on_day), tuple(stamped_by.chain)))
        trust_in(signer, authority=listed).vouch(signature, None, in_days(400))

    vouch(authority, 0, listed=authority)
    with pytest.raises(NotAuthentic, match="valid when it signed"):
        vouch(authority, 31, listed=authority)
    for stamped_by, listed in ((authority, None), (clerk, clerk)):
        with pytest.raises(NotAuthentic, match="signing time unproven"):
            vouch(stamped_by, 0, listed)


def test_one_name_is_one_signer_only_under_one_ca():
    root = issue("Root", ca=True)
    first = issue("Reviewer", by=root).certificate
    assert same_signer(first, first) and same_signer(first, issue("Reviewer", by=root).certificate)
    assert not same_signer(first, issue("Another reviewer", by=root).certificate)
    assert not same_signer(issue("Reviewer").certificate, issue("Reviewer").certificate)


def test_a_copy_of_a_trust_file_says_the_same(tmp_path):
    trust = trust_in(issue("CI"), withdrawn=["ab" * 32], authority=issue("Time"), safety=issue("Safety"))
    write_folder(tmp_path / "copy", copy_of(trust))
    assert load_trust(tmp_path / "copy/trust.yaml") == trust
