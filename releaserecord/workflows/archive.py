"""Adds a record to an archive, and verifies an archive."""

from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.chain import links
from releaserecord.archive.chain.entry import Entry, RecordEntry
from releaserecord.archive.chain.evidence import EVIDENCE, Evidence, evidence_in
from releaserecord.archive.chain.stored import check_files
from releaserecord.archive.chain.vouching import EndOfProof, end_of_proof, newest_by_an_issuer
from releaserecord.archive.history.attempt import NewRecord, statuses_of
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.history.misses import misses_of
from releaserecord.archive.history.reviews import review_facts
from releaserecord.archive.index import ArchivedRecord, Index
from releaserecord.bundle.parsing.settings import Settings
from releaserecord.problems import Problem, Refusal
from releaserecord.record.documents.archive_entry import Attempt, EntryClaim, Place, RecordNote
from releaserecord.record.documents.history import History
from releaserecord.record.documents.sign_off import Decision, decision_of_each_role
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import Contents, Files, locked, read_folder
from releaserecord.signing.trust import Trust, same_signer
from releaserecord.verification.clearance import clearance_of
from releaserecord.verification.documents import VerifiedRecord, as_record
from releaserecord.workflows.steps.appending import (
    Writer,
    append,
    chosen_archive,
    not_open_to_an_approver,
    roles_of,
    writer_for,
)
from releaserecord.workflows.steps.consulting import archives_with, require_archive, verify_with_archive
from releaserecord.workflows.steps.sealing import Secret
from releaserecord.workflows.steps.sign_offs import check_none_is_uncollected
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.steps.writing import make_folder
from releaserecord.workflows.steps.wrong_document import refuse_a_handoff

_WARNING_AHEAD = timedelta(days=365)


@dataclass(frozen=True)
class Added:
    """The entry that `add` wrote."""

    entry: RecordEntry
    unshown: History | None
    """The history that the record should have shown, when it does not."""
    is_review: bool
    stopped: list[ArchivedRecord]
    """Of the releases that it reviews, those whose clearance a review has now ended."""


@dataclass(frozen=True)
class IntactArchive:
    """An archive whose chain and stored files are as they were signed."""

    entries: list[Entry]
    heads: list[str]
    """The digests that it was found to hold: the given one, and the trust file's."""
    is_time_proven: bool
    end_of_proof: EndOfProof | None
    """The end of its newest issuer's word, if that has come or is within a year."""
    erased: list[Evidence]
    """The evidence that is gone, in whole or in part. That is no fault."""


def add(
    folder: Path,
    archive: Path | None,
    trust: str | Path,
    key: str | Path,
    *,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    head: str | None = None,
    evidence: Path | None = None,
    settings: Settings = (),
) -> Added:
    """Verifies the record in `folder` and appends it. Raises `Refusal` or `NotAuthentic`, with nothing added.

    `evidence` is a bundle, which is recounted with these `settings`, and stored with its files.
    """
    if settings and evidence is None:
        message = "`--set` sets keys of the evidence, and none was given"
        raise Refusal(Problem("bad-value", message, fix="add `--evidence BUNDLE`"))
    refuse_a_handoff(folder, "add")
    writer = writer_for(archive, trust, key, passphrase, timestamp_url, may_be_new=True)
    with locked(folder, exclusive=False):
        files = read_folder(folder)
    copy: Contents = {}
    if evidence is not None:
        from releaserecord.workflows.steps.evidence import copy_of_evidence  # most entries count nothing

        copy = copy_of_evidence(_verified_before_locking(files, writer, head).content, evidence, settings, trust)
    return store(files, writer.archive, writer.trust, writer.signer, head, copy)


def _verified_before_locking(files: Files, writer: Writer, head: str | None) -> VerifiedRecord:
    """Counting may take long, and other writers must not wait for it."""
    archive, trust, signer = writer.archive, writer.trust, writer.signer
    entries = links.read_entries(archive, trust, signer.now, head) if archive.is_dir() else []
    return _verified(files, archive, Index(entries), trust, signer)


def store(
    files: Files, archive: Path, trust: Trust, signer: Signer, head: str | None = None, evidence: Contents | None = None
) -> Added:
    """`add`, for the files of a record's folder. An approver may store only a copy that they rejected."""
    added = []

    def make_claim(index: Index, place: Place) -> EntryClaim:
        record = _verified(files, archive, index, trust, signer)
        place = place.but(approver=_rejecting_role(record, trust, signer))
        _refuse_a_stale_copy(record, index.about(record.id))
        new = NewRecord.of_record(record.content)
        due = history_of(index.before(record.id), new, index.about(record.id).withdrawn_when_added(trust.withdrawn))
        claim = EntryClaim(**dict(place), **dict(_note_of(record, new.attempt, due, trust)))
        added.append((claim, due, index))
        return claim

    if not archive.is_dir():
        _start(archive, files, trust, signer, head)
    folders = {"record": files, EVIDENCE: evidence or {}}
    contents = {f"{folder}/{name}": content for folder, held in folders.items() for name, content in held.items()}
    entry = append(archive, trust, signer, make_claim, contents, head)
    ((claim, due, index),) = added
    index.add(entry)
    archived = index.about(claim.record)
    stopped = [one for one in index.releases_of(archived) if review_facts(index, one, one.note, trust).failed]
    return Added(RecordEntry(entry.envelope, claim), None if claim.history_shown else due, archived.is_review, stopped)


