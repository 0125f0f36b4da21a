"""Why a record is cleared, or is not."""

from releaserecord.problems import quoted
from releaserecord.record.sign_off import Clearance, Obstacle

_OBSTACLES: dict[Obstacle | None, str] = {
    "same-signer": "one signer signed for two roles, or both issued and signed off",
    "roles-disagree": "the roles disagree: all must approve, or all accept the risk",
    "archive-missing": "there is no archive at the path that was named, so a rejection could not be looked for",
    "hides-retry": (
        "it lacks the archive's history, by which it is at best unproven: the same system did not pass the same test "
        "before, and more was changed than adding evidence"
    ),
    "hides-rejection": "it lacks the archive's history, which shows that the same system was rejected",
}


def clearance_text(clearance: Clearance) -> str:
    """A clause with no capital or full stop. Roles are in backticks."""
    verdict = f"the verdict is {clearance.verdict}"
    waiting = f"awaiting sign-off for {quoted(clearance.missing_roles)}"
    match clearance.status:
        case "withdrawn" if clearance.entry:
            return f"it is withdrawn in entry {clearance.entry} of the archive"
        case "rejected" if clearance.entry:
            return f"rejected for {quoted(clearance.roles)}, in entry {clearance.entry} of the archive"
        case "withdrawn":
            return "the trust file withdraws this record"
        case "rejected" if clearance.obstacle == "uncollected":
            return f"rejected for {quoted(clearance.roles)} in another program; this copy awaits `collect`"
        case "rejected":
            return f"rejected for {quoted(clearance.roles)}"
        case "expired":
            return f"the sign-off for {quoted(clearance.roles)} has expired, and renewing it takes a new record"
        case "awaiting" if clearance.obstacle == "uncollected":
            return "this copy was signed in another program, and awaits `collect`"
        case "awaiting" if clearance.verdict == "pass":
            return waiting
        case "awaiting":
            return f"{verdict}; {waiting}"
        case "cleared":
            return f"passed; {_approval(clearance.roles)}"
        case "risk-accepted":
            return f"{verdict}; the risk was accepted for {quoted(clearance.roles)}"
        case "not-cleared":
            return _OBSTACLES.get(clearance.obstacle, verdict)


def _approval(roles: list[str]) -> str:
    if roles:
        return f"approved for {quoted(roles)}"
    return "no sign-off was required"
