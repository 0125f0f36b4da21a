"""The share of wrong answers, from a judge's verdicts and people's checks of a random few within each verdict."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri

from releaserecord.stats import binomial
from releaserecord.stats.beta import Array, Beta, Nodes
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.groups import INDEPENDENT, Allowance
from releaserecord.stats.mean import mean_upper
from releaserecord.stats.quantile import upper_quantile

_EVERY = 3
"""Two variables' nodes are crossed, so only every third is used. That moves a bound by far less than one check does."""
_ONE_IN_FIVE = float(ndtri(0.8))
"""A plan allows for this many standard deviations of bad luck, and so has a fair chance."""
_POOLED = 100
"""When checks are planned for a slice, the whole test's rate counts as this many of its own."""
_MOST_UNSEEN = 0.4
"""Few checks say almost nothing, so a plan takes the truth to be at most this share of the way to the limit."""
_ROUND_SIZES = [size * 10**power for power in range(9) for size in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)]


@dataclass(frozen=True)
class Stratum:
    """The answers with one of the judge's verdicts."""

    answers: float
    checked: float = 0
    wrong: float = 0
    """Among the checked."""

    @property
    def unchecked(self) -> float:
        return self.answers - self.checked

    def risk(self, if_unchecked: float) -> float:
        """The share that people found wrong."""
        if not self.checked:
            return if_unchecked
        return self.wrong / self.checked

    def turned(self) -> "Stratum":
        """With right and wrong swapped."""
        return Stratum(self.answers, self.checked, self.checked - self.wrong)


class Allowances(NamedTuple):
    """What an upper bound allows for groups, in each share that it rests on."""

    more_flagged: Allowance = INDEPENDENT
    fewer_flagged: Allowance = INDEPENDENT
    flagged: Allowance = INDEPENDENT
    """In the share of the flagged answers that are wrong."""
    passed: Allowance = INDEPENDENT


NO_GROUPS = Allowances()


class Allocation(NamedTuple):
    """How many more answers to check, within each verdict."""

    flagged: int
    passed: int


def estimate(flagged: Stratum, passed: Stratum, if_unchecked: float) -> float:
    """The corrected risk. A verdict that nobody checked is taken to have the risk `if_unchecked`."""
    wrong = flagged.answers * flagged.risk(if_unchecked) + passed.answers * passed.risk(if_unchecked)
    return wrong / (flagged.answers + passed.answers)


def upper(flagged: Stratum, passed: Stratum, alpha: float = ALPHA, groups: Allowances = NO_GROUPS) -> float:
    """The upper quantile of P·U₁ + (1 − P)·U₀, with the flagged share P at whichever of its bounds gives more."""
    answers = flagged.answers + passed.answers
    first = Beta.above(*groups.flagged.above(flagged.wrong, flagged.checked))
    second = Beta.above(*groups.passed.above(passed.wrong, passed.checked))
    shares = [
        Beta.above(*groups.more_flagged.above(flagged.answers, answers)),
        Beta.below(*groups.fewer_flagged.below(flagged.answers, answers)),
    ]
    return max(_quantile_of_mixture(share, first, second, alpha) for share in shares)


def lower(flagged: Stratum, passed: Stratum, alpha: float = ALPHA, groups: Allowances = NO_GROUPS) -> float:
    """One less the upper bound on the share of right answers, which `groups` is for."""
    return 1 - upper(flagged.turned(), passed.turned(), alpha, groups)


def _quantile_of_mixture(share: Beta, first: Beta, second: Beta, alpha: float) -> float:
    """The mixture is a straight line in each variable. The one that moves it most is taken exactly."""
    p, gap = share.nodes.mean(), first.nodes.mean() - second.nodes.mean()
    by_share = gap**2 * share.nodes.variance()
    by_first = p**2 * first.nodes.variance()
    by_second = (1 - p) ** 2 * second.nodes.variance()
    if by_share > max(by_first, by_second):
        firsts, seconds, weights = _crossed(first.nodes, second.nodes)
        return _quantile_of_lines(share, seconds, firsts - seconds, weights, alpha)
    if by_first > by_second:
        shares, seconds, weights = _crossed(share.nodes, second.nodes)
        return _quantile_of_lines(first, (1 - shares) * seconds, shares, weights, alpha)
    shares, firsts, weights = _crossed(share.nodes, first.nodes)
    return _quantile_of_lines(second, shares * firsts, 1 - shares, weights, alpha)


