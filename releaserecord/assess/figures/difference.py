"""How much higher one system's rate is than another's, with the bound that the evidence allows.

A request that only one system was given is the release's worst and the baseline's best for a pass, and the other way
for a fail. The worst may be a wrong answer or none.

- For the paired bound, it keeps the true class that the other file gives it. For the melded bound it could be of any.
- A labelled sample gets its share of such requests. With groups, they are taken to be in groups of the largest size.
- If each file repeats all its groups equally often, or they share no id, whole groups are matched. Five trials of each
  task then compare with ten.
"""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.groups import Product, sum_of_products
from releaserecord.record.counted.paired import Given, Moves, Side, Unshared, sort_name
from releaserecord.record.counted.parts import NEGATIVE, POSITIVE, UNLABELLED, Part
from releaserecord.record.counted.slices import Slice
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import Fraction, RateMetric
from releaserecord.record.metrics.named import CheckRate
from releaserecord.record.metrics.rate import End
from releaserecord.stats.beta import Beta
from releaserecord.stats.difference import Pair, PairedGroups, Place, Scale, Weights, melded_upper, paired_upper
from releaserecord.stats.groups import Allowance

_NO_MOVES = Moves(cells=[])

_RISING = (Place.REST, Place.OUTSIDE, Place.NUMERATOR)
"""A request's places, from that which lowers a rate to that which raises it."""


@dataclass(frozen=True)
class RateDifference:
    """The rate in `first` less that in `second`. Both must be defined."""

    metric: RateMetric
    of_class: str | None
    first: Tally
    second: Tally
    moves: Moves | None
    """None unless they account for the shared requests."""
    only_first: Counter[Part] = field(default_factory=Counter)
    """The requests that `second` was not given, by their part in `first`. They could be in any part of `second`."""
    only_second: Counter[Part] = field(default_factory=Counter)
    sides: tuple[Side, Side] = ("after", "before")
    """Where the moves have the parts of `first`, and those of `second`."""

    @property
    def is_paired(self) -> bool:
        return self.moves is not None

    def reversed(self) -> Self:
        """`second` less `first`."""
        unshared, sides = (self.only_second, self.only_first), (self.sides[1], self.sides[0])
        return type(self)(self.metric, self.of_class, self.second, self.first, self.moves, *unshared, sides)

    def range(self) -> Interval:
        """What the missing labels, and the requests that one was not given, allow."""
        return Interval(-self.reversed()._largest(), self._largest())

    def widened_by_unshared(self) -> float:
        """How much of the range's width is owed to the requests that one was not given."""
        with_them, without = self.range(), replace(self, only_first=Counter(), only_second=Counter()).range()
        return (with_them.high - with_them.low) - (without.high - without.low)

    def upper(self, alpha: float) -> float:
        """The one-sided bound, with all that is unknown raising the first rate and lowering the second."""
        most, least = self._ends()
        scale = scale_of(self.metric)
        if self.moves is None:
            return melded_upper(Beta.above(*most.above), Beta.below(*least.below), alpha, scale)
        requests: Counter[Pair] = Counter()
        for move in self.moves.cells:
            first, second = (move.after, move.before) if self.sides[0] == "after" else (move.before, move.after)
            requests[Pair(_place(first, self.metric.most), _place(second, self.metric.least))] += move.requests
        unshared: Counter[Pair] = Counter()
        for part, count in self.only_first.items():
            unshared[Pair(_place(part, self.metric.most), self._places_for(part)[0])] += count
        for part, count in self.only_second.items():
            unshared[Pair(self._places_for(part)[-1], _place(part, self.metric.least))] += count
        return paired_upper(requests + unshared, alpha, scale, self._groups(self.moves.products, unshared, most, least))

    def _groups(
        self, products: list[Product], unshared: Counter[Pair], most: Fraction, least: Fraction
    ) -> PairedGroups | Allowance:
        """The added group is the largest in either rate's denominator."""
        largest = max(most.upward.added, least.downward.added)
        if not products or most.sums is None or least.sums is None:
            return Allowance(largest, largest)

        def by_sort(weights: Weights) -> dict[str, float]:
            of_sides = zip(self.sides, (self.metric.most, self.metric.least), weights, strict=True)
            return {sort_name(side, part): of[_place(part, end)] for side, end, of in of_sides for part in Part}

        return PairedGroups(
            lambda one, other: sum_of_products(products, by_sort(one), by_sort(other)), largest, unshared
        )

    def _ends(self) -> tuple[Fraction, Fraction]:
        """The first rate at its most, and the second at its least."""
        fractions = self.metric.fractions
        most, least = fractions(self.first, self.of_class).most, fractions(self.second, self.of_class).least
        for part, count in self.only_second.items():
            most = self._with_more(most, self._places_for(part)[-1], count)
        for part, count in self.only_first.items():
            least = self._with_more(least, self._places_for(part)[0], count)
        return most, least

    def _places_for(self, part: Part) -> list[Place]:
        """Where one system could have put a request that the other has in this part, in rising order.

        It could have done anything, but the request's true class is the same for both.
        """
        same_class = next((parts for parts in (POSITIVE, NEGATIVE) if part in parts), POSITIVE | NEGATIVE)
        known = End(self.metric.numerator, self.metric.known_parts)
        places = {_place(one, known) for one in same_class | (UNLABELLED & known.denominator)}
        return [place for place in _RISING if place in places]

    def _with_more(self, fraction: Fraction, place: Place, count: int) -> Fraction:
        if place is Place.NUMERATOR:
            return fraction.with_more(count, are_counted=True)
        if place is Place.OUTSIDE:
            return fraction
        if self.metric.of_groups and self.first.counts.groups:
            return replace(fraction, k=max(0, fraction.k - count))  # each may spoil a group that seemed to succeed
        return fraction.with_more(count, are_counted=False)

    def _largest(self) -> float:
        most, least = self._ends()
        return self.metric.value(most.k, most.n) - self.metric.value(least.k, least.n)