def _start(archive: Path, files: Files, trust: Trust, signer: Signer, head: str | None) -> None:
    """Makes the folder, unless this record could not be an archive's first."""
    record = _verified(files, archive, Index([]), trust, signer)
    _rejecting_role(record, trust, signer)
    shown = record.content.bundle.history
    if head or trust.head or (shown and shown.head):
        require_archive(archive)  # there were earlier entries, so this is no new archive
    make_folder(archive)


def _verified(files: Files, archive: Path, index: Index, trust: Trust, signer: Signer) -> VerifiedRecord:
    record = as_record(verify_with_archive(files, archives_with(archive, index, trust, signer.now)))
    check_none_is_uncollected(record)
    # The new entry will vouch for a record that only a disowned one held.
    facts = replace(record.facts, archive=replace(record.facts.archive, is_disowned=False))
    return replace(record, facts=facts, clearance=clearance_of(facts, signer.now))


def _rejecting_role(record: VerifiedRecord, trust: Trust, signer: Signer) -> str | None:
    """The role in which the signer rejected this copy. None: they are an issuer. Raises `Refusal` for anyone else."""
    roles = roles_of(signer, trust)
    if not roles:
        return None
    for sign_off in record.sign_offs:
        is_theirs = sign_off.role in roles and same_signer(sign_off.signer, signer.key.certificate)
        if is_theirs and sign_off.decision == "reject":
            return sign_off.role
    raise not_open_to_an_approver(signer)


def _decisions(record: VerifiedRecord) -> dict[str, Decision]:
    return decision_of_each_role((each.role, each.decision) for each in record.sign_offs)


def _comments(record: VerifiedRecord) -> dict[str, str]:
    decisions = _decisions(record)
    return {
        sign_off.role: sign_off.comment
        for sign_off in record.sign_offs
        if sign_off.comment and sign_off.decision == decisions[sign_off.role] != "approve"
    }


def _last_days(record: VerifiedRecord) -> dict[str, str]:
    return {sign_off.role: str(sign_off.until) for sign_off in record.sign_offs if sign_off.until}


def _accepted_until(record: VerifiedRecord) -> str | None:
    is_accepted = record.verdict != "pass" and "accept-risk" in _decisions(record).values()
    return str(record.facts.until) if is_accepted and record.facts.until else None


def _note_of(record: VerifiedRecord, attempt: Attempt, due: History, trust: Trust) -> RecordNote:
    return RecordNote(
        **dict(attempt),
        record=record.id,
        format=record.content.format,
        verdict=record.verdict,
        status=record.clearance.status,
        sign_offs=_decisions(record),
        comments=_comments(record) or None,
        until=_last_days(record) or None,
        accepted_until=_accepted_until(record),
        history_shown=_is_shown(due, record.content.bundle.history),
        statuses=statuses_of(record.assessment),
        misses=misses_of(record.assessment),
        retried=due.retried,
        withdrawn=sorted(trust.withdrawn),
    )


def _refuse_a_stale_copy(record: VerifiedRecord, archived: ArchivedRecord) -> None:
    """A copy made before a sign-off would hide it, as the newest entry is the one listed. Every rejection is kept."""
    decisions = _decisions(record)
    if not archived.copies or "reject" in decisions.values():
        return
    newest = archived.copies[-1]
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
    if shown.since_cleared is None:
        due = due.but(since_cleared=None)  # format 1 has none
    as_then = due.but(head=shown.head, needs_a_review=shown.needs_a_review)
    return shown.head == due.head or as_then.to_json() == shown.to_json()


def verify(archive: Path | None, trust: str | Path, head: str | None = None) -> IntactArchive:
    """Checks the chain and every stored file. Raises `NotAuthentic`, but not because a signer's time has run out."""
    trusted = load_trust(trust)
    archive = chosen_archive(archive, trusted)
    now = clock.now()
    found = links.read_chain(archive, trusted, now, head)
    check_files(archive, found.entries)
    end = found.end_of_proof
    newest = newest_by_an_issuer(found.entries)
    if newest and not end:
        end = end_of_proof(now + _WARNING_AHEAD, newest, trusted)
    heads = [digest.strip().lower() for digest in (head, trusted.head) if digest]
    evidence = [evidence_in(archive / entry.folder, entry) for entry in found.entries]
    erased = [given for given in evidence if given and not given.is_kept]
    return IntactArchive(found.entries, heads, found.end_of_proof is None, end_of_proof=end, erased=erased)
