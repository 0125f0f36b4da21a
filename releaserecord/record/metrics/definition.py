"""What a metric's definition says. Other code asks these questions, and never a metric's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Literal, Self

from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import KINDS, KindName

EVERY_KIND = tuple(KINDS)


class Guard(Enum):
    """The cheap way to pass that a gate on a metric closes. Each evaluation must close those that are open to it."""

    SILENCE = auto()
    """Answering next to nothing."""
    ERRORS = auto()
    """Answering wrongly."""
    ERRORS_IF_REVIEWED = auto()
    """Answering wrongly, provided that a review queue takes the escalations."""


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A figure that a gate can name. Each is a `RateMetric`, a `CountMetric` or a `CostMetric`."""

    name: str
    title: str
    meaning: str
    better: Literal["higher", "lower"]
    kinds: tuple[KindName, ...] = ("answers", "classes")
    per_class: bool = False
    """Whether it is about one class against the rest."""
    is_a_share: bool = False
    """Whether it runs from 0 to 1, so that a limit may be written in percent."""
    is_fact: bool = False
    """Whether it describes this test only, and so is judged with no bound."""
    guards: Guard | None = None
    guards_in: tuple[KindName, ...] = EVERY_KIND
    """The kinds of evaluation in which `guards` holds."""
    neutral_words: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The fields that are worded otherwise for a class that is not the positive one, where nothing is to be caught."""

    def in_neutral_words(self) -> Self:
        return replace(self, **self.neutral_words)

    @property
    def rule(self) -> Literal["at_least", "at_most"]:
        """The limit that a gate on it takes."""
        if self.better == "higher":
            return "at_least"
        return "at_most"

    def meets(self, value: float, limit: float) -> bool:
        if self.better == "higher":
            return value >= limit
        return value <= limit

    def worse_end(self, interval: Interval) -> float:
        if self.better == "higher":
            return interval.low
        return interval.high

    def better_end(self, interval: Interval) -> float:
        if self.better == "higher":
            return interval.high
        return interval.low


@dataclass(frozen=True, kw_only=True)
class CostMetric(Metric):
    """A mean of the declared costs."""
