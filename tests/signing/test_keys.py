"""The keys that organisations have, trust through a CA, and trusted time."""

import os
import socket
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, pkcs12
from pki import authority, issue
from tools import tool
from world import ANSWERS, run, save

from releaserecord import NotAuthentic
from releaserecord.verification.documents import verify_path
from releaserecord.workflows.steps.trust import load_trust

SOFTHSM = ("/usr/lib/softhsm/libsofthsm2.so", "/opt/homebrew/lib/softhsm/libsofthsm2.so")
pytestmark = pytest.mark.usefixtures("blank_pdfs")


def build(folder, key, *options, **environment):
    return run("build", save(folder, ANSWERS), "--key", key, "--out", folder / "r", *options, **environment)


def test_keygen_protects_its_key_and_never_overwrites(tmp_path):
    assert run("keygen", tmp_path / "k", "--name", "Test").code == 2
    assert run("keygen", tmp_path / "k", "--name", "Test", RELEASERECORD_PASSPHRASE="sesame").code == 0
    key = (tmp_path / "k.pem").read_bytes()
    assert (tmp_path / "k.pem").stat().st_mode & 0o777 == 0o600
    assert b"ENCRYPTED" in key and b"PRIVATE" not in (tmp_path / "k.crt").read_bytes()
    assert "output-exists" in run("keygen", tmp_path / "k", "--name", "Other", "--no-passphrase").err
    assert (tmp_path / "k.pem").read_bytes() == key
    for environment in ({}, {"RELEASERECORD_PASSPHRASE": "wrong"}):
        ran = build(tmp_path, tmp_path / "k.pem", **environment)
        assert (ran.code, "wrong-passphrase" in ran.err, (tmp_path / "r").exists()) == (3, True, False)
    assert build(tmp_path, key.decode(), RELEASERECORD_PASSPHRASE="sesame").code == 0


def test_unusable_keys_and_trust_files(tmp_path, office):
    (tmp_path / "mixed.pem").write_bytes(issue("A").private(Encoding.PEM) + office.issuers.read_bytes())
    for key in (
        office.issuers,
        office.trust,
        tmp_path / "mixed.pem",
        issue("Old", days=(-9, -1)).save(tmp_path / "old"),
    ):
        assert "bad-key" in build(tmp_path, key).err
    (tmp_path / "empty.crt").touch()
    assert "bad-trust" in run("verify", office.folder / "plain", "--trust", tmp_path / "empty.crt").err


def test_an_rsa_key_in_pkcs12_trusted_through_its_ca(tmp_path, office):
    root = issue("Root", ca=True, use_rsa=True)
    holder = issue("Pipeline", by=issue("Issuing CA", by=root, ca=True), use_rsa=True)
    packed = pkcs12.serialize_key_and_certificates(
        b"k", holder.key, holder.chain[0], holder.chain[1:], BestAvailableEncryption(b"pw")
    )
    (tmp_path / "k.p12").write_bytes(packed)
    root.save(tmp_path / "root")
    assert build(tmp_path, tmp_path / "k.p12", RELEASERECORD_PASSPHRASE="pw").code == 0
    assert [
        run("verify", tmp_path / "r", "--trust", trust).code for trust in (tmp_path / "root.crt", office.issuers)
    ] == [0, 5]
    assert "Signature is Valid" in tool("pdfsig", tmp_path / "r/record.pdf", check=False).stdout


def put_on_a_token(folder, holder):
    """Makes a SoftHSM token in the folder, and returns the path of the module that reads it."""
    pkcs11 = pytest.importorskip("pkcs11")
    from pkcs11.util.x509 import decode_x509_certificate

    (folder / "tokens").mkdir()
    (folder / "hsm.conf").write_text(f"directories.tokendir = {folder / 'tokens'}\n")
    token = ["--label", "t", "--pin", "1234", "--so-pin", "5678"]
    tool("softhsm2-util", "--init-token", "--free", *token)
    key = ["--token", "t", "--label", "my key", "--id", "01", "--pin", "1234"]
    tool("softhsm2-util", "--import", holder.save(folder / "k"), *key)
    module = next(filter(os.path.exists, SOFTHSM))
    library = pkcs11.lib(module)
    library.reinitialize()  # it reads its configuration once, and another test may have loaded it
    with library.get_token(token_label="t").open(rw=True, user_pin="1234") as session:
        certificate = decode_x509_certificate(holder.certificate.public_bytes(Encoding.DER))
        session.create_object(certificate | {pkcs11.Attribute.TOKEN: True, pkcs11.Attribute.ID: b"\1"})
    return module


