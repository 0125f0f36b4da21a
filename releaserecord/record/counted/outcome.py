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
    """A graded answer is never wrong: this is True where it has its grade."""
    label: str | None = None
    prediction: str | None = None
    sampled: bool = False
    review: str | None = None
    audit: bool | None = None
    """Whether a person found the answer right, or True where one graded it. None with no verdict."""
    audit_label: str | None = None
    """The class that a person gave a request which a judge labelled."""
    came_with_an_error: bool = False
    """For a wrong answer, which stays wrong. Its measures are still an errored request's."""
    fails_a_check: bool = False
    """Whether it fails a check in `right_when` that no model judged. Read only beside an audit."""
    is_poor: bool = False
    """For a graded answer: whether its quality misses the limit."""

    @property
    def is_bad(self) -> bool:
        """Whether a release would gain by losing this answer."""
        return self.right is False or self.is_poor

    @property
    def after_audit(self) -> bool | None:
        """Whether it is right, by all but a judge's word. Nobody's verdict undoes a failed check."""
        if self.fails_a_check:
            return False
        if self.audit_label is not None and self.prediction is not None:
            return self.audit_label == self.prediction
        return self.audit

    def without_the_judge(self) -> "Outcome":
        """With what an audit found in place of the judge's label, or else with no label."""
        return self._replace(right=self.after_audit, label=self.audit_label)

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


def is_eligible_answer(outcome: Outcome) -> bool:
    """Whether it is among the answers that the figures count. One that is withheld is not."""
    return outcome.scope == "eligible" and outcome.state == "answered"


def is_on_the_curve(outcome: Outcome) -> bool:
    """Whether some threshold would make it one of those answers."""
    return outcome.scope == "eligible" and outcome.has_answer
