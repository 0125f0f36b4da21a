"""What does the archive say about a record? One index, built in one pass over the entries. No I/O and no clock."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from releaserecord.archive.chain.entry import Entry, EventEntry, RecordEntry
from releaserecord.record.documents.archive_entry import EntryClaim, EventClaim, RecordNote
from releaserecord.text import fold

_AFTER_ALL = sys.maxsize
"""A number that no entry reaches."""


@dataclass
class Deployment:
    """One span for which a record was live."""

    start: EventEntry
    end: EventEntry | None = None
    """The event that retired it, or that deployed another record of its system."""


@dataclass
class ArchivedRecord:
    """What the entries say about one record. Every list is oldest first."""

    id: str
    copies: list[RecordEntry] = field(default_factory=list)
    """The entries that hold it. A record can be withdrawn with none."""
    events: list[EventEntry] = field(default_factory=list)
    deployments: list[Deployment] = field(default_factory=list)
    rejection: RecordEntry | None = None
    """The first entry that holds a rejected copy. No later copy undoes it."""
    withdrawal: Entry | None = None
    """The first entry that withdrew it: an event, or a record's entry whose trust file did. Nothing undoes it."""
    successor: RecordEntry | None = None
    """The entry in which an issuer first added the next record of its system."""

    @property
    def deployment(self) -> Deployment | None:
        """The newest."""
        return self.deployments[-1] if self.deployments else None

    @property
    def state(self) -> Literal["live", "replaced", "retired"] | None:
        """None if it was never deployed."""
        if self.deployment is None:
            return None
        if self.deployment.end is None:
            return "live"
        if self.deployment.end.claim.what == "retired":
            return "retired"
        return "replaced"

    @property
    def live(self) -> bool:
        """A withdrawal does not take a system out of service, so a record can be live and withdrawn."""
        return self.state == "live"

    @property
    def superseded_by(self) -> RecordEntry | None:
        """Its successor, if it was never deployed. That stops neither a sign-off nor a deployment."""
        return None if self.deployments else self.successor

    @property
    def superseded(self) -> bool:
        return self.superseded_by is not None

    def note_before(self, number: int) -> RecordNote:
        """How it stood before the entry with this number: as in its newest copy, unless it was rejected or withdrawn.

        Here a rejection outweighs a withdrawal, so that withdrawing a record cannot take its rejection out of history.
        """
        note = next(copy.claim for copy in reversed(self.copies) if copy.number < number)
        if self.rejection and self.rejection.number < number:
            return note.but(status="rejected")
        if self.withdrawal and self.withdrawal.number < number:
            return note.but(status="withdrawn")
        return note


@dataclass
class ArchivedSystem:
    """The records and events that have one `release.system`, in any letter case. Every list is oldest first."""

    name: str
    """As its newest record spells it, or else its first event."""
    records: list[ArchivedRecord] = field(default_factory=list)
    """Those that an entry holds."""
    events: list[EventEntry] = field(default_factory=list)
    setbacks: dict[str, ArchivedRecord] = field(default_factory=dict)
    """By id, the records of which any copy was rejected or did not pass."""
    live: Deployment | None = None
    newest_by_an_issuer: ArchivedRecord | None = None


