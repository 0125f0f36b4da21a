"""Splits an audit between a judge's verdicts, so that a larger audit only adds to a smaller one."""

from releaserecord.stats.judge import Allocation, Stratum, allocate

_FIRST_STAGE = 10


def growing_allocation(flagged: int, passed: int, size: int) -> Allocation:
    """How many of the flagged and of the passed answers to check, `size` in all, or else every one.

    The best split for a larger size may give one verdict fewer. So checks are dealt one at a time, in stages that
    double, each to the verdict that is further short of the best split for that stage.
    """
    size = min(size, flagged + passed)
    of_flagged = of_passed = 0
    stage = _FIRST_STAGE
    while of_flagged + of_passed < size:
        best = allocate(Stratum(flagged), Stratum(passed), stage)
        for _ in range(min(stage, size) - of_flagged - of_passed):
            if of_flagged < best.flagged and of_flagged * best.passed <= of_passed * best.flagged:
                of_flagged += 1
            else:
                of_passed += 1
        stage *= 2
    return Allocation(of_flagged, of_passed)
