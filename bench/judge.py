"""How often a bound on a judged system's risk is below the true risk, and how wide it is: ours, ppi_py's, the judge's.

All three get the same made-up tests, each with an audit drawn at random from all answers, which is what ppi_py expects.
A system beyond its limit can pass only when the bound is below the true risk.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from releaserecord.stats import binomial, judge
from releaserecord.stats.judge import Stratum

HERE = Path(__file__).parent
PEERS = HERE / ".work/peers/bin/python"
ANSWERS, RUNS = 3000, 1500


class Setting(NamedTuple):
    risk: float
    caught: float
    """The share of wrong answers that the judge flags."""
    false_alarms: float
    """The share of right answers that it flags."""
    audit: int


SETTINGS = [
    Setting(0.01, 0.8, 0.005, 100),
    Setting(0.03, 0.8, 0.01, 100),
    Setting(0.05, 0.9, 0.01, 200),
    Setting(0.10, 0.7, 0.02, 300),
    Setting(0.40, 0.9, 0.10, 500),
]


def simulate(setting, random):
    """Each run's checked and unchecked answers, as four counts: caught, false alarms, missed and cleared."""
    wrong, right = setting.risk, 1 - setting.risk
    caught, false_alarms = wrong * setting.caught, right * setting.false_alarms
    chances = [caught, false_alarms, wrong - caught, right - false_alarms]
    checked = random.multinomial(setting.audit, chances, RUNS).tolist()
    unchecked = random.multinomial(ANSWERS - setting.audit, chances, RUNS).tolist()
    return list(zip(checked, unchecked, strict=True))


def flagged_in(checked, unchecked):
    return sum(checked[:2]) + sum(unchecked[:2])


def ours(checked, unchecked):
    caught, false_alarms, missed, cleared = checked
    flagged = flagged_in(checked, unchecked)
    return judge.upper(
        Stratum(flagged, caught + false_alarms, caught), Stratum(ANSWERS - flagged, missed + cleared, missed)
    )


def judges_own(checked, unchecked):
    return binomial.upper(flagged_in(checked, unchecked), ANSWERS)


def report(setting, bounds):
    """Prints a row of the table, and returns our share of false passes."""
    cells = [f"{np.mean(found < setting.risk):.1%} | {100 * (found.mean() - setting.risk):.1f}" for found in bounds]
    print(
        f"| {setting.risk:.0%} | {setting.caught:.0%}, {setting.false_alarms:.1%} | {setting.audit} |",
        " | ".join(cells),
        "|",
    )
    return np.mean(bounds[0] < setting.risk)


def main():
    if not PEERS.exists():
        sys.exit("The peers have no environment yet. Run bench/speed.py first.")
    random = np.random.default_rng(1)
    tests = [simulate(setting, random) for setting in SETTINGS]
    peer = subprocess.run(
        [PEERS, HERE / "judge_peer.py"], input=json.dumps(tests), stdout=subprocess.PIPE, text=True, check=True
    )
    print("| True risk | Judge flags: wrong, right | Audit | Ours | Width | ppi_py | Width | Judge's own | Width |")
    worst = 0
    for setting, runs, theirs in zip(SETTINGS, tests, json.loads(peer.stdout), strict=True):
        bounds = np.array([[ours(*run) for run in runs], theirs, [judges_own(*run) for run in runs]])
        worst = max(worst, report(setting, bounds))
    if worst > binomial.ALPHA:
        sys.exit(f"Our bound was below the true risk in {worst:.1%} of runs.")


if __name__ == "__main__":
    main()
