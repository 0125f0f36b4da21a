"""One row of an interval plot: a rate or a mean, its interval and its limit, on an axis that all the rows share."""

from collections.abc import Iterable

from releaserecord.record.figures.interval import Interval
from releaserecord.report.charts.drawing import ALERT, GRID, MAIN, Rectangle, round_top
from releaserecord.report.words.lead import Figure

_PALE = "#a9c1db"


def shared_axis(figures: Iterable[Figure], limits: Iterable[float], possible: Interval) -> Interval:
    """From the least that is possible to a round value that holds every interval and every limit."""
    highest = max([*(figure.interval.high for figure in figures if figure.interval), *limits], default=possible.high)
    top = round_top(highest, 1) if highest > 0 else possible.high
    return Interval(possible.low, min(possible.high, top) if top > possible.low else possible.high)


def against_limit(figure: Figure, limit: float | None, axis: Interval) -> list[Rectangle]:
    """On a line from 0 to 100, which stands for the axis. An undefined figure has no picture."""
    if figure.interval is None or figure.range is None:
        return []

    def length(distance: float) -> float:
        return round(100 * distance / (axis.high - axis.low), 1)

    def place(value: float) -> float:
        return length(value - axis.low)

    outer, inner = figure.interval, figure.range
    shapes = [
        Rectangle(0, 4.7, 100, 0.6, GRID),
        Rectangle(place(outer.low), 3, length(outer.high - outer.low), 4, _PALE),
        Rectangle(place(inner.low) - 1, 2, length(inner.high - inner.low) + 2, 6, MAIN),
    ]
    if limit is not None:
        shapes.append(Rectangle(place(limit) - 0.5, 0, 1, 10, ALERT))
    return shapes
