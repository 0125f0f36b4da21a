"""Draws made-up years of a firm with two systems, one move at a time. It runs nothing of the product's."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta

from rulebook import Entry, Ledger, Record, Role, Rules, SignOff

SYSTEMS = ("loan-bot", "router")
LATER_ROLES = ("legal", "privacy")
FIRST_DAY = date(2031, 1, 6)
STRICT, USUAL, LOOSE = 3, 4, 6


@dataclass(frozen=True)
class Step:
    move: str
    ledger: Ledger
    """As the move left it."""


def story(seed, length):
    teller = Teller(seed)
    return [teller.step() for _ in range(length)]


class Teller:
    """Each move changes `ledger`, or raises `Impossible`."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        rules = Rules({"product": Role()}, dict.fromkeys(SYSTEMS, LOOSE))
        self.ledger = Ledger(FIRST_DAY, rules, {"ci-1": None})
        self.last_safe = None
        """While the issuer's key is stolen: the last entry before the theft."""

    def step(self):
        self.ledger = replace(self.ledger, day=self.next_day())
        moves = THIEFS_MOVES if self.last_safe else MOVES
        while True:
            (move,) = self.draw.choices(list(moves), moves.values()) if self.ledger.entries else [Teller.release]
            try:
                move(self)
            except Impossible:
                continue
            return Step(move.__name__, self.ledger)

    def next_day(self):
        """Often the last day of something, or the day after that."""
        today = self.ledger.day
        edges = [last + timedelta(after) for last in self.ledger.last_days() for after in (0, 1)]
        ahead = [day for day in edges if day > today]
        if ahead and self.draw.random() < 0.4:
            return min(ahead)
        return today + timedelta(self.draw.choice([1, 3, 10, 25, 60]))

    def pick(self, options):
        if not (options := list(options)):
            raise Impossible
        return self.draw.choice(options)

    def records(self):
        return [record for record in self.ledger.records if not self.ledger.is_a_thiefs(record)]

    def releases(self):
        return [record for record in self.records() if not record.is_review]

    def append(self, what, record=None, key=None, **more):
        ledger = self.ledger
        key = key or list(ledger.issuers)[-1]
        entry = Entry(len(ledger.entries) + 1, ledger.day, what, key, ledger.rules, record, **more)
        self.ledger = replace(ledger, entries=(*ledger.entries, entry))

    def new_record(self, system, version, verdict, limit, is_review=False, test=None, saw_the_archive=True):
        ledger = self.ledger
        name = f"record-{len(ledger.records) + 1}"
        limit = min(limit, ledger.rules.standards[system])
        about = (name, system, version, is_review, verdict, limit, test or f"test of {name}")
        return Record(*about, ledger.day, ledger.rules, saw_the_archive)

    def roles_for(self, record):
        roles = self.ledger.rules.roles
        return [name for name, role in roles.items() if role.is_needed(record.system, self.ledger.day)]

    def may_say_yes_to(self, record):
        rules = [under.accept_risk.get(record.system) for under in (record.built_under, self.ledger.rules)]
        if record.verdict == "pass":
            return True
        return "forbidden" not in rules and not self.ledger.has_passed(self.ledger.acceptance_ends(record))

    def yes(self, record, role):
        decision = self.draw.choice(["approve"] * 3 + ["accept-risk"]) if record.verdict == "pass" else "accept-risk"
        ends = not record.is_review and self.draw.random() < 0.15
        return SignOff(role, decision, self.ledger.day + timedelta(self.draw.choice([0, 20, 200])) if ends else None)

    def add(self, record, signed="by all"):
        roles = self.roles_for(record) if self.may_say_yes_to(record) else []
        sign_offs = {
            "by all": [self.yes(record, role) for role in roles],
            "by all but one": [self.yes(record, role) for role in roles[1:]],
            "rejected": [SignOff("product", "reject")],
            "by nobody": [],
        }
        self.append("record", record, sign_offs=tuple(sign_offs[signed]))

    def release(self):
        verdict = self.draw.choice(["pass"] * 4 + ["unproven", "fail"])
        version = f"{len(self.ledger.records) + 1}.0"
        record = self.new_record(self.draw.choice(SYSTEMS), version, verdict, USUAL)
        self.add(record, self.draw.choice(["by all"] * 6 + ["by all but one", "rejected"]))

    def build_again(self):
        """A release that is no longer cleared, on a new test, and perhaps with no look at the archive."""
        old = self.pick(release for release in self.releases() if not self.ledger.is_cleared(release))
        self.add(self.new_record(old.system, old.version, "pass", old.limit, saw_the_archive=self.draw.random() < 0.5))

    def sign_late(self):
        ledger = self.ledger
        waiting = [record for record in self.records() if ledger.grounds(record) == {"awaits a role"}]
        record = self.pick(filter(self.may_say_yes_to, waiting))
        more = [self.yes(record, role) for role in ledger.missing_roles(record)]
        self.append("record", record, sign_offs=(*ledger.copies(record)[-1].sign_offs, *more))

    def reject_late(self):
        record = self.pick(record for record in self.records() if not self.ledger.is_rejected(record))
        sign_offs = (*self.ledger.copies(record)[-1].sign_offs, SignOff("product", "reject"))
        self.append("record", record, self.draw.choice([None, "product"]), sign_offs=sign_offs)

    def release_to_review(self):
        """One whose standing a review can change, and rather one that needs it."""
        grounds = {release: self.ledger.grounds(release) for release in self.releases()}
        open_ones = [release for release in grounds if all(ground.startswith("review") for ground in grounds[release])]
        return self.pick(open_ones + [release for release in open_ones if grounds[release]] * 4)

    def review(self, verdict="pass", signed="by all"):
        release = self.release_to_review()
        self.add(self.new_record(release.system, release.version, verdict, release.limit, is_review=True), signed)

    def failing_review(self):
        self.review("fail", self.draw.choice(["by nobody", "rejected", "by all"]))

    def unproven_review(self):
        self.review("unproven", "by nobody")

    def rejected_review(self):
        self.review(signed="rejected")

    def unsigned_review(self):
        self.review(signed="by all but one")

    def looser_review(self):
        release = self.release_to_review()
        if release.limit >= self.ledger.rules.standards[release.system]:
            raise Impossible
        self.add(self.new_record(release.system, release.version, "pass", LOOSE, is_review=True))

    def review_on_an_old_test(self):
        release = self.release_to_review()
        earlier = [release, *self.ledger.reviews_of(release)]
        test = self.pick(record.test for record in earlier if record.verdict == "pass")
        self.add(self.new_record(release.system, release.version, "pass", release.limit, is_review=True, test=test))

    def not_live(self):
        return [release for release in self.releases() if self.ledger.live(release.system) is not release]

    def deploy(self):
        self.append("deployed", self.pick(filter(self.ledger.is_cleared, self.not_live())))

    def deploy_uncleared(self):
        release = self.pick(release for release in self.not_live() if not self.ledger.is_cleared(release))
        self.append("deployed", release, uncleared=True)

    def retire(self):
        self.append("retired", self.pick(filter(None, map(self.ledger.live, SYSTEMS))))

    def withdraw(self):
        record = self.pick(record for record in self.records() if not self.ledger.is_withdrawn(record))
        self.append("withdrawn", record, self.draw.choice([None, "product"]))

    def renew(self):
        self.append("renewal")

    def change(self, part, key, value):
        """The archive hears of it at once, or only with the next entry."""
        rules = self.ledger.rules
        if getattr(rules, part).get(key) == value:
            raise Impossible
        self.ledger = replace(self.ledger, rules=replace(rules, **{part: getattr(rules, part) | {key: value}}))
        if self.draw.random() < 0.5:
            self.renew()

    def add_role(self):
        name = self.pick(name for name in LATER_ROLES if name not in self.ledger.rules.roles)
        since = self.draw.choice([None, self.ledger.day, self.ledger.day - timedelta(30)])
        self.change("roles", name, Role(self.draw.choice([None, *SYSTEMS]), since))

    def end_role(self):
        roles = self.ledger.rules.roles
        name = self.pick(name for name in LATER_ROLES if name in roles and roles[name].until is None)
        self.change("roles", name, replace(roles[name], until=self.ledger.day + timedelta(self.draw.choice([0, 15]))))

    def change_standard(self):
        self.change("standards", self.draw.choice(SYSTEMS), self.draw.choice([STRICT, STRICT, USUAL, LOOSE]))

    def change_review_every(self):
        self.change("review_every", self.draw.choice(SYSTEMS), self.draw.choice([90, 180]))

    def change_accept_risk(self):
        self.change("accept_risk", self.draw.choice(SYSTEMS), self.draw.choice([30, 200, "forbidden", "forever"]))

    def take_a_new_key(self, last_day):
        *_, old = issuers = self.ledger.issuers
        self.ledger = replace(self.ledger, issuers=issuers | {old: last_day, f"ci-{len(issuers) + 1}": None})

    def change_key(self):
        self.take_a_new_key(self.ledger.day)
        self.renew()

    def steal_key(self):
        """The thief's first entry."""
        last_safe = self.ledger.entries[-1]
        self.draw.choice([self.deploy, self.deploy_uncleared, self.retire, self.review])()
        self.last_safe = last_safe

    def disown(self):
        head, self.last_safe = self.last_safe, None
        stolen = {entry.number for entry in self.ledger.entries[head.number :] if entry.is_by_an_issuer}
        self.take_a_new_key(head.day)
        self.ledger = replace(self.ledger, disowned=self.ledger.disowned | stolen)
        self.append("renewal", disowns_after=head.number)


class Impossible(Exception):
    """The move cannot be made as things stand."""


MOVES = {
    Teller.release: 7,
    Teller.build_again: 2,
    Teller.sign_late: 4,
    Teller.reject_late: 1,
    Teller.review: 4,
    Teller.failing_review: 2,
    Teller.unproven_review: 1,
    Teller.rejected_review: 1,
    Teller.unsigned_review: 1,
    Teller.looser_review: 2,
    Teller.review_on_an_old_test: 2,
    Teller.deploy: 6,
    Teller.deploy_uncleared: 1,
    Teller.retire: 1,
    Teller.withdraw: 1.5,
    Teller.renew: 0.5,
    Teller.add_role: 2,
    Teller.end_role: 2,
    Teller.change_standard: 1.5,
    Teller.change_review_every: 2,
    Teller.change_accept_risk: 2,
    Teller.change_key: 1,
    Teller.steal_key: 1.5,
}
"""How likely each is."""
THIEFS_MOVES = {
    Teller.disown: 4,
    Teller.release: 1,
    Teller.review: 1,
    Teller.failing_review: 2,
    Teller.deploy: 1,
    Teller.retire: 1,
    Teller.withdraw: 2,
    Teller.renew: 1,
}
