"""Notes in the archive that a record was deployed, retired or withdrawn."""

import logging
from dataclasses import dataclass
from pathlib import Path

from releaserecord.archive.chain.entry import Entry, EventEntry
from releaserecord.archive.chain.links import copies_of, events_in, read_entries
from releaserecord.archive.fate import Fate, fates_in
from releaserecord.archive.objections import decision_against
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal
from releaserecord.record.documents.archive_entry import Event, EventClaim, Place
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.standards import shortfall_text
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import locked, read_folder
from releaserecord.signing.sign_off import LONGEST_COMMENT
from releaserecord.signing.signature import sha256
from releaserecord.signing.trust import Trust
from releaserecord.text import printable
from releaserecord.verification.documents import VerifiedRecord, as_record
from releaserecord.workflows.archive import store
from releaserecord.workflows.steps.appending import append, not_open_to_an_approver, roles_of, writer_for
from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
from releaserecord.workflows.steps.sealing import Secret

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Noted:
    """The event's entry, and what came with it."""

    entry: EventEntry
    copy: Entry | None
    """The entry that was added first, if the archive lacked the record or one of its sign-offs."""
    replaced: EventClaim | None
    """The deployment of the record that this one replaced."""


def note_event(
    folder: Path,
    what: Event,
    comment: str,
    archive: Path | None,
    trust: str | Path,
    key: str | Path,
    *,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    head: str | None = None,
) -> Noted:
    """Appends an event about the record in `folder`. Raises `Refusal` or `NotAuthentic`."""
    comment = printable(comment).strip()
    _check_comment(what, comment)
    writer = writer_for(archive, trust, key, passphrase, timestamp_url)
    archive, trusted, signer = writer.archive, writer.trust, writer.signer
    if roles_of(signer, trusted) and what != "withdrawn":
        raise not_open_to_an_approver(signer)

    entries = read_entries(archive, trusted, signer.now, head)
    with locked(folder, exclusive=False):
        files = read_folder(folder)
    record = as_record(verify_with_archive(files, read_archives(trusted, archive, signer.now)))
    _check_it_can_happen(what, record, archive, entries)
    copy: Entry | None = None
    if what == "deployed" and not _is_stored(record, entries):
        copy = store(record.files, archive, trusted, signer, head).entry
    elif what == "withdrawn" and not _is_stored(record, entries):
        copy = _store_if_possible(record, archive, trusted, signer, head)

    def make_claim(latest: list[Entry], place: Place) -> EventClaim:
        entries[:] = latest  # another writer may have added some
        _check_it_can_happen(what, record, archive, entries)
        release = record.content.subject
        return EventClaim(
            **dict(place), what=what, record=record.id, system=release.system, version=release.version, comment=comment
        )

    (event,) = events_in([append(archive, trusted, signer, make_claim, {}, head)])
    return Noted(event, copy, _replaced_by(event, entries))


def _check_comment(what: Event, comment: str) -> None:
    if what == "withdrawn" and is_placeholder(comment):
        raise _not_allowed("a withdrawal needs a reason", "give it with `--comment`")
    if len(comment) > LONGEST_COMMENT:
        message = f"the comment is over the limit of {LONGEST_COMMENT} characters"
        raise Refusal(Problem("over-limit", message, fix="shorten it"))


def _check_it_can_happen(what: Event, record: VerifiedRecord, archive: Path, entries: list[Entry]) -> None:
    fate = fates_in(entries).get(record.id, Fate())
    if what == "deployed":
        _check_is_cleared(record, archive, entries)
    elif what == "retired" and not fate.live:
        message = f"only a live record can be retired, and this one was {fate.state or 'never noted as deployed'}"
        raise _not_allowed(message, "`archive list` shows which record is live")
    elif what == "withdrawn" and isinstance(fate.withdrawn, EventEntry):
        message = f"the record is already withdrawn, in entry {fate.withdrawn.number}"
        raise _not_allowed(message, "a withdrawal is for ever, so there is nothing more to do")


def _check_is_cleared(record: VerifiedRecord, archive: Path, entries: list[Entry]) -> None:
    clearance = decision_against(record.id, record.verdict, archive, entries) or record.clearance
    if not clearance.cleared:
        reasons = "; ".join([clearance_text(clearance), *map(shortfall_text, record.shortfalls)])
        raise _not_allowed(f"only a cleared record can be noted as deployed: {reasons}", "deploy what `verify` clears")


def _not_allowed(message: str, fix: str) -> Refusal:
    return Refusal(Problem("decision-not-allowed", message, fix=fix))


def _is_stored(record: VerifiedRecord, entries: list[Entry]) -> bool:
    """Whether the record's newest entry has every sign-off of this copy."""
    holding = copies_of(record.id, entries)
    if not holding:
        return False
    stored = {subject.sha256 for subject in holding[-1].unseal().subjects}
    return all(sha256(sign_off.data) in stored for sign_off in record.sign_offs)


def _store_if_possible(
    record: VerifiedRecord, archive: Path, trust: Trust, signer: Signer, head: str | None
) -> Entry | None:
    """A withdrawal must not wait for a copy that this signer may not add, or that lacks an archived sign-off."""
    try:
        return store(record.files, archive, trust, signer, head).entry
    except Refusal as refusal:
        message = "this copy is not stored, as %s. An issuer can store the record with `archive add`"
        _log.warning(message, refusal.problems[0].message)
        return None


def _replaced_by(event: EventEntry, earlier: list[Entry]) -> EventClaim | None:
    for fate in fates_in([*earlier, event]).values():
        if fate.state == "replaced" and fate.deployed and fate.ended == event:
            return fate.deployed.claim
    return None
