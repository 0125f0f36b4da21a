"""How often `threshold` certifies a value that truly misses one of the bundle's gates. The scores are made up.

Each setting has limits that no value can quite meet, or that only a narrow window meets, where a mistake is likeliest.
The search and the judging are the product's own. Only the counting is done here, as reading a file would be slow.
"""

import math
import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from releaserecord.assess.certificate import Search, certify_gates
from releaserecord.record.counted.counts import Counts, Coverage, FourCounts, LabelCompletion
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.stats.binomial import ALPHA
from releaserecord.stats.curve import Scores

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 500
BASE = {
    "dataset": {"name": "a", "split": "held_out", "sampling": "random", "eligibility": "All.", "labels": "Simulated."},
    "counts": {"coverage": {"eligible": 0, "answered": 0}, "label_completion": {"labelled": 0, "unlabelled": 0}},
    "gates": [],
}
CLASSIFIER = Evaluation.model_validate(
    BASE
    | {"kind": "classes", "classes": ["yes", "no"], "positive_class": "yes", "abstention": "never"}
    | {"cutoff": {"at_least": 0, "chosen_on": "b"}}
)
ANSWERER = Evaluation.model_validate(BASE | {"kind": "answers", "abstention": {"signal": "score"}})
random = np.random.default_rng(1)


def counts(eligible, answered, **keys):
    labels = LabelCompletion(labelled=answered, unlabelled=0)
    return Counts(coverage=Coverage(eligible=eligible, answered=answered), label_completion=labels, **keys)


@dataclass(frozen=True)
class Cutoffs:
    """Two normal classes."""

    rows: int
    share: float
    apart: float
    evaluation = CLASSIFIER

    def draw(self):
        is_real = random.random(self.rows) < self.share
        return random.normal(size=self.rows) + self.apart * is_real, is_real

    def count(self, scores, is_real, cutoff):
        tn, fp, fn, tp = np.bincount(2 * is_real + (scores >= cutoff), minlength=4).tolist()
        confusion = FourCounts(tp=tp, fp=fp, tn=tn, fn=fn)
        return counts(self.rows, self.rows, support={"yes": tp + fn, "no": fp + tn}, confusion=confusion)

    def truth(self, cutoff):
        recall, false_alarms = ndtr(self.apart - cutoff), ndtr(-cutoff)
        precision = self.share * recall / (self.share * recall + (1 - self.share) * false_alarms)
        return {"recall": recall, "false_positive_rate": false_alarms, "precision": precision}


@dataclass(frozen=True)
class Thresholds:
    """A score s is wrong with chance `least` + `slope` × (1 − s)."""

    rows: int
    least: float
    slope: float
    evaluation = ANSWERER

    def draw(self):
        scores = random.random(self.rows)
        return scores, random.random(self.rows) < self.least + self.slope * (1 - scores)

    def count(self, scores, is_wrong, threshold):
        is_answered = scores >= (threshold or 0)
        return counts(self.rows, int(is_answered.sum()), wrong=int(is_wrong[is_answered].sum()))

    def truth(self, threshold):
        coverage = 1 - (threshold or 0)
        return {"coverage": coverage, "selective_risk": self.least + self.slope * coverage / 2}


SETTINGS = [
    ("recall alone", Cutoffs(200, 0.3, 2), {"recall": 0.9}),
    (
        "recall and false alarms, just out of reach",
        Cutoffs(2000, 0.3, 2.56),
        {"recall": 0.9, "false_positive_rate": 0.1},
    ),
    ("recall and false alarms, a narrow window", Cutoffs(2000, 0.3, 2.75), {"recall": 0.9, "false_positive_rate": 0.1}),
    ("recall and precision, just out of reach", Cutoffs(2000, 0.5, 2.56), {"recall": 0.9, "precision": 0.9}),
    ("recall and precision, 1% real cases", Cutoffs(20_000, 0.01, 3.5), {"recall": 0.7, "precision": 0.5}),
    (
        "error rate just over its limit everywhere",
        Thresholds(5000, 0.0501, 0),
        {"selective_risk": 0.05, "coverage": 0.01},
    ),
    ("error rate and coverage", Thresholds(20_000, 0.04, 0.04), {"selective_risk": 0.05, "coverage": 0.1}),
]


def gate_on(metric, limit):
    return Gate(metric=metric, **{Gate(metric=metric).definition.rule: limit})


def trial(traffic, limits):
    """Whether a value was certified, and whether it truly misses a limit."""
    evaluation = traffic.evaluation.but(gates=[gate_on(*limit) for limit in limits.items()])
    scores, marks = traffic.draw()
    is_cutoff = evaluation.cutoff is not None
    search = Search(
        "e",
        lambda value: evaluation.but(counts=traffic.count(scores, marks, value)),
        Scores(scores, marks.astype(np.int32), None),
        evaluation,
        is_cutoff,
    )
    chosen = certify_gates(search, is_reviewed=False, rare=[False, True] if is_cutoff else None).chosen
    if chosen is None:
        return False, False
    truth = traffic.truth(chosen.threshold)
    return True, not all(gate.definition.meets(truth[gate.metric], gate.limit) for gate in evaluation.gates)


held = True
print(f"{'gates':46}{'certified':>10}{'falsely':>9}   ({RUNS:,} runs each)")
for name, traffic, limits in SETTINGS:
    certified, falsely = np.mean([trial(traffic, limits) for _ in range(RUNS)], axis=0)
    held &= falsely <= ALPHA + 2 * math.sqrt(ALPHA * (1 - ALPHA) / RUNS)
    print(f"{name:46}{certified:10.1%}{falsely:9.1%}", flush=True)
sys.exit(not held)
