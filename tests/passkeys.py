"""A made-up passkey in software, which saves the two files that the signing page saves."""

import hashlib
import json
import os
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from releaserecord import clock

ORIGIN = "https://sign.example.com"
PRESENT, VERIFIED = 0b1, 0b100


def base64url(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def sha256(data):
    return hashlib.sha256(data).digest()


def rsa_key():
    return rsa.generate_private_key(65537, 2048)


@dataclass
class Authenticator:
    name: str
    key: object = field(default_factory=lambda: ec.generate_private_key(ec.SECP256R1()))
    origin: str = ORIGIN
    credential_id: bytes = field(default_factory=lambda: os.urandom(16))

    def save(self, path):
        """Writes its `.passkey` file."""
        spki = self.key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        keys = {"type": "releaserecord-passkey", "name": self.name, "origin": self.origin}
        keys |= {"credential_id": base64url(self.credential_id), "public_key": base64url(spki)}
        path.write_text(json.dumps(keys, indent=2))
        return path

    def sign_off(self, record, to, role, decision="approve", comment="", *, claim=None, **spoilt):
        """Signs the record in the folder `record`, and saves the file as `to`. The keywords spoil it."""
        page = (record / "record.html").read_bytes().split(b"<!-- releaserecord-seal ")[0]
        claim = {
            "record": sha256((record / "record.json").read_bytes()).hex(),
            "page": sha256(page).hex(),
            "role": role,
            "decision": decision,
            "comment": comment,
            "signed_at": f"{clock.now():%Y-%m-%dT%H:%M:%SZ}",
        } | (claim or {})
        spelt = json.dumps(claim, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
        challenge = sha256(b"releaserecord sign-off\n" + spelt.encode(errors="backslashreplace"))
        saved = {"type": "releaserecord-passkey-sign-off", "claim": claim} | self.assertion(challenge, **spoilt)
        Path(to).write_text(json.dumps(saved, indent=2))
        return to

    def assertion(self, challenge, flags=PRESENT | VERIFIED, host=None, client=None):
        said = {"type": "webauthn.get", "challenge": base64url(challenge), "origin": self.origin, "crossOrigin": False}
        client_data = json.dumps(said | {"other_keys_can_be_added_here": "as Chromium does"} | (client or {})).encode()
        authenticator_data = sha256((host or urlsplit(self.origin).hostname).encode()) + bytes([flags, 0, 0, 0, 1])
        message = authenticator_data + sha256(client_data)
        if isinstance(self.key, rsa.RSAPrivateKey):
            signature = self.key.sign(message, padding.PKCS1v15(), hashes.SHA256())
        else:
            signature = self.key.sign(message, ec.ECDSA(hashes.SHA256()))
        return {
            "credential_id": base64url(self.credential_id),
            "authenticator_data": base64url(authenticator_data),
            "client_data": base64url(client_data),
            "signature": base64url(signature),
        }
