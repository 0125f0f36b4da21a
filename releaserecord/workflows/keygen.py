"""Makes a signing key and its certificate."""

from dataclasses import dataclass
from pathlib import Path

from releaserecord import clock
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal
from releaserecord.signing.keys.generate import generate
from releaserecord.signing.keys.key import Passphrase
from releaserecord.text import printable
from releaserecord.workflows.steps.writing import check_absent, write_file

_LONGEST_NAME = 64  # bytes: X.509's limit on a common name
_OWNER_ONLY = 0o600


@dataclass(frozen=True)
class KeyFiles:
    """Where a new key was written."""

    key: Path
    certificate: Path


def keygen(path: Path, name: str, passphrase: Passphrase) -> KeyFiles:
    """Writes `PATH.pem`, to keep, and `PATH.crt`, to hand out. Raises `Refusal` with neither written."""
    if is_placeholder(name) or printable(name) != name or len(name.strip().encode()) > _LONGEST_NAME:
        message = f"the name must be one line of up to {_LONGEST_NAME} bytes"
        raise Refusal(Problem("bad-value", message, fix="name the signer"))
    stem = str(path).removesuffix(".pem")
    files = KeyFiles(key=Path(f"{stem}.pem"), certificate=Path(f"{stem}.crt"))
    for file in (files.key, files.certificate):
        check_absent(file)
    new = generate(name.strip(), passphrase(), clock.now())
    write_file(files.key, new.secret, _OWNER_ONLY)
    try:
        write_file(files.certificate, new.certificate)
    except BaseException:
        files.key.unlink()
        raise
    return files
