"""Notes in the archive that a record was deployed, retired or withdrawn."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from releaserecord.archive.chain.entry import Entry, EventEntry
from releaserecord.archive.chain.links import read_entries
from releaserecord.archive.consulted import Archives
from releaserecord.archive.index import ArchivedRecord, Index
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import NotAuthentic, Problem, Refusal
from releaserecord.record.documents.archive_entry import Event, EventClaim, Place
from releaserecord.record.documents.record import Record
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.standards import shortfall_text
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import Files, locked, read_folder
from releaserecord.signing.signature import sha256
from releaserecord.signing.trust import Trust
from releaserecord.text import fold
from releaserecord.verification.adding import not_allowed
from releaserecord.verification.clearance import ArchiveFacts, clearance_of
from releaserecord.verification.documents import VerifiedRecord, as_record, read_files
from releaserecord.workflows.archive import store
from releaserecord.workflows.steps.appending import append, not_open_to_an_approver, roles_of, writer_for
from releaserecord.workflows.steps.consulting import archives_with, read_archives, verify_with_archive
from releaserecord.workflows.steps.sealing import Secret
from releaserecord.workflows.steps.sign_offs import comment_to_sign
from releaserecord.workflows.steps.wrong_document import refuse_a_handoff

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Noted:
    """The event's entry, and what came with it."""

    entry: EventEntry
    copy: Entry | None
    """The entry that was added first, if the archive lacked the record or one of its sign-offs."""
    replaced: EventClaim | None
    """The deployment of the record that this one replaced."""
    was_live: bool
    """Whether the record was live before the event."""


@dataclass(frozen=True)
class _Subject:
    """The record that an event is about."""

    id: str
    content: Record
    verified: VerifiedRecord | None
    """None: it is unaltered but no longer verifies, as when a signer has left."""
    problem: str | None = None
    """Why it does not."""


def note_event(
    folder: Path,
    what: Event,
    comment: str,
    archive: Path | None,
    trust: str | Path,
    key: str | Path,
    *,
    uncleared: bool = False,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    head: str | None = None,
) -> Noted:
    """Appends an event about the record in `folder`. Raises `Refusal` or `NotAuthentic`.

    `uncleared` allows the deployment of a record that is not cleared. The event says so only if it is not.
    """
    refuse_a_handoff(folder, "event")
    comment = comment_to_sign(comment)
    _check_options(what, comment, uncleared)
    writer = writer_for(archive, trust, key, passphrase, timestamp_url)
    archive, trusted, signer = writer.archive, writer.trust, writer.signer
    if roles_of(signer, trusted) and what != "withdrawn":
        raise not_open_to_an_approver(signer)

    index = Index(read_entries(archive, trusted, signer.now, head))
    with locked(folder, exclusive=False):
        files = read_folder(folder)
    archives = read_archives(trusted, archive, signer.now)
    record = _subject_of(what, files, archives, index)
    archived = index.about(record.id)
    _check_it_can_happen(what, archived)
    why_not_cleared = _admit_deployment(record, archives, uncleared) if what == "deployed" else None
    copy: Entry | None = None
    if what != "retired" and record.verified and not _is_stored(record.verified, archived):
        can_do_without = what == "withdrawn" or bool(why_not_cleared and archived.copies)
        if can_do_without:
            copy = _store_if_possible(record.verified, archive, trusted, signer, head)
        else:
            copy = store(files, archive, trusted, signer, head).entry

    noted = []

    def make_claim(latest: Index, place: Place) -> EventClaim:
        # Another writer may have added entries since the record was verified.
        _check_it_can_happen(what, latest.about(record.id))
        release = record.content.subject
        claim = EventClaim(
            **dict(place),
            what=what,
            record=record.id,
            system=release.system,
            version=release.version,
            comment=comment,
            withdrawn=sorted(trusted.withdrawn) or None,
        )
        if what == "deployed":
            as_they_stand = archives_with(archive, latest, trusted, signer.now)
            claim = claim.but(uncleared=_admit_deployment(record, as_they_stand, uncleared))
        noted.append((claim, _replaced_by(claim, latest)))
        return claim

    entry = append(archive, trusted, signer, make_claim, {}, head)
    ((claim, replaced),) = noted
    return Noted(EventEntry(entry.envelope, claim), copy, replaced, archived.live)


