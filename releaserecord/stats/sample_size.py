"""How large a test must be to have a good chance of showing that a rate is within a limit."""

import math
from bisect import bisect_left
from functools import lru_cache

from scipy.special import betaincc

from releaserecord.stats.binomial import ALPHA, fewest, upper
from releaserecord.stats.groups import INDEPENDENT, Allowance, Sums, allowance_like, deviations

POWER = 0.8
_BAD_LUCK = 1.3
"""In standard errors. An 80% chance alone would need 0.84, but the design effect and the largest group vary too."""


@lru_cache(maxsize=4096)
def size_to_pass(expected: float, limit: float) -> int | None:
    """The smallest size from which every larger test has an 80% chance that its upper bound meets `limit`.

    None if the expected rate is not below the limit, or if it would take about a billion requests or more.

    The chance is a saw: it jumps at each size that allows one more error, and falls until the next. So this finds a
    tooth from which all are high enough, and walks back while the bottom of the one before is too.
    """
    if expected >= limit:
        return None
    if limit >= 1:
        return 1

    def is_past_the_dips(errors: int) -> bool:
        size = _size_allowing(errors, limit)
        # This asks for one request more than the tooth has, which covers the rounding of every later tooth's size.
        return size is None or _chance_of_at_most(errors - 1, size, expected) >= POWER

    errors = fewest(is_past_the_dips)
    if errors is None:
        return None
    size = _size_allowing(errors, limit)
    while size is not None and _chance_of_at_most(errors - 1, size - 1, expected) >= POWER:
        errors -= 1
        size = _size_allowing_below(size, errors, limit)
    return size


def more_labels_pass(errors: int, labelled: int, size: int, limit: float, groups: Allowance = INDEPENDENT) -> bool:
    """Whether labelling up to `size` has an 80% chance that the upper bound meets `limit`, at the observed rate."""
    more, rate = size - labelled, errors / max(labelled, 1)
    further = bisect_left(range(more), POWER, key=lambda found: _chance_of_at_most(found, more, rate))
    return upper(*groups.above(errors + further, size)) <= limit


def size_in_groups(expected: float, limit: float, k: float, n: float, sums: Sums) -> int | None:
    """The same for a test in groups like those that gave k of n: the size that passes even with some bad luck."""
    if expected >= limit:
        return None
    mean_size, largest = sums[0] / n, sums[3]
    variance = deviations(sums, k / n) / n
    if k:
        variance *= expected * n / k  # k also counts the missing labels, which a fresh test does without

    def is_enough(size: int) -> bool:
        rate = min(1.0, expected + _BAD_LUCK * math.sqrt(variance / size))
        spread = variance * rate / expected if expected else 0.0
        groups = allowance_like(size, rate, spread, mean_size, largest)
        return upper(*groups.above(size * rate, size)) <= limit

    return fewest(is_enough)


def _chance_of_at_most(errors: int, size: int, rate: float) -> float:
    if errors < 0:
        return 0.0
    if errors >= size:
        return 1.0
    return float(betaincc(errors + 1, size - errors, rate))


def _passes(errors: int, size: int, limit: float) -> bool:
    return _chance_of_at_most(errors, size, limit) <= ALPHA


def _size_allowing(errors: int, limit: float) -> int | None:
    """The smallest test that passes with so many errors."""
    return fewest(lambda size: _passes(errors, size, limit))


def _size_allowing_below(enough: int, errors: int, limit: float) -> int:
    """The same, searched for downwards from a size that is enough. That is quicker when it is near."""
    too_many_removed = fewest(lambda removed: not _passes(errors, enough - removed, limit), enough) or enough
    return enough - too_many_removed + 1
