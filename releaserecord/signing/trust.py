"""Every decision on whom to trust. No I/O and no clock. A certificate inside a record is never a reason."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.x509 import verification
from cryptography.x509.oid import ExtendedKeyUsageOID

from releaserecord.problems import NotAuthentic
from releaserecord.signing.signature import Chain, Signature, Timestamp, name_of

Listed = tuple[x509.Certificate, ...]
"""The certificates that a trust file lists for one purpose. Each is a signer's own, or a CA's."""
_Extension = TypeVar("_Extension", bound=x509.ExtensionType)
_CLOCK_SLACK = timedelta(hours=1)


@dataclass(frozen=True)
class Trust:
    """What a trust file says. Wherever a `role` is taken, None stands for the issuer."""

    issuers: Listed
    approvers: dict[str, Listed]
    timestamp_authorities: Listed
    withdrawn: frozenset[str]
    archive: Path | None = None

    def listed_for(self, role: str | None) -> Listed:
        """The certificates of those who may sign in this capacity."""
        if role is None:
            return self.issuers
        return self.approvers.get(role, ())

    def allows(self, chain: Chain, role: str | None, at: datetime) -> bool:
        """Whether this signer may sign in this capacity at that time."""
        return is_trusted(self.listed_for(role), chain, at)

    def proven_time(self, signature: Signature, now: datetime) -> datetime | None:
        """When the signature was made, if a listed authority says so."""
        stamp = signature.timestamp
        if stamp is None or not _may_timestamp(stamp.chain[0]):
            return None
        if not is_trusted(self.timestamp_authorities, stamp.chain, now):
            return None
        return stamp.time

    def vouch(self, signature: Signature, role: str | None, now: datetime) -> None:
        """Raises `NotAuthentic` unless the signer is allowed in this capacity: at its proven time, or else now."""
        proven = self.proven_time(signature, now)
        if self.allows(signature.chain, role, proven or now):
            return
        name = name_of(signature.certificate)
        expiry = min(certificate.not_valid_after_utc for certificate in signature.chain)
        if proven is None and expiry < now and self.allows(signature.chain, role, expiry):
            raise NotAuthentic(
                f"intact, signing time unproven: the certificate of {name} expired on {expiry:%Y-%m-%d}, "
                "and no trusted timestamp shows that it signed before then"
            )
        if role is not None and not self.listed_for(role):
            raise NotAuthentic(
                f"{name} signed off for `{role}`, but the trust file has no `approvers` for that role; "
                "give the YAML trust file that lists them"
            )
        when = "when it signed" if proven else "now"
        raise NotAuthentic(
            f"signed by {name}, whom the trust file does not name {capacity(role)} with a certificate valid {when}"
        )


def capacity(role: str | None) -> str:
    """How a message says in what capacity someone signs."""
    if role is None:
        return "as an issuer"
    return f"for the role `{role}`"


def objection_to(stamp: Timestamp, trust: Trust | None, now: datetime) -> str | None:
    """Why a fresh timestamp would be of no use later, as words that follow "the timestamp authority"."""
    certificate = stamp.chain[0]
    if not (_may_timestamp(certificate) and may_sign(certificate) and is_in_date(certificate, now)):
        return "has no valid certificate for timestamping"
    if abs(stamp.time - now) > _CLOCK_SLACK:
        return f"gave the time {stamp.time:%Y-%m-%d %H:%M} UTC, which is over an hour from this machine's"
    if trust and not is_trusted(trust.timestamp_authorities, stamp.chain, now):
        return "is not among the trust file's `timestamp_authorities`"
    return None


def same_signer(first: x509.Certificate, second: x509.Certificate) -> bool:
    """One key, or one subject of one CA holding two keys. Anyone can put any name on a self-signed certificate."""
    if first.public_key() == second.public_key():
        return True
    is_self_signed = first.issuer == first.subject
    return first.subject == second.subject and first.issuer == second.issuer and not is_self_signed


def is_trusted(listed: Listed, chain: Chain, at: datetime) -> bool:
    """Whether the signer's certificate is listed, or was issued by a listed CA, and could sign at that time."""
    certificate = chain[0]
    if not may_sign(certificate) or not is_in_date(certificate, at):
        return False
    if certificate in listed:
        return True
    authorities = [candidate for candidate in listed if _is_ca(candidate)]
    return bool(authorities) and _leads_to(authorities, chain, at)


def is_in_date(certificate: x509.Certificate, at: datetime) -> bool:
    """Whether the certificate had begun, and had not expired."""
    return certificate.not_valid_before_utc <= at <= certificate.not_valid_after_utc


def may_sign(certificate: x509.Certificate) -> bool:
    """Whether its key usage allows signing. A certificate that states none allows everything."""
    usage = _extension(certificate, x509.KeyUsage)
    return usage is None or usage.digital_signature or usage.content_commitment


def _leads_to(authorities: list[x509.Certificate], chain: Chain, at: datetime) -> bool:
    """The library's defaults are for TLS, so only the extensions that matter for signing are asked for."""
    either = verification.Criticality.AGNOSTIC
    anything = verification.ExtensionPolicy.permit_all()
    for_cas = anything.require_present(x509.BasicConstraints, either, None)
    for_cas = for_cas.may_be_present(x509.KeyUsage, either, _require_may_issue)
    for_signers = anything.may_be_present(x509.ExtendedKeyUsage, either, None)
    for_signers = for_signers.may_be_present(x509.KeyUsage, either, None)
    verifier = (
        verification.PolicyBuilder()
        .store(verification.Store(authorities))
        .time(at)
        .extension_policies(ca_policy=for_cas, ee_policy=for_signers)
        .build_client_verifier()
    )
    try:
        verifier.verify(chain[0], list(chain[1:]))
    except verification.VerificationError:
        return False
    return True


def _require_may_issue(policy: verification.Policy, certificate: x509.Certificate, usage: x509.KeyUsage | None) -> None:
    if usage and not usage.key_cert_sign:
        raise ValueError("this CA may not issue certificates")


def _is_ca(certificate: x509.Certificate) -> bool:
    constraints = _extension(certificate, x509.BasicConstraints)
    return constraints is not None and constraints.ca


def _may_timestamp(certificate: x509.Certificate) -> bool:
    purposes = _extension(certificate, x509.ExtendedKeyUsage)
    return purposes is not None and ExtendedKeyUsageOID.TIME_STAMPING in purposes


def _extension(certificate: x509.Certificate, wanted: type[_Extension]) -> _Extension | None:
    try:
        return certificate.extensions.get_extension_for_class(wanted).value
    except x509.ExtensionNotFound:
        return None
