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
    """`own`, then its issuer, and so on for as far as `others` holds them."""
    by_subject = {certificate.subject: certificate for certificate in others}
    chain = [own]
    while True:
        issuer = by_subject.get(chain[-1].issuer)
        if issuer is None or issuer in chain:
            return tuple(chain)
        chain.append(issuer)


def bad_key(message: str) -> Refusal:
    """The refusal of a key that cannot sign."""
    return Refusal(Problem("bad-key", message))


def wrong_passphrase(message: str) -> Refusal:
    """The refusal of a key that stayed locked."""
    return Refusal(Problem("wrong-passphrase", message))
