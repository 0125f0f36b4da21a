"""A gate, as it is typed."""

from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo

from releaserecord.bundle import scalars
from releaserecord.bundle.base import Model
from releaserecord.bundle.scalars import Name, Names, Number, Share, Text
from releaserecord.record.metrics import METRICS, CountMetric, RateMetric
from releaserecord.record.slices import crossed


def _metric(value: object) -> str:
    return scalars.choice(*METRICS)(value)


def _limit(value: object, info: ValidationInfo) -> float:
    """A limit is read in the unit of what it limits."""
    if info.data.get("measure"):
        return scalars.quantity(value)
    if info.data.get("check"):
        return scalars.share(value)
    metric = METRICS.get(info.data.get("metric", ""))
    if metric is None:
        return 0.0  # the gate has no usable subject, and that problem is reported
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

    metric: Annotated[str, BeforeValidator(_metric)] | None = Field(None, description="The figure to judge.")
    check: Name | None = Field(None, description="Instead of `metric`: the check whose pass rate is judged.")
    measure: Name | None = Field(None, description="Instead of `metric`: the measure to judge.")
    percentile: Number | None = Field(None, description="For a measure: the percentile, such as 95. Default: the mean.")
    at_least: Limit | None = Field(None, description="The floor, for a metric where more is better.")
    at_most: Limit | None = Field(None, description="The ceiling, for a metric where less is better.")
    worsens_at_most: Limit | None = Field(None, description="How many points worse than the baseline it may be.")
    gap_at_most: Share | None = Field(None, description="How many points one slice of `each` may differ from another.")
    each: Annotated[Name, BeforeValidator(_dimension, json_schema_input_type=str | list[str])] | None = Field(
        None, description="Judge every slice of this dimension."
    )
    where: dict[Name, Name] = Field({}, description="Judge one slice: dimension → value.")
    classes: Names = Field([], alias="class", description="The classes to judge. Default: the positive class.")
    why: Text | None = Field(None, description="Why this limit.")
