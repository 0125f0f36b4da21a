"""How a `positive_score` orders the real cases and the others. It holds no score."""

from typing import NamedTuple

from releaserecord.record.base import Count, Stored

CURVE_POINTS = 101


class GroupSizes(NamedTuple):
    """For one class. Each group has m requests that are known to be of it."""

    squares: Count
    """Σm²."""
    largest: Count


class ClassGroups(NamedTuple):
    positives: GroupSizes
    negatives: GroupSizes


class Reached(NamedTuple):
    """How many requests of each class have some score, or a higher one."""

    negatives: Count
    positives: Count


class ScoreOrder(Stored):
    """Of the eligible requests that have both a label and a score, answered or not."""

    positives: Count
    negatives: Count
    twice_u: Count
    """Twice the Mann-Whitney U: 2 for each pair in which the positive scores higher, and 1 for each tie."""
    groups: ClassGroups | None = None
    """Of the requests that have a label, with a score or not."""
    curve: list[Reached] = []
    """For a whole test: up to `CURVE_POINTS` corners of the ROC curve, from none of the requests to all."""


NO_SCORES = ScoreOrder(positives=0, negatives=0, twice_u=0)
