"""Which roles a record needs on which days, and when an accepted risk ends, under the trust file of its reader."""

from dataclasses import replace
from datetime import date

from releaserecord.record.documents.sign_off_rules import RiskEnd, SignOffRules, risk_end, stricter
from releaserecord.signing.trust import RoleScope, Trust


def required_roles(rules: SignOffRules, system: str, trust: Trust, first_cleared: date | None) -> dict[str, RoleScope]:
    """Each role that must sign, with its days. A bundle can add a role, but leave none out, nor keep a retired one.

    `first_cleared` is the day on which the record was first archived as cleared.
    """
    required = {}
    for role in dict.fromkeys([*rules.sign_off, *rules.trust_roles, *trust.approvers]):
        scope = trust.scope_of(role)
        if role not in rules.sign_off and not scope.covers(system):
            continue
        if _names(rules, role):
            required[role] = replace(scope, since=None)  # its own page says that it waits for this role
        elif not (scope.since and first_cleared and first_cleared < scope.since):
            required[role] = scope
    return required


def why_no_say(role: str, signed_at: str, rules: SignOffRules, system: str, trust: Trust) -> str | None:
    """Why a role's approval, or its acceptance of a risk, counts for nothing. A rejection always counts."""
    scope = trust.scope_of(role)
    if not _names(rules, role) and not scope.covers(system):
        return f"the trust file has `{role}` only for other systems"
    if scope.until and signed_at[:10] > str(scope.until):
        return f"the trust file has `{role}` only until {scope.until}"
    return None


def end_of_risk(rules: SignOffRules, system: str, trust: Trust) -> RiskEnd:
    """The reader's `accept_risk` can bring the record's own day forward, and never put it off."""
    readers_rule = trust.rules_for(system).accept_risk or "forever"
    return stricter(rules.accept_risk, risk_end(readers_rule, rules.issued_on))


def _names(rules: SignOffRules, role: str) -> bool:
    return role in rules.sign_off or role in rules.trust_roles
