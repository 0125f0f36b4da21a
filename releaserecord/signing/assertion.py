"""The sign-off that the signing page saves: a claim, and a WebAuthn assertion whose challenge is its digest.

Everything that needs no trust file is checked here. `trust` decides on the origin and on the passkey.
"""

import hashlib
import json
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from releaserecord.problems import NotAuthentic
from releaserecord.record.base import Sha256, Stored
from releaserecord.record.documents.sign_off import Decision
from releaserecord.signing.passkey import Base64Url, Passkey, SavedFile, base64url, canonical, host_of
from releaserecord.signing.signature import PasskeySignature, parsing
from releaserecord.signing.timestamp import read_token
from releaserecord.text import fold, printable

FIRST_FORMAT = 3
"""From this format on, a PDF's certification holds the digest of its HTML page, and a record takes passkeys."""
WHAT = "a passkey's sign-off"
_BEFORE_THE_CLAIM = b"releaserecord sign-off\n"
_FLAGS = 32
"""Their place in the authenticator data, after the SHA-256 of the host."""
_PRESENT_AND_VERIFIED = 0b101


def _checked_time(time: str) -> str:
    datetime.fromisoformat(time)
    return time


class Claim(Stored):
    """What the passkey signs. A key that is unknown here could change its meaning, so none is allowed."""

    record: Sha256
    page: Sha256
    """The digest of the HTML that was shown: its bytes up to the first seal."""
    role: str
    decision: Decision
    comment: str
    signed_at: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"), AfterValidator(_checked_time)]

    @property
    def challenge(self) -> bytes:
        return hashlib.sha256(_BEFORE_THE_CLAIM + canonical(self.model_dump())).digest()


class _ClientData(BaseModel):
    """What the browser says. It may add other keys."""

    model_config = ConfigDict(defer_build=True)
    type: str
    challenge: str
    origin: str
    cross_origin: bool = Field(False, alias="crossOrigin")
    top_origin: str | None = Field(None, alias="topOrigin")


class Assertion(SavedFile):
    """A `.signoff` file. `collect` adds the last two keys."""

    type: Literal["releaserecord-passkey-sign-off"]
    claim: Claim
    credential_id: Base64Url
    authenticator_data: Base64Url
    client_data: Base64Url
    signature: Base64Url
    passkey: Passkey | None = None
    """The signer's, as the collector's trust file listed it. A reader's trust file must list it too."""
    timestamp: Base64Url | None = None
    """An authority's token for `signature`."""

    @property
    def role(self) -> str:
        """As a trust file spells it."""
        return printable(fold(self.claim.role))

    def checked_origin(self) -> str:
        """Where it says that it was signed. Raises `NotAuthentic` unless it is a verified user's word on its claim.

        The signature is not yet looked at.
        """
        with parsing(WHAT):
            client = _ClientData.model_validate(json.loads(self.client_data))
            host = host_of(client.origin).encode()
            flags = self.authenticator_data[_FLAGS]
        origin = printable(client.origin)
        if client.challenge != base64url(self.claim.challenge):
            raise NotAuthentic(f"{WHAT} was edited: its decision, role, reason, time or record is not what was signed")
        if client.type != "webauthn.get":
            raise NotAuthentic(f"{WHAT} is no assertion: the browser calls it `{printable(client.type)}`")
        if client.cross_origin or client.top_origin:
            raise NotAuthentic(f"{WHAT} was made in a frame inside a page of another origin, not at {origin} itself")
        if self.authenticator_data[:_FLAGS] != hashlib.sha256(host).digest():
            raise NotAuthentic(f"{WHAT} names the origin {origin}, but its passkey signed for another host")
        if flags & _PRESENT_AND_VERIFIED != _PRESENT_AND_VERIFIED:
            raise NotAuthentic(f"{WHAT} is by an unverified user: no fingerprint, face or PIN confirmed it")
        return origin

    def is_signed_with(self, passkey: Passkey) -> bool:
        return passkey.made(self.signature, self.authenticator_data + hashlib.sha256(self.client_data).digest())

    def checked_signature(self) -> PasskeySignature:
        """Raises `NotAuthentic` unless all of it holds, with the passkey that it carries."""
        origin = self.checked_origin()
        if self.passkey is None or not self.is_signed_with(self.passkey):
            raise NotAuthentic(f"{WHAT} has been altered: its signature does not match")
        with parsing(WHAT):
            timestamp = read_token(self.timestamp, self.signature) if self.timestamp else None
        return PasskeySignature(self.passkey, origin, timestamp)
