"""A limit that a release must meet."""

from typing import Literal

from pydantic import Field

from releaserecord.record.base import Stored
from releaserecord.record.metrics import METRICS, Metric
from releaserecord.record.slices import Where

Rule = Literal["at_least", "at_most", "worsens_at_most"]
RULES: tuple[Rule, ...] = ("at_least", "at_most", "worsens_at_most")


class Gate(Stored):
    """Has exactly one of the three limits."""

    metric: str
    at_least: int | float | None = None
    at_most: int | float | None = None
    worsens_at_most: int | float | None = None
    each: str | None = None
    """The dimension whose every slice is judged."""
    where: Where = {}
    """The one slice that is judged."""
    classes: list[str] = Field(default=[], alias="class")
    why: str | None = None

    @property
    def definition(self) -> Metric:
        return METRICS[self.metric]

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

    @property
    def columns(self) -> list[str]:
        """The columns that `each` or `where` names. Empty for a gate on the whole test."""
        if self.each:
            return [self.each]
        return list(self.where)
