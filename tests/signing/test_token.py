"""Made-up keys on a SoftHSM token: finding the token, the key and its certificate."""

import os
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from tools import tool

from releaserecord.problems import Refusal
from releaserecord.signing.algorithms import Algorithm, Pss
from releaserecord.signing.keys import token_uri
from releaserecord.signing.keys.load import load_key

pkcs11 = pytest.importorskip("pkcs11")
SOFTHSM = ("/usr/lib/softhsm/libsofthsm2.so", "/opt/homebrew/lib/softhsm/libsofthsm2.so")


def p256():
    return ec.generate_private_key(ec.SECP256R1())


def certify(key, start=-1, end=30):
    name, now = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "On a token")]), datetime.now(UTC)
    dates = (now + timedelta(start), now + timedelta(end))
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *dates)
    return builder.sign(key, hashes.SHA256())


class Hsm:
    def __init__(self):
        for label in ("R&D; EU", "other"):
            tool("softhsm2-util", "--init-token", "--free", "--label", label, "--pin", "1234", "--so-pin", "5678")
        self.module = next(filter(os.path.exists, SOFTHSM))
        library = pkcs11.lib(self.module)
        library.reinitialize()  # it reads its configuration once, and another test may have loaded it
        self.token = library.get_token(token_label="R&D; EU")

    def store(self, attributes, object_id):
        with self.token.open(rw=True, user_pin="1234") as session:
            session.create_object(attributes | {pkcs11.Attribute.TOKEN: True, pkcs11.Attribute.ID: object_id})

    def add_key(self, key, object_id=b"\1", always_authenticate=False):
        from pkcs11.util.ec import decode_ec_private_key
        from pkcs11.util.rsa import decode_rsa_private_key

        decode = decode_rsa_private_key if isinstance(key, rsa.RSAPrivateKey) else decode_ec_private_key
        attributes = decode(key.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption()))
        attributes[pkcs11.Attribute.LABEL] = "Q&A clé"
        attributes[pkcs11.Attribute.ALWAYS_AUTHENTICATE] = always_authenticate
        self.store(attributes, object_id)

    def add_certificate(self, certificate, object_id=b"\1"):
        from pkcs11.util.x509 import decode_x509_certificate

        self.store(decode_x509_certificate(certificate.public_bytes(Encoding.DER)), object_id)
        return certificate

    def uri(self, path="token=R&D%3B%20EU;object=Q&A%20cl%C3%A9"):
        return f"pkcs11:{path}?module-path={quote(self.module, safe='')}"


@pytest.fixture
def hsm(tmp_path, monkeypatch):
    (tmp_path / "tokens").mkdir()
    (tmp_path / "hsm.conf").write_text(f"directories.tokendir = {tmp_path / 'tokens'}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(tmp_path / "hsm.conf"))
    return Hsm()


def load(uri, passphrase=lambda: "1234"):
    return load_key(uri, passphrase, datetime.now(UTC))


@pytest.mark.parametrize("always_authenticate", [False, True])
@pytest.mark.parametrize(
    ("make", "scheme"),
    [
        (p256, [ec.ECDSA(hashes.SHA256())]),
        (lambda: ec.generate_private_key(ec.SECP384R1()), [ec.ECDSA(hashes.SHA384())]),
        (lambda: rsa.generate_private_key(65537, 2048), [padding.PKCS1v15(), hashes.SHA256()]),
    ],
    ids=["P-256", "P-384", "RSA"],
)
def test_a_key_signs_with_its_certificate_from_under_another_id(hsm, make, scheme, always_authenticate):
    private = make()
    hsm.add_key(private, always_authenticate=always_authenticate)
    hsm.add_certificate(certify(p256()))
    own = hsm.add_certificate(certify(private), b"\2")
    key = load(hsm.uri())
    assert key.certificate == own
    for message in (b"first", b"second"):
        private.public_key().verify(key.sign(message), message, *scheme)


def test_rsa_pss(hsm):
    from releaserecord.signing.keys.token_device import Device

    private = rsa.generate_private_key(65537, 2048)
    hsm.add_key(private)
    signature = Device(hsm.token, token_uri.parse(hsm.uri()), "1234").sign(Algorithm("sha384", Pss("sha384", 48)), b"m")
    private.public_key().verify(signature, b"m", padding.PSS(padding.MGF1(hashes.SHA384()), 48), hashes.SHA384())


def test_a_mismatch_is_refused_then_an_expired_certificate_until_it_is_renewed(hsm):
    private = p256()
    hsm.add_key(private)
    hsm.add_certificate(certify(p256()))
    with pytest.raises(Refusal, match="no certificate that matches the key"):
        load(hsm.uri())
    hsm.add_certificate(certify(private, -90, -2))
    hsm.add_certificate(certify(private, 5, 90))
    with pytest.raises(Refusal, match="valid only from"):
        load(hsm.uri())
    hsm.add_certificate(certify(private, -20))
    renewed = hsm.add_certificate(certify(private, -3))
    assert load(hsm.uri()).certificate == renewed


def test_every_attribute_narrows_the_choice(hsm):
    private = p256()
    hsm.add_key(private, b"\xff")
    own = hsm.add_certificate(certify(private))
    serial, slot = f"serial={hsm.token.serial.decode()}", f"slot-id={hsm.token.slot.slot_id}"
    for path in (serial, slot, f"model=SoftHSM%20v2;manufacturer=SoftHSM%20project;{serial};type=private"):
        assert load(hsm.uri(f"{path};id=%FF")).certificate == own

    def never_asked():
        pytest.fail("the PIN must not be tried on a token that the URI does not single out")

    for wrong in ("token=other", "model=x", "manufacturer=x", "slot-id=99", "library-version=99", "slot-description=x"):
        with pytest.raises(Refusal, match="token that the URI names was not found"):
            load(hsm.uri(f"{serial};{wrong};id=%FF"), never_asked)
    with pytest.raises(Refusal, match="several tokens"):
        load(hsm.uri("id=%FF"), never_asked)
    with pytest.raises(Refusal, match="private key that the URI names was not found"):
        load(hsm.uri(f"{serial};id=%FE"))
    hsm.add_key(p256(), b"\2")
    with pytest.raises(Refusal, match="several private keys"):
        load(hsm.uri())


@pytest.mark.parametrize(
    ("uri", "said"),
    [
        ("object=k?module-path=m&pin-value=sesame", "no PIN"),
        ("object=k;pin-value=sesame?module-path=m", "no PIN"),
        ("object=k?pin-source=sesame&module-path=m", "no PIN"),
        ("object=k;pin=sesame?module-path=m", "`pin` is not understood"),
        ("object=k?module-path=m&x-vendor=1", "`x-vendor` is not understood"),
        ("object=k;sesame?module-path=m", "not NAME=VALUE"),
        ("object=k;object=j?module-path=m", "twice"),
        ("object=k;type=cert?module-path=m", "type=private"),
        ("token=t?module-path=m", "`object` or `id`"),
        ("object=k", "needs `module-path`"),
    ],
)
def test_a_uri_that_is_refused(uri, said):
    with pytest.raises(Refusal, match=said) as raised:
        token_uri.parse(f"pkcs11:{uri}")
    assert "sesame" not in str(raised.value)
