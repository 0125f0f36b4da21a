"""Every metric, defined once. Gates, the JSON, the documents and the docs read this table.

For one class against the rest, each eligible request is in one part:

    known positive:  tp, fn (answered as another class), pe (escalated)
    known negative:  fp, ok (right), confused (wrong, but as a third class), ne (escalated)
    no label:        a (answered as this class), b (answered as another), e (escalated)

`answers` and `ranking` have no classes, and use ok, confused, b and e; a ranking's unfilled places are `empty`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

COULD_BE = {"a": ("tp", "fp"), "b": ("fn", "ok", "confused"), "e": ("pe", "ne")}
POSITIVE, NEGATIVE = ("tp", "fn", "pe"), ("fp", "ok", "confused", "ne")
RIGHT, WRONG, UNLABELLED, ESCALATED = ("tp", "ok"), ("fp", "fn", "confused"), ("a", "b"), ("pe", "ne", "e")
Parts = tuple[str, ...]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    meaning: str
    good: Literal["high", "low"]
    top: Parts = ()
    rest: Parts = ()
    undefined: str = "no eligible requests"
    kinds: tuple[str, ...] = ("answers", "classes")
    unit: Literal["rate", "count", "cost"] = "rate"
    per_class: bool = False
    within_class: bool = False
    """Its denominator is one true class, so it holds in an enriched set."""
    rate: str | None = None
    """For a count: the rate that it is the numerator of."""

    @property
    def rule(self) -> Literal["at_least", "at_most"]:
        return "at_least" if self.good == "high" else "at_most"

    @property
    def is_fact(self) -> bool:
        """A fact about this test, judged with no interval."""
        return self.unit == "count" or self.name == "label_completion"

    @cached_property
    def ends(self) -> tuple[tuple[Parts, Parts], tuple[Parts, Parts]]:
        """(numerator, denominator) at the least and the most that the missing labels allow."""
        known = self.top + self.rest
        open_parts = [part for part in COULD_BE if part not in known]
        against = tuple(part for part in open_parts if set(COULD_BE[part]) & set(self.rest))
        towards = tuple(part for part in open_parts if set(COULD_BE[part]) & set(self.top))
        return (self.top, known + against), (self.top + towards, known + towards)


def _of_class(
    name: str, title: str, meaning: str, good: Literal["high", "low"], top: Parts, rest: Parts, undefined: str
) -> Metric:
    within = set(top + rest) in (set(POSITIVE), set(NEGATIVE))
    return Metric(name, title, meaning, good, top, rest, undefined, ("classes",), per_class=True, within_class=within)


_ALL = ("answers", "classes", "ranking")
_NO_ALARMS, _NO_POSITIVES, _NO_ANSWERS = "no alarms", "no real positives", "nothing answered"
# fmt: off
METRICS = {metric.name: metric for metric in (
    Metric("coverage", "Coverage", "requests answered", "high", RIGHT + WRONG + UNLABELLED, ESCALATED, kinds=_ALL),
    Metric("selective_risk", "Risk", "answers that are wrong", "low", WRONG, RIGHT, _NO_ANSWERS),
    Metric("accuracy", "Accuracy", "answers that are right", "high", RIGHT, WRONG, _NO_ANSWERS),
    Metric("label_completion", "Label completion", "answers that have a label", "high", RIGHT + WRONG, UNLABELLED,
           _NO_ANSWERS, _ALL),
    _of_class("precision", "Precision", "alarms that are real", "high", ("tp",), ("fp",), _NO_ALARMS),
    _of_class("recall", "Recall", "real cases caught", "high", ("tp",), ("fn", "pe"), _NO_POSITIVES),
    # The parts give J = tp / (P + fp), and F1 is 2J / (1 + J).
    _of_class("f1", "F1", "precision and recall in one", "high", ("tp",), ("fn", "pe", "fp"), _NO_POSITIVES),
    _of_class("miss_rate", "Miss rate", "real cases missed or escalated", "low", ("fn", "pe"), ("tp",), _NO_POSITIVES),
    _of_class("silent_miss_rate", "Silent miss rate", "real cases that nobody will see", "low", ("fn",), ("tp", "pe"),
              _NO_POSITIVES),
    _of_class("false_discovery_rate", "False discovery rate", "alarms that are false", "low", ("fp",), ("tp",),
              _NO_ALARMS),
    _of_class("false_positive_rate", "False positive rate", "other cases that raise an alarm", "low", ("fp",),
              ("ok", "confused", "ne"), "no real negatives"),
    # Reviewers' correct results are added to the numerator.
    Metric("end_to_end_success", "End-to-end success", "requests that end right, with review", "high", RIGHT,
           WRONG + ESCALATED),
    Metric("precision_at_k", "Precision at k", "top places that hold a relevant hit", "high", ("ok",),
           ("confused", "empty"), "no judged hits", ("ranking",)),
    Metric("wrong", "Wrong answers", "wrong answers in this test", "low", unit="count", rate="selective_risk"),
    Metric("fp", "False alarms", "false alarms in this test", "low", kinds=("classes",), unit="count", per_class=True,
           rate="false_positive_rate"),
    Metric("fn", "Silent misses", "real cases answered as another class", "low", kinds=("classes",), unit="count",
           per_class=True, rate="silent_miss_rate"),
    Metric("cost_per_request", "Cost per request", "the mean cost of mistakes and escalations", "low", kinds=_ALL,
           unit="cost"),
)}
# fmt: on
RATES = {name: metric for name, metric in METRICS.items() if metric.unit == "rate"}
CLASS_TABLE = ("precision", "recall", "f1")
"""The rates reported for every class; the positive class gets them all."""


def part_of(actual: str | None, predicted: str | None, chosen: str | None) -> str:
    """The part that a request falls in for the class `chosen`. No `predicted` is an escalation."""
    if actual is None:
        return "e" if predicted is None else "a" if predicted == chosen else "b"
    if actual == chosen:
        return "pe" if predicted is None else "tp" if predicted == chosen else "fn"
    return "ne" if predicted is None else "fp" if predicted == chosen else "ok" if predicted == actual else "confused"
