from pathlib import Path
from typing import Any

from releaserecord.assess.results import to_json
from releaserecord.bundle.load import load
from releaserecord.bundle.queue import Log, ReviewQueue
from releaserecord.evidence.engine import open_engine
from releaserecord.evidence.queue_log import read_log
from releaserecord.problems import Problem, Refusal
from releaserecord.render.documents import handoff_document
from releaserecord.seal.trust_file import load_trust
from releaserecord.seal.verified import as_record, verify_path
from releaserecord.workflows.sealing import Secret, require_listed, seal, signer_for
from releaserecord.workflows.writing import check_free, write_folder


def handoff(
    path: Path,
    trust: str | Path,
    key: str | Path,
    out: Path,
    *,
    log: dict[str, Any] | None = None,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
) -> dict[str, Any]:
    """Writes the review team's signed document, and returns its content.

    `log` has the keys of a bundle's `queue.log`. Those that it lacks are taken from the record's own log.
    """
    check_free(out)
    if out.resolve().is_relative_to(path.resolve()):
        raise Refusal(Problem("output-exists", f"{out} is inside the record, which a new file would make unauthentic"))
    trusted = load_trust(trust)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, None)
    record = as_record(verify_path(path, trusted, signer.now))
    assessment, bundle = record.assessment, record.assessment.bundle
    if (queue := bundle.review_queue) is None:
        raise Refusal(Problem("missing-queue", "the record has no review queue, so there is nobody to hand off to"))
    content = {
        "format": 1,
        "record": record.id,
        "release": {"system": bundle.release.system, "version": bundle.release.version},
        "record_verdict": record.verdict,
        "clearance": {"cleared": record.clearance.cleared, "reason": record.clearance.reason},
        "owner": queue.owner,
        "wait_target": queue.wait_target.to_json(),
        "fallback": queue.fallback,
        "queue": to_json(assessment.queue),
        "log": _today(queue, log) if log else None,
    }
    write_folder(out, seal("handoff", content, signer, lambda sealed: handoff_document(assessment, sealed)))
    return content


def _today(queue: ReviewQueue, keys: dict[str, Any]) -> dict[str, Any]:
    known = queue.observed.layout.to_json() if queue.observed else {}
    columns = known.get("columns", {}) | keys.get("columns", {})
    log = load(known | keys | {"columns": columns}, Log)
    with open_engine() as engine:
        found = read_log(engine, Path(log.path), queue, log)
        summary = {key: value for key, value in found.summary().items() if key not in ("layout", "handling", "by_hour")}
        actions = not found.loaded.found.keys().isdisjoint({"r_action", "r_action_state"})
        return summary | {
            "sha256": found.loaded.digest.sha256,
            "where": log.where,
            "actions_logged": actions,
            "open": found.open_requests(),
        }
