"""Turns a file that the signing page saved into a sign-off, or says why it cannot be one, and what to do."""

from dataclasses import replace

from releaserecord.problems import NotAuthentic, Problem, Refusal, quoted
from releaserecord.signing.assertion import FIRST_FORMAT, Assertion
from releaserecord.signing.dsse import Signer
from releaserecord.signing.passkey import Passkey, is_a_passkey_file
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.trust import Trust
from releaserecord.verification.documents import VerifiedRecord

_SIGN_AGAIN = (
    "have them open the signing page at its own address, sign this folder's record.html with a fingerprint or PIN, "
    "and send the file that it saves, unchanged"
)


def sign_off_in(saved: bytes, record: VerifiedRecord, trust: Trust, collector: Signer) -> SignOff:
    """Raises `Refusal` for the first thing that is wrong. Verification checks all of it again.

    A passkey cannot ask for a timestamp, so the collector does. Raises `MachineFailure` if that fails.
    """
    assertion = _read(saved)
    try:
        return _checked(assertion, record, trust, collector)
    except Refusal as refusal:
        if assertion.claim.decision != "reject":
            raise
        (problem,) = refusal.problems
        said = f"it says that it REJECTS the release ({quoted([assertion.claim.comment])}), and does not yet count"
        raise Refusal(replace(problem, message=f"{said}: {problem.message}")) from None


def _checked(assertion: Assertion, record: VerifiedRecord, trust: Trust, collector: Signer) -> SignOff:
    try:
        _check_origin(assertion.checked_origin(), trust)
        _check_is_about(record, assertion)
        assertion = assertion.but(passkey=_listed_passkey(assertion, trust))
        sign_off = SignOff.of_assertion(assertion)
    except NotAuthentic as error:
        raise _unusable(str(error)) from None
    if sign_off.decision != "reject" and trust.may_be_too_late(sign_off.signature, sign_off.role, collector.now):
        message = f"{trust.until_text(sign_off.signature.chain, sign_off.role)}, and it was not collected by then"
        raise _unusable(message, f"have someone whom the trust file names today sign for `{sign_off.role}`")
    if collector.authority and not assertion.timestamp:
        return SignOff.of_assertion(assertion.but(timestamp=collector.authority.stamp(assertion.signature)))
    return sign_off


def _unusable(message: str, fix: str = _SIGN_AGAIN) -> Refusal:
    return Refusal(Problem("unusable-copy", message, fix=fix))


def _read(saved: bytes) -> Assertion:
    if is_a_passkey_file(saved):
        fix = "list it under their role in the trust file, and give `collect` the `.signoff` file that signing saves"
        raise _unusable("it is a `.passkey` file, which says who someone is and holds no decision", fix)
    try:
        return Assertion.read(saved)
    except (ValueError, RecursionError):
        raise _unusable("it is a passkey's sign-off that was edited, damaged or cut short") from None


def _check_origin(origin: str, trust: Trust) -> None:
    if reason := trust.why_not_at(origin):
        fix = (
            "have them sign at an origin that the trust file lists. Add this one to `signing_page` only if it is "
            "yours, and the releasing team can publish nothing there"
        )
        raise _unusable(reason, fix)


def _check_is_about(record: VerifiedRecord, assertion: Assertion) -> None:
    if assertion.claim.record != record.id:
        message = f"it signs the digest of another record, {assertion.claim.record[:12]}, not {record.id[:12]}"
        raise _unusable(message, f"send them this folder's record.html, of version {record.content.subject.version}")
    if record.content.format < FIRST_FORMAT:
        fix = "build the record again, or have them sign it with `approve` or in a PDF program"
        raise _unusable(f"a record of format {record.content.format} takes no passkey's sign-off", fix)
    if assertion.claim.page != record.page:
        raise _unusable("it signs the digest of an altered page: what they read was not record.html as it was issued")


def _listed_passkey(assertion: Assertion, trust: Trust) -> Passkey:
    """An id is not signed, so it only tells a damaged signature from an unlisted passkey's."""
    listed = [(role, passkey) for role in trust.approvers for passkey in trust.passkeys_for(role)]
    theirs = {role: passkey for role, passkey in reversed(listed) if assertion.is_signed_with(passkey)}
    if assertion.role in theirs:
        return theirs[assertion.role]
    for role, passkey in theirs.items():
        message = f"the trust file lists the passkey of {passkey.name} for `{role}`, not for `{assertion.role}`"
        raise _unusable(message, "have them sign again, and choose their own role")
    if any(passkey.credential_id == assertion.credential_id for _, passkey in listed):
        raise _unusable("it has been altered: its signature does not match the listed passkey")
    fix = (
        f"if they hold that role, have their `.passkey` file listed under `approvers: {assertion.role}`, and collect "
        "again. A new role must sign every record, unless it has `since` or `systems`. If they have several "
        "passkeys, they can instead sign again with the listed one"
    )
    raise _unusable(f"it is signed for `{assertion.role}` with a passkey that the trust file does not list", fix)
