"""A handoff's advice on next week's shifts, and why it differs from the record's figure."""

from datetime import date, timedelta

from releaserecord.record.figures.forecast import Advice, AdvisedShift, Cause
from releaserecord.report.words import digits
from releaserecord.report.words.digits import amount, duration, plural
from releaserecord.stats.week import DAY, HOUR

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MOST_SHIFTS_NAMED = 3


def day_name(day: date) -> str:
    """As `Mon 4 Jan`, whatever the machine's language."""
    return f"{_DAYS[day.weekday()]} {day.day} {_MONTHS[day.month - 1]}"


def day_names(advice: Advice) -> list[str]:
    """Each day of the week that is advised on."""
    return [day_name(advice.monday + timedelta(days=day)) for day in range(7)]


def week_text(advice: Advice) -> str:
    """As `Monday 2027-01-04 to Sunday 2027-01-10, in UTC time`."""
    return f"Monday {advice.monday} to Sunday {advice.monday + timedelta(days=6)}, in {advice.timezone} time"


def hours_text(shift: AdvisedShift) -> str:
    """As `22:00–06:00`."""
    start = shift.start % DAY
    end = start + shift.length
    return f"{_clock(start)}–{_clock(end - DAY if end > DAY else end)}"


def _clock(seconds: int) -> str:
    return f"{seconds // HOUR:02}:{seconds % HOUR // 60:02}"


def advice_text(advice: Advice) -> str:
    """Whether the planned shifts will do, and if not, where to add reviewers."""
    short = sorted((shift for shift in advice.shifts if shift.added), key=lambda shift: -shift.added)
    if not short:
        return "The planned shifts are enough."
    days = day_names(advice)
    named = [
        f"{shift.added:,} on {days[shift.start // DAY]} {hours_text(shift)}" for shift in short[:_MOST_SHIFTS_NAMED]
    ]
    hours = plural(round(sum(shift.added * shift.length for shift in short) / HOUR), "staff-hour")
    lead = ", among them" if len(short) > len(named) else ":"
    return f"Add reviewers to {plural(len(short), 'shift')}, {hours} in all{lead} {', '.join(named)}."


def outcome_text(advice: Advice, target: float) -> str:
    """What the record's model gives for the planned shifts and for the advised ones."""
    if advice.share_as_planned is None or advice.share_as_advised is None:
        return "There are too many requests to replay, so each shift is staffed for its busiest hour, by Erlang C."
    words = f"As planned, {digits.modelled(advice.share_as_planned, target, digits.DOWN)} of reviews start in time"
    if any(shift.added for shift in advice.shifts):
        if advice.share_as_planned >= target:
            words += ", but the backlog is not cleared in the week"
        words += f"; as advised, {digits.modelled(advice.share_as_advised, target, digits.DOWN)}"
    return f"{words}."


def against_record_text(advice: Advice) -> str:
    """The reviewers needed in the record and next week, and each figure that makes them differ."""
    if advice.share_as_planned is None:
        return f"The record's work needed {_needs(advice.needed_in_record)}. Next week's is too much to model that way."
    if advice.needed == advice.needed_in_record:
        words = [f"Next week needs {_needs(advice.needed)}, as in the record."]
    else:
        words = [
            f"Next week needs {_needs(advice.needed)}, where the record needed {_number(advice.needed_in_record)}."
        ]
        words += [
            f"{_cause_text(cause, advice.traffic_in_record)}, which makes it {_number(cause.needed)}."
            for cause in advice.causes
        ]
    peak = advice.rota.peak
    if advice.needed is not None and peak != advice.needed and any(shift.added for shift in advice.shifts):
        words.append(f"That scales all shifts alike. Adding only where the work is, as advised, gives {peak:,}.")
    return " ".join(words)


def _needs(reviewers: int | None) -> str:
    return _number(None) if reviewers is None else f"{plural(reviewers, 'reviewer')} at the busiest time"


def _number(reviewers: int | None) -> str:
    return "shifts at more hours" if reviewers is None else f"{reviewers:,}"


def _cause_text(cause: Cause, traffic: float) -> str:
    now, then = cause.next_week, cause.in_record
    match cause.figure:
        case "arrivals":
            words = f"{amount(now)} requests an hour arrive, against at most {amount(then)}"
            return f"{words} ({digits.percent(then / traffic)} of {amount(traffic)} passed on)" if traffic else words
        case "handling_time":
            return f"A review takes {duration(now)}, against {duration(then)}"
        case "busiest_hour":
            return (
                "The log spreads the work differently over the week "
                f"(its busiest hour has {amount(now)} times the mean, against {amount(then)})"
            )
        case "backlog":
            return f"The backlog is {now:,.0f}, against {then:,.0f}"
