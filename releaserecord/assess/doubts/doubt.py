"""A doubt: something about the evidence that makes some gates at best unproven, however good their figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.record.assessment import GateResult
from releaserecord.record.metrics import RateMetric
from releaserecord.record.parts import ESCALATED, Part
from releaserecord.record.reasons import Reason


class Portion(NamedTuple):
    """`k` of `n`."""

    k: int
    n: int


_NO_COUNTS = Portion(0, 0)


def _every_gate(gate: GateResult) -> bool:
    return True


def needs_labels(gate: GateResult) -> bool:
    """Whether the figure depends on which answers are wrong. Every count and cost does."""
    metric = gate.definition
    return not isinstance(metric, RateMetric) or metric.needs_labels


def suffers_from_silence(gate: GateResult) -> bool:
    """Whether a request with no answer makes the figure worse, as it does coverage, recall and cost."""
    metric = gate.definition
    if not isinstance(metric, RateMetric):
        return not metric.is_fact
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
