"""History follows the system: what went against its earlier records, which a new record must show."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date

from releaserecord.archive.history.attempt import NewRecord
from releaserecord.archive.history.same_system import likeness, resemblance
from releaserecord.archive.index import ArchivedRecord, Index
from releaserecord.record.documents.archive_entry import Attempt, EntryClaim
from releaserecord.record.documents.history import EarlierGate, History, Setback, SetbackKind
from releaserecord.record.documents.sign_off import Decision


@dataclass(frozen=True)
class _Found:
    """A setback, and what decides who must show it."""

    setback: Setback
    of: Attempt
    entry: int
    """The one that brought it. An acceptance ends with none, so it has its record's first."""


def setbacks_to_show(index: Index, new: NewRecord, since: int, withdrawn: Collection[str]) -> list[Setback]:
    """Oldest first: all from the entry `since`, and older ones of the same system or of the new record's baseline."""
    shown = []
    for found in sorted(_setbacks_before(index, ArchivedRecord(""), new, withdrawn), key=lambda each: each.entry):
        is_a_baseline = found.setback.record in new.baselines.values()
        if found.entry >= since or is_a_baseline or _is_of_the_same_system(found, new, index):
            shown.append(found.setback)
    return shown


def setback_hidden(
    index: Index, record: ArchivedRecord, new: NewRecord, shown: History | None, withdrawn: Collection[str]
) -> SetbackKind | None:
    """One of the same system that came before the record, and that its history leaves out."""
    told = {(setback.record, setback.what) for setback in shown.setbacks} if shown else set()
    for found in _setbacks_before(index, record, new, withdrawn):
        setback = found.setback
        if (setback.record, setback.what) not in told and _is_of_the_same_system(found, new, index):
            return setback.what
    return None


def _is_of_the_same_system(found: _Found, new: NewRecord, index: Index) -> bool:
    """A review stands for its releases too, as it may list none of their artifacts."""
    attempts = [found.of]
    if found.setback.of_a_review:
        attempts += [release.note for release in index.releases_sharing(found.of)]
    return any(resemblance(before, new.attempt) or likeness(before, new.attempt) for before in attempts)


def _setbacks_before(
    index: Index, record: ArchivedRecord, new: NewRecord, withdrawn: Collection[str]
) -> Iterator[_Found]:
    """Those under its system's name from before its first entry. `withdrawn` are by the trust file of that time."""
    system, before = index.system(new.attempt.system), record.first_number
    for earlier in system.records:
        if earlier.first_number < before and _may_have_one(earlier, withdrawn):
            claims = [copy.claim for copy in earlier.copies if copy.number < before]
            yield from _of_a_record(earlier, claims, before, new.issued)
            yield from _withdrawal(earlier, claims[-1], before, withdrawn)
    for event in system.events:
        earlier = index.about(event.claim.record)
        had_no_entry = event.number < before <= earlier.first_number
        if event.claim.what == "withdrawn" and had_no_entry and earlier is not record:
            named = Attempt.named(event.claim.system, event.claim.version)
            yield from _withdrawal(earlier, named, before, withdrawn)


def _may_have_one(record: ArchivedRecord, withdrawn: Collection[str]) -> bool:
    return bool(record.rejection or record.withdrawal) or record.id in withdrawn or record.note.verdict != "pass"


def _of_a_record(record: ArchivedRecord, claims: list[EntryClaim], before: int, day: date) -> Iterator[_Found]:
    """`claims` are those of its entries that came before."""
    note = claims[-1]
    if record.is_review and note.verdict == "fail":
        failed = [
            EarlierGate(evaluation=name, gate=miss.gate)
            for name, misses in (note.misses or {}).items()
            for miss in misses
            if miss.status == "fail"
        ]
        yield _Found(_setback("failed-review", record, note).but(failed=failed), note, record.first_number)
    if record.rejection and record.rejection.number < before:
        setback = _setback("rejection", record, note).but(reasons=_reasons_to("reject", claims))
        yield _Found(setback, note, record.rejection.number)
    last_day = None if record.is_review else _last_day_of_acceptance(claims)
    if last_day and last_day < day:
        reasons = _reasons_to("accept-risk", claims)
        setback = _setback("ended-acceptance", record, note).but(reasons=reasons, last_day=last_day)
        yield _Found(setback, note, record.first_number)


def _withdrawal(record: ArchivedRecord, note: Attempt, before: int, withdrawn: Collection[str]) -> Iterator[_Found]:
    """A trust file gives no reason, but an event may have added one."""
    number = min(record.withdrawal.number, before) if record.withdrawal else before
    if number < before or record.id in withdrawn:
        events = [event.claim for event in record.events if event.number < before]
        reasons = [event.comment for event in events if event.what == "withdrawn"]
        yield _Found(_setback("withdrawal", record, note).but(reasons=reasons), note, number)


def _setback(what: SetbackKind, record: ArchivedRecord, note: Attempt) -> Setback:
    return Setback(what=what, record=record.id, version=note.version, of_a_review=record.is_review)


def _reasons_to(decision: Decision, claims: list[EntryClaim]) -> list[str]:
    """From every copy, as the newest may lack a rejection."""
    reasons = [
        comment
        for claim in claims
        for role, comment in (claim.comments or {}).items()
        if claim.sign_offs.get(role) == decision
    ]
    return list(dict.fromkeys(reasons))


def _last_day_of_acceptance(claims: list[EntryClaim]) -> date | None:
    """None unless a release that did not pass was let go, or would have been had its time not run out."""
    for claim in reversed(claims):
        days = [day for day in (claim.accepted_until, *(claim.until or {}).values()) if day]
        if claim.verdict != "pass" and days and claim.status in ("risk-accepted", "expired"):
            return min(map(date.fromisoformat, days))
    return None
