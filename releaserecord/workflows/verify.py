from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from releaserecord.assess.assessment import METHODS
from releaserecord.assess.results import Status
from releaserecord.bundle.load import Input
from releaserecord.evidence.files import digest_of
from releaserecord.problems import NotAuthentic
from releaserecord.seal.trust_file import load_trust
from releaserecord.seal.verified import Verified, VerifiedRecord, as_record, verify_path


@dataclass(frozen=True)
class Verification:
    """An authentic record or handoff. Deploy only if it is `cleared`."""

    document: Verified
    checked: list[str]
    not_checked: list[str]

    @property
    def record(self) -> VerifiedRecord | None:
        return self.document if isinstance(self.document, VerifiedRecord) else None

    @property
    def cleared(self) -> bool:
        return self.record is not None and self.record.clearance.cleared

    @property
    def verdict(self) -> Status | None:
        return self.record.verdict if self.record else None

    def __bool__(self) -> bool:
        return self.cleared

    def to_json(self) -> dict[str, Any]:
        document, record, content = self.document, self.record, self.document.content
        release = content["bundle"]["release"] if record else content["release"]
        return {
            "kind": document.kind,
            "id": document.id,
            "authentic": True,
            "cleared": self.cleared,
            "verdict": self.verdict,
            "system": release["system"],
            "version": release["version"],
            "signatures": {
                "issuer": content["issuer"],
                "issued_at": content["issued_at"],
                "timestamped": document.timestamped,
                "sign_offs": [sign_off.to_json() for sign_off in document.sign_offs],
            },
            "recomputation": record
            and {
                "stored": {"methods": content["methods"], "verdict": content["verdict"]},
                "recomputed": {"methods": METHODS, "verdict": record.assessment.verdict},
            },
            "clearance": record and vars(record.clearance),
            "checked": self.checked,
            "not_checked": self.not_checked,
        }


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
    artifacts = [Path(artifact)] if isinstance(artifact, str | Path) else list(map(Path, artifact))
    checked, not_checked = [], []
    if not document.timestamped:
        not_checked.append("when it was signed: there is no trusted timestamp")
    if len(document.files) == 1:
        not_checked.append("the other files of its folder")
    if not isinstance(document, VerifiedRecord) and not artifacts and (system, release, evidence) == (None, None, None):
        return Verification(
            document, [], [*not_checked, f"the record that it was made from, {document.content['record']}"]
        )
    record = as_record(document)
    released = record.assessment.bundle.release
    for option, wanted, actual in (("system", system, released.system), ("release", release, released.version)):
        if wanted not in (None, actual):
            raise NotAuthentic(f"the record is about the {option} `{actual}`, not `{wanted}`")
        if wanted is not None:
            checked.append(f"the {option} is {actual}")
    for file in artifacts:
        if digest_of(file).sha256 not in (item.sha256 for item in released.artifacts):
            raise NotAuthentic(f"{file} is not among the record's {len(released.artifacts)} artifacts")
        checked.append(f"{file.name} is a released artifact")
    if not checked:
        not_checked.append("that it is about what is being deployed (--system, --release, --artifact)")
    elif not artifacts and released.artifacts:
        not_checked.append("the released files (--artifact)")
    if evidence is None:
        not_checked.append("that the counts came from the rows (--evidence)")
    else:
        _recount(record, evidence, trust)
        checked.append("the evidence gives the same digests and counts")
    return Verification(record, checked, not_checked)


def _recount(record: VerifiedRecord, evidence: Input, trust: str | Path) -> None:
    from releaserecord.workflows.counting import count  # DuckDB is loaded only when there are rows to read

    counted = count(evidence, trust)
    for item in record.content["evidence"]:
        wanted = {key: item.get(key) for key in ("role", "evaluation", "sha256")}
        if wanted not in ({key: other.get(key) for key in wanted} for other in counted.evidence):
            of = f" of `{item['evaluation']}`" if "evaluation" in item else ""
            raise NotAuthentic(
                f"the file given as the {item['role']}{of} is not the one that the record was built from"
            )
    stored, fresh = record.assessment.bundle.to_json(), counted.bundle.to_json()
    if differing := [key for key in {**stored, **fresh} if key != "history" and stored.get(key) != fresh.get(key)]:
        raise NotAuthentic(f"the evidence, counted again, differs from the record in `{differing[0]}`")
