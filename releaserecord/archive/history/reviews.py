"""What a release's reviews say of it: whether one has ended its clearance, and by when the next is due.

A review *counts* if it is cleared, is of the system as released, took a new test, and has gates no looser than the
release's. Only one that counts restores a clearance, or starts the trust file's `review_every` afresh.
"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from releaserecord.archive.history.loosening import gates_loosened
from releaserecord.archive.history.same_system import artifact_changed
from releaserecord.archive.index import ArchivedRecord, Index
from releaserecord.record.documents.archive_entry import Attempt, EntryClaim, EvaluationNote
from releaserecord.record.documents.history import Reviewed, ReviewFlaw
from releaserecord.record.documents.sign_off import UncountedReview
from releaserecord.record.same_test import same_test
from releaserecord.signing.trust import Trust
from releaserecord.verification.clearance import FailedReview, ReviewFacts


def review_facts(index: Index, release: ArchivedRecord, attempt: Attempt, trust: Trust) -> ReviewFacts:
    """`attempt` is the release's note, as it may have no entry."""
    reviews = index.reviews_of(release, attempt)
    failed = _last_failure(reviews)
    counted, since = _newest_that_counts(reviews, attempt, trust)
    every = trust.rules_for(attempt.system).review_every
    start = _start_of(release, attempt, index) if every else None
    last_days = [] if failed else [_days_after(start, every)]
    if counted:
        # A release on a new test may be newer than the review that restored its version.
        last_tested = max(index.dates[counted.dated_by].date(), start or date.min)
        ends = [_days_after(last_tested, every), *_sign_offs_end(counted)]
        last_days.append(min(ends))
    due = max(last_days, default=date.max)
    return ReviewFacts(
        failed=None if counted else failed,
        due=None if due == date.max else due,
        unproven=next((review.entry for review in since if review.flaw == "unproven"), None),
        uncounted=since[0] if since else None,
    )


def would_need_a_review(index: Index, attempt: Attempt, trust: Trust, day: date) -> bool:
    """Whether a release that comes after all the entries inherits a failed or overdue review."""
    reviews = review_facts(index, ArchivedRecord(""), attempt, trust)
    return bool(reviews.failed or (reviews.due and reviews.due < day))


def releases_reviewed(index: Index, review: Attempt) -> list[Reviewed]:
    """For a review that comes after all the entries: each release, and why it could not count for that one."""
    found = []
    for release in index.releases_sharing(review):
        flaw = _flaw_in_evidence(review, release.note, _with_spent_tests(index.reviews_of(release)))
        found.append(Reviewed(record=release.id, version=release.note.version, flaw=flaw))
    return found


def _last_failure(reviews: Sequence[ArchivedRecord]) -> FailedReview | None:
    """Neither withdrawing such a review nor accepting its risk takes back what it found."""
    failures = []
    for review in reviews:
        if review.note.verdict == "fail":
            failures.append(FailedReview(review.first_number, was_rejected=False))
        elif review.rejection:
            failures.append(FailedReview(review.rejection.number, was_rejected=True))
    return max(failures, key=lambda failure: failure.entry, default=None)


def _newest_that_counts(
    reviews: Sequence[ArchivedRecord], release: Attempt, trust: Trust
) -> tuple[ArchivedRecord | None, list[UncountedReview]]:
    """Of those first archived since the last failure. Also the ones after it, newest first."""
    failed, spent = _last_failure(reviews), _with_spent_tests(reviews)
    passed_over: list[UncountedReview] = []
    for review in reversed(reviews):
        if failed and review.first_number <= failed.entry:
            break
        earlier = [other for other in spent if other.first_number < review.first_number]
        flaw = _flaw_in_standing(review, trust) or _flaw_in_evidence(review.note, release, earlier)
        if flaw is None:
            return review, passed_over
        passed_over.append(UncountedReview(entry=review.first_number, flaw=flaw))
    return None, passed_over


