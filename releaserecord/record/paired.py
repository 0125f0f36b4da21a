"""What changed for the requests that both a release and its baseline were given."""

from functools import cached_property
from typing import Annotated, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_2, Count, Stored
from releaserecord.record.parts import Part


class Move(NamedTuple):
    """So many requests were in one part under the baseline, and are in another, or the same, now."""

    before: Part
    after: Part
    requests: Count


class Moves(Stored):
    """The moves in the whole test or in one slice, for one class."""

    dimension: str | None = None
    value: str | None = None
    of_class: str | None = None
    """None for the positive class, and where there are no classes."""
    cells: list[Move]


class Paired(Stored):
    requests: Count
    unmatched: Count = 0
    """Eligible requests, or groups, that only one system was given."""
    fixed: Count
    broken: Count
    newly_escalated: Count
    newly_answered: Count
    moves: Annotated[list[Moves], SINCE_FORMAT_2] = []
    """For the whole test, and for each slice and class that a gate compares with the baseline."""

    @cached_property
    def cells_by_place(self) -> dict[tuple[str | None, str | None, str | None], list[Move]]:
        """(dimension, value, class) → its moves."""
        return {(moves.dimension, moves.value, moves.of_class): moves.cells for moves in self.moves}
