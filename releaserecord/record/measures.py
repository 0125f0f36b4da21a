"""Measures: a number for each request."""

from typing import Literal, NamedTuple

from releaserecord.record.base import Count, Positioned, Stored
from releaserecord.record.interval import Interval

Over = Literal["requests", "answers"]
Better = Literal["higher", "lower"]


class Measure(Positioned):
    column: str | None = None
    """None beside typed counts."""
    unit: str | None = None
    range: Interval | None = None
    """The least and the greatest value that it can take."""
    over: Over = "requests"
    better: Better | None = None
    judge: str | None = None
    """The model whose opinion it is."""


class Bin(NamedTuple):
    """So many values, from `least` to `greatest`. Where those are equal, the values are known exactly."""

    least: float
    greatest: float
    requests: Count


class Values(Stored):
    """The values of one measure. With the missing ones, they add up to the requests or the answers."""

    total: float
    """The exact sum of the known values."""
    missing: Count = 0
    bins: list[Bin]
    """In rising order. None reaches across a gate's limit."""
