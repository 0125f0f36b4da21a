"""Finds the gates and wait targets that have become easier since an earlier attempt."""

from collections.abc import Iterator

from releaserecord.record.counted.queue import WaitTarget
from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote
from releaserecord.record.documents.history import EarlierGate


def loosened_gates(before: Attempt, now: Attempt) -> Iterator[EarlierGate]:
    """Each gate of `before` that `now` lacks, or has only with a looser limit."""
    for name, evaluation in before.evaluations.items():
        yield from gates_loosened(name, evaluation, now.evaluations.get(name_now(name, before, now)))


def gates_loosened(evaluation: str, before: EvaluationNote, now: EvaluationNote | None) -> Iterator[EarlierGate]:
    """The same, for the gates of one evaluation. `now` is None if that is gone."""
    gates, slices = (now.gates, now.slices or {}) if now else ([], {})
    for earlier in before.gates:
        if any(gate.is_at_least_as_strict_as(earlier, slices) for gate in gates):
            continue
        looser = [gate for gate in gates if gate.with_limit(earlier.limit).is_at_least_as_strict_as(earlier, slices)]
        nearest = min((gate.limit for gate in looser), key=lambda limit: abs(limit - earlier.limit), default=None)
        yield EarlierGate(evaluation=evaluation, gate=earlier, now=nearest)


def name_now(name: str, before: Attempt, now: Attempt) -> str:
    """Where one evaluation has gone and one is new, it was renamed."""
    gone = before.evaluations.keys() - now.evaluations.keys()
    new = now.evaluations.keys() - before.evaluations.keys()
    if gone == {name} and len(new) == 1:
        return new.pop()
    return name


def is_easier(before: WaitTarget, now: WaitTarget | None) -> bool:
    """Whether a wait target was dropped, lengthened, lowered, or moved to the staffed clock."""
    if now is None:
        return True
    stops_the_clock = before.clock == "wall" and now.clock == "staffed"
    return now.within > before.within or now.share < before.share or stops_the_clock
