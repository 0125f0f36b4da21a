"""What we rely on in pyHanko's private parts. These fail first when an upgrade changes them."""

import asyncio
import io
from pathlib import Path

import pytest
from blank import Blank
from pdf_changes import paint_over, retitle, set_in_field
from pki import issue
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import signers

from releaserecord.signing import pdf
from releaserecord.signing.pdf_internals import Writer, envelope_in, is_each_revision_signed, only_fills_its_field

SIGNER = issue("Signer").signer


def certify():
    printed, boxes = Blank().pdf({}, ["issuer", "second"])
    return pdf.certify(printed, boxes, SIGNER)


@pytest.fixture(scope="module")
def certified():
    return certify()


def sign(writer, field="second"):
    metadata = signers.PdfSignatureMetadata(field_name=field)
    return PdfFileReader(signers.sign_pdf(writer, metadata, pdf.KeySigner(SIGNER.key), existing_fields_only=True))


def test_a_long_envelope_comes_back_from_strings_that_pdf_a_allows(certified):
    envelope = bytes(range(256)) * 300
    issued, added = sign(Writer(certified, envelope)).embedded_signatures
    assert (envelope_in(issued), envelope_in(added)) == (None, envelope)
    assert max(len(piece.original_bytes) for piece in added.sig_object["/ReleaseRecordSignOff"]) <= 32_767


def test_signing_changes_nothing_but_its_field(certified):
    reader = sign(Writer(certified))
    assert is_each_revision_signed(reader) and only_fills_its_field(reader, reader.embedded_signatures[1])
    assert reader.trailer_view["/Info"] == PdfFileReader(io.BytesIO(certified)).trailer_view["/Info"]


def test_an_elliptic_curve_signs_after_rsa_and_leaves_the_catalogue_alone():
    printed, boxes = Blank().pdf({}, ["issuer", "second"])
    reader = sign(Writer(pdf.certify(printed, boxes, issue("Issuer", use_rsa=True).signer)))
    assert reader.input_version == (1, 7) and only_fills_its_field(reader, reader.embedded_signatures[1])


def test_an_older_pdf_that_declares_version_2_is_signed_and_left_so():
    older = Path(__file__).parents[1] / "format-2/archive/entries/000001/record/record.pdf"
    reader = sign(Writer(older.read_bytes()), "spare 16")
    assert reader.input_version == (2, 0) and only_fills_its_field(reader, reader.embedded_signatures[-1])


@pytest.mark.parametrize(
    "change",
    [paint_over, retitle, set_in_field("second", "/F", generic.NumberObject(2))],
    ids=["a page", "the title", "its field's flags"],
)
def test_any_other_change_is_seen(certified, change):
    writer = Writer(certified)
    change(writer)
    reader = sign(writer)
    assert not only_fills_its_field(reader, reader.embedded_signatures[1])


def test_an_unsigned_revision_is_seen(certified):
    writer, output = Writer(certified), io.BytesIO()
    retitle(writer)
    writer.write(output)
    assert not is_each_revision_signed(PdfFileReader(output))
    assert not is_each_revision_signed(sign(Writer(output.getvalue())))


def test_signing_works_inside_a_running_event_loop():
    async def as_in_a_notebook():
        return certify()

    assert len(PdfFileReader(io.BytesIO(asyncio.run(as_in_a_notebook()))).embedded_signatures) == 1
