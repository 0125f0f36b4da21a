"""What happened to one request. Rows are counted by outcome, whatever words the file used."""

from typing import Literal, NamedTuple

from releaserecord.bundle.metrics import part_of


class Outcome(NamedTuple):
    scope: Literal["eligible", "ineligible", "left_out"]
    state: Literal["answered", "withheld", "escalated", "errored"]
    """`withheld`: there is an answer, but its score does not meet the threshold."""
    right: bool | None = None
    label: str | None = None
    prediction: str | None = None
    sampled: bool = False
    review: str | None = None

    @property
    def has_answer(self) -> bool:
        return self.state in ("answered", "withheld")

    def part(self, chosen: str | None, answered: bool | None = None) -> str:
        """Its part for the class `chosen`; `answered` asks what it would be under another threshold."""
        answered = self.has_answer and (self.state == "answered" if answered is None else answered)
        if chosen is not None:
            return part_of(self.label, self.prediction if answered else None, chosen)
        return "e" if not answered else "b" if self.right is None else "ok" if self.right else "confused"
