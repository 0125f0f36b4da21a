"""Checks the files that an archive's entries hold."""

from collections.abc import Sequence
from pathlib import Path

from releaserecord.archive.entry import ENTRY, Entry
from releaserecord.archive.forks import perhaps_forked_at
from releaserecord.problems import NotAuthentic, quoted
from releaserecord.signing.folder import GIT_ATTRIBUTES, KEEP_LINE_ENDS, names_in, read_file
from releaserecord.signing.signature import sha256


def check_files(archive: Path, entries: Sequence[Entry]) -> None:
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
    hint = perhaps_forked_at(entry.number)
    if added := present - digests.keys():
        raise NotAuthentic(f"in entry {entry.number}, {quoted(sorted(added))} was added. {hint}")
    if altered := [name for name in sorted(present) if sha256(read_file(folder / name)) != digests[name]]:
        raise NotAuthentic(f"in entry {entry.number}, {quoted(altered)} was altered. {hint}")
