"""Trying again: after the same system did not pass the same test, only added evidence can make it pass."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.archive.history.only_added import demands_eased, evidence_lost, settings_changed
from releaserecord.archive.history.same_system import likeness, same_system
from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote, RecordNote
from releaserecord.record.documents.history import Change, Retry
from releaserecord.record.figures.assessment import Status
from releaserecord.record.same_test import same_file, same_test


@dataclass(frozen=True)
class _Tried:
    """One evaluation of an earlier record."""

    record: RecordNote
    name: str

    @property
    def note(self) -> EvaluationNote:
        return self.record.evaluations[self.name]

    @property
    def status(self) -> Status:
        """An entry of format 1 has only the whole record's verdict."""
        if self.record.statuses is None:
            return self.record.verdict
        return self.record.statuses[self.name]

    @property
    def retries(self) -> list[Retry]:
        """The ways in which it was itself a retry."""
        return [retry for retry in self.record.retried or [] if retry.evaluation == self.name]

    def retried_by(self, now: Attempt, evaluation: str, changes: list[Change]) -> Retry:
        return Retry(
            evaluation=evaluation,
            record=self.record.record,
            version=self.record.version,
            earlier_evaluation=self.name,
            changes=changes,
            same=likeness(self.record, now),
        )


def retries_of(records: list[RecordNote], now: Attempt) -> list[Retry]:
    """For each evaluation of `now` that tries again: the first earlier record that it did more than add to."""
    by_id = {record.record: record for record in records}
    first: dict[str, Retry] = {}
    for tried in _not_passed(records, now):
        for retry in _compare(tried, now, by_id):
            if retry.changes:
                first.setdefault(retry.evaluation, retry)
    return list(first.values())


def _not_passed(records: list[RecordNote], now: Attempt) -> Iterator[_Tried]:
    for record in records:
        evaluations = [_Tried(record, name) for name in record.evaluations]
        not_passed = [tried for tried in evaluations if tried.status != "pass"]
        if not_passed and same_system(record, now):
            yield from not_passed


def _compare(tried: _Tried, now: Attempt, by_id: dict[str, RecordNote]) -> Iterator[Retry]:
    if _is_gone(tried, now) and not _was_only_a_retry(tried):
        # It has no gates left to be unproven, so those that remain answer for it.
        for name in now.evaluations:
            yield tried.retried_by(now, name, ["test-dropped"])
    for name in _successors(tried, now):
        for earlier in [*_originals(tried, by_id), tried]:
            yield earlier.retried_by(now, name, _changes(earlier, now, name))


def _was_only_a_retry(tried: _Tried) -> bool:
    return bool(tried.retries) and tried.status != "fail"


def _originals(tried: _Tried, by_id: dict[str, RecordNote]) -> list[_Tried]:
    """What a retry tried again. It stands for those, so that small steps cannot lead away from them."""
    return [
        _Tried(by_id[retry.record], retry.earlier_evaluation)
        for retry in tried.retries
        if "test-dropped" not in retry.changes
    ]


def _successors(tried: _Tried, now: Attempt) -> list[str]:
    """Where its test is met again. Several evaluations may share a test, so each goes first by its own name."""
    names = [name for name, note in now.evaluations.items() if same_test(tried.note, note)]
    if tried.name in names:
        return [tried.name]
    return [name for name in names if not _goes_on(name, tried.record, now)]


def _goes_on(name: str, before: Attempt, now: Attempt) -> bool:
    return name in before.evaluations and same_test(before.evaluations[name], now.evaluations[name])


def _is_gone(tried: _Tried, now: Attempt) -> bool:
    """A fresh test takes its place under the same name, or under a new one if it asks no less."""
    if tried.name in now.evaluations or _successors(tried, now):
        return False
    new = [note for name, note in now.evaluations.items() if name not in tried.record.evaluations]
    return all(demands_eased(tried.note, note) for note in new)


def _changes(tried: _Tried, now: Attempt, name: str) -> list[Change]:
    before, after = tried.note, now.evaluations[name]
    if tried.retries:
        # Its terms were not allowed, so they bind nobody. Evidence on which it failed must still be kept.
        if _was_only_a_retry(tried) or settings_changed(before, after):
            return []
        return evidence_lost(before, after)
    changes = settings_changed(before, after) + demands_eased(before, after) + evidence_lost(before, after)
    if any(_is_gone(_Tried(tried.record, other), now) for other in tried.record.evaluations):
        changes.append("evaluation-gone")
    if not changes and _failed_on_rows_not_noted(tried, after):
        changes.append("rows-not-comparable")
    return changes


def _failed_on_rows_not_noted(tried: _Tried, now: EvaluationNote) -> bool:
    """An entry of format 1 has no counts, so it cannot show that other rows only add to those that failed."""
    before = tried.note
    return tried.status == "fail" and before.requests is None and bool(before.digests) and not same_file(before, now)
