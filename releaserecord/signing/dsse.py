"""in-toto statements in DSSE envelopes: the form of everything that is signed, apart from a PDF's own signatures."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import rfc8785
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from pydantic import BaseModel, ConfigDict, Field

from releaserecord.problems import NotAuthentic
from releaserecord.record.base import Stored
from releaserecord.signing import algorithms
from releaserecord.signing.keys.key import Key
from releaserecord.signing.signature import Signature, der, parsing
from releaserecord.signing.timestamp import Authority, read_token

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
Predicate = TypeVar("Predicate", bound=Stored)


@dataclass(frozen=True)
class Signer:
    """Who signs in this command, with the clock read once."""

    key: Key
    now: datetime
    authority: Authority | None = None


@dataclass(frozen=True)
class Subject:
    """A file that a statement is about."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Statement:
    """What an envelope says, once its signature has been checked. Its signer may still be a stranger."""

    envelope: bytes
    predicate_type: str
    subjects: list[Subject]
    predicate_json: str
    signature: Signature

    def is_of_kind(self, kind: str) -> bool:
        """Whether its signed predicate type is that of `kind`."""
        return self.predicate_type == predicate_type(kind)

    def predicate(self, model: type[Predicate]) -> Predicate:
        """What it says of its subjects. Raises pydantic's `ValidationError`, so call it within `parsing`."""
        return model.from_json(self.predicate_json)


class _Json(BaseModel):
    """The names and nesting below are DSSE's and in-toto's."""

    model_config = ConfigDict(strict=True, validate_by_name=True, serialize_by_alias=True)


class _Digest(_Json):
    sha256: str


class _Subject(_Json):
    name: str
    digest: _Digest


class _Predicate(_Json):
    """Any predicate, with the signer's certificates beside its own keys, so that they are signed too."""

    model_config = ConfigDict(extra="allow")
    certificates: list[str]

    def own_keys(self) -> str:
        return self.model_dump_json(exclude={"certificates"})


class _Payload(_Json):
    type: str = Field(alias="_type")
    subject: list[_Subject]
    predicate_type: str = Field(alias="predicateType")
    predicate: _Predicate


class _Signed(_Json):
    keyid: str | None = None
    sig: str
    timestamp: str | None = None


class _Envelope(_Json):
    payload: str
    payload_type: str = Field(alias="payloadType")
    signatures: tuple[_Signed]


def predicate_type(kind: str) -> str:
    """The signed name of a kind of statement, such as `record` or `sign-off`."""
    return f"urn:releaserecord:{kind}:1"


def encode(data: bytes) -> str:
    """Base64, as text."""
    return b64encode(data).decode()


def sign(signer: Signer, kind: str, subjects: Iterable[Subject], predicate: Stored) -> bytes:
    """The envelope's bytes. Raises `MachineFailure` if the signer's token or timestamp authority fails."""
    certificates = [encode(der(certificate)) for certificate in signer.key.chain]
    statement = _Payload(
        _type=STATEMENT_TYPE,
        subject=[_Subject(name=subject.name, digest=_Digest(sha256=subject.sha256)) for subject in subjects],
        predicateType=predicate_type(kind),
        predicate=_Predicate(certificates=certificates, **predicate.to_json()),
    )
    payload = rfc8785.dumps(statement.model_dump(mode="json"))
    signature = signer.key.sign(_message(payload))
    token = None
    if signer.authority:
        token = signer.authority.stamp(signature)
    return _envelope(payload, _key_id(signer.key.certificate), signature, token)


def unseal(envelope: bytes, kind: str, what: str) -> Statement:
    """`unseal_any`, for a statement that must be of one kind."""
    statement = unseal_any(envelope, what)
    if not statement.is_of_kind(kind):
        raise NotAuthentic(f"{what} is a statement of another kind")
    return statement


def unseal_any(envelope: bytes, what: str) -> Statement:
    """Raises `NotAuthentic` unless the signature holds and the envelope has nothing else. `what` is for messages."""
    with parsing(what):
        outer = _Envelope.model_validate_json(envelope)
        (signed,) = outer.signatures
        payload = b64decode(outer.payload)
        signature = b64decode(signed.sig)
        token = b64decode(signed.timestamp or "")
        inner = _Payload.model_validate_json(payload)
        chain = tuple(x509.load_der_x509_certificate(b64decode(item)) for item in inner.predicate.certificates)

        key_id = _key_id(chain[0]) if signed.keyid else None  # formats 1 and 2 have none
        has_nothing_else = envelope == _envelope(payload, key_id, signature, token)
        if not has_nothing_else or not algorithms.is_valid(chain[0], signature, _message(payload)):
            raise NotAuthentic(f"{what} has been altered: its signature does not match")
        if inner.type != STATEMENT_TYPE:
            raise NotAuthentic(f"{what} is a statement of another kind")
        timestamp = read_token(token, signature) if token else None
        return Statement(
            envelope=envelope,
            predicate_type=inner.predicate_type,
            subjects=[Subject(subject.name, subject.digest.sha256) for subject in inner.subject],
            predicate_json=inner.predicate.own_keys(),
            signature=Signature(chain, timestamp),
        )


def _message(payload: bytes) -> bytes:
    """What is signed: DSSE's "pre-authentication encoding"."""
    return b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _key_id(certificate: x509.Certificate) -> str:
    """The key's OpenSSH fingerprint. cosign passes over a signature whose `keyid` is anything else."""
    _, key = certificate.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).split()
    return f"SHA256:{encode(hashlib.sha256(b64decode(key)).digest()).rstrip('=')}"


def _envelope(payload: bytes, key_id: str | None, signature: bytes, token: bytes | None) -> bytes:
    """These exact bytes are part of every format: an envelope spelt in any other way is not authentic."""
    signed = _Signed(keyid=key_id, sig=encode(signature), timestamp=encode(token) if token else None)
    envelope = _Envelope(payload=encode(payload), payloadType=PAYLOAD_TYPE, signatures=(signed,))
    return envelope.model_dump_json(exclude_none=True).encode()
