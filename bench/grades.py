"""How often the advice to have people score more answers passes a judged quality within its limit, when followed once.

Each try makes up a test with a judge's ratings and a first audit, and runs `check` on it. The bound itself needs no
simulation of its own: it is that of a mean or a percentile, on a random sample.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

import releaserecord
from releaserecord.stats.sample_size import POWER

ANSWERS, TRIES = 4_000, 40
LEAST_AT_WORST = 0.6
SHARES = [0.02, 0.03, 0.07, 0.38, 0.5]
"""Of 1 to 5 stars: a mean of 4.31, with 88% at 4 or more."""
GATES = {
    "mean": {"at_least": 4.15},
    "mean in a quarter": {"at_least": 4, "where": {"part": "first"}},
    "percentile": {"percentile": 18, "at_least": 4},
}
random = np.random.default_rng(0)


def bundle(rows, gate):
    dataset = {
        "name": "made up",
        "split": "held_out",
        "sampling": "random",
        "eligibility": "All.",
        "labels": "Made up.",
    }
    evaluation = {
        "kind": "scores",
        "quality": "stars",
        "dataset": dataset | {"labels": "Made up.", "judge": "a made-up model"},
        "rows": {"path": str(rows), "slices": ["part"]},
        "measures": {"stars": {"range": [1, 5], "better": "higher"}},
        "abstention": "never",
        "no_costs": "Not known.",
        "gates": [{"measure": "stars", **gate}, {"measure": "stars", "at_least": 1.1}],
    }
    release = {"system": "made-up", "version": "1", "purpose": "A simulation.", "owner": "Evaluation team"}
    return {"format": 1, "release": release, "evaluations": {"e": evaluation}}


def followed(path, gate, group_size, first):
    """The answers advised, and whether they passed it. None if none were advised."""
    group = np.arange(ANSWERS) // group_size
    own, shared = (random.choice(np.arange(1, 6), ANSWERS, p=SHARES) for _ in range(2))
    truth = np.where(random.random(ANSWERS) < 0.7, shared[group], own)
    judge = np.clip(truth + random.choice([-1, 0, 1], ANSWERS, p=[0.1, 0.7, 0.2]), 1, 5)
    part = np.where(np.arange(ANSWERS) < ANSWERS / 4, "first", "rest")
    place = random.permutation(ANSWERS)

    def judged(drawn):
        lines = (f"{n},{group[n]},{part[n]},{judge[n]},{truth[n] if place[n] < drawn else ''}" for n in range(ANSWERS))
        path.write_text("\n".join(["id,group,part,stars,audit", *lines]))
        return releaserecord.check(bundle(path, gate)).gates[0]

    more = judged(first).checks_needed
    return more and (more, judged(first + more).status == "pass")


def passes_of(path, gate, group_size, first):
    """Prints one row, and gives whether each try that was advised then passed."""
    tries = (followed(path, GATES[gate], group_size, first) for _ in range(TRIES))
    advised, passed = np.array([one for one in tries if one]).T
    setting = f"{gate}, groups of {group_size}, after {first} scores"
    print(f"{setting}: {passed.mean():.0%} of {len(passed)} pass; median advice {np.median(advised):,.0f}", flush=True)
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        passes = [passes_of(Path(folder, "rows.csv"), *setting) for setting in product(GATES, (1, 10), (0, 60))]
    in_all, worst = np.concatenate(passes).mean(), min(map(np.mean, passes))
    print(f"In all, {in_all:.0%} pass, and at worst {worst:.0%}.\n")
    sys.exit(int(in_all < POWER or worst < LEAST_AT_WORST))
