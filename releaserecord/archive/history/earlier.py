"""What an archive's entries say about a new record."""

from collections.abc import Collection, Iterator

from releaserecord.archive.chain.links import head_of
from releaserecord.archive.history.attempt import NewRecord
from releaserecord.archive.history.changes import changes_between
from releaserecord.archive.history.loosening import is_easier, loosened_gates
from releaserecord.archive.history.retries import retries_of
from releaserecord.archive.history.reviews import releases_reviewed
from releaserecord.archive.history.same_system import resemblance, same_name
from releaserecord.archive.history.setbacks import setbacks_to_show
from releaserecord.archive.index import Index
from releaserecord.record.counted.queue import WaitTarget
from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote, RecordNote
from releaserecord.record.documents.history import EarlierAttempt, EarlierGate, History, SameResults, SinceCleared
from releaserecord.record.documents.sign_off import CLEARING
from releaserecord.record.same_test import same_rows, same_rows_in_any_form, same_test


def history_of(index: Index, new: NewRecord, withdrawn: Collection[str] = ()) -> History:
    """The `history` of a counted bundle that comes after all of an archive's entries.

    `withdrawn` are the records that the trust file withdraws, which no entry may have noted yet.
    """
    records, now = [_with_withdrawal(record, withdrawn) for record in index.notes()], new.attempt
    of_system = [record for record in records if same_name(record, now)]
    reviews = index.system(now.system).reviews
    releases = [record for record in of_system if record.record not in reviews]
    recent = _from_the_last_cleared(releases)
    since = index.about(recent[0].record).first_number if recent and _is_cleared(recent[0]) else 0
    review_of = releases_reviewed(index, now) if index.would_be_a_review(now, new.format) else []
    since_cleared: SinceCleared | None
    if review_of:
        reviewed = [record for record in releases if any(record.record == each.record for each in review_of)]
        attempts, recent = [], []
        compared = next(filter(_is_cleared, reversed(reviewed)), reviewed[-1])
        since_cleared = _changes_since(compared, now)
    else:
        attempts = _attempts(releases[: len(releases) - len(recent)], recent, now)
        since_cleared = _since_cleared(releases, now)
    return History(
        head=head_of(index.entries),
        records=len(of_system),
        attempts=len(attempts),
        not_passed=sum(attempt.verdict != "pass" for attempt in attempts),
        rejections=sum(attempt.rejected for attempt in attempts),
        earlier=attempts,
        loosened=_loosened_since(recent, now),
        wait_target=_stricter_target(recent, now),
        uses={name: _count_uses(records, now, name) for name in now.evaluations},
        retried=retries_of(of_system, new, reviews, is_review=bool(review_of)),
        same_results=list(_same_results(records, now)),
        since_cleared=since_cleared,
        setbacks=[] if new.is_older else setbacks_to_show(index, new, since, withdrawn),
        withdrawn_baselines=[] if new.is_older else _withdrawn_baselines(index, new, withdrawn),
        review_of=review_of,
    )


def _with_withdrawal(record: RecordNote, withdrawn: Collection[str]) -> RecordNote:
    if record.record in withdrawn and record.status != "rejected":
        return record.but(status="withdrawn")
    return record


def _withdrawn_baselines(index: Index, new: NewRecord, withdrawn: Collection[str]) -> list[str]:
    return [name for name, record in new.baselines.items() if record in withdrawn or index.about(record).withdrawal]


def hides_a_rejection(shown: History | None, earlier: list[RecordNote], now: Attempt) -> bool:
    """For format 1 or 2: whether a record's history leaves out an earlier rejection of the same system."""
    rejected = {record.record for record in earlier if _is_rejection_of(record, now)}
    if shown is None:
        return bool(rejected)
    if not shown.earlier:
        return shown.rejections < len(rejected)  # format 1 only counts them
    return not rejected <= {attempt.record for attempt in shown.earlier if attempt.rejected}


def _is_cleared(record: RecordNote) -> bool:
    return record.status in CLEARING


def _is_rejection_of(record: RecordNote, now: Attempt) -> bool:
    return record.status == "rejected" and resemblance(record, now) is not None


def _from_the_last_cleared(records: list[RecordNote]) -> list[RecordNote]:
    cleared = [index for index, record in enumerate(records) if _is_cleared(record)]
    return records[max(cleared, default=0) :]


def _since_cleared(records: list[RecordNote], now: Attempt) -> SinceCleared | None:
    for record in reversed(records):
        if _is_cleared(record):
            return _changes_since(record, now)
    return None


def _changes_since(record: RecordNote, now: Attempt) -> SinceCleared:
    return SinceCleared(record=record.record, version=record.version, changes=changes_between(record, now))


def _attempts(older: list[RecordNote], recent: list[RecordNote], now: Attempt) -> list[EarlierAttempt]:
    listed = [record for record in older if _is_rejection_of(record, now)]
    listed += [record for record in recent if not _is_cleared(record)]
    return [
        EarlierAttempt(
            record=record.record, version=record.version, verdict=record.verdict, rejected=record.status == "rejected"
        )
        for record in listed
    ]


def _loosened_since(earlier: list[RecordNote], now: Attempt) -> list[EarlierGate]:
    found: list[EarlierGate] = []
    for before in earlier:
        for gate in loosened_gates(before, now):
            if gate not in found:
                found.append(gate)
    return found


def _stricter_target(earlier: list[RecordNote], now: Attempt) -> WaitTarget | None:
    for before in earlier:
        if before.wait_target and is_easier(before.wait_target, now.wait_target):
            return before.wait_target
    return None


def _count_uses(records: list[RecordNote], now: Attempt, name: str) -> int:
    if now.evaluations[name].split == "regression":
        return 0  # a suite is meant to be run on every release, and claims no bound that reuse could spoil
    return sum(_has_used(record, now, now.evaluations[name]) for record in records)


def _has_used(before: Attempt, now: Attempt, test: EvaluationNote) -> bool:
    """Two systems may give one name to different data sets, so between systems only the rows can tell."""
    matches = same_test if same_name(before, now) else same_rows_in_any_form
    return any(matches(other, test) for other in before.evaluations.values())


def _same_results(records: list[RecordNote], now: Attempt) -> Iterator[SameResults]:
    """For each evaluation, the first record that has its very rows and other artifacts."""
    if not now.artifacts:
        return
    others = [record for record in records if record.artifacts and record.artifacts != now.artifacts]
    for name, note in now.evaluations.items():
        for record in others:
            if any(same_rows(before, note) for before in record.evaluations.values()):
                yield SameResults(evaluation=name, record=record.record, system=record.system, version=record.version)
                break
