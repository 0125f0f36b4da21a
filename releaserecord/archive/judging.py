"""Whether the reader's trust file clears a stored record, by verification's own rules and its signed verdict."""

from collections.abc import Sequence
from datetime import datetime

from releaserecord.archive.chain.entry import Entry, RecordEntry
from releaserecord.archive.chain.links import before_first_of
from releaserecord.archive.chain.stored import StoredRecord
from releaserecord.archive.history.earlier import rejections_of_the_same_system
from releaserecord.problems import Expired
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.standards import shortfalls
from releaserecord.signing.signature import sha256
from releaserecord.signing.trust import Trust
from releaserecord.verification.clearance import clearance_of, under_the_trust_file
from releaserecord.verification.signers import Held, Signed, has_lapsed, vouch_for_all


def judge(stored: StoredRecord, held: Held, trust: Trust, now: datetime) -> Clearance:
    """Raises `NotAuthentic` for an untrusted signer, or its kind `Expired` for one who has only expired."""
    record, issuer = stored.content, stored.statement.signature
    signatures = [Signed(issuer, None, held.get(sha256(stored.statement.envelope)))]
    for sign_off in stored.sign_offs:
        signatures.append(Signed(sign_off.signature, sign_off.role, held.get(sha256(sign_off.data))))
    expiries = vouch_for_all(signatures, trust, now)
    clearance = clearance_of(stored.id, record.verdict, record.roles, issuer.certificate, stored.sign_offs, trust, now)
    if expiries and clearance.status not in ("rejected", "withdrawn"):
        raise Expired(expiries[0])
    lapsed = [sign_off for sign_off in stored.sign_offs if has_lapsed(sign_off, trust, now, held)]
    return under_the_trust_file(clearance, shortfalls(record.bundle, trust.standards), lapsed)


def with_hidden_history(clearance: Clearance, newest: RecordEntry, entries: Sequence[Entry]) -> Clearance:
    """Not cleared, if the record was found to hide history when it was added.

    Working out each record's history again would take time that grows with the square of their number. So the entry's
    claim is heard here, but only ever against its record.
    """
    claim = newest.claim
    if claim.history_shown or clearance.status in ("rejected", "withdrawn"):
        return clearance
    if clearance.verdict == "pass" and claim.retried:
        return Clearance(status="not-cleared", verdict=clearance.verdict, obstacle="hides-retry")
    if claim.status == "not-cleared" and rejections_of_the_same_system(before_first_of(claim.record, entries), claim):
        return Clearance(status="not-cleared", verdict=clearance.verdict, obstacle="hides-rejection")
    return clearance
