"""in-toto statements in DSSE envelopes."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import rfc8785
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa

from releaserecord.problems import NotAuthentic
from releaserecord.seal.keys import Key
from releaserecord.seal.signature import Signature, der, parsing
from releaserecord.seal.timestamp import Authority, read_token

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"


@dataclass(frozen=True)
class Signer:
    """Who signs in this command, with the clock read once."""

    key: Key
    now: datetime
    authority: Authority | None = None


@dataclass(frozen=True)
class Statement:
    envelope: bytes
    subjects: list[tuple[str, str]]
    predicate: dict[str, Any]
    signature: Signature


def predicate_type(kind: str) -> str:
    return f"urn:releaserecord:{kind}:1"


def encode(data: bytes) -> str:
    return b64encode(data).decode()


def _to_sign(payload: bytes) -> bytes:
    return b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _envelope(payload: bytes, signature: bytes, token: bytes | None) -> bytes:
    signed = {"sig": encode(signature)} | ({"timestamp": encode(token)} if token else {})
    document = {"payload": encode(payload), "payloadType": PAYLOAD_TYPE, "signatures": [signed]}
    return json.dumps(document, separators=(",", ":")).encode()


def sign(signer: Signer, kind: str, subjects: Iterable[tuple[str, str]], predicate: dict[str, Any]) -> bytes:
    """`subjects` are (name, SHA-256) pairs. The signer's certificates travel inside the signed predicate."""
    statement: dict[str, Any] = {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": digest}} for name, digest in subjects],
        "predicateType": predicate_type(kind),
        "predicate": predicate | {"certificates": [encode(der(item)) for item in signer.key.chain]},
    }
    payload = rfc8785.dumps(statement)
    signature = signer.key.sign(_to_sign(payload))
    return _envelope(payload, signature, signer.authority.stamp(signature) if signer.authority else None)


def unseal(envelope: bytes, kind: str, what: str) -> Statement:
    """Checks the signature, and that the envelope holds nothing else. Says nothing on whether to trust the signer."""
    with parsing(what):
        document = json.loads(envelope)
        (signed,) = document["signatures"]
        payload, signature = b64decode(document["payload"]), b64decode(signed["sig"])
        token = b64decode(signed["timestamp"]) if "timestamp" in signed else None
        statement = json.loads(payload)
        predicate = dict(statement["predicate"])
        chain = tuple(x509.load_der_x509_certificate(b64decode(item)) for item in predicate.pop("certificates"))
        if envelope != _envelope(payload, signature, token) or not _holds(chain[0], signature, _to_sign(payload)):
            raise NotAuthentic(f"{what} has been altered: its signature does not match")
        if (statement["_type"], statement["predicateType"]) != (STATEMENT_TYPE, predicate_type(kind)):
            raise NotAuthentic(f"{what} is a statement of another kind")
        subjects = [(subject["name"], subject["digest"]["sha256"]) for subject in statement["subject"]]
        return Statement(
            envelope, subjects, predicate, Signature(chain, read_token(token, signature) if token else None)
        )


def _holds(certificate: x509.Certificate, signature: bytes, message: bytes) -> bool:
    public = certificate.public_key()
    try:
        if isinstance(public, rsa.RSAPublicKey):
            public.verify(signature, message, padding.PKCS1v15(), hashes.SHA256())
        elif isinstance(public, ec.EllipticCurvePublicKey):
            public.verify(signature, message, ec.ECDSA(hashes.SHA256()))
        else:
            return False
    except InvalidSignature:
        return False
    return True
