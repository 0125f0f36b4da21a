"""Reads an archive as a register. Each record's stored HTML page is verified as `verify` does it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import pairwise
from pathlib import Path

from releaserecord.archive.chain.disowning import disowned_lines
from releaserecord.archive.chain.entry import EventEntry, RecordEntry
from releaserecord.archive.chain.evidence import evidence_among
from releaserecord.archive.chain.links import IntactChain, head_of
from releaserecord.archive.chain.stored import FOLDER, check_is, stored_page
from releaserecord.archive.consulted import Archives
from releaserecord.archive.due import endings, misspelt_systems, proof_end, roles_to_start, vacancies
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.changes import changes_between
from releaserecord.archive.index import ArchivedRecord, ArchivedSystem, Index
from releaserecord.archive.past import Past, as_of, stand_in
from releaserecord.archive.spans import stretches_in
from releaserecord.problems import Expired, NotAuthentic, Refusal
from releaserecord.record.documents.archive_entry import Attempt, RenewalClaim
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import CLEARING
from releaserecord.report.pages.register.figures import key_figures, limits_of
from releaserecord.report.pages.register.register import (
    Approval,
    Event,
    Listed,
    Register,
    Span,
    Step,
    Stretch,
    System,
)
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import Signature, name_of, sha256, spell_time
from releaserecord.text import fold
from releaserecord.verification.clearance import obstacles_to
from releaserecord.verification.documents import read_page
from releaserecord.verification.facts import facts_of_unverified


def read_register(
    archive: Path, chain: IntactChain, past: Past, day: date | None, system: str | None, head: str | None
) -> Register:
    """The register of `archive`, now or at the end of `day`. An unreadable or untrusted record is only flagged."""
    archives = past.at_end_of(day) if day else past.present
    systems, entries = archives.indexes[archive].systems, archives.indexes[archive].entries
    stretches = stretches_in(archive, past, archives, system)
    wanted = [systems[key] for key in sorted(systems) if system is None or key == fold(system)]
    return Register(
        made_at=spell_time(archives.now),
        entries=len(entries),
        head=head_of(entries),
        head_checked=head is not None or archives.trust.head is not None,
        warning=f"the archive is {chain.end_of_proof.explanation()}" if chain.end_of_proof else None,
        systems=[_system(archived, archive, past, archives, stretches) for archived in wanted],
        only_system=system,
        disowned=_disowned(archives.indexes[archive], system),
        as_of=as_of(archives),
        stand_in=stand_in(past.present, archives),
        roles_to_start=roles_to_start(archives, system),
        misspelt_systems=misspelt_systems(archives, archives.indexes[archive]),
        vacancies=list(vacancies(archives, system)),
        end_of_proof=proof_end(chain, entries, archives),
    )


def _disowned(index: Index, system: str | None) -> dict[int, str]:
    """A renewal is of no one system, so it is always listed."""
    entries = [
        entry
        for entry in index.disowned
        if system is None or isinstance(entry.claim, RenewalClaim) or fold(entry.claim.system) == fold(system)
    ]
    return {entry.number: words for entry, words in zip(entries, disowned_lines(entries), strict=True)}


def _system(
    system: ArchivedSystem, archive: Path, past: Past, archives: Archives, stretches: dict[int, list[Stretch]]
) -> System:
    events = {event.number: _event(event) for event in system.events}
    records = []
    attempts: dict[str, Attempt] = {}
    for archived in system.records:
        listed = replace(_as_in_the_index(archived, events), spans=_spans(archived, events, stretches))
        try:
            if evidence := evidence_among(archive, archived.copies):
                listed = replace(listed, evidence=evidence.folder, evidence_state=evidence.state)
            listed, record = _judged(listed, archive, archived.copies[-1], past, archives)
            if archived.rejection:
                listed = replace(listed, approvals=_approvals_in_any_copy(archive, archived))
            attempts[archived.id] = attempt_of(record.bundle, record.evidence)
        except (NotAuthentic, Refusal) as error:
            listed = replace(listed, clearance=None, problem=str(error))
        records.append(listed)
    records = _with_reviews(_with_what_is_in_use(records), system, archives.indexes[archive])
    return System(system.name, records, list(events.values()), _steps(records, attempts))


def _with_what_is_in_use(records: list[Listed]) -> list[Listed]:
    """Not everyone notes deployments, so the newest release is taken to be in use until an event says otherwise."""
    newest = next((listed for listed in reversed(records) if listed.is_a_release), None)
    return [replace(listed, in_use=listed.live or (listed is newest and listed.state is None)) for listed in records]


def _with_reviews(records: list[Listed], system: ArchivedSystem, index: Index) -> list[Listed]:
    by_id = {listed.record: listed for listed in records}
    for review in (archived for archived in system.records if archived.is_review):
        releases = [release.id for release in index.releases_of(review) if release.id in by_id]
        by_id[review.id] = replace(by_id[review.id], review_of=releases)
        for release in releases:
            by_id[release] = replace(by_id[release], reviews=[*by_id[release].reviews, by_id[review.id]])
    return list(by_id.values())


def _as_in_the_index(archived: ArchivedRecord, events: dict[int, Event]) -> Listed:
    newest, deployment = archived.copies[-1], archived.deployment
    return Listed(
        number=newest.number,
        first_number=archived.copies[0].number,
        added_at=newest.claim.added_at,
        folder=f"{newest.folder}/{FOLDER}",
        record=archived.id,
        system=newest.claim.system,
        version=newest.claim.version,
        history_shown=newest.claim.history_shown,
        superseded=archived.superseded,
        state=archived.state,
        deployed=events.get(deployment.start.number) if deployment else None,
        ended=events.get(deployment.end.number) if deployment and deployment.end else None,
        deployed_uncleared=[
            events[event.number] for event in archived.events if event.claim.uncleared and event.number in events
        ],
        was_cleared=any(copy.claim.status in CLEARING for copy in archived.copies),
        is_review=archived.is_review,
        is_disowned=all(copy.disowned for copy in archived.copies),
    )


def _spans(archived: ArchivedRecord, events: dict[int, Event], stretches: dict[int, list[Stretch]]) -> list[Span]:
    return [
        Span(events[one.start.number], events.get(one.end.number) if one.end else None, stretches[one.start.number])
        for one in archived.deployments
        if one.start.number in events
    ]


def _judged(listed: Listed, archive: Path, copy: RecordEntry, past: Past, archives: Archives) -> tuple[Listed, Record]:
    """Raises `NotAuthentic` if the page is not this record's, whoever signed it."""
    try:
        verified = past.record_in(archive, copy, archives)
    except NotAuthentic as error:
        return _unverified(listed, stored_page(archive, copy), error, archives)
    listed = _as_signed(listed, verified.id, verified.content, verified.issuer, verified.sign_offs)
    reviews = verified.facts.archive.reviews
    listed = replace(
        listed,
        verdict=verified.verdict,
        clearance=verified.clearance,
        endings=endings(verified.facts, archives.now),
        review_due=verified.review_due,
        unproven_review=reviews.unproven,
        uncounted_review=reviews.uncounted,
        figures=key_figures(verified.assessment),
    )
    return listed, verified.content


