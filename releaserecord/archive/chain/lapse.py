"""When an issuer's entry stops proving time, and whose expiry is the cause."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from cryptography import x509

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.vouching import proves_time
from releaserecord.signing.signature import Signature, name_of
from releaserecord.signing.trust import Trust

NOTICE = timedelta(days=365)
_SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Lapse:
    """The end of an entry's proof of time."""

    entry: int
    at: datetime
    """The last second at which it holds."""
    cause: str
    """What ends then, such as `the certificate of the CA Acme`."""

    def warning(self) -> str:
        """For when it is near, or when only a head digest that was kept elsewhere makes up for it."""
        return (
            f"Entry {self.entry} proves time by itself only until {self.at:%Y-%m-%d}, the end of {self.cause}. "
            "Run `archive renew` with a key or a timestamp that lasts longer."
        )

    def explanation(self) -> str:
        """For after it has ended."""
        return (
            f"intact, time unproven: the entries are in order, and entry {self.entry} is signed with a key that the "
            f"trust file names. But {self.cause} ended on {self.at:%Y-%m-%d}, and nothing shows that it was signed "
            "before then. Run `archive renew --head DIGEST`, with the newest head digest that was kept elsewhere"
        )


def lapse_by(time: datetime, entry: Entry, trust: Trust) -> Lapse | None:
    """How an issuer's entry has stopped proving time by then. None: it has not."""
    signature = entry.unseal().signature
    if proves_time(signature, trust, time):
        return None
    # Halving asks only the trust file's own rules, whichever certificate, path or `until` decides.
    holds, ended = entry.added_at, time
    while ended - holds > _SECOND:
        middle = holds + _SECOND * max(1, (ended - holds) // _SECOND // 2)
        if proves_time(signature, trust, middle):
            holds = middle
        else:
            ended = middle
    return Lapse(entry.number, holds, _what_ends(holds, signature, trust))


def _what_ends(at: datetime, signature: Signature, trust: Trust) -> str:
    if signature.timestamp and trust.proof_of(signature, at) and not trust.proof_of(signature, at + _SECOND):
        authority, *others = signature.timestamp.chain
        ending = _expiring(at, [authority, *others, *trust.timestamp_authorities])
        if ending in (None, authority):
            return f"the certificate of the timestamp authority {name_of(authority)}"
        return f"the certificate of the timestamp authority's CA {name_of(ending)}"
    ending = _expiring(at, [*signature.chain, *trust.issuers])
    if ending is None:
        return f"the trust file's `until` for {name_of(signature.certificate)}"
    if ending == signature.certificate:
        return f"the certificate of {name_of(ending)}"
    return f"the certificate of the CA {name_of(ending)}"


def _expiring(at: datetime, certificates: list[x509.Certificate]) -> x509.Certificate | None:
    return next((item for item in certificates if item.not_valid_after_utc == at), None)
