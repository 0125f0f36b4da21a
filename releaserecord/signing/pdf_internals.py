"""Everything that leans on pyHanko's private parts. After upgrading pyHanko, run this module's tests first."""

import io
from datetime import UTC
from types import SimpleNamespace
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.extensions import DeveloperExtension
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.xref import XRefBuilder, XRefSection
from pyhanko.sign.signers import pdf_signer
from pyhanko.sign.signers.pdf_byterange import SignatureObject
from pyhanko.sign.validation import EmbeddedPdfSignature

_ENVELOPE_KEY = "/ReleaseRecordSignOff"
_PAGE_KEY = "/ReleaseRecordPage"
_LONGEST_STRING = 30_000  # PDF/A allows 32,767 bytes
_FILLED_BY_SIGNING = ("/V", "/AP")  # a field's value and its appearance

# pyHanko has no option for a signature's time zone, and its search for the machine's raises for `TZ=JST-9`.
vars(pdf_signer)["tzlocal"] = SimpleNamespace(get_localzone=lambda: UTC)


class Writer(IncrementalPdfFileWriter):
    """Appends to a PDF without touching its metadata. Any `envelope` or `page` goes inside its signature."""

    def __init__(self, pdf: bytes, envelope: bytes = b"", page: str | None = None) -> None:
        self.envelope = envelope
        self.page = page
        super().__init__(io.BytesIO(pdf))

    def _update_meta(self) -> None:
        """pyHanko would rewrite the dates and the producer, and a sign-off may change nothing but its own field."""

    def ensure_output_version(self, version: tuple[int, int]) -> None:
        """PDF/A-3 is PDF 1.7. For an elliptic-curve key pyHanko would declare 2.0, which no program needs."""
        super().ensure_output_version(min(version, (1, 7)))  # type: ignore[no-untyped-call]

    def register_extension(self, ext: DeveloperExtension) -> None:
        """Nor is an extension of PDF 2.0 declared."""
        if ext.base_version != "/2.0":
            super().register_extension(ext)

    def add_object(self, obj: Any, obj_stream: Any = None, idnum: Any = None) -> Any:
        """pyHanko has no option for another key in a signature, so it is added as the signature goes by."""
        if isinstance(obj, SignatureObject) and self.envelope:
            starts = range(0, len(self.envelope), _LONGEST_STRING)
            pieces = [generic.ByteStringObject(self.envelope[start : start + _LONGEST_STRING]) for start in starts]
            obj[_ENVELOPE_KEY] = generic.ArrayObject(pieces)
        if isinstance(obj, SignatureObject) and self.page:
            obj[_PAGE_KEY] = generic.TextStringObject(self.page)
        return super().add_object(obj, obj_stream, idnum)


def envelope_in(signature: EmbeddedPdfSignature) -> bytes | None:
    """The envelope that `Writer` put inside this signature."""
    if _ENVELOPE_KEY not in signature.sig_object:
        return None
    return b"".join(piece.original_bytes for piece in signature.sig_object[_ENVELOPE_KEY])


def page_in(signature: EmbeddedPdfSignature) -> str | None:
    """The digest of the HTML page that `Writer` put inside this signature."""
    if _PAGE_KEY not in signature.sig_object:
        return None
    return str(signature.sig_object[_PAGE_KEY])


def is_each_revision_signed(reader: PdfFileReader) -> bool:
    """Whether every revision from the first signature's onwards is made by exactly one signature."""
    signed = [signature.signed_revision for signature in reader.embedded_signatures]
    return signed == list(range(signed[0], reader.xrefs.total_revisions))


def only_fills_its_field(reader: PdfFileReader, signature: EmbeddedPdfSignature) -> bool:
    """Whether the signature's revision left all that came before as it was, but for its field's value and look."""
    revision = signature.signed_revision
    before = reader.get_historical_resolver(revision - 1)
    after = reader.get_historical_resolver(revision)
    if reader.xrefs.refs_freed_in_revision(revision) or _roots(before) != _roots(after):
        return False
    for reference in reader.xrefs.explicit_refs_in_revision(revision):
        is_new = reference.idnum >= before.trailer_view["/Size"]
        if is_new:
            continue
        old, new = before(reference), after(reference)
        if reference == signature.sig_field.container_ref:
            old, new = _unfilled(old), _unfilled(new)
        if _written(old) != _written(new):
            return False
    return True


def _roots(revision: Any) -> dict[str, bytes]:
    """Where a revision says that the document and its title are."""
    trailer = revision.trailer_view
    return {key: _written(trailer.raw_get(key)) for key in ("/Root", "/Info") if key in trailer}


def _unfilled(field: Any) -> generic.DictionaryObject:
    return generic.DictionaryObject({key: field.raw_get(key) for key in field if key not in _FILLED_BY_SIGNING})


def _written(value: Any) -> bytes:
    stream = io.BytesIO()
    value.write_to_stream(stream)
    return stream.getvalue()


def mentions_envelope(update: bytes) -> bool:
    """Whether these bytes of a PDF claim to be one of `Writer`'s sign-offs."""
    return _ENVELOPE_KEY.encode() in update


def read_with_indexes(pdf: bytes) -> tuple[PdfFileReader, list[XRefSection], generic.DictionaryObject]:
    """A reader, each revision's index of objects (the oldest first), and the newest trailer.

    Objects are read strictly, as programs disagree on such things as a key that is given twice. Indexes are not, as
    pdfsig raises an object's generation without freeing the one before.
    """
    reader = PdfFileReader(io.BytesIO(pdf), strict=False)
    reader.strict = True
    builder = XRefBuilder(reader, reader.stream, strict=False, last_startxref=reader.last_startxref or 0)
    indexes = builder.read_xrefs()
    return reader, indexes, builder.trailer._trailer_revisions[0]
