"""The pictures that are one line high."""

from releaserecord.record.figures.evaluation import Rate
from releaserecord.report.charts.drawing import INK, MAIN, Rectangle
from releaserecord.report.layout.blocks import Bar, Key, Legend
from releaserecord.report.words.evaluation import OutcomeCount
from releaserecord.report.words.plain_gates import Picture
from releaserecord.report.words.prose import bold, line

_GREY, _PALE, _ALLOWED = "#c3cad3", "#a9c1db", "#cfe9d9"
_COLOURS = {"right": MAIN, "wrong": "#c8402f", "unlabelled": "#e6b94d", "escalated": _GREY, "sent": "#7d8896"}
_LENGTH, _HEIGHT, _GAP, _THINNEST = 1000, 20, 1.5, 2
_MIDDLE, _REACH = 50, 44
LIMIT_KEYS = (Key(MAIN, "result"), Key(_PALE, "could be"), Key(_ALLOWED, "within the limit"))
"""The colours of `limit_picture`."""


def portions_bar(portions: list[OutcomeCount]) -> Bar:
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
    return Bar("How the requests divide", segments, Legend(legend))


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


def limit_picture(picture: Picture) -> list[Rectangle]:
    """A result and its bound, on a line from 0 to 100 with the limit in the middle and the allowed side shaded."""
    values = [picture.low, picture.high]
    if picture.bound is not None:
        values.append(picture.bound)
    farthest = max(abs(value - picture.limit) for value in values) or 1

    def place(value: float) -> float:
        return round(_MIDDLE + _REACH * (value - picture.limit) / farthest, 1)

    low, high, least, most = place(picture.low), place(picture.high), place(min(values)), place(max(values))
    return [
        Rectangle(0, 4.8, 100, 0.4, _GREY),
        Rectangle(_MIDDLE if picture.better == "higher" else 0, 0.5, _MIDDLE, 9, _ALLOWED),
        Rectangle(least, 3.2, round(most - least, 1), 3.6, _PALE),
        Rectangle(round(low - 2, 1), 2.4, round(high - low + 4, 1), 5.2, MAIN),
        Rectangle(_MIDDLE - 0.5, 0, 1, 10, INK),
    ]
