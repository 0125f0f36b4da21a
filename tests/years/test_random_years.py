"""Plays seeded random years. `verify`, `archive list`, the register and the handoff must each agree with the rulebook.

To play other years: YEARS="7 8 9" pytest tests/years/test_random_years.py
"""

import os
import random
from datetime import date, timedelta
from itertools import pairwise

import pytest
from firm import Firm
from rulebook import STATUS_FOR
from stories import MOVES, SYSTEMS, THIEFS_MOVES, story

STORIES = {2: 30, 6: 21, 852: 20}
"""Seed → how many moves are played."""
BY_HAND = dict.fromkeys(map(int, os.environ.get("YEARS", "").split()), 30)
DAY = timedelta(days=1)


class Auditor:
    """Asks every view after each step, and keeps the answers that must never change."""

    def __init__(self, firm, seed):
        self.firm, self.draw = firm, random.Random(seed)
        self.statuses = {}
        """What `archive list` said of each record, last time."""
        self.handoffs = {}
        """By release: the first that was made with the newest key, and that key."""
        self.earlier_days = {}
        """Day → what `archive list --as-of` first said of it."""

    def check_today(self, ledger):
        listed = self.check_list_and_register(ledger)
        changed = [record for record in listed if listed[record]["status"] != self.statuses.get(record)]
        self.statuses = {record: row["status"] for record, row in listed.items()}
        for record in dict.fromkeys([*changed, self.draw.choice(list(listed))]):
            self.check_verify(ledger, record, listed[record])
            if not record.is_review and not ledger.is_a_thiefs(record):
                self.check_handoffs(ledger, record, listed[record])

    def check_list_and_register(self, ledger, *options):
        listed = self.firm.listed(*options)
        rows, _ = self.firm.register(*options)
        assert set(listed) == set(rows) == set(ledger.records)
        for record, found in listed.items():
            about = (record, ledger.grounds(record), found["reason"])
            assert found["cleared"] == ledger.is_cleared(record), about
            assert found["live"] == (ledger.live(record.system) is record), about
            if not ledger.is_a_thiefs(record):
                assert (found["verdict"], standing(found) in ledger.statuses(record)) == (record.verdict, True), about
            row = rows[record]
            in_the_register = (row["status"], row["cleared"] == "yes", row["deployment"] == "live")
            assert in_the_register == (found["status"], found["cleared"], found["live"]), about
        return listed

    def check_verify(self, ledger, record, listed, *options):
        ran = self.firm.verify(self.firm.page_of(record), *options)
        if ledger.is_a_thiefs(record):
            assert ran.code == 5, (record, ran)
            return
        clearance = ran.json["clearance"]
        assert ran.code == (0 if listed["cleared"] else 4), (record, ran)
        assert clearance["status"] == standing(listed), record
        assert clearance["reason"] in listed["reason"] or listed["status"] == "superseded", (record, listed)
        assert (ran.json["deployment"]["state"] == "live") == listed["live"], record
        if not options:
            ends = ran.json["ends"]
            assert (ends and date.fromisoformat(ends["last_day"])) == ledger.last_day_soon(record), (record, ends)

    def check_handoffs(self, ledger, release, listed):
        exit_code = 0 if listed["cleared"] else 4
        earlier, key = self.handoffs.get(release, (None, None))
        if key == self.firm.issuer:  # no archive holds a handoff, so it expires with its key
            assert self.firm.verify(earlier).code == exit_code, (release, listed["reason"])
        page, status = self.firm.hand_off(release)
        assert (status, self.firm.verify(page).code) == (standing(listed), exit_code), release
        if key != self.firm.issuer:
            self.handoffs[release] = (page, self.firm.issuer)

    def check_earlier_day(self, ledger, day):
        then = ledger.as_of(day)
        listed = self.check_list_and_register(then, "--as-of", day)
        record = self.draw.choice(list(listed))
        self.check_verify(then, record, listed[record], "--as-of", day)
        self.earlier_days[day] = (listed, disowned_by(ledger, day))

    def check_deployments(self, ledger):
        _, rows = self.firm.register()
        deployments = [entry for entry in ledger.trusted if entry.what == "deployed"]
        assert set(rows) == {entry.number for entry in deployments}
        for entry in deployments:
            row = rows[entry.number]
            assert bool(row["deployed_uncleared"]) == entry.uncleared, row
            assert (row["cleared_throughout"] == "yes") == ledger.was_cleared_throughout(entry), row

    def check_nothing_has_changed(self, ledger):
        for day, (first_answer, disowned_then) in list(self.earlier_days.items()):
            if disowned_by(ledger, day) == disowned_then:
                assert self.firm.listed("--as-of", day) == first_answer, day
            else:
                self.check_earlier_day(ledger, day)


