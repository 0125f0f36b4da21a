"""What became of each archived record: superseded, live, replaced, retired or withdrawn."""

from dataclasses import dataclass
from typing import Literal

from releaserecord.archive.chain.entry import Entry, EventEntry, RecordEntry
from releaserecord.archive.chain.links import events_in, records_in
from releaserecord.text import fold

State = Literal["live", "replaced", "retired"]


@dataclass
class Fate:
    """What became of one record. Each field is the entry that says so."""

    superseded_by: RecordEntry | None = None
    """The system's next record, for one that was never deployed. That stops neither a sign-off nor a deployment."""
    deployed: EventEntry | None = None
    """The event with which it last went live."""
    ended: EventEntry | None = None
    """The event that then retired it, or deployed another record."""
    withdrawn: EventEntry | RecordEntry | None = None
    """Its withdrawal, or else the first entry whose trust file withdrew it."""

    @property
    def superseded(self) -> bool:
        return self.superseded_by is not None

    @property
    def live(self) -> bool:
        """A withdrawal does not take a system out of service, so a record can be live and withdrawn."""
        return self.state == "live"

    @property
    def state(self) -> State | None:
        """None if it was never deployed."""
        if self.deployed is None:
            return None
        if self.ended is None:
            return "live"
        if self.ended.claim.what == "retired":
            return "retired"
        return "replaced"


def fates_in(entries: list[Entry]) -> dict[str, Fate]:
    """By id, every record that an entry holds or an event is about."""
    records, events = records_in(entries), events_in(entries)
    fates = {entry.claim.record: Fate() for entry in records}
    for event in events:
        fates.setdefault(event.claim.record, Fate())
    _note_deployments(fates, events)
    _note_withdrawals(fates, records, events)
    _note_superseded(fates, records)
    return fates


def _note_deployments(fates: dict[str, Fate], events: list[EventEntry]) -> None:
    live: dict[str, Fate] = {}
    for event in events:
        fate, system = fates[event.claim.record], fold(event.claim.system)
        if event.claim.what == "retired" and fate.live:
            fate.ended = event
            del live[system]
        elif event.claim.what == "deployed" and not fate.live:
            if system in live:
                live[system].ended = event
            fate.deployed, fate.ended = event, None
            live[system] = fate


def _note_withdrawals(fates: dict[str, Fate], records: list[RecordEntry], events: list[EventEntry]) -> None:
    for event in events:
        fate = fates[event.claim.record]
        if event.claim.what == "withdrawn" and fate.withdrawn is None:
            fate.withdrawn = event
    for entry in records:
        for record in entry.claim.withdrawn or []:
            if record in fates and fates[record].withdrawn is None:
                fates[record].withdrawn = entry


def _note_superseded(fates: dict[str, Fate], records: list[RecordEntry]) -> None:
    """Records are in the order of their first entries, so adding an old one again supersedes nothing."""
    newest: dict[str, Fate] = {}
    seen = set()
    for entry in records:
        if entry.claim.record in seen or entry.claim.approver is not None:
            continue
        seen.add(entry.claim.record)
        system = fold(entry.claim.system)
        if system in newest and newest[system].deployed is None:
            newest[system].superseded_by = entry
        newest[system] = fates[entry.claim.record]
