"""PAdES signatures: the issuer certifies the PDF, and each sign-off fills one reserved field."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from asn1crypto import x509 as asn1
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko.sign.signers.pdf_byterange import SignatureObject
from pyhanko_certvalidator.registry import SimpleCertificateStore

from releaserecord.problems import Problem, Refusal
from releaserecord.seal.dsse import Signer
from releaserecord.seal.keys import Key
from releaserecord.seal.sign_off import SignOff
from releaserecord.seal.signature import der, finish, name_of
from releaserecord.seal.stamp import Stamp

Box = tuple[int, tuple[int, int, int, int]]
"""A page's index, and a rectangle on it in PDF points."""
ISSUER, SPARES = "issuer", tuple(f"spare {number}" for number in range(1, 5))
SIGN_OFF_KEY = "/ReleaseRecordSignOff"
_LONGEST_STRING = 30_000  # PDF/A allows 32,767 bytes


def field_of(role: str) -> str:
    return f"role {role}"


def fields_for(roles: Sequence[str] | None) -> list[str]:
    """`roles` is None for a handoff, which nobody signs off."""
    return [ISSUER] if roles is None else [ISSUER, *map(field_of, roles), *SPARES]


class _KeySigner(signers.Signer):
    def __init__(self, key: Key) -> None:
        chain = [asn1.Certificate.load(der(certificate)) for certificate in key.chain]
        super().__init__(signing_cert=chain[0], cert_registry=SimpleCertificateStore.from_certs(chain[1:]))
        self.key = key

    async def async_sign_raw(self, data: bytes, digest_algorithm: str, dry_run: bool = False) -> bytes:
        return bytes(1024) if dry_run else self.key.sign(data)


class _Writer(IncrementalPdfFileWriter):
    """Leaves the title and metadata as they are, and puts a sign-off's statement in its signature."""

    statement = b""

    def _update_meta(self) -> None:
        pass

    def add_object(self, obj: Any, obj_stream: Any = None, idnum: Any = None) -> Any:
        if isinstance(obj, SignatureObject) and self.statement:
            pieces = (
                self.statement[at : at + _LONGEST_STRING] for at in range(0, len(self.statement), _LONGEST_STRING)
            )
            obj[SIGN_OFF_KEY] = generic.ArrayObject(map(generic.ByteStringObject, pieces))
        return super().add_object(obj, obj_stream, idnum)


def _sign(writer: _Writer, signer: Signer, field: str, reason: str, lines: tuple[str, ...]) -> bytes:
    metadata = signers.PdfSignatureMetadata(
        field_name=field,
        md_algorithm="sha256",
        name=name_of(signer.key.chain[0]),
        reason=reason,
        certify=field == ISSUER,
        docmdp_permissions=fields.MDPPerm.FILL_FORMS,
        subfilter=fields.SigSeedSubFilter.PADES,
    )
    job = signers.PdfSigner(
        metadata, _KeySigner(signer.key), timestamper=signer.authority, stamp_style=Stamp(lines=lines)
    )
    output = io.BytesIO()
    finish(job.async_sign_pdf(writer, existing_fields_only=True, output=output))
    return output.getvalue()


def certify(pdf: bytes, boxes: Mapping[str, Box], signer: Signer) -> bytes:
    writer = _Writer(io.BytesIO(pdf))
    for name, (page, box) in boxes.items():
        fields.append_signature_field(writer, fields.SigFieldSpec(name, on_page=page, box=box))
    lines = ("Issued", name_of(signer.key.chain[0]), f"{signer.now:%Y-%m-%d %H:%M:%S} UTC")
    return _sign(writer, signer, ISSUER, "Issued", lines)


def reason_for(sign_off: SignOff) -> str:
    return f"{sign_off.meaning} for {sign_off.role}" + (f": {sign_off.comment}" if sign_off.comment else "")


def add_sign_off(pdf: bytes, signer: Signer, sign_off: SignOff) -> bytes:
    empty = [name for name, _, _ in fields.enumerate_sig_fields(PdfFileReader(io.BytesIO(pdf)), filled_status=False)]
    if (field := next((name for name in (field_of(sign_off.role), *SPARES) if name in empty), None)) is None:
        message = (
            f"the PDF has no field left for `{sign_off.role}`: it has {len(SPARES)} for roles that it does not name"
        )
        raise Refusal(Problem("over-limit", message, fix="list the roles under `sign_off`, and build the record again"))
    writer = _Writer(io.BytesIO(pdf))
    writer.statement = sign_off.statement.envelope
    lines = (f"{sign_off.meaning} for {sign_off.role}", sign_off.name, sign_off.time, sign_off.comment)
    return _sign(writer, signer, field, reason_for(sign_off), lines)
