"""The trust file."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field, Tag, model_validator

from releaserecord.bundle.keys.base import FIRST, SECOND, Model, either
from releaserecord.bundle.keys.standards import Standards
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Role, Sha256, Text, Texts
from releaserecord.problems import quoted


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
        None,
        description="System → evaluation → what a record must have, such as gates. No other system is cleared.",
    )

    @model_validator(mode="before")
    @classmethod
    def _keep_blank_standards(cls, data: object) -> object:
        """A blank key counts as missing elsewhere. Here that would turn "no system is listed" into "anything goes"."""
        if isinstance(data, dict) and "standards" in data and scalars.is_placeholder(data["standards"]):
            return data | {"standards": {}}
        return data
