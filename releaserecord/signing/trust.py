"""Every decision on whom to trust. No I/O and no clock. A certificate inside a record is never a reason."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from releaserecord.problems import NotAuthentic
from releaserecord.signing.keys.key import chain_from, latest_last
from releaserecord.signing.signature import Chain, Signature, Timestamp, name_of

Listed = tuple[x509.Certificate, ...]
"""The certificates that a trust file lists for one purpose. Each is a signer's own, or a CA's."""
_Extension = TypeVar("_Extension", bound=x509.ExtensionType)
_CLOCK_SLACK = timedelta(hours=1)
_NOT_FOR_DOCUMENTS = {
    ExtendedKeyUsageOID.SERVER_AUTH: "TLS servers",
    ExtendedKeyUsageOID.TIME_STAMPING: "timestamps",
    ExtendedKeyUsageOID.OCSP_SIGNING: "OCSP responses",
}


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
        """Whether this signer may sign in this capacity at that time.

        A CA also certifies servers and clocks, so their certificates count only if they are listed themselves.
        """
        listed = self.listed_for(role)
        if chain[0] not in listed and wrong_purpose(chain[0]):
            return False
        return is_trusted(listed, chain, at)

    def why_not(self, chain: Chain, role: str | None, at: datetime) -> str | None:
        """What is wrong with the certificates of a signer who is not allowed, if it is their purpose or dates."""
        return wrong_purpose(chain[0]) or out_of_date(self._completed(chain, role), at)

    def _completed(self, chain: Chain, role: str | None) -> Chain:
        """The chain, with the CAs that only the trust file holds."""
        return chain_from(chain[0], latest_last([*chain, *filter(_is_ca, self.listed_for(role))]))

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
        at = proven or now
        if self.allows(signature.chain, role, at):
            return
        name = name_of(signature.certificate)
        first_to_expire = latest_last(self._completed(signature.chain, role))[0]
        expiry = first_to_expire.not_valid_after_utc
        if proven is None and expiry < now and self.allows(signature.chain, role, expiry):
            raise NotAuthentic(
                f"intact, signing time unproven: {_called(first_to_expire, signature.chain)} expired on "
                f"{expiry:%Y-%m-%d}, and no trusted timestamp shows that {name} signed before then"
            )
        if role is not None and not self.listed_for(role):
            raise NotAuthentic(
                f"{name} signed off for `{role}`, but the trust file has no `approvers` for that role; "
                "give the YAML trust file that lists them"
            )
        when = "when it signed" if proven else "now"
        message = f"signed by {name}, whom the trust file does not name {capacity(role)}"
        message += f" with a certificate valid {when}"
        reason = self.why_not(signature.chain, role, at)
        if reason:
            message += f": {reason}"
        raise NotAuthentic(message)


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
    from releaserecord.signing.authorities import leads_to  # slow to import, and only a CA calls for it

    return any(leads_to(authority, chain, at) for authority in filter(_is_ca, listed))


def out_of_date(chain: Chain, at: datetime) -> str | None:
    """Names the first certificate, the signer's or a CA's, that had not begun or had expired."""
    for certificate in chain:
        if at > certificate.not_valid_after_utc:
            return f"{_called(certificate, chain)} expired on {certificate.not_valid_after_utc:%Y-%m-%d}"
        if at < certificate.not_valid_before_utc:
            return f"{_called(certificate, chain)} is valid only from {certificate.not_valid_before_utc:%Y-%m-%d}"
    return None


def wrong_purpose(certificate: x509.Certificate) -> str | None:
    """Says so if every purpose that the certificate states is something other than signing documents."""
    purposes = _extension(certificate, x509.ExtendedKeyUsage)
    if purposes is None or not set(purposes) <= _NOT_FOR_DOCUMENTS.keys():
        return None
    stated = " and ".join(_NOT_FOR_DOCUMENTS[purpose] for purpose in purposes)
    return f"the certificate of {name_of(certificate)} is only for {stated}"


def is_in_date(certificate: x509.Certificate, at: datetime) -> bool:
    """Whether the certificate had begun, and had not expired."""
    return certificate.not_valid_before_utc <= at <= certificate.not_valid_after_utc


def may_sign(certificate: x509.Certificate) -> bool:
    """Whether its key usage allows signing. A certificate that states none allows everything."""
    usage = _extension(certificate, x509.KeyUsage)
    return usage is None or usage.digital_signature or usage.content_commitment


def _called(certificate: x509.Certificate, chain: Chain) -> str:
    if certificate == chain[0]:
        return f"the certificate of {name_of(certificate)}"
    return f"the certificate of the CA {name_of(certificate)}"


def _is_ca(certificate: x509.Certificate) -> bool:
    constraints = _extension(certificate, x509.BasicConstraints)
    usage = _extension(certificate, x509.KeyUsage)
    may_issue = usage is None or usage.key_cert_sign
    return constraints is not None and constraints.ca and may_issue


def _may_timestamp(certificate: x509.Certificate) -> bool:
    purposes = _extension(certificate, x509.ExtendedKeyUsage)
    return purposes is not None and ExtendedKeyUsageOID.TIME_STAMPING in purposes


def _extension(certificate: x509.Certificate, wanted: type[_Extension]) -> _Extension | None:
    try:
        return certificate.extensions.get_extension_for_class(wanted).value
    except x509.ExtensionNotFound:
        return None
