"""One role's signed decision on one record."""

from dataclasses import dataclass
from typing import Self

from pydantic import ValidationError

from releaserecord.problems import NotAuthentic
from releaserecord.record.record import Record
from releaserecord.record.sign_off import Decision, SignOffClaim
from releaserecord.signing import dsse
from releaserecord.signing.folder import APPROVALS, file_names
from releaserecord.signing.signature import Signature, name_of, spell_time

_KIND = "sign-off"
MEANINGS: dict[Decision, str] = {"approve": "Approved", "reject": "Rejected", "accept-risk": "Risk accepted"}
"""Part of every format, like `heading` and `time` below: verification compares the documents' words with them."""
LONGEST_COMMENT = 600
"""What a signature box in the PDF can show whole."""


@dataclass(frozen=True)
class SignOff:
    """A claim whose signature holds. Whether its signer holds the role is for the trust file to say."""

    statement: dsse.Statement
    claim: SignOffClaim

    @classmethod
    def make(cls, signer: dsse.Signer, record_id: str, role: str, decision: Decision, comment: str) -> Self:
        """Signs a decision, with no check that it is allowed."""
        claim = SignOffClaim(role=role, decision=decision, comment=comment, signed_at=spell_time(signer.now))
        return cls.read(dsse.sign(signer, _KIND, _subjects(record_id), claim))

    @classmethod
    def read(cls, envelope: bytes) -> Self:
        """Raises `NotAuthentic` if the signature does not hold, or if the claim is not wholly understood."""
        statement = dsse.unseal(envelope, _KIND, "a sign-off")
        try:
            return cls(statement, statement.predicate(SignOffClaim))
        except ValidationError:
            message = "a sign-off holds a decision or a key that is unknown to this version; verify it with a later one"
            raise NotAuthentic(message) from None

    def is_about(self, record_id: str) -> bool:
        """Whether it was signed for this record."""
        return self.statement.subjects == _subjects(record_id)

    @property
    def role(self) -> str:
        return self.claim.role

    @property
    def decision(self) -> Decision:
        return self.claim.decision

    @property
    def comment(self) -> str:
        return self.claim.comment

    @property
    def signed_at(self) -> str:
        """The signer's own claim."""
        return self.claim.signed_at

    @property
    def signature(self) -> Signature:
        return self.statement.signature

    @property
    def name(self) -> str:
        """The signer's, from their certificate."""
        return name_of(self.signature.certificate)

    @property
    def meaning(self) -> str:
        """The decision in words, such as `Risk accepted`."""
        return MEANINGS[self.decision]

    @property
    def heading(self) -> str:
        """Such as `Approved for safety`."""
        return f"{self.meaning} for {self.role}"

    @property
    def time(self) -> str:
        """`signed_at` as the documents show it."""
        return self.signed_at.replace("T", " ").replace("Z", " UTC")

    @property
    def file(self) -> str:
        """Where its envelope is kept in the record's folder."""
        return f"{APPROVALS}/{self.role}.dsse.json"

    def to_json(self) -> dict[str, str]:
        """The claim and its signer's name, for a command's output."""
        return {"role": self.role, "name": self.name} | self.claim.to_json()


def _subjects(record_id: str) -> list[dsse.Subject]:
    return [dsse.Subject(file_names(Record.name).content, record_id)]
