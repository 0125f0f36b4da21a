"""Signing keys: PEM with its chain, PKCS#12 and PKCS#11, each P-256 or RSA."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

from releaserecord.problems import MachineFailure, Problem, Refusal, reading
from releaserecord.seal.signature import Chain, name_of

Passphrase = Callable[[], str | None]
"""Called only if the key turns out to need one."""
YEARS = 20


@dataclass(frozen=True)
class Key:
    chain: Chain
    sign: Callable[[bytes], bytes]
    """Signs with SHA-256: DER-encoded ECDSA, or RSA PKCS #1 v1.5."""


def generate(name: str, passphrase: str | None, now: datetime) -> tuple[bytes, bytes]:
    """A P-256 key followed by its self-signed certificate, and the certificate alone, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))  # the verifier's clock may be behind
        .not_valid_after(now + timedelta(days=365.25 * YEARS))
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.KeyUsage(True, True, *[False] * 7), critical=True)  # digitalSignature, nonRepudiation
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
    lock = serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else serialization.NoEncryption()
    return key.private_bytes(Encoding.PEM, serialization.PrivateFormat.PKCS8, lock) + certificate, certificate


def may_sign(certificate: x509.Certificate) -> bool:
    usages = [item.value for item in certificate.extensions if isinstance(item.value, x509.KeyUsage)]
    return all(usage.digital_signature or usage.content_commitment for usage in usages)


def _bad(message: str, code: str = "bad-key") -> Refusal:
    return Refusal(Problem(code, message))


def load_key(given: str | Path, passphrase: Passphrase, now: datetime) -> Key:
    """`given` is a path, a `pkcs11:` URI, or PEM text, as a CI secret holds it."""
    if str(given).startswith("pkcs11:"):
        key = _from_token(str(given), passphrase)
    elif "-----BEGIN" in str(given):
        key = _from_bytes("the key", str(given).encode(), passphrase)
    else:
        with reading(path := Path(given)), path.open("rb") as file:
            key = _from_bytes(str(path), file.read(1_000_000), passphrase)
    certificate, public = key.chain[0], key.chain[0].public_key()
    is_p256 = isinstance(public, ec.EllipticCurvePublicKey) and isinstance(public.curve, ec.SECP256R1)
    if not is_p256 and not (isinstance(public, rsa.RSAPublicKey) and public.key_size >= 2048):
        raise _bad("the key is neither P-256 nor RSA of 2,048 bits or more")
    if not certificate.not_valid_before_utc <= now <= certificate.not_valid_after_utc:
        dates = f"{certificate.not_valid_before_utc:%Y-%m-%d} to {certificate.not_valid_after_utc:%Y-%m-%d}"
        raise _bad(f"the certificate of {name_of(certificate)} is valid only from {dates}")
    if not may_sign(certificate):
        raise _bad(f"the certificate of {name_of(certificate)} does not allow signing")
    return key


def _chain(own: x509.Certificate, others: Iterable[x509.Certificate]) -> Chain:
    chain, by_subject = [own], {certificate.subject: certificate for certificate in others}
    while (issuer := by_subject.get(chain[-1].issuer)) and issuer not in chain:
        chain.append(issuer)
    return tuple(chain)


def _from_bytes(name: str, data: bytes, passphrase: Passphrase) -> Key:
    is_pem = b"-----BEGIN" in data
    if (b"PRIVATE KEY-----" not in data or b"CERTIFICATE-----" not in data) if is_pem else data[:1] != b"\x30":
        raise _bad(f"{name} is not a PEM file with a private key and its certificate, nor a PKCS#12 file")

    def unlock(password: bytes | None) -> tuple[PrivateKeyTypes | None, list[x509.Certificate]] | None:
        try:
            if is_pem:
                return serialization.load_pem_private_key(data, password), x509.load_pem_x509_certificates(data)
            private, own, others = pkcs12.load_key_and_certificates(data, password)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            return None
        return private, [own, *others] if own else others

    if (opened := unlock(None)) is None:
        if is_pem and b"ENCRYPTED" not in data:
            raise _bad(f"{name} is damaged")
        if not (secret := passphrase()):
            raise _bad(f"{name} needs a passphrase, and none was given", "wrong-passphrase")
        if (opened := unlock(secret.encode())) is None:
            raise _bad(f"the passphrase does not open {name}", "wrong-passphrase")
    private, certificates = opened
    own = [certificate for certificate in certificates if private and certificate.public_key() == private.public_key()]
    if not own:
        raise _bad(f"{name} holds no certificate for its key")

    def sign(message: bytes) -> bytes:
        if isinstance(private, rsa.RSAPrivateKey):
            return private.sign(message, padding.PKCS1v15(), hashes.SHA256())
        assert isinstance(private, ec.EllipticCurvePrivateKey)
        return private.sign(message, ec.ECDSA(hashes.SHA256()))

    return Key(_chain(own[0], certificates), sign)


def _from_token(uri: str, passphrase: Passphrase) -> Key:
    try:
        import pkcs11
        from pkcs11.util.ec import encode_ecdsa_signature
    except ImportError:
        raise MachineFailure("PKCS#11 keys need the `pkcs11` extra: pip install '.[pkcs11]'") from None

    parts = uri.removeprefix("pkcs11:").replace("?", ";").replace("&", ";").split(";")
    fields = {name: value for name, _, value in (part.partition("=") for part in parts)}
    if "pin-value" in fields or "module-path" not in fields or not fields.keys() & {"object", "id"}:
        raise _bad("write the key as `pkcs11:token=LABEL;object=LABEL?module-path=LIBRARY`, with no PIN in it")
    label, key_id = unquote(fields.get("object", "")) or None, unquote_to_bytes(fields.get("id", "")) or None
    try:
        token = pkcs11.lib(unquote(fields["module-path"])).get_token(
            token_label=unquote(fields.get("token", "")) or None
        )
        pin = passphrase() or ""
        with token.open(user_pin=pin) as session:
            private = session.get_key(pkcs11.ObjectClass.PRIVATE_KEY, label=label, id=key_id)
            stored = list(session.get_objects({pkcs11.Attribute.CLASS: pkcs11.ObjectClass.CERTIFICATE}))
            certificates = [x509.load_der_x509_certificate(item[pkcs11.Attribute.VALUE]) for item in stored]
            link = pkcs11.Attribute.ID if private[pkcs11.Attribute.ID] else pkcs11.Attribute.LABEL
            own = [found for found, item in zip(certificates, stored, strict=True) if item[link] == private[link]]
    except (pkcs11.PinIncorrect, pkcs11.PinLenRange, pkcs11.PinLocked, pkcs11.ArgumentsBad):
        raise _bad("the token did not accept the PIN", "wrong-passphrase") from None
    except (pkcs11.PKCS11Error, RuntimeError):
        raise _bad("the PKCS#11 module, token or key that the URI names was not found") from None
    if not own:
        raise _bad("the token holds no certificate with the key's id")

    def sign(message: bytes) -> bytes:
        try:
            with token.open(user_pin=pin) as session:
                private: Any = session.get_key(pkcs11.ObjectClass.PRIVATE_KEY, label=label, id=key_id)
                if private.key_type == pkcs11.KeyType.RSA:
                    return bytes(private.sign(message, mechanism=pkcs11.Mechanism.SHA256_RSA_PKCS))
                raw = private.sign(hashlib.sha256(message).digest(), mechanism=pkcs11.Mechanism.ECDSA)
        except pkcs11.PKCS11Error as error:
            raise MachineFailure("the PKCS#11 token failed to sign") from error
        return bytes(encode_ecdsa_signature(raw))

    return Key(_chain(own[0], certificates), sign)
