import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from releaserecord.archive.chain import read_entries
from releaserecord.archive.history import history_of
from releaserecord.assess.results import Assessment, Status
from releaserecord.bundle.load import Input, load_counted
from releaserecord.problems import Problem, Refusal
from releaserecord.render.documents import record_document
from releaserecord.seal.signature import sha256
from releaserecord.seal.trust_file import load_trust
from releaserecord.workflows.check import judge
from releaserecord.workflows.counting import count
from releaserecord.workflows.sealing import Secret, require_listed, seal, signer_for
from releaserecord.workflows.writing import check_free, write_folder

log = logging.getLogger("releaserecord")


@dataclass(frozen=True)
class Built:
    id: str
    folder: Path
    assessment: Assessment
    evidence: list[dict[str, Any]]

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
    check_free(folder := Path(out))
    trusted = load_trust(trust) if trust is not None else None
    counted = count(bundle, trust, with_marks=True)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    if trusted:
        require_listed(signer, trusted, None)
    with counted.source.locating():
        if counted.bundle.history:
            raise Refusal(Problem("conflicting-keys", "history cannot be typed: `--archive` supplies it", ("history",)))
    if archive is not None and not Path(archive).exists():
        # The path may be mistyped, so the record must not say that there were no earlier attempts.
        log.warning("There is no archive at %s, so the record says that none was consulted.", archive)
    elif archive is not None and trusted:
        entries = read_entries(Path(archive), trusted, signer.now)
        history = history_of(entries, counted.bundle, counted.evidence)
        counted = replace(counted, bundle=load_counted(counted.bundle.to_json() | {"history": history}))
    assessment = judge(counted)
    content = assessment.to_json() | {"evidence": counted.evidence}
    files = seal("record", content, signer, lambda sealed: record_document(assessment, sealed))
    write_folder(folder, files)
    return Built(sha256(files["record.json"]), folder, assessment, counted.evidence)
