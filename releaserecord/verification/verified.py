"""What verification gives. Only `documents` makes these."""

from dataclasses import dataclass
from datetime import date

from releaserecord.record.differences import Difference
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.figures.assessment import Assessment, Status
from releaserecord.signing.folder import Files
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import Signature, sha256
from releaserecord.signing.trust import Proof
from releaserecord.verification.clearance import Facts


@dataclass(frozen=True)
class Verified:
    """A document that is authentic, and signed by people whom the trust file names."""

    id: str
    content: Content
    files: Files
    """Those that were verified: the whole folder, or one file."""
    page: str | None
    """See `Sealed.page`."""
    issuer: Signature
    sign_offs: list[SignOff]
    collectors: dict[bytes, str]
    """For the `evidence` of each collected sign-off, the name of the issuer who put it into the documents."""
    timestamped: bool
    """Whether a trusted authority vouches for the time of every signature."""
    on_issuers_word: list[str]
    """The names of the signers for whose time there is only the date that an issuer gave to an archive's entry."""
    proof: Proof | None
    """By when the issuer's statement existed."""
    proofs: dict[str, Proof | None]
    """The same for each sign-off, by the SHA-256 of its file."""
    signers_until: dict[bytes, date]
    """For the `evidence` of each sign-off that is not proven to be from before its signer's last day, that day."""

    def proof_of(self, sign_off: SignOff) -> Proof | None:
        """By when one of its sign-offs existed."""
        return self.proofs[sha256(sign_off.data)]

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
    facts: Facts
    clearance: Clearance
    """What `clearance_of` made of those facts when the record was verified."""
    too_late: list[SignOff]
    """Those of `sign_offs` that do not count, as they are not proven to have existed by their signer's `until`."""
    uncollected: list[Uncollected]
    """These are not among `sign_offs`, and while there are any the copy is not cleared."""

    @property
    def review_due(self) -> date | None:
        """The last day for its next review. No review can help a record that was rejected or withdrawn."""
        return None if self.clearance.is_final else self.facts.archive.reviews.due
