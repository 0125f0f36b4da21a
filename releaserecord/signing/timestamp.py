"""RFC 3161 timestamps. Asking the authority is the only use that this program makes of the network."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from asn1crypto import cms, core, tsp
from cryptography import x509
from pyhanko.sign.general import extract_certificate_info
from pyhanko.sign.timestamps import TimeStamper
from pyhanko.sign.validation.generic_cms import validate_sig_integrity

from releaserecord.problems import MachineFailure, NotAuthentic
from releaserecord.signing import timestamp_http
from releaserecord.signing.signature import Chain, Timestamp

_STRONG_HASHES = ("sha256", "sha384", "sha512")
_LONGEST_REASON = 300


class _Reply(core.Sequence):  # type: ignore[misc]
    """RFC 3161's TimeStampResp. asn1crypto's own demands a token, which a refusal does not have."""

    _fields = [("status", tsp.PKIStatusInfo), ("token", cms.ContentInfo, {"optional": True})]


class Authority(TimeStamper):
    """Checks each token on arrival, so that a wrong one stops the command before anything is written."""

    def __init__(self, url: str, objection: Callable[[Timestamp], str | None]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.url = url
        self.objection = objection

    def stamp(self, signature: bytes) -> bytes:
        """A token for this signature. Raises `MachineFailure`."""
        return bytes(self._ask(hashlib.sha256(signature).digest(), "sha256").dump())

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        """A token for this digest, as pyHanko asks for one. Raises `MachineFailure`."""
        return self._ask(message_digest, md_algorithm)

    def _ask(self, digest: bytes, hash_name: str) -> cms.ContentInfo:
        _, query = self.request_cms(digest, hash_name)  # type: ignore[no-untyped-call]
        body = timestamp_http.post(self.url, query.dump())
        try:
            token = _granted_token(body)
            stamp = _check(token, digest)
            _check_answers(token, query)
        except MachineFailure:
            raise
        except NotAuthentic as error:
            raise MachineFailure(f"the timestamp authority gave a wrong answer: {error}") from error
        except Exception as error:  # the parsers raise many kinds
            raise MachineFailure("the timestamp authority's answer is not a valid RFC 3161 reply") from error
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


def timestamp_on(signer: cms.SignerInfo) -> Timestamp | None:
    """The one that came with a PDF's signature. Raises `NotAuthentic` as `read_token` does."""
    for attribute in signer["unsigned_attrs"]:
        if attribute["type"].native == "signature_time_stamp_token":
            return read_token(attribute["values"][0].dump(), signer["signature"].native)
    return None


def uses_strong_hashes(signer: cms.SignerInfo) -> bool:
    """One hash is of what was signed. The signature's algorithm may name another."""
    hashes = [signer["digest_algorithm"]["algorithm"].native]
    with suppress(ValueError):  # it names none
        hashes.append(signer["signature_algorithm"].hash_algo)
    return all(name in _STRONG_HASHES for name in hashes)


def _granted_token(body: bytes) -> cms.ContentInfo:
    reply = _Reply.load(body)
    status = reply["status"].native
    if status["status"] in ("granted", "granted_with_mods"):
        return reply["token"]
    reasons = [status["status"], *(status["status_string"] or ()), *sorted(map(str, status["fail_info"] or ()))]
    reason = "; ".join(reasons)[:_LONGEST_REASON]
    # `repr` keeps the server's control characters from the terminal.
    raise MachineFailure(f"the timestamp authority refused the request: {reason!r}")


def _check_answers(token: cms.ContentInfo, query: tsp.TimeStampReq) -> None:
    content = token["content"]["encap_content_info"]["content"].parsed
    if content["nonce"].native != query["nonce"].native:
        raise NotAuthentic("the timestamp does not repeat the request's nonce")
    if _hash_of_imprint(token) != query["message_imprint"]["hash_algorithm"]["algorithm"].native:
        raise NotAuthentic("the timestamp names another hash than the request did")


def _hash_of_imprint(token: cms.ContentInfo) -> str:
    imprint = token["content"]["encap_content_info"]["content"].parsed["message_imprint"]
    return str(imprint["hash_algorithm"]["algorithm"].native)


def _check(token: cms.ContentInfo, expected_digest: bytes) -> Timestamp:
    signed = token["content"]
    signer = signed["signer_infos"][0]
    content = signed["encap_content_info"]["content"]
    hash_of_content = signer["digest_algorithm"]["algorithm"].native

    if content.parsed["message_imprint"]["hashed_message"].native != expected_digest:
        raise NotAuthentic("a timestamp is for something else")

    certificate = extract_certificate_info(signed).signer_cert
    digest = hashlib.new(hash_of_content, bytes(content)).digest()
    intact, valid = validate_sig_integrity(signer, certificate, "tst_info", digest)
    if not (intact and valid):
        raise NotAuthentic("a timestamp's own signature is not valid")
    is_strong = uses_strong_hashes(signer) and _hash_of_imprint(token) in _STRONG_HASHES
    return Timestamp(content.parsed["gen_time"].native, chain_in(signed), is_weak=not is_strong)
