"""What every signed document's content has."""

from typing import ClassVar

from releaserecord.record.base import Complete, Sha256, Stored
from releaserecord.record.counted.bundle import Artifact


class Issuer(Stored):
    name: str
    certificate_sha256: Sha256


class Subject(Stored):
    """Which release a document is about."""

    system: str
    version: str


class Content(Complete):
    """The JSON of a signed document. Its SHA-256 is the document's id."""

    name: ClassVar[str]
    """Names the document's files, and its statement's predicate type."""

    format: int
    issuer: Issuer
    issued_at: str
    """As `2026-03-02T12:00:00Z`."""
    tool: str
    """The version that wrote it."""

    @property
    def subject(self) -> Subject:
        raise NotImplementedError

    @property
    def artifacts(self) -> list[Artifact]:
        """The files that the document's statement is about, besides its own JSON."""
        return []

    @property
    def roles(self) -> list[str] | None:
        """The roles that have a signature field. None: this type of document takes no sign-off."""
        return None

    @property
    def made_from(self) -> list[str]:
        """The ids of the records that it draws on."""
        return []
