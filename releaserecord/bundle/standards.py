"""The trust file's standards, as they are typed."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from releaserecord.bundle import scalars
from releaserecord.bundle.base import Broken, one_of
from releaserecord.bundle.gate import Gate
from releaserecord.bundle.scalars import Name
from releaserecord.problems import Problem, dotted
from releaserecord.problems.keys import problem
from releaserecord.record import standards as stored
from releaserecord.record.soundness import gates

_Split = Literal["regression"]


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
        yield from gates.check_in_suite(standard, place)
    if standard.each and standard.where:
        yield problem("bad-gate", place, "cannot have both `each` and `where`")
    if standard.classes and not standard.definition.per_class:
        yield problem("bad-gate", place, f"names a class, but `{standard.definition.name}` is over all classes")


_OfAnEvaluation = Annotated[list[Annotated[Standard, AfterValidator(_sound)]], Field(min_length=1)]
_OfASystem = Annotated[dict[Name, _OfAnEvaluation], Field(min_length=1)]
Standards = dict[Name, _OfASystem]
"""System → evaluation → its standards."""


def to_stored(typed: Standards | None) -> stored.Standards | None:
    """The standards of a trust file that has no problem."""
    if typed is None:
        return None
    return {system: _of_a_system(evaluations) for system, evaluations in typed.items()}


def _of_a_system(evaluations: dict[str, list[Standard]]) -> stored.SystemStandards:
    converted = {}
    for name, listed in evaluations.items():
        converted[name] = [standard.stored_as(stored.Standard) for standard in listed]
    return converted


def as_typed(standards: stored.Standards) -> dict[str, object]:
    """Plain values that a trust file reads back as the same standards."""
    return {system: _plain(evaluations) for system, evaluations in standards.items()}


def _plain(evaluations: stored.SystemStandards) -> dict[str, object]:
    plain: dict[str, object] = {}
    for name, listed in evaluations.items():
        plain[name] = [standard.to_json() for standard in listed]
    return plain
