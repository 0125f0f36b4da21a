"""What a sealed HTML page or PDF holds."""

from dataclasses import dataclass

from releaserecord.signing.dsse import Statement
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import Signature


@dataclass(frozen=True)
class Sealed:
    """One file whose own signatures hold. Nothing is known yet of who made them, or of what the content says."""

    content: bytes
    """The document's JSON."""
    statement: Statement
    """The issuer's statement about the content."""
    sign_offs: list[SignOff]
    """In the order in which they were made."""
    signatures: list[Signature]
    """Those over the file's own bytes: the issuer's, then one for each sign-off, by its approver or collector."""
    digests: list[str]
    """The SHA-256 of the file as each of those signatures left it. A file only ever grows."""
    page: str | None
    """The SHA-256 of the HTML as issued, up to its first seal. A PDF before format 3 does not give it."""

    def carries_the_same_as(self, other: "Sealed") -> bool:
        """Whether both have the same content, statement and sign-offs, byte for byte."""
        return self._carried() == other._carried()

    def _carried(self) -> list[bytes]:
        return [self.content, self.statement.envelope, *(sign_off.data for sign_off in self.sign_offs)]
