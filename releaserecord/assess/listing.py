"""How many items an assessment lists, where it could list more. The choice is no figure, and may change freely."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Listing:
    curve_points: int
    """Evenly spaced ones. The operating point and the named points are always listed."""
    findings: int
    """For each search."""
    moved_slices: int
    worst_hours: int


BRIEF = Listing(curve_points=40, findings=10, moved_slices=8, worst_hours=3)
"""What a new record holds."""

EVERYTHING = Listing(curve_points=sys.maxsize, findings=sys.maxsize, moved_slices=sys.maxsize, worst_hours=sys.maxsize)
"""All that any listing could have picked, so that each item of a stored record can be looked up."""
