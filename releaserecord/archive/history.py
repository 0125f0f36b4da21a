"""What an archive's entries say about a new record."""

import re

from releaserecord.archive.chain import Entry, head_of, newest_of_each_record
from releaserecord.archive.loosening import is_easier, loosened_gates
from releaserecord.record.archive_entry import Attempt, EntryClaim, EvaluationNote, Setting
from releaserecord.record.history import EarlierGate, History
from releaserecord.record.queue import WaitTarget
from releaserecord.text import fold


def history_of(entries: list[Entry], now: Attempt) -> History:
    """The `history` of a counted bundle that comes after these entries."""
    records = [entry.claim for entry in newest_of_each_record(entries)]
    of_system = [record for record in records if _same_system(record, now)]
    attempts = [record for record in of_system if _version(record) == _version(now)]
    other_versions = [record for record in of_system if _version(record) != _version(now)]
    # Building a version again must not hide what its first attempt loosened.
    recent = other_versions[-1:] + attempts
    return History(
        head=head_of(entries),
        records=len(of_system),
        attempts=len(attempts),
        not_passed=sum(attempt.verdict != "pass" for attempt in attempts),
        rejections=_count_rejected(attempts, entries),
        loosened=_loosened_since(recent, now),
        wait_target=_stricter_target(recent, now),
        uses={name: _count_uses(records, now, name) for name in now.evaluations},
        swept=[name for name in now.evaluations if _is_swept(attempts, now, name)],
    )


def _same_system(first: Attempt, second: Attempt) -> bool:
    return fold(first.system) == fold(second.system)


def _version(attempt: Attempt) -> str:
    """A tag's `v2.4.0` is the version `2.4.0`."""
    return re.sub(r"^v(ersion|\.)? ?(?=[0-9])", "", attempt.version.casefold())


def _count_rejected(attempts: list[EntryClaim], entries: list[Entry]) -> int:
    rejected = {entry.claim.record for entry in entries if "reject" in entry.claim.sign_offs.values()}
    return sum(attempt.record in rejected for attempt in attempts)


def _loosened_since(earlier: list[EntryClaim], now: Attempt) -> list[EarlierGate]:
    found: list[EarlierGate] = []
    for before in earlier:
        for gate in loosened_gates(before, now):
            if gate not in found:
                found.append(gate)
    return found


def _stricter_target(earlier: list[EntryClaim], now: Attempt) -> WaitTarget | None:
    for before in earlier:
        if before.wait_target and is_easier(before.wait_target, now.wait_target):
            return before.wait_target
    return None


def _count_uses(records: list[EntryClaim], now: Attempt, name: str) -> int:
    return sum(1 for record in records if _settings_tried(record, now, name))


def _is_swept(attempts: list[EntryClaim], now: Attempt, name: str) -> bool:
    """Whether this version has met the same test before, but only under another threshold or cutoff."""
    for attempt in attempts:
        tried = _settings_tried(attempt, now, name)
        if tried and now.evaluations[name].policy not in tried:
            return True
    return False


def _settings_tried(before: Attempt, now: Attempt, name: str) -> list[Setting]:
    """The settings under which an earlier record used the held-out set of the evaluation `name`."""
    evaluation = now.evaluations[name]
    same_system = _same_system(before, now)
    return [other.policy for other in before.evaluations.values() if _same_test(evaluation, other, same_system)]


def _same_test(first: EvaluationNote, second: EvaluationNote, same_system: bool) -> bool:
    """Rows are recognised by their digests. Typed counts have only their name to go by."""
    if first.marks and second.marks:
        return not set(first.marks).isdisjoint(second.marks)
    return same_system and fold(first.dataset) == fold(second.dataset)
