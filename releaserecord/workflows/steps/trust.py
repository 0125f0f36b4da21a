"""Reads a trust file, and writes a self-contained copy of one."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import yaml
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from pydantic import ValidationError

from releaserecord.bundle import limits
from releaserecord.bundle.keys import standards
from releaserecord.bundle.keys.trust_file import DatedSigner, PinnedArchive, ScopedRole, Signers, TrustFile
from releaserecord.bundle.parsing.load import load
from releaserecord.problems import Problem, Refusal, reading
from releaserecord.signing.folder import Files
from releaserecord.signing.passkey import Passkey, is_a_passkey_file, is_from_the_signing_page
from releaserecord.signing.signature import Credential, der, sha256
from releaserecord.signing.trust import Credentials, Listed, RoleScope, SystemRules, Trust
from releaserecord.text import fold
from releaserecord.workflows.steps.open_bundle import reader_options

_CERTIFICATE_SUFFIXES = (".crt", ".pem", ".cer", ".der", ".p7b", ".p7c")


def load_trust(given: str | Path) -> Trust:
    """Reads a YAML trust file, or a file of issuers' certificates. Raises `Refusal`."""
    path = Path(given)
    data = _read(path)
    if b"-----BEGIN" in data or is_from_the_signing_page(data) or path.suffix.lower() in _CERTIFICATE_SUFFIXES:
        return Trust(issuers=_certificates_in(path), approvers={}, timestamp_authorities=(), withdrawn=frozenset())
    typed = load(path, TrustFile, reader_options)
    folder = path.parent
    archive, head = typed.archive, None
    if isinstance(archive, PinnedArchive):
        head = archive.head
        archive = archive.path
    scoped = {role: given for role, given in typed.approvers.items() if isinstance(given, ScopedRole)}
    approvers = {role: _signers_of(given) for role, given in typed.approvers.items()}
    until = {role: _last_days(folder, signers) for role, signers in [(None, typed.issuers), *approvers.items()]}
    return Trust(
        issuers=_certificates(folder, typed.issuers),
        approvers={role: _credentials(folder, signers) for role, signers in approvers.items()},
        timestamp_authorities=_certificates(folder, typed.timestamp_authorities),
        withdrawn=frozenset(typed.withdrawn),
        archive=folder / archive if archive else None,
        head=head,
        standards=standards.to_stored(typed.standards),
        until={role: days for role, days in until.items() if days},
        scopes={role: _scope_of(given) for role, given in scoped.items()},
        systems={fold(name): SystemRules(keys.review_every, keys.accept_risk) for name, keys in typed.systems.items()},
        signing_pages=tuple(dict.fromkeys(typed.signing_page)),
    )


def copy_of(trust: Trust) -> Files:
    """`trust.yaml` and the files that it lists, written afresh, so that no local path or private key comes along."""
    files: Files = {}

    def add(signer: Credential) -> str:
        if isinstance(signer, Passkey):
            name, data = f"{sha256(signer.data)[:16]}.passkey", signer.data
        else:
            name, data = f"{sha256(der(signer))[:16]}.crt", signer.public_bytes(Encoding.PEM)
        files[name] = data
        return name

    def signers(role: str | None) -> list[object]:
        last_days = trust.until.get(role, {})
        listed: list[object] = []
        for signer in dict.fromkeys(trust.listed_for(role)):
            if signer in last_days:
                listed.append({"certificate": add(signer), "until": last_days[signer].isoformat()})
            else:
                listed.append(add(signer))
        return listed

    keys: dict[str, object] = {
        "issuers": signers(None),
        "approvers": {role: _role_as_typed(signers(role), trust.scopes.get(role)) for role in trust.approvers},
        "timestamp_authorities": [add(certificate) for certificate in dict.fromkeys(trust.timestamp_authorities)],
        "withdrawn": sorted(trust.withdrawn),
    }
    if trust.signing_pages:
        keys["signing_page"] = list(trust.signing_pages)
    if trust.systems:
        keys["systems"] = {name: _rules_as_typed(rules) for name, rules in trust.systems.items()}
    if trust.standards is not None:
        keys["standards"] = standards.as_typed(trust.standards)
    files["trust.yaml"] = yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode()
    return files


def _role_as_typed(signers: list[object], scope: RoleScope | None) -> object:
    if scope is None:
        return signers
    keys: dict[str, object] = {"signers": signers}
    if scope.systems:
        keys["systems"] = list(scope.systems)
    return keys | {key: str(day) for key, day in (("since", scope.since), ("until", scope.until)) if day}


def _rules_as_typed(rules: SystemRules) -> dict[str, str]:
    return {key: f"{rule} days" if isinstance(rule, int) else rule for key, rule in vars(rules).items() if rule}


def _signers_of(role: Signers | ScopedRole) -> Signers:
    return role.signers if isinstance(role, ScopedRole) else role


def _scope_of(role: ScopedRole) -> RoleScope:
    return RoleScope(tuple(role.systems) if role.systems else None, role.since, role.until)


def _paths(folder: Path, signers: Sequence[str | DatedSigner]) -> list[Path]:
    return [folder / (signer.certificate if isinstance(signer, DatedSigner) else signer) for signer in signers]


def _certificates(folder: Path, signers: Sequence[str | DatedSigner]) -> Listed:
    return tuple(certificate for path in _paths(folder, signers) for certificate in _certificates_in(path))


def _credentials(folder: Path, signers: Signers) -> Credentials:
    return tuple(credential for path in _paths(folder, signers) for credential in _credentials_in(path))


def _last_days(folder: Path, signers: Signers) -> dict[Credential, date]:
    """A certificate that is listed twice ends on the earlier day."""
    last_days: dict[Credential, date] = {}
    for signer in signers:
        if isinstance(signer, DatedSigner):
            for credential in _credentials_in(folder / signer.certificate):
                last_days[credential] = min(signer.until, last_days.get(credential, date.max))
    return last_days


def _credentials_in(path: Path) -> Credentials:
    data = _read(path)
    if not is_from_the_signing_page(data):
        return _certificates_in(path)
    try:
        return (Passkey.read(data),)
    except ValidationError as error:
        fault = f"has no usable `{error.errors()[0]['loc'][0]}`" if is_a_passkey_file(data) else "is a sign-off"
    except (ValueError, RecursionError):
        fault = "is damaged or cut short"
    fix = "ask for the `.passkey` file that the signing page saved when the passkey was made"
    raise Refusal(Problem("bad-trust", f"{path.name} {fault}", fix=fix, file=str(path)))


def _certificates_in(path: Path) -> Listed:
    """A suffix does not tell the encoding: Windows saves both PEM and DER as `.cer`."""
    data = _read(path)
    if is_from_the_signing_page(data):
        message = f"{path.name} is a passkey's file, and a passkey only signs off: it cannot be an issuer"
        fix = "list a `.passkey` file under a role in the YAML trust file's `approvers`, and give a certificate here"
        raise Refusal(Problem("bad-trust", message, fix=fix, file=str(path)))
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
