"""Writes a signed record."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from releaserecord.archive.attempt import attempt_of
from releaserecord.archive.chain import read_entries
from releaserecord.archive.history import history_of
from releaserecord.bundle.load import Input
from releaserecord.problems import Problem, Refusal
from releaserecord.record.assessment import Assessment, Status
from releaserecord.record.record import Record, Source
from releaserecord.report.documents import record_document
from releaserecord.signing.folder import file_names
from releaserecord.signing.signature import sha256
from releaserecord.signing.trust import Trust
from releaserecord.workflows.check import judge
from releaserecord.workflows.counting import CountedBundle, count_for_signing
from releaserecord.workflows.sealing import Secret, issued_by, require_listed, seal, signer_for
from releaserecord.workflows.trust import load_trust
from releaserecord.workflows.writing import check_free, write_folder

log = logging.getLogger("releaserecord")


@dataclass(frozen=True)
class Built:
    """A record that has been written."""

    id: str
    folder: Path
    assessment: Assessment
    evidence: list[Source]

    @property
    def verdict(self) -> Status:
        return self.assessment.verdict


def build(
    bundle: Input,
    key: str | Path,
    out: str | Path,
    *,
    passphrase: Secret = None,
    trust: str | Path | None = None,
    archive: str | Path | None = None,
    timestamp_url: str | None = None,
) -> Built:
    """Writes the signed record to the new folder `out`, whatever the verdict. Raises `Refusal` with nothing written."""
    if archive is not None and trust is None:
        raise Refusal(Problem("bad-trust", "an archive is read only with a trust file"))
    folder = Path(out)
    check_free(folder)
    trusted = load_trust(trust) if trust is not None else None
    found = count_for_signing(bundle, trust)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    if trusted:
        require_listed(signer, trusted, None)
    if trusted and archive is not None:
        found = _with_history(found, Path(archive), trusted, signer.now)

    assessment = judge(found)
    record = Record(**assessment.to_json(), evidence=found.sources, **issued_by(signer))
    files = seal(record, signer, lambda content, record_id: record_document(content, assessment, record_id))
    write_folder(folder, files)
    return Built(sha256(files[file_names(Record.name).content]), folder, assessment, found.sources)


def _with_history(found: CountedBundle, archive: Path, trust: Trust, now: datetime) -> CountedBundle:
    if not archive.exists():
        # The path may be mistyped, so the record must not say that there were no earlier attempts.
        log.warning("There is no archive at %s, so the record says that none was consulted.", archive)
        return found
    history = history_of(read_entries(archive, trust, now), attempt_of(found.counted, found.sources))
    return replace(found, counted=found.counted.but(history=history))
