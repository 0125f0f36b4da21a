"""What an archive knew of a system when its record was built."""

from typing import Literal

from releaserecord.record.base import Amount, Count, Sha256, Stored
from releaserecord.record.gate import Gate
from releaserecord.record.queue import WaitTarget

Change = Literal[
    "threshold-changed",
    "k-changed",
    "gate-gone",
    "limit-looser",
    "evaluation-gone",
    "fewer-requests",
    "fewer-labels",
    "fewer-errors",
    "rows-not-comparable",
    "test-dropped",
    "split-changed",
    "judge-gone",
    "check-changed",
    "right-when-changed",
    "measure-changed",
    "fewer-results",
    "fewer-failed-checks",
    "smaller-audit",
    "fewer-audit-errors",
]
"""A way in which a later attempt did more than add evidence."""

Likeness = Literal["version", "artifacts", "scores"]
"""What shows that two attempts are of the same system."""


class EarlierGate(Stored):
    """A gate of an earlier record that has been loosened or dropped."""

    evaluation: str
    gate: Gate
    now: Amount | None = None
    """Its limit in this record. None: it was dropped."""


class Retry(Stored):
    """An evaluation whose test the same system has met before without passing, where evidence was not only added."""

    evaluation: str
    record: Sha256
    version: str
    earlier_evaluation: str
    """The evaluation of that record which did not pass."""
    changes: list[Change]
    same: Likeness | None = None
    """None if the two are linked only through a retry between them."""


class EarlierAttempt(Stored):
    """An archived record of this system that was not cleared."""

    record: Sha256
    version: str
    verdict: Literal["pass", "unproven", "fail"]
    rejected: bool = False


class SameResults(Stored):
    """An evaluation whose rows are byte for byte those of an archived record with other artifacts."""

    evaluation: str
    record: Sha256
    system: str
    version: str


class History(Stored):
    head: Sha256 | None = None
    """The archive's head digest when this was read."""
    records: Count
    """Earlier records of this system."""
    attempts: Count
    """How many are in `earlier`. Format 1 has no such list, and counts the earlier records of this version."""
    not_passed: Count
    rejections: Count
    loosened: list[EarlierGate] = []
    wait_target: WaitTarget | None = None
    """An earlier record's target, if it was stricter."""
    uses: dict[str, Count] = {}
    """Evaluation → earlier records that used its held-out set."""
    swept: list[str] = []
    """Only in format 1: evaluations whose held-out set met this version under another threshold."""
    retried: list[Retry] = []
    earlier: list[EarlierAttempt] = []
    """Oldest first: every attempt since the last cleared record, and any older rejection of the same system."""
    same_results: list[SameResults] = []
