"""What the bound on a corrected rate allows for groups."""

import math
from dataclasses import dataclass
from typing import Self

from releaserecord.record.counted.groups import Checked, GroupSums
from releaserecord.record.metrics import Fraction
from releaserecord.stats.groups import Allowance, allowance, allowance_like, deviations, turned
from releaserecord.stats.judge import Allowances, Stratum


@dataclass(frozen=True)
class AuditGroups:
    flagged: Fraction
    """The share of all answers that the judge does not call right."""
    checked: dict[Checked, GroupSums]
    """Of the share that people found wrong."""

    def turned(self) -> Self:
        """Of the share that people found right."""
        checked = {name: GroupSums(*map(int, turned(sums))) for name, sums in self.checked.items()}
        return type(self)(self.flagged, checked)

    def allowances(self, flagged: Stratum, passed: Stratum) -> Allowances:
        """For an upper bound from the checks that were made."""
        counts = _counts(flagged, passed)
        if self.checked.keys() != counts.keys():
            by_size = Allowance(self.flagged.effect, self.flagged.effect)
            return self._together(dict.fromkeys(counts, by_size))
        return self._together({name: allowance(self.checked[name], n, k) for name, (k, n) in counts.items()})

    def expected(self, now: tuple[Stratum, Stratum], flagged: Stratum, passed: Stratum) -> Allowances:
        """The same after more checks, of which more share a group. Errors keep together as they have been seen to."""
        if self.flagged.sums is None:
            return self.allowances(*now)
        shares: dict[Checked, float] = {"flagged": _share_checked(flagged), "passed": _share_checked(passed)}
        shares["all"] = max(shares.values())
        clustering, largest = self._clustering(*now), self.flagged.sums[3]
        found = {}
        for name, (k, n) in _counts(flagged, passed).items():
            share, rate = shares[name], k / n if n else 0.0
            variance = rate * (1 - rate) * (1 + (clustering - 1) * share)
            most = min(largest, n, 1 + largest * share + 2 * math.sqrt(largest * share))
            found[name] = allowance_like(n, rate, variance, 1 + (self.flagged.effect - 1) * share, most)
        return self._together(found)

    def _clustering(self, flagged: Stratum, passed: Stratum) -> float:
        """The design effect that checking every answer would have, by the judge's labels or by people's."""
        assert self.flagged.sums is not None
        effects = [1.0, _effect(GroupSums(*map(int, self.flagged.sums)), self.flagged.k, self.flagged.n)]
        strata: dict[Checked, Stratum] = {"flagged": flagged, "passed": passed}
        for name, stratum in strata.items():
            if name in self.checked and stratum.checked:
                effect = _effect(self.checked[name], stratum.wrong, stratum.checked)
                effects.append(min(self.flagged.sums[3], 1 + (effect - 1) / _share_checked(stratum)))
        return max(effects)

    def _together(self, own: dict[Checked, Allowance]) -> Allowances:
        """One failing group moves all three shares at once, so none has less effect than all the checked answers."""
        shares = self.flagged.upward, self.flagged.downward, own["flagged"], own["passed"]
        return Allowances(*(share.at_least(own["all"].effect) for share in shares))


def _counts(flagged: Stratum, passed: Stratum) -> dict[Checked, tuple[float, float]]:
    return {
        "flagged": (flagged.wrong, flagged.checked),
        "passed": (passed.wrong, passed.checked),
        "all": (flagged.wrong + passed.wrong, flagged.checked + passed.checked),
    }


def _share_checked(stratum: Stratum) -> float:
    return stratum.checked / stratum.answers if stratum.answers else 0.0


def _effect(sums: GroupSums, k: float, n: float) -> float:
    """With no group added."""
    return deviations(sums, k / n) / (k * (1 - k / n)) if 0 < k < n else 1.0
