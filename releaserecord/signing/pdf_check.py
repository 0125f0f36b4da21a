"""Checks a PDF's signatures, and that nothing but sign-offs was added after the issuer's.

pyHanko and pdfsig both accept some later changes, such as a new title, trailing bytes or an extra signature.
"""

import io
from dataclasses import dataclass, replace

from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields
from pyhanko.sign.diff_analysis import DiffResult, ModificationLevel
from pyhanko.sign.validation import EmbeddedPdfSignature, SignatureCoverageLevel
from pyhanko.sign.validation.generic_cms import validate_sig_integrity

from releaserecord.problems import NotAuthentic
from releaserecord.signing import dsse, foreign, pdf_internals
from releaserecord.signing.algorithms import algorithm_of
from releaserecord.signing.attachments import attachments
from releaserecord.signing.fields import ISSUER, fields_open_to
from releaserecord.signing.pdf import reason_for
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import Signature, parsing, sha256
from releaserecord.signing.timestamp import chain_in, timestamp_on

_WHOLE = (SignatureCoverageLevel.ENTIRE_FILE, SignatureCoverageLevel.ENTIRE_REVISION)


@dataclass(frozen=True)
class SealedPdf(Sealed):
    """A sealed PDF, with the names of its signature fields, filled or empty."""

    fields: list[str]
    uncollected: tuple[SignOff, ...] = ()
    """Those that another program added after all of ours."""


def read(pdf: bytes) -> SealedPdf:
    """Raises `NotAuthentic` unless every signature holds, and nothing but sign-offs was added after the issuer's.

    What we wrote is held to our own rules, and what another program added after that to those of `foreign`.
    """
    own_part = foreign.own_part(pdf)
    sealed = _read_own(own_part)
    if own_part == pdf:
        return sealed
    issued = foreign.issued_part(pdf)
    found = [each for each in foreign.signatures_in(pdf, issued) if len(issued + each.added) > len(own_part)]
    if not found:
        raise NotAuthentic("the PDF holds a signature that is not a sign-off")
    return replace(sealed, uncollected=tuple(SignOff.of_foreign(each, issued) for each in found))


def _read_own(pdf: bytes) -> SealedPdf:
    with parsing("the PDF"):
        reader = PdfFileReader(io.BytesIO(pdf), strict=True)
        embedded = list(reader.embedded_signatures)
        _check_certified(embedded)
        signatures = [_check_signature(signature) for signature in embedded]
        _check_nothing_unsigned(reader)
        names = [name for name, _, _ in fields.enumerate_sig_fields(reader)]
        sign_offs = [_check_sign_off(pdf, reader, signature, names) for signature in embedded[1:]]

        attached = attachments(reader)
        (envelope,) = [data for name, data in attached.items() if name.endswith(".dsse.json")]
        statement = dsse.unseal_any(envelope, "the PDF's statement")
        return SealedPdf(
            content=attached[statement.subjects[0].name],
            statement=statement,
            sign_offs=sign_offs,
            signatures=signatures,
            digests=[_digest_after(signature, pdf) for signature in embedded],
            page=pdf_internals.page_in(embedded[0]),
            fields=names,
        )


def _check_certified(embedded: list[EmbeddedPdfSignature]) -> None:
    if not embedded or embedded[0].field_name != ISSUER or embedded[0].docmdp_level != fields.MDPPerm.FILL_FORMS:
        raise NotAuthentic("the PDF is not certified by its issuer")


def _check_signature(embedded: EmbeddedPdfSignature) -> Signature:
    digest = embedded.compute_digest()
    intact, valid = validate_sig_integrity(embedded.signer_info, embedded.signer_cert, "data", digest)
    chain = chain_in(embedded.signed_data)
    if not (intact and valid) or embedded.md_algorithm != algorithm_of(chain[0]).hash:
        raise NotAuthentic("the PDF has been altered: a signature does not match")
    if not _are_later_changes_allowed(embedded):
        raise NotAuthentic("the PDF was changed after it was signed")
    return Signature(chain, timestamp_on(embedded.signer_info))


def _are_later_changes_allowed(embedded: EmbeddedPdfSignature) -> bool:
    """pyHanko's own view, which is what a PDF program would show."""
    embedded.compute_integrity_info()
    report = embedded.summarise_integrity_info()
    changes = report["diff_result"]
    if not isinstance(changes, DiffResult) or changes.modification_level == ModificationLevel.OTHER:
        return False
    return report["coverage"] in _WHOLE and bool(report["docmdp_ok"])


def _digest_after(embedded: EmbeddedPdfSignature, pdf: bytes) -> str:
    *_, start, length = embedded.byte_range
    return sha256(pdf[: start + length])


def _check_nothing_unsigned(reader: PdfFileReader) -> None:
    if not pdf_internals.is_each_revision_signed(reader):
        raise NotAuthentic("the PDF was changed after it was signed")
    if reader.embedded_signatures[-1].evaluate_signature_coverage() != SignatureCoverageLevel.ENTIRE_FILE:
        raise NotAuthentic("something was added to the PDF after its last signature")


def _check_sign_off(pdf: bytes, reader: PdfFileReader, embedded: EmbeddedPdfSignature, names: list[str]) -> SignOff:
    evidence = pdf_internals.envelope_in(embedded)
    if evidence is None:
        raise NotAuthentic("the PDF holds a signature that is not a sign-off")
    sign_off = SignOff.from_evidence(evidence, foreign.issued_part(pdf))
    filled = [each.field_name for each in reader.embedded_signatures if each.signed_revision < embedded.signed_revision]
    is_in_its_field = embedded.field_name in fields_open_to(sign_off.role, sign_off.decision, names, filled)
    reason = reason_for(sign_off, chain_in(embedded.signed_data)[0])
    if not is_in_its_field or embedded.sig_object["/Reason"] != reason:
        raise NotAuthentic("a signature in the PDF does not match its sign-off")
    is_left_blank = "/AP" not in embedded.sig_field and any(embedded.sig_field["/Rect"])
    if is_left_blank or not pdf_internals.only_fills_its_field(reader, embedded):
        raise NotAuthentic("a sign-off also changed something else in the PDF")
    return sign_off
