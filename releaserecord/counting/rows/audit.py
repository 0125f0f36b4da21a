"""Counts what people found, within each of the judge's verdicts."""

from releaserecord.counting.rows.requests import Totals
from releaserecord.record.audit import Audit, Checked
from releaserecord.record.outcome import Outcome


def audit_of(totals: Totals, has_sampled: bool) -> Audit | None:
    """None if no answer was checked. Where the file marks a draw, just the drawn answers count, checked or not."""
    drawn = [(outcome, n) for outcome, n in totals if n and _is_drawn(outcome, has_sampled)]
    if not drawn:
        return None
    return Audit(
        flagged=_checked([(outcome, n) for outcome, n in drawn if not outcome.right]),
        passed=_checked([(outcome, n) for outcome, n in drawn if outcome.right]),
    )


def _is_drawn(outcome: Outcome, has_sampled: bool) -> bool:
    if outcome.state != "answered":
        return False
    if has_sampled:
        return outcome.sampled
    return outcome.audit is not None


def _checked(drawn: Totals) -> Checked:
    return Checked(
        answers=sum(n for _, n in drawn),
        wrong=sum(n for outcome, n in drawn if not outcome.audit),
        no_verdict=sum(n for outcome, n in drawn if outcome.audit is None),
    )
