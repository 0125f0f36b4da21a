"""One row of an interval plot: a rate or a mean, its interval and its limit, on an axis that all the rows share."""

from collections.abc import Iterable, Sequence

from releaserecord.record.figures.interval import Interval
from releaserecord.report.charts.drawing import ALERT, GRID, MAIN, Rectangle, round_top
from releaserecord.report.words.digits import Unit
from releaserecord.report.words.lead import Figure
from releaserecord.report.words.prose import Text, styled

_PALE, _GREY = "#a9c1db", "#c3cad3"
_TICKS = (0, 50, 100)
_EDGE = 102
"""Where a cell's picture ends."""
_MOST_STRETCH = 5
"""An axis is at most about this many times as long as its results and limits need."""


def shared_axis(figures: Sequence[Figure], limits: Iterable[float], possible: Interval) -> Interval:
    """From the least that is possible to a round value that holds every result, limit and interval.

    A very wide interval, as of a slice of two cases, may run past it: it would flatten all the others.
    """
    marks = [*(figure.range.high for figure in figures if figure.range), *limits]
    highest = max([*(figure.interval.high for figure in figures if figure.interval), *marks], default=possible.high)
    if reach := max(marks, default=possible.low) - possible.low:
        highest = min(highest, possible.low + _MOST_STRETCH * reach)
    top = round_top(highest, 1) if highest > 0 else possible.high
    return Interval(possible.low, min(possible.high, top) if top > possible.low else possible.high)


def scale(axis: Interval, unit: Unit) -> Text:
    """The values at the three ticks of `against_limit`, for the head of its column."""
    values = [axis.low + (axis.high - axis.low) * tick / 100 for tick in _TICKS]
    return styled("scale", *(styled("tick", unit.exact(round(value, 12))) for value in values))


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
        *(Rectangle(tick - 0.2, 1, 0.4, 8, _GREY) for tick in _TICKS),
        Rectangle(place(outer.low), 3, min(length(outer.high - outer.low), _EDGE - place(outer.low)), 4, _PALE),
        Rectangle(place(inner.low) - 1, 2, length(inner.high - inner.low) + 2, 6, MAIN),
    ]
    if limit is not None:
        shapes.append(Rectangle(place(limit) - 0.5, 0, 1, 10, ALERT))
    return shapes
