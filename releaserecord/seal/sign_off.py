"""One role's decision on one record."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

from releaserecord.problems import NotAuthentic
from releaserecord.seal import dsse
from releaserecord.seal.signature import name_of, parsing, spell_time

Decision = Literal["approve", "reject", "accept-risk"]
MEANINGS = {"approve": "Approved", "reject": "Rejected", "accept-risk": "Risk accepted"}
LONGEST_COMMENT = 600
"""What a signature box in the PDF can show whole."""


@dataclass(frozen=True)
class SignOff:
    statement: dsse.Statement
    role: str
    decision: Decision
    comment: str
    signed_at: str
    """The signer's own claim."""

    @classmethod
    def make(cls, signer: dsse.Signer, record_id: str, role: str, decision: Decision, comment: str) -> Self:
        predicate = {"role": role, "decision": decision, "comment": comment, "signed_at": spell_time(signer.now)}
        return cls.read(dsse.sign(signer, "sign-off", [("record.json", record_id)], predicate))

    @classmethod
    def read(cls, envelope: bytes) -> Self:
        statement = dsse.unseal(envelope, "sign-off", "a sign-off")
        with parsing("a sign-off"):
            sign_off = cls(statement, **statement.predicate)
            if sign_off.decision not in get_args(Decision) or not all(
                type(v) is str for v in statement.predicate.values()
            ):
                raise NotAuthentic("a sign-off holds no known decision")
        return sign_off

    @property
    def name(self) -> str:
        return name_of(self.statement.signature.chain[0])

    @property
    def meaning(self) -> str:
        return MEANINGS[self.decision]

    @property
    def file(self) -> str:
        return f"approvals/{self.role}.dsse.json"

    @property
    def time(self) -> str:
        return self.signed_at.replace("T", " ").replace("Z", " UTC")

    def to_json(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in ("role", "name", "decision", "comment", "signed_at")}


@dataclass(frozen=True)
class Carried:
    """What one document carries: the sealed JSON, its statement, and the sign-offs in the order that they were made."""

    content: bytes
    envelope: bytes
    sign_offs: list[SignOff]
