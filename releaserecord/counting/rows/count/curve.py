"""The totals that other thresholds would give."""

import math
from itertools import accumulate

import numpy as np

from releaserecord.counting.rows.count.measure_columns import measure_columns
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.record.counted.counts import Point
from releaserecord.record.counted.outcome import is_on_the_curve
from releaserecord.record.counted.parts import UNLABELLED, WRONG, Part, Parts
from releaserecord.record.counted.terms import Abstention
from releaserecord.stats.curve import Integers, Scores, spread
from releaserecord.stats.week import Floats

_MOST_POINTS = 1_000
"""A recount must choose the same points as the record did, so this does not follow the limit on typed curves."""


def count_curve(requests: Requests, answered: int) -> list[Point]:
    """The risk-coverage curve, through the point at which the system runs, with `answered` requests."""
    policy = requests.terms.policy
    nothing_answered = Point(threshold=policy.threshold, answered=0, wrong=0)
    if requests.terms.quality:
        nothing_answered = nothing_answered.but(total=0.0)
    scores = _scores_of_answers(requests)
    if scores is None:
        return [] if policy.threshold is None else [nothing_answered]
    points = _points(requests, scores, answered)
    if not answered:
        return [nothing_answered, *points]
    return points


def _scores_of_answers(requests: Requests) -> Scores | None:
    if not requests.has("score"):
        return None
    direction = requests.terms.policy.direction
    return requests.scores("score", direction, is_on_the_curve)


def _points(requests: Requests, scores: Scores, answered: int) -> list[Point]:
    terms = requests.terms
    levels, reaching = scores.levels()
    kept = _levels_to_keep(reaching, answered)
    parts = [outcome.with_no_threshold().part(terms.positive_class) for outcome in requests.outcomes]

    def count(wanted: Parts) -> list[int]:
        counts: list[int] = scores.reaching(levels[kept], [part in wanted for part in parts]).tolist()
        return counts

    wrong, unlabelled = count(WRONG), count(UNLABELLED)
    points = []
    for position, level in enumerate(kept.tolist()):
        point = Point(answered=int(reaching[level]), wrong=wrong[position], unlabelled=unlabelled[position])
        if point.answered == answered and terms.policy.threshold is not None:
            points.append(point.but(threshold=terms.policy.threshold))
        else:
            points.append(point.but(threshold=_threshold(terms.policy, levels, level)))
    if terms.quality:
        return [point.but(total=total) for point, total in zip(points, _totals(requests, levels[kept]), strict=True)]
    if terms.positive_class is None:
        return points
    false_alarms, missed = count(Parts({Part.FALSE_ALARM})), count(Parts({Part.MISSED}))
    return [point.but(fp=fp, fn=fn) for point, fp, fn in zip(points, false_alarms, missed, strict=True)]


def _totals(requests: Requests, levels: Floats) -> list[float]:
    """The sum of the quality's known values down to each of these scores. The order of the rows changes nothing."""
    (column,) = (one for one in measure_columns(requests) if one.name == requests.terms.quality)
    scores, values = requests.engine.arrays(
        f"""SELECT {requests.terms.policy.direction} * r_score_number AS score, n * {column.number} AS value
        FROM {requests.rows} WHERE {column.is_read} AND value IS NOT NULL"""
    )
    stretch = np.searchsorted(-levels, -scores).astype(np.int16)
    ends = np.cumsum(np.bincount(stretch, minlength=len(levels)))
    by_stretch = np.split(values[np.argsort(stretch, kind="stable")], ends[:-1])
    return list(accumulate(math.fsum(part.data) for part in by_stretch))


def _levels_to_keep(reaching: Integers, answered: int) -> Integers:
    """Indices of the levels, thinned evenly where there are too many, with room for the point at which it runs."""
    wanted = len(reaching)
    if not answered:
        wanted += 1
    room = _MOST_POINTS
    if wanted > _MOST_POINTS:
        room -= 1
    return np.union1d(spread(reaching, room), np.flatnonzero(reaching == answered))


def _threshold(policy: Abstention, levels: Floats, level: int) -> float | None:
    """The threshold that takes in the scores down to this level. None answers every request."""
    if policy.strict:
        level += 1  # under `above` or `below`, it is the first score that is left out
    if level == len(levels):
        return None
    return policy.direction * float(levels[level]) + 0.0  # adding 0.0 turns −0.0 into 0.0
