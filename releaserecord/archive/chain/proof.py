"""By when an archive proves that a signature existed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from releaserecord.archive.chain.entry import Entry
from releaserecord.record.documents.archive_entry import EntryClaim
from releaserecord.signing.trust import Proof, Trust


@dataclass(frozen=True)
class _Witness:
    """An issuer's entry that holds a record."""

    entry: Entry
    record: str
    issuers_word: datetime

    def add_to(self, proofs: dict[str, Proof], trust: Trust, now: datetime) -> None:
        statement = self.entry.unseal()
        proof = trust.proof_of(statement.signature, now) or Proof(self.issuers_word, "issuer")
        for subject in statement.subjects:
            if subject.name.startswith("record/"):
                proofs.setdefault(subject.sha256, proof)


def existed_by(entries: Sequence[Entry], record_id: str, trust: Trust, now: datetime) -> dict[str, Proof]:
    """The SHA-256 of each of the record's files → the time of the first issuer's entry that holds it.

    `entries` must be a chain that still proves time, as `read_entries` gives. Raises `NotAuthentic`.
    """
    proofs: dict[str, Proof] = {}
    for witness in _witnesses(entries):
        if witness.record == record_id:
            witness.add_to(proofs, trust, now)
    return proofs


def each_existed_by(entries: Sequence[Entry], trust: Trust, now: datetime) -> dict[str, dict[str, Proof]]:
    """Record's id → its `existed_by`, for all that an issuer's entry holds, in one pass. Raises `NotAuthentic`."""
    proofs: dict[str, dict[str, Proof]] = {}
    for witness in _witnesses(entries):
        witness.add_to(proofs.setdefault(witness.record, {}), trust, now)
    return proofs


def _witnesses(entries: Sequence[Entry]) -> Iterator[_Witness]:
    latest = datetime.min.replace(tzinfo=UTC)
    for entry in entries:
        # Entries of format 1 may be dated out of order, and none existed before those that it follows.
        latest = max(latest, entry.added_at)
        if entry.is_by_an_issuer and isinstance(entry.claim, EntryClaim):
            yield _Witness(entry, entry.claim.record, latest)
