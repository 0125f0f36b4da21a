"""The bundle's top level, and the trust file's."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from releaserecord.bundle import scalars
from releaserecord.bundle.base import Model, in_position
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.history import History
from releaserecord.bundle.queue import Queue, ReviewQueue
from releaserecord.bundle.scalars import Day, Name, Owner, Role, Sha256, Text, Texts


def _format(value: object) -> int:
    if scalars.fold(scalars.word(value)) != "1":
        raise scalars.invalid(f"is `{value}`, but this version of the tool reads format 1")
    return 1


def _artifact(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


class Artifact(Model):
    """A file that is being released: a `path`, which is hashed, or a `name` and its `sha256`."""

    path: Text | None = Field(None, description="The file, relative to the bundle.")
    name: Text | None = Field(None, description="What to call it in the record.")
    sha256: Sha256 | None = Field(None, description="Its digest.")


class Release(Model):
    system: Text = Field(description="The name of the system.")
    version: Text = Field(description="The version being released.")
    purpose: Text = Field(description="What the system does, in a sentence.")
    owner: Owner = Field(description="The team that answers for the system.")
    artifacts: list[Annotated[Artifact, BeforeValidator(_artifact, json_schema_input_type=Artifact | str)]] = Field(
        [], description="The files being released, which `verify --artifact` checks."
    )
    limitations: Texts = Field([], description="What the system or this evaluation does not cover.")
    rollback: Text | None = Field(None, description="How to undo the release.")
    retain_until: Day | None = Field(None, description="How long the record must be kept.")


class Bundle(Model):
    """The evidence for one release."""

    format: Annotated[Literal[1], BeforeValidator(_format)] = Field(description="The bundle format: `1`.")
    release: Release = Field(description="What is being released: system, version, purpose and owner.")
    evaluations: Annotated[dict[Name, Evaluation], AfterValidator(in_position)] = Field(
        description="One or more evaluations, by name. They are never averaged.", min_length=1
    )
    queue: Queue | None = Field(None, description="Who handles what the system does not.")
    sign_off: Annotated[list[Role], BeforeValidator(scalars.listed)] = Field(
        [], description="The roles that must approve."
    )
    history: History | None = Field(None, description="Set by `build --archive`.")

    @property
    def review_queue(self) -> ReviewQueue | None:
        return self.queue if isinstance(self.queue, ReviewQueue) else None

    @property
    def feeding(self) -> dict[str, Evaluation]:
        """The evaluations whose escalations the queue receives."""
        named = self.review_queue.load.evaluations if self.review_queue else None
        return {name: evaluation for name, evaluation in self.evaluations.items() if named is None or name in named}


class TrustFile(Model):
    """Whose signatures count. Each path is a PEM file of certificates, or of their CA, relative to this file."""

    issuers: Texts = Field(description="Who may sign records, handoffs and archive entries.", min_length=1)
    approvers: dict[Role, Texts] = Field({}, description="Role → who may sign for it. Every role here must sign.")
    timestamp_authorities: Texts = Field([], description="Whose timestamps prove when a signature was made.")
    withdrawn: Annotated[list[Sha256], BeforeValidator(scalars.listed)] = Field(
        [], description="Ids of records that clear nothing any more."
    )
