"""How a measure's values are spread, with its gates' limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from releaserecord.record.counted.named import Bin
from releaserecord.report.charts.drawing import ALERT, MAIN, MUTED, XY, Chart, Panel, round_top

_BARS = 40
_TAIL = 0.01
"""At most this share of the values, at each end, is gathered in the outermost bar."""
_FAR = 0.5
"""A tail is gathered if it would make the axis longer by this share."""
_MOST_LIMITS = 3
_LINE = 13


@dataclass(frozen=True)
class _Axis:
    """Bars of one width, from `start`."""

    start: float
    step: float
    bars: int

    def place(self, value: float) -> float:
        """In bars from the start. A value beyond the axis is at its end."""
        return min(max(round((value - self.start) / self.step, 9), 0), self.bars)


def histogram(title: str, bins: Sequence[Bin], limits: Sequence[float]) -> Chart:
    """`bins` must not be empty. Each limit is named above the bars, on a line of its own."""
    limits = sorted(set(limits))[:_MOST_LIMITS]
    axis = _axis(bins, limits)
    heights = _heights(bins, axis)
    top = 28 + _LINE * len(limits)
    chart = Chart(title, height=top + 92)
    panel = Panel(chart, top, top + 70, XY(axis.bars, round_top(max(*heights, 2), 2)))
    panel.grid("", steps=2)
    panel.label(XY(0, panel.most.y), title, XY(-44, 12 - top))
    for bar, height in enumerate(heights):
        if height:
            seen = max(height, panel.most.y / 70)
            left, right = bar + 0.06, bar + 0.94
            panel.path([XY(left, 0), XY(left, seen), XY(right, seen), XY(right, 0)], fill=MAIN)
    _ticks(panel, axis, bins)
    for row, limit in enumerate(limits):
        x = axis.place(limit)
        panel.limit(XY(x, 0), XY(x, panel.most.y))
        anchor = "end" if x > axis.bars / 2 else "start"
        panel.label(XY(x, panel.most.y), f"limit {_number(limit)}", XY(0, -5 - _LINE * row), anchor, ALERT)
    return chart


def _number(value: float) -> str:
    return f"{round(value, 12) + 0:,.10g}"


def _bulk(bins: Sequence[Bin]) -> list[float]:
    """The ends of the bins that lie in neither tail, and the extremes if those are not far beyond."""
    total, before = sum(each.requests for each in bins), 0
    ends: list[float] = []
    for each in bins:
        if before + each.requests > _TAIL * total and before < (1 - _TAIL) * total:
            ends += [each.least, each.greatest]
        before += each.requests
    reach = _FAR * (ends[-1] - ends[0])
    extremes = [bins[0].least, bins[-1].greatest]
    return ends + [value for value in extremes if not reach or ends[0] - reach <= value <= ends[-1] + reach]


def _axis(bins: Sequence[Bin], limits: Sequence[float]) -> _Axis:
    shown = [*_bulk(bins), *limits]
    low, high = min(shown), max(shown)
    are_whole = all(each.least == each.greatest == round(each.least) for each in bins)
    if low == high or (are_whole and high - low <= _BARS):
        first, last = math.floor(low), math.ceil(high)
        return _Axis(first - 0.5, 1, last - first + 1)
    step = round_top((high - low) / _BARS, 1)
    start = math.floor(low / step) * step
    return _Axis(start, step, math.floor((high - start) / step) + 1)


def _heights(bins: Sequence[Bin], axis: _Axis) -> list[float]:
    """A stored bin has any width, so its values are spread evenly over the bars that it covers."""
    heights = [0.0] * axis.bars
    for each in bins:
        left, right = axis.place(each.least), axis.place(each.greatest)
        if left == right:
            heights[min(int(left), axis.bars - 1)] += each.requests
            continue
        for bar in range(int(left), math.ceil(right)):
            heights[bar] += each.requests * (min(right, bar + 1) - max(left, bar)) / (right - left)
    return heights


def _ticks(panel: Panel, axis: _Axis, bins: Sequence[Bin]) -> None:
    """Round values under the axis, and a note of the values that lie beyond it."""
    end = axis.start + axis.step * axis.bars
    gap = max(round_top((end - axis.start) / 6, 1), axis.step)
    if axis.step == 1:
        gap = math.ceil(gap)
    for multiple in range(math.ceil(axis.start / gap), math.floor(end / gap) + 1):
        x = axis.place(multiple * gap)
        anchor = "end" if x > 0.97 * axis.bars else "middle"
        panel.label(XY(x, 0), _number(multiple * gap), XY(0, 14), anchor)
    beyond = []
    if bins[0].least < axis.start:
        beyond.append(f"the first bar reaches down to {bins[0].least:,.6g}")
    if bins[-1].greatest > end:
        beyond.append(f"the last bar reaches up to {bins[-1].greatest:,.6g}")
    panel.label(XY(axis.bars, panel.most.y), "; ".join(beyond), XY(0, 12 - panel.top), "end", MUTED)
