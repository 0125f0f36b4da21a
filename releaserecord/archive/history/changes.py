"""How one record of a system differs from an earlier one, by what their entries note."""

from collections.abc import Iterator

from releaserecord.archive.history.loosening import is_easier, loosened_gates, name_now
from releaserecord.record.counted.queue import WaitTarget
from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote
from releaserecord.record.documents.history import Aspect, ChangedAspect, Changes, StricterGate, TargetChange
from releaserecord.record.same_test import same_rows, same_test


def changes_between(before: Attempt, now: Attempt) -> Changes:
    """What is not as it was, and what could not be compared. Either may be from an entry of format 1."""
    return Changes(
        differences=[*_artifacts(before, now), *_evaluations(before, now), *_owners(before, now)],
        eased=list(loosened_gates(before, now)),
        # What would be loosened by going back has been tightened by going on.
        stricter=[
            StricterGate(evaluation=back.evaluation, gate=back.gate, before=back.now)
            for back in loosened_gates(now, before)
        ],
        wait_target=_target_change(before.wait_target, now.wait_target),
        not_compared=list(_not_compared(before, now)),
    )


def _compare(what: Aspect, name: str, before: str | float | None, now: str | float | None) -> Iterator[ChangedAspect]:
    if before != now:
        yield ChangedAspect(what=what, name=name, before=before, now=now)


def _artifacts(before: Attempt, now: Attempt) -> Iterator[ChangedAspect]:
    old, new = before.artifact_names, now.artifact_names
    if old is None or new is None:
        return
    for name in sorted(old | new):
        yield from _compare("artifact", name, old.get(name), new.get(name))


def _owners(before: Attempt, now: Attempt) -> Iterator[ChangedAspect]:
    if before.owner is None or now.owner is None:
        return
    yield from _compare("owner", "", before.owner, now.owner)
    yield from _compare("queue-owner", "", before.queue_owner or None, now.queue_owner or None)


def _earlier_notes(before: Attempt, now: Attempt) -> dict[str, EvaluationNote]:
    """The evaluations of `before`, under the names that they have in `now`."""
    return {name_now(name, before, now): note for name, note in before.evaluations.items()}


def _evaluations(before: Attempt, now: Attempt) -> Iterator[ChangedAspect]:
    earlier = _earlier_notes(before, now)
    for name in sorted(earlier | now.evaluations):
        if name not in earlier:
            yield ChangedAspect(what="test-set", name=name, now=now.evaluations[name].dataset)
        elif name not in now.evaluations:
            yield ChangedAspect(what="test-set", name=name, before=earlier[name].dataset)
        else:
            yield from _settings(name, earlier[name], now.evaluations[name])
            yield from _test_set(name, earlier[name], now.evaluations[name])


def _settings(name: str, before: EvaluationNote, now: EvaluationNote) -> Iterator[ChangedAspect]:
    yield from _compare("threshold", name, before.policy.threshold, now.policy.threshold)
    yield from _compare("accept", name, before.policy.accept, now.policy.accept)
    yield from _compare("cutoff", name, before.policy.cutoff, now.policy.cutoff)
    if before.k and now.k:
        yield from _compare("k", name, before.k, now.k)


def _test_set(name: str, before: EvaluationNote, now: EvaluationNote) -> Iterator[ChangedAspect]:
    if not same_test(before, now):
        yield ChangedAspect(what="test-set", name=name, before=before.dataset, now=now.dataset)
    elif before.requests is not None and now.requests is not None:
        yield from _compare("test-size", name, before.requests, now.requests)


def _target_change(before: WaitTarget | None, now: WaitTarget | None) -> TargetChange | None:
    if before == now:
        return None
    if before is None:
        return TargetChange(how="added", now=now)
    if now is None:
        return TargetChange(how="dropped", before=before)
    if is_easier(before, now):
        return TargetChange(how="loosened", before=before, now=now)
    return TargetChange(how="tightened", before=before, now=now)


def _not_compared(before: Attempt, now: Attempt) -> Iterator[Aspect]:
    noted = before.artifact_names is not None and now.artifact_names is not None
    if not noted or not (before.artifact_names or now.artifact_names):
        yield "artifact"
    earlier = _earlier_notes(before, now)
    if any(_alike_by_name_alone(earlier[name], note) for name, note in now.evaluations.items() if name in earlier):
        yield "test-set"
    if before.owner is None or now.owner is None:
        yield "owner"


def _alike_by_name_alone(before: EvaluationNote, now: EvaluationNote) -> bool:
    """An entry of format 1 notes neither a test's ids nor its size."""
    return None in (before.requests, now.requests) and same_test(before, now) and not same_rows(before, now)
