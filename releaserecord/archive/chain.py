"""Reads and checks an archive.

    ADIR/entries/000001/entry.dsse.json    names every file beside it, and the digest of the entry before
                        record/            the record's folder, as it was when added
                        trust/             the trust file and certificates then in force

The last entry's signature vouches for the whole chain, so only its signer must be trusted today.
"""

import json
from base64 import b64decode
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from releaserecord.problems import NotAuthentic, quoted, reading
from releaserecord.seal import dsse
from releaserecord.seal.folder import STAGING, Files, is_litter, names_in, read_file
from releaserecord.seal.signature import parsing, sha256, spell_time
from releaserecord.seal.trust import Trust

ENTRIES, ENTRY, KIND = "entries", "entry.dsse.json", "archive-entry"
GIT_ATTRIBUTES = ".gitattributes", b"* -text\n"


@dataclass(frozen=True)
class Entry:
    number: int
    digest: str
    envelope: bytes
    facts: dict[str, Any]

    @property
    def folder(self) -> str:
        return folder_of(self.number)


def folder_of(number: int) -> str:
    return f"{ENTRIES}/{number:06}"


def next_entry(entries: list[Entry], files: Files, facts: dict[str, Any], signer: dsse.Signer) -> Entry:
    facts = facts | {
        "number": len(entries) + 1,
        "previous": entries[-1].digest if entries else None,
        "added_at": spell_time(signer.now),
    }
    envelope = dsse.sign(signer, KIND, sorted((name, sha256(data)) for name, data in files.items()), facts)
    return Entry(len(entries) + 1, sha256(envelope), envelope, facts)


def read_entries(archive: Path, trust: Trust, now: datetime, head: str | None = None) -> list[Entry]:
    """The entries, once their order, their links and the last signature are checked. Stored files are not read."""
    with reading(archive):
        others = {path.name for path in archive.iterdir()} - {ENTRIES, STAGING}
        folders = (archive / ENTRIES).iterdir() if (archive / ENTRIES).exists() else ()
        names = {path.name for path in folders if not is_litter(path.name)}
    if added := sorted(
        name for name in others if not is_litter(name) and not name.startswith((".git", "README", "lost+found"))
    ):
        raise NotAuthentic(f"{archive} holds {quoted(added)}, which is no part of an archive")
    entries: list[Entry] = []
    for number in range(1, len(names) + 1):
        if not (path := archive / folder_of(number) / ENTRY).exists():
            raise NotAuthentic(f"entry {number} is missing from the archive, or something else is among its entries")
        with parsing(f"entry {number}"):
            envelope = read_file(path)
            facts = json.loads(b64decode(json.loads(envelope)["payload"]))["predicate"]
            if (facts["number"], facts["previous"]) != (number, entries[-1].digest if entries else None):
                raise NotAuthentic(f"entry {number} does not follow the one before it: one was altered or moved")
        entries.append(Entry(number, sha256(envelope), envelope, facts))
    head = head if head is None else head.strip().lower()
    if head is not None and head not in (entry.digest for entry in entries):
        raise NotAuthentic("no entry has the given head digest: the archive's tail was cut, or it was rewritten")
    if entries:
        last = entries[-1]
        signature = dsse.unseal(last.envelope, KIND, f"entry {last.number}").signature
        # A head digest kept elsewhere proves that the entry existed, so its signer's expiry no longer matters.
        trust.vouch(signature, None, datetime.fromisoformat(last.facts["added_at"]) if head == last.digest else now)
    return entries


def check_files(archive: Path, entries: list[Entry]) -> None:
    name, expected = GIT_ATTRIBUTES
    if entries and (not (archive / name).exists() or read_file(archive / name) != expected):
        raise NotAuthentic(f"the archive's {name} was altered or removed")
    for entry in entries:
        digests = dict(dsse.unseal(entry.envelope, KIND, f"entry {entry.number}").subjects)
        folder = archive / entry.folder
        present = set(names_in(folder)) - {ENTRY}
        for fault, names in (
            ("is missing", digests.keys() - present),
            ("was added", present - digests.keys()),
            (
                "was altered",
                {name for name in present & digests.keys() if sha256(read_file(folder / name)) != digests[name]},
            ),
        ):
            if names:
                raise NotAuthentic(f"in entry {entry.number}, {quoted(sorted(names))} {fault}")
