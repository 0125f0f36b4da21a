"""Checks the CMS signature that a PDF program writes."""

import hashlib
from datetime import datetime
from typing import Any

from asn1crypto import cms
from pyhanko.pdf_utils import generic
from pyhanko.sign.general import extract_certificate_info, extract_signer_info
from pyhanko.sign.validation.generic_cms import extract_self_reported_ts, validate_sig_integrity

from releaserecord.problems import NotAuthentic
from releaserecord.signing.algorithms import SUPPORTED, is_supported
from releaserecord.signing.signature import Signature, Timestamp
from releaserecord.signing.timestamp import chain_in, read_token

_FORMATS = ("/adbe.pkcs7.detached", "/ETSI.CAdES.detached")
_STRONG_HASHES = ("sha256", "sha384", "sha512")


def check_signature(dictionary: Any, signed_data: cms.SignedData, covered: bytes) -> Signature:
    """Raises `NotAuthentic` unless this is a valid signature of `covered`, with a sound hash."""
    if dictionary.get("/SubFilter") not in _FORMATS or signed_data["encap_content_info"]["content"].native is not None:
        raise NotAuthentic("the signature is of an unsupported kind: set your PDF program to PKCS#7 detached or CAdES")
    signer = extract_signer_info(signed_data)
    if not _hashes_used(signer) <= set(_STRONG_HASHES):
        raise NotAuthentic("the signature uses a weak or unsupported hash: set your PDF program to SHA-256")
    digest = hashlib.new(signer["digest_algorithm"]["algorithm"].native, covered).digest()
    intact, valid = validate_sig_integrity(signer, extract_certificate_info(signed_data).signer_cert, "data", digest)
    if not (intact and valid):
        raise NotAuthentic("the PDF has been altered: a signature does not match. Sign it again, and send it unchanged")
    chain = chain_in(signed_data)
    if not is_supported(chain[0]):
        raise NotAuthentic(f"the signer's key is weak or unsupported: ask for a certificate for {SUPPORTED}")
    return Signature(chain, _timestamp(signer))


def claimed_time(dictionary: Any, signed_data: cms.SignedData) -> datetime | None:
    """When the signer's own clock said that they signed."""
    if "/M" in dictionary:
        return generic.parse_pdf_date(dictionary["/M"], strict=False)
    return extract_self_reported_ts(extract_signer_info(signed_data))


def is_document_timestamp(signed_data: cms.SignedData) -> bool:
    """Some programs add one after signing. It is nobody's decision."""
    return bool(signed_data["encap_content_info"]["content_type"].native == "tst_info")


def _hashes_used(signer: cms.SignerInfo) -> set[str]:
    """One hashes the document. The signature's algorithm may name another."""
    hashes = {signer["digest_algorithm"]["algorithm"].native}
    mechanism = signer["signature_algorithm"]
    if mechanism["algorithm"].native not in ("rsassa_pkcs1v15", "ecdsa"):
        hashes.add(mechanism.hash_algo)
    return hashes


def _timestamp(signer: cms.SignerInfo) -> Timestamp | None:
    for attribute in signer["unsigned_attrs"]:
        if attribute["type"].native == "signature_time_stamp_token":
            return read_token(attribute["values"][0].dump(), signer["signature"].native)
    return None
