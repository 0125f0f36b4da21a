"""Writes the review team's signed document."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from releaserecord.assess.queue.forecast import forecast
from releaserecord.bundle.keys.queue import Log
from releaserecord.bundle.parsing.load import load
from releaserecord.bundle.rules.release import as_of_has_passed
from releaserecord.counting.engine import open_engine
from releaserecord.counting.queue_log import read_log
from releaserecord.counting.readers.loaded import header_key
from releaserecord.problems import Problem, Refusal, quoted, refuse_if_any
from releaserecord.record.base import FORMAT, Filter
from releaserecord.record.counted.queue import LogLayout, ReviewQueue, StaffedQueue
from releaserecord.record.counted.withheld import is_withheld
from releaserecord.record.documents.handoff import CarriedDecision, Handoff, HandoffClearance, Stale, TodaysLog
from releaserecord.record.figures.forecast import LoggedWork
from releaserecord.report.documents import handoff_document
from releaserecord.signing.sign_off import SignOff
from releaserecord.verification.documents import as_record
from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
from releaserecord.workflows.steps.sealing import Secret, issued_by, require_listed, seal, signer_for
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.steps.writing import check_free, write_folder
from releaserecord.workflows.steps.wrong_document import refuse_a_handoff

_STALE_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class LogToRead:
    """Today's log. What is not given here is taken from how the record's own log was read."""

    path: Path
    as_of: str
    columns: dict[str, str | list[str]] = field(default_factory=dict)
    where: Filter = field(default_factory=dict)
    date_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None


def handoff(
    path: Path,
    trust: str | Path,
    key: str | Path,
    out: Path,
    *,
    log: LogToRead | None = None,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
) -> Handoff:
    """Writes the handoff of the record at `path` to the new folder `out`. Raises `Refusal` or `NotAuthentic`."""
    refuse_a_handoff(path, "handoff")
    check_free(out)
    if out.resolve().is_relative_to(path.resolve()):
        raise Refusal(Problem("output-exists", f"{out} is inside the record, which a new file would make unauthentic"))
    trusted = load_trust(trust)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, None)
    record = as_record(verify_with_archive(path, read_archives(trusted, None, signer.now)))
    assessment = record.assessment
    queue, result = assessment.bundle.review_queue, assessment.queue
    if queue is None or result is None:
        message = "the record describes no review queue, and a handoff is for the people who staff one"
        fix = "if people take these requests, build a record whose `queue` has their `wait_target` and `capacity`"
        raise Refusal(Problem("missing-queue", message, fix=fix))

    today, work = None, None
    if log:
        today, work = _read(log, queue)
        today = today.but(stale=_staleness(today, signer.now))
    next_week = None
    if isinstance(queue, StaffedQueue) and result.model:
        next_week = forecast(
            queue, result.escalations_per_hour or 0.0, result.model.escalations_at_bound, work, signer.now
        )
    content = Handoff(
        format=FORMAT,
        record=record.id,
        release=record.content.subject,
        record_verdict=record.verdict,
        clearance=HandoffClearance(cleared=record.clearance.cleared, details=record.clearance),
        owner=queue.owner,
        wait_target=queue.wait_target,
        fallback=queue.fallback,
        queue=result.to_json(),
        log=today,
        forecast=next_week,
        decisions=[_carried(sign_off) for sign_off in record.sign_offs],
        sign_off_rules=record.content.sign_off_rules,
        **issued_by(signer),
    )
    files = seal(content, signer, lambda sealed, handoff_id: handoff_document(sealed, assessment, handoff_id))
    write_folder(out, files)
    return content


def _carried(sign_off: SignOff) -> CarriedDecision:
    return CarriedDecision(
        role=sign_off.role,
        name=sign_off.name,
        decision=sign_off.decision,
        comment=sign_off.comment,
        signed_at=sign_off.signed_at,
        until=str(sign_off.until) if sign_off.until else None,
    )


def _staleness(log: TodaysLog, now: datetime) -> Stale | None:
    """An old export can be given a new `as_of`, so the log's own times are looked at too."""
    if now - log.as_of > _STALE_AFTER:
        return Stale(since="export", seconds=round((now - log.as_of).total_seconds()))
    if log.last_activity and now - log.last_activity > _STALE_AFTER:
        return Stale(since="activity", seconds=round((now - log.last_activity).total_seconds()))
    return None


def _read(given: LogToRead, queue: ReviewQueue) -> tuple[TodaysLog, LoggedWork]:
    known = queue.observed.layout if queue.observed else LogLayout()
    layout = known.but(
        path=str(given.path),
        columns=known.columns | given.columns,
        where=_filter(given.where, known),
        withheld=[],
        date_format=given.date_format or known.date_format,
        encoding=given.encoding or known.encoding,
        sheet=given.sheet or known.sheet,
        decimal=given.decimal or known.decimal,
    )
    # The options were typed by a person, so they are read as a bundle's `queue.log` is.
    log = load(layout.to_json() | {"as_of": given.as_of}, Log)
    refuse_if_any(as_of_has_passed(log.as_of, queue.timezone, ("as_of",)))
    with open_engine() as engine:
        found = read_log(engine, given.path, queue, log)
        return found.today().but(filters_dropped=_not_among(known.where, log.where)), found.work()


def _filter(given: Filter, recorded: LogLayout) -> Filter:
    """A filter on withheld columns completes the record's, and any other replaces it.

    Raises Refusal if values are still missing.
    """
    withheld = [
        name for name, values in recorded.where.items() if name in recorded.withheld or any(map(is_withheld, values))
    ]
    if _not_among(given, withheld):
        return given
    missing = _not_among(withheld, given)
    if missing:
        message = f"the record's log was filtered by {quoted(missing)}, and a record does not keep such values"
        options = " ".join(f'--where "{name}=VALUE"' for name in missing)
        raise Refusal(Problem("missing-key", message, fix=f"add `{options}`, once for each value to keep"))
    return {name: list(map(str, values)) for name, values in recorded.where.items() if name not in withheld} | given


def _not_among(columns: Iterable[str], others: Iterable[str]) -> list[str]:
    keys = {header_key(name) for name in others}
    return [name for name in columns if header_key(name) not in keys]
