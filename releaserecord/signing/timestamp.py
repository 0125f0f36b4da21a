"""RFC 3161 timestamps. Asking the authority is the only use that this program makes of the network."""

import hashlib
from collections.abc import Callable

from asn1crypto import cms
from cryptography import x509
from pyhanko.sign.general import extract_certificate_info
from pyhanko.sign.timestamps import HTTPTimeStamper
from pyhanko.sign.validation.generic_cms import validate_sig_integrity

from releaserecord.problems import MachineFailure, NotAuthentic
from releaserecord.signing.event_loop import run_in_thread
from releaserecord.signing.signature import Chain, Timestamp

_STRONG_HASHES = ("sha256", "sha384", "sha512")
_TIMEOUT_SECONDS = 20


class Authority(HTTPTimeStamper):
    """Checks each token on arrival, so that a wrong one stops the command before anything is written."""

    def __init__(self, url: str, objection: Callable[[Timestamp], str | None]) -> None:
        super().__init__(url, timeout=_TIMEOUT_SECONDS)
        self.objection = objection

    def stamp(self, signature: bytes) -> bytes:
        """A token for this signature. Raises `MachineFailure`."""
        token = run_in_thread(self.async_timestamp(hashlib.sha256(signature).digest(), "sha256"))
        return bytes(token.dump())

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        """A token for this digest, as pyHanko asks for one. Raises `MachineFailure`."""
        try:
            token = await super().async_timestamp(message_digest, md_algorithm)
            stamp = _check(token, message_digest)
        except Exception as error:  # whatever the server sent, or failed to send
            raise MachineFailure("the timestamp authority could not be reached, or its answer was not valid") from error
        objection = self.objection(stamp)
        if objection:
            raise MachineFailure(f"the timestamp authority {objection}")
        return token


def read_token(data: bytes, signature: bytes) -> Timestamp:
    """Raises `NotAuthentic` unless the token is intact and is about this signature."""
    token = cms.ContentInfo.load(data, strict=True)
    return _check(token, hashlib.new(_hash_of_imprint(token), signature).digest())


def chain_in(signed: cms.SignedData) -> Chain:
    """The certificates that a token or a PDF signature carries, the signer's first."""
    found = extract_certificate_info(signed)
    return tuple(x509.load_der_x509_certificate(item.dump()) for item in (found.signer_cert, *found.other_certs))


def _hash_of_imprint(token: cms.ContentInfo) -> str:
    imprint = token["content"]["encap_content_info"]["content"].parsed["message_imprint"]
    return str(imprint["hash_algorithm"]["algorithm"].native)


def _check(token: cms.ContentInfo, expected_digest: bytes) -> Timestamp:
    signed = token["content"]
    signer = signed["signer_infos"][0]
    content = signed["encap_content_info"]["content"]
    hash_of_content = signer["digest_algorithm"]["algorithm"].native

    is_strong = hash_of_content in _STRONG_HASHES and _hash_of_imprint(token) in _STRONG_HASHES
    if not is_strong or content.parsed["message_imprint"]["hashed_message"].native != expected_digest:
        raise NotAuthentic("a timestamp is for something else, or uses a weak hash")

    certificate = extract_certificate_info(signed).signer_cert
    digest = hashlib.new(hash_of_content, bytes(content)).digest()
    intact, valid = validate_sig_integrity(signer, certificate, "tst_info", digest)
    if not (intact and valid):
        raise NotAuthentic("a timestamp's own signature is not valid")
    return Timestamp(content.parsed["gen_time"].native, chain_in(signed))
