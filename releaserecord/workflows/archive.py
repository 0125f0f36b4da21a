"""Adds to an archive, lists it and verifies it."""

from dataclasses import dataclass
from pathlib import Path

from releaserecord import clock
from releaserecord.archive import chain
from releaserecord.archive.attempt import attempt_of, statuses_of
from releaserecord.archive.chain import Entry
from releaserecord.archive.objections import decision_against, history_due, history_hidden
from releaserecord.problems import Problem, Refusal
from releaserecord.record.archive_entry import RecordNote
from releaserecord.record.history import History
from releaserecord.record.sign_off import Decision
from releaserecord.signing.folder import GIT_ATTRIBUTES, KEEP_LINE_ENDS, STAGING, Files, locked, read_folder
from releaserecord.signing.trust import Trust
from releaserecord.text import fold
from releaserecord.verification.documents import VerifiedRecord, as_record, verify_files
from releaserecord.workflows.consulting import overruled, require_archive
from releaserecord.workflows.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.sign_off_rules import check_none_is_uncollected
from releaserecord.workflows.trust import copy_of, load_trust
from releaserecord.workflows.writing import write_file, write_folder


@dataclass(frozen=True)
class Added:
    entry: Entry
    unshown: History | None
    """The history that the record should have shown, when it does not."""


def add(
    folder: Path,
    archive: Path | None,
    trust: str | Path,
    key: str | Path,
    *,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    head: str | None = None,
) -> Added:
    """Verifies the record in `folder` and appends it. Raises `Refusal` or `NotAuthentic`, with nothing added."""
    trusted = load_trust(trust)
    archive = _chosen(archive, trusted)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, None)
    with locked(folder, exclusive=False):
        record = as_record(verify_files(read_folder(folder), trusted, signer.now))
    check_none_is_uncollected(record)
    files = _inside("record", record.files) | _inside("trust", copy_of(trusted))
    shown = record.content.bundle.history
    if shown and shown.head:
        require_archive(archive)  # the record followed earlier entries, so this is no new archive
    archive.mkdir(parents=True, exist_ok=True)
    with locked(archive, exclusive=True):
        entries = chain.read_entries(archive, trusted, signer.now, head)
        _refuse_a_stale_copy(record, entries)
        objection = decision_against(record.id, record.verdict, archive, entries) or history_hidden(record, entries)
        due = history_due(record, entries)
        note = _note_of(overruled(record, objection), due, trusted)
        entry = chain.next_entry(entries, files, note, signer)
        _prepare(archive)
        write_folder(archive / entry.folder, files | {chain.ENTRY: entry.envelope}, staging=archive / STAGING)
    return Added(entry, None if note.history_shown else due)


def _chosen(given: Path | None, trust: Trust) -> Path:
    archive = given or trust.archive
    if archive is None:
        fix = "pass `--archive`, or add `archive: PATH` to the trust file"
        raise Refusal(Problem("bad-trust", "no archive is named", fix=fix))
    return archive


def _inside(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}


def _decisions(record: VerifiedRecord) -> dict[str, Decision]:
    """Each role's decision. Its rejection wins, whether it came before or after its approval."""
    decisions: dict[str, Decision] = {}
    for sign_off in record.sign_offs:
        if decisions.get(sign_off.role) != "reject":
            decisions[sign_off.role] = sign_off.decision
    return decisions


def _last_days(record: VerifiedRecord) -> dict[str, str]:
    return {sign_off.role: str(sign_off.until) for sign_off in record.sign_offs if sign_off.until}


def _note_of(record: VerifiedRecord, due: History, trust: Trust) -> RecordNote:
    return RecordNote(
        **dict(attempt_of(record.content.bundle, record.content.evidence)),
        record=record.id,
        verdict=record.verdict,
        status=record.clearance.status,
        sign_offs=_decisions(record),
        until=_last_days(record) or None,
        history_shown=_is_shown(due, record.content.bundle.history),
        statuses=statuses_of(record.assessment),
        retried=due.retried,
        withdrawn=sorted(trust.withdrawn),
    )


def _prepare(archive: Path) -> None:
    """Gives a new archive its folder of entries, and the file that stops git from changing line ends."""
    (archive / chain.ENTRIES).mkdir(exist_ok=True)
    attributes = archive / GIT_ATTRIBUTES
    if not attributes.exists():
        staged = archive / STAGING / attributes.name
        staged.parent.mkdir(exist_ok=True)
        staged.unlink(missing_ok=True)
        write_file(attributes, KEEP_LINE_ENDS, staging=staged)


def _refuse_a_stale_copy(record: VerifiedRecord, entries: list[Entry]) -> None:
    """A copy made before a sign-off would hide it, as the newest entry is the one listed. Every rejection is kept."""
    decisions = _decisions(record)
    archived = [entry for entry in entries if entry.claim.record == record.id]
    if not archived or "reject" in decisions.values():
        return
    newest = archived[-1]
    for role, decision in newest.claim.sign_offs.items():
        until = (newest.claim.until or {}).get(role)
        if decisions.get(role) != decision or _last_days(record).get(role) != until:
            ending = f" until {until}" if until else ""
            message = f"entry {newest.number} has this record with `{role}: {decision}`{ending}, which this copy lacks"
            fix = f"go on from a copy of {newest.folder}/record; to undo a rejection or renew a sign-off, build again"
            raise Refusal(Problem("already-signed", message, fix=fix))


def _is_shown(due: History, shown: History | None) -> bool:
    """Whether a record's history says all that the archive had to say."""
    if shown is None:
        return due.records == 0 and not any(due.uses.values())
    return shown.head == due.head or due.but(head=shown.head).to_json() == shown.to_json()


def listing(
    archive: Path | None, trust: str | Path, system: str | None = None, status: str | None = None
) -> list[Entry]:
    """Each record's newest entry. `status` is a verdict, or a clearance.

    That is as of the entry, unless the record has since expired or been withdrawn.
    """
    trusted = load_trust(trust)
    archive = _chosen(archive, trusted)
    listed = []
    for entry in chain.newest_of_each_record(chain.read_entries(archive, trusted, clock.now())):
        claim = entry.claim
        if claim.record in trusted.withdrawn:
            claim = claim.but(status="withdrawn")
        elif _has_expired(claim):
            claim = claim.but(status="expired")
        is_of_system = system is None or fold(system) == fold(claim.system)
        if is_of_system and status in (None, claim.verdict, claim.status):
            listed.append(Entry(entry.envelope, claim))
    return listed


def _has_expired(note: RecordNote) -> bool:
    if note.status in ("rejected", "withdrawn"):
        return False
    today = clock.now().date().isoformat()
    return any(last_day < today for last_day in (note.until or {}).values())


def verify(archive: Path | None, trust: str | Path, head: str | None = None) -> list[Entry]:
    """The entries, once the chain and every stored file are checked. Raises `NotAuthentic`."""
    trusted = load_trust(trust)
    archive = _chosen(archive, trusted)
    entries = chain.read_entries(archive, trusted, clock.now(), head)
    chain.check_files(archive, entries)
    return entries
