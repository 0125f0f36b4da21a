"""Whose word a chain of entries rests on.

The newest issuer's entry vouches for all before it. An approver's entry vouches for nothing: it can only stand in a
release's way, and one that no issuer's entry follows yet is checked on its own.
"""

from collections.abc import Sequence
from datetime import datetime

from releaserecord.archive.chain.entry import Entry
from releaserecord.problems import NotAuthentic
from releaserecord.record.documents.archive_entry import Claim, EntryClaim, EventClaim
from releaserecord.signing.signature import Chain, Signature, name_of
from releaserecord.signing.trust import Trust, capacity


def is_open_to_its_signer(claim: Claim) -> bool:
    """An issuer may claim anything. An approver may only withdraw a record, or add a copy that their role rejected."""
    if claim.approver is None:
        return True
    if isinstance(claim, EventClaim):
        return claim.what == "withdrawn"
    if isinstance(claim, EntryClaim):
        return claim.sign_offs.get(claim.approver) == "reject" and claim.status in ("rejected", "withdrawn")
    return False


def newest_by_an_issuer(entries: Sequence[Entry]) -> Entry | None:
    """The entry that vouches for the chain."""
    return next((entry for entry in reversed(entries) if entry.is_by_an_issuer), None)


def check_signers(entries: Sequence[Entry], trust: Trust, now: datetime) -> None:
    """Raises `NotAuthentic` if a stranger signed the newest issuer's entry, or any after it.

    A signer who has since expired or left is no stranger: `proves_time` says whether their word still holds.
    """
    for entry in reversed(entries):
        _check_signer(entry, trust, now)
        if entry.is_by_an_issuer:
            return


def _check_signer(entry: Entry, trust: Trust, now: datetime) -> None:
    signature = entry.unseal().signature
    chain, role = signature.chain, entry.claim.approver
    signed_at = _stamped_or(min(entry.added_at, now), signature, trust, now)
    signed_by = f"entry {entry.number} is signed by {name_of(signature.certificate)}"
    if not trust.allows(chain, role, signed_at):
        advice = "if they have left, list them as `{certificate: FILE, until: LAST-DAY}`"
        reason = trust.why_not(chain, role, signed_at) or advice
        raise NotAuthentic(f"{signed_by}, whom the trust file does not name {capacity(role)}: {reason}")
    # An approver's `until` is not looked at, as a rejection or a withdrawal always counts.
    if entry.is_by_an_issuer and trust.has_left(chain, None, signed_at):
        raise NotAuthentic(f"{signed_by} on {signed_at:%Y-%m-%d}, but {trust.until_text(chain, None)}")


def proves_time(signature: Signature, trust: Trust, now: datetime) -> bool:
    """Whether an issuer's signature is trusted at `now`: its signer still is, or was at its trusted timestamp."""
    return may_sign_at(_stamped_or(now, signature, trust, now), signature.chain, None, trust)


def may_sign_at(time: datetime, chain: Chain, role: str | None, trust: Trust) -> bool:
    """Whether the signer is listed in this capacity, and had neither expired nor left."""
    return trust.allows(chain, role, time) and not trust.has_left(chain, role, time)


def _stamped_or(otherwise: datetime, signature: Signature, trust: Trust, now: datetime) -> datetime:
    proof = trust.proof_of(signature, now)
    if proof is None:
        return otherwise
    return proof.time
