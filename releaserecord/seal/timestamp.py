"""RFC 3161 timestamps. Asking the authority is the only use that this program makes of the network."""

import hashlib
from collections.abc import Callable

from asn1crypto import cms
from cryptography import x509
from pyhanko.sign.general import extract_certificate_info
from pyhanko.sign.timestamps import HTTPTimeStamper
from pyhanko.sign.validation.generic_cms import validate_sig_integrity

from releaserecord.problems import MachineFailure, NotAuthentic
from releaserecord.seal.signature import Chain, Timestamp, finish

_HASHES = ("sha256", "sha384", "sha512")


def chain_in(signed: cms.SignedData) -> Chain:
    found = extract_certificate_info(signed)
    return tuple(x509.load_der_x509_certificate(item.dump()) for item in (found.signer_cert, *found.other_certs))


def _read(token: cms.ContentInfo, digest: Callable[[str], bytes]) -> Timestamp:
    signed = token["content"]
    signer, content = signed["signer_infos"][0], signed["encap_content_info"]["content"]
    imprint = content.parsed["message_imprint"]
    algorithms = signer["digest_algorithm"]["algorithm"].native, imprint["hash_algorithm"]["algorithm"].native
    if not set(algorithms) <= set(_HASHES) or imprint["hashed_message"].native != digest(algorithms[1]):
        raise NotAuthentic("a timestamp is for something else, or uses a weak hash")
    own = extract_certificate_info(signed).signer_cert
    if not all(validate_sig_integrity(signer, own, "tst_info", hashlib.new(algorithms[0], bytes(content)).digest())):
        raise NotAuthentic("a timestamp's own signature is not valid")
    return Timestamp(content.parsed["gen_time"].native, chain_in(signed))


def read_token(token: bytes, signature: bytes) -> Timestamp:
    """Checks that the token is intact and is about this signature."""
    return _read(cms.ContentInfo.load(token, strict=True), lambda name: hashlib.new(name, signature).digest())


class Authority(HTTPTimeStamper):
    """Checks each token on arrival, so that a wrong one stops the command before anything is written."""

    def __init__(self, url: str, objection: Callable[[Timestamp], str | None]) -> None:
        super().__init__(url, timeout=20)
        self.objection = objection

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        try:
            token = await super().async_timestamp(message_digest, md_algorithm)
            stamp = _read(token, lambda name: message_digest)
        except Exception as error:  # whatever the server sent, or failed to send
            raise MachineFailure("the timestamp authority could not be reached, or its answer was not valid") from error
        if objection := self.objection(stamp):
            raise MachineFailure(f"the timestamp authority {objection}")
        return token

    def stamp(self, signature: bytes) -> bytes:
        return bytes(finish(self.async_timestamp(hashlib.sha256(signature).digest(), "sha256")).dump())
