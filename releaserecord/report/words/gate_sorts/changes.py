"""How much worse or better than the baseline a rate or a mean is, or may be."""

from collections.abc import Callable

from releaserecord.record.figures.interval import Interval
from releaserecord.report.words import digits
from releaserecord.report.words.digits import DOWN, NEAREST, UP, Shown
from releaserecord.report.words.gate_sorts.wording import Observed

Rounded = Callable[[float, str, float], str]
"""Gives a size with its unit, from the size, the rounding, and a limit that it must not be rounded across."""


def limit_on_change(worse_by: float, exactly: Callable[[float], str]) -> str:
    """As `at most 1 point worse`, or `at least 5 points better`. `exactly` gives a size with its unit."""
    if worse_by < 0:
        return f"at least {exactly(-worse_by)} better"
    return f"at most {exactly(worse_by)} worse"


def change_text(worse_by: Interval, limit: float, rounded: Rounded) -> str:
    """As `2.1 points better`. Of a range it gives the worse end, or the better one if even that misses the limit."""
    if worse_by.low == worse_by.high == 0:
        return "no better or worse"
    if worse_by.low == worse_by.high:
        return _worse_or_better(worse_by.high, NEAREST, limit, rounded)
    end = worse_by.low if worse_by.low > limit else worse_by.high
    if end == 0:
        return "no worse" if end == worse_by.high else "at best no better"
    is_the_larger = (end == worse_by.high) == (end > 0)
    if is_the_larger:
        return f"up to {_worse_or_better(end, UP, limit, rounded)}"
    return f"at least {_worse_or_better(end, DOWN, limit, rounded)}"


def observed_change(figure: Shown, worse_by: float, limit: float, rounded: Rounded) -> Observed:
    """A figure with the bound on how much worse it is than the baseline's."""
    if worse_by >= 0:
        return Observed(figure, "≤", f"{rounded(worse_by, UP, limit)} worse")
    return Observed(figure, "≥", _worse_or_better(worse_by, DOWN, limit, rounded), is_gain=True)


def _worse_or_better(worse_by: float, rounding: str, limit: float, rounded: Rounded) -> str:
    if worse_by > 0:
        return f"{rounded(worse_by, rounding, limit)} worse"
    return f"{rounded(-worse_by, rounding, -limit)} better"


def rounded_points(size: float, rounding: str, limit: float) -> str:
    return f"{digits.hundredths(size, rounding=rounding, limit=limit)} points"


def points(share: float) -> str:
    return f"{digits.exact(share, 100)} {'point' if share == 0.01 else 'points'}"
