"""The only way to a verified document. `_verify` lists the steps, and each raises `NotAuthentic`."""

from datetime import datetime
from pathlib import Path

from releaserecord.problems import Expired, IntactDocument, NotAuthentic, quoted
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.types import DOCUMENT_TYPES
from releaserecord.record.figures.assessment import worst
from releaserecord.signing import assertion, html, pdf_check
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
from releaserecord.signing.passkey import is_from_the_signing_page
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.sign_off import approval_files
from releaserecord.signing.signature import identity, sha256
from releaserecord.signing.trust import Proof, Trust
from releaserecord.verification.clearance import clearance_of
from releaserecord.verification.content import read_content, recompute, type_of
from releaserecord.verification.facts import AnyArchives, NoArchive, facts_of_record
from releaserecord.verification.signers import (
    ExistedBy,
    are_timestamped,
    collectors_of,
    may_be_too_late,
    on_issuers_word,
    signatures_of,
    signers_until,
    uncollected_in,
    vouch_for_all,
)
from releaserecord.verification.verified import Verified, VerifiedRecord

__all__ = [
    "Verified",
    "VerifiedRecord",
    "as_record",
    "read_alone",
    "read_files",
    "read_page",
    "verify_alone",
    "verify_files",
    "verify_path",
]

_NO_ARCHIVE = NoArchive()


def verify_path(path: Path, trust: Trust, now: datetime, archives: AnyArchives = _NO_ARCHIVE) -> Verified:
    """Verifies a document's folder, or its PDF or HTML alone.

    Raises `NotAuthentic`, or `Refusal` if the path cannot be read.
    """
    if path.is_dir():
        with locked(path, exclusive=False):
            files = read_folder(path)
        return verify_files(files, trust, now, archives)
    return verify_alone(path.name, read_file(path), trust, now, archives)


def verify_alone(name: str, data: bytes, trust: Trust, now: datetime, archives: AnyArchives = _NO_ARCHIVE) -> Verified:
    """Verifies a PDF or an HTML page with this file name. Raises `NotAuthentic`."""
    return _verify([_open_alone(Path(name), data)], {name: data}, trust, now, archives)


def verify_files(files: Files, trust: Trust, now: datetime, archives: AnyArchives = _NO_ARCHIVE) -> Verified:
    """Verifies the files of a whole folder. Raises `NotAuthentic`."""
    return _verify(_copies_in(files), files, trust, now, archives)


def read_files(files: Files) -> tuple[Sealed, Content]:
    """What an unaltered folder says, and who signed it, with NO check that they are trusted. Raises `NotAuthentic`."""
    copies = _copies_in(files)
    return copies[0], _content_of(copies)


def _copies_in(files: Files) -> list[Sealed]:
    """The HTML and the PDF of a folder whose files all agree."""
    names = _names_to_look_for(files)
    missing = set(names) - files.keys()
    if missing:
        raise NotAuthentic(f"the folder lacks {quoted(sorted(missing))}")
    copies: list[Sealed] = [html.read(files[names.html]), pdf_check.read(files[names.pdf])]
    _check_copies_agree(copies)
    _check_other_files(files, copies[0])
    _check_git_attributes(files)
    return copies


def read_page(data: bytes) -> tuple[Sealed, Content]:
    """What an HTML page says, and who signed it, with NO check that they are trusted. Raises `NotAuthentic`."""
    sealed = html.read(data)
    return sealed, _content_of([sealed])


def read_alone(name: str, data: bytes) -> Content:
    """What a PDF or an HTML page says, with NO check that its signers are trusted. Raises `NotAuthentic`."""
    return _content_of([_open_alone(Path(name), data)])


def as_record(verified: Verified) -> VerifiedRecord:
    """Raises `NotAuthentic` for any other kind of document."""
    if not isinstance(verified, VerifiedRecord):
        raise NotAuthentic(f"this is a {verified.kind}, not a record: it clears nothing")
    return verified


