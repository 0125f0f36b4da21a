"""A limit that a release must meet."""

from typing import Self

from pydantic import Field

from releaserecord.record.base import Stored
from releaserecord.record.counted.gate_sorts import Rule, Sort, sort_of
from releaserecord.record.counted.slices import Where, crossed, find_dimension, value_in
from releaserecord.record.metrics import METRICS, Metric, named
from releaserecord.text import fold

RULES: tuple[Rule, ...] = ("at_least", "at_most", "worsens_at_most", "gap_at_most")
_RULE_OF_KEY: dict[str, Rule] = {**{rule: rule for rule in RULES}, "improves_at_least": "worsens_at_most"}
LIMIT_KEYS = tuple(_RULE_OF_KEY)
SliceNames = dict[str, list[str]]
"""Dimension → the slices that have requests."""


def definition_of(
    metric: str | None, check: str | None, measure: str | None, percentile: float | None, is_floor: bool
) -> Metric:
    """What a gate, or its result, is about."""
    if check is not None:
        return named.of_check(check)
    if measure is not None:
        return named.of_measure(measure, percentile, is_floor)
    return METRICS[str(metric)]


class Gate(Stored):
    """Has exactly one of `metric`, `check` and `measure`, and exactly one limit.

    `improves_at_least: 5%` is the rule `worsens_at_most` with a limit of -5%. Ask for `rule`, `limit` and
    `is_against_baseline`, which say so, and never read those two keys.
    """

    metric: str | None = None
    check: str | None = None
    measure: str | None = None
    percentile: float | None = None
    """For a measure, from above 0 to below 100. None: its mean."""
    at_least: int | float | None = None
    at_most: int | float | None = None
    worsens_at_most: int | float | None = None
    improves_at_least: int | float | None = None
    gap_at_most: int | float | None = None
    """The most by which one slice of `each` may differ from another."""
    each: str | None = None
    """The dimension whose every slice is judged."""
    where: Where = {}
    """The one slice that is judged."""
    classes: list[str] = Field(default=[], alias="class")
    why: str | None = None

    @property
    def definition(self) -> Metric:
        return definition_of(self.metric, self.check, self.measure, self.percentile, self.at_least is not None)

    @property
    def limits(self) -> dict[str, float]:
        """The limits that are given, as they are written. A sound gate has one."""
        return {key: limit for key in LIMIT_KEYS if (limit := getattr(self, key)) is not None}

    @property
    def limit_key(self) -> str:
        """The key that gives its limit, for a message."""
        return next(iter(self.limits))

    @property
    def rule(self) -> Rule:
        return _RULE_OF_KEY[self.limit_key]

    @property
    def limit(self) -> float:
        """Against the baseline, how much worse the release may be: below 0 if it must be better."""
        if self.improves_at_least:
            return -self.improves_at_least
        return self.limits[self.limit_key]

    @property
    def is_against_baseline(self) -> bool:
        return self.worsens_at_most is not None or self.improves_at_least is not None

    def with_limit(self, limit: float) -> Self:
        """A copy with another `limit`, under the same rule."""
        if not self.is_against_baseline:
            return self.but(**{self.rule: limit})
        if limit < 0:
            return self.but(worsens_at_most=None, improves_at_least=-limit)
        return self.but(worsens_at_most=limit, improves_at_least=None)

    @property
    def values_judged(self) -> str | None:
        """The key among a block's `measures` at which its figure's values would be."""
        return self.measure or self.metric

    @property
    def sort(self) -> Sort:
        sort = sort_of(self.definition, self.rule, self.limit, self.each)
        assert sort is not None, "a sound gate has a sort"
        return sort

    @property
    def columns(self) -> list[str]:
        """The columns that `each` or `where` names. Empty for a gate on the whole test."""
        if self.each:
            return [self.each]
        return list(self.where)

    def is_at_least_as_strict_as(self, other: "Gate", slices: SliceNames) -> bool:
        """Whether `other` must pass on any evidence on which this gate does. Standards and the archive both ask this.

        `slices` are those of this gate's test, as `each` judges only the slices that there are. Both gates must name
        their classes (`Evaluation.by_class`), or neither. Gates on different figures are never compared.
        """
        return (
            self._figure == other._figure
            and self.rule == other.rule
            and self._has_limit_as_strict_as(other)
            and self._has_percentile_as_strict_as(other)
            and self._covers_the_classes_of(other)
            and self._covers_the_slices_of(other, slices)
        )

    @property
    def _figure(self) -> tuple[str | None, str, str]:
        return self.metric, fold(self.check or ""), fold(self.measure or "")

    def _has_limit_as_strict_as(self, other: "Gate") -> bool:
        if self.rule == "at_least":
            return self.limit >= other.limit
        return self.limit <= other.limit

    def _has_percentile_as_strict_as(self, other: "Gate") -> bool:
        """If 99% of the values are within a limit, then so are 95%. A percentile says nothing of the mean."""
        if self.percentile is None or other.percentile is None:
            return self.percentile == other.percentile
        if self.rule == "at_least":
            return self.percentile <= other.percentile
        return self.percentile >= other.percentile

    def _covers_the_classes_of(self, other: "Gate") -> bool:
        if not other.classes:
            return not self.classes
        return set(map(fold, other.classes)) <= set(map(fold, self.classes))

    def _covers_the_slices_of(self, other: "Gate", slices: SliceNames) -> bool:
        """A gate on each slice says nothing of the whole test, whose count and bound are its own."""
        if not self.columns or not other.columns:
            return self.columns == other.columns
        dimension = find_dimension(self.columns, slices) or crossed(self.columns)
        if find_dimension(other.columns, [dimension]) is None:
            return False
        if other.each:
            return bool(self.each)
        judged = slices.get(dimension, []) if self.each else [value_in(dimension, self.where)]
        return fold(value_in(dimension, other.where)) in map(fold, judged)
