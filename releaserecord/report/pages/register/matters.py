"""What someone must act on, now or within 30 days. The page, the table and `archive list` all take it from here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from releaserecord.record.documents.sign_off import ENDED_BY_REVIEWS, Clearance
from releaserecord.report.pages.register.register import Ending, Listed, Register, Vacancy
from releaserecord.report.pages.register.words import reason, status_word
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.reviews import uncounted_text

_ISSUER = "An issuer"
_TRUST_KEEPER = "The trust file's keeper"
_ARCHIVE_KEEPER = "The archive's keeper"
_OF_THE_ARCHIVE = ("archive-missing", "head-missing", "archive-lapsed")
_OF_THE_STANDARDS = ("below-standards", "no-standards")


@dataclass(frozen=True)
class Matter:
    """`what` is a few words. `why` and `action` are clauses, with no capital or full stop."""

    what: str
    why: str
    who: str
    action: str
    about: Listed | None = None
    """None: it is about the whole archive, or the trust file."""
    last_day: date | None = None
    """The last day on which to act. None: it has passed."""
    is_grave: bool = False
    """Whether something may be running that is not cleared."""

    def __str__(self) -> str:
        return f"{self.what}: {self.why}. {self.who}: {self.action}."


def matters_in(register: Register) -> list[Matter]:
    """Those that are open now, the gravest first, and then those that are due, the nearest first."""
    matters = [matter for listed in register.records for matter in matters_of(listed)] + general_matters(register)
    return sorted(matters, key=lambda matter: (matter.last_day or date.min, not matter.is_grave))


def matters_of(listed: Listed) -> Iterator[Matter]:
    """Those about one record. A release speaks for its reviews, unless they cannot be verified."""
    if listed.live and not listed.cleared:
        yield _not_cleared(listed, f"{status_word(listed)}, but live", is_grave=True)
    elif _is_open(listed):
        yield _not_cleared(listed, status_word(listed))
    if listed.in_use:
        yield from _of_its_reviews(listed)
        yield from (_ending(listed, ending) for ending in listed.endings)


def _is_open(listed: Listed) -> bool:
    """For a record that is not live. An attempt that failed, or that a later one overtook, asks nothing of anyone."""
    if listed.is_disowned:
        return False
    if listed.status == "unverified":
        return True
    if listed.cleared or listed.is_review or listed.state or listed.status in ("rejected", "withdrawn"):
        return False
    if listed.in_use:
        return True
    is_below_standards = listed.clearance is not None and listed.clearance.obstacle in _OF_THE_STANDARDS
    return not listed.superseded and (listed.status in ("awaiting", "expired") or is_below_standards)


def _not_cleared(listed: Listed, what: str, is_grave: bool = False) -> Matter:
    who, action = _way_on(listed, listed.clearance)
    return Matter(what, reason(listed), who, action, listed, is_grave=is_grave)


def _way_on(listed: Listed, clearance: Clearance | None) -> tuple[str, str]:
    """Who acts on this obstacle, and how."""
    if listed.time_unproven:
        return listed.owner, "build it again with keys that are trusted today, or withdraw it"
    if clearance is None:
        return _ARCHIVE_KEEPER, "check the trust file, and run `archive verify`"
    if clearance.obstacle in _OF_THE_ARCHIVE:
        return _ARCHIVE_KEEPER, "run `archive verify`, and do as it says"
    if clearance.status == "awaiting":
        return f"The approver for {', '.join(clearance.missing_roles)}", "decide, and have the signed copy archived"
    if clearance.obstacle == "review-overdue":
        return listed.owner, "have it reviewed on new cases, and archive the review"
    if clearance.obstacle in ENDED_BY_REVIEWS:
        return listed.owner, "replace it, or stop using it until a review on new cases is cleared"
    if listed.live:
        return listed.owner, "replace it with a cleared release, or take it out of service"
    return listed.owner, "make a new record before any release"


def _ending(listed: Listed, ending: Ending) -> Matter:
    then, why = ending.clearance, "after that day, it is not cleared"
    if then.obstacle == "review-overdue":
        what = "A review is due"
    elif then.obstacle == "risk-ended":
        what = "The accepted risk ends"
    elif then.status == "expired":
        what = f"The sign-off for {', '.join(then.roles)} ends"
    elif then.status == "awaiting":
        what = f"It will need a sign-off for {', '.join(then.missing_roles)}"
    else:
        what, why = "Its clearance ends", f"after that day, {clearance_text(then)}"
    return Matter(what, why, *_way_on(listed, then), listed, ending.last_day)


def _of_its_reviews(release: Listed) -> Iterator[Matter]:
    """Those that leave its clearance as it was. One that failed or was rejected has ended it."""
    if release.clearance is None or release.clearance.obstacle in ENDED_BY_REVIEWS:
        return
    if release.unproven_review:
        why = f"the review in entry {release.unproven_review} does not show that it is still good enough"
        yield Matter("Its review is unproven", why, release.owner, "have it reviewed on more cases", release)
    uncounted = release.uncounted_review
    if uncounted is None or uncounted.flaw in ("unproven", "withdrawn"):
        return
    review = next((review for review in release.reviews if review.first_number == uncounted.entry), None)
    way_on = (release.owner, "archive a review that counts")
    if review and review.status == "awaiting":
        way_on = _way_on(review, review.clearance)
    yield Matter("Its review does not count", uncounted_text(uncounted.entry, uncounted.flaw), *way_on, release)


def general_matters(register: Register) -> list[Matter]:
    """Those about no one record."""
    matters = [_vacancy(vacancy) for vacancy in register.vacancies]
    matters += [_new_role(role, since) for role, since in register.roles_to_start.items()]
    for named, alike in register.misspelt_systems.items():
        why = f"the trust file has a role or a rule for `{named}`, which does not bind `{alike}`"
        matters.append(Matter("A system's name may be misspelt", why, _TRUST_KEEPER, "check the spelling"))
    if end := register.end_of_proof:
        if end.has_come:
            why = f"{end.cause} ended on {end.day}, so `verify` clears nothing in it"
            action = "run `archive renew --head DIGEST`, with the newest head digest that was kept elsewhere"
            matters.append(Matter("The archive has stopped proving time", why, _ISSUER, action, is_grave=True))
        else:
            why = f"{end.cause} ends, and after that `verify` clears nothing in it"
            action = "run `archive renew` with a key that lasts longer"
            matters.append(Matter("The archive stops proving time", why, _ISSUER, action, last_day=end.day))
    return matters


def _new_role(role: str, since: date) -> Matter:
    why = f"from {since}, a release needs its sign-off, unless it was archived as cleared before then"
    last_day = since - timedelta(days=1)
    return Matter(f"The role {role} starts", why, f"The approver for {role}", "be ready to sign", last_day=last_day)


def _vacancy(vacancy: Vacancy) -> Matter:
    capacity = f"for {vacancy.role}" if vacancy.role else "as an issuer"
    action = "list another signer"
    if vacancy.last_day is None:
        why = "every listed signer has left, or has no valid certificate"
        return Matter(f"Nobody can sign {capacity}", why, _TRUST_KEEPER, action)
    why = "after that day, every listed signer has left, or has no valid certificate"
    return Matter(f"Nobody will be left to sign {capacity}", why, _TRUST_KEEPER, action, last_day=vacancy.last_day)
