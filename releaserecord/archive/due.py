"""What needs a look, now or within 30 days: a clearance, a role, a system's rules, the archive's proof of time."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from difflib import get_close_matches

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.links import IntactChain
from releaserecord.archive.chain.vouching import end_of_proof, newest_by_an_issuer
from releaserecord.archive.consulted import Archives
from releaserecord.archive.index import Index
from releaserecord.days import DAY, midnights_after
from releaserecord.report.pages.register.register import Ending, ProofEnd, Vacancy
from releaserecord.signing.trust import Trust
from releaserecord.text import fold
from releaserecord.verification.clearance import Facts, obstacles_to
from releaserecord.verification.ending import SOON, next_end


def endings(facts: Facts, now: datetime) -> list[Ending]:
    """The end that `verify` warns of, and each later one that would remain if that were dealt with."""
    if next_end(facts, now) is None:
        return []
    found: dict[object, Ending] = {}
    for midnight in _midnights(now):
        for obstacle in obstacles_to(facts, midnight):
            cause = obstacle.obstacle or (obstacle.status, *obstacle.roles, *obstacle.missing_roles)
            found.setdefault(cause, Ending(midnight.date() - DAY, obstacle))
    return list(found.values())


def roles_to_start(archives: Archives, system: str | None) -> dict[str, date]:
    """Each role whose `since` is soon, with that day. It bears on what is released next, even if it spares all else."""
    days = [midnight.date() for midnight in _midnights(archives.now)]
    scopes = {role: archives.trust.scope_of(role) for role in archives.trust.approvers}
    return {
        role: scope.since
        for role, scope in scopes.items()
        if scope.since and scope.since in days and (system is None or scope.covers(system))
    }


def misspelt_systems(archives: Archives, index: Index) -> dict[str, str]:
    """Each name in the trust file that no archived system has, with the archived name that it is like."""
    trust = archives.trust
    named = {*trust.systems, *(fold(name) for scope in trust.scopes.values() for name in scope.systems or ())}
    alike = {name: get_close_matches(name, index.systems, n=1, cutoff=0.8) for name in named - index.systems.keys()}
    return {name: index.systems[found[0]].name for name, found in sorted(alike.items()) if found}


def vacancies(archives: Archives, system: str | None) -> Iterator[Vacancy]:
    """The roles that are needed while nobody can sign for them, now or soon. With `system`, only its own roles."""
    trust, now = archives.trust, archives.now
    for role in (None, *trust.approvers):
        needed = [moment for moment in (now, *_midnights(now)) if _is_needed(role, trust, moment.date(), system)]
        vacant = next((moment for moment in needed if not _has_a_signer(role, trust, moment)), None)
        if vacant and vacant > now:
            yield Vacancy(role, vacant.date() - DAY)
        elif vacant and not archives.is_earlier:  # today's trust file need not list the signers of an earlier day
            yield Vacancy(role, None)


def _is_needed(role: str | None, trust: Trust, day: date, system: str | None) -> bool:
    if role is None:
        return True
    scope = trust.scope_of(role)
    return (system is None or scope.covers(system)) and scope.includes(day)


def _has_a_signer(role: str | None, trust: Trust, moment: datetime) -> bool:
    """A listed CA counts as one, since it can certify somebody."""
    return any(trust.can_sign(listed, role, moment) for listed in trust.listed_for(role))


def proof_end(chain: IntactChain, entries: Sequence[Entry], archives: Archives) -> ProofEnd | None:
    """The end of the newest issuer's word, if it has come or is soon. `entries` are those that the view holds."""
    if chain.end_of_proof:
        return ProofEnd(chain.end_of_proof.at.date(), chain.end_of_proof.cause, has_come=True)
    newest = newest_by_an_issuer(entries)
    if newest is None or any(entry.digest == archives.trust.head for entry in entries[newest.number - 1 :]):
        return None  # what the trust file pins needs no signer's word
    end = end_of_proof(_midnights(archives.now)[-1], newest, archives.trust)
    if end is None:
        return None
    has_come = end.at < archives.now
    if has_come and archives.is_earlier:
        return None  # a later entry has made up for it
    return ProofEnd(end.at.date(), end.cause, has_come)


def _midnights(now: datetime) -> list[datetime]:
    """The end of today, and of each of the next 30 days."""
    return midnights_after(now, SOON.days + 1)
