"""Sentences about the review queue."""

from releaserecord.record.counted.queue import DAYS, ReviewQueue, Shift
from releaserecord.record.counted.withheld import ShownFilter
from releaserecord.report.assessed import AssessedQueue
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.mapping import kept_text

HOURS_IN_WEEK = 168
_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WORST_HOURS = 3


def staffing_text(queue: AssessedQueue) -> str:
    """How many reviewers it needs, and how many it has."""
    if queue.result.reviewers_needed is None:
        return "More reviewers in the same hours would not be enough; the shifts must cover more of the week."
    needed = plural(queue.result.reviewers_needed, "reviewer")
    if queue.plan.capacity.shifts:
        needed += " at the busiest time"
    if queue.result.unresolved and (queue.model.backlog_hours or 0) > HOURS_IN_WEEK:
        needed += ", also to clear its backlog in a week,"
    return f"The queue needs {needed} and has {queue.model.reviewers:,}."


def measured_text(plan: ReviewQueue) -> str | None:
    """What the queue's own log shows, if it has a request old enough to tell."""
    log = plan.observed
    if log is None or not log.matured:
        return None
    in_time = digits.fraction(log.met, log.matured, plan.wait_target.share)
    return f"Measured in its log up to {log.as_of.date()}: {in_time} were started in time."


def filter_text(where: ShownFilter) -> str:
    """As `only those where team is a or b count`."""
    return f"only those where {kept_text(where)} count"


def left_out_of_log(requests: int, still_open: int, where: ShownFilter, late: int = 0) -> str:
    """What a filter hid of the queue's log."""
    misses = f"{still_open:,} still open"
    if late:
        misses += f" and {late:,} more that missed the target"
    return f"A filter left out {plural(requests, 'request')} of the queue's log, {misses}; {filter_text(where)}."


def staff_lines(plan: ReviewQueue) -> list[str]:
    """The planned staff, one line for each shift, and one for the time that is lost."""
    lines = [f"{plural(plan.capacity.reviewers or 0, 'reviewer')} at every hour of the week"]
    if plan.capacity.shifts:
        lines = [_shift_text(shift) for shift in plan.capacity.shifts]
        lines[-1] += f" ({plan.timezone})"
    if plan.capacity.shrinkage:
        lines.append(f"{digits.share(plan.capacity.shrinkage)} of the rota goes to breaks and absence")
    return lines


def _shift_text(shift: Shift) -> str:
    days = ", ".join(day.capitalize() for day in shift.days)
    if len(shift.days) == len(DAYS):
        days = "every day"
    return f"{plural(shift.reviewers, 'reviewer')} from {shift.start} to {shift.end}, {days}"


def worst_hours(queue: AssessedQueue) -> list[int]:
    """The few hours of the week that a page names."""
    return queue.model.worst_hours[:_WORST_HOURS]


def hour_name(hour: int) -> str:
    """An hour of the week, as `Tuesday 09:00`."""
    day, hour_of_day = divmod(hour, 24)
    return f"{_DAY_NAMES[day]} {hour_of_day:02}:00"
