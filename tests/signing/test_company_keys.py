"""Keys and chains as openssl makes them, with openssl as the judge. All of them are made up."""

import json
from base64 import b64decode
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from pki import Holder, authority, issue, trust_in
from pyhanko.pdf_utils.reader import PdfFileReader
from tools import tool
from world import ANSWERS, run, save

from releaserecord import NotAuthentic
from releaserecord.signing.signature import Signature
from releaserecord.signing.trust import is_trusted
from releaserecord.workflows.steps.trust import load_trust

P256 = "EC -pkeyopt ec_paramgen_curve:P-256"
CA = "basicConstraints=critical,CA:true\n"
ONLY_ACME = "nameConstraints=critical,permitted;dirName:acme\n[acme]\nO=Acme\n"
POLICY = "certificatePolicies=critical,1.2.3.4\n"


@dataclass
class Made:
    """Files that openssl wrote. `pem` has the key and every certificate up to the root."""

    pem: Path
    crt: Path

    @property
    def chain(self):
        return tuple(x509.load_pem_x509_certificates(self.pem.read_bytes()))


def make(folder, name, by=None, key=P256, extensions="", organisation="Acme"):
    pem, crt, settings = (folder / f"{name}.{suffix}" for suffix in ("pem", "crt", "cnf"))
    settings.write_text(f"[own]\nsubjectKeyIdentifier=hash\n{extensions}")
    tool("openssl", "genpkey", "-algorithm", *key.split(), "-out", pem)
    words = ["-subj", f"/O={organisation}/CN={name}", "-config", settings, "-extensions", "own", "-out", crt]
    if by:
        words += ["-CA", by.crt, "-CAkey", by.pem]
    tool("openssl", "req", "-x509", "-key", pem, *words)
    above = [certificate.public_bytes(Encoding.PEM) for certificate in by.chain] if by else []
    pem.write_bytes(b"".join([pem.read_bytes(), crt.read_bytes(), *above]))
    return Made(pem, crt)


def build(folder, key, *options):
    return run("build", save(folder, ANSWERS), "--key", key, "--out", folder / "r", *options)


def check_envelope(folder, envelope, signer, options):
    outer = json.loads(envelope)
    payload = b64decode(outer["payload"])
    (folder / "signed").write_bytes(b"DSSEv1 28 application/vnd.in-toto+json %d %s" % (len(payload), payload))
    (folder / "signature").write_bytes(b64decode(outer["signatures"][0]["sig"]))
    tool("openssl", "x509", "-in", signer.crt, "-pubkey", "-noout", "-out", "public", cwd=folder)
    tool("openssl", "dgst", options, "-verify", "public", "-signature", "signature", "signed", cwd=folder)


def check_pdf(folder, pdf, signer):
    with pdf.open("rb") as file:
        (embedded,) = PdfFileReader(file).embedded_signatures
        _, before, after, _ = embedded.sig_object["/ByteRange"]
        (folder / "cms").write_bytes(embedded.pkcs7_content)
    (folder / "covered").write_bytes(pdf.read_bytes()[:before] + pdf.read_bytes()[after:])
    words = "cms -verify -binary -inform DER -in cms -content covered -out checked -CAfile"
    tool("openssl", *words.split(), signer.crt, cwd=folder)


KEYS = {
    "P-384": ("EC -pkeyopt ec_paramgen_curve:P-384", "-sha384"),
    "RSA-PSS": ("RSA-PSS", "-sha256"),
    "RSA-PSS with its own settings": (
        "RSA-PSS -pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_mgf1_md:sha384 "
        "-pkeyopt rsa_pss_keygen_saltlen:48",
        "-sha384",
    ),
}


@pytest.mark.parametrize("kind", KEYS)
def test_a_key_signs_every_file(tmp_path, office, blank_pdfs, kind):
    key, digest = KEYS[kind]
    signer, record = make(tmp_path, "signer", key=key), tmp_path / "r"
    with authority(issue("Time", stamps=True)) as url:
        assert build(tmp_path, signer.pem, "--timestamp-url", url).code == 0
    assert run("verify", record, "--trust", signer.crt).code == 0
    check_envelope(tmp_path, (record / "record.dsse.json").read_bytes(), signer, digest)
    check_envelope(tmp_path, b64decode((record / "record.html").read_bytes().split()[-2]), signer, digest)
    check_pdf(tmp_path, record / "record.pdf", signer)
    if "PSS" not in kind:  # pdfsig cannot check the signature of a certificate that is for RSA-PSS alone
        assert "Signature is Valid" in tool("pdfsig", record / "record.pdf", check=False).stdout

    trust, plain = tmp_path / "trust.yaml", office.copy("plain", tmp_path)
    trust.write_text(f"issuers: [{office.issuers}]\napprovers: {{safety: [signer.crt]}}")
    words = ["--role", "safety", "--key", signer.pem, "--trust", trust, "--decision", "approve"]
    assert run("approve", plain, *words).code == 0


@pytest.mark.parametrize(
    "key", ["ED25519", "RSA -pkeyopt rsa_keygen_bits:1024", "RSA-PSS -pkeyopt rsa_pss_keygen_md:sha1"]
)
def test_other_keys_are_refused(tmp_path, key):
    ran = build(tmp_path, make(tmp_path, "signer", key=key).pem)
    assert (ran.code, "P-384" in ran.err) == (3, True)


