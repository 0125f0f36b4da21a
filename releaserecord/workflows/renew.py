"""Signs an archive's chain afresh, and disowns what a stolen key added to it."""

from dataclasses import dataclass
from pathlib import Path

from releaserecord.archive.chain.disowning import has_ended
from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.stored import check_files, stored_record
from releaserecord.archive.index import Index
from releaserecord.problems import NotAuthentic, Problem, Refusal
from releaserecord.record.documents.archive_entry import DisownedEntry, Place, RenewalClaim
from releaserecord.record.documents.record import Record
from releaserecord.signing import dsse
from releaserecord.signing.folder import file_names
from releaserecord.signing.trust import same_signer
from releaserecord.workflows.steps.appending import Writer, append, writer_for
from releaserecord.workflows.steps.sealing import Secret


@dataclass(frozen=True)
class Renewed:
    """The renewal's entry, and what it did."""

    entry: Entry
    disowned: list[Entry]
    passed_the_head: bool
    """Whether any entry followed the given head."""


def renew(
    archive: Path | None,
    trust: str | Path,
    key: str | Path,
    *,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    head: str | None = None,
) -> Renewed:
    """Checks every stored file, and signs the chain afresh. Raises `Refusal` or `NotAuthentic`, with nothing added.

    What a key whose `until` has come signed after `head` is disowned. If the rest has stopped proving time, `head`
    must be the digest of its newest issuer's entry, or of a later one.
    """
    writer = writer_for(archive, trust, key, passphrase, timestamp_url)
    disowned: list[Entry] = []

    def make_claim(index: Index, place: Place) -> RenewalClaim:
        if not index.entries:
            raise Refusal(Problem("unreadable-file", f"{writer.archive} has no entries to renew", fix="check the path"))
        check_files(writer.archive, index.entries)
        disowns = []
        for entry in index.disowned:
            if entry.disowned and entry.disowned.by == place.number:
                disowned.append(entry)
                issued = _issued_its_record(entry, writer.archive)
                disowns.append(
                    DisownedEntry(number=entry.number, signer=entry.disowned.signer, issued_its_record=issued)
                )
        if disowns:
            _check_is_a_new_key(writer)
        return RenewalClaim(**dict(place), disowns=disowns or None, withdrawn=sorted(writer.trust.withdrawn) or None)

    entry = append(writer.archive, writer.trust, writer.signer, make_claim, {}, head, to_renew=True)
    return Renewed(entry, disowned, head is not None and head.strip().lower() != entry.claim.previous)


def _check_is_a_new_key(writer: Writer) -> None:
    """A key still signs on the day of its `until`, but must not say which entries are stolen."""
    if has_ended(writer.signer.key.chain, None, writer.trust, writer.signer.now):
        message = "this key's `until` is today, so it cannot disown the entries after that head"
        raise Refusal(Problem("signer-not-allowed", message, fix="list a new key under `issuers`, and renew with that"))


def _issued_its_record(entry: Entry, archive: Path) -> bool:
    envelope = stored_record(archive, entry).get(file_names(Record.name).statement)
    if envelope is None:
        return False
    try:
        issuer = dsse.unseal_any(envelope, "the record").signature.certificate
    except NotAuthentic:
        return False  # a thief may have stored anything, and that must not stop the renewal
    return same_signer(issuer, entry.unseal().signature.certificate)
