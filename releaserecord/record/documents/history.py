"""What an archive knew of a system when its record was built."""

from datetime import date
from typing import Literal

from releaserecord.record.base import Count, Sha256, Stored
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.queue import WaitTarget

Change = Literal[
    "key-changed",
    "gate-gone",
    "limit-looser",
    "test-dropped",
    "fewer-requests",
    "fewer-labels",
    "fewer-errors",
    "smaller-audit",
    "fewer-audit-errors",
    "rows-not-comparable",
    # Only for a record of format 1 or 2
    "evaluation-gone",
    "threshold-changed",
    "k-changed",
    "split-changed",
    "judge-gone",
    "check-changed",
    "right-when-changed",
    "measure-changed",
    "fewer-results",
    "fewer-failed-checks",
]
"""A way in which a later attempt did more than add evidence."""

Likeness = Literal["results", "version", "scores", "artifacts"]
"""What shows that two attempts are of the same system. From format 3, the same artifacts do not."""

Aspect = Literal["artifact", "threshold", "accept", "cutoff", "k", "test-set", "test-size", "owner", "queue-owner"]
"""What is compared between one release and the next, besides its limits."""

SetbackKind = Literal["rejection", "withdrawal", "failed-review", "ended-acceptance"]

ReviewFlaw = Literal[
    "unproven", "withdrawn", "not-cleared", "other-artifacts", "other-setting", "looser-gates", "same-test"
]
"""Why a review that did not fail neither renews nor restores a release's clearance."""


class EarlierGate(Stored):
    """A gate of an earlier record that has been loosened or dropped, or that a review failed."""

    evaluation: str
    gate: Gate
    now: float | None = None
    """Its limit in this record. None: it was dropped."""


class StricterGate(Stored):
    """A gate that has been tightened or added since an earlier record."""

    evaluation: str
    gate: Gate
    before: float | None = None
    """Its limit in that record. None: it was added."""


class TargetChange(Stored):
    """A wait target that is not as it was. One that is easier in any way is loosened."""

    how: Literal["loosened", "dropped", "tightened", "added"]
    before: WaitTarget | None = None
    now: WaitTarget | None = None


class ChangedAspect(Stored):
    """One thing, other than a limit, that is not as it was. `before` is None if it is new, and `now` if it is gone."""

    what: Aspect
    name: str = ""
    """The artifact's or the evaluation's."""
    before: str | float | None = None
    now: str | float | None = None


class Changes(Stored):
    """How one record differs from an earlier one."""

    differences: list[ChangedAspect] = []
    eased: list[EarlierGate] = []
    stricter: list[StricterGate] = []
    wait_target: TargetChange | None = None
    not_compared: list[Aspect] = []
    """What the records do not both note, and so may have changed."""


class SinceCleared(Stored):
    """What has changed since the system's last cleared record."""

    record: Sha256
    version: str
    changes: Changes


class Retry(Stored):
    """An evaluation whose test the same system has met before without passing, where evidence was not only added."""

    evaluation: str
    record: Sha256
    version: str
    earlier_evaluation: str
    """The evaluation of that record which did not pass."""
    changes: list[Change]
    keys: list[str] = []
    """For `key-changed`: those of the evaluation's definition that differ."""
    gates: list[Gate] = []
    """The gates of `evaluation` that it concerns, one for each class. Empty: all of them."""
    same: Likeness | None = None
    """None if the two are linked only through a retry between them."""


class EarlierAttempt(Stored):
    """An archived record of this system that was not cleared."""

    record: Sha256
    version: str
    verdict: Literal["pass", "unproven", "fail"]
    rejected: bool = False


class Setback(Stored):
    """Something that went against an earlier record of this system."""

    what: SetbackKind
    record: Sha256
    version: str
    of_a_review: bool = False
    reasons: list[str] = []
    """In people's own words. A trust file gives none, and nor does an entry before format 3."""
    failed: list[EarlierGate] = []
    """For a failed review."""
    last_day: date | None = None
    """For an ended acceptance."""


class Reviewed(Stored):
    """An archived release that this record looks at again."""

    record: Sha256
    version: str
    flaw: ReviewFlaw | None = None
    """Why it cannot count for that release, whatever its verdict and sign-offs."""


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
    since_cleared: SinceCleared | None = None
    """None if no release of the system stands cleared, and in format 1. A review is compared with its own release."""
    setbacks: list[Setback] = []
    """Oldest first: each since the last cleared release, and any older one of the same system. From format 3."""
    withdrawn_baselines: list[str] = []
    """The evaluations whose baseline is a record that had been withdrawn."""
    review_of: list[Reviewed] = []
    """Empty for a release."""
    needs_a_review: bool = False
    """It repeats a release whose review had failed or was overdue, so sign-offs alone could not clear it."""
