"""The trust file."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from releaserecord.bundle import scalars
from releaserecord.bundle.base import Model
from releaserecord.bundle.scalars import Role, Sha256, Text, Texts


class TrustFile(Model):
    """Whose signatures count. Each path is a PEM file of certificates, or of their CA, relative to this file."""

    issuers: Texts = Field(description="Who may sign records, handoffs and archive entries.", min_length=1)
    approvers: dict[Role, Texts] = Field({}, description="Role → who may sign for it. Every role here must sign.")
    timestamp_authorities: Texts = Field([], description="Whose timestamps prove when a signature was made.")
    withdrawn: Annotated[list[Sha256], BeforeValidator(scalars.listed)] = Field(
        [], description="Ids of records that clear nothing any more."
    )
    archive: Text | None = Field(None, description="The archive's folder, relative to this file. It is always used.")
