"""A valid record, spoiled one way at a time."""

import hashlib
import io
import json
import shutil
from base64 import b64decode
from datetime import UTC, datetime, timedelta

import pytest
from pdf_changes import paint_over, retitle
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import signers
from tools import tool
from world import ROWS, THRESHOLD, E, edit, run, save, scored_rows

import releaserecord
from releaserecord.signing.pdf import KeySigner
from releaserecord.verification.documents import verify_path
from releaserecord.workflows.steps import sealing
from releaserecord.workflows.steps.trust import load_trust


def rewrite(name, change):
    def spoil(folder, office):
        data = (folder / name).read_bytes()
        changed = change(data)
        assert changed != data
        (folder / name).write_bytes(changed)

    return name, spoil


def revise(change):
    def incrementally(data):
        writer, output = IncrementalPdfFileWriter(io.BytesIO(data)), io.BytesIO()
        change(writer)
        writer.write(output)
        return output.getvalue()

    return rewrite("record.pdf", incrementally)


def sign_again(field):
    def spoil(folder, office):
        key = sealing.signer_for(office.key("ci"), None, None, None).key
        writer = IncrementalPdfFileWriter(io.BytesIO((folder / "record.pdf").read_bytes()))
        metadata = signers.PdfSignatureMetadata(field_name=field)
        (folder / "record.pdf").write_bytes(signers.sign_pdf(writer, metadata, KeySigner(key)).getvalue())

    return "record.pdf", spoil


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


FILES = ("record.json", "record.dsse.json", "record.html", "record.pdf")
SPOILERS = {
    "a rewritten page": revise(paint_over),
    "a new title": revise(retitle),
    "trailing bytes": rewrite("record.pdf", lambda data: data + b"\n% a note\n"),
    "an added invisible signature": sign_again("extra"),
    "a signature that is no sign-off": sign_again("spare 1"),
    "a flipped bit in the PDF": rewrite("record.pdf", lambda data: flip(data, 2000)),
    "a cut PDF": rewrite("record.pdf", lambda data: data[:-300]),
    "a PDF cut back to before its signature": rewrite("record.pdf", lambda data: data[: data.index(b"%%EOF") + 6]),
    "an empty PDF": rewrite("record.pdf", lambda data: b""),
    "an edited figure in the HTML": rewrite("record.html", lambda data: data.replace(b"4/400", b"0/400")),
    "text after the seal": rewrite("record.html", lambda data: data + b"<h1>Approved</h1>"),
    "text in the seal's line": rewrite("record.html", lambda data: data[:-5] + b" --><h1>Approved</h1><!-- -->\n"),
    "converted line ends": rewrite("record.html", lambda data: data.replace(b"\n", b"\r\n")),
    "no seal": rewrite("record.html", lambda data: data[: data.rindex(b"<!--")]),
    "an edited figure in the JSON": rewrite("record.json", lambda data: data.replace(b'"wrong":4', b'"wrong":0')),
    "an edited statement": rewrite("record.dsse.json", lambda data: flip(data, 100)),
    "an added file": ("", lambda folder, office: (folder / "notes.txt").touch()),
    "a pending file that hides an edit": (
        "",
        lambda folder, office: (
            shutil.copytree(office.folder / "plain", folder / ".signing"),
            (folder / "record.html").write_text("Edited"),
        ),
    ),
    **{f"no {name}": ("", lambda folder, office, name=name: (folder / name).unlink()) for name in FILES},
    **{
        f"another record's {name}": (
            "",
            lambda folder, office, name=name: shutil.copy(office.folder / "waiting" / name, folder),
        )
        for name in FILES
    },
}


@pytest.mark.parametrize("name", SPOILERS)
def test_spoiled(tmp_path, office, name):
    folder, (file, spoil) = office.copy("plain", tmp_path), SPOILERS[name]
    spoil(folder, office)
    for path in {folder, folder / file}:
        ran = run("verify", path, "--trust", office.issuers)
        assert (ran.code, ran.out) == (5, "")
        assert ran.err.startswith("Not authentic") and ran.err.count("\n") == 1


@pytest.mark.parametrize("file", ["", "record.pdf", "record.html"])
def test_the_folder_and_each_document_alone(tmp_path, office, file):
    (folder := office.copy("plain", tmp_path)).joinpath(".DS_Store").touch()
    found = run("verify", folder / file, "--trust", office.issuers, "--format", "json")
    assert (found.code, found.json["clearance"]["reason"]) == (0, "passed; no sign-off was required")
    assert found.json["id"] == hashlib.sha256((folder / "record.json").read_bytes()).hexdigest()
    assert run("verify", folder / file, "--trust", office.folder / "stranger.crt").code == 5


