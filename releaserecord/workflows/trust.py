"""Reads a trust file, and writes a self-contained copy of one."""

from contextlib import suppress
from pathlib import Path

import yaml
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from releaserecord.bundle import limits
from releaserecord.bundle.load import load
from releaserecord.bundle.trust_file import TrustFile
from releaserecord.problems import Problem, Refusal, reading
from releaserecord.signing.folder import Files
from releaserecord.signing.signature import der, sha256
from releaserecord.signing.trust import Listed, Trust

_CERTIFICATE_SUFFIXES = (".crt", ".pem", ".cer", ".der", ".p7b", ".p7c")


def load_trust(given: str | Path) -> Trust:
    """Reads a YAML trust file, or a file of issuers' certificates. Raises `Refusal`."""
    path = Path(given)
    if b"-----BEGIN" in _read(path) or path.suffix.lower() in _CERTIFICATE_SUFFIXES:
        return Trust(issuers=_certificates_in(path), approvers={}, timestamp_authorities=(), withdrawn=frozenset())
    typed = load(path, TrustFile)
    return Trust(
        issuers=_listed(path.parent, typed.issuers),
        approvers={role: _listed(path.parent, names) for role, names in typed.approvers.items()},
        timestamp_authorities=_listed(path.parent, typed.timestamp_authorities),
        withdrawn=frozenset(typed.withdrawn),
        archive=path.parent / typed.archive if typed.archive else None,
    )


def copy_of(trust: Trust) -> Files:
    """`trust.yaml` and its certificates. They are written afresh, so that no local path or private key comes along."""
    files: Files = {}

    def add(certificates: Listed) -> list[str]:
        named = {f"{sha256(der(item))[:16]}.crt": item.public_bytes(Encoding.PEM) for item in certificates}
        files.update(named)
        return list(named)

    keys = {
        "issuers": add(trust.issuers),
        "approvers": {role: add(certificates) for role, certificates in trust.approvers.items()},
        "timestamp_authorities": add(trust.timestamp_authorities),
        "withdrawn": sorted(trust.withdrawn),
    }
    files["trust.yaml"] = yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode()
    return files


def _listed(folder: Path, names: list[str]) -> Listed:
    certificates: list[x509.Certificate] = []
    for name in names:
        certificates += _certificates_in(folder / name)
    return tuple(certificates)


def _certificates_in(path: Path) -> Listed:
    """A suffix does not tell the encoding: Windows saves both PEM and DER as `.cer`."""
    data = _read(path)
    with suppress(ValueError):
        return (x509.load_der_x509_certificate(data),)
    for parse in (
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
        pkcs7.load_pem_pkcs7_certificates,
    ):
        with suppress(ValueError, UnsupportedAlgorithm):
            return tuple(parse(data))
    raise Refusal(Problem("bad-trust", f"{path.name} holds no certificate in PEM, DER or PKCS#7", file=str(path)))


def _read(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(limits.BUNDLE_BYTES)
