"""An entry's copies of its record's page and of the trust file."""

from pathlib import Path

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.stored import FOLDER, _read_checked, stored_record
from releaserecord.problems import NotAuthentic
from releaserecord.record.documents.record import Record
from releaserecord.signing.folder import file_names

_TRUST = "trust/"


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
