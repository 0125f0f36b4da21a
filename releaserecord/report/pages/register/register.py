"""What a register says. `archive.register` reads it from an archive."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from releaserecord.record.documents.history import Changes
from releaserecord.record.documents.sign_off import Clearance, Decision, UncountedReview, decision_of_each_role
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import SystemStandards
from releaserecord.report.words.as_of import AsOf, StandIn


@dataclass(frozen=True)
class Approval:
    """A stored sign-off whose signature holds."""

    role: str
    name: str
    decision: Decision
    comment: str
    signed_at: str
    """The signer's own claim. Empty if their program made none."""
    until: date | None


@dataclass(frozen=True)
class Event:
    """That a record was deployed, retired or withdrawn, on the word of whoever signed the entry."""

    number: int
    at: str
    what: str
    record: str
    version: str
    by: str
    comment: str
    uncleared: str | None = None
    """Why it was not cleared, if it was deployed all the same."""


@dataclass(frozen=True)
class Stretch:
    """A time for which a live record stood in one way, as `--as-of` would say, under one set of standards."""

    start: str
    end: str | None
    """The first moment at which that no longer held. None: it still does."""
    clearance: Clearance | None
    """None: `problem` says why it cannot be decided."""
    problem: str | None
    standards: SystemStandards
    """Those that the archive's copy of the trust file then set for its system."""

    @property
    def cleared(self) -> bool:
        return self.clearance is not None and self.clearance.cleared


@dataclass(frozen=True)
class Span:
    """One time for which a record was live."""

    deployed: Event
    ended: Event | None
    """The event that replaced or retired it."""
    stretches: list[Stretch]
    """Oldest first, and with no gap from the span's start to its end."""


@dataclass(frozen=True)
class KeyFigure:
    """One figure of one evaluation, with its counts."""

    evaluation: str
    title: str
    shown: str


@dataclass(frozen=True)
class Ending:
    """The last day of a clearance, if nobody acts, and how the record will stand after it."""

    last_day: date
    clearance: Clearance


@dataclass(frozen=True)
class Listed:
    """One record, as of its newest entry."""

    number: int
    first_number: int
    """That of the first entry to hold it."""
    added_at: str
    folder: str
    """Within the archive."""
    record: str
    system: str
    version: str
    history_shown: bool
    verdict: Status | None = None
    """None: the record could not be read."""
    issuer: str = ""
    issued_at: str = ""
    approvals: list[Approval] = field(default_factory=list)
    clearance: Clearance | None = None
    """Under the reader's trust file. None: `problem` says why it cannot be decided."""
    problem: str | None = None
    time_unproven: bool = False
    """Whether the only problem is a signer who has expired, with no proof that they signed before then."""
    superseded: bool = False
    state: Literal["live", "replaced", "retired"] | None = None
    deployed: Event | None = None
    """Its newest deployment."""
    ended: Event | None = None
    """The event that replaced or retired it."""
    evidence: str | None = None
    """The folder, within the archive, in which its rows were stored. None: they never were."""
    evidence_state: Literal["kept", "partly erased", "erased"] | None = None
    spans: list[Span] = field(default_factory=list)
    """Each time that it was live, oldest first."""
    deployed_uncleared: list[Event] = field(default_factory=list)
    was_cleared: bool = False
    """Whether any entry held it as cleared."""
    in_use: bool = False
    """It is live, or else it is its system's newest release, and no deployment of it was ever noted."""
    endings: list[Ending] = field(default_factory=list)
    """What would end its clearance within 30 days, the nearest first."""
    owner: str = "Its owner"
    figures: list[KeyFigure] = field(default_factory=list)
    """Recomputed. A record that is not verified has none."""
    limits: list[str] = field(default_factory=list)
    is_disowned: bool = False
    """Whether only disowned entries hold it."""
    is_review: bool = False
    review_of: list[str] = field(default_factory=list)
    """The ids of the releases on which a review bears."""
    reviews: list["Listed"] = field(default_factory=list)
    """Those that bear on a release, oldest first."""
    review_due: date | None = None
    """The last day for its next review."""
    unproven_review: int | None = None
    """The first entry of one that no later review has settled."""
    uncounted_review: UncountedReview | None = None

    @property
    def status(self) -> str:
        """That of its clearance, or `superseded` in place of `awaiting`, or `unverified` if it has none."""
        if self.clearance is None and self.time_unproven:
            return "expired"
        if self.clearance is None:
            return "unverified"
        if self.clearance.status == "awaiting" and self.superseded:
            return "superseded"
        return self.clearance.status

    @property
    def cleared(self) -> bool:
        return self.clearance is not None and self.clearance.cleared

    @property
    def is_a_release(self) -> bool:
        """Whether it was more than an attempt: it was deployed, or is or was cleared, or has only expired."""
        if self.is_review or self.is_disowned:
            return False
        return self.deployed is not None or self.cleared or self.was_cleared or self.status == "expired"

    @property
    def live(self) -> bool:
        return self.state == "live"

    @property
    def decisions(self) -> dict[str, Decision]:
        return decision_of_each_role((each.role, each.decision) for each in self.approvals)


@dataclass(frozen=True)
class Step:
    """From one release of a system to the next. The first has no `before`, and no `changes`."""

    before: Listed | None
    after: Listed
    changes: Changes | None


@dataclass(frozen=True)
class System:
    """Every list is oldest first."""

    name: str
    records: list[Listed]
    events: list[Event]
    steps: list[Step]


@dataclass(frozen=True)
class Vacancy:
    """A role for which nobody can sign. None stands for the issuer."""

    role: str | None
    last_day: date | None
    """The last on which somebody can. None: it has passed."""


@dataclass(frozen=True)
class ProofEnd:
    """The last day on which the archive proves time, and what ends then."""

    day: date
    cause: str
    has_come: bool


@dataclass(frozen=True)
class Register:
    made_at: str
    entries: int
    head: str | None
    head_checked: bool
    """Whether the archive was held to a head digest that was kept elsewhere."""
    warning: str | None
    """Why nothing vouches for the archive today, if that is so."""
    systems: list[System]
    only_system: str | None = None
    as_of: AsOf | None = None
    """If it is of an earlier day. `made_at` is then that day's last second."""
    stand_in: StandIn | None = None
    roles_to_start: dict[str, date] = field(default_factory=dict)
    vacancies: list[Vacancy] = field(default_factory=list)
    end_of_proof: ProofEnd | None = None
    """These three are of now, or of the next 30 days."""
    misspelt_systems: dict[str, str] = field(default_factory=dict)
    """A name in the trust file that no archived system has → the one that it is like."""
    disowned: dict[int, str] = field(default_factory=dict)
    """A sentence for each entry that was signed with a stolen key, by its number."""

    @property
    def records(self) -> list[Listed]:
        """Those of every system."""
        return [record for system in self.systems for record in system.records]
