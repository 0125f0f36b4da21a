"""A risk-coverage curve must be monotonic and hold the operating point."""

import math
from itertools import pairwise

from releaserecord.bundle import limits
from releaserecord.bundle.checks.common import Found, problem
from releaserecord.bundle.counts import Point
from releaserecord.bundle.evaluation import Abstention
from releaserecord.bundle.tally import Tally
from releaserecord.problems import Place


def check_curve(points: list[Point], policy: Abstention, tally: Tally, place: Place) -> Found:
    if len(points) > limits.CURVE_POINTS:
        yield problem("over-limit", place, f"is over the limit of {limits.CURVE_POINTS:,} points")
        return
    coverage, unlabelled = tally.counts.coverage, tally.counts.label_completion.missing
    for index, point in enumerate(points):
        if point.answered > coverage.eligible - coverage.errored:
            message = f"answers {point.answered:,}, of {coverage.eligible:,} eligible less {coverage.errored:,} errored"
            yield problem("curve-disagrees", (*place, index), message)
        if point.wrong + (point.unlabelled or 0) > point.answered or (point.fp or 0) + (point.fn or 0) > point.wrong:
            yield problem("curve-disagrees", (*place, index), f"has parts that exceed their total: {_spell(point)}")
    operating = Point.model_construct(
        threshold=policy.threshold, answered=coverage.answered, wrong=tally.wrong, unlabelled=unlabelled
    )
    if not any(_same(point, operating) for point in points):
        yield problem("curve-disagrees", place, f"does not hold the operating point: {_spell(operating)}")
        return

    def looseness(point: Point) -> float:
        return math.inf if point.threshold is None else -policy.direction * point.threshold

    placed = points if policy.threshold is None else [*points, operating]
    for strict, loose in pairwise(sorted(placed, key=looseness)):
        if not (_same(strict, loose) if looseness(strict) == looseness(loose) else _grows(strict, loose)):
            yield problem("curve-disagrees", place, f"is not monotonic: {_spell(strict)}, but {_spell(loose)}")
            return


def _same(first: Point, second: Point) -> bool:
    return _grows(first, second) and _grows(second, first)


def _grows(strict: Point, loose: Point) -> bool:
    """A looser threshold only adds answers, each of them right, wrong or unlabelled."""
    wrong = loose.wrong - strict.wrong
    unlabelled = 0 if loose.unlabelled is None or strict.unlabelled is None else loose.unlabelled - strict.unlabelled
    return min(wrong, unlabelled, loose.answered - strict.answered - wrong - unlabelled) >= 0


def _spell(point: Point) -> str:
    at = "with no threshold" if point.threshold is None else f"at {point.threshold:g}"
    unlabelled = f", {point.unlabelled:,} unlabelled" if point.unlabelled else ""
    return f"{point.answered:,} answered, {point.wrong:,} wrong{unlabelled} {at}"
