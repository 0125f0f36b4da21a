"""What does the archive say about a record? One index, built in one pass over the entries. No I/O and no clock."""

import sys
from bisect import insort
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from releaserecord.archive.chain.entry import Entry, EventEntry, RecordEntry
from releaserecord.archive.history.same_system import is_built_again, same_version, shares_version_or_artifacts
from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES
from releaserecord.record.documents.archive_entry import Attempt, EntryClaim, EventClaim, RecordNote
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
    """The first entry that withdrew it: an event, or any entry whose trust file did. Nothing undoes it."""
    successor: RecordEntry | None = None
    """The entry in which an issuer first added the next release of its system."""
    has_a_stolen_issuer: bool = False
    """Whether a disowned entry holds it, and the same key issued it."""
    is_review: bool = False
    """Whether it looks again at a release that was archived before it. Its first entry settles that for good."""

    @property
    def note(self) -> EntryClaim:
        """What its newest copy says. It must have one."""
        return self.copies[-1].claim

    @property
    def is_disowned(self) -> bool:
        """Whether a stolen key issued it, and no entry that stands vouches for it."""
        return self.has_a_stolen_issuer and not any(copy.is_by_an_issuer for copy in self.copies)

    @property
    def first_number(self) -> int:
        """That of its first entry. With none, it comes after them all."""
        return self.copies[0].number if self.copies else _AFTER_ALL

    @property
    def dated_by(self) -> int:
        """The number of its first entry that is not disowned, if it has one, and otherwise of its first."""
        return next((copy.number for copy in self.copies if not copy.disowned), self.first_number)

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

    def withdrawn_when_added(self, today: Collection[str]) -> Collection[str]:
        """The records that the trust file withdrew when this one was first added. With no entry, those of `today`."""
        return (self.copies[0].claim.withdrawn or []) if self.copies else today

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
    releases: dict[str, ArchivedRecord] = field(default_factory=dict)
    reviews: dict[str, ArchivedRecord] = field(default_factory=dict)
    """Each record is among these or among `releases`, by its id."""
    events: list[EventEntry] = field(default_factory=list)
    not_passed: dict[str, ArchivedRecord] = field(default_factory=dict)
    """By id, the records of which any copy was rejected or did not pass."""
    live: Deployment | None = None
    newest_by_an_issuer: ArchivedRecord | None = None


