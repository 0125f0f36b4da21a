"""The kinds of key that can sign, and how each signs. The signer's certificate decides, so nothing can downgrade it."""

from dataclasses import dataclass

from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

SUPPORTED = "P-256, P-384, or RSA or RSA-PSS of 2,048 bits or more with SHA-256, SHA-384 or SHA-512"
_HASHES = {"sha256": hashes.SHA256(), "sha384": hashes.SHA384(), "sha512": hashes.SHA512()}
_HASH_OF_CURVE = {"secp256r1": "sha256", "secp384r1": "sha384"}
FEWEST_RSA_BITS = 2048


@dataclass(frozen=True)
class Pss:
    """The settings of RSA-PSS."""

    mask_hash: str
    salt_bytes: int


@dataclass(frozen=True)
class Algorithm:
    """How a key signs: DER-encoded ECDSA, or RSA with PKCS #1 v1.5 unless `pss` is set."""

    hash: str
    """`sha256`, `sha384` or `sha512`."""
    pss: Pss | None = None


def is_supported(certificate: x509.Certificate) -> bool:
    """Whether this certificate's key is one of those that `SUPPORTED` names."""
    try:
        key = certificate.public_key()
    except (UnsupportedAlgorithm, ValueError):
        return False
    if isinstance(key, ec.EllipticCurvePublicKey):
        return key.curve.name in _HASH_OF_CURVE
    if not isinstance(key, rsa.RSAPublicKey) or key.key_size < FEWEST_RSA_BITS:
        return False
    algorithm = algorithm_of(certificate)
    return algorithm.hash in _HASHES and (algorithm.pss is None or algorithm.pss.mask_hash in _HASHES)


def algorithm_of(certificate: x509.Certificate) -> Algorithm:
    """How the holder of a supported certificate signs. One for RSA-PSS may dictate its settings."""
    key = certificate.public_key()
    if isinstance(key, ec.EllipticCurvePublicKey):
        return Algorithm(_HASH_OF_CURVE[key.curve.name])
    stated = asn1.TbsCertificate.load(certificate.tbs_certificate_bytes)["subject_public_key_info"]["algorithm"].native
    if stated["algorithm"] != "rsassa_pss":
        return Algorithm("sha256")
    settings = stated["parameters"]
    if settings is None:
        return Algorithm("sha256", Pss("sha256", hashes.SHA256.digest_size))
    mask_hash = settings["mask_gen_algorithm"]["parameters"]["algorithm"]
    return Algorithm(settings["hash_algorithm"]["algorithm"], Pss(mask_hash, settings["salt_length"]))


def sign(key: PrivateKeyTypes, certificate: x509.Certificate, message: bytes) -> bytes:
    """Signs as the holder of `certificate`, which must be a supported one."""
    algorithm = algorithm_of(certificate)
    if isinstance(key, rsa.RSAPrivateKey):
        return key.sign(message, _padding(algorithm), _HASHES[algorithm.hash])
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    return key.sign(message, ec.ECDSA(_HASHES[algorithm.hash]))


def is_valid(certificate: x509.Certificate, signature: bytes, message: bytes) -> bool:
    """Whether the holder of this certificate made this signature of this message."""
    if not is_supported(certificate):
        return False
    key, algorithm = certificate.public_key(), algorithm_of(certificate)
    try:
        if isinstance(key, rsa.RSAPublicKey):
            key.verify(signature, message, _padding(algorithm), _HASHES[algorithm.hash])
        else:
            assert isinstance(key, ec.EllipticCurvePublicKey)
            key.verify(signature, message, ec.ECDSA(_HASHES[algorithm.hash]))
    except InvalidSignature:
        return False
    return True


def _padding(algorithm: Algorithm) -> padding.AsymmetricPadding:
    if algorithm.pss is None:
        return padding.PKCS1v15()
    return padding.PSS(padding.MGF1(_HASHES[algorithm.pss.mask_hash]), algorithm.pss.salt_bytes)
