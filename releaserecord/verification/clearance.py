"""Whether an authentic record clears its release. No I/O and no clock."""

from collections.abc import Sequence
from itertools import combinations

from cryptography import x509

from releaserecord.record.assessment import Status
from releaserecord.record.sign_off import Clearance
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.trust import Trust, same_signer


def clearance_of(
    record_id: str,
    verdict: Status,
    named_roles: Sequence[str],
    issuer: x509.Certificate,
    sign_offs: Sequence[SignOff],
    trust: Trust,
) -> Clearance:
    """The first of these that applies: withdrawn, rejected, one signer twice, awaiting, and what all roles decided.

    Every role that the record or the trust file names must sign, so a bundle cannot leave one out.
    """
    roles = list(dict.fromkeys([*named_roles, *trust.approvers]))
    signed = {sign_off.role for sign_off in sign_offs}
    missing = [role for role in roles if role not in signed]
    rejecting = [sign_off.role for sign_off in sign_offs if sign_off.decision == "reject"]

    if record_id in trust.withdrawn:
        return Clearance(status="withdrawn", verdict=verdict)
    if rejecting:
        return Clearance(status="rejected", verdict=verdict, roles=rejecting)
    if _has_one_signer_twice(issuer, sign_offs):
        return Clearance(status="not-cleared", verdict=verdict, obstacle="same-signer", missing_roles=missing)
    if missing:
        return Clearance(status="awaiting", verdict=verdict, missing_roles=missing)
    return _once_all_have_signed(verdict, roles, sign_offs)


def _has_one_signer_twice(issuer: x509.Certificate, sign_offs: Sequence[SignOff]) -> bool:
    signers = [issuer, *(sign_off.signature.certificate for sign_off in sign_offs)]
    return any(same_signer(first, second) for first, second in combinations(signers, 2))


def _once_all_have_signed(verdict: Status, roles: list[str], sign_offs: Sequence[SignOff]) -> Clearance:
    if verdict == "pass" and all(sign_off.decision == "approve" for sign_off in sign_offs):
        return Clearance(status="cleared", verdict=verdict, roles=roles)
    if roles and all(_accepts_the_risk(sign_off) for sign_off in sign_offs):
        return Clearance(status="risk-accepted", verdict=verdict, roles=roles)
    if verdict == "pass":
        return Clearance(status="not-cleared", verdict=verdict, obstacle="roles-disagree")
    return Clearance(status="not-cleared", verdict=verdict, obstacle="verdict")


def _accepts_the_risk(sign_off: SignOff) -> bool:
    """It counts only with a reason."""
    return sign_off.decision == "accept-risk" and sign_off.comment.strip() != ""
