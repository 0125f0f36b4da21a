"""Sentences about the review queue: its wait target, its staff, its log, and a handoff's forecast."""

from releaserecord.record.base import spell_duration
from releaserecord.record.counted.queue import DAYS, LogSummary, ReviewQueue, Shift, StaffedQueue, WaitTarget
from releaserecord.record.counted.withheld import ShownFilter
from releaserecord.record.documents.handoff import Handoff
from releaserecord.record.figures.forecast import Forecast
from releaserecord.report.assessed import AssessedQueue, ModelledQueue
from releaserecord.report.words import digits
from releaserecord.report.words.digits import amount, duration, plural, share
from releaserecord.report.words.mapping import kept_text
from releaserecord.stats.week import HOURS_IN_WEEK


def within_text(target: WaitTarget) -> str:
    """As `within 15 min`."""
    within = f"within {spell_duration(target.within)}"
    if target.clock == "staffed":
        return f"{within} of staffed time"
    return within


def target_text(target: WaitTarget) -> str:
    """As `90% within 15 min`."""
    return f"{digits.share(target.share)} {within_text(target)}"


_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WORST_HOURS = 3


def staffing_text(queue: AssessedQueue) -> str:
    """How many reviewers it needs, and how many it has."""
    if not isinstance(queue, ModelledQueue):
        return "How much the reviewers can take has not been measured."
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


def started_in_time(log: LogSummary) -> str:
    return f"{log.met:,} of {log.matured:,} were started within the target"


def filter_text(where: ShownFilter) -> str:
    """As `only those where team is “a” or “b” count`."""
    return f"only those where {kept_text(where)} count"


def left_out_of_log(requests: int, still_open: int, where: ShownFilter, late: int = 0) -> str:
    """What a filter hid of the queue's log."""
    misses = f"{still_open:,} still open"
    if late:
        misses += f" and {late:,} more that missed the target"
    return f"A filter left out {plural(requests, 'request')} of the queue's log, {misses}; {filter_text(where)}."


def staff_lines(plan: StaffedQueue) -> list[str]:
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


def worst_hours(queue: ModelledQueue) -> list[int]:
    """The few hours of the week that a page names."""
    return queue.model.worst_hours[:_WORST_HOURS]


def hour_name(hour: int) -> str:
    """An hour of the week, as `Tuesday 09:00`."""
    day, hour_of_day = divmod(hour, 24)
    return f"{_DAY_NAMES[day]} {hour_of_day:02}:00"


def change_text(forecast: Forecast) -> str | None:
    """How the log's arrivals compare with the record's. None without a log."""
    if forecast.comparison == "no-log":
        return None
    if forecast.logged_arrivals is None:
        return "The log is too short to update the arrivals."
    logged, recorded = forecast.logged_arrivals, forecast.recorded_arrivals
    opening = "Arrivals are in line with the record's"
    if forecast.comparison != "similar":
        opening = f"Arrivals are {forecast.comparison} than the record's"
    words = f"{opening}: {amount(logged)} an hour in the log, against {amount(recorded)}."
    if forecast.logged_hours and forecast.logged_hours < 6 * 24:
        words += f" That is scaled to a week from only {duration(forecast.logged_hours * 3600)} of log."
    return words


def basis_text(forecast: Forecast) -> str:
    """Whose arrivals the plan is for, and why."""
    if forecast.arrivals_from == "log":
        return "The plan uses the log's arrivals, which are the larger."
    if forecast.logged_arrivals is None:
        return "The plan uses the most that the record's test allows for."
    return (
        "The plan uses the most that the record's test allows for, which is the larger: "
        "the log may show the old release's traffic."
    )


def work_text(forecast: Forecast) -> str:
    """The arrivals, handling time and backlog to plan for."""
    words = f"{amount(forecast.arrivals)} requests an hour over the week"
    busiest = max(hour.arrivals for hour in forecast.week)
    if amount(busiest) != amount(forecast.arrivals):
        words += f" and {amount(busiest)} in the busiest hour"
    words += f", at {duration(forecast.handling_time)} each (from the {forecast.handling_from})"
    if forecast.backlog:
        words += f", and a backlog of {forecast.backlog:,}"
    return f"{words}."


def shrinkage_text(forecast: Forecast) -> str:
    if forecast.shrinkage:
        return f"It allows {share(forecast.shrinkage)} of the rota for breaks and absence."
    return "It allows nothing for breaks and absence."


def stale_text(handoff: Handoff) -> str | None:
    """None unless the handoff has a log that is stale."""
    log = handoff.log
    if log is None or log.stale is None:
        return None
    what = "The log was exported" if log.stale.since == "export" else "The log's last activity was"
    return f"{what} {duration(log.stale.seconds)} before this handoff was made. Its open requests may have changed."
