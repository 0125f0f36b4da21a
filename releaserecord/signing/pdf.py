"""PAdES signatures: the issuer certifies the PDF, and each sign-off fills one reserved field."""

import io
from collections.abc import Mapping

from asn1crypto import algos
from asn1crypto import x509 as asn1
from cryptography import x509
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko_certvalidator.registry import SimpleCertificateStore

from releaserecord.problems import Problem, Refusal
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import shared_field_names
from releaserecord.signing.algorithms import Algorithm, algorithm_of
from releaserecord.signing.dsse import Signer
from releaserecord.signing.event_loop import run_in_thread
from releaserecord.signing.fields import ISSUER, fields_open_to
from releaserecord.signing.keys.key import Key
from releaserecord.signing.pdf_internals import Writer
from releaserecord.signing.sign_off import SignOff, content_of
from releaserecord.signing.signature import der, name_of
from releaserecord.signing.stamp import Stamp, issuers_stamp, stamp_of

Box = tuple[int, tuple[int, int, int, int]]
"""A page's index, and a rectangle on it in PDF points."""

_LONGEST_REASON = 8_000  # characters; PDF/A allows 32,767 bytes, and another program's comment has no limit
_LONGEST_SIGNATURE = 1024


class KeySigner(signers.Signer):
    """Lets pyHanko sign with one of our keys."""

    def __init__(self, key: Key) -> None:
        own, *others = [asn1.Certificate.load(der(certificate)) for certificate in key.chain]
        super().__init__(
            signing_cert=own,
            cert_registry=SimpleCertificateStore.from_certs(others),
            signature_mechanism=_pss_mechanism(algorithm_of(key.certificate)),
        )
        self.key = key

    async def async_sign_raw(self, data: bytes, digest_algorithm: str, dry_run: bool = False) -> bytes:
        """A dry run only measures how much room to reserve."""
        if dry_run:
            return bytes(_LONGEST_SIGNATURE)
        return self.key.sign(data)


def reason_for(sign_off: SignOff, signer: x509.Certificate) -> str:
    """What a PDF program shows as this signer's reason. Part of every format: verification compares it."""
    reason = sign_off.heading
    if sign_off.is_collected_by(signer):
        reason += f" by {sign_off.name}"
    reason += sign_off.ending
    if sign_off.comment:
        reason += f": {sign_off.comment}"
    return reason[:_LONGEST_REASON]


def certify(pdf: bytes, boxes: Mapping[str, Box], signer: Signer, page: str | None = None) -> bytes:
    """Adds the signature fields, and signs the issuer's so that only filling the others is allowed.

    `page` is the digest of the same document's HTML, which is what a passkey signs.
    """
    writer = Writer(pdf, page=page)
    for name, (index, rectangle) in boxes.items():
        fields.append_signature_field(writer, fields.SigFieldSpec(name, on_page=index, box=rectangle))
    return _sign(writer, signer, ISSUER, "Issued", issuers_stamp(name_of(signer.key.certificate), signer.now))


def add_sign_off(pdf: bytes, signer: Signer, sign_off: SignOff) -> bytes:
    """The PDF with one more signature, which carries the sign-off. `signer` is its approver, or a collecting issuer.

    Raises `Refusal` if no field is left for it.
    """
    field = _empty_field(pdf, sign_off)
    stamp = stamp_of(sign_off, Record.from_json(content_of(pdf)))
    return _sign(Writer(pdf, sign_off.evidence), signer, field, reason_for(sign_off, signer.key.certificate), stamp)


def _pss_mechanism(algorithm: Algorithm) -> algos.SignedDigestAlgorithm | None:
    """None for other algorithms, which pyHanko names by itself."""
    if algorithm.pss is None:
        return None
    settings = {
        "hash_algorithm": {"algorithm": algorithm.hash},
        "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": {"algorithm": algorithm.pss.mask_hash}},
        "salt_length": algorithm.pss.salt_bytes,
    }
    return algos.SignedDigestAlgorithm({"algorithm": "rsassa_pss", "parameters": settings})


def _empty_field(pdf: bytes, sign_off: SignOff) -> str:
    reader = PdfFileReader(io.BytesIO(pdf))
    values = {name: value for name, value, _ in fields.enumerate_sig_fields(reader)}
    filled = [name for name, value in values.items() if value is not None]
    for name in fields_open_to(sign_off.role, sign_off.decision, values, filled):
        return name
    if not fields_open_to(sign_off.role, sign_off.decision, values, filled=()):
        raise Refusal(Problem("decision-not-allowed", f"this record has no box for `{sign_off.decision}`"))
    message = f"the PDF has no box left for `{sign_off.role}`"
    fix = "build the record again with `--trust`, which gives each role boxes of its own"
    if shared_field_names("reject")[0] in filled:
        fix = "nothing more is needed: the record is already rejected, and nothing undoes that"
    raise Refusal(Problem("over-limit", message, fix=fix))


def _sign(writer: Writer, signer: Signer, field: str, reason: str, stamp: Stamp) -> bytes:
    metadata = signers.PdfSignatureMetadata(
        field_name=field,
        md_algorithm=algorithm_of(signer.key.certificate).hash,
        name=name_of(signer.key.certificate),
        reason=reason,
        certify=field == ISSUER,
        docmdp_permissions=fields.MDPPerm.FILL_FORMS,
        subfilter=fields.SigSeedSubFilter.PADES,
    )
    job = signers.PdfSigner(metadata, KeySigner(signer.key), timestamper=signer.authority, stamp_style=stamp)
    output = io.BytesIO()
    run_in_thread(job.async_sign_pdf(writer, existing_fields_only=True, output=output))
    return output.getvalue()
