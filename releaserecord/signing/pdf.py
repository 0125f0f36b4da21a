"""PAdES signatures: the issuer certifies the PDF, and each sign-off fills one reserved field."""

import io
from collections.abc import Mapping, Sequence

from asn1crypto import algos
from asn1crypto import x509 as asn1
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko_certvalidator.registry import SimpleCertificateStore

from releaserecord.problems import Problem, Refusal
from releaserecord.signing.algorithms import Algorithm, algorithm_of
from releaserecord.signing.dsse import Signer
from releaserecord.signing.event_loop import run_in_thread
from releaserecord.signing.keys.key import Key
from releaserecord.signing.pdf_internals import Writer
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import der, name_of
from releaserecord.signing.stamp import Stamp

Box = tuple[int, tuple[int, int, int, int]]
"""A page's index, and a rectangle on it in PDF points."""

# The fields' names and the signatures' reasons are part of every format: verification compares them.
ISSUER = "issuer"
SPARES = ("spare 1", "spare 2", "spare 3", "spare 4")
"""For roles that the trust file names and the record does not."""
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


def fields_for(roles: Sequence[str] | None) -> list[str]:
    """Every signature field of a document. `roles` is None for one that nobody signs off."""
    if roles is None:
        return [ISSUER]
    return [ISSUER, *map(_own_field, roles), *SPARES]


def fields_open_to(role: str) -> list[str]:
    """The fields that a sign-off for this role may fill, the best first."""
    return [_own_field(role), *SPARES]


def reason_for(sign_off: SignOff) -> str:
    """What a PDF program shows as the reason for this signature."""
    if sign_off.comment:
        return f"{sign_off.heading}: {sign_off.comment}"
    return sign_off.heading


def certify(pdf: bytes, boxes: Mapping[str, Box], signer: Signer) -> bytes:
    """Adds a signature field for each box, and signs the issuer's so that only filling the others is allowed."""
    writer = Writer(pdf)
    for name, (page, rectangle) in boxes.items():
        fields.append_signature_field(writer, fields.SigFieldSpec(name, on_page=page, box=rectangle))
    stamp = Stamp(heading="Issued", lines=(name_of(signer.key.certificate), f"{signer.now:%Y-%m-%d %H:%M:%S} UTC"))
    return _sign(writer, signer, ISSUER, "Issued", stamp)


def add_sign_off(pdf: bytes, signer: Signer, sign_off: SignOff) -> bytes:
    """The PDF with one more signature, which carries the sign-off. Raises `Refusal` if no field is left for it."""
    field = _empty_field(pdf, sign_off.role)
    stamp = Stamp(heading=sign_off.heading, lines=(sign_off.name, sign_off.time, sign_off.comment))
    return _sign(Writer(pdf, sign_off.statement.envelope), signer, field, reason_for(sign_off), stamp)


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


def _own_field(role: str) -> str:
    return f"role {role}"


def _empty_field(pdf: bytes, role: str) -> str:
    reader = PdfFileReader(io.BytesIO(pdf))
    empty = [name for name, _, _ in fields.enumerate_sig_fields(reader, filled_status=False)]
    for name in fields_open_to(role):
        if name in empty:
            return name
    message = f"the PDF has no field left for `{role}`: it has {len(SPARES)} for roles that it does not name"
    raise Refusal(Problem("over-limit", message, fix="list the roles under `sign_off`, and build the record again"))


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
