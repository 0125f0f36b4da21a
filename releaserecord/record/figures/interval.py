"""Two ends of a figure."""

from typing import NamedTuple


class Interval(NamedTuple):
    """Stored as `[low, high]`."""

    low: float
    high: float
