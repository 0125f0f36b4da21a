"""Checks a PDF's signatures, and that nothing but sign-offs was added after the issuer's.

pyHanko and pdfsig both accept some later changes, such as a new title, trailing bytes or an extra signature.
"""

import io
from dataclasses import dataclass
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields
from pyhanko.sign.diff_analysis import ModificationLevel
from pyhanko.sign.validation import SignatureCoverageLevel
from pyhanko.sign.validation.generic_cms import validate_sig_integrity

from releaserecord.problems import NotAuthentic
from releaserecord.seal.pdf import ISSUER, SIGN_OFF_KEY, SPARES, field_of, reason_for
from releaserecord.seal.sign_off import Carried, SignOff
from releaserecord.seal.signature import Signature, parsing
from releaserecord.seal.timestamp import chain_in, read_token


@dataclass(frozen=True)
class CheckedPdf:
    kind: str
    carried: Carried
    signatures: list[Signature]
    fields: list[str]


def read(pdf: bytes) -> CheckedPdf:
    with parsing("the PDF"):
        reader = PdfFileReader(io.BytesIO(pdf), strict=True)
        embedded = list(reader.embedded_signatures)
        if not embedded or embedded[0].field_name != ISSUER or embedded[0].docmdp_level != fields.MDPPerm.FILL_FORMS:
            raise NotAuthentic("the PDF is not certified by its issuer")
        signatures = [_signature(item) for item in embedded]
        revisions = [item.signed_revision for item in embedded]
        if revisions != list(range(revisions[0], reader.xrefs.total_revisions)):
            raise NotAuthentic("the PDF was changed after it was signed")
        if embedded[-1].coverage != SignatureCoverageLevel.ENTIRE_FILE:
            raise NotAuthentic("something was added to the PDF after its last signature")
        sign_offs = [_sign_off(reader, item) for item in embedded[1:]]
        names = reader.root["/Names"]["/EmbeddedFiles"]["/Names"]
        attached = {names[index]["/UF"]: names[index]["/EF"]["/F"].data for index in range(1, len(names), 2)}
        kind = "handoff" if "handoff.json" in attached else "record"
        carried = Carried(attached[f"{kind}.json"], attached[f"{kind}.dsse.json"], sign_offs)
        return CheckedPdf(kind, carried, signatures, [name for name, _, _ in fields.enumerate_sig_fields(reader)])


def _signature(embedded: Any) -> Signature:
    sound = validate_sig_integrity(embedded.signer_info, embedded.signer_cert, "data", embedded.compute_digest())
    if not all(sound) or embedded.md_algorithm != "sha256":
        raise NotAuthentic("the PDF has been altered: a signature does not match")
    embedded.compute_integrity_info()
    report = embedded.summarise_integrity_info()
    covered = report["coverage"] in (SignatureCoverageLevel.ENTIRE_FILE, SignatureCoverageLevel.ENTIRE_REVISION)
    level = getattr(report["diff_result"], "modification_level", ModificationLevel.OTHER)
    if not covered or not report["docmdp_ok"] or level == ModificationLevel.OTHER:
        raise NotAuthentic("the PDF was changed after it was signed")
    signer = embedded.signer_info
    tokens = [
        item["values"][0] for item in signer["unsigned_attrs"] if item["type"].native == "signature_time_stamp_token"
    ]
    stamp = read_token(tokens[0].dump(), signer["signature"].native) if tokens else None
    return Signature(chain_in(embedded.signed_data), stamp)


def _sign_off(reader: Any, embedded: Any) -> SignOff:
    if SIGN_OFF_KEY not in embedded.sig_object:
        raise NotAuthentic("the PDF holds a signature that is not a sign-off")
    sign_off = SignOff.read(b"".join(piece.original_bytes for piece in embedded.sig_object[SIGN_OFF_KEY]))
    if embedded.field_name not in (field_of(sign_off.role), *SPARES) or embedded.sig_object["/Reason"] != reason_for(
        sign_off
    ):
        raise NotAuthentic("a signature in the PDF does not match its sign-off")
    revision = embedded.signed_revision
    before, after = (reader.get_historical_resolver(number) for number in (revision - 1, revision))
    own = embedded.sig_field.container_ref
    changed = any(
        _written(before.trailer_view.raw_get(key)) != _written(after.trailer_view.raw_get(key))
        for key in ("/Root", "/Info")
        if key in before.trailer_view or key in after.trailer_view
    )
    for reference in reader.xrefs.explicit_refs_in_revision(revision):
        if reference.idnum < before.trailer_view["/Size"]:
            ignored = ("/V", "/AP") if reference == own else ()
            changed |= _written(before(reference), ignored) != _written(after(reference), ignored)
    if changed or reader.xrefs.refs_freed_in_revision(revision) or "/AP" not in embedded.sig_field:
        raise NotAuthentic("a sign-off also changed something else in the PDF")
    return sign_off


def _written(value: Any, ignored: tuple[str, ...] = ()) -> bytes:
    if ignored:
        value = generic.DictionaryObject({key: value.raw_get(key) for key in value if key not in ignored})
    value.write_to_stream(stream := io.BytesIO())
    return stream.getvalue()
