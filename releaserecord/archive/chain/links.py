"""Reads and checks an archive's chain of entries.

    ARCHIVE/entries/000001/entry.dsse.json    names every file beside it, and the digest of the entry before
                           record/            the record's folder, as it was when added, if the entry holds one
                           trust/             the trust file and certificates then in force

`vouching` says whose signatures the chain rests on.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from releaserecord.archive.chain import vouching
from releaserecord.archive.chain.entry import ENTRIES, ENTRY, Entry, EventEntry, RecordEntry, folder_of, parse_entry
from releaserecord.archive.chain.forks import forked_at, has_conflict_markers, perhaps_forked_at
from releaserecord.archive.chain.lapse import Lapse, lapse_by
from releaserecord.problems import Expired, NotAuthentic, quoted, reading
from releaserecord.record.documents.archive_entry import EntryClaim, EventClaim
from releaserecord.signing import dsse
from releaserecord.signing.folder import STAGING, is_litter, read_file
from releaserecord.signing.signature import parsing, sha256
from releaserecord.signing.trust import Trust

_STORED_TRUST = "trust/trust.yaml"
_MAY_LIE_BESIDE = (".git", "README", "lost+found")


class HeadMissing(NotAuthentic):
    """No entry has the digest that was given, or that the trust file pins."""


class TimeUnproven(Expired):
    """The chain is intact, but its newest issuer has expired or left, and nothing shows that they signed in time."""


@dataclass(frozen=True)
class Reading:
    """An intact chain."""

    entries: list[Entry]
    lapse: Lapse | None
    """Why it has stopped proving time, if it has. It may then be shown, but must not help to clear a release."""


def head_of(entries: Sequence[Entry]) -> str | None:
    """The digest that stands for the whole chain. An empty archive has none."""
    if not entries:
        return None
    return entries[-1].digest


def records_in(entries: Sequence[Entry]) -> list[RecordEntry]:
    """The entries that hold a record. An approver's adds their rejection to what was known of it, and nothing else."""
    records = []
    known: dict[str, EntryClaim] = {}
    for entry in entries:
        claim = entry.claim
        if not isinstance(claim, EntryClaim):
            continue
        if claim.approver is not None and claim.record in known:
            claim = _with_rejection(known[claim.record], claim)
        known[claim.record] = claim
        records.append(RecordEntry(entry.envelope, claim))
    return records


def _with_rejection(known: EntryClaim, rejection: EntryClaim) -> EntryClaim:
    return known.but(
        number=rejection.number,
        previous=rejection.previous,
        added_at=rejection.added_at,
        approver=rejection.approver,
        status=rejection.status,
        withdrawn=rejection.withdrawn,
        sign_offs=known.sign_offs | {str(rejection.approver): "reject"},
    )


def events_in(entries: Sequence[Entry]) -> list[EventEntry]:
    """The entries that note an event."""
    return [EventEntry(entry.envelope, entry.claim) for entry in entries if isinstance(entry.claim, EventClaim)]


def newest_of_each_record(entries: Sequence[Entry]) -> list[RecordEntry]:
    """The newest entry that holds each record, in the order in which the records were first added."""
    return list({entry.claim.record: entry for entry in records_in(entries)}.values())


def copies_of(record: str, entries: Sequence[Entry]) -> list[RecordEntry]:
    """The entries that hold the record with this id, oldest first."""
    return records_in([entry for entry in entries if _holds(entry, record)])


def before_first_of(record: str, entries: Sequence[Entry]) -> list[Entry]:
    """The entries that a record is due to have known: all of them, if none holds it."""
    return list(takewhile(lambda entry: not _holds(entry, record), entries))


def _holds(entry: Entry, record: str) -> bool:
    return isinstance(entry.claim, EntryClaim) and entry.claim.record == record


def withdrawal_of(record: str, archive: Path, entries: Sequence[Entry]) -> Entry | None:
    """The first entry that withdrew this record, as an event or by its trust file. Raises `NotAuthentic`."""
    return next((entry for entry in entries if record in withdrawn_by(entry, archive)), None)


def withdrawn_by(entry: Entry, archive: Path) -> list[str]:
    """The ids of the records that this entry withdraws. Raises `NotAuthentic`."""
    claim = entry.claim
    if isinstance(claim, EventClaim) and claim.what == "withdrawn":
        return [claim.record]
    if not isinstance(claim, EntryClaim):
        return []
    if claim.withdrawn is None:
        return _withdrawn_in_stored_trust(archive, entry)
    return claim.withdrawn


