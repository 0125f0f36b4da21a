"""What verification gives. Only `documents` makes these."""

from dataclasses import dataclass

from releaserecord.record.assessment import Assessment, Status
from releaserecord.record.differences import Difference
from releaserecord.record.document import Content
from releaserecord.record.record import Record
from releaserecord.record.sign_off import Clearance
from releaserecord.signing.folder import Files
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import Signature


@dataclass(frozen=True)
class Verified:
    """A document that is authentic, and signed by people whom the trust file names."""

    id: str
    content: Content
    files: Files
    """Those that were verified: the whole folder, or one file."""
    issuer: Signature
    sign_offs: list[SignOff]
    collectors: dict[bytes, str]
    """For the `evidence` of each collected sign-off, the name of the issuer who put it into the documents."""
    timestamped: bool
    """Whether a trusted authority vouches for the time of every signature."""

    @property
    def kind(self) -> str:
        """Its name in `DOCUMENT_TYPES`."""
        return self.content.name


@dataclass(frozen=True)
class Uncollected:
    """A signature that another program added to this copy."""

    sign_off: SignOff
    objection: str | None
    """Why its signer is not trusted for the role. None: they are."""


@dataclass(frozen=True)
class VerifiedRecord(Verified):
    """A verified record, whose figures follow from its counted bundle."""

    content: Record
    assessment: Assessment
    """Recomputed with this version's methods."""
    revised: list[Difference]
    """The stored figures that a later method changed. They are to be shown both ways."""
    verdict: Status
    """The worse of the stored and the recomputed verdict."""
    clearance: Clearance
    uncollected: list[Uncollected]
    """These are not among `sign_offs`, and while there are any the copy is not cleared."""
