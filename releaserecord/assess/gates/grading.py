"""Plans how many more answers people should grade, to settle a gate on a judged quality."""

import math
from functools import partial

from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.gate_sorts import PercentileLimit
from releaserecord.record.counted.named import Values
from releaserecord.record.figures.interval import Interval
from releaserecord.stats.groups import INDEPENDENT, Allowance, allowance, deviations
from releaserecord.stats.judge import Stratum, grades_to_pass

_FEWEST = 10


def grades_needed(case: Case, draw: Stratum) -> int | None:
    """`draw` is of the whole test's answers. None if it is the drawn rows or the test that falls short.

    The grades to come are taken to be like people's in this slice, or else in the whole test, or else like the judge's.
    """
    every, people = case.every_row.grades, case.system.whole.by_people
    so_far = case.tally.grades if case.sampled else None
    in_whole = people.sample.grades if people and people.sample else None
    like = next((values for values in (so_far, in_whole, every) if values and values.known), None)
    if every is None or like is None or not every.size:
        return None
    part = Stratum(every.size, so_far.size if so_far else 0)
    counted, limit = _as_badness(case, like)
    more = grades_to_pass(part, draw, counted, limit, partial(_expected_groups, every, _clustering(every, so_far)))
    if more == 0:  # by the plan, which is not exact, only the drawn answers' missing grades can stand in the way
        return None if so_far and so_far.missing else min(_FEWEST, round(draw.unchecked))
    return more


def _as_badness(case: Case, values: Values) -> tuple[list[tuple[float, float]], float]:
    """The values with their counts, and the limit on their mean, on a scale from 0 to 1 on which 1 is the worst."""
    metric, sort, possible = case.metric, case.gate.sort, case.evaluation.measures[case.metric.name].range
    assert possible is not None, "a sound quality has a range"
    best, worst = metric.better_end(possible), metric.worse_end(possible)
    ends = [(metric.worse_end(Interval(one.least, one.greatest)), one.requests) for one in values.trusted.bins]
    ends.append((worst, values.errored))
    if isinstance(sort, PercentileLimit):
        beyond = sum(n for value, n in ends if not case.meets(value))
        return [(0, sum(n for _, n in ends) - beyond), (1, beyond)], 1 - sort.share_needed
    return [((value - best) / (worst - best), n) for value, n in ends], (case.gate.limit - best) / (worst - best)


def _clustering(every: Values, so_far: Values | None) -> float:
    """The design effect that grading every answer would have, by the judge's grades or by people's."""
    if every.sums is None:
        return 1.0
    effects = [1.0, _effect(every)]
    if so_far and so_far.size:
        effects.append(1 + (_effect(so_far) - 1) * every.size / so_far.size)
    return min(every.sums.upper.largest, max(effects))


def _effect(values: Values) -> float:
    """With no group added."""
    if values.sums is None or not values.size:
        return 1.0
    total, value_squares, size_squares, products, squares, largest = values.sums.upper
    mean = total / values.size
    of_answers = value_squares - total * mean
    return deviations((size_squares, products, squares, largest), mean) / of_answers if of_answers > 0 else 1.0


def _expected_groups(every: Values, clustering: float, size: float, mean: float, variance: float) -> Allowance:
    """For so many answers drawn at random from `every`. The more there are, the more of them share a group."""
    if every.sums is None:
        return INDEPENDENT
    share, of_all = size / every.size, every.sums.upper
    size_squares = size * (1 + (of_all.size_squares / every.size - 1) * share)
    largest = min(of_all.largest, size, 1 + of_all.largest * share + 2 * math.sqrt(of_all.largest * share))
    spread = size * variance * (1 + (clustering - 1) * share)
    sums = size_squares, mean * size_squares, mean**2 * size_squares + spread, largest
    return allowance(sums, size, size * mean, size * (variance + mean**2))