def _unverified(listed: Listed, page: bytes, error: NotAuthentic, archives: Archives) -> tuple[Listed, Record]:
    """Who signed is still shown. So is a withdrawal or a rejection, which holds whatever else is wrong."""
    sealed, record = read_page(page)
    if not isinstance(record, Record):
        raise error
    listed = _as_signed(listed, sha256(sealed.content), record, sealed.statement.signature, sealed.sign_offs)
    facts = facts_of_unverified(listed.record, record.verdict, archives.trust, archives.facts_by_id(listed.record))
    for obstacle in obstacles_to(facts, archives.now):
        if obstacle.is_final:
            return replace(listed, clearance=obstacle), record
    return replace(listed, problem=str(error), time_unproven=isinstance(error, Expired)), record


def _approvals_in_any_copy(archive: Path, archived: ArchivedRecord) -> list[Approval]:
    """A rejected record is shown with all that was decided, as its newest copy may lack the rejection."""
    by_place: dict[tuple[str, bool], SignOff] = {}
    for copy in archived.copies:
        sealed, _ = read_page(stored_page(archive, copy))
        check_is(archived.id, sha256(sealed.content))
        by_place |= {sign_off.place: sign_off for sign_off in sealed.sign_offs}
    return _approvals(by_place.values())


def _event(entry: EventEntry) -> Event:
    claim = entry.claim
    by = name_of(entry.unseal().signature.certificate)
    if claim.approver:
        by += f", for {claim.approver}"
    if entry.disowned:
        by = f"whoever held the key of {by}"
    return Event(
        entry.number, claim.added_at, claim.what, claim.record, claim.version, by, claim.comment, claim.uncleared
    )


def _as_signed(listed: Listed, stored_id: str, record: Record, issuer: Signature, sign_offs: list[SignOff]) -> Listed:
    check_is(listed.record, stored_id)
    return replace(
        listed,
        system=record.subject.system,
        version=record.subject.version,
        verdict=record.verdict,
        issuer=name_of(issuer.certificate),
        issued_at=record.issued_at,
        approvals=_approvals(sign_offs),
        owner=record.bundle.release.owner,
        limits=limits_of(record.bundle),
    )


def _approvals(sign_offs: Iterable[SignOff]) -> list[Approval]:
    return [
        Approval(sign_off.role, sign_off.name, sign_off.decision, sign_off.comment, sign_off.signed_at, sign_off.until)
        for sign_off in sorted(sign_offs, key=lambda sign_off: sign_off.signed_at)
    ]


def _steps(records: list[Listed], attempts: dict[str, Attempt]) -> list[Step]:
    releases = [listed for listed in records if listed.is_a_release and listed.record in attempts]
    steps = [Step(None, first, None) for first in releases[:1]]
    for before, after in pairwise(releases):
        steps.append(Step(before, after, changes_between(attempts[before.record], attempts[after.record])))
    return steps
