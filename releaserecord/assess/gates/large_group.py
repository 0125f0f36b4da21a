"""Finds whether one large group is why a gate is unproven, as its bound allows for another as large."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from releaserecord.assess.gates.case import Case
from releaserecord.record.base import Stored
from releaserecord.record.counted.groups import GroupSums, MeanSums
from releaserecord.record.counted.score_order import GroupSizes
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.metrics.overall import COVERAGE

_TIMES_THE_USUAL = 3


def to_blame(case: Case, judge: Callable[[Case], Judgement]) -> int | None:
    """The size of the largest group, if it is unusual and the case would pass with an added group of the usual size."""
    requests = COVERAGE.fractions(case.tally).most
    if requests.sums is None:
        return None
    size_squares, _, _, largest = requests.sums
    if largest == requests.n:
        return None
    usual = math.ceil((size_squares - largest**2) / (requests.n - largest))
    if largest < _TIMES_THE_USUAL * usual:
        return None
    tally = replace(case.tally, counts=_with_largest(case.tally.counts, usual))
    return int(largest) if judge(replace(case, tally=tally)).status == "pass" else None


def _with_largest(value: Any, size: int) -> Any:
    """A copy in which no sums, at any depth, have a largest group over this size."""
    match value:
        case GroupSums() | GroupSizes() | MeanSums():
            return value._replace(largest=min(value.largest, size))
        case Stored():
            return value.but(**{name: _with_largest(item, size) for name, item in value})
        case dict():
            return {key: _with_largest(item, size) for key, item in value.items()}
        case tuple():
            return type(value)(*(_with_largest(item, size) for item in value))
    return value