def _check_options(what: Event, comment: str, uncleared: bool) -> None:
    if uncleared and what != "deployed":
        message = f"`--uncleared` is only for a deployment: a record can be {what} whether or not it is cleared"
        raise Refusal(Problem("conflicting-keys", message, fix="leave out `--uncleared`"))
    if uncleared and is_placeholder(comment):
        raise not_allowed("a deployment with `--uncleared` needs a reason", "give it with `--comment`")
    if what == "withdrawn" and is_placeholder(comment):
        raise not_allowed("a withdrawal needs a reason", "give it with `--comment`")


def _subject_of(what: Event, files: Files, archives: Archives, index: Index) -> _Subject:
    """A record that no longer verifies will do if the archive holds it, or to withdraw one that an issuer signed."""
    try:
        verified = as_record(verify_with_archive(files, archives))
    except NotAuthentic as error:
        sealed, content = read_files(files)
        record_id = sha256(sealed.content)
        is_known = bool(index.about(record_id).copies)
        issued_at = datetime.fromisoformat(content.issued_at)
        is_by_an_issuer = archives.trust.allows(sealed.statement.signature.chain, None, issued_at)
        if isinstance(content, Record) and (is_known or (what == "withdrawn" and is_by_an_issuer)):
            return _Subject(record_id, content, None, str(error))
        raise
    return _Subject(verified.id, verified.content, verified)


def _admit_deployment(record: _Subject, archives: Archives, uncleared: bool) -> str | None:
    """Gives why it is not cleared, if it is not. Raises `Refusal` unless it may be noted as deployed all the same."""
    archived = archives.facts_about(record.id, record.content)
    _check_is_a_release(record, archived)
    why_not_cleared = _why_not_cleared(record, archived, archives.now)
    if why_not_cleared and not uncleared:
        fix = "deploy what `verify` clears. If it went live all the same, add `--uncleared`, and say why in `--comment`"
        raise not_allowed(f"only a cleared record can be noted as deployed: {why_not_cleared}", fix)
    return why_not_cleared


def _why_not_cleared(record: _Subject, archived: ArchiveFacts, now: datetime) -> str | None:
    """None: it is cleared."""
    if record.verified is None:
        return record.problem
    facts = replace(record.verified.facts, archive=archived)
    clearance = clearance_of(facts, now)
    if clearance.cleared:
        return None
    return "; ".join([clearance_text(clearance), *map(shortfall_text, facts.shortfalls)])


def _check_is_a_release(record: _Subject, archived: ArchiveFacts) -> None:
    if record.content.bundle.review_of or archived.review_of:
        message = (
            "this record is a review, which is never deployed: it has no `held_out` test, and an archived release "
            "has its version or artifacts"
        )
        raise not_allowed(message, "give the release's own record, or build one with a `held_out` test")


def _check_it_can_happen(what: Event, archived: ArchivedRecord) -> None:
    if what == "retired" and not archived.live:
        message = f"only a live record can be retired, and this one was {archived.state or 'never noted as deployed'}"
        raise not_allowed(message, "`archive list` shows which record is live")
    # A record that only a trust file withdrew may still be given an event, which has a reason and a signer.
    for earlier in archived.events:
        if what == earlier.claim.what == "withdrawn":
            message = f"the record is already withdrawn, in entry {earlier.number}"
            raise not_allowed(message, "a withdrawal is for ever, so there is nothing more to do")


def _is_stored(record: VerifiedRecord, archived: ArchivedRecord) -> bool:
    """Whether the record's newest entry has every sign-off of this copy."""
    if not archived.copies or archived.copies[-1].disowned:
        return False
    stored = {subject.sha256 for subject in archived.copies[-1].unseal().subjects}
    return all(sha256(sign_off.data) in stored for sign_off in record.sign_offs)


def _store_if_possible(
    record: VerifiedRecord, archive: Path, trust: Trust, signer: Signer, head: str | None
) -> Entry | None:
    """An emergency must not wait for a copy that this signer may not add, or that lacks an archived sign-off."""
    try:
        return store(record.files, archive, trust, signer, head).entry
    except Refusal as refusal:
        message = "this copy is not stored, as %s. An issuer can store the record with `archive add`"
        _log.warning(message, refusal.problems[0].message)
        return None


def _replaced_by(event: EventClaim, earlier: Index) -> EventClaim | None:
    system = earlier.systems.get(fold(event.system))
    if event.what == "deployed" and system and system.live and system.live.start.claim.record != event.record:
        return system.live.start.claim
    return None
