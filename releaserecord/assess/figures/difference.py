"""How much higher one system's rate is than another's, with the bound that the evidence allows."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.paired import Move
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.slices import Slice
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import Fraction, RateMetric
from releaserecord.record.metrics.named import CheckRate
from releaserecord.record.metrics.rate import End
from releaserecord.stats.beta import Beta
from releaserecord.stats.difference import Pair, Place, Scale, melded_upper, paired_upper


@dataclass(frozen=True)
class RateDifference:
    """The rate in `first` less that in `second`. Both must be defined."""

    metric: RateMetric
    of_class: str | None
    first: Tally
    second: Tally
    moves: list[Move] | None
    """Each request's part in `second` and then in `first`. None unless they are known to be the same requests."""

    @property
    def is_paired(self) -> bool:
        return self.moves is not None

    def reversed(self) -> Self:
        """`second` less `first`."""
        moves = None
        if self.moves is not None:
            moves = [Move(move.after, move.before, move.requests) for move in self.moves]
        return type(self)(self.metric, self.of_class, self.second, self.first, moves)

    def range(self) -> Interval:
        """What the missing labels allow."""
        return Interval(-self.reversed()._largest(), self._largest())

    def upper(self, alpha: float) -> float:
        """The one-sided bound, with the missing labels raising the first rate and lowering the second."""
        most, least = self._ends()
        scale = scale_of(self.metric)
        if self.moves is None:
            return melded_upper(Beta.above(*most.effective), Beta.below(*least.effective), alpha, scale)
        effect = max(most.effect, least.effect)
        requests: Counter[Pair] = Counter()
        for move in self.moves:
            pair = Pair(_place(move.after, self.metric.most), _place(move.before, self.metric.least))
            requests[pair] += move.requests
        return paired_upper({pair: count / effect for pair, count in requests.items()}, alpha, scale)

    def _ends(self) -> tuple[Fraction, Fraction]:
        """The first rate at its most, and the second at its least."""
        fractions = self.metric.fractions
        return fractions(self.first, self.of_class).most, fractions(self.second, self.of_class).least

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


def stored_moves(
    release: SystemResults, within: Slice | None, of_class: str | None, check: str | None = None
) -> list[Move]:
    """The moves that were counted for a slice or the whole test, and a class or a check. There may be none."""
    evaluation = release.evaluation
    if evaluation.baseline is None or evaluation.baseline.paired is None:
        return []
    paired = evaluation.baseline.paired
    dimension = value = None
    if within is not None:
        dimension, value = within.dimension, within.value
    if check is not None:
        return paired.cells_by_check.get((dimension, value, check), [])
    if of_class == evaluation.positive_class:
        of_class = None
    return paired.cells_by_place.get((dimension, value, of_class), [])


def _parts(metric: RateMetric, tally: Tally, of_class: str | None) -> Counter[Part]:
    if isinstance(metric, CheckRate):
        return tally.of_check(metric.name).parts()
    return tally.parts(of_class)


def change(metric: RateMetric, of_class: str | None, after: Tally, before: Tally, moves: list[Move]) -> RateDifference:
    """The release's rate less the baseline's. It is paired if the moves account for all that both rates count."""
    parts_after: Counter[Part] = Counter()
    parts_before: Counter[Part] = Counter()
    for move in moves:
        parts_after[move.after] += move.requests
        parts_before[move.before] += move.requests
    same_requests = parts_after == _parts(metric, after, of_class) and parts_before == _parts(metric, before, of_class)
    # A sample's parts are not those of the moves, reviews and groups are in no part, and a ranking's parts count hits.
    of_parts_alone = not metric.needs_review and not metric.of_groups and not kind_of(after.terms).has_hits
    if same_requests and of_parts_alone:
        return RateDifference(metric, of_class, after, before, moves)
    return RateDifference(metric, of_class, after, before, None)