def test_an_expired_certificate_leaves_the_signing_time_unproven(office):
    with pytest.raises(releaserecord.NotAuthentic, match="intact, signing time unproven"):
        verify_path(office.folder / "plain", load_trust(office.issuers), datetime.now(UTC) + timedelta(days=21 * 365))


def test_options_tie_the_record_to_what_is_deployed(office):
    def code(*options):
        return run("verify", office.folder / "plain", "--trust", office.issuers, *options).code

    assert code("--system", "assistant", "--release", "1.10", "--artifact", office.folder / "model.bin") == 0
    assert [
        code("--system", "other"),
        code("--release", "1.1"),
        code("--release", ""),
        code("--artifact", office.trust),
    ] == [5] * 4


def test_evidence_is_hashed_and_counted_again_and_no_request_enters_the_record(tmp_path, office, blank_pdfs):
    bundle, rows = edit(ROWS, THRESHOLD), scored_rows(3000, prefix="secret-")
    built = releaserecord.build(save(tmp_path, bundle, rows=rows), office.key("ci"), tmp_path / "r")
    assert releaserecord.verify(built.folder, office.issuers, evidence=tmp_path / "bundle.json").cleared
    for name in ("record.json", "record.html"):
        assert not any(word in (built.folder / name).read_text() for word in ("secret-", "rows.csv", str(tmp_path)))
    other_rows = save(tmp_path, bundle, rows=rows[:-1])
    assert run("verify", built.folder, "--trust", office.issuers, "--evidence", other_rows).code == 5


def test_evidence_with_another_threshold_is_not_the_records(tmp_path, office, blank_pdfs):
    bundle, rows = edit(ROWS, THRESHOLD), scored_rows(3000)
    built = releaserecord.build(save(tmp_path, bundle, rows=rows), office.key("ci"), tmp_path / "r")
    other = save(tmp_path, edit(bundle, {E + "abstention.threshold": 0.6}), rows=rows)
    assert run("verify", built.folder, "--trust", office.issuers, "--evidence", other).code == 5


def openssl_verifies(folder, envelope, certificate):
    document = json.loads(envelope)
    payload, kind = b64decode(document["payload"]), document["payloadType"].encode()
    (folder / "signed").write_bytes(b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(payload), payload))
    (folder / "signature").write_bytes(b64decode(document["signatures"][0]["sig"]))
    (folder / "key.pub").write_text(tool("openssl", "x509", "-in", certificate, "-pubkey", "-noout").stdout)
    tool("openssl", "dgst", "-sha256", "-verify", "key.pub", "-signature", "signature", "signed", cwd=folder)
    return json.loads(payload)["subject"][0]["digest"]["sha256"]


def test_openssl_verifies_the_statement_and_the_html_with_none_of_our_code(tmp_path, office):
    record = office.folder / "plain"
    digest = openssl_verifies(tmp_path, (record / "record.dsse.json").read_bytes(), office.issuers)
    assert digest == hashlib.sha256((record / "record.json").read_bytes()).hexdigest()
    *lines, seal = (record / "record.html").read_bytes().splitlines(keepends=True)
    assert (
        openssl_verifies(tmp_path, b64decode(seal.split()[2]), office.issuers)
        == hashlib.sha256(b"".join(lines)).hexdigest()
    )


def test_pdfsig_verifies_three_signatures(office):
    said = tool("pdfsig", office.folder / "approved" / "record.pdf", check=False).stdout
    assert (said.count("Signature is Valid"), said.count("- Total document signed")) == (3, 1)


def test_cosign_verifies_the_statement_offline(tmp_path, office):
    (tmp_path / "key.pub").write_text(tool("openssl", "x509", "-in", office.issuers, "-pubkey", "-noout").stdout)

    def accepts(file):
        options = ["--key", tmp_path / "key.pub", "--signature", office.folder / "plain" / "record.dsse.json"]
        options += ["--type", "urn:releaserecord:record:1", "--insecure-ignore-tlog"]
        return tool("cosign", "verify-blob-attestation", *options, office.folder / file, check=False).returncode == 0

    assert [accepts("plain/record.json"), accepts("model.bin"), accepts("failed/record.json")] == [True, True, False]
