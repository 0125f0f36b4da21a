"""Copies signed in other programs: honest ones are read, and one spoiled thing is refused."""

import io
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pki
import pytest
from other_programs import sign_with_pdfsig, sign_with_pyhanko
from pdf_changes import paint_over, retitle, set_in_field
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import PageObject, PdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.sign.timestamps import HTTPTimeStamper
from tools import tool

from releaserecord.problems import NotAuthentic
from releaserecord.signing import foreign, pdf_internals
from releaserecord.signing.foreign import is_signed_elsewhere, issued_part, own_part, signatures_in

APPROVE, REJECT, OTHER = "safety: approve", "safety: reject", "product: approve"
PROGRAMS = pytest.mark.parametrize("sign", [sign_with_pdfsig, sign_with_pyhanko])


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return pki.issue("Made-up approver", use_rsa=True).save(tmp_path_factory.mktemp("keys") / "approver")


def issue(key, streams=True):
    writer, output = PdfFileWriter(stream_xrefs=streams), io.BytesIO()
    content = writer.add_object(generic.StreamObject(stream_data=b"0 0 9 9 re f"))
    writer.insert_page(PageObject(content, (0, 0, 595, 842)))
    for row, name in enumerate(["issuer", APPROVE, REJECT, OTHER, "spare 1"]):
        fields.append_signature_field(writer, fields.SigFieldSpec(name, box=(20, 80 * row, 300, 80 * row + 70)))
    writer.write(output)
    return sign_with_pyhanko(output.getvalue(), "issuer", key, certify=True)


@pytest.fixture(scope="module")
def issued(key):
    return issue(key)


def saved(pdf, change):
    writer, output = IncrementalPdfFileWriter(io.BytesIO(pdf), strict=False), io.BytesIO()
    change(writer)
    writer.write(output)
    return output.getvalue()


def numbers(*values):
    return ArrayObject(map(NumberObject, values))


@PROGRAMS
@pytest.mark.parametrize("streams", [True, False])
def test_a_signature_is_read_and_can_be_checked_again(sign, streams, key):
    issued = issue(key, streams)
    copy = sign(issued, REJECT, key, "Trop tôt ✓")
    (found,) = signatures_in(copy, issued)
    assert (found.field, found.role, found.decision, found.reason) == (REJECT, "safety", "reject", "Trop tôt ✓")
    assert abs(found.claimed_time - datetime.now(UTC)) < timedelta(hours=1)
    assert issued + found.added == copy and issued_part(copy) == own_part(copy) == issued
    assert is_signed_elsewhere(copy) and not is_signed_elsewhere(issued) and signatures_in(issued, issued) == []


@PROGRAMS
def test_a_real_record_is_compared_whole_and_format_1_has_no_box_for_a_decision(sign, key):
    pdf = (Path(__file__).parents[1] / "format-1/record/record.pdf").read_bytes()
    assert signatures_in(pdf, issued_part(pdf)) == [] and not is_signed_elsewhere(pdf)
    with pytest.raises(NotAuthentic, match="stands for no decision"):
        signatures_in(sign(pdf, "spare 4", key), issued_part(pdf))


@pytest.mark.parametrize("use_rsa", [True, False])
def test_cades_with_pss_or_ecdsa_and_timestamps(issued, tmp_path, use_rsa):
    holder = pki.issue("Made-up approver", by=pki.issue("Made-up CA", ca=True), use_rsa=use_rsa)
    with pki.authority(pki.issue("Made-up clock", stamps=True)) as url:
        clock = HTTPTimeStamper(url)
        options = {"timestamper": clock, "pss": use_rsa, "subfilter": fields.SigSeedSubFilter.PADES}
        copy = sign_with_pyhanko(issued, APPROVE, holder.save(tmp_path / "key"), **options)
        stamped = signers.PdfTimeStamper(clock).timestamp_pdf(IncrementalPdfFileWriter(io.BytesIO(copy)), "sha256")
    (found,) = signatures_in(stamped.getvalue(), issued)
    assert list(found.signature.chain) == holder.chain and found.signature.timestamp
    assert issued + found.added == copy


