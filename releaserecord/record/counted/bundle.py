"""The counted bundle. Every figure is a function of it, and a record carries it whole."""

from datetime import date
from typing import Annotated, Literal, Protocol, TypeVar

from pydantic import AfterValidator, Field

from releaserecord.record.base import Sha256, Stored, in_position
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.queue import NoReview, ReviewQueue, StaffedQueue, UnmeasuredQueue
from releaserecord.record.documents.history import History, Reviewed


class Artifact(Stored):
    """A file that is being released."""

    name: str
    sha256: Sha256


def _by_name(details: dict[str, str]) -> dict[str, str]:
    """Canonical JSON sorts keys, so this is the one order that is the same before and after a record is stored."""
    return dict(sorted(details.items()))


class Release(Stored):
    system: str
    version: str
    purpose: str
    owner: str
    artifacts: list[Artifact] = []
    details: Annotated[dict[str, str], AfterValidator(_by_name)] = {}
    """Free text by name, such as a commit or a risk tier."""
    limitations: list[str] = []
    rollback: str | None = None
    retain_until: date | None = None


class _MayBeASuite(Protocol):
    @property
    def is_regression(self) -> bool: ...


TypedOrCounted = TypeVar("TypedOrCounted", bound=_MayBeASuite)


def feeding_among(evaluations: dict[str, TypedOrCounted], named: list[str] | None) -> dict[str, TypedOrCounted]:
    """The evaluations that a queue's load names, or else all but the regression suites."""
    if named is None:
        return {name: evaluation for name, evaluation in evaluations.items() if not evaluation.is_regression}
    return {name: evaluation for name, evaluation in evaluations.items() if name in named}


class Counted(Stored):
    """A bundle with what was found in each file in place of its path. Its JSON is a bundle too."""

    format: Literal[1]
    """That of the bundle, not of the record."""
    release: Release
    evaluations: Annotated[dict[str, Evaluation], Field(min_length=1), AfterValidator(in_position)]
    queue: StaffedQueue | UnmeasuredQueue | NoReview | None = None
    sign_off: list[str] = []
    history: History | None = None

    @property
    def review_of(self) -> list[Reviewed]:
        """The releases that it looks at again. Empty for a release, and if no archive was at hand to tell."""
        return self.history.review_of if self.history else []

    @property
    def review_queue(self) -> ReviewQueue | None:
        """The queue, if people review what is in it. Every rule asks this, and not the route."""
        if isinstance(self.queue, ReviewQueue):
            return self.queue
        return None

    @property
    def feeding(self) -> dict[str, Evaluation]:
        """The evaluations whose escalations the queue receives."""
        queue = self.review_queue
        return feeding_among(self.evaluations, queue.load.evaluations if queue and queue.load else None)
