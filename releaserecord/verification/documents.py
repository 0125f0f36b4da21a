"""The only way to a verified document. `_verify` lists the steps, and each raises `NotAuthentic`."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from releaserecord.problems import NotAuthentic, quoted
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.types import DOCUMENT_TYPES
from releaserecord.record.figures.assessment import worst
from releaserecord.record.standards import shortfalls
from releaserecord.signing import html, pdf_check
from releaserecord.signing.document import subjects_of
from releaserecord.signing.fields import all_fields
from releaserecord.signing.folder import (
    GIT_ATTRIBUTES,
    KEEP_LINE_ENDS,
    FileNames,
    Files,
    file_names,
    locked,
    read_file,
    read_folder,
)
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import approval_files
from releaserecord.signing.signature import identity, sha256
from releaserecord.signing.trust import Proof, Trust
from releaserecord.verification.clearance import before_collecting, clearance_of, under_the_trust_file
from releaserecord.verification.content import read_content, type_of
from releaserecord.verification.expiry import expired
from releaserecord.verification.figures import recompute
from releaserecord.verification.signers import (
    Held,
    are_timestamped,
    collectors_of,
    has_lapsed,
    on_issuers_word,
    signatures_of,
    uncollected_in,
    vouch_for_all,
)
from releaserecord.verification.verified import Uncollected, Verified, VerifiedRecord

__all__ = ["Verified", "VerifiedRecord", "Witnessed", "as_record", "verify_alone", "verify_files", "verify_path"]

Witnessed = Callable[[str], Held]
"""Gives, for a document's id, the files of it that the archive holds, and by when each existed."""


def _no_archive(document_id: str) -> Held:
    return {}


def verify_path(path: Path, trust: Trust, now: datetime, witnessed: Witnessed = _no_archive) -> Verified:
    """Verifies a document's folder, or its PDF or HTML alone.

    Raises `NotAuthentic`, or `Refusal` if the path cannot be read.
    """
    if path.is_dir():
        with locked(path, exclusive=False):
            files = read_folder(path)
        return verify_files(files, trust, now, witnessed)
    return verify_alone(path.name, read_file(path), trust, now, witnessed)


def verify_alone(name: str, data: bytes, trust: Trust, now: datetime, witnessed: Witnessed = _no_archive) -> Verified:
    """Verifies a PDF or an HTML page with this file name. Raises `NotAuthentic`."""
    return _verify([_open_alone(Path(name), data)], {name: data}, trust, now, witnessed)


def verify_files(files: Files, trust: Trust, now: datetime, witnessed: Witnessed = _no_archive) -> Verified:
    """Verifies the files of a whole folder. Raises `NotAuthentic`."""
    names = _names_to_look_for(files)
    missing = set(names) - files.keys()
    if missing:
        raise NotAuthentic(f"the folder lacks {quoted(sorted(missing))}")
    copies: list[Sealed] = [html.read(files[names.html]), pdf_check.read(files[names.pdf])]
    _check_copies_agree(copies)
    _check_other_files(files, copies[0])
    _check_git_attributes(files)
    return _verify(copies, files, trust, now, witnessed)


def as_record(verified: Verified) -> VerifiedRecord:
    """Raises `NotAuthentic` for any other kind of document."""
    if not isinstance(verified, VerifiedRecord):
        raise NotAuthentic(f"this is a {verified.kind}, not a record: it clears nothing")
    return verified


def _verify(copies: list[Sealed], files: Files, trust: Trust, now: datetime, witnessed: Witnessed) -> Verified:
    """`copies` are the HTML, the PDF or both. Their own signatures hold, and they carry the same things."""
    sealed = copies[0]
    held = witnessed(sha256(sealed.content))
    signatures = signatures_of(copies, held)
    expiries = vouch_for_all(signatures, trust, now)
    content = read_content(sealed)
    _check_statement_is_about(content, sealed)
    _check_sign_offs_are_about(content, sealed)
    _check_each_copy(content, copies)
    verified = Verified(
        id=sha256(sealed.content),
        content=content,
        files=files,
        issuer=sealed.statement.signature,
        sign_offs=sealed.sign_offs,
        collectors=collectors_of(sealed),
        timestamped=are_timestamped(signatures, trust, now),
        on_issuers_word=on_issuers_word(signatures, trust, now),
        proof=trust.proof_of(sealed.statement.signature, now, held.get(sha256(sealed.statement.envelope))),
        proofs=_proofs_of_sign_offs(sealed, held, trust, now),
    )
    if isinstance(content, Record):
        verified = _recompute_and_clear(verified, content, uncollected_in(copies, trust, now), held, trust, now)
    if expiries:
        raise expired(verified, expiries[0])
    return verified


