"""How often the advice to have people check more answers passes a system that is within its limit, when followed once.

Each try makes up a test and a first audit, and counts if that leaves the gate unproven with a number of checks to make.
The advice knows only what the first audit found, by good luck or bad.
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
from groups import Traffic, fractions_of, random

from releaserecord.assess.figures.audit_groups import AuditGroups
from releaserecord.assess.figures.judge import Verdicts, labels_to_pass
from releaserecord.record.metrics import Fraction
from releaserecord.record.metrics.overall import RISK
from releaserecord.stats.allocation import growing_allocation
from releaserecord.stats.binomial import upper
from releaserecord.stats.judge import Stratum, allocate
from releaserecord.stats.sample_size import POWER

ANSWERS, RISK_OF_SYSTEM, TRIES = 10_000, 0.04, 300
LEAST_AT_WORST = 0.6
"""docs/methods.md gives the worst setting. Less than this in any setting is a fault."""
SCOPES = {"whole test": (1, 0.06), "a quarter": (0.25, 0.09)}
"""The gate's share of the test, and its limit."""
GROUPS = {
    "no groups": None,
    "loose groups": Traffic("uneven", RISK_OF_SYSTEM, 0.3),
    "groups that fail together": Traffic("uneven", RISK_OF_SYSTEM),
}


@dataclass
class Test:
    """One entry for each answer."""

    group: np.ndarray
    wrong: np.ndarray
    flagged: np.ndarray
    checked: np.ndarray

    @classmethod
    def made_up(cls, traffic):
        """The judge flags 1% of the right answers, and 70% of the wrong ones: a group's all or none."""
        if traffic:
            (sizes,), (bad,) = traffic.draw(1, ANSWERS // 4)
        else:
            sizes, bad = np.ones(ANSWERS, int), random.binomial(1, RISK_OF_SYSTEM, ANSWERS)
        group = np.repeat(np.arange(len(sizes)), sizes)
        wrong = np.arange(len(group)) - (sizes.cumsum() - sizes)[group] < bad[group]
        flagged = np.where(wrong, (random.random(len(sizes)) < 0.7)[group], random.random(len(group)) < 0.01)
        return cls(group, wrong, flagged, np.zeros(len(group), bool))

    def share(self, counted, among):
        sums = [np.bincount(self.group[rows], minlength=self.group[-1] + 1)[None] for rows in (counted & among, among)]
        (share,) = fractions_of(*sums)
        return share if self.group[-1] + 1 < len(self.group) else Fraction(share.k, share.n)

    def slice(self, part):
        """The answers in this share of the groups."""
        return self.group <= part * self.group[-1]

    def verdicts(self, part=1.0):
        here = self.slice(part)
        among = {"all": here, "flagged": here & self.flagged, "passed": here & ~self.flagged}
        found = {name: self.share(self.wrong, rows & self.checked) for name, rows in among.items()}
        strata = [Stratum(int(among[name].sum()), found[name].n, found[name].k) for name in ("flagged", "passed")]
        flags = self.share(self.flagged, here)
        sums = {name: share.sums for name, share in found.items() if share.sums}
        return Verdicts(*strata, effect=flags.effect, agreed=0, groups=AuditGroups(flags, sums))

    def check(self, more):
        """As `sample` draws: from the whole test, within each verdict."""
        whole = self.verdicts()
        if whole.checked:
            split = allocate(whole.flagged, whole.passed, more)
        else:
            split = growing_allocation(whole.flagged.answers, whole.passed.answers, more)
        for rows, size in zip((self.flagged, ~self.flagged), split, strict=True):
            self.checked[random.choice(np.flatnonzero(rows & ~self.checked), size, replace=False)] = True


def audit_followed(traffic, part, limit, first):
    """The checks advised, and whether they passed it. None if none were advised."""
    test = Test.made_up(traffic)
    test.check(first)
    verdicts = test.verdicts(part)
    if verdicts.range(RISK).low > limit or verdicts.bound(RISK) <= limit:
        return None
    more = verdicts.checks_to_pass(limit, test.verdicts())
    if more is None:
        return None
    test.check(more)
    return more, test.verdicts(part).bound(RISK) <= limit


def sample_followed(traffic, part, limit, first):
    """The same for a classifier, whose audit is a plain random sample that people label."""
    test = Test.made_up(traffic)
    here, place = test.slice(part), random.permutation(len(test.group))
    labelled = test.share(test.wrong, here & (place < first))
    if first and (labelled.k > limit * labelled.n or upper(*labelled.above) <= limit):
        return None
    more = labels_to_pass(labelled, test.share(test.flagged, here), Stratum(len(place), first), limit)
    if more is None:
        return None
    return more, upper(*test.share(test.wrong, here & (place < first + more)).above) <= limit


def passes_of(followed, groups, scope, first):
    """Prints one row, and gives whether each try that was advised then passed."""
    tries = (followed(GROUPS[groups], *SCOPES[scope], first) for _ in range(TRIES))
    advised, passed = np.array([one for one in tries if one]).T
    setting = f"{followed.__name__}, {groups}, {scope}, after {first} checks"
    print(f"{setting}: {passed.mean():.0%} of {len(passed)} pass; median advice {np.median(advised):,.0f}", flush=True)
    return passed


if __name__ == "__main__":
    settings = product((audit_followed, sample_followed), GROUPS, SCOPES, (0, 100, 400))
    passes = [passes_of(*setting) for setting in settings]
    in_all, worst = np.concatenate(passes).mean(), min(map(np.mean, passes))
    print(f"In all, {in_all:.0%} pass, and at worst {worst:.0%}.\n")
    sys.exit(int(in_all < POWER or worst < LEAST_AT_WORST))
