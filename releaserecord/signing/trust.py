"""Every decision on whom to trust. No I/O and no clock. A certificate inside a record is never a reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Literal, TypeGuard, TypeVar

from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from releaserecord.days import end_of
from releaserecord.problems import Expired, NotAuthentic
from releaserecord.record.documents.sign_off_rules import RiskRule
from releaserecord.record.standards import Standards
from releaserecord.signing.keys.key import chain_from, latest_last
from releaserecord.signing.passkey import Passkey, host_of
from releaserecord.signing.signature import (
    AnySignature,
    Chain,
    Credential,
    PasskeySignature,
    Signature,
    Timestamp,
    name_of,
)
from releaserecord.text import fold

Listed = tuple[x509.Certificate, ...]
"""The certificates that a trust file lists for one purpose. Each is a signer's own, or a CA's."""
Credentials = tuple[Credential, ...]
_Extension = TypeVar("_Extension", bound=x509.ExtensionType)
PROVES_NO_TIME = "uses a weak hash such as SHA-1, so it proves no time"
_CLOCK_SLACK = timedelta(hours=1)
_NOT_FOR_DOCUMENTS = {
    ExtendedKeyUsageOID.SERVER_AUTH: "TLS servers",
    ExtendedKeyUsageOID.TIME_STAMPING: "timestamps",
    ExtendedKeyUsageOID.OCSP_SIGNING: "OCSP responses",
}


@dataclass(frozen=True)
class Proof:
    """A time by which something existed. A signer's own date is never one."""

    time: datetime
    by: Literal["timestamp", "issuer"]
    """`issuer`: it rests on the date that an issuer gave to an entry of the archive."""


@dataclass(frozen=True)
class RoleScope:
    """Of which systems a role is required, and from and to which day in UTC. None sets no bound."""

    systems: tuple[str, ...] | None = None
    since: date | None = None
    until: date | None = None

    def covers(self, system: str) -> bool:
        """Whether the role is for this system, in any letter case."""
        return self.systems is None or fold(system) in map(fold, self.systems)

    def includes(self, day: date) -> bool:
        """Whether the role is required on this day."""
        return (self.since or date.min) <= day <= (self.until or date.max)


@dataclass(frozen=True)
class SystemRules:
    """What a trust file's `systems` says of one system. Spans are in days."""

    review_every: int | None = None
    accept_risk: RiskRule | None = None


