"""Checks and measures, which a bundle names for itself."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from releaserecord.bundle.keys.base import Positioned, one_of
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Judge, Name, Number, Quantity, Text, YesOrNo
from releaserecord.record.counted.named import Better, Error, Over, is_share

_COLUMN = "Its column in the `rows`. Default: its own name."
_JUDGE = "The model whose opinion it is."


def _two_ends(value: object, info: ValidationInfo) -> object:
    if not isinstance(value, list) or len(value) != 2:
        raise scalars.invalid("must be the least and the greatest possible value", "write it as `[1, 5]`")
    if is_share(info.data.get("of")):
        return list(map(scalars.without_percent, value))
    return value


Range = Annotated[tuple[Quantity, Quantity], BeforeValidator(_two_ends)]


class Check(Positioned):
    """A yes or a no for each answer. Give at most one of `at_least`, `at_most` and `expect`."""

    column: Name | None = Field(None, description=_COLUMN)
    at_least: Number | None = Field(None, description="An answer passes with this number or more.")
    at_most: Number | None = Field(None, description="An answer passes with this number or less.")
    range: Range | None = Field(None, description="The least and the greatest number. Negative numbers need them.")
    expect: YesOrNo | None = Field(None, description="An answer passes with this yes or no. Default: `true`.")
    judge: Judge = Field(None, description=_JUDGE)


class Measure(Positioned):
    """A number for each request."""

    column: Name | None = Field(None, description=_COLUMN)
    of: Annotated[Error, one_of(Error)] | None = Field(
        None, description="In place of a column: how far a numeric `prediction` is from its `label`."
    )
    unit: Text | None = Field(None, description="What it is measured in, such as `ms` or `EUR`.")
    range: Range | None = Field(
        None, description="The least and the greatest value that it can take. A gate on its mean needs them."
    )
    over: Annotated[Over, one_of(Over)] = Field(
        "requests", description="All eligible `requests`, or the `answers`, as a `quality` or an error always is."
    )
    better: Annotated[Better, one_of(Better)] | None = Field(
        None, description="`higher` or `lower`. A comparison with a baseline needs it."
    )
    judge: Judge = Field(None, description=_JUDGE)


Entry = TypeVar("Entry", Check, Measure)


def _with_columns(entries: dict[str, Entry], info: ValidationInfo) -> dict[str, Entry]:
    """Beside `rows`, an entry that names no column reads the column of its own name."""
    if info.data.get("rows") is not None:
        for name, entry in entries.items():
            if _lacks(entry, "column") and not vars(entry).get("of"):
                entry.column = name
    return entries


def _with_expectations(checks: dict[str, Check]) -> dict[str, Check]:
    """A check with no limit passes on a yes."""
    for check in checks.values():
        if _lacks(check, "at_least", "at_most", "expect"):
            check.expect = True
    return checks


def _with_what_follows(measures: dict[str, Measure], info: ValidationInfo) -> dict[str, Measure]:
    """Only an answer has a quality or an error, and a smaller error is better."""
    for name, measure in measures.items():
        is_error = bool(vars(measure).get("of"))
        if (is_error or name == info.data.get("quality")) and "over" not in measure.model_fields_set:
            measure.over = "answers"
        if is_error and _lacks(measure, "better"):
            measure.better = "lower"
    return measures


def _lacks(entry: Check | Measure, *keys: str) -> bool:
    return all(not entry.is_broken(key) and getattr(entry, key) is None for key in keys)


def _with_blocks(entries: Any) -> Any:
    """A name with nothing after it takes every default."""
    if not isinstance(entries, dict):
        return entries
    return {name: {} if entry in ("", "~", "null") else entry for name, entry in entries.items()}


Checks = Annotated[
    dict[Name, Check], BeforeValidator(_with_blocks), AfterValidator(_with_columns), AfterValidator(_with_expectations)
]
Measures = Annotated[
    dict[Name, Measure],
    BeforeValidator(_with_blocks),
    AfterValidator(_with_columns),
    AfterValidator(_with_what_follows),
]