def test_only_the_foreign_ones_of_several_signatures_are_returned(issued, key):
    signer = signers.SimpleSigner.load(key, key.with_suffix(".crt"))
    details = signers.PdfSignatureMetadata("spare 1")
    ours = signers.sign_pdf(pdf_internals.Writer(issued, b"an envelope"), details, signer).getvalue()
    first = sign_with_pyhanko(saved(ours, retitle), OTHER, key)
    second = sign_with_pdfsig(first, REJECT, key)
    assert [issued + found.added for found in signatures_in(second, issued)] == [first, second]
    assert own_part(second) == ours


def test_what_follows_the_last_signature_is_no_evidence(issued, key):
    copy = sign_with_pyhanko(issued, APPROVE, key)
    assert signatures_in(saved(copy, paint_over) + b"junk", issued) == signatures_in(copy, issued)


def test_the_auditors_check_a_collected_signature_with_pdfsig(issued, key, tmp_path):
    page = (Path(__file__).parents[2] / "docs/auditors.md").read_text()
    (command,) = re.findall(r"```sh\n(for copy.*?)```", page, re.S)
    (tmp_path / "record/approvals").mkdir(parents=True)
    (tmp_path / "record/approvals/safety.pdf").write_bytes(sign_with_pdfsig(issued, APPROVE, key))
    issuers, approvers = tool("bash", "-ec", command, cwd=tmp_path).stdout.split(APPROVE)
    assert f"- {len(issued)}]" in issuers
    assert "Total document signed" in approvers and "Signature is Valid" in approvers


def cover_the_verdict(writer):
    note = DictionaryObject({"/Subtype": NameObject("/Square"), "/Rect": numbers(0, 600, 595, 842)})
    writer.register_annotation(writer.find_page_for_modification(0)[0], writer.add_object(note))


def swap_names(writer):
    (_, _, approve), (_, _, reject) = list(fields.enumerate_sig_fields(writer))[1:3]
    for reference, name in ((approve, REJECT), (reject, APPROVE)):
        reference.get_object()["/T"] = TextStringObject(name)
        writer.mark_update(reference)


def add_field(writer):
    fields.append_signature_field(writer, fields.SigFieldSpec("legal: approve", box=(320, 0, 500, 70)))


def in_catalogue(name):
    def change(writer):
        writer.root[name] = DictionaryObject()
        writer.update_root()

    return change


def relabel(writer):
    look = generic.StreamObject({"/BBox": numbers(0, 0, 280, 70)}, stream_data=b"BT (Reject) Tj ET")
    set_in_field(APPROVE, "/AP", DictionaryObject({"/N": writer.add_object(look)}))(writer)


@PROGRAMS
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (paint_over, "a page was"),
        (cover_the_verdict, "a note, a drawing"),
        (set_in_field(REJECT, "/T", TextStringObject("legal: reject")), "a signature box"),
        (set_in_field(APPROVE, "/Rect", numbers(20, 160, 300, 230)), "a signature box"),
        (swap_names, "a signature box"),
        (add_field, "a signature box"),
        (relabel, "a signature box"),
        (in_catalogue("/OpenAction"), "a script"),
        (in_catalogue("/OCProperties"), "a layer"),
    ],
)
def test_a_change_before_signing_is_refused(issued, key, sign, change, cause):
    with pytest.raises(NotAuthentic, match=cause):
        signatures_in(sign(saved(issued, change), APPROVE, key), issued)


@pytest.mark.parametrize(
    "change", [paint_over, cover_the_verdict, swap_names, set_in_field(APPROVE, "/Rect", numbers(0, 0, 595, 842))]
)
def test_a_change_while_signing_is_refused(issued, key, change):
    with pytest.raises(NotAuthentic, match="not as it was issued"):
        signatures_in(sign_with_pyhanko(issued, APPROVE, key, change=change), issued)


