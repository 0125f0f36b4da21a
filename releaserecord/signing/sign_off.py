"""One role's signed decision on one record."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from cryptography import x509
from pydantic import ValidationError
from pyhanko.pdf_utils.reader import PdfFileReader

from releaserecord.problems import NotAuthentic
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import UNTOLD_ROLE, Decision, SignOffClaim
from releaserecord.signing import dsse, foreign
from releaserecord.signing.assertion import WHAT, Assertion
from releaserecord.signing.attachments import attachments
from releaserecord.signing.folder import APPROVALS, Files, file_names
from releaserecord.signing.passkey import Passkey, is_from_the_signing_page
from releaserecord.signing.people import share_a_person
from releaserecord.signing.signature import (
    AnySignature,
    Credential,
    PasskeySignature,
    name_of,
    parsing,
    sha256,
    spell_time,
)
from releaserecord.text import printable

_KIND = "sign-off"
MEANINGS: dict[Decision, str] = {"approve": "Approved", "reject": "Rejected", "accept-risk": "Risk accepted"}
"""Part of every format, like `heading` and `time` below: verification compares the documents' words with them."""
_FOREIGN = b"PDF signature"
"""Starts the first line of evidence from another program. For a shared box, that line goes on ` for ROLE`."""


@dataclass(frozen=True)
class SignOff:
    """A decision whose signature holds. Whether its signer holds the role is for the trust file to say."""

    claim: SignOffClaim
    subjects: list[dsse.Subject]
    signature: AnySignature
    """The approver's own, whoever put it into the documents."""
    evidence: bytes
    """What the documents carry: our envelope, a passkey's assertion, or what another program added to the PDF."""
    issued_pdf: bytes | None = None
    """What another program's signature covers, besides the bytes that it added."""
    page: str | None = None
    """For a passkey's: the digest of the HTML that its signer was shown."""

    @classmethod
    def make(
        cls,
        signer: dsse.Signer,
        record_id: str,
        role: str,
        decision: Decision,
        comment: str,
        until: date | None = None,
        decided_by: str | None = None,
    ) -> Self:
        """Signs a decision, with no check that it is allowed."""
        signed_at = spell_time(signer.now)
        claim = SignOffClaim(
            role=role, decision=decision, comment=comment, signed_at=signed_at, until=until, decided_by=decided_by
        )
        return cls.read(dsse.sign(signer, _KIND, _subjects(record_id), claim))

    @classmethod
    def of_foreign(cls, found: foreign.ForeignSignature, issued_pdf: bytes) -> Self:
        """The field is the decision, and the reason is the comment."""
        with parsing("the PDF"):
            content = content_of(issued_pdf)
        claim = SignOffClaim(
            role=found.role,
            decision=found.decision,
            comment=printable(found.reason).strip(),
            signed_at=spell_time(found.claimed_time) if found.claimed_time else "",
        )
        return cls(claim, _subjects(sha256(content)), found.signature, _FOREIGN + b"\n" + found.added, issued_pdf)

    @classmethod
    def of_assertion(cls, assertion: Assertion) -> Self:
        """Raises `NotAuthentic` unless it holds, with the passkey that it carries."""
        said = assertion.claim
        comment = printable(said.comment).strip()
        claim = SignOffClaim(role=assertion.role, decision=said.decision, comment=comment, signed_at=said.signed_at)
        return cls(claim, _subjects(said.record), assertion.checked_signature(), assertion.data, page=said.page)

    @classmethod
    def from_evidence(cls, evidence: bytes, issued_pdf: bytes | None) -> Self:
        """Checks again what a document carries, of any kind. Raises `NotAuthentic`."""
        if is_from_the_signing_page(evidence):
            with parsing(WHAT):
                sign_off = cls.of_assertion(Assertion.read(evidence))
            if sign_off.evidence != evidence:
                raise NotAuthentic(f"{WHAT} is not spelt as `collect` writes it")
            return sign_off
        if not evidence.startswith(_FOREIGN):
            return cls.read(evidence)
        if issued_pdf is None:
            raise NotAuthentic("a sign-off lacks the PDF that was signed")
        first_line, _, added = evidence.partition(b"\n")
        for found in foreign.signatures_in(issued_pdf + added, issued_pdf):
            sign_off = cls.of_foreign(found, issued_pdf)
            if found.role == UNTOLD_ROLE:
                sign_off = sign_off.for_role(first_line.partition(b" for ")[2].decode())
            if sign_off.evidence == evidence:
                return sign_off
        raise NotAuthentic("a collected sign-off has no approver's signature behind it")

    @classmethod
    def read(cls, envelope: bytes) -> Self:
        """Raises `NotAuthentic` if the signature does not hold, or if the claim is not wholly understood."""
        statement = dsse.unseal(envelope, _KIND, "a sign-off")
        try:
            return cls(statement.predicate(SignOffClaim), statement.subjects, statement.signature, envelope)
        except ValidationError:
            message = "a sign-off holds a decision or a key that is unknown to this version; verify it with a later one"
            raise NotAuthentic(message) from None

    def for_role(self, role: str) -> Self:
        """A signature in a shared box names no role, so its collector's choice of one goes into the evidence."""
        evidence = _FOREIGN + f" for {role}\n".encode() + self._added_to_pdf
        return replace(self, claim=self.claim.but(role=role), evidence=evidence)

    @property
    def is_in_a_shared_box(self) -> bool:
        """Whether its role is its collector's word, and not its signer's."""
        return self.evidence.startswith(_FOREIGN + b" for ")

    @property
    def _added_to_pdf(self) -> bytes:
        return self.evidence.partition(b"\n")[2]

    def is_about(self, record_id: str) -> bool:
        """Whether it was signed for this record."""
        return self.subjects == _subjects(record_id)

    def is_collected_by(self, signer: x509.Certificate) -> bool:
        """Whether this signer, on putting it into a document, acts as an issuer and not as the approver."""
        return self.is_foreign or signer != self.signer

    @property
    def signer(self) -> Credential:
        """The approver's certificate or passkey."""
        return self.signature.chain[0]

    @property
    def origin(self) -> str | None:
        """Of the signing page, if a passkey signed."""
        return self.signature.origin if isinstance(self.signature, PasskeySignature) else None

    @property
    def is_foreign(self) -> bool:
        """Whether it was signed in another program."""
        return self.issued_pdf is not None

    @property
    def place(self) -> tuple[str, bool]:
        """A record has two places for each role: one for a rejection, and one for any other decision."""
        return self.role, self.decision == "reject"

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
        """The signer's own claim. Empty if their program made none."""
        return self.claim.signed_at

    @property
    def until(self) -> date | None:
        """Its last day. A rejection has none, whatever it claims."""
        if self.decision == "reject":
            return None
        return self.claim.until

    @property
    def name(self) -> str:
        """The signer's, from their certificate or passkey, after that of the person for whom a role's key signed."""
        holder = name_of(self.signer)
        if self.claim.decided_by:
            return f"{printable(self.claim.decided_by)}, with the key of {holder}"
        return holder

    @property
    def person(self) -> str:
        """Who decided, who may be several people."""
        return self.claim.decided_by or name_of(self.signer)

    @property
    def is_known_by_name(self) -> bool:
        """Whether `person` is compared with other signers' names."""
        return is_known_by_name(self.signer, self.claim.decided_by)

    def names_the_person_of(self, other: "SignOff") -> bool:
        """Whether one person decided both, going by their names."""
        return (self.is_known_by_name or other.is_known_by_name) and share_a_person(self.person, other.person)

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
        return self.signed_at.replace("T", " ").replace("Z", " UTC") or "undated"

    @property
    def ending(self) -> str:
        """Such as `, until 2027-06-30`, or nothing."""
        if self.until is None:
            return ""
        return f", until {self.until}"

    @property
    def file(self) -> str:
        """Where it is kept in the record's folder, if it is its role's first. See `approval_files`."""
        return f"{APPROVALS}/{self.role}{self.suffix}"

    @property
    def suffix(self) -> str:
        if self.origin:
            return ".signoff"
        return ".pdf" if self.is_foreign else ".dsse.json"

    @property
    def data(self) -> bytes:
        """Its file's bytes: the envelope, the assertion, or the PDF as the approver signed it."""
        if self.issued_pdf is None:
            return self.evidence
        return self.issued_pdf + self._added_to_pdf

    def to_json(self) -> dict[str, str]:
        """The claim and its signer's name, for a command's output."""
        where = {"signing_page": self.origin} if self.origin else {}
        return {"role": self.role, "name": self.name} | self.claim.to_json() | where


def content_of(pdf: bytes) -> bytes:
    """The JSON that a record's PDF carries."""
    return attachments(PdfFileReader(io.BytesIO(pdf)))[file_names(Record.name).content]


def is_known_by_name(signer: Credential, decided_by: str | None) -> bool:
    """Whether a name tells who decided, as with a role's key or a passkey. Namesakes may each hold a certificate."""
    return bool(decided_by) or isinstance(signer, Passkey)


def approval_files(sign_offs: Iterable[SignOff]) -> Files:
    """The files in `approvals/`. A role's second sign-off has its decision in its name."""
    files: Files = {}
    roles: set[str] = set()
    for sign_off in sign_offs:
        name = sign_off.file
        if sign_off.role in roles:
            name = f"{APPROVALS}/{sign_off.role}+{sign_off.decision}{sign_off.suffix}"
        files[name] = sign_off.data
        roles.add(sign_off.role)
    return files


def _subjects(record_id: str) -> list[dsse.Subject]:
    return [dsse.Subject(file_names(Record.name).content, record_id)]
