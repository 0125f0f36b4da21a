"""Reads an archive as a register. Each entry is visited a fixed number of times, so the time grows linearly."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from releaserecord.archive.chain import links
from releaserecord.archive.chain.entry import Entry, EventEntry, RecordEntry
from releaserecord.archive.chain.links import Reading
from releaserecord.archive.chain.proof import each_existed_by
from releaserecord.archive.chain.stored import FOLDER, StoredRecord, read_stored
from releaserecord.archive.fate import fates_in
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.changes import changes_between
from releaserecord.archive.judging import judge, with_hidden_history
from releaserecord.problems import Expired, NotAuthentic, Refusal
from releaserecord.record.documents.archive_entry import Attempt
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.report.pages.register.register import Approval, Event, Listed, Register, Step, System
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import name_of, spell_time
from releaserecord.signing.trust import Proof, Trust
from releaserecord.text import fold

_ARCHIVE_LAPSED = "its sign-offs would clear it, but the archive has stopped proving time"


def read_register(archive: Path, trust: Trust, now: datetime, system: str | None, head: str | None) -> Register:
    """Raises `NotAuthentic` if the chain is broken. A record that cannot be read or trusted is only flagged."""
    reading = links.read_chain(archive, trust, now, head)
    reader = _Reader(archive, reading, trust, now)
    by_system: dict[str, list[RecordEntry]] = defaultdict(list)
    for entry in links.newest_of_each_record(reading.entries):
        by_system[fold(entry.claim.system)].append(entry)
    # A record can be withdrawn without being stored, so a system may have only events.
    named: list[EventEntry | RecordEntry] = [*links.events_in(reading.entries), *links.records_in(reading.entries)]
    names = {fold(entry.claim.system): entry.claim.system for entry in named}
    wanted = [key for key in sorted(names) if system is None or key == fold(system)]
    warning = None
    if reading.lapse:
        warning = f"the archive is {reading.lapse.explanation()}"
    return Register(
        made_at=spell_time(now),
        entries=len(reading.entries),
        head=links.head_of(reading.entries),
        head_checked=head is not None or trust.head is not None,
        warning=warning,
        systems=[reader.system(names[key], by_system[key]) for key in wanted],
        only_system=system,
    )


class _Reader:
    """Sorts the entries once, so that no record has to search them."""

    def __init__(self, archive: Path, reading: Reading, trust: Trust, now: datetime) -> None:
        self._archive = archive
        self._reading = reading
        self._trust = trust
        self._now = now
        self._fates = fates_in(reading.entries)
        self._withdrawals = _first_withdrawals(archive, reading.entries)
        self._held: dict[str, dict[str, Proof]] = {}
        if reading.lapse is None:
            self._held = each_existed_by(reading.entries, trust, now)
        self._copies: dict[str, list[Entry]] = defaultdict(list)
        for copy in links.records_in(reading.entries):
            self._copies[copy.claim.record].append(copy)
        self._events: dict[str, dict[int, Event]] = defaultdict(dict)
        for event in links.events_in(reading.entries):
            self._events[fold(event.claim.system)][event.number] = _event(event)

    def system(self, name: str, newest: list[RecordEntry]) -> System:
        """`newest` has the newest entry of each of one system's records."""
        records = []
        attempts: dict[str, Attempt] = {}
        for entry in newest:
            listed = self._placed(entry)
            try:
                stored = read_stored(self._archive, listed.record, self._copies[listed.record])
            except (NotAuthentic, Refusal) as error:
                records.append(replace(listed, problem=str(error)))
                continue
            records.append(self._judged(_as_signed(listed, stored), stored, entry))
            attempts[listed.record] = attempt_of(stored.content.bundle, stored.content.evidence)
        return System(name, records, list(self._events[fold(name)].values()), _steps(records, attempts))

    def _placed(self, entry: RecordEntry) -> Listed:
        """What the chain alone says of a record."""
        claim = entry.claim
        fate = self._fates[claim.record]
        events = self._events[fold(claim.system)]
        return Listed(
            number=entry.number,
            first_number=self._copies[claim.record][0].number,
            added_at=claim.added_at,
            folder=f"{entry.folder}/{FOLDER}",
            record=claim.record,
            system=claim.system,
            version=claim.version,
            history_shown=claim.history_shown,
            superseded=fate.superseded,
            state=fate.state,
            deployed=events.get(fate.deployed.number) if fate.deployed else None,
            ended=events.get(fate.ended.number) if fate.ended else None,
        )

    def _judged(self, listed: Listed, stored: StoredRecord, newest: RecordEntry) -> Listed:
        withdrawal = self._withdrawals.get(stored.id)
        if withdrawal or stored.id in self._trust.withdrawn:
            withdrawn = Clearance(status="withdrawn", verdict=stored.content.verdict, entry=withdrawal)
            return replace(listed, clearance=withdrawn)
        try:
            return replace(listed, clearance=self._clearance(stored, newest))
        except NotAuthentic as error:
            return replace(listed, problem=str(error), time_unproven=isinstance(error, Expired))

    def _clearance(self, stored: StoredRecord, newest: RecordEntry) -> Clearance:
        held = self._held.get(stored.id, {})
        clearance = with_hidden_history(judge(stored, held, self._trust, self._now), newest, self._reading.entries)
        if clearance.cleared and self._reading.lapse:
            raise Expired(_ARCHIVE_LAPSED)
        return clearance


def _first_withdrawals(archive: Path, entries: list[Entry]) -> dict[str, int]:
    """The id of each withdrawn record → the number of the entry that withdrew it."""
    numbers: dict[str, int] = {}
    for entry in entries:
        for record in links.withdrawn_by(entry, archive):
            numbers.setdefault(record, entry.number)
    return numbers


def _event(entry: EventEntry) -> Event:
    claim = entry.claim
    by = name_of(entry.unseal().signature.certificate)
    if claim.approver:
        by += f", for {claim.approver}"
    return Event(entry.number, claim.added_at, claim.what, claim.record, claim.version, by, claim.comment)


def _as_signed(listed: Listed, stored: StoredRecord) -> Listed:
    record = stored.content
    return replace(
        listed,
        system=record.subject.system,
        version=record.subject.version,
        verdict=record.verdict,
        issuer=name_of(stored.statement.signature.certificate),
        issued_at=record.issued_at,
        approvals=[_approval(sign_off) for sign_off in stored.sign_offs],
    )


def _approval(sign_off: SignOff) -> Approval:
    return Approval(
        sign_off.role, sign_off.name, sign_off.decision, sign_off.comment, sign_off.signed_at, sign_off.until
    )


def _steps(records: list[Listed], attempts: dict[str, Attempt]) -> list[Step]:
    releases = [listed for listed in records if listed.is_a_release and listed.record in attempts]
    return [
        Step(before, after, changes_between(attempts[before.record], attempts[after.record]))
        for before, after in pairwise(releases)
    ]
