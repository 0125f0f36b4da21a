"""Seeded simulations of the error rates that the methods claim. Each runs the product's own assessment code."""

import math
import sys
from collections import Counter

import numpy as np

from releaserecord.assess.figures.findings import weak_slices
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judge_gates
from releaserecord.assess.threshold import Job, Sweep, certify
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.outcome import Outcome
from releaserecord.stats.curve import Scores

LIMIT, JUST_OVER = 0.05, 0.0501
BASE = {
    "kind": "answers",
    "dataset": {"name": "a", "split": "held_out", "sampling": "random", "eligibility": "All.", "labels": "Simulated."},
    "abstention": {"signal": "score", "threshold": 0, "chosen_on": "b"},
    "costs": {"unit": "minutes", "wrong_answer": 1, "escalation": 1},
    "gates": [{"metric": "selective_risk", "at_most": LIMIT}],
}
random = np.random.default_rng(1)


def counts(n, wrong, unlabelled=0):
    labels = {"labelled": int(n - unlabelled), "unlabelled": int(unlabelled)}
    return {"coverage": {"eligible": int(n), "answered": int(n)}, "label_completion": labels, "wrong": int(wrong)}


def results(**keys):
    return SystemResults.of_release(Evaluation.model_validate(BASE | keys))


def passes(block):
    return next(judge_gates("e", results(counts=block))).status == "pass"


def plain():
    return passes(counts(1000, random.binomial(1000, JUST_OVER)))


def labels_missing_on_errors():
    errors = random.binomial(1000, JUST_OVER)
    hidden = random.binomial(errors, 0.5)
    return passes(counts(1000, errors - hidden, hidden))


def certified_threshold():
    """A score s is wrong with chance 0.04 + 0.04(1 − s), so the true risk above t is 0.04 + 0.02(1 − t)."""
    scores = random.random(20_000)
    wrong = (random.random(20_000) < 0.04 + 0.04 * (1 - scores)).astype(np.int32)
    counted = [
        (Outcome("eligible", "answered", right=True), 20_000 - int(wrong.sum())),
        (Outcome("eligible", "answered", right=False), int(wrong.sum())),
    ]
    evaluation = results(counts=counts(20_000, wrong.sum())).evaluation
    sweep = Sweep(Job(evaluation, evaluation.costs), None, counted, Scores(scores, wrong, None), cutoff=False)
    chosen = certify(sweep, LIMIT).chosen
    certified[chosen is not None] += 1
    return chosen is not None and 0.04 + 0.02 * (1 - (chosen.threshold or 0)) > LIMIT


def innocent_slices():
    wrong = random.binomial(200, LIMIT, 180)
    slices = {"store": {f"s{index}": counts(200, k) for index, k in enumerate(wrong)}}
    return bool(weak_slices(results(counts=counts(200 * 180, wrong.sum()), slices=slices)).findings)


certified = Counter()
held = True
for trial, runs in (
    (plain, 10_000),
    (labels_missing_on_errors, 10_000),
    (certified_threshold, 2000),
    (innocent_slices, 1000),
):
    rate = sum(trial() for _ in range(runs)) / runs
    error = 2 * math.sqrt(0.05 * 0.95 / runs)
    held &= rate <= 0.05 + error
    print(
        f"{trial.__name__.replace('_', ' '):<28}{rate:6.1%} of {runs:,} runs; the claim is at most 5% ± {error:.1%}",
        flush=True,
    )
print(f"A threshold was certified in {certified[True] / certified.total():.0%} of its runs.\n")
sys.exit(not held)
