"""Whether an authentic record clears its release."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from cryptography import x509

from releaserecord.assess.results import Status
from releaserecord.problems import quoted
from releaserecord.seal.sign_off import SignOff
from releaserecord.seal.trust import Trust, same_signer

Standing = Literal["cleared", "risk-accepted", "awaiting", "not-cleared", "rejected", "withdrawn"]


@dataclass(frozen=True)
class Clearance:
    status: Standing
    reason: str
    missing_roles: Sequence[str] = ()

    @property
    def cleared(self) -> bool:
        return self.status in ("cleared", "risk-accepted")


def clearance_of(
    record_id: str,
    verdict: Status,
    named: Sequence[str],
    issuer: x509.Certificate,
    sign_offs: Sequence[SignOff],
    trust: Trust,
) -> Clearance:
    roles = list(dict.fromkeys([*named, *trust.approvers]))
    missing = [role for role in roles if role not in {sign_off.role for sign_off in sign_offs}]
    signers = [issuer, *(sign_off.statement.signature.chain[0] for sign_off in sign_offs)]
    if record_id in trust.withdrawn:
        return Clearance("withdrawn", "the trust file withdraws this record")
    if rejecting := [sign_off.role for sign_off in sign_offs if sign_off.decision == "reject"]:
        return Clearance("rejected", f"rejected for {quoted(rejecting)}")
    if any(same_signer(*pair) for pair in combinations(signers, 2)):
        return Clearance("not-cleared", "one signer signed for two roles, or both issued and signed off", missing)
    if missing:
        waiting = f"awaiting sign-off for {quoted(missing)}"
        return Clearance("awaiting", waiting if verdict == "pass" else f"the verdict is {verdict}; {waiting}", missing)
    if verdict == "pass" and all(sign_off.decision == "approve" for sign_off in sign_offs):
        return Clearance(
            "cleared", f"passed; approved for {quoted(roles)}" if roles else "passed; no sign-off was required"
        )
    if roles and all(sign_off.decision == "accept-risk" and sign_off.comment.strip() for sign_off in sign_offs):
        return Clearance("risk-accepted", f"the verdict is {verdict}; the risk was accepted for {quoted(roles)}")
    if verdict == "pass":
        return Clearance("not-cleared", "the roles disagree: all must approve, or all accept the risk")
    return Clearance("not-cleared", f"the verdict is {verdict}")
