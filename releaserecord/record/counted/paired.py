"""What changed for the requests that both a release and its baseline were given."""

from functools import cached_property
from typing import Annotated, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_2, Count, Stored
from releaserecord.record.counted.named import Differences
from releaserecord.record.counted.parts import Part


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
    check: str | None = None
    """With it, the parts are those of this check: right where an answer passes it, and wrong where it fails."""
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
    """For the whole test, and for each slice, class and check that a gate compares with the baseline."""
    differences: Annotated[list[Differences], SINCE_FORMAT_2] = []
    """For each measure's mean that a gate compares with the baseline's."""

    @cached_property
    def cells_by_place(self) -> dict[tuple[str | None, str | None, str | None], list[Move]]:
        """(dimension, value, class) → its moves."""
        of_outcomes = [moves for moves in self.moves if moves.check is None]
        return {(moves.dimension, moves.value, moves.of_class): moves.cells for moves in of_outcomes}

    @cached_property
    def cells_by_check(self) -> dict[tuple[str | None, str | None, str], list[Move]]:
        """(dimension, value, check) → its moves."""
        return {(moves.dimension, moves.value, moves.check): moves.cells for moves in self.moves if moves.check}
