"""What changed for the requests that both a release and its baseline were given, and how many only one was."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_2, SINCE_FORMAT_3, Count, Stored
from releaserecord.record.counted.groups import Product
from releaserecord.record.counted.named import Differences, Over, Values
from releaserecord.record.counted.parts import ESCALATED, RIGHT, UNLABELLED, WRONG, Part

Result = Literal["right", "wrong", "unlabelled", "unanswered"]
_PARTS_OF: dict[Result, frozenset[Part]] = {
    "right": RIGHT,
    "wrong": WRONG,
    "unlabelled": UNLABELLED,
    "unanswered": ESCALATED,
}
RESULTS = tuple(_PARTS_OF)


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
    products: Annotated[list[Product], SINCE_FORMAT_3] = []
    """Over groups, of the parts under both systems, as `sort_name` names them."""


Side = Literal["before", "after"]


def sort_name(side: Side, part: Part) -> str:
    return f"{side} {part}"


class Given(NamedTuple):
    """Some requests, how many of them were answered, and how many groups they are in."""

    requests: Count = 0
    answers: Count = 0
    groups: Count = 0

    def size(self, over: Over) -> int:
        return self.answers if over == "answers" else self.requests


class Unshared(Stored):
    """The requests that only one system was given, in the whole test or in one slice. The other's result is unknown."""

    dimension: str | None = None
    value: str | None = None
    only_release: Given = Given()
    only_baseline: Given = Given()

    @property
    def requests(self) -> int:
        return self.only_release.requests + self.only_baseline.requests

    def aligned(self, differences: int, over: Over, now: Values, before: Values) -> tuple[Values, Values] | None:
        """Both systems' values of a measure on all the requests, with the unknown ones missing.

        None unless so many differences account for every value of both.
        """
        shared = differences - self.requests
        if not shared == now.size - self.only_release.size(over) == before.size - self.only_baseline.size(over):
            return None
        return _filled_to(differences, now), _filled_to(differences, before)


def _filled_to(size: int, values: Values) -> Values:
    without_errored = values.without_errored and _filled_to(size, values.without_errored)
    return values.but(missing=size - values.known, without_errored=without_errored)


class Paired(Stored):
    requests: Count
    unmatched: Count = 0
    """Eligible requests, or groups, that only one system was given."""
    fixed: Count
    """Wrong, and now right. `results` also has those that were unanswered."""
    broken: Count
    """Of graded answers, these two are those whose quality is better than the baseline's, and worse."""
    newly_escalated: Count
    newly_answered: Count
    moves: Annotated[list[Moves], SINCE_FORMAT_2] = []
    """For the whole test, and for each slice, class and check that a gate compares with the baseline."""
    differences: Annotated[list[Differences], SINCE_FORMAT_2] = []
    """For each measure's mean that a gate compares with the baseline's."""

    @cached_property
    def moves_by_place(self) -> dict[tuple[str | None, str | None, str | None], Moves]:
        """(dimension, value, class) → its moves."""
        of_outcomes = [moves for moves in self.moves if moves.check is None]
        return {(moves.dimension, moves.value, moves.of_class): moves for moves in of_outcomes}

    @cached_property
    def results(self) -> Counter[tuple[Result, Result]]:
        """(the baseline's result, the release's) → requests, in the whole test. Empty if no moves were counted."""
        result_of = {part: result for result, parts in _PARTS_OF.items() for part in parts}
        whole = self.moves_by_place.get((None, None, None))
        found: Counter[tuple[Result, Result]] = Counter()
        for move in whole.cells if whole else ():
            if move.before in result_of and move.after in result_of:
                found[result_of[move.before], result_of[move.after]] += move.requests
        return found

    @cached_property
    def moves_by_check(self) -> dict[tuple[str | None, str | None, str], Moves]:
        """(dimension, value, check) → its moves."""
        return {(moves.dimension, moves.value, moves.check): moves for moves in self.moves if moves.check}
