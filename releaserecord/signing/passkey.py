"""A passkey's public half, as the signing page saves it for a trust file to list."""

import json
import re
from base64 import b64decode, urlsafe_b64encode
from codecs import BOM_UTF8
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import load_der_public_key
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, PlainSerializer

from releaserecord.record.base import Stored
from releaserecord.signing.algorithms import FEWEST_RSA_BITS
from releaserecord.signing.people import names_nobody
from releaserecord.text import printable

PublicKey = ec.EllipticCurvePublicKey | rsa.RSAPublicKey
_TYPE = re.compile(rb'"type"\s*:\s*"releaserecord-passkey')


def base64url(data: bytes) -> str:
    """As WebAuthn spells bytes: with no padding."""
    return urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(value: object) -> object:
    if isinstance(value, str):
        return b64decode(value + "=" * (-len(value) % 4), altchars="-_", validate=True)
    return value


Base64Url = Annotated[bytes, BeforeValidator(_decoded), PlainSerializer(base64url)]


def canonical(value: dict[str, Any]) -> bytes:
    """RFC 8785 for an object of strings. Half of a surrogate pair, which that forbids, is escaped as browsers do."""
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def is_from_the_signing_page(data: bytes) -> bool:
    """Whether these bytes look like a `.passkey` file or a saved sign-off, whole or damaged."""
    return data.removeprefix(BOM_UTF8).lstrip().startswith(b"{") and _TYPE.search(data) is not None


def is_a_passkey_file(data: bytes) -> bool:
    """Whether they look like the first of those."""
    return is_from_the_signing_page(data) and b'"releaserecord-passkey-sign-off"' not in data


def host_of(origin: str) -> str:
    """What a passkey belongs to: WebAuthn's relying party. Raises `ValueError` for some text that is no origin."""
    return urlsplit(origin).hostname or ""


class SavedFile(Stored):
    """A file that the signing page saves."""

    model_config = ConfigDict(extra="ignore")

    @classmethod
    def read(cls, data: bytes) -> Self:
        """Raises `ValueError`. Pydantic's own parser would refuse half of a surrogate pair."""
        return cls.model_validate(json.loads(data))

    @property
    def data(self) -> bytes:
        """Its one spelling."""
        return canonical(self.model_dump(exclude_none=True))


def _checked_name(name: str) -> str:
    if names_nobody(name):
        raise ValueError("must name a person")
    return printable(name).strip()


def _checked_origin(origin: str) -> str:
    if not host_of(origin):
        raise ValueError("must be the signing page's address")
    return origin


def _load(spki: bytes) -> PublicKey:
    try:
        key = load_der_public_key(spki)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1):
        return key
    if isinstance(key, rsa.RSAPublicKey) and key.key_size >= FEWEST_RSA_BITS:
        return key
    raise ValueError("must be a key for ES256, or one of 2,048 bits or more for RS256")


def _checked_key(spki: bytes) -> bytes:
    _load(spki)
    return spki


class Passkey(SavedFile):
    """A `.passkey` file. Whoever lists it in a trust file vouches for its name."""

    type: Literal["releaserecord-passkey"]
    name: Annotated[str, AfterValidator(_checked_name)]
    origin: Annotated[str, AfterValidator(_checked_origin)]
    """Of the signing page on which it was made."""
    credential_id: Base64Url
    spki: Annotated[Base64Url, AfterValidator(_checked_key)] = Field(alias="public_key")

    def public_key(self) -> PublicKey:
        """As a certificate gives its own."""
        return _load(self.spki)

    def made(self, signature: bytes, message: bytes) -> bool:
        """Whether this passkey made this signature of this message."""
        key = self.public_key()
        try:
            if isinstance(key, rsa.RSAPublicKey):
                key.verify(signature, message, padding.PKCS1v15(), hashes.SHA256())
            else:
                key.verify(signature, message, ec.ECDSA(hashes.SHA256()))
        except InvalidSignature:
            return False
        return True
