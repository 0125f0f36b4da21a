"""Opens the key that a user names, and checks that it may sign today."""

from datetime import datetime
from pathlib import Path

from cryptography import x509

from releaserecord.problems import reading
from releaserecord.signing import algorithms
from releaserecord.signing.keys import files, token
from releaserecord.signing.keys.key import Key, Passphrase, bad_key
from releaserecord.signing.signature import name_of
from releaserecord.signing.trust import is_in_date, may_sign

_LARGEST_KEY_FILE = 1_000_000


def load_key(given: str | Path, passphrase: Passphrase, now: datetime) -> Key:
    """`given` is a path, a `pkcs11:` URI, or PEM text, as a CI secret holds it.

    Raises `Refusal` for a key that cannot be opened or cannot sign, and `MachineFailure` if PKCS#11 is not installed.
    """
    key = _open(str(given), passphrase)
    _check_usable(key.certificate, now)
    return key


def _open(given: str, passphrase: Passphrase) -> Key:
    if given.startswith("pkcs11:"):
        return token.open_key(given, passphrase)
    if "-----BEGIN" in given:
        return files.open_key("the key", given.encode(), passphrase)
    path = Path(given)
    with reading(path), path.open("rb") as file:
        data = file.read(_LARGEST_KEY_FILE)
    return files.open_key(str(path), data, passphrase)


def _check_usable(certificate: x509.Certificate, now: datetime) -> None:
    if not algorithms.is_supported(certificate.public_key()):
        raise bad_key("the key is neither P-256 nor RSA of 2,048 bits or more")
    if not is_in_date(certificate, now):
        dates = f"{certificate.not_valid_before_utc:%Y-%m-%d} to {certificate.not_valid_after_utc:%Y-%m-%d}"
        raise bad_key(f"the certificate of {name_of(certificate)} is valid only from {dates}")
    if not may_sign(certificate):
        raise bad_key(f"the certificate of {name_of(certificate)} does not allow signing")
