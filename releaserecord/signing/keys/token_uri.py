"""Reads a `pkcs11:` URI (RFC 7512). No refusal quotes a value, since a mistyped one may be a PIN."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote, unquote_to_bytes

from releaserecord.signing.keys.key import bad_key

_EXAMPLE = "`pkcs11:token=LABEL;object=LABEL?module-path=LIBRARY`"
_TOKEN_ATTRIBUTES = (
    "token",
    "serial",
    "manufacturer",
    "model",
    "slot-id",
    "slot-description",
    "slot-manufacturer",
    "library-description",
    "library-manufacturer",
    "library-version",
)
# The RFC puts `module-path` in the query, but it means the same in the path, where people also write it.
_PATH_ATTRIBUTES = (*_TOKEN_ATTRIBUTES, "object", "id", "type", "module-path")


@dataclass(frozen=True)
class Address:
    """What a `pkcs11:` URI names. None matches anything."""

    module: str
    token: dict[str, str]
    """What the token must have, under the names that the URI uses."""
    label: str | None
    key_id: bytes | None


def parse(uri: str) -> Address:
    """Raises `Refusal` for a PIN, for an attribute that is unknown or repeated, and for a URI that names no key."""
    if re.search("[:;?&]pin-(value|source)=", uri):
        raise bad_key(f"write the key as {_EXAMPLE}, with no PIN in it, and give the PIN as the passphrase")
    attributes = _attributes_of(uri)
    if "module-path" not in attributes or attributes.keys().isdisjoint({"object", "id"}):
        raise bad_key(f"the URI needs `module-path`, and `object` or `id`: write the key as {_EXAMPLE}")
    if attributes.get("type", "private") != "private":
        raise bad_key("only a private key can sign: write `type=private` in the URI, or leave `type` out")
    return Address(
        module=unquote(attributes["module-path"]),
        token=_token_in(attributes),
        label=unquote(attributes.get("object", "")) or None,
        key_id=unquote_to_bytes(attributes.get("id", "")) or None,
    )


def _attributes_of(uri: str) -> dict[str, str]:
    path, _, query = uri.removeprefix("pkcs11:").partition("?")
    attributes: dict[str, str] = {}
    for part in filter(None, path.split(";")):
        _add(attributes, part, _PATH_ATTRIBUTES)
    for part in filter(None, query.split("&")):
        _add(attributes, part, ["module-path"])
    return attributes


def _add(attributes: dict[str, str], part: str, known: Collection[str]) -> None:
    name, equals, value = part.partition("=")
    if not equals:
        raise bad_key("a part of the URI is not NAME=VALUE: write `;` in a value as `%3B`, and `?` as `%3F`")
    if name not in known:
        raise bad_key(f"the URI's attribute `{name}` is not understood: that part of a URI takes {', '.join(known)}")
    if name in attributes:
        raise bad_key(f"the URI gives `{name}` twice: remove one")
    attributes[name] = value


def _token_in(attributes: dict[str, str]) -> dict[str, str]:
    token = {name: unquote(value) for name, value in attributes.items() if name in _TOKEN_ATTRIBUTES}
    if token.get("library-version", "").isdecimal():
        token["library-version"] += ".0"  # as the RFC reads a version with no minor number
    return token