def standing(listed):
    """The list has a word of its own for an attempt that awaits a role, and that a later one has overtaken."""
    return "awaiting" if listed["status"] == "superseded" else listed["status"]


def disowned_by(ledger, day):
    return {entry.number for entry in ledger.entries if entry.day <= day} & ledger.disowned


@pytest.mark.parametrize(("seed", "length"), (BY_HAND or STORIES).items())
def test_all_views_agree_and_the_past_stays_as_it_was(seed, length, tmp_path, clock):
    firm = Firm(tmp_path, clock)
    auditor = Auditor(firm, seed)
    steps = story(seed, length)
    for number, step in enumerate(steps):
        ledger = step.ledger
        print(ledger.day, step.move, *ledger.entries[len(firm.heads) :], ledger.rules, sep="\n  ")
        firm.catch_up(ledger)
        auditor.check_today(ledger)
        if number and (number % 4 == 0 or step.move == "disown"):
            auditor.check_earlier_day(ledger, auditor.draw.choice([steps[number - 1].ledger.day, ledger.day - DAY]))
    auditor.check_nothing_has_changed(ledger)
    auditor.check_deployments(ledger)
    assert firm.run("archive", "verify", "--head", firm.heads[-1]).code == 0


def reached_in(steps):
    """Each move, each ground that alone stops a release, and each change of a release's grounds with what caused it."""
    reached = set()
    for before, step in pairwise(steps):
        ledger = step.ledger
        reached.add(step.move)
        if step.move == "disown" and any(ledger.live(name) is not before.ledger.live(name) for name in SYSTEMS):
            reached.add("a thief's event is undone")
        for release in ledger.records:
            if not release.is_review and not ledger.is_a_thiefs(release):
                reached |= reached_by(release, ledger, step.move)
    return reached


def reached_by(release, ledger, move):
    grounds = ledger.grounds(release)
    if len(grounds) > 1:
        return set()
    reviews = ledger.reviews_of(release)
    signed = {signed.role for signed in ledger.copies(release)[-1].sign_offs}
    lacking = [role for name, role in ledger.rules.roles.items() if name not in signed]
    is_cleared, needs_a_review = not grounds, any(ground.startswith("review") for ground in grounds)
    was_just_reviewed = ledger.entries[-1].record in reviews
    holds = {
        "cleared": is_cleared and release.verdict == "pass",
        "risk accepted": is_cleared and release.verdict != "pass",
        "restored by a review": is_cleared and any(map(ledger.setback_in, reviews)),
        "spared by `since`": is_cleared and any(ledger.is_spared(release, role) for role in lacking),
        "another system's role": is_cleared and any(role.system not in (None, release.system) for role in lacking),
        "a role that has ended": is_cleared and any(ledger.has_passed(role.until) for role in lacking),
        "a looser review restores nothing": needs_a_review and was_just_reviewed and move == "looser_review",
        "an old test restores nothing": needs_a_review and was_just_reviewed and move == "review_on_an_old_test",
        "a thief's failed review counts": needs_a_review
        and any(map(ledger.is_a_thiefs, ledger.unanswered_reviews(release))),
    }
    return grounds | {what for what in holds if holds[what]}


TO_REACH = {
    *(move.__name__ for move in MOVES | THIEFS_MOVES),
    *STATUS_FOR,
    "cleared",
    "risk accepted",
    "restored by a review",
    "spared by `since`",
    "another system's role",
    "a role that has ended",
    "a looser review restores nothing",
    "an old test restores nothing",
    "a thief's failed review counts",
    "a thief's event is undone",
}


def test_the_seeds_reach_every_kind_of_standing():
    """Choose other seeds if a change to the stories leaves one out."""
    assert set().union(*(reached_in(story(seed, length)) for seed, length in STORIES.items())) == TO_REACH
