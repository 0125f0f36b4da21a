"""Doubts: what makes a gate at best unproven, however good its figure. One function and one line add a doubt."""

from collections.abc import Callable

from releaserecord.assess.gates.case import Case
from releaserecord.record.assessment import Judgement
from releaserecord.record.reasons import Reason


def _other_requests(case: Case) -> Reason | None:
    """If the two systems were not given the same requests, the easier set could explain the result."""
    baseline = case.evaluation.baseline
    if case.against_baseline and baseline and baseline.paired and baseline.paired.unmatched:
        return Reason.OTHER_REQUESTS
    return None


DOUBTS: list[Callable[[Case], Reason | None]] = [
    _other_requests,
]
"""The first that applies gives the reason."""


def with_doubts(case: Case, judgement: Judgement) -> Judgement:
    """A failure stays a failure, and a reason that was already found stays the reason."""
    if judgement.status == "fail" or judgement.reason is not None:
        return judgement
    for doubt in DOUBTS:
        reason = doubt(case)
        if reason is not None:
            # More labels or more requests would not remove the doubt.
            return judgement.but(status="unproven", reason=reason, labels_missing=None, fresh_test=None)
    return judgement