@dataclass(frozen=True)
class Trust:
    """What a trust file says. Wherever a `role` is taken, None stands for the issuer."""

    issuers: Listed
    approvers: Mapping[str, Credentials]
    timestamp_authorities: Listed
    withdrawn: frozenset[str]
    archive: Path | None = None
    head: str | None = None
    """The digest of an entry that the archive must hold."""
    standards: Standards | None = None
    until: dict[str | None, dict[Credential, date]] = field(default_factory=dict)
    """Role → listed certificate or passkey → its last day in that role, for those that have one."""
    scopes: dict[str, RoleScope] = field(default_factory=dict)
    """For the roles that are not required of every system at all times."""
    systems: dict[str, SystemRules] = field(default_factory=dict)
    """By their folded names."""
    signing_pages: tuple[str, ...] = ()
    """The origins at which a passkey may sign."""

    def scope_of(self, role: str) -> RoleScope:
        """Of what, and when, a role is required."""
        return self.scopes.get(role, RoleScope())

    def rules_for(self, system: str) -> SystemRules:
        """The rules of a system, in any letter case."""
        return self.systems.get(fold(system), SystemRules())

    def listed_for(self, role: str | None) -> Credentials:
        """The certificates and passkeys of those who may sign in this capacity."""
        if role is None:
            return self.issuers
        return self.approvers.get(role, ())

    def certificates_for(self, role: str | None) -> Listed:
        return tuple(listed for listed in self.listed_for(role) if isinstance(listed, x509.Certificate))

    def passkeys_for(self, role: str | None) -> list[Passkey]:
        return [listed for listed in self.listed_for(role) if isinstance(listed, Passkey)]

    def can_sign(self, listed: Credential, role: str | None, at: datetime) -> bool:
        """Whether someone who is listed in this capacity could sign then. A passkey needs its host's signing page."""
        if self.has_left((listed,), role, at):
            return False
        if isinstance(listed, Passkey):
            return host_of(listed.origin) in map(host_of, self.signing_pages)
        return is_in_date(listed, at)

    def why_not_at(self, origin: str) -> str | None:
        """Why a passkey's signature from this origin does not count. Any other page could have shown anything."""
        if origin in self.signing_pages:
            return None
        listed = f"lists only {', '.join(self.signing_pages)} as" if self.signing_pages else "has no"
        return f"a passkey signed at the origin {origin}, but the trust file {listed} `signing_page`"

    def allows(self, chain: Chain, role: str | None, at: datetime) -> bool:
        """Whether this signer is listed in this capacity, with certificates valid then. See also `has_left`.

        A CA also certifies servers and clocks, so their certificates count only if they are listed themselves.
        """
        listed = self.certificates_for(role)
        if chain[0] not in listed and wrong_purpose(chain[0]):
            return False
        return is_trusted(listed, chain, at)

    def why_not(self, chain: Chain, role: str | None, at: datetime) -> str | None:
        """What is wrong with the certificates of a signer who is not allowed, if it is their purpose or dates."""
        return wrong_purpose(chain[0]) or out_of_date(self._completed(chain, role), at)

    def _completed(self, chain: Chain, role: str | None) -> Chain:
        """The chain, with the CAs that only the trust file holds."""
        return chain_from(chain[0], latest_last([*chain, *filter(_is_ca, self.certificates_for(role))]))

    def last_day(self, chain: Credentials, role: str | None) -> date | None:
        """The signer's `until`. Their own listing decides; else the earliest for their key, or for a CA of theirs."""
        dated = self.until.get(role, {})
        if chain[0] in self.certificates_for(role):
            return dated.get(chain[0])
        return min((day for listed, day in dated.items() if self._stands_for(listed, chain, role)), default=None)

    def _stands_for(self, listed: Credential, chain: Credentials, role: str | None) -> bool:
        if listed.public_key() == chain[0].public_key():
            return True
        if isinstance(listed, Passkey) or not _are_certificates(chain):
            return False
        # By name, so that a CA's renewed certificate, or a stray one in the chain, cannot shed the date.
        issuers = {certificate.issuer for certificate in (*chain, *self._completed(chain, role))}
        return _is_ca(listed) and listed.subject in issuers

    def has_left(self, chain: Credentials, role: str | None, at: datetime) -> bool:
        """Whether 24:00 UTC on the signer's `until` had come."""
        last_day = self.last_day(chain, role)
        return last_day is not None and at > end_of(last_day)

    def may_be_too_late(
        self, signature: AnySignature, role: str | None, now: datetime, witnessed: Proof | None = None
    ) -> bool:
        """Whether its signer's `until` has passed, and it is not proven to have existed by then."""
        times = self._times_to_judge(signature, now, witnessed)
        return all(self.has_left(signature.chain, role, at) for at in times)

    def proof_of(self, signature: AnySignature, now: datetime, witnessed: Proof | None = None) -> Proof | None:
        """By when the signature existed: its trusted timestamp, or else `witnessed`, which the archive proves."""
        return self._stamped(signature, now, witnessed) or witnessed

    def _stamped(self, signature: AnySignature, now: datetime, witnessed: Proof | None) -> Proof | None:
        """An authority that has expired still counts for a timestamp that the archive held while it was valid."""
        stamp = signature.timestamp
        if stamp is None or stamp.is_weak or not _may_timestamp(stamp.chain[0]):
            return None
        if is_trusted(self.timestamp_authorities, stamp.chain, now):
            return Proof(stamp.time, "timestamp")
        if witnessed and is_trusted(self.timestamp_authorities, stamp.chain, witnessed.time):
            return Proof(stamp.time, witnessed.by)
        return None

    def _times_to_judge(self, signature: AnySignature, now: datetime, witnessed: Proof | None) -> list[datetime]:
        """A timestamp says when it was made. Without one, it is enough that it existed while its signer could sign."""
        stamped = self._stamped(signature, now, witnessed)
        if stamped:
            return [stamped.time]
        if witnessed:
            return [now, witnessed.time]
        return [now]

    def vouch(self, signature: AnySignature, role: str | None, now: datetime, witnessed: Proof | None = None) -> None:
        """Raises `NotAuthentic` unless the signer is allowed in this capacity: at its proven time, or else now.

        It is `Expired` if they once were, and only proof of the time is lacking. An approver's `until` is not looked
        at, as it bears on whether their sign-off counts (`may_be_too_late`), and not on whether it is theirs.
        """
        if isinstance(signature, PasskeySignature):
            self._vouch_for_passkey(signature, role)
            return
        chain = signature.chain
        times = self._times_to_judge(signature, now, witnessed)
        if any(self._could_sign(chain, role, at) for at in times):
            return
        if self._stamped(signature, now, witnessed):
            raise self._not_allowed(chain, role, times[0], "when it signed")
        ending = self._ending(chain, role, now)
        if ending is None:
            raise self._not_allowed(chain, role, now, "now")
        raise Expired(
            f"intact, signing time unproven: {ending}, and no trusted timestamp or archive entry shows that "
            f"{name_of(signature.certificate)} signed before then{self._failed_timestamp(signature, now)}"
        )

    def _vouch_for_passkey(self, signature: PasskeySignature, role: str | None) -> None:
        """The documents' word for its name counts only if the trust file gives that key the same name."""
        passkey = signature.passkey
        names = [listed.name for listed in self.passkeys_for(role) if same_signer(listed, passkey)]
        if not names:
            raise NotAuthentic(
                f"signed by {passkey.name}, whose passkey the trust file does not list {capacity(role)}; "
                "give the YAML trust file that lists it, and keep a passkey listed after it is replaced"
            )
        if passkey.name not in names:
            raise NotAuthentic(f"signed as {passkey.name}, with a passkey that the trust file lists as {names[0]}")
        if reason := self.why_not_at(signature.origin):
            raise NotAuthentic(reason)

    def _could_sign(self, chain: Chain, role: str | None, at: datetime) -> bool:
        if role is None and self.has_left(chain, None, at):
            return False
        return self.allows(chain, role, at)

    def _ending(self, chain: Chain, role: str | None, now: datetime) -> str | None:
        """What ended the time of a signer who was once allowed. None: they never were."""
        first_to_expire = latest_last(self._completed(chain, role))[0]
        expiry = first_to_expire.not_valid_after_utc
        if not self.allows(chain, role, min(expiry, now)):
            return None
        if role is None and self.has_left(chain, None, min(expiry, now)):
            return self.until_text(chain, None)
        return f"{_called(first_to_expire, chain)} expired on {expiry:%Y-%m-%d}"

    def _failed_timestamp(self, signature: Signature, now: datetime) -> str:
        """Words to add if the signature's timestamp would have counted, but for its hash or its authority's dates."""
        stamp = signature.timestamp
        if stamp and stamp.is_weak:
            return f" (its timestamp {PROVES_NO_TIME})"
        if stamp is None or not is_trusted(self.timestamp_authorities, stamp.chain, stamp.time):
            return ""
        chain = chain_from(stamp.chain[0], latest_last([*stamp.chain, *filter(_is_ca, self.timestamp_authorities)]))
        reason = out_of_date(chain, now)
        if reason is None:
            return ""
        return f" (the timestamp authority's word has run out too: {reason})"

    def until_text(self, chain: Credentials, role: str | None) -> str:
        """Says when the time of a signer who has an `until` ends."""
        return f"the trust file names {name_of(chain[0])} {capacity(role)} only until {self.last_day(chain, role)}"

    def _not_allowed(self, chain: Chain, role: str | None, at: datetime, when: str) -> NotAuthentic:
        name = name_of(chain[0])
        if role is not None and not self.listed_for(role):
            return NotAuthentic(
                f"{name} signed off for `{role}`, but the trust file has no `approvers` for that role; "
                "give the YAML trust file that lists them"
            )
        if self.allows(chain, role, at):
            return NotAuthentic(f"signed on {at:%Y-%m-%d}, but {self.until_text(chain, role)}")
        message = f"signed by {name}, whom the trust file does not name {capacity(role)}"
        message += f" with a certificate valid {when}"
        reason = self.why_not(chain, role, at)
        if reason:
            message += f": {reason}"
        return NotAuthentic(message)