def _verify(copies: list[Sealed], files: Files, trust: Trust, now: datetime, archives: AnyArchives) -> Verified:
    """`copies` are the HTML, the PDF or both. Their own signatures hold, and they carry the same things."""
    sealed = copies[0]
    existed_by = archives.existed_by(sha256(sealed.content))
    signatures = signatures_of(copies, existed_by)
    expiries = vouch_for_all(signatures, trust, now)
    content = _content_of(copies)
    verified = Verified(
        id=sha256(sealed.content),
        content=content,
        files=files,
        page=sealed.page,
        issuer=sealed.statement.signature,
        sign_offs=sealed.sign_offs,
        collectors=collectors_of(sealed),
        timestamped=are_timestamped(signatures, trust, now),
        on_issuers_word=on_issuers_word(signatures, trust, now),
        proof=trust.proof_of(sealed.statement.signature, now, existed_by.get(sha256(sealed.statement.envelope))),
        proofs=_proofs_of_sign_offs(sealed, existed_by, trust, now),
        signers_until=signers_until(sealed, trust, now, existed_by),
    )
    if isinstance(content, Record):
        recomputed = recompute(content)
        verdict = worst(content.verdict, recomputed.assessment.verdict)
        too_late = [sign_off for sign_off in sealed.sign_offs if may_be_too_late(sign_off, trust, now, existed_by)]
        uncollected = uncollected_in(copies, content, trust, now)
        archived = archives.facts_about(verified.id, content)
        facts = facts_of_record(verified, content, verdict, uncollected, trust, archived)
        verified = VerifiedRecord(
            **vars(verified),
            assessment=recomputed.assessment,
            revised=recomputed.revised,
            verdict=verdict,
            facts=facts,
            clearance=clearance_of(facts, now),
            too_late=too_late,
            uncollected=uncollected,
        )
    if expiries:
        raise Expired(expiries[0], _intact(verified))
    return verified


def _content_of(copies: list[Sealed]) -> Content:
    sealed = copies[0]
    content = read_content(sealed)
    _check_statement_is_about(content, sealed)
    _check_sign_offs_are_about(content, sealed)
    _check_page(content, copies)
    _check_each_copy(content, copies)
    return content


def _intact(document: Verified) -> IntactDocument:
    """What is left to say of a sound document when a signer's time has run out: its verdict, and who signed."""
    content = document.content
    record = document if isinstance(document, VerifiedRecord) else None
    signers = [f"Issued by {content.issuer.name}, dated {content.issued_at}"]
    for sign_off in document.sign_offs:
        signers.append(f"{sign_off.heading} by {sign_off.name}, dated {sign_off.time}")
    return IntactDocument(
        kind=document.kind,
        id=document.id,
        system=content.subject.system,
        version=content.subject.version,
        verdict=record.verdict if record else None,
        decided_against=record.clearance.status if record and record.clearance.is_final else None,
        signers=signers,
        signatures={
            "issuer": content.issuer.to_json(),
            "issued_at": content.issued_at,
            "sign_offs": [sign_off.to_json() for sign_off in document.sign_offs],
        },
    )


def _open_alone(path: Path, data: bytes) -> Sealed:
    suffix = path.suffix.lower()
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        return pdf_check.read(data)
    if is_from_the_signing_page(data):
        raise NotAuthentic(
            f"{path.name} was saved by the signing page, and is no record: "
            "give a sign-off to `collect` as a COPY, and list a passkey in the trust file"
        )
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


def _proofs_of_sign_offs(sealed: Sealed, existed_by: ExistedBy, trust: Trust, now: datetime) -> dict[str, Proof | None]:
    proofs = {}
    for sign_off in sealed.sign_offs:
        digest = sha256(sign_off.data)
        proofs[digest] = trust.proof_of(sign_off.signature, now, existed_by.get(digest))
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
        if sign_off.is_in_a_shared_box and sign_off.decision != "reject" and sign_off.role in content.roles:
            raise NotAuthentic(f"a sign-off for `{sign_off.role}` was signed in a box for other roles")
    if len({sign_off.place for sign_off in sealed.sign_offs}) < len(sealed.sign_offs):
        raise NotAuthentic("a role has signed twice")


def _check_page(content: Content, copies: list[Sealed]) -> None:
    """Both documents, and each passkey, must mean the same HTML."""
    signed = {sign_off.page for sign_off in copies[0].sign_offs if sign_off.page}
    if content.format < assertion.FIRST_FORMAT:
        if signed:
            raise NotAuthentic(f"a record of format {content.format} takes no passkey's sign-off")
        return
    issued = {copy.page for copy in copies}
    if None in issued or len(issued) > 1:
        raise NotAuthentic("the PDF's certification does not hold the digest of the HTML that was issued with it")
    if not signed <= issued:
        raise NotAuthentic("a passkey signed a page that is not this record's HTML as it was issued")


def _check_each_copy(content: Content, copies: list[Sealed]) -> None:
    for copy in copies:
        if isinstance(copy, html.SealedHtml):
            html.check_additions(copy, content)
        if isinstance(copy, pdf_check.SealedPdf) and sorted(copy.fields) != sorted(all_fields(content)):
            raise NotAuthentic("the PDF does not have the signature fields that its record calls for")
        if content.format == 1 and collectors_of(copy):
            raise NotAuthentic("a document was signed by someone other than the signer that it names")
