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
from releaserecord.signing.signature import Signature
from releaserecord.signing.timestamp import chain_in, timestamp_on, uses_strong_hashes

_FORMATS = ("/adbe.pkcs7.detached", "/ETSI.CAdES.detached")
_ALTERED = "the PDF has been altered: a signature does not match. Sign it again, and send it unchanged"
_ALTERED_OR_FAULTY = (
    "a signature does not match: the PDF has been altered, or its program wrote a corrupt signature, as pdfsig 22.12 "
    "often does with an elliptic-curve key such as this one. Sign a fresh copy, in pdfsig with an RSA key or else in "
    "another program, and send it unchanged"
)


def check_signature(dictionary: Any, signed_data: cms.SignedData, covered: bytes) -> Signature:
    """Raises `NotAuthentic` unless this is a valid signature of `covered`, with a sound hash."""
    if dictionary.get("/SubFilter") not in _FORMATS or signed_data["encap_content_info"]["content"].native is not None:
        raise NotAuthentic("the signature is of an unsupported kind: set your PDF program to PKCS#7 detached or CAdES")
    signer = extract_signer_info(signed_data)
    if not uses_strong_hashes(signer):
        raise NotAuthentic("the signature uses a weak or unsupported hash: set your PDF program to SHA-256")
    digest = hashlib.new(signer["digest_algorithm"]["algorithm"].native, covered).digest()
    certificate = extract_certificate_info(signed_data).signer_cert
    intact, valid = validate_sig_integrity(signer, certificate, "data", digest)
    if not (intact and valid):
        raise NotAuthentic(_ALTERED_OR_FAULTY if certificate.public_key.algorithm == "ec" else _ALTERED)
    chain = chain_in(signed_data)
    if not is_supported(chain[0]):
        raise NotAuthentic(f"the signer's key is weak or unsupported: ask for a certificate for {SUPPORTED}")
    return Signature(chain, timestamp_on(signer))


def claimed_time(dictionary: Any, signed_data: cms.SignedData) -> datetime | None:
    """When the signer's own clock said that they signed."""
    if "/M" in dictionary:
        return generic.parse_pdf_date(dictionary["/M"], strict=False)
    return extract_self_reported_ts(extract_signer_info(signed_data))


def is_document_timestamp(signed_data: cms.SignedData) -> bool:
    """Some programs add one after signing. It is nobody's decision."""
    return bool(signed_data["encap_content_info"]["content_type"].native == "tst_info")
