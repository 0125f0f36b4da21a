"""The content of a record."""

from datetime import date
from typing import Annotated, ClassVar, Literal

from pydantic import JsonValue

from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES, WITHOUT_DEFAULTS, Complete, Count, Sha256, optional
from releaserecord.record.counted.bundle import Artifact, Counted
from releaserecord.record.counted.id_sample import IdSample, RightIds
from releaserecord.record.documents.content import Content, Subject
from releaserecord.record.documents.sign_off import Decision, decisions_open
from releaserecord.record.documents.sign_off_rules import USUAL_RISK_DAYS, RiskEnd, SignOffRules, risk_end
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import SystemStandards

Role = Literal["rows", "joined", "baseline", "development", "queue log"]
EARLIER_RECORD = "record"
"""The `format` of a source that is a record."""
JUDGEMENTS = "qrels"
"""That of a TREC run's judgements, which are joined to it."""


class Source(Complete):
    """A file that was read, with no name or path."""

    role: Role
    evaluation: str | None = optional()
    format: str
    """The reader's name."""
    sha256: Sha256
    """For shards: that of the files end to end, with their header once."""
    bytes: Count | None = optional()
    parts: list[Sha256] | None = optional()
    """For shards: the digest of each file, in the order in which they were read."""
    row_digests: list[Sha256] | None = optional("marks")
    """Digests by which an archive knows the same test again after it was saved anew."""
    id_sample: IdSample | None = optional("sketch")
    """For rows with ids or groups: by this an archive knows the same test after rows were added or deleted."""
    right_ids: RightIds | None = optional()
    """For rows with ids, from format 3: by this an archive knows the same results after errors were deleted."""


def rows_source(sources: list[Source], evaluation: str) -> Source | None:
    """The file that an evaluation's own results came from, unless they were typed."""
    return next((source for source in sources if source.role == "rows" and source.evaluation == evaluation), None)


class Record(Content):
    name: ClassVar[str] = "record"

    methods: int
    verdict: Status
    bundle: Annotated[Counted, WITHOUT_DEFAULTS]
    evidence: list[Source]
    trust_roles: list[str] | None = optional()
    """The roles that the trust file with which it was built then required of this system. They must sign too."""
    accept_risk: RiskEnd | None = optional()
    """From format 3, for one that did not pass: the last day of an accepted risk."""
    standards: SystemStandards | None = optional()
    """What that trust file required of this system. A reader's own trust file decides whether it is cleared."""

    # The figures stay as they were written, as each version has its own. They are only ever compared with fresh ones.
    evaluations: JsonValue
    gates: JsonValue
    queue: JsonValue

    @property
    def figures(self) -> dict[str, JsonValue]:
        """The stored keys that must follow from `bundle`."""
        return {"verdict": self.verdict, "evaluations": self.evaluations, "gates": self.gates, "queue": self.queue}

    @property
    def subject(self) -> Subject:
        return Subject(system=self.bundle.release.system, version=self.bundle.release.version)

    @property
    def artifacts(self) -> list[Artifact]:
        return self.bundle.release.artifacts

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys([*self.bundle.sign_off, *(self.trust_roles or [])]))

    @property
    def decisions_open(self) -> tuple[Decision, ...]:
        """Those for which each role has a box."""
        if self.accept_risk == "forbidden":
            return ("reject",)
        return decisions_open(self.verdict)

    @property
    def clearing_roles(self) -> list[str]:
        """Those whose sign-offs would let it go live: none, if its risk may not be accepted."""
        return [] if self.accept_risk == "forbidden" else self.roles

    @property
    def sign_off_rules(self) -> SignOffRules:
        """A pass has the usual days too, as later methods may find that it did not pass."""
        issued_on = date.fromisoformat(self.issued_at[:10])
        usual = "forever" if self.format <= LAST_FORMAT_WITH_OTHER_RULES else risk_end(USUAL_RISK_DAYS, issued_on)
        return SignOffRules(
            sign_off=self.bundle.sign_off,
            trust_roles=self.trust_roles or [],
            issued_on=issued_on,
            accept_risk=self.accept_risk or usual,
        )
