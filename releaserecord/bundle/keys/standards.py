"""The standards in a trust file: for each evaluation, its gates, and any other part of it that is fixed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PrivateAttr,
    Tag,
    ValidationInfo,
    model_validator,
)

from releaserecord.bundle.keys.base import FIRST, SECOND, Broken, Context, Model, either, one_of
from releaserecord.bundle.keys.classes import as_written
from releaserecord.bundle.keys.evaluation import Evaluation, Gate
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Name
from releaserecord.problems import Problem, dotted
from releaserecord.problems.keys import problem
from releaserecord.record import standards as stored
from releaserecord.record.soundness import gates
from releaserecord.record.standard_parts import NONE, Parts, part_at

_Split = Literal["regression"]
_FILES = "rows.path rows.format rows.encoding rows.join rows.judgements rows.publish"
_OTHER_FILES = "baseline.rows baseline.record development.rows"
_RESULTS = "counts slices risk_coverage baseline.counts baseline.slices baseline.risk_coverage"


class Standard(Gate):
    """A gate that every record of a system must have, with this limit or a stricter one."""

    split: Annotated[_Split, one_of(_Split)] | None = Field(
        None, description="Say `regression` if the evaluation is a regression suite. No suite meets any other standard."
    )


def _sound(typed: Standard) -> Standard:
    """Refuses a standard that no gate could meet."""
    try:
        standard = typed.stored_as(stored.Standard)
    except Broken:
        return typed  # the broken key has its own problem
    for found in _problems_of(standard):
        key = found.place[1:]
        message = found.message.removeprefix(f"{dotted(found.place)} ")
        if key:
            message = f"has a `{dotted(key)}` that {message}"
        raise scalars.invalid(message, found.fix, found.code)
    return typed


def _problems_of(standard: stored.Standard) -> Iterator[Problem]:
    """Each check relies on those before it, so only the first problem may be taken."""
    place = ("standard",)
    yield from gates.check_known(standard, place)
    yield from gates.check_limit(standard, place, has_baseline=True)
    yield from gates.check_percentile(standard, place)
    if standard.split:
        yield from gates.check_in_suite(standard, place, standard.measure)
    if standard.each and standard.where:
        yield problem("bad-gate", place, "cannot have both `each` and `where`")
    if standard.classes and not standard.definition.per_class:
        yield problem("bad-gate", place, f"names a class, but `{standard.definition.name}` is over all classes")


_Gates = Annotated[list[Annotated[Standard, AfterValidator(_sound)]], Field(min_length=1)]


class GatesAndParts(Model):
    """The gates, beside any other keys of an evaluation. A record must have each value that those give."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": True})

    gates: _Gates = Field(description="The gates that a record must have.")
    _parts: Parts = PrivateAttr({})

    @model_validator(mode="wrap")
    @classmethod
    def _with_parts(cls, data: dict[str, Any], read: Callable[[object], Self], info: ValidationInfo) -> Self:
        standard = read({"gates": data.get("gates", "")})
        context = info.context or Context()
        if not context.is_partial:
            standard._parts = _read_parts(data, context)
        return standard

    def as_stored(self) -> stored.Required:
        """`dataset.split: regression` says of every gate that it is for a suite."""
        listed = _as_stored(self.gates)
        if part_at(self._parts, "dataset", "split") == "regression":
            listed = [standard.but(split="regression") for standard in listed]
        return stored.Required(gates=listed, parts=self._parts)


def _read_parts(data: dict[str, Any], context: Context) -> Parts:
    """Each is read as in a bundle, but alone: beside `rows`, a measure would be given a column."""
    parts: Parts = {}
    quality = {"quality": data["quality"]} if "quality" in data else {}  # it says what that measure is over
    for key in data:
        if key != "gates":
            alone = quality | {key: data[key]}
            parts |= _given(Evaluation.model_validate(alone, context=replace(context, needs_no_key=True)))
    for key in f"{_FILES} {_OTHER_FILES} {_RESULTS}".split():
        if part_at(parts, *key.split(".")) is not None:
            fix = "remove it; write `rows: {}` to require rows, and `rows: {slices: [COLUMN]}` to require slices"
            raise scalars.invalid(f"has `{key}`, but a standard cannot fix a test's files or results", fix)
    return as_written(parts)


def _given(block: BaseModel) -> Parts:
    """The keys that were typed, with the values that they were read as.

    A measure's `over` counts even if it was not, as a limit over the answers alone would let every timeout go.
    """
    return {key: _plain(value) for key, value in block if key in {*block.model_fields_set, "over"}}


def _plain(value: Any) -> JsonValue:
    if isinstance(value, BaseModel):
        return _given(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return NONE if value is None else value


_OfAnEvaluation = Annotated[
    Annotated[_Gates, Tag(FIRST)] | Annotated[GatesAndParts, Tag(SECOND)], either(lambda value: isinstance(value, dict))
]
_OfASystem = Annotated[dict[Name, _OfAnEvaluation], Field(min_length=1)]
Standards = dict[Name, _OfASystem]
"""System → evaluation → its standards."""


def to_stored(typed: Standards | None) -> stored.Standards | None:
    """The standards of a trust file that has no problem."""
    if typed is None:
        return None
    return {system: {name: _required(one) for name, one in listed.items()} for system, listed in typed.items()}


def _required(typed: list[Standard] | GatesAndParts) -> stored.Required:
    if isinstance(typed, GatesAndParts):
        return typed.as_stored()
    return stored.Required(gates=_as_stored(typed))


def _as_stored(typed: list[Standard]) -> list[stored.Standard]:
    return [standard.stored_as(stored.Standard) for standard in typed]


def as_typed(standards: stored.Standards) -> dict[str, object]:
    """Plain values that a trust file reads back as the same standards."""
    return {system: {name: one.as_typed() for name, one in listed.items()} for system, listed in standards.items()}