@pytest.mark.parametrize("use_rsa", [False, True], ids=["P-256", "RSA"])
def test_a_key_on_a_token(tmp_path, office, monkeypatch, use_rsa):
    monkeypatch.setenv("SOFTHSM2_CONF", str(tmp_path / "hsm.conf"))
    module = put_on_a_token(tmp_path, issue("On a token", use_rsa=use_rsa))
    trust = tmp_path / "trust.yaml"
    trust.write_text(f"issuers: [{office.issuers}]\napprovers: {{safety: [k.crt]}}")
    folder, uri = office.copy("plain", tmp_path), f"pkcs11:token=t;object=my%20key?module-path={module}"
    words = ["approve", folder, "--role", "safety", "--key", uri, "--trust", trust, "--decision", "approve"]
    assert run(*words, RELEASERECORD_PASSPHRASE="0000").code == 3
    assert run(*words, RELEASERECORD_PASSPHRASE="1234").code == 0
    assert run("verify", folder, "--trust", trust).code == 0


@pytest.fixture(scope="module")
def tsa():
    return issue("Time", by=issue("Time root", ca=True), stamps=True)


def test_a_timestamped_record_outlives_its_signers_certificates(tmp_path, tsa):
    for name in ("ci", "safety"):
        issue(name, days=(-1, 30)).save(tmp_path / name)
    (tmp_path / "tsa.crt").write_bytes(tsa.chain[1].public_bytes(Encoding.PEM))
    (untimed := tmp_path / "untimed.yaml").write_text("issuers: [ci.crt]\napprovers: {safety: [safety.crt]}\n")
    (trust := tmp_path / "trust.yaml").write_text(untimed.read_text() + "timestamp_authorities: [tsa.crt]\n")
    with authority(tsa) as url:
        assert build(tmp_path, tmp_path / "ci.pem", "--timestamp-url", url).code == 0
        words = ["approve", tmp_path / "r", "--role", "safety", "--key", tmp_path / "safety.pem"]
        words += ["--decision", "approve", "--timestamp-url", url]
        assert run(*words, "--trust", untimed).code == 1
        assert run(*words, "--trust", trust).code == 0
    later = datetime.now(UTC) + timedelta(days=400)
    for file in ("", "record.pdf", "record.html"):
        record = verify_path(tmp_path / "r" / file, load_trust(trust), later)
        assert record.timestamped and record.clearance.cleared
        with pytest.raises(NotAuthentic, match="signing time unproven"):
            verify_path(tmp_path / "r" / file, load_trust(untimed), later)


@pytest.mark.parametrize("fault", ["error", "garbage", "imprint", "signature", "clock"])
def test_a_wrong_authority_stops_the_command(tmp_path, office, tsa, fault):
    with authority(tsa, fault) as url:
        ran = build(tmp_path, office.key("ci"), "--timestamp-url", url)
    assert (ran.code, "timestamp authority" in ran.err, os.listdir(tmp_path)) == (1, True, ["bundle.json"])


def test_an_authority_that_is_down(tmp_path, office):
    with socket.socket() as reserved:  # bound but not listening, so the port is ours and refuses
        reserved.bind(("127.0.0.1", 0))
        ran = build(tmp_path, office.key("ci"), "--timestamp-url", f"http://127.0.0.1:{reserved.getsockname()[1]}/")
    assert (ran.code, os.listdir(tmp_path)) == (1, ["bundle.json"])
