"""A limit that a release must meet."""

from typing import Self

from pydantic import Field

from releaserecord.record.base import Stored
from releaserecord.record.counted.gate_sorts import Rule, Sort, sort_of
from releaserecord.record.counted.slices import Where
from releaserecord.record.metrics import METRICS, Metric, named

RULES: tuple[Rule, ...] = ("at_least", "at_most", "worsens_at_most", "gap_at_most")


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
    """Has exactly one of `metric`, `check` and `measure`, and exactly one limit."""

    metric: str | None = None
    check: str | None = None
    measure: str | None = None
    percentile: float | None = None
    """For a measure, from above 0 to below 100. None: its mean."""
    at_least: int | float | None = None
    at_most: int | float | None = None
    worsens_at_most: int | float | None = None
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
    def rules(self) -> list[Rule]:
        """The limits that are given. A sound gate has one."""
        return [rule for rule in RULES if getattr(self, rule) is not None]

    @property
    def rule(self) -> Rule:
        return self.rules[0]

    @property
    def limit(self) -> float:
        limit: float = getattr(self, self.rule)
        return limit

    def with_limit(self, limit: float) -> Self:
        return self.but(**{self.rule: limit})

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
