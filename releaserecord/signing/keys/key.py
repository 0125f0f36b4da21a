"""A key that is ready to sign, wherever it is kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cryptography import x509

from releaserecord.problems import Problem, Refusal
from releaserecord.signing.signature import Chain

Passphrase = Callable[[], str | None]
"""Called only if the key turns out to need one."""


@dataclass(frozen=True)
class Key:
    """A signer's certificates, and the way to sign as them."""

    chain: Chain
    sign: Callable[[bytes], bytes]
    """Signs a message as `algorithms.sign` does."""

    @property
    def certificate(self) -> x509.Certificate:
        """The signer's own."""
        return self.chain[0]


def chain_from(own: x509.Certificate, others: Iterable[x509.Certificate]) -> Chain:
    """`own`, then its issuer, and so on as far as `others` holds them. Of several with one name, it takes the last."""
    by_subject = {certificate.subject: certificate for certificate in others}
    chain = [own]
    while True:
        issuer = by_subject.get(chain[-1].issuer)
        if issuer is None or issuer in chain or chain[-1].issuer == chain[-1].subject:
            return tuple(chain)
        chain.append(issuer)


def latest_last(certificates: Iterable[x509.Certificate]) -> list[x509.Certificate]:
    """In order of expiry, so that `chain_from` takes a CA's renewed certificate."""
    return sorted(certificates, key=lambda certificate: certificate.not_valid_after_utc)


def bad_key(message: str) -> Refusal:
    """The refusal of a key that cannot sign."""
    return Refusal(Problem("bad-key", message))


def wrong_passphrase(message: str) -> Refusal:
    """The refusal of a key that stayed locked."""
    return Refusal(Problem("wrong-passphrase", message))
