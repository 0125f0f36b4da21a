"""Whose word a chain of entries rests on, and until when it proves time.

The newest issuer's entry vouches for all before it. An approver's entry vouches for nothing: it can only stand in a
release's way, and one that no issuer's entry follows yet is checked on its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from cryptography import x509

from releaserecord.archive.chain.disowning import STEPS
from releaserecord.archive.chain.entry import Entry
from releaserecord.problems import NotAuthentic
from releaserecord.record.documents.archive_entry import Claim, EntryClaim, EventClaim
from releaserecord.signing.signature import Chain, Signature, name_of
from releaserecord.signing.trust import Trust, capacity

_SECOND = timedelta(seconds=1)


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
        if not entry.disowned:
            _check_signer(entry, trust, now)
        if entry.is_by_an_issuer:
            return


def _check_signer(entry: Entry, trust: Trust, now: datetime) -> None:
    signature = entry.unseal().signature
    chain, role = signature.chain, entry.claim.approver
    signed_at = _stamped_or(min(entry.added_at, now), signature, trust, now)
    signed_by = f"entry {entry.number} is signed by {name_of(signature.certificate)}"
    if not trust.allows(chain, role, signed_at):
        advice = "if they have left, list them as `{certificate: FILE, until: LAST-DAY}`. " + STEPS
        reason = trust.why_not(chain, role, signed_at) or advice
        raise NotAuthentic(f"{signed_by}, whom the trust file does not name {capacity(role)}: {reason}")
    # An approver's `until` is not looked at, as a rejection or a withdrawal always counts.
    if entry.is_by_an_issuer and trust.has_left(chain, None, signed_at):
        raise NotAuthentic(f"{signed_by} on {signed_at:%Y-%m-%d}, but {trust.until_text(chain, None)}. {STEPS}")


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


@dataclass(frozen=True)
class EndOfProof:
    """When an issuer's entry stops proving time, and whose expiry is the cause."""

    entry: int
    at: datetime
    """The last second at which it holds."""
    cause: str
    """What ends then, such as `the certificate of the CA Acme`."""
    is_an_until: bool
    """Whether the trust file ended the key, as it does for one that was stolen."""

    def warning(self) -> str:
        """For when it is near, or when only a head digest that was kept elsewhere makes up for it."""
        return (
            f"Entry {self.entry} proves time by itself only until {self.at:%Y-%m-%d}, the end of {self.cause}. "
            "Run `archive renew` with a key or a timestamp that lasts longer."
        )

    def explanation(self) -> str:
        """For after it has ended."""
        words = (
            f"intact, time unproven: the entries are in order, and entry {self.entry} is signed with a key that the "
            f"trust file names. But {self.cause} ended on {self.at:%Y-%m-%d}, and nothing shows that it was signed "
            "before then. Run `archive renew --head DIGEST`, with the newest head digest that was kept elsewhere"
        )
        return f"{words}. {STEPS}" if self.is_an_until else words


def end_of_proof(time: datetime, entry: Entry, trust: Trust) -> EndOfProof | None:
    """How an issuer's entry has stopped proving time by then. None: it has not."""
    signature = entry.unseal().signature
    if proves_time(signature, trust, time):
        return None
    # Halving asks only the trust file's own rules, whichever certificate, path or `until` decides.
    holds, ended = entry.added_at, time
    while ended - holds > _SECOND:
        middle = holds + _SECOND * max(1, (ended - holds) // _SECOND // 2)
        if proves_time(signature, trust, middle):
            holds = middle
        else:
            ended = middle
    is_an_until = trust.has_left(signature.chain, None, time)
    return EndOfProof(entry.number, holds, _what_ends(holds, signature, trust), is_an_until)


def _what_ends(at: datetime, signature: Signature, trust: Trust) -> str:
    if signature.timestamp and trust.proof_of(signature, at) and not trust.proof_of(signature, at + _SECOND):
        authority, *others = signature.timestamp.chain
        ending = _expiring(at, [authority, *others, *trust.timestamp_authorities])
        if ending in (None, authority):
            return f"the certificate of the timestamp authority {name_of(authority)}"
        return f"the certificate of the timestamp authority's CA {name_of(ending)}"
    ending = _expiring(at, [*signature.chain, *trust.issuers])
    if ending is None:
        return f"the trust file's `until` for {name_of(signature.certificate)}"
    if ending == signature.certificate:
        return f"the certificate of {name_of(ending)}"
    return f"the certificate of the CA {name_of(ending)}"


def _expiring(at: datetime, certificates: list[x509.Certificate]) -> x509.Certificate | None:
    return next((item for item in certificates if item.not_valid_after_utc == at), None)
