"""The pictures that are one line high."""

from releaserecord.record.figures import Rate
from releaserecord.report.blocks import Bar, Key
from releaserecord.report.charts.drawing import MAIN, Rectangle
from releaserecord.report.evaluation import Portion
from releaserecord.report.prose import bold, line

_GREY, _PALE = "#c3cad3", "#a9c1db"
_COLOURS = {"right": MAIN, "wrong": "#c8402f", "unlabelled": "#e6b94d", "escalated": _GREY}
_LENGTH, _HEIGHT, _GAP, _THINNEST = 1000, 20, 1.5, 2


def portions_bar(portions: list[Portion]) -> Bar:
    """How the requests divide. Even one request in a million is wide enough to see."""
    total = sum(portion.count for portion in portions)
    segments, before = [], 0
    for portion in portions:
        if not portion.count:
            continue
        start = min(_LENGTH * before / total, _LENGTH - _THINNEST)
        before += portion.count
        gap = _GAP if before < total else 0
        width = max(_LENGTH * portion.count / total - gap, _THINNEST)
        segments.append(Rectangle(round(start, 1), 0, round(width, 1), _HEIGHT, _COLOURS[portion.style]))
    legend = [Key(_COLOURS[each.style], line(bold(f"{each.count:,}"), f" {each.name}")) for each in portions]
    return Bar("How the requests divide", segments, legend)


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