def _crossed(one: Nodes, other: Nodes) -> tuple[Array, Array, Array]:
    """Every pair of their values, and its weight."""
    ones, others = np.meshgrid(one.values[::_EVERY], other.values[::_EVERY], indexing="ij")
    weights = np.outer(one.weights[::_EVERY], other.weights[::_EVERY])
    return ones.ravel(), others.ravel(), weights.ravel() / weights.sum()


def _quantile_of_lines(variable: Beta, starts: Array, slopes: Array, weights: Array, alpha: float) -> float:
    """The upper quantile of start + slope × variable, where the line is drawn by its weight."""
    means = Nodes(starts + slopes * variable.nodes.mean(), weights)
    if variable.is_constant:
        return min(1.0, float(means.values.max()))
    variance = means.variance() + float(weights @ slopes**2) * variable.nodes.variance()
    slopes = np.where(np.abs(slopes) < 1e-100, 1e-100, slopes)

    def chance_below(t: float) -> float:
        chances = variable.chance_below(np.clip((t - starts) / slopes, 0, 1))
        return float(weights @ np.where(slopes > 0, chances, 1 - chances))

    return upper_quantile(chance_below, alpha, means.mean(), variance, most=1.0)


def allocate(flagged: Stratum, passed: Stratum, more: int) -> Allocation:
    """Splits `more` checks between the verdicts so that the bound is expected to be lowest.

    Neither gets more than it has unchecked. Each gets a tenth if it has that many, as the estimate needs both.
    """
    flagged_left, passed_left = round(flagged.unchecked), round(passed.unchecked)
    more = min(more, flagged_left + passed_left)
    least, most = max(0, more - passed_left), min(more, flagged_left)
    tenth = math.ceil(more / 10)
    options = np.clip(np.linspace(tenth, more - tenth, 41).round(), least, most)
    # Until checks say otherwise, a judge is taken to be fairly good. That steers the draw, and is in no bound.
    flagged_mean, flagged_margin = _expected_wrong(flagged, options, usual_risk=0.8)
    passed_mean, passed_margin = _expected_wrong(passed, more - options, usual_risk=0.02)
    best = int(options[np.argmin(flagged_mean + passed_mean + np.hypot(flagged_margin, passed_margin))])
    return Allocation(best, more - best)


def _expected_wrong(stratum: Stratum, more: Array, usual_risk: float) -> tuple[Array, Array]:
    """The stratum's part of the bound after more checks, in answers: its mean, and the margin above that."""
    risk = (stratum.wrong + 10 * usual_risk) / (stratum.checked + 10)
    checked, wrong = stratum.checked + more, stratum.wrong + risk * more
    mean = (wrong + 1) / (checked + 1)
    bound = betaincinv(wrong + 1, np.maximum(checked - wrong, 1e-9), 1 - ALPHA)
    return stratum.answers * mean, stratum.answers * (bound - mean)


def checks_to_pass(
    flagged: Stratum,
    passed: Stratum,
    limit: float,
    groups: Callable[[Stratum, Stratum], Allowances] = lambda *_: NO_GROUPS,
    whole: tuple[Stratum, Stratum] | None = None,
) -> int | None:
    """A round number of further checks that is likely to bring the bound within `limit`. None if no number is.

    `groups` gives what the bound allows for them after the checks.
    For a slice, `whole` is the flagged and the passed answers of the whole test, from which the checks are drawn.
    """
    all_flagged, all_passed = whole or (flagged, passed)
    risks = _risk(flagged, all_flagged.risk(if_unchecked=1)), _risk(passed, all_passed.risk(if_unchecked=0))

    def is_enough(more: int, worse_by: float) -> bool:
        allocation = allocate(all_flagged, all_passed, more)
        after_flagged = _after(flagged, all_flagged, allocation.flagged, risks[0], worse_by)
        after_passed = _after(passed, all_passed, allocation.passed, risks[1], worse_by)
        return upper(after_flagged, after_passed, ALPHA, groups(after_flagged, after_passed)) <= limit

    left = all_flagged.unchecked + all_passed.unchecked
    return _first_round_size(is_enough, round(left), _unseen_risk((flagged, passed), risks, limit))


