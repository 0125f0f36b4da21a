"""The predicates of an archive's entries. An entry of format 1 lacks each key that is `optional`."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, JsonValue

from releaserecord.record.base import WITHOUT_DEFAULTS, Amount, Complete, Count, Sha256, Stored, optional
from releaserecord.record.counted.evaluation import Split
from releaserecord.record.counted.gate import Gate, SliceNames
from releaserecord.record.counted.id_sample import IdSample, RightIds
from releaserecord.record.counted.named import Check, Measure, Values
from releaserecord.record.counted.queue import WaitTarget
from releaserecord.record.counted.terms import Accept
from releaserecord.record.counted.withheld import ShownFilter
from releaserecord.record.documents.history import Retry
from releaserecord.record.documents.sign_off import Decision, Standing
from releaserecord.record.figures.assessment import Status

Definition = dict[str, JsonValue]
"""An evaluation's keys, nested as in a bundle, without its prose, its gates or its results."""


class Setting(NamedTuple):
    """Where a system's scores were cut."""

    threshold: float | None
    accept: Accept
    cutoff: float | None


class CheckNote(Complete):
    definition: Annotated[Check, WITHOUT_DEFAULTS]
    results: Count
    failed: Count


class MeasureNote(Complete):
    definition: Annotated[Measure, WITHOUT_DEFAULTS]
    results: Count


class Known(Stored):
    """How much evidence one figure rests on. What has no bearing on the figure is 0."""

    requests: Count = 0
    labels: Count = 0
    successes: Count = 0
    failures: Count = 0
    """With a judge, these and the successes are its own, whatever an audit found."""
    audited: Count = 0
    audit_errors: Count = 0
    values: Values | None = None
    """For a figure of graded answers. With a judge, they are its own."""
    shortfall: Amount = 0
    """For their mean: by how much they miss the best possible value, in all. It stands for `failures`."""
    audit_shortfall: Amount = 0


class Miss(Stored):
    """A gate that did not pass, in one slice and for one class."""

    gate: Gate
    status: Status
    reasons: list[str] = []
    known: Known


class EvaluationNote(Complete):
    """What later records need to know of one evaluation."""

    dataset: str
    digests: Annotated[list[Sha256], Field(alias="marks")]
    """That of its file of rows, and then the source's `row_digests`. Empty for typed counts."""
    policy: Setting
    gates: list[Annotated[Gate, WITHOUT_DEFAULTS]]
    """One for each class, with no `why`."""
    slices: SliceNames | None = optional()
    """In the dimensions that the gates name. Entries before format 3 have none."""
    k: Count | None = optional()
    where: ShownFilter | None = optional()
    id_sample: IdSample | None = optional("sketch")
    right_ids: RightIds | None = optional()
    joined_results: list[Sha256] | None = optional()
    """The joined files that say what the system did. Entries before format 3 note none."""
    definition: Definition | None = optional()
    """Entries before format 3 have only the few keys that are noted beside it."""
    requests: Count | None = optional()
    labels: Count | None = optional()
    errors: Count | None = optional()
    """The answers known to be wrong. With a judge, those that it calls wrong, whatever an audit found."""
    split: Split | None = optional()
    judged: bool | None = optional()
    """Whether a model made the labels."""
    checks: dict[str, CheckNote] | None = optional()
    right_when: list[str] | None = optional()
    """Sorted."""
    measures: dict[str, MeasureNote] | None = optional()
    audited: Count | None = optional()
    """The answers that were drawn for people to check."""
    audit_errors: Count | None = optional()
    """Those that people found wrong. One with no verdict is not among them, as its verdict may yet be added."""
    graded: Annotated[Known, WITHOUT_DEFAULTS] | None = optional()
    """For graded answers: what is known of their first mean in the whole test."""


class Attempt(Complete):
    """What later records need to know of one record's bundle."""

    system: str
    version: str
    wait_target: Annotated[WaitTarget, WITHOUT_DEFAULTS] | None
    evaluations: dict[str, EvaluationNote]
    artifacts: list[Sha256] | None = optional()
    """Sorted, and each once."""
    artifact_names: dict[str, Sha256] | None = optional()
    """Name → digest."""
    owner: str | None = optional()
    queue_owner: str | None = optional()
    """Empty if there is no queue."""

    @staticmethod
    def named(system: str, version: str) -> "Attempt":
        """For a record of which no more is known."""
        return Attempt(system=system, version=version, wait_target=None, evaluations={})

    @property
    def tests(self) -> list[EvaluationNote]:
        """Its evaluations, but for regression suites, which are meant to be run again."""
        return [note for note in self.evaluations.values() if note.split != "regression"]


class RecordNote(Attempt):
    """How a record stood when it was added."""

    record: Sha256
    format: int | None = optional()
    """The record's own. Entries before format 3 have none."""
    verdict: Status
    status: Standing
    sign_offs: dict[str, Decision]
    """For a role that both approved and rejected, the rejection."""
    comments: dict[str, str] | None = optional()
    """Role → its reason for rejecting, or for accepting a risk. Entries before format 3 have none."""
    until: dict[str, str] | None = optional()
    """Role → the last day of its sign-off, as `2026-03-02`, for those that have one."""
    accepted_until: str | None = optional()
    """From format 3, if a risk was accepted: its last day, by the record, the sign-offs and the trust file."""
    history_shown: bool
    """Whether the record shows what the archive knew before it."""
    statuses: dict[str, Status] | None = optional()
    """Evaluation → the worst status of its gates."""
    misses: dict[str, list[Annotated[Miss, WITHOUT_DEFAULTS]]] | None = optional()
    """By evaluation. Entries before format 3 have none."""
    retried: list[Annotated[Retry, WITHOUT_DEFAULTS]] | None = optional()
    """By the entries before the record's first, whether or not the record shows them."""
    withdrawn: list[Sha256] | None = optional()
    """The records that the trust file then withdrew."""


class Place(Complete):
    """What every entry says: where it is in the chain, when it was added, and in what capacity it was signed."""

    number: int
    previous: Sha256 | None
    added_at: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]
    """As `2026-03-02T12:00:00Z`."""
    approver: str | None = optional()
    """The signer's role, if an approver signed the entry. None: an issuer did."""


class EntryClaim(Place, RecordNote):
    """An entry that holds a record."""


Event = Literal["deployed", "retired", "withdrawn"]


class EventClaim(Place):
    """An entry that says what became of a record."""

    what: Event
    record: Sha256
    system: str
    version: str
    comment: str
    uncleared: str | None = optional()
    """For the deployment of a record that was not cleared: why it was not, in the words of that day."""
    withdrawn: list[Sha256] | None = optional()
    """As in a record's entry, from format 3."""


class DisownedEntry(Complete):
    """An entry that was signed with a stolen key."""

    number: int
    signer: str
    issued_its_record: bool = False
    """Whether it holds a record that the same key issued."""


class RenewalClaim(Place):
    """An entry that signs the chain afresh, so that it outlives the keys before it."""

    disowns: list[DisownedEntry] | None = optional()
    withdrawn: list[Sha256] | None = optional()
    """As in a record's entry, from format 3."""


Claim = EntryClaim | EventClaim | RenewalClaim
