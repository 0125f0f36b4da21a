"""Reads a trust file, and writes a self-contained copy of one."""

from pathlib import Path

import yaml
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from releaserecord.bundle import limits
from releaserecord.bundle.load import load
from releaserecord.bundle.model import TrustFile
from releaserecord.problems import Problem, Refusal, reading
from releaserecord.seal.signature import Chain, der, sha256
from releaserecord.seal.trust import Trust


def _bytes(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(limits.BUNDLE_BYTES)


def _certificates(*paths: Path) -> Chain:
    found: list[x509.Certificate] = []
    for path in paths:
        try:
            found += x509.load_pem_x509_certificates(_bytes(path))
        except ValueError:
            raise Refusal(Problem("bad-trust", f"{path.name} holds no PEM certificate", file=str(path))) from None
    return tuple(found)


def load_trust(given: str | Path) -> Trust:
    path = Path(given)
    if b"-----BEGIN" in _bytes(path) or path.suffix.lower() in (".crt", ".pem", ".cer", ".der"):
        return Trust(_certificates(path), {}, (), frozenset())
    file = load(path, TrustFile)

    def listed(names: list[str]) -> Chain:
        return _certificates(*(path.parent / name for name in names))

    approvers = {role: listed(names) for role, names in file.approvers.items()}
    return Trust(listed(file.issuers), approvers, listed(file.timestamp_authorities), frozenset(file.withdrawn))


def copy_of(trust: Trust) -> dict[str, bytes]:
    """`trust.yaml` and its certificates. Written afresh, so that no local path or private key comes along."""
    files = {}

    def listed(certificates: Chain) -> list[str]:
        named = {f"{sha256(der(item))[:16]}.crt": item.public_bytes(Encoding.PEM) for item in certificates}
        files.update(named)
        return list(named)

    document = {
        "issuers": listed(trust.issuers),
        "approvers": {role: listed(certificates) for role, certificates in trust.approvers.items()},
        "timestamp_authorities": listed(trust.timestamp_authorities),
        "withdrawn": sorted(trust.withdrawn),
    }
    return files | {"trust.yaml": yaml.safe_dump(document, sort_keys=False, allow_unicode=True).encode()}
