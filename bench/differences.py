"""How often the bounds on a difference pass a system that is beyond its limit, over a grid of settings.

A system passes if its bound meets the limit. So the most that a system beyond the limit can pass is the chance that the
bound is below the true difference.
"""

import itertools
import math
import sys
from functools import cache

import numpy as np
from scipy.stats import binom, multinomial

from releaserecord.stats.beta import Beta
from releaserecord.stats.difference import Pair, Place, Scale, melded_upper, paired_upper

IN, REST, OUT = Place
SCALES = {"a share": Scale(1), "F1": Scale(2)}
RUNS = 1000
random = np.random.default_rng(1)


def likely(n, rate):
    """The counts that are not negligible. The chance of all others is counted as a pass."""
    return range(int(binom.ppf(1e-5, n, rate)), int(binom.isf(1e-5, n, rate)) + 1)


def melded(sizes, rates, scale):
    (n1, n0), (p1, p0) = sizes, rates
    truth = scale.value(p1) - scale.value(p0)
    held = 0.0
    k1 = 0
    for k0 in likely(n0, p0):
        # The bound rises with k1 and falls with k0, so the first k1 that holds only moves up.
        k1 = max(k1, likely(n1, p1).start)
        while k1 <= n1 and melded_upper(Beta.above(k1, n1), Beta.below(k0, n0), scale=scale) < truth:
            k1 += 1
        held += binom.pmf(k0, n0, p0) * binom.sf(k1 - 1, n1, p1)
    return 1 - held


@cache
def bound_when_all_answer(n, broken, fixed):
    return paired_upper({Pair(IN, REST): broken, Pair(REST, IN): fixed, Pair(REST, REST): n - broken - fixed})


def paired_when_all_answer(n, breaks, fixes):
    """Only the requests that changed move this bound, so they can be enumerated."""
    held = 0.0
    for broken, fixed in itertools.product(likely(n, breaks), likely(n, fixes)):
        if broken + fixed <= n and bound_when_all_answer(n, broken, fixed) >= breaks - fixes:
            held += multinomial.pmf([broken, fixed, n - broken - fixed], n, [breaks, fixes, 1 - breaks - fixes])
    return 1 - held


def places(coverage, rate):
    return np.array([coverage * rate, coverage * (1 - rate), 1 - coverage])


def paired_with_nine_counts(n, coverages, rates, scale):
    """Four requests in five have one difficulty for both systems, and the rest are independent."""
    first, second = places(coverages[0], rates[0]), places(coverages[1], rates[1])
    ends1, ends0 = np.cumsum(first), np.cumsum(second)
    overlap = np.minimum.outer(ends1, ends0) - np.maximum.outer(ends1 - first, ends0 - second)
    chances = 0.8 * overlap.clip(0) + 0.2 * np.outer(first, second)
    truth = scale.value(rates[0]) - scale.value(rates[1])
    pairs = [Pair(*two) for two in itertools.product(Place, Place)]
    passed = 0
    drawn, repeats = np.unique(random.multinomial(n, chances.ravel(), RUNS), axis=0, return_counts=True)
    for counts, runs in zip(drawn, repeats, strict=True):
        table = counts.reshape(3, 3)
        is_defined = table[:2].any() and table[:, :2].any()
        if is_defined and paired_upper(dict(zip(pairs, counts, strict=True)), scale=scale) < truth:
            passed += runs
    return passed / RUNS


def report(name, rates, margin=0.0):
    print(f"{name:<42}{max(rates):6.2%} at worst in {len(rates)} settings; the claim is 5% ± {margin:.1%}", flush=True)
    return max(rates) <= 0.05 + margin


SIZES = [(20, 20), (60, 2000), (2000, 60), (300, 300), (2000, 2000), (5000, 500)]
RATES = [(base + worse, base) for base in (0.0025, 0.02, 0.2, 0.9) for worse in (0, 0.0025, 0.01, 0.05)]
CHANGED = [(fixes + worse, fixes) for fixes in (0, 0.0025, 0.02) for worse in (0.001, 0.0025, 0.01, 0.02)]
NINE = [
    (20, (0.9, 0.5), (0.4, 0.2)),
    (100, (0.3, 0.95), (0.3, 0.05)),
    (300, (0.8, 0.8), (0.03, 0.02)),
    (300, (0.5, 0.5), (0.9, 0.8)),
    (2000, (0.99, 0.03), (0.005, 0.0025)),
    (2000, (0.03, 0.99), (0.06, 0.0025)),
    (5000, (0.7, 0.9), (0.25, 0.2)),
]

held = []
for name, scale in SCALES.items():
    found = [melded(sizes, rates, scale) for sizes in SIZES for rates in RATES]
    held.append(report(f"melded, {name}, exact", found))
found = [paired_when_all_answer(n, *changed) for n in (20, 60, 301, 1000) for changed in CHANGED]
held.append(report("paired, all answered, exact", found))
for name, scale in SCALES.items():
    found = [paired_with_nine_counts(*setting, scale) for setting in NINE]
    # Three standard errors, as this is the worst of several.
    held.append(report(f"paired, {name}, {RUNS:,} runs each", found, 3 * math.sqrt(0.05 * 0.95 / RUNS)))
sys.exit(not all(held))
