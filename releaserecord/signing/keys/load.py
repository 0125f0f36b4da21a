"""Opens the key that a user names, and checks that it may sign today."""

import os
from datetime import datetime
from pathlib import Path

from releaserecord.problems import Problem, Refusal, reading
from releaserecord.signing import algorithms
from releaserecord.signing.keys import files, token
from releaserecord.signing.keys.key import Key, Passphrase, bad_key
from releaserecord.signing.signature import name_of
from releaserecord.signing.trust import may_sign, out_of_date, wrong_purpose

_LARGEST_KEY_FILE = 1_000_000


def load_key(given: str | Path, passphrase: Passphrase, now: datetime) -> Key:
    """`given` is a path, a `pkcs11:` URI, or PEM text, as a CI secret holds it.

    Raises `Refusal` for a key that cannot be opened or cannot sign, and `MachineFailure` if PKCS#11 is not installed.
    """
    key = _open(str(given), passphrase)
    _check_usable(key, now)
    return key


def _open(given: str, passphrase: Passphrase) -> Key:
    if given.startswith("pkcs11:"):
        return token.open_key(given, passphrase)
    if "-----BEGIN" in given:
        return files.open_key("the key", given.encode(errors="replace"), passphrase)
    if not os.path.lexists(given):
        message = "the key is no file that exists, PEM text or `pkcs11:` URI; it is not shown, as it may be a secret"
        fix = "check the path in `--key` or RELEASERECORD_KEY; as text, give the whole PEM file, not encoded in base64"
        raise Refusal(Problem("unreadable-file", message, fix=fix))
    path = Path(given)
    with reading(path), path.open("rb") as file:
        data = file.read(_LARGEST_KEY_FILE)
    return files.open_key(str(path), data, passphrase)


def _check_usable(key: Key, now: datetime) -> None:
    certificate = key.certificate
    if not algorithms.is_supported(certificate):
        raise bad_key(f"the key must be {algorithms.SUPPORTED}")
    lapse = out_of_date(key.chain, now)
    if lapse:
        raise bad_key(f"{lapse}; put a current one with the key")
    purpose = wrong_purpose(certificate)
    if purpose:
        raise bad_key(f"{purpose}; ask for one that is for signing documents or code")
    if not may_sign(certificate):
        raise bad_key(f"the certificate of {name_of(certificate)} does not allow signing")
