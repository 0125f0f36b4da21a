"""The metrics of one class against the rest."""

from dataclasses import dataclass

from releaserecord.record.counted.parts import NEGATIVE, POSITIVE, Part, Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.kinds import KindName
from releaserecord.record.metrics.definition import Guard
from releaserecord.record.metrics.rate import CountMetric, RateMetric

_CAUGHT = Parts({Part.CAUGHT})
_MISSED = Parts({Part.MISSED})
_FALSE_ALARMS = Parts({Part.FALSE_ALARM})


@dataclass(frozen=True, kw_only=True)
class ClassRate(RateMetric):
    kinds: tuple[KindName, ...] = ("classes",)
    per_class: bool = True


class _F1(ClassRate):
    """F1 is no share of requests, so it is counted and bounded as J = caught / (real cases + false alarms)."""

    def value(self, k: float, n: float = 1) -> float:
        return 2 * k / (n + k)

    def shown_counts(self, k: int, n: int) -> tuple[int, int]:
        return 2 * k, n + k

    def is_defined(self, tally: Tally, of_class: str | None = None) -> bool:
        return tally.total(POSITIVE, of_class) > 0


PRECISION = ClassRate(
    name="precision",
    title="Precision",
    meaning="alarms that are real",
    said="of alarms were real",
    neutral_words={
        "meaning": "answers that are right",
        "said": "of answers were right",
        "over": "answers",
        "when_empty": "no such answers",
    },
    better="higher",
    numerator=_CAUGHT,
    rest=_FALSE_ALARMS,
    over="alarms",
    when_empty="no alarms",
    for_every_class=True,
    headline=True,
)
RECALL = ClassRate(
    name="recall",
    title="Recall",
    meaning="real cases caught",
    said="of real cases were caught",
    neutral_words={
        "meaning": "cases recognised",
        "said": "of cases were recognised",
        "over": "cases",
        "when_empty": "no known case",
    },
    better="higher",
    numerator=_CAUGHT,
    rest=POSITIVE - _CAUGHT,
    over="real cases",
    when_empty="no real positives",
    guards=Guard.ERRORS,
    for_every_class=True,
    headline=True,
)
F1 = _F1(
    name="f1",
    title="F1",
    meaning="one score for real cases caught and alarms that are real",
    said="was the joint score for real cases caught and alarms that are real",
    neutral_words={
        "meaning": "one score for cases recognised and answers that are right",
        "said": "was the joint score for cases recognised and answers that are right",
        "over": "cases",
        "when_empty": "no known case",
    },
    better="higher",
    numerator=_CAUGHT,
    rest=(POSITIVE - _CAUGHT) | _FALSE_ALARMS,
    over="real cases",
    when_empty="no real positives",
    for_every_class=True,
)
MISS_RATE = ClassRate(
    name="miss_rate",
    title="Miss rate",
    meaning="real cases missed or not answered",
    said="of real cases were missed or not answered",
    neutral_words={
        "meaning": "cases not recognised",
        "said": "of cases were not recognised",
        "over": "cases",
        "when_empty": "no known case",
    },
    better="lower",
    numerator=POSITIVE - _CAUGHT,
    rest=_CAUGHT,
    over="real cases",
    when_empty="no real positives",
    guards=Guard.ERRORS,
)
SILENT_MISS_RATE = ClassRate(
    name="silent_miss_rate",
    title="Silent miss rate",
    meaning="real cases that it answers as something else",
    said="of real cases were answered as something else",
    neutral_words={
        "meaning": "cases taken for another class",
        "said": "of cases were taken for another class",
        "over": "cases",
        "when_empty": "no known case",
    },
    better="lower",
    numerator=_MISSED,
    rest=POSITIVE - _MISSED,
    over="real cases",
    when_empty="no real positives",
    guards=Guard.ERRORS_IF_REVIEWED,
    headline=True,
)
FALSE_DISCOVERY_RATE = ClassRate(
    name="false_discovery_rate",
    title="False discovery rate",
    meaning="alarms that are false",
    said="of alarms were false",
    neutral_words={
        "meaning": "answers that are wrong",
        "said": "of answers were wrong",
        "over": "answers",
        "when_empty": "no such answers",
    },
    better="lower",
    numerator=_FALSE_ALARMS,
    rest=_CAUGHT,
    over="alarms",
    when_empty="no alarms",
)
FALSE_POSITIVE_RATE = ClassRate(
    name="false_positive_rate",
    title="False positive rate",
    meaning="false alarms among the cases that should raise none",
    said="of the cases that should raise no alarm raised one",
    neutral_words={
        "meaning": "cases of other classes that are taken for it",
        "said": "of other cases were given this answer",
        "over": "cases that are not",
        "when_empty": "no known case of another class",
    },
    better="lower",
    numerator=_FALSE_ALARMS,
    rest=NEGATIVE - _FALSE_ALARMS,
    over="cases that should raise no alarm",
    when_empty="no real negatives",
)
FALSE_ALARMS = CountMetric(
    name="fp",
    title="False alarms",
    meaning="false alarms in this test",
    neutral_words={
        "title": "False positives",
        "meaning": "cases of other classes taken for it in this test",
        "rate": FALSE_POSITIVE_RATE.in_neutral_words(),
    },
    better="lower",
    kinds=("classes",),
    per_class=True,
    rate=FALSE_POSITIVE_RATE,
)
SILENT_MISSES = CountMetric(
    name="fn",
    title="Silent misses",
    meaning="real cases answered as another class",
    neutral_words={
        "title": "False negatives",
        "meaning": "cases taken for another class in this test",
        "rate": SILENT_MISS_RATE.in_neutral_words(),
    },
    better="lower",
    kinds=("classes",),
    per_class=True,
    rate=SILENT_MISS_RATE,
)
