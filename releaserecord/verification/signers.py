"""Who signed what in a document, and in which capacity each must be trusted."""

from dataclasses import dataclass
from datetime import datetime

from releaserecord.problems import NotAuthentic
from releaserecord.signing import pdf_check
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import Signature, name_of
from releaserecord.signing.trust import Trust
from releaserecord.verification.verified import Uncollected


@dataclass(frozen=True)
class Signed:
    """A signature, and the role for which it was made. None: an issuer's."""

    signature: Signature
    role: str | None


def signatures_of(copies: list[Sealed]) -> list[Signed]:
    """Every signature that must be trusted. The approver's own is always among them, so an issuer alone makes none.

    Raises `NotAuthentic` unless whoever signed the issuer's statement also signed each copy.
    """
    issuer = copies[0].statement.signature
    signatures = [Signed(issuer, None)]
    signatures += [Signed(sign_off.signature, sign_off.role) for sign_off in copies[0].sign_offs]
    for copy in [*copies, *_issued_pdfs(copies[0])]:
        first, *later = copy.signatures
        if first.certificate != issuer.certificate:
            raise NotAuthentic("a document was signed by someone other than the signer that it names")
        signatures.append(Signed(first, None))
        for sign_off, signature in zip(copy.sign_offs, later, strict=True):
            role = None if sign_off.is_collected_by(signature.certificate) else sign_off.role
            signatures.append(Signed(signature, role))
    return signatures


def collectors_of(sealed: Sealed) -> dict[bytes, str]:
    """The name of whoever collected each sign-off, by its evidence."""
    names = {}
    for sign_off, signature in zip(sealed.sign_offs, sealed.signatures[1:], strict=True):
        if sign_off.is_collected_by(signature.certificate):
            names[sign_off.evidence] = name_of(signature.certificate)
    return names


def uncollected_in(copies: list[Sealed], trust: Trust, now: datetime) -> list[Uncollected]:
    """The signatures that another program added to the PDF. An untrusted one does not make the record a forgery."""
    for copy in copies:
        if isinstance(copy, pdf_check.SealedPdf):
            return [Uncollected(sign_off, _objection(sign_off, trust, now)) for sign_off in copy.uncollected]
    return []


def _objection(sign_off: SignOff, trust: Trust, now: datetime) -> str | None:
    try:
        trust.vouch(sign_off.signature, sign_off.role, now)
    except NotAuthentic as error:
        return str(error)
    return None


def _issued_pdfs(sealed: Sealed) -> list[Sealed]:
    """What was signed in another program. Raises `NotAuthentic` unless it is this record, exactly as issued."""
    originals: list[Sealed] = []
    for data in {sign_off.issued_pdf for sign_off in sealed.sign_offs if sign_off.issued_pdf is not None}:
        original = pdf_check.read(data)
        is_this_record = original.content == sealed.content and original.statement.envelope == sealed.statement.envelope
        if not is_this_record or original.sign_offs or original.uncollected:
            raise NotAuthentic("a sign-off is about another record")
        originals.append(original)
    return originals
