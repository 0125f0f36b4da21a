from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from releaserecord.archive.chain import ENTRIES, ENTRY, GIT_ATTRIBUTES, Entry, check_files, next_entry, read_entries
from releaserecord.archive.history import facts_of, history_of, latest
from releaserecord.bundle.history import History
from releaserecord.bundle.load import load
from releaserecord.bundle.scalars import fold
from releaserecord.problems import Problem, Refusal
from releaserecord.seal.folder import STAGING, locked, read_folder
from releaserecord.seal.trust_file import copy_of, load_trust
from releaserecord.seal.verified import VerifiedRecord, as_record, verify_files
from releaserecord.workflows.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.writing import write_file, write_folder


@dataclass(frozen=True)
class Added:
    entry: Entry
    unshown: History | None
    """The history that the record should have shown, when it does not."""


def add(
    folder: Path,
    archive: Path,
    trust: str | Path,
    key: str | Path,
    *,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    head: str | None = None,
) -> Added:
    trusted = load_trust(trust)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, None)
    with locked(folder, exclusive=False):
        record = as_record(verify_files(read_folder(folder), trusted, signer.now))
    files = {f"record/{name}": data for name, data in record.files.items()}
    files |= {f"trust/{name}": data for name, data in copy_of(trusted).items()}
    archive.mkdir(parents=True, exist_ok=True)
    with locked(archive, exclusive=True):
        entries = read_entries(archive, trusted, signer.now, head)
        _refuse_stale(record, entries)
        unshown = _unshown(record, entries)
        entry = next_entry(entries, files, facts_of(record) | {"history_shown": unshown is None}, signer)
        (archive / ENTRIES).mkdir(exist_ok=True)
        if not (attributes := archive / GIT_ATTRIBUTES[0]).exists():
            (archive / STAGING).mkdir(exist_ok=True)
            (staged := archive / STAGING / attributes.name).unlink(missing_ok=True)
            write_file(attributes, GIT_ATTRIBUTES[1], staging=staged)
        write_folder(archive / entry.folder, files | {ENTRY: entry.envelope}, staging=archive / STAGING)
    return Added(entry, unshown)


def _refuse_stale(record: VerifiedRecord, entries: list[Entry]) -> None:
    """A copy made before a sign-off would hide it, as the newest entry is the one listed. Every rejection is kept."""
    decisions = {sign_off.role: sign_off.decision for sign_off in record.sign_offs}
    for entry in latest(entries):
        if entry.facts["record"] == record.id and "reject" not in decisions.values():
            for role, decision in entry.facts["sign_offs"].items():
                if decisions.get(role) != decision:
                    message = f"entry {entry.number} has this record with `{role}: {decision}`, which this copy lacks"
                    fix = f"go on from a copy of {entry.folder}/record; to undo a rejection, build again"
                    raise Refusal(Problem("already-signed", message, fix=fix))


def _unshown(record: VerifiedRecord, entries: list[Entry]) -> History | None:
    bundle = record.assessment.bundle
    earlier = list(takewhile(lambda entry: entry.facts["record"] != record.id, entries))
    due = load(history_of(earlier, bundle, record.content["evidence"]), History)
    shown = bundle.history
    if shown is None:
        return due if due.records or any(due.uses.values()) else None
    return due if due.model_copy(update={"head": shown.head}).to_json() != shown.to_json() else None


def listing(archive: Path, trust: str | Path, system: str | None = None, status: str | None = None) -> list[Entry]:
    """Each record's newest entry. `status` is a verdict, or a clearance as of that entry unless withdrawn since."""
    trusted = load_trust(trust)
    entries = latest(read_entries(archive, trusted, datetime.now(UTC)))
    for entry in entries:
        if entry.facts["record"] in trusted.withdrawn:
            entry.facts["status"] = "withdrawn"
    return [
        entry
        for entry in entries
        if (system is None or fold(system) == fold(entry.facts["system"]))
        and status in (None, entry.facts["verdict"], entry.facts["status"])
    ]


def verify(archive: Path, trust: str | Path, head: str | None = None) -> list[Entry]:
    entries = read_entries(archive, load_trust(trust), datetime.now(UTC), head)
    check_files(archive, entries)
    return entries
