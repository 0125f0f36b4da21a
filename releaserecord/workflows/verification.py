"""What `verify` found, and its JSON."""

from dataclasses import dataclass, field
from typing import Any

from releaserecord.archive.index import ArchivedRecord
from releaserecord.problems import dotted
from releaserecord.record.documents.handoff import HandoffClearance
from releaserecord.record.figures.assessment import Status
from releaserecord.report.words.as_of import AsOf, StandIn, as_of_json
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.standards import shortfall_text
from releaserecord.verification.documents import Verified, VerifiedRecord
from releaserecord.verification.ending import ClearanceEnd


@dataclass(frozen=True)
class Verification:
    """An authentic document. Deploy only if it is `cleared`."""

    document: Verified
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    handed_off: HandoffClearance | None = None
    """For a handoff: how its record stands."""
    by_archived_record: bool = False
    """For a handoff: whether the archive's copy of its record was verified."""
    archived: ArchivedRecord | None = None
    """For a record that an archive knows: what became of it."""
    ends: ClearanceEnd | None = None
    """The end of the record's clearance, if its last day is within 30 days."""
    as_of: AsOf | None = None
    """If an earlier day was asked about. The clearance, the sign-offs and `live` are then those at its end."""
    stand_in: StandIn | None = None
    """If a copy of the archive answered, and may end before that day did."""

    @property
    def live(self) -> bool:
        """Whether an archive says that this is the system's deployed record. One that is may no longer be cleared."""
        return self.archived is not None and self.archived.live

    @property
    def record(self) -> VerifiedRecord | None:
        """The document, unless it is of another type, such as a handoff."""
        if isinstance(self.document, VerifiedRecord):
            return self.document
        return None

    @property
    def review_of(self) -> list[str]:
        """For a review, the ids of its releases. Its own clearance says nothing of theirs."""
        if self.record is None:
            return []
        stated = [release.record for release in self.record.content.bundle.review_of]
        return list(self.record.facts.archive.review_of) or stated

    @property
    def cleared(self) -> bool:
        return self.record is not None and self.record.clearance.cleared

    @property
    def stops_the_release(self) -> bool:
        """Whether it is a record that is not cleared, or the handoff of one."""
        if self.handed_off:
            return not self.handed_off.cleared
        return self.record is not None and not self.cleared

    @property
    def verdict(self) -> Status | None:
        return self.record.verdict if self.record else None

    def __bool__(self) -> bool:
        return self.cleared

    def __repr__(self) -> str:
        document = self.document
        return f"Verification({document.kind} {document.id[:12]}, verdict={self.verdict!r}, cleared={self.cleared})"

    def _repr_html_(self) -> str | None:
        """Page 1 of a record, under its clearance. For another document, a notebook shows the `repr`."""
        from releaserecord.report.notebook import notebook_page, verified_text  # verifying lays out no page

        record = self.record
        if record is None:
            return None
        standing = verified_text(record.id, record.clearance, self.not_checked)
        return notebook_page(record.assessment, record.content.evidence, standing, record.content.standards)

    def to_json(self) -> dict[str, Any]:
        """What `verify --format json` prints."""
        document, content = self.document, self.document.content
        return {
            "kind": document.kind,
            "id": document.id,
            "authentic": True,
            "cleared": self.cleared,
            "verdict": self.verdict,
            **content.subject.to_json(),
            "signatures": {
                "issuer": content.issuer.to_json(),
                "issued_at": content.issued_at,
                "timestamped": document.timestamped,
                "on_issuers_word": document.on_issuers_word,
                "sign_offs": _sign_offs_json(document),
                "uncollected": _uncollected_json(self.record) if self.record else [],
            },
            "recomputation": self.record and _recomputation_json(self.record),
            "clearance": self.record and _clearance_json(self.record),
            "review_of": self.review_of,
            "reviews": self.record and _reviews_json(self.record),
            "ends": self.ends and _ending_json(self.ends),
            "record_cleared": self.handed_off.cleared if self.handed_off else self.cleared,
            "live": self.live,
            **as_of_json(self.as_of, self.stand_in),
            "deployment": self.archived and _deployment_json(self.archived),
            "checked": self.checked,
            "not_checked": self.not_checked,
        }


def _sign_offs_json(document: Verified) -> list[dict[str, Any]]:
    return [
        {**sign_off.to_json(), "collected_by": document.collectors.get(sign_off.evidence)}
        for sign_off in document.sign_offs
    ]


def _uncollected_json(record: VerifiedRecord) -> list[dict[str, Any]]:
    return [{**found.sign_off.to_json(), "objection": found.objection} for found in record.uncollected]


def _recomputation_json(record: VerifiedRecord) -> dict[str, Any]:
    return {
        "stored": {"methods": record.content.methods, "verdict": record.content.verdict},
        "recomputed": {"methods": record.assessment.methods, "verdict": record.assessment.verdict},
        "revised": [
            {"figure": dotted(figure.place), "stored": figure.stored, "recomputed": figure.fresh}
            for figure in record.revised
        ],
    }


def _clearance_json(record: VerifiedRecord) -> dict[str, Any]:
    clearance = record.clearance
    return {
        "status": clearance.status,
        "reason": clearance_text(clearance),
        "missing_roles": clearance.missing_roles,
        "until": str(clearance.until) if clearance.until else None,
        "shortfalls": [shortfall_text(shortfall) for shortfall in record.facts.shortfalls],
    }


def _reviews_json(record: VerifiedRecord) -> dict[str, Any]:
    reviews = record.facts.archive.reviews
    return {
        "failed": reviews.failed and reviews.failed.entry,
        "unproven": reviews.unproven,
        "uncounted": reviews.uncounted and reviews.uncounted.to_json(),
        "due": record.review_due and str(record.review_due),
    }


def _ending_json(end: ClearanceEnd) -> dict[str, Any]:
    return {"last_day": str(end.last_day), "status": end.clearance.status, "reason": clearance_text(end.clearance)}


def _deployment_json(archived: ArchivedRecord) -> dict[str, Any]:
    deployment = archived.deployment
    return {
        "state": archived.state,
        "deployed_at": deployment and deployment.start.claim.added_at,
        "ended_at": deployment and deployment.end and deployment.end.claim.added_at,
        "superseded": archived.superseded,
    }
