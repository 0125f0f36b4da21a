"""Sentences about a handoff's forecast."""

import math

from releaserecord.record.documents.handoff import Handoff
from releaserecord.record.figures.forecast import Forecast
from releaserecord.report.words.digits import amount, duration, plural, share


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


def staff_text(forecast: Forecast) -> str:
    """The staff at the hour that needs most, and how many hours are short."""
    peak = max(forecast.week, key=lambda hour: (hour.needed, hour.shortfall))
    words = f"The busiest hour needs {plural(peak.needed, 'reviewer')} and has {peak.planned:,g}."
    if not forecast.short_hours:
        return f"{words} No hour is short."
    missing = sum(hour.shortfall for hour in forecast.week)
    hours = plural(len(forecast.short_hours), "hour")
    return f"{words} The week is short in {hours}, by {plural(math.ceil(missing), 'staff-hour')} in all."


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
