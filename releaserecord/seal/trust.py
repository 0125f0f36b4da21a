"""Every decision on whom to trust. No I/O and no clock: a certificate inside a record is never a reason."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.x509 import verification
from cryptography.x509.oid import ExtendedKeyUsageOID

from releaserecord.problems import NotAuthentic
from releaserecord.seal.keys import may_sign
from releaserecord.seal.signature import Chain, Signature, Timestamp, name_of

_CLOCK_SLACK = timedelta(hours=1)


@dataclass(frozen=True)
class Trust:
    issuers: Chain
    approvers: dict[str, Chain]
    timestamp_authorities: Chain
    withdrawn: frozenset[str]

    def proven_time(self, signature: Signature, now: datetime) -> datetime | None:
        stamp = signature.timestamp
        return stamp.time if stamp and _stamps(stamp) and names(self.timestamp_authorities, stamp.chain, now) else None

    def vouch(self, signature: Signature, role: str | None, now: datetime) -> None:
        """Raises unless the signer is listed, as an issuer or for `role`, and could sign when it did."""
        listed = self.issuers if role is None else self.approvers.get(role, ())
        certificate, proven = signature.chain[0], self.proven_time(signature, now)
        if names(listed, signature.chain, proven or now):
            return
        expiry, name = min(item.not_valid_after_utc for item in signature.chain), name_of(certificate)
        if proven is None and expiry < now and names(listed, signature.chain, expiry):
            raise NotAuthentic(
                f"intact, signing time unproven: the certificate of {name} expired on {expiry:%Y-%m-%d}, "
                "and no trusted timestamp shows that it signed before then"
            )
        if role is not None and not listed:
            raise NotAuthentic(
                f"{name} signed off for `{role}`, but the trust file has no `approvers` for that role; "
                "give the YAML trust file that lists them"
            )
        capacity = "as an issuer" if role is None else f"for the role `{role}`"
        when = "when it signed" if proven else "now"
        raise NotAuthentic(
            f"signed by {name}, whom the trust file does not name {capacity} with a certificate valid {when}"
        )


def objection_to(stamp: Timestamp, trust: Trust | None, now: datetime) -> str | None:
    """Why a fresh timestamp would be of no use later."""
    if not _stamps(stamp) or not names(stamp.chain[:1], stamp.chain, now):
        return "has no valid certificate for timestamping"
    if abs(stamp.time - now) > _CLOCK_SLACK:
        return f"gave the time {stamp.time:%Y-%m-%d %H:%M} UTC, which is over an hour from this machine's"
    if trust and not names(trust.timestamp_authorities, stamp.chain, now):
        return "is not among the trust file's `timestamp_authorities`"
    return None


def same_signer(first: x509.Certificate, second: x509.Certificate) -> bool:
    """One key, or one subject of one CA holding two keys."""
    same_subject = first.subject == second.subject and first.issuer == second.issuer != first.subject
    return same_subject or first.public_key() == second.public_key()


def names(listed: Chain, chain: Chain, at: datetime) -> bool:
    """Whether the signer's certificate is listed, or was issued by a listed CA, and is valid at that time."""
    certificate = chain[0]
    if not may_sign(certificate) or not certificate.not_valid_before_utc <= at <= certificate.not_valid_after_utc:
        return False
    if certificate in listed:
        return True
    if not (authorities := [item for item in listed if _is_ca(item)]):
        return False
    either, anything = verification.Criticality.AGNOSTIC, verification.ExtensionPolicy.permit_all()
    for_cas = anything.require_present(x509.BasicConstraints, either, None).may_be_present(
        x509.KeyUsage, either, _issues
    )
    for_signers = anything.may_be_present(x509.ExtendedKeyUsage, either, None).may_be_present(
        x509.KeyUsage, either, None
    )
    policy = verification.PolicyBuilder().store(verification.Store(authorities)).time(at)
    verifier = policy.extension_policies(ca_policy=for_cas, ee_policy=for_signers).build_client_verifier()
    try:
        verifier.verify(certificate, list(chain[1:]))
    except verification.VerificationError:
        return False
    return True


def _issues(policy: verification.Policy, certificate: x509.Certificate, usage: x509.KeyUsage | None) -> None:
    if usage and not usage.key_cert_sign:
        raise ValueError("this CA may not issue certificates")


def _is_ca(certificate: x509.Certificate) -> bool:
    return any(isinstance(item.value, x509.BasicConstraints) and item.value.ca for item in certificate.extensions)


def _stamps(stamp: Timestamp) -> bool:
    return any(
        isinstance(item.value, x509.ExtendedKeyUsage) and ExtendedKeyUsageOID.TIME_STAMPING in item.value
        for item in stamp.chain[0].extensions
    )
