"""What an archive knew of a system when its record was built."""

from releaserecord.record.base import Amount, Count, Sha256, Stored
from releaserecord.record.gate import Gate
from releaserecord.record.queue import WaitTarget


class EarlierGate(Stored):
    """A gate of an earlier record that has been loosened or dropped."""

    evaluation: str
    gate: Gate
    now: Amount | None = None
    """Its limit in this record. None: it was dropped."""


class Retry(Stored):
    """An evaluation whose test the same system has met before without passing, where evidence was not only added."""

    evaluation: str


class History(Stored):
    head: Sha256 | None = None
    """The archive's head digest when this was read."""
    records: Count
    """Earlier records of this system."""
    attempts: Count
    """Earlier records of this version."""
    not_passed: Count
    rejections: Count
    loosened: list[EarlierGate] = []
    wait_target: WaitTarget | None = None
    """An earlier record's target, if it was stricter."""
    uses: dict[str, Count] = {}
    """Evaluation → earlier records that used its held-out set."""
    swept: list[str] = []
    """Evaluations whose held-out set met this version under another threshold."""
    retried: list[Retry] = []
