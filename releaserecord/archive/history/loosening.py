"""Finds the gates and wait targets that have become easier since an earlier attempt."""

from collections.abc import Iterator

from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.queue import WaitTarget
from releaserecord.record.documents.archive_entry import Attempt
from releaserecord.record.documents.history import EarlierGate
from releaserecord.text import fold


def loosened_gates(before: Attempt, now: Attempt) -> Iterator[EarlierGate]:
    """Each gate of `before` that `now` lacks, or has only with a looser limit."""
    for name, evaluation in before.evaluations.items():
        successor = now.evaluations.get(name_now(name, before, now))
        yield from gates_loosened(name, evaluation.gates, successor.gates if successor else [])


def gates_loosened(evaluation: str, before: list[Gate], now: list[Gate]) -> Iterator[EarlierGate]:
    """The same, for the gates of one evaluation."""
    for gate in before:
        limits = [other.limit for other in now if _stands_for(other, gate)]
        if not limits:
            yield EarlierGate(evaluation=evaluation, gate=gate)
        elif _strictest(gate, [*limits, gate.limit]) not in limits:
            yield EarlierGate(evaluation=evaluation, gate=gate, now=_strictest(gate, limits))


def name_now(name: str, before: Attempt, now: Attempt) -> str:
    """Where one evaluation has gone and one is new, it was renamed."""
    gone = before.evaluations.keys() - now.evaluations.keys()
    new = now.evaluations.keys() - before.evaluations.keys()
    if gone == {name} and len(new) == 1:
        return new.pop()
    return name


def _stands_for(now: Gate, before: Gate) -> bool:
    """Whether both are about the same figure, or `now` holds a larger share of a measure's values to its limit."""
    if _subject_of(now) != _subject_of(before):
        return False
    if now.percentile is None or before.percentile is None:
        return now.percentile == before.percentile
    if before.rule == "at_least":
        return now.percentile <= before.percentile
    return now.percentile >= before.percentile


def _subject_of(gate: Gate) -> tuple[object, ...]:
    """All that a gate says, but for its limit, its percentile and the letter case of its names."""
    where = sorted((fold(column), fold(value)) for column, value in gate.where.items())
    figure = (gate.metric, gate.check, gate.measure)
    return figure, gate.rule, fold(gate.each or ""), tuple(where), tuple(map(fold, gate.classes))


def _strictest(gate: Gate, limits: list[float]) -> float:
    if gate.rule == "at_least":
        return max(limits)
    return min(limits)


def is_easier(before: WaitTarget, now: WaitTarget | None) -> bool:
    """Whether a wait target was dropped, lengthened, lowered, or moved to the staffed clock."""
    if now is None:
        return True
    stops_the_clock = before.clock == "wall" and now.clock == "staffed"
    return now.within > before.within or now.share < before.share or stops_the_clock
