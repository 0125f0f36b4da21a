"""A signature that has been checked against its bytes. Whether its signer is trusted is decided in `trust`."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from releaserecord.problems import NotAuthentic
from releaserecord.record.documents.content import Issuer
from releaserecord.signing.passkey import Passkey
from releaserecord.text import printable

Chain = tuple[x509.Certificate, ...]
"""The signer's certificate, then any that lead towards its CA."""
Credential = x509.Certificate | Passkey
"""Who signed: a name and a public key, which a trust file may list."""


@dataclass(frozen=True)
class Timestamp:
    """An authority's word that a signature existed at `time`."""

    time: datetime
    chain: Chain
    is_weak: bool = False
    """Whether it rests on a hash such as SHA-1. It then proves no time, and the signature stands as if it had none."""


@dataclass(frozen=True)
class Signature:
    """Who signed some bytes, and the timestamp that came with it."""

    chain: Chain
    timestamp: Timestamp | None

    @property
    def certificate(self) -> x509.Certificate:
        """The signer's own."""
        return self.chain[0]


@dataclass(frozen=True)
class PasskeySignature:
    """The same for a passkey, which only signs off. Its timestamp is one that its collector asked for."""

    passkey: Passkey
    origin: str
    """Of the page on which it was made."""
    timestamp: Timestamp | None

    @property
    def chain(self) -> tuple[Passkey]:
        """No CA vouches for a passkey."""
        return (self.passkey,)


AnySignature = Signature | PasskeySignature


def sha256(data: bytes) -> str:
    """The digest, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


def der(certificate: x509.Certificate) -> bytes:
    """The certificate's binary encoding."""
    return certificate.public_bytes(Encoding.DER)


def name_of(signer: Credential) -> str:
    """A passkey's name, or a certificate's common name or failing that its whole subject, made safe to show."""
    if isinstance(signer, Passkey):
        return signer.name
    common_names = signer.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    if common_names:
        return printable(str(common_names[0].value))
    return printable(signer.subject.rfc4514_string())


def identity(certificate: x509.Certificate) -> Issuer:
    """How a document names the holder of this certificate as its issuer."""
    return Issuer(name=name_of(certificate), certificate_sha256=sha256(der(certificate)))


def spell_time(time: datetime) -> str:
    """The form in which every signed time is stored, such as `2026-01-31T09:30:00Z`."""
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turns any failure to read `what` into `NotAuthentic`.

    Parsers of damaged PDF, ASN.1 and JSON raise almost anything, so their errors cannot be listed.
    """
    try:
        yield
    except (NotAuthentic, MemoryError):
        raise
    except Exception as error:
        raise NotAuthentic(f"{what} is damaged, cut short, or not one of ours") from error
