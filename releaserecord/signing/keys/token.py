"""Keys on a PKCS#11 token, such as a smart card or an HSM. The library is an optional extra."""

import hashlib
import re
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from cryptography import x509

from releaserecord.problems import MachineFailure
from releaserecord.signing.keys.key import Key, Passphrase, bad_key, chain_from, wrong_passphrase
from releaserecord.signing.signature import Chain


@dataclass(frozen=True)
class _Address:
    """What a `pkcs11:` URI names. None matches anything."""

    module: str
    token: str | None
    label: str | None
    key_id: bytes | None


def open_key(uri: str, passphrase: Passphrase) -> Key:
    """The key that the URI names. The passphrase is the token's PIN.

    Raises `Refusal` if the key is not found or the PIN is wrong, and `MachineFailure` without the `pkcs11` extra.
    """
    if find_spec("pkcs11") is None:
        raise MachineFailure("PKCS#11 keys need the `pkcs11` extra: pip install '.[pkcs11]'")
    import pkcs11

    address = _parse(uri)
    try:
        token = pkcs11.lib(address.module).get_token(token_label=address.token)
        pin = passphrase() or ""
        with token.open(user_pin=pin) as session:
            chain = _chain_of(session, _private_key(session, address))
    except (pkcs11.PinIncorrect, pkcs11.PinLenRange, pkcs11.PinLocked, pkcs11.ArgumentsBad):
        raise wrong_passphrase("the token did not accept the PIN") from None
    except (pkcs11.PKCS11Error, RuntimeError):
        raise bad_key("the PKCS#11 module, token or key that the URI names was not found") from None
    return Key(chain, partial(_sign, token, pin, address))


def _parse(uri: str) -> _Address:
    fields = {}
    for part in re.split("[;?&]", uri.removeprefix("pkcs11:")):
        name, _, value = part.partition("=")
        fields[name] = value
    names_a_key = "object" in fields or "id" in fields
    if "pin-value" in fields or "module-path" not in fields or not names_a_key:
        raise bad_key("write the key as `pkcs11:token=LABEL;object=LABEL?module-path=LIBRARY`, with no PIN in it")
    return _Address(
        module=unquote(fields["module-path"]),
        token=unquote(fields.get("token", "")) or None,
        label=unquote(fields.get("object", "")) or None,
        key_id=unquote_to_bytes(fields.get("id", "")) or None,
    )


def _private_key(session: Any, address: _Address) -> Any:
    from pkcs11 import ObjectClass

    return session.get_key(ObjectClass.PRIVATE_KEY, label=address.label, id=address.key_id)


def _chain_of(session: Any, private: Any) -> Chain:
    """A key's certificate is the one with the same id, or with the same label if the key has no id."""
    from pkcs11 import Attribute, ObjectClass

    stored = list(session.get_objects({Attribute.CLASS: ObjectClass.CERTIFICATE}))
    certificates = [x509.load_der_x509_certificate(item[Attribute.VALUE]) for item in stored]
    link = Attribute.ID if private[Attribute.ID] else Attribute.LABEL
    for item, certificate in zip(stored, certificates, strict=True):
        if item[link] == private[link]:
            return chain_from(certificate, certificates)
    raise bad_key("the token holds no certificate with the key's id")


def _sign(token: Any, pin: str, address: _Address, message: bytes) -> bytes:
    from pkcs11 import KeyType, Mechanism, PKCS11Error
    from pkcs11.util.ec import encode_ecdsa_signature

    try:
        with token.open(user_pin=pin) as session:
            private = _private_key(session, address)
            if private.key_type == KeyType.RSA:
                return bytes(private.sign(message, mechanism=Mechanism.SHA256_RSA_PKCS))
            raw = private.sign(hashlib.sha256(message).digest(), mechanism=Mechanism.ECDSA)
    except PKCS11Error as error:
        raise MachineFailure("the PKCS#11 token failed to sign") from error
    return bytes(encode_ecdsa_signature(raw))
