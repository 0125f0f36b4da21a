"""How often a mean of skewed values is above its upper bound: ours, and the normal (t) bound that most tools give.

That is the most that a system beyond an `at_most` limit can pass. The values are made up, and lie from 0 to 1. They go
through the bins that a record stores.
"""

import math
import sys

import numpy as np
from scipy import stats

from releaserecord.counting.rows.count.bins import Numbers
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.mean import mean_upper

BINS = 200
RUNS = {30: 400, 300: 100}
"""Size → runs. A bound on many distinct values takes longer."""
SHAPES = {
    "ratings, few bad": stats.rv_discrete(values=([0, 0.25, 0.5, 0.75, 1], [0.80, 0.13, 0.04, 0.02, 0.01])),
    "cheap, 2% dear": stats.rv_discrete(values=([0.01, 0.02, 1], [0.60, 0.38, 0.02])),
    "a long tail": stats.beta(0.2, 5),
}
random = np.random.default_rng(1)


def ours(values):
    stored = Numbers(np.sort(values), np.ones(len(values), dtype=np.int64)).summary(BINS, [])
    return mean_upper([(one.greatest, one.requests) for one in stored.bins], worst=1)


def normal(values):
    return values.mean() + stats.t.ppf(1 - ALPHA, len(values) - 1) * stats.sem(values)


def simulate(name, shape, size, runs):
    """Prints one row, and says whether our bound held."""
    samples = shape.ppf(random.random((runs, size)))
    truth = shape.mean()
    row = f"{name:18} {size:5} {runs:5}"
    missed = {}
    for method in (ours, normal):
        bounds = np.array([method(values) for values in samples])
        missed[method] = np.mean(bounds < truth)
        row += f" {missed[method]:14.1%} {np.mean(bounds - samples.mean(axis=1)):7.3f}"
    print(row)
    # Three standard errors, as there are several settings.
    return missed[ours] <= ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / runs)


print(f"{'values':18} {'size':>5} {'runs':>5} {'ours misses':>14} {'width':>7} {'t misses':>14} {'width':>7}")
held = [simulate(name, shape, size, runs) for name, shape in SHAPES.items() for size, runs in RUNS.items()]
sys.exit(not all(held))
