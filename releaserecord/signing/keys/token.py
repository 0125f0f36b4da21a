"""Keys on a PKCS#11 token, such as a smart card or an HSM. The library is an optional extra."""

import secrets
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa

from releaserecord import clock
from releaserecord.problems import MachineFailure
from releaserecord.signing import algorithms
from releaserecord.signing.keys import token_uri
from releaserecord.signing.keys.key import Key, Passphrase, bad_key, chain_from
from releaserecord.signing.trust import is_in_date, may_sign

if TYPE_CHECKING:
    from releaserecord.signing.keys.token_device import Device, Stored


def open_key(uri: str, passphrase: Passphrase) -> Key:
    """The key that the URI names. The passphrase is the token's PIN.

    Raises `Refusal` if the key or its certificate is not found or the PIN is wrong, and `MachineFailure` if the token
    fails or the `pkcs11` extra is missing.
    """
    if find_spec("pkcs11") is None:
        raise MachineFailure("PKCS#11 keys need the `pkcs11` extra: pip install '.[pkcs11]'")
    from releaserecord.signing.keys.token_device import Device, find_token

    address = token_uri.parse(uri)
    device = Device(find_token(address), address, passphrase() or "")
    certificates = _best_first(device.certificates())
    own = _first_of_key(device, certificates)
    return Key(chain_from(own, reversed(certificates)), partial(device.sign, algorithms.algorithm_of(own)))


def _best_first(stored: list["Stored"]) -> list[x509.Certificate]:
    """Those that can sign today come first. Among them, those under the key's id do, and then the newest."""
    now = clock.now()

    def merit(item: "Stored") -> tuple[bool, bool, datetime]:
        is_usable = is_in_date(item.certificate, now) and may_sign(item.certificate)
        return is_usable, item.has_id_of_key, item.certificate.not_valid_before_utc

    return [item.certificate for item in sorted(stored, key=merit, reverse=True)]


def _first_of_key(device: "Device", certificates: list[x509.Certificate]) -> x509.Certificate:
    """The first certificate whose public key verifies what the key signs.

    Ids and labels are only what someone typed, and a token need not reveal the public half of an elliptic-curve key.
    So the key signs a random challenge, once for each algorithm.
    """
    from releaserecord.signing.keys.token_device import UnsupportedAlgorithm

    challenge = b"releaserecord: which certificate is this key's? " + secrets.token_bytes(32)
    answer = cache(partial(device.sign, message=challenge))
    is_rsa = device.is_rsa()
    for certificate in filter(algorithms.is_supported, certificates):
        if isinstance(certificate.public_key(), rsa.RSAPublicKey) != is_rsa:
            continue
        with suppress(UnsupportedAlgorithm):
            if algorithms.is_valid(certificate, answer(algorithms.algorithm_of(certificate)), challenge):
                return certificate
    raise bad_key(
        "the token holds no certificate that matches the key and that it can sign for: "
        f"import the key's own certificate; the key must be {algorithms.SUPPORTED}"
    )
