"""What an archive holds against a record. It goes by the entries alone, and opens no stored record."""

from functools import cached_property
from pathlib import Path

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.chain.links import before_first_of, copies_of, withdrawal_of
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.earlier import history_of, rejections_of_the_same_system
from releaserecord.record.documents.history import History
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.figures.assessment import Status
from releaserecord.verification.documents import VerifiedRecord


def decision_against(record: str, verdict: Status, archive: Path, entries: list[Entry]) -> Clearance | None:
    """A withdrawal or rejection of the record with this id, in any entry. Raises `NotAuthentic`."""
    if withdrawal := withdrawal_of(record, archive, entries):
        return Clearance(status="withdrawn", verdict=verdict, entry=withdrawal.number)
    for entry in copies_of(record, entries):
        roles = [role for role, decision in entry.claim.sign_offs.items() if decision == "reject"]
        if roles:
            return Clearance(status="rejected", verdict=verdict, roles=roles, entry=entry.number)
    return None


class Past:
    """What a record is due to have known: the entries before its own first one."""

    def __init__(self, record: VerifiedRecord, entries: list[Entry]) -> None:
        self._record = record
        self._attempt = attempt_of(record.content.bundle, record.content.evidence)
        self._entries = before_first_of(record.id, entries)

    @cached_property
    def history(self) -> History:
        """The history that the record should show. It is kept, as it takes longer the larger the archive is."""
        return history_of(self._entries, self._attempt)

    def objection(self) -> Clearance | None:
        """Whether the record hides a retry that would have changed its verdict, or a rejection of the same system."""
        verdict = self._record.verdict
        if verdict == "pass" and self.history.retried:
            return Clearance(status="not-cleared", verdict=verdict, obstacle="hides-retry")
        rejected = rejections_of_the_same_system(self._entries, self._attempt)
        if rejected and not _shows(self._record.content.bundle.history, rejected):
            return Clearance(status="not-cleared", verdict=verdict, obstacle="hides-rejection")
        return None


def _shows(history: History | None, rejected: set[str]) -> bool:
    if history is None:
        return False
    if not history.earlier:
        return history.rejections >= len(rejected)  # format 1 only counts them
    return rejected <= {attempt.record for attempt in history.earlier if attempt.rejected}
