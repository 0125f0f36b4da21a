"""The rules of docs/archive.md, written a second time, with nothing of the product's. It is slow and plain.

A change to those rules changes this file too.
"""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import zip_longest

USUAL_RISK_DAYS = 90
STATUS_FOR = {
    "withdrawn": "withdrawn",
    "rejected": "rejected",
    "hides history": "not-cleared",
    "below the standard": "not-cleared",
    "review failed": "not-cleared",
    "review rejected": "not-cleared",
    "review overdue": "not-cleared",
    "risk forbidden": "not-cleared",
    "too late to accept": "not-cleared",
    "sign-off ended": "expired",
    "acceptance ended": "expired",
    "awaits a role": "awaiting",
}
"""Each ground on which a record is not cleared, and the status that it gives. Of several, any may be reported."""


@dataclass(frozen=True)
class Role:
    system: str | None = None
    since: date | None = None
    until: date | None = None

    def is_needed(self, system, day):
        return self.system in (None, system) and (self.until is None or day <= self.until)


@dataclass(frozen=True)
class Rules:
    """What a trust file requires. All but `roles` are by system, and a standard is the most per cent that are wrong."""

    roles: dict[str, Role]
    standards: dict[str, int]
    review_every: dict[str, int] = field(default_factory=dict)
    accept_risk: dict[str, int | str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Record:
    name: str
    system: str
    version: str
    is_review: bool
    verdict: str
    limit: int
    test: str
    issued: date
    built_under: Rules = field(repr=False)
    saw_the_archive: bool = True


@dataclass(frozen=True)
class SignOff:
    role: str
    decision: str
    until: date | None = None


@dataclass(frozen=True, eq=False)
class Entry:
    number: int
    day: date
    what: str
    """`record`, `deployed`, `retired`, `withdrawn` or `renewal`."""
    key: str
    """An issuer's, or a role's."""
    rules: Rules = field(repr=False)
    record: Record | None = None
    sign_offs: tuple[SignOff, ...] = ()
    uncleared: bool = False
    disowns_after: int | None = None
    """For the renewal that follows a theft: the number of the last entry before that."""

    @property
    def is_by_an_issuer(self):
        return self.key not in self.rules.roles

    @property
    def rejects(self):
        return any(signed.decision == "reject" for signed in self.sign_offs)


@dataclass(frozen=True)
class Ledger:
    """An archive and a trust file, at the end of one day."""

    day: date
    rules: Rules
    issuers: dict[str, date | None]
    """Each key's last day. The newest key is last."""
    entries: tuple[Entry, ...] = ()
    disowned: frozenset[int] = frozenset()

    def as_of(self, day):
        """Which entries are disowned is all that is known of later days."""
        then = replace(self, day=day, entries=tuple(entry for entry in self.entries if entry.day <= day))
        newest = [entry for entry in then.trusted if entry.is_by_an_issuer][-1]
        return replace(then, rules=newest.rules)

    def just_after(self, entry):
        return replace(self, day=entry.day, rules=entry.rules, entries=self.entries[: entry.number])

    @property
    def trusted(self):
        return [entry for entry in self.entries if entry.number not in self.disowned]

    @property
    def records(self):
        return list(dict.fromkeys(entry.record for entry in self.entries if entry.what == "record"))

    def copies(self, record):
        return [entry for entry in self.entries if entry.what == "record" and entry.record is record]

    def is_a_thiefs(self, record):
        return self.copies(record)[0].number in self.disowned

    def live(self, system):
        events = [entry for entry in self.trusted if entry.what in ("deployed", "retired")]
        newest = [entry for entry in events if entry.record.system == system][-1:]
        return next((entry.record for entry in newest if entry.what == "deployed"), None)

    def statuses(self, record):
        """Those that would be right."""
        if grounds := self.grounds(record):
            return {STATUS_FOR[ground] for ground in grounds}
        return {"cleared" if record.verdict == "pass" else "risk-accepted"}

    def is_cleared(self, record):
        return not self.is_a_thiefs(record) and not self.grounds(record)

    def grounds(self, record):
        sign_offs = self.copies(record)[-1].sign_offs
        accepted = record.verdict != "pass" and any(signed.decision == "accept-risk" for signed in sign_offs)
        is_too_late = record.verdict != "pass" and self.has_passed(self.acceptance_ends(record))
        is_forbidden = record.verdict != "pass" and "forbidden" in risk_rules(record, self.rules)
        setbacks = self.unanswered_reviews(record)
        holds = {
            "withdrawn": self.is_withdrawn(record),
            "rejected": self.is_rejected(record),
            "hides history": self.hides_history(record),
            "below the standard": record.limit > self.rules.standards[record.system],
            "review failed": any(review.verdict == "fail" for review in setbacks),
            "review rejected": any(review.verdict != "fail" for review in setbacks),
            "review overdue": self.has_passed(self.review_due(record)),
            "risk forbidden": is_forbidden,
            "too late to accept": is_too_late and not accepted,
            "sign-off ended": any(self.has_passed(signed.until) for signed in sign_offs),
            "acceptance ended": is_too_late and accepted,
            "awaits a role": self.missing_roles(record) and not (is_too_late or is_forbidden),
        }
        return {ground for ground in holds if holds[ground]}

    def has_passed(self, last_day):
        return last_day is not None and last_day < self.day

    def is_withdrawn(self, record):
        return any(entry.what == "withdrawn" and entry.record is record for entry in self.entries)

    def is_rejected(self, record):
        return any(copy.rejects for copy in self.copies(record))

    def missing_roles(self, record):
        signed = {signed.role for signed in self.copies(record)[-1].sign_offs}
        needed = [name for name, role in self.rules.roles.items() if role.is_needed(record.system, self.day)]
        return [name for name in needed if name not in signed and not self.is_spared(record, self.rules.roles[name])]

    def is_spared(self, record, role):
        earlier = [copy for copy in self.copies(record) if role.since and copy.day < role.since]
        return any(self.was_cleared_in(copy) for copy in earlier)

    def was_cleared_in(self, copy):
        """As it was judged on that day, when nothing since was known to be disowned."""
        then = self.just_after(copy)
        renewals = [entry.number for entry in then.entries if entry.disowns_after]
        known = frozenset(number for number in self.disowned if number < max(renewals, default=0))
        return copy.number not in self.disowned and not replace(then, disowned=known).grounds(copy.record)

    def acceptance_ends(self, record):
        spans = [rule for rule in risk_rules(record, self.rules) if isinstance(rule, int)]
        return record.issued + timedelta(min(spans)) if spans else None

    def reviews_of(self, release):
        if release.is_review:
            return []
        return [other for other in self.records if other.is_review and is_same_release(other, release)]

    def good_reviews(self, release):
        """Those that restore a release, and from which its next review is counted."""
        reviews, used, good = self.reviews_of(release), {release.test}, []
        last_setback = max((self.setback_in(review) or 0 for review in reviews), default=0)
        for review in reviews:
            cleared_in = [
                copy for copy in self.copies(review) if review.verdict == "pass" and self.was_cleared_in(copy)
            ]
            is_sound = review.test not in used and review.limit <= release.limit
            stands = not (self.is_rejected(review) or self.is_withdrawn(review))
            if is_sound and stands and any(map(self.has_todays_roles, cleared_in)):
                good.append(review)
            if cleared_in or self.copies(review)[0].number <= last_setback:
                used.add(review.test)
        return good

    def has_todays_roles(self, copy):
        """Those that today's trust file says were needed on its day."""
        signed = {signed.role for signed in copy.sign_offs}
        lacking = [role for name, role in self.rules.roles.items() if name not in signed]
        needed = [role for role in lacking if role.is_needed(copy.record.system, copy.day)]
        return all(role.since and copy.day < role.since for role in needed)

    def setback_in(self, review):
        """The number of the entry in which it failed or was rejected, if it did or was."""
        return next((copy.number for copy in self.copies(review) if review.verdict == "fail" or copy.rejects), None)

    def unanswered_reviews(self, release):
        restored_in = max((self.copies(review)[0].number for review in self.good_reviews(release)), default=0)
        return [review for review in self.reviews_of(release) if (self.setback_in(review) or 0) > restored_in]

    def review_due(self, release):
        every = self.rules.review_every.get(release.system)
        if every is None or release.is_review:
            return None
        return max(self.copies(each)[0].day for each in [release, *self.good_reviews(release)]) + timedelta(every)

    def hides_history(self, record):
        if record.saw_the_archive:
            return False
        before = replace(self, day=record.issued, entries=self.entries[: self.copies(record)[0].number - 1])
        return any(before.has_a_setback(other) for other in before.records if is_same_release(other, record))

    def has_a_setback(self, record):
        if self.is_withdrawn(record) or self.is_rejected(record):
            return True
        if record.is_review:
            return record.verdict == "fail"
        return record.verdict != "pass" and any(map(self.has_run_out, self.copies(record)))

    def has_run_out(self, copy):
        """Whether all accepted the risk in this entry, for a time that is over."""
        then = self.just_after(copy)
        last_days = [then.acceptance_ends(copy.record), *(signed.until for signed in copy.sign_offs)]
        return not then.missing_roles(copy.record) and any(map(self.has_passed, last_days))

    def last_day_soon(self, record):
        """The last day of its clearance if nobody acts, where that is within 30 days."""
        if not self.is_cleared(record):
            return None
        days = [self.day + timedelta(ahead) for ahead in range(31)]
        return next((day for day in days if replace(self, day=day + timedelta(1)).grounds(record)), None)

    def was_cleared_throughout(self, deployment):
        """From that entry until it was replaced or retired: after each entry, and from each midnight."""
        record = deployment.record
        for entry, following in zip_longest(self.entries[deployment.number - 1 :], self.entries[deployment.number :]):
            then = replace(self, entries=self.entries[: entry.number]).as_of(entry.day)
            if then.live(record.system) is not record:
                return True
            last_day = following.day if following else self.day
            days = [entry.day + timedelta(later) for later in range((last_day - entry.day).days + 1)]
            if any(replace(then, day=day).grounds(record) for day in days):
                return False
        return self.is_cleared(record)  # the reader's rules may be newer than any entry's

    def last_days(self):
        """The days from today on at whose end something may change, with no new entry."""
        days = [role.until for role in self.rules.roles.values()]
        for record in self.records:
            if self.is_cleared(record):
                days += [signed.until for signed in self.copies(record)[-1].sign_offs]
                days += [self.review_due(record), self.acceptance_ends(record) if record.verdict != "pass" else None]
        return sorted(day for day in days if day and day >= self.day)


def is_same_release(first, second):
    return (first.system, first.version) == (second.system, second.version)


def risk_rules(record, readers):
    """The rule that the record was built under, and the reader's."""
    return [record.built_under.accept_risk.get(record.system, USUAL_RISK_DAYS), readers.accept_risk.get(record.system)]
