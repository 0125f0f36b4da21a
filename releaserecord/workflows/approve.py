"""Adds one sign-off to a record's folder, or to its PDF or HTML alone."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.consulted import Archives
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal, suggest
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import LONGEST_NAME, Clearance, Decision, needs_reason
from releaserecord.report.words.clearance import clearance_text
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import file_names, locked, read_folder
from releaserecord.signing.people import as_one_name, names_nobody
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.trust import Trust
from releaserecord.text import fold, printable
from releaserecord.verification.clearance import HIDING, obstacles_to
from releaserecord.verification.documents import VerifiedRecord, as_record
from releaserecord.verification.roles_and_risk import why_no_say
from releaserecord.workflows.steps import sign_offs
from releaserecord.workflows.steps.consulting import read_archives, verify_with_archive
from releaserecord.workflows.steps.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.steps.sign_offs import add_to_file, add_to_folder, settle
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.steps.wrong_document import refuse_a_handoff

_log = logging.getLogger(__name__)


def approve(
    folder: Path,
    role: str,
    key: str | Path,
    trust: str | Path,
    decision: Decision,
    comment: str = "",
    *,
    until: date | None = None,
    people: Sequence[str] = (),
    archive: str | Path | None = None,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    confirm: Callable[[VerifiedRecord], None] | None = None,
) -> VerifiedRecord:
    """Appends one sign-off, and returns the record as it then stands. `confirm` may raise to stop it.

    `folder` may also be a lone PDF or HTML page, which is then replaced. `until` is the sign-off's last day, in UTC.
    `people` are those who decided, when the key is a pipeline's and not their own.
    Raises `NotAuthentic` if the record does not verify, and `Refusal` if this signer may not make this decision.
    """
    refuse_a_handoff(folder, "approve")
    trusted = load_trust(trust)
    role = fold(role)
    comment = sign_offs.comment_to_sign(comment)
    decided_by = as_one_name(map(_checked_name, people)) or None
    _check_role(role, trusted)
    _check_until(until, decision)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, role)
    to_lock = _folder_to_lock(folder)

    def record_to_sign(archives: Archives) -> VerifiedRecord:
        record = _read(folder, archives)
        _check_signer(record, signer, role, decision)
        _check_person(record, signer, decided_by, decision)
        _check_decision(record, decision, comment)
        _check_it_could_clear(obstacles_to(record.facts, archives.now), decision)
        return record

    archives = read_archives(trusted, archive, signer.now)
    for reason in archives.unusable:
        _log.warning("%s", reason)
    shown = None
    if confirm:
        with locked(to_lock, exclusive=True):
            shown = record_to_sign(archives)
        confirm(shown)  # with the lock released, so that a person reading does not hold up the others

    with locked(to_lock, exclusive=True):
        signer = replace(signer, now=clock.now())
        require_listed(signer, trusted, role)  # their last day may have ended while they read
        if shown:
            archives = read_archives(trusted, archive, signer.now)
        record = record_to_sign(archives)
        if shown and shown.id != record.id:
            raise Refusal(Problem("file-changed", f"the record in {folder} was replaced while it was being shown"))
        sign_off = SignOff.make(signer, record.id, role, decision, comment, _no_later(until, record), decided_by)
        _say_if_it_counts_for_nothing(sign_off, record.content, trusted)
        if folder.is_file():
            return add_to_file(folder, record, sign_off, signer, archives)
        return add_to_folder(folder, record, [sign_off], signer, archives)


def _folder_to_lock(path: Path) -> Path:
    """A lone file is replaced, so the lock is on the folder around it. Raises `Refusal` if the file is not alone."""
    if not path.is_file():
        return path
    file = path.resolve()
    names = file_names(Record.name)
    if file.name in names and (file.parent / names.statement).exists():
        message = f"{path} is part of a record's folder, whose files must be signed together"
        raise Refusal(Problem("unreadable-file", message, fix="give the whole folder, or a copy of the file elsewhere"))
    return file.parent


def _read(path: Path, archives: Archives) -> VerifiedRecord:
    if path.is_file():
        record = as_record(verify_with_archive(path, archives))
    else:
        record = as_record(verify_with_archive(read_folder(path), archives))
        settle(path)  # finishes a sign-off that was interrupted
    sign_offs.check_none_is_uncollected(record)
    return record


def _checked_name(decided_by: str) -> str:
    """An empty name is refused, as a pipeline's variable that was never set must not read as the key's own decision."""
    name = printable(decided_by).strip()
    if names_nobody(decided_by) or is_placeholder(name):
        raise Refusal(Problem("decision-not-allowed", "`--for` names nobody", fix="give the name of who decided"))
    if len(name) > LONGEST_NAME:
        message = f"the name after `--for` is over the limit of {LONGEST_NAME} characters"
        raise Refusal(Problem("over-limit", message, fix="shorten it, or give each person a `--for` of their own"))
    return name


def _check_role(role: str, trust: Trust) -> None:
    if role not in trust.approvers:
        fix = suggest(role, trust.approvers) if trust.approvers else None
        raise Refusal(Problem("signer-not-allowed", f"the trust file names no approvers for `{role}`", fix=fix))


def _check_until(until: date | None, decision: Decision) -> None:
    if until is None:
        return
    if decision == "reject":
        raise Refusal(Problem("decision-not-allowed", "a rejection never ends", fix="leave out `--until`"))
    today = clock.now().date()
    if until < today:
        fix = f"give `--until` a day from {today}, which is today in UTC"
        raise Refusal(Problem("decision-not-allowed", f"{until} has passed, so the sign-off would be over", fix=fix))


def _no_later(until: date | None, record: VerifiedRecord) -> date | None:
    """A sign-off must not show a day that it will not reach."""
    last_day = record.facts.last_day_of_risk
    if until and last_day and last_day < until:
        _log.warning("the accepted risk ends on %s: `--until` can only bring that day forward", last_day)
        return last_day
    return until


def _say_if_it_counts_for_nothing(sign_off: SignOff, record: Record, trust: Trust) -> None:
    reason = why_no_say(sign_off.role, sign_off.signed_at, record.sign_off_rules, record.subject.system, trust)
    if reason and sign_off.decision != "reject":
        _log.warning("%s, so this sign-off is not needed, and clears nothing", reason)


def _check_signer(record: VerifiedRecord, signer: Signer, role: str, decision: Decision) -> None:
    """A rejection may follow an approval. Nothing follows a rejection, as nothing could undo it."""
    rejection = sign_offs.in_the_place_of(role, "reject", record.sign_offs)
    if earlier := rejection or sign_offs.in_the_place_of(role, decision, record.sign_offs):
        message = f"{earlier.name} has signed for `{role}`: {earlier.meaning.lower()}"
        raise Refusal(Problem("already-signed", message))
    if decision != "reject":
        sign_offs.check_signer_is_another(signer.key.certificate, record.issuer.certificate, record.sign_offs)


def _check_person(record: VerifiedRecord, signer: Signer, decided_by: str | None, decision: Decision) -> None:
    if decided_by and record.content.format == 1:
        fix = "leave it out, and name who decided in `--comment`"
        raise Refusal(Problem("decision-not-allowed", "a record of format 1 does not take `--for`", fix=fix))
    if decision != "reject":
        issuer = record.issuer.certificate
        sign_offs.check_person_is_another(decided_by, signer.key.certificate, issuer, record.sign_offs)


def _check_it_could_clear(obstacles: list[Clearance], decision: Decision) -> None:
    """A missing archive stops no signature, as the record can still clear once that is within reach."""
    for found in obstacles:
        if found.status == "withdrawn" and decision != "reject":
            message = f"no sign-off can clear this record: {clearance_text(found)}"
            raise Refusal(Problem("decision-not-allowed", message, fix="build a new record"))
        is_by_the_archive = (found.is_final and found.entry) or found.obstacle in ("hides-retry", *HIDING.values())
        if is_by_the_archive and decision == "approve":
            message = f"no approval can clear this record: {clearance_text(found)}"
            raise Refusal(Problem("decision-not-allowed", message, fix="have it built again, with the archive"))


def _check_decision(record: VerifiedRecord, decision: Decision, comment: str) -> None:
    sign_offs.check_decision(record, decision, comment)
    if needs_reason(decision) and is_placeholder(comment):
        raise Refusal(Problem("decision-not-allowed", f"`{decision}` needs a reason", fix="give it with `--comment`"))
