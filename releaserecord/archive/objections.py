"""What an archive holds against a record. It goes by the entries alone, and opens no stored record."""

from pathlib import Path

from releaserecord.archive.attempt import attempt_of
from releaserecord.archive.chain import Entry, before_first_of, records_in, withdrawal_of
from releaserecord.archive.history import history_of, rejections_of_the_same_system
from releaserecord.record.assessment import Status
from releaserecord.record.history import History
from releaserecord.record.sign_off import Clearance
from releaserecord.verification.documents import VerifiedRecord


def decision_against(record: str, verdict: Status, archive: Path, entries: list[Entry]) -> Clearance | None:
    """A withdrawal or rejection of the record with this id, in any entry. Raises `NotAuthentic`."""
    if withdrawal := withdrawal_of(record, archive, entries):
        return Clearance(status="withdrawn", verdict=verdict, entry=withdrawal.number)
    for entry in records_in(entries):
        roles = [role for role, decision in entry.claim.sign_offs.items() if decision == "reject"]
        if roles and entry.claim.record == record:
            return Clearance(status="rejected", verdict=verdict, roles=roles, entry=entry.number)
    return None


def history_due(record: VerifiedRecord, entries: list[Entry]) -> History:
    """The history that the record should show: that of the entries before its own first one."""
    attempt = attempt_of(record.content.bundle, record.content.evidence)
    return history_of(before_first_of(record.id, entries), attempt)


def history_hidden(record: VerifiedRecord, entries: list[Entry]) -> Clearance | None:
    """Whether the record lacks history that would have changed its verdict, or shown a rejection of the same system."""
    if record.verdict == "pass" and history_due(record, entries).retried:
        return Clearance(status="not-cleared", verdict=record.verdict, obstacle="hides-retry")
    attempt = attempt_of(record.content.bundle, record.content.evidence)
    rejected = rejections_of_the_same_system(before_first_of(record.id, entries), attempt)
    if rejected and not _shows(record.content.bundle.history, rejected):
        return Clearance(status="not-cleared", verdict=record.verdict, obstacle="hides-rejection")
    return None


def _shows(history: History | None, rejected: set[str]) -> bool:
    if history is None:
        return False
    if not history.earlier:
        return history.rejections >= len(rejected)  # format 1 only counts them
    return rejected <= {attempt.record for attempt in history.earlier if attempt.rejected}
