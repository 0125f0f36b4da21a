"""One row of an interval plot: a rate, its interval and its limit, on an axis that all the rows share."""

from collections.abc import Iterable

from releaserecord.record.figures.evaluation import Rate
from releaserecord.report.charts.drawing import ALERT, GRID, MAIN, Rectangle, round_top

_PALE = "#a9c1db"


def axis_end(rates: Iterable[Rate], limits: Iterable[float]) -> float:
    """A round share that holds every interval and every limit."""
    highest = [rate.interval.high for rate in rates if rate.interval]
    return min(1.0, round_top(max([*highest, *limits], default=1.0), 1))


def against_limit(rate: Rate, limit: float | None, end: float) -> list[Rectangle]:
    """On a line from 0 to 100, which stands for 0 to `end`. An undefined rate has no picture."""
    if rate.interval is None or rate.range is None:
        return []

    def place(share: float) -> float:
        return round(100 * share / end, 1)

    outer, inner = rate.interval, rate.range
    shapes = [
        Rectangle(0, 4.7, 100, 0.6, GRID),
        Rectangle(place(outer.low), 3, place(outer.high - outer.low), 4, _PALE),
        Rectangle(place(inner.low) - 1, 2, place(inner.high - inner.low) + 2, 6, MAIN),
    ]
    if limit is not None:
        shapes.append(Rectangle(place(limit) - 0.5, 0, 1, 10, ALERT))
    return shapes
