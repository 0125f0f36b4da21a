"""The area under the ROC curve, with the range that missing labels and scores allow, and its bounds."""

from dataclasses import dataclass
from typing import Self

from releaserecord.assess.figures.rates import TWO_SIDED
from releaserecord.record.counted.parts import NEGATIVE, POSITIVE
from releaserecord.record.counted.score_order import NO_SCORES, GroupSizes, ScoreOrder
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Auc
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import Reason
from releaserecord.stats.auc import auc_lower
from releaserecord.stats.groups import INDEPENDENT, Allowance


@dataclass(frozen=True)
class RankedPairs:
    """Each real case against each other case. A pair is won if the real one scores higher."""

    order: ScoreOrder
    positives: int
    """With a score or not, as `negatives` are."""
    negatives: int
    unlabelled: int

    @classmethod
    def of(cls, tally: Tally) -> Self:
        unlabelled = tally.counts.coverage.eligible - tally.known
        return cls(tally.counts.score_order or NO_SCORES, tally.total(POSITIVE), tally.total(NEGATIVE), unlabelled)

    @property
    def unscored(self) -> int:
        """The labelled requests that have no score."""
        return self.positives + self.negatives - self.order.positives - self.order.negatives

    @property
    def value(self) -> float | None:
        """Among the pairs that are known."""
        return self.order.twice_u / (2 * self._known) if self._known else None

    @property
    def range(self) -> Interval:
        """Every pair that a missing label or score could add is lost, or else won. There must be a `value`."""
        twice_lost, twice_most = 2 * self._known - self.order.twice_u, 2 * self._most
        return Interval(self.order.twice_u / twice_most, (twice_most - twice_lost) / twice_most)

    def lower(self, alpha: float) -> float:
        return auc_lower(self.range.low, self._classes, alpha)

    def upper(self, alpha: float) -> float:
        return 1 - auc_lower(1 - self.range.high, self._classes, alpha)

    def figure(self) -> Auc:
        """An undefined one has a reason, and never a value."""
        figure = Auc(positives=self.order.positives, negatives=self.order.negatives, value=self.value)
        if self.value is not None:
            return figure.but(range=self.range, interval=Interval(self.lower(TWO_SIDED), self.upper(TWO_SIDED)))
        if self.positives and self.negatives:
            return figure.but(reason=Reason.MISSING_SCORES)
        return figure.but(reason=Reason.NO_LABELS if self.unlabelled and self._most else Reason.EMPTY)

    @property
    def _known(self) -> int:
        return self.order.positives * self.order.negatives

    @property
    def _most(self) -> int:
        """There are most pairs if the missing labels make the two classes as nearly equal as they can."""
        requests = self.positives + self.negatives + self.unlabelled
        smaller = min(requests // 2, min(self.positives, self.negatives) + self.unlabelled)
        return smaller * (requests - smaller)

    @property
    def _classes(self) -> list[tuple[int, Allowance]]:
        sizes = self.order.groups or (None, None)
        return [(n, _allowance(n, one)) for n, one in zip((self.positives, self.negatives), sizes, strict=True)]


def _allowance(requests: int, sizes: GroupSizes | None) -> Allowance:
    """A group's requests may all share one error in their score, so each group is taken as one draw."""
    return Allowance(added=sizes.largest).at_least(sizes.squares / requests) if sizes else INDEPENDENT
