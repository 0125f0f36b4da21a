"""Reads and checks an archive's chain of entries.

    ARCHIVE/entries/000001/entry.dsse.json    names every file beside it, and the digest of the entry before
                           record/            the record's folder, as it was when added
                           trust/             the trust file and certificates then in force

The last entry's signature vouches for the whole chain, so only its signer must be trusted today.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from releaserecord.problems import NotAuthentic, quoted, reading
from releaserecord.record.archive_entry import EntryClaim, RecordNote
from releaserecord.signing import dsse
from releaserecord.signing.folder import GIT_ATTRIBUTES, KEEP_LINE_ENDS, STAGING, Files, is_litter, names_in, read_file
from releaserecord.signing.signature import parsing, sha256, spell_time
from releaserecord.signing.trust import Trust

ENTRIES = "entries"
ENTRY = "entry.dsse.json"
_STATEMENT = "archive-entry"
_STORED_TRUST = "trust/trust.yaml"
_MAY_LIE_BESIDE = (".git", "README", "lost+found")


@dataclass(frozen=True)
class Entry:
    envelope: bytes
    claim: EntryClaim

    @property
    def number(self) -> int:
        return self.claim.number

    @property
    def digest(self) -> str:
        return sha256(self.envelope)

    @property
    def folder(self) -> str:
        return folder_of(self.number)

    def unseal(self) -> dsse.Statement:
        """Checks the entry's own signature. Raises `NotAuthentic`."""
        return dsse.unseal(self.envelope, _STATEMENT, f"entry {self.number}")


def folder_of(number: int) -> str:
    """An entry's folder, within the archive."""
    return f"{ENTRIES}/{number:06}"


def head_of(entries: list[Entry]) -> str | None:
    """The digest that stands for the whole chain. An empty archive has none."""
    if not entries:
        return None
    return entries[-1].digest


def newest_of_each_record(entries: list[Entry]) -> list[Entry]:
    """Each record's newest entry, in the order in which the records were first added."""
    return list({entry.claim.record: entry for entry in entries}.values())


def before_first_of(record: str, entries: list[Entry]) -> list[Entry]:
    """The entries that a record is due to have known: all of them, if it has none of its own."""
    return list(takewhile(lambda entry: entry.claim.record != record, entries))


def withdrawal_of(record: str, archive: Path, entries: list[Entry]) -> Entry | None:
    """The first entry whose trust file withdrew this record. Raises `NotAuthentic`."""
    for entry in entries:
        withdrawn = entry.claim.withdrawn
        if withdrawn is None:
            withdrawn = _withdrawn_in_stored_trust(archive, entry)
        if record in withdrawn:
            return entry
    return None


def _withdrawn_in_stored_trust(archive: Path, entry: Entry) -> list[str]:
    """For format 1, whose claims do not list them. Nothing else in that file is as long as a record's id."""
    path = archive / entry.folder / _STORED_TRUST
    stored = read_file(path) if path.exists() else b""
    if dsse.Subject(_STORED_TRUST, sha256(stored)) not in entry.unseal().subjects:
        raise NotAuthentic(f"in entry {entry.number}, `{_STORED_TRUST}` was altered or removed")
    return re.findall("[0-9a-f]{64}", stored.decode())


def next_entry(entries: list[Entry], files: Files, note: RecordNote, signer: dsse.Signer) -> Entry:
    """Signs the entry that follows `entries` and holds `files`."""
    claim = EntryClaim(
        **dict(note), number=len(entries) + 1, previous=head_of(entries), added_at=spell_time(signer.now)
    )
    subjects = [dsse.Subject(name, sha256(files[name])) for name in sorted(files)]
    return Entry(dsse.sign(signer, _STATEMENT, subjects, claim), claim)


def read_entries(archive: Path, trust: Trust, now: datetime, head: str | None = None) -> list[Entry]:
    """The entries, once their order, their links and the last signature are checked. Stored files are not read.

    `head` is a digest that was kept elsewhere, and that some entry must have. Raises `NotAuthentic`.
    """
    entries: list[Entry] = []
    for number in range(1, _count_entries(archive) + 1):
        entries.append(_read_entry(archive, number, previous=head_of(entries)))
    if head is not None:
        head = head.strip().lower()
        if all(entry.digest != head for entry in entries):
            raise NotAuthentic("no entry has the given head digest: the archive's tail was cut, or it was rewritten")
    if entries:
        _vouch_for(entries[-1], trust, now, head)
    return entries


def _count_entries(archive: Path) -> int:
    with reading(archive):
        names = _names_in(archive) - {ENTRIES, STAGING}
        if strangers := sorted(name for name in names if not name.startswith(_MAY_LIE_BESIDE)):
            raise NotAuthentic(f"{archive} holds {quoted(strangers)}, which is no part of an archive")
        if not (archive / ENTRIES).exists():
            return 0
        return len(_names_in(archive / ENTRIES))


def _names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if not is_litter(path.name)}


def _read_entry(archive: Path, number: int, previous: str | None) -> Entry:
    path = archive / folder_of(number) / ENTRY
    if not path.exists():
        raise NotAuthentic(f"entry {number} is missing from the archive, or something else is among its entries")
    with parsing(f"entry {number}"):
        envelope = read_file(path)
        claim = dsse.unchecked_predicate(envelope, EntryClaim)
    if claim.number != number or claim.previous != previous:
        raise NotAuthentic(f"entry {number} does not follow the one before it: one was altered or moved")
    return Entry(envelope, claim)


def _vouch_for(last: Entry, trust: Trust, now: datetime, head: str | None) -> None:
    # A head digest kept elsewhere proves that the entry existed, so its signer's expiry no longer matters.
    if head == last.digest:
        now = datetime.fromisoformat(last.claim.added_at)
    trust.vouch(last.unseal().signature, None, now)


def check_files(archive: Path, entries: list[Entry]) -> None:
    """Raises `NotAuthentic` unless each entry's folder holds exactly the files that it signed."""
    attributes = archive / GIT_ATTRIBUTES
    if entries and (not attributes.exists() or read_file(attributes) != KEEP_LINE_ENDS):
        raise NotAuthentic(f"the archive's {GIT_ATTRIBUTES} was altered or removed")
    for entry in entries:
        _check_entry_files(archive / entry.folder, entry)


def _check_entry_files(folder: Path, entry: Entry) -> None:
    digests = {subject.name: subject.sha256 for subject in entry.unseal().subjects}
    present = set(names_in(folder)) - {ENTRY}
    if missing := digests.keys() - present:
        raise NotAuthentic(f"in entry {entry.number}, {quoted(sorted(missing))} is missing")
    if added := present - digests.keys():
        raise NotAuthentic(f"in entry {entry.number}, {quoted(sorted(added))} was added")
    if altered := [name for name in sorted(present) if sha256(read_file(folder / name)) != digests[name]]:
        raise NotAuthentic(f"in entry {entry.number}, {quoted(altered)} was altered")
