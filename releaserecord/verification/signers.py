"""Who signed what in a document, and in which capacity each must be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime

from releaserecord.days import day_of
from releaserecord.problems import Expired, NotAuthentic, quoted
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import UNTOLD_ROLE
from releaserecord.signing import pdf_check
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import AnySignature, Signature, name_of, sha256
from releaserecord.signing.trust import Proof, Trust
from releaserecord.verification.verified import Uncollected

ExistedBy = Mapping[str, Proof]
"""The SHA-256 of each file of one record that the archive holds → by when that file existed."""


@dataclass(frozen=True)
class Signed:
    """A signature, and the role for which it was made. None: an issuer's."""

    signature: AnySignature
    role: str | None
    witnessed: Proof | None
    """By when the archive held it."""


def signatures_of(copies: list[Sealed], existed_by: ExistedBy) -> list[Signed]:
    """Every signature that must be trusted. The approver's own is always among them, so an issuer alone makes none.

    Raises `NotAuthentic` unless whoever signed the issuer's statement also signed each copy.
    """
    sealed = copies[0]
    issuer = sealed.statement.signature
    signatures = [Signed(issuer, None, existed_by.get(sha256(sealed.statement.envelope)))]
    for sign_off in sealed.sign_offs:
        signatures.append(Signed(sign_off.signature, sign_off.role, existed_by.get(sha256(sign_off.data))))
    for copy in copies:
        signatures += _over_the_file(copy, issuer, existed_by)
    for original in _issued_pdfs(sealed):
        # What another program signed begins with this file, so the archive has held the one as long as the other.
        holders = [sha256(sign_off.data) for sign_off in sealed.sign_offs if sign_off.is_foreign]
        witnessed = _earliest([*original.digests, *holders], existed_by)
        signatures += [replace(signed, witnessed=witnessed) for signed in _over_the_file(original, issuer, existed_by)]
    return signatures


def _over_the_file(copy: Sealed, issuer: Signature, existed_by: ExistedBy) -> list[Signed]:
    """Only the file itself witnesses these. Otherwise a key that has ended could put new pages around old content."""
    first, *later = copy.signatures
    if first.certificate != issuer.certificate:
        raise NotAuthentic("a document was signed by someone other than the signer that it names")
    signatures = [Signed(first, None, _earliest(copy.digests, existed_by))]
    for place, (sign_off, signature) in enumerate(zip(copy.sign_offs, later, strict=True), 1):
        role = None if sign_off.is_collected_by(signature.certificate) else sign_off.role
        signatures.append(Signed(signature, role, _earliest(copy.digests[place:], existed_by)))
    return signatures


def _earliest(digests: list[str], existed_by: ExistedBy) -> Proof | None:
    proofs = [existed_by[digest] for digest in digests if digest in existed_by]
    return min(proofs, key=lambda proof: proof.time, default=None)


def vouch_for_all(signatures: list[Signed], trust: Trust, now: datetime) -> list[str]:
    """Raises `NotAuthentic` for a signer who is not trusted. Gives each expiry, to be said if all else holds."""
    expired = []
    for signed in signatures:
        try:
            trust.vouch(signed.signature, signed.role, now, signed.witnessed)
        except Expired as error:
            expired.append(str(error))
    return expired


def on_issuers_word(signatures: list[Signed], trust: Trust, now: datetime) -> list[str]:
    """The names of the signers whose time no timestamp proves, but only the date on an entry of the archive."""
    names = []
    for signed in signatures:
        proof = trust.proof_of(signed.signature, now, signed.witnessed)
        if proof and proof.by == "issuer":
            names.append(name_of(signed.signature.chain[0]))
    return list(dict.fromkeys(names))


def are_timestamped(signatures: list[Signed], trust: Trust, now: datetime) -> bool:
    """Whether a trusted authority vouches for the time of each, directly or by an entry of the archive."""
    proofs = [trust.proof_of(signed.signature, now, signed.witnessed) for signed in signatures]
    return all(proof is not None and proof.by == "timestamp" for proof in proofs)


def may_be_too_late(sign_off: SignOff, trust: Trust, now: datetime, existed_by: ExistedBy) -> bool:
    """Whether it does not count, as nothing proves that it came by its signer's `until`. A rejection always counts."""
    if sign_off.decision == "reject":
        return False
    return trust.may_be_too_late(sign_off.signature, sign_off.role, now, existed_by.get(sha256(sign_off.data)))


def signers_until(sealed: Sealed, trust: Trust, now: datetime, existed_by: ExistedBy) -> dict[bytes, date]:
    """By its evidence, the day after which each sign-off `may_be_too_late`, for those that have one."""
    days = {}
    for sign_off in sealed.sign_offs:
        last_day = trust.last_day(sign_off.signature.chain, sign_off.role)
        proof = trust.proof_of(sign_off.signature, now, existed_by.get(sha256(sign_off.data)))
        if last_day and sign_off.decision != "reject" and not (proof and day_of(proof.time) <= last_day):
            days[sign_off.evidence] = last_day
    return days


def collectors_of(sealed: Sealed) -> dict[bytes, str]:
    """The name of whoever collected each sign-off, by its evidence."""
    names = {}
    for sign_off, signature in zip(sealed.sign_offs, sealed.signatures[1:], strict=True):
        if sign_off.is_collected_by(signature.certificate):
            names[sign_off.evidence] = name_of(signature.certificate)
    return names


def uncollected_in(copies: list[Sealed], record: Record, trust: Trust, now: datetime) -> list[Uncollected]:
    """The signatures that another program added to the PDF. An untrusted one does not make the record a forgery."""
    for copy in copies:
        if isinstance(copy, pdf_check.SealedPdf):
            return [_uncollected(sign_off, record, trust, now) for sign_off in copy.uncollected]
    return []


def _uncollected(sign_off: SignOff, record: Record, trust: Trust, now: datetime) -> Uncollected:
    """A shared box does not tell the role, so the trust file must. A rejection stands whichever role it is for."""
    if sign_off.role != UNTOLD_ROLE:
        return Uncollected(sign_off, _objection(sign_off, trust, now))
    held = [role for role in trust.approvers if not _objection(sign_off.for_role(role), trust, now)]
    unnamed = [role for role in held if role not in record.roles]
    if held and sign_off.decision == "reject":
        return Uncollected(sign_off.for_role((unnamed or held)[0]), None)
    if len(unnamed) == 1:
        return Uncollected(sign_off.for_role(unnamed[0]), None)
    if unnamed:
        why = f"names for {quoted(unnamed)}: they must choose one, on the signing page or with `approve`"
    elif held:
        why = f"names only for roles with their own boxes: they must sign a fresh copy, in the box of {quoted(held)}"
    else:
        why = "does not name for any role today"
    return Uncollected(sign_off, f"a box for other roles was signed by {sign_off.name}, whom the trust file {why}")


def _objection(sign_off: SignOff, trust: Trust, now: datetime) -> str | None:
    try:
        trust.vouch(sign_off.signature, sign_off.role, now)
    except NotAuthentic as error:
        return str(error)
    if may_be_too_late(sign_off, trust, now, existed_by={}):
        return trust.until_text(sign_off.signature.chain, sign_off.role)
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
