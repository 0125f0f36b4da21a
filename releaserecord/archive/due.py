"""What runs out soon beside a record's own clearance: a role's last signer, and the archive's proof of time."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.links import IntactChain
from releaserecord.archive.chain.vouching import end_of_proof, newest_by_an_issuer
from releaserecord.archive.consulted import Archives
from releaserecord.report.pages.register.register import ProofEnd, Vacancy
from releaserecord.signing.trust import Trust, is_in_date
from releaserecord.verification.ending import SOON

_DAY = timedelta(days=1)


def vacancies(archives: Archives, system: str | None) -> Iterator[Vacancy]:
    """The roles that are needed while nobody can sign for them, now or soon. With `system`, only its own roles."""
    trust, now = archives.trust, archives.now
    moments = [now, *(_start_of(now.date() + _DAY * (ahead + 1)) for ahead in range(SOON.days + 1))]
    for role in (None, *trust.approvers):
        for moment in moments:
            if _is_needed(role, trust, moment.date(), system) and not _has_a_signer(role, trust, moment):
                yield Vacancy(role, None if moment == now else moment.date() - _DAY)
                break


def _is_needed(role: str | None, trust: Trust, day: date, system: str | None) -> bool:
    if role is None:
        return bool(trust.issuers)  # a day before the first entry has no trust file
    scope = trust.scope_of(role)
    return (system is None or scope.covers(system)) and (scope.since or day) <= day <= (scope.until or day)


def _has_a_signer(role: str | None, trust: Trust, moment: datetime) -> bool:
    """A listed CA counts as one, since it can certify somebody."""
    return any(
        is_in_date(certificate, moment) and not trust.has_left((certificate,), role, moment)
        for certificate in trust.listed_for(role)
    )


def proof_end(chain: IntactChain, entries: Sequence[Entry], archives: Archives) -> ProofEnd | None:
    """The end of the newest issuer's word, if it has come or is soon. `entries` are those that the view holds."""
    if chain.end_of_proof:
        return ProofEnd(chain.end_of_proof.at.date(), chain.end_of_proof.cause, has_come=True)
    newest = newest_by_an_issuer(entries)
    if newest is None or any(entry.digest == archives.trust.head for entry in entries[newest.number - 1 :]):
        return None  # what the trust file pins needs no signer's word
    end = end_of_proof(_start_of(archives.now.date() + SOON + _DAY), newest, archives.trust)
    if end is None:
        return None
    has_come = end.at < archives.now
    if has_come and archives.is_earlier:
        return None  # a later entry has made up for it
    return ProofEnd(end.at.date(), end.cause, has_come)


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)
