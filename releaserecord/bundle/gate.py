"""A gate, as it is typed."""

from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo

from releaserecord.bundle import scalars
from releaserecord.bundle.base import Model
from releaserecord.bundle.scalars import Name, Names, Text
from releaserecord.record.metrics import METRICS, CountMetric, RateMetric
from releaserecord.record.slices import crossed


def _metric(value: object) -> str:
    return scalars.choice(*METRICS)(value)


def _limit(value: object, info: ValidationInfo) -> float:
    """A limit is read in its metric's unit."""
    metric = METRICS.get(info.data.get("metric", ""))
    if metric is None:
        return 0.0  # the metric's own problem is reported
    if isinstance(metric, RateMetric):
        return scalars.share(value)
    if isinstance(metric, CountMetric):
        return scalars.count(value)
    return scalars.amount(value)


def _dimension(value: object) -> object:
    if isinstance(value, list):
        return crossed(map(scalars.word, value))
    return value


Limit = Annotated[int | float, BeforeValidator(_limit), scalars.schema(["number", "string"])]


class Gate(Model):
    """A limit that the release must meet."""

    metric: Annotated[str, BeforeValidator(_metric)] = Field(description="The figure to judge.")
    at_least: Limit | None = Field(None, description="The floor, for a metric where more is better.")
    at_most: Limit | None = Field(None, description="The ceiling, for a metric where less is better.")
    worsens_at_most: Limit | None = Field(None, description="How many points worse than the baseline it may be.")
    each: Annotated[Name, BeforeValidator(_dimension, json_schema_input_type=str | list[str])] | None = Field(
        None, description="Judge every slice of this dimension."
    )
    where: dict[Name, Name] = Field({}, description="Judge one slice: dimension → value.")
    classes: Names = Field([], alias="class", description="The classes to judge. Default: the positive class.")
    why: Text | None = Field(None, description="Why this limit.")
