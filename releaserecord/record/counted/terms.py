"""The terms of an evaluation: what kind of job it is, and when the system answers."""

from typing import TYPE_CHECKING, Literal, TypeVar

from releaserecord.record.base import Count, Stored
from releaserecord.record.kinds import KindName

if TYPE_CHECKING:
    from releaserecord.record.metrics.definition import Metric

M = TypeVar("M", bound="Metric")
Accept = Literal["at_least", "above", "at_most", "below"]
EACH_CLASS = "each"
"""As a gate's or a standard's `class`: every class."""
NO_CLASS = "none"
"""As a bundle's `positive_class`."""


class Abstention(Stored):
    """Either a `rule`, or a `signal` with its `threshold` and `chosen_on`."""

    rule: str | None = None
    signal: str | None = None
    threshold: float | None = None
    chosen_on: str | None = None
    accept: Accept = "at_least"

    @property
    def direction(self) -> int:
        """1 when high scores are answered, −1 when low ones are."""
        if self.accept in ("at_least", "above"):
            return 1
        return -1

    @property
    def strict(self) -> bool:
        """Whether a score that equals the threshold goes unanswered."""
        return self.accept in ("above", "below")


Policy = Abstention | Literal["never"]


class Cutoff(Stored):
    """Turns a score into a prediction between two classes."""

    at_least: float
    chosen_on: str


class Terms(Stored):
    """All that is needed to turn rows into counts, and counts into parts."""

    kind: KindName
    classes: list[str] = []
    """Their names."""
    class_words: dict[str, str] = {}
    """A file's word → the name of its class. Empty where the names are the file's own words."""
    positive_class: str | None = None
    no_positive_class: bool = False
    """Whether the bundle says that none of its classes matters more than the others."""
    k: Count | None = None
    has_lists: bool | None = None
    """True for a ranking whose file has a row for each query, and not for each judged hit."""
    quality: str | None = None
    """The measure that says how good an answer is."""
    abstention: Policy
    cutoff: Cutoff | None = None

    @property
    def policy(self) -> Abstention:
        """`never` reads as a policy with no rule and no threshold."""
        if isinstance(self.abstention, Abstention):
            return self.abstention
        return Abstention()

    def is_quality(self, measure: str | None) -> bool:
        """Whether this measure, such as a gate's, is the one that grades the answers."""
        return measure is not None and measure == self.quality

    def worded(self, metric: M, of_class: str | None) -> M:
        """The metric with the words that suit a class. Only the positive one is caught, or raises an alarm."""
        return metric if of_class in (None, self.positive_class) else metric.in_neutral_words()

    @property
    def negative_class(self) -> str:
        """Of two classes, the one that is not the positive one."""
        return next(name for name in self.classes if name != self.positive_class)
