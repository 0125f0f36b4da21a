"""The files that entries hold: checked against the digests that those signed."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from releaserecord.archive.chain.entry import ENTRY, Entry
from releaserecord.archive.chain.evidence import is_evidence
from releaserecord.archive.chain.links import perhaps_forked_at
from releaserecord.problems import NotAuthentic, quoted, reading
from releaserecord.record.documents.record import Record
from releaserecord.signing.folder import (
    GIT_ATTRIBUTES,
    KEEP_LINE_ENDS,
    Files,
    file_names,
    names_in,
    read_file,
)
from releaserecord.signing.signature import sha256

FOLDER = "record"
"""Where an entry keeps its record."""
_TRUST = "trust/"


def check_files(archive: Path, entries: Sequence[Entry]) -> None:
    """Raises `NotAuthentic` unless each entry's folder holds exactly what it signed, less any erased evidence."""
    attributes = archive / GIT_ATTRIBUTES
    if entries and (not attributes.exists() or read_file(attributes) != KEEP_LINE_ENDS):
        raise NotAuthentic(f"the archive's {GIT_ATTRIBUTES} was altered or removed")
    for entry in entries:
        _read_checked(archive, entry, "")


def stored_record(archive: Path, entry: Entry) -> Files:
    """The files of the record's folder, exactly as the entry signed them. Raises `NotAuthentic` or `Refusal`."""
    within = f"{FOLDER}/"
    return {name.removeprefix(within): data for name, data in _read_checked(archive, entry, within).items()}


def stored_page(archive: Path, entry: Entry) -> bytes:
    """The record's HTML, which carries all that its folder does, and is far quicker to check than the PDF."""
    files, page = stored_record(archive, entry), file_names(Record.name).html
    if page not in files:
        raise NotAuthentic(f"in entry {entry.number}, `{FOLDER}/{page}` is missing")
    return files[page]


def check_is(named_id: str, stored_id: str) -> None:
    """Raises `NotAuthentic` unless the record that an entry stores is the one that its claim names."""
    if stored_id != named_id:
        raise NotAuthentic("the entry holds another record than the one that it names")


def trust_digests(entry: Entry) -> tuple[str, ...]:
    """Those of its copy of the trust file and certificates, by which equal copies are known without reading them."""
    return tuple(subject.sha256 for subject in entry.unseal().subjects if subject.name.startswith(_TRUST))


def checked_trust_file(archive: Path, entry: Entry) -> Path:
    """Its copy of the trust file. Raises `NotAuthentic` unless that and its certificates are as they were signed."""
    name = f"{_TRUST}trust.yaml"
    if name not in _read_checked(archive, entry, _TRUST):
        raise NotAuthentic(f"in entry {entry.number}, `{name}` is missing")
    return archive / entry.folder / name


def _read_checked(archive: Path, entry: Entry, within: str) -> Files:
    """The entry's files whose paths start with `within`. Evidence may be of any size, so it is only checked."""
    folder = archive / entry.folder
    digests = {subject.name: subject.sha256 for subject in entry.unseal().subjects if subject.name.startswith(within)}
    present = {name for name in names_in(folder) if name.startswith(within)} - {ENTRY}
    if missing := [name for name in digests.keys() - present if not is_evidence(name)]:
        raise NotAuthentic(f"in entry {entry.number}, {quoted(sorted(missing))} is missing")
    hint = perhaps_forked_at(entry.number)
    if added := present - digests.keys():
        raise NotAuthentic(f"in entry {entry.number}, {quoted(sorted(added))} was added. {hint}")
    files = {name: read_file(folder / name) for name in sorted(present) if not is_evidence(name)}
    found = {name: sha256(files[name]) if name in files else _digest_of(folder / name) for name in sorted(present)}
    if altered := [name for name, digest in found.items() if digest != digests[name]]:
        raise NotAuthentic(f"in entry {entry.number}, {quoted(altered)} was altered. {hint}")
    return files


def _digest_of(path: Path) -> str | None:
    """None for a pipe, a device or a broken link."""
    if not path.is_file():
        return None
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