@pytest.mark.parametrize(
    ("field", "options", "cause"),
    [
        ("spare 1", {}, "stands for no decision"),
        (APPROVE, {"md_algorithm": "sha1"}, "weak"),
        (APPROVE, {"reason": "x" * 3000}, "added over"),
    ],
)
def test_an_unfit_signature_is_refused(issued, key, monkeypatch, field, options, cause):
    if "reason" in options:
        monkeypatch.setattr(foreign.copy, "LARGEST_ADDITION", 3000)
    with pytest.raises(NotAuthentic, match=cause):
        signatures_in(sign_with_pyhanko(issued, field, key, **options), issued)


def test_a_weak_key_is_refused(issued, tmp_path, monkeypatch):
    weak = pki.rsa.generate_private_key(65537, 1024)
    monkeypatch.setattr(pki.rsa, "generate_private_key", lambda *_: weak)
    key = pki.issue("Made-up approver", use_rsa=True).save(tmp_path / "key")
    with pytest.raises(NotAuthentic, match="key is weak"):
        signatures_in(sign_with_pyhanko(issued, APPROVE, key), issued)


def test_another_records_copy_is_refused(issued, key):
    with pytest.raises(NotAuthentic, match="another record"):
        signatures_in(sign_with_pyhanko(issue(key), APPROVE, key), issued)


@pytest.mark.parametrize("shift", [(0, 0, 0, -9), (0, 0, 0, 4), (0, -2, 0, 0), (0, 0, 2, -2), (1, -1, 0, 0)])
def test_a_cut_or_padded_range_is_refused(issued, key, shift):
    copy = sign_with_pyhanko(issued, APPROVE, key) + b"junk"
    stated = re.findall(rb"/ByteRange \[([\d ]+)\]", copy)[-1]
    shifted = b" ".join(b"%d" % (int(number) + by) for number, by in zip(stated.split(), shift, strict=True))
    with pytest.raises(NotAuthentic, match="does not cover"):
        signatures_in(copy.replace(stated + b"]  ", (shifted + b"]").ljust(len(stated) + 3)), issued)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"(Fine)", b"(Nope)", "does not match"), (b"/BBox [ 0 70 280 0 ]", b"/BBox [ 0 999 999 0]", "does not fit")],
)
def test_an_edited_signature_is_refused(issued, key, old, new, cause):
    added = sign_with_pyhanko(issued, APPROVE, key, "Fine")[len(issued) :]
    with pytest.raises(NotAuthentic, match=cause):
        signatures_in(issued + added.replace(old, new), issued)


@pytest.mark.parametrize("trick", ["unlisted", "generation", "freed", "trailer"])
def test_what_programs_could_read_differently_is_refused(key, trick):
    issued = issue(key, streams=False)
    reader = PdfFileReader(io.BytesIO(issued))
    number = reader.root["/Pages"]["/Kids"][0].raw_get("/Contents").idnum
    content = b"%d %d obj\n<</Length 0>>\nstream\n\nendstream\nendobj\n"
    body, entries = {
        "unlisted": (content % (number, 0), b""),
        "generation": (content % (number, 1), b"%d 1\n%010d 00001 n \n" % (number, len(issued))),
        "freed": (b"", b"%d 1\n0000000000 00000 f \n" % number),
        "trailer": (b"trailer\n<</Root %d 0 R>>\n" % number, b""),
    }[trick]
    size, root = reader.trailer["/Size"], reader.root_ref.idnum
    trailer = b"trailer\n<</Size %d /Root %d 0 R /Prev %d>>\n" % (size, root, reader.last_startxref)
    index = b"xref\n0 1\n0000000000 65535 f \n" + entries + trailer
    spoiled = issued + body + index + b"startxref\n%d\n%%%%EOF\n" % len(issued + body)
    with pytest.raises(NotAuthentic, match="two programs could show"):
        signatures_in(sign_with_pyhanko(spoiled, APPROVE, key), issued)
