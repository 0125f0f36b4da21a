"""Adds one sign-off to a record's folder."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from releaserecord.bundle.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal, suggest
from releaserecord.record.sign_off import Clearance, Decision
from releaserecord.report.clearance import clearance_text
from releaserecord.signing import html, pdf
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import PENDING, STAGING, Files, file_names, locked, names_in, read_folder
from releaserecord.signing.sign_off import LONGEST_COMMENT, SignOff
from releaserecord.signing.trust import Trust, same_signer
from releaserecord.text import fold, printable
from releaserecord.verification.documents import VerifiedRecord, as_record, verify_files
from releaserecord.workflows.consulting import archives_named, objection_to_record, overruled
from releaserecord.workflows.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.trust import load_trust
from releaserecord.workflows.writing import flush, write_folder


def approve(
    folder: Path,
    role: str,
    key: str | Path,
    trust: str | Path,
    decision: Decision,
    comment: str = "",
    *,
    archive: str | Path | None = None,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    confirm: Callable[[VerifiedRecord], None] | None = None,
) -> VerifiedRecord:
    """Appends one sign-off, and returns the record as it then stands. `confirm` may raise to stop it.

    Raises `NotAuthentic` if the record does not verify, and `Refusal` if this signer may not make this decision.
    """
    trusted = load_trust(trust)
    archives = archives_named(trusted, archive)
    role = fold(role)
    comment = printable(comment).strip()
    _check_role(role, trusted)
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, role)

    def record_to_sign(now: datetime) -> VerifiedRecord:
        record = as_record(verify_files(read_folder(folder), trusted, now))
        _settle(folder)  # finishes a sign-off that was interrupted
        _check_signer(record, signer, role)
        _check_decision(record, trusted, decision, comment)
        objection = objection_to_record(record, archives, trusted)
        _check_it_could_clear(objection, decision)
        return overruled(record, objection)

    shown = None
    if confirm:
        with locked(folder, exclusive=True):
            shown = record_to_sign(signer.now)
        confirm(shown)  # with the lock released, so that a person reading does not hold up the others

    with locked(folder, exclusive=True):
        signer = replace(signer, now=datetime.now(UTC))
        record = record_to_sign(signer.now)
        if shown and shown.id != record.id:
            raise Refusal(Problem("file-changed", f"the record in {folder} was replaced while it was being shown"))
        changed = _files_with(SignOff.make(signer, record.id, role, decision, comment), record, signer)
        signed = as_record(verify_files(record.files | changed, trusted, signer.now))
        signed = overruled(signed, objection_to_record(signed, archives, trusted))
        write_folder(folder / PENDING, changed, staging=folder / STAGING)
        _settle(folder)
    return signed


def _files_with(sign_off: SignOff, record: VerifiedRecord, signer: Signer) -> Files:
    """The files that the sign-off adds or lengthens."""
    names = file_names(record.kind)
    return {
        sign_off.file: sign_off.statement.envelope,
        names.html: html.add_sign_off(record.files[names.html], signer, sign_off),
        names.pdf: pdf.add_sign_off(record.files[names.pdf], signer, sign_off),
    }


def _settle(folder: Path) -> None:
    """Moves a pending sign-off into place. Readers see the same record before, during and after."""
    pending = folder / PENDING
    if not pending.exists():
        return
    for name in names_in(pending):
        target = folder / name
        target.parent.mkdir(exist_ok=True)
        (pending / name).replace(target)
        flush(target.parent)
    shutil.rmtree(pending)


def _check_role(role: str, trust: Trust) -> None:
    if role not in trust.approvers:
        fix = suggest(role, trust.approvers) if trust.approvers else None
        raise Refusal(Problem("signer-not-allowed", f"the trust file names no approvers for `{role}`", fix=fix))


def _check_signer(record: VerifiedRecord, signer: Signer, role: str) -> None:
    certificate = signer.key.certificate
    if same_signer(certificate, record.issuer.certificate):
        raise Refusal(Problem("signer-not-allowed", "this key issued the record, so it cannot also sign it off"))
    for earlier in record.sign_offs:
        if earlier.role == role:
            message = f"{earlier.name} has signed for `{role}`: {earlier.meaning.lower()}"
            raise Refusal(Problem("already-signed", message))
        if same_signer(certificate, earlier.signature.certificate):
            raise Refusal(Problem("signer-not-allowed", f"this key, or its holder, has signed for `{earlier.role}`"))


def _check_it_could_clear(objection: Clearance | None, decision: Decision) -> None:
    """A missing archive stops no signature, as the record can still clear once that is within reach."""
    if decision == "approve" and objection and objection.obstacle != "archive-missing":
        message = f"no approval can clear this record: {clearance_text(objection)}"
        raise Refusal(Problem("decision-not-allowed", message, fix="have it built again, with the archive"))


def _check_decision(record: VerifiedRecord, trust: Trust, decision: Decision, comment: str) -> None:
    if record.id in trust.withdrawn and decision != "reject":
        raise Refusal(Problem("decision-not-allowed", "the record is withdrawn", fix="build a new record"))
    if decision == "approve" and record.verdict != "pass":
        message = f"the verdict is {record.verdict}, so it cannot be plainly approved"
        raise Refusal(Problem("decision-not-allowed", message))
    if decision != "approve" and is_placeholder(comment):
        raise Refusal(Problem("decision-not-allowed", f"`{decision}` needs a reason", fix="give it with `--comment`"))
    if len(comment) > LONGEST_COMMENT:
        message = f"the comment is over the limit of {LONGEST_COMMENT} characters"
        raise Refusal(Problem("over-limit", message, fix="shorten it"))
