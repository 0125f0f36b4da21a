"""Signs a PDF as other programs do. `key` is the path of a PEM file with a key and its certificates."""

import io
import tempfile
from pathlib import Path

from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import signers
from tools import tool


def sign_with_pdfsig(pdf, field, key, reason=""):
    """The signed copy. Give an RSA key, as from `pki.issue(name, use_rsa=True).save(path)`: P-256 often fails."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store, bundle = f"sql:{folder}", folder / "key.p12"
        (folder / "in.pdf").write_bytes(pdf)
        tool("openssl", "pkcs12", "-export", "-in", key, "-name", "approver", "-passout", "pass:", "-out", bundle)
        tool("certutil", "-N", "-d", store, "--empty-password")
        tool("pk12util", "-i", bundle, "-d", store, "-W", "")
        options = ["-nssdir", store, "-sign", field, "-nick", "approver"]
        if reason:
            options += ["-reason", reason]
        tool("pdfsig", *options, folder / "in.pdf", folder / "out.pdf")
        return (folder / "out.pdf").read_bytes()


def sign_with_pyhanko(pdf, field, key, reason="", change=None, timestamper=None, pss=False, **metadata):
    """The signed copy's bytes. `change` is given the writer first, so that what it does is signed too."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf), strict=False)
    if change:
        change(writer)
    own = Path(key).with_suffix(".crt")
    signer = signers.SimpleSigner.load(key, own, ca_chain_files=[key], prefer_pss=pss)
    details = signers.PdfSignatureMetadata(field_name=field, reason=reason or None, **metadata)
    return signers.sign_pdf(writer, details, signer, timestamper=timestamper).getvalue()
