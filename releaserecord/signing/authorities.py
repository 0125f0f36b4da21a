"""Whether a chain leads to a certificate authority (CA), by the rules of RFC 5280. Nothing is fetched."""

from dataclasses import replace
from datetime import datetime

from asn1crypto import x509 as asn1
from cryptography import x509
from pyhanko_certvalidator import CertificateValidator, PKIXValidationParams, ValidationContext
from pyhanko_certvalidator.authority import CertTrustAnchor, derive_quals_from_cert
from pyhanko_certvalidator.validate import SUPPORTED_EXTENSIONS

from releaserecord.signing.event_loop import run_in_thread
from releaserecord.signing.signature import Chain, der

_MOST_INTERMEDIATES = 8  # the paths to try grow as the factorial of their number


def leads_to(authority: x509.Certificate, chain: Chain, at: datetime) -> bool:
    """Whether the chain's first certificate was issued under this CA, within the limits of every CA on the way."""
    root = asn1.Certificate.load(der(authority))
    own, *others = [asn1.Certificate.load(der(certificate)) for certificate in chain]
    try:
        if root.critical_extensions - SUPPORTED_EXTENSIONS:
            return False
        context = ValidationContext(trust_roots=[_anchor(root)], moment=at, allow_fetching=False)
        validator = CertificateValidator(own, others[:_MOST_INTERMEDIATES], context, PKIXValidationParams())
        run_in_thread(validator.async_validate_path())
    except Exception:  # beside its own errors, the library lets through whatever an odd certificate makes it meet
        return False
    return True


def _anchor(root: asn1.Certificate) -> CertTrustAnchor:
    """The library ignores a root's own dates, path length and name constraints unless it is given them.

    It would then also demand the root's policies of everyone below, which openssl does not.
    """
    limits = derive_quals_from_cert(root)
    limits = replace(limits, max_aa_path_length=limits.max_path_length)  # the library fails if only one is set
    if limits.standard_parameters is not None:
        names_only = PKIXValidationParams(
            initial_permitted_subtrees=limits.standard_parameters.initial_permitted_subtrees,
            initial_excluded_subtrees=limits.standard_parameters.initial_excluded_subtrees,
        )
        limits = replace(limits, standard_parameters=names_only)
    return CertTrustAnchor(root, limits)