# What differs from a plain root, issuing CA and signer.
SOUND = {
    "a root's directory names": {"root": {"extensions": CA + ONLY_ACME}},
    "a CA's directory names": {"ca": {"extensions": CA + ONLY_ACME}},
    "a root's DNS names": {"root": {"extensions": CA + "nameConstraints=critical,permitted;DNS:acme.example"}},
    "critical policies": {"ca": {"extensions": CA + POLICY}, "signer": {"extensions": POLICY}},
    "a policy on the root alone": {"root": {"extensions": CA + POLICY}},
    "Ed25519": {"root": {"key": "ED25519"}},
    "Brainpool": {"ca": {"key": "EC -pkeyopt ec_paramgen_curve:brainpoolP256r1"}},
    "RSA-PSS": {"root": {"key": "RSA-PSS"}},
    "a path that just fits": {"root": {"extensions": "basicConstraints=CA:true,pathlen:1"}},
}
UNSOUND = {
    "outside a root's names": {"root": {"extensions": CA + ONLY_ACME}, "signer": {"organisation": "Other"}},
    "outside a CA's names": {"ca": {"extensions": CA + ONLY_ACME}, "signer": {"organisation": "Other"}},
    "an excluded name": {"root": {"extensions": CA + ONLY_ACME.replace("permitted", "excluded")}},
    "outside a CA's names, with an address": {
        "ca": {"extensions": CA + ONLY_ACME},
        "signer": {"organisation": "Other", "extensions": "subjectAltName=email:a@acme.example"},
    },
    "outside a root's addresses": {
        "root": {"extensions": CA + "nameConstraints=critical,permitted;email:acme.example"},
        "signer": {"extensions": "subjectAltName=email:a@other.example"},
    },
    "too long a path": {"root": {"extensions": "basicConstraints=CA:true,pathlen:0"}},
    "an issuer that is no CA": {"ca": {"extensions": "basicConstraints=CA:false"}},
    "an issuer that does not say": {"ca": {"extensions": ""}},
    "a CA that may not issue": {"ca": {"extensions": CA + "keyUsage=digitalSignature"}},
    "a root that may not issue": {"root": {"extensions": CA + "keyUsage=digitalSignature"}},
    "a root's unknown rule": {"root": {"extensions": CA + "1.2.3.4=critical,ASN1:NULL"}},
    "a signer's unknown rule": {"signer": {"extensions": "1.2.3.4=critical,ASN1:NULL"}},
}


@pytest.mark.parametrize("name", SOUND | UNSOUND)
def test_a_chain_is_judged_as_openssl_judges_it(tmp_path, name):
    changes = (SOUND | UNSOUND)[name]
    root = make(tmp_path, "root", **{"extensions": CA} | changes.get("root", {}))
    ca = make(tmp_path, "ca", root, **{"extensions": CA} | changes.get("ca", {}))
    signer = make(tmp_path, "signer", ca, **changes.get("signer", {}))
    judged = tool("openssl", "verify", "-CAfile", root.crt, "-untrusted", ca.crt, signer.crt, check=False)
    assert is_trusted(root.chain, signer.chain, datetime.now(UTC)) == (judged.returncode == 0) == (name in SOUND)


@pytest.mark.parametrize(("purpose", "words"), [("serverAuth", "TLS servers"), ("timeStamping", "timestamps")])
def test_a_certificate_for_something_else_does_not_sign(tmp_path, purpose, words):
    root = make(tmp_path, "root", extensions=CA)
    signer = make(tmp_path, "signer", root, extensions=f"extendedKeyUsage={purpose}")
    wider = make(tmp_path, "wider", root, extensions=f"extendedKeyUsage={purpose},codeSigning")
    ran = build(tmp_path, signer.pem)
    assert (ran.code, f"only for {words}" in " ".join(ran.err.split())) == (3, True)
    listed, now = Holder(None, root.chain), datetime.now(UTC)
    trust = trust_in(listed, safety=listed)
    for role in (None, "safety"):
        assert trust.allows(wider.chain, role, now)
        with pytest.raises(NotAuthentic, match=f"only for {words}"):
            trust.vouch(Signature(signer.chain, None), role, now)
    assert load_trust(signer.crt).allows(signer.chain, None, now)  # so that an earlier version's records verify


def test_an_expired_ca_is_named(tmp_path):
    root = issue("Lapsed", ca=True, days=(-9, -1))
    signer = issue("CI", by=root, days=(-5, 30))
    alone = Holder(signer.key, signer.chain[:1])
    trust = ["--trust", root.save(tmp_path / "root")]
    for holder, options in ((signer, []), (signer, trust), (alone, trust)):
        ran = build(tmp_path, holder.save(tmp_path / "ci"), *options)
        assert (ran.code, "CA Lapsed expired" in " ".join(ran.err.split())) == (3, True)
        assert not (tmp_path / "r").exists()
        with pytest.raises(NotAuthentic, match=r"time unproven: .* CA Lapsed expired"):
            trust_in(root).vouch(Signature(tuple(holder.chain), None), None, datetime.now(UTC))


@pytest.mark.parametrize("encoding", [Encoding.DER, Encoding.PEM])
def test_certificates_as_windows_exports_them(tmp_path, encoding):
    first, second = issue("First").certificate, issue("Second").certificate
    (tmp_path / "one.cer").write_bytes(first.public_bytes(encoding))
    (tmp_path / "two.p7b").write_bytes(pkcs7.serialize_certificates([first, second], encoding))
    (tmp_path / "trust.yaml").write_text("issuers: [one.cer]\napprovers: {safety: [two.p7b]}")
    trust = load_trust(tmp_path / "trust.yaml")
    assert trust.issuers == load_trust(tmp_path / "one.cer").issuers == (first,)
    assert set(trust.approvers["safety"]) == set(load_trust(tmp_path / "two.p7b").issuers) == {first, second}