def capacity(role: str | None) -> str:
    """How a message says in what capacity someone signs."""
    if role is None:
        return "as an issuer"
    return f"for the role `{role}`"


def objection_to(stamp: Timestamp, trust: Trust | None, now: datetime) -> str | None:
    """Why a fresh timestamp would be of no use later, as words that follow "the timestamp authority"."""
    certificate = stamp.chain[0]
    if stamp.is_weak:
        return f"{PROVES_NO_TIME}: give `--timestamp-url` one that signs with SHA-256"
    if not (_may_timestamp(certificate) and may_sign(certificate) and is_in_date(certificate, now)):
        return "has no valid certificate for timestamping"
    if abs(stamp.time - now) > _CLOCK_SLACK:
        return f"gave the time {stamp.time:%Y-%m-%d %H:%M} UTC, which is over an hour from this machine's"
    if trust and not is_trusted(trust.timestamp_authorities, stamp.chain, now):
        return "is not among the trust file's `timestamp_authorities`"
    return None


def same_signer(first: Credential, second: Credential) -> bool:
    """One key, or one subject of one CA holding two keys. Anyone can put any name on a self-signed certificate."""
    if first.public_key() == second.public_key():
        return True
    if isinstance(first, Passkey) or isinstance(second, Passkey):
        return False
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


def _are_certificates(chain: Credentials) -> TypeGuard[Chain]:
    return all(isinstance(credential, x509.Certificate) for credential in chain)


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