class Index:
    """The entries of one archive, by record and by system. Only building it changes what it holds."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.records: list[ArchivedRecord] = []
        """Those that an entry holds, in the order in which they were first added."""
        self.systems: dict[str, ArchivedSystem] = {}
        """By their folded names."""
        self.dates: dict[int, datetime] = {}
        """An entry's number → its date. Format 1 may date entries out of order, and then an earlier one's counts."""
        self._by_id: dict[str, ArchivedRecord] = {}
        latest = datetime.min.replace(tzinfo=UTC)
        for entry in entries:
            latest = self.dates[entry.number] = max(latest, entry.added_at)
            if isinstance(entry.claim, EntryClaim):
                self._add_copy(RecordEntry(entry.envelope, entry.claim))
            elif isinstance(entry.claim, EventClaim):
                self._add_event(EventEntry(entry.envelope, entry.claim))
        for record in self.records:
            self._system(record.copies[-1].claim.system).records.append(record)

    def about(self, record_id: str) -> ArchivedRecord:
        """What is said of the record with this id, which may be nothing."""
        return self._by_id.get(record_id) or ArchivedRecord(record_id)

    def before(self, record_id: str) -> "Index":
        """The archive as it was before it first held this record: what the record is due to have known."""
        return Index(self.entries[: self._first_number(record_id) - 1])

    def notes(self) -> list[RecordNote]:
        """How each record stands, in the order in which they were first added."""
        return [record.note_before(_AFTER_ALL) for record in self.records]

    def setbacks_before(self, record_id: str, system: str) -> list[RecordNote]:
        """Those of `before(record_id).notes()` that are among the system's setbacks. No other record is looked at."""
        if fold(system) not in self.systems:
            return []
        first = self._first_number(record_id)
        earlier = [record for record in self.systems[fold(system)].setbacks.values() if record.copies[0].number < first]
        return [record.note_before(first) for record in sorted(earlier, key=lambda record: record.copies[0].number)]

    def _first_number(self, record_id: str) -> int:
        copies = self.about(record_id).copies
        return copies[0].number if copies else _AFTER_ALL

    def _record(self, record_id: str) -> ArchivedRecord:
        if record_id not in self._by_id:
            self._by_id[record_id] = ArchivedRecord(record_id)
        return self._by_id[record_id]

    def _system(self, name: str) -> ArchivedSystem:
        return self.systems.setdefault(fold(name), ArchivedSystem(name))

    def _add_copy(self, copy: RecordEntry) -> None:
        record = self._record(copy.claim.record)
        if record.copies and not copy.is_by_an_issuer:
            copy = _only_its_rejection(copy, record.copies[-1].claim)
        system = self._system(copy.claim.system)
        system.name = copy.claim.system
        if not record.copies:
            self.records.append(record)
        # Adding an old record again supersedes nothing, and nor does an approver's entry.
        if copy.is_by_an_issuer and not any(earlier.is_by_an_issuer for earlier in record.copies):
            if system.newest_by_an_issuer:
                system.newest_by_an_issuer.successor = copy
            system.newest_by_an_issuer = record
        record.copies.append(copy)
        if record.rejection is None and rejecting_roles(copy):
            record.rejection = copy
        if record.rejection or copy.claim.verdict != "pass":
            system.setbacks[record.id] = record
        for record_id in copy.claim.withdrawn or []:
            self._withdraw(record_id, copy)

    def _add_event(self, event: EventEntry) -> None:
        record, system = self._record(event.claim.record), self._system(event.claim.system)
        record.events.append(event)
        system.events.append(event)
        match event.claim.what:
            case "withdrawn":
                self._withdraw(record.id, event)
            case "retired" if record.live:
                record.deployments[-1].end = event
                system.live = None
            case "deployed" if not record.live:
                if system.live:
                    system.live.end = event
                system.live = Deployment(event)
                record.deployments.append(system.live)

    def _withdraw(self, record_id: str, entry: Entry) -> None:
        record = self._record(record_id)
        if record.withdrawal is None:
            record.withdrawal = entry


def rejecting_roles(copy: RecordEntry) -> list[str]:
    """The roles that had rejected the copy which this entry holds."""
    return [role for role, decision in copy.claim.sign_offs.items() if decision == "reject"]


def _only_its_rejection(by_an_approver: RecordEntry, known: EntryClaim) -> RecordEntry:
    """An approver's entry adds their rejection to what was known of the record, and cannot retell the rest."""
    claim = by_an_approver.claim
    heard = known.but(
        number=claim.number,
        previous=claim.previous,
        added_at=claim.added_at,
        approver=claim.approver,
        status=claim.status,
        withdrawn=claim.withdrawn,
        sign_offs=known.sign_offs | {str(claim.approver): "reject"},
    )
    return RecordEntry(by_an_approver.envelope, heard)
