"""The changes of method. No old method is kept: a row says which figures of an older record may come out differently.

A change to how gates on F1 are bounded would be:

    def _f1_gates(fresh: Assessment) -> list[Place]:
        return [("gates", index) for index, gate in enumerate(fresh.gates) if gate.definition is F1]

    CHANGES = [MethodChange(2, _f1_gates)]

A new figure, new wording, and another listing need no row.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from releaserecord.problems import Place
from releaserecord.record.assessment import Assessment

ANY = "*"
"""In a place, stands for any one key or index, as in `("evaluations", ANY, "cost", "bound")`."""


@dataclass(frozen=True)
class MethodChange:
    number: int
    places: Callable[[Assessment], Iterable[Place]]
    """Where the figures that it changed are, in a fresh assessment. A place covers everything beneath it.

    The items of a listing are compared whole, so name the listing and not a figure inside it.
    """


CHANGES: list[MethodChange] = []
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
