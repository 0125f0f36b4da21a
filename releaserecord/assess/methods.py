"""The changes of method. No old method is kept: a row says which figures of an older record may come out differently.

A new figure, new wording, and another listing need no row.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from releaserecord.assess.figures.system import SystemResults
from releaserecord.problems import Place
from releaserecord.record.counted.gate import RULES
from releaserecord.record.counted.gate_sorts import CountLimit, Rule
from releaserecord.record.counted.queue import FEWEST_HANDLED, StaffedQueue
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.figures.reasons import Reason

ANY = "*"
"""In a place, stands for any one key or index, as in `("evaluations", ANY, "cost", "bound")`."""


@dataclass(frozen=True)
class MethodChange:
    number: int
    places: Callable[[Assessment], Iterable[Place]]
    """Where the figures that it changed are, in a fresh assessment. A place covers everything beneath it.

    The items of a listing are compared whole, so name the listing and not a figure inside it.
    """


_DOUBTS_OF_METHODS_2 = {
    Reason.PART_OF_SET,
    Reason.MAY_BE_PART,
    Reason.GUESSING,
    Reason.OTHER_TEST,
    Reason.BORROWED_THRESHOLD,
    Reason.BORROWED_CUTOFF,
    Reason.LOG_TOO_SHORT,
    Reason.LOAD_LEAVES_OUT_BUSIER,
}


def _methods_2(fresh: Assessment) -> Iterator[Place]:
    """Paired and melded bounds, test sizes with an 80% chance, more doubts, and more care with samples and logs."""
    yield from _bounds_on_differences(fresh)
    yield from _unproven_gates(fresh)
    yield from _samples_set_aside(fresh)
    yield from _doubted_queue(fresh)


def _bounds_on_differences(fresh: Assessment) -> Iterator[Place]:
    yield ("evaluations", ANY, "baseline", "changes", ANY, "interval")
    for index, gate in enumerate(fresh.gates):
        if gate.rule != "worsens_at_most" or gate.bound is None:
            continue
        yield ("gates", index, "bound")
        if gate.status != "fail":  # a failure does not rest on the bound
            yield ("gates", index, "status")
            yield ("gates", index, "labels_missing")


def _unproven_gates(fresh: Assessment) -> Iterator[Place]:
    for index, gate in enumerate(fresh.gates):
        if gate.status != "unproven":
            continue
        yield ("gates", index, "fresh_test")
        if _DOUBTS_OF_METHODS_2.intersection(gate.obstacles):
            yield ("gates", index, "status")
            yield ("gates", index, "labels_missing")


def _samples_set_aside(fresh: Assessment) -> Iterator[Place]:
    for name, evaluation in fresh.bundle.evaluations.items():
        release = SystemResults.of_release(evaluation)
        if release.sample_stands_for == "nothing":
            yield ("evaluations", name)
            yield from _gates_of(fresh, name, RULES)
            if evaluation.dataset.prevalence is not None:
                yield ("queue",)  # its arrivals are projected from the labelled rows
        elif release.baseline is not None and release.baseline.sample_stands_for == "nothing":
            yield ("evaluations", name, "baseline")
            yield from _gates_of(fresh, name, ("worsens_at_most",))


def _gates_of(fresh: Assessment, evaluation: str, rules: tuple[Rule, ...]) -> Iterator[Place]:
    for index, gate in enumerate(fresh.gates):
        if gate.evaluation == evaluation and gate.rule in rules:
            yield ("gates", index)


def _doubted_queue(fresh: Assessment) -> Iterator[Place]:
    if fresh.queue and fresh.queue.status == "unproven" and _DOUBTS_OF_METHODS_2.intersection(fresh.queue.obstacles):
        yield ("queue", "status")
    plan = fresh.bundle.queue
    if not isinstance(plan, StaffedQueue) or plan.observed is None:
        return
    if plan.observed.handling and plan.observed.handled < FEWEST_HANDLED:
        yield from (("queue", key) for key in ("status", "share_within_target", "reviewers_needed", "model"))


def _methods_3(fresh: Assessment) -> Iterator[Place]:
    """Advice that holds when it is followed, gaps that fail less by chance, and errored requests' measures."""
    yield from _changes_in_all(fresh)
    yield from _failed_gaps(fresh)
    yield from _typed_measures_with_errors(fresh)
    yield from _draws_and_judged_counts(fresh)
    yield from _marked_for_people(fresh)
    for key in ("labels_missing", "fresh_test", "checks_needed"):
        yield ("gates", ANY, key)
    yield ("evaluations", ANY, "judged", "checks_needed")


def _draws_and_judged_counts(fresh: Assessment) -> Iterator[Place]:
    """A typed draw is tested within each slice, and a count is people's where they checked every answer."""
    for name, evaluation in fresh.bundle.evaluations.items():
        system = SystemResults.of_release(evaluation)
        is_retested = evaluation.reading is None and system.draw_stands_for(system.whole) == "nothing"
        if is_retested:
            yield ("evaluations", name, "slices")
        for index, gate in enumerate(fresh.gates):
            if gate.evaluation == name and is_retested and (gate.where or gate.each):
                yield ("gates", index)
            elif gate.evaluation == name and evaluation.counts.audit and isinstance(gate.sort, CountLimit):
                yield from (("gates", index, key) for key in ("bound", "range", "rate", "rate_bound"))


def _changes_in_all(fresh: Assessment) -> Iterator[Place]:
    """A request that was unanswered and is right counts as fixed, and one that went the other way as lost."""
    for name, figures in fresh.evaluations.items():
        paired = figures.baseline.paired if figures.baseline else None
        if paired and (paired.newly_answered or paired.lost):
            yield from (("evaluations", name, "baseline", "paired", key) for key in ("fixed", "p"))


def _marked_for_people(fresh: Assessment) -> Iterator[Place]:
    """With no review queue, an answer in a class that people handle is not unresolved."""
    bundle = fresh.bundle
    if bundle.review_queue is None and any(evaluation.sent_to_people for evaluation in bundle.feeding.values()):
        yield ("queue", "unresolved")


def _failed_gaps(fresh: Assessment) -> Iterator[Place]:
    for index, gate in enumerate(fresh.gates):
        if gate.widest and gate.status == "fail":
            yield ("gates", index, "widest")


def _typed_measures_with_errors(fresh: Assessment) -> Iterator[Place]:
    for index, gate in enumerate(fresh.gates):
        evaluation = fresh.bundle.evaluations[gate.evaluation]
        if gate.measure is not None and evaluation.reading is None and evaluation.counts.coverage.errored:
            yield from (("gates", index, key) for key in ("bound", "range", "rate"))


CHANGES: list[MethodChange] = [MethodChange(2, _methods_2), MethodChange(3, _methods_3)]
"""Oldest first, numbered from 2."""


def current() -> int:
    """The `methods` number that a new record gets."""
    if not CHANGES:
        return 1
    return CHANGES[-1].number


def changed_since(methods: int, fresh: Assessment) -> list[Place]:
    """The places of the figures that have changed since a record was made with these methods."""
    places: list[Place] = []
    for change in CHANGES:
        if change.number > methods:
            places.extend(change.places(fresh))
    return places


def covers(prefix: Place, place: Place) -> bool:
    """Whether `place` is at or beneath `prefix`."""
    if len(place) < len(prefix):
        return False
    return all(wanted in (ANY, step) for wanted, step in zip(prefix, place, strict=False))