def _open_alone(path: Path, data: bytes) -> Sealed:
    suffix = path.suffix.lower()
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        return pdf_check.read(data)
    if suffix == ".json":
        raise NotAuthentic(f"{path.name} cannot be verified alone: give its folder, or the PDF or the HTML")
    return html.read(data)


def _names_to_look_for(files: Files) -> FileNames:
    """Names only say which files to open. `_check_other_files` holds them to the kind that was signed."""
    for kind in DOCUMENT_TYPES:
        names = file_names(kind)
        if any(name in files for name in names):
            return names
    raise NotAuthentic(f"the folder holds no {' or '.join(DOCUMENT_TYPES)}")


def _check_copies_agree(copies: list[Sealed]) -> None:
    if not all(copy.carries_the_same_as(copies[0]) for copy in copies):
        raise NotAuthentic("the PDF and the HTML are of different records, or carry different sign-offs")


def _check_other_files(files: Files, sealed: Sealed) -> None:
    """Beside the HTML and the PDF, a folder holds exactly what they carry."""
    kind = type_of(sealed.statement).name
    names = file_names(kind)
    approvals = approval_files(sealed.sign_offs)
    added = files.keys() - {*names, *approvals, GIT_ATTRIBUTES}
    if added:
        raise NotAuthentic(f"the folder holds {quoted(sorted(added))}, which is not part of the {kind}")
    for name, carried in ((names.content, sealed.content), (names.statement, sealed.statement.envelope)):
        if files[name] != carried:
            raise NotAuthentic(f"{name} has been altered: it is not the one that the documents carry")
    differing = [name for name, data in approvals.items() if files.get(name) != data]
    if differing:
        raise NotAuthentic(f"{quoted(differing)} is missing, or is not the sign-off that the documents carry")


def _check_git_attributes(files: Files) -> None:
    """The file is not signed and may be absent, so it must have no room to say anything."""
    if GIT_ATTRIBUTES in files and files[GIT_ATTRIBUTES] != KEEP_LINE_ENDS:
        raise NotAuthentic(f"{GIT_ATTRIBUTES} has been altered: it may hold only the line `* -text`")


def _proofs_of_sign_offs(sealed: Sealed, held: Held, trust: Trust, now: datetime) -> dict[str, Proof | None]:
    proofs = {}
    for sign_off in sealed.sign_offs:
        digest = sha256(sign_off.data)
        proofs[digest] = trust.proof_of(sign_off.signature, now, held.get(digest))
    return proofs


def _check_statement_is_about(content: Content, sealed: Sealed) -> None:
    names_these_files = sealed.statement.subjects == subjects_of(content, sha256(sealed.content))
    is_by_its_issuer = content.issuer == identity(sealed.statement.signature.certificate)
    if not (names_these_files and is_by_its_issuer):
        raise NotAuthentic(f"the signed statement is not about this {content.name}")


def _check_sign_offs_are_about(content: Content, sealed: Sealed) -> None:
    document_id = sha256(sealed.content)
    for sign_off in sealed.sign_offs:
        if content.roles is None or not sign_off.is_about(document_id):
            raise NotAuthentic("a sign-off is about another record")
    if len({sign_off.place for sign_off in sealed.sign_offs}) < len(sealed.sign_offs):
        raise NotAuthentic("a role has signed twice")


def _check_each_copy(content: Content, copies: list[Sealed]) -> None:
    for copy in copies:
        if isinstance(copy, html.SealedHtml):
            html.check_additions(copy, content)
        if isinstance(copy, pdf_check.SealedPdf) and sorted(copy.fields) != sorted(all_fields(content)):
            raise NotAuthentic("the PDF does not have the signature fields that its record calls for")
        if content.format == 1 and collectors_of(copy):
            raise NotAuthentic("a document was signed by someone other than the signer that it names")


def _recompute_and_clear(
    verified: Verified, record: Record, uncollected: list[Uncollected], held: Held, trust: Trust, now: datetime
) -> VerifiedRecord:
    recomputed = recompute(record)
    verdict = worst(record.verdict, recomputed.assessment.verdict)
    clearance = clearance_of(
        verified.id, verdict, record.roles, verified.issuer.certificate, verified.sign_offs, trust, now
    )
    lapsed = [sign_off for sign_off in verified.sign_offs if has_lapsed(sign_off, trust, now, held)]
    unmet = shortfalls(record.bundle, trust.standards)
    return VerifiedRecord(
        **vars(verified),
        assessment=recomputed.assessment,
        revised=recomputed.revised,
        verdict=verdict,
        clearance=under_the_trust_file(before_collecting(clearance, uncollected), unmet, lapsed),
        lapsed=lapsed,
        shortfalls=unmet,
        uncollected=uncollected,
    )