def _with_spent_tests(reviews: Sequence[ArchivedRecord]) -> list[ArchivedRecord]:
    """A review that was never cleared may be completed on its own test, unless a failure came after it."""
    failed = _last_failure(reviews)
    return [review for review in reviews if _as_cleared(review) or (failed and review.first_number <= failed.entry)]


def _as_cleared(record: ArchivedRecord) -> list[EntryClaim]:
    return [copy.claim for copy in record.copies if copy.is_by_an_issuer and copy.claim.status == "cleared"]


def _flaw_in_standing(review: ArchivedRecord, trust: Trust) -> ReviewFlaw | None:
    if review.note.verdict != "pass":
        return "unproven"
    if review.withdrawal or review.id in trust.withdrawn:
        return "withdrawn"
    if not any(_has_the_readers_roles(claim, trust) for claim in _as_cleared(review)):
        return "not-cleared"
    return None


def _has_the_readers_roles(claim: EntryClaim, trust: Trust) -> bool:
    """An entry's status is by the trust file of whoever added it, which may have asked for fewer."""
    day = date.fromisoformat(claim.added_at[:10])
    for role in trust.approvers.keys() - claim.sign_offs.keys():
        scope = trust.scope_of(role)
        if scope.covers(claim.system) and scope.includes(day):
            return False
    return True


def _flaw_in_evidence(review: Attempt, release: Attempt, earlier: Sequence[ArchivedRecord]) -> ReviewFlaw | None:
    if artifact_changed(release, review):
        return "other-artifacts"
    for name, released in release.evaluations.items():
        as_strict = [note for note in _in_place_of(name, release, review) if _is_as_strict(name, released, note)]
        if not as_strict:
            return "looser-gates"
        if all(_has_another_setting(released, note) for note in as_strict):
            return "other-setting"
    spent = (test for used in (release, *(other.note for other in reversed(earlier))) for test in used.tests)
    if any(same_test(before, now) for before in spent for now in review.tests):
        return "same-test"
    return None


def _in_place_of(name: str, release: Attempt, review: Attempt) -> list[EvaluationNote]:
    """The review's evaluation with the same name, or else those that have a new one."""
    if name in review.evaluations:
        return [review.evaluations[name]]
    return [note for other, note in review.evaluations.items() if other not in release.evaluations]


def _is_as_strict(name: str, released: EvaluationNote, now: EvaluationNote) -> bool:
    """Known cases cannot stand in for a test."""
    if now.split == "regression" != released.split:
        return False
    return not any(gates_loosened(name, released, now))


def _has_another_setting(released: EvaluationNote, now: EvaluationNote) -> bool:
    """A log of live traffic may say what was answered, and so need no threshold."""
    settings = [
        (released.policy.threshold, now.policy.threshold),
        (released.policy.cutoff, now.policy.cutoff),
        (released.k, now.k),
    ]
    return any(None not in pair and pair[0] != pair[1] for pair in settings)


def _start_of(release: ArchivedRecord, attempt: Attempt, index: Index) -> date | None:
    """The day of its first entry. Building again what could already have gone live does not make it any newer."""
    earlier = [other for other in index.built_before(release, attempt) if _could_have_gone_live(other)]
    first = [*earlier, release][0]
    return index.dates[first.dated_by].date() if first.copies else None


def _could_have_gone_live(release: ArchivedRecord) -> bool:
    return release.note.verdict == "pass" or "accept-risk" in release.note.sign_offs.values()


def _days_after(day: date | None, days: int | None) -> date:
    """`date.max` stands for never."""
    if day is None or days is None or days > (date.max - day).days:
        return date.max
    return day + timedelta(days=days)


def _sign_offs_end(review: ArchivedRecord) -> Iterator[date]:
    """A review counts for no longer than its approvers said."""
    return map(date.fromisoformat, (review.note.until or {}).values())
