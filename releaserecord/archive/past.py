"""The archives as they were at an earlier moment, and how a record stood then. `--as-of` and the spans both ask here.

Whether something is authentic is always decided now, by the reader's trust file. What was required of a record is
decided by the copy of the trust file in the newest issuer's entry by then, and what it had by its newest copy by then.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from itertools import takewhile
from pathlib import Path

from releaserecord.archive.chain.entry import Entry, RecordEntry
from releaserecord.archive.chain.stored import check_is, checked_trust_file, stored_page, trust_digests
from releaserecord.archive.chain.vouching import newest_by_an_issuer
from releaserecord.archive.consulted import Archives
from releaserecord.archive.index import Index
from releaserecord.days import end_of
from releaserecord.record.documents.record import Record
from releaserecord.record.figures.assessment import Status
from releaserecord.report.words.as_of import AsOf, StandIn
from releaserecord.signing.folder import file_names
from releaserecord.signing.trust import Trust
from releaserecord.verification.clearance import Facts, clearance_of
from releaserecord.verification.documents import VerifiedRecord, as_record, verify_alone
from releaserecord.verification.facts import facts_of_record, facts_of_unverified

_NO_RULES = Trust(issuers=(), approvers={}, timestamp_authorities=(), withdrawn=frozenset())
"""Before any issuer's entry. Nothing is cleared under them, as nothing was archived."""


class Past:
    """The earlier views of `present`. `read_trust` parses a trust file, and is asked once for each distinct copy."""

    def __init__(self, present: Archives, read_trust: Callable[[Path], Trust]) -> None:
        self.present = present
        self._read_trust = read_trust
        self._rules: dict[tuple[str, ...], Trust] = {}
        self._deployed: dict[str, VerifiedRecord] = {}
        """By their entries' digests. Only a record that was deployed is asked for more than once."""

    def at_end_of(self, day: date) -> Archives:
        """The view at 24:00 UTC on that day. Raises `NotAuthentic` or `Refusal` if its rules cannot be read."""
        moment = end_of(day)
        return self.view(moment, {path: _up_to(moment, index) for path, index in self.present.indexes.items()})

    def view(self, moment: datetime, indexes: dict[Path, Index]) -> Archives:
        """The view of these indexes, which hold the entries up to that moment. Raises as `at_end_of` does."""
        source = _source_of_rules(indexes)
        rules = self._rules_in(*source) if source else _NO_RULES
        return replace(self.present, trust=rules, now=moment, indexes=indexes, is_earlier=True)

    def _rules_in(self, archive: Path, entry: Entry) -> Trust:
        digests = trust_digests(entry)
        if digests not in self._rules:
            self._rules[digests] = _with_rules_of(
                self._read_trust(checked_trust_file(archive, entry)), self.present.trust
            )
        return self._rules[digests]

    def record(self, record_id: str, then: Archives) -> VerifiedRecord | None:
        """The record's newest copy in that view, which may have none. Raises `NotAuthentic` or `Refusal`."""
        # The archive that was given comes last, and it is the one that `archive list` shows.
        for archive, index in reversed(then.indexes.items()):
            if copies := index.about(record_id).copies:
                return self.record_in(archive, copies[-1], then)
        return None

    def record_in(self, archive: Path, copy: RecordEntry, then: Archives) -> VerifiedRecord:
        """A stored copy, as that view judges it. The view may be `present`. Raises `NotAuthentic` or `Refusal`."""
        record = self._verified(archive, copy)
        if not then.is_earlier:
            return record
        archived = then.facts_about(record.id, record.content)
        facts = facts_of_record(record, record.content, record.verdict, [], then.trust, archived)
        return replace(record, facts=facts, clearance=clearance_of(facts, then.now))

    def _verified(self, archive: Path, copy: RecordEntry) -> VerifiedRecord:
        if copy.digest in self._deployed:
            return self._deployed[copy.digest]
        present, page = self.present, stored_page(archive, copy)
        record = as_record(verify_alone(file_names(Record.name).html, page, present.trust, present.now, present))
        check_is(copy.claim.record, record.id)
        record = replace(record, files={})
        if present.indexes[archive].about(record.id).deployments:
            self._deployed[copy.digest] = record
        return record


def facts_without_a_copy(record_id: str, verdict: Status, then: Archives) -> Facts:
    """Those of a record that the view does not hold. They never clear it."""
    return facts_of_unverified(record_id, verdict, then.trust, then.facts_by_id(record_id))


def not_yet_archived(record: VerifiedRecord, then: Archives) -> VerifiedRecord:
    """The reader's copy of a record that the view does not hold. Nothing shows that it had any sign-off by then."""
    facts = facts_without_a_copy(record.id, record.verdict, then)
    clearance = clearance_of(facts, then.now)
    return replace(record, sign_offs=[], too_late=[], uncollected=[], facts=facts, clearance=clearance)


def as_of(view: Archives) -> AsOf | None:
    """What an answer about an earlier day rests on. None: the view is of the present."""
    if not view.is_earlier:
        return None
    source = _source_of_rules(view.indexes)
    if source is None:
        return AsOf(view.now.date())
    archive, entry = source
    return AsOf(view.now.date(), entry.number, view.indexes[archive].dates[entry.number].date())


def stand_in(present: Archives, view: Archives) -> StandIn | None:
    """How far an auditor's copy reaches. None: there is none, or it goes on past the view, and so holds all of that."""
    if present.stand_in not in present.indexes:
        return None
    newest = max(present.indexes[present.stand_in].dates.values(), default=None)
    if newest and newest > view.now:
        return None
    return StandIn(newest.date() if newest else None)


def _with_rules_of(stored: Trust, readers: Trust) -> Trust:
    """The reader's keys, their last days and the pin, with what the stored copy required."""
    return replace(
        readers,
        approvers={role: readers.listed_for(role) for role in stored.approvers},
        scopes=stored.scopes,
        systems=stored.systems,
        standards=stored.standards,
        withdrawn=stored.withdrawn,
    )


def _up_to(moment: datetime, index: Index) -> Index:
    return Index(list(takewhile(lambda entry: index.dates[entry.number] <= moment, index.entries)))


def _source_of_rules(indexes: dict[Path, Index]) -> tuple[Path, Entry] | None:
    """The trust file's own archive comes first, so no option can replace its rules."""
    for archive, index in indexes.items():
        if entry := newest_by_an_issuer(index.entries):
            return archive, entry
    return None
