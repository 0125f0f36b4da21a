"""A doubt: something about the evidence that makes some gates at best unproven, however good their figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason


class Portion(NamedTuple):
    """`k` of `n`."""

    k: int
    n: int


_NO_COUNTS = Portion(0, 0)


def _every_gate(gate: GateResult) -> bool:
    return True


def is_on_a_metric(gate: GateResult) -> bool:
    """Whether it is on neither a check nor a measure."""
    return gate.metric is not None


def is_against_baseline(gate: GateResult) -> bool:
    return gate.is_against_baseline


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
