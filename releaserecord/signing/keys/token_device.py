"""Talks to a PKCS#11 token. Importing this module needs the `pkcs11` extra."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import pkcs11
from cryptography import x509
from pkcs11 import MGF, Attribute, KeyType, Mechanism, ObjectClass, TokenFlag
from pkcs11.util.ec import encode_ecdsa_signature

from releaserecord.problems import MachineFailure
from releaserecord.signing.algorithms import Algorithm
from releaserecord.signing.keys.key import bad_key, wrong_passphrase
from releaserecord.signing.keys.token_uri import Address


class UnsupportedAlgorithm(MachineFailure):
    """The key cannot sign in the way that was asked."""


@dataclass(frozen=True)
class Stored:
    """A certificate on the token."""

    certificate: x509.Certificate
    has_id_of_key: bool


@dataclass(frozen=True)
class Device:
    """One private key on one token. A wrong PIN or a missing key raises `Refusal`, other faults `MachineFailure`."""

    token: Any
    address: Address
    pin: str = field(repr=False)

    def is_rsa(self) -> bool:
        """Whether the private key is an RSA key."""
        with self._private_key() as private:
            return bool(private.key_type == KeyType.RSA)

    def certificates(self) -> list[Stored]:
        """Every X.509 certificate on the token that can be read."""
        stored = []
        with self._private_key() as private:
            for item in list(private.session.get_objects({Attribute.CLASS: ObjectClass.CERTIFICATE})):
                # On a shared token, someone else's damaged certificate must not stop this key.
                with suppress(ValueError, x509.InvalidVersion, pkcs11.AttributeTypeInvalid):
                    certificate = x509.load_der_x509_certificate(item[Attribute.VALUE])
                    stored.append(Stored(certificate, item[Attribute.ID] == private[Attribute.ID]))
        return stored

    def sign(self, algorithm: Algorithm, message: bytes) -> bytes:
        """Signs as `algorithms.sign` does."""
        with self._private_key() as private:
            pin = self.pin if _always_authenticates(private) else None
            if private.key_type == KeyType.RSA:
                return _sign_with_rsa(private, algorithm, message, pin)
            digest = hashlib.new(algorithm.hash, message).digest()
            return encode_ecdsa_signature(private.sign(digest, mechanism=Mechanism.ECDSA, pin=pin))

    @contextmanager
    def _private_key(self) -> Iterator[Any]:
        try:
            with self._log_in() as session:
                yield _find_key(session, self.address)
        except (pkcs11.MechanismInvalid, pkcs11.MechanismParamInvalid, pkcs11.DataLenRange) as error:
            raise UnsupportedAlgorithm("the PKCS#11 token cannot sign as the certificate requires") from error
        except pkcs11.PKCS11Error as error:
            raise MachineFailure(f"the PKCS#11 token failed to sign ({type(error).__name__})") from error

    def _log_in(self) -> Any:
        try:
            return self.token.open(user_pin=self.pin)
        except (pkcs11.PinIncorrect, pkcs11.PinLenRange, pkcs11.PinLocked, pkcs11.ArgumentsBad):
            raise wrong_passphrase("the token did not accept the PIN") from None


def find_token(address: Address) -> Any:
    """Raises `Refusal` unless exactly one token matches, since trying a PIN on the wrong one can lock it."""
    try:
        library = pkcs11.lib(address.module)
        tokens = list(library.get_tokens(token_flags=TokenFlag.TOKEN_INITIALIZED))
    except (pkcs11.PKCS11Error, RuntimeError):
        raise bad_key("the PKCS#11 module that `module-path` names was not found, or did not start") from None
    matching = [token for token in tokens if address.token.items() <= _describe(library, token).items()]
    if not matching:
        raise bad_key(f"the token that the URI names was not found; the module has {_names_of(tokens)}")
    if len(matching) > 1:
        raise bad_key(f"several tokens match the URI: add `token` or `serial` to choose from {_names_of(matching)}")
    return matching[0]


def _find_key(session: Any, address: Address) -> Any:
    """The library's `get_key` leaves its search open when several keys match, and prints a traceback later."""
    wanted = {Attribute.CLASS: ObjectClass.PRIVATE_KEY, Attribute.LABEL: address.label, Attribute.ID: address.key_id}
    keys = list(session.get_objects({name: value for name, value in wanted.items() if value is not None}))
    if not keys:
        raise bad_key("the private key that the URI names was not found on the token")
    if len(keys) > 1:
        raise bad_key("several private keys match the URI: give both `object` and `id`")
    return keys[0]


def _describe(library: Any, token: Any) -> dict[str, str]:
    return {
        "token": token.label,
        "serial": _serial_of(token),
        "manufacturer": token.manufacturer_id,
        "model": token.model,
        "slot-id": str(token.slot.slot_id),
        "slot-description": token.slot.slot_description,
        "slot-manufacturer": token.slot.manufacturer_id,
        "library-description": library.library_description,
        "library-manufacturer": library.manufacturer_id,
        "library-version": "{}.{}".format(*library.library_version),
    }


def _serial_of(token: Any) -> str:
    return str(token.serial.decode(errors="replace").rstrip("\0"))


def _names_of(tokens: list[Any]) -> str:
    return ", ".join(f"`token={token.label};serial={_serial_of(token)}`" for token in tokens) or "no token"


def _always_authenticates(private: Any) -> bool:
    try:
        return bool(private[Attribute.ALWAYS_AUTHENTICATE])
    except pkcs11.AttributeTypeInvalid:  # a token that is older than the attribute
        return False


def _sign_with_rsa(private: Any, algorithm: Algorithm, message: bytes, pin: str | None) -> bytes:
    hash_name = algorithm.hash.upper()
    if algorithm.pss is None:
        return bytes(private.sign(message, mechanism=Mechanism[f"{hash_name}_RSA_PKCS"], pin=pin))
    settings = (Mechanism[hash_name], MGF[algorithm.pss.mask_hash.upper()], algorithm.pss.salt_bytes)
    mechanism = Mechanism[f"{hash_name}_RSA_PKCS_PSS"]
    return bytes(private.sign(message, mechanism=mechanism, mechanism_param=settings, pin=pin))
