"""One entry of an archive: how it is signed, and how it is read."""

from base64 import b64decode
from dataclasses import dataclass
from datetime import datetime

from pydantic_core import from_json, to_json

from releaserecord.record.documents.archive_entry import Claim, EntryClaim, EventClaim, RenewalClaim
from releaserecord.signing import dsse
from releaserecord.signing.folder import Contents, OnDisk
from releaserecord.signing.signature import sha256

ENTRIES = "entries"
ENTRY = "entry.dsse.json"
_KINDS: dict[type[Claim], str] = {
    EntryClaim: "archive-entry",
    EventClaim: "archive-event",
    RenewalClaim: "archive-renewal",
}
_MODELS = {dsse.predicate_type(kind): model for model, kind in _KINDS.items()}


@dataclass(frozen=True)
class Disowning:
    """What a later renewal says of an entry that was signed with a stolen key."""

    by: int
    """The renewal's number."""
    signer: str
    dated: str
    """The date that the entry gave itself."""
    issued_its_record: bool


@dataclass(frozen=True)
class Entry:
    """An entry of any sort."""

    envelope: bytes
    claim: Claim
    disowned: Disowning | None = None

    @property
    def number(self) -> int:
        return self.claim.number

    @property
    def digest(self) -> str:
        return sha256(self.envelope)

    @property
    def folder(self) -> str:
        return folder_of(self.number)

    @property
    def added_at(self) -> datetime:
        """Its signer's word."""
        return datetime.fromisoformat(self.claim.added_at)

    @property
    def is_by_an_issuer(self) -> bool:
        """Whether it carries an issuer's word. Any other entry is heard only against a release."""
        return self.claim.approver is None and self.disowned is None

    def unseal(self) -> dsse.Statement:
        """Checks the entry's own signature. Raises `NotAuthentic`."""
        return dsse.unseal(self.envelope, _KINDS[type(self.claim)], f"entry {self.number}")


@dataclass(frozen=True)
class RecordEntry(Entry):
    """An entry that holds a record."""

    claim: EntryClaim


@dataclass(frozen=True)
class EventEntry(Entry):
    """An entry that notes an event."""

    claim: EventClaim


def folder_of(number: int) -> str:
    """An entry's folder, within the archive."""
    return f"{ENTRIES}/{number:06}"


def sign_entry(claim: Claim, files: Contents, signer: dsse.Signer) -> Entry:
    """The entry that makes this claim and holds these files."""
    subjects = [dsse.Subject(name, _digest(files[name])) for name in sorted(files)]
    return Entry(dsse.sign(signer, _KINDS[type(claim)], subjects, claim), claim)


def _digest(content: bytes | OnDisk) -> str:
    return content.sha256 if isinstance(content, OnDisk) else sha256(content)


def parse_entry(envelope: bytes) -> Entry:
    """Reads the claim that the signed type calls for, with NO check of the signature. Call it within `parsing`."""
    statement = from_json(b64decode(from_json(envelope)["payload"]))
    predicate = statement["predicate"]
    del predicate["certificates"]
    return Entry(envelope, _MODELS[statement["predicateType"]].from_json(to_json(predicate)))
