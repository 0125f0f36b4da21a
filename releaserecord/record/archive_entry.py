"""The predicate of an archive's entry."""

from typing import Annotated, NamedTuple

from releaserecord.record.assessment import Status
from releaserecord.record.base import WITHOUT_DEFAULTS, Complete, Sha256
from releaserecord.record.gate import Gate
from releaserecord.record.queue import WaitTarget
from releaserecord.record.sign_off import Decision, Standing
from releaserecord.record.terms import Accept


class Setting(NamedTuple):
    """Where a system's scores were cut."""

    threshold: float | None
    accept: Accept
    cutoff: float | None


class EvaluationNote(Complete):
    """What later records need to know of one evaluation."""

    dataset: str
    marks: list[Sha256]
    """The digest of its rows, then their marks. Empty for typed counts."""
    policy: Setting
    gates: list[Annotated[Gate, WITHOUT_DEFAULTS]]
    """One for each class, with no `why`."""


class Attempt(Complete):
    """What later records need to know of one record's bundle."""

    system: str
    version: str
    wait_target: Annotated[WaitTarget, WITHOUT_DEFAULTS] | None
    evaluations: dict[str, EvaluationNote]


class RecordNote(Attempt):
    """How a record stood when it was added."""

    record: Sha256
    verdict: Status
    status: Standing
    sign_offs: dict[str, Decision]
    history_shown: bool
    """Whether the record shows what the archive knew before it."""


class EntryClaim(RecordNote):
    """A note with its place in the chain."""

    number: int
    previous: Sha256 | None
    added_at: str
    """As `2026-03-02T12:00:00Z`."""
