"""A rate: some parts over those and some others, with a range for the requests that have no label."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from releaserecord.record.counted.groups import Ends, GroupSums, Squares
from releaserecord.record.counted.parts import COULD_BE, ESCALATED, NEGATIVE, POSITIVE, RIGHT, WRONG, Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.definition import Metric
from releaserecord.stats.groups import Allowance, Sums, allowance, turned, with_more


@dataclass(frozen=True)
class Fraction:
    k: int
    n: int
    effect: float = 1.0
    """Σm² / Σm over its groups' sizes: how many requests make one draw if a group's requests are all alike."""
    sums: Sums | None = None
    """Without them, `effect` is both the design effect and the size of the added group."""

    @property
    def upward(self) -> Allowance:
        """What an upper bound allows for groups."""
        if self.sums is None:
            return Allowance(self.effect, self.effect)
        return allowance(self.sums, self.n, self.k)

    @property
    def downward(self) -> Allowance:
        return self.turned().upward

    @property
    def above(self) -> tuple[float, float]:
        """`k` and `n` in independent draws, for an upper bound."""
        return self.upward.above(self.k, self.n)

    @property
    def below(self) -> tuple[float, float]:
        return self.downward.below(self.k, self.n)

    def with_more(self, requests: int, are_counted: bool) -> "Fraction":
        """With more requests in the denominator, whose groups are not known."""
        sums = None if self.sums is None else with_more(self.sums, requests, float(are_counted))
        k = self.k + requests if are_counted else self.k
        return Fraction(k, self.n + requests, self.effect, sums)

    def turned(self) -> "Fraction":
        """The rest of the denominator."""
        return Fraction(self.n - self.k, self.n, self.effect, None if self.sums is None else turned(self.sums))


def grouped(tally: Tally, k: int, n: int, effect: float, sums: Sums | None) -> Fraction:
    """k of n of a tally's requests. Where only other shares have sums, every group counts as one of the largest."""
    groups = tally.counts.groups
    if sums is None and groups is not None and groups.largest is not None:
        effect = max(effect, min(groups.largest, n))
    return Fraction(k, n, effect, sums)


class Fractions(NamedTuple):
    """A rate among the known labels, and at the least and the most that the missing labels allow."""

    known: Fraction
    least: Fraction
    most: Fraction


class End(NamedTuple):
    """The parts above and below the line, at one end of a rate's range."""

    numerator: Parts
    denominator: Parts


