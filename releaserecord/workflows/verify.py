"""Verifies a document, and that it is about what is being deployed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from releaserecord.bundle.load import Input
from releaserecord.counting.files import digest_of
from releaserecord.problems import NotAuthentic, dotted
from releaserecord.record.assessment import Status
from releaserecord.record.counted import Release
from releaserecord.report.clearance import clearance_text
from releaserecord.verification.documents import Verified, VerifiedRecord, as_record, verify_path
from releaserecord.workflows.trust import load_trust


@dataclass(frozen=True)
class Verification:
    """An authentic document. Deploy only if it is `cleared`."""

    document: Verified
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)

    @property
    def record(self) -> VerifiedRecord | None:
        """The document, unless it is of another type, such as a handoff."""
        if isinstance(self.document, VerifiedRecord):
            return self.document
        return None

    @property
    def cleared(self) -> bool:
        return self.record is not None and self.record.clearance.cleared

    @property
    def verdict(self) -> Status | None:
        return self.record.verdict if self.record else None

    def __bool__(self) -> bool:
        return self.cleared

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
                "sign_offs": [sign_off.to_json() for sign_off in document.sign_offs],
            },
            "recomputation": self.record and _recomputation_json(self.record),
            "clearance": self.record and _clearance_json(self.record),
            "checked": self.checked,
            "not_checked": self.not_checked,
        }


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
    return {"status": clearance.status, "reason": clearance_text(clearance), "missing_roles": clearance.missing_roles}


def verify(
    path: str | Path,
    trust: str | Path,
    *,
    system: str | None = None,
    release: str | None = None,
    artifact: str | Path | Iterable[str | Path] = (),
    evidence: Input | None = None,
) -> Verification:
    """Verifies a record's or handoff's folder, or its PDF or HTML alone, offline. Raises `NotAuthentic`."""
    document = verify_path(Path(path), load_trust(trust), datetime.now(UTC))
    found = Verification(document)
    if not document.timestamped:
        found.not_checked.append("when it was signed: there is no trusted timestamp")
    if len(document.files) == 1:
        found.not_checked.append("the other files of its folder")

    artifacts = _paths(artifact)
    asks_about_a_release = artifacts or (system, release, evidence) != (None, None, None)
    if found.record is None and not asks_about_a_release:
        found.not_checked.extend(f"the record that it was made from, {source}" for source in document.content.made_from)
        return found
    record = as_record(document)
    _check_what_is_deployed(found, record.content.bundle.release, system, release, artifacts)
    _check_evidence(found, record, evidence, trust)
    return found


def _paths(given: str | Path | Iterable[str | Path]) -> list[Path]:
    if isinstance(given, str | Path):
        return [Path(given)]
    return [Path(path) for path in given]


def _check_what_is_deployed(
    found: Verification, released: Release, system: str | None, version: str | None, artifacts: list[Path]
) -> None:
    for option, wanted, actual in (("system", system, released.system), ("release", version, released.version)):
        if wanted == actual:
            found.checked.append(f"the {option} is {actual}")
        elif wanted is not None:
            raise NotAuthentic(f"the record is about the {option} `{actual}`, not `{wanted}`")
    for file in artifacts:
        _require_released(file, released)
        found.checked.append(f"{file.name} is a released artifact")
    if not found.checked:
        found.not_checked.append("that it is about what is being deployed (--system, --release, --artifact)")
    elif released.artifacts and not artifacts:
        found.not_checked.append("the released files (--artifact)")


def _require_released(file: Path, released: Release) -> None:
    if digest_of(file).sha256 not in {artifact.sha256 for artifact in released.artifacts}:
        raise NotAuthentic(f"{file} is not among the record's {len(released.artifacts)} artifacts")


def _check_evidence(found: Verification, record: VerifiedRecord, evidence: Input | None, trust: str | Path) -> None:
    if evidence is None:
        found.not_checked.append("that the counts came from the rows (--evidence)")
        return
    from releaserecord.workflows.recount import recount  # DuckDB is loaded only when there are rows to read

    recount(record.content.bundle, record.content.evidence, evidence, trust)
    found.checked.append("the evidence gives the same digests and counts")
