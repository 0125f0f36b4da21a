"""A doubt: something about the evidence that makes some gates at best unproven, however good their figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.parts import ESCALATED, Part
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics import RateMetric


class Portion(NamedTuple):
    """`k` of `n`."""

    k: int
    n: int


_NO_COUNTS = Portion(0, 0)


def _every_gate(gate: GateResult) -> bool:
    return True


def needs_labels(gate: GateResult) -> bool:
    """Whether the figure depends on which answers are wrong. Every count and cost does, and so may a check."""
    if gate.measure is not None:
        return False
    metric = gate.definition
    return not isinstance(metric, RateMetric) or metric.needs_labels


def is_on_a_metric(gate: GateResult) -> bool:
    """Whether it is on neither a check nor a measure."""
    return gate.metric is not None


def suffers_from_silence(evaluation: Evaluation, gate: GateResult) -> bool:
    """Whether a request with no answer can make the figure worse, as it does coverage, recall, cost and latency."""
    if gate.measure is not None:
        return evaluation.measures[gate.measure].over == "requests"
    metric = gate.definition
    if not isinstance(metric, RateMetric):
        return not metric.is_fact or evaluation.is_regression
    unfavourable = metric.rest if metric.better == "higher" else metric.numerator
    return bool(unfavourable & (ESCALATED | {Part.UNFILLED}))


def is_against_baseline(gate: GateResult) -> bool:
    return gate.rule == "worsens_at_most"


@dataclass(frozen=True)
class Doubt:
    """A record stores only the reason. The rest follows from the counted bundle, and is for the words."""

    reason: Reason
    concerns: Callable[[GateResult], bool] = _every_gate
    subject: str = ""
    """The key or the evaluation that is at fault."""
    found: Portion = _NO_COUNTS
    """The counts that raise the doubt."""
    beside: Portion = _NO_COUNTS
    """The counts that they were compared with."""
    more_data_may_settle: bool = False