def _withdrawn_in_stored_trust(archive: Path, entry: Entry) -> list[str]:
    """For format 1, whose claims do not list them. Nothing else in that file is as long as a record's id."""
    path = archive / entry.folder / _STORED_TRUST
    stored = read_file(path) if path.exists() else b""
    if dsse.Subject(_STORED_TRUST, sha256(stored)) not in entry.unseal().subjects:
        raise NotAuthentic(f"in entry {entry.number}, `{_STORED_TRUST}` was altered or removed")
    return re.findall("[0-9a-f]{64}", stored.decode())


def read_entries(archive: Path, trust: Trust, now: datetime, head: str | None = None) -> list[Entry]:
    """`read_chain`, for a chain that must still prove time. Raises `NotAuthentic`, or its kind `TimeUnproven`."""
    found = read_chain(archive, trust, now, head)
    if found.lapse:
        raise TimeUnproven(f"the archive is {found.lapse.explanation()}")
    return found.entries


def read_chain(archive: Path, trust: Trust, now: datetime, head: str | None = None) -> Reading:
    """The entries, once their order, their links and their newest signers are checked. Stored files are not read.

    `head` is a digest that was kept elsewhere. Some entry must have it, and some entry the trust file's pinned head.
    Raises `NotAuthentic`, or its kind `HeadMissing`.
    """
    entries: list[Entry] = []
    for number in range(1, _count_entries(archive) + 1):
        entry = _read_entry(archive, number)
        _check_follows(entry, number, entries)
        entries.append(entry)
    _check_dates(entries)
    pinned = max(_number_of(head, "the given head", entries), _number_of(trust.head, "the trust file's head", entries))
    vouching.check_signers(entries, trust, now)
    newest = vouching.newest_by_an_issuer(entries)
    # A head digest kept elsewhere proves that the entries up to it existed, so their signers' expiry does not matter.
    if newest is None or newest.number <= pinned:
        return Reading(entries, None)
    return Reading(entries, lapse_by(now, newest, trust))


def _number_of(head: str | None, what: str, entries: list[Entry]) -> int:
    """The number of the entry that has this digest, or 0 if there is no digest."""
    if head is None:
        return 0
    for entry in reversed(entries):
        if entry.digest == head.strip().lower():
            return entry.number
    raise HeadMissing(f"no entry has {what} digest: the archive's tail was cut, or it was rewritten")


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


def _read_entry(archive: Path, number: int) -> Entry:
    path = archive / folder_of(number) / ENTRY
    if not path.exists():
        raise NotAuthentic(f"entry {number} is missing from the archive, or something else is among its entries")
    with parsing(f"entry {number}"):
        envelope = read_file(path)
        if has_conflict_markers(envelope):
            raise NotAuthentic(forked_at(number))
        entry = parse_entry(envelope)
    if not vouching.is_open_to_its_signer(entry.claim):
        raise NotAuthentic(f"entry {number} is an approver's, but is neither a withdrawal nor their own rejection")
    return entry


def _check_follows(entry: Entry, number: int, earlier: list[Entry]) -> None:
    if entry.number == number and entry.claim.previous == head_of(earlier):
        return
    for other in earlier:
        if other.claim.previous == entry.claim.previous and other.envelope != entry.envelope:
            raise NotAuthentic(forked_at(other.number))
    message = f"entry {number} does not follow the one before it: one was altered or moved"
    if entry.number == number and earlier:
        message += f". {perhaps_forked_at(number - 1)}"
    raise NotAuthentic(message)


def _check_dates(entries: list[Entry]) -> None:
    """Format 1 did not hold its writers' clocks to any order, so the entries of it that start a chain are let be."""
    of_format_1 = len(list(takewhile(_is_of_format_1, entries)))
    latest = None
    for entry in entries:
        with parsing(f"entry {entry.number}"):
            added_at = entry.added_at
        if latest is None or added_at >= latest.added_at:
            latest = entry
        elif entry.number > of_format_1:
            raise NotAuthentic(f"entry {entry.number} is dated before entry {latest.number}, which it follows")


def _is_of_format_1(entry: Entry) -> bool:
    return isinstance(entry.claim, EntryClaim) and entry.claim.withdrawn is None
