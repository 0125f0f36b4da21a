"""The bundle's top level."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from releaserecord.bundle.keys.base import Model, SetByTool
from releaserecord.bundle.keys.evaluation import Evaluation
from releaserecord.bundle.keys.queue import Queue, ReviewQueue
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Name, Owner, Role, Sha256, Text, Texts
from releaserecord.bundle.parsing.times import Day
from releaserecord.record.counted.bundle import feeding_among
from releaserecord.record.documents.history import History
from releaserecord.text import fold


def _format(value: object) -> int:
    if fold(scalars.word(value)) != "1":
        raise scalars.invalid(f"is `{value}`, but this version of the tool reads format 1")
    return 1


def _artifact(value: object) -> object:
    if isinstance(value, str):
        return {"path": value}
    return value


class Artifact(Model):
    """A file that is being released: a `path`, which is hashed, or a `name` and its `sha256`."""

    path: Text | None = Field(None, description="The file or folder, relative to the bundle.")
    name: Text | None = Field(None, description="What to call it in the record.")
    sha256: Sha256 | None = Field(None, description="Its digest.")


class Release(Model):
    """What is being released."""

    system: Text = Field(description="The name of the system.")
    version: Text = Field(description="The version being released.")
    purpose: Text = Field(description="What the system does, in a sentence.")
    owner: Owner = Field(description="The team that answers for the system.")
    artifacts: list[Annotated[Artifact, BeforeValidator(_artifact, json_schema_input_type=Artifact | str)]] = Field(
        [], description="The files being released, which `verify --artifact` checks."
    )
    details: dict[Name, Text] = Field({}, description="Free text by name, such as a commit or a risk tier.")
    limitations: Texts = Field([], description="What the system or this evaluation does not cover.")
    rollback: Text | None = Field(None, description="How to undo the release.")
    retain_until: Day | None = Field(None, description="How long the record must be kept.")


class Bundle(Model):
    """The evidence for one release."""

    format: Annotated[Literal[1], BeforeValidator(_format)] = Field(description="The bundle format: `1`.")
    release: Release = Field(description="What is being released: system, version, purpose and owner.")
    evaluations: dict[Name, Evaluation] = Field(
        description="One or more evaluations, by name. They are never averaged.", min_length=1
    )
    queue: Queue | None = Field(None, description="Who handles what the system does not.")
    sign_off: Annotated[list[Role], BeforeValidator(scalars.listed)] = Field(
        [], description="The roles that must approve."
    )
    history: Annotated[History | None, SetByTool("`--archive`")] = Field(None, description="Set by `build --archive`.")

    @property
    def review_queue(self) -> ReviewQueue | None:
        """The queue, if people review what is in it."""
        if isinstance(self.queue, ReviewQueue):
            return self.queue
        return None

    @property
    def feeding(self) -> dict[str, Evaluation]:
        """The evaluations whose escalations the queue receives."""
        queue = self.review_queue
        return feeding_among(self.evaluations, queue.load.evaluations if queue and queue.load else None)