def labels_to_pass(
    part: Stratum, whole: Stratum, risk: float, limit: float, groups: Callable[[Stratum], Allowance]
) -> int | None:
    """The same for a plain random sample of `whole`, and a share within `part` that has been `risk` so far."""

    def is_enough(more: int, worse_by: float) -> bool:
        after = _after(part, whole, more, risk, worse_by)
        return binomial.upper(*groups(after).above(after.wrong, after.checked)) <= limit

    if part.checked and is_enough(0, 0):
        return 0
    return _first_round_size(is_enough, round(whole.unchecked), _unseen_risk((part,), (risk,), limit))


def grades_to_pass(
    part: Stratum,
    whole: Stratum,
    like: Sequence[tuple[float, float]],
    limit: float,
    groups: Callable[[float, float, float], Allowance],
) -> int | None:
    """The same for a mean of values from 0 to 1, where 1 is the worst. `like` has such values, each with its count.

    `groups` is given the number of values after the draw, their mean and their variance.
    """
    values, counts = np.array(like, dtype=float).T
    shares = counts / counts.sum()
    mean = float(shares @ values)
    variance = float(shares @ (values - mean) ** 2)

    def is_enough(more: int, worse_by: float) -> bool:
        size = _after(part, whole, more, 0, 0).checked
        if not size:
            return False
        allowed, added = groups(size, mean, variance), size - part.checked
        luck = math.hypot(_ONE_IN_FIVE * math.sqrt(added * variance * allowed.effect), added * worse_by)
        return mean_upper(zip(values, shares * size, strict=True), 1.0, ALPHA, allowed) + luck / size <= limit

    if is_enough(0, 0):
        return 0
    draws = part.checked + 1
    unseen = _ONE_IN_FIVE * math.sqrt((variance + (1 - mean) ** 2 / (2 * draws)) / draws)
    return _first_round_size(is_enough, round(whole.unchecked), max(0.0, min(unseen, _MOST_UNSEEN * (limit - mean))))


def _risk(part: Stratum, in_whole: float) -> float:
    """A slice's few checks may have found nothing by luck, so they are pooled with the whole test's."""
    pooled = (part.wrong + _POOLED * in_whole) / (part.checked + _POOLED)
    return max(pooled, part.risk(if_unchecked=pooled))


def _unseen_risk(strata: Sequence[Stratum], risks: Sequence[float], limit: float) -> float:
    """How much worse the truth is taken to be than the checks so far have shown, as they may have been lucky."""
    answers = sum(stratum.answers for stratum in strata)
    expected = sum(stratum.answers * risk for stratum, risk in zip(strata, risks, strict=True)) / answers
    luck = []
    for stratum in strata:
        draws = stratum.checked + 1
        luck.append(stratum.answers / answers * _bad_luck(draws, (stratum.wrong + 0.5) / draws) / draws)
    return max(0.0, min(math.hypot(*luck), _MOST_UNSEEN * (limit - expected)))


def _after(part: Stratum, whole: Stratum, drawn: int, risk: float, worse_by: float) -> Stratum:
    """A part of a stratum, after a draw from the whole that reaches it less, and finds more, than is expected."""
    if not drawn:
        return part
    share = min(1.0, part.unchecked / whole.unchecked)
    more = max(0.0, drawn * share - _bad_luck(drawn * (1 - drawn / whole.unchecked), share))
    wrong = more * risk + math.hypot(_bad_luck(more, risk), more * worse_by)  # the two sorts of luck are independent
    return Stratum(part.answers, part.checked + more, part.wrong + min(more, wrong))


def _bad_luck(draws: float, chance: float) -> float:
    """How far a binomial count is from its mean, to one side, in one try of five."""
    return _ONE_IN_FIVE * math.sqrt(draws * chance * max(0.0, 1 - chance))


def _first_round_size(is_enough: Callable[[int, float], bool], most: int, worse_by: float) -> int | None:
    """`most` if only that could do, and None if it would not do even with the risk no worse than it seems."""
    if most == 0 or not is_enough(most, 0):
        return None
    sizes = [size for size in _ROUND_SIZES if size < most]
    return [*sizes, most][bisect_left(sizes, True, key=lambda size: is_enough(size, worse_by))]
