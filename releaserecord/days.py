"""Days, which are always in UTC: a last day, `--as-of` and a due date all end at 24:00 there."""

from datetime import UTC, date, datetime, time, timedelta

DAY = timedelta(days=1)


def day_of(moment: datetime) -> date:
    """The day in which it falls."""
    return moment.astimezone(UTC).date()


def end_of(day: date) -> datetime:
    """Its last moment."""
    return datetime.combine(day, time.max, UTC)


def midnights_after(moment: datetime, count: int) -> list[datetime]:
    """The first moments of so many days, from the next one on."""
    today = datetime.combine(day_of(moment), time.min, UTC)
    return [today + DAY * (ahead + 1) for ahead in range(count)]
