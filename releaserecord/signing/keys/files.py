"""Keys in files: PEM with its certificates, and PKCS#12."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import load_pem_private_key, pkcs12

from releaserecord.signing import algorithms
from releaserecord.signing.keys.key import Key, Passphrase, bad_key, chain_from, latest_last, wrong_passphrase

_CANNOT_OPEN = (ValueError, TypeError, UnsupportedAlgorithm)
_ASN1_SEQUENCE = b"\x30"


@dataclass(frozen=True)
class _Contents:
    private: PrivateKeyTypes | None
    certificates: list[x509.Certificate]


_Parser = Callable[[bytes, bytes | None], _Contents]


def open_key(name: str, data: bytes, passphrase: Passphrase) -> Key:
    """The key in a file's bytes. `name` is for messages. Raises `Refusal`."""
    contents = _unlock(name, data, passphrase)
    if contents.private is not None:
        for certificate in contents.certificates:
            if certificate.public_key() == contents.private.public_key():
                sign = partial(algorithms.sign, contents.private, certificate)
                return Key(chain_from(certificate, latest_last(contents.certificates)), sign)
    raise bad_key(f"{name} holds no certificate for its key")


def _unlock(name: str, data: bytes, passphrase: Passphrase) -> _Contents:
    parse = _parser_for(name, data)
    with suppress(*_CANNOT_OPEN):
        return parse(data, None)
    if parse is _parse_pem and b"ENCRYPTED" not in data:
        cause = ": its line ends are written as `\\n`" if b"-----\\n" in data else ""
        raise bad_key(f"{name} is damaged{cause}")
    secret = passphrase()
    if not secret:
        raise wrong_passphrase(f"{name} needs a passphrase, and none was given")
    try:
        return parse(data, secret.encode(errors="surrogateescape"))
    except _CANNOT_OPEN:
        raise wrong_passphrase(f"the passphrase does not open {name}") from None


def _parser_for(name: str, data: bytes) -> _Parser:
    if b"PRIVATE KEY-----" in data and b"CERTIFICATE-----" in data:
        return _parse_pem
    if data.startswith(_ASN1_SEQUENCE) and b"-----BEGIN" not in data:
        return _parse_pkcs12
    raise bad_key(f"{name} is not a PEM file with a private key and its certificate, nor a PKCS#12 file")


def _parse_pem(data: bytes, password: bytes | None) -> _Contents:
    return _Contents(load_pem_private_key(data, password), x509.load_pem_x509_certificates(data))


def _parse_pkcs12(data: bytes, password: bytes | None) -> _Contents:
    private, own, others = pkcs12.load_key_and_certificates(data, password)
    if own is None:
        return _Contents(private, others)
    return _Contents(private, [own, *others])
