"""Why a record is cleared, or is not."""

from datetime import date

from releaserecord.problems import quoted
from releaserecord.record.documents.sign_off import ENDED_BY_REVIEWS, Clearance, Decision, Obstacle
from releaserecord.report.words.reviews import NEVER_DEPLOYED, uncounted_text

PAST_TENSE: dict[Decision, str] = {"approve": "approved", "accept-risk": "accepted the risk", "reject": "rejected"}

STILL_LIVE = "still live: deploy another record, or retire this one"

_HIDES = "it lacks the archive's history, which shows that {}: build it again with the archive, and add it at once"

_OBSTACLES: dict[Obstacle | None, str] = {
    "same-signer": "one signer signed for two roles, or both issued and signed off",
    "roles-disagree": "the roles disagreed, by a rule that has gone: verify the record itself",
    "risk-forbidden": (
        "it did not pass, and `accept_risk` is `forbidden` for this system, in the trust file or when it was built: "
        "it takes a new record that passes"
    ),
    "archive-missing": (
        "there is no archive at the path that was named, so a rejection could not be looked for "
        "(`verify --no-archive` checks the file alone)"
    ),
    "only-a-copy": (
        "the trust file's archive is not on this machine, and a copy cannot show that nothing was rejected or "
        "withdrawn since it was made (`--as-of DATE` answers for an earlier day)"
    ),
    "not-archived": "it was not yet archived on that day, and only what the archive held by then counts",
    "head-missing": (
        "the archive lacks the entry that the trust file pins as its `head`, so a rejection may have been cut from it"
    ),
    "archive-lapsed": "the archive's newest entry has stopped proving time: `archive verify` says how to renew it",
    "disowned": (
        "it was issued with a stolen key, and its entry in the archive is disowned: if it is honest, "
        "`archive add` it with another key"
    ),
    "below-standards": "it does not meet the trust file's `standards`, and no sign-off can make up for that",
    "no-standards": "the trust file's `standards` leave this system out, and no sign-off can make up for that",
    "hides-retry": (
        "it lacks the archive's history, by which it is at best unproven: the same system did not pass the same test "
        "before, and more was changed than adding evidence"
    ),
    "hides-rejection": _HIDES.format("the same system was rejected"),
    "hides-withdrawal": _HIDES.format("the same system was withdrawn"),
    "hides-failed-review": _HIDES.format("the same system failed a review"),
    "hides-ended-acceptance": _HIDES.format("an accepted risk of the same system has ended"),
    "only-a-review": NEVER_DEPLOYED,
}


def clearance_text(clearance: Clearance) -> str:
    """A clause with no capital or full stop. Roles are in backticks."""
    match clearance.status:
        case "withdrawn" if clearance.entry:
            return f"it is withdrawn in entry {clearance.entry} of the archive"
        case "withdrawn":
            return "the trust file withdraws this record"
        case "rejected":
            return _rejection(clearance)
        case "expired" | "not-cleared" if clearance.obstacle == "risk-ended":
            return _ended_risk(clearance)
        case "expired":
            return f"the sign-off for {quoted(clearance.roles)} has expired, and renewing it takes a new record"
        case "awaiting":
            return _awaited(clearance)
        case "cleared" if clearance.is_review:
            return f"the review passed; {_approval(clearance.roles)}"
        case "risk-accepted" if clearance.is_review:
            return f"the review's verdict is {clearance.verdict}, and accepting that risk does nothing for its release"
        case "not-cleared" if clearance.obstacle in ENDED_BY_REVIEWS:
            return _needs_a_review(clearance)
        case "cleared":
            return f"passed; {_approval(clearance.roles)}"
        case "risk-accepted":
            until = f", until {clearance.until}" if clearance.until else ""
            return f"the verdict is {clearance.verdict}; the risk was accepted for {quoted(clearance.roles)}{until}"
        case "not-cleared":
            return _obstacle(clearance)


def clearance_line(clearance: Clearance) -> str:
    """A sentence that leads with whether the release is cleared."""
    if clearance.cleared:
        return f"Cleared: {clearance_text(clearance)}."
    return f"Not cleared: {clearance_text(clearance)}."


def ending_text(last_day: date, then: Clearance) -> str:
    """A clause that warns of the end of a clearance. `then` is how the record will stand on the day after."""
    return f"it is cleared only until {last_day}. After that day: {clearance_text(then)}"


def _ended_risk(clearance: Clearance) -> str:
    ended = "the accepted risk has expired" if clearance.roles else "it is too late to accept the risk"
    return f"{ended}: its last day was {clearance.until}. Build a new record, and have that one signed off"


def _rejection(clearance: Clearance) -> str:
    rejected = f"rejected for {quoted(clearance.roles)}"
    if clearance.entry:
        return f"{rejected}, in entry {clearance.entry} of the archive"
    if clearance.obstacle == "uncollected":
        return f"{rejected} in another program; this copy awaits `collect`"
    return rejected


def _needs_a_review(clearance: Clearance) -> str:
    way_on = "archive a cleared review on a new test, with gates no looser than the release's"
    if clearance.obstacle == "review-overdue":
        cause = f"its review is overdue after {clearance.review_due}"
    else:
        what = "was rejected" if clearance.obstacle == "review-rejected" else "failed"
        cause = f"a review of it {what}, in entry {clearance.entry} of the archive"
        way_on += ", or make a new release, with a new version and a new test"
    if clearance.uncounted:
        cause += f"; {uncounted_text(clearance.uncounted.entry, clearance.uncounted.flaw)}"
    return f"{cause}; to go on, {way_on}"


def _awaited(clearance: Clearance) -> str:
    if clearance.obstacle == "uncollected":
        return "this copy was signed in another program, and awaits `collect`"
    waiting = f"awaiting sign-off for {quoted(clearance.missing_roles)}"
    if clearance.verdict == "pass":
        return waiting
    if clearance.is_review and clearance.verdict == "fail":
        return "the review failed, which no sign-off can change"
    return f"the verdict is {clearance.verdict}; {waiting}"


def _obstacle(clearance: Clearance) -> str:
    if clearance.obstacle == "signer-ended":
        return (
            f"the sign-off for {quoted(clearance.roles)} is not proven to be from before its signer's `until`: "
            "that takes a trusted timestamp, or an archive that held it by then"
        )
    return _OBSTACLES.get(clearance.obstacle, f"the verdict is {clearance.verdict}")


def _approval(roles: list[str]) -> str:
    if roles:
        return f"approved for {quoted(roles)}"
    return "no sign-off was required"
