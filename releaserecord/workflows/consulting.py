"""Asks the archive: for the history of a new record, and whether it stands in the way of a signed one."""

from dataclasses import replace
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.attempt import attempt_of
from releaserecord.archive.chain import read_entries
from releaserecord.archive.history import history_of
from releaserecord.archive.objections import decision_against, history_hidden
from releaserecord.problems import Problem, Refusal
from releaserecord.record.assessment import Status
from releaserecord.record.counted import Counted
from releaserecord.record.handoff import Handoff
from releaserecord.record.record import Source
from releaserecord.record.sign_off import Clearance
from releaserecord.signing.trust import Trust
from releaserecord.verification.documents import VerifiedRecord


def archives_named(trust: Trust | None, given: str | Path | None) -> list[Path]:
    """The trust file's archive, which no option can replace, and the given one if that is another. Raises `Refusal`."""
    if trust is None:
        if given is not None:
            raise Refusal(Problem("bad-trust", "an archive is read only with a trust file"))
        return []
    named = [Path(path) for path in (trust.archive, given) if path is not None]
    return list({path.resolve(): path for path in named}.values())


def archive_for_history(trust: Trust | None, given: str | Path | None) -> Path | None:
    """The one archive that a new record follows. Raises `Refusal` if two are named, or if it is missing."""
    archives = archives_named(trust, given)
    if not archives:
        return None
    if len(archives) > 1:
        message = f"the trust file names the archive {archives[0]}, so a record cannot follow {archives[1]}"
        raise Refusal(Problem("bad-trust", message, fix="leave out `--archive`"))
    require_archive(archives[0])
    return archives[0]


def require_archive(archive: Path) -> None:
    """Raises `Refusal` if it is missing: a mistyped path must not read as an archive with no earlier attempts."""
    if not archive.is_dir():
        fix = "check the path; to start a new archive, make an empty folder there"
        raise Refusal(Problem("unreadable-file", f"there is no archive at {archive}", fix=fix))


def with_history(counted: Counted, sources: list[Source], archive: Path, trust: Trust) -> Counted:
    """The counted bundle with what the archive knows of it. Raises `NotAuthentic`."""
    entries = read_entries(archive, trust, clock.now())
    return counted.but(history=history_of(entries, attempt_of(counted, sources)))


def objection_to_record(record: VerifiedRecord, archives: list[Path], trust: Trust) -> Clearance | None:
    """Why these archives do not let the record be cleared, whoever signs it. Raises `NotAuthentic`."""
    for archive in archives:
        if not archive.is_dir():
            return _missing(record.verdict)
        entries = read_entries(archive, trust, clock.now())
        objection = decision_against(record.id, record.verdict, archive, entries) or history_hidden(record, entries)
        if objection:
            return objection
    return None


def objection_to_handoff(handoff: Handoff, archives: list[Path], trust: Trust) -> Clearance | None:
    """Whether its record has been withdrawn or rejected, perhaps since the handoff was made. Raises `NotAuthentic`."""
    if handoff.record in trust.withdrawn:
        return Clearance(status="withdrawn", verdict=handoff.record_verdict)
    for archive in archives:
        if not archive.is_dir():
            return _missing(handoff.record_verdict)
        entries = read_entries(archive, trust, clock.now())
        if objection := decision_against(handoff.record, handoff.record_verdict, archive, entries):
            return objection
    return None


def overruled(record: VerifiedRecord, objection: Clearance | None) -> VerifiedRecord:
    """The record, not cleared if there is an objection. A rejection or withdrawal of its own says more, and stays."""
    if objection is None or record.clearance.status in ("rejected", "withdrawn"):
        return record
    return replace(record, clearance=objection)


def _missing(verdict: Status) -> Clearance:
    return Clearance(status="not-cleared", verdict=verdict, obstacle="archive-missing")
