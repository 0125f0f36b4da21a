"""Which of an evaluation's gates a threshold or a cutoff can be certified against, and which way each one pulls."""

from enum import Enum, StrEnum, auto

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.gates import judged
from releaserecord.assess.gates.case import Case
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.terms import Terms
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.auc import AucMetric


class Pull(Enum):
    """What helps a gate's true figure, in any traffic: taking more requests in, or fewer."""

    MORE = auto()
    LESS = auto()
    EITHER = auto()
    """It may rise and fall."""
    NEITHER = auto()
    """It does not change."""


class Unusable(StrEnum):
    """Why a gate plays no part in a certificate."""

    BY_SLICE = "by-slice"
    AGAINST_BASELINE = "against-baseline"
    FACT = "fact"
    NEEDS_REVIEW = "needs-review"
    UNCHANGED = "unchanged"
    OPINION = "opinion"
    ENRICHED = "enriched"


_ON_ANSWERING = [
    *((Part.ESCALATED_POSITIVE, part) for part in (Part.CAUGHT, Part.MISSED)),
    *((Part.ESCALATED_NEGATIVE, part) for part in (Part.FALSE_ALARM, Part.OTHER_RIGHT, Part.OTHER_WRONG)),
]
_ON_AN_ALARM = [(Part.MISSED, Part.CAUGHT), (Part.OTHER_RIGHT, Part.FALSE_ALARM)]
"""The part that a request leaves when it is taken in, and the part that it joins."""


def pull_of(gate: Gate, terms: Terms, is_cutoff: bool) -> Pull:
    """For a gate that names one class at most."""
    metric = gate.definition
    if isinstance(metric, AucMetric) or (is_cutoff and gate.metric is None):
        return Pull.NEITHER
    if not isinstance(metric, RateMetric):
        return Pull.EITHER

    def side(part: Part) -> bool | None:
        """Whether it counts in the rate's favour. None if it is outside the rate."""
        return (part in metric.numerator) == (metric.better == "higher") if part in metric.known_parts else None

    moves = _ON_AN_ALARM if is_cutoff else _ON_ANSWERING
    if is_cutoff and gate.classes and gate.classes != [terms.positive_class]:
        moves = [(after, before) for before, after in moves]
    changes = {(side(before), side(after)) for before, after in moves if side(before) != side(after)}
    if not changes:
        return Pull.NEITHER
    if changes == {(False, True)}:
        return Pull.MORE
    return Pull.LESS if changes == {(True, False)} else Pull.EITHER


def why_unusable(gate: Gate, evaluation: Evaluation, is_cutoff: bool) -> Unusable | None:
    """For a gate that names one class at most. The evaluation's counts are not read."""
    metric = gate.definition
    measure = evaluation.measures.get(gate.measure or "")
    named = measure or evaluation.checks.get(gate.check or "")
    system = SystemResults.of_release(evaluation)
    case = Case(system, gate, None, next(iter(gate.classes), None), system.whole, sampled=False)
    is_unchanged = pull_of(gate, evaluation, is_cutoff) is Pull.NEITHER or bool(measure and measure.over == "requests")
    applies = {
        Unusable.UNCHANGED: is_unchanged,
        Unusable.BY_SLICE: bool(gate.columns),
        Unusable.AGAINST_BASELINE: gate.is_against_baseline,
        Unusable.FACT: metric.is_fact,
        Unusable.NEEDS_REVIEW: isinstance(metric, RateMetric) and metric.needs_review,
        Unusable.OPINION: bool(named and named.judge) and not judged.applies(case),  # otherwise only people pass it
        Unusable.ENRICHED: case.obstacle_to_projecting is not None,
    }
    return next((why for why, does in applies.items() if does), None)
