"""Notes in the archive that a record was deployed, retired or withdrawn."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from releaserecord.archive.chain.entry import Entry, EventEntry
from releaserecord.archive.chain.links import read_entries
from releaserecord.archive.index import ArchivedRecord, Index
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal
from releaserecord.record.documents.archive_entry import Event, EventClaim, Place
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.standards import shortfall_text
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import locked, read_folder
from releaserecord.signing.sign_off import LONGEST_COMMENT
from releaserecord.signing.signature import sha256
from releaserecord.signing.trust import Trust
from releaserecord.text import fold, printable
from releaserecord.verification.adding import not_allowed
from releaserecord.verification.clearance import clearance_of
from releaserecord.verification.documents import VerifiedRecord, as_record
from releaserecord.workflows.archive import store
from releaserecord.workflows.steps.appending import append, not_open_to_an_approver, roles_of, writer_for
from releaserecord.workflows.steps.consulting import archives_with, read_archives, verify_with_archive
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

    index = Index(read_entries(archive, trusted, signer.now, head))
    with locked(folder, exclusive=False):
        files = read_folder(folder)
    record = as_record(verify_with_archive(files, read_archives(trusted, archive, signer.now)))
    archived = index.about(record.id)
    _check_it_can_happen(what, record, record.clearance, archived)
    copy: Entry | None = None
    if what == "deployed" and not _is_stored(record, archived):
        copy = store(record.files, archive, trusted, signer, head).entry
    elif what == "withdrawn" and not _is_stored(record, archived):
        copy = _store_if_possible(record, archive, trusted, signer, head)

    noted = []

    def make_claim(latest: Index, place: Place) -> EventClaim:
        # Another writer may have added entries since the record was verified.
        archives = archives_with(archive, latest, trusted, signer.now)
        facts = replace(record.facts, archive=archives.facts_about(record.id, record.content))
        _check_it_can_happen(what, record, clearance_of(facts, signer.now), latest.about(record.id))
        release = record.content.subject
        claim = EventClaim(
            **dict(place), what=what, record=record.id, system=release.system, version=release.version, comment=comment
        )
        noted.append((claim, _replaced_by(claim, latest)))
        return claim

    entry = append(archive, trusted, signer, make_claim, {}, head)
    ((claim, replaced),) = noted
    return Noted(EventEntry(entry.envelope, claim), copy, replaced)


def _check_comment(what: Event, comment: str) -> None:
    if what == "withdrawn" and is_placeholder(comment):
        raise not_allowed("a withdrawal needs a reason", "give it with `--comment`")
    if len(comment) > LONGEST_COMMENT:
        message = f"the comment is over the limit of {LONGEST_COMMENT} characters"
        raise Refusal(Problem("over-limit", message, fix="shorten it"))


def _check_it_can_happen(what: Event, record: VerifiedRecord, clearance: Clearance, archived: ArchivedRecord) -> None:
    if what == "deployed" and not clearance.cleared:
        reasons = "; ".join([clearance_text(clearance), *map(shortfall_text, record.facts.shortfalls)])
        raise not_allowed(f"only a cleared record can be noted as deployed: {reasons}", "deploy what `verify` clears")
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
    if not archived.copies:
        return False
    stored = {subject.sha256 for subject in archived.copies[-1].unseal().subjects}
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


def _replaced_by(event: EventClaim, earlier: Index) -> EventClaim | None:
    system = earlier.systems.get(fold(event.system))
    if event.what == "deployed" and system and system.live and system.live.start.claim.record != event.record:
        return system.live.start.claim
    return None
