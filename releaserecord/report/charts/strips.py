"""A rate and its interval, one line high."""

from releaserecord.record.figures.evaluation import Rate
from releaserecord.report.charts.drawing import MAIN, Rectangle

_GREY, _PALE = "#c3cad3", "#a9c1db"


def interval_picture(rate: Rate) -> list[Rectangle]:
    """A rate's range inside its interval, on a line from 0 to 100."""
    if rate.interval is None or rate.range is None:
        return []
    outer, inner = rate.interval, rate.range
    return [
        Rectangle(0, 4.7, 100, 0.6, _GREY),
        Rectangle(round(100 * outer.low, 1), 2.5, round(100 * (outer.high - outer.low), 1), 5, _PALE),
        Rectangle(round(100 * inner.low - 0.5, 1), 1, round(100 * (inner.high - inner.low) + 1, 1), 8, MAIN),
    ]
