"""A mean that leads an evaluation, as the error rate leads one whose answers are right or wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from releaserecord.record.counted.named import Better, Measure
from releaserecord.record.figures.interval import Interval

if TYPE_CHECKING:
    from releaserecord.record.counted.gate import Gate


@dataclass(frozen=True, kw_only=True)
class Mean:
    """The mean of a number that each answer or request has, with the words for it."""

    name: str
    """Its key among a block's `measures`, and the name that its gates give."""
    measure: Measure
    title: str
    """The field's own term, as `Mean absolute error`."""
    subject: str
    """The same for a reader with no statistics."""
    said: tuple[str, str]
    """The words before and after its figure in a sentence."""
    is_share: bool = False
    """Whether it is shown in percent."""
    counted: tuple[str, str] = ("value", "values")
    """What one of its values is called, and several."""

    @property
    def better(self) -> Better:
        assert self.measure.better is not None, "a mean that leads says which way is better"
        return self.measure.better

    @property
    def possible(self) -> Interval:
        assert self.measure.range is not None, "a mean that leads has a range"
        return self.measure.range

    @property
    def meaning(self) -> str:
        """Its subject, for a place where its title already stands."""
        return self.subject.removesuffix(f" ({self.title})")

    def strictest_limit(self, gates: Iterable["Gate"]) -> float | None:
        """Of the floors or the ceilings that these gates put on it, or on its percentiles."""
        own = [gate for gate in gates if gate.definition.name == self.name and gate.rule == self.rule]
        strictest = max if self.better == "higher" else min
        return strictest((gate.limit for gate in own), default=None)

    @property
    def rule(self) -> str:
        """The limit that a gate on it takes."""
        return "at_least" if self.better == "higher" else "at_most"


def mean_of(name: str, measure: Measure) -> Mean:
    """Of one of a bundle's own measures."""
    if measure.of is None:
        subject = f"the average “{name}”"
        return Mean(name=name, measure=measure, title=f"Mean “{name}”", subject=subject, said=(f"{subject} was", ""))
    term = "mean absolute percentage error" if measure.is_share else "mean absolute error"
    return Mean(
        name=name,
        measure=measure,
        title=term.capitalize(),
        subject=f"how far off answers are on average ({term})",
        said=("answers were off by", f"on average ({term})"),
        is_share=measure.is_share,
    )
