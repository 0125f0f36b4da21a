"""What `approve` and `collect` both ask of a new sign-off, and how it is written.

Each check raises `Refusal`. A killed command leaves all of its sign-offs or none.
"""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cryptography import x509

from releaserecord import clock
from releaserecord.archive.consulted import Archives
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal
from releaserecord.record.documents.sign_off import LONGEST_COMMENT, Decision
from releaserecord.report.words.clearance import clearance_text
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import PENDING, STAGING, Files, names_in
from releaserecord.signing.people import share_a_person
from releaserecord.signing.sign_off import SignOff, is_known_by_name
from releaserecord.signing.signature import Credential, name_of
from releaserecord.signing.trust import same_signer
from releaserecord.text import printable
from releaserecord.verification.adding import files_with
from releaserecord.verification.clearance import obstacles_to
from releaserecord.verification.documents import VerifiedRecord, as_record, verify_alone
from releaserecord.workflows.steps.consulting import verify_with_archive
from releaserecord.workflows.steps.writing import flush, replace_file, write_folder

_log = logging.getLogger(__name__)
_ANOTHER_PERSON = "have another person decide for this role: nobody may count for two, even as one of several"


def comment_to_sign(typed: str) -> str:
    """One line, for a sign-off or an event. A long one is cut, as a pipeline cannot ask its writer for another."""
    comment = printable(typed).strip()
    if len(comment) <= LONGEST_COMMENT:
        return comment
    _log.warning("the comment is over %d characters, so only its start is signed", LONGEST_COMMENT)
    mark = f"… [shortened from {len(comment):,} characters]"
    return comment[: LONGEST_COMMENT - len(mark)].rstrip() + mark


def in_the_place_of(role: str, decision: Decision, sign_offs: Sequence[SignOff]) -> SignOff | None:
    """The sign-off that leaves no room for this one. A role has room for one rejection, and one other decision."""
    for sign_off in sign_offs:
        if sign_off.role == role and (sign_off.decision == "reject") == (decision == "reject"):
            return sign_off
    return None


def check_signer_is_another(signer: Credential, issuer: x509.Certificate, others: Sequence[SignOff]) -> None:
    """A release needs a different person for each role, none of them its issuer. Not asked of a rejection."""
    if same_signer(signer, issuer):
        raise Refusal(Problem("signer-not-allowed", "this key issued the record, so it cannot also sign it off"))
    for other in others:
        if same_signer(signer, other.signer):
            message = f"this key, or its holder, has signed for `{other.role}`"
            raise Refusal(Problem("signer-not-allowed", message, fix=_ANOTHER_PERSON))


def check_person_is_another(
    decided_by: str | None, signer: Credential, issuer: x509.Certificate, others: Sequence[SignOff]
) -> None:
    """The same by name, where someone decided with a passkey or a role's key. Not asked of a rejection."""
    person = decided_by or name_of(signer)
    by_name = is_known_by_name(signer, decided_by)
    if by_name and share_a_person(person, name_of(issuer)):
        message = f"{name_of(issuer)} issued the record, so cannot sign it off"
        raise Refusal(Problem("signer-not-allowed", message, fix=_ANOTHER_PERSON))
    for other in others:
        if (by_name or other.is_known_by_name) and share_a_person(other.person, person):
            raise Refusal(
                Problem("signer-not-allowed", f"{other.name} has signed for `{other.role}`", fix=_ANOTHER_PERSON)
            )


def check_decision(record: VerifiedRecord, decision: Decision, comment: str) -> None:
    """Only a pass can be plainly approved, and a risk is accepted only with a reason, while it may be."""
    if decision == "approve" and record.verdict != "pass":
        message = f"the verdict is {record.verdict}, so it cannot be plainly approved"
        raise Refusal(Problem("decision-not-allowed", message))
    if decision == "accept-risk" and is_placeholder(comment):
        fix = (
            "sign again, and give it on the signing page, with `--comment`, "
            "or as the signature's reason in a fresh copy of the PDF. "
            'Acrobat asks for one only if "Show reasons" is ticked in Preferences > Signatures > '
            "Creation & Appearance > More"
        )
        raise Refusal(Problem("decision-not-allowed", "`accept-risk` needs a reason", fix=fix))
    for found in obstacles_to(record.facts, clock.now()):
        if found.obstacle in ("risk-forbidden", "risk-ended") and decision != "reject":
            raise Refusal(Problem("decision-not-allowed", clearance_text(found), fix="build a new record"))


def check_none_is_uncollected(record: VerifiedRecord) -> None:
    """A PDF that another program has signed is only evidence for `collect`: it is never added to, or archived."""
    if record.uncollected:
        name = record.uncollected[0].sign_off.name
        message = f"{name} signed this PDF in another program, and that signature awaits `collect`"
        fix = "give it to `collect` as a COPY, and go on from the record as it was before that signature"
        raise Refusal(Problem("already-signed", message, fix=fix))


def add_to_folder(
    folder: Path, record: VerifiedRecord, sign_offs: Sequence[SignOff], signer: Signer, archives: Archives
) -> VerifiedRecord:
    """The record with these sign-offs. Call it with the folder locked and settled.

    `signer` is their approver, or an issuer. Nothing is written unless the result verifies.
    """
    if not sign_offs:
        return record
    changed: Files = {}
    for sign_off in sign_offs:
        changed |= files_with(record, sign_off, signer)
        record = as_record(verify_with_archive(record.files | changed, replace(archives, now=signer.now)))
    write_folder(folder / PENDING, changed, staging=folder / STAGING)
    settle(folder)
    return record


def add_to_file(
    file: Path, record: VerifiedRecord, sign_off: SignOff, signer: Signer, archives: Archives
) -> VerifiedRecord:
    """The same for a lone PDF or HTML page, which is replaced."""
    ((name, data),) = files_with(record, sign_off, signer).items()
    signed = as_record(verify_alone(name, data, archives.trust, signer.now, replace(archives, now=signer.now)))
    replace_file(file, data)
    return signed


def settle(folder: Path) -> None:
    """Moves pending files into place. Readers see the same record before, during and after."""
    pending = folder / PENDING
    if not pending.exists():
        return
    for name in names_in(pending):
        target = folder / name
        target.parent.mkdir(exist_ok=True)
        (pending / name).replace(target)
        flush(target.parent)
    shutil.rmtree(pending)
