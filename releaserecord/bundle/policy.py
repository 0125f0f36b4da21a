"""When a system answers, and what it then predicts."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, Tag

from releaserecord.bundle import scalars
from releaserecord.bundle.base import FIRST, SECOND, Model, either, one_of
from releaserecord.bundle.scalars import Number, Text
from releaserecord.record.terms import Accept
from releaserecord.text import fold


class Abstention(Model):
    """Either a `rule`, or a `signal` with its `threshold` and `chosen_on`."""

    rule: Text | None = Field(None, description="When the system abstains, in words.")
    signal: Text | None = Field(None, description="What the score is.")
    threshold: Number | None = Field(None, description="The score that an answer must meet.")
    chosen_on: Text | None = Field(None, description="The data set on which the threshold was chosen: not this one.")
    accept: Annotated[Accept, one_of(Accept)] = Field("at_least", description="Which scores are answered.")

    @classmethod
    def not_a_mapping(cls, keys: str) -> Exception:
        fix = "write `never`, `{rule: …}` or `{signal: …, threshold: …, chosen_on: …}`"
        return scalars.invalid("is not a policy", fix)


Policy = Annotated[
    Annotated[Abstention, Tag(FIRST)] | Annotated[Literal["never"], BeforeValidator(fold), Tag(SECOND)],
    either(lambda value: isinstance(value, str) and fold(value) == "never"),
]


class Cutoff(Model):
    """Turns a score into a prediction between two classes."""

    at_least: Number = Field(description="A `positive_score` of this or more predicts the positive class.")
    chosen_on: Text = Field(description="The data set on which the cutoff was chosen: not this one.")
