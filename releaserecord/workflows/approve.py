import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from releaserecord.bundle.scalars import fold, is_placeholder
from releaserecord.problems import Problem, Refusal, suggest
from releaserecord.seal import html, pdf
from releaserecord.seal.dsse import Signer
from releaserecord.seal.folder import PENDING, STAGING, locked, names_in, read_folder
from releaserecord.seal.sign_off import LONGEST_COMMENT, Decision, SignOff
from releaserecord.seal.trust import Trust, same_signer
from releaserecord.seal.trust_file import load_trust
from releaserecord.seal.verified import VerifiedRecord, as_record, verify_files
from releaserecord.text import printable
from releaserecord.workflows.sealing import Secret, require_listed, signer_for
from releaserecord.workflows.writing import flush, write_folder


def approve(
    folder: Path,
    role: str,
    key: str | Path,
    trust: str | Path,
    decision: Decision,
    comment: str = "",
    *,
    passphrase: Secret = None,
    timestamp_url: str | None = None,
    confirm: Callable[[VerifiedRecord], None] | None = None,
) -> VerifiedRecord:
    """Appends one sign-off, and returns the record as it then stands. `confirm` may raise to stop it."""
    trusted, role, comment = load_trust(trust), fold(role), printable(comment).strip()
    if role not in trusted.approvers:
        fix = suggest(role, trusted.approvers) if trusted.approvers else None
        raise Refusal(Problem("signer-not-allowed", f"the trust file names no approvers for `{role}`", fix=fix))
    signer = signer_for(key, passphrase, timestamp_url, trusted)
    require_listed(signer, trusted, role)

    def current() -> VerifiedRecord:
        record = as_record(verify_files(read_folder(folder), trusted, signer.now))
        _settle(folder)  # finishes a sign-off that was interrupted
        _check_signer(record, signer, role)
        _check_decision(record, trusted, decision, comment)
        return record

    shown = None
    if confirm:  # asked with the lock released, so that a person reading does not hold up the others
        with locked(folder, exclusive=True):
            shown = current()
        confirm(shown)
    with locked(folder, exclusive=True):
        signer = replace(signer, now=datetime.now(UTC))
        record = current()
        if shown and shown.id != record.id:
            raise Refusal(Problem("file-changed", f"the record in {folder} was replaced while it was being shown"))
        sign_off = SignOff.make(signer, record.id, role, decision, comment)
        changed = {
            sign_off.file: sign_off.statement.envelope,
            "record.html": html.add_sign_off(record.files["record.html"], signer, sign_off),
            "record.pdf": pdf.add_sign_off(record.files["record.pdf"], signer, sign_off),
        }
        signed = as_record(verify_files(record.files | changed, trusted, signer.now))
        write_folder(folder / PENDING, changed, staging=folder / STAGING)
        _settle(folder)
    return signed


def _settle(folder: Path) -> None:
    """Moves a pending sign-off into place. Readers see the same record before, during and after."""
    if (folder / PENDING).exists():
        for name in names_in(folder / PENDING):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / PENDING / name).replace(folder / name)
            flush((folder / name).parent)
        shutil.rmtree(folder / PENDING)


def _check_signer(record: VerifiedRecord, signer: Signer, role: str) -> None:
    certificate = signer.key.chain[0]
    if same_signer(certificate, record.issuer.chain[0]):
        raise Refusal(Problem("signer-not-allowed", "this key issued the record, so it cannot also sign it off"))
    for earlier in record.sign_offs:
        if earlier.role == role:
            raise Refusal(
                Problem("already-signed", f"{earlier.name} has signed for `{role}`: {earlier.meaning.lower()}")
            )
        if same_signer(certificate, earlier.statement.signature.chain[0]):
            raise Refusal(Problem("signer-not-allowed", f"this key, or its holder, has signed for `{earlier.role}`"))


def _check_decision(record: VerifiedRecord, trust: Trust, decision: Decision, comment: str) -> None:
    if record.id in trust.withdrawn and decision != "reject":
        raise Refusal(Problem("decision-not-allowed", "the record is withdrawn", fix="build a new record"))
    if decision == "approve" and record.verdict != "pass":
        raise Refusal(
            Problem("decision-not-allowed", f"the verdict is {record.verdict}, so it cannot be plainly approved")
        )
    if decision != "approve" and is_placeholder(comment):
        raise Refusal(Problem("decision-not-allowed", f"`{decision}` needs a reason", fix="give it with `--comment`"))
    if len(comment) > LONGEST_COMMENT:
        raise Refusal(
            Problem("over-limit", f"the comment is over the limit of {LONGEST_COMMENT} characters", fix="shorten it")
        )
