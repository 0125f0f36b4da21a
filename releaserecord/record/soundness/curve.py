"""A risk-coverage curve must be monotonic and hold the operating point."""

import math
from itertools import pairwise

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted.counts import Coverage, Point
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import Abstention


def check_curve(points: list[Point], tally: Tally, place: Place) -> Problems:
    """`tally` is the whole test, at the threshold in use."""
    policy, counts = tally.terms.policy, tally.counts
    for index, point in enumerate(points):
        yield from _check_point(point, counts.coverage, (*place, index))
    operating = Point(
        threshold=policy.threshold,
        answered=counts.coverage.answered,
        wrong=tally.wrong,
        unlabelled=counts.label_completion.missing,
    )
    if not any(_same(point, operating) for point in points):
        yield problem("curve-disagrees", place, f"does not hold the operating point: {_spell(operating)}")
    elif policy.threshold is None:
        yield from _check_monotonic(points, policy, place)
    else:
        yield from _check_monotonic([*points, operating], policy, place)


def _check_point(point: Point, coverage: Coverage, place: Place) -> Problems:
    if point.answered > coverage.eligible - coverage.errored:
        message = f"answers {point.answered:,}, of {coverage.eligible:,} eligible less {coverage.errored:,} errored"
        yield problem("curve-disagrees", place, message)
    not_right = point.wrong + (point.unlabelled or 0)
    named_errors = (point.fp or 0) + (point.fn or 0)
    if not_right > point.answered or named_errors > point.wrong:
        yield problem("curve-disagrees", place, f"has parts that exceed their total: {_spell(point)}")


def _check_monotonic(points: list[Point], policy: Abstention, place: Place) -> Problems:
    def looseness(point: Point) -> float:
        if point.threshold is None:
            return math.inf
        return -policy.direction * point.threshold

    for strict, loose in pairwise(sorted(points, key=looseness)):
        follows = _same if strict.threshold == loose.threshold else _grows
        if not follows(strict, loose):
            yield problem("curve-disagrees", place, f"is not monotonic: {_spell(strict)}, but {_spell(loose)}")
            return


def _same(first: Point, second: Point) -> bool:
    return _grows(first, second) and _grows(second, first)


def _grows(strict: Point, loose: Point) -> bool:
    """A looser threshold only adds answers, each of them right, wrong or unlabelled."""
    wrong = loose.wrong - strict.wrong
    unlabelled = 0
    if loose.unlabelled is not None and strict.unlabelled is not None:
        unlabelled = loose.unlabelled - strict.unlabelled
    right = loose.answered - strict.answered - wrong - unlabelled
    return min(right, wrong, unlabelled) >= 0


def _spell(point: Point) -> str:
    text = f"{point.answered:,} answered, {point.wrong:,} wrong"
    if point.unlabelled:
        text += f", {point.unlabelled:,} unlabelled"
    if point.threshold is None:
        return f"{text} with no threshold"
    return f"{text} at {point.threshold:g}"
