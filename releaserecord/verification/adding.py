"""Gives a verified record's files with one more sign-off. No I/O."""

from releaserecord.problems import Problem, Refusal
from releaserecord.signing import html, pdf
from releaserecord.signing.dsse import Signer
from releaserecord.signing.folder import Files, file_names
from releaserecord.signing.sign_off import SignOff, approval_files
from releaserecord.verification.verified import VerifiedRecord


def files_with(record: VerifiedRecord, sign_off: SignOff, signer: Signer) -> Files:
    """The files that the sign-off adds or lengthens, in a folder, a lone PDF or a lone HTML page.

    `signer` is its approver, or an issuer who collects it. Whether either is trusted is not looked at, so verify the
    result before writing it. Raises `Refusal` if the record cannot take this sign-off.
    """
    _check_it_takes(record, sign_off, signer)
    if len(record.files) == 1:
        ((name, data),) = record.files.items()
        if data.startswith(b"%PDF"):
            return {name: pdf.add_sign_off(data, signer, sign_off)}
        return {name: html.add_sign_off(data, signer, sign_off)}
    names = file_names(record.kind)
    approvals = approval_files([*record.sign_offs, sign_off])
    return {name: data for name, data in approvals.items() if name not in record.files} | {
        names.html: html.add_sign_off(record.files[names.html], signer, sign_off),
        names.pdf: pdf.add_sign_off(record.files[names.pdf], signer, sign_off),
    }


def _check_it_takes(record: VerifiedRecord, sign_off: SignOff, signer: Signer) -> None:
    for earlier in record.sign_offs:
        if earlier.place == sign_off.place:
            message = f"{earlier.name} has signed for `{earlier.role}`: {earlier.meaning.lower()}"
            raise Refusal(Problem("already-signed", message))
    if record.uncollected:
        message = "this PDF was signed in another program, so nothing can be added to it"
        raise not_allowed(message, "use the record as it was sent out, and give this PDF to `collect` as a copy")
    if record.content.format == 1 and sign_off.is_collected_by(signer.key.certificate):
        raise not_allowed("a record of format 1 takes no collected sign-off", "use `approve` on its folder")
    if sign_off.decision == "accept-risk" and not sign_off.comment.strip():
        message = f"{sign_off.name} accepted the risk for `{sign_off.role}` with no reason"
        raise not_allowed(message, "have them sign a fresh copy, and give a reason")


def not_allowed(message: str, fix: str) -> Refusal:
    """For a sign-off or an event that a record cannot take."""
    return Refusal(Problem("decision-not-allowed", message, fix=fix))
