"""What happened to one request. Rows are counted by outcome, whatever words their file used."""

from typing import Literal, NamedTuple

from releaserecord.record.counted.parts import Part, answered_part, escalated_part

Scope = Literal["eligible", "ineligible", "left_out"]
State = Literal["answered", "withheld", "escalated", "errored", "unreadable"]
"""`withheld`: there is an answer, but its score does not meet the threshold. `unreadable`: a row that is in no
denominator has words that the mapping does not know, as another task's rows would."""


class Outcome(NamedTuple):
    scope: Scope
    state: State
    right: bool | None = None
    label: str | None = None
    prediction: str | None = None
    sampled: bool = False
    review: str | None = None
    audit: bool | None = None
    """Whether a person found the answer right. None with no verdict."""

    @property
    def has_answer(self) -> bool:
        return self.state in ("answered", "withheld")

    def with_no_threshold(self) -> "Outcome":
        """What would have happened if no answer were withheld."""
        if self.state == "withheld":
            return self._replace(state="answered")
        return self

    def part(self, chosen: str | None) -> Part:
        """Its part for the class `chosen`, which is None where there are no classes."""
        if chosen is not None:
            if self.state == "answered" and self.prediction is not None:
                return answered_part(self.label, self.prediction, chosen)
            return escalated_part(self.label, chosen)
        if self.state != "answered":
            return Part.ESCALATED_UNKNOWN
        if self.right is None:
            return Part.UNLABELLED_OTHER
        return Part.OTHER_RIGHT if self.right else Part.OTHER_WRONG
