"""Reads and checks an archive's chain of entries.

    ARCHIVE/entries/000001/entry.dsse.json    names every file beside it, and the digest of the entry before
                           record/            the record's folder, as it was when added, if the entry holds one
                           trust/             the trust file and certificates then in force
                           evidence/          the record's bundle and rows, if they were given and are not erased

`vouching` says whose signatures the chain rests on, and `disowning` which entries have lost theirs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from releaserecord.archive.chain import disowning, vouching
from releaserecord.archive.chain.entry import ENTRIES, ENTRY, Entry, folder_of, parse_entry
from releaserecord.problems import Expired, NotAuthentic, quoted, reading
from releaserecord.record.documents.archive_entry import EntryClaim
from releaserecord.signing import dsse
from releaserecord.signing.folder import STAGING, is_litter, read_file
from releaserecord.signing.signature import parsing, sha256
from releaserecord.signing.trust import Trust

_STORED_TRUST = "trust/trust.yaml"
_GIT_CONFLICT_MARKER = b"<<<<<<< "
_MAY_LIE_BESIDE = (".git", "README", "lost+found")


class HeadMissing(NotAuthentic):
    """No entry has the digest that was given, or that the trust file pins."""


class TimeUnproven(Expired):
    """The chain is intact, but its newest issuer has expired or left, and nothing shows that they signed in time."""


@dataclass(frozen=True)
class IntactChain:
    """Entries whose order, links and newest signers were checked."""

    entries: list[Entry]
    end_of_proof: vouching.EndOfProof | None
    """Why it has stopped proving time, if it has. It may then be shown, but must not help to clear a release."""


def head_of(entries: Sequence[Entry]) -> str | None:
    """The digest that stands for the whole chain. An empty archive has none."""
    if not entries:
        return None
    return entries[-1].digest


def read_entries(
    archive: Path, trust: Trust, now: datetime, head: str | None = None, *, to_renew: bool = False
) -> list[Entry]:
    """`read_chain`, for a chain that must still prove time. Raises `NotAuthentic`, or its kind `TimeUnproven`."""
    found = read_chain(archive, trust, now, head, to_renew=to_renew)
    if found.end_of_proof:
        raise TimeUnproven(f"the archive is {found.end_of_proof.explanation()}")
    return found.entries


def read_chain(
    archive: Path, trust: Trust, now: datetime, head: str | None = None, *, to_renew: bool = False
) -> IntactChain:
    """The entries, once their order, their links and their newest signers are checked. Stored records are not read.

    `head` is a digest that was kept elsewhere. Some entry must have it, and some entry the trust file's pinned head.
    `to_renew` gives the chain as a renewal will leave it: what an ended key signed after `head` is disowned.
    Raises `NotAuthentic`, or its kind `HeadMissing`.
    """
    entries: list[Entry] = []
    for number in range(1, _count_entries(archive) + 1):
        entry = _read_entry(archive, number)
        _check_follows(entry, number, entries)
        entries.append(entry)
    given = _number_of(head, "the given head", entries)
    pending = disowning.to_disown(entries[given:], trust, now) if to_renew and given else []
    entries = disowning.with_disowned(entries, pending, now)
    _check_dates(entries)
    pinned = max(given, _number_of(trust.head, "the trust file's head", entries))
    vouching.check_signers(entries, trust, now)
    entries = [_with_its_withdrawals(archive, entry) for entry in entries]
    newest = vouching.newest_by_an_issuer(entries)
    # A head digest kept elsewhere proves that the entries up to it existed, so their signers' expiry does not matter.
    if newest is None or newest.number <= pinned:
        return IntactChain(entries, None)
    return IntactChain(entries, vouching.end_of_proof(now, newest, trust))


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
        if _GIT_CONFLICT_MARKER in envelope:
            raise NotAuthentic(_forked_at(number))
        entry = parse_entry(envelope)
    if not vouching.is_open_to_its_signer(entry.claim):
        raise NotAuthentic(f"entry {number} is an approver's, but is neither a withdrawal nor their own rejection")
    return entry


def _check_follows(entry: Entry, number: int, earlier: list[Entry]) -> None:
    if entry.number == number and entry.claim.previous == head_of(earlier):
        return
    for other in earlier:
        if other.claim.previous == entry.claim.previous and other.envelope != entry.envelope:
            raise NotAuthentic(_forked_at(other.number))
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


def _with_its_withdrawals(archive: Path, entry: Entry) -> Entry:
    """A claim of format 1 does not list them, so they are taken from its copy of the trust file."""
    if not _is_of_format_1(entry):
        return entry
    path = archive / entry.folder / _STORED_TRUST
    stored = read_file(path) if path.exists() else b""
    if dsse.Subject(_STORED_TRUST, sha256(stored)) not in entry.unseal().subjects:
        raise NotAuthentic(f"in entry {entry.number}, `{_STORED_TRUST}` was altered or removed")
    withdrawn = re.findall("[0-9a-f]{64}", stored.decode())  # nothing else in that file is as long as a record's id
    return replace(entry, claim=entry.claim.but(withdrawn=withdrawn))


def _forked_at(number: int) -> str:
    return f"two git branches each added an entry {number}. {_how_to_mend(number)}"


def perhaps_forked_at(number: int) -> str:
    """For damage that a merge would explain, though something else may have done it."""
    return f"If two git branches each added an entry {number}, the merge mixed them. {_how_to_mend(number)}"


def _how_to_mend(number: int) -> str:
    return (
        f"Signed entries cannot be merged or renumbered. Keep the main branch's entries from {number} on, exactly as "
        "they were (`git restore --source=BRANCH --staged --worktree entries`, in the archive). Then add the other "
        "branch's records and events again, with `archive add` and `archive event`, and let only one job write here"
    )