@dataclass(frozen=True, kw_only=True)
class RateMetric(Metric):
    is_a_share: bool = True
    numerator: Parts
    rest: Parts
    """The other parts of the denominator."""
    over: str
    """What the denominator counts, in words: a fresh test needs so many of these."""
    when_empty: str
    """Why it is undefined when the denominator is empty, in words."""
    said: str = ""
    """The words after its figure in a sentence, as `of answers were wrong`. By default they come from `meaning`."""
    for_every_class: bool = False
    """Whether it is reported for every class, and not only for the positive one."""
    headline: bool = False
    """Whether a comparison with the baseline shows it."""
    needs_review: bool = False
    """Whether it exists only where the escalations' results were counted. These cannot be weighted by class."""
    of_groups: bool = False
    """Whether it counts whole groups. These cannot be sampled, paired or weighted by class."""

    @property
    def known_parts(self) -> Parts:
        return self.numerator | self.rest

    @cached_property
    def least(self) -> End:
        """Each request with no label that could lower the rate does."""
        return End(self.numerator, self.known_parts | self._could_join(self.rest))

    @cached_property
    def most(self) -> End:
        """Each request with no label that could raise the rate does."""
        joining = self._could_join(self.numerator)
        return End(self.numerator | joining, self.known_parts | joining)

    def _could_join(self, parts: Parts) -> Parts:
        return Parts(part for part, options in COULD_BE.items() if part not in self.known_parts and options & parts)

    @property
    def open_parts(self) -> Parts:
        """The parts with no label that the rate depends on."""
        return (self.least.denominator | self.most.denominator) - self.known_parts

    @property
    def needs_labels(self) -> bool:
        return bool(self.open_parts)

    @property
    def is_over_answers(self) -> bool:
        """Whether it divides the answers into right and wrong, and ignores the escalations."""
        return {self.numerator, self.rest} == {RIGHT, WRONG}

    @property
    def is_coverage_times_accuracy(self) -> bool:
        """Whether it is the share of all requests that the system alone answered rightly."""
        return (self.numerator, self.rest) == (RIGHT, WRONG | ESCALATED) and not (self.needs_review or self.of_groups)

    @property
    def is_within_positives(self) -> bool:
        """Whether its denominator is the real cases of the class, so that it holds in an enriched set."""
        return self.known_parts == POSITIVE

    @property
    def is_within_negatives(self) -> bool:
        return self.known_parts == NEGATIVE

    def value(self, k: float, n: float = 1) -> float:
        """A fraction of this rate's parts, on the scale on which the rate is reported."""
        return k / n

    def shown_counts(self, k: int, n: int) -> tuple[int, int]:
        """The two counts whose ratio is `value(k, n)`."""
        return k, n

    def is_defined(self, tally: Tally, of_class: str | None = None) -> bool:
        return self.fractions(tally, of_class).known.n > 0

    def fractions(self, tally: Tally, of_class: str | None = None) -> Fractions:
        """Its counts in a tally, for one class: by default the positive one."""
        k = tally.total(self.numerator, of_class) + self._reviewed(tally)
        most_k = tally.total(self.most.numerator, of_class) + self._reviewed(tally)
        least_n, most_n = tally.total(self.least.denominator, of_class), tally.total(self.most.denominator, of_class)
        # Group sizes that were not stored might be one group.
        squares = self.squares(tally, of_class) or Squares(least_n**2, most_n**2)
        sums: tuple[GroupSums | None, GroupSums | None] = self.sums(tally, of_class) or (None, None)
        return Fractions(
            Fraction(k, tally.total(self.known_parts, of_class)),
            grouped(tally, k, least_n, self._effect(tally, squares.least, least_n), sums[0]),
            grouped(tally, most_k, most_n, self._effect(tally, squares.most, most_n), sums[1]),
        )

    def _reviewed(self, tally: Tally) -> int:
        """The escalations that reviewers got right, if it counts them."""
        review = tally.counts.review
        return review.right if self.needs_review and review else 0

    def effect(self, tally: Tally) -> float:
        """`Fraction.effect`, at the end of the range where that is most."""
        return max(fraction.effect for fraction in self.fractions(tally))

    def squares(self, tally: Tally, of_class: str | None = None) -> Squares | None:
        """The group sizes that were stored for this rate."""
        groups = tally.counts.groups
        if groups is None:
            return None
        if not self.per_class:
            return groups.squares.get(self.name)
        return groups.classes.get(of_class or str(tally.terms.positive_class), {}).get(self.name)

    def sums(self, tally: Tally, of_class: str | None = None) -> Ends | None:
        """The sums over groups that were stored for this rate."""
        groups = tally.counts.groups
        if groups is None:
            return None
        if not self.per_class:
            return groups.sums.get(self.name)
        return groups.class_sums.get(of_class or str(tally.terms.positive_class), {}).get(self.name)

    def _effect(self, tally: Tally, squares: int, n: int) -> float:
        if tally.terms.k and kind_of(tally.terms).has_hits:
            return float(tally.terms.k)  # a query's hits are one group
        if tally.counts.groups is None or n == 0:
            return 1.0
        # A regression suite also counts unanswered cases, whose groups are not among those stored for its rate.
        return max(1.0, squares / n)


@dataclass(frozen=True, kw_only=True)
class CountMetric(Metric):
    """The numerator of a rate."""

    rate: RateMetric
    is_fact: bool = True
