"""Writes a signed record."""

import logging
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from releaserecord.bundle import DEFAULT_RECORD
from releaserecord.bundle.parsing.load import Input, read
from releaserecord.bundle.parsing.settings import Settings
from releaserecord.problems import public_job
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.documents.record import Record, Source
from releaserecord.record.documents.sign_off_rules import USUAL_RISK_DAYS, RiskEnd, risk_end
from releaserecord.record.figures.assessment import Assessment, Status
from releaserecord.record.standards import SystemStandards
from releaserecord.report.documents import record_document
from releaserecord.report.layout.printing import loading_weasyprint
from releaserecord.report.notebook import notebook_page, signed_text
from releaserecord.signing.folder import file_names
from releaserecord.signing.signature import sha256
from releaserecord.signing.trust import Trust
from releaserecord.workflows.check import judge
from releaserecord.workflows.steps.consulting import archive_for_history, with_history
from releaserecord.workflows.steps.counting import CountedBundle, NewRelease
from releaserecord.workflows.steps.open_bundle import open_bundle
from releaserecord.workflows.steps.saved_rows import saving_beside
from releaserecord.workflows.steps.sealing import Secret, issued_by, require_listed, seal, signer_for
from releaserecord.workflows.steps.standards import held_to
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.steps.writing import check_free, write_folder

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Built:
    """A record that has been written."""

    id: str
    folder: Path
    assessment: Assessment
    evidence: list[Source]
    saved_rows: list[Path] = field(default_factory=list)
    """The Parquet files beside the folder that hold the rows which were given as frames."""
    standards: SystemStandards | None = None
    """What the trust file required of this system."""
    roles: list[str] = field(default_factory=list)
    """Those that must sign it off. Nobody, if it did not pass and that risk may not be accepted."""

    @property
    def verdict(self) -> Status:
        return self.assessment.verdict

    def __repr__(self) -> str:
        return f"Built(verdict={self.verdict!r}, id={self.id!r}, folder={str(self.folder)!r})"

    def _repr_html_(self) -> str:
        return notebook_page(self.assessment, self.evidence, signed_text(self.id), self.standards)


@public_job
def build(
    bundle: Input,
    key: str | Path,
    out: str | Path = DEFAULT_RECORD,
    *,
    set: Settings = (),
    passphrase: Secret = None,
    trust: str | Path | None = None,
    archive: str | Path | None = None,
    timestamp_url: str | None = None,
) -> Built:
    """Writes the signed record to the new folder `out`, whatever the verdict. Raises `Refusal` with nothing written."""
    folder = Path(out)
    check_free(folder)
    trusted = load_trust(trust) if trust is not None else None
    archive = archive_for_history(trusted, archive)
    with loading_weasyprint():
        found, frames = _count(read(bundle, set), trust)
    if trusted and archive is not None:
        found = replace(found, counted=with_history(found.counted, found.sources, archive, trusted))
    if trusted:
        found = held_to(trusted.standards, found)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    if trusted:
        require_listed(signer, trusted, None)

    assessment = judge(found)
    record = Record(
        **assessment.to_json(),
        evidence=found.sources,
        trust_roles=_roles_for(assessment.bundle, trusted, signer.now.date()),
        accept_risk=_last_day_of_risk(assessment, trusted, signer.now.date()),
        standards=found.standards,
        **issued_by(signer),
    )
    files = seal(record, signer, lambda content, record_id: record_document(content, assessment, record_id))
    with saving_beside(folder, frames) as saved_rows:
        write_folder(folder, files)
    record_id = sha256(files[file_names(Record.name).content])
    return Built(record_id, folder, assessment, found.sources, saved_rows, found.standards, record.clearing_roles)


def _count(bundle: Input, trust: str | Path | None) -> tuple[CountedBundle, list[bytes]]:
    """Also gives the Parquet file that was counted for each frame."""
    with open_bundle(bundle, trust) as opened:
        release = NewRelease(opened)
        release.refuse_what_only_the_tool_supplies()
        return release.with_digests(release.count()), opened.counted_frames()


def _roles_for(bundle: Counted, trusted: Trust | None, today: date) -> list[str] | None:
    """Those that the trust file requires of this system today."""
    if trusted is None:
        return None
    roles = []
    for role in trusted.approvers:
        scope = trusted.scope_of(role)
        if scope.covers(bundle.release.system) and scope.includes(today):
            roles.append(role)
        elif role in bundle.sign_off and scope.until and scope.until < today:
            _log.warning("the role `%s` ended on %s, and need not sign: remove it from `sign_off`", role, scope.until)
    return roles or None


def _last_day_of_risk(assessment: Assessment, trusted: Trust | None, today: date) -> RiskEnd | None:
    if assessment.verdict == "pass":
        return None
    rule = trusted.rules_for(assessment.bundle.release.system).accept_risk if trusted else None
    return risk_end(rule or USUAL_RISK_DAYS, today)