def _place(part: Part, end: End) -> Place:
    if part in end.numerator:
        return Place.NUMERATOR
    if part in end.denominator:
        return Place.REST
    return Place.OUTSIDE


def scale_of(metric: RateMetric) -> Scale:
    """The scale on which a metric is reported."""
    weight, _ = metric.shown_counts(1, 1)
    return Scale(weight)


def _stored_moves(release: SystemResults, within: Slice | None, of_class: str | None, check: str | None) -> Moves:
    """The moves that were counted for a slice or the whole test, and a class or a check. There may be none."""
    evaluation = release.evaluation
    if evaluation.baseline is None or evaluation.baseline.paired is None:
        return _NO_MOVES
    paired = evaluation.baseline.paired
    dimension = value = None
    if within is not None:
        dimension, value = within.dimension, within.value
    if check is not None:
        return paired.moves_by_check.get((dimension, value, check), _NO_MOVES)
    if of_class == evaluation.positive_class:
        of_class = None
    return paired.moves_by_place.get((dimension, value, of_class), _NO_MOVES)


def _parts(metric: RateMetric, tally: Tally, of_class: str | None) -> Counter[Part]:
    if isinstance(metric, CheckRate):
        return tally.of_check(metric.name).parts()
    return tally.parts(of_class)


def unshared_in(release: SystemResults, within: Slice | None) -> Unshared:
    """The requests of a slice, or of the whole test, that only one of the release and its baseline was given."""
    baseline = release.evaluation.baseline
    if baseline is None:
        return Unshared()
    if within is None:
        return baseline.unshared_in(None, None)
    return baseline.unshared_in(within.dimension, within.value)


class Compared(NamedTuple):
    """One system's requests in a slice or the whole test, and the rows of those that a rate is taken from."""

    whole: Tally
    basis: Tally


def change(
    release: SystemResults,
    within: Slice | None,
    metric: RateMetric,
    of_class: str | None,
    after: Compared,
    before: Compared,
) -> RateDifference:
    """The release's rate less the baseline's.

    It is paired if the stored moves, with the requests that only one was given, are all that both rates count.
    """
    moves = _stored_moves(release, within, of_class, metric.name if isinstance(metric, CheckRate) else None)
    unshared = unshared_in(release, within)
    only_after = Counter(_parts(metric, after.basis, of_class))
    only_before = Counter(_parts(metric, before.basis, of_class))
    for move in moves.cells:
        only_after[move.after] -= move.requests
        only_before[move.before] -= move.requests
    is_accounted_for = _are(only_after, unshared.only_release) and _are(only_before, unshared.only_baseline)
    # A sample's parts are not those of the moves, reviews and groups are in no part, and a ranking's parts count hits.
    of_parts_alone = not metric.needs_review and not metric.of_groups and not kind_of(after.whole.terms).has_hits
    if moves.cells and is_accounted_for and of_parts_alone:
        return RateDifference(metric, of_class, after.basis, before.basis, moves, +only_after, +only_before)
    only_after = _of_any_class(unshared.only_release, metric, lacking=before)
    only_before = _of_any_class(unshared.only_baseline, metric, lacking=after)
    return RateDifference(metric, of_class, after.basis, before.basis, None, only_after, only_before)


def _are(parts: Counter[Part], given: Given) -> bool:
    return min(parts.values(), default=0) >= 0 and parts.total() == given.requests


def _of_any_class(given: Given, metric: RateMetric, lacking: Compared) -> Counter[Part]:
    """Requests whose parts are not known, in the units in which the system that lacks them has its rate."""
    count = given.groups if metric.of_groups else given.requests
    if metric.over != "requests" and kind_of(lacking.whole.terms).has_hits:
        count *= lacking.whole.terms.k or 1  # a query's top places
    if lacking.basis.counts is not lacking.whole.counts:
        drawn, every = lacking.basis.counts.coverage, lacking.whole.counts.coverage
        count = math.ceil(count * max(drawn.eligible / every.eligible, drawn.answered / max(every.answered, 1)))
    return +Counter({Part.ESCALATED_UNKNOWN: count})
