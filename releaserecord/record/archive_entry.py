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


class TestNote(Complete):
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
    evaluations: dict[str, TestNote]


class EntryClaim(Attempt):
    """What an entry says of the record that it holds, and of its own place in the chain."""

    number: int
    previous: Sha256 | None
    added_at: str
    """As `2026-03-02T12:00:00Z`."""
    record: Sha256
    verdict: Status
    status: Standing
    sign_offs: dict[str, Decision]
    history_shown: bool