class Index:
    """The entries of one archive, by record and by system. Only `add` changes what it holds."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries: list[Entry] = []
        self.records: list[ArchivedRecord] = []
        """Those that an entry holds, in the order in which they were first added."""
        self.systems: dict[str, ArchivedSystem] = {}
        """By their folded names."""
        self.dates: dict[int, datetime] = {}
        """An entry's number → its date. Format 1 may date entries out of order, and then an earlier one's counts."""
        self.disowned: list[Entry] = []
        """They are heard only against a release."""
        self._by_id: dict[str, ArchivedRecord] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        """Takes in the next entry. The index is then the one that the entries so far would give."""
        latest = self.dates[self.entries[-1].number] if self.entries else datetime.min.replace(tzinfo=UTC)
        self.entries.append(entry)
        self.dates[entry.number] = max(latest, entry.added_at)
        if entry.disowned:
            self.disowned.append(entry)
        if isinstance(entry.claim, EntryClaim):
            self._hear_copy(RecordEntry(entry.envelope, entry.claim, entry.disowned))
        elif isinstance(entry.claim, EventClaim) and (entry.is_by_an_issuer or entry.claim.what == "withdrawn"):
            self._add_event(EventEntry(entry.envelope, entry.claim, entry.disowned))
        for record_id in entry.claim.withdrawn or []:
            self._withdraw(record_id, entry)

    def about(self, record_id: str) -> ArchivedRecord:
        """What is said of the record with this id, which may be nothing."""
        return self._by_id.get(record_id) or ArchivedRecord(record_id)

    def before(self, record_id: str) -> "Index":
        """The archive as it was before it first held this record: what the record is due to have known."""
        return Index(self.entries[: self.about(record_id).first_number - 1])

    def notes(self) -> list[RecordNote]:
        """How each record stands, in the order in which they were first added."""
        return [record.note_before(_AFTER_ALL) for record in self.records]

    def not_passed_before(self, record_id: str, system: str) -> list[RecordNote]:
        """Those of `before(record_id).notes()` that were rejected or did not pass. No other is looked at."""
        first = self.about(record_id).first_number
        earlier = [record for record in self.system(system).not_passed.values() if record.first_number < first]
        return [record.note_before(first) for record in sorted(earlier, key=lambda record: record.first_number)]

    def would_be_a_review(self, attempt: Attempt, record_format: int | None) -> bool:
        """Whether a record that came after all these entries would be a review, and not a release."""
        if (record_format or 0) <= LAST_FORMAT_WITH_OTHER_RULES:
            return False
        splits = {note.split for note in attempt.evaluations.values()}
        if not splits or "held_out" in splits:
            return False
        releases = reversed(self.system(attempt.system).releases.values())
        return any(shares_version_or_artifacts(release.note, attempt) for release in releases)

    def releases_sharing(self, attempt: Attempt) -> list[ArchivedRecord]:
        """Those that have its version or its artifacts, oldest first."""
        releases = self.system(attempt.system).releases.values()
        return [release for release in releases if shares_version_or_artifacts(release.note, attempt)]

    def releases_of(self, review: ArchivedRecord) -> list[ArchivedRecord]:
        """Those on which an archived review bears, oldest first. A release is a review of none."""
        if not review.is_review:
            return []
        return [
            release
            for release in self.releases_sharing(review.note)
            if release.first_number < review.first_number or review.first_number in self._reviews(release, release.note)
        ]

    def reviews_of(self, release: ArchivedRecord, attempt: Attempt | None = None) -> list[ArchivedRecord]:
        """Those that bear on a release, in the order of their first entries. One with no entry needs its `attempt`."""
        if release.is_review:
            return []
        return list(self._reviews(release, attempt or release.note).values())

    def built_before(self, release: ArchivedRecord, attempt: Attempt) -> list[ArchivedRecord]:
        """The earlier releases that this one only repeats, oldest first."""
        earlier = [other for other in self.releases_sharing(attempt) if other.first_number < release.first_number]
        return [other for other in earlier if is_built_again(other.note, attempt)]

    def _reviews(self, release: ArchivedRecord, attempt: Attempt) -> dict[int, ArchivedRecord]:
        """By their first numbers. Only a release with a new version and a new test leaves earlier reviews behind."""
        reviews = self.system(attempt.system).reviews.values()
        if not reviews:
            return {}
        repeated = [
            other
            for other in self.releases_sharing(attempt)
            if other.first_number < release.first_number
            and (same_version(other.note, attempt) or is_built_again(other.note, attempt))
        ]
        builds = [(release.first_number, attempt), *((earlier.first_number, earlier.note) for earlier in repeated)]
        return {review.first_number: review for review in reviews if any(_bears_on(review, *each) for each in builds)}

    def system(self, name: str) -> ArchivedSystem:
        """What is said of the system with this name, which may be nothing."""
        return self.systems.get(fold(name)) or ArchivedSystem(name)

    def _record(self, record_id: str) -> ArchivedRecord:
        if record_id not in self._by_id:
            self._by_id[record_id] = ArchivedRecord(record_id)
        return self._by_id[record_id]

    def _system(self, name: str) -> ArchivedSystem:
        return self.systems.setdefault(fold(name), ArchivedSystem(name))

    def _hear_copy(self, copy: RecordEntry) -> None:
        """An entry without an issuer's word can bring a new attempt, a rejection or a withdrawal, and nothing else."""
        record = self._record(copy.claim.record)
        if copy.disowned and copy.disowned.issued_its_record:
            record.has_a_stolen_issuer = True
        if copy.is_by_an_issuer:
            self._add_copy(record, copy)
        elif not record.copies:
            self._add_copy(record, _without_its_approvals(copy) if copy.disowned else copy)
        elif rejecting_roles(copy):
            self._add_copy(record, _only_its_rejection(copy, record.note))

    def _add_copy(self, record: ArchivedRecord, copy: RecordEntry) -> None:
        system = self._system(copy.claim.system)
        system.name = copy.claim.system
        self._file_under(system, record)
        if not record.copies:
            self.records.append(record)
            record.is_review = self.would_be_a_review(copy.claim, copy.claim.format)
        (system.reviews if record.is_review else system.releases)[record.id] = record
        # Adding an old record again supersedes nothing, and nor does a review or an approver's entry.
        is_new = copy.is_by_an_issuer and not any(earlier.is_by_an_issuer for earlier in record.copies)
        if is_new and not record.is_review:
            if system.newest_by_an_issuer:
                system.newest_by_an_issuer.successor = copy
            system.newest_by_an_issuer = record
        record.copies.append(copy)
        if record.rejection is None and rejecting_roles(copy):
            record.rejection = copy
        if record.rejection or copy.claim.verdict != "pass":
            system.not_passed[record.id] = record

    def _file_under(self, system: ArchivedSystem, record: ArchivedRecord) -> None:
        """An approver's entry may have named another system for it than its issuer's does."""
        if record.copies:
            earlier = self._system(record.copies[-1].claim.system)
            if earlier is system:
                return
            earlier.records.remove(record)
        insort(system.records, record, key=lambda filed: filed.first_number)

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


def _bears_on(review: ArchivedRecord, first_number: int, release: Attempt) -> bool:
    if review.first_number > first_number:
        return shares_version_or_artifacts(release, review.note)
    return same_version(review.note, release)


def rejecting_roles(copy: RecordEntry) -> list[str]:
    """The roles that had rejected the copy which this entry holds."""
    return [role for role, decision in copy.claim.sign_offs.items() if decision == "reject"]


def _without_its_approvals(copy: RecordEntry) -> RecordEntry:
    """A disowned entry's record is an attempt that nobody is known to have cleared."""
    claim = copy.claim
    status = claim.status if claim.status in ("rejected", "withdrawn") else "not-cleared"
    rejections = dict.fromkeys(rejecting_roles(copy), "reject")
    return replace(copy, claim=claim.but(status=status, sign_offs=rejections, until=None))


def _only_its_rejection(copy: RecordEntry, known: EntryClaim) -> RecordEntry:
    """An approver's entry, or a disowned one, adds its rejection to what was known, and cannot retell the rest."""
    claim = copy.claim
    roles = [claim.approver] if claim.approver else rejecting_roles(copy)
    comments = claim.comments or {}
    heard = known.but(
        number=claim.number,
        previous=claim.previous,
        added_at=claim.added_at,
        approver=claim.approver,
        status="withdrawn" if claim.status == "withdrawn" else "rejected",
        withdrawn=claim.withdrawn,
        sign_offs=known.sign_offs | dict.fromkeys(roles, "reject"),
        comments=(known.comments or {}) | {role: text for role, text in comments.items() if role in roles},
    )
    return replace(copy, claim=heard)
