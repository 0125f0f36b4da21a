"""Whether an authentic record clears its release. No I/O and no clock."""

from collections.abc import Sequence
from datetime import datetime
from itertools import combinations

from cryptography import x509

from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.figures.assessment import Status
from releaserecord.record.standards import Lack, Shortfall
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import name_of
from releaserecord.signing.trust import Trust, same_signer
from releaserecord.text import fold
from releaserecord.verification.verified import Uncollected


def clearance_of(
    record_id: str,
    verdict: Status,
    named_roles: Sequence[str],
    issuer: x509.Certificate,
    sign_offs: Sequence[SignOff],
    trust: Trust,
    now: datetime,
) -> Clearance:
    """The first of these that applies: withdrawn, rejected, expired, one signer twice, awaiting, what all decided.

    Every role that the record or the trust file names must sign, so a bundle cannot leave one out.
    """
    roles = list(dict.fromkeys([*named_roles, *trust.approvers]))
    missing = _yet_to_sign(roles, sign_offs)
    rejecting = _rejecting(sign_offs)
    ended = [sign_off.role for sign_off in sign_offs if sign_off.has_ended(now)]

    if record_id in trust.withdrawn:
        return Clearance(status="withdrawn", verdict=verdict)
    if rejecting:
        return Clearance(status="rejected", verdict=verdict, roles=rejecting)
    if ended:
        return Clearance(status="expired", verdict=verdict, roles=ended)
    if _has_one_signer_twice(issuer, sign_offs):
        return Clearance(status="not-cleared", verdict=verdict, obstacle="same-signer", missing_roles=missing)
    if missing:
        return Clearance(status="awaiting", verdict=verdict, missing_roles=missing)
    return _once_all_have_signed(verdict, roles, sign_offs)


def under_the_trust_file(clearance: Clearance, shortfalls: list[Shortfall], lapsed: Sequence[SignOff]) -> Clearance:
    """No decision makes up for a standard that is not met, or for a sign-off that does not count."""
    if clearance.status in ("withdrawn", "rejected"):
        return clearance
    not_cleared = Clearance(status="not-cleared", verdict=clearance.verdict, missing_roles=clearance.missing_roles)
    if any(shortfall.lack is Lack.UNLISTED_SYSTEM for shortfall in shortfalls):
        return not_cleared.but(obstacle="no-standards")
    if shortfalls:
        return not_cleared.but(obstacle="below-standards")
    if lapsed:
        return not_cleared.but(obstacle="signer-ended", roles=[sign_off.role for sign_off in lapsed])
    return clearance


def before_collecting(clearance: Clearance, uncollected: Sequence[Uncollected]) -> Clearance:
    """A copy that was signed in another program never clears, and a trusted rejection in it counts at once."""
    if not uncollected or clearance.status in ("withdrawn", "rejected"):
        return clearance
    rejecting = _rejecting([each.sign_off for each in uncollected if each.objection is None])
    if rejecting:
        return Clearance(status="rejected", verdict=clearance.verdict, roles=rejecting, obstacle="uncollected")
    if clearance.status == "expired":
        return clearance
    return clearance.but(status="awaiting", obstacle="uncollected", roles=[])


def _yet_to_sign(roles: list[str], sign_offs: Sequence[SignOff]) -> list[str]:
    signed = {sign_off.role for sign_off in sign_offs}
    return [role for role in roles if role not in signed]


def _rejecting(sign_offs: Sequence[SignOff]) -> list[str]:
    return [sign_off.role for sign_off in sign_offs if sign_off.decision == "reject"]


def _has_one_signer_twice(issuer: x509.Certificate, sign_offs: Sequence[SignOff]) -> bool:
    if any(first.names_the_person_of(second) for first, second in combinations(sign_offs, 2)):
        return True
    if any(sign_off.claim.decided_by and sign_off.person == fold(name_of(issuer)) for sign_off in sign_offs):
        return True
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
