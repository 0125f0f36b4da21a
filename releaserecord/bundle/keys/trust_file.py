"""The trust file, with its standards."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, Tag, model_validator

from releaserecord.bundle.keys.base import FIRST, SECOND, Broken, Model, either, one_of
from releaserecord.bundle.keys.evaluation import Gate
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Name, Role, Sha256, Text, Texts
from releaserecord.problems import Problem, dotted, quoted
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


def _day(value: object) -> date:
    spelled = scalars.text(value)
    try:
        return date.fromisoformat(spelled)
    except ValueError:
        raise scalars.invalid(f"is {quoted([value])}, which is not a date", "write it as `2027-06-30`") from None


class DatedSigner(Model):
    """Someone who has left, or a key that was replaced. What is proven to have been signed by then still counts."""

    certificate: Text = Field(description="The file of certificates, relative to this file.")
    until: Annotated[date, BeforeValidator(_day)] = Field(description="Their last day. It ends at 24:00 UTC.")


class PinnedArchive(Model):
    """An archive, and an entry that it must hold."""

    path: Text = Field(description="The archive's folder, relative to this file.")
    head: Sha256 = Field(description="The digest of an entry, as `archive verify` prints it.")


def _is_mapping(value: object) -> bool:
    return isinstance(value, dict)


def _one_or_more(value: object) -> object:
    if _is_mapping(value):
        return [value]
    return scalars.listed(value)


_Signer = Annotated[Annotated[Text, Tag(FIRST)] | Annotated[DatedSigner, Tag(SECOND)], either(_is_mapping)]
Signers = Annotated[list[_Signer], BeforeValidator(_one_or_more, json_schema_input_type=list[_Signer] | _Signer)]
_Archive = Annotated[Annotated[Text, Tag(FIRST)] | Annotated[PinnedArchive, Tag(SECOND)], either(_is_mapping)]


class TrustFile(Model):
    """Whose signatures count. Each path is a PEM file of certificates, or of their CA, relative to this file."""

    issuers: Signers = Field(description="Who may sign records, handoffs and archive entries.", min_length=1)
    approvers: dict[Role, Signers] = Field({}, description="Role → who may sign for it. Every role here must sign.")
    timestamp_authorities: Texts = Field([], description="Whose timestamps prove when a signature was made.")
    withdrawn: Annotated[list[Sha256], BeforeValidator(scalars.listed)] = Field(
        [], description="Ids of records that clear nothing any more."
    )
    archive: _Archive | None = Field(None, description="The archive's folder, relative to this one. It is always used.")
    standards: Standards | None = Field(
        None, description="System → evaluation → the gates that a record must have. No other system is cleared."
    )

    @model_validator(mode="before")
    @classmethod
    def _keep_blank_standards(cls, data: object) -> object:
        """A blank key counts as missing elsewhere. Here that would turn "no system is listed" into "anything goes"."""
        if isinstance(data, dict) and "standards" in data and scalars.is_placeholder(data["standards"]):
            return data | {"standards": {}}
        return data
