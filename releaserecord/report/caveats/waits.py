"""Caveats about the review queue."""

from collections.abc import Sequence

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import ModelledQueue, assessed_queue
from releaserecord.report.words import digits
from releaserecord.report.words.staffing import left_out_of_log


def waits_not_read(assessment: Assessment, sources: Sequence[Source]) -> str | None:
    """The waits come from a model or from typed figures, and from no log."""
    plan = assessment.bundle.review_queue
    if plan is None:
        return None
    if plan.observed is None:
        return "Waits for future requests are a forecast from the stated staffing." if plan.staff else None
    if not any(source.role == "queue log" for source in sources):
        return "The queue's observed waits were typed in, not read from a log."
    return None


def log_filtered(assessment: Assessment, sources: Sequence[Source]) -> str | None:
    plan = assessment.bundle.review_queue
    if plan is None or plan.observed is None or not plan.observed.left_out:
        return None
    log = plan.observed
    return left_out_of_log(log.left_out, log.left_out_open, log.layout.where, log.left_out_late)


def backlog_not_modelled(assessment: Assessment, sources: Sequence[Source]) -> str | None:
    """Clearing the backlog would take longer than the wait target."""
    queue = assessed_queue(assessment)
    if not isinstance(queue, ModelledQueue):
        return None
    seconds = 3600 * (queue.model.backlog_hours or 0)
    if seconds <= queue.plan.wait_target.within:
        return None
    clearing = f"Using only the time that new ones leave spare, clearing them could take {digits.duration(seconds)}."
    return f"Forecast waits leave out the requests already waiting. {clearing}"


def evaluations_left_out(assessment: Assessment, sources: Sequence[Source]) -> str | None:
    """A regression suite is not traffic, so no load is missing without it."""
    bundle = assessment.bundle
    traffic = [name for name, evaluation in bundle.evaluations.items() if not evaluation.is_regression]
    left_out = [f"“{name}”" for name in traffic if name not in bundle.feeding]
    if left_out:
        return f"The queue's load leaves out the work from {', '.join(left_out)}."
    return None
