"""The files that entries hold: checked against their digests, and read as far as a record's JSON and signatures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from releaserecord.archive.chain.entry import ENTRY, Entry
from releaserecord.archive.chain.forks import perhaps_forked_at
from releaserecord.problems import NotAuthentic, quoted
from releaserecord.record.documents.record import Record
from releaserecord.signing import dsse, foreign
from releaserecord.signing.document import subjects_of
from releaserecord.signing.folder import APPROVALS, GIT_ATTRIBUTES, KEEP_LINE_ENDS, file_names, names_in, read_file
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import identity, parsing, sha256
from releaserecord.verification.content import read_content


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


FOLDER = "record"
"""Where an entry keeps its record."""


@dataclass(frozen=True)
class StoredRecord:
    """A record whose own signatures hold. Its signers may still be strangers."""

    id: str
    content: Record
    statement: dsse.Statement
    sign_offs: list[SignOff]


def read_stored(archive: Path, record_id: str, copies: list[Entry]) -> StoredRecord:
    """The record as of the last of `copies`, which are its entries. Raises `NotAuthentic` or `Refusal`."""
    stored = [_StoredFiles(archive, entry) for entry in copies]
    names = file_names(Record.name)
    data = stored[-1].read(f"{FOLDER}/{names.content}")
    statement = dsse.unseal(stored[-1].read(f"{FOLDER}/{names.statement}"), Record.name, "the issuer's statement")
    content = read_content(Sealed(data, statement, sign_offs=[], signatures=[], digests=[]))
    is_by_its_issuer = content.issuer == identity(statement.signature.certificate)
    is_signed = is_by_its_issuer and statement.subjects == subjects_of(content, sha256(data))
    if not isinstance(content, Record) or not is_signed or sha256(data) != record_id:
        raise NotAuthentic("the signed statement is not about this record")
    sign_offs = _that_stand([files.sign_offs() for files in stored])
    if not all(sign_off.is_about(record_id) for sign_off in sign_offs):
        raise NotAuthentic("a sign-off is about another record")
    return StoredRecord(record_id, content, statement, sign_offs)


def _that_stand(of_each_copy: list[list[SignOff]]) -> list[SignOff]:
    """Those of the newest copy. A rejection of any copy stands too, and is then shown with all that was decided."""
    by_place: dict[tuple[str, bool], SignOff] = {}
    for sign_offs in of_each_copy:
        by_place |= {sign_off.place: sign_off for sign_off in sign_offs}
    standing = of_each_copy[-1]
    if any(sign_off.decision == "reject" for sign_off in by_place.values()):
        standing = list(by_place.values())
    return sorted(standing, key=lambda sign_off: sign_off.signed_at)


class _StoredFiles:
    """The files that one entry signed."""

    def __init__(self, archive: Path, entry: Entry) -> None:
        self._folder = archive / entry.folder
        self._number = entry.number
        self._digests = {subject.name: subject.sha256 for subject in entry.unseal().subjects}

    def read(self, name: str) -> bytes:
        path = self._folder / name
        if not path.exists():
            raise NotAuthentic(f"in entry {self._number}, `{name}` is missing")
        data = read_file(path)
        if sha256(data) != self._digests.get(name):
            raise NotAuthentic(f"in entry {self._number}, `{name}` was altered")
        return data

    def sign_offs(self) -> list[SignOff]:
        return [self._sign_off(name) for name in self._digests if name.startswith(f"{FOLDER}/{APPROVALS}/")]

    def _sign_off(self, name: str) -> SignOff:
        data = self.read(name)
        if not name.endswith(".pdf"):
            return SignOff.read(data)
        # A sign-off from another program is a signature in a PDF, and the last one there.
        with parsing(f"`{name}`"):
            issued = foreign.issued_part(data)
            return SignOff.of_foreign(foreign.signatures_in(data, issued)[-1], issued)
